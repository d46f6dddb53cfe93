"""How a bet ends. The ledger, the backtest and the stakes all go by `decided`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.matches.markets import settled
from arpad.matches.quotes import column

NORMAL_TIME, OVERTIME, DRAW_NO_BET = "normal time", "overtime", "draw no bet"
"""A bet's terms. A result that includes overtime is two-way, and a tie returns the stake."""
STATUSES = {1.0: "won", 0.5: "half-won", 0.0: "push", -0.5: "half-lost", -1.0: "lost"}
VOID = "void"
COMMON_DRAWS = 0.02


class Endings(NamedTuple):
    home_score: Array
    away_score: Array
    result: Array
    """After any overtime and shoot-out."""
    overtime: Array

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Endings":
        scores = column(rows, "home_score"), column(rows, "away_score")
        return cls(*scores, column(rows, "shootout", "result"), column(rows, "overtime") == 1)

    @property
    def went_on(self) -> Array:
        """As the results say, or as a winner on level scores shows."""
        return self.overtime | (self.home_score == self.away_score)


@dataclass(frozen=True)
class Draws:
    """Before each match, the shares of matches that ended level, and that were level until overtime."""

    final: Array
    broken: Array

    @classmethod
    def before(cls, played: pl.DataFrame, counts: Array) -> "Draws":
        """Among the first so many."""
        final = column(played, "result") == 0.5
        totals = (np.concatenate([[0], np.cumsum(each)]) for each in (final, Endings.of(played).went_on & ~final))
        return cls(*(each[counts] / np.maximum(counts, 1) for each in totals))

    @property
    def are_common(self) -> Array:
        return self.final > COMMON_DRAWS

    @property
    def are_played_off(self) -> Array:
        return (self.broken > COMMON_DRAWS) | ~self.are_common


def usual_terms(market: Array, is_two_way: Array, draws_are_common: Array) -> pl.Series:
    """A three-way price is on normal time, and so is every bet in a sport with draws."""
    two_way = np.where(draws_are_common, 2, 1)
    places = np.where(market == "result", two_way * is_two_way, np.where(draws_are_common, 0, 1))
    return pl.Series("terms", [NORMAL_TIME, OVERTIME, DRAW_NO_BET]).gather(places)


def decided(bets: pl.DataFrame, endings: Endings, which: Array | None = None) -> Array:
    """The share of each stake that wins, or if negative that loses. NaN where the ending does not say.

    `bets` have a `market`, `outcome`, `line` and `terms`. `which` names the bet for each ending; by default, in turn.
    """
    which = np.arange(len(bets)) if which is None else which
    key = ["market", "outcome", "terms"]
    kinds = bets.select(key).unique(maintain_order=True)
    numbers = bets.join(kinds.with_row_index("kind"), on=key, maintain_order="left")["kind"].to_numpy()[which]
    lines, shares = column(bets, "line"), np.empty(len(which))
    for number, (market, outcome, terms) in enumerate(kinds.rows()):
        at = np.flatnonzero(numbers == number)
        home, away, result, overtime = ending = Endings(*(each[at] for each in endings))
        if terms != OVERTIME:  # All that is known of the score after normal time is that it was level.
            result, unknown = np.where(ending.went_on, 0.5, result), overtime & (home + away != 0)
            home, away = (np.where(unknown, 0.0 if market == "handicap" else np.nan, each) for each in (home, away))
        share = settled(market, outcome, lines[which[at]], home, away, result)
        if market == "result" and terms != NORMAL_TIME and outcome != "draw":
            share = np.where(result == 0.5, 0.0, share)
        shares[at] = np.where(np.isnan(result if market == "result" else home + away), np.nan, share)
    return shares


def gain(shares: Array, net_odds: Array) -> Array:
    """On a unit stake, at odds from which commission has been taken. A void bet gains nothing."""
    return np.nan_to_num(np.where(shares > 0, shares * (net_odds - 1), shares))


def statuses(shares: Array) -> pl.Series:
    return pl.Series("status", [STATUSES.get(share, VOID) for share in shares.tolist()], pl.String)
