"""The ways of writing how a match ended: results, scores, and words for matches that were not played out."""

from collections.abc import Mapping

import polars as pl

from arpad.matches.fields import FIELDS
from arpad.reading import values

HOME_WIN = ["1", "1-0", "h", "home", "homewin", "homewins", "win", "won", "w", "true", "yes", "first", "victory"]
AWAY_WIN = ["0", "0-1", "a", "away", "awaywin", "awaywins", "loss", "lost", "lose", "l", "false", "no", "second"]
DRAW = ["0.5", "0.5-0.5", "d", "draw", "drawn", "drew", "tie", "tied", "t", "x", "=", "tiebothbad", "bothbad"]
MEANINGS = dict.fromkeys(HOME_WIN, 1.0) | dict.fromkeys(AWAY_WIN, 0.0) | dict.fromkeys(DRAW, 0.5)
PAIR = r"(\d+(?:\.5)?)\s*[-:]\s*(\d+(?:\.5)?)"

RETIRED, SCHEDULED, SHOOTOUT = "retired", "scheduled", "shoot-out"
STATUSES = {
    "": r"time forfeit|on time",
    "walkover": r"\bw[./]?o\b|walk.?over|^bye$|withdr[ae]w",
    "forfeit": r"forfeit|awarded|unplayed|\bff\b|^[+-]\s*[-:/]?\s*[+-]$|^[01]f?\s*[-:]\s*[01]\s*f$|^(def\.?|default)$",
    "postponed": r"postp|^p(\s*-?\s*p)?$|\bppd\b|^pst$",
    "cancelled": r"cancel|^canc$|abandon|\bab[dn]\b|^a-a$|suspend|\bvoid|annul|no result|no contest|not played",
    "unfinished": r"^\*$|unterminated|unfinished|in progress|in.play|^live$",
    RETIRED: r"\bret\b|retire|\bdef\b|default|disqual|\bdq\b",
    SCHEDULED: r"^(vs?\.?|ns|timed|-\s*:\s*-)$|schedul|not started|upcoming",
    SHOOTOUT: r"\bpens?\b|penalt|shoot.?out|^so$",
}
OVERTIME = r"\b(a\.?e\.?t\.?|\d?ot|so|a\.?p\.?|overtime|extra time|pens?\.?|penalt\w+|shoot.?out)"
_PLAIN_RESULTS = ["h", "d", "a", "w", "l", "1-0", "0-1", "1/2-1/2"]


def results(column: pl.Series, meanings: Mapping[str, float] = MEANINGS) -> pl.Series:
    """1, 0.5 or 0 for the first side."""

    def read(distinct: pl.Series) -> pl.Series:
        said = spelt(distinct)
        one_x_two = {"2": 0.0} if "x" in said and "0" not in said else {}
        return said.replace_strict({**meanings, **one_x_two}, default=None, return_dtype=pl.Float64)

    return values.per_value(column, read)


def draws(column: pl.Series) -> pl.Series:
    return values.per_value(column, lambda each: values.flags(spelt(each).replace(["draw", "tie"], "yes")))


def spelt(column: pl.Series) -> pl.Series:
    """One spelling for each way of writing a result."""
    said = values.words(column).str.replace_all(r"1/2|\u00bd|0?[.,]50*\b", "0.5").str.replace_all(r"[.,]0+\b", "")
    return said.str.replace_all(r"\s*[-:]\s*", "-").str.replace_all(r"[\s_()]|(\D)-", "${1}")


def are_scores(column: pl.Series) -> bool:
    """Beside 2-1, 1-0 is a score too. Beside 1/2-1/2, it is a result in chess."""
    said = spelt(values.text(column).unique())
    return bool((said.str.contains(rf"^{PAIR}") & ~said.is_in(list(MEANINGS))).any()) and "0.5-0.5" not in said


def scores(column: pl.Series) -> pl.DataFrame:
    """The `first` and the `second` score, the `result` they give, and whether it goes `by_sets`."""
    return values.per_value(column, _scores).struct.unnest()


def _scores(distinct: pl.Series) -> pl.Series:
    """`3-1`, or sets such as `6-4 3-6 7-6(5)`, whose games are added up. Brackets hold detail, and are skipped."""
    line = values.words(distinct).str.replace_all(r"(\d)\s*\u00bd", "${1}.5").str.replace_all(r"1/2|\u00bd", "0.5")
    line = line.str.replace_all(rf"\([^)]*\)|{OVERTIME}$", " ")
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
    in_range = pl.max_horizontal(score.struct["first"], score.struct["second"]) <= FIELDS["home_score"].high
    return pl.select(pl.when(pl.lit(understood) & (sets.list.len() > 0) & in_range).then(score)).to_series()


def mention_overtime(distinct: pl.Series) -> pl.Series:
    return values.words(distinct).str.contains(rf"{OVERTIME}(\W|$)")


def statuses(distinct: pl.Series) -> pl.Series:
    said = values.words(distinct)
    if said.is_in(_PLAIN_RESULTS).all():
        return said.clear(len(said))
    return values.by_pattern(said, {pattern: name for name, pattern in STATUSES.items()}).replace("", None)


def noted_statuses(distinct: pl.Series) -> pl.Series:
    """A note is free text, so it counts only where it says nothing else."""
    is_plain = values.words(distinct).str.contains(r"^(w[./]?o|walk.?over|forfeit(ed)?|ret|retired)\W*$")
    return statuses(distinct.set(~is_plain.fill_null(False), None))
