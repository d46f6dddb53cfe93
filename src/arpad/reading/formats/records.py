"""Finds the lists of records in JSON, and makes a column of each of their fields."""

import gc
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import chain, repeat, zip_longest
from operator import attrgetter
from types import NoneType
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from arpad.documents import NestingError, parse_json
from arpad.errors import some_of
from arpad.reading.formats.sheet import EVENT_NUMBER, Keys, Needs, Sheet, key
from arpad.reading.sources.source import file_error

Record = dict[str, Any]
_HALF_A_CHARACTER = rb"\\ud[89ab]\w\w(?!\\ud[c-f])"
"""JavaScript writes this where it has cut a text off within an emoji."""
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
def read_json(name: str, data: bytes, needs: Needs) -> list[Sheet]:
    """Lists of records with the same fields are one sheet, wherever they are."""
    data = re.sub(_HALF_A_CHARACTER, rb"\\ufffd", data) if b"\\ud" in data else data
    by_line = b"\n" in data and bool(re.match(rb"\s*\{.*\}\s*\n\s*\{", data))
    with suppress(ValueError):
        return [Sheet.of(name, _plain_records(data, by_line))]
    try:
        document = parse_json(data, by_line=by_line)
    except NestingError as error:
        raise file_error(name, f"{error}.") from None
    except ValueError:
        why = "look for a missing comma, quote or bracket, or an end that was cut off"
        raise file_error(name, f"not valid JSON, or not a list of matches: {why}.") from None
    alike: dict[frozenset[str], list[_Table]] = {}
    for table in _tables(_Table(document if isinstance(document, list) else [document], needs), cache(needs.is_header)):
        fields = next((each for each in alike if 2 * len(each & table.fields.keys()) > len(each)), None)
        alike.setdefault(fields or frozenset(table.fields), []).append(table)
    tables = list(map(_joined, alike.values()))
    return [each.sheet(name + f", list {each.label or at}" * (len(tables) > 1)) for at, each in enumerate(tables, 1)]


def _plain_records(data: bytes, by_line: bool) -> pl.DataFrame:
    """Reads the usual file twice as fast. Raises `ValueError` unless all the records have the same plain keys."""
    first = re.match(rb"[\s\[]*(\{[^{}\[]+\})", data)
    keys = {f"key{at}": name for at, name in enumerate(msgspec.json.decode(first[1] if first else b""))}
    fields = [(field, str | int | float | bool | None) for field in keys]
    record: Any = msgspec.defstruct("Record", fields, rename=keys, forbid_unknown_fields=True, gc=False)
    decode = msgspec.json.Decoder(record).decode_lines if by_line else msgspec.json.Decoder(list[record]).decode
    records = decode(data)
    return pl.DataFrame({name: _plain([*map(attrgetter(field), records)]) for field, name in keys.items()})


def _plain(values: list[Any]) -> pl.Series:
    with suppress(TypeError):  # Most columns are of one type, and need no look at each value's.
        return pl.Series(values)
    return _flat(values, set(map(type, values)), are_whole=False)


class _Objects(NamedTuple):
    """The records, or the objects that they hold under one key."""

    each: list[Record]
    place: tuple[int, ...]
    """Sorts the columns in the order of the file."""
    read: list[str]
    rare: dict[str, int]
    """The keys that are not read, each with its place among the keys."""


class _Table:
    """Records as columns. The fields of an inner object become columns such as `score.home`.

    A key is rare if most of its objects lack it. Such keys may be data, as players' names are, and a column for each
    would grow with the square of the file's size. So they are read only if the `needs` choose them.
    """

    def __init__(self, items: list[Any], needs: Needs, label: str = "") -> None:
        self.label = label
        """The key under which the records are listed, if there is one."""
        if items and all(type(each) is dict and len(each) == 1 and each.keys() == items[0].keys() for each in items):
            inner = [value for each in items for value in each.values()]  # As in [{"match": {...}}, {"match": {...}}].
            items = inner if len(_objects(inner)) == len(inner) > 1 else items
        self.items, self.needs, self.records = items, needs, _objects(items)
        self.fields: dict[str, list[Any]] = {}
        """The values of each of the records' own keys that is read."""
        self.columns: dict[str, Callable[[], pl.Series]] = {}
        """What makes each column. Those of a wrapper are never made."""
        self._places: dict[str, tuple[int, ...]] = {}
        self._opened: dict[str, _Objects] = {}
        self._open("", self.records, ())
        while self._rare and (chosen := needs.choose({at: each.read for at, each in self._opened.items()}, self._rare)):
            for prefix, names in chosen.items():
                for name in names:
                    self._add(prefix, name, self._opened[prefix].rare.pop(name))

    @property
    def _rare(self) -> Keys:
        return {prefix: list(objects.rare) for prefix, objects in self._opened.items() if objects.rare}

    def _open(self, prefix: str, objects: list[Record], place: tuple[int, ...]) -> None:
        """Adds the usual keys of some objects, and sets the rare ones aside."""
        counts = _key_counts(objects)
        if place and "name" in counts:  # An inner object stands for its name.
            self._add_values(prefix[:-1], _values(objects, "name"), (*place, -1))
        filled = len(objects) if len(objects) in counts.values() else sum(map(bool, objects))
        for name in ("name", "id") if place else ():
            if key(prefix + name) not in map(key, self.needs.named):
                counts.pop(name, None)
        rare = dict(zip(counts, range(len(counts)), strict=True))
        self._opened[prefix] = _Objects(objects, place, [], rare)
        for name in [name for name, count in counts.items() if 2 * count >= filled]:
            self._add(prefix, name, rare.pop(name))

    def _add(self, prefix: str, name: str, at: int) -> None:
        objects = self._opened[prefix]
        objects.read.append(name)
        values = _values(objects.each, name)
        if not prefix:
            self.fields[name] = values
        self._add_values(prefix + name, values, (*objects.place, at))

    def _add_values(self, header: str, values: list[Any], place: tuple[int, ...]) -> None:
        self._places[header] = place
        if type(values[0]) is str:
            with suppress(TypeError):  # Most columns are all text, and need no look at each value's type.
                self.columns[header] = pl.Series(values, dtype=pl.String).clone
                return
        if dict not in (kinds := set(map(type, values))):
            self.columns[header] = partial(_series, values, kinds, header in self.needs.whole)
        else:
            self._open(f"{header}.", values if kinds == {dict} else list(map(_as_object, values)), place)

    def sheet(self, name: str) -> Sheet:
        if len(self.records) < len(self.items) and (not self.records or self.needs.is_header(list(self.columns))):
            for stray in (each for each in self.items if type(each) not in (dict, NoneType)):
                raise file_error(name, f"{stray!r:.60} is listed as a record, but is not an object in braces.")
        in_order = sorted(self.columns, key=lambda header: self._places[header])
        cells = pl.DataFrame({header: self.columns[header]() for header in in_order})
        rare = [prefix + each for prefix, keys in self._rare.items() for each in keys]
        note = f"These keys are rare, and are read only if an option names them: {some_of(rare)}."
        return Sheet.of(name, cells, notes=(note,) * bool(rare))


