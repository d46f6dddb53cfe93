"""The loops that take any model's rule through matches."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple

from arpad.engine.compiler import Kernel
from arpad.engine.inlining import inlined
from arpad.engine.state import (
    OUTSIDE,
    UNDATED,
    Array,
    Columns,
    Forecast,
    Match,
    Rule,
    State,
    inside,
    is_plain,
    match_at,
    numbers_of,
    prefetch,
    settle,
    sides_at,
)

CROWD = 4_000
"""From this many competitors, waiting for memory would take longer than the formulas do."""
LOOK_AHEAD = 12
SHORT = Match._fields.index("context") + 1
UNSAID = tuple(Match._field_defaults[name] for name in Match._fields[SHORT:])


class Log(NamedTuple):
    """Where a replay writes what it saw. Matches run along the last axis."""

    rows: Annotated[Array, "kept"]
    """The matches to keep, in order."""
    forecasts: Annotated[Array, "_ kept"]
    factors: Annotated[Array, "_ kept"]
    ratings: Annotated[Array, "2 seats kept"]
    """By side, then by teammate, as are `k` and `changes`."""
    k: Annotated[Array, "2 seats kept"]
    changes: Annotated[Array, "2 seats kept"]
    experience: Annotated[Array, "kept"]
    """The number of earlier matches of whoever has fewest."""


@inlined
def next_match(rule: Rule, state: State, columns: Columns, row: int) -> Match:
    """The match in a row, with its competitors brought up to its date."""
    if len(state.careers) > CROWD and row + LOOK_AHEAD < len(columns.result):
        home, away = sides_at(columns, row + LOOK_AHEAD)
        _prefetch(state, home)
        _prefetch(state, away)
    match = match_at(columns, row)
    bring(rule, state, match, match.home)
    bring(rule, state, match, match.away)
    return match


@inlined
def bring(rule: Rule, state: State, match: Match, side: Sequence[int]) -> None:
    """Brings a side up to a match's date. It first checks that the state has all that the rule will use."""
    _check_room(rule, state, match, side)
    for competitor in side:
        rule.arrive(state, competitor, match)
        career = state.careers[competitor]
        career["day"], career["season"] = match.day, match.season


@inlined
def _check_room(rule: Rule, state: State, match: Match, side: Sequence[int]) -> None:
    own, shared = rule.room(state, match)
    if own > state.own.shape[1] or shared > len(state.shared) or not len(side):
        raise IndexError(OUTSIDE)
    for competitor in side:
        inside(competitor, len(state.careers))


@Kernel
def replay(rule: Rule, state: State, columns: Columns) -> None:
    if is_plain(rule, state):  # The same code twice: in this copy, the compiler drops the terms that are off.
        _replay(rule, state, columns)
    else:
        _replay(rule, state, columns)


@inlined
def _replay(rule: Rule, state: State, columns: Columns) -> None:
    for row in range(len(columns.result)):
        match = next_match(rule, state, columns, row)
        rule.update(state, match, rule.forecast(state, match))


@inlined
def _replay_one(rule: Rule, state: State, match: Match) -> tuple[float, float]:
    """Learns one match, and returns the change of each side's first member."""
    bring(rule, state, match, match.home)
    bring(rule, state, match, match.away)
    rule.update(state, match, rule.forecast(state, match))
    return state.careers[match.home[0]]["change"], state.careers[match.away[0]]["change"]


replay_one = Kernel(_replay_one)


@Kernel
def replay_short(rule: Rule, state: State, fields: Any) -> tuple[float, float]:
    """For a match that has only its first `SHORT` fields. Handing over the others would cost more than its formulas."""
    return _replay_one(rule, state, Match(*fields, *UNSAID))


@Kernel
def forecast_one(rule: Rule, state: State, match: Match) -> tuple[Any, float, float, int, int]:
    """Returns the forecast's numbers, each side's mean rating, the fewest matches that any competitor has played, and
    the earliest day on which any of them last played.

    Time passes in `state`, which is a copy of just these competitors.
    """
    fewest, earliest = 2**31, match.day
    for career in state.careers:
        if career["played"] and career["day"] != UNDATED:
            earliest = min(earliest, career["day"])
    bring(rule, state, match, match.home)
    bring(rule, state, match, match.away)
    for career in state.careers:
        fewest = min(fewest, int(career["played"] + career["experience"]))
    home, away = _mean_rating(rule, state, match.home), _mean_rating(rule, state, match.away)
    return numbers_of(rule.forecast(state, match)), home, away, fewest, earliest


