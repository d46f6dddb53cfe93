"""A model and some matches, ready to be scored under many values of its parameters."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from arpad.engine.arithmetic import LANES
from arpad.engine.races import room_for
from arpad.engine.state import Array, Columns, State, aligned_zeros
from arpad.errors import ModelError
from arpad.models.fitting.abilities import Tunable


@dataclass(frozen=True)
class Trial:
    model: Tunable
    """With every term that will be varied switched on."""
    columns: Columns
    start: State
    """As it is before the first match."""
    ends: Array
    """Where each stretch of matches ends."""
    scored: Array
    """Which matches count. All are rated."""
    price_weight: float = 0.0
    precision: str = "float64"
    """Of the rule's numbers. Single precision is twice as fast. The losses are added up in double either way."""

    def losses(self, varied: Mapping[str, Array]) -> Array:
        """The summed log loss of each stretch (rows) under each set of values (columns)."""
        from numba import config

        from arpad.engine.scoring import Scoring, fields_of, score_lanes, score_races

        if config.DISABLE_JIT:
            raise ModelError(
                "Tuning is thousands of times slower without the compiler. Unset NUMBA_DISABLE_JIT, or choose a model "
                "that is not tuned on the spot, such as adaptive."
            )
        count, width = max(map(len, varied.values()), default=1), LANES[self.precision]
        template, fields = self.model.rule(), fields_of(self.model.rule(**varied))
        values: Array = np.empty((len(fields), -(-count // width) * width), self.precision)
        for row, field in zip(values, fields, strict=True):
            row[:count] = field
            row[count:] = row[0]
        careers, own, shared = self.start
        state = State(
            aligned_zeros(careers.shape, careers.dtype),
            *(aligned_zeros((*each.shape, width), self.precision) for each in (own, shared)),
        )
        scored = np.array(self.scored)
        losses = np.zeros((values.shape[1] // width, len(self.ends), width))
        for block, totals in enumerate(losses):
            state.careers[:], state.shared[:] = careers, shared[:, None]
            if block or own.any():
                state.own[:] = own[..., None]
            lanes = values[:, block * width :][:, :width].copy()
            given = Scoring(template, lanes, state, self.columns, self.ends, scored)
            if self.columns.race.size:
                score_races(given, room_for(self.columns, width, precision=self.precision), totals)
            else:
                score_lanes(given, self.price_weight, totals)
        return np.fmin(np.hstack(list(losses))[:, :count], np.inf)  # A loss that is NaN counts as the worst.
