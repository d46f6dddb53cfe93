"""Saves edits: one at a time, whole or not at all, each once, and never over another program's."""

import hashlib
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from arpad import disk
from arpad.club.book import Book
from arpad.club.drafts import Draft
from arpad.club.journal import Edit, Journal
from arpad.errors import DataError
from arpad.reading.project import READING, project_of
from arpad.reading.read import flat
from arpad.reading.sources.locations import is_url, open_sources
from arpad.reading.sources.source import file_error, named_errors

QUIET = 0.2
"""The seconds after which a file that another program was saving is taken to be whole."""
TRIES = 5

Plan = Callable[[Book, Journal, Edit], Draft]
"""Gives the new files, and fills in what the journal is to say."""


class Store:
    def __init__(self, results: Any, reading: Mapping[str, Any]) -> None:
        self.results, self._reading, self._lock = flat([results]), reading, threading.RLock()
        self.latest = Book([], {})

    def book(self) -> Book:
        """As the files now are. What is unchanged is not worked out again."""
        project = project_of(self.results)
        if not all(
            isinstance(each, str | os.PathLike) and each != "-" and not is_url(str(each)) for each in project.results
        ):
            raise DataError("Only files on this machine can be written back. Save the results as CSV, and use that.")
        with self._lock:
            sources = [source for each in flat(project.results) for source in open_sources(each)]
            book = Book(sources, project.filling(self._reading, set(READING)))
            reads_more = isinstance(book.options.aliases, str | os.PathLike) or book.options.prices
            if reads_more or (book.version, book.reading) != (self.latest.version, self.latest.reading):
                self.latest = book
            return self.latest

    def journal(self, book: Book) -> Journal:
        return Journal(_place(book), book)

    @contextmanager
    def locked(self) -> Iterator[None]:
        folder = _place(self.latest if self.latest.sources else self.book()).parent
        with self._lock, disk.locked(folder / ".arpad.lock"):
            yield

    def edit(self, id: str | None, asked: object, plan: Plan) -> Edit:
        """A request that comes again under its `id` gets the first one's answer."""
        edit = Edit(id or secrets.token_hex(8), hashlib.sha256(ascii(asked).encode()).hexdigest()[:12])
        with self.locked():
            for _ in range(TRIES):
                book, journal = self.at_rest()
                if earlier := journal.find(edit.id):
                    if earlier.asked != edit.asked:
                        raise DataError(f"The id {edit.id!r} has been used for another edit.", option="id", value=id)
                    if not earlier.is_lost(book):
                        return earlier
                    journal.edits.remove(earlier)
                draft = plan(book, journal, edit)
                with suppress(disk.ChangedError):
                    return self._save(book, journal, edit, draft)
        raise disk.ChangedError("Another program keeps saving the results, so nothing was written. Try again.")

    def at_rest(self) -> tuple[Book, Journal]:
        for _ in range(TRIES):
            with suppress(DataError):  # It may be missing or empty, halfway through a save.
                journal = self.journal(book := self.book())
                saved = max(
                    Path(each.name).stat().st_mtime if Path(each.name).is_file() else 0 for each in book.sources
                )
                if abs(time.time() - saved) > QUIET or book.version in [edit.after for edit in journal.edits[-1:]]:
                    return book, journal
            time.sleep(QUIET)
        return (book := self.book()), self.journal(book)

    def _save(self, book: Book, journal: Journal, edit: Edit, draft: Draft) -> Edit:
        paths = {file: Path(book.sources[file].name) for file in draft.undo}
        for path in paths.values():
            _refuse_if_open(path)
        for each in journal.lost(draft.book):
            if not each.is_lost(book):  # This edit removes it on purpose.
                each.entry = None
        edit.before, edit.after, edit.undo, edit.key = book.version, draft.book.version, draft.undo, draft.key
        edit.count, edit.is_pending = draft.book.counts.get(draft.key, 0), True
        if draft.line:
            lines, rows = draft.book.lines(draft.file), draft.book.rows
            edit.line, edit.written = draft.line, lines[draft.line - 1]
            edit.copies = lines.count(edit.written)
            edit.place = ((rows["file"] == draft.file) & (rows["line"] == draft.line)).arg_true()[0]
        kept = list(self.journal(book).edits)
        journal.edits.append(edit)
        journal.save()
        try:
            for file, path in paths.items():
                with named_errors(str(path), verdict="cannot be written"):
                    disk.swap(path, book.sources[file].data, draft.book.sources[file].data)
        except (DataError, disk.ChangedError):
            journal.edits = kept
            raise
        else:
            edit.is_pending, self.latest = False, draft.book
        finally:
            journal.save()
        return edit


def _place(book: Book) -> Path:
    """The first file, or the archive that holds it."""
    first = Path(book.sources[0].name).resolve()
    return next(path for path in (first, *first.parents) if path.exists())


def _refuse_if_open(path: Path) -> None:
    """A spreadsheet would later save its own copy, without this edit."""
    for mark in (f".~lock.{path.name}#", f"~${path.name}"):
        if path.with_name(mark).exists():
            raise file_error(str(path), f"it is open in a spreadsheet. Close it there or, if it is not, delete {mark}.")
