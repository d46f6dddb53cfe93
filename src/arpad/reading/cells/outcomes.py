"""Who won and by how much, from whichever of result, winner, scores and status a sheet has."""

import polars as pl

from arpad.matches.fields import FIELDS
from arpad.reading import values
from arpad.reading.cells.cells import Cells
from arpad.reading.values import outcomes
from arpad.reading.values.outcomes import RETIRED, SCHEDULED, SHOOTOUT


def read_outcomes(cells: Cells) -> dict[str, pl.Series]:
    """`result` for the side in `home`, and where they are known the scores and the winner of a shoot-out."""
    status = _status(cells)
    said = [pl.select(pl.when(outcomes.draws(cells["draw"])).then(0.5)).to_series()] if "draw" in cells else []
    said += [_said(cells, role, status) for role in ("result", "winner") if role in cells]
    found = _score_line(cells, status) if "score" in cells else {}
    if "home_score" in cells or "away_score" in cells:
        found |= _two_scores(cells, status)
    elif said and found and not cells.sides.winner_first:
        trusted = said[-1] if status is None else said[-1].set(status.is_not_null(), None)
        found = _in_order_of_sides(cells, found, trusted)
    if "shootout_winner" in cells:
        found["shootout"] = cells.named_side("shootout_winner")
    if (overtime := _overtime(cells)) is not None:
        found["overtime"] = overtime
    results = _results(cells, said, found, status)
    found = {name: column for name, column in found.items() if name not in ("result", "by_sets")}
    if results:
        found["result"] = results[0] if len(results) == 1 else pl.select(pl.coalesce(results)).to_series()
    return found if status is None else _voided(cells, found, status)


def _status(cells: Cells) -> pl.Series | None:
    """What a status column or a note says, or a word that stands in place of a result or a score."""
    found = []
    for role in ("status", "result", "winner", "score", "home_score", "away_score", "note"):
        if role in cells and cells.plain_numbers(role) is None:
            status = values.per_value(cells[role], outcomes.noted_statuses if role == "note" else outcomes.statuses)
            if role in ("result", "winner") and status.count():  # A competitor may be called Void.
                status = status.set(cells.named_side(role).is_not_null(), None)
            if status.count():
                found.append(status)
    return pl.select(pl.coalesce(found)).to_series() if found else None


def _overtime(cells: Cells) -> pl.Series | None:
    """Which matches were level after normal time, by a column of flags or of counts, or a word beside the score."""
    worded = [role for role in ("overtime", "score", "status") if role in cells and cells.plain_numbers(role) is None]
    found = [values.per_value(cells[role], outcomes.mention_overtime) for role in worded]
    if "overtime" in cells:
        found += [values.flags(cells["overtime"]), values.numbers(cells["overtime"]) > 0]
    return pl.select(pl.any_horizontal(found).fill_null(False)).to_series() if any(map(pl.Series.any, found)) else None


def _unexplained(raw: pl.Series, parsed: pl.Series, status: pl.Series | None) -> pl.Series | None:
    """Which rows were not understood, and have no status to account for that."""
    rows = values.unread(raw, parsed)
    return rows if rows is None or status is None else rows & (status.is_null() | (status == SHOOTOUT))


def _said(cells: Cells, role: str, status: pl.Series | None) -> pl.Series:
    """A result or winner column that holds numbers, words, signs or names."""
    raw, plain = cells[role], cells.plain_numbers(role)
    if role == "result" and plain is not None and ((plain == 1.0) | (plain == 0.0) | (plain == 0.5)).all():
        return plain
    parsed = outcomes.results(raw, _meanings(cells, role))
    if role == "winner" or parsed.null_count() > raw.null_count():
        parsed = cells.named_side(role).fill_null(parsed)
    if (unread := _unexplained(raw, parsed, status)) is not None:
        cells.leave_out(values.per_value(raw, outcomes.spelt) == "0-0", "forfeit")  # By both, as chess writes it.
        why = "neither side, nor a draw" if role == "winner" else "not a result such as 1, 0.5, 0, H, D, A or 1-0"
        cells.reject(unread, role, f"is {why}")
    return parsed


def _meanings(cells: Cells, role: str) -> dict[str, float]:
    meanings = dict(outcomes.MEANINGS)
    for side, words in () if cells.sides.winner_first else cells.sides.spellings():
        names = [word for word in words if word not in ("w", "2", "v")]  # W is a win, and 2 may be one.
        meanings |= {name + ending: float(side == "home") for name in names for ending in ("", "win", "wins", "won")}
    if role == "winner":
        del meanings["0"]  # Without a 2 beside it, a draw to some and the first side to others.
        if "2" in outcomes.spelt(values.text(cells[role]).unique()):
            meanings |= {"2": 0.0, "0": 0.5}
    return meanings


