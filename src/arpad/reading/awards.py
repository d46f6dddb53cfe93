"""Files of ranking points: who earned how many, at which event, and when it ended."""

from typing import Any

import polars as pl

from arpad.errors import DataError
from arpad.matches.names import tidy_and_fold
from arpad.reading import dates, values
from arpad.reading.lists import NAME, Listing
from arpad.reading.options import Options

_COLUMNS = {"date": ("date", "enddate"), "name": NAME, "event": ("event", "tournament"), "points": ("points", "pts")}


def read_awards(given: Any, date_order: str | None) -> pl.DataFrame:
    listing = Listing(given, _COLUMNS, mandatory=("mandatory",))
    if listing.sheet.cells.is_empty():
        raise DataError(f"{listing.sheet.name}: there is a header but no points.")
    order = Options(date_order=date_order).date_order
    if order is None:
        orders, example = dates.possible_orders(listing.raw("date"))
        if len(orders) > 1 and example:
            raise dates.ambiguity(f"{listing.sheet.name}, column {listing.headers['date']}", orders, example)
        order = min(orders)
    days = dates.parse(listing.raw("date"), order).cast(pl.Date)
    listing.refuse(days.is_null(), "date", "is not a date")
    names, events = listing.names("name"), listing.names("event")
    rows = pl.DataFrame({"date": days, "name": names, "key": tidy_and_fold(names)[1], "event": events})
    repeated = ~rows.select(
        pl.struct("date", "key", tidy_and_fold(events)[1].alias("event")).is_first_distinct()
    ).to_series()
    listing.refuse(repeated, "name", "already has points for this event")
    rows = rows.with_columns(
        pl.col("name").first().over("key"), points=listing.numbers("points", 0, 1e9, required=True)
    )
    if "mandatory" in listing:
        flags = values.flags(listing.raw("mandatory"))
        listing.refuse(values.unread(listing.raw("mandatory"), flags), "mandatory", "is not yes or no")
        rows = rows.with_columns(mandatory=flags.fill_null(False))
    return rows.drop("key")
