"""Parquet files that are too large to hold, read a batch at a time. The matches are those of a whole read, or none."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from arpad import disk
from arpad.errors import DataError
from arpad.matches.summary import ReadingSummary
from arpad.matches.table import Matches, seats
from arpad.reading.assembly.assembler import Reader
from arpad.reading.assembly.identity import has_ids
from arpad.reading.cells.rows import BOTTOM_UP
from arpad.reading.columns import mapping
from arpad.reading.columns.headers import GAME_LOG
from arpad.reading.formats.sheet import Sheet, numbered_from
from arpad.reading.options import Options
from arpad.reading.sources.locations import paths_of
from arpad.reading.values import dates

LARGE = 5_000_000
"""More rows than this are read in batches."""
BATCH_CELLS = 7_000_000


class NeedsWholeError(Exception):
    """Why batches could give other ratings than a whole read."""


class Batch(NamedTuple):
    matches: Matches
    newcomers: pl.Series
    """The names, as they are compared, of those who get the next codes."""


@dataclass(frozen=True)
class _File:
    path: Path
    rows: int
    width: int
    roles: dict[str, str]

    def sheet(self, first: int, count: int) -> Sheet:
        try:
            cells = pl.scan_parquet(self.path, glob=False).slice(first, count).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise DataError(f"{self.path}: cannot be read: {str(error).splitlines()[0]}") from None
        return Sheet(str(self.path), cells, numbered_from(first + 1, cells.height))


class Batches:
    def __init__(self, files: list[_File], options: Options) -> None:
        self._files, self._options, self.rows = files, options, sum(file.rows for file in files)
        self.reader = Reader(options, self.rows, in_batches=True)
        # These are settled among all the rows of a date, which must then be in one batch.
        self._keeps_dates_whole = len(files) > 1 or any({"round", "id"} & file.roles.keys() for file in files)

    @classmethod
    def of(cls, sources: Sequence[Any], options: Options) -> "Batches | None":
        """None unless the sources are all Parquet files of results on disk, and large. `read` names any fault."""
        found = [paths_of(each) if isinstance(each, str | os.PathLike) else [] for each in sources]
        paths = list(dict.fromkeys(path for each in found for path in each))
        if all(found) and all(path.suffix.lower() in (".parquet", ".pq") and path.is_file() for path in paths):
            with suppress(pl.exceptions.PolarsError, OSError, DataError):
                counts = [pl.scan_parquet(path, glob=False).select(pl.len()).collect().item() for path in paths]
                if sum(counts) > LARGE:
                    return cls(
                        [_opened(*each, options) for each in zip(paths, counts, strict=True) if each[1]], options
                    )
        return None

    def __iter__(self) -> Iterator[Batch]:
        """The next batch is read while this one is used."""
        batches = self._matches()
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(next, batches, None)
            while (batch := coming.result()) is not None:
                coming = pool.submit(next, batches, None)
                yield batch

    def _matches(self) -> Iterator[Batch]:
        reader, latest, first_had_ids = self.reader, None, None
        for sheets in self._sheets():
            rows = reader.typed(sheets)
            first_had_ids = has_ids(rows) if first_had_ids is None else first_had_ids
            if (first_had_ids or has_ids(rows)) and not (first_had_ids and _all_have_ids(rows)):
                raise NeedsWholeError("only some rows have ids")
            if BOTTOM_UP in reader.account.notes:
                raise NeedsWholeError("they are not in order of date")
            latest = self._in_order(rows, latest)
            matches = reader.coded(rows)
            if self._options.as_of is not None:
                matches = matches.before(self._options.as_of)
            yield Batch(matches, reader.register.new_keys)

    def _in_order(self, rows: pl.DataFrame, latest: Any) -> Any:
        """The latest date. Without dates, ids must rise, or a repeated row could be missed."""
        if "date" in rows.columns:
            name, order = "date", rows["date"]
        elif "id" in rows.columns:
            name, order = "id", rows["id"].cast(pl.Int64, strict=False).fill_null(-1)
        else:
            return latest
        first, last = pl.Series([order.min(), order.max()]).cast(dates.MOMENT if name == "date" else pl.Int64)
        if None not in (first, latest) and (first < latest or (first == latest and self._keeps_dates_whole)):
            file, line = rows.select("file", "line").row(order.arg_min() or 0)
            raise NeedsWholeError(f"they are not in order of {name} at {self.reader.account.place(file, line)}")
        return latest if last is None else last

    def _sheets(self) -> Iterator[list[Sheet]]:
        """Files are taken by their first dates. The rows of one date keep the order in which the files came."""
        held: dict[int, Sheet] = {}
        for index, file in sorted(enumerate(self._files), key=lambda each: self._first_date(each[1])):
            size = max(BATCH_CELLS // file.width, 1)
            for first in range(0, file.rows, size):
                sheet = file.sheet(first, size)
                held[index] = _stacked(held[index], sheet) if index in held else sheet
                end = held[index].cells.height
                if self._keeps_dates_whole and "date" in file.roles:
                    when = held[index].cells[file.roles["date"]]
                    end -= when.rle().struct.field("len")[-1]
                if end:
                    whole, held[index] = held[index], _part(held[index], slice(None, end))
                    ready, held = [held[each] for each in sorted(held)], {index: _part(whole, slice(end, None))}
                    yield [sheet for sheet in ready if sheet.cells.height]
        if rest := [held[each] for each in sorted(held) if held[each].cells.height]:
            yield rest

    def _first_date(self, file: _File) -> int:
        if "date" not in file.roles or len(self._files) == 1:
            return 0
        moment = dates.parse(file.sheet(0, 1).cells[file.roles["date"]], self._options.date_order)
        return moment.cast(dates.MOMENT).to_physical()[0] or 0


def _opened(path: Path, rows: int, options: Options) -> _File:
    disk.protect(path)
    top = Sheet(str(path), pl.scan_parquet(path, glob=False).head(1).collect())
    found = mapping.map_columns(top, options, ReadingSummary())
    if found.layout.derive or found.layout.season_of or found.sides is GAME_LOG:
        raise DataError("This layout looks at the whole file.")
    return _File(path, rows, top.cells.width, found.roles)


def _all_have_ids(rows: pl.DataFrame) -> bool:
    return all(f"{seat}_id" in rows.columns and not rows[f"{seat}_id"].has_nulls() for seat in seats(rows))


def _stacked(sheet: Sheet, more: Sheet) -> Sheet:
    return Sheet(sheet.name, pl.concat([sheet.cells, more.cells]), pl.concat([sheet.lines, more.lines]))


def _part(sheet: Sheet, rows: slice) -> Sheet:
    return Sheet(sheet.name, sheet.cells[rows], sheet.lines[rows])
