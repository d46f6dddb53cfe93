"""One sheet as rows in arpad's own columns, with typed values and a mark on each row that is bad or left out."""

import re

import polars as pl

from arpad.matches.stages import STAGES
from arpad.matches.table import BEST_OF_LIMIT, SIDES, WEIGHT_LIMIT, seat_name
from arpad.reading import values
from arpad.reading.assembly.order import counts_down, newest_first, round_numbers
from arpad.reading.cells.cells import Cells
from arpad.reading.cells.game_logs import leave_out_mirror_images
from arpad.reading.cells.outcomes import read_outcomes
from arpad.reading.cells.prices import read_prices
from arpad.reading.cells.venues import home_side_first, read_venue
from arpad.reading.columns.headers import GAME_LOG
from arpad.reading.formats.sheet import OVERFLOW
from arpad.reading.options import Options
from arpad.reading.values import dates

BOTTOM_UP = "The newest match comes first, so the rows are read from the bottom up."
_TOTAL = r"(?i)^ *((grand |sub)?totals?|sum|average):? *$"
_SYNONYM_LAYOUTS = ("arpad's columns", "usual headers")


def read_rows(cells: Cells, options: Options, date_order: str | None) -> pl.DataFrame:
    found = {"line": cells.sheet.lines, **_competitors(cells)}
    _leave_out_furniture(cells)
    found |= read_outcomes(cells) | _details(cells) | read_prices(cells, options)
    if "date" in cells:
        found["date"] = _moments(cells, date_order, found.get("result"))
    if cells.sides is GAME_LOG:
        leave_out_mirror_images(cells, found)
    venue = read_venue(cells, options)
    rows = pl.DataFrame(found | cells.marks)
    if venue is not None:
        rows = home_side_first(rows, venue == "away").with_columns(neutral=venue == "neutral")
    if "season" not in rows.columns and "date" in rows.columns and cells.layout.season_of and not options.season_start:
        rows = rows.with_columns(season=cells.layout.season_of(pl.col("date").dt.date()).cast(pl.String))
    if newest_first(rows):
        cells.notes.append(BOTTOM_UP)
        return rows.reverse()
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
            found[role] = values.per_value(cells[role], _identifier)
            if cells.sheet.format == "pgn":
                found[role] = found[role].replace("0", None)
    return found


def _identifier(distinct: pl.Series) -> pl.Series:
    written = values.text(distinct)
    return written.set(written.is_in(["-", "?"]), None)


def _leave_out_furniture(cells: Cells) -> None:
    """Blank rows, notes, repeated headers and exact repeats are part of the sheet, but are not matches."""
    table, home, away = cells.sheet.cells, cells["home"], cells["away"]
    if cells.sheet.format in ("text", "workbook"):
        doubtful = home.is_null() | away.is_null() | (home == away) | (away.str.len_bytes() <= 1)
        if doubtful.any():
            filled = table.select(pl.sum_horizontal(pl.all().cast(pl.String).str.strip_chars() != "")).to_series()
            cells.leave_out(filled == 0, "blank")
            cells.leave_out(filled == 1, "note")
            label = table.select(pl.coalesce(pl.all().cast(pl.String))).to_series()
            cells.leave_out(away.is_null() & label.str.contains(_TOTAL), "total")
        if (repeated := home == home.name).any():
            cells.leave_out(repeated & (away == away.name), "repeated header")
    if OVERFLOW in table.columns and cells.layout.name in _SYNONYM_LAYOUTS:
        why = "there are more cells than headers, ending in '" + table[OVERFLOW].str.head(60) + "'"
        cells.reject_row(table[OVERFLOW] != "", why + ". Put quotes round a value that holds the separator")
    if "id" in cells and cells["id"].n_unique() < table.height:
        comparable = [name for name, kind in table.schema.items() if kind != pl.Object]
        repeat = ~table.select(pl.struct(comparable).is_first_distinct()).to_series()
        cells.leave_out(repeat & cells["id"].is_not_null(), "repeat")


def _details(cells: Cells) -> dict[str, pl.Series]:
    found = {}
    if "season" in cells:
        found["season"] = year if (year := cells["season"]).dtype.is_integer() else values.per_value(year, values.text)
    if "competition" in cells:
        found["competition"] = values.per_value(cells["competition"], values.text)
    if "id" in cells:
        found["id"] = values.text(cells["id"])
    if "context" in cells:
        found["context"] = values.per_value(cells["context"], _context)
    if "sequence" in cells:
        found["sequence"] = cells["sequence"]
    if "round" in cells:
        found["round"] = values.per_value(cells["round"], round_numbers)
    if "stage" in cells or "round" in cells:
        found["stage"] = values.per_value(cells["stage" if "stage" in cells else "round"], _stages)
    if "weight" in cells:
        found["weight"] = cells.number("weight")
        cells.reject(~found["weight"].is_between(0, WEIGHT_LIMIT), "weight", f"is not from 0 to {WEIGHT_LIMIT:,.0f}")
    if "best_of" in cells:
        found["best_of"] = values.per_value(cells["best_of"], lambda each: values.numbers(each.str.extract(r"(\d+)")))
        cells.reject(~found["best_of"].is_between(1, BEST_OF_LIMIT), "best_of", f"is not from 1 to {BEST_OF_LIMIT:,}")
    for role in ("home_rating", "away_rating", "home_points", "away_points"):
        if role in cells:
            number = values.numbers(cells[role], ",." if cells.sheet.decimal_comma else ",")
            found[role] = number.set((~number.is_between(1e-9, 1e9)).fill_null(False), None)  # 0 stands for unrated.
            cells.doubt(values.unread(cells[role], number), cells[role], "is not a number")
    return found


def _stages(distinct: pl.Series) -> pl.Series:
    said = distinct.str.to_lowercase().str.strip_chars()
    if not counts_down(said):
        said = said.str.replace(r"^r\d+$", "")
    return pl.select(
        pl.coalesce(pl.when(said.str.contains(each)).then(pl.lit(stage, pl.UInt8)) for stage, each in STAGES.items())
    ).to_series()


def _context(distinct: pl.Series) -> pl.Series:
    return values.text(distinct).set(values.words(distinct).is_null(), None)


def _moments(cells: Cells, order: str | None, result: pl.Series | None) -> pl.Series:
    moments = dates.parse(cells["date"], order)
    cells.reject(values.unread(cells["date"], moments), "date", "is not a date with a day, a month and a year")
    if result is not None and moments.has_nulls():
        moments = _filled_down(cells, moments, result)
        cells.reject(moments.is_null() & result.is_not_null(), "date", "is not a date, and a played match needs one")
    if "time" in cells and moments.dtype == pl.Date:
        clock = dates.time_of_day(cells["time"])
        # Where some times are missing, or they are really durations, the file's order is the better guide.
        if clock.null_count() <= moments.null_count() and not (clock.dt.total_hours() >= 24).any():
            return moments.cast(dates.MOMENT) + clock
    return moments


def _filled_down(cells: Cells, moments: pl.Series, result: pl.Series) -> pl.Series:
    """Some type a date only on the first row of each day, and merged cells come out the same way."""
    typed, blank = moments.drop_nulls(), values.text(cells["date"]).is_null() & result.is_not_null()
    once_a_day = typed.is_unique().all() and (typed.is_sorted() or typed.is_sorted(descending=True))
    if cells.sheet.format not in ("text", "workbook") or blank.sum() < 2 or not once_a_day:
        return moments
    cells.notes.append("A result with no date takes the date above it.")
    return moments.forward_fill().zip_with(blank, moments)
