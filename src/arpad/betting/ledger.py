"""The ledger: a CSV file of bets, which its owner may edit. Only the cells that arpad fills in are ever changed."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl

from arpad import disk
from arpad.betting.settlement import DRAW_NO_BET, NORMAL_TIME, OPEN, OVERTIME
from arpad.errors import ArpadError
from arpad.ledger_header import first_lines, is_ledger_header, without_units
from arpad.matches.listing import Listing
from arpad.matches.names.spelling import guarded
from arpad.matches.odds.notation import decimal_odds
from arpad.matches.table import SIDES
from arpad.reading import values
from arpad.reading.formats.delimited import SEPARATORS
from arpad.reading.formats.detection import as_utf8
from arpad.reading.formats.editor import Editor
from arpad.reading.formats.sheet import Sheet, distinct, key
from arpad.reading.quotes import selections
from arpad.reading.sources.source import Source, file_error, named_errors

COLUMNS = ("date", "home", "away", "book", "market", "line", "outcome", "odds", "stake", "status", "profit", "clv")
EXTRAS = ("clv_fair", "terms", "commission", "probability", "edge")
_NO_LEDGER = "this is no ledger, which needs the columns home, away, outcome, odds and stake."
_OWN = {name: (name,) for name in ("stake", "status", "profit", "clv", "meeting", "event", *EXTRAS)}
_UNSETTLED = (OPEN, "pending", "placed", "unsettled")
_TERMS = dict.fromkeys(selections.THREE_WAY_WORDS, NORMAL_TIME) | dict.fromkeys(
    selections.DRAW_NO_BET_WORDS, DRAW_NO_BET
)
"""The words for a market that state its terms."""
_SPELT_TERMS = {
    r"^[69]0(\b|min)|^regula(r time|tion)$|^ex\S* (ot|overtime)$": NORMAL_TIME,
    r"^(inc\S* )?(ot|overtime)$": OVERTIME,
    "^dnb$": DRAW_NO_BET,
}
_BY_VALUES = {"back_lay": (".*", "back|lay"), "line": ("points", r"[+-]\d.*|\d+[.,]5"), "meeting": ("game", "[12]")}
"""A column of the user's own is read as one of these if its header and all its cells fit the two patterns."""


