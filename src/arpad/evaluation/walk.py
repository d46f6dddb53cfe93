"""Forecasts of played matches, each made by a model that was fitted only to earlier ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.replay import Log
from arpad.engine.state import Array, State
from arpad.evaluation.periods import folds, rows_seen
from arpad.matches.table import Matches, columns_of
from arpad.models.fitting.classes import classified
from arpad.models.fitting.fit import before_any_match
from arpad.models.fitting.logs import forecast_columns, logged
from arpad.models.fitting.search import tuned
from arpad.models.model import Model
from arpad.progress import track

SOLVED_GROWTH = 1.04
"""An order-free model is solved again each time the history has grown by this much."""
CHANCES = ("p_home", "p_draw", "p_away")


def fits(model: Model, matches: Matches, start: int, initial: Any) -> Iterator[tuple[Model, range]]:
    """The model to use on each run of rows from `start` on. Where a saved model has seen a run, it is fitted afresh."""
    if model.is_order_free:
        runs = list(folds(matches, start, SOLVED_GROWTH))
        yield from ((model, rows) for rows in track(runs, "Walking forward", len(runs)))
        return
    seen = len(matches) if model.auto else rows_seen(model, matches)
    if start < seen:
        careers, latest = before_any_match(model, matches, initial).state.careers, None
        known = matches.rows_known()
        runs = [range(run.start, min(run.stop, seen)) for run in folds(matches, start) if run.start < seen]
        for rows in track(runs, "Walking forward", len(runs)):
            latest = tuned(
                model, matches.first(known[rows.start] if matches.has("last_day") else rows.start), careers, latest
            )
            yield latest, rows
    if seen < len(matches):
        yield model, range(max(start, seen), len(matches))


def start_of(model: Model, matches: Matches, run: range, initial: Any) -> State:
    """What a replay starts from. An order-free model learns nothing on the way, so it is solved first."""
    fit = before_any_match(model, matches, initial)
    if model.is_order_free:
        fit.solve(matches.played[: matches.rows_known()[run.start]].drop("cluster", strict=False))
    return fit.state


def walk_forecasts(model: Model, matches: Matches, start: int, initial: Any = None) -> pl.DataFrame:
    """The forecast of each match from `start` on."""
    return pl.concat(pl.DataFrame(forecast_columns(*each)) for each in _logs(model, matches, start, initial))


def walk_forward(model: Model, matches: Matches, start: int, initial: Any = None) -> Array:
    """Home, draw and away, for each match from `start` on."""
    places = [model.shape.forecast.index(name) for name in CHANCES]
    return np.vstack([log.forecasts[places].T for _, log in _logs(model, matches, start, initial)])


def _logs(model: Model, matches: Matches, start: int, initial: Any) -> Iterator[tuple[Model, Log]]:
    for fixed, rows in fits(model, matches, start, initial):
        state, columns = start_of(fixed, matches, rows, initial), columns_of(classified(matches, fixed)[: rows.stop])
        yield fixed, logged(fixed, state, columns, True, np.arange(rows.start, rows.stop))
