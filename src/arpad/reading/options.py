"""What a user can tell the reader."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from arpad.errors import DataError
from arpad.matches.calendar import DateLike, month_and_day
from arpad.matches.odds.notation import NOTATIONS

_CHOICES = {
    "date_order": ("dmy", "mdy", "ymd"),
    "venue": ("home", "neutral"),
    "odds_format": NOTATIONS,
    "repeats": ("merge", "keep"),
    "pairs": ("split", "keep"),
    "winning": ("high", "low"),
}


class Condition(NamedTuple):
    header: str
    value: str
    is_wanted: bool


@dataclass(frozen=True, kw_only=True)
class Options:
    columns: Mapping[str, str | int | None] = field(default_factory=dict)
    """For any of arpad's columns, its header or its position from 1. An empty header switches it off."""
    where: str | Sequence[str] | Mapping[str, Any] | None = None
    """Which rows to keep: `HEADER=VALUE` or `HEADER!=VALUE`."""
    score_where: str | Sequence[str] | Mapping[str, Any] | None = None
    """Which rows `evaluate` and `tune` score, in the same form. All are rated."""
    by: str | None = None
    """A header whose values are kept, as the column `group`."""
    cluster: str | None = None
    """A header whose rows with one value, such as a voter, do not count as independent."""
    aliases: Any = None
    """Other names of competitors: a mapping from old to new, or a file with those two columns."""
    exact_names: bool = False
    """Compare names as ids are, so that their case and spacing count."""
    pairs: str | None = None
    """Whether to `split` a side such as `Ann & Bo` into its members, or to `keep` it."""
    result_words: str | None = None
    """How the file writes the first side's win, its loss and any draw, as in `V,D,N`."""
    repeats: str | None = None
    """Whether to `merge` rows that look like one match listed for each side or player, or to `keep` them."""
    winning: str | None = None
    """Whether the `high` or the `low` score wins a race."""
    sport: Any = None
    """The name of a sport, or a TOML file that describes one."""
    timezone: str | None = None
    """The time zone of the dates and times that give none, such as `America/New_York`."""
    date_order: str | None = None
    year: int | None = None
    """That of the first row, where the dates have none."""
    bottom_up: bool = False
    season_start: str | None = None
    venue: str | None = None
    """`home` if the first side plays at home, `neutral` if nobody does."""
    odds_format: str | None = None
    book: str | Sequence[str] | None = None
    """Whose prices are on offer, where several bookmakers are listed. Of several, the best price is taken."""
    prices: Any = None
    """Other sources, whose prices are joined onto the results and fixtures."""
    features: Sequence[str] = ()
    """Headers of what is known before each match. `rest` takes the pair `home_rest` and `away_rest`."""
    skip_bad_rows: bool = False
    as_of: DateLike | None = None

    def __post_init__(self) -> None:
        named = [self.features] if isinstance(self.features, str) else self.features or ()
        object.__setattr__(self, "features", tuple(dict.fromkeys(map(str, named))))
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise DataError.invalid(name, getattr(self, name), " or ".join(choices))
        if self.season_start is not None:
            month_and_day(self.season_start)
        if self.year is not None and self.year not in range(1000, 3000):
            raise DataError.invalid("year", self.year, "a year such as 2024")
        if self.result_words is not None:
            words = [word.strip().lower() for word in str(self.result_words).split(",")]
            if not isinstance(self.result_words, str) or not 2 <= len(words) == len(set(words) - {""}) <= 3:
                raise DataError.invalid("result_words", self.result_words, "WIN,LOSS or WIN,LOSS,DRAW")
        if self.cluster is not None:
            object.__setattr__(self, "columns", {**self.columns, "cluster": self.cluster})
        if len(self.books()) > 1 and {"close", "sharp", "all"} & set(self.books()):
            raise DataError.invalid("book", self.book, "bookmakers, or else just one of close, sharp and all")
        self.conditions()
        self.conditions("score_where")

    def books(self) -> list[str]:
        return list(dict.fromkeys([self.book] if isinstance(self.book, str) else map(str, self.book or ())))

    @property
    def shops_around(self) -> bool:
        """Then the offers are chosen among the quotes, and not as the columns are read."""
        return self.prices is not None or len(self.books()) > 1 or self.books() == ["all"]

    @property
    def sole_book(self) -> str | None:
        return None if self.shops_around else next(iter(self.books()), None)

    def conditions(self, name: str = "where") -> list[Condition]:
        if isinstance(given := getattr(self, name), Mapping):
            listed = {header: each if isinstance(each, list | tuple) else [each] for header, each in given.items()}
            return [Condition(header, str(value), True) for header in listed for value in listed[header]]
        found = []
        for each in [given] if isinstance(given, str) else given or ():
            if not (parts := re.fullmatch(r"(?s)(.+?)(!?)==?(.*)", str(each))):
                raise DataError.invalid(name, each, "HEADER=VALUE or HEADER!=VALUE")
            found.append(Condition(parts[1].strip(), parts[3].strip(), not parts[2]))
        return found

    def headers_named(self) -> list[str]:
        conditions = self.conditions() + self.conditions("score_where")
        named = [*self.columns.values(), *(each.header for each in conditions), self.by, *self.features]
        return [str(header) for header in named if header]

    def changed(self, options: Mapping[str, Any]) -> Self:
        return replace(self, **{**options, "columns": {**self.columns, **options.get("columns", {})}})
