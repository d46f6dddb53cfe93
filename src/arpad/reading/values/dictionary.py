"""A hash table of texts. A hash only says where to look: two texts are the same if all their bytes are."""

import secrets
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import numpy as np
import polars as pl

from arpad.engine.compiler import Kernel
from arpad.engine.inlining import inlined
from arpad.engine.state import Array, aligned_zeros, inside, word_at
from arpad.reading.values.arrow import INLINE, VIEW, Chunk, chunks

_KEY, _IN_KEY = 4, 28
"""A key is four words: a text's length, its first 20 bytes and its last 8. Only a longer text has a middle."""
_ADDRESS, _HASH, _FOUND = range(_KEY, _KEY + 3)
_BATCH = 200
"""So many rows go through each step together. In short loops, the processor fetches for many rows at once."""
_LOAD = 0.4
_LOW = 2**32 - 1
_Rows = Annotated[Array, "rows"]


def fresh_multiplier() -> int:
    """Of the hash, so that no file is slow every time it is read."""
    return secrets.randbits(63) | 1


class _Table(NamedTuple):
    """An entry is a code plus one, so that 0 is none."""

    multiplier: int
    size: Annotated[Array, "1"]
    slots: Annotated[Array, "_"]
    """Each has an entry and its tag."""
    keys: Annotated[Array, "_"]
    ends: Annotated[Array, "_"]
    """Of each entry's words in `middles`."""
    middles: Annotated[Array, "_"]
    batch: Annotated[Array, f"{_FOUND + 1} {_BATCH}"]
    """For each of its rows: the key, the address, the hash, and the entry found."""

    @classmethod
    def empty(cls, slots: int, middles: int) -> "_Table":
        entries, batch = int(_LOAD * slots), np.empty((_FOUND + 1, _BATCH), np.int64)
        room = aligned_zeros((_KEY * entries,), np.int64), np.zeros(entries, np.int64), np.empty(middles, np.int64)
        return cls(fresh_multiplier(), np.zeros(1, np.int64), np.zeros(slots, np.uint32), *room, batch)


class Dictionary:
    """Numbers texts, or whole numbers, in the order it meets them."""

    def __init__(self) -> None:
        self.values, self._table = pl.Series(dtype=pl.String), _Table.empty(1 << 16, 1 << 16)

    def numbered(self, column: pl.Series) -> Array:
        """Of a column with no nulls."""
        known = self.values if len(self.values) else column.clear()
        codes, firsts, start = np.empty(len(column), np.uint32), np.empty(len(column), np.uint32), 0

        def values() -> pl.Series:
            return pl.concat([known, column.gather(firsts[: self._table.size[0] - len(known)])])

        for chunk in chunks(column):
            row = 0
            while (row := _number(self._table, chunk, row, start, codes, firsts, len(known))) < chunk.length:
                self._grow(values())
            start += chunk.length
        self.values = values()
        return codes

    def _grow(self, values: pl.Series) -> None:
        """A small table stays in the processor's cache, so it grows only when it must."""
        slots, middles = len(self._table.slots), len(self._table.middles)
        room = (4 * slots, middles) if len(values) + 1 == len(self._table.ends) else (slots, 4 * middles)
        self._table, unwanted = _Table.empty(*room), np.empty(len(values), np.uint32)
        for chunk in chunks(values):
            _number(self._table, chunk, 0, 0, unwanted, unwanted, 0)


@Kernel
def _number(table: _Table, chunk: Chunk, row: int, start: int, codes: _Rows, firsts: _Rows, before: int) -> int:
    """Goes on from a row of a chunk that is at `start` in its column, and returns how far there was room.

    `firsts` gets the row of each text beyond the `before` that earlier columns had.
    """
    while row < chunk.length:
        size = min(_BATCH, chunk.length - row)
        _read_keys(chunk, row, size, table.batch)
        _look_once(table, size)
        for place in range(size):
            entry = table.batch[_FOUND, place]
            if not entry:
                count, entry = table.size[0], _look_on(table, place)
                if not entry:
                    return row + place
                if entry > count:
                    firsts[inside(count - before, len(firsts))] = start + row + place
            codes[_plain(start + row + place)] = entry - 1
        row += size
    return row


