"""How the adaptive model forecasts a match and learns from it: a Kalman filter on the Elo scale.

A rating is a lasting level plus a form that fades. They are tracked with their variances and their covariance.
Contexts and home advantages are further items in the gap, each with a mean and a variance of its own.
"""

from collections.abc import Sequence
from math import isnan, pi
from typing import NamedTuple

from arpad.engine.arithmetic import Real, exp, log, maximum, minimum, sqrt, where
from arpad.engine.inlining import inlined
from arpad.engine.state import NO_CONTEXT, UNDATED, Array, Match, State, settle, side_mean
from arpad.models import field, formulas

LEVEL, FORM, LEVEL_VARIANCE, COVARIANCE, FORM_VARIANCE, OWN_GROUND = range(6)
FIRST_CONTEXT = OWN_GROUND + 2
"""A competitor's numbers. An item takes two: its mean, and the share of its prior variance that has been explained."""

HOME = field.WIDTH
LEVELS, MATURITY, MARGINS, RESIDUALS, SHARED_WIDTH = range(HOME + 2, HOME + 7)
"""After the home advantage come fading sums: of the sides' levels and experience, and of margins and their errors."""

SCALE = 400.0
LOG_ODDS_PER_POINT = formulas.LN_10 / SCALE
HOME_DEVIATION = 60.0
UNDATED_DAYS = 7.0
"""The time taken to pass between a competitor's matches where there are no dates."""
RUST_DAYS, GROWTH_MATCHES, MATURE_MATCHES = 150.0, 15.0, 5.0
"""Where rust, growth and maturity are half complete."""


class Forecast(NamedTuple):
    expected: Real
    p_home: Real
    p_draw: Real
    p_away: Real
    expected_margin: Real
    margin_deviation: Real
    home_advantage: Real
    home_uncertainty: Real
    away_uncertainty: Real
    working_gap: Real
    working_variance: Real
    working_slope: Real


class Factors(NamedTuple):
    surprise: Real
    """All the evidence, on the scale of result minus expected score."""


class Evidence(NamedTuple):
    """What an observation says about the gap: the slope and the curvature of its log likelihood."""

    pull: Real
    information: Real


