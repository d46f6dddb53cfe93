"""Adds to a fit whatever is new in some results."""

from dataclasses import replace

import polars as pl

from arpad.engine.state import UNDATED, Array
from arpad.errors import DataError, counted, option
from arpad.matches.calendar import date_of, day_of
from arpad.matches.outliers import refuse_outliers
from arpad.matches.races import are_first, numbers
from arpad.matches.table import SIDES, Matches, has, seats
from arpad.models.fitting.abilities import OrderFree
from arpad.models.fitting.classes import remarks
from arpad.models.fitting.fit import Fit
from arpad.ratings.fixtures import in_codes, in_seasons
from arpad.ratings.live.clocks import neighbours, on_held_days
from arpad.ratings.live.comparison import are_unplayed, compare, met_turned_round
from arpad.ratings.live.journal import KEPT, ChangedError, Journal, ids_of
from arpad.ratings.live.recording import FEW_ACCOUNTS, check_next_day, logger

NAMED = 20
"""A message names at most this many runs of rows."""
_NAMES_TO_COMPARE = 50


def new_results(fit: Fit, journal: Journal, matches: Matches) -> Array:
    """Return which of the played matches are new, and log any doubts. It raises if one has changed, and adds none."""
    remarks(matches, fit.model)  # A rulebook may refuse them.
    refuse_outliers(matches, fit.model.uses)
    fit.terms.given(matches.played)
    coded = on_held_days(journal, in_codes(matches.played, _codes(fit, matches)))
    names_races = any("event" in file.headers for file in matches.account.files)
    may_be_held, is_from_elsewhere = neighbours(journal, coded)
    if matches.account.timezone is None and (doubtful := matches.played.filter(is_from_elsewhere)).height:
        raise DataError(
            f"{_places(matches, doubtful)}: the ratings hold the same result a day apart, and one of the two may be "
            f"dated in UTC. Nothing was added. Give the zone of the local dates with {option('timezone')}, and if "
            "the ratings hold results in UTC, rate all the results afresh with it.",
            option="timezone",
        )
    try:
        is_new, reuses_id, looks_held = compare(journal, coded, ids_of(coded, names_races))
    except ChangedError as changed:
        what, facts = "These results differ from those that were rated: an earlier one has changed, or is missing", {}
        if (row := changed.args[0]) is not None:
            file, line = matches.played["file", "line"].row(row)
            what = f"{matches.account.place(file, line)}: this earlier result has changed, or has come late"
            facts = {"file": matches.account.files[file].name, "line": line}
        raise DataError(f"{what}. Nothing was added. To take it in, rate all the results afresh.", **facts) from None
    is_new = is_new[are_first(matches.played)][numbers(matches.played)]  # A race is new or held as a whole.
    if isinstance(fit.model, OrderFree) and (~is_new).sum() < journal.count:
        raise DataError(f"{fit.model.label} rates all the games at once, so give all the results, from the first.")
    if has(rows := matches.played.filter(is_new), "date"):
        check_next_day(fit, day_of(rows["date"][0]))
    if "id" in coded.columns:  # The names of races are expected to come again.
        _name_added(matches, reuses_id, "another result had the same id")
    _name_added(matches, looks_held, "the ratings hold a result that looks just the same")
    why = f"the ratings hold the same result a day apart, and it may have been rated without {option('timezone')}"
    _name_added(matches, is_new & may_be_held, why)
    why = "the ratings hold a result of that day with the same sides the other way round"
    _name_added(matches, is_new & met_turned_round(journal, coded), why)
    _name_the_rest(matches, is_new)
    return is_new


def without_played_fixtures(fit: Fit, journal: Journal, matches: Matches) -> Matches:
    """Return the matches, less each fixture whose result the ratings have from another file."""
    if matches.fixtures.is_empty() or matches.has_races or not journal.has_dates_like(matches.fixtures):
        return matches
    listed = pl.concat([matches.played[-KEPT:], matches.fixtures], how="diagonal_relaxed")
    is_open = are_unplayed(journal, on_held_days(journal, in_codes(listed, _codes(fit, matches))))
    return replace(matches, fixtures=matches.fixtures.filter(is_open[-matches.fixtures.height :]))


