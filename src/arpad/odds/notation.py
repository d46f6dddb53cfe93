"""Decimal, fractional and American odds."""

from typing import Any

NOTATIONS = ("decimal", "fractional", "american")
EVENS = ("evens", "even", "evs", "ev")


def from_american(price: Any) -> Any:
    """Decimal odds, for a number or a column."""
    return 1 + (abs(price) / 100) ** (price / abs(price))
