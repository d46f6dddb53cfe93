"""The played matches as a bettor met them: forecast on the morning of their day, by fits to earlier days."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from arpad.betting import blend
from arpad.betting.markets import OFFERS, Draws, Market, markets
from arpad.betting.policy import Policy
from arpad.engine.replay import replay_by_day
from arpad.engine.state import Array
from arpad.evaluation.leaks import is_too_good
from arpad.evaluation.walk import fits, start_of
from arpad.matches.quotes import column
from arpad.matches.table import Matches, columns_of, read_only
from arpad.models.fitting.classes import classified
from arpad.models.fitting.logs import empty_log, forecast_columns
from arpad.models.model import Model
from arpad.models.scorelines.distribution import Scorelines

WARM_UP = 30
"""A count, and not a share, so that later matches change no earlier stake."""
LEAK = "the model's record is too good to be true"


@dataclass(frozen=True)
class TrackRecord:
    first: int
    """The first row that is forecast. The arrays start from it."""
    day_starts: Array
    markets: list[Market]
    weightings: list[blend.Weighting]
    has_leak: bool
    """Then no match of it is bet on."""

    def latest(self) -> dict[str, blend.Weighting]:
        """For each market that some match has tested."""
        both = zip(self.markets, self.weightings, strict=True)
        return {market.name: weighting.latest() for market, weighting in both if weighting.evidence[-1]}


def track_record(
    model: Model, matches: Matches, rows: pl.DataFrame, policy: Policy, initial: Any
) -> TrackRecord | None:
    """`rows` are the played matches, with the offers to consider. None if no match after the warm-up has one."""
    day_starts = matches.rows_known()
    priced = np.flatnonzero(~np.isnan(column(rows, *OFFERS)) & (day_starts >= WARM_UP))
    if not len(priced):
        return None
    first = int(day_starts[priced[0]])
    forecasts = pl.concat(
        _forecasts(fixed, matches, run, day_starts, initial) for fixed, run in fits(model, matches, first, initial)
    )
    scorelines = Scorelines.in_turn(forecasts, matches.played, np.arange(first, len(rows)), day_starts[first:])
    found = markets(rows[first:], scorelines, Draws.before(rows, day_starts[first:]), policy)
    starts = np.maximum(day_starts[first:] - first, 0)
    weightings, has_leak = [blend.fit_weighting(market, starts) for market in found], any(map(_is_too_good, found))
    found = [market.objecting({LEAK: np.full(len(starts), has_leak)}) for market in found]
    return TrackRecord(first, starts, found, weightings, has_leak)


def _is_too_good(market: Market) -> bool:
    settled = market.is_sound & (market.returned == 0)
    return is_too_good(market.model[settled], market.sharp[settled], market.won[settled])


def _forecasts(model: Model, matches: Matches, run: range, known: Array, initial: Any) -> pl.DataFrame:
    columns = columns_of(classified(matches, model)[: run.stop])
    log = empty_log(model, columns, np.arange(run.start, run.stop))
    # Time cannot run back, so a result that comes in after later matches have begun takes the date of the last of them.
    last_begun = np.searchsorted(known[: run.stop], np.arange(run.stop), "right") - 1
    as_learned = columns._replace(day=read_only(columns.day[last_begun]), season=read_only(columns.season[last_begun]))
    state = start_of(model, matches, run, initial)
    replay_by_day.for_job(run.stop)(model.rule(), state, columns, as_learned, known, log)
    return pl.DataFrame(forecast_columns(model, log))
