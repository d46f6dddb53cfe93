"""Decides whether a sheet holds races, and which of its headers say who ran in which, and how well."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from arpad.errors import option
from arpad.matches.fields import feature_column
from arpad.matches.races import TEAM
from arpad.reading import values
from arpad.reading.advice import RemediableError, Remedy
from arpad.reading.columns import headers
from arpad.reading.columns.layouts import Layout, published
from arpad.reading.columns.mapped import MappedSheet
from arpad.reading.columns.race_shapes import by_entrant
from arpad.reading.formats.sheet import Sheet, key
from arpad.reading.options import Options
from arpad.reading.values import dates

_WHO = (
    "name", "player", "driver", "entrant", "athlete", "rider", "runner", "racer", "horse", "competitor", "user",
    "handle", "contestant", "skier", "swimmer", "pilot", "spieler", "jugador", "joueur",
)  # fmt: skip
_EVENTS = (
    "event", "race", "game", "match", "contest", "heat", "session", "round", "stage", "gp", "grandprix", "tournament",
    "track", "course", "map", "play", "table",
)  # fmt: skip
SPELLINGS = {
    "name": tuple(each + end for end in ("", "name") for each in _WHO),
    "name_id": tuple(f"{each}id" for each in _WHO),
    "event": tuple(each + end for end in ("id", "number", "no", "num", "name", "") for each in _EVENTS),
    "place": ("place", "position", "pos", "finish", "finishposition", "finishingposition", "finishpos", "finalposition",
              "placement", "placing", "rank", "ranking", "standing", "plc", "platz", "rang", "puesto"),
    "points": ("points", "pts", "vp", "vps", "victorypoints", "totalpoints", "finalpoints", "punkte", "puntos"),
    "finish_time": ("finishtime", "racetime", "totaltime", "chiptime", "nettime", "seconds", "time", "strokes"),
    "score": ("score", "finalscore", "totalscore", "total", "value"),
    "won": ("winner", "won", "win", "iswinner", "iswin"),
    "team": ("team", "constructor", "teamname", "constructorname", "squad"),
    "status": ("status", "finishstatus"),
    "odds": ("odds", "winodds", "price", "decimalodds"),
    "sharp": ("sharp", "sharpodds"),
    "close": ("close", "closeodds", "closingodds", "sp", "bsp", "startingprice"),
    "context": ("context", "surface"),
    **{role: headers.PER_MATCH[role] for role in ("date", "season")},
}  # fmt: skip
MARKS = ("place", "points", "score", "finish_time", "won")
"""What may put the entrants in order, best first."""
_OFTEN_LOW = r"golf|hearts|\buno\b|skyjo|nimmt|rummy|yaniv|cabo|no thanks|penalt|\bholes?\b|\bpar\b|stroke|sail|regatta"


def is_race_header(cells: Sequence[str]) -> bool:
    keys = set(map(key, cells))
    has_marks = any(keys & set(SPELLINGS[role]) for role in MARKS)
    return {"1st", "2nd", "3rd"} <= keys or (has_marks and bool(keys & set(SPELLINGS["name"])))


def as_races(sheet: Sheet, chosen: Mapping[str, str], options: Options, is_last_resort: bool) -> MappedSheet | None:
    """Scores alone make races only as a last resort, since the same columns may hold one side's view of a match."""
    if chosen.keys() & {"home", "away", "loser"} or published(sheet.headers, sheet.format):
        return None
    long = None if "name" in chosen else by_entrant(sheet)
    is_asked = long is not None or bool(chosen.keys() & {"name", "place", "event"})
    sheet, off = long or sheet, {role for role, header in options.columns.items() if not header}
    roles = {role: header for role, spelt in SPELLINGS.items() if role not in off and (header := sheet.find(*spelt))}
    roles = {role: header for role, header in roles.items() if header not in chosen.values()} | dict(chosen)
    if "name" not in roles and (stand_in := roles.pop("name_id", None) or roles.pop("team", None)):
        roles["name"] = stand_in
    if "place" not in roles and (result := sheet.find("result")) and values.are_numbers(sheet.sample[result]):
        roles["score"] = roles.get("score", result)
    if "name" not in roles or not (is_asked or _looks_like_races(sheet, roles, is_last_resort)):
        return None
    if "date" not in roles and "date" not in off:
        free = [each for each in sheet.headers if each not in roles.values() and not re.search("birth|dob", key(each))]
        dated = [each for each in free if dates.are_dates(sheet.sample[each], sheet.sample[roles["name"]])]
        roles |= {"date": dated[0]} if dated else {}
    events = [roles["event"]] if "event" in chosen else _event_headers(sheet, roles)
    sheet = _with_direction(sheet, roles, options)
    if TEAM in roles and roles[TEAM] != roles["name"]:
        roles[feature_column(TEAM)] = roles[TEAM]
    roles["home"] = roles.pop("name")
    if "name_id" in roles:
        roles["home_id"] = roles.pop("name_id")
    layout = Layout("a row for each entrant" if long is None else "races")
    return MappedSheet(sheet, layout, roles, headers.Sides("1", "2"), options, frozenset(events), events=tuple(events))


