"""The small files that go with results: aliases, starting ratings and ranking points."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from arpad.errors import DataError
from arpad.matches.names import NAME_LIMIT, tidy_and_fold, unguarded
from arpad.reading import values
from arpad.reading.formats.detection import open_sheets
from arpad.reading.formats.sheet import OVERFLOW, Sheet, key
from arpad.reading.options import Options
from arpad.reading.values import dates

NAME = ("name", "player", "team", "competitor", "playername", "teamname", "club", "item", "model")
_TOTAL = r"(?i)^((grand )?totals?:?|average:?|sum:)$"  # Sum is a surname too.
_ALIASES = {
    "old": ("alias", "old", "oldname", "from", "former", "formername", "variant", "spelling", "wrong"),
    "new": ("name", "new", "newname", "to", "current", "currentname", "canonical", "correct", "right"),
}
_INITIAL = {"name": NAME, "rating": ("rating", "elo", "points", "score")}
_INITIAL_EXTRAS = {
    "matches": (("matches", "games", "played", "gamesplayed"), 1e9),
    "k": (("k", "kfactor"), 1e6),
    "peak": (("peak", "peakrating", "highestrating"), 1e9),
}
_AWARDS = {"date": ("date", "enddate"), "name": NAME, "event": ("event", "tournament"), "points": ("points", "pts")}
_BORN = ("birthyear", "born", "yearofbirth", "byear", "bday", "birthday", "birthdate", "dateofbirth", "dob")


class Listing:
    """A file of named columns. Without a header, the required ones come first, in order."""

    def __init__(self, given: Any, required: Mapping[str, tuple[str, ...]], **optional: tuple[str, ...]) -> None:
        def is_header(cells: Any) -> bool:
            return all(set(map(key, cells)) & set(spellings) for spellings in required.values())

        self.sheet: Sheet = next(open_sheets(given, is_header, headerless=True))
        found = {role: self.sheet.find(*spellings) for role, spellings in {**required, **optional}.items()}
        if self.sheet.headers[:1] == ["1"] and len(self.sheet.headers) >= len(required):
            found = dict(zip(required, self.sheet.headers, strict=False))
        self.headers = {role: header for role, header in found.items() if header}
        if not required.keys() <= self.headers.keys():
            raise DataError(
                f"{self.sheet.name}: it needs the columns {', '.join(each[0] for each in required.values())}."
            )
        cells = self.sheet.cells
        label = pl.select(pl.coalesce(values.text(column) for column in cells)).to_series()
        kept = label.is_not_null()
        if self.sheet.format != "table" and required.keys() & {"rating", "points"}:  # Totals at the foot.
            kept &= (~label.str.contains(_TOTAL)).fill_null(False).cum_max(reverse=True)
        self.keep(kept)
        if OVERFLOW in self.sheet.cells.columns:
            first = next(iter(required))
            self.refuse(self.sheet.cells[OVERFLOW] != "", first, "has more cells after it than there are headers")

    def __contains__(self, role: str) -> bool:
        return role in self.headers

    def keep(self, rows: pl.Series) -> None:
        self.sheet.cells, self.sheet.lines = self.sheet.cells.filter(rows), self.sheet.lines.filter(rows)

    def raw(self, role: str) -> pl.Series:
        return self.sheet.cells[self.headers[role]]

    def names(self, role: str) -> pl.Series:
        names = unguarded(values.text(self.raw(role)))
        self.refuse(names.is_null() | (names.str.len_chars() > NAME_LIMIT), role, "is not a name")
        return tidy_and_fold(names)[0]

    def numbers(self, role: str, low: float, high: float, required: bool = False) -> pl.Series:
        numbers = values.numbers(self.raw(role), ",." if self.sheet.decimal_comma else ",")
        self.refuse(numbers.is_null() if required else values.unread(self.raw(role), numbers), role, "is not a number")
        self.refuse(~numbers.is_between(low, high), role, f"is not from {low:,.0f} to {high:,.0f}")
        return numbers

    def refuse(self, rows: pl.Series | None, role: str, why: str) -> None:
        if rows is not None and rows.any():
            row = rows.arg_true()[0]
            place = f"{self.sheet.name}, {self.sheet.counted_in} {self.sheet.lines[row]}, column {self.headers[role]}"
            raise DataError(f"{place}: {(values.text(self.raw(role))[row] or '')[:60]!r} {why}.")


def read_aliases(given: Any) -> dict[str, str]:
    if given is None or isinstance(given, Mapping):
        return dict(given or {})
    listing = Listing(given, _ALIASES)
    old, new = listing.names("old"), listing.names("new")
    pairs = pl.DataFrame({"old": tidy_and_fold(old)[1], "new": tidy_and_fold(new)[1]})
    listing.refuse(pairs.select(pl.col("new").n_unique().over("old") > 1).to_series(), "old", "has two new names")
    return dict(zip(old, new, strict=True))


def read_initial(given: Any) -> pl.DataFrame:
    """`name`, `rating`, `matches` and any extras, from a file, a table, or a mapping from name to rating.

    Those whose rating is blank or `unrated` are left out.
    """
    if isinstance(given, Mapping) and not any(isinstance(value, list) for value in given.values()):
        given = {"name": [str(name) for name in given], "rating": list(given.values())}
    optional = {role: spellings for role, (spellings, _) in _INITIAL_EXTRAS.items()}
    listing = Listing(given, _INITIAL, birth_year=_BORN, **optional)
    listing.refuse(~tidy_and_fold(listing.names("name"))[1].is_first_distinct(), "name", "is listed twice")
    listing.keep(
        values.text(listing.raw("rating")).fill_null("").str.contains(r"(?i)^(|-|n/a|unr\.?|unrated|nr)$").not_()
    )
    names, rating = listing.names("name"), listing.numbers("rating", -1e9, 1e9, required=True)
    extras = {
        role: listing.numbers(role, -most if role == "peak" else 0, most)
        for role, (_, most) in _INITIAL_EXTRAS.items()
        if role in listing
    }
    if "birth_year" in listing:
        extras["birth_year"] = _years(listing.raw("birth_year"))
    return pl.DataFrame({"name": names, "rating": rating, "matches": rating.clear(len(rating))} | extras)


def _years(column: pl.Series) -> pl.Series:
    """Of years or dates. Only FIDE's rules need them, so one that cannot be read is left as -1 for those to refuse."""
    written = values.words(column).replace("0", None)
    years = written.str.extract(r"\b((18|19|20)[0-9]{2})([0-9]{4})?\b").cast(pl.Float64)
    return years.set(years.is_null() & written.is_not_null(), -1)


