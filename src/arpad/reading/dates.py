"""Dates and times as people write them. This sorts out the spellings; Polars does the parsing."""

import datetime as dt

import polars as pl

from arpad.reading import values

MOMENT = pl.Datetime("us")
FIRST_YEAR, LAST_YEAR = 1000, 2999
SPREADSHEET_EPOCH = dt.datetime(1899, 12, 30)

_CLOCK = r"(?:^|[\st,_]+)(?:at\s+)?(\d{1,2}):(\d{2})(?::(\d{2}(?:[.,]\d+)?))?\s*([ap])?\.?m?\.?\s*(?:z|utc|gmt)?\s*([+-]\d{2}:?\d{2})?\s*[a-z]{0,4}$"  # noqa: E501
_WEEKDAY = r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b"
_NUMERIC = r"^(\d{1,2})-(\d{1,2})-(\d{4}|\d{2})$"
_FORMATS = {"dmy": "%d-%m-%Y", "mdy": "%m-%d-%Y", "ymd": "%Y-%m-%d"}


def parse(column: pl.Series, order: str | None) -> pl.Series:
    """Dates, or moments where there are times. `order` settles dates like 03/04/2024."""
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.replace_time_zone(None).cast(MOMENT)
    if column.dtype == pl.Date:
        return column
    return values.per_value(column, lambda distinct: _moments(distinct, order or "dmy"))


def possible_orders(column: pl.Series) -> tuple[set[str], str | None]:
    """The orders of day, month and year that read the most of a column, and a date on which they differ."""
    if column.dtype.is_temporal() or column.dtype.is_numeric():
        return set(_FORMATS), None
    written = values.text(column.unique(maintain_order=True)).drop_nulls()
    written = written.filter(~written.str.contains(r"^\d{4}"))
    numeric = written.filter(_plain(values.words(written)).str.contains(_NUMERIC).fill_null(False))
    if numeric.is_empty():
        return set(_FORMATS), None
    parts = _plain(values.words(numeric)).str.extract_groups(_NUMERIC).struct.unnest()
    first, _, last = parts.get_columns()
    year_first = (last.str.len_chars() == 2).all() and first.n_unique() < last.n_unique()  # The year varies least.
    readings = {order: _moments(numeric, order) for order in _FORMATS if order != "ymd" or year_first}
    fewest = min(reading.null_count() for reading in readings.values())
    orders = {order for order, reading in readings.items() if reading.null_count() == fewest}
    if "dmy" in orders and "ymd" not in orders and numeric.str.contains(r"^\d+\.\s*\d+\.").all():
        return {"dmy"}, None  # Nobody writes the month first with dots.
    one, *others = (readings[order] for order in sorted(orders))
    differing = [numeric.filter(one.ne_missing(other)) for other in others]
    return orders, next((dates[0] for dates in differing if len(dates)), None)


def time_of_day(column: pl.Series) -> pl.Series:
    """How long after midnight, or null."""
    return values.per_value(column, lambda distinct: _clock(values.words(distinct)))


def _plain(written: pl.Series) -> pl.Series:
    """Just the day, month and year, joined by dashes."""
    return (
        written.str.replace(_CLOCK, "")
        .str.replace(rf"{_WEEKDAY}|\bof\b", "")
        .str.replace(r"(\d)(st|nd|rd|th)\b", "${1}")
        .str.replace(r"\bsept\b", "sep")
        .str.replace_all(r"(\d)([a-z])|([a-z])(\d)", "${1}${3}-${2}${4}")
        .str.replace_all(r"[^a-z0-9]+", "-")
        .str.strip_chars("-")
    )


def _clock(written: pl.Series) -> pl.Series:
    hour, minute, second, half, zone = written.str.extract_groups(_CLOCK).struct.unnest().get_columns()
    hours = hour.cast(pl.Int64).zip_with(half.is_null(), hour.cast(pl.Int64) % 12 + 12 * (half == "p").cast(pl.Int64))
    minutes = 60 * hours + minute.cast(pl.Int64)
    if zone.n_unique() > 1:  # Mixed time zones can only be ordered in UTC.
        offset = zone.str.replace(":", "").cast(pl.Int64).fill_null(0)
        minutes -= offset.sign() * (offset.abs() // 100 * 60 + offset.abs() % 100)
    seconds = 60 * minutes + second.str.replace(",", ".").cast(pl.Float64).fill_null(0)
    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))


def _moments(distinct: pl.Series, order: str) -> pl.Series:
    for pattern, length in (("%Y-%m-%d", 10), ("%Y-%m-%d %H:%M:%S", 19), ("%Y-%m-%dT%H:%M:%S", 19)):
        if (distinct.str.len_bytes() == length).all():
            quick = distinct.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
            if not quick.has_nulls() and quick.dt.year().is_between(FIRST_YEAR, LAST_YEAR).all():
                return quick
    written = values.words(distinct)
    plain, number = pl.col("plain"), pl.col("number")
    # A two-digit year is in this century unless that puts it more than ten years ahead.
    short_year = plain.str.extract(r"^(\d{2})-\d+-\d+$" if order == "ymd" else r"^\w{1,9}-\w+-(\d{2})$").cast(pl.Int32)
    year = (short_year + 2000 - 100 * (short_year + 2000 > dt.date.today().year + 10)).cast(pl.String)
    with_century = year + plain.str.slice(2) if order == "ymd" else plain.str.head(-2) + year
    full = pl.when(plain.str.contains(r"^\d{4}")).then(plain).otherwise(pl.coalesce(with_century, plain))

    def attempt(pattern: str, shape: str) -> pl.Expr:
        return pl.when(full.str.contains(shape)).then(full).str.to_datetime(pattern, time_unit="us", strict=False)

    day = pl.coalesce(
        attempt("%Y-%m-%d", r"^\d{4}-\d+-\d+$"),
        attempt("%Y%m%d", r"^\d{8}$"),
        attempt(_FORMATS[order], _NUMERIC),
        attempt("%d-%B-%Y", r"^\d\d?-[a-z]+-\d{4}$"),
        attempt("%B-%d-%Y", r"^[a-z]+-\d\d?-\d{4}$"),
        attempt("%Y-%B-%d", r"^\d{4}-[a-z]+-\d\d?$"),
    )
    counted = (
        pl.when(number.is_between(10_000, 80_000))  # A spreadsheet's count of days.
        .then(SPREADSHEET_EPOCH + (number * 86_400e6).round().cast(pl.Int64, strict=False).cast(pl.Duration("us")))
        .when(number.is_between(1e8, 5e9) | number.is_between(1e11, 5e12))  # Unix seconds or milliseconds.
        .then((number * pl.when(number < 1e10).then(1e6).otherwise(1e3)).cast(pl.Int64, strict=False).cast(MOMENT))
    )
    frame = pl.DataFrame({"plain": _plain(written), "clock": _clock(written), "number": values.numbers(written)})
    moment = pl.coalesce(counted, day + pl.col("clock").fill_null(dt.timedelta(0)))
    return frame.select(pl.when(moment.dt.year().is_between(FIRST_YEAR, LAST_YEAR)).then(moment)).to_series()
