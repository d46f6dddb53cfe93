"""Forecasts of matches that are still to be played. None of them changes a rating."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.state import NOBODY, UNDATED, Array, State
from arpad.errors import DataError, UnknownNameError
from arpad.matches.calendar import DateLike, date_of, day_of
from arpad.matches.table import BEST_OF_LIMIT, SCORE_LIMIT, SIDES, Matches, columns_of, counted, seats, within
from arpad.models import field
from arpad.ratings.history import forecast_columns, logged, with_names
from arpad.ratings.spreads import cover_chances
from arpad.ratings.standing import Standing, start_at_tags

logger = logging.getLogger("arpad")

Side = str | Sequence[str]
PAIR_LIMIT = 5_000_000
_FIRST = ("home", "away", "p_home", "p_draw", "p_away", "fair_home", "fair_draw", "fair_away", "expected_margin")


@dataclass(frozen=True)
class Prediction:
    home: str
    away: str
    p_home: float
    p_draw: float
    p_away: float
    expected: float
    """The home side's expected score: `p_home + p_draw / 2`."""
    expected_margin: float | None
    """Home minus away; None if the results had no scores."""
    home_rating: float
    away_rating: float
    p_cover: float | None
    p_push: float | None


def forecast(standing: Standing, rows: pl.DataFrame) -> pl.DataFrame:
    """`rows` are coded, in the standing's own codes."""
    model, columns = standing.model, columns_of(_not_in_the_past(standing, rows))
    # Each fixture gets its own copy of its competitors, so that one's date has no bearing on another's.
    members = np.stack([columns.home, columns.away])
    copies = np.where(members == NOBODY, members, np.arange(members.size, dtype=members.dtype).reshape(members.shape))
    state = _copies(standing.state, members.ravel())
    if model.uses("rating_tags") and members.ndim == 2:
        start_at_tags(state.careers, rows.with_columns(home=copies[0], away=copies[1]), model)
    copies.flags.writeable = False
    log = logged(model, state, columns._replace(home=copies[0], away=copies[1]), learn=False)
    table = with_names(standing, rows).with_columns(**forecast_columns(model, log))
    if "spread" in rows.columns:
        covers = cover_chances(table, rows["spread"].to_numpy())
        table = table.with_columns(rows["spread"], p_cover=covers[:, 0], p_push=covers[:, 1]).fill_nan(None)
    fair = {f"fair_{each}": pl.when(pl.col(f"p_{each}") > 0).then(1 / pl.col(f"p_{each}")) for each in (*SIDES, "draw")}
    return table.with_columns(**fair).select(*_FIRST, pl.exclude(_FIRST))


def rating_of(standing: Standing, competitor: int) -> float:
    rule, state = standing.model.rule(), _copies(standing.state, np.array([competitor]))
    rule.arrive(state, 0, standing.today)
    return float(rule.rating(state, 0))


def on_terms(
    standing: Standing,
    rows: pl.DataFrame,
    neutral: bool | None = None,
    date: DateLike | None = None,
    season: object = None,
    context: str | None = None,
    best_of: int | None = None,
    spread: float | None = None,
) -> pl.DataFrame:
    """Sets the venue, date, season, context, length or spread of every row."""
    if neutral is not None:
        rows = rows.with_columns(neutral=bool(neutral))
    if date is not None:
        day = day_of(date)
        if day < standing.day:
            raise DataError(
                f"The ratings hold results up to {date_of(standing.day)}, so they cannot forecast {date_of(day)}. "
                f"Use --as-of {date_of(day)} to forget the later ones."
            )
        due = standing.calendar.season_on(day, standing.season, standing.day)
        rows = rows.with_columns(date=date_of(day), season=pl.lit(due, pl.Int32))
    if season is not None:
        if str(season) in standing.calendar.labels[: standing.season] and any(map(str.isdigit, str(season))):
            raise DataError(f"The ratings hold results from after season {season}. Use --as-of to forget them.")
        rows = rows.with_columns(season=pl.lit(standing.calendar.season_named(str(season), standing.season), pl.Int32))
    if context is not None:
        standing.model.refuse_unused("context", True, "--context")
        rows = rows.with_columns(context=pl.lit(standing.contexts.code(context), pl.Int32))
    if best_of is not None:
        standing.model.refuse_unused("best_of", True, "--best-of")
        rows = rows.with_columns(best_of=pl.lit(within(best_of, "best_of", BEST_OF_LIMIT, 1)))
    if spread is not None:
        if not standing.state.shared[field.SCORED]:
            raise DataError("--spread needs results with scores, to forecast a margin from.")
        rows = rows.with_columns(spread=pl.lit(within(spread, "spread", SCORE_LIMIT, -SCORE_LIMIT)))
    return rows


def between(standing: Standing, pairs: Sequence[tuple[Side, Side]]) -> pl.DataFrame:
    rows = []
    for pair in pairs:
        if len(pair) != 2:
            raise DataError(f"{pair!r} is not a pair of home and away.")
        teams = [list(side) if isinstance(side, list | tuple) else [side] for side in pair]
        row = {
            side if seat == 1 else f"{side}_{seat}": standing.competitors.code(name)
            for side, team in zip(SIDES, teams, strict=True)
            for seat, name in enumerate(team, 1)
        }
        if not all(teams) or len(set(row.values())) < len(row):
            raise DataError(
                f"Each side needs somebody, and nobody can be in a match twice: {pair[0]!r} against {pair[1]!r}."
            )
        rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None).cast(pl.UInt32).with_columns(neutral=not standing.has_home_side)


