"""Finds the matches and races that are given in more than one file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations

import polars as pl

from arpad.errors import counted, some_of
from arpad.matches.summary import ReadingSummary
from arpad.matches.table import seats
from arpad.reading.assembly.shared_meetings import shared_meetings
from arpad.reading.cells.marks import marked

SHORTEST_COPY = 5

_PLAYED = pl.col("result").is_not_null()
_OUTCOME = ("result", "home_score", "away_score")

Finder = Callable[[list[str]], pl.Series]
"""Gives the positions of the rows that copy earlier ones. A copy must also agree in the columns that are listed."""


def mark_copies(
    rows: pl.DataFrame, summary: ReadingSummary, names: Callable[[], pl.Series]
) -> tuple[pl.DataFrame, ReadingSummary]:
    """Marks each match that an earlier file has too, and each fixture that another file has given a result."""
    if rows["file"][0] == rows["file"][-1]:
        return rows, summary
    is_dated = {"date", "sequence"} & set(rows.columns)
    find = partial(_dated_copies, shared_meetings(rows, summary, names)) if is_dated else partial(_undated_copies, rows)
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
    copies, summary = _copies(races, partial(_copied_races, races), "event", ["entrants"], summary)
    is_copy = pl.col("race").is_in(races["race"][copies].implode())
    return entries.with_columns(left_out=pl.when(is_copy).then(pl.lit("repeat"))), summary


def _copies(
    rows: pl.DataFrame, find: Finder, id: str, who: list[str], summary: ReadingSummary
) -> tuple[pl.Series, ReadingSummary]:
    """Gives the positions of the copies. A row that only its `id` shows to be no copy is named in a note."""
    alike = find([])
    if alike.is_empty() or not _are_one_series(rows, id, who, summary):
        return alike, summary
    copies = find([id])
    if _are_renumbered(kept := rows[alike.filter(~alike.is_in(copies.implode()))], rows):
        return alike, summary
    if kept.height:
        places = some_of([summary.place(*each) for each in kept["file", "line"].rows()])
        own = f"{counted(kept.height, 'result has', 'results have')} another {summary.files[0].headers[id]}"
        note = f"{own} than one that looks just the same in an earlier file, so both count: {places}."
        summary = replace(summary, notes=[*summary.notes, note])
    return copies, summary


def _are_renumbered(alike: pl.DataFrame, rows: pl.DataFrame) -> bool:
    """Whether these look-alikes are all that their files hold for several days, which rematches would not be."""
    day = pl.col("date").cast(pl.Date)
    if "date" not in rows.columns or alike.select(day.n_unique()).item() < 2:
        return False
    first, last = alike.select(day.min(), last=day.max()).row(0)
    return (
        rows.filter(pl.col("file").is_in(alike["file"].implode()), day.is_between(first, last)).height == alike.height
    )


def _are_one_series(rows: pl.DataFrame, id: str, who: list[str], summary: ReadingSummary) -> bool:
    """Whether the files have the same headers, every row has an `id`, and none stands for two meetings."""
    headers = summary.files[0].headers
    if id not in headers or id not in rows.columns or any(file.headers != headers for file in summary.files):
        return False
    shared = rows.filter(pl.col(id).is_duplicated())
    return not rows[id].has_nulls() and shared[id].n_unique() == shared.select(id, "^date$", *who).n_unique()


def _is_listed_earlier(source: str, *same: str) -> pl.Expr:
    """Two such rows from one source are both real, so the nth in one source is a copy of the nth in another."""
    return ~pl.struct(*same, nth=pl.int_range(pl.len()).over(source, *same)).is_first_distinct()


def _dated_copies(shared: pl.DataFrame, ids: list[str]) -> pl.Series:
    """Files are compared start by start. Then those with only a day are compared with all that day's starts."""
    meeting = ["sides", "host", "day", *ids]
    left = _without_copies(shared, "file", [*meeting, "slot"]).with_columns(is_timed=pl.col("slot").is_not_null())
    if left["is_timed"].n_unique() > 1:
        left = _without_copies(left, "is_timed", meeting)
    return shared["index"].filter(~shared["index"].is_in(left["index"].implode()))


def _without_copies(rows: pl.DataFrame, source: str, meeting: list[str]) -> pl.DataFrame:
    """Each result that a source lacks takes the place of one of its fixtures."""
    if rows["result"].has_nulls():
        some = rows.filter(pl.col("sides").is_in(pl.col("sides").filter(~_PLAYED).implode()))
        some = some.with_columns(is_first=_PLAYED & ~_is_listed_earlier(source, *meeting, "outcome"))
        lacking = pl.col("is_first").sum().over(meeting) - _PLAYED.sum().over(source, *meeting)
        overtaken = some.filter(~_PLAYED, (~_PLAYED).cum_sum().over(source, *meeting) <= lacking)
        rows = rows.filter(~pl.col("index").is_in(overtaken["index"].implode()))
    return rows.filter(~_is_listed_earlier(source, *meeting, "outcome", "left_out"))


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
    return races.select(_is_listed_earlier("file", "finish", *same)).to_series().arg_true()
