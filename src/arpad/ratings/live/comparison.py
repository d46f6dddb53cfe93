"""Compares some results with those that the ratings hold, by their ids as far as those prove anything."""

from collections import Counter

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.matches.table import SIDES
from arpad.ratings.fixtures import beyond
from arpad.ratings.live.basis import described
from arpad.ratings.live.journal import ChangedError, Journal, ids_of, prints_of


def compare(journal: Journal, rows: pl.DataFrame, ids: pl.Series) -> tuple[Array, Array, Array]:
    """Return which rows are new; which of those have the id of a held result; and which look just like a held result.

    The rows are in rating order and in the fit's codes. It raises `ChangedError` if an earlier result has changed.
    Some files number their rows afresh each time. Once one id is seen to be used again, none proves anything.
    """
    prints, is_dated = prints_of(rows), journal.has_dates_like(rows)
    has_known_id = ids.is_in({*journal.ids, *journal.latest_ids} - {None}).fill_null(False).to_numpy()
    known = rows.with_columns(id=ids).with_row_index("row").filter(has_known_id)
    checks = _reuses_a_recent_id, _reuses_an_older_id
    is_one_series = known.is_empty() or not any(check(journal, known, is_dated) for check in checks)
    has_new_id = ids.is_not_null().to_numpy() & ~has_known_id & is_one_series
    is_new = journal.are_new(prints, has_new_id, is_dated)
    if is_one_series:
        is_new[_repeats(journal, known.filter(pl.col("id").is_unique(), is_new[has_known_id]))] = False
    reuses_id = is_new & has_known_id & (not is_one_series)
    return is_new, reuses_id, _look_held(journal, prints, is_new, is_dated)


def are_unplayed(journal: Journal, rows: pl.DataFrame) -> Array:
    """Return which dated rows no held result stands for. One does if it has their day and sides, and no other id."""
    meetings = zip(map(tuple, prints_of(rows)[:, :2].tolist()), ids_of(rows), strict=True)
    held = [(each[:2], id) for each, id in zip(journal.latest, journal.latest_ids, strict=True)]
    without_id, with_id = {each for each, id in held if id is None}, set(held)
    keys = [None if id and each not in without_id and (each, id) not in with_id else each for each, id in meetings]
    return beyond(keys, (each for each, _ in held))


def met_turned_round(journal: Journal, rows: pl.DataFrame) -> Array:
    """Return which rows have the sides of a held result of the latest day, in the other order, if no row has that."""
    if not journal.has_dates_like(rows):
        return np.zeros(rows.height, bool)
    (days, turned, _), today = prints_of(rows, SIDES[::-1]).T, journal.latest[-1][0]
    held = {who for day, who, _ in journal.latest if day == today} - {*prints_of(rows.filter(days == today))[:, 1]}
    return (days == today) & np.isin(turned, list(held))


def _reuses_a_recent_id(journal: Journal, known: pl.DataFrame, is_dated: bool) -> bool:
    """Whether one of the latest results has the id of one of these rows, but other sides or another date."""
    ids, meetings = set(known["id"]), set()
    for order in (SIDES, SIDES[::-1]):  # A correction may turn the winner into the loser.
        for id, (day, who, _) in zip(known["id"], prints_of(known, order).tolist(), strict=True):
            meetings.add((id, day * is_dated, who))
    held = zip(journal.latest, journal.latest_ids, strict=True)
    return any(id in ids and (id, day * is_dated, who) not in meetings for (day, who, _), id in held)


def _reuses_an_older_id(journal: Journal, known: pl.DataFrame, is_dated: bool) -> bool:
    """Whether an id from before the latest results now has a later date or other sides. Only its sides were kept."""
    older = known.filter(~pl.col("id").is_in({*journal.latest_ids} - {None}), pl.col("id").is_unique())
    if older.is_empty():
        return False
    if is_dated and (prints_of(older)[:, 0] > journal.forgotten_until()).any():
        return True
    return any({*result.split()[:2]} != {*journal.ids[id][0].split()[:2]} for id, result in described(older))


def _repeats(journal: Journal, known: pl.DataFrame) -> list[int]:
    """Gives the rows that repeat what their ids were remembered for. One with another outcome is a changed result."""
    remembered = known.filter(pl.col("id").is_in(list(journal.ids)))
    for row, (id, result) in zip(remembered["row"], described(remembered), strict=True):
        if result != journal.ids[id][0]:
            raise ChangedError(row)
    return remembered["row"].to_list()


def _look_held(journal: Journal, prints: Array, is_new: Array, is_dated: bool) -> Array:
    """Marks the new rows that are the same as a held result, unless the other rows account for all such results."""
    held = Counter(day * is_dated + what for day, _, what in journal.latest)
    looks = prints[:, 0] * is_dated + prints[:, 2]
    unaccounted = held - Counter(looks[~is_new & np.isin(looks, list(held))].tolist())
    return is_new & np.isin(looks, list(unaccounted))
