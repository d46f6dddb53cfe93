"""Decides whether a sheet holds races, and which of its headers say who ran in which, and how well."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import polars as pl

from arpad.errors import option
from arpad.matches.fields import feature_column
from arpad.matches.races import TEAM
from arpad.reading import values
from arpad.reading.advice import RemediableError, Remedy
from arpad.reading.columns import headers
from arpad.reading.columns.layouts import Layout
from arpad.reading.columns.mapped import MappedSheet
from arpad.reading.columns.unused import ask_about_order, with_date
from arpad.reading.formats.sheet import Sheet, key
from arpad.reading.options import Options

_WHO = (
    "name", "player", "driver", "entrant", "athlete", "rider", "runner", "racer", "horse", "competitor", "user",
    "challenger", "handle", "contestant", "skier", "swimmer", "pilot", "spieler", "jugador", "joueur",
    "giocatore", "jogador", "summoner",
)  # fmt: skip
_EVENTS = (
    "event", "race", "game", "match", "contest", "heat", "session", "round", "stage", "gp", "grandprix", "tournament",
    "track", "course", "map", "play", "table", "run", "spiel", "partie", "partida",
)  # fmt: skip
SPELLINGS = {
    "name": tuple(each + end for end in ("", "name") for each in _WHO),
    "name_id": tuple(f"{each}id" for each in _WHO),
    "event": tuple(each + end for end in ("id", "number", "no", "num", "name", "") for each in _EVENTS),
    "place": ("finishposition", "finishingposition", "finishpos", "finalposition", "place", "placement", "placing",
              "finish", "position", "pos", "rank", "ranking", "standing", "plc", "pl", "platz", "rang", "puesto",
              "rnk", "platzierung", "posicion", "posizione", "classement", "lugar", "plassering", "placering"),
    "points": ("points", "pts", "vp", "vps", "victorypoints", "totalpoints", "finalpoints", "punkte", "puntos"),
    "finish_time": ("finishtime", "racetime", "totaltime", "chiptime", "nettime", "seconds", "time", "strokes",
                    "laptime", "zeit", "gross"),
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
_DIVIDERS = r"venue|city|location|circuit|distance|categ|^cat$|class|division|gender|sex|group|year|day|lobby|pod|room"
_TOTALS = ("played", "gamesplayed", "pld", "wins", "losses", "gd")
_OFTEN_LOW = r"golf|hearts|\buno\b|skyjo|nimmt|rummy|yaniv|cabo|no thanks|penalt|\bholes?\b|\bpar\b|stroke|sail|regatta"
_OFTEN_LOW += "|^course$"
_PLACE = r"(final|overall|finish|finishing|race|game|player|driver|end)(place|placement|placing|pos|position|rank)"

Remaking = Callable[[Sheet], Sheet | None]


def is_race_header(cells: Sequence[str]) -> bool:
    keys = set(map(key, cells))
    has_marks = any(keys & set(SPELLINGS[role]) for role in MARKS)
    return {"1st", "2nd", "3rd"} <= keys or (has_marks and bool(keys & set(SPELLINGS["name"])))


def remade_as_races(remake: Remaking, sheet: Sheet, chosen: Mapping[str, str], options: Options) -> MappedSheet | None:
    """Return the reading of a sheet that gives each race one row, if `remake` can give each entrant one."""
    long = None if chosen.keys() & {"home", "away", "loser", "name"} else remake(sheet)
    return None if long is None else as_races(long, chosen, options, is_remade=True)


def as_races(
    sheet: Sheet, chosen: Mapping[str, str], options: Options, needs_places: bool = True, is_remade: bool = False
) -> MappedSheet | None:
    """Return a reading with a row for each entrant of a race, if the sheet has the columns for one."""
    if chosen.keys() & {"home", "away", "loser"}:
        return None
    is_asked = is_remade or bool(options.shape or chosen.keys() & {"name", "place", "event"})
    sheet, is_last_resort = _with_full_names(sheet, chosen), not needs_places
    roles = _roles(sheet, chosen, options)
    if "name" not in roles or not (is_asked or _looks_like_races(sheet, roles, is_last_resort)):
        return None
    layout = Layout("races" if is_remade else "a row for each entrant")
    dated = with_date(MappedSheet(sheet, layout, roles | {"home": roles["name"]}, headers.Sides("1", "2"), options))
    sheet, roles = dated.sheet, dict(dated.roles)
    events = [roles["event"]] if "event" in chosen else _event_headers(sheet, roles)
    if not (is_asked or is_last_resort) and _may_be_matches(sheet, roles, events):
        return None
    if is_last_resort and not is_asked and events and sheet.cells.n_unique(events) == sheet.cells.height:
        return None  # It lists events, and not their entrants.
    events += _dividers(sheet, roles, events) if "place" in roles and not is_remade else []
    _keep_one_mark(roles, options)
    if TEAM in roles and roles[TEAM] != roles["name"]:
        roles[feature_column(TEAM)] = roles[TEAM]
    del roles["name"]
    if "name_id" in roles:
        roles["home_id"] = roles.pop("name_id")
    ask_about_order(mapped := replace(dated, roles=roles, events=tuple(events)))
    free = [] if roles.keys() & set(MARKS) else [each for each in mapped.free if not headers.says(each, "^id$")]
    counts = [each for each in reversed(free) if values.are_numbers(sheet.sample[each])]
    guesses = [Remedy({"columns": {"points": each}}, f"if the highest {each} wins") for each in counts]
    return replace(mapped, spent=mapped.spent | set(events), guesses=tuple(guesses))


def may_be_standings(mapped: MappedSheet) -> bool:
    """Beside match results, a list by rank or by points is a table, or the players' figures."""
    if not mapped.sheet.optional or mapped.events is None or "row " in mapped.events:
        return False
    is_ranked = key(mapped.roles.get("place", "rank")).startswith(("rank", "standing"))
    return is_ranked or bool(mapped.sheet.find(*SPELLINGS["points"], "rating", "elo"))


