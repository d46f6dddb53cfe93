"""When a match starts. A cell gives only a day, a time on some local clock, or an instant with its offset from UTC."""

from zoneinfo import available_timezones

import polars as pl

from arpad.errors import DataError, option, suggest
from arpad.reading import values
from arpad.reading.values.dates import MOMENT

_ZONE = r"(?i):\d\d(?:[.,]\d+)?\s*(?:[ap]\.?m\.?)?\s*(?:(?:utc|gmt)?\s*([+-]\d\d):?(\d\d)\s*[a-z]{0,4}|z|utc|gmt)\s*$"
_UNIX_TIME = r"^\s*\d{9,13}(\.\d*)?\s*$"


def check_timezone(timezone: str | None) -> None:
    """Raise `DataError` unless the name is that of a time zone."""
    try:
        if timezone is not None:
            pl.Series(dtype=MOMENT).dt.replace_time_zone(timezone)
    except (pl.exceptions.PolarsError, TypeError):
        hint = suggest(str(timezone), available_timezones(), 0.6) or " Write one such as America/New_York or UTC."
        raise DataError(f"{option('timezone', timezone)}: there is no such zone.{hint}", option="timezone") from None


def starts(written: pl.Series, moments: pl.Series, timezone: str | None) -> pl.DataFrame:
    """Return the `date` and `start` of some cells, from the `moments` that they spell on their own clocks.

    A cell with no time of day has no `start`. With a `timezone`, every instant is put on that zone's clock. Without
    one, the column `utc_offset` keeps the minutes east of UTC, if any cell gives them.
    """
    start, offset = moments.cast(MOMENT), _offsets(written)
    if (is_midnight := start == start.dt.truncate("1d")).any():
        # Programs write a plain day as 00:00:00, so a local midnight is a time only beside other times.
        has_clock = written.str.contains(":", literal=True) if written.dtype == pl.String else True
        is_time = (~is_midnight | has_clock & (not is_midnight.all())) | (offset is not None and offset.is_not_null())
        start = start.set(~is_time.fill_null(False), None)
    if offset is None:
        return pl.DataFrame({"date": moments, "start": start})
    if timezone is None:
        offset = offset.set(start.is_null(), None)
        return pl.DataFrame({"date": moments, "start": start, "utc_offset": offset})
    utc = (start - (60_000_000 * offset.cast(pl.Int64)).cast(pl.Duration("us"))).dt.replace_time_zone("UTC")
    start = utc.dt.convert_time_zone(timezone).dt.replace_time_zone(None).fill_null(start)
    return pl.DataFrame({"date": start.fill_null(moments.cast(MOMENT)), "start": start})


def _offsets(written: pl.Series) -> pl.Series | None:
    """Return the minutes east of UTC that each cell states, or None if no cell does. A Unix time is in UTC."""
    if isinstance(written.dtype, pl.Datetime) and written.dtype.time_zone:
        return (written.dt.base_utc_offset() + written.dt.dst_offset()).dt.total_minutes().cast(pl.Int16)
    if written.dtype.is_numeric():
        return pl.select(pl.when(written >= 1e8).then(pl.lit(0, pl.Int16))).to_series()
    if written.dtype != pl.String or not (is_zoned := written.str.contains(f"{_UNIX_TIME}|{_ZONE}")).any():
        return None
    hours, minutes = written.str.extract_groups(_ZONE).struct.unnest().get_columns()
    offset = 60 * values.numbers(hours) + values.numbers(hours.str.head(1) + minutes)
    return pl.select(pl.when(is_zoned).then(offset.fill_null(0).cast(pl.Int16))).to_series()
