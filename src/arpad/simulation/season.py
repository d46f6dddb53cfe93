"""The rest of a league season."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import ArpadError, counted, option
from arpad.matches.quotes import column
from arpad.matches.table import SIDES, columns_of
from arpad.models.fitting.fit import Fit
from arpad.ratings.ratings import Ratings
from arpad.simulation.kernels import MARGINS, League, Noise, play_seasons
from arpad.simulation.runs import Runner, noise_of, sharpened_odds
from arpad.simulation.schedule import Schedule

MOST_PATTERNS = 48
"""Beyond so many fixtures, those with about the same expected margin share their scorelines."""


@dataclass(frozen=True, kw_only=True)
class LeagueRules:
    win: float | None = None
    draw: float | None = None
    """By default 3 and 1, or in chess 1 and a half. With only `win` given, a draw is worth 1 or, if less, half."""
    top: int | None = None
    bottom: int | None = None
    round_robin: bool = False
    """Adds whatever a double round robin still lacks."""

    def points(self, usual: float) -> tuple[float, float]:
        """The points for a win and a draw."""
        win = usual if self.win is None else self.win
        draw = min(1, round(win / 2, 2)) if self.draw is None else self.draw
        if not (0 <= draw <= win <= 100 and win) or any(round(each, 2) != each for each in (win, draw)):
            limits = f"{option('win')} must be above 0 and at most 100, and {option('draw')} from 0 to that"
            raise ArpadError(f"{limits}, both in hundredths.")
        return float(win), float(draw)


def simulate_season(
    ratings: Ratings, schedule: Schedule, rules: LeagueRules, runner: Runner
) -> tuple[pl.DataFrame, str]:
    """A row for each side, and a line on what was played out."""
    fit = ratings.fit
    names, codes, fixtures = fit.competitors.names, schedule.codes, schedule.fixtures
    win, draw = rules.points(ratings.model.points_for_win or (1 if schedule.matches.account.is_chess else 3))
    for name, count in (("top", rules.top), ("bottom", rules.bottom)):
        if count is not None and not 1 <= count <= len(codes):
            raise ArpadError.invalid(name, count, f"from 1 to the {len(codes)} sides of the season")
    place = np.zeros(len(names), np.uint32)
    place[codes.to_numpy()] = np.arange(len(codes))
    sides = place[fixtures.select(SIDES).to_numpy()].copy(order="C")
    midway = max(int(np.median(columns_of(fixtures).day)), fit.day)
    when = {"day": midway, "season": schedule.season}
    noise, deviation = noise_of(fit, [[code] for code in codes], when, runner.fixed)
    forecasts = fit.forecast(fixtures)
    chances = forecasts.select("p_home", 1 - pl.col("p_away")).to_numpy()
    odds = sharpened_odds(chances, deviation[sides[:, :1]], deviation[sides[:, 1:]]).copy(order="C")
    table, games = _table_so_far(schedule.played, place, len(codes), win, draw)
    step = float(np.gcd(round(100 * win), round(100 * draw)) / 100)
    league = League(sides, odds, *_coming_margins(fit, fixtures, forecasts), table, win, draw, step)
    places, gains = runner.totals(_play, (league, noise, runner.seed), len(sides) + len(codes) ** 2 // 8)
    result = _summary(names.gather(codes), games, table[:, 0], places / runner.runs, gains / runner.runs, step, rules)
    totals = games + np.bincount(sides.ravel(), minlength=len(codes))
    each = " to ".join(map(str, sorted({totals.min(), totals.max()})))
    scoring = f"{win:g} for a win and {draw:g} for a draw"
    return result, f"{counted(fixtures.height, 'fixture')}, to make {each} matches a side, with {scoring}"


def _play(job: tuple[League, Noise, int], runs: range) -> tuple[Array, Array]:
    league, noise, seed = job
    count, most = len(league.table), np.bincount(league.sides.ravel()).max() * league.win
    places, gains = np.zeros((count, count), np.int64), np.zeros((count, int(most / league.bin_width) + 2), np.int64)
    play_seasons(league, noise, seed, runs.start, runs.stop, np.empty((3, count)), places, gains)
    return places, gains


def _table_so_far(played: pl.DataFrame, place: Array, count: int, win: float, draw: float) -> tuple[Array, Array]:
    sides = place[np.concatenate([played[side].to_numpy() for side in SIDES])]
    result, margin = column(played, "result"), np.nan_to_num(_margins(played))
    results = np.concatenate([result, 1 - result])
    points = win * (results == 1) + draw * (results == 0.5)
    totals = [np.bincount(sides, each, count).astype(float) for each in (points, np.concatenate([margin, -margin]))]
    return np.column_stack(totals), np.bincount(sides, minlength=count)


def _margins(played: pl.DataFrame) -> Array:
    return column(played, "home_score") - column(played, "away_score")


def _coming_margins(fit: Fit, fixtures: pl.DataFrame, forecasts: pl.DataFrame) -> tuple[Array, Array]:
    """From each fixture's scorelines. Without scores there are none, and ties go straight to the lot."""
    order = np.argsort(np.nan_to_num(column(forecasts, "expected_margin")), kind="stable")
    groups, like = np.array_split(order, min(len(order), MOST_PATTERNS)), np.empty(len(order), np.uint32)
    for number, group in enumerate(groups):
        like[group] = 2 * MARGINS * number
    chosen, margins = [int(group[len(group) // 2]) for group in groups], np.zeros((len(groups), 2, MARGINS), np.float32)
    for number, cells in fit.scorelines(fixtures[chosen], forecasts[chosen]).cells(1e-9):
        for found, result in zip(margins[number], (1, 0), strict=True):
            if (among := cells.result == result).any():
                margin, place = np.unique((cells.home_score - cells.away_score)[among], return_inverse=True)
                so_far = np.bincount(place, cells.chance[among]).cumsum()
                found[:] = margin[np.searchsorted(so_far, so_far[-1] * (np.arange(MARGINS) + 0.5) / MARGINS)]
    return margins.ravel(), like


def _summary(
    names: pl.Series, games: Array, points: Array, places: Array, gains: Array, step: float, rules: LeagueRules
) -> pl.DataFrame:
    so_far = gains.cumsum(axis=1)
    columns = {
        "name": names,
        "played": games,
        "points": points,
        "expected_points": points + step * gains @ np.arange(gains.shape[1]),
        "points_low": points + step * (so_far < 0.05).sum(axis=1),
        "points_high": points + step * (so_far < 0.95).sum(axis=1),
        "title": places[:, 0],
        **({f"top_{rules.top}": places[:, : rules.top].sum(axis=1)} if rules.top else {}),
        **({f"bottom_{rules.bottom}": places[:, -rules.bottom :].sum(axis=1)} if rules.bottom else {}),
        **{f"place_{number}": chances for number, chances in enumerate(places.T, 1)},
    }
    return pl.DataFrame(columns).sort("expected_points", "name", descending=[True, False])
