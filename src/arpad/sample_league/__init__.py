"""A synthetic league to try things on. Its clubs, scores and odds are all invented."""

from pathlib import Path
from typing import Any

SAMPLE = Path(__file__).with_name("synthetic-league.csv")


def sample() -> Any:
    """The synthetic league as a Polars frame."""
    import polars as pl

    return pl.read_csv(SAMPLE, try_parse_dates=True)
