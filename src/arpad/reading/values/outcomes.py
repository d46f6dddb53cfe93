"""The ways of writing how a match ended: results, scores, and words for matches that were not played out."""

import re
from collections.abc import Mapping

import polars as pl

from arpad.matches.fields import FIELDS
from arpad.matches.unplayed import ALLOCATED_BYE, NOT_RATED
from arpad.reading import values

HOME_WIN = ["1", "1-0", "h", "home", "homewin", "homewins", "win", "won", "w", "true", "yes", "first", "victory"]
HOME_WIN += ["w/l", "winner", "\u2705", "\u2713"]
AWAY_WIN = ["0", "0-1", "a", "away", "awaywin", "awaywins", "loss", "lost", "lose", "l", "false", "no", "second"]
AWAY_WIN += ["l/w", "loser", "defeat", "\u274c", "\u2717"]
DRAW = ["0.5", "0.5-0.5", "d", "draw", "drawn", "drew", "tie", "tied", "t", "x", "=", "tiebothbad", "bothbad"]
DRAW += ["d/d", "remis", "empate", "unentschieden", "nul", "stalemate", "split"]
MEANINGS = dict.fromkeys(HOME_WIN, 1.0) | dict.fromkeys(AWAY_WIN, 0.0) | dict.fromkeys(DRAW, 0.5)
PAIR = r"((?:^-)?\d+(?:\.5)?)\s*[-:]\s*(-?\d+(?:\.5)?)"
SLASHED = r"^([1-9]?\d/[1-9]?\d( ?\(\d+\))?([\s,;]+|$))+$"
_ENDING = (
    r"\(?\b(a\.?e\.?t|\d?ot|ot\d|so|e\.?t|pens?|a?p|a\.p|n\.? ?[vpe]|i\.? ?e|d\.?t\.?s|"
    r"overtime|extra.time|penalt\w+|shoot.?out)\b\.?\)?"
)
"""After a score, these say that the match went on past its normal time."""
_SHOOT_OUT = r"(\((?:\d+\s*[-:]\s*\d+\s*(?:on )?(?:p|pens?|penalties|so)|(?:pens?|so)\.?:?\s*\d+\s*[-:]\s*\d+)\.?\))"
_LISTED = r"(?:^\[)?'?\[(\d+), ?(\d+)\]'?(?:\]$)?"
"""A score as JSON lists it, such as `[2, 1]`, or each of its sets."""
_CLOCK = r"^([01]?\d|2[0-3]):[0-5][05]( ?[ap]\.?m\.?)?$"

RETIRED, SCHEDULED, SHOOTOUT = "retired", "scheduled", "shoot-out"
STATUSES = {
    "": r"time forfeit|on time",
    "walkover": r"\bw[./]?o\b|walk.?over|^bye$|withdr[ae]w",
    "forfeit": r"forfeit|awarded|unplayed|double loss|\bff\b|^=/=$|"
    r"^[+-]\s*[-:/]?\s*[+-]$|^[01]f?\s*[-:]\s*[01]\s*f$|^(def\.?|default)$",
    "postponed": r"postp|^p(\s*-?\s*p)?$|\bppd\b|^pst$",
    "cancelled": r"cancel|^canc$|abandon|\bab[dn]\b|^a-a$|suspend|\bvoid|annul|"
    r"no.?result|no.?contest|^nc(/nc)?$|not played",
    **{reason: f"^{reason}$" for reason in (NOT_RATED, ALLOCATED_BYE)},
    "unfinished": r"^\*$|unterminated|unfinished|in progress|in.play|^live$",
    RETIRED: r"\bret\b|\brtd\b|retire|\bdef\b|default|disqual|\bdq\b",
    SCHEDULED: r"^(vs?\.?|ns|timed|-\s*:\s*-)$|schedul|not started|upcoming",
    SHOOTOUT: r"\bpens?\b|penalt|shoot.?out|^so$",
}
TIES = {r"^(match )?(tied?|drawn?)$": 0.5}
"""The result where a status says that nobody won."""
AWARDED = {r"^\+\s*[-:/]?\s*-$|^1f?\s*[-:]\s*0\s*ff?$": 1.0, r"^-\s*[-:/]?\s*\+$|^0f?\s*[-:]\s*1\s*ff?$": 0.0}
"""The first side's score by forfeit, where the result says whose the forfeit was."""
AWARDED |= {"^=/=$": 0.5}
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
    said = values.words(column).str.replace_all(r"1/2|\u00bd|0?[.,]50*\b|^5([.,]0+)?e-0*1$", "0.5")
    said = said.str.replace_all(rf"{values.TIMES_ONE}|[.,]0+\b", "")
    return said.str.replace_all(r"\s*[-:]\s*", "-").str.replace_all(r"[\s_()]|(\D)-", "${1}")


