"""Dates as day numbers, and the season that a date or a label belongs to."""

import datetime as dt
import re
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_high
from typing import Any

from arpad.engine.state import UNDATED
from arpad.errors import DataError

EPOCH = dt.date(1970, 1, 1).toordinal()
YEAR = 365.25
SEASON_BREAK = 30
"""The days without a match after which a new season may have begun, and how early it may begin."""

DateLike = dt.date | str


def as_date(value: DateLike) -> dt.date:
    if isinstance(value, dt.date) and value == value:  # pandas' missing date is a date, but not equal to itself.
        return value.date() if isinstance(value, dt.datetime) else value
    try:
        return dt.datetime.fromisoformat(str(value).strip()).date()
    except ValueError:
        raise DataError(f"{value!r} is not a date. Write it as YYYY-MM-DD.") from None


def day_of(date: DateLike) -> int:
    return as_date(date).toordinal() - EPOCH


def date_of(day: int) -> dt.date | None:
    return None if day == UNDATED else dt.date.fromordinal(day + EPOCH)


def month_and_day(season_start: str) -> tuple[int, int]:
    try:
        date = dt.datetime.strptime(f"2000-{season_start}", "%Y-%m-%d")
    except ValueError:
        raise DataError(f"The season start {season_start!r} is not a month and day. Write it as MM-DD.") from None
    return date.month, date.day


@dataclass
class Calendar:
    """The seasons in order. A season is known by its place in these lists."""

    labels: list[str] = field(default_factory=list)
    first_days: list[int] = field(default_factory=list)
    season_start: str | None = None
    """The month and day on which each season starts, if that is known."""

    def label_on(self, day: int) -> str | None:
        date = date_of(day)
        if date is None or self.season_start is None:
            return None
        return str(date.year - ((date.month, date.day) < month_and_day(self.season_start)))

    def season_of(self, label: str | None, day: int, current: int, last_played: int) -> int:
        """The season of the next match. It never goes back, and a label that is not known is the next one.

        Without a label, it goes by the season start, by the fixtures or, after a break, by the seasons' usual length.
        """
        if label in self.labels[current:]:
            return self.labels.index(str(label), current)
        if not self.labels:
            return current
        if label is not None:
            repeats_yearly = not any(map(str.isdigit, label))  # Spring, Autumn, Spring
            return current + (label not in self.labels or repeats_yearly)
        if UNDATED in (day, last_played) or day <= last_played:
            return current
        if self.season_start is not None:
            return current + (self.label_on(day) != self.label_on(last_played))
        while current + 1 < len(self.labels) and UNDATED < self.first_days[current + 1] <= day:
            current += 1
        recent = [first for first in self.first_days[max(0, current - 4) : current + 1] if first != UNDATED]
        if not recent or current + 1 < len(self.labels) or day - last_played <= SEASON_BREAK:
            return current
        length = max(median_high([later - earlier for earlier, later in pairwise(recent)] or [YEAR]), 1)
        due = (day - recent[-1] + SEASON_BREAK * min(length / YEAR, 1)) // length
        return current + int(due - max(last_played - recent[-1], 0) // length)

    def enter(self, label: str | None, day: int, current: int, last_played: int) -> int:
        """As `season_of`, and a season that is new is added."""
        season = self.season_of(label, day, current, last_played)
        label = label or (self.label_on(day) if season >= len(self.labels) else None)
        if label is None and self.labels:
            self.labels = self.labels_through(season)
            self.first_days += [day] * (len(self.labels) - len(self.first_days))
        elif label and self.labels[season : season + 1] != [label] and (season > current or not self.labels):
            self.labels.insert(season, label)
            self.first_days.insert(season, day)
        return season

    def labels_through(self, season: int) -> list[str]:
        """Those that are not known yet are numbered on from the last."""
        labels = list(self.labels)
        while len(labels) <= season:
            labels.append(re.sub(r"\d+", lambda digits: f"{int(digits[0]) + 1:0{len(digits[0])}}", labels[-1]))
        return labels


def is_far_ahead(day: Any, latest: Any) -> Any:
    """Over a year past both today and the `latest` other result, so that its year must be a slip."""
    return (day > latest + 366) & (day > day_of(dt.date.today()) + 366)