@inlined
class AdaptiveRule(NamedTuple):
    initial: Real
    first_deviation: Real
    late_deviation: Real
    late_offset: Real
    growth: Real
    drift: Real
    drift_by_level: Real
    company: Real
    form_deviation: Real
    form_days: Real
    rust: Real
    season_keep: Real
    season_deviation: Real
    context_deviation: Real
    context_fade: Real
    home_fade: Real
    ground_deviation: Real
    margin_noise: Real
    margin_compression: Real
    softness: Real
    result_share: Real
    market_noise: Real
    market_slope: Real
    market_softness: Real
    caution: Real
    tails: Real
    length_power: Real
    draw_shape: Real
    draw_rate: Real

    def is_plain(self, state: State) -> bool:
        return False

    def rating(self, state: State, competitor: int) -> Real:
        return self.initial + state.own[competitor, LEVEL] + state.own[competitor, FORM]

    def arrive(self, state: State, competitor: int, match: Match) -> None:
        if state.careers[competitor]["played"] == 0:
            self.enter(state, competitor)
        else:
            self.pass_time(state, competitor, match)

    def enter(self, state: State, competitor: int) -> None:
        """The first entrants are the field. Those who join one that is already mature tend to differ from it."""
        career, own = state.careers[competitor], state.own
        late = field_mean(state.shared, MATURITY)
        level = field_mean(state.shared, LEVELS) + late * self.late_offset
        own[competitor, LEVEL] = where(isnan(career["given"]), level, career["given"] - self.initial)
        deviation = self.first_deviation + late * (self.late_deviation - self.first_deviation)
        own[competitor, LEVEL_VARIANCE] = deviation * deviation / (1.0 + career["experience"] / MATURE_MATCHES)
        own[competitor, FORM_VARIANCE] = self.form_deviation * self.form_deviation

    def pass_time(self, state: State, competitor: int, match: Match) -> None:
        career, own = state.careers[competitor], state.own
        days = UNDATED_DAYS if career["day"] == UNDATED else float(match.day - career["day"])
        standing = minimum(maximum((own[competitor, LEVEL] - field_mean(state.shared, LEVELS)) / SCALE, -3.0), 3.0)
        own[competitor, LEVEL_VARIANCE] += (
            self.drift * self.drift * (days / 365.0) * exp(self.drift_by_level * standing)
        )
        keep = exp(-days / self.form_days)
        _fade_form(own, competitor, keep, self.form_deviation * self.form_deviation * (1.0 - keep * keep))
        own[competitor, FORM] -= self.rust * (days * days / (days * days + RUST_DAYS * RUST_DAYS))
        for _ in range(match.season - career["season"]):
            _fade_form(own, competitor, self.season_keep, self.season_deviation * self.season_deviation)

    def forecast(self, state: State, match: Match) -> Forecast:
        home, home_variance, home_ground = self.side_view(state, match, match.home)
        away, away_variance, away_ground = self.side_view(state, match, match.away)
        advantage, variance = 0.0, home_variance + away_variance
        if not match.neutral:
            advantage = state.shared[HOME] + home_ground + away_ground
            variance += _variance(HOME_DEVIATION, state.shared[HOME + 1])
        gap = home - away + advantage
        # Averaging a logistic curve over a normal doubt flattens it by about this much.
        slope = LOG_ODDS_PER_POINT / sqrt(1.0 + self.caution * (pi / 8.0 * LOG_ODDS_PER_POINT**2) * variance)
        if not isnan(match.best_of):
            slope *= exp(self.length_power * log(match.best_of / 3.0))
        odds = slope * gap
        expected = formulas.logistic(odds * (1.0 + self.tails * minimum(odds * odds, 16.0)))
        rate, closeness = field.usual(state.shared, self.draw_rate)
        rate *= maximum(1.0 + self.draw_shape * (expected * (1.0 - expected) / closeness - 1.0), 0.2)
        p_draw = formulas.draw_chance(expected, minimum(rate, 0.95), closeness)
        p_home, p_away = formulas.win_chances(expected, p_draw)
        margin, deviation = field.margin_forecast(state.shared, gap, SCALE)
        unsure = _uncertainty(state.own, match.home), _uncertainty(state.own, match.away)
        return Forecast(expected, p_home, p_draw, p_away, margin, deviation, advantage, *unsure, gap, variance, slope)

    def side_view(self, state: State, match: Match, side: Sequence[int]) -> tuple[Real, Real, Real]:
        """A side's strength, the variance that it adds to the gap, and how much more than most it minds the venue."""
        own, strength, variance = state.own, -0.0, -0.0
        for competitor in side:
            strength += own[competitor, LEVEL] + own[competitor, FORM]
            variance += rating_variance(own, competitor)
            if match.context != NO_CONTEXT:
                strength += own[competitor, context_slot(match.context)]
                variance += _variance(self.context_deviation, own[competitor, context_slot(match.context) + 1])
            if not match.neutral:
                variance += _variance(self.ground_deviation, own[competitor, OWN_GROUND + 1])
        return strength / len(side), variance / (len(side) * len(side)), side_mean(own, side, OWN_GROUND)

    def update(self, state: State, match: Match, forecast: Forecast) -> Factors:
        shared = state.shared
        pull, information = _result_evidence(match, forecast)
        if not isnan(match.home_score - match.away_score):
            margin = self.margin_evidence(shared, match, forecast)
            pull = margin.pull + self.result_share * (pull - margin.pull)
            information = margin.information + self.result_share * (information - margin.information)
        if not isnan(match.market_odds) or not isnan(match.market_margin):
            market = self.market_evidence(shared, match, forecast)
            pull, information = pull + market.pull, information + market.information
        gain = 1.0 / (1.0 + forecast.working_variance * information * match.weight)
        weighed = Evidence(pull * gain * match.weight, information * gain * match.weight)
        home, away = side_mean(state.own, match.home, LEVEL), side_mean(state.own, match.away, LEVEL)
        shared[LEVELS], shared[MATURITY] = field.FADE * shared[LEVELS], field.FADE * shared[MATURITY]
        self.move_side(state, match, match.home, 1.0, weighed, gain, away)
        self.move_side(state, match, match.away, -1.0, weighed, gain, home)
        if not match.neutral:
            shared[HOME], shared[HOME + 1] = _learn(
                shared[HOME], shared[HOME + 1], HOME_DEVIATION, self.home_fade, weighed
            )
        field.observe(shared, match, forecast.working_gap, forecast.expected)
        return Factors(pull / LOG_ODDS_PER_POINT)

    def margin_evidence(self, shared: Array, match: Match, forecast: Forecast) -> Evidence:
        """Margins are measured in the usual error of their forecasts, so goals, games and points are all alike."""
        margin, noise = match.home_score - match.away_score, self.margin_noise * self.margin_noise
        if margin * (match.result - 0.5) < 0.0:  # In a match of sets, the winner may have fewer points.
            margin = 0.0
        count = shared[MARGINS] = field.FADE * shared[MARGINS] + 1.0
        unit_squared = (shared[RESIDUALS] + margin * margin + 1e-12) / count
        size = margin / sqrt(unit_squared + self.margin_compression * margin * margin)
        error = size * self.margin_noise - forecast.working_gap
        relative = error * error / (noise + forecast.working_variance)
        # One mistyped score must not set the unit for years.
        most = where(shared[RESIDUALS] * maximum(count - 20.0, 0.0) > 0.0, 25.0 * shared[RESIDUALS] / count, 1e300)
        shared[RESIDUALS] = field.FADE * shared[RESIDUALS] + minimum(minimum(relative, 25.0) * unit_squared, most)
        return Evidence(error / (noise * sqrt(1.0 + relative / (self.softness * self.softness))), 1.0 / noise)

    def market_evidence(self, shared: Array, match: Match, forecast: Forecast) -> Evidence:
        """The last price is a second opinion of the gap. One far from the forecast is likely a mistake in the data."""
        view, usable = match.market_odds / LOG_ODDS_PER_POINT, 1.0
        if isnan(match.market_odds):
            unit = sqrt((shared[RESIDUALS] + 1e-12) / maximum(shared[MARGINS], 1.0))
            view, usable = match.market_margin / unit * self.margin_noise, where(shared[RESIDUALS] > 0.0, 1.0, 0.0)
        error, noise = view * self.market_slope - forecast.working_gap, self.market_noise * self.market_noise
        relative = error * error / (noise + forecast.working_variance)
        information = usable / (noise * (1.0 + relative / (self.market_softness * self.market_softness)))
        return Evidence(error * information, information)

    def move_side(
        self,
        state: State,
        match: Match,
        side: Sequence[int],
        sign: float,
        weighed: Evidence,
        gain: Real,
        opponent: Real,
    ) -> None:
        """Each item moves by its own variance times the evidence."""
        own, share = state.own, 1.0 / len(side)
        for_ground = Evidence(weighed.pull * share, weighed.information * share * share)
        evidence = Evidence(sign * for_ground.pull, for_ground.information)
        for competitor in side:
            matches = float(state.careers[competitor]["played"] + state.careers[competitor]["experience"])
            self.count_in_field(state, competitor, 0.5 * share)
            rating = self.rating(state, competitor)
            k = rating_variance(own, competitor) * gain * share * LOG_ODDS_PER_POINT
            nudge = self.nudge(own, competitor, matches, opponent) * min(match.weight, 1.0)
            own[competitor, LEVEL] += nudge
            change = _learn_rating(own, competitor, evidence) + nudge
            if match.context != NO_CONTEXT:
                _learn_own(
                    own, competitor, context_slot(match.context), self.context_deviation, self.context_fade, evidence
                )
            if not match.neutral:
                _learn_own(own, competitor, OWN_GROUND, self.ground_deviation, 0.0, for_ground)
            settle(state, competitor, 0.5 + sign * (match.result - 0.5), rating, change, k)

    def count_in_field(self, state: State, competitor: int, share: float) -> None:
        """A given rating says nothing of those who have none, so only how far it has moved since counts."""
        career = state.careers[competitor]
        head_start = where(isnan(career["given"]), 0.0, career["given"] - self.initial)
        state.shared[LEVELS] += share * (state.own[competitor, LEVEL] - head_start)
        state.shared[MATURITY] += share * career["played"] / (career["played"] + MATURE_MATCHES)

    def nudge(self, own: Array, competitor: int, matches: float, opponent: Real) -> Real:
        """What a match says whatever its result: newcomers improve, and like tends to be drawn against like."""
        growth = self.growth * (GROWTH_MATCHES / ((matches + GROWTH_MATCHES) * (matches + GROWTH_MATCHES + 1.0)))
        doubt = minimum(own[competitor, LEVEL_VARIANCE] / 1e4, 1.0)
        return growth + self.company * doubt * minimum(maximum(opponent - own[competitor, LEVEL], -1e3), 1e3)