def vocabulary(column: pl.Series) -> set[str]:
    return set(spelt((column if column.dtype == pl.String else values.text(column)).unique()).drop_nulls())


def stated(words: str | None) -> dict[str, float]:
    """The meanings of the user's words for a win, a loss and a draw."""
    return dict(zip(spelt(pl.Series(words.split(","))), (1.0, 0.0, 0.5), strict=False)) if words else {}


def likeness_to_win_loss_draw(*words: str) -> int:
    """By their first letters in the commoner languages. It only puts the likeliest reading first."""
    pairs = zip((word[0].lower() for word in words), ("wvgs3o+1", "ldpn0-2", "dnetux=01"), strict=False)
    return sum(len(likely) - likely.find(letter) for letter, likely in pairs if letter in likely)


def are_scores(column: pl.Series) -> bool:
    """Beside 2-1, 1-0 is a score too. Beside 1/2-1/2, it is a result in chess."""
    said = vocabulary(_with_dashes(values.words(column)))
    return any(re.match(PAIR, word) for word in said - MEANINGS.keys()) and "0.5-0.5" not in said


def are_mostly_words(column: pl.Series) -> bool:
    """Whether more rows hold a result such as W than hold figures, so that a score among them is the odd one out."""
    said = spelt(values.text(column))
    has_figures = said.str.contains(r"\d\D+\d")
    return (said.is_in(list(MEANINGS)) & ~has_figures).sum() > has_figures.sum()


def _with_dashes(said: pl.Series) -> pl.Series:
    """In France a score is written 6/4 6/3. Beside such scores, 1/2 is no draw."""
    is_slashed = said.str.contains(SLASHED).fill_null(False)
    if not (is_slashed & (said != "1/2")).any():
        return said
    return said.str.replace_all("/", "-").zip_with(is_slashed, said)


def bare(distinct: pl.Series) -> pl.Series:
    """A score without what is in brackets, and without a word for overtime."""
    said = values.words(distinct).str.replace_all(_LISTED, "${1}-${2} ")
    said = said.str.replace_all(r"\([^)]*\)", " ").str.strip_chars()
    return said.str.replace(r"((?:^|[-:])\s*\d+)(ot|so)\b", "${1} ${2}").str.replace(rf"\s*{_ENDING}$", "")


def went_on(distinct: pl.Series) -> pl.Series:
    """A P alone is a postponement."""
    said = values.words(distinct)
    return said.str.contains(rf"{_ENDING}|\d(ot|so)$") & ~said.str.contains(r"^p\b")


def overtimes(distinct: pl.Series) -> pl.Series:
    """A column of its own holds flags, a count of periods, or a word."""
    return (values.numbers(distinct) > 0).fill_null(values.flags(distinct)).fill_null(went_on(distinct))


def unexplained(raw: pl.Series, parsed: pl.Series, status: pl.Series | None) -> pl.Series | None:
    """Which rows were not understood, and have no status to account for that."""
    rows = values.unread(raw, parsed)
    return rows if rows is None or status is None else rows & (status.is_null() | (status == SHOOTOUT))


def scores(column: pl.Series, match_tie_break: int | None = None) -> pl.DataFrame:
    """The `first` and the `second` score, the `result` they give, the number of `sets`, the most `won`, and who won
    any `shootout`, as in `1-1 (4-3 pens)`.

    A set in square brackets is a tie-break, and so is a third and deciding one that reaches `match_tie_break`.
    """
    return values.per_value(column, lambda distinct: _scores(distinct, match_tie_break)).struct.unnest()


