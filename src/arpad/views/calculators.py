"""The calculators' rows."""

from typing import TYPE_CHECKING

from arpad.views.tables import Column

if TYPE_CHECKING:
    from arpad.betting.kelly import Advice
    from arpad.models.model import Model

CHANGES = [
    Column("Side", "side"),
    Column("Result", "result"),
    Column("Rating", "rating", "g"),
    Column("Home", lambda row: row["home_advantage"] or None, "+g"),
    Column("Expected", "expected", ".4f"),
    Column("K", "k", ".4g"),
    Column("Margin", lambda row: None if row["margin_factor"] == 1 else row["margin_factor"], ".3f"),
    Column("Change", "change", "+.3f"),
    Column("New rating", "new_rating", ".1f"),
    Column("Why this K", "why_k", optional=True),
]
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


def assumed(model: "Model", margin: object, competition: object, games: object = None) -> list[str]:
    """What a calculation had to do without."""
    remarks = {
        "scores": (margin, "No margin of victory is given, so it is left out."),
        "competition": (competition, f"No competition is given, so the weight is {model.classify()[0]:g}."),
        "games": (games, f"No counts of games are given, so both are taken as established, with {model.established}."),
    }
    return [remark for term, (given, remark) in remarks.items() if given is None and model.uses(term)]


def outlook(advice: "Advice") -> str:
    if not advice.fraction.any():
        return "No outcome has an edge, so stake nothing."
    return (
        f"If your chances are right, the bankroll grows by {advice.growth:.3%} each time, "
        f"and the risk that it ever halves is about {advice.risk_of_halving:.0%}."
    )