class Ledger:
    """The `rows` of a file that was read as `saved`, the place of the `header` among them, and any changes to come."""

    def __init__(self, name: str, saved: bytes) -> None:
        self.name, self.saved = name, saved
        data = saved if saved.strip() else ",".join([*COLUMNS, *EXTRAS]).encode() + b"\n"
        self.separator = _separator(name, as_utf8(name, data).decode())
        self._editor = Editor(Source(name, data), self.separator)
        by_line = self._editor.rows()
        self._lines, self.rows = list(by_line), list(by_line.values())
        self.header = next((at for at, row in enumerate(self.rows) if is_ledger_header(row)), -1)
        if self.header < 0:
            raise file_error(name, _NO_LEDGER)
        self.filled: dict[int, dict[int, str]] = {}
        """The cells that have changed, by the places of their row and their column."""

    @classmethod
    def read(cls, path: disk.PathLike, may_be_new: bool = False) -> "Ledger":
        """Opens a ledger. A file that is empty, or is missing and `may_be_new`, gives one with just a header."""
        name, file = str(path), Path(path).expanduser()
        if may_be_new and file.suffix.lower() in (".xlsx", ".xls", ".json", ".parquet"):
            raise file_error(name, "a ledger is a CSV file, so end its name in .csv.")
        with named_errors(name):
            return cls(name, b"" if may_be_new and not file.exists() else disk.read(file))

    def bets(self, listing: Listing, has_races: bool) -> pl.DataFrame:
        """Return the bets, each with the `number` of its row and the money `at_risk`. An unreadable one has a `fault`.

        If the results have races, a bet with no away side is on an entrant.
        """
        plain = without_units(self.rows[self.header])
        for written, name in zip(self.rows[self.header], plain, strict=True):
            if name != written and plain.count(name) > 1:
                raise file_error(self.name, f"more than one column could be the {name}. Call the right one {name}.")
        headers = distinct(plain)
        for at, row in enumerate(self.rows[self.header :], self.header + 1):
            if self.separator == "," and any(cell.strip().isdigit() for cell in row[len(headers) :]):
                why = 'it has more cells than there are headers. Put a number such as "2,5" in quotes, or add a header.'
                raise file_error(self.name, why, at)
        body = [(row + [""] * len(headers))[: len(headers)] for row in self.rows[self.header + 1 :]]
        cells = _with_own_columns(pl.DataFrame(body, dict.fromkeys(headers, pl.String), orient="row"))
        file = selections.opened(Sheet.of(self.name, cells, self.header + 2), **_OWN)
        rows = selections.selections(file, listing.date_order, listing.timezone, has_races)
        said = {role: file.text(role) for role in (*_OWN, "odds")}

        thousands = "." if self._has_decimal_commas else ","

        def number(role: str) -> pl.Series:
            bare = said[role].str.replace_all(r"[\p{Sc}%]", "").str.strip_chars()
            found = values.numbers(bare, thousands if role in ("stake", "profit") else "")
            return found / (1 + 99 * said[role].str.contains("%").cast(pl.Int64))

        terms = values.words(said["terms"])
        terms = values.by_pattern(terms, _SPELT_TERMS).fill_null(terms)
        status = values.words(said["status"].str.normalize("NFKC").str.strip_chars(".!")).fill_null(OPEN)
        status = status.str.replace(r"^(half|dead)[ _]", "${1}-")
        rows = selections.with_home_lines(rows, pl.col("is_named")).with_columns(
            **{role: number(role) for role in ("stake", "profit", "clv", "clv_fair", "commission")},
            meeting=values.numbers(said["meeting"].str.replace(r"(?i)^(game|gm?|#)\s*", "")),
            odds=values.per_value(
                said["odds"],
                lambda some: pl.Series([_price(each, listing.odds_format) for each in some], dtype=pl.Float64),
            ),
            status=status.replace(_UNSETTLED, OPEN),
            terms=pl.coalesce(pl.lit(terms), pl.col("word").replace_strict(_TERMS, default=None)),
            event=pl.when(pl.col("away").is_null()).then(said["event"]),
        )
        faults = {
            "meeting": pl.col("meeting").is_null() & values.words(said["meeting"]).is_not_null(),
            "line": pl.col("stray_line") != 0,
            "odds": pl.col("odds").is_null(),
            "profit": pl.col("profit").is_null()
            & values.words(said["profit"]).is_not_null()
            & (pl.col("status") != OPEN),
            "commission": ~pl.col("commission").is_between(0, 1).fill_null(said["commission"].is_null()),
            "terms": ~pl.col("terms").is_in([NORMAL_TIME, OVERTIME, DRAW_NO_BET]),
        }
        found = (pl.when(holds).then(pl.lit(role)) for role, holds in faults.items())
        stake = pl.when((pl.col("stake") < 0).fill_null(said["stake"].is_not_null())).then(pl.lit("stake"))
        sides = dict(zip(SIDES, ("home side", "away side"), strict=True))
        at_risk = pl.col("stake") * pl.when("is_lay").then(pl.col("odds") - 1).fill_null(1)
        return rows.with_columns(fault=pl.coalesce(stake, pl.col("fault").replace(sides), *found), at_risk=at_risk)

    def fill(self, numbers: Iterable[int], column: pl.Series) -> None:
        """Sets the cells of a column, which is named by its role, in these rows. A new column goes on the right."""
        if column.count() and not _places(self.rows[self.header], column.name):
            self._set(self.header, max(map(len, self.rows)), column.name)
        for place in _places(self.rows[self.header], column.name)[:1]:
            for number, value in zip(numbers, column, strict=True):
                self._set(number - 1, place, self._written(value))

    def add(self, bets: pl.DataFrame) -> None:
        """Adds a row at the end for each bet. The columns of `bets` are named by role."""
        numbers = range(len(self.rows) + 1, len(self.rows) + 1 + len(bets))
        self.rows += [[] for _ in numbers]
        for column in bets.with_columns(guarded(pl.col(pl.String))):
            self.fill(numbers, column)

    def _set(self, at: int, place: int, text: str) -> None:
        row = self.rows[at]
        row += [""] * (place + 1 - len(row))
        if row[place] != text:
            row[place] = self.filled.setdefault(at, {})[place] = text

    def _written(self, value: Any) -> str:
        if not isinstance(value, float):
            return "" if value is None else str(value)
        return f"{value:z.6f}".rstrip("0").rstrip(".").replace(".", "," if self._has_decimal_commas else ".")

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Beside a number such as 1.85, a cell such as 1,000 is a thousand."""
        cells = [cell for row in self.rows[self.header + 1 : self.header + 20] for cell in row]
        has_points = any(re.fullmatch(r"\d+\.\d\d?", cell) for cell in cells)
        decimal = r"\d+,(\d\d?|\d{4,})" if has_points else r"\d+,\d+"
        return self.separator != "," and any(re.fullmatch(decimal, cell) for cell in cells)

    def encoded(self) -> bytes:
        """Returns the file with its changes, in its own encoding. Raises `DataError` if that cannot hold a name."""
        editor, lines, blanks = self._editor, self._lines, [""] * len(self.rows[self.header])
        changes = [editor.filling(lines[at], cells) for at, cells in self.filled.items() if at < len(lines)]
        added = [editor.row(cells, blanks, is_new=True) for at, cells in self.filled.items() if at >= len(lines)]
        return editor.changed([*changes, editor.inserting(len(editor.lines), added)] if added else changes)[0]


@contextmanager
def editing(path: disk.PathLike, may_be_new: bool = False) -> Iterator[Ledger]:
    """Opens a ledger for one process at a time, and saves any changes unless another program has saved it meanwhile."""
    with disk.rewriting(file := Path(path).expanduser().resolve()):
        yield (ledger := Ledger.read(path, may_be_new))
        if ledger.filled or not file.exists():
            disk.swap(file, ledger.saved, ledger.encoded())


def named(ledger: str, bets: pl.DataFrame, why: pl.Expr) -> list[str]:
    """A sentence for each bet of which `why` says something, with its row and its sides."""
    away = pl.when(pl.col("fault").is_not_null()).then(pl.col("away").fill_null("?")).otherwise("away")
    sides = pl.concat_str(pl.col("home").fill_null("?"), away, separator=" v ", ignore_nulls=True)
    rows = bets.select("number", sides, why=why).drop_nulls("why").rows()
    return [f"{ledger}, row {number}, {match}, {said}." for number, match, said in rows]


def _with_own_columns(cells: pl.DataFrame) -> pl.DataFrame:
    """Fill the blanks in each role of `_BY_VALUES` from any column that plays it under another header."""
    for (role, (header, pattern)), each in product(_BY_VALUES.items(), cells.get_columns()):
        said = values.text(each).str.to_lowercase()
        if re.fullmatch(header, key(each.name)) and said.count() and said.str.contains(f"^({pattern})$").all():
            for name in [cells.columns[at] for at in _places(cells.columns, role)][:1]:
                role, said = name, values.text(cells[name]).fill_null(said)
            cells = cells.with_columns(said.alias(role))
    return cells


def _separator(name: str, text: str) -> str:
    for separator in SEPARATORS:
        if any(is_ledger_header(next(csv.reader([line], delimiter=separator), [])) for line in first_lines(text)):
            return separator
    raise file_error(name, _NO_LEDGER)


def _price(written: str | None, notation: str | None) -> float | None:
    try:
        is_decimal = bool(re.fullmatch(r"\d\d?([.,]\d+)?|\d+[.,]\d+", written or ""))
        return decimal_odds(written or "", "decimal" if is_decimal else notation)
    except ArpadError:
        return None


def _places(header: list[str], role: str) -> list[int]:
    spellings = [key(each) for each in selections.HEADERS.get(role, (role,))]
    return [at for each in spellings for at, name in enumerate(without_units(header)) if key(name) == each]
