"""The log loss of many parameter sets in one pass, keeping nothing per match."""

from collections.abc import Iterator
from math import isnan
from typing import Annotated, Any, NamedTuple

from arpad.engine.arithmetic import LANES, Real, exp, log, maximum
from arpad.engine.compiler import Kernel
from arpad.engine.inlining import inlined
from arpad.engine.lanes import as_lanes, doubled, widened
from arpad.engine.races import CHANCE, FIELD, Race, Work, open_race, race_indices
from arpad.engine.replay import next_match
from arpad.engine.state import SMALLEST_CHANCE, Array, ByMatch, Columns, Forecast, State

MATCHES_PER_LOG = 16
"""Chances are multiplied, and one logarithm taken of the product. So many of the smallest still fit in a double."""
Losses = Annotated[Array, "stretches lanes"]


class Scoring(NamedTuple):
    """The matches of one pass, and the parameter sets to score on them."""

    template: Any
    """A rule with all its varied terms switched on."""
    values: Annotated[Array, "_ lanes"]
    """A row for each of the rule's fields."""
    floats: State
    """The state before the first match, with a last axis for the lanes."""
    columns: Columns
    ends: Annotated[Array, "stretches"]
    """The row at which each stretch of matches ends."""
    scored: ByMatch


@Kernel
def score_lanes(given: Scoring, price_weight: float, losses: Losses) -> None:
    """Adds up the log loss of the `scored` matches of each stretch, into a row of `losses`.

    A `price_weight` adds the squared distance from the last price, which has none of a result's luck in it.
    """
    template, values, floats, columns, ends, scored = given
    rule, totals = widened(template, values), as_lanes(losses, values)
    state = State(floats.careers, as_lanes(floats.own, values), as_lanes(floats.shared, values))
    row = 0
    for stretch, end in enumerate(ends):
        while row < end:
            likelihood, stop = 1.0, min(row + MATCHES_PER_LOG, end)
            while row < stop:
                match = next_match(rule, state, columns, row)
                forecast = rule.forecast(state, match)
                rule.update(state, match, forecast)
                row += 1
                if not scored[row - 1]:
                    continue
                likelihood *= doubled(_chance_of(match.result, forecast))
                if price_weight and not isnan(match.market_odds):
                    off = forecast.expected - 1.0 / (1.0 + exp(-match.market_odds))
                    totals[stretch] += doubled(price_weight * off * off)
            totals[stretch] -= log(likelihood)


@Kernel
def score_races(given: Scoring, room: Work, losses: Losses) -> None:
    """The same with races among the matches. A race counts by the chance of its winner."""
    template, values, floats, columns, ends, scored = given
    rule, totals, work = widened(template, values), as_lanes(losses, values), as_lanes(room, values)
    state = State(floats.careers, as_lanes(floats.own, values), as_lanes(floats.shared, values))
    row = 0
    for stretch, end in enumerate(ends):
        while row < end:
            size = int(columns.race[row, FIELD])
            if size:
                race = Race(columns, row, size, work)
                open_race(rule, state, race)
                likelihood = maximum(work[0, CHANCE], SMALLEST_CHANCE)
                rule.finish(state, race)
            else:
                match = next_match(rule, state, columns, row)
                forecast = rule.forecast(state, match)
                rule.update(state, match, forecast)
                likelihood = _chance_of(match.result, forecast)
            if scored[row]:
                totals[stretch] -= log(doubled(likelihood))
            row += max(size, 1)


def fields_of(rule: Any) -> list[Any]:
    """A rule's parameters, with those of its inner rules, in the order of the rows of `values`."""
    return [field for part in rule for field in fields_of(part)] if isinstance(rule, tuple) else [rule]


@score_lanes.indices
def _indices(given: Scoring, *_: Any) -> Iterator[tuple[Any, int]]:
    yield LANES[given.values.dtype.name] - 1, given.values.shape[1]
    yield len(fields_of(given.template)) - 1, len(given.values)
    yield given.ends, len(given.columns.result) + 1


score_races.indices(lambda given, *_: [*_indices(given), *race_indices(given.columns)])


@inlined
def _chance_of(result: float, forecast: Forecast) -> Real:
    chance = forecast.p_home if result == 1.0 else forecast.p_draw if result == 0.5 else forecast.p_away
    return maximum(chance, SMALLEST_CHANCE)
