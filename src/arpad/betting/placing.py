"""Finds the match that each of a ledger's bets is on."""

import datetime as dt
import logging

import polars as pl

from arpad.errors import some_of
from arpad.matches.joining.aligner import ANOTHER, Aligner
from arpad.matches.joining.schedule import meeting_sides, optional, schedule
from arpad.matches.listing import Listing, mirrored
from arpad.matches.names.spelling import fold
from arpad.matches.sports import Sport, presets

POSTPONED = "postponed"
_UNORDERED = "the results do not show which of that day's matches came first; write its status"
_MATCH = r"^(date|start|utc_offset|home|away|meeting|event)$"


def placed_on(
    bets: pl.DataFrame, ours: pl.DataFrame, listing: Listing, sport: Sport | None, *, if_possible: bool = False
) -> pl.DataFrame:
    """Add the `row` of each bet's match in a schedule, or else `why` not. Bets are turned to that row's sides.

    With `if_possible`, a bet whose match is unsure is put on the nearest fixture that it might be on.
    """
    listed = bets.select(_MATCH).unique(maintain_order=True)
    aligner = Aligner(schedule(listed), ours, listing.aliases, sport)
    written = {fold(name) for name in (*listing.aliases, *aligner.names.values())}
    if guesses := [f"{old} is {new}" for old, new in aligner.names.items() if fold(old) not in written]:
        logging.getLogger("arpad").info(f"In the ledger, it is taken that {some_of(guesses, 20)}.")
    pairs, found = aligner.possible() if if_possible else aligner.same, listed.with_row_index("theirs")
    found = found.join(pairs, on="theirs", how="left").join(aligner.unpaired(pairs), on="theirs", how="left")
    advice = pl.col("why").replace(ANOTHER, f"{ANOTHER}; in a column called meeting, write which of that day's it is")
    advice = pl.when(pl.col("meeting").is_null()).then(advice).otherwise(pl.col("why").replace(ANOTHER, _UNORDERED))
    why = pl.when(pl.col("date").is_null()).then(pl.lit("it has no date")).otherwise(advice)
    found = found.with_columns(row=pl.col("ours").cast(pl.Int64), why=why).drop("theirs", "ours")
    bets = bets.join(found, on=listed.columns, how="left", nulls_equal=True, maintain_order="left")
    return mirrored(bets, pl.col("is_swapped"))


def with_entrants_of_duels(rows: pl.DataFrame) -> pl.DataFrame:
    """Add a row for each entrant of a race of two, which the reader has made an ordinary match."""
    if "event" not in rows.columns:
        return rows
    duels, result = rows.drop_nulls(["event", "away"]), pl.col("result")
    entrants = (
        duels.select("^(file|date|start|utc_offset|event)$", home=side, result=own, tied=pl.when(result == 0.5).then(2))
        for side, own in (("home", result), ("away", 1 - result))
    )
    return pl.concat([rows, *entrants], how="diagonal_relaxed")


def after_postponements(bets: pl.DataFrame, rows: pl.DataFrame, sport: Sport | None) -> pl.DataFrame:
    """Move each bet on a postponed match to the `row` that replays it in time, and mark those that `may_be_replayed`.

    Where sides play series, their match on the next day may be the replay or a match of its own, so the bet waits.
    """
    is_postponed = optional(rows, "left_out", pl.String) == POSTPONED
    if "date" not in rows.columns or not rows.select(is_postponed.gather(bets["row"]).any()).item():
        return bets.with_columns(may_be_replayed=False)
    days = max(each.postponement_days for each in ([sport] if sport else presets().values()))
    date, deadline = pl.col("date"), pl.col("date") + pl.duration(days=days)
    rows = rows.with_row_index("row").with_columns(is_postponed=is_postponed.fill_null(False))
    following = pl.col("row", "date", "home").shift(-1).over(meeting_sides(rows)).name.prefix("next_")
    rows = rows.sort(date, ~pl.col("is_postponed"), maintain_order=True).with_columns(following).sort("row")
    meets_again = pl.col("is_postponed") & (pl.col("next_date") <= deadline).fill_null(False)
    is_replay = meets_again & (pl.col("next_home") == pl.col("home")) & (sport is not None and not sport.plays_series)
    # Until the deadline has passed, the results may not have the replay yet.
    last_result = date.filter(pl.col("result").is_not_null()).max()
    is_early = (last_result <= deadline) & (pl.lit(dt.date.today()) <= deadline) & (days > 0)
    moves = rows.select(
        row=pl.when(is_replay).then("next_row").otherwise("row").cast(pl.Int64),
        may_be_replayed=(meets_again | pl.col("is_postponed") & is_early) & ~is_replay,
    )
    return bets.with_columns(moves.select(pl.all().gather(bets["row"])))
