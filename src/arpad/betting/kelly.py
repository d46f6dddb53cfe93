"""Kelly stakes: the shares of a bankroll that make it grow fastest in the long run."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict, Unpack

import numpy as np

from arpad.betting import growth
from arpad.engine.state import Array
from arpad.errors import ArpadError, option
from arpad.matches.odds.notation import as_chance, decimal_odds
from arpad.options.declaration import About, with_defaults
from arpad.options.shared import OddsFormat
from arpad.tables import Column, View

STAKES = [
    Column("Odds", "odds", ".3f"),
    Column("Chance", "probability", ".1%"),
    Column("Fair odds", lambda row: 1 / row["probability"] if row["probability"] else None, ".3f"),
    Column("Edge", "edge", "+.1%"),
    Column("Kelly", "fraction", ".2%"),
]


@dataclass(frozen=True)
class Wager:
    """Outcomes of one match that can be backed. In any other outcome the stakes are lost."""

    chances: Array
    odds: Array
    """After commission."""
    push: float = 0.0
    """The chance that the stakes are returned."""

    def stakes(self) -> Array:
        """Exactly, by the method of Smoczynski and Tomkins (2010)."""
        chances = self.chances / (1 - self.push)  # A push changes nothing, so only the other outcomes matter.
        reserve, won, covered = 1.0, 0.0, 0.0
        for outcome in np.argsort(-chances * self.odds):
            if chances[outcome] * self.odds[outcome] <= reserve * (1 + 1e-12):
                break
            won, covered = won + chances[outcome], covered + 1 / self.odds[outcome]
            reserve = max(1 - won, 0.0) / (1 - covered)
        stakes = chances - reserve / self.odds
        return np.where(stakes > 1e-12, stakes, 0.0)

    def gamble(self) -> growth.Gamble:
        count, lost = len(self.odds), max(1 - self.push - self.chances.sum(), 0.0)
        returns = np.vstack([np.diag(self.odds), np.ones(count), np.zeros(count)])
        return growth.Gamble(np.append(self.chances, [self.push, lost]), returns)


def after_commission(odds: Any, commission: Any) -> Any:
    return 1 + (odds - 1) * (1 - commission)


def joint_stakes(wagers: Sequence[Wager]) -> list[Array]:
    """For matches that are played at the same time. Together the stakes are less than the bankroll."""
    growth.check_size(len(wagers))
    stakes = [wager.stakes() for wager in wagers]
    backed = [index for index, each in enumerate(stakes) if each.any()]
    if len(backed) > 1:
        together = growth.best_stakes(growth.Gambles.at_once([wagers[at].gamble() for at in backed]), growth.FINE)
        for index, each in zip(backed, together, strict=True):
            stakes[index] = each[: len(stakes[index])]
    return stakes


@dataclass(frozen=True)
class Advice:
    """Kelly for a user's own probabilities."""

    rows: list[dict[str, float]]
    """Each outcome's `odds`, `probability`, `edge` and the `fraction` of the bankroll to stake.

    The outcomes are shown as 1, 2, 3 and so on, unless the rows give their own number as `outcome`.
    """
    growth: float
    """Of the logarithm of the bankroll, each time."""
    risk_of_halving: float
    """The chance of ever falling to half the bankroll, if such bets are repeated for ever."""
    warning: str

    def view(self) -> View:
        outlook = "No outcome has an edge, so stake nothing."
        if any(row["fraction"] for row in self.rows):
            outlook = f"If your chances are right, the bankroll grows by {self.growth:.3%} each time, "
            outlook += f"and the risk that it ever halves is about {self.risk_of_halving:.0%}."
        rows = [{"outcome": number} | row for number, row in enumerate(self.rows, 1)]
        return View(self.warning, rows, [Column("Outcome", "outcome", "d"), *STAKES], outlook)


