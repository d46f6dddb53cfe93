"""How the adaptive model forecasts a match and learns from it: a Kalman filter on the Elo scale.

A rating is a lasting level plus a form that fades. They are tracked with their variances and their covariance.
Contexts and home advantages are further items in the gap, each with a mean and a variance of its own.
"""

from collections.abc import Sequence
from math import isnan, pi
from typing import NamedTuple

from arpad.engine.arithmetic import Real, anywhere, exp, in_lanes, log, maximum, minimum, sqrt, where
from arpad.engine.inlining import inlined
from arpad.engine.races import SHOWING, TIED, Race, entry_of, fact_of
from arpad.engine.state import NO_CONTEXT, Array, Factors, Forecast, Match, State, contexts_in, settle, side_mean
from arpad.models import field, formulas
from arpad.models.adaptive import contexts, divisions, items, margins, skill
from arpad.models.adaptive.boldness import Boldness
from arpad.models.adaptive.evidence import Gap, Observer, has_shots
from arpad.models.adaptive.features import Features
from arpad.models.adaptive.items import FORM, LEVEL, LEVELS, NEWS, RETIREMENTS, Evidence, Lesson, item_variance, learn
from arpad.models.adaptive.pace import Pace
from arpad.models.adaptive.races import RETIREMENT_KEEP, STRENGTH, VARIANCE, Races
from arpad.models.adaptive.timeline import Timeline

HOME_DEVIATION = 60.0
GROWTH_MATCHES = 15.0
"""Where growth is half complete."""


class Extras(NamedTuple):
    expected_total: Real
    total_deviation: Real
    home_advantage: Real
    home_uncertainty: Real
    away_uncertainty: Real


class Step(NamedTuple):
    """What a match does to one side."""

    sign: float
    evidence: Evidence
    gain: Real
    shift: Real
    """Of the level, besides the evidence."""
    opponent: Real
    steady: bool
    keep: Real
    """While steady, the share of each variance that is left."""
    end: float
    """1 if the side's ratings may not fall, -1 if they may not rise, and otherwise 0."""


