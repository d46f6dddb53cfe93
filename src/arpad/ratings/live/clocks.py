"""The journal keeps only each result's day, yet a moved start or another clock can put a match on two days."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.matches.joining.aligner import LONGEST_DELAY, WIDEST_ZONE
from arpad.matches.joining.schedule import optional
from arpad.ratings.live.journal import Journal, prints_of


class Neighbours(NamedTuple):
    """Each field has an entry for every row."""

    may_be_held: Array
    """On another clock, the row would be a held result of the day before or after, for which no other row stands."""
    is_from_elsewhere: Array
    """Besides, only one of the two has an id, so they come from different sources."""


def on_held_days(journal: Journal, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows, with the held date for each whose id is held and whose start has moved past midnight."""
    if not ({"id", "start"} <= set(rows.columns) and journal.has_dates_like(rows)):
        return rows
    days = {id: each[0] for each, id in zip(journal.latest, journal.latest_ids, strict=True) if id is not None}
    held = pl.col("id").replace_strict(days, default=None, return_dtype=pl.Int32)
    has_moved = (pl.col("start").dt.epoch("s") / 86_400 - held).is_between(-LONGEST_DELAY, 1 + LONGEST_DELAY)
    return rows.with_columns(date=pl.when(has_moved).then(held.cast(pl.Date)).otherwise("date"))


def neighbours(journal: Journal, rows: pl.DataFrame) -> Neighbours:
    """Compare dated rows with the held results of the days beside theirs.

    The journal does not say which results were dated in UTC. Any with an id and a score may have been, as a feed's are.
    """
    found = Neighbours(np.zeros(rows.height, bool), np.zeros(rows.height, bool))
    lacks_ids = any(journal.latest_ids) and ("id" not in rows.columns or rows["id"].has_nulls())
    if not journal.has_dates_like(rows) or not ("utc_offset" in rows.columns or lacks_ids):
        return found
    near = rows.with_row_index("row").filter(
        pl.col("date").cast(pl.Int32).is_between(journal.latest[0][0] - 1, journal.latest[-1][0] + 1)
    )
    prints = [*map(tuple, prints_of(near).tolist())]
    held, given = Counter(journal.latest), Counter(prints)
    ids = dict(zip(journal.latest, journal.latest_ids, strict=True))
    in_utc = pl.when(optional(near, "utc_offset", pl.Int32) == 0).then(optional(near, "start", pl.Datetime("us")))
    facts = near.select(
        "row", in_utc.dt.epoch("s") / 86_400, optional(near, "id", pl.String), optional(near, "home_score", pl.Float64)
    )
    for (day, *result), (row, clock, id, score) in zip(prints, facts.rows(), strict=True):
        for other in ((day - 1, *result), (day + 1, *result)):
            if held[other] > given[other] and given[day, *result] > held[day, *result]:
                is_elsewhere = (id is None) != (ids[other] is None)
                could_be_utc = is_elsewhere and id is None and score is not None
                if could_be_utc or (clock is not None and -WIDEST_ZONE < clock - other[0] < 1 + WIDEST_ZONE):
                    found.may_be_held[row], found.is_from_elsewhere[row] = True, is_elsewhere
    return found
