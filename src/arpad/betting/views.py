"""Bets, stakes and backtests."""

from typing import TYPE_CHECKING

from arpad.betting.kelly import Advice
from arpad.ratings.views import AWAY, DATE, HOME, side
from arpad.tables import TEAMMATES, Column, Row, upright

if TYPE_CHECKING:
    import arpad


def _pick(row: Row) -> str:
    if row["outcome"] == "draw":
        return "draw"
    line = "" if row["spread"] is None else f" {row['spread'] * (1 if row['outcome'] == 'home' else -1) + 0:+g}"
    return TEAMMATES.join(side(row["outcome"])(row)) + line


BETS = [
    DATE,
    HOME,
    AWAY,
    Column("Bet", _pick),
    Column("Odds", "odds", ".2f"),
    Column("Blend", "probability", ".1%"),
    Column("Edge", "edge", "+.1%"),
    Column("Stake", "stake", ",.2f"),
    Column("Model", "model_probability", ".1%", optional=True),
    Column("Market", "market_probability", ".1%", optional=True),
    Column("Fair odds", "fair_odds", ".2f", optional=True),
    Column("Sharp price", "sharp_book", optional=True),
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
PASSED = [DATE, HOME, AWAY, Column("Best edge", "best_edge", "+.1%"), Column("Why not", "reason")]
_SUMMARY = [
    Column("Bets", "bets", ",d"),
    Column("Turnover", "turnover", ",.2f"),
    Column("Profit", "profit", "+,.2f"),
    Column("Return on turnover", "roi", "+.1%"),
    Column("Final bankroll", "final_bankroll", ",.2f"),
    Column("Lowest bankroll", "lowest_bankroll", ",.2f"),
    Column("Largest drawdown", "max_drawdown", ".1%"),
    Column("Closing-line value", "clv", "+.1%"),
    Column("The same, de-vigged", "clv_fair", "+.1%"),
    Column("Points better than the close", "clv_points", "+.2f"),
    Column("Return at flat stakes", "flat_roi", "+.1%"),
]


def backtested(test: "arpad.Backtest") -> tuple[list[Row], list[Column]]:
    return upright({"These stakes": test.summary, "Model alone": test.model_alone.summary}, _SUMMARY)


def why_passed(bets: "arpad.Bets") -> str:
    reasons = bets.passed["reason"].value_counts().sort("count", "reason", descending=[True, False]).rows()
    return "; ".join(f"{count:,} for {reason!r}" for reason, count in reasons)


def trust(weights: dict[str, tuple[float, int]], policy: "arpad.Policy") -> str:
    if policy.weight is not None:
        return f"Its weight against the market is fixed at {policy.weight:g}."
    return " ".join(
        f"On the {market}, {evidence:,} priced matches earn it a weight of {weight:.2f} against the market."
        if evidence
        else f"On the {market}, no earlier match has a price, so it gets a cautious weight of {weight:g}."
        for market, (weight, evidence) in weights.items()
    )


def outlook(advice: Advice) -> str:
    if not advice.fraction.any():
        return "No outcome has an edge, so stake nothing."
    return (
        f"If your chances are right, the bankroll grows by {advice.growth:.3%} each time, "
        f"and the risk that it ever halves is about {advice.risk_of_halving:.0%}."
    )
