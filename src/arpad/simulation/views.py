"""The chances that a simulation finds."""

from functools import partial

import polars as pl

from arpad.ratings.views import NAME
from arpad.tables import Column, Row


def _chance(field: str, row: Row) -> str:
    """Rounding must not make the unlikely look impossible, or the likely certain."""
    chance = row[field]
    rounded = "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"
    return {0: "-", 1: "100%"}.get(chance, rounded)


def simulated(table: pl.DataFrame) -> list[Column]:
    chances = [
        Column(name.replace("_", " ").capitalize(), partial(_chance, name), "s", optional=name.startswith("round_of"))
        for name in table.columns
        if not name.startswith(("name", "pla", "points", "expected"))
    ]
    if "champion" in table.columns:
        return [NAME, *chances]
    return [
        NAME,
        Column("Played", "played", "d"),
        Column("Points", "points", "g"),
        Column("Expected", "expected_points", ".1f"),
        Column("90% range", lambda row: f"{row['points_low']:g} to {row['points_high']:g}", "s", optional=True),
        *chances,
        Column("Last", partial(_chance, f"place_{table.height}"), "s", optional=True),
    ]
