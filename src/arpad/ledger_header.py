"""What makes a table a ledger of bets. The ledger's reader and the guard on every output both go by this."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

REQUIRED = {
    "home": ("home", "home_team"),
    "away": ("away", "away_team"),
    "outcome": ("outcome", "selection", "pick"),
    "odds": ("odds", "price"),
    "stake": ("stake",),
}
"""The columns that every ledger has, each with the ways in which its header may be spelt."""
SEARCHED_ROWS = 100
"""Titles may stand above the header, which must be among this many first rows."""
_SEARCHED_BYTES = 1_000_000
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_ledger_header(cells: Iterable[str]) -> bool:
    """Whether a row names all the required columns, in any order, case, spacing and punctuation."""
    keys = {re.sub(r"[\W_]+", "", cell.casefold()) for cell in cells}
    return all(any(each.replace("_", "") in keys for each in spellings) for spellings in REQUIRED.values())


def is_ledger(path: Path) -> bool:
    """Whether a file has a ledger's header, as text in any encoding or on any sheet of a workbook."""
    return path.is_file() and any(map(is_ledger_header, _first_rows(path)))


def _first_rows(path: Path) -> Iterator[Iterable[str]]:
    with path.open("rb") as file:
        top = file.read(_SEARCHED_BYTES)
    if top.startswith(_WORKBOOK):
        import fastexcel

        with suppress(fastexcel.FastExcelError):
            book = fastexcel.read_excel(path.read_bytes())
            for name in book.sheet_names:
                sheet = book.load_sheet(name, header_row=None, n_rows=SEARCHED_ROWS, dtypes="string")
                yield from sheet.to_polars().fill_null("").rows()
    else:  # The headers are ASCII, so the other bytes of any encoding can be dropped.
        yield from (re.split(r"[,;\t|]", line) for line in top.decode("ascii", "ignore").splitlines()[:SEARCHED_ROWS])
