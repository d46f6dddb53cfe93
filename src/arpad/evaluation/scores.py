"""Scores of forecasts. `chances` has a row of home, draw and away per match; `results` are 1, 0.5 or 0."""

import numpy as np
import polars as pl

from arpad.engine.state import SMALLEST_CHANCE, Array
from arpad.evaluation.regression import fit_logistic, logit

RESULTS = np.array([1.0, 0.5, 0.0])
RESAMPLES, MOST_BLOCKS = 2000, 400
FEWEST_FOR_INTERVAL = 30
BINS = 10


def happened(results: Array) -> Array:
    return results[:, None] == RESULTS


def log_losses(chances: Array, results: Array) -> Array:
    return -np.log(np.maximum(chances[happened(results)], SMALLEST_CHANCE))


def per_match(chances: Array, results: Array, with_draws: bool) -> dict[str, Array]:
    errors = chances - happened(results)
    favourites = chances >= chances.max(axis=1, keepdims=True) - 1e-12
    return {
        "log_loss": log_losses(chances, results),
        # With two outcomes it is usual to count the error once, not once for each side.
        "brier": (errors**2).sum(axis=1) / (1 if with_draws else 2),
        "accuracy": favourites[happened(results)] / favourites.sum(axis=1),
        "rps": (errors[:, 0] ** 2 + errors[:, 2] ** 2) / 2 if with_draws else np.full(len(results), np.nan),
    }


def calibration_slope(chances: Array, results: Array, neutral: Array) -> float:
    """Of a home win on the log odds of its forecast: 1 is right, and less is overconfident.

    On neutral ground either side might have been listed first, so each counts half.
    """
    forecasts = logit(np.concatenate([chances[:, 0], chances[neutral, 2]]))
    wins = np.concatenate([results == 1, results[neutral] == 0]).astype(float)
    if forecasts.std() < 0.05 or wins.std() == 0:
        return np.nan
    weights = np.concatenate([np.where(neutral, 0.5, 1.0), np.full(neutral.sum(), 0.5)])
    features = np.column_stack([forecasts, np.ones(len(wins))])
    return float(fit_logistic(features, wins, np.array([1.0, 0.0]), 1e-6, weights)[0])


def calibration_table(chances: Array, results: Array, with_draws: bool) -> pl.DataFrame:
    """Of all the outcomes that were given about the same chance, how many came about."""
    outcomes = [0, 1, 2] if with_draws else [0, 2]
    pairs = pl.DataFrame({"forecast": chances[:, outcomes].ravel(), "observed": happened(results)[:, outcomes].ravel()})
    low = (pl.col("forecast") * BINS).floor().clip(0, BINS - 1)
    table = (
        pairs.drop_nans().group_by(low=low).agg(pl.col("forecast", "observed").mean(), forecasts=pl.len()).sort("low")
    )
    return table.select(
        pl.col("low") / BINS, (pl.col("low") + 1).alias("high") / BINS, "forecasts", "forecast", "observed"
    )


def block_interval(amounts: Array, sizes: Array | None = None) -> tuple[float, float]:
    """A 95% interval for `sum(amounts) / sum(sizes)`, by default the mean.

    Neighbouring matches share their errors, so whole blocks of them are resampled.
    """
    blocks = min(MOST_BLOCKS, len(amounts), max(20, int(len(amounts) ** 0.6)))
    if len(amounts) < FEWEST_FOR_INTERVAL:
        return np.nan, np.nan
    starts = np.linspace(0, len(amounts), blocks, endpoint=False).astype(int)
    totals, counts = np.add.reduceat([amounts, np.ones(len(amounts)) if sizes is None else sizes], starts, axis=1)
    drawn = np.random.default_rng(0).integers(0, blocks, (RESAMPLES, blocks))
    low, high = np.quantile(totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)
