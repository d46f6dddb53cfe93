"""A bounded gradient search that is built around lanes.

One pass gives the gradient of every stretch of matches, and the sum of their outer products stands in for the
curvature (Berndt, Hall, Hall and Hausman, 1974). A second pass tries a whole fan of steps. That takes about a tenth of
the passes of a general optimiser, which can use only one point per pass.
"""

from collections.abc import Mapping

import numpy as np

from arpad.engine.arithmetic import LANES
from arpad.engine.state import Array
from arpad.engine.workers import in_parallel
from arpad.models.fitting.learner import Learner
from arpad.models.fitting.trial import Trial
from arpad.models.parameters import Span
from arpad.progress import track

MOST_STEPS = 60
WORTH_THREADS = 4000
"""A pass over fewer matches ends too soon for a second thread to help."""
NUDGE, NUDGES = 0.01, (0.002, 0.1)
"""After the first pass, a nudge is a tenth of the parameter's standard error, within these limits."""
DAMPINGS, LENGTHS, MOMENTA = (1e-4, 1e-2, 0.3, 10.0), (0.15, 0.5, 1.0, 2.0), (0.0, 0.6)


def descend(
    trial: Trial, spans: Mapping[str, Span], weights: Array, start: Learner | None, tolerance: float
) -> dict[str, float]:
    """The values that minimise the stretches' weighted log loss, plus each span's pull toward its centre.

    It ends when a step promises or gains less log loss per match than the `tolerance`.
    """
    low, high, centre, pull = np.column_stack([span.on_search_scale() for span in spans.values()])

    def natural(points: Array) -> dict[str, Array]:
        return {name: span.natural(row) for (name, span), row in zip(spans.items(), points.T, strict=True)}

    def losses(points: Array) -> Array:
        size = LANES[trial.precision] if trial.ends[-1] > WORTH_THREADS else len(points)
        blocks = [natural(points[first : first + size]) for first in range(0, len(points), size)]
        return np.hstack(list(in_parallel(Trial.losses, trial, blocks))) * weights[:, None]

    def penalty(points: Array) -> Array:
        return 0.5 * (points - centre) ** 2 @ pull

    point = centre if start is None else np.array([span.searched(getattr(start, name)) for name, span in spans.items()])
    point, last_step = np.clip(point, low, high), np.zeros(len(spans))
    enough = tolerance * np.diff(trial.ends, prepend=0) @ weights * trial.scored.mean()
    sizes = np.full(len(spans), NUDGE)
    for _ in track(range(MOST_STEPS), "Tuning", None):
        nudges = np.where(point + sizes < high, sizes, -sizes)
        nearby = losses(np.vstack([point, point + np.diag(nudges)]))
        slopes = (nearby[:, 1:] - nearby[:, :1]) / nudges
        # What neighbours share is distance from the optimum. It would pass for curvature, and shorten the steps.
        noise = np.diff(slopes / np.sqrt(weights)[:, None], axis=0)
        curvature = np.einsum("si,sj", noise, noise) / 2  # After `@`, idle BLAS threads would spin on every core.
        gradient = slopes.sum(axis=0) - nudges * np.diag(curvature) / 2 + pull * (point - centre)
        curvature += np.diag(pull)
        sizes = np.clip(0.1 / np.sqrt(np.diag(curvature) + 1), *NUDGES)
        free = ~((point <= low) & (gradient > 0) | (point >= high) & (gradient < 0))
        fan = np.clip(point + _fan(gradient, curvature, free, last_step), low, high)
        steps = fan - point
        if not -(steps * (gradient + steps @ curvature / 2)).sum(axis=1).min() > enough:
            break
        totals = losses(fan).sum(axis=0) + penalty(fan)
        gain = nearby[:, 0].sum() + penalty(point) - totals.min()
        if gain > 0:
            point, last_step = fan[totals.argmin()], fan[totals.argmin()] - point
        if not gain > enough:
            break
    return {name: float(f"{values[0]:.6g}") for name, values in natural(point[None].round(5)).items()}


def _fan(gradient: Array, curvature: Array, free: Array, last_step: Array) -> Array:
    """Newton steps, from bold to timid. A parameter that presses against its bound stays there."""
    inner = curvature[np.ix_(free, free)]
    steps = np.zeros((len(DAMPINGS), len(gradient)))
    for step, damping in zip(steps, DAMPINGS, strict=True):
        step[free] = np.linalg.solve(inner + damping * np.diag(np.diag(inner) + 1.0), -gradient[free])
    return np.array(
        [length * step + momentum * last_step for step in steps for length in LENGTHS for momentum in MOMENTA]
    )
