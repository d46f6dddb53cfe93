"""Rating changes under FIDE's rules, and rankings by points."""

from arpad.ratings.views import DATE
from arpad.tables import Column

PLAYERS = [
    Column("Name", "name"),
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
