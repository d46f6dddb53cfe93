"""A sheet with the role of each column, and what its columns say about who won."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import msgspec
import polars as pl

from arpad.matches.names.spelling import folded
from arpad.matches.sports import Sport, SportLike, sport_of, sport_of_feed
from arpad.reading import values
from arpad.reading.advice import Remedy
from arpad.reading.columns.headers import SEAT, Sides
from arpad.reading.columns.layouts import Layout
from arpad.reading.formats.sheet import EVENT_NUMBER, Sheet
from arpad.reading.options import Options
from arpad.reading.values import outcomes

VERDICTS = ("winner", "loser", "result")
OUTCOMES = {*VERDICTS, "score", "home_score", "away_score"}
_WIN_LOSS_DRAW = ("y n", "v d n", "v d e", "g p e", "s n u", "3 0 1")
"""Alone, such a word could mean anything. A column that holds just these is in French, Spanish, German, or points."""


@dataclass(frozen=True)
class MappedSheet:
    sheet: Sheet
    layout: Layout
    roles: Mapping[str, str]
    """The header behind each of arpad's columns."""
    sides: Sides
    options: Options
    spent: frozenset[str] = frozenset()
    """Headers that went into a column of arpad's making."""
    refuted: frozenset[str] = frozenset()
    """Headers whose role was switched off, or did not fit their values."""
    joiner: str | None = None
    """The pattern between teammates who share a cell."""
    guesses: tuple[Remedy, ...] = ()
    """What the outcome might be, if none was found."""
    events: tuple[str, ...] | None = None
    """If it has a row for each entrant of a race: the headers that tell the races apart."""
    shape: str = ""
    """The name of the shape that proposed this reading."""

    @property
    def unused(self) -> list[str]:
        """A publisher's other columns are known to be of no use."""
        used = {*self.roles.values(), *self.spent, EVENT_NUMBER}
        return [] if self.layout.roles else [header for header in self.sheet.headers if header not in used]

    @property
    def free(self) -> list[str]:
        return [each for each in self.unused if each not in self.refuted and self.sheet.sample[each].count()]

    @cached_property
    def sport(self) -> Sport | None:
        """The sport that the user states, or else the one that the layout or a feed's own key does."""
        sport = sport_in(self.sheet, self.options.sport or self.layout.sport)
        # A publisher marks its match tie-breaks, so its 10-8 is a long set.
        return msgspec.structs.replace(sport, match_tie_break=None) if sport and self.layout.roles else sport

    @property
    def winning(self) -> str | None:
        """Whether the `high` or the `low` score wins a race, if that is stated. A sport says nothing of times."""
        return self.options.winning or (self.sport.winning if self.sport and "finish_time" not in self.roles else None)

    def is_chosen(self, role: str) -> bool:
        return role in self.options.columns

    def sample(self, role: str) -> pl.Series:
        return self.sheet.sample[self.roles[role]]

    def playing(self, *notes: str, **roles: str) -> Self:
        return replace(self, sheet=self.sheet.adding(*notes) if notes else self.sheet, roles={**self.roles, **roles})

    def making(self, role: str, parts: list[str], column: Any, header: str | None = None) -> Self:
        """Return the sheet with a role played by a new column, which is made from the columns `parts`."""
        header = header or ", ".join(parts) + " together"
        made = replace(self, sheet=self.sheet.adding(**{header: column}), spent=self.spent | set(parts))
        return made.playing(**{role: header})

    def without(self, *roles: str) -> Self:
        kept = {role: header for role, header in self.roles.items() if role not in roles}
        return replace(self, roles=kept, refuted=self.refuted | {self.roles.get(role, "") for role in roles})

    def by_score(self, table: pl.DataFrame) -> pl.Series:
        """Return the result that the scores in each row give. It is null for a row that has none."""
        if self.roles.keys() >= {"home_score", "away_score"}:
            home, away = (values.numbers(table[self.roles[role]]) for role in ("home_score", "away_score"))
            return ((home - away).sign() + 1) / 2
        if "score" in self.roles:
            return outcomes.scores(table[self.roles["score"]])["result"]
        return pl.Series(dtype=pl.Float64).clear(table.height)

    @property
    def may_score_the_winner_first(self) -> bool:
        """Whether the first side never has the lower score, as when people write 3-1 for a loss too."""
        if "score" not in self.roles or self.sides.winner_first:
            return False
        return len(results := self.by_score(self.sheet.sample).drop_nulls()) > 1 and not (results == 0).any()

    def named_side(self, table: pl.DataFrame, header: str) -> pl.Series:
        """1 where a column names the home side, one of its members or its id, and 0 for the away side."""
        name = values.per_value(table[header], folded)
        sides = [
            (values.per_value(table[other], folded), float(role.startswith("home")))
            for role, other in self.roles.items()
            if re.fullmatch(rf"{SEAT}(_id)?", role)
        ]
        found = pl.select(pl.coalesce(pl.when(name == side).then(result) for side, result in sides)).to_series()
        if found.null_count() > name.null_count():  # As in "Ann won by 3 runs", or a pair in another order.
            first = rf"{self.joiner or ' [+&/] '}.*|\s+(won|wins?)\b.*"
            member = values.per_value(name, lambda each: each.str.replace(first, ""))
            split = [(values.members(side, self.joiner) if self.joiner else side, result) for side, result in sides]
            within = (pl.when(pl.concat_list(side).list.contains(member)).then(result) for side, result in split)
            found = found.fill_null(pl.select(pl.when(member.is_not_null()).then(pl.coalesce(within))).to_series())
        return found

    def verdicts(self, table: pl.DataFrame, role: str, header: str) -> pl.Series:
        """The result that a column of words, signs or names gives, if it is the `result`, `winner` or `loser`."""
        parsed = outcomes.results(table[header], self._meanings(role, table[header]))
        if role != "result" or parsed.null_count() > table[header].null_count():
            parsed = self.named_side(table, header).fill_null(parsed)
        return 1 - parsed if role == "loser" else parsed

    def _meanings(self, role: str, column: pl.Series) -> dict[str, float]:
        meanings, said = dict(outcomes.MEANINGS), outcomes.vocabulary(column)
        is_one_x_two = "x" in said and bool(said & {"1", "2"})  # Even if a side is called X.
        for side, words in () if self.sides.winner_first or is_one_x_two else self.sides.spellings():
            # W is a win, and so L is a loss unless the column names the winner. The 2 is settled below.
            names = [word for word in words if word not in ("w", "2", "v") and (word, role) != ("l", "result")]
            meanings |= {name + end: float(side == "home") for name in names for end in ("", "win", "wins", "won")}
        if role == "result" and (known := [each for each in map(str.split, _WIN_LOSS_DRAW) if set(each) == said]):
            meanings |= dict(zip(known[0], (1.0, 0.0, 0.5), strict=False))
        elif self.roles.get("result") == column.name and _are_margins(said):
            meanings |= {each: (int(each) > 0) + (int(each) == 0) / 2 for each in said}
        elif "-1" in said:
            meanings |= {"-1": 0.0, "0": 0.5}
        elif "2" in said and (role != "result" or ("2" in self.sides.second.split() and not said & {"0", "0.5"})):
            meanings |= {"2": 0.0, "0": 0.5}
        elif role != "result":
            del meanings["0"]  # A draw to some, and the first or the second side to others.
        return meanings | outcomes.stated(self.options.result_words)


def _are_margins(said: set[str]) -> bool:
    return len(said) > 3 and all(re.fullmatch(r"-?\d+", each) for each in said) and min(map(int, said)) < 0


def sport_in(sheet: Sheet, stated: SportLike | None) -> Sport | None:
    """Return the `stated` sport or, without one, the sport that a feed's column `sport_key` names."""
    keys = None if stated else sheet.find("sport_key")
    return sport_of_feed(values.text(sheet.cells[keys]).unique()) if keys else sport_of(stated)
