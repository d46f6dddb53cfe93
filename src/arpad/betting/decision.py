"""Which outcomes have value, at which book, and what to stake on them. `bet` and `backtest` both decide here."""

import numpy as np
import polars as pl

from arpad.betting import blend
from arpad.betting.boards import BET, outcomes
from arpad.betting.growth import Gamble, best_stakes
from arpad.betting.kelly import after_commission
from arpad.betting.markets import Markets
from arpad.betting.policy import Policy
from arpad.betting.related import states_of
from arpad.betting.settlement import gain
from arpad.engine.state import Array
from arpad.matches.markets import OUTCOMES
from arpad.matches.odds.books import NO_BOOKMAKERS
from arpad.models.scorelines.distribution import Scorelines

FAR = "the line is far from the model: bad data or missing news"
OF_THE_MODEL = ("the model", "no scores", "fewer than", "whole market")
MOST_BETS = 8
"""On one match. Those with the largest edges are kept."""
SMALLEST = 1e-6


def best_prices(markets: Markets, weighting: blend.Weighting, policy: Policy) -> pl.DataFrame:
    """For each outcome on offer, the book that pays most after commission, its `edge`, and any `objection`."""
    markets = markets[np.flatnonzero(markets.about["is_offer"].to_numpy())]
    places = blend.places(markets)
    weight = (
        weighting.weight[places] if policy.fixed_weight is None else np.full(len(markets.push), policy.fixed_weight)
    )
    objections = markets.objections | {FAR: blend.distance(markets) > weighting.stray_beyond[places]}
    first = np.argmax([*objections.values(), np.ones(len(weight), bool)], axis=0)
    # An arbitrage needs no model, so only what is wrong with the price or the fixture counts against one.
    is_real = ~np.any(
        [holds for why, holds in objections.items() if not any(each in why for each in OF_THE_MODEL)], axis=0
    )
    board, pick = np.nonzero(~np.isnan(markets.odds))
    push, odds = markets.push[board], markets.odds[board, pick]
    probability = blend.blended(markets, weight)[board, pick] * (1 - push)
    net_odds = after_commission(odds, markets.commission[board])
    about = markets.about[board]
    prices = about.with_columns(
        outcomes(about["market"], pick, about["score"]),
        odds=odds,
        net_odds=net_odds,
        probability=probability,
        edge=probability * net_odds + push - 1,
        model_probability=markets.model[board, pick] * (1 - push),
        market_probability=markets.sharp[board, pick] * (1 - push),
        push_probability=push,
        weight=weight[board],
        commission=markets.commission[board],
        objection=pl.Series([*objections, None], dtype=pl.String).gather(first[board]),
        pick=pick,
        is_real=pl.lit(is_real[board]) & ~pl.col("book").is_in(NO_BOOKMAKERS),
    ).fill_nan(None)
    ranked = prices.sort(
        pl.col("objection").is_not_null(),
        ~pl.col("is_real") & pl.col("objection").is_not_null(),
        -pl.col("net_odds"),
        maintain_order=True,
    )
    order = "row", pl.col("market").cast(pl.Enum(list(OUTCOMES))), "line", "score", "pick"
    return ranked.unique([*BET, "outcome"], keep="first", maintain_order=True).sort(*order, maintain_order=True)


def with_value(prices: pl.DataFrame, policy: Policy) -> pl.DataFrame:
    valued = prices.filter(pl.col("objection").is_null(), pl.col("edge") > policy.min_edge)
    return valued.filter(pl.col("edge").rank("ordinal", descending=True).over("first_row") <= MOST_BETS)


