"""The rows that the user asked for, and the group that each is in."""

import polars as pl

from arpad.errors import DataError, option, some_of, suggest
from arpad.matches.joining.schedule import meeting_sides
from arpad.matches.names.spelling import fold, folded
from arpad.matches.table import seats
from arpad.reading.columns.mapped import MappedSheet
from arpad.reading.columns.team_rows import split_match
from arpad.reading.formats.conditions import are_met, compared, written
from arpad.reading.options import Options


def check_selection(sheets: list[MappedSheet], options: Options) -> None:
    """A header or a value that no sheet has is a slip, and would select everything or nothing."""
    asked = [(name, each.header, each.value) for name in ("where", "score_where") for each in options.conditions(name)]
    asked += [("by", str(options.by), "")] if options.by else []
    for name, header, value in asked:
        sheet, having = sheets[0].sheet, [each for each in sheets if each.sheet.named(header) or header in each.roles]
        columns = [written(each.sheet, header, each.roles) for each in having]
        if not columns:
            why = f"there is no column {header!r}.{sheet.hint(header)}"
            raise DataError(f"{option(name)}: {why}", option=name, file=sheet.name, value=header)
        is_merged = any(each.shape == "sides" or each.layout.paired for each in sheets)  # Some values are gone.
        if not value or is_merged:
            continue
        if fold(value) not in compared(known := pl.concat(columns).drop_nulls().unique(maintain_order=True)):
            hint = suggest(value, known.head(10_000)) or f" It holds {some_of(known.head(1_000).to_list())}."
            why = f"no row has {value!r} in column {header}.{hint}"
            raise DataError(f"{option(name)}: {why}", option=name, file=sheet.name, value=value)


def wanted(mapped: MappedSheet) -> pl.Series | None:
    """Return which rows `where` keeps, or None if it is not given."""
    tests = are_met(mapped.sheet, mapped.options.conditions(), mapped.roles)
    return pl.select(pl.all_horizontal(tests)).to_series() if tests else None


def selected(mapped: MappedSheet, rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows that `where` keeps, each with its group and with whether `score_where` scores it."""
    if by := mapped.options.by:
        rows = rows.with_columns(group=written(mapped.sheet, by, mapped.roles))
    if scored := are_met(mapped.sheet, mapped.options.conditions("score_where"), mapped.roles):
        rows = rows.with_columns(is_scored=pl.all_horizontal(scored))
    rows = rows if (kept := wanted(mapped)) is None else rows.filter(kept)
    if by:
        _refuse_split(mapped, rows, by)
    return rows


def _refuse_split(mapped: MappedSheet, rows: pl.DataFrame, by: str) -> None:
    """A match that has several rows, one for each player, side or entrant, is rated once and so needs one group.

    A row is refused if its match is rated, but under no row of its own group.
    """
    is_rated = pl.coalesce("^left_out$", None).ne_missing("repeat")
    if mapped.events is None and rows.select(is_rated.all()).item():  # Every match has one row, so none can be split.
        return
    rows = rows.with_columns(folded(rows[name].cast(pl.String)).alias(name) for name in ("group", *seats(rows)))
    match = pl.struct(meeting_sides(rows) if mapped.events is None else "race", "^(date|season|id)$")
    rows = rows.with_columns(is_first=is_rated if mapped.events is None else match.is_first_distinct())
    has_first = pl.col("is_first").any()
    if (split := rows.filter(has_first.over(match) & ~has_first.over(match, "group"))).height:
        raise split_match(mapped.sheet, "by", by, split["line"][0])
