"""`arpad.fide`: a rating period, game by game."""

import dataclasses
import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from arpad.errors import DataError, counted, option
from arpad.matches.calendar import DateLike, as_date
from arpad.matches.name_index import NameIndex
from arpad.matches.table import SIDES, Matches
from arpad.models.fide import rule as fide_rule
from arpad.models.fide.model import Fide
from arpad.models.fide.tables import performance
from arpad.models.fitting.classes import remarks
from arpad.models.fitting.fit import before_any_match
from arpad.ratings.inputs import inputs
from arpad.ratings.rate import rate
from arpad.ratings.ratings import Ratings
from arpad.ratings.views import DATE, NAME
from arpad.reading.lists import read_initial
from arpad.tables import Column, Tabular, View

ONE_EVENT_DAYS = 30
"""Games that all fall within so many days are one event, which is rated in the period in which it ends."""
PLAYER = "You"
PLAYERS = [
    Column("Rating", "rating", "g"),
    Column("Games", "games", "d"),
    Column("Score", "score", "g"),
    Column("Expected", "expected", ".2f", optional=True),
    Column("K", "k", "g"),
    Column("Change", "change", "+.2f"),
    Column("New rating", lambda row: "unrated" if row["unrated"] else row["new_rating"], "g"),
    Column("Performance", "performance", "g"),
    Column("Why this K", "why_k", optional=True),
]
GAMES = [
    Column("Opponent", "opponent"),
    Column("Rating", lambda row: row["opponent_rating"] or "unrated", "g"),
    Column("Score", "score", "g"),
    Column("Expected", "expected", ".2f"),
    Column("K", "k", "g"),
    Column("Change", lambda row: row["change"] if row["counted"] else "not counted", "+.2f"),
]


@dataclass(frozen=True, repr=False)
class FideChange(Tabular):
    players: pl.DataFrame
    """Each player's `rating`, `games`, `score`, `expected`, `k`, `change`, `new_rating` and `performance`."""
    games: pl.DataFrame
    """Each game, once from each side."""
    remarks: list[str]

    def view(self, by_game: bool = False) -> View:
        caption, who = " ".join(["Model: fide.", *self.remarks]), [DATE, NAME] * (self.players.height > 1)
        return View(caption, self.games, who + GAMES) if by_game else View(caption, self.players, who[1:] + PLAYERS)

    def of(self, name: str) -> "FideChange":
        name = self.players["name"][NameIndex(self.players["name"]).code(name)]
        return FideChange(self.players.filter(name=name), self.games.filter(name=name), self.remarks)


def fide(
    results: Any, *, initial: Any = None, rating_list: str | None = None, k: float | None = None, **reading: Any
) -> FideChange:
    """FIDE's changes for the games in a PGN or results file. Ratings come from its tags or from `initial`."""
    model = Fide(name="fide", rating_list=rating_list, k=k)
    matches, _, initial = inputs(results, model, initial, reading, model)
    if not len(matches):
        raise DataError("No game has a result.")
    said, initial = remarks(matches, model), None if initial is None else read_initial(initial)
    rated = _as_one_period(matches, said)
    ratings = rate(rated, model, initial=initial)
    games = _games(ratings, matches)
    if games["rating"].null_count() == games.height:
        ways = f"rating tags, home_rating and away_rating columns, or {option('initial')}"
        raise DataError(f"Nobody has a rating. Give {ways}.", option="initial")
    said += ratings.unmatched() + _later_tags(ratings, matches)
    if k is None:
        said.append("Unless told otherwise, each player is an adult with 30 games who has never been rated higher.")
    return FideChange(_players(ratings, model, games, initial), games.drop("period"), said)


def fide_player(
    rating: float | None,
    games: Sequence[tuple[float | None, float | str]],
    *,
    k: float | None = None,
    earlier_games: int | None = None,
    birth_year: int | None = None,
    peak: float | None = None,
    date: DateLike | None = None,
    rating_list: str | None = None,
) -> FideChange:
    """One player's period. Each game is the opponent's rating and the player's score; None is unrated."""
    if not games:
        raise DataError("Give at least one game, as the opponent's rating and your score: 1609:0.5")
    opponents = [f"Opponent {number}" for number in range(1, len(games) + 1)]
    played = pl.DataFrame({"home": PLAYER, "away": opponents, "result": [str(score) for _, score in games]})
    played = played.with_columns(date=as_date(date or dt.date.today()))
    about = {"matches": earlier_games, "birth_year": birth_year, "peak": peak}
    rated = [{"name": name, "rating": each} for name, (each, _) in zip(opponents, games, strict=True) if each]
    initial = [{"name": PLAYER, "rating": rating, **about}] * bool(rating) + rated
    return fide(played, initial=initial or None, rating_list=rating_list, k=k).of(PLAYER)


