"""Leaderboards, histories and forecasts."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from arpad.tables import Column, Row, harmless

if TYPE_CHECKING:
    import polars as pl

SHOWN_CONTEXTS = 4
NEGLIGIBLE = 0.001
"""A chance of a draw below this is not worth a column."""


def side(name: str) -> Callable[[Row], list[str]]:
    """A side's name, with any teammates."""
    return lambda row: [
        value for field, value in row.items() if value and (field == name or field.removeprefix(f"{name}_").isdigit())
    ]


def _score(row: Row, flipped: bool = False) -> str:
    pair: list[Any] = [row.get("home_score"), row.get("away_score")]
    if None in pair:
        pair = [row["result"], 1 - row["result"]]
    score = "-".join("1/2" if each == 0.5 else f"{each:g}" for each in (pair[::-1] if flipped else pair))
    if (pair[0] > pair[1]) - (pair[0] < pair[1]) == 2 * row["result"] - 1:
        return score
    return f"{'LDW'[int(2 * abs(flipped - row['result']))]} {score}"


def _if_draws_matter(field: str) -> Callable[[Row], float | None]:
    return lambda row: row[field] if row.get("p_draw", 0) >= NEGLIGIBLE else None


DATE = Column("Date", lambda row: row["date"] and str(row["date"]))
NAME, HOME, AWAY = (Column(each.capitalize(), side(each)) for each in ("name", "home", "away"))
NOTE = Column("Note", lambda row: "provisional" if row.get("provisional") else None)
CHANCES = [
    Column("Home win", "p_home", ".1%"),
    Column("Draw", _if_draws_matter("p_draw"), ".1%"),
    Column("Away win", "p_away", ".1%"),
]
HISTORY = [
    DATE,
    HOME,
    AWAY,
    Column("Result", _score, "s"),
    Column("Home rating", "home_rating", ".0f"),
    Column("Away rating", "away_rating", ".0f"),
    *(replace(column, optional=True) for column in CHANCES),
    Column("Over", "p_over", ".1%"),
    Column("Change", "home_change", "+.1f"),
]
SMOOTHED = [*HISTORY[:4], Column("Strength", "rating", ".0f"), Column("+/-", "uncertainty", ".0f"), *HISTORY[4:6]]
FORECASTS = [
    DATE,
    HOME,
    AWAY,
    *CHANCES,
    Column("Is better", "p_better", ".1%", optional=True),
    Column("Margin", "expected_margin", "+.1f", optional=True),
    Column("Spread", "spread", "+g"),
    Column("Covers", "p_cover", ".1%"),
    Column("Push", lambda row: row.get("p_push") or None, ".1%"),
    Column("Fair home", "fair_home", ".2f", optional=True),
    Column("Fair draw", _if_draws_matter("fair_draw"), ".2f", optional=True),
    Column("Fair away", "fair_away", ".2f", optional=True),
    NOTE,
]
MARKET = [
    DATE,
    HOME,
    AWAY,
    Column("Line", "line", "g"),
    Column("Outcome", "outcome"),
    Column("Chance", "probability", ".1%"),
    Column("Push", lambda row: row["push"] or None, ".1%"),
    Column("Fair odds", "fair_odds", ".2f"),
    NOTE,
]


EVENT, WIN = Column("Event", "event"), Column("Win", "p_win", ".1%")
PLACE = Column("Place", lambda row: f"{row['place'] or 'out'} of {row['field']}", "s")
ENTRIES = [DATE, EVENT, NAME, PLACE, Column("Rating", "rating", ".1f"), WIN, Column("Change", "change", "+.2f")]
ENTRANTS = [
    *(DATE, EVENT, NAME, Column("Rating", "rating", ".0f", optional=True), WIN),
    Column("Top 3", "p_top_3", ".1%"),
    Column("Expected place", "expected_place", ".1f"),
    Column("Fair odds", "fair_odds", ".2f", optional=True),
    NOTE,
]


def history(table: "pl.DataFrame") -> list[Column]:
    return ENTRIES if "p_win" in table.columns else HISTORY


def forecasts(table: "pl.DataFrame") -> list[Column]:
    return MARKET if "outcome" in table.columns else ENTRANTS if "p_win" in table.columns else FORECASTS


def effects(table: "pl.DataFrame") -> list[str]:
    """A sentence on each feature."""

    def about(row: Row, effect: str = "effect", uncertainty: str = "uncertainty") -> str:
        return f"{row[effect]:+.3g} +/- {row[uncertainty]:.2g}"

    said = []
    for (name,), rows in table.partition_by("feature", as_dict=True).items():
        whole, *items = rows.to_dicts()
        parts = []
        if whole["effect"] is not None:
            parts.append(f"{about(whole)} rating points {'for an unfamiliar one' if items else 'a unit'}")
        if whole["total_effect"] is not None:
            parts.append(f"{about(whole, 'total_effect', 'total_uncertainty')} on the total")
        if items:
            lowest, highest = (pick(items, key=lambda row: row["effect"]) for pick in (min, max))
            parts.append(f"from {about(lowest)} for {lowest['item']} to {about(highest)} for {highest['item']}")
        said.append(harmless(f"Effect of {name}: {'; '.join(parts) or 'none, as it never varies'}."))
    return said


def _marked_rating(row: Row) -> str:
    mark = "!" if row.get("perfect_score") else "?" if row["provisional"] else " "
    return "unrated" if row.get("unrated") else f"{row['rating']:.0f}{mark}"


