"""Sheets as rows in arpad's own columns, with typed values and a mark on each row that is bad or left out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import polars as pl

from arpad.errors import option
from arpad.matches.fields import TEAM_LIMIT
from arpad.matches.summary import FileSummary, ReadingSummary
from arpad.matches.table import SIDES, seat_name
from arpad.matches.turning import turned
from arpad.reading import values
from arpad.reading.cells.cells import Cells
from arpad.reading.cells.chances import read_chances
from arpad.reading.cells.details import date_orders, read_details, read_moments
from arpad.reading.cells.entries import read_entries, with_teammates
from arpad.reading.cells.marks import marked, problem
from arpad.reading.cells.outcomes import read_outcomes
from arpad.reading.cells.prices import read_prices, with_offers_of
from arpad.reading.cells.repeats import leave_out_repeats, opponents_as_logged
from arpad.reading.cells.selection import check_selection, selected, wanted
from arpad.reading.cells.venues import read_venue
from arpad.reading.columns.derived import SEASON_OF
from arpad.reading.columns.headers import SEAT
from arpad.reading.columns.mapped import OUTCOMES, MappedSheet
from arpad.reading.formats.sheet import OVERFLOW
from arpad.reading.options import Options
from arpad.reading.sources.source import file_error
from arpad.reading.values.dates import MOMENT
from arpad.reading.values.starts import check_timezone

_TOTAL = r"(?i)^ *((grand |sub)?totals?|sum|average):? *$"
_NOBODY = ["-", "--", "\u2013", "\u2014", "n/a", "N/A", "none", "None"]
_ANY_NEEDS = "the column is empty, holds nothing of that kind, or lacks its counterpart for the other side"
_NEEDS = {
    "time": "it needs a column of dates without times, and a time of day for each",
    "season": "the column is empty, or the seasons are made from the dates",
    "venue": "the column is empty, or every ground is said to be neutral",
    "round": "rounds order the matches of one date, so it needs dates",
}


@dataclass(frozen=True)
class Rows:
    frame: pl.DataFrame
    summary: ReadingSummary
    aliases: Mapping[str, str]
    season_start: str | None
    """The publishers' layouts state both the `aliases` and the `season_start`."""


def read_rows(sheets: list[MappedSheet], options: Options, earlier: ReadingSummary = ReadingSummary()) -> Rows:  # noqa: B008
    """`earlier` sums up the batches before these. The batches of a file are one file."""
    check_selection(sheets, options)
    check_timezone(options.timezone)
    files, notes, frames = list(earlier.files), list(earlier.notes), []
    effective: set[str] = set()
    numbers, readings = {file.name: number for number, file in enumerate(files)}, list(map(Cells, sheets))
    for mapped, cells, order in zip(sheets, readings, date_orders(readings, options.date_order), strict=True):
        rows, sheet = (_typed if mapped.events is None else _entries)(cells, order), mapped.sheet
        effective |= {role for role in options.columns if _has_effect(cells, rows, role)}
        if is_newest_first := _is_newest_first(rows):
            cells.notes.append("The newest match comes first, so the rows are read from the bottom up.")
        rows, bottom_up = selected(mapped, rows), is_newest_first or options.bottom_up
        rows = rows.reverse() if bottom_up else rows
        rows = rows if mapped.events is None else with_teammates(rows, bottom_up)
        number = numbers.get(sheet.name, len(files))
        files[number : number + 1] = [_summary(mapped, rows, bottom_up)]
        frames.append(rows.with_columns(file=pl.lit(number, pl.UInt16)))
        notes += cells.notes
    for role in options.columns.keys() - effective:
        why = f"{option('columns', {role: options.columns[role]})} has no effect: {_NEEDS.get(role, _ANY_NEEDS)}."
        raise file_error(files[0].name, why, option="columns", value=options.columns[role])
    if not earlier.files and not any(rows.height for rows in frames):
        why = f"no row meets all of {option('where', options.where)}." if options.where else "there are no matches."
        raise file_error(files[0].name, why, option="where" if options.where else None)
    frame, starts = _joined(frames, files), {each.layout.season_start for each in sheets}
    if options.sole_book and not any(each.layout.has_books for each in sheets):
        frame = with_offers_of(frame, options.sole_book)
    summary = ReadingSummary(files, list(dict.fromkeys(notes)), earlier.left_out)
    summary = replace(summary, expects_rematches=options.repeats == "keep", timezone=options.timezone)
    aliases = {old: new for each in sheets for old, new in each.layout.aliases.items()}
    return Rows(frame, summary, aliases, starts.pop() if len(starts) == 1 else None)


def _summary(mapped: MappedSheet, rows: pl.DataFrame, bottom_up: bool) -> FileSummary:
    sheet, layout, has_home = mapped.sheet, mapped.layout, "neutral" not in rows.columns or not rows["neutral"].all()
    lacks = {role: file for role, file in layout.kept_beside.items() if role not in mapped.roles}
    found = FileSummary(sheet.name, layout.name, mapped.roles, mapped.unused, has_home, sheet.counted_in)
    found = replace(found, is_chess=mapped.sides.is_chess, winner_first=mapped.sides.winner_first, bottom_up=bottom_up)
    return replace(found, lacks=lacks, are_votes=layout.are_votes, sport=mapped.sport, points=sheet.points)


