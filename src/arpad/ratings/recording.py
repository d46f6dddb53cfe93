"""One result at a time, with the same numbers as a full replay."""

import logging
import threading
from collections.abc import Callable, Sequence
from math import nan
from typing import Any, ClassVar

import numpy as np
import polars as pl

from arpad.engine.replay import replay_one
from arpad.engine.state import NO_CONTEXT, UNDATED, Match
from arpad.errors import DataError
from arpad.matches.calendar import SEASON_SLACK, DateLike, date_of, day_of
from arpad.matches.names import NAME_LIMIT, fold
from arpad.matches.odds.notation import decimal_odds
from arpad.matches.quotes import OUTCOMES, with_latest_prices
from arpad.matches.stages import KNOCKOUT, stage_of
from arpad.matches.table import BEST_OF_LIMIT, KINDS, SCORE_LIMIT, SIDES, WEIGHT_LIMIT, seat_name, within
from arpad.models.fitting.fit import Fit
from arpad.ratings.terms import Side, check_sides, members, yes_or_no

logger = logging.getLogger("arpad")

_RESULTS: dict[object, float] = {1: 1.0, 0.5: 0.5, 0: 0.0, "win": 1.0, "draw": 0.5, "loss": 0.0}
_RESULTS |= {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0, "H": 1.0, "D": 0.5, "A": 0.0}
_UNSAID = (nan, nan, nan, nan, 0)


class Recorder:
    lock: ClassVar = threading.RLock()
    """Lets a service call in from several threads. It is shared so that ratings can still be copied."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self._recorded: list[tuple[Any, ...]] = []
        self._rule = fit.model.rule()
        self._singles: Callable[..., tuple[float, float]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_singles": None}

    def record(
        self,
        home: Side,
        away: Side,
        home_score: float | None = None,
        away_score: float | None = None,
        *,
        result: float | str | None = None,
        date: DateLike | None = None,
        neutral: bool | None = None,
        weight: float = 1.0,
        season: object = None,
        context: str | None = None,
        best_of: int | None = None,
        odds: Sequence[float] | None = None,
        spread: float | None = None,
        competition: str | None = None,
        stage: str | None = None,
        shootout_winner: str | None = None,
    ) -> dict[str, float]:
        """Add one result, by its scores or by `result` for the home side. Returns each competitor's change.

        A side is a name, or a list of teammates. Newcomers are created. Bad input changes nothing. `odds` (home,
        draw if there is one, away) and the home `spread` are the last before the match. `competition`, `stage` and
        `shootout_winner` are for football's rulebooks.
        """
        if home_score is None and away_score is None:
            first = second = nan
        else:
            first, second = (
                within(home_score, "home_score", SCORE_LIMIT),
                within(away_score, "away_score", SCORE_LIMIT),
            )
            if result is None:
                result = 1 if first > second else 0 if first < second else 0.5
        outcome = _RESULTS.get(result)
        if outcome is None:
            raise DataError(f"result is {result!r}. Give both scores, or a result of 1, 0.5 or 0.")
        if weight != 1.0:
            weight = within(weight, "weight", WEIGHT_LIMIT)
        if neutral is not None:
            neutral = yes_or_no(neutral, "neutral")
        extras = _UNSAID if best_of is None and odds is None and spread is None else _extras(best_of, odds, spread)
        fit = self.fit
        if fit.model.classified_by:
            shootout = _shootout(shootout_winner, home, away)
            known_stage = KNOCKOUT if stage is None and shootout_winner else stage_of(stage)
            importance, category = fit.model.classify(competition=competition, stage=known_stage, context=context)
            weight, extras = weight * importance, (*extras[:-2], shootout, category)
        with self.lock:
            day = fit.day if date is None else self._day(date)
            met = fit.competitors.met
            if type(home) is str and type(away) is str and home in met and away in met:
                one, other = met[home], met[away]
                if one[0] == other[0]:
                    raise DataError(f"{one[1]!r} cannot play itself.")
                sides = None
            else:
                sides = self._admit(home, away)
                if len(sides[0]) == len(sides[1]) == 1:
                    (one,), (other,), sides = sides[0], sides[1], None
            calendar = fit.calendar
            if season is not None:
                fit.season = calendar.enter(str(season), day, fit.season)
            elif date is not None and (calendar.labels or calendar.season_start):
                self._follow_seasons(day)
            fit.day = day
            if best_of is not None:
                fit.has_lengths = True
            venue = not fit.has_home_side if neutral is None else neutral
            place = NO_CONTEXT if context is None else self._context(context)
            terms = (outcome, first, second, venue, float(weight), day, fit.season, place) + extras  # noqa: RUF005 (quicker)
            if sides is not None:
                return self._play_teams(sides, terms)
            match: Any = ((one[0],), (other[0],), *terms)
            if self._singles is None:
                self._singles = replay_one.compiled_for(self._rule, fit.state, Match(*match))
            changes = self._singles(self._rule, fit.state, match)
            self._recorded.append(match)
        return {one[1]: changes[0], other[1]: changes[1]}

    def recorded_rows(self) -> pl.DataFrame:
        """The recorded results, coded as `Matches` are."""
        fields = dict(zip(Match._fields, zip(*self._recorded, strict=True), strict=False))
        rows: dict[str, Any] = {}
        for side in SIDES:
            teams = fields.get(side, ())
            for seat in range(max(map(len, teams), default=1)):
                codes = [int(team[seat]) if seat < len(team) else None for team in teams]
                rows[seat_name(side, seat)] = pl.Series(codes, dtype=pl.UInt32)
        for name, default in {"result": nan, **Match._field_defaults}.items():
            rows[name] = pl.Series(fields.get(name, ()), dtype=KINDS[type(default)])
        return (
            pl.DataFrame(rows)
            .fill_nan(None)
            .with_columns(
                pl.col("context").replace(NO_CONTEXT, None), date=pl.col("day").replace(UNDATED, None).cast(pl.Date)
            )
        )

    def _play_teams(self, sides: list[list[tuple[int, str]]], terms: tuple[Any, ...]) -> dict[str, float]:
        home, away = (np.array([code for code, _ in side], np.int32) for side in sides)
        match = Match(home, away, *terms)  # type: ignore[arg-type]
        replay_one(self._rule, self.fit.state, match)
        self._recorded.append(match)
        changes = self.fit.state.careers["change"]
        return {name: float(changes[code]) for side in sides for code, name in side}

    def _follow_seasons(self, day: int) -> None:
        fit, calendar = self.fit, self.fit.calendar
        fit.season = calendar.season_of_result(day, fit.season)
        may_be_new = day - fit.day > SEASON_SLACK and calendar.season_start is None
        if may_be_new and calendar.season_on(day, fit.season, fit.day) > fit.season:
            current = calendar.labels[fit.season]
            logger.warning(f"{date_of(day)} is counted in season {current}. To begin a new one, record with season=.")

    def _day(self, date: DateLike) -> int:
        day = day_of(date)
        if day < self.fit.day:
            raise DataError(
                f"{date_of(day)} is before the latest result, of {date_of(self.fit.day)}. "
                "To add an earlier match, put it in the results and rate them again."
            )
        return day

    def _admit(self, home: Side, away: Side) -> list[list[tuple[int, str]]]:
        """Each side's codes and names. Newcomers are created only when all the names are sound."""
        competitors = self.fit.competitors
        sides = members(home), members(away)
        identities = {competitors.find(name) or _new_key(name) for side in sides for name in side}
        check_sides(self.fit, home, away, len(identities))
        admitted = [[competitors.find(name) or competitors.add(name) for name in side] for side in sides]
        self.fit.make_room(len(competitors))
        return admitted

    def _context(self, name: str) -> int:
        fit = self.fit
        found = fit.contexts.find(name)
        if found is None and fold(str(name)):
            found = fit.contexts.add(name)
            fit.make_room(len(fit.competitors))
        return NO_CONTEXT if found is None else found[0]


