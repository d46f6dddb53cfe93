"""Why a result that could be written may well be a slip."""

from collections.abc import Iterator

import polars as pl

from arpad.club.book import Book
from arpad.club.drafts import Draft
from arpad.club.entry import Entry
from arpad.club.keys import Facts
from arpad.club.sheet import ResultsSheet
from arpad.errors import DataError, counted
from arpad.matches.checks import is_absurd_score
from arpad.tables import TEAMMATES


class UnconfirmedError(DataError):
    """The edit may well be a slip. It is made if it is asked for again, as `sure`."""


def about_entry(entry: Entry, sheet: ResultsSheet | None) -> Iterator[str]:
    """What the entry shows by itself. The sheet is None for a club's first race, which goes by places."""
    if len({len(side) for side in entry.sides}) > 1:
        short, full = min(entry.sides, key=len), max(entry.sides, key=len)
        yield f"{TEAMMATES.join(short)} is a side of {len(short)}, against a side of {len(full)}."
    elif entry.is_doubles and len(entry.sides[0]) == 1:
        yield "Neither side has a partner, so this would be saved as singles."
    places = {TEAMMATES.join(side): int(each) for side, each in zip(entry.sides, entry.places) if each.isdecimal()}  # noqa: B905
    goes_by_place = sheet is None or sheet.mark == "place"
    if goes_by_place and places and (min(places.values()) != 1 or max(places.values()) > len(entry.sides)):
        winner = min(places, key=places.__getitem__)
        yield (
            f"The boxes take places, with 1 for the winner, and {', '.join(map(str, places.values()))} are not places "
            f"among {counted(len(entry.sides), 'entrant')}. As they stand, {winner} wins with the lowest."
        )


def about_draft(entry: Entry, book: Book, draft: Draft, is_new: bool) -> Iterator[str]:
    """What the other results show."""
    facts, listed = Facts.of(draft.key), book.results["key"]
    # Without dates, a rematch looks the same as a repeat, so only the latest result is compared.
    that_day = listed.filter(listed.str.starts_with(f"{facts.date}\n")) if facts.date else listed.tail(1)
    if is_new and any(Facts.of(key).finishes == facts.finishes for key in that_day):
        yield f"That result is there already{f' for {entry.date}' * bool(facts.date)}."
    rows = draft.book.rows
    if "home_score" in rows and rows.select((is_absurd_score() & (pl.col("key") == draft.key)).any()).item():
        yield f"{draft.score} is far above the other scores."
