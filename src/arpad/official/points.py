"""`arpad.points`: a rolling ranking by points, as in tennis."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from arpad.errors import DataError, UnknownNameError, option, suggest
from arpad.matches.calendar import DateLike, as_date
from arpad.matches.names import fold
from arpad.ratings.views import DATE
from arpad.reading.lists import read_awards
from arpad.tables import Column, Tabular, View

MANDATORY = (
    "Australian Open", "Roland Garros", "French Open", "Wimbledon", "US Open", "Indian Wells", "Miami", "Madrid",
    "Rome", "Canada", "Montreal", "Toronto", "Cincinnati", "Shanghai", "Paris",
)  # fmt: skip
FINALS = ("ATP Finals", "Tour Finals", "ATP World Tour Finals", "Masters Cup", "Finals")
RANKING = [
    Column("Rank", "rank", "d"),
    Column("Name", "name"),
    Column("Points", "points", ",.10g"),
    Column("Results", "results", "d"),
    Column("Next drop", "next_drop"),
    Column("Event", "dropping_event"),
    Column("Dropping", "dropping", ",.10g"),
    Column("Leaves", "points_after", ",.10g"),
]
AWARDS = [
    DATE,
    Column("Event", "event"),
    Column("Kind", "kind"),
    Column("Points", "points", ",.10g"),
    Column("Counts", lambda row: "yes" if row["counted"] else "no"),
    Column("Drops", "drops"),
]


@dataclass(frozen=True, repr=False)
class PointsRanking(Tabular):
    date: dt.date
    best: int
    weeks: int
    _results: pl.DataFrame

    def view(self, name: str | None = None) -> View:
        always = ", ".join(self._results.filter(pl.col("kind") != "other")["event"].unique().sort()) or "none"
        caption = f"The best {self.best} in {self.weeks} weeks, on {self.date}. Mandatory: {always}."
        return View(caption, self.table(), RANKING) if name is None else View(caption, self.results(name), AWARDS)

    def results(self, name: str | None = None) -> pl.DataFrame:
        """Each result that is alive, whether it is `counted`, and the day on which it `drops`."""
        rows = _counted(self._results, self.best).sort("name", "drops", "event")
        if name is not None:
            names = {fold(each): each for each in rows["name"].unique()}
            if fold(name) not in names:
                raise UnknownNameError(f"{name!r} has no points on {self.date}.{suggest(name, names.values())}")
            rows = rows.filter(name=names[fold(name)])
        return rows.select("name", "date", "event", "kind", "points", "counted", "drops")

    def table(self) -> pl.DataFrame:
        """`dropping` is what the next counted results to expire are worth; `points_after` lets spare ones step in."""
        rows, points, counted = _counted(self._results, self.best), pl.col("points"), pl.col("counted")
        rows = rows.with_columns(next_drop=pl.col("drops").filter(counted).min().over("name"))
        due = counted & (pl.col("drops") == pl.col("next_drop"))
        table = rows.group_by("name").agg(
            points.filter(counted).sum(),
            results=counted.sum().cast(pl.Int64),
            next_drop=pl.col("next_drop").first(),
            dropping=points.filter(due).sum(),
            dropping_event=pl.col("event").filter(due).sort().str.join(", "),
        )
        left = _counted(rows.filter(pl.col("drops") > pl.col("next_drop")), self.best)
        after = left.group_by("name").agg(points_after=points.filter(counted).sum())
        table = table.join(after, on="name", how="left").with_columns(pl.col("points_after").fill_null(0))
        table = table.sort("points", "name", descending=[True, False])
        return table.select(points.rank("min", descending=True).cast(pl.Int64).alias("rank"), pl.all())


def points(
    awards: Any,
    date: DateLike | None = None,
    *,
    best: int | None = None,
    weeks: int = 52,
    mandatory: Sequence[str] | None = None,
    date_order: str | None = None,
) -> PointsRanking:
    """The ranking on a date, by default the Monday after the last event, from rows of `date, name, event, points`.

    The total is the mandatory events, plus the best others up to `best` results, plus the Finals.
    """
    if not 1 <= weeks <= 5200 or (best is not None and best < 1):
        raise DataError(f"{option('weeks')} must be from 1 to 5,200, and {option('best')} at least 1.")
    rows = read_awards(awards, date_order)
    rows = rows.with_columns(starts=pl.col("date").dt.truncate("1w") + dt.timedelta(weeks=1))
    rows = rows.with_columns(drops=pl.col("starts") + dt.timedelta(weeks=weeks), kind=_kinds(rows, mandatory))
    day = rows.select(pl.col("starts").max()).item() if date is None else as_date(date)
    alive = rows.filter(pl.col("starts") <= day, pl.col("drops") > day)
    return PointsRanking(day, best or (19 if day.year in (2024, 2025) else 18), weeks, alive)


def _kinds(rows: pl.DataFrame, mandatory: Sequence[str] | None) -> pl.Expr:
    def named(names: Sequence[str]) -> pl.Expr:
        wanted = {fold(name) + ending for name in names for ending in ("", " masters", " open")}
        return pl.col("event").is_in([event for event in rows["event"].unique() if fold(event) in wanted])

    for name in mandatory or ():
        if not rows.select(named([name]).any()).item():
            raise UnknownNameError(f"There is no event {name!r}.{suggest(name, rows['event'].unique())}")
    is_listed = "mandatory" in rows.columns and mandatory is None
    is_mandatory = pl.col("mandatory") if is_listed else named(mandatory or MANDATORY)
    other = pl.when(is_mandatory).then(pl.lit("mandatory")).otherwise(pl.lit("other"))
    return pl.when(named(FINALS)).then(pl.lit("finals")).otherwise(other)


def _counted(rows: pl.DataFrame, best: int) -> pl.DataFrame:
    """Of equal results, the later one counts, since it lasts longer."""
    kind = pl.col("kind")
    place = (kind == "other").cum_sum().over("name") + (kind == "mandatory").sum().over("name")
    return rows.sort("points", "drops", "event", descending=True).with_columns(
        counted=(kind != "other") | (place <= best)
    )
