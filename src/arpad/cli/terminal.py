"""Text for a person at a terminal. Whatever came from a file is shown as text, and never obeyed."""

import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import typer

Row = Mapping[str, Any]
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
GAP = "  "


@dataclass(frozen=True)
class Column:
    title: str
    value: str | Callable[[Row], Any]
    """A field of the row, or a function of it."""
    style: str = ""
    """A format for numbers. Without one, the column is text, and is set to the left."""
    optional: bool = False
    """Dropped, from the right, while the table is wider than the terminal."""

    def cell(self, row: Row) -> str:
        value = row.get(self.value) if isinstance(self.value, str) else self.value(row)
        return "" if value is None else harmless(value if isinstance(value, str) else format(value, self.style))


def harmless(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    """Summaries go to standard error, so that the rows can be piped."""
    typer.echo(_encodable(harmless(message), sys.stderr.encoding), err=True)


def show(text: str = "", bold: bool = False) -> None:
    typer.secho(_encodable(text, sys.stdout.encoding), bold=bold or None)


def show_table(rows: Sequence[Row], columns: Sequence[Column]) -> None:
    """A column that is empty throughout is left out."""
    from rich.cells import cell_len

    laid_out = []
    for column in columns:
        cells = [column.cell(row) for row in rows]
        if any(cells) or not rows:
            cells.insert(0, harmless(column.title))
            widths = [cell_len(cell) for cell in cells]
            width = max(widths)
            pads = [" " * (width - each) for each in widths]
            padded = [pad + cell if column.style else cell + pad for cell, pad in zip(cells, pads, strict=True)]
            laid_out.append((column.optional, width, padded))
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for entry in reversed([entry for entry in laid_out if entry[0]]):
        if sum(width + len(GAP) for _, width, _ in laid_out) - len(GAP) > room:
            laid_out.remove(entry)
    header, *lines = (GAP.join(line).rstrip() for line in zip(*(padded for *_, padded in laid_out), strict=True))
    show(header, bold=True)
    if lines:
        show("\n".join(lines))


def _encodable(text: str, encoding: str | None) -> str:
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")
