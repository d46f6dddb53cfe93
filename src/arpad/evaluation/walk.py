"""The walk-forward: forecasts of played matches, each made by a model that was fitted only to earlier ones."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.races import replay_all
from arpad.engine.replay import Log, replay_by_day
from arpad.engine.state import Array, Columns, State, copies_of
from arpad.evaluation.periods import folds, rows_seen
from arpad.matches.table import Matches, columns_of, read_only
from arpad.models.fitting.abilities import OrderFree
from arpad.models.fitting.classes import classified
from arpad.models.fitting.logs import empty_log, forecast_columns, logged
from arpad.models.fitting.search import tuned
from arpad.models.fitting.start import before_any_match
from arpad.models.model import Model
from arpad.progress import track

SOLVED_GROWTH = 1.04
"""An order-free model is solved again each time the history has grown by this much."""


def walk_forward(model: Model, matches: Matches, start: int, initial: Any = None, by_day: bool = False) -> pl.DataFrame:
    """A row for each match from `start` on, with the forecast that was made before it.

    Each forecast knows every earlier row or, `by_day`, only the results that were in on the morning of its day, as a
    bettor's does. `initial` gives starting ratings.
    """
    rows, known, tables = classified(matches, model), matches.rows_known(), []
    for fitted, run in _fits(model, matches, start, initial):
        fit = before_any_match(fitted, matches, initial)
        if isinstance(fitted, OrderFree):  # It learns nothing on the way, so it is solved first.
            fit.solve(fitted, matches.played[: known[run.start]].drop("cluster", strict=False))
        state, columns, kept = fit.state, columns_of(rows[: run.stop]), np.arange(run.start, run.stop)
        logs = _by_day(fitted, state, columns, kept, known) if by_day else [logged(fitted, state, columns, True, kept)]
        tables += [pl.DataFrame(forecast_columns(fitted, log)) for log in logs]
    return pl.concat(tables)


def _fits(model: Model, matches: Matches, start: int, initial: Any) -> Iterator[tuple[Model, range]]:
    """The model to use on each run of rows from `start` on. Where a saved model has seen a run, it is tuned afresh."""
    if isinstance(model, OrderFree):
        runs = list(folds(matches, start, SOLVED_GROWTH))
        yield from ((model, rows) for rows in track(runs, "Walking forward", len(runs)))
        return
    seen = len(matches) if model.auto else rows_seen(model, matches)
    if start < seen:
        careers, latest = before_any_match(model, matches, initial).state.careers, None
        known = matches.rows_known()
        runs = [range(run.start, min(run.stop, seen)) for run in folds(matches, start) if run.start < seen]
        for rows in track(runs, "Walking forward", len(runs)):
            earlier = matches.first(known[rows.start] if matches.has("last_day") else rows.start)
            yield (latest := tuned(model, earlier, careers, latest)), rows
    if seen < len(matches):
        yield model, range(max(start, seen), len(matches))


def _by_day(model: Model, state: State, columns: Columns, kept: Array, known: Array) -> Iterator[Log]:
    """Forecasts each of the last rows, which are `kept`, from as many of the first results as `known` gives for it."""
    rule, count = model.rule(), len(columns.result)
    if columns.race.size:  # The loop for races cannot hold results back, so each day is forecast on a copy.
        mornings = np.unique([*known[kept], count])
        replay_all(rule, state, columns.between(0, mornings[0]))
        for first, stop in pairwise(mornings):
            day, morning = columns.between(first, stop), copies_of(state, np.arange(len(state.careers)))
            yield logged(model, morning, day, False, np.arange(max(first, kept[0]), stop) - first)
            replay_all(rule, state, day)
        return
    # Time cannot run back, so a result that comes in after later matches have begun takes the date of the last of them.
    last_begun = np.searchsorted(known[:count], np.arange(count), "right") - 1
    as_learned = columns._replace(day=read_only(columns.day[last_begun]), season=read_only(columns.season[last_begun]))
    replay_by_day.for_job(count)(rule, state, columns, as_learned, known, log := empty_log(model, columns, kept))
    yield log