@_number.indices
def _indices(table: _Table, chunk: Chunk, row: int, start: int, codes: Array, *_: Any) -> Iterator[tuple[Any, int]]:
    yield np.array([row, start, start + chunk.length]), len(codes) + 1
    yield table.size, len(table.ends)
    yield len(table.ends), len(table.slots)
    yield _KEY * len(table.ends) - 1, len(table.keys)


@inlined
def _read_keys(chunk: Chunk, row: int, size: int, batch: Array) -> None:
    """Nothing here branches on a text's length, which a processor could not foresee."""
    for place in range(size):
        view = chunk.views + VIEW * (row + place)
        head, tail = word_at(view), word_at(view + 8)
        apart = (INLINE - (head & _LOW)) >> 63  # Every bit is set if the text is not in the view.
        elsewhere = word_at(chunk.buffers + 8 * (tail & _LOW & apart)) + (tail >> 32)
        batch[0, place], batch[_ADDRESS, place] = head, (elsewhere & apart) | ((view + 4) & ~apart)
    for place in range(size):
        text, last = batch[_ADDRESS, place], max(batch[0, place] & _LOW, INLINE) - 8
        batch[1, place], batch[2, place] = word_at(text + 4), word_at(text + min(12, last))
        batch[3, place] = word_at(text + last)


@inlined
def _look_once(table: _Table, size: int) -> None:
    """Finds the texts that have no middle and are in their own slot or the next, which are most."""
    batch = table.batch
    for place in range(size):
        mixed = 0
        for word in range(_KEY):
            mixed = _mixed(mixed, batch[word, place], table.multiplier)
        batch[_HASH, place] = _mixed(mixed, 0, table.multiplier)
    for place in range(size):
        mixed = batch[_HASH, place]
        entry = table.slots[_slot(table, mixed)] ^ _tag(table, mixed)
        beside = table.slots[_slot(table, mixed + (1 << 32))] ^ _tag(table, mixed)
        entry = min(entry, beside)
        batch[_FOUND, place] = entry * (entry < len(table.ends))
    for place in range(size):
        is_short = batch[0, place] & _LOW <= _IN_KEY
        batch[_FOUND, place] *= is_short & (_key_difference(table, batch[_FOUND, place], place) == 0)


@inlined
def _look_on(table: _Table, place: int) -> int:
    """The text's entry, which is made if it is new; or 0 if there is no room for that."""
    mixed, middle = table.batch[_HASH, place], table.batch[_ADDRESS, place] + _IN_KEY - 8
    words = max((table.batch[0, place] & _LOW) - _IN_KEY + 7, 0) >> 3
    for word in range(words):
        mixed = _mixed(mixed, word_at(middle + 8 * word), table.multiplier)
    tag = _tag(table, mixed)
    while table.slots[_slot(table, mixed)]:
        entry: Any = table.slots[_slot(table, mixed)] ^ tag
        difference = _key_difference(table, entry, place) if entry < len(table.ends) else 1
        for word in range(0 if difference else words):
            difference |= table.middles[table.ends[entry - 1] + word] ^ word_at(middle + 8 * word)
        if not difference:
            return int(entry)
        mixed += 1 << 32
    entry, used = table.size[0] + 1, table.ends[table.size[0]]
    if entry == len(table.ends) or used + words > len(table.middles):
        return 0
    for word in range(_KEY):
        table.keys[_KEY * entry + word] = table.batch[word, place]
    for word in range(words):
        table.middles[used + word] = word_at(middle + 8 * word)
    table.slots[_slot(table, mixed)], table.size[0], table.ends[entry] = entry | tag, entry, used + words
    return int(entry)


@inlined
def _key_difference(table: _Table, entry: int, place: int) -> int:
    difference = 0
    for word in range(_KEY):
        difference |= table.keys[_plain(_KEY * entry + word)] ^ table.batch[word, place]
    return difference


@inlined
def _mixed(mixed: int, word: int, multiplier: int) -> int:
    return (mixed ^ (mixed >> 29) ^ word) * multiplier


@inlined
def _slot(table: _Table, mixed: int) -> Any:
    return _plain((mixed >> 32) & (len(table.slots) - 1))


@inlined
def _plain(index: int) -> Any:
    """Spares the test for an index that counts from the end."""
    return np.uint64(index)


@inlined
def _tag(table: _Table, mixed: int) -> int:
    """More of the hash, in the bits of a slot that no entry needs. It spares a look at most other texts' keys."""
    return mixed & _LOW & -len(table.slots)
