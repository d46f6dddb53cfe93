"""Chooses a model's parameters for some matches, and marks it with how far they went."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from arpad.engine.races import replay_all
from arpad.engine.state import Array, State
from arpad.matches.table import Matches
from arpad.models.fitting.abilities import Tunable
from arpad.models.fitting.classes import engine_columns
from arpad.models.fitting.descent import descend
from arpad.models.fitting.learner import Learner
from arpad.models.fitting.terms import Terms
from arpad.models.fitting.trial import Trial

MOST_STRETCHES = 2048
LONG_HISTORY, SAMPLE_SHARE = 100_000, 8
"""A search of more matches starts from a fit to the first eighth."""
TOLERANCE, POLISHED, ROUGHLY_POLISHED = 3e-6, 1e-5, 1e-4
"""In log loss per match: from the defaults, from an earlier fit, and from one in a long history."""
Kind = TypeVar("Kind", bound=Learner)


def tuned(model: Kind, matches: Matches, careers: Array, start: Kind | None = None) -> Kind:
    """The model with each parameter tuned that the matches can inform, unless it was set by hand.

    `careers` holds any starting ratings. `start` is an earlier fit, which only saves steps.
    """
    if not isinstance(model, Tunable):
        return fitted(model, {}, matches)
    search = model.search(columns := engine_columns(matches, model))
    spans, settled, assumed = (_unpinned(model, each) for each in (search.spans, search.settled, search.assumed))
    suited = dataclasses.replace(model, **settled)
    if not spans or not matches.scored.any():
        return fitted(suited, assumed, matches)
    tolerance = ROUGHLY_POLISHED if len(matches) > LONG_HISTORY else TOLERANCE if start is None else POLISHED
    if start is None and len(matches) > LONG_HISTORY:
        start = tuned(model, matches.first(matches.start_of(len(matches) // SAMPLE_SHARE)), careers)
    first = matches.start_of(max(len(matches) - search.window, 0))
    ends = np.unique(np.linspace(0, len(matches) - first, MOST_STRETCHES + 1).round().astype(np.int64))[1:]
    ends = np.unique([*(matches.start_of(first + end) - first for end in ends), 0])[1:] if matches.has_races else ends
    switched_on = dataclasses.replace(suited, **{name: span.high for name, span in spans.items()})
    state = starting_state(switched_on, careers, matches)
    if first:  # Matches before the window are replayed under one set of values.
        replay_all((start or suited).rule(), state, columns.between(0, first))
    latest, weights = columns.between(first, len(matches)), np.exp(search.recency * (ends / ends[-1] - 1))
    trial = Trial(switched_on, latest, state, ends, matches.scored[first:], search.price_weight, "float32")
    found = descend(trial, spans, weights, start, tolerance)
    taken = {name: value for name, value in found.items() if value < search.only_below.get(name, np.inf)}
    return fitted(suited, assumed | taken, matches)


def _unpinned(model: Learner, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in model.pinned}


def starting_state(model: Learner, careers: Array, matches: Matches) -> State:
    """Return a model's blank state for some matches, with the starting ratings that are in `careers`."""
    state = model.shape.blank(len(careers), len(matches.contexts), len(Terms.of(matches.played)))
    state.careers[:] = careers
    return state


def fitted(model: Kind, values: dict[str, Any], matches: Matches) -> Kind:
    """The model with these `values`, marked as having seen the matches.

    An earlier fit's mark still counts, since the parameters that were not tuned again come from it.
    """
    dates = [date for date in (model.fitted_through, matches.last_date) if date]
    return dataclasses.replace(
        model,
        **values,
        name=model.name and (model.name if model.auto else f"{model.name}, tuned"),
        auto=False,
        fitted_through=max(dates, default=None),
        fitted_matches=max(model.fitted_matches, 0 if matches.last_date else len(matches)),
    )
