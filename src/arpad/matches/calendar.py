"""Dates as day numbers, and the season that a date or a label belongs to."""

import datetime as dt
from dataclasses import dataclass, field
from itertools import pairwise

from arpad.engine.state import UNDATED
from arpad.errors import DataError

EPOCH = dt.date(1970, 1, 1).toordinal()
YEAR = 365.25
SEASON_SLACK = 30
"""How many days before its usual date a season may start."""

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

    def season_named(self, label: str, current: int) -> int:
        """Seasons never go back, and a label that is not known is the next season."""
        if label in self.labels[current:]:
            return self.labels.index(label, current)
        repeats_yearly = not any(map(str.isdigit, label))  # Spring, Autumn, Spring
        return current if not self.labels or (label in self.labels and not repeats_yearly) else current + 1

    def season_on(self, day: int, current: int, last_played: int) -> int:
        """The season of a coming date: by the season start, by the fixtures, or by the rhythm of earlier seasons."""
        if not self.labels or UNDATED in (day, last_played) or day <= last_played:
            return current
        if self.season_start is not None:
            return current + int(self.label_on(day) or 0) - int(self.label_on(last_played) or 0)
        known = max(index for index, first in enumerate(self.first_days) if index <= current or UNDATED < first <= day)
        recent = [first for first in self.first_days[max(0, known - 4) : known + 1] if first != UNDATED]
        if not recent:
            return known
        gaps = sorted(later - earlier for earlier, later in pairwise(recent))
        length = max(gaps[len(gaps) // 2], 1) if gaps else YEAR
        return known + int((day - recent[-1] + min(SEASON_SLACK * length / YEAR, day - last_played - 1)) // length)

    def season_of_result(self, day: int, current: int) -> int:
        """For a result that names none: by the season start or the fixtures, and never by a guess."""
        if self.season_start is not None:
            return self.enter(str(self.label_on(day)), day, current)
        while current + 1 < len(self.labels) and UNDATED < self.first_days[current + 1] <= day:
            current += 1
        return current

    def enter(self, label: str, day: int, current: int) -> int:
        """The season of a new result, which is added if it is the first of its season."""
        season = self.season_named(label, current)
        if self.labels[season : season + 1] != [label] and (season > current or not self.labels):
            self.labels.insert(season, label)
            self.first_days.insert(season, day)
        return season
