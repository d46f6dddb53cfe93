"""Who won and by how much, from whichever of result, winner, scores and status a sheet has."""

import polars as pl

from arpad.matches.names import tidy_and_fold
from arpad.matches.table import SCORE_LIMIT
from arpad.reading import values
from arpad.reading.cells import Cells
from arpad.reading.sheet import key

RETIRED, SCHEDULED, SHOOTOUT = "retired", "scheduled", "shoot-out"
STATUSES = {
    None: r"time forfeit|on time",
    "walkover": r"\bw[./]?o\b|walk.?over|^bye$|withdr[ae]w",
    "forfeit": r"forfeit|awarded|unplayed|\bff\b|^[+-]\s*[-:/]?\s*[+-]$|^[01]f?\s*[-:]\s*[01]\s*f$|^(def\.?|default)$",
    "postponed": r"postp|^p\s*-?\s*p$|\bppd\b|^pst$",
    "cancelled": r"cancel|^canc$|abandon|\bab[dn]\b|^a-a$|suspend|\bvoid|annul|no result|no contest|not played",
    "unfinished": r"^\*$|unterminated|unfinished|in progress|in.play|^live$",
    RETIRED: r"\bret\b|retire|\bdef\b|default|disqual|\bdq\b",
    SCHEDULED: r"^(vs?\.?|ns|timed|-\s*:\s*-)$|schedul|not started|upcoming",
    SHOOTOUT: r"\bpens?\b|penalt|shoot.?out|^so$",
}
HOME_WIN = ["1", "1-0", "h", "home", "homewin", "homewins", "win", "won", "w", "true", "yes", "first", "victory"]
AWAY_WIN = ["0", "0-1", "a", "away", "awaywin", "awaywins", "loss", "lost", "lose", "l", "false", "no", "second"]
DRAW = ["0.5", "0.5-0.5", "d", "draw", "drawn", "drew", "tie", "tied", "t", "x", "=", "tiebothbad", "bothbad"]
_PAIR = r"(\d+(?:\.5)?)\s*[-:]\s*(\d+(?:\.5)?)"


def read_outcomes(cells: Cells) -> dict[str, pl.Series]:
    """`result` for the side in `home`, and where they are known the scores and the winner of a shoot-out."""
    status = _status(cells)
    found: dict[str, pl.Series] = {}
    said = [_said(cells, role, status, found) for role in ("result", "winner") if role in cells]
    if "score" in cells:
        found |= _score_line(cells, "score", status)
    if "home_score" in cells or "away_score" in cells:
        found |= _two_scores(cells, status)
    if "shootout_winner" in cells:
        found["shootout"] = _named_side(cells, "shootout_winner")
    winner_stands = found.pop("by_sets", None)
    by_scores = found.pop("result", None)
    if by_scores is None and "home_score" in found:
        by_scores = ((found["home_score"] - found["away_score"]).sign() + 1) / 2
    if cells.layout.winner_first:
        result = pl.repeat(1.0, cells.sheet.cells.height, eager=True)
        if by_scores is not None and not cells.layout.winner_stands:
            exceptions = [winner_stands, found["shootout"].is_not_null() if "shootout" in found else None]
            exceptions.append(None if status is None else status.is_in([SHOOTOUT, RETIRED]))
            stands = pl.select(
                pl.any_horizontal(False, *(each.fill_null(False) for each in exceptions if each is not None))
            )
            result = result.set(((by_scores == 0.5) & ~stands.to_series()).fill_null(False), 0.5)
        said = [each.set(each != 0.5, None) for each in said] + [result]  # Only a draw can contradict the headers.
    elif by_scores is not None:
        if status is not None:  # Whoever leads when a match stops need not be its winner.
            unsettled = (status == RETIRED) & pl.select(pl.coalesce([*said, None]).is_null()).to_series()
            cells.leave_out(unsettled, "retirement with no winner named")
        said.append(by_scores)
    if said:
        found["result"] = pl.select(pl.coalesce(said)).to_series()
    if status is not None:
        cells.leave_out(status.is_not_null() & ~status.is_in([RETIRED, SCHEDULED, SHOOTOUT]), status)
        for name, column in found.items():
            void = status.is_in([SCHEDULED] if name == "result" else [SCHEDULED, RETIRED])
            found[name] = column.set(void.fill_null(False), None)
    return found


def _status(cells: Cells) -> pl.Series | None:
    """What a status column says, or a word that stands in place of a result or a score."""

    def read(distinct: pl.Series) -> pl.Series:
        said = values.words(distinct)
        choices = [pl.when(said.str.contains(pattern)).then(pl.lit(name or "")) for name, pattern in STATUSES.items()]
        return pl.select(pl.coalesce(choices)).to_series().replace("", None)

    found = []
    for role in ("status", "result", "winner", "score", "home_score", "away_score"):
        if role in cells and not cells[role].dtype.is_numeric() and cells[role].dtype != pl.Boolean:
            column = cells[role].cast(pl.String, strict=False) if not cells[role].dtype.is_nested() else None
            if column is None or column.cast(pl.Float64, strict=False).null_count() == column.null_count():
                continue
            status = values.per_value(column, read)
            if role in ("result", "winner") and status.null_count() < len(status):  # A competitor may be called Void.
                status = status.set(_named_side(cells, role).is_not_null(), None)
            found.append(status)
    found = [status for status in found if status.null_count() < len(status)]
    return pl.select(pl.coalesce(found)).to_series() if found else None


def _unexplained(raw: pl.Series, parsed: pl.Series, status: pl.Series | None) -> pl.Series | None:
    rows = values.unread(raw, parsed)
    return rows if rows is None or status is None else rows & (status.is_null() | (status == SHOOTOUT))