def _extras(best_of: int | None, odds: Sequence[float] | None, spread: float | None) -> tuple[float, ...]:
    """The fields of a `Match` that follow its context."""
    view = None
    if odds is not None:
        if np.ndim(odds) != 1 or len(odds) not in (2, 3):
            raise DataError(f"odds is {odds!r}. Give the prices of home and away, with any draw between them.")
        outcomes = OUTCOMES if len(odds) == 3 else SIDES
        prices = {f"close_{outcome}": decimal_odds(price) for outcome, price in zip(outcomes, odds, strict=True)}
        view = with_latest_prices(pl.DataFrame(prices))["market_odds"].item()
    return (
        nan if best_of is None else within(best_of, "best_of", BEST_OF_LIMIT, 1),
        nan if view is None else view,
        nan if spread is None else -within(spread, "spread", SCORE_LIMIT, -SCORE_LIMIT),
        *_UNSAID[-2:],
    )


def _shootout(winner: str | None, home: Side, away: Side) -> float:
    if winner not in (None, home, away):
        raise DataError(f"shootout_winner is {winner!r}, which is neither side.")
    return nan if winner is None else float(winner == home)


def _new_key(name: object) -> str:
    key = fold(str(name))
    if not isinstance(name, str | int | np.integer) or not 0 < len(key) <= NAME_LIMIT:
        raise DataError(f"{str(name)[:40]!r} is not a name of 1 to {NAME_LIMIT} characters.")
    return key
