"""The rest of a league season."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import ArpadError, DataError, counted
from arpad.matches.market import column
from arpad.matches.table import SIDES, Matches, columns_of
from arpad.ratings.forecasts import forecast
from arpad.ratings.standing import Standing
from arpad.simulation.kernels import QUANTILES, Doubt, League, play_seasons
from arpad.simulation.runs import Plan, doubt_about, sharpened_odds

SIDE_LIMIT = 1000


@dataclass(frozen=True, kw_only=True)
class LeagueRules:
    win: float = 3.0
    draw: float = 1.0
    top: int | None = None
    bottom: int | None = None
    round_robin: bool = False
    """Adds whatever a double round robin still lacks. It is the default when there are no fixtures."""

    def __post_init__(self) -> None:
        if (
            not 0 <= self.draw <= self.win <= 100
            or not self.win
            or any(round(each, 2) != each for each in (self.win, self.draw))
        ):
            raise ArpadError("--win must be above 0 and at most 100, and --draw from 0 to that, both in hundredths.")


def simulate_season(
    standing: Standing, matches: Matches, fixtures: pl.DataFrame, rules: LeagueRules, plan: Plan
) -> tuple[pl.DataFrame, str]:
    """A row for each side, and a line on what was played out."""
    played, season = matches.played, standing.season
    if "season" in fixtures.columns and fixtures.height:
        season = max(season, fixtures.select(pl.col("season").min()).item())
        fixtures = fixtures.filter(pl.col("season") <= season)
    if matches.has("season"):
        played = played.filter(pl.col("season") == season)
    names = standing.competitors.names
    codes = pl.concat([rows[side] for rows in (played, fixtures) for side in SIDES]).unique()
    codes = codes.gather(names.gather(codes).arg_sort())
    _check_size(len(codes), rules)
    listed = fixtures.height
    if rules.round_robin or not listed:
        rest = _rest_of_round_robin(codes, [played, fixtures]).with_columns(neutral=not standing.has_home_side)
        fixtures = pl.concat([fixtures, rest.with_columns(season=pl.lit(season, pl.Int32))], how="diagonal_relaxed")
    if fixtures.is_empty():
        raise DataError("The season is complete. Use --as-of DATE to go back, --fixtures FILE, or --bracket FILE.")

    place = np.zeros(len(names), np.uint32)
    place[codes.to_numpy()] = np.arange(len(codes))
    sides = place[fixtures.select(SIDES).to_numpy()].copy(order="C")
    midway = max(int(np.median(columns_of(fixtures).day)), standing.day)
    doubt, deviation = doubt_about(standing, codes.to_numpy(), {"day": midway, "season": season}, plan.fixed)
    chances = forecast(standing, fixtures).select("p_home", 1 - pl.col("p_away")).to_numpy()
    odds = sharpened_odds(chances, deviation[sides[:, :1]], deviation[sides[:, 1:]]).copy(order="C")
    table, games = _table_so_far(played, place, len(codes), rules)
    step = np.gcd(round(100 * rules.win), round(100 * rules.draw)) / 100
    league = League(
        sides, odds, _winning_margins(matches.played), table, float(rules.win), float(rules.draw), float(step)
    )
    places, gains = plan.totals(_play, (league, doubt, plan.seed), len(sides) + len(codes) ** 2 // 8)
    result = _summary(names.gather(codes), games, table[:, 0], places / plan.runs, gains / plan.runs, step, rules)
    added = f" ({fixtures.height - listed:,} added to make a double round robin)" * (fixtures.height > listed)
    totals = games + np.bincount(sides.ravel(), minlength=len(codes))
    each = " to ".join(map(str, sorted({totals.min(), totals.max()})))
    scoring = f"at {rules.win:g} points a win and {rules.draw:g} a draw"
    return result, f"{counted(fixtures.height, 'fixture')}{added}, which make {each} matches a side, {scoring}"


def _play(job: tuple[League, Doubt, int], runs: range) -> tuple[Array, Array]:
    league, doubt, seed = job
    count, most = len(league.table), np.bincount(league.sides.ravel()).max() * league.win
    places, gains = np.zeros((count, count), np.int64), np.zeros((count, int(most / league.bin_width) + 2), np.int64)
    play_seasons(league, doubt, seed, runs.start, runs.stop, np.empty((3, count)), places, gains)
    return places, gains


def _check_size(count: int, rules: LeagueRules) -> None:
    if count > SIDE_LIMIT:
        raise DataError(f"The season has {count:,} sides; the limit is {SIDE_LIMIT:,}.")
    if any(each is not None and not 1 <= each <= count for each in (rules.top, rules.bottom)):
        raise ArpadError(f"--top and --bottom must be from 1 to the {count} sides of the season.")


def _rest_of_round_robin(codes: pl.Series, known: list[pl.DataFrame]) -> pl.DataFrame:
    """Each pair meets twice, and the side that has not yet been at home is next."""
    met = Counter(pair for rows in known for pair in rows.select(SIDES).iter_rows())
    everyone, rest = codes.to_list(), []
    for index, one in enumerate(everyone):
        for other in everyone[index + 1 :]:
            missing = sorted([(one, other), (other, one)], key=met.__getitem__)
            rest += missing[: max(2 - met[one, other] - met[other, one], 0)]
    return pl.DataFrame(rest, dict.fromkeys(SIDES, pl.UInt32), orient="row")


def _table_so_far(played: pl.DataFrame, place: Array, count: int, rules: LeagueRules) -> tuple[Array, Array]:
    sides = place[np.concatenate([played[side].to_numpy() for side in SIDES])]
    result, margin = (
        column(played, "result"),
        np.nan_to_num(column(played, "home_score") - column(played, "away_score")),
    )
    results = np.concatenate([result, 1 - result])
    points = rules.win * (results == 1) + rules.draw * (results == 0.5)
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
