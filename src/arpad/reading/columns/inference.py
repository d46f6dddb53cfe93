"""Where headers say little, values decide: the outcome, the date, and teammates who share a cell."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, pairwise

import polars as pl

from arpad.reading import values
from arpad.reading.advice import Remedy
from arpad.reading.columns.headers import PER_SIDE, tokens
from arpad.reading.columns.mapped import OUTCOMES, MappedSheet
from arpad.reading.columns.sides import MOST_COLUMNS, winner_and_loser
from arpad.reading.formats.sheet import key
from arpad.reading.values import dates, outcomes

_SET = r"(set|game|satz|manche|g|s)\d+|(super|match)?tie?break"
_SCORED = {*PER_SIDE["score"], "points", "pt", "result", "final", "total", "ft", "won", "maps", "rounds", "cups", "s"}
_NO_OUTCOME = (
    r"rank|seed|elo|rating|odds|prob|pred|price|age$|height|weight|reach|record|form$|^id$|year|season|date|time|"
    r"half|^ht|^xg|rest|adjust|toss|serve|first|start|break$|fav|pick|tip|report|submit|enter|host|^by$"
)
_WON, _LOST = r"win|won|vict|champ|result|outcome|beat|sieg|gana|gagn|vainq|venc", r"los[est]|perd|verl|defeat"
_JOINERS = (r"\s*\+\s*", r"\s*&\s*", r"\s*/\s*", r"(?i)\s+and\s+", r"\s*;\s*", r"\s*\|\s*", r"\s*,\s*")
_ALWAYS_JOINS = r"\s+\+\s+"


def with_outcome(mapped: MappedSheet, sides_are_a_guess: bool) -> MappedSheet:
    mapped = _with_sets(_with_points_as_scores(_with_win_flags(mapped)))
    if mapped.sides.winner_first or mapped.roles.keys() & OUTCOMES:
        return mapped
    free = [each for each in mapped.free[:MOST_COLUMNS] if not _says(each, _NO_OUTCOME) or _says(each, "^won$")]
    pairs = _pairs_of_counts(mapped, free)
    scored = [{"home_score": first, "away_score": second} for first, second in pairs]
    is_only = sides_are_a_guess and len(pairs) == 1
    sure = [each for each in scored if is_only or _are_scores(mapped, *each.values())]
    sure += [{"score": header} for header in free if _holds_score_lines(mapped.sheet.sample[header])]
    verdicts = [{role: header} for header in free if (role := _verdict_role(mapped, header))]
    named = [each for each in verdicts if _says(min(each.values()), f"{_WON}|{_LOST}")]
    plain = [each for each in verdicts if not _are_flags(mapped.sheet.sample[min(each.values())])]
    if named and len(sure) == 1:
        sure = [sure[0] | named[0]]
    choices = sure if len(sure) == 1 else named[:1] or sure or plain
    if len(choices) == 1:
        note = f"By their values, {', '.join(f'{header} is {role}' for role, header in choices[0].items())}."
        return mapped.playing(note, **choices[0])
    guesses = [Remedy({"columns": each}, "if that is the outcome") for each in choices or scored + verdicts]
    if sides_are_a_guess and not guesses:
        counts = [header for header in free if values.are_numbers(mapped.sheet.sample[header])]
        guesses = [
            Remedy({"columns": {"home_score": one, "away_score": other}}, "if those are the scores")
            for one, other in pairwise(counts[:3])
        ]
    if not mapped.sides.has_home and not guesses:
        guesses = winner_and_loser(mapped.roles["home"], mapped.roles["away"])
    return replace(mapped, guesses=tuple(guesses))


def _says(header: str, pattern: str) -> bool:
    return any(re.search(pattern, token) for token in tokens(header))


def _are_flags(column: pl.Series) -> bool:
    """Or venues, or any other small numbers, which need not be about who won."""
    return outcomes.vocabulary(column) <= {*values.YES, *values.NO, "2", "-1", "h", "a", "n", "away"}


def _holds_score_lines(column: pl.Series) -> bool:
    read = outcomes.scores(column)["first"].count()
    return read > 0.8 * values.words(column).count() and outcomes.are_scores(column)


def _verdict_role(mapped: MappedSheet, header: str) -> str | None:
    """A column that always repeats one of the sides is the winner; one of nothing but results is the result."""
    table, column = mapped.sheet.sample, mapped.sheet.sample[header]
    filled = values.words(column).count() - outcomes.statuses(column).count()
    role = "winner" if 2 * mapped.named_side(table, header).count() > filled else "result"
    role = "loser" if _says(header, _LOST) and not _says(header, _WON) else role
    results = mapped.verdicts(table, role, header)
    if _says(header, _WON) and 2 <= len(outcomes.vocabulary(column)) <= 3:
        return "winner" if _says(header, "winner") else role
    is_constant = role == "result" and _are_flags(column) and column.n_unique() == 1
    return role if results.count() >= max(0.9 * filled, 1) and (results != 0.5).any() and not is_constant else None


def _pairs_of_counts(mapped: MappedSheet, free: list[str]) -> list[tuple[str, str]]:
    """Columns of numbers whose headers differ only in naming a side, with the first side's first."""
    numeric = [header for header in free if values.are_numbers(mapped.sheet.sample[header])]
    pairs = [pair for one, other in combinations(numeric, 2) if (pair := _of_the_sides(mapped, one, other))]
    if not pairs and len(numeric) == 2 and all(header.isdigit() for header in mapped.sheet.headers):
        pairs = [(numeric[0], numeric[1])]  # The file has no header.
        if mapped.sheet.sample[numeric[0]].cast(pl.Float64, strict=False).diff().eq(1).all():
            return []
    return pairs


