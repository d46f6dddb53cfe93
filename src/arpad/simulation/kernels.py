"""The loops that play one run after another.

A model enters only through its forecasts, as odds. Within a run, each side's odds are multiplied by its `strength`,
which is drawn at the start or grows with its results. Each run has its own stream of random numbers, and only whole
numbers are added up, so the answer does not depend on how the runs are shared out.
"""

from typing import NamedTuple

import numpy as np

from arpad.engine.compiler import Kernel
from arpad.engine.inlining import inlined
from arpad.engine.state import Array

QUANTILES = 1024
MARGINS = 64
_LOW_BITS, _MARGIN_BITS = np.uint64(QUANTILES - 1), np.uint64(MARGINS - 1)
_WINS, _LOSSES = np.uint64(0), np.uint64(MARGINS)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_POINTS_WEIGHT = 1e7
"""A point outweighs any score difference."""


class Noise(NamedTuple):
    """How far each side's strength is from being fixed."""

    strengths: Array
    """Equally likely values, `QUANTILES` for each side."""
    k: Array
    """How much a surprise changes the logarithm of the strength."""
    is_drawn: bool
    is_updated: bool


class Knockout(NamedTuple):
    """Slots hold the entrants, then the winner of each game."""

    odds: Array
    """Of each entrant against each other."""
    games: Array
    """The two slots, then the wins that each still needs."""


class League(NamedTuple):
    sides: Array
    """Home and away, for each fixture."""
    odds: Array
    """Of a home win, and of the home side not losing."""
    margins: Array
    """For each of some fixtures, and a win and then a loss of its home side: `MARGINS` equally likely margins."""
    like: Array
    """Where those that stand for each fixture start."""
    table: Array
    """Each side's points and score difference so far."""
    win: float
    draw: float
    bin_width: float
    """For counting the points gained."""


@Kernel
def play_brackets(
    bracket: Knockout, noise: Noise, seed: int, first: int, stop: int, slots: Array, strength: Array, wins: Array
) -> None:
    """`wins` counts how often each entrant wins each game."""
    entrants = len(strength)
    for run in range(first, stop):
        stream = _start(noise, seed, run, strength)
        for game in range(len(bracket.games)):
            upper, lower, upper_needs, lower_needs = bracket.games[game]
            one, other = slots[upper], slots[lower]
            while upper_needs > 0 and lower_needs > 0:
                stream += _GOLDEN
                ours = bracket.odds[one, other] * strength[one]
                won = _uniform(_mixed(stream)) * (ours + strength[other]) < ours
                if noise.is_updated:
                    _learn(noise, strength, one, other, won - ours / (ours + strength[other]))
                upper_needs, lower_needs = upper_needs - won, lower_needs - (not won)
                if bracket.games[game, 2] + bracket.games[game, 3] == 2:  # Spares a branch that cannot be predicted.
                    break
            winner = slots[entrants + game] = one if upper_needs == 0 else other
            wins[game, winner] += 1


@Kernel
def play_seasons(
    league: League, noise: Noise, seed: int, first: int, stop: int, work: Array, places: Array, gains: Array
) -> None:
    """`places` counts each side's final places, and `gains` the points it added, in bins."""
    strength, points, order = work[0], work[1], work[2]
    for run in range(first, stop):
        stream = _start(noise, seed, run, strength)
        for side in range(len(points)):
            stream += _GOLDEN
            points[side], order[side] = 0.0, league.table[side, 1] + 0.25 * _uniform(_mixed(stream))  # The lot.
        for fixture in range(len(league.sides)):
            stream += _GOLDEN
            home, away, bits = league.sides[fixture, 0], league.sides[fixture, 1], _mixed(stream)
            to_win, not_to_lose = league.odds[fixture, 0] * strength[home], league.odds[fixture, 1] * strength[home]
            luck, against = _uniform(bits), strength[away]
            won, lost = (
                1.0 * (luck * (to_win + against) < to_win),
                1.0 * (luck * (not_to_lose + against) >= not_to_lose),
            )
            if noise.is_updated:
                expected = to_win / (to_win + against) + not_to_lose / (not_to_lose + against)
                _learn(noise, strength, home, away, 0.5 * (1.0 + won - lost - expected))
            drawn, margin = (
                (1.0 - won - lost) * league.draw,
                (won + lost)
                * league.margins[league.like[fixture] + (bits & _MARGIN_BITS) + (_LOSSES if lost else _WINS)],
            )
            points[home] += won * league.win + drawn
            points[away] += lost * league.win + drawn
            order[home] += margin
            order[away] -= margin
        for side in range(len(points)):
            gains[side, int(points[side] / league.bin_width + 0.5)] += 1
            order[side] += (league.table[side, 0] + points[side]) * _POINTS_WEIGHT
        for side in range(len(points)):
            ahead = 0
            for other in range(len(points)):
                ahead += (order[other] > order[side]) | ((order[other] == order[side]) & (other < side))
            places[side, ahead] += 1


@inlined
def _start(noise: Noise, seed: int, run: int, strength: Array) -> np.uint64:
    """Sets the strengths for a run, and returns its stream."""
    stream = _mixed(_mixed(np.uint64(seed) + _GOLDEN) + np.uint64(run) * _GOLDEN)
    for side in range(len(strength)):
        stream += _GOLDEN
        strength[side] = noise.strengths[side, _mixed(stream) & _LOW_BITS] if noise.is_drawn else 1.0
    return stream


@inlined
def _learn(noise: Noise, strength: Array, one: int, other: int, surprise: float) -> None:
    strength[one] *= _exp(noise.k[one] * surprise)
    strength[other] *= _exp(-noise.k[other] * surprise)


@inlined
def _exp(x: float) -> float:
    """Within 0.1% for steps up to 120 Elo points, and always positive."""
    half = 1.0 + x * (0.5 + x * (0.125 + x * (1.0 / 48.0)))
    return half * half + 1e-9


@inlined
def _mixed(bits: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _uniform(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53
