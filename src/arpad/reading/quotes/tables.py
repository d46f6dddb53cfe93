"""Sources that give each price a row or an entry of its own: a plain table, and The Odds API."""

import polars as pl

from arpad.errors import option
from arpad.ledger_header import REQUIRED
from arpad.matches.joining.schedule import on_one_clock
from arpad.matches.listing import as_quotes
from arpad.matches.markets import MARKETS, WITH_LINE
from arpad.matches.names.spelling import tidy_and_fold, unguarded
from arpad.matches.odds.books import NO_BOOKMAKERS, book_key, book_name
from arpad.matches.table import SIDES
from arpad.reading import values
from arpad.reading.cells.prices import decimal_prices
from arpad.reading.formats.sheet import Sheet, key
from arpad.reading.lists import TOTAL, ListFile
from arpad.reading.options import Options
from arpad.reading.sources.source import file_error
from arpad.reading.values import dates
from arpad.reading.values.starts import starts

HEADERS = {
    "date": ("date", "commence_time", "kick_off", "start"),
    **{role: REQUIRED[role] for role in ("home", "away", "outcome", "odds")},
    "book": ("book", "bookmaker", "bookie", "sportsbook"),
    "market": ("market",),
    "line": ("line", "point", "handicap"),
    "time": ("time", "last_update", "timestamp", "updated"),
    "side": ("side", "back_lay", "back_or_lay", "bet_type", "type"),
    "closing": ("closing", "is_closing", "close"),
}
THREE_WAY_WORDS, DRAW_NO_BET_WORDS = ("1x2", "h2h3way", "3way", "moneyline3way", "3waymoneyline"), ("drawnobet", "dnb")
_MARKETS = {word: name for name, market in MARKETS.items() for word in (key(name), *market.words.split())}
_MARKETS |= dict.fromkeys((*THREE_WAY_WORDS, *DRAW_NO_BET_WORDS), "result")
_IMPLIED = {f"^({market.pattern})$": key(name) for name, market in MARKETS.items() if "home" not in market.outcomes}
"""The outcomes that say which market they are in."""
_FITTING = "^(" + "|".join(f"{name} ({market.pattern})" for name, market in MARKETS.items()) + ")$"
_OUTCOMES = {"1": "home", "h": "home", "x": "draw", "d": "draw", "tie": "draw", "2": "away", "a": "away"}
_OUTCOMES |= {"o": "over", "u": "under", "y": "yes", "n": "no"}
_LAYS = {"back": False, "b": False, "lay": True, "laid": True, "l": True}
CLOSING_MINUTES = 30
"""A price from so shortly before the start is also the closing price."""


def is_table_of_quotes(headers: object) -> bool:
    keys = set(map(key, headers))  # type: ignore[call-overload]
    return all(keys & set(map(key, HEADERS[role])) for role in ("home", "away", "outcome", "odds"))


def opened(sheet: Sheet, **more: tuple[str, ...]) -> ListFile:
    """Keeps each row that has two sides or something else of a price or a bet, and so drops notes and totals."""
    headers = {role: header for role, each in (HEADERS | more).items() if (header := sheet.find(*each))}
    whole = ListFile(sheet, headers)
    said = {role: text_of(whole, role) for role in ("date", *REQUIRED)}
    has = {role: pl.lit(each.is_not_null()) for role, each in said.items()}
    is_total = pl.any_horizontal(each.str.contains(TOTAL) for each in (values.text(sheet.cells[:, 0]), *said.values()))
    is_part = has["outcome"] | has["odds"] | has["stake"] & said["date"].str.contains(r"\d")
    is_unsplit = values.text(sheet.cells[:, 0]).str.count_matches(r"[,;\t|]") >= len(REQUIRED)  # By another separator.
    is_entry = has["home"] & has["away"] | is_part & ~is_total.fill_null(False) | is_unsplit
    kept = pl.select(is_entry & said["home"].ne_missing(headers["home"])).to_series()
    return ListFile(sheet[kept.arg_true()], headers)


def text_of(file: ListFile, role: str) -> pl.Series:
    blank = pl.Series(dtype=pl.String).clear(file.sheet.cells.height)
    return (
        values.per_value(file.raw(role), lambda each: unguarded(values.text(each))) if role in file.headers else blank
    )


def _times(file: ListFile, role: str, order: str | None, timezone: str | None) -> pl.DataFrame:
    """Return a column of dates and times as `starts` gives it."""
    written = file.raw(role) if role in file.headers else text_of(file, role)
    order = order or dates.only_order(*dates.possible_orders(written), file.sheet.name, file.headers.get(role, ""))
    return starts(written, dates.parse(written, order), timezone)