def staked(valued: pl.DataFrame, scorelines: Scorelines, days: Array, policy: Policy) -> pl.DataFrame:
    """Adds each bet's `day`, from `days`, which has one for each match, and its `fraction` of that day's bankroll."""
    bets = valued.with_columns(day=days[valued["row"].to_numpy()], fraction=0.0)
    bets = bets.sort("day", "row", maintain_order=True)
    if bets.is_empty():
        return bets
    gambles = _gambles(bets.sort("row", maintain_order=True).with_columns(row="first_row"), scorelines)
    by_day = (
        bets.group_by("day", maintain_order=True)
        .agg(pl.col("first_row").unique(maintain_order=True))["first_row"]
        .to_list()
    )
    full = best_stakes([[gambles[row] for row in rows] for rows in by_day])
    bets = bets.with_columns(fraction=policy.fraction * np.concatenate([each for day in full for each in day]))
    bets = capped(capped(bets, "fraction", "first_row", policy.match_cap), "fraction", "day", policy.day_cap)
    return bets.filter(pl.col("fraction") > SMALLEST)


def capped(bets: pl.DataFrame, amount: str, within: str, cap: float | pl.Expr) -> pl.DataFrame:
    """Scaled so that no group's total is above its cap."""
    groups = np.unique(bets[within].to_numpy(), return_inverse=True)[1]
    totals = pl.Series(np.bincount(groups, bets[amount].to_numpy())[groups] + 1e-300)
    return bets.with_columns(pl.col(amount) * (cap / pl.lit(totals)).clip(0, 1))


def _gambles(bets: pl.DataFrame, scorelines: Scorelines) -> dict[int, Gamble]:
    """The outcomes of one market exclude each other. Anything more needs the scorelines."""
    is_related = (pl.struct(BET).n_unique() > 1) | (pl.col("line") % 0.5 == 0.25).any()
    bets = bets.with_columns(is_related=is_related.over("row"))
    plain, related, gambles = bets.filter(~pl.col("is_related")), bets.filter("is_related"), {}
    chances, odds, push = (plain[name].to_numpy() for name in ("probability", "net_odds", "push_probability"))
    for row, at in _runs(plain["row"].to_numpy()):
        count, returned = at.stop - at.start, push[at.start]
        lost = max(1 - returned - chances[at].sum(), 0)
        gambles[row] = Gamble(np.append(chances[at], (returned, lost)), _PAYS[count] * odds[at] + _RETURNED[count])
    if related.height:
        target = pl.col("probability") / (1 - pl.col("push_probability"))
        states, odds = states_of(related.with_columns(target=target), scorelines), related["net_odds"].to_numpy()
        for (row, at), (_, ways) in zip(_runs(related["row"].to_numpy()), _runs(states.row), strict=True):
            gambles[row] = Gamble(states.chance[ways], 1 + gain(states.shares[ways, : at.stop - at.start], odds[at]))
    return gambles


_PAYS = [np.eye(count + 2, count) for count in range(MOST_BETS + 1)]
_RETURNED = [(np.arange(count + 2) == count)[:, None] for count in range(MOST_BETS + 1)]


def _runs(rows: Array) -> list[tuple[int, slice]]:
    values, starts, counts = (each.tolist() for each in np.unique(rows, return_index=True, return_counts=True))
    return [(row, slice(start, start + count)) for row, start, count in zip(values, starts, counts, strict=True)]


def described(bets: pl.DataFrame, named: pl.DataFrame, *more: str) -> pl.DataFrame:
    """Each bet with everything that explains it. `named` has a row for each match."""
    sides = named[bets["row"]].select(r"^(home|away)(_\d+)?$", date=pl.coalesce("^date$", pl.lit(None, pl.Date)))
    return bets.with_columns(
        *sides,
        spread=pl.when(market="handicap").then("line"),
        fair_odds=(1 - pl.col("push_probability")) / pl.col("probability"),
    ).select(
        "home", "away", "outcome", "market", "odds", "probability", "edge", *more, "date", "book", "line", "spread",
        "terms", "model_probability", "market_probability", "push_probability", "fair_odds", "weight", "sharp_book",
        "commission", r"^(home|away)_\d+$",
    )  # fmt: skip
