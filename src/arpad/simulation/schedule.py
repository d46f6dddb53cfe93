"""Which matches make up a league season: those played, those listed, and those that a round robin still lacks."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from arpad.errors import DataError, UnknownNameError, counted, option, suggest
from arpad.matches.stages import KNOCKOUT
from arpad.matches.table import SIDES, Matches, seats
from arpad.models.fitting.fit import Fit

SIDE_LIMIT = 1000
SLACK = 0.1
"""The share of a double round robin's matches that may be missing or extra."""
ENOUGH_TO_MEET = 5
"""After so many matches a side, the sides of one league are all linked."""


@dataclass(frozen=True)
class Schedule:
    matches: Matches
    season: int
    codes: pl.Series
    """Of the sides, in order of name."""
    played: pl.DataFrame
    fixtures: pl.DataFrame
    remarks: list[str]

    @classmethod
    def of(cls, fit: Fit, matches: Matches, listed: pl.DataFrame, are_own: bool, round_robin: bool) -> Self:
        """The `listed` fixtures `are_own` if they come from the results, which may simply stop short."""
        if len(seats(matches.played)) > 2 or len(seats(listed)) > 2:
            raise DataError("A season needs one competitor on each side.")
        fixtures, bracket, complete = option("fixtures"), option("bracket"), option("round_robin", True)
        advice = f"List what is left in {fixtures}, go back with {option('as_of')}, or give a {bracket}."
        season, played, before = fit.season, matches.played, matches.played.clear()
        if "season" in listed.columns and listed.height:
            season = max(season, listed.select(pl.col("season").min()).item())
            listed = listed.filter(pl.col("season") <= season)
        if matches.has("season"):
            played, before = played.filter(season=season), played.filter(season=season - 1)
        given, had_fixtures = played.height + listed.height, bool(listed.height)
        if _league_games(played).height + _league_games(listed).height:
            played, before = _league_games(played), _league_games(before)
            listed = _league_games(listed) if are_own else listed
        if had_fixtures and listed.is_empty():
            raise DataError(f"Only play-offs are left. Give a {bracket} or, if they earn points, {fixtures}.")
        known = pl.concat([played.select(SIDES), listed.select(SIDES)])
        codes = _sides_in(known)
        codes = codes.gather(fit.competitors.names.gather(codes).arg_sort())
        _check_one_league(known, len(codes))
        _refuse_misspelt(fit, known)
        remarks = ["Play-offs are left out."] * (known.height < given)
        rest = _rest_of_round_robin(codes, known)
        fits = known.height + rest.height <= (1 + SLACK) * _round_robin_size(known)
        usual = before.height / max(_round_robin_size(before), 1)
        if not (round_robin or listed.height) and not (fits and (before.is_empty() or usual > 0.5)):
            why = f"There are no fixtures, and this league does not play a double round robin (if it does: {complete})."
            raise DataError(f"{why} {advice}")
        if rest.height and (round_robin or listed.is_empty() or (are_own and fits and abs(usual - 1) <= SLACK)):
            rest = rest.with_columns(neutral=not fit.has_home_side, season=pl.lit(season, pl.Int32))
            listed = pl.concat([listed, rest], how="diagonal_relaxed")
            added = counted(rest.height, "fixture was", "fixtures were")
            remarks.append(f"To make a double round robin, {added} added.")
        elif rest.height and fits and (before.is_empty() or usual > 0.5):
            remarks.append(f"If these are only the next fixtures of a double round robin, use {complete}.")
        if listed.is_empty():
            raise DataError(f"The season is complete. {advice}")
        return cls(matches, season, codes, played, listed, remarks)


def _league_games(rows: pl.DataFrame) -> pl.DataFrame:
    """Knock-out games earn no points, and to list them would give away who reached them."""
    return rows.filter(pl.col("stage").fill_null(0) < KNOCKOUT) if "stage" in rows.columns else rows


def _sides_in(rows: pl.DataFrame) -> pl.Series:
    return pl.concat([rows[side] for side in SIDES]).unique()


def _round_robin_size(rows: pl.DataFrame) -> int:
    count = len(_sides_in(rows))
    return count * (count - 1)


def _check_one_league(known: pl.DataFrame, sides: int) -> None:
    from scipy.sparse import coo_array, csgraph

    if not 2 <= sides <= SIDE_LIMIT:
        raise DataError(f"The season's league games have {sides:,} sides, and must have from 2 to {SIDE_LIMIT:,}.")
    ends = np.unique(known.to_numpy(), return_inverse=True)[1].reshape(-1, 2).T
    groups = csgraph.connected_components(coo_array((np.ones(known.height), tuple(ends)), (sides, sides)))[0]
    if groups > 1 and 2 * known.height >= ENOUGH_TO_MEET * sides:
        raise DataError(f"The sides fall into {groups} groups that never meet. Give the results of one league.")


def refuse_strangers(fit: Fit, fixtures: Matches) -> None:
    """Fixtures of other leagues can be skipped, but a season cannot do without one of its own."""
    codes = fit.competitors.codes(fixtures.names, fixtures.ids)
    for pair in fixtures.fixtures.select(SIDES).rows():
        if len(unknown := [fixtures.names[side] for side in pair if codes[side] is None]) == 1:
            raise _no_side(unknown[0], "has no results", fit.competitors.hint(unknown[0]))


def _refuse_misspelt(fit: Fit, known: pl.DataFrame) -> None:
    """A slip makes a side with a match or two: with no result at all, or with a near namesake that it never meets."""
    names, careers = fit.competitors.names, fit.state.careers
    games = Counter(known.to_numpy().ravel().tolist())
    usual, met = np.median(list(games.values())), {frozenset(pair) for pair in known.iter_rows()}
    few = {side for side, count in games.items() if 4 * count <= usual}
    established = set(np.flatnonzero(careers["played"][: len(names)]).tolist()) - few
    for side in sorted(games):
        is_new = not careers["played"][side]
        if (is_new or side in few) and np.isnan(careers["given"][side]):
            others = names.gather([other for other in established if frozenset((side, other)) not in met])
            digits = re.findall(r"\d+", names[side])
            alike = [each for each in others if re.findall(r"\d+", each) == digits]
            hint = suggest(names[side], alike, 0.8 if side in few else 0.9)
            if hint or (is_new and side in few):
                why = f"has {counted(games[side], 'match', 'matches')} this season, where most have {usual:.0f}"
                raise _no_side(names[side], why if side in few else "has no results", hint)


def _no_side(name: str, why: str, hint: str) -> UnknownNameError:
    advice = f"Correct it or list it in {option('aliases')}; if it is a side, give it a rating in {option('initial')}."
    return UnknownNameError(f"{name!r} {why}, so it may be misspelt.{hint} {advice}", value=name)


def _rest_of_round_robin(codes: pl.Series, known: pl.DataFrame) -> pl.DataFrame:
    """Each pair meets twice, and the side that has not yet been at home is next."""
    met, everyone, rest = Counter(known.iter_rows()), codes.to_list(), []
    for index, one in enumerate(everyone):
        for other in everyone[index + 1 :]:
            missing = sorted([(one, other), (other, one)], key=met.__getitem__)
            rest += missing[: max(2 - met[one, other] - met[other, one], 0)]
    return pl.DataFrame(rest, dict.fromkeys(SIDES, pl.UInt32), orient="row")
