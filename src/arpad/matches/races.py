"""Races in the table of matches.

An entrant is a row that has only a home side, and a `result` of 1 for a win, a half for a shared one, or 0. The rows
of a race follow one another in finishing order. A race of two is an ordinary match.
"""

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import DataError

FACTS = ("field", "ahead", "tied", "showing")
"""The columns that the engine reads, as `engine/races.py` describes them."""
OUTCOMES = ("place", "tied", "showing")
WIDEST_BOOK = 2.0
"""The implied chances of a large field add up to far more than those of a match."""
SHORTEST_PRICE = 1.000001
"""Where the margin on a long shot exceeds its chance, the price against it would otherwise be below 1."""
TEAM = "team"
"""The feature that says which team, or car, an entrant has."""


def has_races(rows: pl.DataFrame) -> bool:
    return "field" in rows.columns and rows["field"].null_count() < rows.height


def refuse_races(rows: pl.DataFrame, what: str) -> None:
    if has_races(rows):
        raise DataError(f"{what} is for matches between two sides, and there are races among these.")


def without_races(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows that are matches between two sides."""
    return rows.filter(pl.col("field").is_null()) if has_races(rows) else rows


def facts(rows: pl.DataFrame) -> Array:
    if not has_races(rows):
        return np.empty((rows.height, 0), np.float32)
    listed = rows.select(pl.coalesce(f"^{name}$", None).cast(pl.Float32).alias(name) for name in FACTS)
    return listed.with_columns(pl.col("field", "ahead").fill_null(0)).to_numpy(order="c")


def are_first(rows: pl.DataFrame) -> Array:
    """Which rows begin a race, or are a match."""
    return (rows["ahead"].fill_null(0) == 0).to_numpy() if has_races(rows) else np.ones(rows.height, bool)


def numbers(rows: pl.DataFrame) -> Array:
    """Each row's race or match, counted from 0."""
    return np.cumsum(are_first(rows)) - 1


def with_prices_against(entries: pl.DataFrame) -> pl.DataFrame:
    """Makes a two-way market of each entrant in a field that is priced in full. The price against is never on offer.

    The field's margin is taken out by a power, since long shots carry most of it, and put back equally on both prices.
    """
    number = numbers(entries)
    for market in (each for each in ("odds", "sharp", "close") if f"{each}_home" in entries.columns):
        implied = 1 / entries[f"{market}_home"].to_numpy()
        book, power = np.bincount(number, implied), np.ones(number[-1] + 1)
        for _ in range(12):
            fair = implied ** power[number]
            total = np.bincount(number, fair)
            power -= np.log(total) * total / np.bincount(number, fair * np.log(implied))
        against = np.maximum(1 / (1 - 2 * fair + implied), SHORTEST_PRICE)
        against = np.where(((book > 0.9) & (book < WIDEST_BOOK))[number], against, np.nan)
        entries = entries.with_columns(pl.Series(f"{market}_away", against, nan_to_null=True))
    return entries


def in_order(race: Array, mark: Array, finished: Array) -> dict[str, pl.Series]:
    """The columns of entries that are sorted by `race` and then `mark`: lower is better, and NaN is yet to be run."""
    row, starts_race = np.arange(len(race)), np.diff(race, prepend=race[:1] - 1) != 0
    starts_tie = starts_race | (mark != np.roll(mark, 1))
    (first, field), (first_tied, tied) = _runs(starts_race), _runs(starts_tie)
    before, is_run, starts = first_tied - first, ~np.isnan(mark), np.flatnonzero(starts_race)

    def total(values: Array) -> Array:
        return np.add.reduceat(values, starts).repeat(field[starts])

    finishers = total(finished * 1.0)
    beaten = np.where(finished, (finishers - (row - first) - 0.375) / (finishers + 0.25), 0.5)  # Blom's positions.
    showing = 4.91 * (beaten**0.14 - (1 - beaten) ** 0.14)  # Tukey's form of the normal quantile.
    if not starts_tie.all():
        showing = np.add.reduceat(showing, np.flatnonzero(starts_tie)).repeat(tied[starts_tie]) / tied
    columns = {
        "result": np.where(is_run, (before == 0) / np.minimum(tied, 2), np.nan),
        "showing": np.where(finished, showing, np.nan),
        "place": np.where(finished, before + 1.0, np.nan),
        "tied": np.where(is_run, tied, np.nan),
        "field": field,
        "ahead": row - first,
    }
    return {
        name: pl.Series(name, each, nan_to_null=True).cast(pl.Float64 if name in ("result", "showing") else pl.Int32)
        for name, each in columns.items()
    }


def _runs(starts: Array) -> tuple[Array, Array]:
    """For each row, the first row of its run and the run's length."""
    firsts = np.flatnonzero(starts)
    lengths = np.diff(firsts, append=len(starts))
    return firsts.repeat(lengths), lengths.repeat(lengths)
