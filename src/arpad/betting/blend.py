"""How far to trust the model against the market.

Most of a model's edges are its own errors. The blend is `market^(1 - weight) * model^weight`, scaled to add up to 1,
and the weight is the one that earlier matches support, less a standard error.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from arpad.betting.markets import Market
from arpad.betting.policy import Policy
from arpad.engine.state import Array

CAUTIOUS_WEIGHT = 0.2
"""Where no earlier match has a price."""
PRIOR_INFORMATION = 4.0
"""Before any evidence, the weight is 0 give or take a half."""
USUAL_DISTANCE, PRIOR_MATCHES = 0.3, 20
STRAY_MULTIPLE, STRAY_LIMITS = 4.0, (0.6, 1.5)
"""A line is stray this many usual distances from the model, in log odds, within these limits."""


@dataclass(frozen=True)
class Weighting:
    """One entry per match, each from the matches before its day."""

    weight: Array
    evidence: Array
    """How many priced matches the weight rests on."""
    stray_beyond: Array

    @classmethod
    def untested(cls, tested: Iterable["Weighting"]) -> "Weighting":
        """No more than the model has earned in any other market."""
        weight = min([CAUTIOUS_WEIGHT, *(each.weight[0] for each in tested)])
        return cls(np.array([weight]), np.array([0]), np.array([STRAY_MULTIPLE * USUAL_DISTANCE]))

    def latest(self) -> "Weighting":
        return Weighting(self.weight[-1:], self.evidence[-1:], self.stray_beyond[-1:])

    def summary(self, policy: Policy) -> tuple[float, int]:
        """The weight for the days to come, and the evidence for it."""
        return float(self.weight[-1] if policy.fixed_weight is None else policy.fixed_weight), int(self.evidence[-1])


def blended(market: Market, weight: Array) -> Array:
    chances = market.sharp * np.exp(weight[:, None] * _log_ratios(market))
    return chances / chances.sum(axis=1, keepdims=True)


def distance(market: Market) -> Array:
    """How far apart the model and the market are, in log odds of the home side's expected score."""
    model, sharp = ((each[:, ::2] + each[:, 1:2] / 2) + 1e-12 for each in (market.model, market.sharp))
    return np.abs(np.log(model[:, 0] / model[:, 1] * sharp[:, 1] / sharp[:, 0]))


def fit_weighting(market: Market, day_starts: Array) -> Weighting:
    """`day_starts` holds the first row of each match's day. One more entry, at the end, is for the days to come."""

    def before_the_day(values: Array, among: Array) -> Array:
        return np.concatenate([[0], np.cumsum(np.where(among, values, 0))])[np.append(day_starts, len(values))]

    apart, sound = distance(market), market.is_sound
    total = before_the_day(np.minimum(apart, STRAY_LIMITS[1]), sound) + PRIOR_MATCHES * USUAL_DISTANCE
    stray_beyond = np.clip(STRAY_MULTIPLE * total / (before_the_day(sound, sound) + PRIOR_MATCHES), *STRAY_LIMITS)
    counted = sound & (apart <= stray_beyond[:-1]) & (market.returned == 0)
    # The log likelihood is close to a parabola in the weight, so its slope and curvature at 0 locate its peak.
    ratios = _log_ratios(market)
    ratios -= (market.sharp * ratios).sum(axis=1, keepdims=True)
    slope = before_the_day((market.won * ratios).sum(axis=1), counted)
    information = before_the_day((market.sharp * ratios**2).sum(axis=1), counted) + PRIOR_INFORMATION
    evidence = before_the_day(counted, counted)
    weight = np.clip(slope / information - 1 / np.sqrt(information), 0, 1)
    return Weighting(np.where(evidence > 0, weight, CAUTIOUS_WEIGHT), evidence, stray_beyond)


def _log_ratios(market: Market) -> Array:
    return np.log(np.maximum(market.model, 1e-12) / np.maximum(market.sharp, 1e-12))