def read_awards(given: Any, date_order: str | None) -> pl.DataFrame:
    listing = Listing(given, _AWARDS, mandatory=("mandatory",))
    if listing.sheet.cells.is_empty():
        raise DataError(f"{listing.sheet.name}: there is a header but no points.")
    order = Options(date_order=date_order).date_order
    if order is None:
        orders, example = dates.possible_orders(listing.raw("date"))
        if len(orders) > 1 and example:
            raise dates.ambiguity(f"{listing.sheet.name}, column {listing.headers['date']}", orders, example)
        order = min(orders)
    days = dates.parse(listing.raw("date"), order).cast(pl.Date)
    listing.refuse(days.is_null(), "date", "is not a date")
    names, events = listing.names("name"), listing.names("event")
    rows = pl.DataFrame({"date": days, "name": names, "key": tidy_and_fold(names)[1], "event": events})
    repeated = ~rows.select(
        pl.struct("date", "key", tidy_and_fold(events)[1].alias("event")).is_first_distinct()
    ).to_series()
    listing.refuse(repeated, "name", "already has points for this event")
    rows = rows.with_columns(
        pl.col("name").first().over("key"), points=listing.numbers("points", 0, 1e9, required=True)
    )
    if "mandatory" in listing:
        flags = values.flags(listing.raw("mandatory"))
        listing.refuse(values.unread(listing.raw("mandatory"), flags), "mandatory", "is not yes or no")
        rows = rows.with_columns(mandatory=flags.fill_null(False))
    return rows.drop("key")