def every_pair(standing: Standing, neutral: bool | None = None, **terms: Any) -> pl.DataFrame:
    neutral = not standing.has_home_side if neutral is None else neutral
    careers = standing.state.careers[: len(standing.competitors)]
    current = np.where(careers["played"] > 0, careers["season"] == standing.season, ~np.isnan(careers["given"]))
    codes = standing.competitors.names.arg_sort()
    codes = codes.filter(current[codes.to_numpy()])
    count = len(codes)
    if count * (count - 1) // (2 if neutral else 1) > PAIR_LIMIT:
        raise DataError(f"{count:,} competitors make more than the limit of {PAIR_LIMIT:,} pairings.")
    first, second = np.triu_indices(count, 1) if neutral else np.nonzero(~np.eye(count, dtype=bool))
    return on_terms(
        standing, pl.DataFrame({"home": codes.gather(first), "away": codes.gather(second)}), neutral, **terms
    )


def kaggle_submission(standing: Standing, season: object) -> pl.DataFrame:
    ids, labels = standing.competitors.ids, standing.calendar.labels
    numbers = None if ids is None else ids.cast(pl.Int64, strict=False)
    if numbers is None or numbers.has_nulls() or not labels:
        raise DataError("Kaggle's form needs its files, with their seasons and team ids.")
    rows = every_pair(standing, neutral=True, season=season)
    home, away, expected = (
        numbers.gather(rows["home"]),
        numbers.gather(rows["away"]),
        forecast(standing, rows)["expected"],
    )
    label = pl.lit(labels[standing.season] if season is None else str(season))
    return pl.select(
        ID=pl.format("{}_{}_{}", label, pl.min_horizontal(home, away), pl.max_horizontal(home, away)),
        Pred=pl.when(home < away).then(expected).otherwise(1 - expected),
    ).sort("ID")


def recoded(standing: Standing, listed: Matches) -> pl.DataFrame:
    """Another file's rows in the standing's codes. Rows that cannot be forecast are skipped, and the log says so."""
    rows = pl.concat([listed.played, listed.fixtures])
    if "date" in rows.columns and standing.day != UNDATED:
        known = (pl.col("result").is_not_null() & (pl.col("date").cast(pl.Int32) <= standing.day)).fill_null(False)
        if count := rows.select(known.sum()).item():
            logger.warning(
                f"Skipped {counted(count, 'match', 'matches')} that the ratings may already hold; see --as-of."
            )
        rows = rows.filter(~known)
    codes = standing.competitors.codes(listed.names)
    if listed.ids is not None and standing.competitors.ids is not None:
        codes = standing.competitors.codes(listed.ids.fill_null("")).fill_null(codes)
    unknown = pl.DataFrame({seat: codes.is_null().gather(rows[seat]) for seat in seats(rows)})
    if (strangers := unknown.select(pl.any_horizontal(pl.all())).to_series().fill_null(False)).any():
        logger.warning(_strangers(standing, listed, rows, unknown))
        rows = rows.filter(~strangers)
    rows = rows.with_columns(codes.gather(rows[seat]).alias(seat) for seat in seats(rows))
    if "context" in rows.columns:
        contexts = standing.contexts.codes(pl.Series(listed.contexts, dtype=pl.String))
        rows = rows.with_columns(context=contexts.cast(pl.Int32).gather(rows["context"]))
    if "neutral" not in rows.columns:
        rows = rows.with_columns(neutral=not standing.has_home_side)
    return rows.with_columns(season=_seasons(standing, listed, rows))


def _copies(state: State, competitors: Array) -> State:
    return State(state.careers[competitors], state.own[competitors], state.shared.copy())


def _strangers(standing: Standing, listed: Matches, rows: pl.DataFrame, unknown: pl.DataFrame) -> str:
    """Rows from a league that the history lacks are skipped. A lone name that looks misspelt is an error."""
    lone = unknown.select(pl.sum_horizontal(pl.all()) == 1).to_series()
    names, suspects = (
        pl.concat([listed.names.gather(rows[seat].filter(unknown[seat] & among)) for seat in unknown.columns])
        .unique()
        .sort()
        for among in (True, lone)
    )
    skipped = unknown.select(pl.any_horizontal(pl.all()).sum()).item()
    for name in suspects[:20]:
        if hint := standing.competitors.hint(name, strict=True):
            raise UnknownNameError(f"{listed.account.files[0].name}: there is no competitor {name!r}.{hint}")
    if skipped == rows.height:
        raise UnknownNameError(
            f"{listed.account.files[0].name}: there is no competitor {names[0]!r}.{standing.competitors.hint(names[0])}"
        )
    more = ", ..." if len(names) > 5 else ""
    return f"Skipped {counted(skipped, 'fixture')} with sides that have no results: {', '.join(names[:5])}{more}."


def _seasons(standing: Standing, listed: Matches, rows: pl.DataFrame) -> pl.Series:
    calendar, current = standing.calendar, standing.season
    if "season" in rows.columns:
        seasons = [calendar.season_named(label, current) for label in listed.calendar.labels]
        return pl.Series(seasons, dtype=pl.Int32).gather(rows["season"])
    days = (
        rows["date"].cast(pl.Int32).fill_null(UNDATED) if "date" in rows.columns else pl.Series([UNDATED] * len(rows))
    )
    due = {day: calendar.season_on(day, current, standing.day) for day in days.unique()}
    return days.replace_strict(due, return_dtype=pl.Int32)


def _not_in_the_past(standing: Standing, rows: pl.DataFrame) -> pl.DataFrame:
    """A fixture that is overdue, or has no date, is forecast as if it were today."""
    today = {"date": standing.day, "season": standing.season}
    return rows.with_columns(
        pl.max_horizontal(pl.col(f"^{name}$").cast(pl.Int32), pl.lit(now, pl.Int32)).alias(name)
        for name, now in today.items()
    )
