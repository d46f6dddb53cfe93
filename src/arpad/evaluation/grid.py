"""Every combination of some values."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice, product
from numbers import Real
from typing import Any

import numpy as np

from arpad.engine.arithmetic import LANES
from arpad.engine.state import Array
from arpad.engine.workers import cores, in_parallel
from arpad.errors import ModelError
from arpad.models.fitting.trial import Trial
from arpad.models.model import Model
from arpad.models.parameters import Parameter
from arpad.progress import track

POINT_LIMIT = 2_000_000
WORK_PER_TASK = 50_000_000
"""Matches times points: enough to dwarf a task's overhead, and little enough for Ctrl-C to be quick."""

Axis = str | float | Iterable[Any]


@dataclass(frozen=True)
class Grid:
    axes: dict[str, Array]
    """Those of numbers, which share a pass."""
    words: dict[str, list[Any]]

    @classmethod
    def of(cls, given: Mapping[str, Axis], model: Model) -> "Grid":
        model.check_names(given)
        described = model.described().items()
        words = {name: _words(name, given[name], each) for name, each in described if each.choices and name in given}
        grid = cls({name: _values(name, axis) for name, axis in given.items() if name not in words}, words)
        if len(grid) * len(grid.choices()) > POINT_LIMIT:
            raise ModelError(f"The grid has {len(grid):,} points; the limit is {POINT_LIMIT:,}. Take larger steps.")
        for name, values in grid.axes.items():
            model.described()[name].checked(name, float(values.min()))
        refusals = []
        for choice in grid.choices():  # A number may have an effect beside only some of the words.
            try:
                model.changed(**choice, **grid.highest())
            except ModelError as refusal:
                refusals.append(refusal)
        if len(refusals) == len(grid.choices()):
            raise refusals[0]
        return grid

    def __len__(self) -> int:
        return min(math.prod(map(len, self.axes.values())), 2**62)

    def choices(self) -> list[dict[str, Any]]:
        """Every combination of the words."""
        return [dict(zip(self.words, each, strict=True)) for each in product(*self.words.values())]

    def highest(self) -> dict[str, Any]:
        """These switch on every term that is varied."""
        return {name: float(values.max()) for name, values in self.axes.items()}

    def points(self, indices: Any) -> dict[str, Array]:
        places = np.unravel_index(indices, [len(values) for values in self.axes.values()]) if self.axes else ()
        return {name: values[place] for (name, values), place in zip(self.axes.items(), places, strict=True)}

    def edges(self, model: Model) -> list[str]:
        """The parameters whose best value is the grid's last, with room beyond it."""
        described = model.described()
        return [
            name
            for name, values in self.axes.items()
            if len(values) > 1
            and getattr(model, name) in {values.min(), values.max()} - {described[name].low, described[name].high}
        ]

    def losses(self, trial: Trial, client: Any = None) -> Array:
        width, matches = LANES[trial.precision], max(int(trial.ends[-1]), 1)
        size = width * max(1, min(WORK_PER_TASK // (width * matches), len(self) // (8 * width * cores()), 256))
        tasks = [range(start, min(start + size, len(self))) for start in range(0, len(self), size)]
        return np.hstack(list(track(in_parallel(_score, (trial, self), tasks, client), "Trying the grid", len(tasks))))


def _score(shared: tuple[Trial, Grid], points: range) -> Array:
    trial, grid = shared
    return trial.losses(grid.points(np.asarray(points)))


def _words(name: str, axis: Axis, parameter: Parameter) -> list[Any]:
    listed: Any = axis.split(",") if isinstance(axis, str) else axis if isinstance(axis, Iterable) else [axis]
    spelt = {str(choice).lower(): choice for choice in parameter.choices}
    words = [parameter.checked(name, spelt.get(str(each).strip().lower(), each)) for each in listed]
    if not words:
        raise ModelError(f"The grid for {name} is empty.")
    return list(dict.fromkeys(words))


def _values(name: str, axis: Axis) -> Array:
    """`10:60:5` runs from 10 to 60, both included. `10,20,40` lists the values."""
    try:
        if isinstance(axis, str) and ":" in axis:
            start, stop, step = map(float, axis.split(":") if axis.count(":") > 1 else [*axis.split(":"), "1"])
            count = math.floor((stop - start) / step + 1e-9) + 1
            values = np.round(start + step * np.arange(min(count, POINT_LIMIT + 1)), 12)
        else:
            listed: Any = axis.split(",") if isinstance(axis, str) else [axis] if isinstance(axis, Real) else axis
            values = np.array(list(islice(listed, POINT_LIMIT + 1)), dtype=float)
    except (ValueError, TypeError, ArithmeticError):
        values = np.array([])
    if values.ndim != 1 or not len(values) or not np.isfinite(values).all():
        raise ModelError(f"The grid for {name} is {axis!r}. Give numbers, as FROM:TO:STEP or as A,B,C.")
    if len(values) > POINT_LIMIT:
        raise ModelError(f"The grid for {name} has more than the limit of {POINT_LIMIT:,} points. Take larger steps.")
    return values
