"""What else is known before a match. A number has a fitted effect, and text is an item with a rating of its own.

Each bears on the gap and on the total. A term is a feature or an item, and has `TERM_WIDTH` of the shared numbers.
"""

from math import isnan
from typing import NamedTuple

from arpad.engine.arithmetic import Real, first_lane, maximum, sqrt, where
from arpad.engine.inlining import inlined
from arpad.engine.state import SINGLE, TEXT, Array, Match
from arpad.models.adaptive.items import SHARED_WIDTH, Evidence, item_variance, learn, within

TERM_WIDTH = 10
EFFECT, _, COUNT, MEAN, SQUARES, ON_TOTAL = range(6)
"""A number has these for the gap, and the same again for the total. Its effect is per standard deviation."""
RATING, _, PACE, _, MATCHES = range(5)
"""An item's numbers. Its feature has the effect of being new, and then how far to believe the items."""
TRUST = ON_TOTAL
FIRST_TRUST, TRUST_DEVIATION = 0.6, 0.4
TOTAL_DEVIATION, ITEM_PACE_DEVIATION = 0.1, 0.07
NEW_MATCHES = 8.0
MOST_DEVIATIONS = 4.0


class Effects(NamedTuple):
    gap: Real
    gap_variance: Real
    total: Real
    total_variance: Real


@inlined
class Features(NamedTuple):
    feature_deviation: Real
    item_deviation: Real
    item_fade: Real

    def effects(self, shared: Array, match: Match) -> Effects:
        gap = gap_variance = total = total_variance = 0.0 * self.item_fade  # A zero in every lane.
        for at in range(0, len(match.features), 4):
            slot, kind, home, away = _feature(match.features, at)
            for_gap, for_total = _numbers(shared, kind, home, away)
            loading = _standard(shared, slot, for_gap)
            gap += shared[slot] * loading
            gap_variance += item_variance(self.feature_deviation * loading, shared[slot + 1])
            if kind != TEXT:
                loading = _standard(shared, slot + ON_TOTAL, for_total)
                total += shared[slot + ON_TOTAL] * loading
                total_variance += item_variance(TOTAL_DEVIATION * loading, shared[slot + ON_TOTAL + 1])
                continue
            trust = FIRST_TRUST + shared[slot + TRUST]
            for item, sign in ((home, 1.0), (away, -1.0)):
                if item >= 0.0:
                    gap += sign * trust * shared[slot_of(item) + RATING]
                    total += shared[slot_of(item) + PACE]
                    gap_variance += item_variance(trust * self.item_deviation, shared[slot_of(item) + RATING + 1])
                    total_variance += item_variance(ITEM_PACE_DEVIATION, shared[slot_of(item) + PACE + 1])
                elif not isnan(item):
                    gap_variance += item_variance(trust * self.item_deviation, 0.0)
        return Effects(gap, gap_variance, total, total_variance)

    def learn_effects(self, shared: Array, match: Match, gap: Evidence, total: Evidence) -> None:
        for at in range(0, len(match.features), 4):
            slot, kind, home, away = _feature(match.features, at)
            for_gap, for_total = _numbers(shared, kind, home, away)
            _learn_number(shared, slot, for_gap, kind == SINGLE, self.feature_deviation, gap)
            if kind != TEXT:
                _learn_number(shared, slot + ON_TOTAL, for_total, True, TOTAL_DEVIATION, total)
                continue
            trust, lead = FIRST_TRUST + shared[slot + TRUST], 0.0
            for item, sign in ((home, 1.0), (away, -1.0)):
                if item >= 0.0:
                    lead += sign * shared[slot_of(item) + RATING]
                    learn(shared, slot_of(item) + RATING, self.item_deviation, self.item_fade, gap, sign * trust)
                    learn(shared, slot_of(item) + PACE, ITEM_PACE_DEVIATION, self.item_fade, total, 1.0)
                    shared[slot_of(item) + MATCHES] += 1.0
            learn(shared, slot + TRUST, TRUST_DEVIATION, 0.0, gap, lead)


@inlined
def slot_of(term: float) -> int:
    return SHARED_WIDTH + TERM_WIDTH * int(term)


@inlined
def _feature(values: Array, at: int) -> tuple[int, float, float, float]:
    return slot_of(values[at]), values[at + 1], values[at + 2], values[at + 3]


@inlined
def _numbers(shared: Array, kind: float, home: float, away: float) -> tuple[float, float]:
    """What bears on the gap, and on the total. NaN if it is not known."""
    if kind == TEXT:
        return _newness(shared, home) - _newness(shared, away), 0.0
    return (home, home) if kind == SINGLE else (home - away, home + away)


@inlined
def _newness(shared: Array, item: float) -> float:
    """A term below zero is an item that has not been seen."""
    return NEW_MATCHES / (NEW_MATCHES + first_lane(shared[slot_of(item) + MATCHES])) if item >= 0.0 else -item


@inlined
def _standard(shared: Array, slot: int, value: float) -> Real:
    if isnan(value):
        return 0.0
    off = value - shared[slot + MEAN]
    variance = (shared[slot + SQUARES] + off * off + 1e-300) / (shared[slot + COUNT] + 1.0)
    return where(shared[slot + COUNT] > 0.0, within(off / sqrt(variance), MOST_DEVIATIONS), 0.0)


@inlined
def _learn_number(
    shared: Array, slot: int, value: float, is_centred: bool, deviation: Real, evidence: Evidence
) -> None:
    if isnan(value):
        return
    learn(shared, slot + EFFECT, deviation, 0.0, evidence, _standard(shared, slot, value))
    count, squares = shared[slot + COUNT], shared[slot + SQUARES]
    # One mistyped number must not set the scale.
    most = where(squares * maximum(count - 10.0, 0.0) > 0.0, 25.0 * squares / maximum(count, 1.0), 1e300)
    off = within(value - shared[slot + MEAN], sqrt(most))
    shared[slot + COUNT] = count + 1.0
    shared[slot + SQUARES] += off * off * (count / (count + 1.0) if is_centred else 1.0)
    if is_centred:
        shared[slot + MEAN] += off / (count + 1.0)
