"""A sheet's columns by role, with a record of the rows that are bad or are left out."""

import re

import polars as pl

from arpad.matches.names import tidy_and_fold
from arpad.reading import values
from arpad.reading.columns.mapping import Mapping
from arpad.reading.formats.sheet import Sheet

SHOWN_LENGTH = 60


class Cells:
    def __init__(self, sheet: Sheet, mapping: Mapping) -> None:
        self.sheet, self.layout, self.roles, self.sides = sheet, mapping.layout, mapping.roles, mapping.sides
        self.marks: dict[str, pl.Series] = {}
        """`problem`, `left_out` and `doubt`, each null for a row that has none. A row's first mark stands."""
        self.notes: list[str] = []
        self._plain_numbers: dict[str, pl.Series | None] = {}

    def __contains__(self, role: str) -> bool:
        return role in self.roles and self[role].null_count() < self.sheet.cells.height

    def __getitem__(self, role: str) -> pl.Series:
        return self.sheet.cells[self.roles[role]]

    def unused(self) -> list[str]:
        """A publisher's other columns are known to be of no use."""
        used = set(self.roles.values()) | set(self.roles.get("score", "").removesuffix(" together").split(", "))
        return [] if self.layout.roles else [header for header in self.sheet.headers if header not in used]

    def reject(self, rows: pl.Series | None, role: str, why: str) -> None:
        if rows is not None and rows.any():
            self._mark("problem", rows, _complaint(self[role], why))

    def doubt(self, rows: pl.Series | None, column: pl.Series, why: str) -> None:
        if rows is not None and rows.any():
            self._mark("doubt", rows, _complaint(column, why))

    def reject_row(self, rows: pl.Series, why: pl.Series) -> None:
        self._mark("problem", rows, why)

    def leave_out(self, rows: pl.Series, reason: str | pl.Series) -> None:
        self._mark("left_out", rows, reason)

    def number(self, role: str, thousands: str = "") -> pl.Series:
        parsed = values.numbers(self[role], thousands)
        self.reject(values.unread(self[role], parsed), role, "is not a number")
        return parsed

    def plain_numbers(self, role: str) -> pl.Series | None:
        """The column as numbers, if it holds no words. Several steps ask, so the answer is kept."""
        if role not in self._plain_numbers:
            raw = self[role]
            is_text = raw.dtype == pl.String
            parsed = raw.cast(pl.Float64, strict=False) if is_text else raw
            is_plain = (is_text and parsed.null_count() == raw.null_count()) or raw.dtype.is_numeric()
            self._plain_numbers[role] = values.numbers(parsed) if is_plain or raw.dtype == pl.Boolean else None
        return self._plain_numbers[role]

    def named_side(self, role: str) -> pl.Series:
        """1 where a column names the home side, one of its members or its id, and 0 for the away side."""
        name = self._folded(role)
        named = [
            pl.when(name == self._folded(other)).then(float(other.startswith("home")))
            for other in self.roles
            if re.fullmatch(r"(home|away)(_\d+|_id)?", other)
        ]
        return pl.select(pl.coalesce(named)).to_series()

    def _folded(self, role: str) -> pl.Series:
        return values.per_value(self[role], lambda distinct: tidy_and_fold(distinct)[1])

    def _mark(self, kind: str, rows: pl.Series, text: str | pl.Series) -> None:
        if rows.any():
            marks = pl.select(pl.when(rows).then(pl.lit(text))).to_series()
            self.marks[kind] = self.marks[kind].fill_null(marks) if kind in self.marks else marks


def _complaint(column: pl.Series, why: str) -> pl.Series:
    return f"column {column.name}: '" + values.text(column).fill_null("").str.head(SHOWN_LENGTH) + f"' {why}"