@inlined
def context_slot(context: int) -> int:
    return FIRST_CONTEXT + 2 * context


@inlined
def rating_variance(own: Array, competitor: int) -> Real:
    return own[competitor, LEVEL_VARIANCE] + 2.0 * own[competitor, COVARIANCE] + own[competitor, FORM_VARIANCE]


@inlined
def _uncertainty(own: Array, side: Sequence[int]) -> Real:
    """The deviation of a typical member's rating."""
    total = -0.0
    for competitor in side:
        total += rating_variance(own, competitor)
    return sqrt(total / len(side))


@inlined
def _result_evidence(match: Match, forecast: Forecast) -> Evidence:
    """Scaled so that the step is `variance * slope * (result - expected)`. Draws make a result less noisy."""
    slope, expected = forecast.working_slope, forecast.expected
    sharpness = slope / maximum(1.0 - forecast.p_draw, 0.25)
    information = sharpness * slope * expected * (1.0 - expected)
    return Evidence(
        sharpness * (match.result - expected) * (1.0 + forecast.working_variance * information), information
    )


@inlined
def field_mean(shared: Array, slot: int) -> Real:
    return shared[slot] / maximum(shared[field.SEEN], 1.0)


@inlined
def _fade_form(own: Array, competitor: int, keep: Real, fresh_variance: Real) -> None:
    own[competitor, FORM] *= keep
    own[competitor, COVARIANCE] *= keep
    own[competitor, FORM_VARIANCE] = own[competitor, FORM_VARIANCE] * keep * keep + fresh_variance


