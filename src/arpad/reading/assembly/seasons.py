"""The season that each match falls in."""

import polars as pl

from arpad.errors import DataError, option
from arpad.matches.calendar import Calendar, month_and_day
from arpad.matches.seasons import numbered_seasons


def with_seasons(rows: pl.DataFrame, calendar: Calendar, season_start: str | None) -> pl.DataFrame:
    """Numbers the seasons in the order they begin, and adds them to the calendar.

    A late match of an old season counts in the current one.
    """
    if season_start is not None:
        if "date" not in rows.columns:
            raise DataError(f"{option('season_start')} needs dates, and the matches have none.", option="season_start")
        month, day = month_and_day(season_start)
        date = pl.col("date").dt
        early = date.month().cast(pl.Int32) * 100 + date.day() < month * 100 + day
        rows = rows.with_columns(season=date.year() - early.cast(pl.Int32))
    return numbered_seasons(rows, calendar, max(len(calendar.labels) - 1, 0))
