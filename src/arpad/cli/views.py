"""What the tables show of each kind of row."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from arpad.cli.terminal import Column, Row, harmless

if TYPE_CHECKING:
    import polars as pl

    import arpad

SHOWN_CONTEXTS = 4
NEGLIGIBLE = 0.001
"""A chance of a draw below this is not worth a column."""


def side(name: str) -> Callable[[Row], str]:
    """A side's name, with any teammates."""
    return lambda row: " + ".join(
        value for field, value in row.items() if value and (field == name or field.removeprefix(f"{name}_").isdigit())
    )


def _score(row: Row, flipped: bool = False) -> str:
    pair = [row["home_score"], row["away_score"]]
    if None in pair:
        pair = [row["result"], 1 - row["result"]]
    return "-".join("1/2" if each == 0.5 else f"{each:g}" for each in (pair[::-1] if flipped else pair))


DATE = Column("Date", lambda row: row["date"] and str(row["date"]))
CHANCES = [
    Column("Home win", "p_home", ".1%"),
    Column("Draw", lambda row: row["p_draw"] if row["p_draw"] >= NEGLIGIBLE else None, ".1%"),
    Column("Away win", "p_away", ".1%"),
]
HISTORY = [
    DATE,
    Column("Home", side("home")),
    Column("Away", side("away")),
    Column("Result", _score, "s"),
    Column("Home rating", "home_rating", ".0f", optional=True),
    Column("Away rating", "away_rating", ".0f", optional=True),
    *CHANCES,
    Column("Change", "home_change", "+.1f"),
]
FORECASTS = [
    DATE,
    Column("Home", side("home")),
    Column("Away", side("away")),
    *CHANCES,
    Column("Margin", "expected_margin", "+.1f", optional=True),
    Column("Spread", "spread", "+g", optional=True),
    Column("Covers", "p_cover", ".1%", optional=True),
    Column(
        "Fair odds",
        lambda row: " ".join(
            f"{row[f'fair_{each}'] or 0:5.2f}"
            for each in ("home", "draw", "away")
            if each != "draw" or row["p_draw"] >= NEGLIGIBLE
        ),
        "s",
        optional=True,
    ),
]


def _marked_rating(row: Row) -> str:
    return "unrated" if row.get("unrated") else f"{row['rating']:.0f}{'?' if row['provisional'] else ' '}"


def leaderboard(table: "pl.DataFrame") -> list[Column]:
    draws = bool(table["draws"].sum())
    contexts = sorted(
        (name for name in table.columns if name.startswith("rating_")), key=lambda name: table[name].null_count()
    )
    return [
        Column("Rank", "rank", "d"),
        Column("Name", "name"),
        Column("Rating", _marked_rating, "s"),
        Column("+/-", "uncertainty", ".0f"),
        Column("Matches", "matches", ",d"),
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

    advantage = unless_always("home_advantage", 0)
    return [
        DATE,
        Column("Opponent", own(side("away"), side("home"))),
        Column("Score", own(_score, lambda row: _score(row, flipped=True)), "s"),
        Column(
            "Carried", lambda row: row["carried"] if abs(row["carried"] or 0) > 0.05 else None, "+.1f", optional=True
        ),
        Column("Rating", "rating", ".1f"),
        Column("Against", own(lambda row: row["away_rating"], lambda row: row["home_rating"]), ".1f"),
        Column("Venue", own(advantage, lambda row: advantage(row) and -advantage(row)), "+.0f"),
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
        Column("New", "new_rating", ".1f", optional=True),
    ]


def _chance(field: str) -> Callable[[Row], str]:
    """Rounding must not make the unlikely look impossible, or the likely certain."""

    def shown(row: Row) -> str:
        chance = row[field]
        return {0: "-", 1: "100%"}.get(chance) or (
            "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"
        )

    return shown


def simulated(table: "pl.DataFrame") -> list[Column]:
    chances = [
        Column(name.replace("_", " ").capitalize(), _chance(name), "s")
        for name in table.columns
        if not name.startswith(("name", "pla", "points", "expected"))
    ]
    if "champion" in table.columns:
        return [Column("Name", "name"), *chances]
    last = f"place_{table.height}"
    return [
        Column("Name", "name"),
        Column("Played", "played", "d"),
        Column("Points", "points", "g"),
        Column("Expected", "expected_points", ".1f"),
        Column("90% range", lambda row: f"{row['points_low']:g} to {row['points_high']:g}", "s", optional=True),
        *chances,
        Column("Last", _chance(last), "s", optional=True),
    ]


def model_line(ratings: "arpad.Ratings") -> str:
    """The model, and each of its terms that these matches give nothing to work on."""
    model, matches = ratings.model, ratings.matches
    remarks = [f"Model: {model.label}."]
    if matches is not None:
        lacking = {
            "season": ("There are no seasons, so nothing reverts (see --season-start).", matches.has("season")),
            "scores": ("There are no scores, so margins play no part.", matches.has("home_score")),
            "neutral": ("No side is at home, so there is no home advantage (see --venue).", matches.has_home_side),
        }
        remarks += [text for term, (text, has) in lacking.items() if model.uses(term) and not has]
        if model.fitted_through and matches.last_date and model.fitted_through > matches.last_date:
            remarks.append(f"It was tuned through {model.fitted_through}, so it has hindsight of matches up to then.")
    return " ".join(remarks + ratings.remarks())


def account(matches: "arpad.Matches") -> Iterator[str]:
    """How the files were read. Files that were read alike are described together."""
    alike: dict[str, list[str]] = {}
    for file in matches.account.files:
        columns = ", ".join(role if role == header else f"{role} = {header}" for role, header in file.headers.items())
        venue = "the home side is known" if file.has_home_side else "no side is at home"
        alike.setdefault(f"  Layout: {file.layout}; {venue}\n  Columns: {columns}", []).append(file.name)
    for description, names in alike.items():
        yield harmless(names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "") + "\n" + description)
    yield f"Read {matches.summary()}."
    if labels := matches.calendar.labels:
        yield harmless(f"Seasons: {', '.join(labels) if len(labels) <= 6 else f'{labels[0]} to {labels[-1]}'}.")
    yield from map(harmless, matches.account.notes)
