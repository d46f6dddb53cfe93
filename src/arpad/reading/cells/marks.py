"""Rows are marked in columns that are null for a row with no such mark. A row's first mark stands.

`left_out` says why a row is no match, `problem` why it cannot be read, and `doubt` and `doubt_kind` what is odd.
"""

import polars as pl

SHOWN_LENGTH = 60


def marked(rows: pl.DataFrame, where: pl.Series | pl.Expr | None, **marks: pl.Expr) -> pl.DataFrame:
    where = rows.select(where).to_series() if isinstance(where, pl.Expr) else where
    if where is None or not where.any():
        return rows
    return rows.with_columns(**{name: pl.coalesce(f"^{name}$", pl.when(where).then(marks[name])) for name in marks})


def problem(role: str | None, value: pl.Series | pl.Expr, why: str) -> pl.Expr:
    value = (value if isinstance(value, pl.Expr) else pl.lit(value)).fill_null("").str.head(SHOWN_LENGTH)
    return pl.struct(role=pl.lit(role, pl.String), value=value, why=pl.lit(why))
