"""What each row of a table of quotes or of a ledger is on: its match, market, line and outcome."""

import polars as pl

from arpad.ledger_header import REQUIRED
from arpad.matches.markets import MARKETS, WITH_LINE
from arpad.matches.names.spelling import folded
from arpad.matches.odds.books import book_key, book_name
from arpad.matches.table import SIDES
from arpad.reading import values
from arpad.reading.formats.sheet import Sheet, key
from arpad.reading.lists import TOTAL, ListFile
from arpad.reading.values import dates
from arpad.reading.values.starts import has_unknown_zone, starts

HEADERS = {
    "date": ("date", "commence_time", "kick_off", "start"),
    **{role: REQUIRED[role] for role in ("home", "away", "outcome", "odds")},
    "book": ("book", "bookmaker", "bookie", "sportsbook"),
    "market": ("market",),
    "line": ("line", "point", "handicap", "spread", "hcp", "ah"),
    "time": ("time", "last_update", "timestamp", "updated"),
    "side": ("back_lay", "back_or_lay", "b_l", "side"),
    "lay": ("lay", "is_lay"),
    "type": ("bet_type", "type"),
    "period": ("period", "segment"),
    "closing": ("closing", "is_closing", "close"),
}
THREE_WAY_WORDS, DRAW_NO_BET_WORDS = ("1x2", "h2h3way", "3way", "moneyline3way", "3waymoneyline"), ("drawnobet", "dnb")
_MARKETS = {word: name for name, market in MARKETS.items() for word in (key(name), *market.words.split())}
_MARKETS |= dict.fromkeys((*THREE_WAY_WORDS, *DRAW_NO_BET_WORDS), "result")
_IMPLIED = {f"^({market.pattern})$": key(name) for name, market in MARKETS.items() if "home" not in market.outcomes}
"""The outcomes that say which market they are in."""
_FITTING = "^(" + "|".join(f"{name} ({market.pattern})" for name, market in MARKETS.items()) + ")$"
_OUTCOMES = {"1": "home", "h": "home", "2": "away", "a": "away"} | dict.fromkeys(("x", "d", "tie", "the draw"), "draw")
_OUTCOMES |= {"o": "over", "u": "under", "y": "yes", "n": "no"}
_SCORE = r"^(\d+)\s*[-:\u2013]\s*(\d+)$"
_LAY = r"\b(lay|laid)\b"
_MISTYPED_LAYS = ["lya", "aly", "ly", "lat", "lau", "lsy", "kay", "layy", "layed"]
_OTHER_TYPES = (
    r"each.?way|^e/?w$|^place|parlay|^acca|accumulator|multi|teaser|^(double|treble)$|free|bonus|sgp|builder|"
    r"half|quarter|period|inning|\b(set|map|\d[hqp]|[hqf]\d|ht|props?)\b|corner|card|booking|team total|to nil|chance|"
    r"qualif|outright|future|player"
)
"""These pay in other ways than a single bet does, or are on something other than the final score."""
_WITH_A_LINE = r"^(.*\p{L}\S*)\s+([+-]?\d+(?:[.,]\d+)?)$"


def opened(sheet: Sheet, **more: tuple[str, ...]) -> ListFile:
    """Keeps each row that has two sides or something else of a price or a bet, and so drops notes and totals."""
    headers = {role: header for role, each in (HEADERS | more).items() if (header := sheet.find(*each))}
    whole = ListFile(sheet, headers)
    said = {role: whole.text(role) for role in SIDES}
    if (said["home"].is_not_null() & said["away"].is_not_null() & (said["home"] != headers["home"])).all():
        return whole
    said = {role: whole.text(role) for role in ("date", *REQUIRED)}
    has = {role: pl.lit(each.is_not_null()) for role, each in said.items()}
    is_total = pl.any_horizontal(each.str.contains(TOTAL) for each in (values.text(sheet.cells[:, 0]), *said.values()))
    is_part = has["outcome"] | has["odds"] | has["stake"] & said["date"].str.contains(r"\d")
    is_unsplit = values.text(sheet.cells[:, 0]).str.count_matches(r"[,;\t|]") >= len(REQUIRED)  # By another separator.
    is_entry = has["home"] & has["away"] | is_part & ~is_total.fill_null(False) | is_unsplit
    kept = pl.select(is_entry & said["home"].ne_missing(headers["home"])).to_series()
    return ListFile(sheet[kept.arg_true()], headers)


def times_of(file: ListFile, role: str, order: str | None, timezone: str | None) -> pl.DataFrame:
    """Return a column of dates and times as `starts` gives it."""
    written = file.raw(role) if role in file.headers else file.text(role)
    if role == "date" and "time" in file.headers and has_time_of_start(file):
        day = values.text(written).str.strip_suffix(" 00:00:00.000000")
        written = (day + " " + file.text("time")).set(day.str.contains(":").fill_null(False), None).fill_null(day)
    if written.dtype == pl.String:
        written = values.per_value(written, lambda each: each.str.replace(r"(?i)(\s\d\d?)\s*([ap]m)\b", "${1}:00${2}"))
    order = order or dates.only_order(*dates.possible_orders(written), file.sheet.name, file.headers.get(role, ""))
    return starts(written, dates.parse(written, order), timezone)


def has_time_of_start(file: ListFile) -> bool:
    """Return whether the column `time` holds only times of day, which are then those at which the matches start."""
    return file.text("time").drop_nulls().str.contains(r"(?i)^\d\d?(:\d\d|\s*[ap]m)[\d:.]*\s*[a-z+\d: ]*$").all()


