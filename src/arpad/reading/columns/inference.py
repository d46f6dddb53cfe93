"""Where headers say little, values decide which columns hold the outcome."""

import re
from dataclasses import replace
from itertools import combinations, pairwise
from math import log1p

import polars as pl

from arpad.reading import values
from arpad.reading.advice import Remedy
from arpad.reading.columns.headers import PER_SIDE, SEAT, says, tokens
from arpad.reading.columns.mapped import OUTCOMES, VERDICTS, MappedSheet
from arpad.reading.columns.sides import winner_and_loser
from arpad.reading.columns.unused import MOST_COLUMNS
from arpad.reading.columns.wins import with_win_flags
from arpad.reading.formats.sheet import key
from arpad.reading.sources.source import file_error
from arpad.reading.values import outcomes

_SET = r"(set|game|satz|manche|g|s)\d+|(super|match)?tie?break"
_SCORED = {*PER_SIDE["score"], "points", "pt", "result", "final", "total", "ft", "won", "maps", "rounds", "cups", "s"}
_SCORED |= {"endstand", "res", "gol", "resultado", "resultados", "ergebnis", "results"}
_NO_OUTCOME = (
    r"rank|seed|elo|rating|odds|prob|pred|price|age$|height|weight|reach|record|form$|^id$|year|season|date|time|"
    r"half|halb|^ht|^xg|rest|adjust|toss|serve|first|start|break$|fav|pick|tip|report|submit|enter|host|^by$|^opp|enemy"
)
_LOWER_WINS = r"^(plac|pos(ition)?$|finish|stroke|err|foul|fault|conceded|against)"
_WON = r"win|won|vict|champ|r[eé]sult|outcome|verdict|beat|sieg|gana|gagn|vainq|venc|ausgang|esito"
_LOST = r"los[est]|perd|verl|przegr|defeat|elimin"


def with_outcome(mapped: MappedSheet, sides_are_a_guess: bool) -> MappedSheet:
    mapped = _with_sets(_with_points_as_scores(with_win_flags(mapped)))
    has_scores = mapped.roles.keys() & OUTCOMES.difference(VERDICTS)
    if has_scores and (mapped.roles.keys() & set(VERDICTS) or not mapped.may_score_the_winner_first):
        return mapped
    free = [each for each in mapped.free[:MOST_COLUMNS] if not says(each, _NO_OUTCOME) or says(each, "^won$")]
    if has_scores:
        free = [each for each in free if not says(each, f"{_NO_OUTCOME}|^bets?$")]
        named = [{role: each} for each in free if says(each, _WON) and (role := _verdict_role(mapped, each))]
        return mapped.playing(**named[0]) if named else mapped
    if mapped.sides.winner_first or mapped.roles.keys() & OUTCOMES:
        return _with_agreeing_scores(mapped, free)
    pairs = _pairs_of_counts(mapped, free)
    scored = [{"home_score": first, "away_score": second} for first, second in pairs]
    is_only = sides_are_a_guess and len(pairs) == 1
    sure = [each for each in scored if is_only or _are_scores(mapped, *each.values())]
    lines = [header for header in free if _holds_score_lines(mapped.sheet.sample[header])]
    if lines[1:] and _are_parts(mapped.sheet.sample[lines]):
        parts = [each for each in mapped.free[:MOST_COLUMNS] if _holds_score_lines(mapped.sheet.sample[each])]
        scored, lines = [{"score": "+".join(parts)}, *scored], []
    sure += [{"score": header} for header in lines]
    counted = {header for pair in pairs for header in pair if not says(header, f"{_WON}|{_LOST}")}  # Such as red cards.
    verdicts = [{role: header} for header in free if header not in counted and (role := _verdict_role(mapped, header))]
    named = [each for each in verdicts if says(min(each.values()), f"{_WON}|{_LOST}")]
    plain = [each for each in verdicts if not _are_flags(mapped.sheet.sample[min(each.values())])]
    if named and len(sure) == 1:
        sure = [sure[0] | named[0]]
    choices = sure if len(sure) == 1 else named[:1] or sure or plain
    if len(choices) == 1:
        note = f"By their values, {', '.join(f'{header} is {role}' for role, header in choices[0].items())}."
        return mapped.playing(note, **choices[0])
    if not choices and len(pairs) == sum(bool(re.fullmatch(r"home(_\d+)?", role)) for role in mapped.roles) > 1:
        why = "each name has a score of its own. Give each match a row of its own, with one score for each side."
        raise file_error(mapped.sheet.name, why)
    guesses = [
        Remedy({"columns": each}, f"if the outcome is in {' and '.join(each.values())}")
        for each in choices or scored + verdicts
    ]
    are_enough = scored or (choices and not mapped.sheet.is_bare)
    return replace(mapped, guesses=tuple(guesses + ([] if are_enough else _long_shots(mapped, free))))


