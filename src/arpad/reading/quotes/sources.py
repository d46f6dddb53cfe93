"""The listing of what was read: the files' own quotes, and those that are joined on from other sources."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from arpad.errors import DataError, option, some_of, suggest
from arpad.matches.listing import MATCH, Listing, is_from
from arpad.matches.odds.books import BOOKS, book_name
from arpad.matches.races import refuse_races
from arpad.matches.summary import FileSummary
from arpad.matches.table import Matches
from arpad.reading.columns.layouts import published
from arpad.reading.columns.mapped import MappedSheet, sport_in
from arpad.reading.columns.rare_keys import needs_of
from arpad.reading.formats.detection import open_sheets
from arpad.reading.formats.sheet import Sheet
from arpad.reading.options import Options
from arpad.reading.quotes.columns import with_columns_from
from arpad.reading.quotes.joining import Priced, joined
from arpad.reading.quotes.publishers import published_quotes
from arpad.reading.quotes.tables import feed_quotes, is_table_of_quotes, table_quotes
from arpad.reading.sources.source import file_error

Reader = Callable[[list[Sheet], Options], Matches]


def listing_of(sheets: list[MappedSheet], options: Options) -> Listing:
    """Return the listing, so far without aliases.

    A column of prices that the user has chosen stands in place of those that the publisher lists.
    """
    is_chosen = any(role.startswith(("odds_", "sharp_", "close_", "spread", "venue")) for role in options.columns)
    listed = {
        file: partial(_listed, replace(mapped, sheet=replace(mapped.sheet, beside=None)), file)
        for file, mapped in enumerate(sheets)
        if (mapped.layout.price_suffixes or mapped.layout.has_books) and not is_chosen
    }
    books = [] if options.shops_around else options.books()
    told = options.date_order, options.odds_format, options.timezone
    return Listing(list(listed.values()), list(listed), books, {}, *told)


def _listed(mapped: MappedSheet, file: int) -> pl.DataFrame:
    is_feed = mapped.layout.has_books
    quotes = feed_quotes(mapped.sheet, mapped.options, is_needed=False)[1] if is_feed else published_quotes(mapped)
    return quotes.with_columns(pl.col("match") + file * 2**32)


def with_feed_columns(matches: Matches) -> Matches:
    """Return a feed's matches with one book's prices in their own columns: the user's book, if one is named."""
    quotes, books = matches.listing.table, matches.listing.books
    offers = quotes.with_columns(is_usual=is_from(quotes, books)) if books else quotes
    return _with_books_checked(with_columns_from(offers, matches))


def with_prices(matches: Matches, sources: list[Any], options: Options, read: Reader) -> Matches:
    """`read` makes matches of a source that gives each match a row."""
    shared = ("date_order", "odds_format", "year", "skip_bad_rows", "timezone", "sport")
    plain = Options(**{name: getattr(options, name) for name in shared})
    if priced := [each for source in sources for each in _priced(source, plain, read)]:
        matches = joined(matches, priced, options.as_of)
    listing = replace(matches.listing, books=options.books(), joined=priced)
    return _with_books_checked(replace(matches, listing=listing))


def _priced(source: Any, options: Options, read: Reader) -> Iterator[Priced]:
    if isinstance(source, Priced):
        yield source
        return
    others, needs = [], needs_of(options)
    either = needs._replace(is_header=lambda cells: is_table_of_quotes(cells) or needs.is_header(cells))
    for sheet in open_sheets(source, either):
        layout = published(sheet.headers, sheet.format)
        if layout.has_books if layout else is_table_of_quotes(sheet.headers):
            rows, quotes = (feed_quotes if layout else table_quotes)(sheet, options)
            kind, sport = layout.name if layout else "prices", sport_in(sheet, options.sport)
            file = FileSummary(sheet.name, kind, {}, [], True, sheet.counted_in, sport=sport)
            yield Priced([file], rows.with_columns(file=0), quotes.rename({"match": "key"}), None)
        else:
            others.append(sheet)
    if others:
        matches = read(others, options)
        rows = matches.all_rows()
        refuse_races(rows, option("prices"))
        quotes = matches.listing.of(rows)
        if quotes.is_empty():
            raise file_error(matches.account.files[0].name, "it holds no prices.", option="prices")
        keys = rows.select(MATCH).to_series().gather(quotes["row"])
        rows = rows[quotes["row"].unique().sort()]
        yield Priced(matches.account.files, rows, quotes.drop("row").with_columns(key=keys), matches.names)


def _with_books_checked(matches: Matches) -> Matches:
    """One of the user's books may rightly be missing from a file, but a misspelt one is an error."""
    quotes = matches.listing.table
    known = quotes.filter(~pl.col("is_closing"))["book"].unique(maintain_order=True).to_list()
    named = [book for book in matches.listing.books if book not in ("all", "close", "sharp")]
    missing = [book for book in named if known and quotes.filter(is_from(quotes, [book])).is_empty()]
    for book in missing:
        hint = "" if book_name(book) in BOOKS.values() else suggest(book, {*known, *quotes["code"].unique()})
        if hint or missing == named:
            why = f"there are no such prices.{hint or f' The books are {some_of(known, 20)}.'}"
            why += " A price from after the start of its match is dropped." * bool(matches.listing.joined and not hint)
            raise DataError(f"{option('book', book)}: {why}", option="book", value=book)
    notes = [f"There are no prices from {some_of(missing)}."] * bool(missing)
    return replace(matches, account=matches.account.noting(*notes))
