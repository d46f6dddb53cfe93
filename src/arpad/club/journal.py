"""The latest edits, in a file beside the sheet. No rating depends on it: it serves retries, undoing and recovery."""

import datetime as dt
import logging
import os
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from arpad import disk
from arpad.club.book import Book
from arpad.club.entry import Entry
from arpad.club.first_format import watch_of
from arpad.club.losses import losses
from arpad.club.survey import Survey
from arpad.club.watch import Renaming, Watch
from arpad.reading.cells.written_days import journal_of
from arpad.reading.formats.editor import Change
from arpad.reading.project import project_of
from arpad.reading.read import flat
from arpad.reading.sources.locations import paths_of
from arpad.reading.sources.source import file_error, named_errors

FORMAT = 2
REMEMBERED, DESCRIBED, UNDONE = 2000, 200, 20
"""How many of the latest edits are known by their ids, have their replies kept for a retry, and can be undone."""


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
    """The result that it entered or corrected."""
    line: int = 0
    is_addition: bool = False
    renaming: Renaming | None = None
    is_undone: bool = False


class _Stored(msgspec.Struct, omit_defaults=True):
    format: int
    edits: list[Edit] = []
    watch: Watch = msgspec.field(default_factory=Watch)
    days: set[dt.date] = set()
    """The days on which the sheet has had results. They tell a day from a month once a spreadsheet respells them."""
    former: Watch | None = None
    """The watch without the last edit, while that is noted but may not have been made."""


def journals_of(results: Any) -> list[Path]:
    """The journals that exist beside these results."""
    named = (each for each in flat([project_of(results).results]) if isinstance(each, str | os.PathLike))
    return [found for each in named for path in paths_of(each) if (found := journal_of(path)).is_file()]


def _decoded(path: Path, data: bytes, book: Book) -> _Stored:
    try:
        stored = msgspec.json.decode(data, type=_Stored)
        if stored.format == 1:
            stored.watch, additions, made = watch_of(data, book)
            del stored.edits[made:]
            for edit in stored.edits:
                edit.is_addition = edit.id in additions
    except (msgspec.DecodeError, RecursionError):
        _warn_of_damage(path, len(data))
        return _Stored(FORMAT)
    return stored


@cache
def _warn_of_damage(path: Path, _size: int) -> None:
    logging.getLogger("arpad").warning(f"{path} is damaged, so arpad cannot tell if its earlier edits are still there.")


def noted_beside(sheet: Path) -> bytes:
    """The bytes of a sheet's journal, or of an empty one if it has none."""
    try:
        return journal_of(sheet).read_bytes()
    except FileNotFoundError:
        return msgspec.json.encode(_Stored(FORMAT))


class Journal:
    """The `edits` and the `watch` that are `noted` beside a sheet, without any edit that a crash kept from the book."""

    def __init__(self, sheet: Path, noted: bytes, book: Book) -> None:
        self._sheet, self._path, self._noted = sheet, journal_of(sheet), noted
        stored = _decoded(self._path, noted, book)
        if stored.format > FORMAT:
            raise file_error(str(self._path), "a newer arpad wrote it. Upgrade arpad to go on entering results.")
        self.edits, self.watch, self._days = stored.edits, stored.watch, stored.days
        if stored.former is not None and not self._was_made(self.edits[-1], stored.former, book):
            self.edits, self.watch = self.edits[:-1], stored.former
        self._former: Any = msgspec.Raw(msgspec.json.encode(self.watch))  # An edit changes the watch in place.

    def _was_made(self, edit: Edit, former: Watch, book: Book) -> bool:
        """Whether the sheet got an edit before a crash. Another program may have saved the sheet since."""
        if book.version in (edit.before, edit.after):
            return book.version == edit.after
        return len(losses(Survey(self.watch, book))) <= len(losses(Survey(former, book)))

    def find(self, id: str) -> Edit | None:
        return next((edit for edit in self.edits if edit.id == id), None)

    def save(self, book: Book, is_pending: bool = False) -> bytes:
        """Returns what it wrote. If the last edit `is_pending`, the watch from before that is saved too."""
        del self.edits[:-REMEMBERED]
        for edit in self.edits[:-UNDONE]:
            edit.undo = {}
        self.edits[:-DESCRIBED] = [Edit(edit.id, edit.asked) for edit in self.edits[:-DESCRIBED]]
        days, former = self._days | book.days, self._former if is_pending else None
        self._write(data := msgspec.json.encode(_Stored(FORMAT, self.edits, self.watch, days, former)))
        return data

    def restore(self) -> None:
        """Puts the file back as it was read."""
        self._write(self._noted)

    def _write(self, data: bytes) -> None:
        with (
            named_errors(str(self._path), verdict="cannot be written"),
            disk.protecting_inputs(),  # The sheet was read, and the journal may have an inode that it once had.
            disk.writing(self._path, like=self._sheet) as file,
        ):
            file.write(data)
