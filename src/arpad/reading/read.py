"""`arpad.read`: the steps from what a user has to `Matches`."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from arpad.errors import DataError
from arpad.matches.account import Account, FileAccount
from arpad.matches.market import with_last_word, with_offers_from
from arpad.matches.table import Matches, counted
from arpad.reading import dates, mapping, sifting
from arpad.reading.cells import Cells
from arpad.reading.companions import is_companion
from arpad.reading.formats import open_sheets
from arpad.reading.identity import identify, with_contexts
from arpad.reading.lists import read_aliases
from arpad.reading.options import Options
from arpad.reading.order import in_rating_order, with_seasons
from arpad.reading.prices import unknown_book
from arpad.reading.rows import read_rows
from arpad.reading.sheet import Sheet


def read(*sources: Any, **options: Any) -> Matches:
    """Read results from paths, globs, folders or URLs, or from Polars, pandas or Arrow tables.

    The options are `columns`, `aliases`, `date_order`, `season_start`, `venue`, `odds_format`, `book`,
    `skip_bad_rows` and `as_of`.
    """
    chosen = Options(**options)
    if len(sources) == 1 and isinstance(sources[0], Matches):
        if options.keys() - {"as_of"}:
            raise DataError(f"These matches are already read, so {', '.join(options)} can have no effect.")
        matches = sources[0]
    else:
        matches = _read(_flat(sources), chosen)
    return matches if chosen.as_of is None else matches.before(chosen.as_of)


def _flat(sources: Sequence[Any]) -> list[Any]:
    """A list of paths or frames is several sources. A list of records is one."""
    flat: list[Any] = []
    for source in sources:
        is_several = isinstance(source, list | tuple | Iterator)
        items = list(source) if is_several else [source]
        flat += [items] if is_several and items and isinstance(items[0], dict) else items
    if not flat:
        raise DataError("No results were given.")
    paths = [os.path.realpath(item) if isinstance(item, str | os.PathLike) else None for item in flat]
    return [item for index, item in enumerate(flat) if paths[index] is None or paths[index] not in paths[:index]]


def _read(sources: list[Any], options: Options) -> Matches:
    account = Account()
    sheets = list(_recognised(sources, options, account))
    layouts = [cells.layout for cells in sheets]
    rows = _joined(sheets, options, account)
    if options.book in ("close", "sharp"):
        rows = with_offers_from(rows, options.book)
    if options.book and not {"odds_home", "spread"} & set(rows.columns):
        raise unknown_book(options.book)
    aliases = {old: new for layout in layouts for old, new in layout.aliases.items()} | read_aliases(options.aliases)
    rows, roster = identify(rows, aliases)
    rows = sifting.without_bad_rows(rows, account, options.skip_bad_rows)
    rows = sifting.set_aside(sifting.mark_copies(rows), account)
    if rows.is_empty():
        why = ", ".join(f"{count:,} {reason}" for reason, count in account.reasons().items())
        raise DataError(f"{account.files[0].name}: there are no matches: every row was left out ({why}).")
    rows, calendar = with_seasons(in_rating_order(rows), options.season_start)
    if options.season_start is None and len({layout.season_start for layout in layouts}) == 1:
        calendar.season_start = layouts[0].season_start
    rows, contexts = with_contexts(sifting.set_aside(sifting.mark_stale_fixtures(rows), account))
    rows = with_last_word(rows)
    if "competition" in rows.columns:
        rows = rows.with_columns(pl.col("competition").cast(pl.Enum(rows["competition"].drop_nulls().unique().sort())))
    unplayed = rows["result"].is_null()
    played, fixtures = (rows.filter(~unplayed), rows.filter(unplayed)) if unplayed.any() else (rows, rows.clear())
    return Matches(played, fixtures, roster.names, roster.ids, calendar, contexts, account)


def _recognised(sources: list[Any], options: Options, account: Account) -> Iterator[Cells]:
    """The sheets that hold results. A folder, an archive or a workbook may hold other things too."""
    is_header = partial(mapping.is_header, options=options)
    sheets = [sheet for source in sources for sheet in open_sheets(source, is_header, mapping.is_headerless(options))]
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
        names = ", ".join(sheet.name for sheet, _ in refusals[:5]) + (", ..." if len(refusals) > 5 else "")
        account.note(f"Skipped {counted(len(refusals), 'file')} with no results: {names}.")


def _joined(sheets: list[Cells], options: Options, account: Account) -> pl.DataFrame:
    """All the sheets' rows. Each sheet is let go as soon as it is read."""
    frames: list[pl.DataFrame] = []
    for order in _date_orders(sheets, options):
        cells = sheets.pop(0)
        rows = read_rows(cells, options, order)
        frames.append(rows.with_columns(file=pl.lit(len(frames), pl.UInt16)))
        has_home = "neutral" not in rows.columns or not rows["neutral"].all()
        account.files.append(
            FileAccount(cells.sheet.name, cells.layout.name, cells.roles, has_home, cells.sheet.counted_in)
        )
        for note in cells.notes:
            account.note(note)
    with_results = [index for index, rows in enumerate(frames) if "result" in rows.columns]
    undated = [account.files[index].name for index in with_results if "date" not in frames[index].columns]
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
