"""The chance of covering a point spread."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.models import formulas

Forecasts = pl.DataFrame | Mapping[str, float]
SMALLEST_DEVIATION = 0.5


def cover_chances(forecasts: Forecasts, spread: Array) -> Array:
    """Rows of home covers, push and away covers. A quarter line is half a stake on each neighbouring line."""
    quarter = np.where(spread % 0.5 == 0.25, 0.25, 0.0)
    lines = (spread - quarter, spread + quarter)
    covers = sum(_at_least(forecasts, np.floor(-line) + 1) for line in lines) / 2
    at_least_pushes = sum(_at_least(forecasts, np.ceil(-line)) for line in lines) / 2
    return np.column_stack([covers, at_least_pushes - covers, 1 - at_least_pushes])


def _at_least(forecasts: Forecasts, margin: Array) -> Array:
    """Margins are a normal curve cut into whole points, with wins and losses scaled to their own chances."""
    p_home, p_away, mean, deviation = (
        np.asarray(forecasts[name]) for name in ("p_home", "p_away", "expected_margin", "margin_deviation")
    )
    side = np.where(margin > 0, 1, -1)

    def beyond(point: Array) -> Array:
        scale = np.maximum(deviation, SMALLEST_DEVIATION) * np.sqrt(2)
        return np.maximum(formulas.expected_score(side * (mean - point), scale, formulas.NORMAL), 1e-300)

    share = beyond(margin - 0.5) / beyond(side * 0.5)
    return np.where(margin > 0, p_home * share, 1 - p_away * share)