def selections(file: ListFile, date_order: str | None, timezone: str | None, has_races: bool = False) -> pl.DataFrame:
    """What each row is a price or a bet on. Where a row cannot be read, `fault` names the role that is wrong."""
    roles = ("home", "away", "book", "market", "type", "line", "outcome", "date")
    said = {role: file.text(role) for role in roles}
    plain = {role: values.per_value(said[role], folded) for role in (*SIDES, "outcome")}
    market, kind = (values.per_value(said[role], _keys) for role in ("market", "type"))
    is_side = (plain["outcome"] == plain["home"]) | (plain["outcome"] == plain["away"])
    ends_in_line = values.per_value(plain["outcome"], lambda each: each.str.contains(_WITH_A_LINE))
    if (is_split := said["line"].is_null() & ~is_side.fill_null(False) & ends_in_line).any():
        picked, line = plain["outcome"].str.extract_groups(_WITH_A_LINE).struct.unnest()  # As in "over 2.5".
        plain["outcome"] = picked.zip_with(is_split, plain["outcome"])
        said["line"] = line.zip_with(is_split, said["line"])
    rows = pl.DataFrame({
        "number": file.sheet.lines, **times_of(file, "date", date_order, timezone).to_dict(), "home": said["home"],
        "away": said["away"], "word": market.fill_null(kind.set(~kind.is_in([*_MARKETS]).fill_null(False), None)),
        "outcome": plain["outcome"], "is_lay": _lays(file), "book": values.per_value(said["book"], _books),
        "line": values.numbers(values.per_value(said["line"], values.words).replace(["pk", "pick"], "0")),
    })  # fmt: skip
    is_entrant = pl.col("away").is_null() & has_races
    named = pl.coalesce(pl.when(plain["outcome"] == plain[side]).then(pl.lit(side)) for side in SIDES)
    spelt = values.per_value(rows["outcome"], lambda each: each.replace(_OUTCOMES).str.replace(_SCORE, "${1}-${2}"))
    outcome = pl.when(is_entrant, spelt.is_in(["win", "winner"])).then(pl.lit("home")).otherwise(spelt)
    keys = {f"{side}_key": plain[side] for side in SIDES}
    rows = rows.with_columns(**keys, is_named=named.is_not_null(), outcome=pl.coalesce(named, outcome))
    implied = values.per_value(rows["outcome"], lambda each: values.by_pattern(each, _IMPLIED))
    by_line = pl.when(said["line"].is_null()).then(pl.lit("result")).otherwise(pl.lit("handicap"))
    rows = rows.with_columns(market=pl.coalesce("word", implied, by_line).replace_strict(_MARKETS, default=None))
    has_line = pl.col("market").is_in(WITH_LINE)
    faults: dict[str, pl.Expr | pl.Series] = {
        "side": pl.col("is_lay").is_null(),
        "type": said["type"].str.to_lowercase().str.contains(_OTHER_TYPES),
        "period": file.text("period").str.to_lowercase().str.contains(rf"{_OTHER_TYPES}|^\d(st|nd|rd|th)\b"),
        "home": pl.col("home").is_null(),
        "away": pl.col("away").is_null()
        & ~(is_entrant & (pl.col("market") == "result") & (pl.col("outcome") == "home")),
        "date": pl.col("date").is_null() & said["date"].is_not_null()
        | values.per_value(said["date"], has_unknown_zone),
        "market": pl.col("market").is_null(),
        "outcome": ~pl.format("{} {}", "market", "outcome").str.contains(_FITTING).fill_null(False),
        "line": has_line & (pl.col("line") % 0.25 != 0).fill_null(True),
    }
    fault = pl.coalesce(pl.when(holds).then(pl.lit(role)) for role, holds in faults.items())
    lines = {"line": pl.when(has_line).then("line"), "stray_line": pl.when(~has_line).then("line")}
    return rows.with_columns(pl.col("date").dt.date(), fault=fault, **lines)


def _keys(words: pl.Series) -> pl.Series:
    return pl.Series([key(word) for word in words], dtype=pl.String)


def _lays(file: ListFile) -> pl.Series:
    """Return whether each row lays its outcome. In a column of backs and lays, any other word gives null."""
    if not {"side", "type", "lay"} & file.headers.keys():
        return pl.repeat(False, file.sheet.cells.height, eager=True)
    side, kind = (values.words(file.text(role)) for role in ("side", "type"))
    # The header Side may also stand over teams, or over words such as home and under.
    is_about_lays = key(file.headers.get("side", "")) != "side" or side.is_in(_MISTYPED_LAYS).any()
    if is_about_lays or side.drop_nulls().is_in(["b", "l", "back", "lay"]).all():
        side = side.replace({"b": "back", "l": "lay"})
    is_lay = values.by_pattern(side, {_LAY: True, r"\bback\b": False})
    is_lay = is_lay.set(side.is_null(), False) if is_about_lays or is_lay.count() else is_lay.fill_null(False)
    return is_lay | (kind.str.contains(_LAY) | values.flags(file.text("lay"))).fill_null(False)


def _books(written: pl.Series) -> pl.Series:
    """Gives all the spellings of one bookmaker the same name."""
    names = {book_key(each): book_name(each) for each in sorted(written)}
    return pl.Series([names[book_key(each)] for each in written], dtype=pl.String)


def with_home_lines(rows: pl.DataFrame, is_own: pl.Expr) -> pl.DataFrame:
    """Where a handicap `is_own`, the side that is backed gets it."""
    turned = is_own & (pl.col("market") == "handicap") & (pl.col("outcome") == "away")
    return rows.with_columns(line=pl.when(turned).then(0 - pl.col("line")).otherwise("line"))