def _said(cells: Cells, role: str, status: pl.Series | None, found: dict[str, pl.Series]) -> pl.Series:
    """A result or winner column. If it holds scores after all, they go into `found`."""
    raw = cells[role]
    number = values.numbers(raw) if raw.dtype != pl.String else raw.cast(pl.Float64, strict=False)
    if role == "result" and number.null_count() == raw.null_count() and _all_results(number):
        return number
    spellings = _spelt(values.text(raw.unique() if not raw.dtype.is_nested() else raw))
    pairs = spellings.filter(spellings.str.contains(rf"^{_PAIR}") & ~spellings.is_in(HOME_WIN + AWAY_WIN + DRAW))
    is_chess = "0.5-0.5" in spellings or cells.sheet.format == "pgn"
    if role == "result" and len(pairs) and not is_chess:
        found |= _score_line(cells, role, status)
        return number.clear(len(number))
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
    parsed = values.per_value(
        raw, lambda each: _spelt(each).replace_strict(meanings, default=None, return_dtype=pl.Float64)
    )
    if role == "winner" or parsed.null_count() > raw.null_count():
        parsed = _named_side(cells, role).fill_null(parsed)
    if is_chess:
        cells.leave_out(values.per_value(raw, _spelt) == "0-0", "forfeit")
    why = "is neither side, nor a draw" if role == "winner" else "is not a result such as 1, 0.5, 0, H, D, A or 1-0"
    cells.reject(_unexplained(raw, parsed, status), role, why)
    return parsed


def _all_results(number: pl.Series) -> bool:
    return bool(((number == 1.0) | (number == 0.0) | (number == 0.5)).all())


def _spelt(column: pl.Series) -> pl.Series:
    """One spelling for each way of writing a result."""
    said = values.words(column).str.replace_all(r"1/2|\u00bd|0?[.,]50*\b", "0.5").str.replace_all(r"[.,]0+\b", "")
    return said.str.replace_all(r"\s*[-:]\s*", "-").str.replace_all(r"[\s_()]|(\D)-", "${1}")


def _named_side(cells: Cells, role: str) -> pl.Series:
    """1 where a column names the home side or one of its members, and 0 for the away side."""

    def folded(role: str) -> pl.Series:
        return values.per_value(cells[role], lambda distinct: tidy_and_fold(distinct)[1])

    name = folded(role)
    named = [
        pl.when(name == folded(other)).then(float(other.startswith("home")))
        for other in cells.roles
        if other.split("_")[0] in ("home", "away") and key(other)[4:].strip("0123456789") in ("", "id")
    ]
    return pl.select(pl.coalesce(named)).to_series()


def _two_scores(cells: Cells, status: pl.Series | None) -> dict[str, pl.Series]:
    scores: dict[str, pl.Series] = {
        role: values.numbers(cells[role], ",") for role in ("home_score", "away_score") if role in cells.roles
    }
    for role, score in scores.items():
        cells.reject(_unexplained(cells[role], score, status), role, "is not a number")
        cells.reject(~score.is_between(0, SCORE_LIMIT), role, f"is not a score from 0 to {SCORE_LIMIT:,.0f}")
    for role, other in (("home_score", "away_score"), ("away_score", "home_score")):
        if scores[role].has_nulls():
            alone = scores[role].is_null() & scores[other].is_not_null()
            cells.reject(
                alone if status is None else alone & status.is_null(), role, "is missing, unlike the other score"
            )
    return scores


def _score_line(cells: Cells, role: str, status: pl.Series | None) -> dict[str, pl.Series]:
    """`3-1`, or sets such as `6-4 3-6 7-6(5)`, whose games are added up. Brackets hold detail, and are skipped."""

    def read(distinct: pl.Series) -> pl.Series:
        line = pl.col("line").str.replace_all(r"(\d)\s*\u00bd", "${1}.5").str.replace_all(r"1/2|\u00bd", "0.5")
        line = line.str.replace_all(r"\([^)]*\)|\b(a\.?e\.?t\.?|\d?ot)$", " ")
        sets = line.str.extract_all(rf"\[?{_PAIR}\]?")
        first, second = (pl.element().str.extract(_PAIR, group).cast(pl.Float64) for group in (1, 2))
        tiebreak = pl.element().str.starts_with("[")  # Played in place of a set, it counts as one game.
        clean = line.str.replace_all(rf"\[?{_PAIR}\]?|{STATUSES[RETIRED]}|ed|d\b", "").str.contains(r"^[\s,;/.]*$")
        won = sets.list.eval((first - second).sign()).list.sum()
        score = pl.struct(
            first=sets.list.eval(pl.when(tiebreak).then(first > second).otherwise(first)).list.sum(),
            second=sets.list.eval(pl.when(tiebreak).then(second > first).otherwise(second)).list.sum(),
            result=(won.sign() + 1) / 2,
            by_sets=sets.list.len() > 1,
        )
        return (
            values.words(distinct)
            .to_frame("line")
            .select(pl.when(clean & (sets.list.len() > 0)).then(score))
            .to_series()
        )

    first, second, result, by_sets = values.per_value(cells[role], read).struct.unnest().get_columns()
    cells.reject(_unexplained(cells[role], first, status), role, "is not a score such as 3-1")
    headers = cells.sheet.headers
    if headers.index(cells.roles["away"]) < headers.index(cells.roles["home"]) and not cells.layout.winner_first:
        first, second, result = second, first, 1 - result
        cells.notes.append(f"{cells.roles[role]} gives the score of {cells.roles['away']} first, as the columns do.")
    return {"home_score": first, "away_score": second, "result": result, "by_sets": by_sets}
