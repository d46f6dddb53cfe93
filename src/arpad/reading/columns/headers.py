"""What people call each of arpad's columns."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile

from arpad.errors import DataError, option, suggest
from arpad.matches.fields import TEAM_LIMIT
from arpad.reading.formats.sheet import key

SEAT = r"(home|away)(_([2-9]|[1-9]\d))?"
NOUNS = (
    "player", "team", "model", "side", "competitor", "fighter", "name", "item", "user", "club", "wrestler", "engine",
    "agent", "bot", "pair", "spieler", "jugador", "equipo", "joueur", "equipe", "jogador", "speler", "giocatore",
)  # fmt: skip
COLOURS = ("red", "blue", "yellow", "green", "orange", "purple", "black", "white", "gold", "silver", "radiant", "dire")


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

    @cached_property
    def headers(self) -> dict[str, list[str]]:
        """How each side's own column may be headed, the likeliest first."""
        found = {}
        for side, words in self.spellings():
            names = [*joined(words, _NAME_WORDS), *_seat(words, 1), *joined(words, PER_SIDE["id"])]
            # A bare W or L is more often a count of wins or losses than a name.
            found[side] = [name for name in names if len(name) > 1 or self.first.startswith("playera")]
        return found


def _numbered(*nouns: str) -> Iterator[Sides]:
    for marks in (("1", "2"), ("a", "b"), ("one", "two")):
        for noun in nouns:
            short = noun[0] if noun[0] in "ptmf" else noun  # W1 and A1 are more often something else.
            first, second = (f"{noun}{mark} {short}{mark} {mark}" for mark in marks)
            yield Sides(first, second)


WINNER_FIRST = Sides(
    "winner w winning win won winners victor gewinner sieger ganador gagnant vainqueur vencedor winnaar vincitore",
    "loser l losing lose looser lost losers def defeated beaten verlierer perdedor perdant verliezer perdente",
    winner_first=True,
)
HOME_FIRST = Sides(
    "home h host hometeam gospodarz homeneutral "
    "heim heimmannschaft local domicile thuis thuisploeg casa mandante hjemmelag hemmalag koti visitada visitado 主队",
    "away a visitor visitors visiting road guest v visitorneutral gast gastmannschaft visitante exterieur uit ospite "
    "uitploeg awayteam bortelag bortalag vieras gosc gość trasferta 客队",
    has_home=True,
)
_KEEPER = "team player name school tm fighter my me mannschaft spieler équipe equipe joueur equipo jugador giocatore"
LOG = Sides(_KEEPER, "opponent opp gegner adversaire rival avversario", is_log=True)
UNKNOWN = Sides("", "", has_home=True)
SIDES = (
    HOME_FIRST,
    Sides("white w", "black b", has_home=True, is_chess=True),
    *_numbered(*NOUNS),
    Sides("left l", "right r"),
    Sides("red r", "blue b"),
    Sides("aff affirmative gov government", "neg negative opp opposition"),
    Sides("challenger", "defender challenged"),
    WINNER_FIRST,
    LOG,
    replace(WINNER_FIRST, second=LOG.second),
    *_numbered("opponent"),
)

_NAME_WORDS = ("name", "teamname", "playername", "", "team", "player", "side", "club", "fighter", "corner", "players",
               "fightername", "equipo", "equipe", "equipa", "squadra")  # fmt: skip
