"""Tells the day from the month in a club's sheet, by the dates that arpad wrote before a spreadsheet respelt them."""

import datetime as dt
from contextlib import suppress
from pathlib import Path

import msgspec
import polars as pl

from arpad.documents import parse_json
from arpad.reading.formats.sheet import Sheet
from arpad.reading.values import dates


class _Entry(msgspec.Struct):
    date: dt.date | None = None


class _Edit(msgspec.Struct):
    entry: _Entry | None = None


class _Journal(msgspec.Struct):
    """The dates in the file that `club/journal.py` keeps. Format 1 has only those of its entries."""

    days: list[dt.date] = []
    edits: list[_Edit] = []


def journal_of(sheet: Path) -> Path:
    """The file, beside a sheet, in which arpad notes its edits."""
    return (sheet := sheet.resolve()).with_name(f".{sheet.name}.edits")


def written_days(sheet: Sheet) -> set[dt.date]:
    """The days that a sheet had when arpad wrote to it. There are none if arpad never did."""
    with suppress(OSError, ValueError):
        journal = parse_json(journal_of(Path(sheet.name)).read_bytes(), _Journal)
        return {*journal.days, *(edit.entry.date for edit in journal.edits if edit.entry and edit.entry.date)}
    return set()


def orders_that_agree(column: pl.Series, orders: set[str], days: set[dt.date]) -> set[str]:
    """Leaves out each order of day and month that gives only some of the known days that another gives."""
    found = {order: days & set(dates.parse(column, order).cast(pl.Date)) for order in orders}
    return {order for order in orders if not any(found[order] < other for other in found.values())}