def _long_shots(mapped: MappedSheet, free: list[str]) -> list[Remedy]:
    """Two counts of about one size, a margin, a code of two or three values, or else the order of the sides."""
    sample, sides = mapped.sheet.sample, [mapped.roles["home"], mapped.roles["away"]]
    counts = {each: values.numbers(sample[each]) for each in _counts(mapped, free)[:20]}
    sizes = {header: log1p(each.sum()) for header, each in counts.items() if (each >= 0).all() and not _are_flags(each)}
    gaps = {pair: abs(sizes[pair[0]] - sizes[pair[1]]) for pair in combinations(sizes, 2)}
    step = 1 if sides == sorted(sides, key=mapped.sheet.headers.index) else -1
    likeliest = sorted(gaps, key=lambda pair: (pair not in pairwise(sizes), gaps[pair]))
    pairs = [pair[::step] for pair in likeliest if gaps[pair] < 0.7]
    found = []
    for header in free:
        said = outcomes.vocabulary(sample[header])
        is_margin = header in counts and says(header, "margin|diff|mov") and (counts[header] < 0).any()
        is_code = len(said) == 3 or (len(said) == 2 and not _are_flags(sample[header]))
        if is_margin or (is_code and max(map(len, said)) == 1):
            found.append(Remedy({"columns": {"result": header}}, f"if {header} says how {sides[0]} did"))
    found += [
        Remedy({"columns": {"home_score": a, "away_score": b}}, f"if the scores are {a} and {b}") for a, b in pairs
    ]
    may_be_elsewhere = any(says(each, f"{_WON}|{_LOST}|score|goa?l|point") for each in mapped.sheet.headers)
    may_be_elsewhere = may_be_elsewhere or (bool(counts) and mapped.sheet.is_bare)
    return found or ([] if mapped.sides.has_home or may_be_elsewhere else winner_and_loser(*sides))


def _with_agreeing_scores(mapped: MappedSheet, free: list[str]) -> MappedSheet:
    """Beside a known winner, counts are the scores only if every row has both, and the winner's is the higher."""
    table, role = mapped.sheet.sample, next((each for each in VERDICTS if each in mapped.roles), None)
    pairs = [pair for pair in _pairs_of_counts(mapped, free) if _are_scores(mapped, *pair)]
    if len(pairs) != 1 or any(map(mapped.is_chosen, ("score", "home_score", "away_score"))):
        return mapped
    first, second = (values.numbers(table[header]) for header in pairs[0])
    said = 1.0 if role is None else mapped.verdicts(table, role, mapped.roles[role])
    if not (((first - second).sign() + 1) / 2).eq_missing(said).all():
        return mapped
    note = f"By their values, {' and '.join(pairs[0])} are the scores."
    return mapped.playing(note, home_score=pairs[0][0], away_score=pairs[0][1])


def _are_flags(column: pl.Series) -> bool:
    """Whether a column holds only flags, venues, groups A and B or small numbers, which need not say who won."""
    return outcomes.vocabulary(column) <= {*values.YES, *values.NO, "2", "-1", "h", "a", "b", "n", "away"}


def _holds_score_lines(column: pl.Series) -> bool:
    read = outcomes.scores(column)
    is_read = read["first"].count() > 0.8 * values.words(column).count()
    return is_read and outcomes.are_scores(column) and not _are_moments(column, read)


def _are_parts(scores: pl.DataFrame) -> bool:
    """With a column for each map, every one is blank in some match that was played, so none is the match's score."""
    is_played = scores.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return all(each.filter(is_played).has_nulls() for each in scores)


