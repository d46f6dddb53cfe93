"""Sheets as rows in arpad's own columns, with typed values and a mark on each row that is bad or left out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from arpad.matches.summary import FileSummary, ReadingSummary
from arpad.matches.table import SIDES, seat_name
from arpad.reading import values
from arpad.reading.cells.cells import Cells
from arpad.reading.cells.details import date_orders, read_details, read_moments
from arpad.reading.cells.game_logs import leave_out_mirror_images
from arpad.reading.cells.marks import marked, problem
from arpad.reading.cells.outcomes import read_outcomes
from arpad.reading.cells.prices import read_prices, with_offers_of
from arpad.reading.cells.venues import home_side_first, read_venue
from arpad.reading.columns.derived import SEASON_OF
from arpad.reading.columns.mapping import MappedSheet
from arpad.reading.formats.sheet import OVERFLOW
from arpad.reading.options import Options
from arpad.reading.sources.source import file_error
from arpad.reading.values.dates import MOMENT

_TOTAL = r"(?i)^ *((grand |sub)?totals?|sum|average):? *$"


@dataclass(frozen=True)
class Rows:
    frame: pl.DataFrame
    summary: ReadingSummary
    aliases: Mapping[str, str]
    season_start: str | None
    """These two are what the layouts know."""


def read_rows(sheets: list[MappedSheet], options: Options, earlier: ReadingSummary = ReadingSummary()) -> Rows:  # noqa: B008
    """`earlier` sums up the batches before these. The batches of a file are one file."""
    files, notes, frames = list(earlier.files), list(earlier.notes), []
    numbers, readings = {file.name: number for number, file in enumerate(files)}, list(map(Cells, sheets))
    for mapped, cells, order in zip(sheets, readings, date_orders(readings, options.date_order), strict=True):
        rows, sheet = _typed(cells, options, order), mapped.sheet
        if bottom_up := _is_newest_first(rows):
            rows = rows.reverse()
            cells.notes.append("The newest match comes first, so the rows are read from the bottom up.")
        has_home = "neutral" not in rows.columns or not rows["neutral"].all()
        facts = (has_home, sheet.counted_in, mapped.sides.is_chess, bottom_up)
        number = numbers.get(sheet.name, len(files))
        files[number : number + 1] = [FileSummary(sheet.name, mapped.layout.name, mapped.roles, mapped.unused, *facts)]
        frames.append(rows.with_columns(file=pl.lit(number, pl.UInt16)))
        notes += cells.notes
    frame, starts = _joined(frames, files), {each.layout.season_start for each in sheets}
    return Rows(
        with_offers_of(frame, options.book) if options.book else frame,
        ReadingSummary(files, list(dict.fromkeys(notes)), earlier.left_out),
        {old: new for each in sheets for old, new in each.layout.aliases.items()},
        starts.pop() if len(starts) == 1 else None,
    )


def _typed(cells: Cells, options: Options, date_order: str | None) -> pl.DataFrame:
    _leave_out_non_matches(cells)
    found = _competitors(cells) | read_outcomes(cells) | read_details(cells)
    if "date" in cells:
        found["date"] = read_moments(cells, date_order, found.get("result"))
    found |= read_prices(cells, options, found.get("date"))
    if cells.sides.is_log:
        leave_out_mirror_images(cells, found)
    venue = read_venue(cells, options)
    rows = cells.marks.with_columns(**found)
    if venue is not None:
        rows = home_side_first(rows, venue == "away").with_columns(neutral=venue == "neutral")
    if "season" not in found and "date" in found and cells.layout.season_of and not options.season_start:
        rows = rows.with_columns(season=SEASON_OF[cells.layout.season_of](pl.col("date").dt.date()).cast(pl.String))
    return rows


def _competitors(cells: Cells) -> dict[str, pl.Series]:
    """Names stay as they are written, for `identity` to compare."""
    found = {}
    for role in cells.roles:
        if re.fullmatch(r"(home|away)(_\d+)?", role) and (role in SIDES or role in cells):
            column = cells[role]
            if isinstance(column.dtype, pl.List):  # A team in one cell.
                for seat in range(column.list.len().max() or 1):  # type: ignore[arg-type]
                    found[seat_name(role, seat)] = values.text(column.list.get(seat, null_on_oob=True))
            else:
                found[role] = column if column.dtype == pl.String else values.text(column)
    for role in ("home_id", "away_id"):
        if role in cells:
            found[role] = values.per_value(cells[role], lambda each: values.text(each).replace(["-", "?"], None))
    return found


def _leave_out_non_matches(cells: Cells) -> None:
    """Blank rows, notes, repeated headers and exact repeats are part of the sheet, but are not matches."""
    table, home, away = cells.sheet.cells, cells["home"], cells["away"]
    if cells.sheet.is_typed:
        doubtful = home.is_null() | away.is_null() | (home == away) | (away.str.len_bytes() <= 1)
        if doubtful.any():
            filled = table.select(pl.sum_horizontal(pl.all().cast(pl.String).str.strip_chars() != "")).to_series()
            cells.leave_out(filled == 0, "blank")
            cells.leave_out(filled == 1, "note")
            label = table.select(pl.coalesce(pl.all().cast(pl.String))).to_series()
            cells.leave_out(away.is_null() & label.str.contains(_TOTAL), "total")
        if (repeated := home == home.name).any():
            cells.leave_out(repeated & (away == away.name), "repeated header")
    if OVERFLOW in table.columns and not cells.layout.roles:
        why = "is left over: there are more cells than headers. Put quotes round a value that holds the separator"
        cells.marks = marked(cells.marks, table[OVERFLOW] != "", problem=problem(None, table[OVERFLOW], why))
    if "id" in cells and cells["id"].n_unique() < table.height:
        comparable = [name for name, kind in table.schema.items() if kind != pl.Object]
        repeat = ~table.select(pl.struct(comparable).is_first_distinct()).to_series()
        cells.leave_out(repeat & cells["id"].is_not_null(), "repeat")


def _is_newest_first(rows: pl.DataFrame) -> bool:
    if "date" not in rows.columns or rows["date"].is_sorted():
        return False
    steps = rows["date"].drop_nulls().to_physical().diff()
    return bool((steps < 0).sum() > 4 * (steps > 0).sum())


def _joined(frames: list[pl.DataFrame], files: list[FileSummary]) -> pl.DataFrame:
    with_results = [rows for rows in frames if "result" in rows.columns]
    undated = [files[rows["file"][0]].name for rows in with_results if "date" not in rows.columns]
    if 0 < len(undated) < len(with_results):
        raise file_error(undated[0], "it has no dates, so it cannot be put in order with files that do.")
    if len({rows.schema.get("date") for rows in frames} - {None}) > 1:
        frames = [rows.with_columns(pl.col("^date$").cast(MOMENT)) for rows in frames]
    rows = pl.concat(frames, how="diagonal_relaxed")
    return rows if with_results else rows.with_columns(result=pl.lit(None, pl.Float64))
