"""Logs of Team and Opponent that list each match twice, once for each side."""

import polars as pl

from arpad.matches.names import tidy_and_fold
from arpad.matches.table import SIDES, seats
from arpad.reading.cells.cells import Cells

MOST = 0.9
"""The share of dated rows that must have a mirror image. Without dates, rematches look the same, so all must."""


def leave_out_mirror_images(cells: Cells, found: dict[str, pl.Series]) -> None:
    rows, team, opponent = pl.DataFrame(found), pl.col("home"), pl.col("away")
    rows = rows.with_columns(tidy_and_fold(rows[seat])[1] for seat in seats(rows))
    rows = rows.with_columns(
        player=team,
        logged=opponent.is_in(team.implode()).fill_null(False),
        **{side: pl.concat_list(seats(rows, side)).list.sort().list.join("\n") for side in SIDES},
    )
    seen = {"home": opponent, "away": team, "result": 1 - pl.col("result")}
    seen |= {"home_score": pl.col("away_score"), "away_score": pl.col("home_score")}
    match = [pl.when(team < opponent).then(name).otherwise(other) for name, other in seen.items() if name in found]
    match += [pl.col("date")] * ("date" in found)
    match += [pl.col("id")] * ("id" in found and found["id"].is_duplicated().any())  # Else it numbers the rows.
    # Rematches are real, so the nth in one player's log is the nth in another's.
    rows = rows.select("player", "logged", match=pl.struct(match))
    meeting = rows.select(pl.struct("match", nth=pl.int_range(pl.len()).over("match", "player"))).to_series()
    mirrored = (meeting.is_duplicated() & rows["logged"]).sum()
    if mirrored and mirrored >= (MOST if "date" in found else 1) * int(rows["logged"].sum()):
        cells.leave_out(~meeting.is_first_distinct(), "repeat")
        cells.notes.append("Each match is listed once for each side, and is rated once.")