@inlined
class AdaptiveRule(NamedTuple):
    initial: Real
    growth: Real
    company: Real
    news_deviation: Real
    context_deviation: Real
    context_fade: Real
    home_fade: Real
    ground_deviation: Real
    outnumbering: Real
    caution: Real
    tails: Real
    length_power: Real
    draw_shape: Real
    draw_rate: Real
    pace_effect: Real
    mix_contexts: bool
    protect_winners: bool
    timeline: Timeline
    observer: Observer
    boldness: Boldness
    pace: Pace
    features: Features
    races: Races

    def room(self, state: State, match: Match) -> tuple[float, float]:
        return items.FIRST_CONTEXT + 2.0 * contexts_in(match), self.features.shared_room(match)

    def rating(self, state: State, competitor: int) -> Real:
        return self.initial + state.own[competitor, LEVEL] + state.own[competitor, FORM]

    def arrive(self, state: State, competitor: int, match: Match) -> None:
        career = state.careers[competitor]
        if career["played"] == 0:
            self.timeline.enter(state, competitor, match)
        else:
            days = self.timeline.pass_time(state, competitor, match)
            if self.follows_pace():
                self.pace.fade(state.own, competitor, days, match.season != career["season"])
        if self.timeline.has_division(match):
            divisions.join(state, competitor, match, self.timeline.division_gap)
        if self.mix_contexts and state.own.shape[1] > items.FIRST_CONTEXT:
            contexts.centre(state, competitor)

    def follows_pace(self) -> bool:
        """Tuning has no use for totals, unless they bear on the result."""
        return not in_lanes(self.pace_effect) or anywhere(self.pace_effect * self.pace_effect > 0.0)

    def forecast(self, state: State, match: Match) -> Forecast:
        home, home_variance, home_ground = self.side_view(state, match, match.home)
        away, away_variance, away_ground = self.side_view(state, match, match.away)
        advantage, variance = 0.0, home_variance + away_variance
        if not match.neutral:
            advantage = state.shared[items.HOME] + home_ground + away_ground
            variance += item_variance(HOME_DEVIATION, state.shared[items.HOME + 1])
        gap, features = home - away + advantage, self.features.effects(state, match)
        if len(match.features) or match.adjust:
            gap, variance = gap + features.gap + match.adjust, variance + features.gap_variance
        if len(match.home) != len(match.away):
            gap += formulas.lead_by_numbers(self.outnumbering, len(match.home), len(match.away))
        are_apart = divisions.are_apart(state, match)
        if are_apart:
            gap += divisions.untested_lead(state, match.away[0]) - divisions.untested_lead(state, match.home[0])
        # Averaging a logistic curve over a normal doubt flattens it by about this much.
        flattening = sqrt(1.0 + self.caution * (pi / 8.0 * items.LOG_ODDS_PER_POINT**2) * variance)
        slope = items.LOG_ODDS_PER_POINT / flattening * self.boldness.factor(state.shared)
        if not isnan(match.best_of):
            slope *= exp(self.length_power * log(match.best_of / 3.0))
        rate, closeness = field.usual(state.shared, self.draw_rate)
        pace, lead = 0.0 * slope, gap
        if anywhere(self.pace_effect * self.pace_effect > 0.0):  # Where more is scored, luck counts for less.
            pace = self.pace_effect * self.pace.relative(state, match)
            lead, rate = gap * (1.0 + pace), rate * (1.0 - pace)
        odds = slope * lead
        expected = formulas.logistic(odds * (1.0 + self.tails * minimum(odds * odds, 16.0)))
        p_draw = 0.0 * expected
        if anywhere(rate > 0.0):
            rate *= maximum(1.0 + self.draw_shape * (expected * (1.0 - expected) * (1.0 / closeness) - 1.0), 0.2)
            p_draw = formulas.draw_chance(expected, minimum(rate, 0.95), closeness)
        working = Gap(gap, variance, slope, expected, p_draw, pace)
        p_draw *= field.can_be_drawn(state.shared, match)
        p_home, p_away = formulas.win_chances(expected, p_draw)
        margin = margins.forecast(state.shared, match, lead)
        total = self.pace.shown(state.shared, match, self.pace.expect_total(state, match, gap, features.total))
        unsure = skill.uncertainty(state.own, match.home), skill.uncertainty(state.own, match.away)
        extras = Extras(*total, advantage, *unsure)
        return Forecast(expected, p_home, p_draw, p_away, *margin, 1.0 * are_apart, extras, working)

    def side_view(self, state: State, match: Match, side: Sequence[int]) -> tuple[Real, Real, Real]:
        """A side's strength, the variance that it adds to the gap, and how much more than most it minds the venue."""
        own, strength, variance = state.own, -0.0, -0.0
        for competitor in side:
            strength += own[competitor, LEVEL] + own[competitor, FORM]
            variance += skill.rating_variance(own, competitor)
            if anywhere(self.news_deviation > 0.0):
                variance += item_variance(self.news_deviation, own[competitor, NEWS + 1])
            if match.context != NO_CONTEXT:
                slot = items.context_slot(match.context)
                strength += own[competitor, slot]
                variance += item_variance(self.context_deviation, own[competitor, slot + 1])
            elif own.shape[1] > items.FIRST_CONTEXT:
                variance += self.context_deviation * self.context_deviation * contexts.usual_mix(state, competitor)[1]
            if not match.neutral:
                variance += item_variance(self.ground_deviation, own[competitor, items.OWN_GROUND + 1])
        return strength / len(side), variance / (len(side) * len(side)), side_mean(own, side, items.OWN_GROUND)

    def update(self, state: State, match: Match, forecast: Forecast) -> Factors:
        shared, own, steady = state.shared, state.own, self.timeline.is_steady(state.shared, match)
        gap: Gap = forecast.working
        nothing = Evidence(0.0 * gap.expected, 0.0 * gap.expected)
        on_total = Lesson(nothing, nothing)
        if self.follows_pace() and not isnan(match.home_score + match.away_score):
            features = self.features.effects(state, match)
            total = self.pace.expect_total(state, match, gap.mean, features.total)
            on_total = self.pace.observe(state, match, total, features.total_variance)
        play, market, finishing = self.observer.read(state, match, gap, steady)
        if not steady:
            self.boldness.calibrate(shared, match, gap)
        pull, information = play.pull + market.pull, play.information + market.information
        gain = 1.0 / (1.0 + gap.variance * information * match.weight)
        weighed = Evidence(pull * gain * match.weight, information * gain * match.weight)
        if len(match.features):
            share = match.weight / (1.0 + gap.variance * play.information * match.weight)
            on_gap = Lesson(weighed, Evidence(play.pull * share, play.information * share))
            self.features.learn_effects(state, match, on_gap, on_total)
        if self.timeline.has_division(match):
            for competitor in match.home:
                divisions.count_in(state, competitor, match)
            for competitor in match.away:
                divisions.count_in(state, competitor, match)
        home_keep = away_keep = gain
        if steady:
            home_keep, away_keep = self.steady_keep(state, match, weighed.information)
        home, away = side_mean(own, match.home, LEVEL), side_mean(own, match.away, LEVEL)
        shared[LEVELS], shared[items.MATURITY] = field.FADE * shared[LEVELS], field.FADE * shared[items.MATURITY]
        won, lost = 1.0 * (match.result == 1.0), 1.0 * (match.result == 0.0)
        self.move_side(state, match, match.home, Step(1.0, weighed, gain, finishing, away, steady, home_keep, won))
        self.move_side(state, match, match.away, Step(-1.0, weighed, gain, -finishing, home, steady, away_keep, lost))
        self.count_context(shared, match)
        if not match.neutral:
            learn(shared, items.HOME, HOME_DEVIATION, self.home_fade, weighed, 1.0)
        lead = gap.mean * (1.0 + gap.pace)
        margins.observe(shared, match, lead)
        field.observe(shared, match, lead, forecast.expected)
        return Factors(pull / items.LOG_ODDS_PER_POINT)

    def power(self, state: State, entry: Match, size: int) -> Real:
        self.features.bring_items(state.shared, entry)
        strength = self.entry_view(state, entry)[0]
        if anywhere(self.races.race_caution > 0.0):
            strength -= self.races.race_caution * sqrt(self.entry_view(state, entry)[1])
        return self.races.win_slope(state.shared, size) * strength

    def entry_view(self, state: State, entry: Match) -> tuple[Real, Real]:
        strength, variance, _ = self.side_view(state, entry, entry.home)
        effect, doubt = self.features.of_entry(state.shared, entry)
        return strength + effect + entry.adjust, variance + doubt

    def finish(self, state: State, race: Race) -> None:
        shared, own = state.shared, state.own
        for entrant in range(race.size):
            race.work[entrant, STRENGTH], race.work[entrant, VARIANCE] = self.entry_view(state, entry_of(race, entrant))
        rivals, last = self.races.field_of(race), race.size - fact_of(race, race.size - 1, TIED)
        self.races.learn_sharpness(shared, race)
        # This shift recentres the field, which would otherwise slide over the years away from those who have left.
        shift = -min(race.size * (1.0 - field.FADE), 0.5) * items.field_mean(shared, LEVELS)
        for entrant in range(race.size):
            entry = entry_of(race, entrant)
            view = race.work[entrant, STRENGTH], race.work[entrant, VARIANCE]
            if len(entry.features):  # A teammate who finished ahead may just have moved the effects that they share.
                view = self.entry_view(state, entry)
            showing = fact_of(race, entrant, SHOWING)
            end = self.protect_winners * (1.0 if entry.result == 1.0 else -1.0 if entrant >= last > 0 else 0.0)
            evidence = self.races.of_place(rivals, showing, end, view, entry.weight)
            self.features.learn_entry(shared, entry, evidence)
            for slot in (LEVELS, items.MATURITY, field.SEEN):  # An entrant counts as one side of a match.
                shared[slot] *= field.FADE**0.5
            shared[field.SEEN] += 0.5
            self.move_side(state, entry, entry.home, Step(1.0, evidence, 1.0, shift, rivals.mean, False, 1.0, end))
            for competitor in entry.home:
                own[competitor, RETIREMENTS] = RETIREMENT_KEEP * own[competitor, RETIREMENTS] + 1.0 * isnan(showing)
        self.count_context(shared, entry_of(race, 0))

    def count_context(self, shared: Array, match: Match) -> None:
        if match.context != NO_CONTEXT and self.mix_contexts:
            shared[contexts.count_slot(match.context)] += 1.0

    def steady_keep(self, state: State, match: Match, information: Real) -> tuple[Real, Real]:
        """Ratings are relative, so in a small field what is learned of one side is also learned of the other."""
        shared = state.shared
        shared[items.FIRST_DAY] = where(shared[field.SEEN] > 0.0, shared[items.FIRST_DAY], float(match.day))
        shared[items.ENTRANTS] += skill.newcomers(state, match.home) + skill.newcomers(state, match.away)
        overlap = 1.0 / maximum(shared[items.ENTRANTS] - 1.0, 1.0)
        home, away = self.side_view(state, match, match.home)[1], self.side_view(state, match, match.away)[1]
        home_keep = 1.0 - information * (home + overlap * away) / len(match.home)
        return home_keep, 1.0 - information * (away + overlap * home) / len(match.away)

    def move_side(self, state: State, match: Match, side: Sequence[int], step: Step) -> None:
        """Each item moves by its own variance times the evidence."""
        own, share, weight = state.own, 1.0 / len(side), min(match.weight, 1.0)
        information = (0.0 if step.steady else share * share) * step.evidence.information
        evidence = Evidence(step.sign * share * step.evidence.pull, information)
        for competitor in side:
            matches = float(state.careers[competitor]["played"] + max(state.careers[competitor]["experience"], 0))
            self.count_in_field(state, competitor, 0.5 * share)
            rating = self.rating(state, competitor)
            k = skill.rating_variance(own, competitor) * step.gain * share * items.LOG_ODDS_PER_POINT
            nudge = self.nudge(own, competitor, matches, step.opponent) * (0.0 if step.steady else weight)
            if has_shots(match):
                own[competitor, items.FINISHING] += step.shift * weight
            nudge += step.shift * weight
            if anywhere(self.news_deviation > 0.0):
                nudge -= own[competitor, NEWS]
                learn(own[competitor], NEWS, self.news_deviation, 0.0, step.evidence, step.sign * share)
                nudge += own[competitor, NEWS]
            own[competitor, LEVEL] += nudge
            change = skill.learn_rating(own, competitor, evidence) + nudge
            in_contexts = 0.0 * change
            if match.context != NO_CONTEXT:
                in_contexts = self.learn_context(state, competitor, match.context, evidence, step)
            # Where the match counts in a winner's favour, the nudge may cancel the gain but may not make it a loss.
            # For the last in a race, it is the other way round.
            loss = maximum(-step.end * change, -step.end * (change + in_contexts))
            loss = where(step.end * evidence.pull >= 0.0, loss, 0.0)
            if self.protect_winners and step.end and (in_lanes(loss) or anywhere(loss > 0.0)):
                refund = step.end * maximum(loss, 0.0)
                own[competitor, LEVEL] += refund
                change += refund
            if not match.neutral:
                learn(own[competitor], items.OWN_GROUND, self.ground_deviation, 0.0, step.evidence, share)
            if step.steady:
                skill.narrow(own, competitor, step.keep)
            standing = formulas.for_peak(rating - items.field_mean(state.shared, LEVELS), matches)
            settle(state, competitor, 0.5 + step.sign * (match.result - 0.5), standing, change + in_contexts, k)

    def learn_context(self, state: State, competitor: int, context: int, evidence: Evidence, step: Step) -> Real:
        """Move a competitor's skill in one context, and return how far that will move their overall rating."""
        own, slot = state.own[competitor], items.context_slot(context)
        learn(own, slot, self.context_deviation, (0.0 if step.steady else 1.0) * self.context_fade, evidence, 1.0)
        if step.steady:
            own[slot + 1] = 1.0 - (1.0 - own[slot + 1]) * step.keep
        return contexts.usual_mix(state, competitor, context)[0] if self.mix_contexts else 0.0 * own[slot]

    def count_in_field(self, state: State, competitor: int, share: float) -> None:
        """A given rating says nothing of those who have none, so only how far it has moved since counts."""
        career = state.careers[competitor]
        head_start = where(isnan(career["given"]), 0.0, career["given"] - self.initial)
        state.shared[LEVELS] += share * (state.own[competitor, LEVEL] - head_start)
        state.shared[items.MATURITY] += share * career["played"] / (career["played"] + items.MATURE_MATCHES)

    def nudge(self, own: Array, competitor: int, matches: float, opponent: Real) -> Real:
        """What a match says whatever its result: newcomers improve, and like tends to be drawn against like."""
        growth = self.growth * (GROWTH_MATCHES / ((matches + GROWTH_MATCHES) * (matches + GROWTH_MATCHES + 1.0)))
        doubt = minimum(own[competitor, items.LEVEL_VARIANCE] * 1e-4, 1.0)
        return growth + self.company * doubt * items.within(opponent - own[competitor, LEVEL], 1e3)
