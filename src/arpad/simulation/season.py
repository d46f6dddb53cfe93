"""The rest of a league season."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import ArpadError, counted
from arpad.matches.quotes import column
from arpad.matches.table import SIDES, columns_of
from arpad.models.fitting.fit import Fit
from arpad.ratings.forecasts import forecast
from arpad.simulation.kernels import QUANTILES, Doubt, League, play_seasons
from arpad.simulation.runs import Plan, doubt_about, sharpened_odds
from arpad.simulation.schedule import Schedule


@dataclass(frozen=True, kw_only=True)
class LeagueRules:
    win: float | None = None
    draw: float | None = None
    """By default 3 and 1, or in chess 1 and a half. With only `win` given, a draw is worth 1 or, if less, half."""
    top: int | None = None
    bottom: int | None = None
    round_robin: bool = False
    """Adds whatever a double round robin still lacks."""

    def points(self, is_chess: bool) -> tuple[float, float]:
        """The points for a win and a draw."""
        win = (1 if is_chess else 3) if self.win is None else self.win
        draw = min(1, round(win / 2, 2)) if self.draw is None else self.draw
        if not (0 <= draw <= win <= 100 and win) or any(round(each, 2) != each for each in (win, draw)):
            raise ArpadError("--win must be above 0 and at most 100, and --draw from 0 to that, both in hundredths.")
        return float(win), float(draw)


def simulate_season(fit: Fit, schedule: Schedule, rules: LeagueRules, plan: Plan) -> tuple[pl.DataFrame, str]:
    """A row for each side, and a line on what was played out."""
    names, codes, fixtures = fit.competitors.names, schedule.codes, schedule.fixtures
    win, draw = rules.points(schedule.is_chess or fit.model.name in ("chess", "fide"))
    if any(each is not None and not 1 <= each <= len(codes) for each in (rules.top, rules.bottom)):
        raise ArpadError(f"--top and --bottom must be from 1 to the {len(codes)} sides of the season.")
    place = np.zeros(len(names), np.uint32)
    place[codes.to_numpy()] = np.arange(len(codes))
    sides = place[fixtures.select(SIDES).to_numpy()].copy(order="C")
    midway = max(int(np.median(columns_of(fixtures).day)), fit.day)
    when = {"day": midway, "season": schedule.season}
    doubt, deviation = doubt_about(fit, [[code] for code in codes], when, plan.fixed)
    chances = forecast(fit, fixtures).select("p_home", 1 - pl.col("p_away")).to_numpy()
    odds = sharpened_odds(chances, deviation[sides[:, :1]], deviation[sides[:, 1:]]).copy(order="C")
    table, games = _table_so_far(schedule.played, place, len(codes), win, draw)
    step = float(np.gcd(round(100 * win), round(100 * draw)) / 100)
    league = League(sides, odds, _winning_margins(schedule.matches.played), table, win, draw, step)
    places, gains = plan.totals(_play, (league, doubt, plan.seed), len(sides) + len(codes) ** 2 // 8)
    result = _summary(names.gather(codes), games, table[:, 0], places / plan.runs, gains / plan.runs, step, rules)
    totals = games + np.bincount(sides.ravel(), minlength=len(codes))
    each = " to ".join(map(str, sorted({totals.min(), totals.max()})))
    scoring = f"{win:g} for a win and {draw:g} for a draw"
    return result, f"{counted(fixtures.height, 'fixture')}, to make {each} matches a side, with {scoring}"


def _play(job: tuple[League, Doubt, int], runs: range) -> tuple[Array, Array]:
    league, doubt, seed = job
    count, most = len(league.table), np.bincount(league.sides.ravel()).max() * league.win
    places, gains = np.zeros((count, count), np.int64), np.zeros((count, int(most / league.bin_width) + 2), np.int64)
    play_seasons(league, doubt, seed, runs.start, runs.stop, np.empty((3, count)), places, gains)
    return places, gains


def _table_so_far(played: pl.DataFrame, place: Array, count: int, win: float, draw: float) -> tuple[Array, Array]:
    sides = place[np.concatenate([played[side].to_numpy() for side in SIDES])]
    result, margin = (
        column(played, "result"),
        np.nan_to_num(column(played, "home_score") - column(played, "away_score")),
    )
    results = np.concatenate([result, 1 - result])
    points = win * (results == 1) + draw * (results == 0.5)
    totals = [np.bincount(sides, each, count).astype(float) for each in (points, np.concatenate([margin, -margin]))]
    return np.column_stack(totals), np.bincount(sides, minlength=count)


def _winning_margins(played: pl.DataFrame) -> Array:
    """As in the latest matches. Without scores there are none, and ties go straight to the lot."""
    margins = np.abs(column(played, "home_score") - column(played, "away_score"))
    margins = margins[margins > 0][-2000:]
    return (
        np.quantile(margins, (np.arange(QUANTILES) + 0.5) / QUANTILES, method="nearest")
        if len(margins)
        else np.zeros(QUANTILES)
    )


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
