"""One result at a time, with the same numbers as a full replay."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import nan
from typing import Any, ClassVar, Unpack

import numpy as np
import polars as pl

from arpad.engine.compiler import Kernel
from arpad.engine.replay import SHORT, UNSAID, replay_one, replay_short
from arpad.engine.state import NO_CONTEXT, UNDATED, Match, State
from arpad.errors import DataError, ModelError, option
from arpad.matches.calendar import date_of, is_far_ahead
from arpad.matches.names.spelling import NAME_LIMIT, fold
from arpad.matches.table import SIDES, Matches, seat_name, seats
from arpad.models.fitting.abilities import OrderFree
from arpad.models.fitting.fit import Fit
from arpad.options.keywords import documented
from arpad.ratings.details import (
    Played,
    Side,
    check_sides,
    details_of,
    feature_row,
    fields_of,
    members,
    row_of,
    value_of,
)
from arpad.ratings.fixtures import still_to_play
from arpad.ratings.live.journal import KEPT, KEPT_IDS, Journal
from arpad.ratings.usual import Usual

logger = logging.getLogger("arpad")

_RESULTS: dict[object, float] = {1: 1.0, 0.5: 0.5, 0: 0.0}
_KEYWORDS = ("home_score", "away_score", "result", "id", "shootout_winner")
RETRIED = "1 result was not added, because the ratings hold it already under the id {!r}."
FEW_ACCOUNTS = 2_000
"""Among more exact names than this, a near one is to be expected, and is not looked for."""


class Recorder:
    lock: ClassVar = threading.RLock()
    """Lets a service call in from several threads. It is shared so that ratings can still be copied."""
    _state: State | None = None

    def __init__(self, fit: Fit, journal: Journal, read: Matches | None, keep_history: bool) -> None:
        self.fit, self._journal, self._keeps_history, self._rule = fit, journal, keep_history, fit.model.rule()
        # The journal learns of what was read and recorded only when it is asked something, which most never do.
        self._read, self._recorded, self._count = read, deque[Any](maxlen=None if keep_history else KEPT), 0
        self._added: pl.DataFrame | None = _no_rows()
        """The results since the ratings were made or loaded, while they are kept."""
        self._usual = Usual(read)
        self._compiled: dict[object, Callable[..., tuple[float, float]]] = {}
        """The machine code for each form of match. It is bound to `_state`."""
        self._last: tuple[Any, Any, Any] = (None, None, None)
        """The details, the row and the fields of the last result. The next one often has the same."""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_compiled": {}, "_state": None}

    @documented
    def record(
        self,
        home: Side,
        away: Side,
        home_score: Any = None,
        away_score: Any = None,
        *,
        result: Any = None,
        id: object = None,
        **details: Unpack[Played],
    ) -> dict[str, float]:
        """Add one result, by its scores or by `result` for the home side. Returns each competitor's change.

        A side is a name, or teammates as a list or as "Ann + Bo". Newcomers are created. Bad input changes nothing,
        and nor does a second call with one `id`. Values are read as the cells of a file are.
        """
        outcome, first, second = _RESULTS.get(result) if type(result) is int else None, nan, nan
        if outcome is None or home_score is not None or away_score is not None:
            try:
                outcome, first, second = _outcome(result, home_score, away_score)
            except DataError:
                self._checked(details, home, away)  # The outcome may be there, under a misspelt name.
                raise
        with self.lock:
            fit = self.fit
            if id is not None and (earlier := self._retried(str(id), home, away, (outcome, first, second))) is not None:
                return earlier
            if first == first and (abs(first) > self._usual.score or abs(second) > self._usual.score):
                self._usual.check_score(fit, max(abs(first), abs(second)))
            said: Any = self._checked(details, home, away) if details else details
            met = fit.competitors.met
            if type(home) is str and type(away) is str and home in met and away in met and met[home] != met[away]:
                one, other, teams = met[home], met[away], None
            else:
                teams = self._admit(home, away)
                (one, *_), (other, *_) = teams
            _, row, fields = self._last if said == self._last[0] else self._enter(said, one[0], other[0])
            if fit.state is not self._state:
                self._state, self._compiled = fit.state, {}
            if teams is None or len(teams[0]) + len(teams[1]) == 2:
                match: Any = ((one[0],), (other[0],), outcome, first, second) + fields  # noqa: RUF005 (quicker)
                if len(match) > SHORT:
                    match = tuple.__new__(Match, match)  # This is quicker than `Match._make`.
                    moved = (self._compiled.get("long") or self._bind("long", replay_one, match))(match)
                else:
                    moved = (self._compiled.get("short") or self._bind("short", replay_short, match))(match)
                changes = {one[1]: moved[0], other[1]: moved[1]}
            else:
                match = (*(np.array([code for code, _ in side], np.int32) for side in teams), outcome, first, second)
                whole, sizes = Match(*match, *fields), tuple(map(len, teams))
                (self._compiled.get(sizes) or self._bind(sizes, replay_one, whole))(whole)
                changes = {name: float(fit.state.careers["change"][code]) for side in teams for code, name in side}
            self._recorded.append((match, row, id))
            self._count += 1
            if first == first:
                fit.tally.add_one((outcome, first, second, row["best_of"]))
            if id is not None:
                self._journal.remember(str(id), _described(*match[:5]), dict(changes), len(fit.competitors))
        return changes

    def _bind(self, form: object, kernel: Kernel[..., Any], match: Any) -> Callable[..., tuple[float, float]]:
        """Keeps a kernel's code for matches of this `form`, so that the rule and the state are checked only once."""
        self._compiled[form] = kernel.compiled_for(self._rule, self._state, match, fixed=2)
        return self._compiled[form]

    def refuse_if_order_free(self) -> None:
        if isinstance(self.fit.model, OrderFree):
            raise ModelError(
                f"{self.fit.model.label} rates all the games at once, so no one game has a change of its own, "
                "or can be added alone. Rate all the results again; or for ratings over time, use history with "
                f"{option('smooth', True)}."
            )

    def journal(self) -> Journal:
        """Brought up to date."""
        if self._read is not None:
            self._journal.add(self._read.played)
            self._remember_ids(self._read.played)
            self._read = None
        if self._recorded:
            ids = [None if id is None else str(id) for *_, id in self._recorded]
            self._note(_as_rows(self._recorded), self._count - len(self._recorded), ids)
            self._recorded.clear()
            self._count = 0
        return self._journal

    def added(self) -> pl.DataFrame | None:
        if self._recorded:
            self.journal()
        return self._added

    def _note(self, rows: pl.DataFrame, unseen: int = 0, ids: Sequence[str | None] | None = None) -> None:
        """Of results that the fit has just learned."""
        fit, self._last = self.fit, (None, None, None)
        self._journal.add(rows, unseen, ids)
        self._remember_ids(rows)
        fit.fixtures = None if unseen or fit.fixtures is None else still_to_play(fit.fixtures, rows)
        if self._added is None or unseen or (self._added.height + rows.height > KEPT and not self._keeps_history):
            self._added = None
        else:
            self._added = pl.concat([self._added, rows], how="diagonal_relaxed")

    def _remember_ids(self, rows: pl.DataFrame) -> None:
        for id, result in described(rows.drop_nulls("id").tail(KEPT_IDS)) if "id" in rows.columns else ():
            self._journal.remember(id, result, {}, len(self.fit.competitors))

    def _retried(self, id: str, home: Side, away: Side, outcome: tuple[float, ...]) -> dict[str, float] | None:
        """The changes that were made the first time."""
        if (earlier := (self._journal if self._read is None else self.journal()).ids.get(id)) is None:
            return None
        find = self.fit.competitors.find
        codes = ([(find(name) or (-1,))[0] for name in members(self.fit, side)] for side in (home, away))
        if earlier[0] != _described(*codes, *outcome):
            raise DataError(
                f"The id {id!r} has been recorded, with other sides or another result.", option="id", value=id
            )
        logger.warning(RETRIED.format(id))
        return dict(earlier[1])

    def _checked(self, details: Any, home: Side, away: Side) -> dict[str, Any]:
        winner, said = details.pop("shootout_winner", None), details_of(details, _KEYWORDS)
        if winner is not None and value_of("context", winner):
            named, *sides = (
                set(map(self.fit.competitors.key, members(self.fit, each))) for each in (winner, home, away)
            )
            if not any(named <= side for side in sides):
                raise DataError.invalid("shootout_winner", winner, "one of the sides")
            said["shootout"] = float(named <= sides[0])
        if "features" in details and (features := feature_row(self.fit, said, 0, 0)) is not None:
            self.fit.terms.given(features)
        if "date" in said and said["date"] != self.fit.day:
            check_next_day(self.fit, said["date"])
        if "weight" in said:
            self._usual.check_weight(said["weight"])
        return said

    def _enter(self, said: dict[str, Any], home: int, away: int) -> tuple[Any, Any, Any]:
        """Moves the fit on to a result's day and season."""
        self.refuse_if_order_free()
        fit, row = self.fit, row_of(self.fit, said)
        if (features := feature_row(fit, said, home, away)) is None:
            fields, rest = fields_of(fit, said, row), -len(UNSAID)
            self._last = said, row, fields[:rest] if fields[-1] is UNSAID[-1] and fields[rest:] == UNSAID else fields
        else:
            fit.terms.admit(features)
            fit.make_room(len(fit.competitors))
            self._last = None, row, fields_of(fit, said, row, features)
            fit.terms.remember(features)
        if row["context"] == len(fit.contexts):
            fit.contexts.add(said["context"])
            fit.make_room(len(fit.competitors))
        fit.day, fit.season = row["day"], fit.calendar.enter(said.get("season"), row["day"], fit.season, fit.day)
        fit.has_lengths |= "best_of" in said
        fit.has_home_side |= not row["neutral"]
        return self._last

    def _admit(self, home: Side, away: Side) -> list[list[tuple[int, str]]]:
        """Each side's codes and names. Newcomers are created only when all the names are sound."""
        self.refuse_if_order_free()
        find, sides = self.fit.competitors.find, (members(self.fit, home), members(self.fit, away))
        for name in (*sides[0], *sides[1]):
            check_name(name)
        check_sides(self.fit, *sides)
        return [[find(name) or self._create(name) for name in side] for side in sides]

    def _create(self, name: object) -> tuple[int, str]:
        competitors = self.fit.competitors
        if not (competitors.exact and len(competitors) > FEW_ACCOUNTS) and (near := competitors.near(str(name))):
            logger.warning(f"{name!r} is a new competitor, though {near!r} is known.")
        self.fit.make_room(len(competitors) + 1)
        return competitors.add(name)


