"""Tells a source's format from its first bytes, and has the right library turn it into sheets."""

import math
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import polars as pl
from charset_normalizer import from_bytes

from arpad.errors import DataError
from arpad.reading.formats.delimited import LARGE, read_delimited
from arpad.reading.formats.frames import as_frame
from arpad.reading.formats.pgn import TAG, read_pgn
from arpad.reading.formats.sheet import HEADER_SEARCH_ROWS, HeaderTest, Sheet, distinct, numbered_from
from arpad.reading.sources.locations import Source, open_sources
from arpad.reading.values.coding import load_kernel

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_sheets(given: object, is_header: HeaderTest, headerless: bool = False) -> Iterator[Sheet]:
    """The sheets behind a location, or a frame as one sheet."""
    if not isinstance(given, str | os.PathLike):
        yield Sheet("table", as_frame(given))
        return
    for source in open_sources(given):
        yield from sheets_of(source, is_header, headerless)


def sheets_of(source: Source, is_header: HeaderTest, headerless: bool = False) -> list[Sheet]:
    try:
        if source.data.startswith(b"PAR1"):
            sheets = [Sheet(source.name, pl.read_parquet(source.data))]
        elif source.data.startswith(_WORKBOOK):
            sheets = _workbook(source, is_header, headerless)
        else:
            sheets = [_text(source, is_header, headerless)]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise DataError(f"{source.name}: cannot be read: {str(error).splitlines()[0]}") from None
    source.data = b""  # The sheets outlive the bytes.
    for sheet in sheets:
        sheet.source = source
    return sheets


def as_utf8(name: str, data: bytes) -> bytes:
    # Judging how natural the text looks garbles short files of names, so it is given nothing to judge.
    match = from_bytes(data, 1, 1, threshold=math.inf, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None or str(match).count("\0", 0, 40) > 1:
        raise DataError(f"{name}: not a format that arpad reads. Save it as CSV in UTF-8.")
    return data if match.encoding == "utf_8" and not match.bom else str(match).encode()


def _text(source: Source, is_header: HeaderTest, headerless: bool) -> Sheet:
    data = source.data = as_utf8(source.name, source.data)
    if re.fullmatch(rb"\s*", data):
        raise DataError(f"{source.name}: the file is empty.")
    if data.find(b"\n") in (-1, len(data) - 1):  # Lines end in a carriage return alone.
        data = data.replace(b"\r", b"\n")
    if source.name.lower().endswith(".pgn") or re.match(rb"(\s*[%;].*\n)*\s*" + TAG.encode(), data):
        return read_pgn(source.name, data)
    if re.match(rb'\s*(\[\s*[{\]]|\{\s*")', data):
        return Sheet(source.name, _json(source.name, data))
    if re.match(rb"(?i)\s*<(!doctype|html)", data):
        raise DataError(f"{source.name}: this is a web page, not a table. Use the link to the file itself.")
    if len(data) < LARGE:
        return read_delimited(source.name, data, is_header, headerless)
    with ThreadPoolExecutor(1) as pool:  # Polars parses without the GIL, so the kernel can load meanwhile.
        sheet = pool.submit(read_delimited, source.name, data, is_header, headerless)
        load_kernel()
        return sheet.result()


def _json(name: str, data: bytes) -> pl.DataFrame:
    try:
        if re.match(rb"\s*\{.*\}\s*\n\s*\{|\s*\{[^\[\n]*\}\s*$", data):
            return pl.read_ndjson(data, infer_schema_length=None)
        return _records(pl.read_json(data, infer_schema_length=None))
    except pl.exceptions.PolarsError as error:
        raise DataError(f"{name}: not valid JSON, or not a list of matches: {str(error).splitlines()[0]}") from None


def _records(frame: pl.DataFrame) -> pl.DataFrame:
    """JSON may wrap its records in an object, or hold one list per column."""
    if frame.height == 1:
        for column in frame:
            if isinstance(column.dtype, pl.List) and isinstance(column.dtype.inner, pl.Struct):
                return column[0].struct.unnest()
        if all(isinstance(kind, pl.List) for kind in frame.dtypes):
            return frame.explode(frame.columns)
    return frame


def _workbook(source: Source, is_header: HeaderTest, headerless: bool) -> list[Sheet]:
    import fastexcel

    try:
        book = fastexcel.read_excel(source.data)
        tabs = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise DataError(f"{source.name}: cannot be read: {str(error).splitlines()[0]}") from None
    tabs = {name: cells for name, cells in tabs.items() if cells.height}
    if not tabs:
        raise DataError(f"{source.name}: the file is empty.")
    source.optional |= len(tabs) > 1
    sheets = []
    for name, cells in tabs.items():
        top = [[cell or "" for cell in row] for row in cells.head(HEADER_SEARCH_ROWS).rows()]
        row = next((index for index, row in enumerate(top) if is_header(row)), -1 if headerless else 0)
        cells.columns = distinct(top[row] if row >= 0 else [""] * cells.width)
        label = source.name if len(tabs) == 1 else f"{source.name}, sheet {name}"
        sheets.append(Sheet(label, cells[row + 1 :], numbered_from(row + 2, cells.height - row - 1), format="workbook"))
    return sheets
