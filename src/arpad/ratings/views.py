"""Leaderboards, histories and forecasts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from arpad.errors import counted
from arpad.tables import Column, Row, harmless, shares

if TYPE_CHECKING:
    import polars as pl

    from arpad.matches.table import Matches

SHOWN_CONTEXTS = 4
NEGLIGIBLE = 0.001
"""A chance of a draw below this is not worth a column."""


def side(name: str) -> Callable[[Row], list[str]]:
    """A side's name, with any teammates."""
    return lambda row: [
        value for field, value in row.items() if value and (field == name or field.removeprefix(f"{name}_").isdigit())
    ]


def sides_in(matches: "Matches | None") -> tuple[str, str]:
    """What the two sides are called."""
    if matches is not None and matches.account.is_chess:
        return "White", "Black"
    return ("Home", "Away") if matches is None or matches.has_home_side else ("Side 1", "Side 2")


def sided(columns: Sequence[Column], sides: tuple[str, str]) -> list[Column]:
    """The columns, with these names of the two `sides` in their titles in place of Home and Away."""
    words = {"Home": sides[0], "Away": sides[1], "Fair home": f"Fair {sides[0].lower()}"}
    words["Fair away"] = f"Fair {sides[1].lower()}"
    usual = re.compile(r"^(Fair home|Fair away|Home|Away)(?=( win| rating)?$)")
    return [replace(column, title=usual.sub(lambda found: words[found[0]], column.title)) for column in columns]


def score(row: Row, flipped: bool = False) -> str:
    pair: list[Any] = [row.get("home_score"), row.get("away_score")]
    letter = "LDW"[int(2 * abs(flipped - row["result"]))]
    if None in pair and (row.get("retired") or "written_score" in row):  # Among sets, 0-1 would pass for a score.
        return letter + " ret." * bool(row.get("retired"))
    if None in pair:
        pair = [row["result"], 1 - row["result"]]
    sets = _sets(row) or [(*pair, "")]
    text = " ".join(_set_text((b, a) if flipped else (a, b), mark) for a, b, mark in sets)
    lead = sum((a > b) - (a < b) for a, b, _ in sets)
    shows_result = (lead > 0) - (lead < 0) == 2 * row["result"] - 1
    return text if shows_result else f"{letter} {text}"


def _set_text(scores: tuple[float, float], mark: str) -> str:
    """Write one pair of scores. The `mark` of a match tie-break is an opening bracket, which this closes."""
    return mark + "-".join("1/2" if each == 0.5 else f"{each:g}" for each in scores) + "]" * len(mark)


def _sets(row: Row) -> list[tuple[Any, ...]]:
    """The home side's games come first. The file's order shows in their sum or, if that is level, in the result."""
    written = re.sub(r"\(.*?\)", " ", row.get("written_score") or "")
    sets = [(int(a), int(b), mark) for mark, a, b in re.findall(r"(\[?)(\d+)\s*[-:\u2010-\u2015]\s*(\d+)", written)]
    leads = [(a > b) - (a < b) for a, b, _ in sets]
    games = sum(lead if mark else a - b for lead, (a, b, mark) in zip(leads, sets, strict=True))
    if len(sets) < 2 or row["home_score"] is None or abs(games) != abs(margin := row["home_score"] - row["away_score"]):
        return []
    return [(b, a, mark) for a, b, mark in sets] if (games * margin or sum(leads) * (row["result"] - 0.5)) < 0 else sets


def chances(row: Row) -> dict[str, str]:
    """A row's chances as text, rounded so that they add up to 100%. A negligible chance of a draw is left out."""
    fields = ["p_home", "p_draw", "p_away"] if (row.get("p_draw") or 0) >= NEGLIGIBLE else ["p_home", "p_away"]
    values = [row.get(field) for field in fields]
    return {} if None in values else dict(zip(fields, shares(values), strict=True))  # type: ignore[arg-type]


