"""A race as the adaptive model sees it: a place says how far above or below the field's mean an entrant performed."""

from math import isnan
from typing import NamedTuple

from arpad.engine.arithmetic import Real, exp, log, sqrt
from arpad.engine.inlining import inlined
from arpad.engine.races import CHANCE, FIRST_SPARE, SECOND_SPARE, SHOWING, TIED, Race, fact_of
from arpad.engine.state import Array
from arpad.models.adaptive.items import LOG_ODDS_PER_POINT, SHARPNESS, Evidence, within

STRENGTH, VARIANCE = FIRST_SPARE, SECOND_SPARE
LUCK = 209.0
"""The deviation of one performance that makes a race of two agree with Elo's curve."""
SHARPNESS_KEEP = 0.99


class Finishers(NamedTuple):
    """The strength and the number of the entrants who finished a race."""

    mean: Real
    spread: Real
    """The deviation of their performances."""
    size: float


@inlined
class Races(NamedTuple):
    race_noise: Real
    race_softness: Real
    retirement_weight: Real
    race_sharpness: Real
    sharpness_rate: Real

    def win_slope(self, shared: Array, size: int) -> Real:
        """In a larger field, a lead counts for more toward the win."""
        return LOG_ODDS_PER_POINT * (1.0 + self.race_sharpness * log(size / 2.0)) * exp(shared[SHARPNESS])

    def learn_sharpness(self, shared: Array, race: Race) -> None:
        """Favourites win more often in some eras than in others."""
        lead = race.work[0, STRENGTH]
        for entrant in range(race.size):
            lead -= race.work[entrant, CHANCE] * race.work[entrant, STRENGTH]
        if fact_of(race, 0, TIED) == 1.0:
            step = self.sharpness_rate * within(lead * self.win_slope(shared, race.size), 3.0)
            shared[SHARPNESS] = within(SHARPNESS_KEEP * shared[SHARPNESS] + step, 1.0)

    def field_of(self, race: Race) -> Finishers:
        work = race.work
        total = squares = 0.0 * self.race_noise
        finishers = 0.0
        for entrant in range(race.size):
            if not isnan(fact_of(race, entrant, SHOWING)):
                total += work[entrant, STRENGTH]
                squares += work[entrant, STRENGTH] * work[entrant, STRENGTH] + work[entrant, VARIANCE]
                finishers += 1.0
        mean = total / max(finishers, 1.0)
        return Finishers(mean, sqrt(squares / max(finishers, 1.0) - mean * mean + LUCK * LUCK), finishers)

    def of_place(self, field: Finishers, showing: float, strength: Real, variance: Real, weight: float) -> Evidence:
        """A retirement is weak evidence of a poor day, and a freak result counts for less than its size."""
        noise = self.race_noise * self.race_noise
        worth = weight * (1.0 - 1.0 / max(field.size, 1.0))
        if isnan(showing):
            information = weight * self.retirement_weight / (noise + self.retirement_weight * variance * weight)
            return Evidence((field.mean - field.spread - strength) * information, information)
        miss = field.mean + field.spread * showing - strength
        soft = 1.0 / sqrt(1.0 + miss * miss / (self.race_softness * self.race_softness * (noise + variance)))
        information = worth / (noise + variance * worth)
        return Evidence(miss * soft * information, information * (1.0 - 1.0 / max(field.size, 1.0)))