def _seen(file: ListFile, rows: pl.DataFrame, order: str | None, timezone: str | None) -> pl.Series:
    """Return when each price was seen, on the same clock as the start of its match."""
    times = _times(file, "time", order, timezone)
    if ("utc_offset" in times) != ("utc_offset" in rows) and times["start"].count() and rows["start"].count():
        why = "only one of its columns of times gives a time zone, so nothing shows which prices came before the start."
        raise file_error(file.sheet.name, f"{why} Give the other's as {option('timezone')}.", option="timezone")
    return times.select(on_one_clock(times).fill_null(pl.col("date").cast(dates.MOMENT))).to_series()


def selections(file: ListFile, date_order: str | None, timezone: str | None, has_races: bool = False) -> pl.DataFrame:
    """What each row is a price or a bet on. Where a row cannot be read, `fault` names the role that is wrong."""
    said = {role: text_of(file, role) for role in ("home", "away", "book", "market", "line", "outcome", "date")}
    folded = {role: values.per_value(said[role], lambda each: tidy_and_fold(each)[1]) for role in said}
    words = values.per_value(said["market"], lambda each: pl.Series([key(word) for word in each], dtype=pl.String))
    rows = pl.DataFrame({
        "number": file.sheet.lines, **_times(file, "date", date_order, timezone).to_dict(), "home": said["home"],
        "away": said["away"], "word": words, "outcome": folded["outcome"], "is_lay": _lays(file),
        "book": values.per_value(said["book"], _books),
        "line": values.numbers(values.words(said["line"]).replace(["pk", "pick"], "0")),
    })  # fmt: skip
    named = pl.coalesce(pl.when(folded["outcome"] == folded[side]).then(pl.lit(side)) for side in ("home", "away"))
    outcome = pl.col("outcome").replace(_OUTCOMES).str.replace(r"^(\d+)\s*[-:\u2013]\s*(\d+)$", "${1}-${2}")
    outcome = (
        pl.when(pl.col("away").is_null(), outcome.is_in(["win", "winner"])).then(pl.lit("home")).otherwise(outcome)
    )
    rows = rows.with_columns(is_named=named.is_not_null(), outcome=pl.coalesce(named, outcome))
    implied = values.by_pattern(rows["outcome"], _IMPLIED)
    by_line = pl.when(said["line"].is_null()).then(pl.lit("result")).otherwise(pl.lit("handicap"))
    rows = rows.with_columns(market=pl.coalesce("word", implied, by_line).replace_strict(_MARKETS, default=None))
    has_line = pl.col("market").is_in(WITH_LINE)
    faults = {
        "side": pl.col("is_lay").is_null(),
        "home": pl.col("home").is_null(),
        "away": pl.col("away").is_null()
        & ~((pl.col("market") == "result") & (pl.col("outcome") == "home") & has_races),
        "date": pl.col("date").is_null() & said["date"].is_not_null(),
        "market": pl.col("market").is_null(),
        "outcome": ~pl.format("{} {}", "market", "outcome").str.contains(_FITTING).fill_null(False),
        "line": has_line & (pl.col("line") % 0.25 != 0).fill_null(True),
    }
    fault = pl.coalesce(pl.when(holds).then(pl.lit(role)) for role, holds in faults.items())
    return rows.with_columns(pl.col("date").dt.date(), fault=fault, line=pl.when(has_line).then("line"))


def _lays(file: ListFile) -> pl.Series:
    """Return whether each row lays its outcome. In a column of backs and lays, any other word gives null."""
    columns = (values.words(file.sheet.cells[header]) for each in HEADERS["side"] if (header := file.sheet.find(each)))
    for said in columns:
        is_lay = said.replace_strict(_LAYS, default=None, return_dtype=pl.Boolean)
        if is_lay.count():
            return is_lay.set(said.is_null(), False)
    return pl.repeat(False, file.sheet.cells.height, eager=True)


def _books(written: pl.Series) -> pl.Series:
    """Gives all the spellings of one bookmaker the same name."""
    names = {book_key(each): book_name(each) for each in sorted(written)}
    return pl.Series([names[book_key(each)] for each in written], dtype=pl.String)


def with_home_lines(rows: pl.DataFrame, is_own: pl.Expr) -> pl.DataFrame:
    """Where a handicap `is_own`, the side that is backed gets it."""
    turned = is_own & (pl.col("market") == "handicap") & (pl.col("outcome") == "away")
    return rows.with_columns(line=pl.when(turned).then(0 - pl.col("line")).otherwise("line"))


