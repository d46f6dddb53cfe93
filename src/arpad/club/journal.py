"""The latest edits, in a file beside the sheet. No rating depends on it: it serves retries, undoing and recovery."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from arpad import disk
from arpad.club.book import Book
from arpad.club.entry import Entry
from arpad.club.text import Change
from arpad.reading.project import project_of
from arpad.reading.read import flat
from arpad.reading.sources.locations import paths_of
from arpad.reading.sources.source import named_errors

REMEMBERED, WATCHED, UNDONE = 2000, 200, 20
"""How many of the latest edits are known by their ids, looked for in the sheet, and can be undone."""


class Edit(msgspec.Struct, omit_defaults=True):
    id: str
    asked: str
    """A digest of the request."""
    said: str = ""
    doubts: list[str] = []
    before: str = ""
    after: str = ""
    """The versions of the files."""
    undo: dict[int, list[Change]] = {}
    entry: Entry | None = None
    key: str | None = None
    count: int = 0
    """How many results with that key there were afterwards."""
    written: bytes = b""
    copies: int = 0
    """Its line, and how many such there were. Other options may leave that line out, or read it otherwise."""
    line: int = 0
    place: int = 0
    """Where it stood, in the file and among the results."""
    replaced: str | None = None
    """The key of the result that it corrected."""
    is_undone: bool = False
    is_pending: bool = False
    """It is noted first and made afterwards, so a crash may have come between."""

    def is_lost(self, book: Book) -> bool:
        is_unread = self.entry is not None and book.counts.get(self.key, 0) < self.count
        return is_unread and not 0 < self.copies <= book.copies.get(self.written, 0)


class _Stored(msgspec.Struct):
    format: int
    edits: list[Edit]


def journals_of(results: Any) -> list[Path]:
    """Those that exist."""
    named = (each for each in flat([project_of(results).results]) if isinstance(each, str | os.PathLike))
    return [found for each in named for path in paths_of(each) if (found := _beside(path.resolve())).is_file()]


def _beside(sheet: Path) -> Path:
    return sheet.with_name(f".{sheet.name}.edits")


class Journal:
    def __init__(self, sheet: Path, book: Book) -> None:
        self._sheet, self._path = sheet, _beside(sheet)
        self.edits: list[Edit] = []
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self.edits = msgspec.json.decode(self._path.read_bytes(), type=_Stored).edits
        if self.edits and (last := self.edits[-1]).is_pending:
            last.is_pending = False
            if book.version != last.after and (book.version == last.before or last.is_lost(book)):
                self.edits.pop()

    def find(self, id: str) -> Edit | None:
        return next((edit for edit in self.edits if edit.id == id), None)

    def lost(self, book: Book) -> list[Edit]:
        """Results that were entered here, and that another program has since saved the sheet without."""
        return [edit for edit in self.edits if edit.is_lost(book)]

    def lost_once(self, book: Book) -> list[Edit]:
        """One that was put back and lost again is noted twice."""
        return list({(edit.key, edit.count): edit for edit in self.lost(book)}.values())

    def follow_renaming(self, old: str, new: str, keys: Mapping[str, str]) -> None:
        """So that a player's results are still looked for in the sheet."""
        for edit in self.edits:
            if edit.entry and edit.key and edit.key in keys:
                sides = [[new if name == old else name for name in side] for side in edit.entry.sides]
                edit.entry, edit.key = replace(edit.entry, sides=sides), keys[edit.key]

    def save(self) -> None:
        del self.edits[:-REMEMBERED]
        for edit in self.edits[:-UNDONE]:
            edit.undo = {}
        self.edits[:-WATCHED] = [Edit(edit.id, edit.asked) for edit in self.edits[:-WATCHED]]
        with (
            named_errors(str(self._path), verdict="cannot be written"),
            disk.protecting_inputs(),  # The sheet was read, and the journal may have an inode that it once had.
            disk.writing(self._path, like=self._sheet) as file,
        ):
            file.write(msgspec.json.encode(_Stored(1, self.edits)))
