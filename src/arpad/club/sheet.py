"""One file of results that can be written back: which column says what, and where each result stands."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from arpad.club.book import ID_HEADER, Book, is_blank
from arpad.club.entry import WORDS, Entry, outcome_of, turned
from arpad.errors import DataError
from arpad.matches.names.spelling import NAME_LIMIT, tidy, unguarded
from arpad.matches.table import SIDES, seats
from arpad.reading.columns import headers
from arpad.reading.columns.mapped import OUTCOMES, VERDICTS
from arpad.reading.columns.races import MARKS, SPELLINGS, is_race_header
from arpad.reading.formats.editor import Change, Editor, unquoted
from arpad.reading.sources.source import file_error
from arpad.tables import TEAMMATES, harmless

EXAMPLES = 100
JOINER = r"(?i)(\s*[+&/;|,]\s*|\s+and\s+)"
SEAT = headers.SEAT + "(_id)?"


class ResultsSheet:
    def __init__(self, book: Book, file: int) -> None:
        self.book, self.file, self.name, self._sheet = book, file, book.sources[file].name, book.sheets(file)[0]
        if not self._sheet.separator or not Path(self.name).is_file() or self.name.lower().endswith(".gz"):
            why = "only CSV can be written back, since a workbook, PGN, JSON or an archive would lose something"
            raise file_error(self.name, f"{why}. Save the results as CSV, and use that.")
        self.text, self.headers = Editor(book.sources[file], self._sheet.separator), self._sheet.headers
        self.rows, self.find = book.rows.filter(file=file), self._sheet.find
        read = (
            [each for each in book.matches.account.files if each.name == self.name] if book.matches is not None else []
        )
        self.roles = dict(read[0].headers) if read else self._by_headers()
        self._is_newest_first = read[0].bottom_up if read else book.options.bottom_up
        parts = self.roles.get("score", "").removesuffix(" together").split(", ")
        self.sets = parts if parts[1:] and set(parts) <= set(self.headers) else []
        """The headers, where each set has a column."""
        self.file_name = Path(self.name).name
        self.id_column = self.find(ID_HEADER)
        self.has_races = "away" not in self.roles
        self.mark = next((role for role in MARKS if role in self.roles), "") if self.has_races else ""
        self.is_plain = self.roles.get("home") in self.headers and not (read and read[0].layout == "races")
        """It has a row for each match, or for each entrant of a race."""

    def _by_headers(self) -> dict[str, str]:
        chosen = {role: self.find(str(header)) for role, header in self.book.options.columns.items()}
        roles, sides = headers.find_sides(self.headers, {role: each for role, each in chosen.items() if each})
        if not is_blank(self._sheet):
            return {}
        if "away" not in roles and is_race_header(self.headers):
            found = {"home" if role == "name" else role: self.find(*SPELLINGS[role]) for role in SPELLINGS}
            return {role: header for role, header in found.items() if header}
        return headers.other_roles(self.headers, roles, sides)

    @property
    def scoring(self) -> str:
        """What a form should ask of a match: `points`, `sets` or the `winner`."""
        if self.sets or any(re.search(r"\d[-:/]\d.* \d+[-:/]\d", each) for each in self.seen("score")):
            return "sets"
        has_points = (
            self.mark not in ("place", "won") if self.has_races else self.roles.keys() & {"home_score", "score"}
        )
        return "points" if has_points else "winner"

    @cached_property
    def other_columns(self) -> list[str]:
        own = {*OUTCOMES, *MARKS, "date", "time", "draw"}
        taken = {header for role, header in self.roles.items() if role in own or re.fullmatch(SEAT, role)}
        free = (header for header in self.headers if header not in {*taken, *self.sets, self.id_column})
        return [header for header in free if not header.isdigit()]

    @cached_property
    def race_columns(self) -> set[str]:
        """Those that tell one race from another."""
        found = {*map(self.find, SPELLINGS["event"]), *map(self.roles.get, ("event", "date", "season"))}
        return {header for header in self.headers if header in found}

    @cached_property
    def examples(self) -> list[dict[str, Any]]:
        """The latest results first, as they are read and as they are `written`, by role."""
        return [row | {"written": self.by_role(row["line"])} for row in self.rows.tail(EXAMPLES).reverse().to_dicts()]

    def seen(self, role: str) -> list[str]:
        return [cell for row in self.examples if (cell := row["written"].get(role))]

    def column(self, header: str) -> pl.Series:
        return self._sheet.cells[header].cast(pl.String).str.strip_chars()

    def values(self, line: int) -> dict[str, str]:
        return dict(zip(self.headers, map(unquoted, self.text.cells(line)), strict=False))

    def by_role(self, line: int) -> dict[str, str]:
        values = self.values(line)
        written = {role: values.get(header, "") for role, header in self.roles.items()}
        return (
            written | {"score": " ".join(values.get(each, "") for each in self.sets).strip()} if self.sets else written
        )

    def lines_of(self, line: int) -> list[int]:
        """All those of the result that one belongs to."""
        if not (self.has_races and self.is_plain):
            return [line]
        at, is_same = self._sheet.lines.index_of(line) or 0, self.column(self.roles["home"]) != ""
        for column in map(self.column, self.race_columns):
            is_same &= column.eq_missing(column[at])
        return self._sheet.lines.filter(is_same).to_list()

    def entry_at(self, line: int) -> Entry:
        """As it would be entered again."""
        if not (found := self.rows.filter(line=line).to_dicts()):
            raise file_error(self.name, "there is no result here.", line)
        row, lines = found[0], self.lines_of(line)
        values, date = list(map(self.values, lines)), row.get("date")
        cells = {name: text for name, text in values[0].items() if text and name in self.other_columns}
        cells = {name: text for name, text in cells.items() if all(each.get(name) == text for each in values)}
        cells = {
            name: text for name, text in cells.items() if text == harmless(tidy(text))[:NAME_LIMIT]
        }  # Or a form would alter it.
        if self.has_races and self.is_plain:
            written = list(map(self.by_role, lines))
            sides = [name.split(TEAMMATES) for name in unguarded(pl.Series([each["home"] for each in written]))]
            return Entry(sides, "", [each.get(self.mark, "") for each in written], date, cells)
        if row["away"] is None:
            places = [str(each["place"] or "DNF") for each in found]
            return Entry([self.members(each, "home") for each in found], "", places, date, cells)
        return Entry([self.members(row, side) for side in SIDES], self._score(row), [], date, cells)

    def _score(self, row: Mapping[str, Any]) -> str:
        if None not in (totals := (row.get("home_score"), row.get("away_score"))):
            typed = self.by_role(row["line"]).get("score", "")
            for score in [typed, turned(typed)] * (" " in typed) + ["{:.12g}-{:.12g}".format(*totals)]:
                is_plain = " " not in score and (totals[0] > totals[1]) + (totals[0] >= totals[1]) == 2 * row["result"]  # type: ignore[operator]
                with suppress(DataError):
                    if is_plain or outcome_of(score)[:2] == (row["result"], totals):
                        return score
        return WORDS[row["result"]]

    def members(self, row: Mapping[str, Any], side: str) -> list[str]:
        return [self.book.names.names[row[seat]] for seat in seats(self.rows, side) if row[seat] is not None]

    def place_for(self, date: dt.date | None, without: list[int]) -> int:
        """How many lines go before a new result. It is the latest, unless its date says otherwise."""
        rows = self.rows.filter(~pl.col("line").is_in(without))
        if rows.is_empty():
            filled = [number for number, line in enumerate(self.text.lines, 1) if line.strip(" \r\n,;\t|")]
            return without[0] - 1 if without else filled[-1]
        earlier = (rows.filter(pl.col("date") <= date) if date and "date" in rows else rows)["line"]
        lines = (earlier if len(earlier) else rows["line"]).sort()
        if self._is_newest_first == bool(len(earlier)):
            return self.lines_of(lines[0])[0] - 1
        if len(earlier) == rows.height and not self.has_races:  # After any coming matches too, but before a total.
            lines = self._sheet.lines.filter(self.column(self.roles["away"]) != "")
        return self.text.stop(self.lines_of(lines[-1])[-1])

    def renaming(self, old: str, new: str, in_teams: bool) -> Iterator[Change]:
        """`new` is as it is to be written."""
        key = self.book.names.key

        def renamed(cell: str) -> str:
            for parts in ([cell], re.split(r"(\s+\+\s+)", cell), re.split(JOINER, cell))[: 3 if in_teams else 2]:
                are_old = [key(re.sub(r"^'(?=\W)", "", part)) == key(old) or key(part) == key(old) for part in parts]
                if any(are_old):
                    return "".join(new if is_old else part for part, is_old in zip(parts, are_old, strict=True))
            return cell

        named = {*VERDICTS, "won", "shootout_winner"}
        columns = [header for role, header in self.roles.items() if role in named or re.fullmatch(headers.SEAT, role)]
        changed: dict[int, dict[int, str]] = {}
        for header in set(columns) & set(self.headers) if self.is_plain else self.headers:
            column = self.column(header)
            cells = {cell: text for cell in column.drop_nulls().unique() if (text := renamed(cell)) != cell}
            for row in column.is_in(list(cells)).arg_true():
                changed.setdefault(self._sheet.lines[row], {})[self.headers.index(header)] = cells[column[row]]
        for line, values in changed.items():
            yield self.text.filling(line, values)


def sheet_for(book: Book, is_race: bool) -> ResultsSheet | None:
    """The last sheet that is of this kind. A match can go among races, as a race of two."""
    fallback = None
    for file in reversed(range(len(book.sources))):
        is_read = book.matches is not None and file in book.files
        if file == len(book.sources) - 1 or is_read or book.sheets(file)[0].cells.is_empty():
            if (sheet := ResultsSheet(book, file)).roles and sheet.has_races == is_race:
                return sheet
            fallback = fallback or (sheet if sheet.roles and not is_race else None)
    return fallback


def sheet_taking(book: Book, entry: Entry) -> ResultsSheet:
    """The sheet that a new result goes in. It is an error if there is none."""
    if (sheet := sheet_for(book, bool(entry.places))) is None:
        raise file_error(book.sources[-1].name, "it has no columns for a result of this kind.")
    return sheet
