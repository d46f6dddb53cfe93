"""Decides among the readings that the shapes propose, by trying each on the values."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import polars as pl

from arpad.errors import DataError, counted, option, some_of
from arpad.matches.table import Matches, seats
from arpad.reading.advice import RemediableError, Remedy
from arpad.reading.assembly.assembler import Assembler
from arpad.reading.cells.rows import read_rows
from arpad.reading.columns.derived import is_companion
from arpad.reading.columns.features import refuse_missing
from arpad.reading.columns.mapped import OUTCOMES, MappedSheet
from arpad.reading.columns.races import may_be_standings, with_direction
from arpad.reading.columns.shapes import MEANINGS, proposals
from arpad.reading.columns.sides import UnrecognisedError, no_sides
from arpad.reading.formats.sheet import Sheet
from arpad.reading.options import Options
from arpad.reading.quotes.sources import listing_of, with_feed_columns
from arpad.reading.sources.source import file_error

TRIAL_ROWS = 20_000
"""A reading is tried on so many rows of each sheet before it is chosen or offered."""


def matches_of(sheets: list[Sheet], options: Options) -> tuple[Matches, list[Remedy]]:
    """Return the matches in some sheets and, if none has a result, guesses at which columns hold the outcome.

    The list is emptied, so that a large table is let go early.
    """
    mapped = map_sheets(sheets, options)
    guesses = list(mapped[0].guesses)
    sheets.clear()
    matches = _assembled(mapped, options)
    return matches, [] if len(matches) else guesses


def _assembled(mapped: list[MappedSheet], options: Options) -> Matches:
    assembler, rows = Assembler(options), [read_rows(mapped, options)]
    listing, has_feed = listing_of(mapped, options), any(each.layout.has_books for each in mapped)
    mapped.clear()
    matches = replace(assembler.assemble(rows.pop()), listing=replace(listing, aliases=assembler.aliases))
    if not len(matches) + matches.fixtures.height:
        why = f"there are no matches: every row was left out ({matches.account.why_left_out()})."
        raise file_error(matches.account.files[0].name, why)
    matches, (names, ids) = with_feed_columns(matches) if has_feed else matches, assembler.roster.names_and_ids()
    return replace(matches, names=names, ids=ids, exact_names=options.exact_names)


def map_sheets(sheets: list[Sheet], options: Options) -> list[MappedSheet]:
    """Return the reading of each sheet that holds results. A folder, an archive or a workbook may hold other things."""
    if options.query and any(sheet.part == options.query for sheet in sheets):
        kept = [each for each in sheets if each.part in (None, options.query)]
        sheets = [replace(each, optional=False) if each.part else each for each in kept]
    mapped, refusals = [], []
    for sheet in [sheet for sheet in sheets if not is_companion(sheet)] or sheets:
        try:
            mapped.append(_reading_of(sheet, options))
        except UnrecognisedError as error:
            if sheet.cells.height and not sheet.optional:
                raise
            refusals.append((sheet.cells.height, error))
    if not mapped:
        raise max(refusals, key=itemgetter(0))[1]
    skipped = [error.file for _, error in refusals]
    if any(each.events is None for each in mapped):
        skipped += [each.sheet.name for each in mapped if may_be_standings(each)]
        mapped = [each for each in mapped if not may_be_standings(each)]
    if len(tables := [each.sheet.table for each in mapped if each.sheet.table]) > 1:
        remedies = [Remedy({"query": table}, f"if the results are in {table}") for table in tables]
        why = f"Several tables could hold the results: {some_of(tables)}."
        raise RemediableError(why, remedies, file=mapped[0].sheet.name)
    mapped = [with_direction(each) for each in mapped]
    if options.features and any(each.roles.keys() & OUTCOMES for each in mapped):
        refuse_missing(mapped[0].sheet, [role for each in mapped for role in each.roles], options.features)
    if skipped:
        note = f"Skipped {counted(len(skipped), 'table')} with no results: {some_of(skipped)}."
        mapped[-1] = mapped[-1].playing(note)
    return mapped


def _reading_of(sheet: Sheet, options: Options) -> MappedSheet:
    """Return the sole reading that survives, among those on the strongest grounds that any has."""
    unsure: list[RemediableError] = []
    for found in proposals(sheet, options):
        readings = [each for each in found if isinstance(each, MappedSheet)]
        unsure += [each for each in found if isinstance(each, UnrecognisedError)]
        refusals = [each for each in found if isinstance(each, RemediableError) and each not in unsure]
        # A reading without a rival is tried by reading the whole sheet, which would be done anyway.
        survivors = _survivors(readings, options) if len(found) > 1 else readings
        if len(survivors) > 1:
            remedies = [Remedy({"shape": each.shape}, f"if {MEANINGS[each.shape]}") for each in survivors]
            raise RemediableError(f"{sheet.name} can be read in {len(survivors)} ways.", remedies, file=sheet.name)
        if survivors or (readings and not refusals):
            return (survivors or readings)[0]
        if refusals:
            raise refusals[0]
    if options.shape and not unsure:
        why = f"{option('shape', options.shape)} does not fit. {sheet.listed()}"
        raise UnrecognisedError(f"{sheet.name}: {why}", file=sheet.name, option="shape")
    raise unsure[0].offering([each for error in unsure for each in error.remedies]) if unsure else no_sides(sheet)


def _survivors(readings: Sequence[MappedSheet], options: Options) -> list[MappedSheet]:
    """Return the readings that give results. Of those that give the same ones, the one that uses most columns stays."""
    found: dict[str, MappedSheet] = {}
    lenient = options.changed({"skip_bad_rows": True})  # One slip must not hand the sheet to another shape.
    for reading in sorted(readings, key=lambda each: -len(each.roles)):
        try:
            matches = _assembled([replace(reading, sheet=reading.sheet[:TRIAL_ROWS])], lenient)
        except RemediableError as error:
            found |= {reading.shape: reading} if error.remedies else {}  # It has a question of its own to ask.
        except DataError:
            continue
        else:
            if is_believable(matches) and len(matches) > matches.account.reasons().get("bad", 0):
                found.setdefault(str(matches.table().select(*seats(matches.played), "result").rows()), reading)
    return list(found.values())


def is_believable(matches: Matches) -> bool:
    """Whether a tenth of the rows have results, and names come up again. Otherwise the columns are likely wrong."""
    seated = pl.concat(matches.played[seat] for seat in seats(matches.played)).drop_nulls()
    return 10 * len(matches) > matches.fixtures.height and (
        len(matches) < 4 or 5 * seated.is_duplicated().sum() > len(seated)
    )
