"""Coming matches as rows in a standing's own codes: from names, from every pairing, or from another file."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.state import UNDATED
from arpad.errors import DataError, UnknownNameError, counted
from arpad.matches.table import SIDES, Matches, seats
from arpad.ratings.standing import Standing
from arpad.ratings.terms import Side, on_terms, sides_of

logger = logging.getLogger("arpad")

PAIR_LIMIT = 5_000_000


def fixtures_between(standing: Standing, pairs: Sequence[tuple[Side, Side]]) -> pl.DataFrame:
    rows = []
    for pair in pairs:
        if len(pair) != 2:
            raise DataError(f"{pair!r} is not a pair of home and away.")
        teams = zip(SIDES, sides_of(standing, *pair), strict=True)
        rows.append(
            {
                f"{side}_{seat + 1}" if seat else side: code
                for side, team in teams
                for seat, (code, _) in enumerate(team)
            }
        )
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
    rows = pl.DataFrame({"home": codes.gather(first), "away": codes.gather(second)})
    return on_terms(standing, rows, neutral=neutral, **terms)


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
