"""One match from what a caller says of it. `record`, `predict`, `forecast` and the forms all build theirs here."""

import datetime as dt
import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import nan
from numbers import Real
from typing import Annotated, Any, TypedDict

import numpy as np
import polars as pl

from arpad.engine.state import Match
from arpad.errors import ArpadError, DataError, UnknownOptionError, option, suggest
from arpad.matches.calendar import date_of
from arpad.matches.fields import FIELDS, SIDES, TEAM_LIMIT, checked, feature_column, features_in
from arpad.matches.odds.notation import decimal_odds
from arpad.matches.quotes import OUTCOMES, with_latest_prices
from arpad.matches.stages import KNOCKOUT, stage_of
from arpad.matches.table import seat_name
from arpad.models import field
from arpad.models.fitting.abilities import Classifier, OrderFree
from arpad.models.fitting.classes import refuse_teams
from arpad.models.fitting.fit import Fit
from arpad.options.declaration import About, options_in
from arpad.options.shared import Day
from arpad.reading import values
from arpad.reading.values import outcomes
from arpad.tables import TEAMMATES

Side = str | Sequence[str]
Number = float | str | None
"""Text is read as the cell of a file would be."""


class Occasion(TypedDict, total=False):
    """When and where a match or a race is played."""

    date: Annotated[Day, About("The day of the match.", "DATE")]
    season: Annotated[object, About("The season of the match.")]
    context: Annotated[str | None, About("A surface, map or time control.", "NAME")]


class Coming(Occasion, total=False):
    """What the command and the forms can say of a coming match."""

    neutral: Annotated[bool | None, About("Nobody is at home.")]
    best_of: Annotated[int | None, About("The length of the match, in sets or games.")]
    spread: Annotated[float | None, About("The home handicap to cover: -6.5 if home is favoured.")]


class RaceDetails(Occasion, total=False):
    """What can be said of a race."""

    weight: Annotated[Number, About("How much the result counts, beside the usual 1.")]


class Details(Coming, RaceDetails, total=False):
    """What can be said of a match, besides its sides and its outcome. `FIELDS` has the limits of each."""

    competition: Annotated[str | None, About("The name of the competition, which football's rulebooks weigh.")]
    stage: Annotated[str | None, About("The stage of the competition, such as group or final.")]
    division: Annotated[str | None, About("The division or league that the match belongs to.")]
    odds: Annotated[Any, About("The last prices before the match: home, any draw, and away.")]
    total_line: Annotated[Number, About("The market's last line on the total score.")]
    features: Annotated[Mapping[str, Any] | None, About("What else is known beforehand, as in {'rest': (7, 3)}.")]
    home_adjust: Annotated[Number, About("Rating points that are added to the home side for this match.")]
    away_adjust: Annotated[Number, About("Rating points that are added to the away side for this match.")]
    home_shots: Annotated[Number, About("The home side's shots.")]
    away_shots: Annotated[Number, About("The away side's shots.")]
    home_shots_on_target: Annotated[Number, About("The home side's shots on target.")]
    away_shots_on_target: Annotated[Number, About("The away side's shots on target.")]
    home_xg: Annotated[Number, About("The home side's expected goals.")]
    away_xg: Annotated[Number, About("The away side's expected goals.")]


class Played(Details, total=False):
    """What can be said of a match that is over."""

    shootout_winner: Annotated[Side | None, About("The side that won the shoot-out after a draw.")]


DETAILS = frozenset(options_in(Details))
_USUAL = {name: default for name, default in Match._field_defaults.items() if not name.endswith("_score")}


def members(fit: Fit, side: Side) -> Sequence[Any]:
    """Return the names on one side. `Ann + Bo` is a pair, unless somebody has that name."""
    if not isinstance(side, str):
        return side if isinstance(side, list | tuple | pl.Series) else (side,)
    if "+" not in side or fit.competitors.find(side):
        return (side,)
    names = [name.strip() for name in side.split("+")]
    return names if (TEAMMATES in side or all(map(fit.competitors.find, names))) else (side,)


def check_sides(fit: Fit, home: Sequence[Any], away: Sequence[Any]) -> None:
    """Raise an error unless these members can be the two sides of a match under the fit's model."""
    different = {fit.competitors.find(name) or fit.competitors.key(name) for name in (*home, *away)}
    if not (0 < len(home) <= TEAM_LIMIT >= len(away) > 0) or len(different) < len(home) + len(away):
        sides = " against ".join(repr(TEAMMATES.join(map(str, side))[:200]) for side in (home, away))
        raise DataError(f"A side has 1 to {TEAM_LIMIT} members, and nobody can be in a match twice: {sides}.")
    if len(different) > 2:
        refuse_teams(fit.model)