def _with_full_names(sheet: Sheet, chosen: Mapping[str, str]) -> Sheet:
    given = sheet.find("firstname", "forename", "givenname", "vorname", "name")
    family = sheet.find("lastname", "surname", "familyname", "nachname")
    if "name" in chosen or not (given and family):
        return sheet
    parts = [pl.lit(values.text(sheet.cells[each])) for each in (given, family)]
    if header := sheet.find("name"):
        name, surname = (pl.lit(values.text(sheet.sample[each])) for each in (header, family))
        has_both = pl.select(name.str.contains(surname, literal=True)).to_series()
        if 2 * has_both.sum() > has_both.count():
            return sheet
    return sheet.adding(**{header or "name": pl.concat_str(parts, separator=" ", ignore_nulls=True)})


def _roles(sheet: Sheet, chosen: Mapping[str, str], options: Options) -> dict[str, str]:
    """A place may be a venue, and a position may be a goalkeeper's, so those go by their values too."""
    found = {role: sheet.find(*spelt) for role, spelt in SPELLINGS.items()}
    spelt = [*SPELLINGS["place"], *(each for each in sheet.keys if re.fullmatch(_PLACE, each))]
    places = filter(None, map(sheet.find, spelt))
    found["place"] = max(places, key=lambda each: _share_placed(sheet, each) > 0.6, default=None)
    if found["place"] and not _share_placed(sheet, found["place"]):
        found["place"] = None
    if found["place"] and found["won"]:  # If the winners are not first, it is a seat or a seeding.
        of_winners = values.numbers(sheet.sample[found["place"]]).filter(values.flags(sheet.sample[found["won"]]))
        found["place"] = None if 4 * (of_winners > 1).sum() > len(of_winners) else found["place"]
    if (who := key(found["name"] or "").removesuffix("name")) in _WHO:  # A horse is not known by its rider's id.
        found["name_id"] = sheet.find(f"{who}id")
    if not found["place"] and (result := sheet.find("result")) and values.are_numbers(sheet.sample[result]):
        role = "place" if options.winning == "low" and _count_from_one(sheet.sample[result]) else "score"
        found[role] = found[role] or result
    roles = {role: header for role, header in found.items() if header and role not in options.columns}
    roles = {role: header for role, header in roles.items() if header not in chosen.values()} | dict(chosen)
    if "name" not in roles and (stand_in := roles.pop("name_id", None) or roles.pop("team", None)):
        roles["name"] = stand_in
    return roles


def _share_placed(sheet: Sheet, header: str) -> float:
    """Half for a blank column, as in a list of fixtures."""
    is_placed = values.words(sheet.sample[header]).str.contains(r"^\W?[tp]?\d")
    return int(is_placed.sum()) / is_placed.count() if is_placed.count() else 0.5


