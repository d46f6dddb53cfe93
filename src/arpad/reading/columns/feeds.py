"""The Odds API, which nests a match's scores and prices within it."""

from typing import Any

import polars as pl

from arpad.errors import option, some_of
from arpad.reading import values
from arpad.reading.formats.sheet import Sheet, key
from arpad.reading.options import Options
from arpad.reading.sources.source import file_error

LISTS = ("bookmakers", "scores")
"""The keys under which a feed lists objects that are read here."""


def with_feed_scores(sheet: Sheet, _: Options) -> Sheet:
    """Gives each side of a completed game the score that is listed under its name. Any other game is a fixture."""
    home, away, completed, listed = (
        sheet.cells[str(sheet.find(header))] for header in ("home_team", "away_team", "completed", "scores")
    )
    finals = []
    for line, *sides, is_over, scores in zip(
        sheet.lines, home, away, values.words(completed), listed.to_list(), strict=True
    ):
        try:
            by_name = {each["name"]: each["score"] for each in values.objects(scores)} if is_over == "true" else {}
            finals.append([by_name[side] if by_name else None for side in sides])
        except (TypeError, KeyError, ValueError):
            why = "its scores do not give a name and a score for both {} and {}.".format(*sides)
            raise file_error(f"{sheet.name}, {sheet.counted_in} {line}", why) from None
    scores = pl.DataFrame(finals, dict.fromkeys(("home_score", "away_score"), pl.String), orient="row", strict=False)
    return sheet.adding(**scores.to_dict())


def with_feed_prices(sheet: Sheet, options: Options) -> Sheet:
    """For each event, the result prices and the spread of the first bookmaker that has them, or of `book`."""
    listed = sheet.cells.select(str(sheet.find(each)) for each in ("home_team", "away_team", "bookmakers")).rows()
    try:
        events = [(home, away, values.objects(books)) for home, away, books in listed]
        known = {str(book["key"]): str(book.get("title")) for *_, books in events for book in books}
        wanted = [
            name
            for name in known
            if options.sole_book is None or key(options.sole_book) in map(key, (name, known[name]))
        ]
        rows = [_prices(home, away, [each for each in books if each["key"] in wanted]) for home, away, books in events]
    except (TypeError, KeyError, AttributeError, ValueError):
        raise file_error(sheet.name, "its bookmakers are not listed as The Odds API lists them.") from None
    if options.sole_book and not wanted:
        why = f"it has no prices for {option('book', options.sole_book)}. It has {some_of(list(known), 20) or 'none'}."
        raise file_error(sheet.name, why, option="book", value=options.sole_book)
    roles = dict.fromkeys(role for row in rows for role in row)
    return sheet.adding(**{role: pl.Series([row.get(role) for row in rows], strict=False) for role in roles})


def _prices(home: str, away: str, books: list[dict[str, Any]]) -> dict[str, Any]:
    sides, prices = {home: "home", away: "away", "Draw": "draw"}, {}
    for name, role in (("h2h", "odds"), ("spreads", "spread_odds")):
        markets = (market for book in books for market in book.get("markets") or () if market["key"] == name)
        for outcome in next(markets, dict[str, Any]()).get("outcomes") or ():
            if side := sides.get(outcome["name"]):
                prices[f"{role}_{side}"] = outcome.get("price")
                prices |= {"spread": outcome.get("point")} if (name, side) == ("spreads", "home") else {}
    return prices
