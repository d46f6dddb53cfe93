"""What a match says about the gap between its sides: by its result, its margin, its shots and its last prices."""

from math import isnan
from typing import NamedTuple

from arpad.engine.arithmetic import Real, first_lane, maximum, minimum, sqrt, where
from arpad.engine.inlining import inlined
from arpad.engine.state import Array, Match, State, side_mean
from arpad.models import field
from arpad.models.adaptive import items
from arpad.models.adaptive.items import FINISHING, LOG_ODDS_PER_POINT, MARGINS, RESIDUALS, Evidence, within

SHOT_NOISE = 200.0
"""The luck in a share of the shots, in rating points, at a `shot_weight` of 1."""


class Gap(NamedTuple):
    """The home side's lead in rating points as it was forecast, and the chances that came of it."""

    mean: Real
    variance: Real
    slope: Real
    """Log odds per point."""
    expected: Real
    p_draw: Real
    pace: Real
    """By what share the pace has raised the log odds."""


class Reading(NamedTuple):
    play: Evidence
    market: Evidence
    finishing: Real
    """How far the home side's rating should move for scoring more than its shots would suggest."""


@inlined
class Observer(NamedTuple):
    margin_noise: Real
    margin_compression: Real
    margin_by_length: Real
    softness: Real
    result_share: Real
    market_noise: Real
    market_slope: Real
    market_softness: Real
    spread_share: Real
    shot_weight: Real
    shot_slope: Real
    on_target_share: Real
    xg_share: Real
    finishing_rate: Real

    def read(self, state: State, match: Match, gap: Gap, is_steady: bool) -> Reading:
        pull, information = _steady_result(match, gap) if is_steady else _result(match, gap)
        finishing = 0.0 * pull  # A zero in every lane.
        if _has_margin(state.shared, match):
            by_margin, margin = self.of_margin(state.shared, match, gap)
            pull = margin.pull + self.result_share * (pull - margin.pull)
            information = margin.information + self.result_share * (information - margin.information)
            if has_shots(match):
                # The part of a rating that is finishing shows in the score, and not in the shots.
                by_shots = self.shot_slope * self.share_of_shots(match)
                by_shots += side_mean(state.own, match.home, FINISHING) - side_mean(state.own, match.away, FINISHING)
                error, weight = by_shots - gap.mean, self.shot_weight / SHOT_NOISE**2
                relative = error * error * weight / (1.0 + gap.variance * weight)
                pull += error * weight / sqrt(1.0 + relative / (self.softness * self.softness))
                information += weight
                finishing = self.finishing_rate * within(by_margin - by_shots, 4.0 * self.margin_noise)
        market = Evidence(0.0 * pull, 0.0 * pull)
        if not isnan(match.market_odds) or not isnan(match.market_margin):
            market = self.of_market(state.shared, match, gap)
        return Reading(Evidence(pull, information), market, finishing)

    def of_margin(self, shared: Array, match: Match, gap: Gap) -> tuple[Real, Evidence]:
        """Margins are measured in the usual error of their forecasts, so goals, games and points are all alike."""
        margin, noise = match.home_score - match.away_score, self.margin_noise * self.margin_noise
        if margin * (match.result - 0.5) < 0.0:  # In a match of sets, the winner may have fewer points.
            margin = 0.0
        if not isnan(match.best_of):
            margin /= 1.0 + self.margin_by_length * (field.length_of(match) - 1.0)
        count = shared[MARGINS] = field.FADE * shared[MARGINS] + 1.0
        unit_squared = (shared[RESIDUALS] + margin * margin + 1e-12) / count
        view = margin / sqrt(unit_squared + self.margin_compression * margin * margin) * self.margin_noise
        error = view - gap.mean
        relative = error * error / (noise + gap.variance)
        # One mistyped score must not set the unit for years.
        most = where(shared[RESIDUALS] * maximum(count - 20.0, 0.0) > 0.0, 25.0 * shared[RESIDUALS] / count, 1e300)
        shared[RESIDUALS] = field.FADE * shared[RESIDUALS] + minimum(minimum(relative, 25.0) * unit_squared, most)
        return view, Evidence(error / (noise * sqrt(1.0 + relative / (self.softness * self.softness))), 1.0 / noise)

    def share_of_shots(self, match: Match) -> Real:
        """The home side's lead in shots as a share of all shots, from -1 to 1, by whichever counts the match has."""
        weights = (1.0 - self.on_target_share) * (1.0 - self.xg_share), self.on_target_share * (1.0 - self.xg_share)
        shots, one = _share(match.home_shots, match.away_shots, weights[0])
        on_target, two = _share(match.home_shots_on_target, match.away_shots_on_target, weights[1])
        xg, three = _share(match.home_xg, match.away_xg, self.xg_share)
        return (shots + on_target + xg) / maximum(one + two + three, 1e-9)

    def of_market(self, shared: Array, match: Match, gap: Gap) -> Evidence:
        """The last price is a second opinion of the gap. One far from the forecast is likely a mistake in the data."""
        view, usable = match.market_odds / LOG_ODDS_PER_POINT, 1.0
        if not isnan(match.market_margin):
            unit = sqrt((shared[RESIDUALS] + 1e-12) / maximum(shared[MARGINS], 1.0))
            by_spread, is_known = match.market_margin / unit * self.margin_noise, shared[RESIDUALS] > 0.0
            if isnan(match.market_odds):
                view, usable = by_spread, where(is_known, 1.0, 0.0)
            else:
                # The odds show what a point of spread is worth.
                off = where(is_known, within(by_spread * (1.0 + shared[items.SPREAD_SCALE]) - view, 100.0), 0.0)
                shared[items.SPREAD_SCALE] -= 0.02 * off * by_spread / (by_spread * by_spread + 1e4)
                view += self.spread_share * off
        error, noise = view * self.market_slope / (1.0 + gap.pace) - gap.mean, self.market_noise * self.market_noise
        relative = error * error / (noise + gap.variance)
        information = usable / (noise * (1.0 + relative / (self.market_softness * self.market_softness)))
        return Evidence(error * information, information)


