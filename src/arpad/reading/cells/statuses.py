"""Matches that were not played out in the usual way."""

import polars as pl

from arpad.reading import values
from arpad.reading.cells.cells import Cells

RETIRED, SCHEDULED, SHOOTOUT = "retired", "scheduled", "shoot-out"
STATUSES = {
    None: r"time forfeit|on time",
    "walkover": r"\bw[./]?o\b|walk.?over|^bye$|withdr[ae]w",
    "forfeit": r"forfeit|awarded|unplayed|\bff\b|^[+-]\s*[-:/]?\s*[+-]$|^[01]f?\s*[-:]\s*[01]\s*f$|^(def\.?|default)$",
    "postponed": r"postp|^p(\s*-?\s*p)?$|\bppd\b|^pst$",
    "cancelled": r"cancel|^canc$|abandon|\bab[dn]\b|^a-a$|suspend|\bvoid|annul|no result|no contest|not played",
    "unfinished": r"^\*$|unterminated|unfinished|in progress|in.play|^live$",
    RETIRED: r"\bret\b|retire|\bdef\b|default|disqual|\bdq\b",
    SCHEDULED: r"^(vs?\.?|ns|timed|-\s*:\s*-)$|schedul|not started|upcoming",
    SHOOTOUT: r"\bpens?\b|penalt|shoot.?out|^so$",
}
_PLAIN_RESULTS = ["h", "d", "a", "w", "l", "1-0", "0-1", "1/2-1/2"]


def read_status(cells: Cells) -> pl.Series | None:
    """What a status column says, or a word that stands in place of a result or a score."""
    found = []
    for role in ("status", "result", "winner", "score", "home_score", "away_score"):
        if role in cells and cells.plain_numbers(role) is None:
            status = values.per_value(cells[role], _statuses)
            if role in ("result", "winner") and status.count():  # A competitor may be called Void.
                status = status.set(cells.named_side(role).is_not_null(), None)
            if status.count():
                found.append(status)
    if (
        "note" in cells
        and cells["note"].dtype == pl.String
        and (noted := values.per_value(cells["note"], _noted)).count()
    ):
        found.append(noted)
    return pl.select(pl.coalesce(found)).to_series() if found else None


def unexplained(raw: pl.Series, parsed: pl.Series, status: pl.Series | None) -> pl.Series | None:
    """Which rows were not understood, and have no status to account for that."""
    rows = values.unread(raw, parsed)
    return rows if rows is None or status is None else rows & (status.is_null() | (status == SHOOTOUT))


def _noted(distinct: pl.Series) -> pl.Series:
    """A note is free text, so it counts only where it says nothing else."""
    is_plain = values.words(distinct).str.contains(r"^(w[./]?o|walk.?over|forfeit(ed)?|ret|retired)\W*$")
    return _statuses(distinct.set(~is_plain.fill_null(False), None))


def _statuses(distinct: pl.Series) -> pl.Series:
    said = values.words(distinct)
    if said.is_in(_PLAIN_RESULTS).all():
        return said.clear(len(said))
    choices = [pl.when(said.str.contains(pattern)).then(pl.lit(name or "")) for name, pattern in STATUSES.items()]
    return pl.select(pl.coalesce(choices)).to_series().replace("", None)
