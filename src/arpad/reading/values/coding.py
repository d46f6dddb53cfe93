"""Numbers the distinct values in columns of text. On a large table, this is most of the cost of reading."""

import secrets
from collections.abc import Sequence

import numpy as np
import polars as pl

from arpad.engine.compiler import Kernel
from arpad.engine.state import Array, prefetch
from arpad.engine.workers import in_parallel
from arpad.matches.table import read_only

MANY_ROWS = 100_000
"""From here on a kernel is used, which is several times quicker than a cast but has to be loaded."""

_BLOCK = 1 << 17
"""Other cores hash this many rows at a time, while this one numbers the rows before them."""
_FULL = -1
_CROWD, _AHEAD = 30_000, 16
"""Among so many values, the table is fetched from memory this many rows before it is needed."""


def coded(columns: Sequence[pl.Series]) -> tuple[list[pl.Series], pl.Series]:
    """Each column as places in one list of distinct values, and that list. Nulls stay null."""
    return Coder(len(columns[0])).coded(columns)


def load_kernel() -> None:
    Coder(MANY_ROWS).coded([pl.Series([""])])


class Coder:
    """Numbers values in the order it meets them, over any number of calls. `rows` is about how many will come."""

    def __init__(self, rows: int) -> None:
        self.count, self._few = 0, pl.Series(dtype=pl.String) if rows < MANY_ROWS else None
        # Among 100,000 values, two share a 64-bit hash once in four billion reads. A fresh seed keeps that a chance.
        self._seed = secrets.randbits(63)
        self._slots, self._hashes = np.zeros(1 << 12, np.uint32), np.empty(1 << 11, np.uint64)

    def coded(self, columns: Sequence[pl.Series]) -> tuple[list[pl.Series], pl.Series]:
        """Each column's codes, and the values that are new."""
        filled = [column.drop_nulls() for column in columns]
        if self._few is not None:
            self._few = pl.concat([self._few, *filled]).unique(maintain_order=True)
            new, self.count, kind = self._few[self.count :], len(self._few), pl.Enum(self._few)
            return [column.cast(kind).to_physical().cast(pl.UInt32) for column in columns], new
        codes, found = [np.empty(len(column), np.uint32) for column in filled], [filled[0].clear()]
        rows = np.empty(_BLOCK, np.uint32)
        blocks = [
            (column.slice(start, _BLOCK), out[start:])
            for column, out in zip(filled, codes, strict=True)
            for start in range(0, len(column), _BLOCK)
        ]
        hashed = in_parallel(lambda seed, each: each[0].hash(seed).to_numpy(), self._seed, blocks)
        for (block, out), hashes in zip(blocks, hashed, strict=True):
            before = self.count
            self._enter(hashes, out, rows)
            if self.count > before:
                found.append(block.gather(rows[: self.count - before]))
        return list(map(_placed, codes, columns)), pl.concat(found).rechunk()

    def _enter(self, hashes: Array, codes: Array, rows: Array) -> None:
        """A small table stays in the processor's cache, so it grows only when it must."""
        while (count := _number(hashes, codes, self._slots, self._hashes, rows, self.count)) == _FULL:
            known, size = read_only(self._hashes[: self.count]), 4 * len(self._slots)
            self._slots, self._hashes = np.zeros(size, np.uint32), np.empty(size // 2, np.uint64)
            unwanted = np.empty(self.count, np.uint32)
            _number(known, unwanted, self._slots, self._hashes, unwanted, 0)
        self.count = count


@Kernel
def _number(hashes: Array, codes: Array, slots: Array, known: Array, rows: Array, count: int) -> int:
    """A hash table: a slot holds a code plus one, and `known` each code's hash. `rows` gets each new value's row."""
    mask, one, before = np.uint64(len(slots) - 1), np.uint32(1), count
    for row in range(len(hashes)):
        if count > _CROWD and row + 2 * _AHEAD < len(hashes):
            prefetch(slots, hashes[row + 2 * _AHEAD] & mask)
            prefetch(known, max(slots[hashes[row + _AHEAD] & mask], one) - one)
        slot = hashes[row] & mask
        while slots[slot] and known[slots[slot] - one] != hashes[row]:
            slot = (slot + one) & mask
        if not slots[slot]:
            if count == len(known):
                return _FULL
            known[count], rows[count - before] = hashes[row], row
            count += 1
            slots[slot] = count
        codes[row] = slots[slot] - one
    return count


def _placed(codes: Array, column: pl.Series) -> pl.Series:
    """Puts back the nulls."""
    filled = pl.Series(column.name, codes)
    return filled.clear(len(column)).scatter(column.is_not_null().arg_true(), filled) if column.has_nulls() else filled
