"""Logs of Team and Opponent that list each match twice, once for each side."""

import polars as pl

from arpad.reading.cells import Cells

MOST = 0.9
"""The share of dated rows that must have a mirror image. Without dates, rematches look the same, so all must."""


def leave_out_mirror_images(cells: Cells, found: dict[str, pl.Series]) -> None:
    team, opponent = pl.col("home"), pl.col("away")
    rows = pl.DataFrame(found).with_columns(home=cells.folded("home"), away=cells.folded("away"))
    seen = {"home": opponent, "away": team, "result": 1 - pl.col("result")}
    seen |= {"home_score": pl.col("away_score"), "away_score": pl.col("home_score")}
    match = [pl.when(team < opponent).then(name).otherwise(other) for name, other in seen.items() if name in found]
    match += [pl.col(name).alias(f"same {name}") for name in ("date", "id") if name in found]
    rows = rows.select(match=pl.struct(match), team=team, logged=opponent.is_in(team.implode()) & (team != opponent))
    # Rematches are real, so the nth in one side's log is the nth in the other's.
    meeting = rows.select(pl.struct("match", nth=pl.int_range(pl.len()).over("match", "team"))).to_series()
    logged = rows["logged"].fill_null(False)
    if logged.any() and meeting.is_duplicated().filter(logged).mean() >= (MOST if "date" in found else 1):  # type: ignore[operator]
        cells.leave_out(logged & ~meeting.is_first_distinct(), "repeat")
        cells.notes.append("Each match is listed once for each side, and is rated once.")
