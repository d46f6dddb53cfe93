"""Forecasts of races, scored by the chance that they gave the winner."""

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.evaluation import scores
from arpad.matches.quotes import column, market_chances


def results_of(rows: pl.DataFrame) -> Array:
    """Each row's result, where a shared win in a race counts as a whole one."""
    result = column(rows, "result")
    return np.where(np.isnan(column(rows, "field")), result, np.ceil(result))


def baselines(rows: pl.DataFrame, method: str) -> dict[str, Array]:
    equal = 1 / np.nan_to_num(column(rows, "field"), nan=2)
    found = {
        "equal chances": np.column_stack([equal, 0 * equal, 1 - equal]),
        "market": market_chances(rows, method=method),
    }
    return {name: each for name, each in found.items() if not np.isnan(each).all()}


def figures(chances: Array, results: Array, sizes: Array) -> dict[str, float]:
    """Of whole races and matches, which have so many rows each. `accuracy` is how often the favourite won."""
    starts, win = np.cumsum(sizes) - sizes, chances[:, 0]
    is_favourite = win >= np.maximum.reduceat(win, starts).repeat(sizes) - 1e-12
    hits = np.add.reduceat(is_favourite * results, starts) / np.add.reduceat(is_favourite * 1.0, starts)
    of_matches = scores.per_match(chances[starts], results[starts], False)["accuracy"]
    return {
        "brier": np.nan,
        "rps": np.nan,
        "accuracy": np.where(sizes > 1, hits, of_matches).mean(),
        "calibration_slope": scores.calibration_slope(chances, results, sizes.repeat(sizes) == 1),
    }