@inlined
def has_shots(match: Match) -> bool:
    return (
        match.home_shots + match.away_shots > 0.0
        or match.home_shots_on_target + match.away_shots_on_target > 0.0
        or match.home_xg + match.away_xg > 0.0
    )


@inlined
def _has_margin(shared: Array, match: Match) -> bool:
    """Scores such as chess's 1-0 only repeat the result. They are margins once any score has said more than that."""
    margin = match.home_score - match.away_score
    is_result = margin == 2.0 * match.result - 1.0 and match.home_score + match.away_score <= 1.0
    return not isnan(margin) and (first_lane(shared[MARGINS]) > 0.0 or not is_result)


@inlined
def _share(home: float, away: float, weight: Real) -> tuple[Real, Real]:
    is_known = home + away > 0.0
    return weight * ((home - away) / (home + away) if is_known else 0.0), weight * (1.0 if is_known else 0.0)


@inlined
def _result(match: Match, gap: Gap) -> Evidence:
    """Scaled so that the step is `variance * slope * (result - expected)`. Draws make a result less noisy."""
    sharpness = gap.slope / maximum(1.0 - gap.p_draw, 0.25)
    information = sharpness * gap.slope * gap.expected * (1.0 - gap.expected)
    return Evidence(sharpness * (match.result - gap.expected) * (1.0 + gap.variance * information), information)


@inlined
def _steady_result(match: Match, gap: Gap) -> Evidence:
    """With the curve's chord in place of its tangent, the steps add up to the record whatever its order."""
    is_even = gap.mean * gap.mean < 1e-6
    chord = where(is_even, 0.25 * gap.slope, (gap.expected - 0.5) / where(is_even, 1.0, gap.mean))
    return Evidence(LOG_ODDS_PER_POINT * (match.result - gap.expected), LOG_ODDS_PER_POINT * chord)
