"""`arpad.bet`: the value bets among some fixtures."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from arpad.betting import blend, decision
from arpad.betting.markets import markets
from arpad.betting.past import OFFERS, relive
from arpad.betting.policy import Policy, check_bankroll
from arpad.betting.views import BETS
from arpad.engine.state import UNDATED, Array
from arpad.errors import DataError, counted
from arpad.matches.quotes import column, with_offers_from
from arpad.matches.table import columns_of, seats
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.model import Model
from arpad.ratings.forecasts import forecast
from arpad.ratings.ratings import Ratings, rate
from arpad.reading.read import read
from arpad.tables import Tabular, View

logger = logging.getLogger("arpad")

HORIZON_DAYS = 31
"""Fixtures this long after the first one with a price are left until more is known."""


@dataclass(frozen=True, repr=False)
class Bets(Tabular):
    model: Model
    bankroll: float
    policy: Policy
    weights: dict[str, tuple[float, int]]
    """For each market, the model's weight and the number of earlier priced matches behind it."""
    passed: pl.DataFrame
    """Each fixture without a bet, and the `reason`."""
    _table: pl.DataFrame

    def view(self) -> View:
        count, total = counted(self._table.height, "bet"), self._table["stake"].sum()
        return View(f"{count}, staking {total:,.2f} of {self.bankroll:,.2f}.", self._table, BETS)

    def with_bankroll(self, bankroll: float) -> "Bets":
        check_bankroll(bankroll)
        return replace(
            self, bankroll=bankroll, _table=self._table.with_columns(pl.col("stake") * (bankroll / self.bankroll))
        )

    def table(self) -> pl.DataFrame:
        return self._table


def bet(
    results: Any,
    fixtures: Any = None,
    *,
    bankroll: float,
    model: ModelLike = "auto",
    policy: Policy | None = None,
    initial: Any = None,
    **reading: Any,
) -> Bets:
    """Stakes on `fixtures`, or on the results' own fixtures, wherever the blend of model and market sees value."""
    check_bankroll(bankroll)
    chosen, matches = catalogue.model(model), read(results, **reading)
    return value_bets(rate(matches, chosen, initial=initial), chosen, fixtures, bankroll, policy or Policy(), initial)


def value_bets(ratings: Ratings, model: Model, fixtures: Any, bankroll: float, policy: Policy, initial: Any) -> Bets:
    """`ratings` come from `rate` under `model`."""
    matches, rows = ratings.matches, ratings.coded(fixtures)
    assert matches is not None
    if np.isnan(column(rows, *OFFERS)).all():
        raise DataError(
            "No fixture has a price. Give odds_home, odds_draw and odds_away, or spread, or use --fixtures."
        )
    # Where the history has only closing prices, those are what the model has to prove itself against.
    history = matches.played if any(map(matches.has, OFFERS)) else with_offers_from(matches.played, "close")
    past = relive(model, matches, history, policy, initial)
    trusts = {} if past is None else past.latest_trusts()
    if model.fitted_through and matches.last_date and model.fitted_through > matches.last_date:
        logger.warning(f"{model.label} was tuned through {model.fitted_through}, so it has hindsight up to then.")
    forecasts = forecast(ratings.fit, rows)
    draw_share = np.full(len(rows), (column(matches.played, "result") == 0.5).sum() / max(len(matches), 1))
    appraisals, weights, days = [], {}, columns_of(rows).day
    untimely = _untimely(rows, days, ratings.fit.day)
    for market in markets(rows, forecasts, draw_share, policy):
        trust = trusts.get(market.name) or blend.Trust.untested(trusts.values())
        reasons = decision.objections(market, forecasts["experience"].to_numpy(), policy) | untimely
        appraisals.append(decision.appraise(market, trust, reasons, policy))
        weights[market.name] = float(appraisals[-1].weight[0]), int(trust.evidence[0])
    valued = decision.rows_with_value(appraisals)
    bets = decision.stakes_by_day(appraisals, [valued[days[valued] == day] for day in np.unique(days[valued])], policy)
    # All are placed now, so a later day has only what the earlier ones leave.
    left = np.cumprod(np.concatenate([[1], 1 - np.bincount(bets["day"].to_numpy(), bets["fraction"].to_numpy())]))
    table = decision.described(bets, appraisals, rows, forecasts)
    table.insert_column(
        table.get_column_index("fraction"), (bankroll * table["fraction"] * left[bets["day"].to_numpy()]).alias("stake")
    )
    return Bets(ratings.model, bankroll, policy, weights, _passed(appraisals, forecasts, bets["row"]), table)


def _untimely(rows: pl.DataFrame, days: Array, latest: int) -> dict[str, Array]:
    priced = ~np.isnan(column(rows, *OFFERS))
    first_day = days[priced & (days >= latest)].min(initial=-UNDATED)
    meeting = pl.DataFrame(
        {"day": days, "priced": priced, "who": rows.select(pl.concat_list(seats(rows)).list.sort()).to_series()}
    )
    return {
        "it is dated before the latest result": (days != UNDATED) & (days < latest),
        "too far ahead": days > first_day + HORIZON_DAYS,
        "it is listed twice": ~meeting.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy(),
    }


def _passed(appraisals: list[decision.Appraisal], forecasts: pl.DataFrame, backed: pl.Series) -> pl.DataFrame:
    reasons = np.full(len(forecasts), "no price", dtype=object)
    for each in reversed(appraisals):
        why = np.select(list(each.objections.values()), list(each.objections), "no edge above the minimum")
        why = np.where(each.has_value.any(axis=1), "the limits leave no stake", why)
        reasons = np.where(why == "no price", reasons, why)
    best_edge = np.fmax.reduce(np.hstack([each.edge for each in appraisals]), axis=1)
    passed = forecasts.select(
        "date", r"^(home|away)(_\d+)?$", reason=pl.Series(reasons, dtype=pl.String), best_edge=best_edge
    )
    return passed.fill_nan(None).filter(~pl.int_range(pl.len()).is_in(backed.implode()))
