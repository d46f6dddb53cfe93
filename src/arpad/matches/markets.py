"""The markets on a match, and the one function that settles them all."""

import re
from numbers import Real
from typing import Any

import numpy as np

from arpad.engine.state import Array
from arpad.errors import DataError, option

OUTCOMES = {
    "result": ("home", "draw", "away"),
    "score": (),
    "total": ("over", "under"),
    "handicap": ("home", "away"),
    "both-score": ("yes", "no"),
}
"""An exact score's outcomes are such as `2-1`."""
WITH_LINE = ("total", "handicap")


def checked_market(market: str, line: float | None = None) -> str:
    if market not in OUTCOMES:
        raise DataError.invalid("market", market, f"one of {', '.join(OUTCOMES)}")
    if line is not None and not (isinstance(line, Real) and abs(float(line)) < 1e9 and line % 0.25 == 0):
        raise DataError.invalid("line", line, "a whole, half or quarter number")
    if line is not None and market not in WITH_LINE:
        choices = " or ".join(option("market", each) for each in WITH_LINE)
        raise DataError(f"{option('line')} goes with {choices}.", option="line", value=line)
    return market


def shares(market: str, line: Any, home_score: Any, away_score: Any) -> tuple[Array, Array, Array]:
    """The shares of a stake on a two-way market's first outcome that win, are returned and lose.

    A handicap is added to the home score. A quarter line is half a stake on each neighbouring line.
    """
    if market == "both-score":
        lead, quarter = np.where((home_score > 0) & (away_score > 0), 1.0, -1.0), np.zeros(())
    else:
        lead = home_score + away_score - line if market == "total" else home_score - away_score + line
        quarter = np.where(line % 0.5 == 0.25, 0.25, 0.0)
    won, lost = ((1.0 * (each - quarter > 0) + (each + quarter > 0)) / 2 for each in (lead, -lead))
    return won, 1 - won - lost, lost


def settled(market: str, outcome: str, line: Any, home_score: Any, away_score: Any, result: Any) -> Array:
    """The share of a stake that wins, or if negative that loses: 1, 0.5, 0, -0.5 or -1."""
    if market == "result":
        return np.where(result == 1 - OUTCOMES[market].index(outcome) / 2, 1.0, -1.0)
    if market == "score":
        home, away = map(float, re.split(r"(?<=\d)-", outcome))
        return np.where((home_score == home) & (away_score == away), 1.0, -1.0)
    won, _, lost = shares(market, line, home_score, away_score)
    return lost - won if OUTCOMES[market].index(outcome) else won - lost
