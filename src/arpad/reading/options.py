"""What a user can tell the reader."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

from arpad.errors import DataError
from arpad.matches.calendar import month_and_day
from arpad.options.declaration import options_in
from arpad.options.keywords import Chosen
from arpad.options.shared import Reading


class Condition(NamedTuple):
    header: str
    value: str
    is_wanted: bool


class Options(Chosen, of=Reading):
    """The reading options of one call, checked."""

    def __post_init__(self) -> None:
        named = [self.features] if isinstance(self.features, str) else self.features or ()
        object.__setattr__(self, "features", tuple(dict.fromkeys(map(str, named))))
        object.__setattr__(self, "columns", self.columns or {})
        for name, each in options_in(Reading).items():
            if each.choices and getattr(self, name) not in (None, *each.choices):
                raise DataError.invalid(name, getattr(self, name), " or ".join(each.choices))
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