def _two_scores(cells: Cells, status: pl.Series | None) -> dict[str, pl.Series]:
    scores = {}
    for role in ("home_score", "away_score"):
        plain = cells.plain_numbers(role)
        score = scores[role] = values.numbers(cells[role], ",") if plain is None else plain
        cells.reject(_unexplained(cells[role], score, status), role, "is not a number")
        cells.reject(
            ~score.is_between(FIELDS[role].low, FIELDS[role].high), role, f"is not a score {FIELDS[role].range}"
        )
    for role, other in (("home_score", "away_score"), ("away_score", "home_score")):
        if scores[role].has_nulls():
            alone = scores[role].is_null() & scores[other].is_not_null() & (status is None or status.is_null())
            cells.reject(alone, role, "is missing, unlike the other score")
    return scores


def _score_line(cells: Cells, status: pl.Series | None) -> dict[str, pl.Series]:
    """Both scores, the `result` they give, and whether it goes `by_sets`."""
    first, second, result, by_sets = outcomes.scores(cells["score"])
    if (unread := _unexplained(cells["score"], first, status)) is not None:
        is_date = values.text(cells["score"]).str.contains(r"^\d{4}-\d\d-\d\d|^\d\d?[-. ][A-Za-z]{3}$")
        why = "is not a score: the spreadsheet has made a date of it. Format the column as text, and type it again"
        cells.reject(unread & is_date, "score", why)
        cells.reject(unread, "score", "is not a score such as 3-1")
    headers = cells.sheet.headers
    if headers.index(cells.roles["away"]) < headers.index(cells.roles["home"]) and not cells.sides.winner_first:
        first, second, result = second, first, 1 - result
        cells.notes.append(f"{cells.roles['score']} gives the score of {cells.roles['away']} first, as the columns do.")
    return {"home_score": first, "away_score": second, "result": result, "by_sets": by_sets}


def _in_order_of_sides(cells: Cells, found: dict[str, pl.Series], result: pl.Series) -> dict[str, pl.Series]:
    """Beside a column that says who won, a score such as 21-15 is often written with the winner's first."""
    decided = found["result"].filter((found["result"] != 0.5) & result.is_not_null())
    against = (found["result"] == 1 - result) & (result != 0.5)
    if decided.n_unique() > 1 or not against.any():
        return found
    cells.notes.append("The winner's score is taken to come first.")
    home, away, turned = found["home_score"], found["away_score"], against.fill_null(False)
    return found | {"home_score": away.zip_with(turned, home), "away_score": home.zip_with(turned, away)}


def _results(
    cells: Cells, said: list[pl.Series], found: dict[str, pl.Series], status: pl.Series | None
) -> list[pl.Series]:
    """Each account of who won, the most trusted first."""
    by_scores = found.get("result")
    if by_scores is None and "home_score" in found:
        home, away = found["home_score"], found["away_score"]
        by_scores = ((home > away).cast(pl.UInt8) + (home >= away).cast(pl.UInt8)) / 2
    if cells.sides.winner_first:  # Only a draw can contradict the headers.
        draws = [pl.lit(each) == 0.5 for each in said]
        if by_scores is not None and not cells.layout.winner_stands:
            # Level scores are no draw in a match of sets, after a shoot-out, or on a retirement.
            ending, shootout = pl.lit(status, pl.String), pl.lit(found.get("shootout"))
            stands = pl.lit(found.get("by_sets", False)) | shootout.is_not_null() | ending.is_in([SHOOTOUT, RETIRED])
            draws.append((pl.lit(by_scores) == 0.5) & ~stands.fill_null(False))
        wins = pl.repeat(1.0, cells.sheet.cells.height, eager=True)
        return [pl.select(pl.when(pl.any_horizontal(False, *draws)).then(0.5).otherwise(wins)).to_series()]
    if by_scores is None:
        return said
    if status is not None:  # Whoever leads when a match stops need not be its winner.
        unnamed = pl.select(pl.coalesce([*said, None]).is_null()).to_series()
        cells.leave_out((status == RETIRED) & unnamed, "retirement with no winner named")
    return [*said, by_scores]


def _voided(cells: Cells, found: dict[str, pl.Series], status: pl.Series) -> dict[str, pl.Series]:
    """A retirement has a result but no margin, a scheduled match has neither, and the rest are left out."""
    cells.leave_out(status.is_not_null() & ~status.is_in([RETIRED, SCHEDULED, SHOOTOUT]), status)
    return {
        name: column.set(status.is_in([SCHEDULED] if name == "result" else [SCHEDULED, RETIRED]).fill_null(False), None)
        for name, column in found.items()
    }
