"""Edits a CSV file as lines and cells. The file keeps its encoding, and whatever is not changed keeps its bytes."""

import csv
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arpad.decoding import decode
from arpad.reading.sources.source import Source, file_error

_BOM = "\ufeff"
_OPEN_QUOTE = r'"(?:[^"]|"")*+'


class Change(NamedTuple):
    """These lines take the place of a run of the old ones, counted from 0."""

    start: int
    stop: int
    lines: list[str]


class Editor:
    """Works out changes to a file whose cells have this `separator`, and gives the file's new bytes. It saves nothing.

    A method's `line` counts from 1, and is the one on which a row starts.
    """

    def __init__(self, source: Source, separator: str) -> None:
        self._name, self._separator = source.name, separator
        text, codec = decode(source.data)
        # No codec writes a mix of UTF-8 and cp1252, but Latin-1 carries each of its bytes through unchanged.
        kept = (each for each in (codec, "cp1252") if source.data.decode(each, "replace") in (text, _BOM + text))
        self._text, self._codec = text, next(kept, "latin-1")
        whole = source.data.decode(self._codec)
        self._mark, body = _BOM * whole.startswith(_BOM), whole.removeprefix(_BOM)
        end = "\r" if "\r" in body.rstrip("\r\n") and "\n" not in body[:-1] else "\n"
        self._split = re.compile(f"[^{end}]*{end}|[^{end}]+").findall
        self.lines: list[str] = self._split(body)
        self._newline = "\r\n" if any(line.endswith("\r\n") for line in self.lines[-2:]) else end
        self._cell = re.compile(rf'(?:^|(?<=[{separator}]))(?:{_OPEN_QUOTE}"?)?[^{separator}]*')

    def rows(self) -> dict[int, list[str]]:
        """Returns the values of every row, by its line. Raises `DataError` if the rows cannot be told apart."""
        reader, rows, line = csv.reader(self._split(self._text), delimiter=self._separator, strict=True), {}, 1
        try:
            for row in reader:
                rows[line], line = row, reader.line_num + 1
        except csv.Error:
            why = "a quotation mark is not closed, here or above, or a line break is out of place."
            raise file_error(self._name, why, reader.line_num) from None
        return rows

    def stop(self, line: int) -> int:
        """Returns the last line of a row. A quoted cell may hold line breaks."""
        stop, text = line, self.lines[line - 1]
        while '"' in text and re.fullmatch(_OPEN_QUOTE, self._cell.findall(text)[-1]) and stop < len(self.lines):
            stop, text = stop + 1, '"' + self.lines[stop]
        return stop

    def cells(self, line: int) -> list[str]:
        """Returns a row's cells as they are written, with any quotes."""
        return self._cell.findall("".join(self.lines[line - 1 : self.stop(line)]).rstrip("\r\n"))

    def row(self, values: Mapping[int, str], like: Sequence[str], is_new: bool) -> str:
        """Returns a row that has these `values`, by place, with the quotes and spacing of the cells that it is `like`.

        Its other cells are empty if it `is_new`, and otherwise stay as they are.
        """
        cells = [*like, *[""] * (max(values, default=0) + 1 - len(like))]
        for place, cell in enumerate(cells):
            value = values.get(place, "" if is_new else unquoted(cell))
            if value != unquoted(cell):
                is_quoted = self._needs_quotes(value) or (cell.startswith('"') and not self._needs_quotes(cell[1:-1]))
                indent = " " * (cell.startswith(" ") and value[:1] not in "'")
                cells[place] = '"' + value.replace('"', '""') + '"' if is_quoted else indent + value
        return self._separator.join(cells)

    def _needs_quotes(self, value: str) -> bool:
        """A spreadsheet may split at another separator than the file's, and then find the start of a formula."""
        return bool(re.search(rf'[;\t\r\n"{self._separator}]|,(?!\d)', value))

    def inserting(self, after: int, rows: Sequence[str]) -> Change:
        """Returns the change that puts new rows after so many lines."""
        lines = self._split("".join(row + self._newline for row in rows))
        if after and not self.lines[after - 1].endswith(("\n", "\r")):
            return Change(after - 1, after, [self.lines[after - 1] + self._newline, *lines])
        return Change(after, after, lines)

    def replacing(self, line: int, rows: Sequence[str]) -> Change:
        """Returns the change that puts any number of rows in the place of one."""
        last = self.lines[(stop := self.stop(line)) - 1]
        whole = self._newline.join(rows) + last[len(last.rstrip("\r\n")) :] if rows else ""
        return Change(line - 1, stop, self._split(whole))

    def filling(self, line: int, values: Mapping[int, str]) -> Change:
        """Returns the change that gives a row these `values`, by place, and leaves its other cells alone."""
        return self.replacing(line, [self.row(values, self.cells(line), is_new=False)])

    def changed(self, changes: Sequence[Change]) -> tuple[bytes, list[Change]]:
        """Returns the new file, and the changes to it that would undo these.

        Raises `DataError` if the file's encoding cannot hold one of the new characters.
        """
        lines, back, done = [], [], 0
        for start, stop, new in sorted(changes, key=lambda change: change[:2]):
            lines += self.lines[done:start]
            back.append(Change(len(lines), len(lines) + len(new), self.lines[start:stop]))
            lines += new
            done = stop
        try:
            return "".join([self._mark, *lines, *self.lines[done:]]).encode(self._codec), back
        except UnicodeEncodeError as error:
            why = f"its encoding has no {error.object[error.start]!r}. Save it as CSV in UTF-8 first."
            raise file_error(self._name, why) from None


def unquoted(cell: str) -> str:
    """Returns the value of a cell, without the quotes and spaces around it."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