def _joined(parts: list[_Table]) -> _Table:
    first, *others = parts
    return _Table([item for part in parts for item in part.items], first.needs, first.label) if others else first


def _as_object(value: Any) -> Record:
    return value if type(value) is dict else {} if value is None else {"name": value}


def _objects(values: Iterable[Any]) -> list[Record]:
    return [each for each in values if type(each) is dict]


def _key_counts(records: list[Record]) -> dict[str, int]:
    """Says how many records have each key, in the order in which the keys first appear."""
    if records and len(set().union(*records)) == min(map(len, records)):  # This is quicker, and usual.
        return dict.fromkeys(records[0], len(records))
    return Counter(chain.from_iterable(records))


def _values(records: list[Record], field: str) -> list[Any]:
    return list(map(dict.get, records, repeat(field)))


def _tables(table: _Table, is_header: Callable[[tuple[str, ...]], bool]) -> list[_Table]:
    """JSON may hold its records in one list or several, under a key each, or as one list per column."""
    is_wrapper = len(table.records) == 1
    lists = list(table.records[0].values()) if is_wrapper else []
    if lists and all(type(each) is list and not _objects(each) for each in lists):
        if len(set(map(len, lists))) > 1 and is_header(tuple(table.fields)):
            raise ValueError(f"the lists under {some_of(list(table.fields))} differ in length")
        return [_Table([dict(zip(table.fields, row, strict=True)) for row in zip_longest(*lists)], table.needs)]
    if is_header(tuple(table.columns)):
        return [table]
    found = []
    for label, values in table.fields.items():
        items = _listed_within(table, values) or values * is_wrapper
        if any(type(each) is dict for each in items):
            found += _tables(_Table(items, table.needs, label), is_header)
    return found if found and (is_wrapper or any(is_header(tuple(each.columns)) for each in found)) else [table]


def _listed_within(table: _Table, lists: list[Any]) -> list[Any]:
    """Return the items of each record's list. Among several records, each item gets its record's number and time."""
    dates = [
        name for name in table.fields if re.search(r"(?<!up)date|^played|^(timestamp|fecha|datum|dat[ao])$", key(name))
    ]
    dates.sort(key=lambda name: bool(re.search("modif|entry|edit|creat", key(name))))
    inherited, items = [*dates[:1], *(name for name in table.fields if key(name) in ("round", "week", "year"))], []
    for number, (record, listed) in enumerate(zip(table.records, lists, strict=True), 1):
        if type(listed) is list and len(lists) > 1:
            shared = {name: record.get(name) for name in inherited} | {EVENT_NUMBER: number}
            items += [shared | each if type(each) is dict else each for each in listed]
        elif type(listed) is list:
            items += listed
    return items


def _series(values: list[Any], kinds: set[type], are_whole: bool) -> pl.Series:
    if list not in kinds:
        return _flat(values, kinds, are_whole)
    lists = values
    if kinds != {list}:
        lists = [each if type(each) is list else [each] * (each is not None) for each in values]
    rows, items = pl.DataFrame({"row": np.arange(len(lists))}), list(chain.from_iterable(lists))
    listed = rows[np.repeat(rows["row"], list(map(len, lists)))]
    listed = listed.with_columns(item=_flat(items, set(map(type, items)), are_whole))
    return rows.join(listed.group_by("row").agg("item"), "row", "left", maintain_order="left")["item"]


def _flat(values: list[Any], kinds: set[type], are_whole: bool) -> pl.Series:
    """Within a cell, an object stands for its name, unless they `are_whole`. Any other object or list is JSON text."""
    if kinds == {dict} and (are_whole or "name" not in set().union(*values)):
        return pl.read_lines(_ENCODER.encode_lines(values)).to_series()
    if kinds >= {str, float}:  # Beside text, the number 7.0 is the name 7.
        values = [int(each) if type(each) is float and each.is_integer() else each for each in values]
    if kinds & {dict, list}:
        named = [each.get("name", each) if type(each) is dict else each for each in values]
        values = [_ENCODER.encode(each).decode() if type(each) in (dict, list) else each for each in named]
    return pl.Series(values, strict=False)
