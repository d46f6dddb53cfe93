"""The table of matches."""

import dataclasses
import datetime as dt
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from arpad.engine.state import NOBODY, Array, Columns, Match
from arpad.errors import DataError, counted
from arpad.matches import races, unplayed
from arpad.matches.calendar import Calendar, DateLike, as_date
from arpad.matches.description import in_words
from arpad.matches.fields import FIELDS
from arpad.matches.fields import SIDES as SIDES
from arpad.matches.listing import Listing, is_known
from arpad.matches.sports import Sport
from arpad.matches.summary import ReadingSummary
from arpad.matches.turning import turned
from arpad.options.keywords import checked

UNKNOWN_BEFOREHAND = (
    "^(close|market)_.*$",
    "written_score",
    "retired",
    "hides_extra_time",
    *races.OUTCOMES,
    *(name for name, field in FIELDS.items() if field.is_outcome),
)
_UNLISTED = (
    *("file", "line", "season_is_given", "^doubt.*$", "round", "ahead", "tied", "showing", "^market_.*$"),
    *("last_day", "start", "utc_offset", "written_score", "retired", "hides_extra_time", "is_turned"),
)
ENGINE_GAMES = 12
TEAMMATE_SEATS = r"^(home|away)_\d+$"
HAS_NO_TEAMS = pl.all_horizontal(True, pl.col(TEAMMATE_SEATS).is_null())
KINDS: dict[type, Any] = {float: pl.Float64, bool: pl.Boolean, int: pl.Int32}
_NUMPY_KINDS = {float: np.float64, bool: np.bool_, int: np.int32}


def seat_name(side: str, seat: int) -> str:
    return f"{side}_{seat + 1}" if seat else side


def seats(frame: pl.DataFrame, side: str | None = None) -> list[str]:
    """The columns that hold competitors: `home`, `home_2`, ... and the same for `away`."""
    if side is None:
        return seats(frame, "home") + seats(frame, "away")
    found = [name for name in frame.columns if re.fullmatch(rf"{side}(_\d+)?", name)]
    return sorted(found, key=lambda name: (len(name), name))


def singles(frame: pl.DataFrame) -> pl.DataFrame:
    """Return the rows that are matches with one competitor on each side."""
    return races.without_races(frame).filter(HAS_NO_TEAMS).drop(TEAMMATE_SEATS)


def has(frame: pl.DataFrame, column: str) -> bool:
    return column in frame.columns and frame[column].null_count() < frame.height


def column_or(frame: pl.DataFrame, name: str, default: bool | float | None, kind: type[pl.DataType]) -> pl.Series:
    if name not in frame.columns:
        return pl.repeat(default, frame.height, dtype=kind, eager=True)
    return frame[name] if default is None else frame[name].fill_null(default)


def columns_of(frame: pl.DataFrame) -> Columns:
    """A coded frame as the engine reads it. Full columns are not copied."""
    width = max(len(seats(frame, side)) for side in SIDES)
    arrays = {side: _members(frame, side, width) for side in SIDES}
    for name, default in {"result": np.nan, **Match._field_defaults}.items():
        column = frame.get_column("date" if name == "day" else name, default=None)
        if name == "features":
            arrays[name] = np.empty((frame.height, 0)) if column is None else np.ascontiguousarray(column.to_numpy())
        elif column is None and name == "result":  # Kernels are compiled for a full column of results.
            arrays[name] = np.full(frame.height, default)
        elif column is None:
            arrays[name] = _repeated(_NUMPY_KINDS[type(default)](default), frame.height)
        else:
            column = column.cast(KINDS[type(default)])
            arrays[name] = (column.fill_null(default) if column.has_nulls() else column).to_numpy()
    if {"home_adjust", "away_adjust"} & set(frame.columns):
        home, away = (column_or(frame, f"{side}_adjust", 0.0, pl.Float64) for side in SIDES)
        arrays["adjust"] = (home - away).to_numpy()
    arrays["race"] = races.facts(frame)
    return Columns(**{name: read_only(array) for name, array in arrays.items()})


def _repeated(value: Any, count: int) -> Array:
    """As `np.broadcast_to` gives, in a fraction of its time."""
    return np.ndarray(count, value.dtype, value.tobytes(), strides=(0,))


def _members(frame: pl.DataFrame, side: str, width: int) -> Array:
    if width == 1:
        return (frame[side].fill_null(2**32 + NOBODY) if frame[side].has_nulls() else frame[side]).to_numpy()
    listed = frame.select(pl.col(seats(frame, side)).cast(pl.Int32).fill_null(NOBODY)).to_numpy()
    packed = np.full((frame.height, width), NOBODY, np.int32)
    packed[:, : listed.shape[1]] = np.take_along_axis(listed, np.argsort(listed == NOBODY, 1, kind="stable"), 1)
    return packed


