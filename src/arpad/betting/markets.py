"""What can be bet on in some matches, as arrays with a row per match and a column for home, draw and away."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from arpad.betting.policy import EXCHANGE_COMMISSION, Policy
from arpad.engine.state import Array
from arpad.matches.odds.notation import from_american
from arpad.matches.quotes import EXCHANGE, SOUND_BOOK, column, market_chances, quotes
from arpad.models.scorelines.distribution import Scorelines

USUAL_SPREAD_ODDS = from_american(-110)
OFFERS = ("odds_home", "odds_away", "spread")
COMMON_DRAWS = 0.02
TOO_GOOD = 1.3
"""An offer that pays this many times what the sharp price makes fair is taken for a mistake."""
DECIDED = np.array([1.0, 0.0, 1.0])


@dataclass(frozen=True)
class Market:
    name: str
    odds: Array
    """NaN where nothing is offered."""
    commission: Array
    sharp: Array
    model: Array
    """Both are chances given that the bet is not pushed."""
    push: Array
    objections: dict[str, Array]
    """Reasons to leave a match alone, each with the rows it holds for. The first that holds is the one given."""
    won: Array
    """The share of a stake that won, where the match is played; `returned` is the share given back."""
    returned: Array

    @property
    def is_sound(self) -> Array:
        return ~np.any(list(self.objections.values()), axis=0)

    def objecting(self, more: dict[str, Array]) -> "Market":
        return replace(self, objections=self.objections | more)


@dataclass(frozen=True)
class Draws:
    """Before each match, the shares of matches that ended level, and that were level until overtime."""

    final: Array
    broken: Array

    @classmethod
    def before(cls, played: pl.DataFrame, counts: Array) -> "Draws":
        """Among the first so many."""
        final = column(played, "result") == 0.5
        totals = (np.concatenate([[0], np.cumsum(each)]) for each in (final, _went_on(played) & ~final))
        return cls(*(each[counts] / np.maximum(counts, 1) for each in totals))


def markets(rows: pl.DataFrame, scorelines: Scorelines, draws: Draws, policy: Policy) -> list[Market]:
    found, forecasts = [], scorelines.forecasts
    if {"odds_home", "odds_away"} & set(rows.columns):
        found.append(_result_market(rows, forecasts, draws, policy))
    if "spread" in rows.columns:
        found.append(_spread_market(rows, scorelines, policy))
    thin = {f"a side has fewer than {policy.min_matches} matches": column(forecasts, "experience") < policy.min_matches}
    return [market.objecting(thin) for market in found]


def _result_market(rows: pl.DataFrame, forecasts: pl.DataFrame, draws: Draws, policy: Policy) -> Market:
    odds, sharp = quotes(rows, "odds"), market_chances(rows, ("sharp", "odds"), policy.devig)
    two_way = np.isnan(odds[:, 1]) & ((sharp[:, 1] == 0) | np.isnan(sharp[:, 1]) | policy.draw_no_bet)
    model = forecasts.select("p_home", "p_draw", "p_away").to_numpy()
    book = np.nansum(1 / odds, axis=1)
    complete = ~np.isnan(odds).any(axis=1) | two_way & ~np.isnan(odds[:, ::2]).any(axis=1)
    sharp, push = np.where(two_way[:, None], _given_no_push(sharp), sharp), np.where(two_way, model[:, 1], 0.0)
    unsound = (book > SOUND_BOOK[1]) | complete & (book < SOUND_BOOK[0])
    objections = {
        "no price": np.isnan(odds).all(axis=1),
        "a two-way price in a sport with draws": two_way & (draws.final > COMMON_DRAWS) & (not policy.draw_no_bet),
        "stray odds": unsound | (odds * sharp > TOO_GOOD).any(axis=1),
        "the prices do not make a whole market": np.isnan(sharp[:, 0]) | ~two_way & (sharp[:, 1] == 0),
    }
    # A three-way price is on normal time, and so is draw-no-bet. The model's winner is the one after any overtime.
    on_normal_time = ~two_way | policy.draw_no_bet & (draws.final > COMMON_DRAWS)
    result = np.where(on_normal_time & _went_on(rows), 0.5, column(rows, "result"))
    happened = (result[:, None] == [1.0, 0.5, 0.0]) * 1.0
    has_overtime = (draws.broken > COMMON_DRAWS) | (draws.final <= COMMON_DRAWS)
    model = np.where(has_overtime[:, None], _level(model, sharp), model)
    model = np.where(two_way[:, None], _given_no_push(model), model)
    is_exchange = rows.select(pl.coalesce("^odds_book$", pl.repeat("", pl.len())) == EXCHANGE).to_series().to_numpy()
    commission = np.where(is_exchange & (policy.commission is None), EXCHANGE_COMMISSION, policy.commission or 0.0)
    return Market("result", odds, commission, sharp, model, push, objections, happened, two_way * happened[:, 1])


def _went_on(rows: pl.DataFrame) -> Array:
    """To overtime or a shoot-out, as the results say or as a winner on level scores shows."""
    return (column(rows, "overtime") == 1) | (column(rows, "home_score") == column(rows, "away_score"))


def _level(model: Array, market: Array) -> Array:
    """With the market's chance of being level after normal time. Each side wins half of the overtimes."""
    overtime = np.clip(np.nan_to_num(market[:, 1] - model[:, 1]), 0, model[:, ::2].min(axis=1) * 1.5)
    return model + overtime[:, None] * [-0.5, 1, -0.5]


def _spread_market(rows: pl.DataFrame, scorelines: Scorelines, policy: Policy) -> Market:
    spread, odds = column(rows, "spread"), quotes(rows, "spread_odds")
    odds[np.isnan(odds).all(axis=1), ::2] = USUAL_SPREAD_ODDS
    odds[np.isnan(spread)] = np.nan
    sharp = market_chances(pl.DataFrame({"odds_home": odds[:, 0], "odds_away": odds[:, 2]}), ("odds",), policy.devig)
    model = scorelines.chances("handicap", spread)
    objections = {
        "no price": np.isnan(spread),
        "no scores to forecast a margin from": np.isnan(model[:, 0]),
        "the prices do not make a whole market": np.isnan(sharp[:, 0]),
    }
    # A quarter line is half a stake on each neighbouring line. A match without scores is void.
    quarter = np.where(spread % 0.5 == 0.25, 0.25, 0.0)
    covered_by = column(rows, "home_score") - column(rows, "away_score") + spread + np.array([-quarter, quarter])
    won = np.column_stack([(covered_by > 0).mean(axis=0), np.zeros(len(rows)), (covered_by < 0).mean(axis=0)])
    commission, returned = np.full(len(rows), policy.commission or 0.0), 1 - won.sum(axis=1)
    return Market("spread", odds, commission, sharp, _given_no_push(model), model[:, 1], objections, won, returned)


def _given_no_push(chances: Array) -> Array:
    decided = np.maximum(chances, 1e-12) * DECIDED
    return decided / decided.sum(axis=1, keepdims=True)
