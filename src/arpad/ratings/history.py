"""Every match with its forecast, and the factors behind its rating changes."""

import numpy as np
import polars as pl

from arpad.engine.replay import Log, replay_logged
from arpad.engine.state import Array, Columns, State
from arpad.matches.table import SIDES, columns_of, seats
from arpad.models.model import Model
from arpad.ratings.standing import Standing

_FIRST = ("date", "home", "away", "result", "home_rating", "away_rating", "expected", "p_home", "p_draw", "p_away")
_FIRST += ("home_change", "away_change", "home_score", "away_score", "neutral")  # type: ignore[assignment]


def empty_log(model: Model, columns: Columns) -> Log:
    count = len(columns.result)
    ratings, k, changes = np.full((3, 2, 1 if columns.home.ndim == 1 else columns.home.shape[1], count), np.nan)
    forecasts, factors = (np.empty((len(fields), count)) for fields in (model.forecast_fields, model.factor_fields))
    return Log(forecasts, factors, ratings, k, changes, np.full(count, np.iinfo(np.int64).max))


def logged(model: Model, state: State, columns: Columns, learn: bool) -> Log:
    """Runs through matches, changing `state`, and keeps what the engine saw."""
    log = empty_log(model, columns)
    replay_logged.for_job(len(columns.result))(model.rule(), state, columns, log, learn)
    return log


def forecast_columns(model: Model, log: Log) -> dict[str, pl.Series]:
    shown = {name: row for name, row in zip(model.forecast_fields, log.forecasts, strict=True) if "working" not in name}
    shown |= {f"{side}_rating": _side_mean(log.ratings[index]) for index, side in enumerate(SIDES)}
    shown["experience"] = log.experience
    return {name: pl.Series(row, nan_to_null=True) for name, row in shown.items()}


def with_names(standing: Standing, rows: pl.DataFrame) -> pl.DataFrame:
    """What says which match a row is."""
    labels = dict.fromkeys(seats(rows), standing.competitors.names)
    labels["context"] = standing.contexts.names
    if standing.calendar.labels and "season" in rows.columns:  # A forecast may look past the last season known.
        later = rows.select(pl.col("season").max()).item() or 0
        labels["season"] = pl.Series(standing.calendar.labels).extend_constant("later", later)
    named = {name: known.gather(rows[name]) for name, known in labels.items() if name in rows.columns and len(known)}
    plain = {name: rows[name].cast(pl.String) for name in ("competition",) if name in rows.columns}
    return pl.DataFrame(
        {
            "date": _or(rows, "date", None, pl.Date),
            **{side: rows[side].cast(pl.String) for side in SIDES if side not in named},
            **named,
            "neutral": _or(rows, "neutral", False, pl.Boolean),
            **plain,
        }
    )


def history(standing: Standing, start: State, rows: pl.DataFrame, competitor: int | None) -> pl.DataFrame:
    model, columns = standing.model, columns_of(rows)
    log = logged(model, start, columns, learn=True)
    rows = rows.with_row_index()
    own = {}
    if competitor is not None:
        members = np.stack([columns.home, columns.away], axis=1).reshape(rows.height, 2, log.k.shape[1])
        row, side, seat = np.nonzero(members == competitor)
        own = _as_seen_by(log.ratings[side, seat, row], log.changes[side, seat, row], log.k[side, seat, row], side)
        rows, log = rows[row], Log(*(table[..., row] for table in log))
    table = with_names(standing, rows).with_columns(
        result=rows["result"],
        **{name: _or(rows, name, None, pl.Float64) for name in ("home_score", "away_score")},
        **forecast_columns(model, log),
        **{f"{side}_k": _side_mean(log.k[index]) for index, side in enumerate(SIDES)},
        weight=_or(rows, "weight", 1.0, pl.Float64),
        **dict(zip(model.factor_fields, log.factors, strict=True)),
        **{f"{side}_change": _side_mean(log.changes[index]) + 0.0 for index, side in enumerate(SIDES)},
        **own,
    )
    if model.fitted_through or model.fitted_matches:
        by_date = pl.col("date") <= model.fitted_through if model.fitted_through else None
        table = table.with_columns(in_sample=pl.coalesce(by_date, rows["index"] < model.fitted_matches))
    return table.select(*_FIRST, pl.exclude(_FIRST))


def _as_seen_by(rating: Array, change: Array, k: Array, side: Array) -> dict[str, pl.Series]:
    after = rating + change
    columns = {
        "carried": rating - np.concatenate([rating[:1], after[:-1]]),
        "rating": rating,
        "k": k,
        "change": change + 0.0,
        "new_rating": after,
    }
    return {"side": pl.Series(SIDES).gather(side)} | {
        name: pl.Series(each, nan_to_null=True) for name, each in columns.items()
    }


def _side_mean(by_seat: Array) -> Array:
    return by_seat[0] if len(by_seat) == 1 else np.nanmean(by_seat, axis=0)


def _or(rows: pl.DataFrame, name: str, default: bool | float | None, kind: type[pl.DataType]) -> pl.Series:
    if name not in rows.columns:
        return pl.repeat(default, rows.height, dtype=kind, eager=True)
    return rows[name] if default is None else rows[name].fill_null(default)
