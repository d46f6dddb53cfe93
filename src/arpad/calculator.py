"""One match between two given ratings. It needs neither Numba nor Polars, so it answers at once."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arpad import formulas
from arpad.betting.kelly import advise
from arpad.engine.replay import bring
from arpad.engine.state import Match, blank_state
from arpad.errors import ArpadError
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.elo import Elo
from arpad.models.model import RATING_LIMIT, Model

RESULTS = {"win": 1.0, "draw": 0.5, "loss": 0.0}


def expected_score(
    rating: ArrayLike,
    opponent: ArrayLike,
    *,
    home_advantage: ArrayLike = 0,
    scale: float = 400,
    curve: str = "logistic",
) -> Any:
    """The mean score, from 0 to 1, of `rating` against `opponent`. Takes floats or arrays."""
    checked = Elo(scale=scale, curve=curve).rule()
    gap = _numbers(rating) - _numbers(opponent) + _numbers(home_advantage)
    return formulas.expected_score(gap, checked.scale, checked.curve)


def update(
    rating: ArrayLike, opponent: ArrayLike, result: ArrayLike, k: ArrayLike = 20, **curve: Any
) -> tuple[Any, Any]:
    """Both new ratings after `result`: 1, 0.5 or 0 for the first side. Takes what `expected_score` takes."""
    score, step = _numbers(result), _numbers(k)
    if not np.all((score >= 0) & (score <= 1)):
        raise ArpadError(f"result is {result!r}; it must be from 0 to 1.")
    if not np.all(step >= 0):
        raise ArpadError(f"k is {k!r}; it cannot be negative.")
    change = formulas.rating_change(step, score, expected_score(rating, opponent, **curve))
    return _numbers(rating) + change, _numbers(opponent) - change


def calc(
    a: float,
    b: float,
    result: str | None = None,
    *,
    model: ModelLike = "classic",
    k: float | None = None,
    games: Sequence[int] | None = None,
    margin: float | None = None,
    home: bool = False,
    odds: Sequence[float | str] | None = None,
) -> list[dict[str, Any]]:
    """A row for each side after A's `result` (win, draw or loss), or after each of the three.

    `k` replaces the model's schedule with a constant, `games` counts each side's earlier games, `margin` is the
    winner's lead in score, and `home` puts A at home. `odds` are the prices of A; of A and B; or of A, a draw and
    B. They add the model's own edge and Kelly fraction, and a last row for the draw.
    """
    chosen = with_constant_k(catalogue.model(model), k)
    _check(chosen, (a, b), result, games, margin, home)
    experience = games or (chosen.established,) * 2
    rule, rows = chosen.rule(), []
    for outcome in [result] if result else RESULTS:
        score = RESULTS[outcome]
        state = blank_state(2, chosen.own_width(0), chosen.shared_width)
        state.careers["given"], state.careers["experience"] = (a, b), experience
        lead = math.nan if margin is None else margin * (2 * score - 1)
        match = Match((0,), (1,), score, home_score=lead, away_score=0.0, neutral=not home)
        bring(rule, state, match, (0, 1))
        forecast = rule.forecast(state, match)
        factors = rule.update(state, match, forecast)
        for side, (rating, expected) in enumerate(((a, forecast.expected), (b, 1.0 - forecast.expected))):
            career = state.careers[side]
            rows.append(
                {
                    "side": "AB"[side],
                    "rating": float(rating),
                    "expected": float(expected),
                    "k": float(career["k"]),
                    "change": float(career["change"]) + 0.0,
                    "new_rating": float(rule.rating(state, side)),
                    "result": list(RESULTS)[int(2 * score) if side else 2 - int(2 * score)],
                    "balance_of_power": float(expected) / (1.0 - float(expected)) if expected < 1 else math.inf,
                    "home_advantage": float(forecast.home_advantage) if side == 0 else 0.0,
                    "margin_factor": float(getattr(factors, "margin_factor", 1.0)),
                    "why_k": chosen.why_k(rating, experience[side]),
                }
            )
    return rows if odds is None else _with_stakes(rows, forecast, odds)


def _with_stakes(rows: list[dict[str, Any]], forecast: Any, odds: Sequence[float | str]) -> list[dict[str, Any]]:
    """Without a price for the draw, the match is taken to have none, and a side's chance is its expected score."""
    chances = {"A": forecast.expected, "B": 1.0 - forecast.expected}
    if len(odds) == 3:
        chances = {"A": forecast.p_home, "draw": forecast.p_draw, "B": forecast.p_away}
        rows.append(dict.fromkeys(rows[0]) | {"side": "draw"})
    elif len(odds) not in (1, 2):
        raise ArpadError("--odds takes one, two or three prices.")
    stakes = dict(zip(chances, advise(list(chances.values())[: len(odds)], odds).rows(), strict=False))
    return [row | stakes.get(row["side"], dict.fromkeys(stakes["A"])) for row in rows]


def with_constant_k(model: Model, k: float | None) -> Model:
    if k is None:
        return model
    changed = model.changed(k=k)
    return (
        dataclasses.replace(changed, k_provisional=None, k_top=None, k_decay=0.0)
        if isinstance(changed, Elo)
        else changed
    )


def _check(
    model: Model,
    ratings: Sequence[float],
    result: str | None,
    games: Sequence[int] | None,
    margin: float | None,
    home: bool,
) -> None:
    for rating in ratings:
        if not abs(rating) <= RATING_LIMIT:
            raise ArpadError(f"{rating} is not a rating.")
    if result not in (None, *RESULTS):
        raise ArpadError(f"--result is {result!r}; it must be win, draw or loss.")
    if games is not None and not all(0 <= count <= RATING_LIMIT for count in games):
        raise ArpadError("--games takes each side's number of earlier games, from 0.")
    if margin is not None and (not 0 <= margin <= RATING_LIMIT or (result and (margin == 0) != (result == "draw"))):
        raise ArpadError(f"--margin is {margin:g}; it is the winner's lead in score, and 0 in a draw.")
    model.refuse_unused("games", games is not None, "--games")
    model.refuse_unused("scores", margin is not None, "--margin")
    model.refuse_unused("neutral", home, "--home")


def _numbers(given: ArrayLike) -> Any:
    try:
        array = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise ArpadError(f"{given!r} is not a number.") from None
    return array if array.ndim else float(array)
