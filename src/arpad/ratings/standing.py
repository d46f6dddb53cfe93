"""Where things stand after some matches: all that a forecast, a leaderboard or a saved file needs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.state import UNDATED, Match, State, blank_state, resized
from arpad.errors import DataError
from arpad.matches.calendar import Calendar
from arpad.matches.table import SIDES, Matches
from arpad.models.model import Model
from arpad.ratings.directory import Directory
from arpad.reading.lists import read_initial

NUMBER_LIMIT = 250_000_000
"""The most numbers that a model may keep, over all competitors and contexts."""


@dataclass
class Standing:
    model: Model
    competitors: Directory
    contexts: Directory
    state: State
    """It may have spare rows, for competitors yet to come."""
    calendar: Calendar = field(default_factory=Calendar)
    has_home_side: bool = True
    day: int = UNDATED
    season: int = 0

    @property
    def today(self) -> Match:
        return Match((0,), (0,), np.nan, day=self.day, season=self.season)

    def own_width(self) -> int:
        width = self.model.own_width(len(self.contexts))
        if width * len(self.competitors) > NUMBER_LIMIT:
            raise DataError(
                f"{len(self.competitors):,} competitors in {len(self.contexts):,} contexts need more than the limit "
                f"of {NUMBER_LIMIT:,} numbers. Use fewer contexts."
            )
        return width

    def copy_of_state(self) -> State:
        return resized(self.state, len(self.competitors), self.own_width())


def before_any_match(model: Model, matches: Matches | None, initial: Any = None) -> Standing:
    """Everyone in `matches` and in `initial`, with any starting ratings that are given."""
    standing = Standing(model, Directory([]), Directory([], kind="context"), blank_state(0, 0, model.shared_width))
    if matches is not None:
        standing.competitors = Directory(matches.names, matches.ids)
        standing.contexts = Directory(matches.contexts, kind="context")
        calendar = matches.calendar
        standing.calendar = Calendar(list(calendar.labels), list(calendar.first_days), calendar.season_start)
        standing.has_home_side = matches.has_home_side
    given = None if initial is None else read_initial(initial)
    codes = [] if given is None else _entered(standing.competitors, given["name"])
    standing.state = standing.copy_of_state()
    careers = standing.state.careers
    if matches is not None and model.uses("rating_tags"):
        start_at_tags(careers, matches.played, model)
    if given is not None:
        careers["given"][codes] = given["rating"].to_numpy()
        careers["experience"][codes] = given["matches"].fill_null(model.established).to_numpy()
    return standing


def start_at_tags(careers: Any, rows: pl.DataFrame, model: Model) -> None:
    """Newcomers start at the official rating of their first match, and count as established."""
    none = pl.lit(None, pl.Float64)
    tags = [
        rows.select(code=side, rating=f"{side}_rating" if f"{side}_rating" in rows.columns else none).with_row_index()
        for side in SIDES
    ]
    first = pl.concat(tags).group_by("code").agg(pl.col("rating").get(pl.col("index").arg_min())).drop_nulls()
    codes, ratings = first["code"].to_numpy(), first["rating"].to_numpy()
    new = (careers["played"][codes] == 0) & np.isnan(careers["given"][codes])
    careers["given"][codes[new]], careers["experience"][codes[new]] = ratings[new], model.established


def _entered(competitors: Directory, names: pl.Series) -> list[int]:
    codes = competitors.codes(names).to_list()
    return [competitors.add(name)[0] if code is None else code for name, code in zip(names, codes, strict=True)]
