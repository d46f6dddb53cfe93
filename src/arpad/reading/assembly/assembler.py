"""The steps from sheets to matches."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from arpad.errors import DataError, counted, some_of
from arpad.matches.calendar import Calendar
from arpad.matches.quotes import with_latest_prices, with_offers_from
from arpad.matches.summary import FileSummary, ReadingSummary
from arpad.matches.table import Matches
from arpad.reading.assembly import left_out
from arpad.reading.assembly.identity import Register, with_contexts
from arpad.reading.assembly.order import in_rating_order
from arpad.reading.assembly.seasons import with_seasons
from arpad.reading.cells.cells import Cells
from arpad.reading.cells.prices import unknown_book
from arpad.reading.cells.rows import read_rows
from arpad.reading.columns import mapping
from arpad.reading.columns.companions import is_companion
from arpad.reading.columns.layouts import Layout
from arpad.reading.formats.sheet import Sheet
from arpad.reading.lists import read_aliases
from arpad.reading.options import Options
from arpad.reading.values import dates


class Reader:
    """Turns sheets into matches: all at once, or `in_batches` that follow one another. `rows` is how many there are."""

    def __init__(self, options: Options, rows: int, in_batches: bool = False) -> None:
        self.account, self.calendar = ReadingSummary(), Calendar(season_start=options.season_start)
        self.contexts: list[str] = []
        self._options, self._rows, self._in_batches = options, rows, in_batches
        self._layouts: list[Layout] = []

    @cached_property
    def register(self) -> Register:
        aliases = {old: new for layout in self._layouts for old, new in layout.aliases.items()}
        return Register(aliases | read_aliases(self._options.aliases), self._rows, self._in_batches)

    def typed(self, sheets: list[Sheet]) -> pl.DataFrame:
        """The rows in arpad's own columns. The list is emptied, so that each sheet is let go once it is read."""
        options, found = self._options, list(_recognised(sheets, self._options, self.account))
        sheets.clear()
        self._layouts = [cells.layout for cells in found]
        if options.season_start is None and len({layout.season_start for layout in self._layouts}) == 1:
            self.calendar.season_start = self._layouts[0].season_start
        rows = _joined(found, options, self.account)
        if options.book in ("close", "sharp"):
            rows = with_offers_from(rows, options.book)
        if options.book and not {"odds_home", "spread"} & set(rows.columns):
            raise unknown_book(options.book)
        return rows

    def coded(self, rows: pl.DataFrame) -> Matches:
        """What `typed` gave, checked and in order. The names are still to be had from the register."""
        account, options = self.account, self._options
        rows = left_out.without_bad_rows(self.register.identify(rows), account, options.skip_bad_rows)
        rows = left_out.set_aside(left_out.mark_copies(rows), account)
        rows = with_seasons(in_rating_order(rows), self.calendar, options.season_start)
        rows, self.contexts = with_contexts(
            left_out.set_aside(left_out.mark_stale_fixtures(rows), account), self.contexts
        )
        rows = with_latest_prices(rows).with_columns(rows["result"].rechunk())
        if "competition" in rows.columns:
            rows = rows.with_columns(
                pl.col("competition").cast(pl.Enum(rows["competition"].drop_nulls().unique().sort()))
            )
        unplayed = rows["result"].is_null()
        played, fixtures = (rows.filter(~unplayed), rows.filter(unplayed)) if unplayed.any() else (rows, rows.clear())
        return Matches(played, fixtures, pl.Series(dtype=pl.String), None, self.calendar, self.contexts, account)


def _recognised(sheets: list[Sheet], options: Options, account: ReadingSummary) -> Iterator[Cells]:
    """The sheets that hold results. A folder, an archive or a workbook may hold other things too."""
    if not all(map(is_companion, sheets)):
        sheets = [sheet for sheet in sheets if not is_companion(sheet)]
    refusals: list[tuple[Sheet, DataError]] = []
    for sheet in sheets:
        try:
            found = mapping.map_columns(sheet, options, account)
            if sheet.cells.is_empty():
                raise mapping.UnrecognisedError(f"{sheet.name}: there is a header but no matches. {sheet.listed()}")
        except mapping.UnrecognisedError as error:
            if not sheet.cells.is_empty() and not (sheet.source and sheet.source.optional):
                raise
            refusals.append((sheet, error))
        else:
            yield Cells(sheet, found)
    if len(refusals) == len(sheets):
        raise DataError(str(refusals[0][1]))
    if refusals:
        names = some_of([sheet.name for sheet, _ in refusals])
        account.note(f"Skipped {counted(len(refusals), 'table')} with no results: {names}.")


def _joined(sheets: list[Cells], options: Options, account: ReadingSummary) -> pl.DataFrame:
    """All the sheets' rows. Each sheet is let go as soon as it is read."""
    frames, names = [], [cells.sheet.name for cells in sheets]
    earlier = {file.name: index for index, file in enumerate(account.files)}  # Its batches are one file.
    for order in _date_orders(sheets, options):
        cells = sheets.pop(0)
        rows, file = read_rows(cells, options, order), earlier.get(cells.sheet.name, len(account.files))
        frames.append(rows.with_columns(file=pl.lit(file, pl.UInt16)))
        if file == len(account.files):
            has_home = "neutral" not in rows.columns or not rows["neutral"].all()
            sheet, layout = cells.sheet, cells.layout.name
            account.files.append(
                FileSummary(sheet.name, layout, cells.roles, cells.unused(), has_home, sheet.counted_in)
            )
        for note in cells.notes:
            account.note(note)
    with_results = [index for index, rows in enumerate(frames) if "result" in rows.columns]
    undated = [names[index] for index in with_results if "date" not in frames[index].columns]
    if undated and any("date" in frames[index].columns for index in with_results):
        raise DataError(f"{undated[0]}: it has no dates, so it cannot be put in order with files that do.")
    if len({rows.schema.get("date") for rows in frames} - {None}) > 1:
        frames = [rows.with_columns(pl.col("^date$").cast(dates.MOMENT)) for rows in frames]
    rows = pl.concat(frames, how="diagonal_relaxed")
    return rows if with_results else rows.with_columns(result=pl.lit(None, pl.Float64))


def _date_orders(sheets: list[Cells], options: Options) -> list[str | None]:
    """Each sheet settles day against month for itself, or else the sheets beside it do."""
    stated = [options.date_order or cells.layout.date_order for cells in sheets]
    if options.date_order:
        return stated
    possible = [dates.possible_orders(cells["date"]) if "date" in cells else (set(), None) for cells in sheets]
    settled = {next(iter(orders)) for orders, _ in possible if len(orders) == 1}
    chosen = []
    for cells, usual, (orders, example) in zip(sheets, stated, possible, strict=True):
        if usual in orders:
            orders = {usual}
        elif example and len(orders & settled) == 1:
            orders = orders & settled
            cells.notes.append(f"The dates in {cells.sheet.name} are read as {min(orders)}, like those beside it.")
        if len(orders) > 1 and example:
            raise dates.ambiguity(f"{cells.sheet.name}, column {cells.roles['date']}", orders, example)
        chosen.append(min(orders, default=None))
    return chosen