def _looks_like_races(sheet: Sheet, roles: Mapping[str, str], is_last_resort: bool) -> bool:
    """A list of rankings has names and ranks too, but no event."""
    if "place" not in roles and not (is_last_resort and roles.keys() & set(MARKS)):
        return False
    is_list = key(roles.get("place", "")).startswith(("rank", "standing")) and "event" not in roles
    if sheet.optional and is_list and sheet.find("points", "rating", "elo"):
        return False
    has_sides = {"home", "away"} <= headers.find_sides(sheet.headers, {})[0].keys() or sheet.find("opponent", "opp")
    is_venue = "place" in roles and not values.text(sheet.sample[roles["place"]]).str.contains(r"^\W?[TP]?\d").any()
    return not (has_sides or is_venue) and bool(roles.keys() & {"event", "date"} or not sheet.optional)


def _event_headers(sheet: Sheet, roles: Mapping[str, str]) -> list[str]:
    """All that tell one race from another, such as the game and its number in the evening."""
    if "row " in sheet.headers:
        return ["row "]
    found = [header for header in dict.fromkeys(map(sheet.find, SPELLINGS["event"])) if header]
    ids = [header for header in found if key(header).endswith("id")]
    return ids[:1] if ids and "event" not in found else found


def _with_direction(sheet: Sheet, roles: dict[str, str], options: Options) -> Sheet:
    """Keeps the one role that decides the order. A score may be good high or good low."""
    marks = [role for role in MARKS if role in roles]
    if not marks:
        return sheet
    mark = next((role for role in marks if options.columns.get(role)), marks[0])
    header = roles[mark]
    for role in set(marks) - {mark, "won"}:
        del roles[role]
    if mark in ("place", "won") or options.winning:
        return sheet
    texts = [pl.Series([sheet.name.rpartition("/")[2], *sheet.headers])]
    texts += [values.text(sheet.sample[each]) for each in map(sheet.find, ("game", "gamename", "event")) if each]
    may_be_low = mark != "finish_time" and pl.concat(texts).str.to_lowercase().str.contains(_OFTEN_LOW).any()
    if "won" not in roles and (may_be_low or key(header) in ("value", "result", "total")):
        remedies = [Remedy({"winning": end}, f"if the {end}est wins") for end in ("high", "low")]
        raise RemediableError(f"{sheet.name}: nothing shows whether a high or a low {header} wins.", remedies)
    if "won" in roles:
        return sheet
    said = f"The {'lowest' if mark == 'finish_time' else 'highest'} {header} wins"
    return sheet.adding(said + f" (see {option('winning')})." if mark == "score" else said + ".")