def _as_one_period(matches: Matches, said: list[str]) -> Matches:
    last = matches.last_date
    if last is None or (last - matches.played["date"][0]).days <= ONE_EVENT_DAYS:
        said.append("The games are one period" + (f", {last:%B %Y}." if last else ", under today's rules."))
        return dataclasses.replace(matches, played=matches.played.with_columns(date=last or dt.date.today()))
    said.append("Each calendar month is a period.")
    return matches


def _later_tags(ratings: Ratings, matches: Matches) -> list[str]:
    tags = [name for name in ("home_rating", "away_rating") if matches.has(name)]
    used = ratings.history()
    count = sum(int((matches.played[name] != used[name]).sum()) for name in tags)
    differing = f"{counted(count, 'rating tag')} of the file and the ratings used here differ"
    return [f"{differing}: each player has a first rating and the changes in these games alone."] * bool(count)


def _games(ratings: Ratings, matches: Matches) -> pl.DataFrame:
    history = ratings.history().with_columns(period=pl.col("date").dt.truncate("1mo"))
    history = history.with_columns(matches.played.select("^date$")).with_row_index()
    sides = [
        history.select(
            "index", "period", "date", "weight",
            name=own, opponent=other, rating=f"{own}_rating", opponent_rating=f"{other}_rating",
            score=pl.col("result") if own == "home" else 1 - pl.col("result"),
            expected="expected" if own == "home" else "away_expected",
            k=f"{own}_k", surprise="surprise" if own == "home" else "away_surprise",
        )
        for own, other in (SIDES, SIDES[::-1])
    ]  # fmt: skip
    # Someone who has fallen below the floor keeps a number, but is unrated from the next period on.
    fallen = (pl.col("rating") < fide_rule.FLOOR) & pl.col("period").ne_missing(pl.col("period").min().over("name"))
    games = pl.concat(sides).sort("index", maintain_order=True).with_columns(rating=pl.when(~fallen).then("rating"))
    games = games.with_columns(opponent_rating=pl.col("rating").reverse().over("index"))
    games = games.with_columns(counted=pl.col("opponent_rating").is_not_null() & (pl.col("weight") > 0))
    counts = games.select(pl.col("counted").sum().over("name", "period")).to_series()
    capped = pl.Series(np.vectorize(fide_rule.capped_k, otypes=[float])(games["k"].to_numpy(), counts.to_numpy()))
    rated = pl.col("counted") & pl.col("rating").is_not_null()
    return games.with_columns(
        expected=pl.when(rated).then("expected"),
        k=pl.when(rated).then(capped),
        change=pl.when(rated).then((capped * pl.col("surprise")).round(2)),
    ).drop("index", "weight", "surprise")


def _players(ratings: Ratings, model: Fide, games: pl.DataFrame, initial: Any) -> pl.DataFrame:
    counts = pl.col("counted")
    players = games.group_by("name", maintain_order=True).agg(
        pl.col("rating").first(),
        games=counts.sum().cast(pl.Int64),
        score=pl.col("score").filter(counts).sum(),
        expected=pl.when(pl.col("expected").count() > 0).then(pl.col("expected").sum().round(2)),
        k=pl.col("k").drop_nulls().first(),
        change=pl.when(pl.col("change").count() > 0).then(pl.col("change").sum().round(2)),
        opponents=pl.col("opponent_rating").filter(counts).sum(),
    )
    after = ratings.table().select("name", "unrated", new_rating="rating")
    performances = [
        performance(total, 2 * score, count) if count else None
        for total, score, count in players.select("opponents", "score", "games").rows()
    ]
    assert ratings.matches is not None
    start, year = before_any_match(model, ratings.matches, initial), ratings.matches.played["date"][0].year
    reasons = [
        None if k is None else model.why_period_k(start.state, start.competitors.code(name), rating or 0, year, k)
        for name, rating, k in players.select("name", "rating", "k").rows()
    ]
    players = players.join(after, on="name", maintain_order="left").select(
        pl.exclude("opponents", "unrated"),
        performance=pl.Series(performances, dtype=pl.Float64),
        unrated="unrated",
        why_k=pl.Series(reasons, dtype=pl.String),
    )
    return players.sort("new_rating", "name", descending=[True, False], nulls_last=True)