def check_name(name: object) -> None:
    if not isinstance(name, str | int | np.integer) or not 0 < len(fold(str(name))) <= NAME_LIMIT:
        raise DataError(f"{str(name)[:40]!r} is not a name of 1 to {NAME_LIMIT} characters.", value=name)


def check_next_day(fit: Fit, day: int) -> None:
    if day < fit.day:
        why = f"before the latest result, of {date_of(fit.day)}. To add it, put it in the results and rate them again"
    elif day > fit.day + 366 and is_far_ahead(day, fit.day):
        why = "over a year past both today and the latest result. Correct its year"
    else:
        return
    raise DataError(f"{date_of(day)} is {why}.", option="date", value=date_of(day))


def _outcome(result: Any, home_score: Any, away_score: Any) -> tuple[float, float, float]:
    first, second = value_of("home_score", home_score), value_of("away_score", away_score)
    outcome = None if result is None else value_of("result", result)
    if outcome is None and first is not None and second is not None:
        outcome = 1.0 if first > second else 0.0 if first < second else 0.5
    if outcome is None or outcome not in _RESULTS or (first is None) != (second is None):
        raise DataError("Give both scores, or a result such as 1, 0.5, 0, 'W' or '1-0'.", option="result", value=result)
    return (outcome, nan, nan) if first is None else (outcome, first, second)