def _of_the_sides(mapped: MappedSheet, one: str, other: str) -> tuple[str, str] | None:
    differing = [pair for pair in zip(tokens(one), tokens(other), strict=False) if pair[0] != pair[1]]
    if len(differing) != 1 or len(tokens(one)) != len(tokens(other)):
        return None
    first, second = mapped.sides.first.split(), mapped.sides.second.split()
    if differing[0][0] in first and differing[0][1] in second:
        return one, other
    return (other, one) if differing[0][0] in second and differing[0][1] in first else None


def _are_scores(mapped: MappedSheet, first: str, second: str) -> bool:
    """By a word in the header, or because nearly every match ends when one side reaches the same number."""
    labels = {*mapped.sides.first.split(), *mapped.sides.second.split(), "team", "player", "p", "t"}
    words = set(tokens(first)) - labels
    highest = (
        mapped.sheet.sample.select(
            pl.max_horizontal(values.numbers(mapped.sheet.sample[each]) for each in (first, second))
        )
        .to_series()
        .drop_nulls()
    )
    is_race = len(highest) >= 5 and (highest == highest.median()).sum() >= 0.8 * len(highest) and (highest > 1).all()
    return words <= _SCORED or is_race


def _with_win_flags(mapped: MappedSheet) -> MappedSheet:
    """A flag for each side, as in winner_model_a and winner_model_b. With neither set, the match was drawn."""
    flags = {}
    for side, labels in mapped.sides.spellings():
        spellings = [(label + word, word + label) for label in labels for word in ("winner", "won", "win", "wins")]
        header = mapped.sheet.find(*(each for pair in spellings for each in pair))
        if header and (
            header in mapped.free or header == mapped.roles.get("result") or header == mapped.roles.get(f"{side}_score")
        ):
            column = mapped.sheet.sample[header]
            if (
                column.count()
                and values.unread(column, values.flags(column)) is None
                and not mapped.is_chosen(f"{side}_score")
            ):
                flags[side] = header
    roles = {role: header for role, header in mapped.roles.items() if header not in flags.values()}
    if "home" not in flags or mapped.is_chosen("result") or roles.keys() & {"result", "winner"}:
        return mapped
    if ("home_score" in roles) != ("away_score" in roles):  # The other column counts wins, so this one does.
        return mapped
    if "away" not in flags:
        return replace(mapped, roles=roles).playing(result=flags["home"])
    first, second = (pl.lit(values.flags(mapped.sheet.cells[flags[side]])) for side in ("home", "away"))
    result = (
        pl.when(first & second).then(pl.lit("both won")).when(first).then(pl.lit("1")).when(second).then(pl.lit("0"))
    )
    return replace(mapped, roles=roles).making(
        "result", list(flags.values()), result.when(~first & ~second).then(pl.lit("0.5"))
    )


def _with_points_as_scores(mapped: MappedSheet) -> MappedSheet:
    roles = dict(mapped.roles)
    if not {"home_points", "away_points"} <= roles.keys() or roles.keys() & {"home_score", "score"}:
        return mapped
    header = roles["home_points"]
    if (
        mapped.is_chosen("home_points")
        or "rank" in key(header)
        or (header == "home_points" and roles.keys() & OUTCOMES)
    ):
        return mapped
    roles["home_score"], roles["away_score"] = roles.pop("home_points"), roles.pop("away_points")
    return replace(mapped, roles=roles).playing(f"{header} and {roles['away_score']} are read as the scores.")


