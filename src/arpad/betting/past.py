"""The played matches as a bettor met them: forecast on the morning of their day, by fits to earlier days."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from arpad.betting import blend
from arpad.betting.decision import objections
from arpad.betting.markets import Market, markets
from arpad.betting.policy import Policy
from arpad.engine.replay import replay_by_day
from arpad.engine.state import Array
from arpad.evaluation.walk import fits
from arpad.matches.classes import classified
from arpad.matches.quotes import column
from arpad.matches.table import Matches, columns_of
from arpad.models.fitting.fit import before_any_match
from arpad.models.model import Model
from arpad.ratings.history import empty_log, forecast_columns

WARM_UP = 30
"""A count, and not a share, so that later matches change no earlier stake."""
OFFERS = ("odds_home", "odds_away", "spread")


@dataclass(frozen=True)
class Past:
    first: int
    """The first row that is forecast. The arrays start from it."""
    day_starts: Array
    markets: list[Market]
    objections: list[dict[str, Array]]
    trusts: list[blend.Trust]

    def latest_trusts(self) -> dict[str, blend.Trust]:
        """For each market that some match has tested."""
        latest = {market.name: trust.latest() for market, trust in zip(self.markets, self.trusts, strict=True)}
        return {name: trust for name, trust in latest.items() if trust.evidence[0]}


def relive(model: Model, matches: Matches, rows: pl.DataFrame, policy: Policy, initial: Any) -> Past | None:
    """`rows` are the played matches, with the offers to consider. None if no match after the warm-up has one."""
    dates = rows.get_column("date", default=None)
    day_starts = np.arange(len(rows)) if dates is None else dates.search_sorted(dates, "left").to_numpy().astype(int)
    priced = np.flatnonzero(~np.isnan(column(rows, *OFFERS)) & (day_starts >= WARM_UP))
    if not len(priced):
        return None
    first = int(day_starts[priced[0]])
    forecasts = pl.concat(
        _forecasts(fixed, matches, run, initial) for fixed, run in fits(model, matches, first, initial)
    )
    draws = np.concatenate([[0], np.cumsum(column(rows, "result") == 0.5)])
    found = markets(rows[first:], forecasts, draws[day_starts[first:]] / day_starts[first:], policy)
    reasons = [objections(market, forecasts["experience"].to_numpy(), policy) for market in found]
    starts = day_starts[first:] - first
    trusts = [
        blend.earned(market, ~np.any(list(why.values()), axis=0), starts)
        for market, why in zip(found, reasons, strict=True)
    ]
    return Past(first, starts, found, reasons, trusts)


def _forecasts(model: Model, matches: Matches, run: range, initial: Any) -> pl.DataFrame:
    columns = columns_of(classified(matches, model)[: run.stop])
    log = empty_log(model, columns, np.arange(run.start, run.stop))
    replay_by_day.for_job(run.stop)(model.rule(), before_any_match(model, matches, initial).state, columns, log)
    return pl.DataFrame(forecast_columns(model, log))
