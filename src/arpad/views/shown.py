"""How a result of the library shows itself at a prompt and in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from arpad.views.tables import Column, Row, as_lines, harmless, in_use

SHOWN_ROWS = 20


@dataclass(frozen=True)
class View:
    caption: str
    table: Any
    """A frame, or a list of rows."""
    columns: Sequence[Column]

    def first_rows(self) -> tuple[list[Row], str]:
        """And the caption, which says if there are more."""
        rows, more = self.table[:SHOWN_ROWS], f" The first {SHOWN_ROWS} of {len(self.table):,} rows:"
        return rows if isinstance(rows, list) else rows.to_dicts(), self.caption + more * (len(self.table) > len(rows))


class Shown(ABC):
    @abstractmethod
    def view(self) -> View: ...

    def __repr__(self) -> str:
        rows, caption = (view := self.view()).first_rows()
        header, lines = as_lines(rows, view.columns)
        return "\n".join([harmless(caption), *header, *lines])

    def _repr_html_(self) -> str:
        rows, caption = (view := self.view()).first_rows()
        columns = in_use(rows, view.columns)
        lines = [_line("th", columns, [each.title for each in columns])]
        lines += [_line("td", columns, [each.cell(row) for each in columns]) for row in rows]
        return f"<p>{escape(caption)}</p><table>{''.join(lines)}</table>"


def _line(tag: str, columns: Sequence[Column], cells: Sequence[str]) -> str:
    sides = ["right" if column.style else "left" for column in columns]
    tagged = (
        f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>' for side, cell in zip(sides, cells, strict=True)
    )
    return f"<tr>{''.join(tagged)}</tr>"
