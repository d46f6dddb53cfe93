"""Marks the rows whose names are blank, too long, placeholders, or there twice."""

from collections.abc import Callable

import polars as pl

from arpad.matches.names import NAME_LIMIT
from arpad.matches.table import SIDES, seats

PLACEHOLDERS = {"bye": "bye", "?": "unknown competitor", "tbd": "unknown competitor", "tba": "unknown competitor"}


def _add(rows: pl.DataFrame, where: pl.Expr, **marks: pl.Expr) -> pl.DataFrame:
    """Marks rows that have no such mark yet."""
    new = {name: pl.when(where).then(mark) for name, mark in marks.items()}
    return rows.with_columns(**{name: pl.coalesce(name, mark) if name in rows else mark for name, mark in new.items()})


def odd_ones(spellings: pl.DataFrame) -> pl.DataFrame:
    """Those that are blank, too long or placeholders."""
    key = pl.col("key")
    return spellings.filter(
        (key.str.len_bytes() <= 3) & key.is_in(["", *PLACEHOLDERS])
        | (key.str.len_bytes() > NAME_LIMIT) & (key.str.len_chars() > NAME_LIMIT)
    )


def mark_odd_names(rows: pl.DataFrame, odd: pl.DataFrame) -> pl.DataFrame:
    key, written = pl.col("key"), pl.col("written")
    blank = odd.filter(key == "")["index"].to_list()
    overlong = odd.filter(key.str.len_chars() > NAME_LIMIT)
    placeholders = odd.filter(key.is_in(list(PLACEHOLDERS)))
    for seat in seats(rows):
        code = pl.col(seat)
        if blank:
            rows = rows.with_columns(pl.when(~code.is_in(blank)).then(code))
        if seat in SIDES and rows[seat].has_nulls():
            if f"{seat}_id" in rows.columns:
                code = pl.coalesce(code.cast(pl.String), f"{seat}_id")
            rows = _add(rows, code.is_null(), faulty_seat=pl.lit(seat), fault=pl.lit("'' is not a name"))
        if overlong.height:
            faults = overlong.select(
                "'" + written.str.head(40) + f"...' is longer than the limit of {NAME_LIMIT} characters"
            )
            fault = pl.col(seat).replace_strict(overlong["index"], faults.to_series(), default=None)
            rows = _add(rows, fault.is_not_null(), faulty_seat=pl.lit(seat), fault=fault)
        if placeholders.height:
            reason = pl.col(seat).replace_strict(
                placeholders["index"], placeholders["key"].replace(PLACEHOLDERS), default=None
            )
            rows = _add(rows, reason.is_not_null(), left_out=reason)
    return rows


def mark_repeats(rows: pl.DataFrame, roster: Callable[[], tuple[pl.Series, object]]) -> pl.DataFrame:
    columns = seats(rows)
    for index, seat in enumerate(columns[1:], 1):
        again = pl.any_horizontal(pl.col(seat) == pl.col(other) for other in columns[:index])
        if rows.select(again.any()).item():
            why = "plays itself" if len(columns) == 2 else "is in this match twice"
            fault = "'" + pl.lit(roster()[0]).gather(pl.col(seat)) + f"' {why}"
            rows = _add(rows, again, faulty_seat=pl.lit(seat), fault=fault)
    return rows