@Kernel
def replay_logged(rule: Rule, state: State, columns: Columns, log: Log, learn: bool) -> None:
    """Goes as far as the log's last row. Without `learn`, the matches are fixtures."""
    row = place = 0
    while place < len(log.rows):
        is_kept = row == log.rows[place]
        play_logged(rule, state, next_match(rule, state, columns, row), log, place, is_kept, learn)
        row, place = row + 1, place + is_kept


@inlined
def play_logged(rule: Rule, state: State, match: Match, log: Log, place: int, is_kept: bool, learn: bool) -> None:
    """Forecasts a match and may `learn` it. If it `is_kept`, both go in this `place` of the log."""
    forecast = rule.forecast(state, match)
    if is_kept:
        _keep_forecast(rule, state, match, forecast, log, place)
    if learn:
        factors = rule.update(state, match, forecast)
        if is_kept:
            for side, competitors in enumerate((match.home, match.away)):
                keep_moves(state, competitors, side, log, place)
            write(factors, log.factors, place)


@Kernel
def replay_by_day(
    rule: Rule, state: State, columns: Columns, as_learned: Columns, known: Annotated[Array, "_"], log: Log
) -> None:
    """Forecasts each of the log's rows from only as many of the first results as `known` gives for that row.

    `as_learned` is `columns` with each result dated on the day on which it is learned.
    """
    learned = 0
    for place, row in enumerate(log.rows):
        while learned < known[row]:
            # Without dates, a second arrival would add a week.
            if place > 0 and columns.day[inside(learned, len(columns.day))] == UNDATED:
                match = match_at(as_learned, learned)
                _check_room(rule, state, match, match.home)
                _check_room(rule, state, match, match.away)
            else:
                match = next_match(rule, state, as_learned, learned)
            rule.update(state, match, rule.forecast(state, match))
            learned += 1
        match = next_match(rule, state, columns, row)
        _keep_forecast(rule, state, match, rule.forecast(state, match), log, place)


@replay_by_day.indices
def _days(rule: Rule, state: State, columns: Columns, _: Columns, known: Array, log: Log) -> Iterator[tuple[Any, int]]:
    yield log.rows, min(len(known), len(columns.result))


@Kernel
def bring_all(rule: Rule, state: State, today: Match, ratings: Annotated[Array, "competitors"]) -> None:
    for competitor in range(len(ratings)):
        _check_room(rule, state, today, (competitor,))
        rule.arrive(state, competitor, today)
        ratings[competitor] = rule.rating(state, competitor)


@inlined
def _prefetch(state: State, side: Sequence[int]) -> None:
    for competitor in side:
        prefetch(state.careers, competitor)
        prefetch(state.own, competitor)


@inlined
def _mean_rating(rule: Rule, state: State, side: Sequence[int]) -> float:
    total = 0.0
    for competitor in side:
        total += rule.rating(state, competitor)
    return total / len(side)


@inlined
def _keep_forecast(rule: Rule, state: State, match: Match, forecast: Forecast, log: Log, place: int) -> None:
    for side, competitors in enumerate((match.home, match.away)):
        keep_ratings(rule, state, competitors, side, log, place)
    write(numbers_of(forecast), log.forecasts, place)


@inlined
def keep_ratings(rule: Rule, state: State, competitors: Sequence[int], side: int, log: Log, place: int) -> None:
    for seat, competitor in enumerate(competitors):
        career = state.careers[competitor]
        log.ratings[side, seat, place] = rule.rating(state, competitor)
        log.experience[place] = min(log.experience[place], career["played"] + career["experience"])


@inlined
def keep_moves(state: State, competitors: Sequence[int], side: int, log: Log, place: int) -> None:
    for seat, competitor in enumerate(competitors):
        log.k[side, seat, place] = state.careers[competitor]["k"]
        log.changes[side, seat, place] = state.careers[competitor]["change"]


@inlined
def write(values: Any, table: Array, row: int) -> None:
    """Writes a tuple of numbers down one column of a log's table."""
    inside(len(values) - 1, len(table))
    for field, value in enumerate(values):
        table[field, row] = value


@Kernel
def keep_records(state: State, columns: Columns) -> None:
    """Enters the results in the competitors' careers, and moves no rating. It serves ratings that are solved for."""
    for row in range(len(columns.result)):
        enter_result(state, match_at(columns, row))


@inlined
def enter_result(state: State, match: Match) -> None:
    for side, score in ((match.home, match.result), (match.away, 1.0 - match.result)):
        for competitor in side:
            inside(competitor, len(state.careers))
            settle(state, competitor, score, 0.0, 0.0, 0.0)
            state.careers[competitor]["day"], state.careers[competitor]["season"] = match.day, match.season
