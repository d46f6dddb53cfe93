"""The small logistic regression behind calibration slopes and baselines."""

import numpy as np

from arpad.engine.state import Array
from arpad.models import formulas


def logistic(logits: Array) -> Array:
    return formulas.logistic(logits)  # type: ignore[arg-type, return-value]


def logit(chances: Array) -> Array:
    within = np.clip(chances, 1e-12, 1 - 1e-12)
    return np.log(within / (1 - within))


def fit_logistic(features: Array, scores: Array, prior: Array, pull: float, weights: Array | float = 1.0) -> Array:
    """The coefficients of `features` (one column each), drawn toward `prior`. Scores may be fractions."""
    coefficients = np.zeros(len(prior))
    for _ in range(50):
        expected = logistic(features @ coefficients)
        gradient = features.T @ (weights * (scores - expected)) - pull * (coefficients - prior)
        curvature = (features.T * (weights * expected * (1 - expected))) @ features + pull * np.eye(len(prior))
        step = np.linalg.solve(curvature, gradient)
        coefficients += step
        if np.abs(step).max() < 1e-9:
            break
    return coefficients