def _count_from_one(column: pl.Series) -> bool:
    figures = values.numbers(column)
    return all((figures == place).sum() > 5 * (figures < 1).sum() for place in (1, 2, 3))


def _looks_like_races(sheet: Sheet, roles: Mapping[str, str], is_last_resort: bool) -> bool:
    """A list of rankings has names and ranks too, but no event, or else totals of many."""
    is_start_list = not sheet.optional and roles.keys() & {"event", "odds"}
    if "place" not in roles and not (is_last_resort and (roles.keys() & set(MARKS) or is_start_list)):
        return False
    is_list = key(roles.get("place", "")).startswith(("rank", "standing")) and "event" not in roles
    if sheet.optional and (sheet.find(*_TOTALS) or (is_list and sheet.find("points", "rating", "elo"))):
        return False
    has_sides = {"home", "away"} <= headers.find_sides(sheet.headers, {})[0].keys() or sheet.find("opponent", "opp")
    return not has_sides and bool(roles.keys() & {"event", "date"} or not sheet.optional)


def _may_be_matches(sheet: Sheet, roles: Mapping[str, str], events: Sequence[str]) -> bool:
    """Two rows to an event, with an outcome besides the rank."""
    keys = {*events, *(roles[role] for role in ("date", "season") if role in roles)}
    has_outcome = roles.keys() & {"points", "score", "won"} or sheet.find("result")
    return bool(keys and has_outcome and (sheet.cells.group_by(*keys).agg(pl.len().alias(""))[""] == 2).all())


def _event_headers(sheet: Sheet, roles: Mapping[str, str]) -> list[str]:
    """All that tell one race from another, such as the game and its number in the evening."""
    if "row " in sheet.headers:
        return ["row "]
    found = [header for header in dict.fromkeys(map(sheet.find, SPELLINGS["event"])) if header]
    ids = [header for header in found if key(header).endswith("id")]
    return ids if ids and "event" not in found else found


def _dividers(sheet: Sheet, roles: Mapping[str, str], events: Sequence[str]) -> list[str]:
    """Such as the venue or the class, where nearly each one has a winner of its own."""
    known = [*events, *(roles[role] for role in ("date", "season") if role in roles)]
    taken = {*known, *roles.values()} - {roles.get("sequence")}
    likely = [each for each in sheet.headers if headers.says(each, _DIVIDERS) and each not in taken]
    if not likely:
        return []
    rows = sheet.cells.select(*{*known, *likely}, pl.lit(values.numbers(sheet.cells[roles["place"]])).alias("place "))
    found: list[str] = []
    for header in likely:
        keys = list(dict.fromkeys([*known, *found]))
        parts = rows.group_by(*keys, header).agg(pl.col("place ").eq(1).any(), pl.len().alias("field "))
        has_winner = parts["place "] & (parts["field "] > 1)
        if has_winner.sum() > max(0.9 * parts.height, rows.n_unique(keys) if keys else 1):
            found.append(header)
    return found


def _keep_one_mark(roles: dict[str, str], options: Options) -> None:
    marks = [role for role in MARKS if role in roles]
    for role in sorted(marks, key=lambda each: not options.columns.get(each))[1:]:
        if role != "won":
            del roles[role]


def with_direction(mapped: MappedSheet) -> MappedSheet:
    """A score may be good high or good low. Says which is taken, or asks."""
    sheet, roles = mapped.sheet, mapped.roles
    mark = next((role for role in ("points", "score", "finish_time") if role in roles), None)
    if mapped.events is None or mark is None or "won" in roles or mapped.winning:
        return mapped
    header = roles[mark]
    texts = [pl.Series(sheet.headers)]
    texts += [
        values.text(sheet.sample[each]) for each in map(sheet.find, ("game", "gamename", "event", "spiel")) if each
    ]
    may_be_low = mark != "finish_time" and pl.concat(texts).str.to_lowercase().str.contains(_OFTEN_LOW).any()
    if may_be_low or key(header) in ("value", "result", "total"):
        remedies = [Remedy({"winning": end}, f"if the {end}est wins") for end in ("high", "low")]
        raise RemediableError(f"{sheet.name}: nothing shows whether a high or a low {header} wins.", remedies)
    said = f"The {'lowest' if mark == 'finish_time' else 'highest'} {header} wins"
    return mapped.playing(said + f" (see {option('winning')})." if mark == "score" else said + ".")
