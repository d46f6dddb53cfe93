"""Who won and by how much, from whichever of result, winner, scores and status a sheet has."""

import polars as pl

from arpad.reading import values
from arpad.reading.cells.cells import Cells
from arpad.reading.cells.scores import PAIR, score_line, two_scores
from arpad.reading.cells.statuses import RETIRED, SCHEDULED, SHOOTOUT, read_status, unexplained

HOME_WIN = ["1", "1-0", "h", "home", "homewin", "homewins", "win", "won", "w", "true", "yes", "first", "victory"]
AWAY_WIN = ["0", "0-1", "a", "away", "awaywin", "awaywins", "loss", "lost", "lose", "l", "false", "no", "second"]
DRAW = ["0.5", "0.5-0.5", "d", "draw", "drawn", "drew", "tie", "tied", "t", "x", "=", "tiebothbad", "bothbad"]


def read_outcomes(cells: Cells) -> dict[str, pl.Series]:
    """`result` for the side in `home`, and where they are known the scores and the winner of a shoot-out."""
    status = read_status(cells)
    said: list[pl.Series] = []
    found: dict[str, pl.Series] = {}
    if "result" in cells:
        if (plain := cells.plain_numbers("result")) is not None and _are_results(plain):
            said.append(plain)
        elif _holds_scores(cells):
            found |= score_line(cells, "result", status)
        else:
            said.append(_said(cells, "result", status))
    if "winner" in cells:
        said.append(_said(cells, "winner", status))
    if "score" in cells:
        found |= score_line(cells, "score", status)
    if "home_score" in cells or "away_score" in cells:
        found |= two_scores(cells, status)
    if "draw" in cells:
        said[:0] = _flagged_draws(cells, found)
    if "shootout_winner" in cells:
        found["shootout"] = cells.named_side("shootout_winner")
    if said and "result" in found and not cells.layout.winner_first:
        found = _in_order_of_sides(
            cells, found, said[-1] if status is None else said[-1].set(status.is_not_null(), None)
        )
    results = _results(cells, said, found, status)
    found = {name: column for name, column in found.items() if name not in ("result", "by_sets")}
    if results:
        found["result"] = results[0] if len(results) == 1 else pl.select(pl.coalesce(results)).to_series()
    return found if status is None else _voided(cells, found, status)


def _flagged_draws(cells: Cells, found: dict[str, pl.Series]) -> list[pl.Series]:
    """Draw also heads prices and the parts of a tournament, so it must hold only flags, which the scores bear out."""
    drawn = values.per_value(cells["draw"], lambda each: values.flags(_spelt(each).replace(["draw", "tie"], "yes")))
    is_gainsaid = "home_score" in found and (drawn & (found["home_score"] != found["away_score"])).any()
    if is_gainsaid or values.unread(cells["draw"], drawn) is not None:
        del cells.roles["draw"]
        return []
    return [pl.select(pl.when(drawn).then(0.5)).to_series()]


def _in_order_of_sides(cells: Cells, found: dict[str, pl.Series], result: pl.Series) -> dict[str, pl.Series]:
    """Beside a column that says who won, a score such as 21-15 is often written with the winner's first."""
    decided = found["result"].filter((found["result"] != 0.5) & result.is_not_null())
    against = (found["result"] == 1 - result) & (result != 0.5)
    if decided.n_unique() > 1 or not against.any() or "home_score" in cells:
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
    if cells.layout.winner_first:  # Only a draw can contradict the headers.
        draws = [each == 0.5 for each in said]
        if by_scores is not None and not cells.layout.winner_stands:
            draws.append((by_scores == 0.5) & ~_winner_stands(found, status))
        wins = pl.repeat(1.0, cells.sheet.cells.height, eager=True)
        return [pl.select(pl.when(pl.any_horizontal(False, *draws)).then(0.5).otherwise(wins)).to_series()]
    if by_scores is None:
        return said
    if status is not None:  # Whoever leads when a match stops need not be its winner.
        unnamed = pl.select(pl.coalesce([*said, None]).is_null()).to_series()
        cells.leave_out((status == RETIRED) & unnamed, "retirement with no winner named")
    return [*said, by_scores]


