"""One competitor's matches from their own side, with all that made each change."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isnan
from typing import Any

import polars as pl

from arpad.ratings import views
from arpad.tables import Column, Row

UNSEEN = 0.05
WAITING = "(time since)"


def up_to_date(rows: pl.DataFrame, rating: float, date: Any) -> pl.DataFrame:
    """Add a last row for whatever has moved a competitor's rating since their last match, so that it ends on `rating`.

    An unrated player's `rating` is NaN, and they get no such row. For a first rating, the row has no change.
    """
    if rows.is_empty() or isnan(rating):
        return rows
    change = None if (before := rows["new_rating"][-1]) is None else rating - before
    if change is not None and abs(change) <= UNSEEN:
        return rows
    last = pl.DataFrame({"date": date, "name": rows["name"][-1], "change": change, "new_rating": rating})
    return pl.concat([rows, last], how="diagonal_relaxed")


def explanation(rows: pl.DataFrame) -> list[Column]:
    def unless_always(field: str, usual: float) -> Callable[[Row], Any]:
        varies = field in rows.columns and bool(((rows[field] - usual).abs() > 1e-9).any())
        return lambda row: row[field] if varies else None

    carried = Column("Carried", _carried, "+.1f", optional=True)
    rating, new = Column("Rating", "rating", ".1f", optional=True), Column("New", "new_rating", ".1f")
    change = Column("Change", "change", "+.2f")
    opponent = Column("Opponent", lambda row: views.side(_opponent(row))(row) if row["side"] else WAITING)
    score = Column("Score", lambda row: views.score(row, flipped=row["side"] == "away") if row["away"] else None, "s")
    if "p_win" in rows.columns and (rows["field"] > 2).any():
        event = Column("Event", lambda row: row["event"] if row["side"] else WAITING)
        place, k = _if_played(views.PLACE), Column("K", "k", ".1f", optional=True)
        return [views.DATE, event, _if_played(opponent), score, place, carried, rating, views.WIN, k, change, new]
    advantage, has_evidence = unless_always("home_advantage", 0), "market_expected" in rows.columns
    played = [
        Column("Partner", lambda row: [name for name in views.side(row["side"])(row) if name != row["name"]]),
        score,
        Column("Shots", _shots, "s", optional=True),
    ]
    factors = [
        Column("Against", lambda row: row[f"{_opponent(row)}_rating"], ".1f", optional=True),
        Column("Venue", lambda row: _signed(row, advantage(row)), "+.0f", optional=True),
        Column("Expected", _expected, ".3f"),
        Column("By the odds", partial(_own_share, "market_expected"), ".3f"),
        Column("Expected margin", lambda row: _signed(row, row["expected_margin"] if has_evidence else None), "+.1f"),
        Column("By the spread", lambda row: _signed(row, row.get("market_margin")), "+.1f", optional=True),
        Column("K", "k", ".1f"),
        Column("Weight", unless_always("weight", 1), "g", optional=True),
        Column("Margin", unless_always("margin_factor", 1), ".2f", optional=True),
        Column("Surprise", _surprise, "+.3f"),
        Column("Other", _other, "+.2f"),
    ]
    return [views.DATE, opponent, *map(_if_played, played), carried, rating, *map(_if_played, factors), change, new]


def record_in(rows: pl.DataFrame) -> str:
    """How many of one competitor's matches they won, drew and lost, in words."""
    scores = [result if side == "home" else 1 - result for result, side in rows["result", "side"].iter_rows()]
    return f"won {scores.count(1)}, drawn {scores.count(0.5)} and lost {scores.count(0)}"


def _if_played(column: Column) -> Column:
    return replace(column, value=lambda row: column.of(row) if row["side"] else None)


def _carried(row: Row) -> Any:
    return row["carried"] if abs(row["carried"] or 0) > UNSEEN else None


def _opponent(row: Row) -> str:
    return "away" if row["side"] == "home" else "home"


def _signed(row: Row, for_home: float | None) -> float | None:
    return for_home if row["side"] == "home" or for_home is None else -for_home


def _own_share(field: str, row: Row) -> Any:
    return row.get(field) if row["side"] == "home" or row.get(field) is None else 1 - row[field]


def _expected(row: Row) -> Any:
    return row["away_expected"] if row["side"] == "away" and "away_expected" in row else _own_share("expected", row)


def _shots(row: Row) -> str | None:
    for kind, unit in (("xg", " xG"), ("shots", ""), ("shots_on_target", " on target")):
        own, other = (row.get(f"{side}_{kind}") for side in (row["side"], _opponent(row)))
        if own is not None and other is not None:
            return f"{own:.3g}-{other:.3g}{unit}"
    return None


def _surprise(row: Row) -> Any:
    return row["surprise"] if row["side"] == "home" else row.get("away_surprise", -row["surprise"])


def _other(row: Row) -> Any:
    """The part of a change that does not come from the surprise."""
    rest = row["change"] - row["k"] * row["weight"] * row.get("margin_factor", 1) * _surprise(row)
    return rest if abs(rest) >= 0.005 else None
