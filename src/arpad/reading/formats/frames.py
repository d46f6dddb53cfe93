"""Tables that come with their columns named: those in memory, and JSON."""

import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from arpad.errors import DataError
from arpad.reading.formats.sheet import HeaderTest
from arpad.reading.sources.source import named_errors

POLARS_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


def as_frame(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.LazyFrame | pl.DataFrame):
        return table if isinstance(table, pl.DataFrame) else table.collect()
    if type(table).__module__.startswith("pandas") and hasattr(table, "columns"):
        table = table.reset_index() if any(table.index.names) else table
        return pl.DataFrame({str(name): _pandas_column(column) for name, column in table.items()})
    if isinstance(table, Mapping | list) or hasattr(table, "__arrow_c_stream__"):
        with named_errors("table", TypeError, *POLARS_FAILURES):
            return pl.DataFrame(table, strict=False, infer_schema_length=None)
    raise DataError(f"A {type(table).__name__} cannot be read. Give a path, or a Polars, pandas or Arrow table.")


def _pandas_column(column: Any) -> pl.Series:
    try:
        return pl.Series(column)
    except (ImportError, TypeError, ValueError):  # Mixed objects, or no PyArrow.
        return pl.Series(column.astype(object).where(column.notna(), None).tolist(), strict=False)


def read_json(name: str, data: bytes, is_header: HeaderTest) -> pl.DataFrame:
    """JSON may hold a record on each line, wrap its records in an object, or hold one list per column."""
    with named_errors(name, *POLARS_FAILURES, verdict="not valid JSON, or not a list of matches"):
        return _flattened(_records(data, is_header))


def _records(data: bytes, is_header: HeaderTest) -> pl.DataFrame:
    if re.match(rb"\s*\{.*\}\s*\n\s*\{|\s*\{[^\[\n]*\}\s*$", data):
        return pl.read_ndjson(data, infer_schema_length=None)
    frame = pl.read_json(data, infer_schema_length=None)
    if frame.height != 1 or re.match(rb"\s*\[", data) or (is_header(frame.columns) and not _are_lists(frame)):
        return frame
    for column in frame:
        if isinstance(column.dtype, pl.List) and isinstance(column.dtype.inner, pl.Struct):
            return column[0].struct.unnest()
    return frame.explode(frame.columns) if _are_lists(frame) else frame


def _are_lists(frame: pl.DataFrame) -> bool:
    return all(isinstance(kind, pl.List) for kind in frame.dtypes)


def _flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """The fields of an inner object become columns, as `score.home`. An object with a name also stands for that."""
    for column in frame:
        if isinstance(column.dtype, pl.Struct):
            inner = _flattened(column.struct.unnest()).drop("name", "id", strict=False)
            frame = frame.with_columns(each.alias(f"{column.name}.{each.name}") for each in inner)
            frame = frame if "name" in column.struct.fields else frame.drop(column.name)
    return frame
