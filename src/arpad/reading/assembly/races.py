"""Puts entrants' rows together as races. A race of two becomes an ordinary match."""

import numpy as np
import polars as pl

from arpad.errors import option
from arpad.matches import races
from arpad.matches.calendar import DateLike, as_date
from arpad.matches.fields import TEAM_LIMIT, feature_column, features_in
from arpad.matches.summary import ReadingSummary
from arpad.matches.table import seat_name, seats
from arpad.reading.advice import RemediableError, Remedy
from arpad.reading.assembly.copies import mark_copied_races
from arpad.reading.assembly.left_out import set_aside
from arpad.reading.options import Options

_TEAM = feature_column(races.TEAM)


def _still_to_run(rows: pl.DataFrame, as_of: DateLike | None) -> pl.DataFrame:
    """Forget how the races from a date on went, before that can decide who is in them and who are teammates."""
    if as_of is None or "date" not in rows.columns:
        return rows
    is_known, reason = (pl.col("date") < as_date(as_of)).fill_null(True), pl.col("^left_out$")
    finish = pl.when(is_known).then(pl.col("^(mark|is_out)$"))
    return rows.with_columns(finish, pl.when(is_known | (reason != "did not start")).then(reason))


def as_races(
    rows: pl.DataFrame, summary: ReadingSummary, names: pl.Series, options: Options
) -> tuple[pl.DataFrame, pl.DataFrame, ReadingSummary]:
    """The two-sided matches and the entries. In both, `order` is where each stood."""
    rows, is_entry = _still_to_run(rows, options.as_of).with_row_index("order"), pl.col("race").is_not_null()
    matches = rows.filter(~is_entry).drop("race", "mark", "is_out", strict=False)
    entries, summary = set_aside(rows.filter(is_entry) if matches.height else rows, summary)
    entries = _with_teams(_numbered(entries, names))
    entries, summary = _without_unsound(entries, summary, names, options.skip_bad_rows)
    entries, summary = set_aside(*mark_copied_races(entries, summary))
    entries = entries.with_columns(
        **races.in_order(*(entries[name].to_numpy() for name in ("race", "mark", "finished"))),
        order=pl.col("race") if not matches.height else pl.col("order").min().over("race"),
    )
    duels, entries = entries.filter(pl.col("field") == 2), entries.filter(pl.col("field") > 2)
    if duels.height:
        matches = pl.concat([matches, _as_matches(duels, not entries.height)], how="diagonal_relaxed")
    matches = matches.drop(each.name for each in matches if len(each) and not each.count() and each.name != "result")
    entries = races.with_prices_against(entries) if entries.height else entries
    return matches, entries.drop("race", "mark", "finished", "is_out", strict=False), summary


