"""Forecasts to measure a model against, from whatever else the file holds. Those it cannot make are NaN."""

import numpy as np

from arpad.engine.state import Array, Columns
from arpad.evaluation.periods import folds
from arpad.evaluation.regression import fit_logistic, logistic
from arpad.matches.quotes import column, market_chances
from arpad.matches.table import Matches, columns_of
from arpad.models import formulas

USUAL_SPREAD_SLOPE = 0.15


def baselines(matches: Matches, start: int, method: str) -> dict[str, Array]:
    rows, columns = matches.played, columns_of(matches.played)
    draw_rate = running_share(columns.result == 0.5, np.ones(len(rows), bool), prior=0.1)

    def fitted(feature: Array) -> Array:
        return _from_feature(feature, columns, draw_rate, matches, start)

    market = market_chances(rows, method=method)
    two_way = market[:, 1] == 0
    market[two_way] = _with_draws(market[two_way, 0], draw_rate[two_way])
    by_spread = fitted(-USUAL_SPREAD_SLOPE * column(rows, "close_spread", "spread"))
    found = {
        "base rates": _base_rates(columns, draw_rate),
        "market": np.where(np.isnan(market), by_spread, market),
        "official ratings": fitted((column(rows, "home_rating") - column(rows, "away_rating")) * formulas.LN_10 / 400),
        "ranking points": fitted(np.log(column(rows, "home_points") / column(rows, "away_points"))),
    }
    return {name: chances[start:] for name, chances in found.items() if not np.isnan(chances[start:]).all()}


def running_share(hits: Array, tries: Array, prior: float) -> Array:
    """The share among earlier matches, and two imagined ones."""
    earlier_hits, earlier_tries = (np.cumsum(each) - each for each in (hits & tries, tries))
    return (earlier_hits + 2 * prior) / (earlier_tries + 2)


def _base_rates(columns: Columns, draw_rate: Array) -> Array:
    at_home = running_share(columns.result == 1, (columns.result != 0.5) & ~columns.neutral, prior=0.5)
    return _with_draws(np.where(columns.neutral, 0.5, at_home), draw_rate)


def _with_draws(home_if_decided: Array, draw_rate: Array) -> Array:
    return np.column_stack([home_if_decided * (1 - draw_rate), draw_rate, (1 - home_if_decided) * (1 - draw_rate)])


def _from_feature(feature: Array, columns: Columns, draw_rate: Array, matches: Matches, start: int) -> Array:
    """`feature` is roughly the log odds. Its slope and a home advantage are fitted to earlier matches."""
    chances, known = np.full((len(feature), 3), np.nan), ~np.isnan(feature)
    features = np.column_stack([feature, ~columns.neutral])
    for fold in folds(matches, start) if known.any() else ():
        past, now = np.flatnonzero(known[: fold.start]), fold.start + np.flatnonzero(known[fold.start : fold.stop])
        slopes = fit_logistic(features[past], columns.result[past], np.array([1.0, 0.0]), pull=10.0)
        before, expected = logistic(features[past] @ slopes), logistic(features[now] @ slopes)
        closeness = (np.sum(before * (1 - before)) + 0.25) / (len(past) + 1)
        draw: Array = formulas.draw_chance(expected, draw_rate[now], closeness)  # type: ignore[arg-type, assignment]
        chances[now] = np.column_stack([expected - draw / 2, draw, 1 - expected - draw / 2])
    return chances
