"""Finds a result again that was listed earlier, although other results may have been entered since."""

import zlib
from collections.abc import Iterable

import polars as pl

from arpad.club.book import Book, Row
from arpad.club.sheet import ResultsSheet
from arpad.club.survey import Survey
from arpad.disk import ChangedError


def version_of(book: Book, listed: Iterable[tuple[ResultsSheet, Row]]) -> str:
    """The version of the files, followed by the place of each listed result and a digest of what it says."""
    return " ".join([book.version, *(f"{row.file}:{row.line}:{_mark(sheet, row)}" for sheet, row in listed)])


def as_listed(survey: Survey, version: str, file: int, line: int) -> tuple[ResultsSheet, int]:
    """The sheet and the line that now hold a listed result. If it has changed or gone, `ChangedError` says so."""
    book, (of_files, *listed) = survey.book, version.split(" ")
    if of_files == book.version and 0 <= file < len(book.sources):
        return survey.sheet(file), line
    marks = [each.rpartition(":")[2] for each in listed if each.startswith(f"{file}:{line}:")]
    keys = [key for key in book.counts if marks and marks[0].startswith(_digest(key))]
    for row in map(Row._make, book.results.filter(pl.col("key").is_in(keys)).rows()):
        if _mark(survey.sheet(row.file), row) == marks[0]:
            return survey.sheet(row.file), row.line
    raise ChangedError(
        "That result has changed since you saw it, so nothing was written. Choose it again from the list."
    )


def _mark(sheet: ResultsSheet, row: Row) -> str:
    """Equal results are counted too, or two people who delete the same repeat would delete both rows."""
    equals = sheet.book.results.filter(key=row.key)["number"].to_list()
    return _digest(row.key) + _digest(f"{equals.index(row.number)} {len(equals)} {sheet.entry_at(row.line)!r}")


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