def _winner_stands(found: dict[str, pl.Series], status: pl.Series | None) -> pl.Series:
    """Where level scores are no draw: in a match of sets, after a shoot-out, and on a retirement."""
    reasons = [found["by_sets"]] if "by_sets" in found else []
    if "shootout" in found:
        reasons.append(found["shootout"].is_not_null())
    if status is not None:
        reasons.append(status.is_in([SHOOTOUT, RETIRED]))
    return pl.select(pl.any_horizontal(False, *reasons).fill_null(False)).to_series()


def _voided(cells: Cells, found: dict[str, pl.Series], status: pl.Series) -> dict[str, pl.Series]:
    """A retirement has a result but no margin, a scheduled match has neither, and the rest are left out."""
    cells.leave_out(status.is_not_null() & ~status.is_in([RETIRED, SCHEDULED, SHOOTOUT]), status)
    return {
        name: column.set(status.is_in([SCHEDULED] if name == "result" else [SCHEDULED, RETIRED]).fill_null(False), None)
        for name, column in found.items()
    }


def _are_results(number: pl.Series) -> bool:
    return bool(((number == 1.0) | (number == 0.0) | (number == 0.5)).all())


def _spellings(column: pl.Series) -> pl.Series:
    return _spelt(column if column.dtype.is_nested() else column.unique())


def _is_chess(cells: Cells, spellings: pl.Series) -> bool:
    return "0.5-0.5" in spellings or cells.sheet.format == "pgn"


def _holds_scores(cells: Cells) -> bool:
    """Beside 2-1 in a result column, 1-0 is a score too."""
    spellings = _spellings(cells["result"])
    scores = spellings.str.contains(rf"^{PAIR}") & ~spellings.is_in(HOME_WIN + AWAY_WIN + DRAW)
    return bool(scores.any()) and not _is_chess(cells, spellings)


def _said(cells: Cells, role: str, status: pl.Series | None) -> pl.Series:
    """A result or winner column that holds words, signs or names."""
    raw, spellings = cells[role], _spellings(cells[role])
    meanings = _meanings(cells, role, spellings)
    parsed = values.per_value(
        raw, lambda each: _spelt(each).replace_strict(meanings, default=None, return_dtype=pl.Float64)
    )
    if role == "winner" or parsed.null_count() > raw.null_count():
        parsed = cells.named_side(role).fill_null(parsed)
    if "0-0" in spellings and _is_chess(cells, spellings):
        cells.leave_out(values.per_value(raw, _spelt) == "0-0", "forfeit")
    why = "is neither side, nor a draw" if role == "winner" else "is not a result such as 1, 0.5, 0, H, D, A or 1-0"
    cells.reject(unexplained(raw, parsed, status), role, why)
    return parsed


def _meanings(cells: Cells, role: str, spellings: pl.Series) -> dict[str, float]:
    meanings = dict.fromkeys(HOME_WIN, 1.0) | dict.fromkeys(AWAY_WIN, 0.0) | dict.fromkeys(DRAW, 0.5)
    if cells.sides is not None and not cells.layout.winner_first:
        for words, result in ((cells.sides.first, 1.0), (cells.sides.second, 0.0)):
            # W is a win, and 2 is settled below.
            names = [word for word in words.split() if word not in ("w", "2", "v")]
            meanings |= {name + ending: result for name in names for ending in ("", "win", "wins", "won")}
    if "2" in spellings and (role == "winner" or ("x" in spellings and "0" not in spellings)):
        meanings |= {"2": 0.0, "0": 0.5}
    elif role == "winner":
        del meanings["0"]  # A draw to some, and the first side to others.
    return meanings


def _spelt(column: pl.Series) -> pl.Series:
    """One spelling for each way of writing a result."""
    said = values.words(column).str.replace_all(r"1/2|\u00bd|0?[.,]50*\b", "0.5").str.replace_all(r"[.,]0+\b", "")
    return said.str.replace_all(r"\s*[-:]\s*", "-").str.replace_all(r"[\s_()]|(\D)-", "${1}")
