"""Quotes as rows: one price, from one book, on one outcome of a match."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from arpad.matches.markets import WITH_LINE
from arpad.matches.odds.books import book_key
from arpad.matches.odds.notation import from_american

QUOTE: dict[str, Any] = {
    "book": pl.String,
    "code": pl.String,  # The source's own word for the book.
    "market": pl.String,
    "line": pl.Float64,  # A handicap is the home side's, whichever side the price is on.
    "outcome": pl.String,
    "odds": pl.Float64,
    "time": pl.Datetime("us"),
    "is_closing": pl.Boolean,
    "is_usual": pl.Boolean,  # On offer, unless the user names books.
    "is_three_way": pl.Boolean,  # As the source marks it. One book may price a result both two-way and three-way.
}
UNNAMED, ASSUMED = "the offer", "assumed -110"
MATCH = (pl.col("file").cast(pl.Int64) * 2**32 + pl.col("line")).alias("match")
"""What a listing knows a row of matches by."""

_PRICES = {"odds": UNNAMED, "sharp": "sharp", "close": "close"}


@dataclass(frozen=True)
class Listing:
    """The quotes of files that list more than a row of matches can hold. They are read only if they are asked for."""

    parts: Sequence[Callable[[], pl.DataFrame]] = ()
    files: Sequence[int] = ()
    """Those whose prices are all here. The prices of any other are in its rows."""
    books: Sequence[str] = ()
    """The user's."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The user's, and the names in joined prices with those that they were matched to."""
    date_order: str | None = None
    odds_format: str | None = None
    timezone: str | None = None
    """The user's `date_order`, `odds_format` and `timezone` are kept so that a ledger can be read in the same way."""
    joined: Sequence[Any] = ()
    """The other sources as they were read, for fixtures that are read later. A feed may charge for each request."""

    @cached_property
    def table(self) -> pl.DataFrame:
        return as_quotes([part() for part in self.parts], "match")

    def of(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Every quote on these matches, with the `row` that it is on."""
        rows = rows.with_columns(row=pl.int_range(pl.len()))
        if not self.files or "file" not in rows.columns:
            return self._in_columns(rows)
        listed = rows.select("row", MATCH, is_turned=pl.coalesce("^is_turned$", False))
        listed = listed.join(self.table, on="match", maintain_order="right")
        listed = (mirrored(listed, pl.col("is_turned")) if "is_turned" in rows else listed).drop("match", "is_turned")
        return pl.concat([listed, self._in_columns(rows.filter(~pl.col("file").is_in(self.files).fill_null(False)))])

    def _in_columns(self, rows: pl.DataFrame) -> pl.DataFrame:
        quotes = as_quotes([rows.select("row", **each) for each in _quote_columns(rows.columns)], "row")
        if list(self.books) == ["close"]:  # The reader has put the closing result and spread in place of the offer.
            quotes = quotes.with_columns(pl.col("is_closing") | (pl.col("market") != "total"))
        return quotes


def as_quotes(frames: Sequence[pl.DataFrame], key: str) -> pl.DataFrame:
    """With every column of a quote, and without the rows that hold no price."""
    kinds = pl.Schema({key: pl.Int64, **QUOTE})
    quotes = pl.concat([pl.DataFrame(schema=kinds), *frames], how="diagonal_relaxed").select(*kinds).cast(kinds)
    has_line = pl.col("line").is_not_null() | ~pl.col("market").is_in(WITH_LINE)
    return quotes.filter(pl.col("odds") > 1, has_line).with_columns(
        pl.col("^is_.*$").fill_null(False), pl.col("code").fill_null(pl.col("book")), pl.col("line") + 0
    )


def _quote_columns(columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    def quote(prices: str, market: str, outcome: str, odds: Any, **more: Any) -> dict[str, Any]:
        book = pl.coalesce(f"^{prices}_book$", pl.lit(_PRICES[prices]))
        flags = {"is_closing": prices == "close", "is_usual": prices == "odds"}
        return {"book": book, "market": pl.lit(market), "outcome": pl.lit(outcome), "odds": odds, **flags, **more}

    for prices in _PRICES:
        for outcome in ("home", "draw", "away"):
            if f"{prices}_{outcome}" in columns:
                yield quote(prices, "result", outcome, f"{prices}_{outcome}")
        lines = [name for name in (f"{prices}_total", "total_line") if name in columns]
        for outcome in ("over", "under"):
            if f"{prices}_{outcome}" in columns and lines:
                yield quote(prices, "total", outcome, f"{prices}_{outcome}", line=pl.coalesce(lines))
    is_bare = pl.coalesce("^spread_odds_(home|away)$", None).is_null()
    for side in ("home", "away"):
        if "spread" in columns:
            odds = pl.when(is_bare).then(from_american(-110)).otherwise(pl.coalesce(f"^spread_odds_{side}$", None))
            yield quote("odds", "handicap", side, odds, line="spread", code=pl.when(is_bare).then(pl.lit(ASSUMED)))
        if "close_spread" in columns:
            yield quote("close", "handicap", side, from_american(-110), line="close_spread", code=pl.lit(ASSUMED))


def mirrored(quotes: pl.DataFrame, where: pl.Expr) -> pl.DataFrame:
    """As they read with the sides in the other order."""
    outcome = pl.col("outcome").replace({"home": "away", "away": "home"}).str.replace(r"^(\d+)-(\d+)$", "${2}-${1}")
    return quotes.with_columns(
        outcome=pl.when(where).then(outcome).otherwise("outcome"),
        line=pl.when(where, pl.col("market") == "handicap").then(0 - pl.col("line")).otherwise("line"),
    )


def is_from(quotes: pl.DataFrame, books: Sequence[str]) -> pl.Expr:
    """By name or by code. A closing price goes only by its own code, such as B365C."""
    keys = set(map(book_key, books))
    listed = {each: [said for said in quotes[each].unique() if book_key(said) in keys] for each in ("book", "code")}
    name, code = (pl.col(each).is_in(written) for each, written in listed.items())
    return pl.when("is_closing").then(code & ~name).otherwise(code | name)


def is_known(cut: dt.date | None, is_played: pl.Expr | bool) -> pl.Expr:
    """Return whether each quote could be had by the day of a `cut`. A closing price waits for its match."""
    is_in_time = (pl.col("time").dt.date() <= pl.lit(cut, pl.Date)).fill_null(True)
    return is_in_time & (~pl.col("is_closing") | is_played | (cut is None))


def last_played(rows: pl.DataFrame, played: pl.DataFrame) -> pl.Series:
    """For each row, the latest earlier date on which either side has a result."""
    if "date" not in rows.columns or "date" not in played.columns:
        return pl.Series("last_played", dtype=pl.Date).clear(rows.height)

    def appearances(frame: pl.DataFrame) -> pl.DataFrame:
        each = (frame.with_row_index().select("index", "date", who=side) for side in ("home", "away"))
        return pl.concat(each).cast({"who": pl.Int64, "date": pl.Date}).sort("date")

    earlier = appearances(played).select("who", "date", last_played="date")
    found = appearances(rows).join_asof(earlier, on="date", by="who", allow_exact_matches=False, check_sortedness=False)
    return found.group_by("index").agg(pl.max("last_played")).sort("index")["last_played"]
