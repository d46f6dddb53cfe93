"""Separates the rows that will be used from the rest, and accounts for the rest."""

import polars as pl

from arpad.errors import DataError, counted
from arpad.matches.summary import ReadingSummary
from arpad.matches.table import seats
from arpad.reading.cells.venues import home_side_first

STALE_DAYS = 180
"""Without seasons, an unplayed row this long before the last result is taken never to have been played."""

_PLAYED = pl.col("result").is_not_null()


def without_bad_rows(rows: pl.DataFrame, account: ReadingSummary, skip: bool) -> pl.DataFrame:
    """Stops at the first bad row, or with `skip` marks them all as left out."""
    if "fault" in rows.columns:
        headers = {
            f"{file} {role}": header for file, read in enumerate(account.files) for role, header in read.headers.items()
        }
        header = pl.format("{} {}", "file", "faulty_seat").replace_strict(headers, default=pl.col("faulty_seat"))
        fault = pl.format("column {}: {}", header, "fault")
        rows = rows.with_columns(problem=pl.coalesce("^problem$", fault)).drop("fault", "faulty_seat")
    if "problem" not in rows.columns:
        return rows
    if "left_out" in rows.columns:
        rows = rows.with_columns(problem=pl.when(pl.col("left_out").is_null()).then("problem"))
    bad = rows.filter(pl.col("problem").is_not_null()).sort("file", "line")
    if bad.height and not skip:
        first = bad.row(0, named=True)
        others = f"There are {counted(bad.height, 'bad row')}; " if bad.height > 1 else "Correct it, or let "
        hint = others + ("--skip-bad-rows leaves them out." if bad.height > 1 else "--skip-bad-rows leave it out.")
        raise DataError(f"{account.place(first['file'], first['line'])}, {first['problem']}. {hint}")
    return _left_out(rows, pl.col("problem").is_not_null(), "bad")


def mark_copies(rows: pl.DataFrame) -> pl.DataFrame:
    """The same dated match in a second file, or a fixture that another file has since given a result."""
    when = [name for name in ("date", "sequence") if name in rows.columns]
    if not when or rows["file"][0] == rows["file"][-1]:
        return rows
    shared = rows.select(when[0], "file").unique().drop_nulls()[when[0]]
    places = rows[when[0]].is_in(shared.filter(shared.is_duplicated()).implode()).arg_true()
    meeting = [pl.col(when[0]), *map(pl.col, seats(rows))]
    outcome = [pl.col(name) for name in ("result", "home_score", "away_score") if name in rows.columns]
    some = rows[places].with_columns(kept=pl.col("left_out").is_null() if "left_out" in rows.columns else True)
    if "neutral" in some.columns:  # There, either side may be listed first.
        some = home_side_first(some, (some["neutral"] & (some["home"] > some["away"])).fill_null(False))
    # Two such matches within one file are both real, so the nth in one file is a copy of the nth in another.
    some = some.with_columns(nth=pl.int_range(pl.len()).over("file", "kept", *meeting, *outcome))
    copy = ~pl.struct("nth", "kept", *meeting, *outcome).is_first_distinct()
    overtaken = ~_PLAYED & _PLAYED.any().over(meeting) & ~_PLAYED.any().over("file", *meeting)
    copies = places.filter(some.select(copy | overtaken).to_series())
    return _left_out(rows, pl.int_range(pl.len()).is_in(copies.implode()), "repeat") if len(copies) else rows


def mark_stale_fixtures(rows: pl.DataFrame) -> pl.DataFrame:
    if not rows["result"].has_nulls():
        return rows
    if "season" in rows.columns:
        return _left_out(rows, ~_PLAYED & (pl.col("season") < pl.col("season").filter(_PLAYED).max()), "never played")
    if "date" in rows.columns:
        age = pl.col("date").filter(_PLAYED).max() - pl.col("date")
        return _left_out(rows, ~_PLAYED & (age.dt.total_days() > STALE_DAYS), "never played")
    return rows


def set_aside(rows: pl.DataFrame, account: ReadingSummary) -> pl.DataFrame:
    """Moves the rows that are marked as left out into the account."""
    if "left_out" not in rows.columns:
        return rows.drop("problem", strict=False)
    marked = pl.col("left_out").is_not_null()
    kept = [name for name in ("file", "line", "left_out", "problem", "home", "away", "result") if name in rows.columns]
    aside = rows.filter(marked).select(*kept, pl.col("^date$").cast(pl.Date))
    account.left_out = pl.concat([account.left_out, aside], how="diagonal_relaxed")
    return (rows.filter(~marked) if aside.height else rows).drop("left_out", "problem", strict=False)


def _left_out(rows: pl.DataFrame, where: pl.Expr, reason: str) -> pl.DataFrame:
    return rows.with_columns(left_out=pl.coalesce("^left_out$", pl.when(where).then(pl.lit(reason))))
