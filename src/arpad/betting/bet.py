"""`arpad.bet`: the value bets among some fixtures."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from arpad.betting import blend, decision
from arpad.betting.markets import OFFERS, Draws, markets
from arpad.betting.policy import Policy, check_bankroll
from arpad.betting.track_record import LEAK, track_record
from arpad.engine.state import UNDATED, Array
from arpad.errors import DataError, counted, option
from arpad.evaluation import leaks
from arpad.matches.quotes import column, with_offers_from
from arpad.matches.table import columns_of, seats
from arpad.models.catalogue import ModelLike
from arpad.models.model import Model
from arpad.ratings.forecasts import forecast
from arpad.ratings.rate import rated
from arpad.ratings.views import AWAY, DATE, HOME, side
from arpad.reading.fixtures import read_fixtures
from arpad.reading.project import STAKING, takes_project
from arpad.tables import TEAMMATES, Column, Row, Tabular, View

logger = logging.getLogger("arpad")

HORIZON_DAYS = 31
"""Fixtures this long after the first one with a price are left until more is known."""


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
PASSED = [DATE, HOME, AWAY, Column("Best edge", "best_edge", "+.1%"), Column("Why not", "reason")]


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

    def view(self, passed: bool = False) -> View:
        """Of the bets, or of the fixtures that were passed over."""
        count, total = counted(self._table.height, "bet"), self._table["stake"].sum()
        note = f"{count}, staking {total:,.2f} of {self.bankroll:,.2f}."
        if reasons := Counter(self.passed["reason"]).most_common():
            note += f" Passed over: {'; '.join(f'{times:,} for {reason!r}' for reason, times in reasons)}."
        note += f" The model {leaks.WARNING}" * (LEAK in self.passed["reason"])
        caption = f"Model: {self.model.label}. {self.policy.explained(self.weights, self._table)}"
        return View(caption, self.passed, PASSED, note) if passed else View(caption, self._table, BETS, note)

    def with_bankroll(self, bankroll: float) -> "Bets":
        check_bankroll(bankroll)
        stakes = pl.col("stake") * (bankroll / self.bankroll)
        return replace(self, bankroll=bankroll, _table=self._table.with_columns(stakes))


@takes_project(*STAKING)
def bet(
    results: Any,
    fixtures: Any = None,
    *,
    bankroll: float,
    model: ModelLike | None = None,
    policy: Policy | None = None,
    initial: Any = None,
    **options: Any,
) -> Bets:
    """Stakes on `fixtures`, or on the results' own fixtures, wherever the blend of model and market sees value.

    The model is by default `auto`. `options` are the fields of `Policy`, and what `read` takes.
    """
    check_bankroll(bankroll)
    policy = (policy or Policy()).taking(options)
    ratings = rated(results, model, initial, options, "auto")
    matches, model, rows = ratings.so_far(), ratings.given_model, ratings.coded(read_fixtures(fixtures, options))
    if np.isnan(column(rows, *OFFERS)).all():
        prices = "odds_home, odds_draw and odds_away, or spread"
        raise DataError(f"No fixture has a price. Give {prices}, or use {option('fixtures')}.", option="fixtures")
    forecasts, record = forecast(ratings.fit, rows), None
    draws = Draws(column(forecasts, "p_draw"), np.zeros(len(rows)))  # All that saved ratings remember.
    if matches is not None:
        # Where the history has only closing prices, those are what the model has to prove itself against.
        history = matches.played if any(map(matches.has, OFFERS)) else with_offers_from(matches.played, "close")
        record = track_record(model, matches, history, policy, ratings.initial)
        draws = Draws.before(history, np.full(len(rows), len(matches)))
        if model.fitted_through and matches.last_date and model.fitted_through > matches.last_date:
            logger.warning(f"{model.label} was tuned through {model.fitted_through}, so it has hindsight up to then.")
    tested = {} if record is None else record.latest()
    appraisals, weights, days = [], {}, columns_of(rows).day
    objections = {LEAK: np.full(len(rows), bool(record and record.has_leak))} | _untimely(rows, days, ratings.fit.day)
    for market in markets(rows, ratings.fit.scorelines(rows, forecasts), draws, policy):
        weighting = tested.get(market.name) or blend.Weighting.untested(tested.values())
        appraisals.append(decision.appraise(market.objecting(objections), weighting, policy))
        weights[market.name] = weighting.summary(policy)
    valued = decision.rows_with_value(appraisals)
    bets = decision.stakes_by_day(appraisals, [valued[days[valued] == day] for day in np.unique(days[valued])], policy)
    # All are placed now, so a later day has only what the earlier ones leave.
    left = np.cumprod(np.concatenate([[1], 1 - np.bincount(bets["day"].to_numpy(), bets["fraction"].to_numpy())]))
    table = decision.described(bets, appraisals, rows, forecasts)
    stakes = bankroll * table["fraction"] * left[bets["day"].to_numpy()]
    table.insert_column(table.get_column_index("fraction"), stakes.alias("stake"))
    return Bets(ratings.model, bankroll, policy, weights, _passed(appraisals, forecasts, bets["row"]), table)


def _untimely(rows: pl.DataFrame, days: Array, latest: int) -> dict[str, Array]:
    priced = ~np.isnan(column(rows, *OFFERS))
    first_day = days[priced & (days >= latest)].min(initial=-UNDATED)
    meeting = pl.struct(day=pl.Series(days), priced=pl.Series(priced), who=pl.concat_list(seats(rows)).list.sort())
    return {
        "it is dated before the latest result": (days != UNDATED) & (days < latest),
        "too far ahead": days > first_day + HORIZON_DAYS,
        "it is listed twice": ~rows.select(meeting.is_first_distinct()).to_series().to_numpy(),
    }


def _passed(appraisals: list[decision.Appraisal], forecasts: pl.DataFrame, backed: pl.Series) -> pl.DataFrame:
    reasons = np.full(len(forecasts), "no price", dtype=object)
    for each in reversed(appraisals):
        objections = each.market.objections
        why = np.select(list(objections.values()), list(objections), "no edge above the minimum")
        why = np.where(each.has_value.any(axis=1), "the limits leave no stake", why)
        reasons = np.where(why == "no price", reasons, why)
    best_edge = np.fmax.reduce(np.hstack([each.edge for each in appraisals]), axis=1)
    passed = forecasts.select("date", r"^(home|away)(_\d+)?$", reason=reasons.astype(str), best_edge=best_edge)
    return passed.fill_nan(None).filter(~pl.int_range(pl.len()).is_in(backed.implode()))