def _are_moments(column: pl.Series, read: pl.DataFrame) -> bool:
    """23:32 and 3/11 may be scores, but not if nearly all are in order, or if they look like a clock's 18:05."""
    steps = (100 * read["first"] + read["second"]).drop_nulls().diff().drop_nulls()
    up, down = int((steps > 0).sum()), int((steps < 0).sum())
    said = values.words(column).drop_nulls()
    is_clock = said.str.contains(r"^([01]?\d|2[0-3]):[0-5]\d$").all() and said.str.contains(r"\b0\d").any()
    return is_clock or (up + down >= 5 and min(up, down) <= (up + down) // 8)


def _verdict_role(mapped: MappedSheet, header: str) -> str | None:
    """A column that always repeats one of the sides is the winner; one of nothing but results is the result."""
    table, column = mapped.sheet.sample, mapped.sheet.sample[header]
    filled = values.words(column).count() - outcomes.statuses(column).count()
    role = "winner" if 2 * mapped.named_side(table, header).count() > filled else "result"
    role = "loser" if says(header, _LOST) and not says(header, _WON) else role
    results = mapped.verdicts(table, role, header)
    if says(header, "^(games|sets|maps|rounds|legs|frames)$") and values.are_numbers(column):
        return None  # It counts what a side won.
    if says(header, _WON) and 2 <= len(outcomes.vocabulary(column)) <= 3:
        return "winner" if says(header, "winner") else role
    is_constant = role == "result" and _are_flags(column) and column.n_unique() == 1
    return role if results.count() >= max(0.9 * filled, 1) and (results != 0.5).any() and not is_constant else None


def _counts(mapped: MappedSheet, free: list[str]) -> list[str]:
    """The columns of numbers in which more may be better. One that counts the rows is not among them."""
    numeric = [each for each in free if not says(each, _LOWER_WINS) and values.are_numbers(mapped.sheet.sample[each])]
    steps = {each: values.numbers(mapped.sheet.sample[each].head(100)).diff().drop_nulls() for each in numeric}
    return [each for each in numeric if len(steps[each]) < 3 or not (steps[each] == 1).all()]


def _pairs_of_counts(mapped: MappedSheet, free: list[str]) -> list[tuple[str, str]]:
    """Columns of numbers whose headers differ only in naming a side, with the first side's first."""
    numeric = _counts(mapped, free)
    if not mapped.sheet.is_bare:
        return [pair for one, other in combinations(numeric, 2) if (pair := _of_the_sides(mapped, one, other))]
    # With no header, the scores are the only numbers, or else stand after both sides, after each, or between them.
    seats = sorted(int(each) for role, each in mapped.roles.items() if re.fullmatch(SEAT, role) and each.isdigit())
    first, last = (seats[(len(seats) - 1) // 2], seats[-1]) if seats else (0, 0)
    places = [(last + 1, last + 2), (first + 1, last + 1) if last == first + 2 else (first + 1, last - 1)]
    found = [(str(a), str(b)) for a, b in places if 0 < b - a <= 2 and {str(a), str(b)} <= set(numeric)]
    return [(numeric[0], numeric[1])] if len(numeric) == 2 else found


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
    labels = {*mapped.sides.first.split(), *mapped.sides.second.split(), "team", "player", "p", "t", "match", "game"}
    words = set(tokens(first)) - labels
    counts = [values.numbers(mapped.sheet.sample[each]) for each in (first, second)]
    highest = pl.select(pl.max_horizontal(counts)).to_series().drop_nulls()
    is_race = len(highest) >= 5 and (highest == highest.median()).sum() >= 0.8 * len(highest) and (highest > 1).all()
    return (words <= _SCORED and not mapped.sheet.is_bare) or is_race


def _with_points_as_scores(mapped: MappedSheet) -> MappedSheet:
    roles = dict(mapped.roles)
    if not {"home_points", "away_points"} <= roles.keys() or roles.keys() & {"home_score", "score"}:
        return mapped
    header = roles["home_points"]
    are_ranking_points = "rank" in key(header) or (header == "home_points" and roles.keys() & OUTCOMES)
    if are_ranking_points or mapped.is_chosen("home_points"):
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
