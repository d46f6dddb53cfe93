"""Scores, in two columns or in one."""

import polars as pl

from arpad.errors import DataError
from arpad.matches.table import SCORE_LIMIT
from arpad.reading import values
from arpad.reading.cells.cells import Cells
from arpad.reading.cells.statuses import RETIRED, STATUSES, unexplained

PAIR = r"(\d+(?:\.5)?)\s*[-:]\s*(\d+(?:\.5)?)"


def two_scores(cells: Cells, status: pl.Series | None) -> dict[str, pl.Series]:
    if not cells.roles.keys() >= {"home_score", "away_score"}:
        raise DataError(f"{cells.sheet.name}: only one side has a score. {cells.sheet.listed()}")
    scores = {}
    for role in ("home_score", "away_score"):
        plain = cells.plain_numbers(role)
        score = scores[role] = values.numbers(cells[role], ",") if plain is None else plain
        cells.reject(unexplained(cells[role], score, status), role, "is not a number")
        cells.reject(~score.is_between(0, SCORE_LIMIT), role, f"is not a score from 0 to {SCORE_LIMIT:,.0f}")
    for role, other in (("home_score", "away_score"), ("away_score", "home_score")):
        if scores[role].has_nulls():
            alone = scores[role].is_null() & scores[other].is_not_null()
            cells.reject(
                alone if status is None else alone & status.is_null(), role, "is missing, unlike the other score"
            )
    return scores


def score_line(cells: Cells, role: str, status: pl.Series | None) -> dict[str, pl.Series]:
    """Both scores, the `result` they give, and whether it goes `by_sets`."""
    first, second, result, by_sets = values.per_value(cells[role], _parsed).struct.unnest().get_columns()
    if (unread := unexplained(cells[role], first, status)) is not None:
        is_date = values.text(cells[role]).str.contains(r"^\d{4}-\d\d-\d\d|^\d\d?[-. ][A-Za-z]{3}$")
        why = "is not a score: the spreadsheet has made a date of it. Format the column as text, and type it again"
        cells.reject(unread & is_date, role, why)
        cells.reject(unread, role, "is not a score such as 3-1")
    headers = cells.sheet.headers
    if headers.index(cells.roles["away"]) < headers.index(cells.roles["home"]) and not cells.layout.winner_first:
        first, second, result = second, first, 1 - result
        cells.notes.append(f"{cells.roles[role]} gives the score of {cells.roles['away']} first, as the columns do.")
    return {"home_score": first, "away_score": second, "result": result, "by_sets": by_sets}


def _parsed(distinct: pl.Series) -> pl.Series:
    """`3-1`, or sets such as `6-4 3-6 7-6(5)`, whose games are added up. Brackets hold detail, and are skipped."""
    line = values.words(distinct).str.replace_all(r"(\d)\s*\u00bd", "${1}.5").str.replace_all(r"1/2|\u00bd", "0.5")
    line = line.str.replace_all(r"\([^)]*\)|\b(a\.?e\.?t\.?|\d?ot)$", " ")
    understood = line.str.replace_all(rf"\[?{PAIR}\]?|{STATUSES[RETIRED]}|ed|d\b", "").str.contains(r"^[\s,;/.]*$")
    sets = pl.lit(line.str.extract_all(rf"\[?{PAIR}\]?"))
    first, second = (pl.element().str.extract(PAIR, group).cast(pl.Float64, strict=False) for group in (1, 2))
    tiebreak = pl.element().str.starts_with("[")  # Played in place of a set, it counts as one game.
    score = pl.struct(
        first=sets.list.eval(pl.when(tiebreak).then(first > second).otherwise(first)).list.sum(),
        second=sets.list.eval(pl.when(tiebreak).then(second > first).otherwise(second)).list.sum(),
        result=(sets.list.eval((first - second).sign()).list.sum().sign() + 1) / 2,
        by_sets=sets.list.len() > 1,
    )
    in_range = pl.max_horizontal(score.struct["first"], score.struct["second"]) <= SCORE_LIMIT
    return pl.select(pl.when(pl.lit(understood) & (sets.list.len() > 0) & in_range).then(score)).to_series()