def _with_sets(mapped: MappedSheet) -> MappedSheet:
    """Makes one score of Set 1, Set 2, ... Beside another outcome, they are used only if they hold nothing else."""
    if mapped.roles.keys() & {"score", "home_score"}:
        return mapped
    table, numbered = mapped.sheet.cells, [each for each in mapped.free[:MOST_COLUMNS] if re.search(_SET, key(each))]
    parts = [header for header in numbered if re.fullmatch(_SET, key(header)) and table[header].dtype == pl.String]
    sets = [values.words(table[header]) for header in parts]
    if pairs := [pair for pair in _pairs_of_counts(mapped, numbered) if _is_of_a_set(*pair)]:
        parts = [header for pair in pairs for header in pair]
        sets = [values.words(table[first]) + "-" + values.words(table[second]) for first, second in pairs]
    are_scores = pl.concat([pl.Series(dtype=pl.String), *sets]).str.contains(r"^\[?\d+ *[-:] *\d+[\d\W]*$")
    is_needed = not (mapped.sides.winner_first or mapped.roles.keys() & OUTCOMES)
    if not are_scores.any() or not (is_needed or are_scores.all()):
        return mapped
    sets = ["[" + each.str.strip_chars("[]") + "]" if "break" in key(each.name) else each for each in sets]
    return mapped.making("score", parts, pl.concat_str(map(pl.lit, sets), separator=" ", ignore_nulls=True))


def _is_of_a_set(first: str, second: str) -> bool:
    """The same number of a set or a game is in both headers, and it is not the side's."""
    shared = "".join(one for one, other in zip(tokens(first), tokens(second), strict=True) if one == other)
    return bool(re.fullmatch(r"(team|player|score|p|t)*(set|game|satz)\d+(team|player|score|p|t)*", shared))


def with_date(mapped: MappedSheet) -> MappedSheet:
    """The one column that is full of dates, if no header names any."""
    if "date" in mapped.roles or mapped.is_chosen("date") or mapped.layout.roles:
        return mapped
    free = [*mapped.free[:MOST_COLUMNS], *filter(None, [mapped.roles.get("time")])]
    dated = [
        each
        for each in free
        if not _says(each, "birth|born|dob|updat|modif|scrap")
        and dates.are_dates(mapped.sheet.sample[each], mapped.sample("away"))
    ]
    if not dated:
        return mapped
    mapped = mapped.without("time") if dated[0] == mapped.roles.get("time") else mapped
    return mapped.playing(f"By its values, {dated[0]} is the date.", date=dated[0])


def with_joiner(mapped: MappedSheet) -> MappedSheet:
    """A plus between spaces always joins teammates. Other signs do where the members also play apart."""
    options, roles = mapped.options, mapped.roles
    is_fixed = options.exact_names or mapped.layout.roles or roles.keys() & {"home_id", "away_id"}
    if options.pairs == "keep" or (is_fixed and options.pairs is None) or roles.keys() & {"home_2", "away_2"}:
        return mapped
    sides = [mapped.sample(side) for side in ("home", "away")]
    if any(side.dtype.is_nested() for side in sides):
        return mapped
    cells = pl.concat(side.cast(pl.String) for side in sides).drop_nulls()
    if not cells.str.contains(r"[+&/;|,]|(?i) and ").any():
        return mapped
    cells = cells.str.strip_chars().str.to_lowercase()
    joiners = [each for each in _JOINERS if _joins_teammates(cells, each, options.pairs == "split")]
    if joiners or cells.str.contains(_ALWAYS_JOINS).any():
        note = "Teammates who share a cell are rated one by one."
        return replace(mapped.playing(note), joiner=f"(?:{'|'.join([_ALWAYS_JOINS, *joiners])})")
    return mapped


def _joins_teammates(cells: pl.Series, joiner: str, is_asked: bool) -> bool:
    is_joined = cells.str.contains(rf"\S{joiner}\S")
    if not is_joined.any() or (is_asked and "," not in joiner):
        return bool(is_joined.any())
    sides = values.members(cells.unique(), f"(?:{joiner}|{_ALWAYS_JOINS})").to_list()
    appearances, places = Counter(name for side in sides for name in side), defaultdict(set)
    for side in sides:
        for place, name in enumerate(side):
            places[name].add(place if len(side) > 1 else -1)
    members = {name for side in sides if len(side) > 1 for name in side}
    # Hale, Tim and Hale, Ann share a surname, but it always comes first.
    apart = [name for name in members if (len(places[name]) if "," in joiner else appearances[name]) > 1]
    is_common = 4 * is_joined.sum() >= len(cells)
    return 2 * len(apart) >= len(members) and (is_common or sum(len(side) > 1 for side in sides) >= 3)
