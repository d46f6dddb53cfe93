"""Whether a run of bets shows anything."""

from typing import Any

import polars as pl

from arpad.engine.state import Array
from arpad.errors import counted
from arpad.evaluation.scores import FEWEST_FOR_INTERVAL, block_interval
from arpad.tables import Column

CLOSING_VALUE = [
    Column("Closing-line value", "clv_fair", "+.1%", optional=True),
    Column("Bets with a close", lambda row: row["clv_bets"] or None, ",d", optional=True),
]


def figures(bets: pl.DataFrame) -> dict[str, Any]:
    """Return what some settled bets made and what they were worth at the close, each with its 95% interval."""
    profits, stakes, values = bets["profit"].to_numpy(), bets["stake"].to_numpy(), bets["clv_fair"].drop_nulls()
    return {
        "bets": len(bets),
        "turnover": stakes.sum(),
        "profit": profits.sum(),
        "roi": profits.sum() / stakes.sum() if len(bets) else None,
        "clv": bets["clv"].mean(),
        **_interval("roi", profits, stakes),
        "clv_fair": values.mean(),
        "clv_bets": len(values),
        **_interval("clv_fair", values.to_numpy()),
    }


def verdict(found: dict[str, Any]) -> str:
    """Say what the `figures` show. The closing-line value comes first, as it needs far fewer bets than profit does."""
    bets, value, valued = counted(found["bets"], "bet"), found["clv_fair"], found["clv_bets"]
    some = f"Only {valued:,} of the {bets}" if valued < found["bets"] else f"The {bets}"
    worth = f"{some} can be set against a closing price, too few to judge by. " * bool(valued)
    if found["clv_fair_low"] is not None:
        span = "from {clv_fair_low:+z.1%} to {clv_fair_high:+z.1%}".format(**found)
        worth = (
            f"After commission, {valued:,} of the {bets} were worth {value:+z.1%} at the fair closing price ({span}). "
        )
    if found["roi_low"] is None:
        return f"{worth}With only {bets}, the result could easily be luck."
    span = "the return on turnover is from {roi_low:+z.1%} to {roi_high:+z.1%}, with 95% confidence".format(**found)
    could = "could well be luck" if found["roi_low"] <= 0 <= found["roi_high"] else "is unlikely to be luck alone"
    if found["clv_fair_low"] is not None and found["roi_low"] > max(found["clv_fair_high"] * (value > 0), 0):
        beyond = "Unless those prices are poor, the difference is luck or a leak, so do not expect it to go on."
        return f"{worth}This profit is more than the closing prices predict: {span}. {beyond}"
    return f"{worth}This {'profit' if found['profit'] > 0 else 'loss'} {could}: {span}."


def _interval(name: str, amounts: Array, sizes: Array | None = None) -> dict[str, float | None]:
    low, high = block_interval(amounts, sizes) if len(amounts) >= FEWEST_FOR_INTERVAL else (None, None)
    return {f"{name}_low": low, f"{name}_high": high}
