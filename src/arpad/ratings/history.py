"""Every match with its forecast, and the factors behind its rating changes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from arpad.engine.replay import Log, replay_logged
from arpad.engine.state import Array, Columns, State
from arpad.matches.table import SIDES, columns_of, seats
from arpad.models.fitting.fit import Fit
from arpad.models.model import Model

_FIRST = ("date", "home", "away", "result", "home_rating", "away_rating", "expected", "p_home", "p_draw", "p_away")
_FIRST += ("home_change", "away_change", "home_score", "away_score", "neutral")  # type: ignore[assignment]


def empty_log(model: Model, columns: Columns, rows: Array) -> Log:
    kept = rows.astype(np.int64)
    count = len(kept)
    ratings, k, changes = np.full((3, 2, 1 if columns.home.ndim == 1 else columns.home.shape[1], count), np.nan)
    forecasts, factors = (np.empty((len(fields), count)) for fields in (model.forecast_fields, model.factor_fields))
    return Log(kept, forecasts, factors, ratings, k, changes, np.full(count, np.iinfo(np.int64).max))


def logged(model: Model, state: State, columns: Columns, learn: bool, rows: Array | None = None) -> Log:
    """Runs through matches, changing `state`, and keeps what the engine saw in all the rows, or in those given."""
    log = empty_log(model, columns, np.arange(len(columns.result)) if rows is None else rows)
    replay_logged.for_job(len(columns.result))(model.rule(), state, columns, log, learn)
    return log


def forecast_columns(model: Model, log: Log) -> dict[str, pl.Series]:
    shown = {name: row for name, row in zip(model.forecast_fields, log.forecasts, strict=True) if "working" not in name}
    shown |= {f"{side}_rating": _side_mean(log.ratings[index]) for index, side in enumerate(SIDES)}
    shown["experience"] = log.experience
    return {name: pl.Series(row, nan_to_null=True) for name, row in shown.items()}


def with_names(fit: Fit, rows: pl.DataFrame) -> pl.DataFrame:
    """What says which match a row is."""
    labels = dict.fromkeys(seats(rows), fit.competitors.names)
    labels["context"] = fit.contexts.names
    if fit.calendar.labels and "season" in rows.columns:  # A forecast may look past the last season known.
        later = rows.select(pl.col("season").max()).item() or 0
        labels["season"] = pl.Series(fit.calendar.labels).extend_constant("later", later)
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


def history(fit: Fit, start: State, rows: pl.DataFrame) -> pl.DataFrame:
    return _table(fit, rows, logged(fit.model, start, columns_of(rows), learn=True))


def own_histories(fit: Fit, start: State, rows: pl.DataFrame, competitors: Sequence[int]) -> pl.DataFrame:
    """Each competitor's matches in turn, from one replay that keeps only those."""
    columns, found = columns_of(rows), pl.any_horizontal(pl.col(seats(rows)).is_in(competitors))
    log = logged(fit.model, start, columns, True, rows.select(pl.arg_where(found)).to_series().to_numpy())
    members = np.stack([columns.home[log.rows], columns.away[log.rows]], axis=1).reshape(
        len(log.rows), *log.k.shape[:2]
    )
    places = [np.nonzero(members == competitor) for competitor in competitors]
    place, side, seat = np.hstack(places)
    own = pl.DataFrame(
        {
            "name": fit.competitors.names.gather(members[place, side, seat]),
            "number": log.rows[place] + 1,
            "side": pl.Series(SIDES).gather(side),
            **{
                name: each[side, seat, place] + 0.0
                for name, each in (("rating", log.ratings), ("k", log.k), ("change", log.changes))
            },
        }
    ).fill_nan(None)
    after = pl.col("rating") + pl.col("change")
    own = own.with_columns(new_rating=after, carried=(pl.col("rating") - after.shift().over("name")).fill_null(0.0))
    table = _table(fit, rows[log.rows[place]], Log(*(each[..., place] for each in log))).hstack(own)
    if "home_uncertainty" not in table.columns:
        return table
    return table.with_columns(uncertainty=pl.when(side="home").then("home_uncertainty").otherwise("away_uncertainty"))


def _table(fit: Fit, rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    model = fit.model
    table = with_names(fit, rows).with_columns(
        result=rows["result"],
        **{name: _or(rows, name, None, pl.Float64) for name in ("home_score", "away_score")},
        **forecast_columns(model, log),
        **{f"{side}_k": _side_mean(log.k[index]) for index, side in enumerate(SIDES)},
        weight=_or(rows, "weight", 1.0, pl.Float64),
        **dict(zip(model.factor_fields, log.factors, strict=True)),
        **{f"{side}_change": _side_mean(log.changes[index]) + 0.0 for index, side in enumerate(SIDES)},
    )
    if model.fitted_through or model.fitted_matches:
        by_date = pl.col("date") <= model.fitted_through if model.fitted_through else None
        table = table.with_columns(in_sample=pl.coalesce(by_date, pl.Series(log.rows < model.fitted_matches)))
    return table.select(*_FIRST, pl.exclude(_FIRST))


def _side_mean(by_seat: Array) -> Array:
    return by_seat[0] if len(by_seat) == 1 else np.nanmean(by_seat, axis=0)


def _or(rows: pl.DataFrame, name: str, default: bool | float | None, kind: type[pl.DataType]) -> pl.Series:
    if name not in rows.columns:
        return pl.repeat(default, rows.height, dtype=kind, eager=True)
    return rows[name] if default is None else rows[name].fill_null(default)