def with_entries(matches: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    if matches.height and entries.height:
        both = pl.concat([matches.drop("round", "last_day", strict=False), entries], how="diagonal_relaxed")
        return both.sort("order", maintain_order=True).drop("order")
    return (matches.sort("order", maintain_order=True) if matches.height else entries).drop("order")


def _numbered(entries: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    """Sorted, with a number for each race. In one that was run, those without a mark did not finish."""
    keys = [name for name in ("file", "date", "season") if name in entries.columns and entries[name].n_unique() > 1]
    if keys:  # Seasons stay in the order in which they come.
        first = {"season": pl.col("order").min().over("season")}
        entries = entries.with_columns(race=pl.struct(*(first.get(key, key) for key in keys), "race").rank("dense"))
    is_run = pl.col("mark").is_not_null() | pl.coalesce("^is_out$", False)
    mark = pl.col("mark")
    if entries["mark"].has_nulls():
        mark = mark.fill_null(pl.when(is_run.any().over("race")).then(np.inf))
    entries = entries.with_columns(mark=mark, finished=pl.col("mark").is_not_null(), race=pl.col("race").cast(pl.Int64))
    by_name = pl.lit(names.rank("ordinal")).gather(pl.col("home"))  # So that the order of the rows cannot matter.
    step, rises = pl.col("race").diff(), pl.col("mark") > pl.col("mark").shift()
    is_sorted = entries.select(((step > 0) | ((step == 0) & rises.fill_null(False))).slice(1).all()).item()
    return entries if is_sorted else entries.sort("race", "mark", by_name)


def _with_teams(entries: pl.DataFrame) -> pl.DataFrame:
    """Teammates who always share their place are one side. Otherwise the team is a feature, as a driver's car is."""
    if _TEAM not in entries.columns:
        return entries
    entries = entries.with_columns(side=pl.coalesce(pl.col(_TEAM).cast(pl.String), pl.format("\0{}", "home")))
    teams = entries.filter("finished").group_by("race", "side").agg(marks=pl.col("mark").n_unique(), size=pl.len())
    if (teams["marks"] > 1).any() or not (teams["size"] > 1).any() or (teams["size"] > TEAM_LIMIT).any():
        return entries.drop("side")
    sides = entries.group_by("race", "side", maintain_order=True).agg("home", pl.exclude("home").first())
    width = int(sides["home"].list.len().max())  # type: ignore[arg-type]
    members = {seat_name("home", seat): pl.col("home").list.get(seat, null_on_oob=True) for seat in range(width)}
    return sides.with_columns(**members).drop("side", _TEAM)


def _without_unsound(
    entries: pl.DataFrame, summary: ReadingSummary, names: pl.Series, skip: bool
) -> tuple[pl.DataFrame, ReadingSummary]:
    listed = pl.concat(entries.select("race", "file", "line", "event", who=seat) for seat in seats(entries, "home"))
    listed = listed.drop_nulls("who")
    pairs = np.sort(listed["race"].to_numpy() * len(names) + listed["who"].to_numpy())
    twice = pairs[1:][pairs[1:] == pairs[:-1]]
    race = pl.col("race")
    alone = entries.filter(race.ne_missing(race.shift(1)) & race.ne_missing(race.shift(-1)))["race"]
    if not len(twice) + len(alone):
        return entries, summary
    if len(twice):
        found = listed.filter(race=twice[0] // len(names), who=twice[0] % len(names)).sort("line")
        why = f"{names[found['who'][0]]!r} is in the same race on {summary.files[0].counted_in} {found['line'][0]} too"
        naming = option("columns", {"event": "HEADER"})
        otherwise = f"If these are different races, give each a name or number, as in {naming}."
    else:
        found, otherwise = listed.filter(race=alone[0]), "Correct its event or its date, or take it out."
        why = f"{names[found['who'][0]]!r} is the only entrant in this race"
    entrants = race * len(names) + pl.col(seats(entries, "home"))
    is_twice = pl.any_horizontal(entrants.is_in(twice.tolist())).fill_null(False)
    # A large field can do without a few namesakes. A small one is spoilt.
    unsound = is_twice | (is_twice.mean().over("race") > 0.1) | race.is_in(alone.to_list())
    is_rare = 2 * entries.select(unsound.sum()).item() <= entries.height
    if not (skip and is_rare):
        file, line = found["file", "line"].row(-1)
        remedies = [Remedy({"skip_bad_rows": True}, "if such entries cannot be corrected")] * is_rare
        cause = f"{summary.place(file, line)}: {why}. {otherwise}"
        raise RemediableError(cause, remedies, file=summary.files[file].name, line=line)
    said = {"left_out": "bad", "problem": "this race has only one entrant, or has one of them twice"}
    marks = {name: pl.when(unsound).then(pl.lit(words)) for name, words in said.items()}
    return set_aside(entries.with_columns(**marks), summary)


def _as_matches(duels: pl.DataFrame, with_features: bool) -> pl.DataFrame:
    """The sides are put in the order of their codes, which gives nothing away."""
    duels = duels.sort("race", "home")
    first, second = duels.gather_every(2), duels.gather_every(2, 1)
    own = [name for name in duels.columns if "home" in name]
    features = {name: each for name in features_in(duels.columns) if (each := feature_column(name)) in duels.columns}
    paired = {
        feature_column(name, side): rows[column]
        for name, column in features.items()
        for side, rows in (("home", first), ("away", second))
        if with_features and name != races.TEAM
    }
    first = first.with_columns(**{name.replace("home", "away"): second[name] for name in own}, **paired)
    return first.drop(*features.values(), *races.FACTS, "place", "race", "mark", "finished", "is_out", strict=False)
