"""The order in which matches are rated, and the seasons they fall in."""

import numpy as np
import polars as pl

from arpad.engine.state import UNDATED
from arpad.errors import DataError
from arpad.matches.calendar import Calendar, month_and_day
from arpad.reading import values

_FINAL = 1000.0
_KNOCKOUT = {
    r"^(q|qualif\w*)\s*\d?$|^er$|prelim": -1.0,
    r"^rr$|robin|group": _FINAL - 4,
    r"^qf|quarter|1/4": _FINAL - 2,
    r"^sf|semi|1/2": _FINAL - 1,
    r"^br$|bronze|(third|3rd).place": _FINAL - 0.5,
    r"^f$|^(the |grand )?finals?$": _FINAL,
}
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}


def counts_down(rounds: pl.Series) -> bool:
    """`R16` is the last sixteen, unless there is an `R1` or an `R3`."""
    lettered = rounds.str.extract(r"^r([0-9]+)$").cast(pl.Float64)
    return (lettered.log(2) % 1 == 0).all() and (lettered > 1).all() and (lettered >= 16).any()


def round_numbers(distinct: pl.Series) -> pl.Series:
    """A number that grows through an event."""
    said = values.words(distinct)
    number = said.str.replace_many(_ORDINALS).str.extract(r"(\d+)").cast(pl.Float64, strict=False)
    left = said.str.contains(r"round of|last \d" + (r"|^r\d+$" if counts_down(said) else ""))
    stage = [pl.when(said.str.contains(pattern)).then(rank) for pattern, rank in _KNOCKOUT.items()]
    stage[0] = pl.when(said.str.contains(next(iter(_KNOCKOUT)))).then(number.fill_null(0) - 100)
    return pl.select(
        pl.coalesce(*stage, pl.when(left).then(_FINAL + 1 - number.log(2) - (number > 8)), number)
    ).to_series()


def newest_first(rows: pl.DataFrame) -> bool:
    if "date" not in rows.columns or rows["date"].is_sorted():
        return False
    steps = rows["date"].drop_nulls().to_physical().diff()
    return bool((steps < 0).sum() > 4 * (steps > 0).sum())


def in_rating_order(rows: pl.DataFrame) -> pl.DataFrame:
    """A stable sort by date and then, within each event, by round. Undated rows keep the file's order."""
    when = next((name for name in ("date", "sequence") if name in rows.columns), None)
    if when is None:
        return rows.drop("round", strict=False)
    if "round" in rows.columns:
        event = [when, *(name for name in ("file", "competition") if name in rows.columns)]
        round_ = pl.col("round").fill_null(0)
        out_of_order = (round_ < round_.cum_max()).any().over(event)
        if rows.select(out_of_order.any()).item():
            # An event's rows trade places among themselves, and nothing else moves.
            rows = rows.with_row_index().select(pl.all().gather(pl.col("index").sort_by(round_, "index").over(event)))
    if not rows[when].is_sorted(nulls_last=True):
        rows = rows.sort(when, maintain_order=True, nulls_last=True)
    return rows.with_columns(pl.col("^date$").cast(pl.Date)).drop("round", "sequence", "index", strict=False)


def with_seasons(rows: pl.DataFrame, calendar: Calendar, season_start: str | None) -> pl.DataFrame:
    """Numbers the seasons in the order they begin, and adds them to the calendar.

    A late match of an old season counts in the current one.
    """
    if season_start is not None:
        if "date" not in rows.columns:
            raise DataError("--season-start needs dates, and these matches have none.")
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
