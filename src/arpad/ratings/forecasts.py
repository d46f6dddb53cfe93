"""Forecasts of many matches that are still to be played. None of them changes a rating."""

import numpy as np
import polars as pl

from arpad.engine.state import NOBODY, copies_of
from arpad.errors import DataError
from arpad.matches.table import SIDES, columns_of
from arpad.models.fitting.fit import Fit, start_at_tags
from arpad.ratings.fixtures import every_pair
from arpad.ratings.history import forecast_columns, logged, with_names
from arpad.ratings.spreads import cover_chances

_FIRST = ("home", "away", "p_home", "p_draw", "p_away", "fair_home", "fair_draw", "fair_away", "expected_margin")


def forecast(fit: Fit, rows: pl.DataFrame) -> pl.DataFrame:
    """`rows` are coded, in the fit's own codes."""
    model, columns = fit.model, columns_of(_not_in_the_past(fit, rows))
    # Each fixture gets its own copy of its competitors, so that one's date has no bearing on another's.
    members = np.stack([columns.home, columns.away])
    copies = np.where(members == NOBODY, members, np.arange(members.size, dtype=members.dtype).reshape(members.shape))
    state = copies_of(fit.state, members.ravel())
    if model.uses("rating_tags") and members.ndim == 2:
        start_at_tags(state.careers, rows.with_columns(home=copies[0], away=copies[1]), model)
    copies.flags.writeable = False
    log = logged(model, state, columns._replace(home=copies[0], away=copies[1]), learn=False)
    table = with_names(fit, rows).with_columns(**forecast_columns(model, log))
    if "spread" in rows.columns:
        covers = cover_chances(table, rows["spread"].to_numpy())
        table = table.with_columns(rows["spread"], p_cover=covers[:, 0], p_push=covers[:, 1]).fill_nan(None)
    fair = {f"fair_{each}": pl.when(pl.col(f"p_{each}") > 0).then(1 / pl.col(f"p_{each}")) for each in (*SIDES, "draw")}
    return table.with_columns(**fair).select(*_FIRST, pl.exclude(_FIRST))


def kaggle_submission(fit: Fit, season: object) -> pl.DataFrame:
    ids, labels = fit.competitors.ids, fit.calendar.labels
    numbers = None if ids is None else ids.cast(pl.Int64, strict=False)
    if numbers is None or numbers.has_nulls() or not labels:
        raise DataError("Kaggle's form needs its files, with their seasons and team ids.")
    rows = every_pair(fit, neutral=True, season=season)
    home, away, expected = (
        numbers.gather(rows["home"]),
        numbers.gather(rows["away"]),
        forecast(fit, rows)["expected"],
    )
    label = pl.lit(labels[fit.season] if season is None else str(season))
    return pl.select(
        ID=pl.format("{}_{}_{}", label, pl.min_horizontal(home, away), pl.max_horizontal(home, away)),
        Pred=pl.when(home < away).then(expected).otherwise(1 - expected),
    ).sort("ID")


def _not_in_the_past(fit: Fit, rows: pl.DataFrame) -> pl.DataFrame:
    """A fixture that is overdue, or has no date, is forecast as if it were today."""
    today = {"date": fit.day, "season": fit.season}
    return rows.with_columns(
        pl.max_horizontal(pl.col(f"^{name}$").cast(pl.Int32), pl.lit(now, pl.Int32)).alias(name)
        for name, now in today.items()
    )