@inlined
def _learn_rating(own: Array, competitor: int, evidence: Evidence) -> Real:
    level = own[competitor, LEVEL_VARIANCE] + own[competitor, COVARIANCE]
    form = own[competitor, FORM_VARIANCE] + own[competitor, COVARIANCE]
    own[competitor, LEVEL] += level * evidence.pull
    own[competitor, FORM] += form * evidence.pull
    own[competitor, LEVEL_VARIANCE] -= level * level * evidence.information
    own[competitor, COVARIANCE] -= level * form * evidence.information
    own[competitor, FORM_VARIANCE] -= form * form * evidence.information
    return (level + form) * evidence.pull


@inlined
def _variance(deviation: Real, explained: Real) -> Real:
    return deviation * deviation * (1.0 - explained)


@inlined
def _learn(mean: Real, explained: Real, deviation: Real, fade: Real, evidence: Evidence) -> tuple[Real, Real]:
    variance = _variance(deviation, explained)
    return mean + variance * evidence.pull, (explained + (1.0 - explained) * variance * evidence.information) * (
        1.0 - fade
    )


@inlined
def _learn_own(own: Array, competitor: int, slot: int, deviation: Real, fade: Real, evidence: Evidence) -> None:
    own[competitor, slot], own[competitor, slot + 1] = _learn(
        own[competitor, slot], own[competitor, slot + 1], deviation, fade, evidence
    )
