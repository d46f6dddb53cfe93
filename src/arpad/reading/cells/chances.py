"""The user's own probabilities. A row whose chances do not add up has none, and `check` lists it."""

import numpy as np
import polars as pl

from arpad.matches.quotes import OUTCOMES
from arpad.reading import values
from arpad.reading.cells.cells import Cells

ROUNDING = 0.021


def read_chances(cells: Cells) -> dict[str, pl.Series]:
    """As shares or as percentages. With two outcomes, the home side's will do."""
    roles = [f"p_{outcome}" for outcome in OUTCOMES]
    if roles[0] not in cells:
        return {}
    written = {role: values.text(cells[role]).str.strip_suffix("%") for role in roles if role in cells}
    given = {role: values.numbers(each).to_numpy() for role, each in written.items()}
    known = given[roles[0]][~np.isnan(given[roles[0]])]
    scale = 100 if len(known) and np.median(known) > 1 else 1
    home = given[roles[0]] / scale
    draw = np.nan_to_num(given[roles[1]] / scale) if roles[1] in given else None
    away = given[roles[2]] / scale if roles[2] in given else 1 - home - (0 if draw is None else draw)
    if draw is None:
        draw = np.where(home + away < 1 - ROUNDING, 1 - home - away, 0.0)
    chances = np.column_stack([home, draw, away])
    is_sound = (np.abs(chances.sum(axis=1) - 1) < ROUNDING) & (chances >= -1e-9).all(axis=1)
    is_wrong = ~pl.Series(is_sound) & values.words(cells[roles[0]]).is_not_null()
    cells.doubt(is_wrong, "unreadable", cells[roles[0]], "is not one of chances that add up to 1")
    chances[~is_sound] = np.nan
    chances = np.maximum(chances, 0) / chances.sum(axis=1, keepdims=True)
    return {role: pl.Series(each, nan_to_null=True) for role, each in zip(roles, chances.T, strict=True)}
