"""What a user can tell the reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from arpad.errors import DataError
from arpad.matches.calendar import DateLike, month_and_day
from arpad.matches.odds.notation import NOTATIONS

_CHOICES = {"date_order": ("dmy", "mdy", "ymd"), "venue": ("home", "neutral"), "odds_format": NOTATIONS}


@dataclass(frozen=True, kw_only=True)
class Options:
    columns: Mapping[str, str | int] = field(default_factory=dict)
    """For any of arpad's columns, its header or its position from 1."""
    aliases: Any = None
    """Other names of competitors: a mapping from old to new, or a file with those two columns."""
    exact_names: bool = False
    """Compare names as ids are, so that their case and spacing count."""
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
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise DataError.invalid(name, getattr(self, name), " or ".join(choices))
        if self.season_start is not None:
            month_and_day(self.season_start)
