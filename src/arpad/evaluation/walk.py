"""Forecasts of played matches, each made by a model that was fitted only to earlier ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from arpad.engine.state import Array
from arpad.evaluation.periods import folds, rows_seen
from arpad.matches.table import Matches, columns_of
from arpad.models.fitting.classes import classified
from arpad.models.fitting.fit import before_any_match
from arpad.models.fitting.logs import logged
from arpad.models.fitting.search import tuned
from arpad.models.model import Model
from arpad.progress import track

CHANCES = ("p_home", "p_draw", "p_away")


def fits(model: Model, matches: Matches, start: int, initial: Any) -> Iterator[tuple[Model, range]]:
    """The model to use on each run of rows from `start` on. Where a saved model has seen a run, it is fitted afresh."""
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


def walk_forward(model: Model, matches: Matches, start: int, initial: Any = None) -> Array:
    """Home, draw and away, for each match from `start` on."""
    parts = []
    for fixed, rows in fits(model, matches, start, initial):
        state = before_any_match(fixed, matches, initial).state
        log = logged(
            fixed, state, columns_of(classified(matches, fixed)[: rows.stop]), True, np.arange(rows.start, rows.stop)
        )
        parts.append(log.forecasts[[fixed.shape.forecast.index(name) for name in CHANCES]].T)
    return np.vstack(parts)
