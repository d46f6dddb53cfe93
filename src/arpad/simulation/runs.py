"""What seasons and brackets share: the noise in each rating, and sharing out the runs."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np

from arpad.engine.state import Array
from arpad.engine.workers import in_parallel
from arpad.errors import ArpadError
from arpad.models.fitting.fit import Fit
from arpad.progress import track
from arpad.simulation.kernels import QUANTILES, Noise

Job = TypeVar("Job")
RUN_LIMIT = 10**9
GAMES_PER_TASK = 4_000_000
LARGEST_STEP = 1.0
"""In log odds: a K beyond about 170 points is cut to that."""


@dataclass(frozen=True)
class Runner:
    runs: int
    seed: int
    fixed: bool
    client: Any
    most_games: float

    def __post_init__(self) -> None:
        for name, value, low, high in (("runs", self.runs, 1, RUN_LIMIT), ("seed", self.seed, 0, 2**63 - 1)):
            if not (isinstance(value, Integral) and low <= value <= high):
                raise ArpadError.invalid(name, value, f"a whole number from {low} to {high:,}")

    def totals(self, play: Callable[[Job, range], tuple[Array, ...]], job: Job, games: int) -> list[Array]:
        """Adds up the counts of all the runs."""
        if games * self.runs > self.most_games:
            raise ArpadError(f"That is too much work at once. Ask for at most {self.most_games // games:,.0f} runs.")
        size = max(1, GAMES_PER_TASK // max(games, 1))
        tasks = (range(first, min(first + size, self.runs)) for first in range(0, self.runs, size))
        totals: list[Array] = []
        for counts in track(in_parallel(play, job, tasks, self.client), "Simulating", -(-self.runs // size)):
            totals = list(map(np.add, totals, counts) if totals else counts)
        return totals


def noise_of(fit: Fit, sides: list[list[int]], when: dict[str, int], fixed: bool) -> tuple[Noise, Array]:
    """Also gives each side's deviation in log odds, on the day and in the season of `when`. A team is a mean."""
    state, _ = fit.brought_to(fit.today._replace(**when))  # type: ignore[arg-type]
    sizes = np.array(list(map(len, sides)))
    side_of = np.arange(len(sides)).repeat(sizes)
    deviation, k = (each * (not fixed) for each in fit.model.volatility(state, np.concatenate(sides)))
    deviation, k = np.sqrt(np.bincount(side_of, deviation**2)) / sizes, np.bincount(side_of, k) / sizes
    normal = np.array([NormalDist().inv_cdf((index + 0.5) / QUANTILES) for index in range(QUANTILES)])
    strengths = np.exp(np.outer(deviation, normal))
    return Noise(strengths, np.minimum(k, LARGEST_STEP), bool(deviation.any()), bool(k.any())), deviation


def sharpened_odds(chances: Array, one_deviation: Array, other_deviation: Array) -> Array:
    """A forecast already allows for uncertainty. That is taken out here, since each run's strengths put it back."""
    within = np.clip(chances, 1e-15, 1 - 1e-15)
    return (within / (1 - within)) ** np.sqrt(1 + np.pi / 8 * (one_deviation**2 + other_deviation**2))
