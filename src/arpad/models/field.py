"""What any rule learns about the field as a whole: how often matches are drawn, and how gaps turn into margins."""

from math import isnan, nan, pi

from arpad.engine.arithmetic import Real, in_lanes, maximum, sqrt, where
from arpad.engine.inlining import inlined
from arpad.engine.state import Array, Match

WIDTH = 7
SEEN, DRAWS, CLOSENESS, SCORED, GAP_SQUARED, GAP_BY_MARGIN, MARGIN_SQUARED = range(WIDTH)
"""The first of a state's shared numbers. Each is a sum over earlier matches, which fades."""
FADE = 1.0 - 1.0 / 2000.0
PRIOR_MATCHES = 5.0


@inlined
def draws_so_far(shared: Array, prior_rate: Real) -> Real:
    return shared[DRAWS] + PRIOR_MATCHES * prior_rate


@inlined
def usual(shared: Array, prior_rate: Real) -> tuple[Real, Real]:
    """The rate of draws and the mean closeness, as `formulas.draw_chance` takes them."""
    share = 1.0 / (shared[SEEN] + PRIOR_MATCHES)
    return draws_so_far(shared, prior_rate) * share, (shared[CLOSENESS] + PRIOR_MATCHES * 0.25) * share


@inlined
def margin_forecast(shared: Array, gap: Real, scale: Real) -> tuple[Real, Real]:
    """The mean and deviation, by a regression of earlier margins on their gaps. NaN until there are scores."""
    slope = maximum(shared[GAP_BY_MARGIN], 0.0) / (shared[GAP_SQUARED] + PRIOR_MATCHES * scale * scale / 16.0)
    variance = (shared[MARGIN_SQUARED] - slope * shared[GAP_BY_MARGIN]) / maximum(shared[SCORED], 1.0)
    known = shared[SCORED] > 0.0
    return where(known, slope * gap + 0.0, nan), where(known, sqrt(maximum(variance, 0.0)), nan)


def usual_margin(shared: Array) -> float:
    """The mean size of a margin, if margins are about normal. NaN until there are scores."""
    return sqrt(2 / pi * shared[MARGIN_SQUARED] / shared[SCORED]) if shared[SCORED] else nan


@inlined
def observe(shared: Array, match: Match, gap: Real, expected: Real) -> None:
    shared[SEEN] = FADE * shared[SEEN] + 1.0
    shared[DRAWS] = FADE * shared[DRAWS] + (1.0 if match.result == 0.5 else 0.0)
    shared[CLOSENESS] = FADE * shared[CLOSENESS] + expected * (1.0 - expected)
    margin = match.home_score - match.away_score
    if not in_lanes(gap) and not isnan(margin):
        shared[SCORED] = FADE * shared[SCORED] + 1.0
        shared[GAP_SQUARED] = FADE * shared[GAP_SQUARED] + gap * gap
        shared[GAP_BY_MARGIN] = FADE * shared[GAP_BY_MARGIN] + gap * margin
        shared[MARGIN_SQUARED] = FADE * shared[MARGIN_SQUARED] + margin * margin