def _codes(fit: Fit, matches: Matches) -> pl.Series:
    return fit.competitors.codes(matches.names, matches.ids).fill_null(len(fit.competitors))


def _name_added(matches: Matches, is_doubtful: Array, doubt: str) -> None:
    """Counts and names some results that are added in spite of a doubt."""
    if (rows := matches.played.filter(is_doubtful)).height:
        count = counted(int((are_first(matches.played) & is_doubtful).sum()), "result")
        logger.warning(f"Added as new, although {doubt}: {count} ({_places(matches, rows)}).")


def _name_the_rest(matches: Matches, is_new: Array) -> None:
    """Counts and names each result that is not added: those that are rated already, and those that were left out."""
    if (held := matches.played.filter(~is_new)).height:
        count, last = int(are_first(held).sum()), held.row(-1, named=True)
        who = " v ".join(matches.names[last[side]] for side in SIDES if last[side] is not None)
        why = f"because the ratings hold {'it' if count == 1 else 'them'} already: {_places(matches, held)}"
        logger.warning(f"{counted(count, 'result was', 'results were')} not added, {why} (the latest has {who}).")
    for reason, count in matches.account.reasons().items():
        places = _places(matches, matches.account.left_out.filter(left_out=reason))
        logger.warning(f"{counted(count, 'row was', 'rows were')} left out ({reason}): {places}.")


def _places(matches: Matches, rows: pl.DataFrame) -> str:
    """Says where some rows are, as in `games.csv, line 2 to 9; games.csv, line 12`."""
    run = (pl.col("line").cast(pl.Int64) - pl.int_range(pl.len())).alias("run")
    runs = rows.select("file", "line").unique().sort("file", "line").group_by("file", run, maintain_order=True)
    spans = runs.agg(first=pl.min("line"), last=pl.max("line")).drop("run")
    named = spans[-NAMED:].rows()
    places = [matches.account.place(file, first) + f" to {last}" * (last > first) for file, first, last in named]
    return "; ".join(places) + f"; and {counted(spans.height - NAMED, 'earlier place')}" * (spans.height > NAMED)


def learn(fit: Fit, matches: Matches, is_new: Array) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Adds the results that are new to the fit. Returns them and the fixtures, both in the fit's codes."""
    new, kept = matches.played.filter(is_new), pl.lit(True)
    if isinstance(fit.model, OrderFree):  # It starts again from the given ratings, and takes all the results.
        new, kept, given = matches.played, pl.lit(is_new), fit.state.careers["given"]
        fit.state, fit.day, fit.season = fit.model.shape.blank(len(given)), UNDATED, 0
        fit.state.careers["given"] = given
    rows = pl.concat([new, matches.fixtures], how="diagonal_relaxed")
    used = pl.concat([rows[seat] for seat in seats(rows)]).drop_nulls().unique().sort()
    names, ids = matches.names.gather(used), None if matches.ids is None else matches.ids.gather(used)
    if len(fit.competitors) <= FEW_ACCOUNTS:
        for name in names.filter(fit.competitors.codes(names, ids).is_null())[:_NAMES_TO_COMPARE]:
            if near := fit.competitors.near(name):
                logger.warning(f"{name!r} is a new competitor, though {near!r} is known.")
    codes = pl.Series(dtype=pl.UInt32).clear(len(matches.names)).scatter(used, fit.competitors.admit(names, ids))
    fit.calendar.season_start = fit.calendar.season_start or matches.calendar.season_start
    rows = in_codes(rows, codes, fit.contexts.admit(pl.Series(matches.contexts, dtype=pl.String)))
    rows = in_seasons(fit, fit.calendar, matches, rows)
    played = rows[: new.height]
    if "date" not in rows.columns and fit.day != UNDATED:  # As in `record`, they are of the latest day.
        played = played.with_columns(date=date_of(fit.day))
    fit.make_room(len(fit.competitors))
    fit.has_home_side |= bool(new.height) and matches.has_home_side
    fit.take_tags(fit.state.careers, played)
    fit.play(played)
    added = played.filter(kept).drop("file", "line").with_columns(pl.col("^competition$").cast(pl.String))
    return added, rows[new.height :]
