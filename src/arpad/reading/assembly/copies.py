"""Finds the matches and races that are given in more than one file."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import polars as pl

from arpad.errors import counted, some_of
from arpad.matches.summary import ReadingSummary
from arpad.matches.table import seats
from arpad.reading.cells.marks import marked
from arpad.reading.cells.venues import home_side_first

SHORTEST_COPY = 5

_PLAYED = pl.col("result").is_not_null()
_OUTCOME = ("result", "home_score", "away_score")

Finder = Callable[[pl.DataFrame, list[str]], pl.Series]
"""Gives the positions of the rows that copy earlier ones. A copy must also agree in the columns that are listed."""


def mark_copies(rows: pl.DataFrame, summary: ReadingSummary) -> tuple[pl.DataFrame, ReadingSummary]:
    """Marks each match that an earlier file has too, and each fixture that another file has given a result."""
    if rows["file"][0] == rows["file"][-1]:
        return rows, summary
    find = _dated_copies if {"date", "sequence"} & set(rows.columns) else _undated_copies
    copies, summary = _copies(rows, find, "id", seats(rows), summary)
    return marked(rows, pl.int_range(pl.len()).is_in(copies.implode()), left_out=pl.lit("repeat")), summary


def mark_copied_races(entries: pl.DataFrame, summary: ReadingSummary) -> tuple[pl.DataFrame, ReadingSummary]:
    """Marks each race that an earlier file has too, with the same entrants in the same order."""
    if entries["file"].n_unique() < 2:
        return entries, summary
    races = entries.group_by("race", maintain_order=True).agg(
        pl.col("file", "event", "^date$").first(),
        pl.min("line"),
        entrants=pl.col("home").sort(),
        finish=pl.struct("home", pl.col("mark").rank("min")).sort(),
    )
    copies, summary = _copies(races, _copied_races, "event", ["entrants"], summary)
    is_copy = pl.col("race").is_in(races["race"][copies].implode())
    return entries.with_columns(left_out=pl.when(is_copy).then(pl.lit("repeat"))), summary


def _copies(
    rows: pl.DataFrame, find: Finder, id: str, who: list[str], summary: ReadingSummary
) -> tuple[pl.Series, ReadingSummary]:
    """Gives the positions of the copies. A row that only its `id` shows to be no copy is named in a note."""
    alike = find(rows, [])
    if alike.is_empty() or not _are_one_series(rows, id, who, summary):
        return alike, summary
    copies = find(rows, [id])
    if (kept := rows[alike.filter(~alike.is_in(copies.implode()))]).height:
        places = some_of([summary.place(*each) for each in kept["file", "line"].rows()])
        own = f"{counted(kept.height, 'result has', 'results have')} another {summary.files[0].headers[id]}"
        note = f"{own} than one that looks just the same in an earlier file, so both count: {places}."
        summary = replace(summary, notes=[*summary.notes, note])
    return copies, summary


def _are_one_series(rows: pl.DataFrame, id: str, who: list[str], summary: ReadingSummary) -> bool:
    """Whether the files have the same headers, every row has an `id`, and none stands for two meetings."""
    headers = summary.files[0].headers
    if id not in headers or id not in rows.columns or any(file.headers != headers for file in summary.files):
        return False
    shared = rows.filter(pl.col(id).is_duplicated())
    return not rows[id].has_nulls() and shared[id].n_unique() == shared.select(id, "^date$", *who).n_unique()


def _is_in_an_earlier_file(*same: str) -> pl.Expr:
    """Two such rows within one file are both real, so the nth in one file is a copy of the nth in another."""
    return ~pl.struct(*same, nth=pl.int_range(pl.len()).over("file", *same)).is_first_distinct()


def _dated_copies(rows: pl.DataFrame, ids: list[str]) -> pl.Series:
    when = "date" if "date" in rows.columns else "sequence"
    if "start" in rows.columns and rows["start"].has_nulls():  # A plain day may be a match at any time of that day.
        rows = rows.with_columns(pl.col("date").cast(pl.Date))
    days = rows.select(when, "file").unique().drop_nulls()[when]
    places = rows[when].is_in(days.filter(days.is_duplicated()).implode()).arg_true()
    some = rows[places].with_columns(kept=pl.col("left_out").is_null() if "left_out" in rows.columns else True)
    if "neutral" in some.columns:  # At a neutral venue, either side may be listed first.
        some = home_side_first(some, (some["neutral"] & (some["home"] > some["away"])).fill_null(False))
    meeting, outcome = [when, *seats(rows)], [name for name in _OUTCOME if name in rows.columns]
    is_overtaken = ~_PLAYED & _PLAYED.any().over(meeting) & ~_PLAYED.any().over("file", *meeting)
    is_copy = _is_in_an_earlier_file("kept", *meeting, *outcome, *ids)
    return places.filter(some.select(is_copy | is_overtaken).to_series())


def _undated_copies(rows: pl.DataFrame, ids: list[str]) -> pl.Series:
    """A file that starts as an earlier one does, for all the length of the shorter, is a copy or a later version."""
    match = pl.struct(*seats(rows), *ids, *(name for name in _OUTCOME if name in rows.columns))
    played = rows.with_row_index().filter(_PLAYED).select("index", "file", match=match)
    copies = [
        later["index"][:size]
        for earlier, later in combinations(played.partition_by("file"), 2)
        if (size := min(earlier.height, later.height)) >= (2 if earlier.height == later.height else SHORTEST_COPY)
        and earlier["match"][:size].equals(later["match"][:size])
    ]
    return pl.concat([played["index"].clear(), *copies]).unique(maintain_order=True)


def _copied_races(races: pl.DataFrame, ids: list[str]) -> pl.Series:
    """A copy has the same finish on the same day or, without dates, under the same name."""
    same = ["date", *ids] if "date" in races.columns else ["event"]
    return races.select(_is_in_an_earlier_file("finish", *same)).to_series().arg_true()
