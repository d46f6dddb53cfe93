"""What a caller says about a coming match, checked against a fit: who plays, and where and when."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from arpad.errors import DataError
from arpad.matches.calendar import DateLike, date_of, day_of
from arpad.matches.classes import refuse_teams
from arpad.matches.table import BEST_OF_LIMIT, KINDS, SCORE_LIMIT, within
from arpad.models import field
from arpad.models.fitting.fit import Fit

Side = str | Sequence[str]


def members(side: Side) -> Sequence[Any]:
    return side if isinstance(side, list | tuple | pl.Series) else (side,)


def team_named(fit: Fit, text: str) -> list[str]:
    """`Ann + Bo` is a pair, unless somebody has that name."""
    return [text] if fit.competitors.find(text) else text.split("+")


def yes_or_no(value: object, name: str) -> bool:
    if not isinstance(value, int | float | np.generic) or value not in (True, False):
        raise DataError(f"{name} is {value!r}; it must be True or False.")
    return bool(value)


def check_sides(fit: Fit, home: Side, away: Side, different: int) -> None:
    """`different` counts the competitors that the names stand for."""
    sizes = len(members(home)), len(members(away))
    if 0 in sizes or different < sum(sizes):
        raise DataError(f"Each side needs somebody, and nobody can be in a match twice: {home!r} against {away!r}.")
    if different > 2:
        refuse_teams(fit.model)


def sides_of(fit: Fit, home: Side, away: Side) -> list[list[tuple[int, str]]]:
    """Each side's codes and shown names."""
    sides = [list(map(fit.competitors.entry, members(side))) for side in (home, away)]
    check_sides(fit, home, away, len({*sides[0], *sides[1]}))
    return sides


def terms_of(
    fit: Fit,
    neutral: bool | None = None,
    date: DateLike | None = None,
    season: object = None,
    context: str | None = None,
    best_of: int | None = None,
    spread: float | None = None,
) -> dict[str, Any]:
    """Those that are given, as a `Match` holds them, and the `spread`."""
    terms: dict[str, Any] = {}
    if neutral is not None:
        terms["neutral"] = yes_or_no(neutral, "neutral")
    if date is not None:
        day = day_of(date)
        if day < fit.day:
            raise DataError(
                f"The ratings hold results up to {date_of(fit.day)}, so they cannot forecast {date_of(day)}. "
                f"Use --as-of {date_of(day)} to forget the later ones."
            )
        terms |= {"day": day, "season": fit.calendar.season_on(day, fit.season, fit.day)}
    if season is not None:
        if str(season) in fit.calendar.labels[: fit.season] and any(map(str.isdigit, str(season))):
            raise DataError(f"The ratings hold results from after season {season}. Use --as-of to forget them.")
        terms["season"] = fit.calendar.season_named(str(season), fit.season)
    if context is not None:
        fit.model.refuse_unused("context", True, "--context")
        terms["context"] = fit.contexts.code(context)
    if best_of is not None:
        fit.model.refuse_unused("best_of", True, "--best-of")
        terms["best_of"] = within(best_of, "best_of", BEST_OF_LIMIT, 1)
    if spread is not None:
        if not fit.state.shared[field.SCORED]:
            raise DataError("--spread needs results with scores, to forecast a margin from.")
        terms["spread"] = within(spread, "spread", SCORE_LIMIT, -SCORE_LIMIT)
    return terms


def on_terms(fit: Fit, rows: pl.DataFrame, **given: Any) -> pl.DataFrame:
    """Sets what `terms_of` takes for every row."""
    columns = {name: pl.lit(value, KINDS[type(value)]) for name, value in terms_of(fit, **given).items()}
    if "day" in columns:
        columns["date"] = columns.pop("day").cast(pl.Date)
    return rows.with_columns(**columns)
