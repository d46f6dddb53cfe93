"""Where things stand after some matches: all that a forecast, a leaderboard or a saved file needs."""

from dataclasses import dataclass, field
from math import isnan
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.compiler import Kernel
from arpad.engine.replay import bring_all
from arpad.engine.state import UNDATED, Array, Match, State, blank_state, resized
from arpad.errors import DataError
from arpad.matches.calendar import Calendar
from arpad.matches.market import column
from arpad.matches.table import SIDES, Matches, read_only
from arpad.models.model import Model
from arpad.ratings.directory import Directory
from arpad.reading.lists import read_initial

LOWEST_TAG = 100
"""A "rating" below this is on some other scale than Elo's."""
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
        """The day and season of the leaderboard."""
        return Match((0,), (0,), np.nan, day=self.model.listing_day(self.day), season=self.season)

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

    def brought_to(self, today: Match) -> tuple[State, Array]:
        """A copy of the state after the time until a day and season has passed, and the ratings then."""
        state, ratings = self.copy_of_state(), np.empty(len(self.competitors))
        bring_all.for_job(len(ratings))(self.model.rule(), state, today, ratings)
        return state, ratings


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
        model.seed(standing.state, codes, {each.name: each.to_numpy() for each in given})
    return standing


def start_at_tags(careers: Array, rows: pl.DataFrame, model: Model) -> None:
    """Newcomers start at the official rating of their first match, and count as established."""
    if {"home_rating", "away_rating"} & set(rows.columns):
        sides = tuple(read_only(rows[side].to_numpy()) for side in SIDES)
        tags = tuple(read_only(column(rows, f"{side}_rating")) for side in SIDES)
        _take_first_tags.for_job(len(rows))(careers, sides, tags, model.established, np.zeros(len(careers), bool))


@Kernel
def _take_first_tags(
    careers: Array, sides: tuple[Array, ...], tags: tuple[Array, ...], experience: int, seen: Array
) -> None:
    for row in range(len(sides[0])):
        for side in range(2):
            competitor = sides[side][row]
            if not seen[competitor]:
                seen[competitor], career = True, careers[competitor]
                if career["played"] == 0 and isnan(career["given"]) and tags[side][row] >= LOWEST_TAG:
                    career["given"], career["experience"] = tags[side][row], experience


def _entered(competitors: Directory, names: pl.Series) -> list[int]:
    codes = competitors.codes(names).to_list()
    return [competitors.add(name)[0] if code is None else code for name, code in zip(names, codes, strict=True)]
