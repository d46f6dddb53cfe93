"""Finds a result again that was listed earlier, although other results may have been entered since."""

import zlib
from collections.abc import Iterable

import polars as pl

from arpad.club.book import Book, Row
from arpad.club.sheet import ResultsSheet, sheet_of
from arpad.disk import ChangedError


def version_of(book: Book, listed: Iterable[Row]) -> str:
    """The version of the files, followed by the place of each listed result and a digest of what it says."""
    return " ".join([book.version, *(f"{row.file}:{row.line}:{_mark(book, row)}" for row in listed)])


def as_listed(book: Book, version: str, file: int, line: int) -> tuple[ResultsSheet, int]:
    """The sheet and the line that now hold a listed result. If it has changed or gone, `ChangedError` says so."""
    of_files, *listed = version.split(" ")
    if of_files == book.version and 0 <= file < len(book.sources):
        return sheet_of(book, file), line
    marks = [each.rpartition(":")[2] for each in listed if each.startswith(f"{file}:{line}:")]
    keys = [key for key in book.counts if marks and marks[0].startswith(_digest(key))]
    for row in map(Row._make, book.results.filter(pl.col("key").is_in(keys)).rows()):
        if _mark(book, row) == marks[0]:
            return sheet_of(book, row.file), row.line
    raise ChangedError(
        "That result has changed since you saw it, so nothing was written. Choose it again from the list."
    )


def _mark(book: Book, row: Row) -> str:
    """Equal results are counted too, or two people who delete the same repeat would delete both rows."""
    equals, entry = book.results.filter(key=row.key)["number"].to_list(), sheet_of(book, row.file).entry_at(row.line)
    return _digest(row.key) + _digest(f"{equals.index(row.number)} {len(equals)} {entry!r}")


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