PER_SIDE = {
    "score": ("score", "goals", "teamscore", "teamgoals", "pts", "runs", "games", "frames", "legs", "sets", "goal",
              "wins", "tore", "punkte", "goles", "gols", "puntos", "buts", "placar", "saetze", "sätze"),
    "id": ("id", "teamid", "playerid", "fideid"),
    "rating": ("rating", "elo"),
    "shots": ("shots",),
    "shots_on_target": ("shotsontarget", "shotsongoal", "sot"),
    "xg": ("xg", "expectedgoals"),
    "adjust": ("adjust", "adjustment"),
    "points": ("rankpoints", "rankingpoints", "points"),
}  # fmt: skip
_SCORE_PAIRS = (("hg", "ag"), ("fthg", "ftag"), ("gf", "ga"), ("pf", "pa"), ("for", "against"))
PRICES = {"odds": ("odds", "price", "moneyline", "ml"), "sharp": ("sharp",), "close": ("close", "closing")}
PRICES |= {"spread_odds": ("spreadodds",)}
PER_MATCH = {
    "result": ("result", "outcome", "ftr", "res", "wl", "homewin", "homeresult", "gameresult", "matchresult",
               "winloss", "ergebnis", "resultado", "resultat", "uitslag", "risultato"),
    "winner": ("winner", "wonby", "winningteam", "winningplayer", "winnername", "victor", "matchwinner",
               "winnerteam", "gewinner", "sieger", "ganador", "vainqueur", "vencedor", "winnerid", "winningteamid"),
    "loser": ("loser", "losingteam", "losername"),
    "score": ("score", "finalscore", "ft", "fulltime", "scores", "scoreline", "ftscore", "fulltimescore"),
    "date": ("date", "matchdate", "gamedate", "datetime", "dateplayed", "playedon", "playedat", "gameday", "startdate",
             "timestamp", "tstamp", "utcdate", "dateutc", "eventdate", "kickoff", "datum", "fecha"),
    "time": ("time", "starttime", "kickofftime"),
    "season": ("season",),
    "id": ("id", "matchid", "gameid", "fixtureid", "idmatch", "idgame", "idpartida", "idpartido", "idpartita"),
    "neutral": ("neutral", "neutralsite", "neutralvenue", "neutralground", "isneutral"),
    "venue": ("venue", "location", "loc", "site", "ha", "homeaway"),
    "round": ("round", "roundnumber", "rd"),
    "stage": ("stage", "phase"),
    "status": ("status", "termination", "matchstatus"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "draw": ("isdraw", "draw", "drawn", "istie", "tied", "tie", "winnertie", "ties", "draws"),
    "shootout_winner": ("shootoutwinner", "penaltywinner", "penaltieswinner"),
    "overtime": ("overtime", "ot", "numot", "extratime", "aet"),
    "cluster": (),
    "sequence": (),
    "weight": ("weight",),
    "competition": ("competition", "tournament", "event", "league", "eventname", "tournamentname"),
    "division": ("division", "div", "tier"),
    "context": ("context", "surface", "map", "timecontrol"),
    "time_control": ("timecontrol",),
    "best_of": ("bestof",),
    "spread": ("spread", "homespread", "handicap"),
    **{f"p_{outcome}": (f"p{outcome}", f"prob{outcome}", f"{outcome}prob") for outcome in ("home", "draw", "away")},
    "total_line": ("totalline", "overunder", "overunderline", "ou", "ouline"),
    **{f"{price}_{side}": tuple(spelt for word in PRICES[price] for spelt in (word + side, side + word))
       for price in ("odds", "close") for side in ("over", "under")},
    "close_spread": ("closespread", "closingspread"),
    "close_total": ("closetotal", "closingtotal"),
    **{f"{price}_draw": tuple(spelt for word in words for other in ("draw", "x", "d", "tie")
                              for spelt in (word + other, other + word))
       for price, words in PRICES.items() if price != "spread_odds"},
}  # fmt: skip
ROLES = (
    "home",
    "away",
    *(f"{side}_{role}" for role in PER_SIDE for side in ("home", "away")),
    *(f"{price}_{side}" for price in PRICES for side in ("home", "away")),
    *PER_MATCH,
    *(f"market_spread{side}" for side in ("", "_home", "_away")),
)
DERIVED = ("last_day", "written_score", "hides_extra_time")
"""The roles of columns that only a publisher's layout makes."""
_TOKEN, _CAMEL_HUMP = re.compile(r"[^\W\d_]+|\d+"), re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def tokens(header: str) -> list[str]:
    """The words and numbers in a header, however they are set apart."""
    return _TOKEN.findall(_CAMEL_HUMP.sub(" ", header).casefold())


def says(header: str, pattern: str) -> bool:
    return any(re.search(pattern, token) for token in tokens(header))


def find_sides(
    headers: Sequence[str], chosen: Mapping[str, str], holds_numbers: Callable[[str], bool] = lambda _: False
) -> tuple[dict[str, str], Sides]:
    """The `chosen` roles with the two sides' headers, and the way the sides are named. Names beat numbers."""
    roles, present = dict(chosen), {key(header): header for header in reversed(headers)}
    if "loser" in roles and not {"home", "away"} <= roles.keys():
        winner = roles.pop("winner", None) or present.get("winner")
        return {"away": roles.pop("loser"), **roles} | ({"home": winner} if winner else {}), WINNER_FIRST
    others = {header for role, header in roles.items() if not re.fullmatch(r"(home|away)(_id)?", role)}
    present = {spelt: header for spelt, header in present.items() if header not in others}
    colours = sorted(set(COLOURS) & {word for header in headers for word in tokens(header)}, key=COLOURS.index)
    candidates = []
    for sides in (*SIDES, Sides(*colours[:2])) if len(colours) == 2 else SIDES:  # type: ignore[arg-type]
        found = {}
        for side, spellings in sides.headers.items():
            matching = [present[each] for each in spellings if each in present]
            if matching := [header for header in matching if roles.get(side, header) == header]:
                found[side] = min(matching, key=holds_numbers) if matching[1:] else matching[0]
        if len(set(found.values())) == 2:
            candidates.append((found, sides))
    if not candidates:
        spelt = {side: present[side] for side in ("home", "away") if side in present}
        return {side: header for side, header in spelt.items() if header not in roles.values()} | roles, UNKNOWN
    found, sides = min(candidates, key=lambda each: len(candidates) > 1 and holds_numbers(each[0]["home"]))
    # Team 1 is also side 1 with a word for a name, but only its own spelling finds Team 1 Score.
    sides = next((own for same, own in candidates if same == found and key(found["home"]) in own.first.split()), sides)
    is_coloured = not sides.is_chess and sides.first.split()[0] in COLOURS
    if is_coloured and not roles.keys() & found.keys() and headers.index(found["away"]) < headers.index(found["home"]):
        found, sides = {"home": found["away"], "away": found["home"]}, Sides(sides.second, sides.first)
    for side, words in sides.spellings():
        if key(found[side]) in joined(words, PER_SIDE["id"]):  # With no names, the ids stand in for them.
            found[f"{side}_id"] = found[side]
    return found | roles, sides


def other_roles(headers: Sequence[str], given: Mapping[str, str], sides: Sides) -> dict[str, str]:
    """What the other headers propose."""
    roles, free = dict(given), {key(header): header for header in reversed(headers) if header not in given.values()}

    if says(roles.get("home", ""), "^team"):  # A team is not known by the id of one of its players.
        free = {spelt: header for spelt, header in free.items() if not spelt.endswith("playerid")}
    written = " ".join(free)
    numbered = [seat for seat in range(2, TEAM_LIMIT + 2) if seat == 2 or str(seat) in written]

    def take(role: str, spellings: Iterator[str] | Sequence[str]) -> None:
        found = next((spelling for spelling in spellings if spelling in free), None)
        if role not in roles and found is not None:
            roles[role] = free.pop(found)

    for named in (sides, HOME_FIRST):  # In Team A against Team B, Score A is not the away score.
        for side, words in named.spellings():
            for role, spellings in PER_SIDE.items():
                take(f"{side}_{role}", joined(words, spellings))
            for role, spellings in PRICES.items():
                take(f"{role}_{side}", joined(words, spellings))
            # If Team 1 Player 1 is not the side, the team is, and its players are not rated.
            for seat in numbered if free.keys().isdisjoint(_seat(words, 1)) else ():
                take(f"{side}_{seat}", _seat(words, seat))
    for pair in _SCORE_PAIRS:
        if free.keys() >= set(pair) and not roles.keys() & {"home_score", "away_score"}:
            roles["home_score"], roles["away_score"] = map(free.pop, pair)
    if sides.is_log and "away_score" in roles:
        take("home_score", PER_SIDE["score"])
    for role, spellings in PER_MATCH.items():
        take(role, spellings)
    if "division" in roles:
        roles.setdefault("competition", roles["division"])
    _pair_repeated_scores(headers, roles)
    return roles


def common_start(keys: Sequence[str]) -> str:
    return "".join(letters[0] for letters in takewhile(lambda each: len(set(each)) == 1, zip(*keys, strict=False)))


def _labels(team: Sequence[str], other: Sequence[str]) -> list[str]:
    """What all the headers of one side have, and those of the other lack."""
    own = [word for word in tokens(team[0]) if all(word in tokens(header) for header in team)]
    own = [word for word in own if not all(word in tokens(header) for header in other)]
    start = common_start([key(header) for header in team])
    return own + [start] * bool(start and not key(other[0]).startswith(start))


def sides_labelled(first: Sequence[str], second: Sequence[str]) -> tuple[Sides, bool]:
    """The way that these headers name the sides, and whether they are in the other order."""
    labels = _labels(first, second), _labels(second, first)
    for known in (WINNER_FIRST, HOME_FIRST):
        for is_turned in (False, True):
            one, other = labels[::-1] if is_turned else labels
            if set(one) & set(known.first.split()) and set(other) & set(known.second.split()):
                words = " ".join([known.first, *one]), " ".join([known.second, *other])
                return replace(known, first=words[0], second=words[1]), is_turned
    is_numbered = not any(word.isdigit() and int(word) == 0 for word in labels[0])
    marks = ("1 a", "2 b") if is_numbered and not {"2", "b"} & set(labels[0]) else ("", "")
    if all(header.isdigit() for header in (*first, *second)):  # Positions say nothing about the sides.
        return Sides("1", "2"), False
    return Sides(" ".join([*labels[0], marks[0]]), " ".join([*labels[1], marks[1]])), False


def are_labels_of_sides(first: Sequence[str], second: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two groups of seats are told apart as sides are: by a side's word, or by one that other headers use."""
    usual = (word for known in (WINNER_FIRST, HOME_FIRST) for _, each in known.spellings() for word in each)
    words = {*COLOURS, *(word for word in usual if len(word) > 1), *tokens(" ".join(others))}
    keys = [key(header) for header in first]
    teamed = re.search(r"(team|side|\bt)[\dab]", f"{common_start(keys)} {common_start([k[::-1] for k in keys])[::-1]}")
    return bool(teamed or (words & set(_labels(first, second)) and words & set(_labels(second, first))))


def is_role(name: str) -> bool:
    return name in (*ROLES, *DERIVED) or bool(re.fullmatch(rf"{SEAT}(_id)?", name))


def check_role(role: str) -> None:
    if not is_role(role):
        hint = suggest(role, ROLES) or f" Roles: {', '.join(ROLES)}"
        raise DataError(f"{option('columns')}: there is no role {role!r}.{hint}", option="columns", value=role)


def joined(sides: Sequence[str], words: Sequence[str]) -> Iterator[str]:
    return (both for word in words for side in sides for both in (side + word, word + side))


def _seat(sides: Sequence[str], seat: int) -> Iterator[str]:
    """`home_2`, `Winner 2`, `Team 1 Player 2` or `Partner 1`; but `Player 12` is not a teammate of `Player 1`."""
    if seat == 2:
        yield from joined(sides, ("partner", "teammate", "spartner"))  # The last is "Winner's partner".
        yield from ("partner", "teammate", "playedwith") * ("player" in sides)
    for side in sides:
        if len(side) > 2 or re.fullmatch(r"t[12ab]", side):
            yield from (f"{side}player{seat}", f"{side}p{seat}", f"player{seat}{side}")
            if not side[-1].isdigit():
                yield from (f"{side}{seat}", f"{side}{seat}name")


_REPEAT_MARK = re.compile(r"( \[\d+\]|\.1)$")


def _pair_repeated_scores(headers: Sequence[str], roles: dict[str, str]) -> None:
    """`Visitor, PTS, Home, PTS`: the scores come in the order of the sides."""
    if "home_score" in roles:
        return
    words = {header: key(_REPEAT_MARK.sub("", header)) for header in headers}
    for word in (*PER_SIDE["score"], "points"):
        if len(pair := [header for header in headers if words[header] == word]) == 2:
            in_order = sorted(("home", "away"), key=lambda side: headers.index(roles[side]))
            roles |= {f"{side}_score": header for side, header in zip(in_order, pair, strict=True)}
            roles.pop("score", None)
            return