DATE = Column("Date", "date")
NAME, HOME, AWAY = (Column(each.capitalize(), side(each)) for each in ("name", "home", "away"))
NOTE = Column("Note", lambda row: "provisional" if row.get("provisional") else None)
CHANCES = [
    Column("Home win", lambda row: chances(row).get("p_home"), ".1%"),
    Column("Draw", lambda row: chances(row).get("p_draw"), ".1%"),
    Column("Away win", lambda row: chances(row).get("p_away"), ".1%"),
]
HISTORY = [
    DATE,
    HOME,
    AWAY,
    Column("Result", score, "s"),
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
    Column("Fair draw", lambda row: row["fair_draw"] if row["p_draw"] >= NEGLIGIBLE else None, ".2f", optional=True),
    Column("Fair away", "fair_away", ".2f", optional=True),
    NOTE,
    Column("New", "new_items"),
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


def _range(low: str, high: str, row: Row) -> str | None:
    return None if row.get(low) is None else " to ".join(dict.fromkeys(f"{row[end]:.0f}" for end in (low, high)))


def filtered(
    gone: int,
    top: int | None = None,
    min_matches: int = 0,
    active_since: Any = None,
    since: Any = None,
    all: bool = False,
) -> str:
    """What a leaderboard's filters do, in words. `gone` counts the competitors who no longer play."""
    whom = [f"at least {min_matches:,} match{'es' * (min_matches > 1)}"] * bool(min_matches)
    whom += [f"a match on or after {active_since}"] * bool(active_since)
    only = f"Only {'the top ' + format(top, ',') if top else 'those'}{' with ' * bool(whom)}{' and '.join(whom)}."
    said = [only] * bool(top or whom)
    said += [f"This leaves out {counted(gone, 'former competitor')}."] * bool(gone and not all and not active_since)
    return " ".join(said + [f"Moves are since {since}."] * bool(since))


def _places(row: Row) -> str | None:
    if (climbed := row["rank_change"]) is None:
        return "new" if row["rank"] else None
    return f"{climbed:+d}" if climbed else "="


def _has_pools(table: "pl.DataFrame") -> bool:
    return "pool" in table.columns and table["pool"].drop_nulls().n_unique() > 1


def leaderboard_key(table: "pl.DataFrame", thin_below: int) -> str:
    """What the marks and the less plain columns mean."""
    has_intervals = "rating_low" in table.columns
    perfect = table["perfect_score"] if has_intervals else table["provisional"] & False
    thin = table["provisional"] & ~perfect
    since = ", counted from any change of division or missed season" * (thin & (table["matches"] >= thin_below)).any()
    won_but_fell = table["form"].str.ends_with("W") & (table["last_change"] < -0.5) & ("attack" in table.columns)
    meanings = {
        "+/- is one standard deviation.": "uncertainty" in table.columns and not has_intervals,
        "Moved is in rating points, and Places counts those climbed.": "rank_change" in table.columns,
        "No game links one pool with another, so each is ranked apart.": _has_pools(table),
        "A win can cost points if its margin, shots or last price fell short of the forecast.": won_but_fell.any(),
        "Ranks are those that the 95% intervals allow.": has_intervals,
        "! marks a perfect score, for or against, which only the prior keeps finite.": perfect.any(),
        f"? marks a rating that rests on fewer than {thin_below} matches{since}.": thin.any(),
    }
    return " ".join(text for text, applies in meanings.items() if applies)


def leaderboard(table: "pl.DataFrame") -> list[Column]:
    draws, has_moves = bool(table["draws"].sum()), "rank_change" in table.columns
    rated = (name for name in table.columns if name.startswith("rating_") and name[7:] not in ("low", "high", "change"))
    contexts = sorted(rated, key=lambda name: table[name].null_count())

    def record(row: Row) -> str:
        return "-".join(str(row[each]) for each in ("wins", "draws", "losses") if draws or each != "draws")

    return [
        Column("Rank", "rank", "d"),
        NAME,
        Column("Rating", _marked_rating, "s"),
        *[Column("+/-", "uncertainty", ".0f")] * ("rating_low" not in table.columns),
        *[Column("Moved", "rating_change", "+.0f"), Column("Places", _places, "s")] * has_moves,
        Column("95% interval", partial(_range, "rating_low", "rating_high"), "s"),
        Column("Ranks", partial(_range, "rank_best", "rank_worst"), "s", optional=True),
        *[Column("Pool", "pool", "d")] * _has_pools(table),
        Column("Volatility", "volatility", ".4f", optional=True),
        Column("Attack", "attack", "+.2f", optional=True),
        Column("Defence", "defence", "+.2f", optional=True),
        Column("Matches", "matches", ",d", optional=True),
        Column("W-D-L" if draws else "W-L", record, "s", optional=has_moves or "rating_low" in table.columns),
        Column("Form", "form", optional=True),
        Column("Last change" if has_moves else "Change", "last_change", "+.1f", optional=True),
        Column("Peak", "peak", ".0f", optional=True),
        Column("Last played", "last_played", optional=True),
        *(Column(name.removeprefix("rating_"), name, ".0f", optional=True) for name in contexts[:SHOWN_CONTEXTS]),
    ]