class Terms(TypedDict, total=False):
    """The terms of the bets that `kelly` stakes."""

    odds_format: OddsFormat
    simultaneous: Annotated[bool, About("Each is a separate match, and all are played at once.")]
    fraction: Annotated[float, About("The share of full Kelly.", default=1.0)]
    cap: Annotated[float, About("The most on one match, as a share of the bankroll.", default=1.0)]
    commission: Annotated[float, About("The share of winnings that the book keeps.", default=0.0)]
    push: Annotated[float, About("The chance that the stake is returned.", default=0.0)]


def advise(probability: Any, odds: Any, **given: Unpack[Terms]) -> Advice:
    odds_format, simultaneous, fraction, cap, commission, push = with_defaults(given, Terms).values()
    chances, prices = (np.atleast_1d(np.asarray(each, dtype=object)) for each in (probability, odds))
    chances = np.array([as_chance(each) if isinstance(each, str) else each for each in chances], dtype=float)
    prices = np.array([decimal_odds(price, odds_format) for price in prices])
    for name, share in (("commission", commission), ("push", push)):
        if not 0 <= share < 1:
            raise ArpadError.invalid(name, share, "from 0 to below 1")
    for name, share in (*(("probability", each) for each in chances.tolist()), ("fraction", fraction), ("cap", cap)):
        if not 0 <= share <= 1:
            raise ArpadError.invalid(name, share, "from 0 to 1")
    if chances.shape != prices.shape or not len(prices):
        raise ArpadError(f"Give one price for each probability, not {len(prices)} for {chances.size}.")
    net = after_commission(prices, commission)
    groups = np.arange(len(net))[:, None] if simultaneous else [np.arange(len(net))]
    wagers = [Wager(chances[group], net[group], push) for group in groups]
    if any(wager.chances.sum() + push > 1 + 1e-9 for wager in wagers):
        apart = option("simultaneous", True)
        raise ArpadError(f"The chances in one match add up to more than 1. For separate matches, use {apart}.")
    full = joint_stakes(wagers)
    stakes = [capped(fraction * each, cap) for each in full]
    boldness = sum(map(np.sum, stakes)) / max(sum(map(np.sum, full)), growth.RESERVE)
    kept = [wager.chances[each > 0].sum() + push for wager, each in zip(wagers, stakes, strict=True) if each.any()]
    risk = 0.5 ** (2 / boldness - 1) if min(kept, default=1) < 1 - 1e-9 else 0.0
    table = np.column_stack([prices, chances, chances * net + push - 1, np.concatenate(stakes)])
    rows = [dict(zip(("odds", "probability", "edge", "fraction"), row, strict=True)) for row in table.tolist()]
    gained = growth.expected([wager.gamble() for wager in wagers], stakes)
    return Advice(rows, gained, risk, "" if simultaneous else under_round(prices.tolist()))


def under_round(odds: Sequence[float]) -> str:
    """What to say of one match's prices if they add up to under 100%, and otherwise nothing."""
    if len(odds) < 2 or (book := sum(1 / price for price in odds)) > 1 - 1e-9:
        return ""
    return (
        f"These prices add up to only {book:.2%}. Either an outcome is missing, such as the draw, and it loses every "
        "stake; or this is an arbitrage, which is rare and is usually a wrong or stale price."
    )


def kelly(
    probability: Annotated[Any, About("Your chance of each outcome: 0.55 or 55%.", "P...")],
    odds: Annotated[Any, About("The price of each: 2.1, 11/10 or +110.", "O...")],
    **terms: Unpack[Terms],
) -> Any:
    """The share of the bankroll to stake on one bet, on each outcome of one match, or on `simultaneous` matches."""
    advice = advise(probability, odds, **terms)
    stakes = np.array([row["fraction"] for row in advice.rows])
    if advice.warning and stakes.all() and not advice.risk_of_halving:
        logging.getLogger("arpad").warning(advice.warning)
    return stakes if np.ndim(probability) else float(stakes[0])


def capped(stakes: Array, cap: float) -> Array:
    return stakes * (cap / stakes.sum()) if stakes.sum() > cap else stakes
