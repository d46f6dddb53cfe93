"""Odds and spreads. A cell that is no price means no price: it never stops a run, but `check` lists it."""

import polars as pl

from arpad.errors import DataError, suggest
from arpad.matches.odds.notation import EVENS, from_american
from arpad.matches.quotes import OUTCOMES
from arpad.reading import values
from arpad.reading.cells.cells import Cells
from arpad.reading.columns.layouts import BOOKS
from arpad.reading.formats.sheet import key
from arpad.reading.options import Options

MARKETS = ("odds", "sharp", "close", "spread_odds")


def read_prices(cells: Cells, options: Options) -> dict[str, pl.Series]:
    notation = options.odds_format or cells.layout.odds_format
    prices = _from_books(cells, options.book, notation) if cells.layout.price_suffixes else {}
    for market in MARKETS:
        raw = {role: cells[role] for outcome in OUTCOMES if (role := f"{market}_{outcome}") in cells}
        prices |= _decimal(cells, raw, notation)
    for role in ("spread", "close_spread"):
        if role in cells:
            prices[role] = _spread(cells, cells[role])
    if options.book not in (None, "close", "sharp") and not cells.layout.price_suffixes:
        raise DataError(f"{cells.sheet.name}: it lists no bookmakers, so --book can only be close or sharp.")
    return prices


def _spread(cells: Cells, raw: pl.Series) -> pl.Series:
    spread = values.numbers(raw)
    if spread.null_count() > raw.null_count():
        level = values.per_value(raw, values.words).is_in(["pk", "pick", "pick'em", *EVENS])
        spread = spread.set(level.fill_null(False), 0.0)
        cells.doubt(values.unread(raw, spread), raw, "is no spread")
    return spread


def _from_books(cells: Cells, book: str | None, notation: str | None) -> dict[str, pl.Series]:
    layout = cells.layout

    def quotes(code: str) -> dict[str, pl.Series]:
        found = {outcome: cells.sheet.find(code + suffix) for outcome, suffix in layout.price_suffixes.items()}
        raw = {outcome: cells.sheet.cells[header] for outcome, header in found.items() if header}
        return _decimal(cells, raw, notation) if len(raw) == len(found) else {}

    prices: dict[str, pl.Series] = {}
    for code in layout.offer if book in (None, "close", "sharp") else _codes(str(book)):
        if offer := quotes(code):
            prices = {f"odds_{outcome}": column for outcome, column in offer.items()}
            cells.roles |= {f"odds_{outcome}": column.name for outcome, column in offer.items()}
            break
    for market, codes in (("sharp", layout.sharp), ("close", layout.close)):
        books = [
            pl.when(pl.all_horizontal(column.is_not_null() for column in found.values())).then(
                pl.struct(*pl.DataFrame(found), book=pl.lit(BOOKS.get(code) or BOOKS[code.removesuffix("C")]))
            )
            for code in codes
            if (found := quotes(code))
        ]
        if books:
            chosen = pl.select(pl.coalesce(books)).to_series().struct.unnest()
            prices |= {f"{market}_{column.name}": column for column in chosen}
    return prices


def _codes(book: str) -> list[str]:
    """A bookmaker's name, or the code that its headers start with."""
    return [code for code, name in BOOKS.items() if key(book) in (key(name), key(name.split()[-1]))] or [book]


def unknown_book(book: str) -> DataError:
    known = ["close", "sharp", *dict.fromkeys(BOOKS.values())]
    known = [each for each in known if each.casefold() != book.casefold()]
    return DataError(
        f"--book {book}: the results have no such prices.{suggest(book, known) or ' Try ' + ', '.join(known)}"
    )


def _decimal(cells: Cells, raw: dict[str, pl.Series], notation: str | None) -> dict[str, pl.Series]:
    """The columns of one market, which share a notation."""
    numbers = {role: values.numbers(column) for role, column in raw.items()}
    if numbers and notation is None:
        notation = _notation(cells, raw, pl.concat(numbers.values()).drop_nulls())
    prices = {}
    for role, number in numbers.items():
        if notation == "american":
            price = pl.select(pl.when(number.abs() >= 100).then(from_american(pl.lit(number)))).to_series()
        else:
            price = number + 1 if notation == "fractional" else number
        if number.null_count() > raw[role].null_count():
            price = values.per_value(raw[role], _fraction).fill_null(price)
        if (too_short := price <= 1).any():
            price = price.set(too_short.fill_null(False), None)
        prices[role] = price.alias(raw[role].name)
        cells.doubt(values.unread(raw[role], prices[role]), raw[role], "is no price")
    return prices


def _fraction(distinct: pl.Series) -> pl.Series:
    written = values.words(distinct).replace(dict.fromkeys(EVENS, "1/1"))
    wins, stake = written.str.extract_groups(r"^(\d+)\s*[/:-]\s*([1-9]\d*)$").struct.unnest().get_columns()
    return 1 + wins.cast(pl.Float64) / stake.cast(pl.Float64)


def _notation(cells: Cells, raw: dict[str, pl.Series], numbers: pl.Series) -> str:
    if 2 * (numbers.abs() >= 100).sum() <= len(numbers):
        return "decimal"
    if (numbers < 0).any() or any(values.text(column).str.starts_with("+").any() for column in raw.values()):
        return "american"
    raise DataError(
        f"{cells.sheet.name}, column {next(iter(raw.values())).name}: odds such as {numbers.sort()[-1]:g} could be "
        "decimal or American. Say which with --odds-format decimal or --odds-format american."
    )