def sides_of(fit: Fit, home: Side, away: Side) -> list[list[tuple[int, str]]]:
    """Return the code and the shown name of each member of each side. They must all be known already."""
    met = fit.competitors.met
    if type(home) is type(away) is str and (one := met.get(home)) and (other := met.get(away)) and one != other:
        return [[one], [other]]
    sides = members(fit, home), members(fit, away)
    check_sides(fit, *sides)
    return [list(map(fit.competitors.entry, side)) for side in sides]


def seated(matches: Iterable[Sequence[Iterable[int]]]) -> pl.DataFrame:
    """Return a row of seats for each match, given the codes on each of its sides. A race's entrant has one side."""
    named = (zip(SIDES, teams, strict=False) for teams in matches)
    rows = [{seat_name(side, at): int(code) for side, team in each for at, code in enumerate(team)} for each in named]
    return pl.DataFrame(rows, infer_schema_length=None).cast(pl.UInt32)


def value_of(name: str, given: Any) -> Any:
    """The value of a field of a match, read as the cell of a file would be. It is None if `given` says nothing."""
    if type(given) is int or type(given) is dt.date:
        return checked(name, given)
    if isinstance(given, str):
        return _read(name, given)
    return None if _is_missing(given) else checked(name, given)


@lru_cache(1024)
def _read(name: str, text: str) -> Any:
    kind = FIELDS[name].kind
    if kind is dt.date or kind is str:
        return checked(name, text) if text.strip() else None
    cell = pl.Series([text])
    number = (outcomes.results if name == "result" else values.flags if kind is bool else values.numbers)(cell)[0]
    return None if values.words(cell)[0] is None else checked(name, text if number is None else number)


def outcome_of(result: Any, home_score: Any, away_score: Any) -> tuple[float, float, float]:
    """The result and the two scores, which are NaN if there are none."""
    first, second = value_of("home_score", home_score), value_of("away_score", away_score)
    outcome = None if result is None else value_of("result", result)
    if outcome is None and first is not None and second is not None:
        outcome = 1.0 if first > second else 0.0 if first < second else 0.5
    if outcome is None or outcome not in (0, 0.5, 1) or (first is None) != (second is None):
        raise DataError("Give both scores, or a result such as 1, 0.5, 0, 'W' or '1-0'.", option="result", value=result)
    return (outcome, nan, nan) if first is None else (outcome, first, second)


def _is_missing(given: Any) -> bool:
    return given is None or (given != given if isinstance(given, float) else str(given) in ("nan", "<NA>"))


def details_of(given: Mapping[str, Any], others: Sequence[str] = ()) -> dict[str, Any]:
    """Return the details that say something, checked. A misspelt one may be among `others`, the caller's keywords."""
    said: dict[str, Any] = {}
    for name, each in given.items():
        if name not in DETAILS:
            raise UnknownOptionError(f"A match has no {name!r}.{suggest(name, [*DETAILS, *others])}", option=name)
        if name == "features":
            said |= _features(each or {})
        elif each is not None and (value := _market_odds(each) if name == "odds" else value_of(name, each)) is not None:
            said[name] = value
    return said


