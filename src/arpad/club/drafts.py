"""Each edit as new files, which are not yet saved. One is given only if it reads back as meant, and alters no more."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from arpad.club.book import Book
from arpad.club.entry import WORDS, Entry
from arpad.club.sheet import ResultsSheet, sheet_of
from arpad.club.style import rows_for, safe
from arpad.errors import DataError, counted
from arpad.matches import races
from arpad.matches.table import seats
from arpad.reading.formats.editor import Change

MOST_TRIED = 12


class Draft(NamedTuple):
    book: Book
    undo: dict[int, list[Change]]
    """For each file that changes, the changes that would take this edit back."""
    key: str = ""
    score: str = ""
    line: int = 0
    written: bytes = b""
    """Where the edit enters a result: its key, as much of its score as the sheet holds, its line and that text."""


def changed(book: Book, changes: Mapping[int, Sequence[Change]]) -> Draft:
    made = {file: sheet_of(book, file).text.changed(each) for file, each in changes.items() if each}
    return _drafted(book, made)


def _drafted(book: Book, made: Mapping[int, tuple[bytes, list[Change]]]) -> Draft:
    new = book.holding({file: data for file, (data, _) in made.items()})
    try:
        _ = new.matches
    except DataError as error:
        why = error if error.option in ("repeats", "date_order") else getattr(error, "cause", error)
        raise DataError(f"Nothing was written, since the results could then not be read. {why}") from None
    return Draft(new, {file: back for file, (_, back) in made.items()})


def entering(sheet: ResultsSheet, entry: Entry, line: int | None = None, id: str = "") -> Draft:
    """Writes a result in the place of the one on a `line`, or else of any fixture for these sides on the day.

    With neither, it gets a new row. The `id` goes in the sheet's id column.
    """
    text, was = sheet.text, sheet.entry_at(line) if line else None
    old = sheet.lines_of(line) if line else sheet.fixture_for(entry)
    moves = not old or (was is not None and was.date != entry.date)
    place, others = sheet.place_for(entry.date, old) if moves else 0, _others(sheet.book, sheet.file, old)
    moves = moves and not (old and old[0] - 1 <= place <= text.stop(old[-1]))
    faults = []
    for rows in islice(rows_for(sheet, entry, old, was, id), MOST_TRIED):
        changes = [text.replacing(each, [] if moves or each != old[0] else rows) for each in old]
        data, back = text.changed(changes + [text.inserting(place, rows)] * moves)
        try:
            draft = _drafted(sheet.book, {sheet.file: (data, back)})
        except DataError as error:
            faults.append(error)
            continue
        # A last line that had no ending is rewritten with one, but it is no part of the new result.
        lines = [n for start, stop, former in back for n in range(start + 1 + (moves and bool(former)), stop + 1)]
        own = draft.book.rows.filter(pl.col("line").is_in(lines), file=sheet.file)
        kept = _others(draft.book, sheet.file, lines)
        # Correcting the only later date may leave nothing to show that the newest row comes first.
        is_kept = kept.equals(others) or (was is not None and kept.reverse().equals(others))
        is_dated = "date" not in own or not (own["date"] != entry.date).any()
        if is_kept and own.height and is_dated and sheet.reads_as(entry, draft.book, own):
            row = own.row(0, named=True)
            written = draft.book.lines(sheet.file)[row["line"] - 1]
            return draft._replace(key=row["key"], score=_score_held(row, entry), line=row["line"], written=written)
        faults.append(DataError(f"Nothing was written, since {sheet.name} would not read back as: {entry}."))
    if sheet.event in entry.cells:
        raise DataError(f"{faults[0]} Two races on one day each need a {sheet.event} of their own.")
    if not entry.places and entry.outcome.result == 0.5 and not (sheet.rows["result"] == 0.5).any():
        raise DataError(f"{faults[0]} Its columns may have no way of saying a draw.")
    raise faults[0]


def deleting(sheet: ResultsSheet, line: int) -> Draft:
    sheet.entry_at(line)
    lines = sheet.lines_of(line)
    draft = changed(sheet.book, {sheet.file: [sheet.text.replacing(each, []) for each in lines]})
    return _only_if_reading(draft, _others(sheet.book, sheet.file, lines))


def renaming(book: Book, old: str, new: str) -> Draft:
    assert book.matches is not None
    code, changes = book.names.code(old), {}
    rows = pl.concat([book.matches.played, book.matches.fixtures], how="diagonal_relaxed")
    _refuse_if_met(book, rows, old, new)
    found = rows.filter(pl.any_horizontal(pl.col(seats(rows)) == code))["file"].unique()
    for file in {book.files[each] for each in found}:
        sheet = sheet_of(book, file)
        changes[file] = list(sheet.renaming(old, safe(new), len(seats(rows)) > 2 or not sheet.is_plain))
    return _only_if_reading(changed(book, changes), book.keys(lambda names: names.clone().scatter(code, new)))


def _refuse_if_met(book: Book, rows: pl.DataFrame, old: str, new: str) -> None:
    """One player cannot have two places in a match or a race."""
    if (other := book.names.find(new)) is None or other[0] == book.names.code(old):
        return
    is_in = [pl.any_horizontal(pl.col(seats(rows)) == book.names.code(name)).fill_null(False) for name in (old, new)]
    event = pl.lit(races.numbers(rows))
    met = rows.filter(is_in[0].any().over(event) & is_in[1].any().over(event) & pl.lit(races.are_first(rows)))
    if met.height:
        first, name = met.row(0, named=True), book.sources[book.files[met["file"][0]]].name
        when = f" on {first['date']}" if first.get("date") else ""
        raise DataError(
            f"{old} and {other[1]} have met{when} ({Path(name).name}, line {first['line']})"
            + f" and {counted(met.height - 1, 'more time')}" * (met.height > 1)
            + ", so they cannot be one player. If that is a slip, correct it first."
        )


def _only_if_reading(draft: Draft, keys: pl.Series) -> Draft:
    if not draft.book.rows["key"].sort().equals(keys.sort()):
        why = "as they may with aliases, ids, or a date that is written once for several rows"
        raise DataError(f"Nothing was written, since the results would not read back as meant, {why}. Edit the file.")
    return draft


def _others(book: Book, file: int, lines: list[int]) -> pl.Series:
    return book.rows.filter(~(pl.col("line").is_in(lines) & (pl.col("file") == file)))["key"]


def _score_held(row: Mapping[str, Any], entry: Entry) -> str:
    if entry.places or row.get("home_score") is None:
        return entry.score and WORDS[entry.outcome.result]
    is_whole = {row["home_score"], row["away_score"]} == set(entry.outcome.totals or ())
    return entry.score if is_whole else "{:g}-{:g}".format(*entry.outcome.counts or ())
