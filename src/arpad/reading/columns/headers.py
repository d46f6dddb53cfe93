"""What people call each of arpad's columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from arpad.errors import DataError, option, suggest
from arpad.matches.fields import TEAM_LIMIT
from arpad.reading.formats.sheet import key


@dataclass(frozen=True)
class Sides:
    """A way of naming the two sides."""

    first: str
    second: str
    """Each holds spellings, separated by spaces. The first is also what a result may call that side."""
    has_home: bool = False
    winner_first: bool = False
    is_chess: bool = False
    is_log: bool = False
    """Each side may keep its own, so that a match is listed twice."""

    def spellings(self) -> Iterator[tuple[str, list[str]]]:
        return zip(("home", "away"), (self.first.split(), self.second.split()), strict=True)


def _numbered(*nouns: str) -> Iterator[Sides]:
    for marks in (("1", "2"), ("a", "b"), ("one", "two")):
        for noun in nouns:
            first, second = (f"{noun}{mark} {noun[0]}{mark} {mark}" for mark in marks)
            yield Sides(first, second)


WINNER_FIRST = Sides("winner w winning win", "loser l losing lose looser", winner_first=True)
UNKNOWN = Sides("", "", has_home=True)
SIDES = (
    Sides("home h host homeneutral", "away a visitor visitors visiting road guest v visitorneutral", has_home=True),
    Sides("white w", "black b", has_home=True, is_chess=True),
    *_numbered("player", "team", "model", "side", "competitor", "fighter", "name", "item"),
    Sides("left", "right"),
    Sides("red r", "blue b"),
    Sides("challenger", "defender challenged"),
    WINNER_FIRST,
    Sides("team player name school tm", "opponent opp", is_log=True),
    *_numbered("opponent"),
)

_NAME_WORDS = ("name", "teamname", "playername", "", "team", "player", "side", "club")
PER_SIDE = {
    "score": ("score", "goals", "teamscore", "teamgoals", "pts", "runs", "games", "frames", "legs", "sets", "goal"),
    "id": ("id", "teamid", "playerid", "fideid"),
    "rating": ("rating", "elo"),
    "points": ("rankpoints", "rankingpoints", "points"),
}
_SCORE_PAIRS = (("hg", "ag"), ("fthg", "ftag"), ("gf", "ga"), ("pf", "pa"), ("for", "against"))
PRICES = {"odds": ("odds", "price", "moneyline", "ml"), "sharp": ("sharp",), "close": ("close", "closing")}
PRICES |= {"spread_odds": ("spreadodds",)}
PER_MATCH = {
    "result": ("result", "outcome", "ftr", "res", "wl", "homewin", "homeresult", "gameresult", "matchresult"),
    "winner": ("winner", "wonby", "winningteam", "winningplayer", "winnername", "victor"),
    "score": ("score", "finalscore", "ft", "fulltime", "scores", "scoreline", "ftscore", "fulltimescore"),
    "date": ("date", "matchdate", "gamedate", "datetime", "dateplayed", "playedon", "playedat", "gameday", "startdate",
             "timestamp", "tstamp", "utcdate", "dateutc", "eventdate", "kickoff", "datum", "fecha"),
    "time": ("time", "starttime", "kickofftime"),
    "season": ("season",),
    "id": ("id", "matchid", "gameid", "fixtureid"),
    "neutral": ("neutral", "neutralsite", "neutralvenue", "neutralground", "isneutral"),
    "venue": ("venue", "location", "loc", "site", "ha", "homeaway"),
    "round": ("round", "roundnumber", "rd"),
    "stage": ("stage", "phase"),
    "status": ("status", "termination", "matchstatus"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "draw": ("isdraw", "draw", "drawn", "istie", "tied"),
    "shootout_winner": ("shootoutwinner", "penaltywinner", "penaltieswinner"),
    "overtime": ("overtime", "ot", "numot", "extratime", "aet"),
    "weight": ("weight",),
    "competition": ("competition", "tournament", "event", "league", "division"),
    "context": ("context", "surface", "map", "timecontrol"),
    "time_control": ("timecontrol",),
    "best_of": ("bestof",),
    "spread": ("spread", "homespread", "handicap"),
    "close_spread": ("closespread", "closingspread"),
    **{f"{price}_draw": tuple(spelt for word in words for other in ("draw", "x", "d", "tie")
                              for spelt in (word + other, other + word))
       for price, words in PRICES.items() if price != "spread_odds"},
}  # fmt: skip
ROLES = (
    "home",
    "away",
    "loser",
    *(f"{side}_{role}" for role in PER_SIDE for side in ("home", "away")),
    *(f"{price}_{side}" for price in PRICES for side in ("home", "away")),
    *PER_MATCH,
)


def recognise(headers: Sequence[str], chosen: Mapping[str, str]) -> tuple[dict[str, str], Sides]:
    """The header behind each role, and the way the sides are named. `chosen` roles come first."""
    free = {key(header): header for header in reversed(headers) if header not in chosen.values()}
    roles = dict(chosen)
    if "loser" in roles:
        roles["home"], roles["away"] = roles.pop("winner", "") or free.get("winner", ""), roles.pop("loser")
        sides = WINNER_FIRST
    else:
        sides = _sides(headers, roles)

    def take(role: str, spellings: Iterator[str] | Sequence[str]) -> None:
        found = next((spelling for spelling in spellings if spelling in free), None)
        if role not in roles and found is not None:
            roles[role] = free.pop(found)

    for role in ("home", "away"):
        free.pop(key(roles.get(role, "")), "")
    for named in (sides, SIDES[0]):  # In Team A against Team B, Score A is not the away score.
        for side, words in named.spellings():
            for role, spellings in PER_SIDE.items():
                take(f"{side}_{role}", _joined(words, spellings))
            for role, spellings in PRICES.items():
                take(f"{role}_{side}", _joined(words, spellings))
            for seat in range(2, TEAM_LIMIT + 1):
                take(f"{side}_{seat}", _seat(words, seat))
    for pair in _SCORE_PAIRS:
        if free.keys() >= set(pair) and not roles.keys() & {"home_score", "away_score"}:
            roles["home_score"], roles["away_score"] = map(free.pop, pair)
    for role, spellings in PER_MATCH.items():
        take(role, spellings)
    _pair_repeated_scores(headers, roles)
    return {role: header for role, header in roles.items() if header}, sides


def check_role(role: str) -> None:
    if role not in ROLES and not re.fullmatch(r"(home|away)_([2-9]|[1-9]\d)", role):
        hint = suggest(role, ROLES) or f" Roles: {', '.join(ROLES)}"
        raise DataError(f"{option('columns')}: there is no role {role!r}.{hint}", option="columns", value=role)


def _sides(headers: Sequence[str], roles: dict[str, str]) -> Sides:
    """Finds the two sides' headers, where `roles` lacks them."""
    present = {key(header): header for header in reversed(headers)}
    for sides in SIDES:
        found = {}
        for role, words in sides.spellings():
            names = [*_joined(words, _NAME_WORDS), *_seat(words, 1), *_joined(words, PER_SIDE["id"])]
            # A bare W or L is more often a count of wins or losses than a name.
            names = [name for name in names if len(name) > 1 or sides.first.startswith("playera")]
            matching = [present[name] for name in names if name in present]
            found[role] = [header for header in matching if roles.get(role, header) == header]
        if found["home"] and found["away"] and found["home"][0] != found["away"][0]:
            roles |= {role: matching[0] for role, matching in found.items()}
            for role, words in sides.spellings():
                if key(roles[role]) in _joined(words, PER_SIDE["id"]):  # With no names, the ids stand in for them.
                    roles.setdefault(f"{role}_id", roles[role])
            return sides
    for role in ("home", "away"):
        if role not in roles and role in present and present[role] not in roles.values():
            roles[role] = present[role]
    return UNKNOWN