def row_of(fit: Fit, said: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a `Match` that follow its scores, and then the other details. A new context gets the next code."""
    day = said.get("date", fit.day)
    row = {**_USUAL, "neutral": not fit.has_home_side, **said, "day": day}
    row["season"] = fit.calendar.season_of(said.get("season"), day, fit.season, fit.day)
    if "context" in said:
        row["context"] = (fit.contexts.find(said["context"]) or (len(fit.contexts),))[0]
    if "stage" in said:
        row["stage"] = stage_of(said["stage"])
    if "odds" in said:
        row["market_odds"] = row.pop("odds")
    if "spread" in said:
        row["market_margin"] = -said["spread"]
    if "total_line" in said:
        priced = with_latest_prices(pl.DataFrame({"total_line": said["total_line"]}))
        row["market_total"] = priced["market_total"][0] or nan
    if "home_adjust" in said or "away_adjust" in said:
        row["adjust"] = said.get("home_adjust", 0.0) - said.get("away_adjust", 0.0)
    return row


def fields_of(
    fit: Fit, said: Mapping[str, Any], row: Mapping[str, Any], features: pl.DataFrame | None = None
) -> tuple[Any, ...]:
    """What `row_of` gave, as the engine takes it. `features` is what `feature_row` gave."""
    if features is not None and fit.terms.features:
        row = {**row, "features": fit.terms.coded(features)["features"].to_numpy()[0].copy()}
    if isinstance(fit.model, Classifier):
        stage = KNOCKOUT if row.get("stage") is None and "shootout" in said else row.get("stage")
        about = {name: said.get(name) for name in fit.model.classified_by}
        weight, category = fit.model.classify(**about | {"stage": stage})
        row = {**row, "weight": row["weight"] * weight, "category": category}
    return tuple(row.values())[: len(_USUAL)]


def feature_row(fit: Fit, said: Mapping[str, Any], home: int, away: int) -> pl.DataFrame | None:
    """A frame of the sides' codes and any features; None if neither the match nor the fit has any."""
    if not fit.terms.features and not (said and features_in(said)):
        return None
    given = {column: said[column] for columns in features_in(said).values() for column in columns}
    return pl.DataFrame({"home": home, "away": away, **given})


def _features(given: Any) -> dict[str, float | str | None]:
    """Turns features into columns. Each is given as a number or text, or as a pair of them for home and away."""
    if not isinstance(given, Mapping):
        raise DataError.invalid("features", given, "a mapping such as {'rest': (7, 3), 'roof': 'dome'}")
    said: dict[str, float | str | None] = {}
    for name, value in given.items():
        is_pair = isinstance(value, list | tuple) and len(value) == 2
        for side, each in zip(SIDES, value, strict=True) if is_pair else [(None, value)]:
            is_number = isinstance(each, Real) and abs(float(each)) < 1e15
            if not (is_number or isinstance(each, str) or _is_missing(each)):
                raise DataError.invalid("features", value, "a number or text, or a pair of them")
            said[feature_column(name, side)] = float(each) if is_number else unless_blank(each)
    return said


def unless_blank(given: Any) -> Any:
    """A feature's value, with any text trimmed. It is None if it says nothing, as an empty cell does."""
    given = given.strip() if isinstance(given, str) else given
    return None if _is_missing(given) or str(given).lower() in values.MISSING else given


def coming(fit: Fit, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The details and the row of a match that is to be forecast."""
    said = details_of(given)
    if said.get("date", fit.day) < fit.day:
        date = str(date_of(said["date"]))
        why = f"The ratings hold results up to {date_of(fit.day)}, so they cannot forecast {date}."
        raise DataError(f"{why} Use {option('as_of', date)} to forget the later ones.", option="as_of", value=date)
    if (season := said.get("season", "")) in fit.calendar.labels[: fit.season] and any(map(str.isdigit, season)):
        raise DataError(f"The ratings hold results from after season {season}. Use {option('as_of')} to forget them.")
    if "context" in said and fit.model.uses.context:
        fit.contexts.entry(said["context"])
    if length := said.get("best_of"):
        fit.require_lengths()
        if (seen := fit.tally.counted().edition).counts_sets and not length % 2 and all(n % 2 for n in seen.lengths):
            raise DataError.invalid("best_of", length, "odd, as it is in all the results")
        is_known = fit.model.uses.best_of or length == fit.tally.usual_length()
        if not is_known and (fit.state.shared[field.DRAWS] or not fit.tally.edition.target(length)):
            logging.getLogger("arpad").info(f"Under {fit.model.label}, {option('best_of')} changes no chance here.")
    if said:
        check_features(fit, features_in(said))
        fit.terms.refuse_misspelt([said] if fit.model.uses.features else [])
    if "spread" in said and isinstance(fit.model, OrderFree):
        why = f"{fit.model.label} forecasts results, not scores. Use {option('model', 'auto')}."
        raise DataError(why, option="spread")
    if "spread" in said and not fit.state.shared[field.SCORED]:
        raise DataError(f"{option('spread')} needs results with scores, to forecast a margin from.", option="spread")
    return said, row_of(fit, said)


def check_features(fit: Fit, names: Iterable[str]) -> None:
    """Raises `DataError` if any of these is not a feature that the fit has learned."""
    for name in (name for name in names if name not in fit.terms.features):
        hint = suggest(name, fit.terms.features) or f" Rate the results with {option('features', [name])}."
        raise DataError(f"The ratings have no feature {name!r}.{hint}", option="features", value=name)


def with_details(fit: Fit, rows: pl.DataFrame, **given: Any) -> pl.DataFrame:
    """Return the rows with the details that `predict` takes, which are the same for all of them."""
    said, row = coming(fit, given)
    names = {*said, *["season"] * ("date" in said)} - {"odds", *["context"] * (row["context"] == len(fit.contexts))}
    rows = rows.with_columns(pl.lit(row[name]).alias(name) for name in names)
    return rows.with_columns(pl.col("^date$").cast(pl.Date))


def _market_odds(odds: Any) -> float | None:
    """Return the log odds of the home side's expected score, by the prices of a match."""
    if np.ndim(odds) != 1 or len(odds) not in (2, 3):
        raise DataError.invalid("odds", odds, "the prices of home and away, with any draw between them")
    prices: dict[str, float | None] = dict.fromkeys(f"close_{each}" for each in (OUTCOMES if len(odds) == 3 else SIDES))
    for name, price in zip(prices, odds, strict=True):
        try:
            prices[name] = None if _is_missing(price) else decimal_odds(price)
        except ArpadError as error:  # As in a file, it is no price, and the result still counts.
            logging.getLogger("arpad").warning(str(error))
    return with_latest_prices(pl.DataFrame([prices]).cast(pl.Float64))["market_odds"].item()