def read_only(array: Array) -> Array:
    """So that a kernel is compiled once, whether or not Polars had to copy a column."""
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, repr=False)
class Matches:
    """Results in rating order, and the fixtures still to come. Make one with `arpad.read`.

    In both frames, competitors, seasons and contexts are places in `names`, `calendar.labels` and `contexts`.
    """

    played: pl.DataFrame
    fixtures: pl.DataFrame
    names: pl.Series
    ids: pl.Series | None
    calendar: Calendar
    contexts: list[str]
    account: ReadingSummary
    called_off: pl.DataFrame
    """The matches that were due but are not rated, such as walkovers. They are coded alike, and `left_out` says why."""
    cut_at: dt.date | None = None
    """The date from which results were forgotten, if any were asked to be."""
    exact_names: bool = False
    listing: Listing = dataclasses.field(default_factory=Listing)

    def __len__(self) -> int:
        return self.played.height

    def __repr__(self) -> str:
        return f"<Matches: {self.summary()}>"

    def has(self, column: str) -> bool:
        return has(self.played, column)

    def all_rows(self) -> pl.DataFrame:
        """Return the results, followed by the fixtures."""
        return pl.concat([self.played, self.fixtures], how="diagonal_relaxed")

    @property
    def has_races(self) -> bool:
        return races.has_races(self.played)

    def without_races(self, purpose: str) -> Self:
        """Return only the matches between two sides. If all the results are races, the error names the `purpose`."""
        if not self.has_races:
            return self
        played, fixtures = races.without_races(self.played), races.without_races(self.fixtures)
        if played.is_empty():
            races.refuse_races(self.played, purpose)
        return dataclasses.replace(self, played=played, fixtures=fixtures)

    def start_of(self, row: int) -> int:
        """The first row of the race that a row is in."""
        return row - (self.played["ahead"][int(row)] or 0) if self.has_races and row < len(self) else row

    @property
    def sport(self) -> Sport | None:
        """The sport that is stated for all the results or, failing that, by the sources of their prices."""
        priced = [file for source in self.listing.joined for file in source.files]
        stated = [file.sport for file in self.account.files if file not in priced]
        stated = stated if any(stated) else [file.sport for file in priced if file.sport]
        return stated[0] if len({sport and sport.name for sport in stated}) == 1 else None

    @property
    def has_home_side(self) -> bool:
        rows = self.played if len(self) else self.fixtures
        return "neutral" not in rows.columns or not rows["neutral"].all()

    @cached_property
    def looks_order_free(self) -> bool:
        """Votes, or an engine match: more games of chess in a day than people play."""
        if any(file.are_votes for file in self.account.files):
            return True
        days = self.played["date"].n_unique() if self.has("date") else 1
        return self.account.is_chess and 2 * len(self) >= ENGINE_GAMES * days * len(self.names)

    @property
    def last_date(self) -> dt.date | None:
        return self.played["date"][-1] if self.has("date") else None

    @property
    def scored(self) -> Array:
        """Which played matches count in a score. A race counts at its first row."""
        firsts, chosen = races.are_first(self.played), self.played.get_column("is_scored", default=None)
        return firsts if chosen is None else firsts & chosen.fill_null(False).to_numpy()

    def table(self) -> pl.DataFrame:
        """The played matches, with names."""
        return self.named(self.played).select(pl.exclude(_UNLISTED))

    def quotes(self) -> pl.DataFrame:
        """Every price on the results and the fixtures, one to a row."""
        rows = self.all_rows()
        quotes = self.listing.of(rows).sort("row", maintain_order=True)
        quotes = quotes.filter(is_known(self.cut_at, pl.col("row") < len(self)))
        quotes = quotes.filter(rows["away"].is_not_null().gather(quotes["row"]) | (quotes["outcome"] == "home"))
        sides = self.named(rows.select("^date$", *seats(rows)))[quotes["row"]]
        return sides.hstack(quotes.select("book", "market", "line", "outcome", "odds", "time", closing="is_closing"))

    def named(self, frame: pl.DataFrame) -> pl.DataFrame:
        labels = dict.fromkeys(seats(frame), self.names)
        labels |= {"season": pl.Series(self.calendar.labels, dtype=pl.String)}
        labels |= {"context": pl.Series(self.contexts, dtype=pl.String)}
        return frame.with_columns(pl.col("^competition$").cast(pl.String)).with_columns(
            labels[name].gather(frame[name]).alias(name) for name in frame.columns if name in labels
        )

    @property
    def last_days(self) -> pl.Series:
        """The latest day on which each result may have come. Its date may be only that of its event."""
        return self.played.select(pl.coalesce("^last_day$", "date")).to_series()

    def rows_before(self, date: DateLike) -> int:
        """How many of the first results are all known on the morning of a date."""
        if "date" not in self.played.columns:
            raise DataError(f"These matches have no dates, so they cannot be cut at {date}.")
        return int((self.last_days.cum_max() < as_date(date)).sum())

    def rows_known(self) -> Array:
        """For each match, `rows_before` its date. Without dates, each match is its own day."""
        if "date" not in self.played.columns:
            return np.flatnonzero(races.are_first(self.played))[races.numbers(self.played)]
        return self.last_days.cum_max().search_sorted(self.played["date"], "left").to_numpy().astype(np.int64)

    @checked
    def before(self, date: DateLike) -> Self:
        """As things stood on the morning of a date: later matches become fixtures, even those that were called off.

        A knock-out tie is dropped if it depends on one of those fixtures.
        """
        self.rows_before(date)  # Refuses matches that have no dates.
        is_later, account = (pl.coalesce("^last_day$", "date") >= as_date(date)).fill_null(False), self.account
        played = self.played.filter(~is_later)
        was_due = is_later | (pl.col("left_out") == unplayed.NEVER_PLAYED) & ~unplayed.is_stale(played)
        coming = [self.played.filter(is_later), self.fixtures, self.called_off.filter(was_due)]
        rows = unplayed.without_moved(pl.concat(coming, how="diagonal_relaxed")).drop("left_out")
        rows = pl.concat([played.clear(), rows.select(pl.exclude(UNKNOWN_BEFOREHAND))], how="diagonal_relaxed")
        fixtures = unplayed.without_undrawn(unplayed.in_blind_order(self._with_blind_sides(rows), self.names))
        if "date" in account.left_out.columns:
            account = dataclasses.replace(account, left_out=account.left_out.filter(~is_later))
        cut = dataclasses.replace(self, played=played, fixtures=fixtures, account=account, cut_at=as_date(date))
        return dataclasses.replace(cut, called_off=self.called_off.filter(~was_due))

    def _with_blind_sides(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Where the winner is listed first, sides on neutral ground go by name. `is_turned` marks those that moved."""
        if not (files := [number for number, file in enumerate(self.account.files) if file.winner_first]):
            return rows
        home, away = (pl.lit(self.names.gather(rows[side])) for side in SIDES)
        moves = rows.select((home > away) & pl.col("file").is_in(files) & pl.coalesce("^neutral$", False)).to_series()
        return turned(rows, moves).with_columns(is_turned=moves ^ pl.coalesce("^is_turned$", False))

    def with_awarded(self) -> Self:
        """Return the results as a competition counts them, with walkovers and forfeits. These have a `left_out`."""
        awarded = self.called_off.filter(pl.col("left_out").is_in(unplayed.AWARDED), pl.col("result").is_not_null())
        played = pl.concat([self.played, awarded], how="diagonal_relaxed")
        order = ["date"] if self.has("date") else ["^season$", "file", "line"]
        return dataclasses.replace(self, played=played.sort(*order, maintain_order=True)) if awarded.height else self

    def first(self, count: int) -> Self:
        forgotten = self.played[count:].select(pl.exclude(*UNKNOWN_BEFOREHAND))
        fixtures = pl.concat([forgotten, self.fixtures], how="diagonal_relaxed")
        if "date" in fixtures.columns:
            fixtures = fixtures.sort("date", maintain_order=True, nulls_last=True)
        return dataclasses.replace(self, played=self.played[:count], fixtures=fixtures)

    def in_words(self) -> list[str]:
        """Return a few sentences by which to check the reading, such as "2024-03-02: Ada beat Bix 3-1, at home."

        They give the first result and the last, the totals, and the record of the competitor who played most.
        """
        return in_words(self.named(self.played), self.account)

    def summary(self) -> str:
        """One line that accounts for every row."""
        parts = [counted(len(self), "match", "matches")]
        if self.has_races:
            entries, events = self.played["field"].count(), int((self.played["ahead"] == 0).sum())
            parts[0] = f"{counted(events, 'race')} with {entries:,} entries"
            parts[0] += f" and {counted(len(self) - entries, 'match', 'matches')}" * (entries < len(self))
        if self.has("date"):
            parts[0] += f" from {self.played['date'][0]} to {self.last_date}"
        parts.append(counted(self.played["season"][-1] + 1, "season") if self.has("season") else "no seasons")
        if self.fixtures.height:
            parts.append(counted(int(races.are_first(self.fixtures).sum()), "fixture"))
        return "; ".join(parts + self.account.summary())
