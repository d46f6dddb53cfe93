"""What makes a table a ledger of bets. The ledger's reader and the guard on every output both go by this."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from arpad.decoding import decode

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
_GZIP = b"\x1f\x8b"
_WITH_UNIT = re.compile(r"\W*((?i:stake|odds|price|profit))(?:\s*[(\[]([^)\]]*+)|[\s_]+(?:in\s+)?([A-Z]{3}))\W*")


def is_ledger_header(cells: Iterable[str]) -> bool:
    """Whether a row names all the required columns, in any order, case, spacing and punctuation."""
    keys = set(map(_key, without_units(cells)))
    return all(keys & set(map(_key, spellings)) for spellings in REQUIRED.values())


def without_units(cells: Iterable[str]) -> list[str]:
    """Turns headers such as `Stake (EUR)` and `Odds (decimal)` into plain ones, unless the row has those too.

    A profit must be in the stake's unit, so that a column such as `Profit (running)` stays its owner's.
    """
    headers = list(cells)
    units = {
        at: (_key(found[1]), found[2] or found[3])
        for at, each in enumerate(headers)
        if (found := _WITH_UNIT.fullmatch(each))
    }
    plain = set(map(_key, headers))
    plain |= {"odds", "price"} if plain & {"odds", "price"} else set()
    for at, (name, unit) in units.items():
        if name not in plain and (name != "profit" or ("stake", unit) in units.values()):
            headers[at] = name
    return headers


def first_lines(text: str) -> Iterator[str]:
    """Gives the lines among which a header is sought: as they are, and then with no line break between quotes."""
    top = text[:_SEARCHED_BYTES]
    yield from top.splitlines()[:SEARCHED_ROWS]
    yield from re.sub(r'"[^"]*"', lambda quoted: " ".join(quoted[0].split()), top).splitlines()[:SEARCHED_ROWS]


def _key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header.casefold())


def is_ledger(path: Path) -> bool:
    """Whether a file has a ledger's header, as text in any encoding, gzipped or not, or on any sheet of a workbook."""
    return path.is_file() and any(map(is_ledger_header, _first_rows(path)))


def _first_rows(path: Path) -> Iterator[Iterable[str]]:
    with path.open("rb") as file:
        top = file.read(_SEARCHED_BYTES)
    if top.startswith(_GZIP):
        with suppress(zlib.error):
            top = zlib.decompressobj(wbits=31).decompress(top, _SEARCHED_BYTES)
    if top.startswith(_WORKBOOK):
        import fastexcel

        with suppress(fastexcel.FastExcelError):
            book = fastexcel.read_excel(path.read_bytes())
            for name in book.sheet_names:
                sheet = book.load_sheet(name, header_row=None, n_rows=SEARCHED_ROWS, dtypes="string")
                yield from sheet.to_polars().fill_null("").rows()
    elif not top.startswith(b'{"format":'):  # A saved state is large, and is saved often.
        text = decode(top)[0].replace("\0", "")  # UTF-16 that lacks its mark cannot be read, but is still kept safe.
        if "stake" in text.lower():  # This spares a look at each cell of a long line.
            yield from (re.split(r"[,;\t|]", line) for line in first_lines(text))
