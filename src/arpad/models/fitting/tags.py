"""Starts newcomers at the official ratings that their matches are tagged with."""

from math import isnan
from typing import Annotated

import numpy as np
import polars as pl

from arpad.engine.compiler import Kernel
from arpad.engine.state import Array, Columns, inside, sides_at
from arpad.matches.quotes import column
from arpad.matches.table import SIDES, columns_of, read_only, seats
from arpad.models.fitting.learner import Learner

LOWEST_TAG = 100
"""A "rating" below this is on some other scale than Elo's."""
ByCompetitor = Annotated[Array, "competitors"]
Tags = Annotated[tuple[Array, Array], "matches"]


def has_tags(rows: pl.DataFrame, model: Learner) -> bool:
    return model.uses.rating_tags and not {"home_rating", "away_rating"}.isdisjoint(rows.columns)


def start_at_tags(careers: Array, rows: pl.DataFrame, model: Learner) -> None:
    """Newcomers start at the official rating of their first match, and count as established."""
    if has_tags(rows, model):
        home, away = (read_only(column(rows, f"{side}_rating")) for side in SIDES)
        # An entrant in a race has no away side. Listed again in its place, they are passed over as seen.
        sides = rows[seats(rows)].with_columns(pl.col("away").fill_null(pl.col("home")))
        columns, seen = columns_of(sides), np.zeros(len(careers), bool)
        _take_first_tags.for_job(len(rows))(careers, columns, (home, away), model.established, seen)


@Kernel
def _take_first_tags(careers: ByCompetitor, columns: Columns, tags: Tags, experience: int, seen: ByCompetitor) -> None:
    """A team's rating says nothing of any one member."""
    for row in range(len(columns.home)):
        for side, competitors in enumerate(sides_at(columns, row)):
            for competitor in competitors:
                if not seen[inside(competitor, len(seen))]:
                    seen[competitor], career, tag = True, careers[competitor], tags[side][row]
                    if len(competitors) == 1 and career["played"] == 0 and isnan(career["given"]) and tag >= LOWEST_TAG:
                        career["given"], career["experience"] = tag, experience
