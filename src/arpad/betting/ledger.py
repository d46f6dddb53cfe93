"""The ledger: a CSV file of bets, which its owner may edit. Only the cells that arpad fills in are ever changed."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from arpad import disk
from arpad.betting.settlement import DRAW_NO_BET, NORMAL_TIME, OVERTIME
from arpad.errors import ArpadError
from arpad.ledger_header import first_lines, is_ledger_header, without_units
from arpad.matches.joining.pairing import paired, schedule
from arpad.matches.listing import mirrored
from arpad.matches.names.spelling import guarded
from arpad.matches.odds.notation import decimal_odds
from arpad.matches.table import SIDES
from arpad.reading import values
from arpad.reading.formats.delimited import SEPARATORS
from arpad.reading.formats.detection import as_utf8
from arpad.reading.formats.editor import Editor
from arpad.reading.formats.sheet import Sheet, distinct, key
from arpad.reading.quotes import tables
from arpad.reading.sources.source import Source, file_error, named_errors

COLUMNS = ("date", "home", "away", "book", "market", "line", "outcome", "odds", "stake", "status", "profit", "clv")
EXTRAS = ("clv_fair", "terms", "commission", "probability", "edge")
OPEN = "open"
_NO_LEDGER = "this is no ledger, which needs the columns home, away, outcome, odds and stake."
_OWN = {name: (name,) for name in ("stake", "status", "profit", "clv", "meeting", *EXTRAS)}
_PAIR = pl.concat_list("home", "away").list.sort().list.join("\0").alias("pair")
_UNSETTLED = (OPEN, "pending", "placed", "unsettled")
_TERMS = {"1x2": NORMAL_TIME, "h2h3way": NORMAL_TIME, "moneyline": OVERTIME, "ml": OVERTIME}
_TERMS |= {"drawnobet": DRAW_NO_BET, "dnb": DRAW_NO_BET}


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

    def bets(self, date_order: str | None = None, odds_format: str | None = None) -> pl.DataFrame:
        """Each with the `number` of its row. A row that cannot be read has a `fault`."""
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
        cells = pl.DataFrame(body, dict.fromkeys(headers, pl.String), orient="row")
        file = tables.opened(Sheet.of(self.name, cells, self.header + 2), **_OWN)
        rows = tables.selections(file, date_order)
        said = {role: tables.text_of(file, role) for role in (*_OWN, "odds")}

        thousands = "." if self._has_decimal_commas else "," * (self.separator == ",")

        def number(role: str) -> pl.Series:
            bare = said[role].str.replace_all(r"[\p{Sc}%]", "").str.strip_chars()
            found = values.numbers(bare, thousands if role in ("stake", "profit") else "")
            return found / (1 + 99 * said[role].str.contains("%").cast(pl.Int64))

        terms = values.words(said["terms"])
        status = values.words(said["status"].str.normalize("NFKC").str.strip_chars(".!")).fill_null(OPEN)
        status = status.str.replace(r"^half[ _]", "half-")
        rows = tables.with_home_lines(rows, pl.col("is_named")).with_columns(
            **{role: number(role) for role in ("stake", "profit", "clv", "clv_fair", "commission", "meeting")},
            odds=pl.Series([_price(each, odds_format) for each in said["odds"]], dtype=pl.Float64),
            status=status.replace(_UNSETTLED, OPEN),
            terms=pl.coalesce(pl.lit(terms), pl.col("word").replace_strict(_TERMS, default=None)),
        )
        faults = {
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
        return rows.with_columns(fault=pl.coalesce(stake, pl.col("fault").replace(sides), *found))

    def fill(self, number: int, cells: Mapping[str, Any]) -> None:
        """Sets cells, by role, in the row with this `number`. A column that the file lacks is added on the right."""
        for role, value in cells.items():
            if value is not None and not _places(tuple(self.rows[self.header]), role):
                self._set(self.header, max(map(len, self.rows)), role)
            for place in _places(tuple(self.rows[self.header]), role)[:1]:
                self._set(number - 1, place, self._written(value))

    def add(self, bets: pl.DataFrame) -> None:
        """Adds a row at the end for each bet. The columns of `bets` are named by role."""
        for bet in bets.with_columns(guarded(pl.col(pl.String))).iter_rows(named=True):
            self.rows.append([])
            self.fill(len(self.rows), bet)

    def _set(self, at: int, place: int, text: str) -> None:
        row = self.rows[at]
        row += [""] * (place + 1 - len(row))
        if row[place] != text:
            row[place] = self.filled.setdefault(at, {})[place] = text

    def _written(self, value: Any) -> str:
        if not isinstance(value, float):
            return "" if value is None else str(value)
        return f"{value:z.6f}".rstrip("0").rstrip(".").replace(".", "," if self._has_decimal_commas else ".")

    @property
    def _has_decimal_commas(self) -> bool:
        some = self.rows[self.header + 1 : self.header + 20]
        return self.separator != "," and any(re.fullmatch(r"\d+,\d+", cell) for row in some for cell in row)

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
    rows = bets.select("number", pl.col(SIDES).fill_null("?"), why=why).drop_nulls("why").rows()
    return [f"{ledger}, row {number}, {home} v {away}, {said}." for number, home, away, said in rows]


def placed_on(bets: pl.DataFrame, ours: pl.DataFrame, aliases: Mapping[str, str]) -> pl.DataFrame:
    """Adds the `row` of each bet's match in a schedule, or else `why` not. Bets are turned to that row's sides."""
    bets, match = bets.with_columns(pl.col("date").dt.date()), ["date", "home", "away", "meeting"]
    listed = bets.select(match).drop_nulls(SIDES).unique(maintain_order=True).with_row_index("theirs")
    pairing = paired(schedule(listed), ours, aliases, once_each=False)
    undated = listed.filter(pl.col("date").is_null()).with_columns(pl.col("home", "away").replace(pairing.names))
    pairs = pairing.pairs.join(undated, on="theirs", how="anti")
    if undated.height:
        met = undated.with_columns(_PAIR).join(meetings(ours), on="pair")
        met = met.filter((pl.col("meeting") == pl.col("meeting_right")).fill_null(pl.len().over("theirs") == 1))
        pairs = pl.concat([pairs, met.select("theirs", "ours", is_swapped=pl.col("home") != pl.col("home_right"))])
    found = listed.join(pairs.rename({"ours": "row"}), on="theirs", how="left").cast({"row": pl.Int64})
    found = found.join(pairing.unsure, on="theirs", how="left").drop("theirs")
    found = found.with_columns(why=pl.when(pl.col("date").is_null()).then(pl.lit("it has no date")).otherwise("why"))
    bets = bets.join(found, on=match, how="left", nulls_equal=True, maintain_order="left")
    return mirrored(bets, pl.col("is_swapped"))


def meetings(ours: pl.DataFrame) -> pl.DataFrame:
    """Which `meeting` of its two sides each row of a schedule is. Those with results come first."""
    rows = (
        ours.with_row_index("ours").sort(pl.col("result").is_null(), maintain_order=True).select("ours", "home", _PAIR)
    )
    return rows.with_columns(meeting=pl.int_range(1, pl.len() + 1).over("pair")).sort("ours")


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


@lru_cache(64)
def _places(header: tuple[str, ...], role: str) -> list[int]:
    spellings = [key(each) for each in tables.HEADERS.get(role, (role,))]
    return [at for each in spellings for at, name in enumerate(without_units(header)) if key(name) == each]
