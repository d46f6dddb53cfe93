"""Whether forecasts beat the market by more than any model does, whatever they were made from."""

import numpy as np

from arpad.engine.state import Array

CREDIBLE_GAIN = 0.01
"""The most log loss per match that an honest model gains on a well-informed market. Good models lose about as much."""
INFORMED, ALLOWANCE = 0.1, 2.5
"""A market is well informed if, were its prices true, they would beat the base rates by `INFORMED` in log loss.

More can be gained on one that falls short, by `ALLOWANCE` times the shortfall: 0.26 in all where every price is even.
"""
FEWEST = 50
WINDOWS = (FEWEST, 250, 1000, 5000)
"""The lengths of the stretches that are tested, as a leak may be in only some of the matches."""


def is_too_good(model: Array, market: Array, happened: Array) -> bool:
    """Return whether the model's lead is too large. Each array has a row for each match and a column for each outcome.

    Beating a sloppy book is credible: its prices are more extreme than the truth, so it does worse than they claim.
    What is not credible is to do clearly better than the market did, and also than its own prices say that anyone can.
    """
    if len(model) < FEWEST:
        return False
    logs = np.log(np.maximum(market, 1e-12))
    ours, claimed = np.log(np.maximum((model * happened).sum(axis=1), 1e-3)), (market * logs).sum(axis=1)
    usual = (market + market[:, ::-1]).mean(axis=0) / 2
    knowledge = claimed - usual @ np.log(np.maximum(usual, 1e-12))
    for size in {min(size, len(ours)) for size in (*WINDOWS, len(ours))}:
        credible = CREDIBLE_GAIN + ALLOWANCE * np.maximum(INFORMED - _means(knowledge, size), 0)
        gain = _surely_above(ours - (logs * happened).sum(axis=1), size, errors=4)
        if (np.minimum(gain, _surely_above(ours - claimed, size, errors=2)) > credible).any():
            return True
    return False


def _means(values: Array, size: int) -> Array:
    """The mean of every run of `size` consecutive values."""
    totals = np.concatenate([[0], np.cumsum(values)])
    return (totals[size:] - totals[:-size]) / size


def _surely_above(values: Array, size: int, errors: float) -> Array:
    """Return the mean of each run of `size` values, less some standard errors.

    The values in a lucky run vary little, so no run is taken to vary less than all the values do.
    """
    means = _means(values, size)
    return means - errors * np.sqrt(np.maximum(_means(values**2, size) - means**2, values.var()) / size)
