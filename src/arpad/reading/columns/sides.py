"""Finds the two sides: by their headers, or else as the columns that draw on one set of names."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, combinations
from pathlib import PurePath
from typing import NamedTuple

import polars as pl

from arpad.errors import option
from arpad.matches.table import seat_name
from arpad.reading import values
from arpad.reading.advice import RemediableError, Remedy
from arpad.reading.columns import headers
from arpad.reading.columns.headers import Sides, says, tokens
from arpad.reading.columns.unused import MOST_COLUMNS
from arpad.reading.formats.sheet import Sheet, key
from arpad.reading.options import Options
from arpad.reading.values import outcomes

_AIM = """Any other shape is not supported. Save the results as CSV like this:
    date,home,away,home_score,away_score
    2024-03-02,Ada,Bix,3,1
    2024-03-09,Bix,Cor,2,2"""
_FEW_ROWS = 12
_VERSUS = r"(?i)\s+(?:v\.?s?\.?|versus|x|@|[-\u2013])\s+|[_-]vs[_-]"
_OPPONENT = "opponent opp opponentname against vs versus gegner rival adversario adversaire"
_OF_A_SIDE = f"^({'|'.join(headers.NOUNS)})"
_TWIN_MARKS = (("home", "away"), ("winner", "loser"), ("1", "2"), ("a", "b"))
_NO_SIDE = r"^(winner|won|victor|toss|umpire|ref|referee|judge|maps?|venue|city|char(acter)?|deck|country|ioc|hand)$"


class UnrecognisedError(RemediableError):
    """A sheet that does not look like results at all."""


class Found(NamedTuple):
    sheet: Sheet
    roles: dict[str, str]
    sides: Sides
    is_guess: bool = False


Search = Callable[[Sheet, dict[str, str], Options], Found | None]
"""Looks for the sides in a sheet, given the header of each role that the user chose."""


def by_headers(sheet: Sheet, chosen: dict[str, str], _: Options) -> Found | None:
    """Home and Away, Winner and Loser, and the like. The positions of a sheet with no header say nothing."""
    is_numeric = cache(lambda header: values.are_numbers(sheet.sample[header]))
    roles, sides = headers.find_sides(sheet.headers if chosen or not sheet.is_bare else [], chosen, is_numeric)
    if not {"home", "away"} <= roles.keys():
        return None
    _refuse_more_players(sheet, roles, chosen)
    return Found(sheet, roles, sides)


def by_values(sheet: Sheet, chosen: dict[str, str], _: Options) -> Found | None:
    """Columns that draw on one set of names or, if too few names recur to show that, two that are headed alike."""
    found = _by_names(sheet, free := _free(sheet, chosen)) or _by_twin_headers(sheet, free)
    return found and found._replace(roles=found.roles | chosen)


def _free(sheet: Sheet, chosen: dict[str, str]) -> list[str]:
    return [each for each in sheet.headers[:MOST_COLUMNS] if each not in chosen.values()]


def no_sides(sheet: Sheet) -> UnrecognisedError:
    """Return the refusal of a sheet that no shape fits. The sides may yet be its only two names, or ids."""
    named = [header for header in _free(sheet, {}) if _names_in(sheet, header)]
    hosts = [each for each in named if key(each) in headers.HOME_FIRST.headers["home"]]
    others = [each for each in named if not says(each, "^result")]
    hosted = [{"home": host, "away": other} for host in hosts for other in others if other not in hosts]
    if sheet.cells.height > _FEW_ROWS and all(sheet.sample[each].n_unique() > 1 for each in named):
        named = []  # Among so many rows, two sides would have shared some names, unless one is always the same.
    ids = {each: values.text(sheet.sample[each]) for each in sheet.headers[:30]}
    ids = {header: each for header, each in ids.items() if values.are_numbers(each) and each.is_duplicated().any()}
    pairs = [pair for pair in combinations(ids, 2) if sheet.is_bare or all(says(each, _OF_A_SIDE) for each in pair)]
    pairs = [(one, other) for one, other in pairs if not (ids[one] == ids[other]).any()]
    pairs = [(one, other) for one, other in pairs if _overlap(list(ids[one]), [list(ids[other])])]
    pairs.sort(key=lambda pair: -len(set(ids[pair[0]]) & set(ids[pair[1]])))
    remedies = [Remedy({"columns": each}, f"if the visitors are in {each['away']}") for each in hosted]
    remedies = remedies or [*chain(*map(_as_sides, [named, *pairs]))]
    return unrecognised(sheet, "no columns were recognised as the two sides", *remedies)


def unrecognised(sheet: Sheet, why: str, *remedies: Remedy) -> UnrecognisedError:
    """Return the refusal of a sheet whose shape is not known. If no remedy works, it shows a table to aim for."""
    named = option("columns", {"home": "HEADER", "away": "HEADER", "result": "HEADER"})
    otherwise = (
        f"If each row is a match, name the sides and the outcome, by header or by position, as in {named}. {_AIM}"
    )
    return UnrecognisedError(
        f"{sheet.name}: {why}. {sheet.listed()}", remedies, otherwise, file=sheet.name, option="columns"
    )


def winner_and_loser(first: str, second: str) -> list[Remedy]:
    orders = ((first, second), (second, first))
    return [Remedy({"columns": {"winner": one, "loser": other}}, f"if {one} always won") for one, other in orders]


def _as_sides(pair: Sequence[str]) -> list[Remedy]:
    if len(pair) != 2:
        return []
    return [
        Remedy(
            {"columns": {"home": pair[0], "away": pair[1]}, "venue": "neutral"},
            f"if the sides are {pair[0]} and {pair[1]}",
        )
    ]


def with_full_names(sheet: Sheet) -> Sheet:
    """Winner First Name and Winner Last Name make Winner Name."""
    for header in [each for each in sheet.headers if "firstname" in key(each)]:
        last = sheet.find(*(key(header).replace("firstname", word) for word in ("lastname", "surname")))
        if last and not sheet.find(full := re.sub(r"(?i)first[\W_]*", "", header)):
            parts = [values.text(sheet.cells[part]).replace("NULL", None) for part in (header, last)]
            sheet = sheet.adding(**{full: pl.concat_str(parts, separator=" ", ignore_nulls=True)})
    return sheet


def _refuse_more_players(sheet: Sheet, roles: dict[str, str], chosen: dict[str, str]) -> None:
    """Nothing says whether Player 2 is the partner or the opponent of Player 1."""
    stem, last = key(roles["home"])[:-1], key(roles["home"])[-1:]
    if last in ("1", "a") and "home" not in chosen and key(roles["away"])[:-1] == stem:
        seats = [header for mark in ("123456789" if last == "1" else "abcdefgh") if (header := sheet.find(stem + mark))]
        if len(seats) > 2 and sheet.cells[seats[2]].count():
            # Numbers need not be players, so the other shapes still have their turn.
            kind = UnrecognisedError if values.are_numbers(sheet.sample[seats[0]]) else RemediableError
            raise _who_with_whom(sheet, seats, kind)


def _who_with_whom(sheet: Sheet, seats: list[str], kind: type[RemediableError]) -> RemediableError:
    half = (len(seats) + 1) // 2
    remedies = [
        Remedy({"columns": _seated(first, second), "venue": "neutral"}, f"if {first[0]} plays with {first[1]}")
        for first, second in ((seats[:half], seats[half:]), (seats[::2], seats[1::2]))
    ]
    remedies.insert(2 - 2 * (len(seats) % 2), _as_sides(seats[:2])[0])
    cause = f"{sheet.name}: nothing shows who plays with whom among {', '.join(seats)}."
    otherwise = f"Name the seats home, home_2, away and away_2, and the outcome, with {option('columns')}."
    return kind(cause, remedies, otherwise, file=sheet.name, option="columns")


def _seated(first: Sequence[str], second: Sequence[str]) -> dict[str, str]:
    teams = (("home", first), ("away", second))
    return {seat_name(side, seat): header for side, team in teams for seat, header in enumerate(team)}


def _names_in(sheet: Sheet, header: str) -> list[str | None]:
    """A sample of the column, unless it holds numbers, dates, scores, results or flags."""
    words = values.words(sheet.sample[header])
    distinct = words.drop_nulls().unique()
    is_name = distinct.str.contains(r"\p{L}") & ~distinct.str.contains(r"^\d+ ?[-:/.] ?\d|^https?:|\x22: ")
    said = set(distinct)
    is_closed = said <= {*outcomes.MEANINGS, *values.YES, *values.NO} and not said & {"a", "d", "f", "t", "x", "y"}
    return words.to_list() if 2 * is_name.sum() > len(distinct) and not is_closed else []


def _by_names(sheet: Sheet, free: list[str]) -> Found | None:
    columns = {header: names for header in free if not _is_no_side(header) and (names := _names_in(sheet, header))}
    pools: list[list[str]] = []
    for header, names in columns.items():
        if pool := next((pool for pool in pools if _overlap(names, [columns[each] for each in pool])), None):
            pool.append(header)
        else:
            pools.append([header])
    pools = _with_numbered_seats([pool for pool in pools if len(pool) > 1], list(columns))
    pools = [seats for pool in pools if len(seats := _without_echoes(pool, columns)) > 1]
    pools = [pool for pool in pools if set(tokens(pool[0])) & set(headers.NOUNS)] or pools
    if len(pools) > 1:
        raise unrecognised(sheet, "several pairs of columns could be the sides", *chain(*map(_as_sides, pools)))
    return _as_teams(sheet, *_teams(sheet, pools[0])) if pools else None


def _is_no_side(header: str) -> bool:
    return any(re.match(_NO_SIDE, token) for token in tokens(header)[:1])


def _as_teams(sheet: Sheet, first: list[str], second: list[str]) -> Found:
    sides, is_turned = headers.sides_labelled(first, second)
    note = f"By their values, the sides are {', '.join(first)} and {', '.join(second)}."
    return Found(sheet.adding(note), _seated(*((second, first) if is_turned else (first, second))), sides, True)


def _overlap(names: list[str | None], others: list[list[str | None]]) -> bool:
    own, known = set(names) - {None}, {name for other in others for name in other} - {None}
    return 4 * len(own & known) >= min(len(own), len(known))


def _without_echoes(pool: list[str], columns: dict[str, list[str | None]]) -> list[str]:
    """A column that nearly always repeats another in its row, as that of the winner does, is no seat."""
    seats = list(pool)
    for header in reversed(pool):
        others = [columns[each] for each in seats if each != header]
        known = {name for other in others for name in other} - {None}
        echoes = [name in row for name, *row in zip(columns[header], *others, strict=True) if name in known]
        if echoes and sum(echoes) >= (0.9 if len(seats) > 2 else 0.1) * len(echoes):
            seats.remove(header)
    return seats


def _with_numbered_seats(pools: list[list[str]], named: list[str]) -> list[list[str]]:
    """In a short file, Red 1 may not have met any name of Red 2 yet."""
    stems = {header: re.sub(r"\d+", "", key(header)) or header for header in named}
    grown = [[header for header in named if stems[header] in {stems[each] for each in pool}] for pool in pools]
    return [list(each) for each in dict.fromkeys(map(tuple, grown))]


def _teams(sheet: Sheet, seats: list[str]) -> tuple[list[str], list[str]]:
    """Teammates' headers begin alike or end alike. Which of the two counts is shown by the labels, or by the order."""
    if len(seats) == 2:
        return seats[:1], seats[1:]
    splits = []
    for keys in ([key(seat) for seat in seats], [key(seat)[::-1] for seat in seats]):
        at = len(headers.common_start(keys))
        marks = [each[at : at + 1] for each in keys]
        if len(counts := Counter(marks)) == 2 and len(set(counts.values())) == 1:
            splits.append([[seat for seat, mark in zip(seats, marks, strict=True) if mark == each] for each in counts])
    others = [header for header in sheet.headers if header not in seats]
    labelled = [split for split in splits if headers.are_labels_of_sides(split[0], split[1], others)]
    for first, second in labelled if len(labelled) == 1 else [each for each in splits if each[0] + each[1] == seats]:
        return first, second
    raise _who_with_whom(sheet, seats, UnrecognisedError)


