"""Which outcomes have value, and what to stake on them in one day. `bet` and `backtest` both decide here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from arpad.betting import blend
from arpad.betting.kelly import Wager, after_commission, capped, growth, joint_stakes
from arpad.betting.markets import Market
from arpad.betting.policy import Policy
from arpad.engine.state import Array
from arpad.matches.quotes import OUTCOMES, column


@dataclass(frozen=True)
class Appraisal:
    market: Market
    policy: Policy
    weight: Array
    probability: Array
    """Of winning; a push is not counted."""
    edge: Array

    @cached_property
    def has_value(self) -> Array:
        """By match and outcome."""
        return (self.edge > self.policy.min_edge) & self.market.is_sound[:, None]

    def wager(self, row: int) -> Wager:
        backed = self.has_value[row]
        odds = after_commission(self.market.odds[row, backed], self.market.commission[row])
        return Wager(self.probability[row, backed], odds, self.market.push[row])


def appraise(market: Market, weighting: blend.Weighting, policy: Policy) -> Appraisal:
    count = len(market.odds)
    weight = np.broadcast_to(weighting.weight[:count] if policy.fixed_weight is None else policy.fixed_weight, count)
    probability = blend.blended(market, weight) * (1 - market.push[:, None])
    edge = probability * after_commission(market.odds, market.commission[:, None]) + market.push[:, None] - 1
    stray = blend.distance(market) > weighting.stray_beyond[:count]
    market = market.objecting({"the line is far from the model: bad data or missing news": stray})
    return Appraisal(market, policy, weight, probability, edge)


def stakes_by_day(appraisals: Sequence[Appraisal], days: Iterable[Array], policy: Policy) -> pl.DataFrame:
    """The bets, as shares of the bankroll on their day. `days` lists each day's rows."""
    found = []
    for day, rows in enumerate(days):
        # Bets on one match's result and on its spread win and lose together, so only the better is made.
        chosen = [(row, _better(appraisals, row)) for row in rows]
        full = joint_stakes([appraisals[market].wager(row) for row, market in chosen])
        shares = [capped(policy.fraction * each, policy.match_cap) for each in full]
        scale = min(1.0, policy.day_cap / max(sum(map(np.sum, shares)), 1e-300))
        for (row, market), each in zip(chosen, shares, strict=True):
            outcomes = np.flatnonzero(appraisals[market].has_value[row])
            found += [(day, row, market, *bet) for bet in zip(outcomes, scale * each, strict=True) if bet[1] > 0]
    kinds = dict.fromkeys(("day", "row", "which", "pick"), pl.Int64) | {"fraction": pl.Float64}
    return pl.DataFrame(found, kinds, orient="row")


def rows_with_value(appraisals: Sequence[Appraisal]) -> Array:
    return np.flatnonzero(np.any([each.has_value.any(axis=1) for each in appraisals], axis=0))


def described(
    bets: pl.DataFrame, appraisals: Sequence[Appraisal], rows: pl.DataFrame, named: pl.DataFrame
) -> pl.DataFrame:
    """Each bet with everything that explains it."""
    row, which, pick = (bets[name].to_numpy() for name in ("row", "which", "pick"))

    def of(by_outcome: Sequence[Array]) -> Array:
        return np.array(by_outcome)[which, row, pick]

    push = np.array([each.market.push for each in appraisals])[which, row]
    market = pl.Series([each.market.name for each in appraisals]).gather(which)
    probability = of([each.probability for each in appraisals])
    sharp_book = rows[row].get_column("sharp_book", default=pl.lit("sharp"))
    is_assumed = pl.Series(np.isnan(column(rows, "spread_odds_home", "spread_odds_away")[row])) & (market == "spread")
    is_sharp = pl.Series(~np.isnan(column(rows, "sharp_home")[row])) & (market == "result")
    return named[row].select(
        "home",
        "away",
        outcome=pl.Series(OUTCOMES).gather(pick),
        market=market,
        odds=of([each.market.odds for each in appraisals]),
        probability=probability,
        edge=of([each.edge for each in appraisals]),
        fraction=bets["fraction"],
        date="date",
        spread=pl.when(market == "spread").then(pl.Series(column(rows, "spread")[row])),
        model_probability=of([each.market.model for each in appraisals]) * (1 - push),
        market_probability=of([each.market.sharp for each in appraisals]) * (1 - push),
        push_probability=push,
        fair_odds=(1 - push) / probability,
        weight=np.array([each.weight for each in appraisals])[which, row],
        sharp_book=pl.when(is_sharp)
        .then(sharp_book)
        .when(is_assumed)
        .then(pl.lit("assumed -110"))
        .otherwise(pl.lit("the offer")),
        commission=np.array([each.market.commission for each in appraisals])[which, row],
        **named[row].select(r"^(home|away)_\d+$").to_dict(),
    )


def _better(appraisals: Sequence[Appraisal], row: int) -> int:
    valued = [index for index, each in enumerate(appraisals) if each.has_value[row].any()]

    def gain(index: int) -> float:
        wager = appraisals[index].wager(row)
        return growth([wager], [wager.stakes()])

    return valued[0] if len(valued) == 1 else max(valued, key=gain)