def described(rows: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Gives each row's id, with the text by which the journal remembers its sides and its outcome."""
    sides = [seats(rows, side) for side in SIDES]
    for row in rows.iter_rows(named=True):
        home, away = ([row[seat] for seat in side if row[seat] is not None] for side in sides)
        yield row["id"], _described(home, away, *_outcome(row["result"], row.get("home_score"), row.get("away_score")))


def _described(*match: Any) -> str:
    """The two sides' codes, the result and the scores."""
    return " ".join([*("+".join(map(str, sorted(side))) for side in match[:2]), *(f"{each:g}" for each in match[2:])])


@cache
def _no_rows() -> pl.DataFrame:
    return _as_rows(())


def _as_rows(recorded: Sequence[tuple[Any, dict[str, Any], object]]) -> pl.DataFrame:
    """Coded as `Matches` are."""
    kinds: dict[str, Any] = dict.fromkeys(SIDES, pl.UInt32) | {
        "result": pl.Float64,
        "day": pl.Int32,
        "context": pl.Int32,
    }
    rows = [
        {**row, "features": None, **dict(zip(Match._fields[2:5], match[2:], strict=False))}
        | {
            seat_name(side, seat): int(code)
            for side, team in zip(SIDES, match, strict=False)
            for seat, code in enumerate(team)
        }
        for match, row, _ in recorded
    ]
    frame = pl.DataFrame(rows, infer_schema_length=None) if rows else pl.DataFrame(schema=kinds)
    return (
        frame.fill_nan(None)
        .with_columns(
            pl.col(seats(frame)).cast(pl.UInt32),
            pl.col("context").replace(NO_CONTEXT, None).cast(pl.Int32),
            pl.col("^season$").cast(pl.Int32),
            date=pl.col("day").replace(UNDATED, None).cast(pl.Date),
        )
        .drop("day", "category", "features", "adjust", strict=False)
    )
