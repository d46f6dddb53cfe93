"""The operations that formulas are written in.

These are the plain Python forms. `native` and `lanes` give each its compiled forms.
"""

import math
from typing import TypeAlias

import numpy as np

from arpad.engine.exponential import LARGEST_EXPONENT as LARGEST_EXPONENT
from arpad.engine.exponential import exponential

Real: TypeAlias = float
"""A number that may depend on a model's parameters: while tuning, it holds one value per lane."""

LANES = {"float64": 32, "float32": 16}
"""How many parameter sets run in one pass, in each precision. A grid has thousands of sets, in double precision. A
search has about 30 at a time, in single precision, and so keeps two cores busy with passes of 16."""


def exp(x: Real) -> Real:
    """Saturates where it would overflow."""
    if isinstance(x, np.ndarray):
        return np.exp(np.minimum(x, LARGEST_EXPONENT))
    return exponential(x)


def erfc(x: Real) -> Real:
    if isinstance(x, np.ndarray):
        from scipy import special

        return special.erfc(x)
    return math.erfc(x)


def log(x: Real) -> Real:
    return math.log(x)


def sqrt(x: Real) -> Real:
    return np.sqrt(x) if isinstance(x, np.ndarray) else math.sqrt(x)


def minimum(a: Real, b: Real) -> Real:
    return a if a < b else b


def maximum(a: Real, b: Real) -> Real:
    if isinstance(a, np.ndarray):
        return np.maximum(a, b)
    return a if a > b else b


def where(condition: bool, yes: Real, no: Real) -> Real:
    """A choice that lanes may make differently."""
    return yes if condition else no


def anywhere(condition: bool) -> bool:
    """Whether the condition holds in any lane: it lets a rule skip a term that no lane uses."""
    return condition


def first_lane(x: Real) -> float:
    """The value in the first lane, for a number that all lanes share or that tuning has no use for."""
    return x


def in_lanes(x: Real) -> bool:
    """Whether this is a tuning pass, which can skip what has no bearing on log loss."""
    return False
