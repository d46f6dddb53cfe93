"""Adds one race at a time."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import polars as pl

from arpad.engine.state import NO_CONTEXT, NOBODY, Array
from arpad.matches.calendar import date_of
from arpad.options.keywords import documented
from arpad.ratings import races
from arpad.ratings.details import RaceDetails, Side
from arpad.ratings.live.recording import Recorder, check_name


class RaceRecorder(Recorder):
    """The part of `Ratings` that records one race at a time."""

    @documented
    def record_race(
        self,
        order: Sequence[Side],
        places: Sequence[float | None] | None = None,
        *,
        features: Mapping[str, Sequence[Any]] | None = None,
        id: object = None,
        **details: Unpack[RaceDetails],
    ) -> dict[str, float]:
        """Add a race, with its entrants from first to last. Returns each competitor's change.

        For ties, give each entrant's place; None is one who did not finish. `features` has a value for each entrant, as
        in `{"team": [...], "grid": [...]}`.
        """
        with self._lock:
            sides = races.sides_in(self._fit, order)
            marks = races.marks_of(places, len(sides))
            races.refuse_details(**{name: value for name, value in details.items() if name not in races.DETAILS})
            if len(sides) == 2:
                result = float(marks[0] < marks[1]) + 0.5 * (marks[0] == marks[1])
                return self.record(*sides, result=result, id=id, neutral=True, **details)
            return self._record_entries(sides, marks, features or {}, id, details)

    def _record_entries(
        self, sides: list[Sequence[Any]], marks: Array, features: Mapping[str, Any], id: object, details: RaceDetails
    ) -> dict[str, float]:
        fit, said, order = self._fit, self._checked(details, (), ()), np.argsort(marks, kind="stable")
        for name in (name for side in sides for name in side):
            check_name(name)
        sides, marks = [sides[place] for place in order], marks[order]
        placed = [
            (sorted(map(fit.competitors.key, side)), mark) for side, mark in zip(sides, marks.tolist(), strict=True)
        ]
        told, journal = f"race {zlib.crc32(repr(placed).encode())}", self._basis.journal()
        if id is not None and str(id) in journal.ids:
            return self._retried(str(id), told, "another race or match")
        trial = races.entries(fit, [[NOBODY % 2**32]] * len(sides), marks, features, order)
        fit.terms.given(fit.classified(trial))  # Nothing changes until all is known to be sound.
        teams = [[fit.competitors.find(name) or self._create(name) for name in side] for side in sides]
        row = self._enter(said, 0, 0)[1]
        rows = races.entries(fit, [[code for code, _ in side] for side in teams], marks, features, order).with_columns(
            date=pl.lit(date_of(row["day"]), pl.Date),
            weight=row["weight"],
            season=pl.lit(row["season"], pl.Int32),
            context=pl.lit(None if row["context"] == NO_CONTEXT else row["context"], pl.Int32),
        )
        fit.play(rows)
        self._last = None, None, None
        self._basis.note(rows, ids=[None if id is None else str(id)] * rows.height)
        changes = {name: float(fit.state.careers["change"][code]) for side in teams for code, name in side}
        if id is not None:
            journal.remember(str(id), told, dict(changes), len(fit.competitors))
        return changes
