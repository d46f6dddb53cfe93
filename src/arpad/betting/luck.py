"""Whether a run of bets shows anything."""

from arpad.engine.state import Array
from arpad.errors import counted
from arpad.evaluation.scores import FEWEST_FOR_INTERVAL, block_interval


def interval(profits: Array, stakes: Array) -> tuple[float, float] | tuple[None, None]:
    """Of the return on turnover, at 95%."""
    return block_interval(profits, stakes) if len(stakes) >= FEWEST_FOR_INTERVAL else (None, None)


def verdict(bets: int, profit: float, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return f"With only {counted(bets, 'bet')}, the result could easily be luck."
    kind = "profit" if profit > 0 else "loss"
    could = "could well be luck" if low <= 0 <= high else "is unlikely to be luck alone"
    return f"This {kind} {could}: the return on turnover is from {low:+z.1%} to {high:+z.1%}, with 95% confidence."
