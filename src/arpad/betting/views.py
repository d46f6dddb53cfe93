"""Prices, and Kelly stakes on them."""

from arpad.betting.kelly import Advice
from arpad.tables import Column

STAKES = [
    Column("Odds", "odds", ".3f"),
    Column("Chance", "probability", ".1%"),
    Column("Fair odds", lambda row: 1 / row["probability"] if row["probability"] else None, ".3f"),
    Column("Edge", "edge", "+.1%"),
    Column("Kelly", "fraction", ".2%"),
]
PRICES = [
    Column("Decimal", "odds", ".3f"),
    Column("Fractional", "fractional", "s"),
    Column("American", "american", "s"),
    Column("Implied chance", "implied_probability", ".1%"),
    Column("Fair chance", "fair_probability", ".1%"),
]


def outlook(advice: Advice) -> str:
    if not advice.fraction.any():
        return "No outcome has an edge, so stake nothing."
    return (
        f"If your chances are right, the bankroll grows by {advice.growth:.3%} each time, "
        f"and the risk that it ever halves is about {advice.risk_of_halving:.0%}."
    )