def _scores(distinct: pl.Series, match_tie_break: int | None) -> pl.Series:
    """`3-1`, or sets such as `6-4 3-6 7-6(5)`, whose games are added up. Brackets hold detail, and are skipped."""
    line = _with_dashes(bare(distinct)).str.replace_all(r"(\d)\s*\u00bd", "${1}.5")
    line = line.str.replace_all(r"1/2|\u00bd", "0.5")
    line = line.str.replace(r"^[wldt] +", "").str.replace_many(["[[", "]]"], ["[", "]"])
    understood = line.str.replace_all(rf"\[?{PAIR}\]?|{STATUSES[RETIRED]}|ed|d\b", "").str.contains(r"^[\s,;/.]*$")
    sets = pl.lit(line.str.extract_all(rf"\[?{PAIR}\]?"))
    first, second = (pl.element().str.extract(PAIR, group).cast(pl.Float64, strict=False) for group in (1, 2))
    tiebreak = pl.element().str.starts_with("[")  # Played in place of a set, it counts as one game.
    if match_tie_break:
        is_decider = (pl.int_range(pl.len()) == 2) & (pl.len() == 3) & ((first > second).head(2).sum() == 1)
        tiebreak |= is_decider & (pl.max_horizontal(first, second) >= match_tie_break)
    kicks = values.words(distinct).str.extract(_SHOOT_OUT).str.extract_groups(PAIR).struct.unnest().cast(pl.Float64)
    score = pl.struct(
        first=sets.list.eval(pl.when(tiebreak).then(first > second).otherwise(first)).list.sum(),
        second=sets.list.eval(pl.when(tiebreak).then(second > first).otherwise(second)).list.sum(),
        result=(sets.list.eval((first - second).sign()).list.sum().sign() + 1) / 2,
        sets=sets.list.len(),
        won=pl.max_horizontal(sets.list.eval(first > second).list.sum(), sets.list.eval(second > first).list.sum()),
        shootout=pl.when(kicks[:, 0] != kicks[:, 1]).then((kicks[:, 0] > kicks[:, 1]).cast(pl.Float64)),
    )
    in_range = pl.max_horizontal(score.struct["first"].abs(), score.struct["second"].abs()) <= FIELDS["home_score"].high
    return pl.select(pl.when(pl.lit(understood) & (sets.list.len() > 0) & in_range).then(score)).to_series()


def statuses(distinct: pl.Series) -> pl.Series:
    said = values.words(distinct)
    if said.is_in(_PLAIN_RESULTS).all():
        return said.clear(len(said))
    return values.by_pattern(said, {pattern: name for name, pattern in STATUSES.items()}).replace("", None)


def noted_statuses(distinct: pl.Series) -> pl.Series:
    """A note is free text, so it counts only where it says nothing else."""
    is_plain = values.words(distinct).str.contains(r"^(w[./]?o|walk.?over|forfeit(ed)?|ret|retired)\W*$")
    return statuses(distinct.set(~is_plain.fill_null(False), None))


def score_statuses(distinct: pl.Series) -> pl.Series:
    """Lists of results often give a coming match its kick-off time in place of a score."""
    said = values.words(distinct)
    is_clock = said.str.contains(_CLOCK).fill_null(False) & ~said.str.contains(r"^0:").fill_null(False)
    if not is_clock.any():
        return statuses(distinct)
    others = said.filter(~is_clock & said.str.contains(rf"^{PAIR}"))
    is_plain = is_clock & said.str.contains(r":0|^0|m\.?$")
    # In handball 20:30 is a score, but not among scores that are all small, or that are written with a dash.
    are_unlike = others.str.contains(r"^\d+\s*-|^\d\s*:\s*\d\b").all() and (len(others) or is_plain.any())
    return statuses(distinct).set((is_clock if are_unlike else is_plain).fill_null(False), SCHEDULED)