FAULTS = {
    **dict.fromkeys(SIDES, "is not a name"),
    "side": "is neither back nor lay",
    "date": "is not a date",
    "market": f"is not one of {', '.join(MARKETS)}",
    "outcome": "is not an outcome of its market, such as home, draw, away, over, under, yes, no or 2-1",
    "line": "is not a line such as -0.75 or 2.5, which a total or a handicap needs",
}


def table_quotes(sheet: Sheet, options: Options) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The matches, each numbered by its first line, and the quotes on them."""
    file = opened(sheet)
    rows = selections(file, options.date_order, options.timezone)
    for role, why in () if options.skip_bad_rows else FAULTS.items():
        if role not in file.headers and (rows["fault"] == role).any():
            raise file_error(sheet.name, f"it needs a column called {role}.")
        file.refuse(rows["fault"] == role, role, f"{why}. To leave such rows out, use {option('skip_bad_rows', True)}")
    odds = decimal_prices(sheet.name, {"odds": file.raw("odds")}, options.odds_format)["odds"]
    closing = values.flags(text_of(file, "closing")).fill_null(False)
    clock = text_of(file, "time")
    is_start = clock.drop_nulls().str.contains(r"(?i)^\d\d?:\d\d(:\d\d)?\s*([ap]m)?$").all()  # The match's time of day.
    time = pl.lit(None, dates.MOMENT) if is_start else _seen(file, rows, options.date_order, options.timezone)
    rows = rows.with_columns(odds=odds, time=time, is_closing=closing | (rows["book"] == "close").fill_null(False))
    rows = rows.filter(pl.col("fault").is_null(), ~pl.col("is_lay")).with_columns(pl.col("book").fill_null("the offer"))
    when = on_one_clock(rows).fill_null(pl.col("date"))
    rows = rows.with_columns(match=pl.min("number").over(when, *(tidy_and_fold(rows[side])[1] for side in SIDES)))
    return _matches_and_quotes(with_home_lines(rows, pl.col("is_named") & ~_lines(rows, 1) | _lines(rows, -1)))


def _lines(rows: pl.DataFrame, sign: int) -> pl.Expr:
    """Whether the two sides of a handicap mostly have the same number in this table or, with -1, opposite ones."""
    handicaps = rows.filter(pl.col("market") == "handicap").select("match", "book", "outcome", "line")
    home, away = (handicaps.filter(outcome=side) for side in ("home", "away"))
    this, other = (
        home.join(away.with_columns(pl.col("line") * each + 0), on=["match", "book", "line"], how="semi").height
        for each in (sign, -sign)
    )
    return pl.lit(this > other)


def feed_quotes(sheet: Sheet, options: Options, is_needed: bool = True) -> tuple[pl.DataFrame, pl.DataFrame]:
    """As `table_quotes`. Markets on parts of a match, on players, and to lay are left out."""
    roles = {"date": "commence_time", "home": "home_team", "away": "away_team", "books": "bookmakers"}
    events = sheet.cells.select(match=sheet.lines, **{role: str(sheet.find(header)) for role, header in roles.items()})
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
    rows = selections(file, "ymd", options.timezone)
    rows = rows.with_columns(
        cells["match"],
        cells["code"],
        odds=decimal_prices(sheet.name, {"odds": cells["odds"]}, options.odds_format)["odds"],
        time=_seen(file, rows, "ymd", options.timezone),
        is_closing=False,
    )
    return _matches_and_quotes(with_home_lines(rows.filter(pl.col("fault").is_null()), pl.lit(True)))


def _matches_and_quotes(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    matches = rows.unique("match", keep="first", maintain_order=True)
    is_level = pl.col("word").is_in(DRAW_NO_BET_WORDS).fill_null(False)  # It is a handicap of 0.
    rows = rows.with_columns(
        market=pl.when(is_level).then(pl.lit("handicap")).otherwise("market"),
        line=pl.when(is_level).then(0.0).otherwise("line"),
        is_usual=~pl.col("book").is_in(NO_BOOKMAKERS),
        is_three_way=pl.col("word").is_in(THREE_WAY_WORDS),
        early=on_one_clock(rows) - pl.col("time"),
    ).filter((pl.col("early") >= pl.duration()).fill_null(True))  # A price from after the start knows too much.
    last = rows.filter(pl.col("early") <= pl.duration(minutes=CLOSING_MINUTES), ~pl.col("is_closing"))
    quotes = as_quotes([rows, last.with_columns(is_closing=True)], "match")
    return matches.select("^(date|start|utc_offset|home|away)$", line="match"), quotes
