"""Where things stand after some matches: all that a forecast, a leaderboard or a saved file needs."""

from dataclasses import dataclass, field
from math import isnan
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.compiler import Kernel
from arpad.engine.replay import bring_all, replay
from arpad.engine.state import UNDATED, Array, Columns, Match, State, blank_state, resized, sides_at
from arpad.errors import DataError
from arpad.matches.calendar import Calendar, day_of
from arpad.matches.classes import engine_columns
from arpad.matches.name_index import NameIndex
from arpad.matches.quotes import column
from arpad.matches.table import SIDES, Matches, columns_of, read_only, seats
from arpad.models.model import Model
from arpad.reading.lists import read_initial

LOWEST_TAG = 100
"""A "rating" below this is on some other scale than Elo's."""
NUMBER_LIMIT = 250_000_000
"""The most numbers that a model may keep, over all competitors and contexts."""


@dataclass
class Fit:
    model: Model
    competitors: NameIndex
    contexts: NameIndex
    state: State
    """It may have spare rows, for competitors yet to come."""
    calendar: Calendar = field(default_factory=Calendar)
    has_home_side: bool = True
    day: int = UNDATED
    season: int = 0
    has_lengths: bool = False
    """Results have come with a `best_of`, so each is a whole match of sets or games."""

    @property
    def today(self) -> Match:
        """The day and season of the leaderboard."""
        return Match((0,), (0,), np.nan, day=self.model.listing_day(self.day), season=self.season)

    def own_width(self, competitors: int | None = None) -> int:
        count, width = competitors or len(self.competitors), self.model.own_width(len(self.contexts))
        if width * count > NUMBER_LIMIT:
            raise DataError(
                f"{count:,} competitors in {len(self.contexts):,} contexts need more than the limit "
                f"of {NUMBER_LIMIT:,} numbers. Use fewer contexts."
            )
        return width

    def make_room(self, competitors: int) -> None:
        """For so many, in every context. Spare rows save copying at each newcomer."""
        rows, width = len(self.state.careers), self.own_width(competitors)
        if competitors > rows or width > self.state.own.shape[1]:
            self.state = resized(self.state, max(competitors, rows * 3 // 2) if competitors > rows else rows, width)

    def start_at(self, given: pl.DataFrame) -> None:
        """Takes what `read_initial` gives, and adds any names that are new."""
        known = zip(given["name"], self.competitors.codes(given["name"]), strict=True)
        codes = [self.competitors.add(name)[0] if code is None else code for name, code in known]
        self.make_room(len(self.competitors))
        self.seed(codes, given)

    def seed(self, codes: list[int], given: pl.DataFrame) -> None:
        self.state.careers["given"][codes] = given["rating"].to_numpy()
        self.state.careers["experience"][codes] = given["matches"].fill_null(self.model.established).to_numpy()
        self.model.seed(self.state, codes, {each.name: each.to_numpy() for each in given})

    def play(self, matches: Matches) -> None:
        """Learns matches that are in the fit's own codes."""
        replay.for_job(len(matches))(self.model.rule(), self.state, engine_columns(matches, self.model))
        self.has_lengths |= matches.has("best_of")
        if matches.has("date"):
            self.day = day_of(matches.played["date"][-1])
        if matches.has("season"):
            self.season = matches.played["season"][-1]

    def copy_of_state(self) -> State:
        return resized(self.state, len(self.competitors), self.own_width())

    def brought_to(self, today: Match) -> tuple[State, Array]:
        """A copy of the state after the time until a day and season has passed, and the ratings then."""
        state, ratings = self.copy_of_state(), np.empty(len(self.competitors))
        bring_all.for_job(len(ratings))(self.model.rule(), state, today, ratings)
        return state, ratings


def before_any_match(model: Model, matches: Matches | None, initial: Any = None) -> Fit:
    """Everyone in `matches` and in `initial`, with any starting ratings that are given."""
    fit = Fit(model, NameIndex([]), NameIndex([], kind="context"), blank_state(0, 0, model.shared_width))
    if matches is not None:
        fit.competitors = NameIndex(matches.names, matches.ids)
        fit.contexts = NameIndex(matches.contexts, kind="context")
        calendar = matches.calendar
        fit.calendar = Calendar(list(calendar.labels), list(calendar.first_days), calendar.season_start)
        fit.has_home_side = matches.has_home_side
    if initial is not None:
        fit.start_at(read_initial(initial))
    fit.make_room(len(fit.competitors))
    if matches is not None and model.uses("rating_tags"):
        start_at_tags(fit.state.careers, matches.played, model)
    return fit


def start_at_tags(careers: Array, rows: pl.DataFrame, model: Model) -> None:
    """Newcomers start at the official rating of their first match, and count as established."""
    if {"home_rating", "away_rating"} & set(rows.columns):
        tags = tuple(read_only(column(rows, f"{side}_rating")) for side in SIDES)
        columns, seen = columns_of(rows[seats(rows)].with_columns(result=pl.lit(np.nan))), np.zeros(len(careers), bool)
        _take_first_tags.for_job(len(rows))(careers, columns, tags, model.established, seen)


@Kernel
def _take_first_tags(careers: Array, columns: Columns, tags: tuple[Array, ...], experience: int, seen: Array) -> None:
    """A team's rating says nothing of any one member."""
    for row in range(len(columns.home)):
        for side, competitors in enumerate(sides_at(columns, row)):
            for competitor in competitors:
                if not seen[competitor]:
                    seen[competitor], career, tag = True, careers[competitor], tags[side][row]
                    if len(competitors) == 1 and career["played"] == 0 and isnan(career["given"]) and tag >= LOWEST_TAG:
                        career["given"], career["experience"] = tag, experience