def _by_twin_headers(sheet: Sheet, free: list[str]) -> Found | None:
    """Such as Map Winner and Map Loser."""
    named = {key(header): header for header in free if not sheet.is_bare and _names_in(sheet, header)}
    for one, other in _TWIN_MARKS:
        twins = [
            (header, named[spelt.removesuffix(one) + other])
            for spelt, header in named.items()
            if spelt.endswith(one) and spelt.removesuffix(one) + other in named
            if len(one) > 1 or not _is_no_side(header)
        ]
        if len(twins) == 1:
            return _as_teams(sheet, [twins[0][0]], [twins[0][1]])
    return None


def in_one_cell(sheet: Sheet, chosen: dict[str, str], _: Options) -> Found | None:
    """Ann v Bo, or Ann @ Bo, where Bo is at home."""
    for header in _free(sheet, chosen):
        said = values.text(sheet.sample[header]).drop_nulls()
        is_pairing = (said.str.count_matches(_VERSUS) == 1) & ~said.str.contains(r"^\d+\W+\d+$")
        if is_pairing.sum() > 0.8 * len(said):
            parts = values.text(sheet.cells[header]).str.replace(_VERSUS, "\n").str.splitn("\n", 2).struct.unnest()
            roles = {"home": f"{header}, first", "away": f"{header}, second"}
            sheet = sheet.adding(**dict(zip(roles.values(), parts, strict=True)))
            if said.str.contains(" @ ").any():
                venue = values.text(sheet.cells[header]).str.extract(" (@) ")
                sheet, roles = sheet.adding(**{f"{header}, @": venue}), roles | {"venue": f"{header}, @"}
            first, second = (" ".join(noun + mark for noun in ("", *headers.NOUNS)) for mark in "12")
            return Found(sheet, roles | chosen, Sides(first, second), True)
    return None


def in_own_log(sheet: Sheet, chosen: dict[str, str], options: Options) -> Found | None:
    """Someone who logs their own matches names only the opponent."""
    free, named = _free(sheet, chosen), chosen.get("away")
    if (opponent := named or sheet.dropping([*chosen.values()]).find(*_OPPONENT.split())) is None:
        return None
    known = headers.other_roles(sheet.headers, {"home": opponent, "away": opponent}, headers.LOG).values()
    before = [] if named or options.shape or opponent not in free else free[: free.index(opponent)]
    unknown = [header for header in before if header not in known and _names_in(sheet, header)]
    if unknown:
        why = f"no column was recognised as the side that met {opponent}"
        own = Remedy({"shape": "log"}, "if the file is one competitor's log")
        raise unrecognised(sheet, why, own, *_as_sides([unknown[-1], opponent]))
    keeper, header = PurePath(sheet.name).stem, "the file's name"
    cells = sheet.cells.select(pl.lit(keeper).alias(header), pl.all())  # It comes first, as its score does.
    note = f"Only the opponents are named, so the other side is called {keeper!r}."
    roles = {"home": header, "away": opponent} | chosen
    return Found(replace(sheet, cells=cells).adding(note), roles, headers.LOG, True)
