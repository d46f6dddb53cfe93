"""Reads a column at a time, with no need of a sheet. What cannot be read becomes null; `unread` finds those."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec
import polars as pl

from arpad.reading.values.coding import MANY_ROWS, coded

MISSING = ["", "-", "--", "\u2013", "\u2014", "?", "??"]
MISSING += ["na", "n/a", "#n/a", "nan", "null", "none", "tbd", "tba", "tbc"]
YES = ["1", "1.0", "true", "t", "yes", "y", "x", "neutral", "wahr", "vrai", "\u2713"]
NO = ["0", "0.0", "false", "f", "no", "home", "falsch", "faux"]
TIMES_ONE = r"([.,]0+)?e\+0+$"
"""A spreadsheet's scientific format writes 1 as 1.00E+00."""
VENUE = pl.Enum(["home", "away", "neutral"])
VENUES = {"home": "h home home_team vs vs. v heim domicile casa local thuis white", "neutral": "n neutral"}
VENUES["away"] = "a away away_team @ at road auswärts extérieur exterieur fuera fora trasferta visitante uit black"


def text(column: pl.Series) -> pl.Series:
    """Any column as trimmed text, with whole numbers written plainly and blanks as null."""
    if isinstance(column.dtype, pl.Struct) and "name" in column.struct.fields:  # A side as JSON often gives it.
        return text(column.struct.field("name").alias(column.name))
    if column.dtype.is_float():
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif column.dtype.is_nested() or column.dtype == pl.Object:
        written = [None if value is None else str(value) for value in column.to_list()]
        column = pl.Series(column.name, written, pl.String)
    return column.cast(pl.String).str.strip_chars().replace("", None)


def words(column: pl.Series) -> pl.Series:
    """As `text`, in lower case, with plain dashes, and with every way of writing "nothing" as null."""
    lower = text(column).str.to_lowercase()
    return lower.set(lower.is_in(MISSING), None).str.replace_all("[\u2010-\u2015\u2212]", "-")


def per_value(column: pl.Series, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Applies a costly reading to each distinct value only."""
    is_codable = column.dtype == pl.String or (column.dtype.is_integer() and len(column) >= MANY_ROWS)
    (codes,), distinct = coded([column if is_codable else text(column)])
    meanings = read(distinct.cast(pl.String))
    return (meanings.clear(len(column)) if distinct.is_empty() else meanings.gather(codes)).alias(column.name)


def by_pattern(said: pl.Series, meanings: Mapping[str, Any]) -> pl.Series:
    """What the first pattern that is found in each value means."""
    choices = (pl.when(said.str.contains(pattern)).then(pl.lit(meaning)) for pattern, meaning in meanings.items())
    return pl.select(pl.coalesce(choices)).to_series()


def by_words(column: pl.Series, meanings: Mapping[str, Any]) -> pl.Series:
    """As `by_pattern`, for a column as it is written."""
    return per_value(column, lambda distinct: by_pattern(words(distinct), meanings))


def first_known(columns: Sequence[pl.Series]) -> pl.Series | None:
    """Return each row's first value among some columns, or None if there are no columns."""
    return pl.select(pl.coalesce(columns)).to_series() if len(columns) > 1 else next(iter(columns), None)


def first_whole(groups: Sequence[Mapping[str, pl.Series]]) -> dict[str, pl.Series]:
    """Return each row's values from the first group of columns that has all of them. The groups have the same names."""
    whole = [
        pl.when(*(each.is_not_null() for each in group.values())).then(pl.struct(pl.DataFrame(group)))
        for group in groups
    ]
    return pl.select(pl.coalesce(whole)).to_series().struct.unnest().to_dict() if whole else {}


def unread(raw: pl.Series, parsed: pl.Series) -> pl.Series | None:
    """Which rows say something that was not understood; None if none does."""
    if parsed.null_count() == raw.null_count():
        return None
    failed = parsed.is_null() & per_value(raw, words).is_not_null()
    return failed if failed.any() else None


def numbers(column: pl.Series, thousands: str = "") -> pl.Series:
    """`thousands` holds the marks that may group digits. Any other comma is a decimal comma."""
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null):
        parsed = column.cast(pl.Float64)
    else:
        parsed = (column if column.dtype == pl.String else text(column)).cast(pl.Float64, strict=False)
        if parsed.null_count() > column.null_count() or "." in thousands:
            parsed = per_value(column, lambda distinct: _as_typed(distinct, thousands))
    if math.isfinite(parsed.sum()):  # Quicker than a look at each.
        return parsed
    return parsed.set(~parsed.is_finite().fill_null(True), None)


def _as_typed(column: pl.Series, thousands: str) -> pl.Series:
    value = pl.col("value").str.replace(r"\s*\u00bd$|^1/2$", ".5").str.normalize("NFKC")
    plain = value.str.replace_all(r"(\d)[\s'\u2019](\d{3})\b", "${1}${2}")
    for mark in thousands:
        grouped = plain.str.contains(rf"^[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([.,]\d+)?$")
        plain = pl.when(grouped).then(plain.str.replace_all(mark, "", literal=True)).otherwise(plain)
    number = plain.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return words(column).to_frame("value").select(number).to_series()


def flags(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Boolean:
        return column
    if column.dtype.is_integer() and column.is_between(0, 1).all():
        return column.cast(pl.Boolean)

    def read(distinct: pl.Series) -> pl.Series:
        said = words(distinct).str.replace(rf",0$|{TIMES_ONE}", "")
        # N is "no" beside Y, and "neutral" beside H or A.
        letters = {"n": bool(said.is_in(["h", "a"]).any()), "h": False, "a": False}
        meanings = dict.fromkeys(YES, True) | dict.fromkeys(NO, False) | letters
        return said.replace_strict(meanings, default=None, return_dtype=pl.Boolean)

    return per_value(column, read)


def venues(column: pl.Series) -> pl.Series:
    meanings = {word: venue for venue, spellings in VENUES.items() for word in spellings.split()}
    read = partial(pl.Series.replace_strict, old=meanings, default=None, return_dtype=VENUE)
    return per_value(column, lambda each: read(words(each).str.normalize("NFC")))


def are_numbers(column: pl.Series) -> bool:
    """Nearly all of those that are not blank, and at least one."""
    if column.dtype.is_nested() or (column.dtype == pl.String and not column.str.contains(r"^\W*\d").any()):
        return False
    count = numbers(column).count()
    return count > 0 and (count == column.count() or count >= 0.8 * words(column).count())


def members(column: pl.Series, joiner: str) -> pl.Series:
    """The list of those who share each cell."""
    return text(column).str.replace_all(joiner, "\x1f").str.split("\x1f")


def objects(cell: Any) -> list[Any]:
    """The objects that a cell lists. The reader of JSON leaves them as text until they are needed."""
    return [msgspec.json.decode(each) if isinstance(each, str) else each for each in cell or ()]
