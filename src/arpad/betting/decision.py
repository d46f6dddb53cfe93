"""Which outcomes have value, at which book, and what to stake on them. `bet` and `backtest` both decide here."""

import numpy as np
import polars as pl

from arpad.betting import blend
from arpad.betting.boards import BET, outcomes
from arpad.betting.growth import Gambles, best_stakes
from arpad.betting.kelly import after_commission
from arpad.betting.markets import Markets
from arpad.betting.policy import Policy
from arpad.betting.related import states_of
from arpad.betting.settlement import gain
from arpad.engine.state import Array
from arpad.matches.markets import MARKETS
from arpad.matches.odds.books import NO_BOOKMAKERS
from arpad.models.scorelines.distribution import Scorelines

FAR = "the line is far from the model: bad data or missing news"
OF_THE_MODEL = ("the model", "no scores", "fewer than", "whole market")
MOST_BETS = 8
"""On one match. Those with the largest edges are kept."""
SMALLEST = 1e-6


def best_prices(markets: Markets, weighting: blend.Weighting, policy: Policy, every_match: bool = True) -> pl.DataFrame:
    """For each outcome on offer, the book that pays most after commission, its `edge`, and any `objection`.

    Unless `every_match` is wanted, those with no value anywhere are left out.
    """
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
    edge = probability * net_odds + push - 1
    if not every_match:
        row = markets.row[board]
        kept = np.isin(row, row[(edge > policy.min_edge) & (first[board] == len(objections))], kind="table")
        board, pick, push, odds, probability, net_odds, edge = (
            each[kept] for each in (board, pick, push, odds, probability, net_odds, edge)
        )
    about = markets.about[board]
    prices = about.with_columns(
        outcomes(about["market"], pick, about["score"]),
        odds=odds,
        net_odds=net_odds,
        probability=probability,
        edge=edge,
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
    order = "row", pl.col("market").cast(pl.Enum(list(MARKETS))), "line", "score", "pick"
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
    placed = bets.with_columns(
        row="first_row", match=pl.col("first_row").rle_id(), slot=pl.int_range(pl.len()).over("first_row")
    )
    full = best_stakes(_gambles(placed, scorelines))[placed["match"].to_numpy(), placed["slot"].to_numpy()]
    bets = bets.with_columns(fraction=policy.fraction * full)
    bets = capped(capped(bets, "fraction", "first_row", policy.match_cap), "fraction", "day", policy.day_cap)
    return bets.filter(pl.col("fraction") > SMALLEST)


def capped(bets: pl.DataFrame, amount: str, within: str, cap: float | pl.Expr) -> pl.DataFrame:
    """Scaled so that no group's total is above its cap."""
    groups = np.unique(bets[within].to_numpy(), return_inverse=True)[1]
    totals = pl.Series(np.bincount(groups, bets[amount].to_numpy())[groups] + 1e-300)
    return bets.with_columns(pl.col(amount) * (cap / pl.lit(totals)).clip(0, 1))


def _gambles(bets: pl.DataFrame, scorelines: Scorelines) -> Gambles:
    """The outcomes of one market exclude each other. Anything more needs the scorelines."""
    match, slot, chance, push = (bets[name].to_numpy() for name in ("match", "slot", "probability", "push_probability"))
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in BET) & (pl.col("slot") > 0)
    needs_scores = bets.select((differs | (pl.col("line") % 0.5 == 0.25)).fill_null(False)).to_series().to_numpy()
    firsts, is_related = np.flatnonzero(slot == 0), np.bincount(match, needs_scores) > 0
    odds = np.zeros((len(firsts), slot.max() + 1))
    odds[match, slot] = bets["net_odds"].to_numpy()
    plain, wins = np.flatnonzero(~is_related), np.flatnonzero(~is_related[match])
    lost = np.maximum(1 - push[firsts] - np.bincount(match, chance), 0)
    ways = [
        (match[wins], chance[wins], odds[match[wins]] * np.eye(len(odds.T))[slot[wins]]),
        (plain, push[firsts[plain]], odds[plain] > 0),
        (plain, lost[plain], 0 * odds[plain]),
    ]
    if is_related.any():
        related = bets.filter(is_related[match]).sort("row", maintain_order=True)
        target = pl.col("probability") / (1 - pl.col("push_probability"))
        states = states_of(related.with_columns(target=target), scorelines)
        of = related["match"].to_numpy()[np.searchsorted(related["row"].to_numpy(), states.row)]
        shares = np.pad(states.shares, ((0, 0), (0, len(odds.T) - len(states.shares.T))))
        ways.append(
            (of, states.chance, (1 + gain(np.maximum(shares, 0), np.maximum(-shares, 0), odds[of])) * (odds[of] > 0))
        )
    of, chances, returns = (np.concatenate(each) for each in zip(*ways, strict=True))
    order = np.argsort(of, kind="stable")
    return Gambles(of[order], chances[order], returns[order], np.bincount(match), bets["day"].to_numpy()[firsts])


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
