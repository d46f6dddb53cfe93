"""Numbers the distinct values in columns of text. On a large table, this is most of the cost of reading."""

import secrets
from collections.abc import Sequence

import numpy as np
import polars as pl

from arpad.engine.compiler import Kernel
from arpad.engine.state import Array

MANY_ROWS = 100_000
"""From here on a kernel is used, which is several times quicker than a cast but has to be loaded."""

_BLOCK = 1 << 17
"""Hashing this many rows at a time reuses one piece of memory."""
_FULL = -1


def coded(columns: Sequence[pl.Series]) -> tuple[list[pl.Series], pl.Series]:
    """Each column as places in one list of distinct values, and that list. Nulls stay null."""
    filled = [column.drop_nulls() for column in columns]
    if len(columns[0]) < MANY_ROWS:
        distinct = pl.concat(filled).unique(maintain_order=True)
        kind = pl.Enum(distinct)
        return [column.cast(kind).to_physical().cast(pl.UInt32) for column in columns], distinct
    codes, distinct = _by_hash(filled)
    return [_placed(each, column) for each, column in zip(codes, columns, strict=True)], distinct


def load_kernel() -> None:
    _by_hash([pl.Series([""])])


def _by_hash(columns: list[pl.Series]) -> tuple[list[Array], pl.Series]:
    codes = [np.empty(len(column), np.uint32) for column in columns]
    size = 1 << 12  # A small table stays in the processor's cache, so it grows only when it must.
    while (distinct := _fill(codes, columns, size)) is None:
        size *= 8
    return codes, distinct


def _fill(codes: list[Array], columns: list[pl.Series], size: int) -> pl.Series | None:
    """Writes the codes and gives the distinct values, or None if a table of this size cannot hold them."""
    # Among 100,000 values, two share a 64-bit hash once in four billion reads. A fresh seed keeps that a chance.
    seed = secrets.randbits(63)
    slots, known, rows = np.zeros(size, np.uint32), np.empty(size // 2, np.uint64), np.empty(size // 2, np.uint32)
    found, count = [columns[0].clear()], 0
    for column, out in zip(columns, codes, strict=True):
        for start in range(0, len(column), _BLOCK):
            block = column.slice(start, _BLOCK)
            before, count = count, _number(block.hash(seed).to_numpy(), out[start:], slots, known, rows, count)
            if count == _FULL:
                return None
            if count > before:
                found.append(block.gather(rows[before:count]))
    return pl.concat(found).rechunk()


@Kernel
def _number(hashes: Array, codes: Array, slots: Array, known: Array, rows: Array, count: int) -> int:
    """A hash table: a slot holds a code plus one, `known` each code's hash, and `rows` its first row."""
    mask, one = np.uint64(len(slots) - 1), np.uint32(1)
    for row in range(len(hashes)):
        slot = hashes[row] & mask
        while slots[slot] and known[slots[slot] - one] != hashes[row]:
            slot = (slot + one) & mask
        if not slots[slot]:
            if count == len(known):
                return _FULL
            known[count], rows[count] = hashes[row], row
            count += 1
            slots[slot] = count
        codes[row] = slots[slot] - one
    return count


def _placed(codes: Array, column: pl.Series) -> pl.Series:
    """Puts back the nulls."""
    filled = pl.Series(column.name, codes)
    return filled.clear(len(column)).scatter(column.is_not_null().arg_true(), filled) if column.has_nulls() else filled
