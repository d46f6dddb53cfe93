"""How solved ratings forecast a match. A result moves none of them: it only enters the competitors' records."""

from collections.abc import Sequence
from math import isnan, nan, pi
from typing import NamedTuple

from arpad.engine.arithmetic import erfc, sqrt
from arpad.engine.inlining import inlined
from arpad.engine.replay import enter_result
from arpad.engine.state import PAIRED, Array, Factors, Forecast, Match, State, side_mean, terms_in
from arpad.models import field, formulas
from arpad.models.bradley_terry.solver import MODES

RATING, VARIANCE, POOL, PERFECT, FIRST_MODE = range(5)
PULL, SPREAD, ANCHORING, WIDTH = range(FIRST_MODE + MODES, FIRST_MODE + MODES + 4)
"""A competitor's numbers, in rating points. One who is in no pool, 0, has not been rated.

A forecast takes the `PULL` off a rating, which few games overstate. `SPREAD` is the most that its variance can then be.
Both are 0 if there is no prior, and the forecast is then that of the ratings as they are. `ANCHORING` is what the table
adds to a variance, so that it is against a pool's only anchor. It has no bearing on a match.
"""
HOME, _, HOME_PULL, SHARED_WIDTH = range(field.WIDTH, field.WIDTH + 4)
"""The first side's advantage, its variance and its pull. Each feature's effect and variance follow."""


class Extras(NamedTuple):
    home_advantage: float
    p_better: float
    """The chance that the home side's true rating is the higher."""


@inlined
class SolvedRule(NamedTuple):
    initial: float
    scale: float
    draw_rate: float

    def room(self, state: State, match: Match) -> tuple[float, float]:
        return WIDTH, SHARED_WIDTH + 2.0 * terms_in(match)

    def rating(self, state: State, competitor: int) -> float:
        return state.own[competitor, RATING]

    def arrive(self, state: State, competitor: int, match: Match) -> None:
        if not state.own[competitor, POOL]:
            given = state.careers[competitor]["given"]
            state.own[competitor, RATING] = self.initial if isnan(given) else given

    def forecast(self, state: State, match: Match) -> Forecast:
        own, advantage = state.own, 0.0 if match.neutral else state.shared[HOME] - state.shared[HOME_PULL]
        lead = side_mean(own, match.home, RATING) - side_mean(own, match.away, RATING)
        measured = _own_variance(own, match.home) + _own_variance(own, match.away)
        for mode in range(FIRST_MODE, PULL):
            measured += (side_mean(own, match.home, mode) - side_mean(own, match.away, mode)) ** 2
        # However few the games, the lead is no more doubtful than that between two competitors picked at random.
        at_random = side_mean(own, match.home, SPREAD) + side_mean(own, match.away, SPREAD)
        variance = measured * at_random / (measured + at_random + 1e-300)
        # A lead is cut, but never reversed or stretched, so that the forecast agrees with the table.
        luck = side_mean(own, match.home, PULL) - side_mean(own, match.away, PULL)
        luck = min(max(luck / lead, 0.0), measured / (measured + at_random + 1e-300)) if lead else 0.0
        lead, others = lead * (1.0 - luck), advantage + _effects(state.shared, match)
        # After one-sided games, the doubt is mostly over how much larger the lead is. So the lead is softened only by
        # the share of the doubt that is `luck`.
        gap, doubt = lead + others, pi / 8.0 * variance * (formulas.LN_10 / self.scale) ** 2
        softened = lead / sqrt(1.0 + doubt * luck) + others / sqrt(1.0 + doubt)
        expected = formulas.expected_score(softened, self.scale, formulas.LOGISTIC)
        chances = field.chances(state.shared, match, self.draw_rate, expected)
        margin = field.margin_forecast(state.shared, match, gap, self.scale)
        is_linked = own[match.home[0], POOL] == own[match.away[0], POOL] > 0
        p_better = 0.5 * erfc(-lead / sqrt(2.0 * (variance if at_random else measured) + 1e-300)) if is_linked else nan
        return Forecast(expected, *chances, *margin, 1.0 - is_linked, Extras(advantage, p_better), ())

    def update(self, state: State, match: Match, forecast: Forecast) -> Factors:
        enter_result(state, match)
        return Factors(0.0)


@inlined
def _effects(shared: Array, match: Match) -> float:
    total = 0.0
    for at in range(0, len(match.features), 4):
        kind, home, away = match.features[at + 1], match.features[at + 2], match.features[at + 3]
        if not isnan(value := home - away if kind == PAIRED else home):
            total += shared[SHARED_WIDTH + 2 * int(match.features[at])] * value
    return total


@inlined
def _own_variance(own: Array, side: Sequence[int]) -> float:
    """What the modes leave of the variance of a side's mean."""
    total = 0.0
    for competitor in side:
        total += own[competitor, VARIANCE]
        for mode in range(FIRST_MODE, PULL):
            total -= own[competitor, mode] ** 2
    return max(total, 0.0) / len(side) ** 2
