"""The played matches as a bettor met them: forecast on the morning of their day, by fits to earlier days."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from arpad.betting import blend
from arpad.betting.markets import OFFERS, Market, markets
from arpad.betting.policy import Policy
from arpad.engine.replay import replay_by_day
from arpad.engine.state import Array
from arpad.evaluation.walk import fits
from arpad.matches.quotes import column
from arpad.matches.table import Matches, columns_of
from arpad.models.fitting.classes import classified
from arpad.models.fitting.fit import before_any_match
from arpad.models.fitting.logs import empty_log, forecast_columns
from arpad.models.model import Model

WARM_UP = 30
"""A count, and not a share, so that later matches change no earlier stake."""


@dataclass(frozen=True)
class TrackRecord:
    first: int
    """The first row that is forecast. The arrays start from it."""
    day_starts: Array
    markets: list[Market]
    weightings: list[blend.Weighting]

    def latest(self) -> dict[str, blend.Weighting]:
        """For each market that some match has tested."""
        both = zip(self.markets, self.weightings, strict=True)
        return {market.name: weighting.latest() for market, weighting in both if weighting.evidence[-1]}


def track_record(
    model: Model, matches: Matches, rows: pl.DataFrame, policy: Policy, initial: Any
) -> TrackRecord | None:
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
    starts = day_starts[first:] - first
    return TrackRecord(first, starts, found, [blend.fit_weighting(market, starts) for market in found])


def _forecasts(model: Model, matches: Matches, run: range, initial: Any) -> pl.DataFrame:
    columns = columns_of(classified(matches, model)[: run.stop])
    log = empty_log(model, columns, np.arange(run.start, run.stop))
    replay_by_day.for_job(run.stop)(model.rule(), before_any_match(model, matches, initial).state, columns, log)
    return pl.DataFrame(forecast_columns(model, log))