def _range(low: str, high: str) -> Callable[[Row], str | None]:
    return lambda row: (
        None if row.get(low) is None else " to ".join(dict.fromkeys(f"{row[end]:.0f}" for end in (low, high)))
    )


def leaderboard_key(table: "pl.DataFrame", thin_below: int) -> str:
    """What the marks and the less plain columns mean."""
    has_intervals = "rating_low" in table.columns
    perfect = table["perfect_score"] if has_intervals else table["provisional"] & False
    meanings = {
        "+/- is one standard deviation.": "uncertainty" in table.columns and not has_intervals,
        "Ranks are those that the 95% intervals allow.": has_intervals,
        "! marks a perfect score, for or against, which only the prior keeps finite.": perfect.any(),
        f"? marks a rating that rests on fewer than {thin_below} matches.": (table["provisional"] & ~perfect).any(),
    }
    return " ".join(text for text, applies in meanings.items() if applies)


def leaderboard(table: "pl.DataFrame") -> list[Column]:
    draws = bool(table["draws"].sum())
    contexts = sorted(
        (name for name in table.columns if name.startswith("rating_") and name not in ("rating_low", "rating_high")),
        key=lambda name: table[name].null_count(),
    )
    return [
        Column("Rank", "rank", "d"),
        NAME,
        Column("Rating", _marked_rating, "s"),
        *[Column("+/-", "uncertainty", ".0f")] * ("rating_low" not in table.columns),
        Column("95% interval", _range("rating_low", "rating_high"), "s"),
        Column("Ranks", _range("rank_best", "rank_worst"), "s", optional=True),
        *[Column("Pool", "pool", "d")] * ("pool" in table.columns and table["pool"].n_unique() > 1),
        Column("Volatility", "volatility", ".4f", optional=True),
        Column("Attack", "attack", "+.2f", optional=True),
        Column("Defence", "defence", "+.2f", optional=True),
        Column("Matches", "matches", ",d", optional=True),
        Column(
            "W-D-L" if draws else "W-L",
            lambda row: "-".join(str(row[each]) for each in ("wins", "draws", "losses") if draws or each != "draws"),
            "s",
        ),
        Column("Form", "form", optional=True),
        Column("Change", "last_change", "+.1f", optional=True),
        Column("Peak", "peak", ".0f", optional=True),
        Column("Last played", lambda row: row["last_played"] and str(row["last_played"]), optional=True),
        *(Column(name.removeprefix("rating_"), name, ".0f", optional=True) for name in contexts[:SHOWN_CONTEXTS]),
    ]


def _surprise(row: Row) -> float:
    return row["surprise"] if row["side"] == "home" else row.get("away_surprise", -row["surprise"])


def _other(row: Row) -> float | None:
    """The part of a change that does not come from the surprise."""
    rest = row["change"] - row["k"] * row["weight"] * row.get("margin_factor", 1) * _surprise(row)
    return rest if abs(rest) >= 0.005 else None


def explanation(rows: "pl.DataFrame") -> list[Column]:
    """One competitor's matches, from that competitor's side."""

    def own(at_home: Callable[[Row], Any], away: Callable[[Row], Any]) -> Callable[[Row], Any]:
        return lambda row: (at_home if row["side"] == "home" else away)(row)

    def unless_always(field: str, usual: float) -> Callable[[Row], Any]:
        varies = field in rows.columns and bool(((rows[field] - usual).abs() > 1e-9).any())
        return lambda row: row[field] if varies else None

    if "p_win" in rows.columns:
        return [
            DATE,
            EVENT,
            *ENTRIES[3:-1],
            Column("K", "k", ".1f", optional=True),
            ENTRIES[-1],
            Column("New", "new_rating", ".1f"),
        ]
    advantage = unless_always("home_advantage", 0)
    return [
        DATE,
        Column("Opponent", own(side("away"), side("home"))),
        Column("Score", own(_score, lambda row: _score(row, flipped=True)), "s"),
        Column(
            "Carried", lambda row: row["carried"] if abs(row["carried"] or 0) > 0.05 else None, "+.1f", optional=True
        ),
        Column("Rating", "rating", ".1f", optional=True),
        Column("Against", own(lambda row: row["away_rating"], lambda row: row["home_rating"]), ".1f", optional=True),
        Column("Venue", own(advantage, lambda row: advantage(row) and -advantage(row)), "+.0f", optional=True),
        Column(
            "Expected",
            own(lambda row: row["expected"], lambda row: row.get("away_expected", 1 - row["expected"])),
            ".3f",
            optional=True,
        ),
        Column("K", "k", ".1f"),
        Column("Weight", unless_always("weight", 1), "g"),
        Column("Margin", unless_always("margin_factor", 1), ".2f"),
        Column("Surprise", _surprise, "+.3f"),
        Column("Other", _other, "+.2f"),
        Column("Change", "change", "+.2f"),
        Column("New", "new_rating", ".1f"),
    ]


def record_in(rows: "pl.DataFrame") -> str:
    """Of the competitor whose matches these are."""
    scores = [result if side == "home" else 1 - result for result, side in rows["result", "side"].iter_rows()]
    return f"{rows['name'][0]} has won {scores.count(1)}, drawn {scores.count(0.5)} and lost {scores.count(0)}."
