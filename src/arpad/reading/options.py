"""What a user can tell the reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from arpad.errors import DataError
from arpad.matches.calendar import DateLike, month_and_day
from arpad.matches.odds.notation import NOTATIONS

DATE_ORDERS = ("dmy", "mdy", "ymd")
VENUES = ("home", "neutral")


@dataclass(frozen=True, kw_only=True)
class Options:
    columns: Mapping[str, str | int] = field(default_factory=dict)
    """For any of arpad's columns, its header or its position from 1."""
    aliases: Any = None
    """Other names of competitors: a mapping from old to new, or a file with those two columns."""
    date_order: str | None = None
    season_start: str | None = None
    venue: str | None = None
    """`home` if the first side plays at home, `neutral` if nobody does."""
    odds_format: str | None = None
    book: str | None = None
    """Whose prices are on offer, where a file lists several bookmakers."""
    skip_bad_rows: bool = False
    as_of: DateLike | None = None

    def __post_init__(self) -> None:
        for name, choices in (("date_order", DATE_ORDERS), ("venue", VENUES), ("odds_format", NOTATIONS)):
            if getattr(self, name) not in (None, *choices):
                option = "--" + name.replace("_", "-")
                raise DataError(f"{option} is {getattr(self, name)!r}; it must be {' or '.join(choices)}.")
        if self.season_start is not None:
            month_and_day(self.season_start)
