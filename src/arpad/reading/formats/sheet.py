"""A table as a file holds it, before any column has a meaning."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import polars as pl

from arpad.reading.sources.locations import Source

HEADER_SEARCH_ROWS = 100
OVERFLOW = "beyond the last header"

HeaderTest = Callable[[Sequence[str]], bool]


@lru_cache(maxsize=4096)
def key(header: str) -> str:
    """A header without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", header.casefold())


def distinct(headers: Sequence[str | None]) -> list[str]:
    """Blank headers are named by their position, and repeated ones are numbered."""
    names: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        name = (header or "").strip() or str(position)
        names[name if name not in names else f"{name} [{position}]"] = None
    return list(names)


@dataclass
class Sheet:
    name: str
    cells: pl.DataFrame
    lines: pl.Series = field(default_factory=pl.Series)
    """Where each row starts in the file."""
    counted_in: str = "row"
    format: str = "table"
    decimal_comma: bool = False
    """The separator is not a comma, so a number may be written 1.500,25."""
    source: Source | None = None

    def __post_init__(self) -> None:
        if len(self.lines) != self.cells.height:
            self.lines = numbered_from(1, self.cells.height)

    @property
    def headers(self) -> list[str]:
        return [name for name in self.cells.columns if name != OVERFLOW]

    def listed(self) -> str:
        shown = ", ".join(repr(header[:40]) for header in self.headers[:30])
        return f"The headers are {shown}{', ...' if len(self.headers) > 30 else ''}."

    def find(self, *keys: str) -> str | None:
        """The header with the first of these keys that the sheet has."""
        present = {key(header): header for header in reversed(self.headers)}
        return next((present[each] for each in map(key, keys) if each in present), None)


def numbered_from(first: int, count: int) -> pl.Series:
    return pl.int_range(first, first + count, dtype=pl.UInt32, eager=True).alias("line")
