"""The chances that a simulation finds."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from arpad.ratings.views import NAME
from arpad.tables import Column, Row

if TYPE_CHECKING:
    import polars as pl


def _chance(field: str) -> Callable[[Row], str]:
    """Rounding must not make the unlikely look impossible, or the likely certain."""

    def shown(row: Row) -> str:
        chance = row[field]
        return {0: "-", 1: "100%"}.get(chance) or (
            "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"
        )

    return shown


def simulated(table: "pl.DataFrame") -> list[Column]:
    chances = [
        Column(name.replace("_", " ").capitalize(), _chance(name), "s", optional=name.startswith("round_of"))
        for name in table.columns
        if not name.startswith(("name", "pla", "points", "expected"))
    ]
    if "champion" in table.columns:
        return [NAME, *chances]
    last = f"place_{table.height}"
    return [
        NAME,
        Column("Played", "played", "d"),
        Column("Points", "points", "g"),
        Column("Expected", "expected_points", ".1f"),
        Column("90% range", lambda row: f"{row['points_low']:g} to {row['points_high']:g}", "s", optional=True),
        *chances,
        Column("Last", _chance(last), "s", optional=True),
    ]
