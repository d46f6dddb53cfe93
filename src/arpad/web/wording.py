"""The library's keywords, as the pages and the API name them."""

from collections.abc import Callable

from starlette.types import ASGIApp, Receive, Scope, Send

from arpad.errors import wording

LABELS = {
    "a": "Rating of A", "b": "Rating of B", "result": "A\u2019s result", "model": "Model", "k": "K",
    "margin": "Winning margin", "home_advantage": "Home advantage", "competition": "Competition, in football",
    "odds": "Odds", "probability": "Your chance", "fraction": "Share of full Kelly", "commission": "Commission",
    "devig": "Take out the margin by", "bankroll": "Bankroll", "active": "Played in the last year",
    "date": "Date", "context": "Context", "best_of": "Best of", "neutral": "Neutral ground", "spread": "Spread",
    "win": "Points for a win", "draw": "Points for a draw", "top": "Top places", "bottom": "Bottom places",
    "runs": "Runs", "round_robin": "Complete a double round robin", "bracket": "Bracket", "group": "Group",
}  # fmt: skip
ONLY_ON_KELLY = ("commission", "devig", "fraction")
"""Fields of that calculator. On every other page they are the server's."""


def worded(app: ASGIApp, at_start: Callable[[str, object], str]) -> ASGIApp:
    """What no request can set is an option of the server, so it is worded as by whoever started that."""

    async def in_words(scope: Scope, receive: Receive, send: Send) -> None:
        def as_field(name: str, value: object) -> str:
            path = scope.get("path", "")
            if name not in LABELS or (name in ONLY_ON_KELLY and not path.endswith("/kelly")):
                return at_start(name, value)
            given = "" if value is None else f"={str(value).lower() if value is True else value}"
            if path.startswith("/api"):
                return name + given
            return f"\u201c{LABELS[name]}\u201d" + given.replace("=", " ", 1) * (value is not True)

        wording.set(as_field if scope["type"] == "http" else at_start)
        await app(scope, receive, send)

    return in_words