def _joined(sides: Sequence[str], words: Sequence[str]) -> Iterator[str]:
    return (joined for word in words for side in sides for joined in (side + word, word + side))


def _seat(sides: Sequence[str], seat: int) -> Iterator[str]:
    """`home_2`, `Winner 2`, `Team 1 Player 2` or `Partner 1`; but `Player 12` is not a teammate of `Player 1`."""
    if seat == 2:
        yield from _joined(sides, ("partner", "teammate", "spartner"))  # The last is "Winner's partner".
        yield from ("partner", "teammate") * ("player" in sides)
    for side in sides:
        if len(side) > 2:
            yield f"{side}player{seat}"
            if not side[-1].isdigit():
                yield f"{side}{seat}"


def _pair_repeated_scores(headers: Sequence[str], roles: dict[str, str]) -> None:
    """`Visitor, PTS, Home, PTS`: the scores come in the order of the sides."""
    if "home_score" in roles or not {"home", "away"} <= roles.keys() or roles["home"] not in headers:
        return
    for word in (*PER_SIDE["score"], "points"):
        pair = [header for header in headers if key(re.sub(r"( \[\d+\]|\.1)$", "", header)) == word]
        if len(pair) == 2:
            in_order = sorted(("home", "away"), key=lambda side: headers.index(roles[side]))
            roles |= {f"{side}_score": header for side, header in zip(in_order, pair, strict=True)}
            roles.pop("score", None)
            return
