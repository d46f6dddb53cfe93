"""The season that each match falls in."""

import numpy as np
import polars as pl

from arpad.engine.state import UNDATED
from arpad.errors import DataError, option
from arpad.matches.calendar import Calendar, month_and_day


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
    earlier = len(calendar.labels)
    if "season" not in rows.columns or rows["season"].null_count() == rows.height:
        return rows.with_columns(season=pl.lit(earlier - 1, pl.Int32)) if earlier else rows.drop("season", strict=False)
    label, current = pl.col("value"), calendar.labels[-1] if earlier else None
    runs = rows["season"].forward_fill().rle().struct.unnest()
    runs = runs.with_columns(label.cast(pl.String), row=pl.col("len").cum_sum() - pl.col("len"))
    runs = runs.with_columns(label.fill_null(current or label.backward_fill()))
    is_new = label.is_first_distinct() & ~label.is_in(calendar.labels)
    comes_round = ~label.str.contains(r"\d") & label.ne_missing(label.shift(fill_value=current))
    begins = runs.filter(is_new | comes_round)  # Spring, Autumn, Spring
    lengths = np.diff([0, *begins["row"], rows.height])
    days = rows["date"].gather(begins["row"]).cast(pl.Int32) if "date" in rows.columns else [None] * len(begins)
    calendar.labels += begins["value"].to_list()
    calendar.first_days += [UNDATED if day is None else day for day in days]
    return rows.with_columns(season=np.arange(earlier - 1, len(calendar.labels), dtype=np.int32).repeat(lengths))