def _typed(cells: Cells, date_order: str | None) -> pl.DataFrame:
    _leave_out_non_matches(cells)
    details = read_details(cells)
    found = _competitors(cells) | read_outcomes(cells, details.get("best_of")) | details
    if "date" in cells:
        found |= read_moments(cells, date_order, found.get("result"))
    found |= read_prices(cells)
    if cells.sides.is_log:
        found |= opponents_as_logged(cells, found)
    found |= read_chances(cells)
    _leave_out_unwon(cells, found)
    leave_out_repeats(cells, found, wanted(cells.mapped))
    venue = read_venue(cells)
    rows = cells.marks.with_columns(**found)
    if venue is not None:
        rows = turned(rows, venue == "away").with_columns(neutral=venue == "neutral")
    if "season" not in found and "date" in found and cells.layout.season_of and not cells.options.season_start:
        rows = rows.with_columns(season=SEASON_OF[cells.layout.season_of](pl.col("date").dt.date()).cast(pl.String))
    return rows


def _entries(cells: Cells, date_order: str | None) -> pl.DataFrame:
    found = _competitors(cells) | read_details(cells) | read_entries(cells)
    if "date" in cells:
        found |= read_moments(cells, date_order, found["mark"])
    return cells.marks.with_columns(**found, result=found["mark"], away=pl.lit(None, pl.String))


def _competitors(cells: Cells) -> dict[str, pl.Series]:
    """Names stay as they are written, for `identity` to compare."""
    found = {}
    for role in [role for role in cells.roles if role in SIDES or role in cells]:
        column = cells[role]
        if role in SIDES and (cells.mapped.joiner or isinstance(column.dtype, pl.List)):
            team = values.members(column, cells.mapped.joiner) if cells.mapped.joiner else column
            cells.reject(team.list.len() > TEAM_LIMIT, role, f"has more than the limit of {TEAM_LIMIT} teammates")
            for seat in range(min(team.list.len().max() or 1, TEAM_LIMIT)):  # type: ignore[arg-type]
                found[seat_name(role, seat)] = values.text(team.list.get(seat, null_on_oob=True))
        elif re.fullmatch(SEAT, role):
            column = column if column.dtype == pl.String else values.text(column)
            found[role] = column if role in SIDES else column.replace(_NOBODY, None)
        elif re.fullmatch(rf"{SEAT}_id", role):
            found[role] = values.per_value(column, lambda each: values.text(each).replace(["-", "?", "-1"], None))
    return found


def _has_effect(cells: Cells, rows: pl.DataFrame, role: str) -> bool:
    """Of a column that the user chose. One that may rightly be empty, as in fixtures, always counts."""
    options, may_be_empty = cells.options, (*OUTCOMES, "status", "note", "draw", "overtime", "shootout_winner")
    if cells.mapped.events is not None or not options.columns[role] or role in may_be_empty:
        return True
    needs = {
        "time": rows.schema.get("date") == MOMENT,
        "season": not options.season_start,
        "venue": options.venue != "neutral",
        "round": "date" in rows or ("stage" in rows and rows["stage"].count() > 0),
    }
    if re.fullmatch(r".*_(home|draw|away)", role):
        needs[role] = all(f"{role.rpartition('_')[0]}_{side}" in rows for side in SIDES)
    return role in cells and needs.get(role, True) and (role not in rows or rows[role].count() > 0)


def _leave_out_non_matches(cells: Cells) -> None:
    """Blank rows, notes, totals and repeated headers are part of the sheet, but are not matches."""
    table, home, away = cells.sheet.cells, cells["home"], cells["away"]
    if cells.sheet.is_typed:
        doubtful = home.is_null() | away.is_null() | (home == away) | (away.str.len_bytes() <= 1)
        if doubtful.any():
            filled = cells.filled()
            cells.leave_out(filled == 0, "blank")
            nobody = (home == away) & home.str.to_lowercase().is_in(values.MISSING)
            cells.leave_out((filled == 1) | nobody, "note")
            label = table.select(pl.coalesce(pl.all().cast(pl.String))).to_series()
            cells.leave_out(away.is_null() & label.str.contains(_TOTAL), "total")
        if (repeated := home == home.name).any():
            cells.leave_out(repeated & (away == away.name), "repeated header")
    if OVERFLOW in table.columns and not cells.layout.roles:
        why = "is left over: there are more cells than headers. Put quotes round a value that holds the separator"
        cells.marks = marked(cells.marks, table[OVERFLOW] != "", problem=problem(None, table[OVERFLOW], why))


def _leave_out_unwon(cells: Cells, found: Mapping[str, pl.Series]) -> None:
    """A winner of `none`, in a match from before the last result, marks a no-contest and not a fixture."""
    if "winner" in cells and "date" in found and found["result"].has_nulls():
        is_past = found["date"] < found["date"].filter(found["result"].is_not_null()).max()
        is_unwon = found["result"].is_null() & (values.text(cells["winner"]).str.to_lowercase() == "none")
        cells.leave_out(is_past & is_unwon, "no winner")


def _is_newest_first(rows: pl.DataFrame) -> bool:
    if "date" not in rows.columns or rows["date"].is_sorted():
        return False
    steps = rows["date"].drop_nulls().to_physical().diff()
    return bool((steps < 0).sum() > 4 * (steps > 0).sum())


def _joined(frames: list[pl.DataFrame], files: list[FileSummary]) -> pl.DataFrame:
    with_results = [rows for rows in frames if "result" in rows.columns and rows.height]
    undated = [files[rows["file"][0]].name for rows in with_results if "date" not in rows.columns]
    if 0 < len(undated) < len(with_results):
        raise file_error(undated[0], "it has no dates, so it cannot be put in order with files that do.")
    if len({rows.schema.get("date") for rows in frames} - {None}) > 1:
        frames = [rows.with_columns(pl.col("^date$").cast(MOMENT)) for rows in frames]
    rows = pl.concat(frames, how="diagonal_relaxed")
    return rows if "result" in rows.columns else rows.with_columns(result=pl.lit(None, pl.Float64))
