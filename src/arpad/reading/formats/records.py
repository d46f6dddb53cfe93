"""Finds the lists of records in JSON, and makes a column of each of their fields."""

import gc
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import chain, repeat, zip_longest
from types import NoneType
from typing import Any

import msgspec
import numpy as np
import polars as pl

from arpad.documents import NestingError, parse_json
from arpad.errors import some_of
from arpad.reading.formats.sheet import HeaderTest, Sheet, key
from arpad.reading.sources.source import file_error

SPARSEST = 4
"""All the keys of an inner object become columns unless they are over this many times as many as any record has."""

Record = dict[str, Any]
_ENCODER = msgspec.json.Encoder()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """JSON holds no cycles, and looking for them would take longer than parsing it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def read_json(name: str, data: bytes, is_header: HeaderTest, named: Sequence[str]) -> list[Sheet]:
    """Lists of records with the same fields are one sheet, wherever they are. `named` are the headers in options."""
    try:
        by_line = b"\n" in data and bool(re.match(rb"\s*\{.*\}\s*\n\s*\{", data))
        document = parse_json(data, by_line=by_line)
    except NestingError as error:
        raise file_error(name, f"{error}.") from None
    except ValueError:
        why = "look for a missing comma, quote or bracket, or an end that was cut off"
        raise file_error(name, f"not valid JSON, or not a list of matches: {why}.") from None
    wanted = " ".join(map(key, named))
    alike: dict[frozenset[str], list[_Table]] = {}
    for table in _tables(_Table(document if isinstance(document, list) else [document], wanted), cache(is_header)):
        fields = next((each for each in alike if 2 * len(each & table.fields.keys()) > len(each)), None)
        alike.setdefault(fields or frozenset(table.fields), []).append(table)
    tables = [
        _Table([item for part in parts for item in part.items], wanted) if parts[1:] else parts[0]
        for parts in alike.values()
    ]
    return [each.sheet(name + f", list {at}" * (len(tables) > 1), is_header) for at, each in enumerate(tables, 1)]


class _Table:
    """Records as columns. The fields of an inner object become columns such as `score.home`."""

    def __init__(self, items: list[Any], wanted: str) -> None:
        self.items, self.wanted = items, wanted
        """`wanted` holds the headers that options name, as `key` spells them."""
        self.records = records = _objects(items)
        self.fields = {field: _values(records, field) for field in _keys(records)}
        self.columns: dict[str, Callable[[], pl.Series]] = {}
        """What makes each column. Those of a wrapper are never made."""
        self._unread: list[str] = []
        for field, values in self.fields.items():
            self._add(field, values)

    def _add(self, header: str, values: list[Any]) -> None:
        if type(values[0]) is str:
            with suppress(TypeError):  # Most columns are all text, and need no look at each value's type.
                self.columns[header] = pl.Series(values, dtype=pl.String).clone
                return
        if dict not in (kinds := set(map(type, values))):
            self.columns[header] = partial(_series, values, kinds)
            return
        objects = values if kinds == {dict} else [each if type(each) is dict else {"name": each} for each in values]
        fields = _keys(objects)
        if kinds - {dict, NoneType} or any("name" in each for each in values if each):  # It stands for its name.
            self._add(header, _values(objects, "name"))
        usual = set(fields) - {"name", "id"}
        # Keys such as players' names are data, and a column for each would grow with the square of the file's size.
        if len(usual) > SPARSEST * 2 and len(usual) > SPARSEST * max(map(len, objects)):
            counts = Counter(chain.from_iterable(objects))
            usual = {field for field in usual if 2 * counts[field] >= len(objects) or self._is_wanted(field)}
            self._unread.append(header)
        for field in fields:
            if field in usual or self._is_wanted(header + field):
                self._add(f"{header}.{field}", _values(objects, field))

    def _is_wanted(self, part: str) -> bool:
        return bool(self.wanted) and key(part) in self.wanted

    def sheet(self, name: str, is_header: HeaderTest) -> Sheet:
        if len(self.records) < len(self.items) and (not self.records or is_header(list(self.columns))):
            for stray in (each for each in self.items if type(each) not in (dict, NoneType)):
                raise file_error(name, f"{stray!r:.60} is listed as a record, but is not an object in braces.")
        cells = pl.DataFrame({header: column() for header, column in self.columns.items()})
        note = (
            f"The keys within {some_of(self._unread)} vary by record. Rare ones are read only if an option names them."
        )
        return Sheet.of(name, cells, notes=(note,) * bool(self._unread))


def _objects(values: Iterable[Any]) -> list[Record]:
    return [each for each in values if type(each) is dict]


def _keys(records: list[Record]) -> list[str]:
    """Lists every key once, in the order in which they first appear."""
    if records and len(set().union(*records)) == len(records[0]):  # This is quicker, and usual.
        return list(records[0])
    return list(dict.fromkeys(chain.from_iterable(records)))


def _values(records: list[Record], field: str) -> list[Any]:
    return list(map(dict.get, records, repeat(field)))


def _tables(table: _Table, is_header: Callable[[tuple[str, ...]], bool]) -> list[_Table]:
    """JSON may hold its records in one list or several, under a key each, or as one list per column."""
    is_wrapper = len(table.records) == 1
    lists = list(table.records[0].values()) if is_wrapper else []
    if lists and all(type(each) is list and not _objects(each) for each in lists):
        if len(set(map(len, lists))) > 1 and is_header(tuple(table.fields)):
            raise ValueError(f"the lists under {some_of(list(table.fields))} differ in length")
        return [_Table([dict(zip(table.fields, row, strict=True)) for row in zip_longest(*lists)], table.wanted)]
    if is_header(tuple(table.columns)):
        return [table]
    found = []
    for values in table.fields.values():
        items = list(chain.from_iterable(each for each in values if type(each) is list)) or values * is_wrapper
        if any(type(each) is dict for each in items):
            found += _tables(_Table(items, table.wanted), is_header)
    return found if found and (is_wrapper or any(is_header(tuple(each.columns)) for each in found)) else [table]


def _series(values: list[Any], kinds: set[type]) -> pl.Series:
    if list not in kinds:
        return _flat(values, kinds)
    lists = (
        values if kinds == {list} else [each if type(each) is list else [each] * (each is not None) for each in values]
    )
    rows, items = pl.DataFrame({"row": np.arange(len(lists))}), list(chain.from_iterable(lists))
    listed = rows[np.repeat(rows["row"], list(map(len, lists)))].with_columns(item=_flat(items, set(map(type, items))))
    return rows.join(listed.group_by("row").agg("item"), "row", "left", maintain_order="left")["item"]


def _flat(values: list[Any], kinds: set[type]) -> pl.Series:
    """Within a cell, an object stands for its name. Any other object or list stays unread, as JSON text."""
    if kinds == {dict} and "name" not in set().union(*values):  # The same, but quicker.
        return pl.read_lines(_ENCODER.encode_lines(values)).to_series()
    if kinds & {dict, list}:
        named = [each.get("name", each) if type(each) is dict else each for each in values]
        values = [_ENCODER.encode(each).decode() if type(each) in (dict, list) else each for each in named]
    return pl.Series(values, strict=False)
