"""Columns, and tables of them as text. Whatever came from a file is shown as text, and never obeyed."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = Mapping[str, Any]
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
GAP = "  "
TEAMMATES = " + "


@dataclass(frozen=True)
class Column:
    title: str
    value: str | Callable[[Row], Any]
    """A field of the row, or a function of it. A list holds competitors' names."""
    style: str = ""
    """A format for numbers. Without one, the column is text, and is set to the left."""
    optional: bool = False
    """Dropped where there is no room."""

    def of(self, row: Row) -> Any:
        return row.get(self.value) if isinstance(self.value, str) else self.value(row)

    def cell(self, row: Row) -> str:
        value = self.of(row)
        if isinstance(value, list):
            value = TEAMMATES.join(value)
        if value is None or isinstance(value, str):
            return harmless(value or "")
        return format(value, self.style.replace("+", "+z"))  # No minus on what rounds to zero.


def harmless(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def in_use(rows: Sequence[Row], columns: Sequence[Column]) -> list[Column]:
    """A column that is empty throughout is left out."""
    return [column for column in columns if not rows or any(map(column.cell, rows))]


def upright(rows: Mapping[str, Row], lines: Sequence[Column]) -> tuple[list[Row], list[Column]]:
    """A table with a column for each row, for a few rows with many fields."""
    turned: list[Row] = [
        {title: line.cell(row) for title, row in rows.items()} | {"": line.title}
        for line in in_use([*rows.values()], lines)
    ]
    return turned, [Column("", ""), *(Column(title, title, "s") for title in rows)]


def as_lines(rows: Sequence[Row], columns: Sequence[Column], room: int = sys.maxsize) -> list[str]:
    """The header, then each row. Optional columns are dropped from the right until the rest fit."""
    from rich.cells import cell_len

    laid_out = []
    for column in in_use(rows, columns):
        cells = [harmless(column.title), *map(column.cell, rows)]
        widths = [cell_len(cell) for cell in cells]
        width = max(widths)
        pads = [" " * (width - each) for each in widths]
        padded = [pad + cell if column.style else cell + pad for cell, pad in zip(cells, pads, strict=True)]
        laid_out.append((column.optional, width, padded))
    for entry in reversed([entry for entry in laid_out if entry[0]]):
        if sum(width + len(GAP) for _, width, _ in laid_out) - len(GAP) > room:
            laid_out.remove(entry)
    return [GAP.join(line).rstrip() for line in zip(*(padded for *_, padded in laid_out), strict=True)]
