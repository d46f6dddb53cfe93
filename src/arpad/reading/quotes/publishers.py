"""Every book and market in a publisher's file, whose headers are such as B365H, PC>2.5 and AvgAHA."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from arpad.matches.listing import as_quotes
from arpad.matches.odds.books import BOOKS, book_name
from arpad.reading import values
from arpad.reading.columns.mapped import MappedSheet

_CODES = {code.upper() for code in BOOKS}


def published_quotes(mapped: MappedSheet) -> pl.DataFrame:
    """Each is on the `match` that stands on that line of the file."""
    sheet, layout = mapped.sheet, mapped.layout
    headers = {header.strip().upper(): header for header in sheet.headers}
    found = list(_price_headers(headers, dict(layout.price_suffixes)))
    codes = {code for code, *_ in found}
    usual = next((code.upper() for code in layout.books.get("odds", ()) if code.upper() in codes), None)
    frames = []
    for code, market, outcome, header, line in found:
        is_closing = code.endswith("C") and code not in _CODES and len(code) > 1
        book = book_name(code[:-1] if is_closing else code)
        if market == "handicap":
            shared = "BBAHH" if code.startswith("BB") else "AHCH" if is_closing else "AHH"
            line = headers.get(f"{code}AH", headers.get(shared))
            line = line and values.numbers(sheet.cells[line])
        quote = {"book": book, "code": code, "market": market, "outcome": outcome, "is_closing": is_closing}
        frame = pl.DataFrame({"match": sheet.lines, "odds": values.numbers(sheet.cells[header])})
        frames.append(frame.with_columns(line=line, is_usual=code == usual, **{k: pl.lit(v) for k, v in quote.items()}))
    return as_quotes(frames, "match")


def _price_headers(headers: dict[str, str], suffixes: dict[str, str]) -> Iterator[tuple[str, str, str, str, Any]]:
    """The book's code, the market, the outcome, the header, and any line that the header states."""
    for name, header in headers.items():
        code = name[:-1]
        if total := re.fullmatch(r"(\w+)([<>])(\d+(?:\.\d+)?)", name):
            yield total[1], "total", "over" if total[2] == ">" else "under", header, float(total[3])
        elif (handicap := re.fullmatch(r"(\w+)AH([HA])", name)) and f"{handicap[1]}AHA" in headers:
            yield handicap[1], "handicap", "home" if handicap[2] == "H" else "away", header, None
        elif code and all(code + suffix in headers for suffix in suffixes.values()):
            yield from ((code, "result", each, header, None) for each in suffixes if suffixes[each] == name[-1])
