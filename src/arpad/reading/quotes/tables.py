"""Sources that give each price a row or an entry of its own: a plain table, and The Odds API."""

from collections.abc import Sequence

import polars as pl

from arpad.errors import option
from arpad.matches.joining.schedule import on_one_clock
from arpad.matches.listing import as_quotes
from arpad.matches.markets import MARKETS
from arpad.matches.odds.books import NO_BOOKMAKERS
from arpad.matches.table import SIDES
from arpad.reading import values
from arpad.reading.cells.prices import decimal_prices
from arpad.reading.formats.sheet import Sheet, has_all
from arpad.reading.lists import ListFile
from arpad.reading.options import Options
from arpad.reading.quotes import selections
from arpad.reading.sources.source import file_error
from arpad.reading.values import dates

CLOSING_MINUTES = 30
"""A price from so shortly before the start is also the closing price."""


def is_table_of_quotes(headers: Sequence[str]) -> bool:
    return has_all(headers, (selections.HEADERS[role] for role in ("home", "away", "outcome", "odds")))


def _seen(file: ListFile, rows: pl.DataFrame, options: Options) -> pl.Series:
    """Return when each price was seen, on the same clock as the start of its match."""
    times = selections.times_of(file, "time", options.date_order, options.timezone)
    if ("utc_offset" in times) != ("utc_offset" in rows) and times["start"].count() and rows["start"].count():
        why = "only one of its columns of times gives a time zone, so nothing shows which prices came before the start."
        raise file_error(file.sheet.name, f"{why} Give the other's as {option('timezone')}.", option="timezone")
    return times.select(on_one_clock(times).fill_null(pl.col("date").cast(dates.MOMENT))).to_series()


FAULTS = {
    **dict.fromkeys(SIDES, "is not a name"),
    "side": "is neither back nor lay",
    **dict.fromkeys(("type", "period"), "is a kind of bet that arpad does not price"),
    "date": "is not a date",
    "market": f"is not one of {', '.join(MARKETS)}",
    "outcome": "is not an outcome of its market, such as home, draw, away, over, under, yes, no or 2-1",
    "line": "is not a line such as -0.75 or 2.5, which a total or a handicap needs",
}


def table_quotes(sheet: Sheet, options: Options) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The matches, each numbered by its first line, and the quotes on them."""
    file = selections.opened(sheet)
    rows = selections.selections(file, options.date_order, options.timezone)
    for role, why in () if options.skip_bad_rows else FAULTS.items():
        if role not in file.headers and (rows["fault"] == role).any():
            raise file_error(sheet.name, f"it needs a column called {role}.")
        file.refuse(rows["fault"] == role, role, f"{why}. To leave such rows out, use {option('skip_bad_rows', True)}")
    odds = decimal_prices(sheet.name, {"odds": file.raw("odds")}, options.odds_format)["odds"]
    closing = values.flags(file.text("closing")).fill_null(False)
    time = pl.lit(None, dates.MOMENT) if selections.has_time_of_start(file) else _seen(file, rows, options)
    rows = rows.with_columns(odds=odds, time=time, is_closing=closing | (rows["book"] == "close").fill_null(False))
    rows = rows.filter(pl.col("fault").is_null(), ~pl.col("is_lay")).with_columns(pl.col("book").fill_null("the offer"))
    when = on_one_clock(rows).fill_null(pl.col("date"))
    rows = rows.with_columns(match=pl.min("number").over(when, "home_key", "away_key"))
    return _matches_and_quotes(selections.with_home_lines(rows, _are_own_lines(rows)))


def _are_own_lines(rows: pl.DataFrame) -> pl.Expr:
    """Return whether each handicap is that of the side that is backed, rather than the home side's.

    It is if the two sides mostly have opposite numbers in this table, and it is not if they mostly have the same.
    Where that does not show, it is if the row gives the side by its name.
    """
    handicaps = rows.filter(pl.col("market") == "handicap").select("match", "book", "outcome", "line")
    home, away = (handicaps.filter(outcome=side) for side in SIDES)
    signed = (away.with_columns(pl.col("line") * sign + 0) for sign in (1, -1))
    same, opposite = (home.join(each, on=["match", "book", "line"], how="semi").height for each in signed)
    return pl.col("is_named") if same == opposite else pl.lit(opposite > same)


def feed_quotes(sheet: Sheet, options: Options, is_needed: bool = True) -> tuple[pl.DataFrame, pl.DataFrame]:
    """As `table_quotes`. Markets on parts of a match, on players, and to lay are left out."""
    roles = {"date": "commence_time", "home": "home_team", "away": "away_team", "books": "bookmakers"}
    events = pl.DataFrame({"match": sheet.lines} | {role: sheet.column(header) for role, header in roles.items()})
    try:
        listed = [
            (match, book["key"], book.get("title") or book["key"], market["key"], each["name"], each.get("point"),
             str(each.get("price")), str(market.get("last_update") or book.get("last_update") or ""))
            for match, books in events.select("match", "books").rows()
            for book in values.objects(books) for market in book.get("markets") or ()
            for each in market.get("outcomes") or ()
        ]  # fmt: skip
    except (TypeError, KeyError, AttributeError, ValueError):
        raise file_error(sheet.name, "its bookmakers are not listed as The Odds API lists them.") from None
    kinds = dict.fromkeys(("match", "code", "book", "market", "outcome", "line", "odds", "time"), pl.String)
    cells = pl.DataFrame(listed, kinds | {"match": pl.UInt32, "line": pl.Float64}, orient="row")
    cells = cells.join(events.drop("books"), on="match", maintain_order="left")
    if cells.is_empty() and is_needed:
        raise file_error(sheet.name, "it lists no prices.")
    file = ListFile(Sheet(sheet.name, cells, cells["match"]), {role: role for role in cells.columns})
    rows = selections.selections(file, "ymd", options.timezone)
    odds = decimal_prices(sheet.name, {"odds": cells["odds"]}, options.odds_format)
    time = _seen(file, rows, options.changed({"date_order": "ymd"}))
    rows = rows.with_columns(cells["match"], cells["code"], **odds, time=time, is_closing=False)
    return _matches_and_quotes(selections.with_home_lines(rows.filter(pl.col("fault").is_null()), pl.lit(True)))


def _matches_and_quotes(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    matches = rows.unique("match", keep="first", maintain_order=True)
    is_level = pl.col("word").is_in(selections.DRAW_NO_BET_WORDS).fill_null(False)  # It is a handicap of 0.
    rows = rows.with_columns(
        market=pl.when(is_level).then(pl.lit("handicap")).otherwise("market"),
        line=pl.when(is_level).then(0.0).otherwise("line"),
        is_usual=~pl.col("book").is_in(NO_BOOKMAKERS),
        is_three_way=pl.col("word").is_in(selections.THREE_WAY_WORDS),
        early=on_one_clock(rows) - pl.col("time"),
    ).filter((pl.col("early") >= pl.duration()).fill_null(True))  # A price from after the start knows too much.
    last = rows.filter(pl.col("early") <= pl.duration(minutes=CLOSING_MINUTES), ~pl.col("is_closing"))
    quotes = as_quotes([rows, last.with_columns(is_closing=True)], "match")
    return matches.select("^(date|start|utc_offset|home|away)$", line="match"), quotes
