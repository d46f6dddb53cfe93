"""Columns that say how one side did, such as winner_model_a and away_win, or a score with a W or an L."""

from dataclasses import replace

import polars as pl

from arpad.reading import values
from arpad.reading.columns.headers import joined, tokens
from arpad.reading.columns.mapped import OUTCOMES, VERDICTS, MappedSheet
from arpad.reading.formats.sheet import key
from arpad.reading.values import outcomes

_SCORE = r"\d+ *[-:\u2013] *\d+([\d\s,;:()\[\]\u2013-]*[\d)\]])?( *\(?(?i:ot|so|aet)\b\)?)?"
_OF_A_QUESTION = {"i", "we", "you", "my", "our", "your", "did", "do", "was", "who", "the", "of", "match", "game"}
"""Words that "Who did you play?" and "Did you win?" may share, and that name neither side."""


def with_win_flags(mapped: MappedSheet) -> MappedSheet:
    """With a flag for each side and neither set, the match was drawn."""
    flags = {side: header for side, labels in mapped.sides.spellings() if (header := _flag(mapped, side, labels))}
    roles = {role: header for role, header in mapped.roles.items() if header not in flags.values()}
    if not flags or mapped.is_chosen("result") or roles.keys() & {"result", "winner"}:
        return mapped
    if ("home_score" in roles) != ("away_score" in roles):  # The other column counts wins, so this one does.
        return mapped
    mapped = replace(mapped, roles=roles)
    if len(flags) == 1:
        (header,) = flags.values()
        return mapped if _hides_draws(mapped, header) else mapped.playing(result=header)
    first, second = (pl.lit(values.flags(mapped.sheet.cells[flags[side]])) for side in ("home", "away"))
    said = {"both won": first & second, "1": first, "0": second, "0.5": ~first & ~second}
    result = pl.coalesce(pl.when(holds).then(pl.lit(word)) for word, holds in said.items())
    return mapped.making("result", list(flags.values()), result)


def _flag(mapped: MappedSheet, side: str, labels: list[str]) -> str | None:
    header = mapped.sheet.find(*joined(labels, ("winner", "won", "win", "wins")))
    if header is None or mapped.is_chosen(f"{side}_score"):
        return None
    column = mapped.sheet.sample[header]
    is_open = header in (mapped.roles.get("result"), mapped.roles.get(f"{side}_score"), *mapped.free)
    return header if is_open and column.count() and values.unread(column, values.flags(column)) is None else None


def _hides_draws(mapped: MappedSheet, header: str) -> bool:
    """A lone flag that is never set on level scores settles no tie: its 0 is a draw as well as a loss."""
    level = values.flags(mapped.sheet.cells[header].filter(mapped.by_score(mapped.sheet.cells) == 0.5))
    return len(level) > 0 and not level.any()


def with_result_of_first_side(mapped: MappedSheet) -> MappedSheet:
    """Turns round a verdict whose header names the second side alone."""
    verdicts = [role for role in VERDICTS if role in mapped.roles]
    if not verdicts or mapped.sides.winner_first or mapped.options.result_words:
        return mapped
    table, role, header = mapped.sheet.cells, verdicts[-1], mapped.roles[verdicts[-1]]
    first, second = ({*labels, *tokens(mapped.roles[side])} for side, labels in mapped.sides.spellings())
    if _names(header, first - second) or not _names(header, second - first - _OF_A_QUESTION):
        return mapped
    sample, sides = mapped.sheet.sample, {"h", "a", *second - {"1", "2"}}
    if mapped.named_side(sample, header).count() or outcomes.vocabulary(sample[header]) & sides:
        return mapped
    turned = (1 - mapped.verdicts(table, role, header)).cast(pl.String).fill_null(values.text(table[header]))
    return mapped.without(role).making("result", [header], turned, f"the opposite of {header}")


def _names(header: str, labels: set[str]) -> bool:
    run_together = tuple(label for label in labels if len(label) > 2)
    return not labels.isdisjoint(tokens(header)) or key(header).startswith(run_together)


def with_verdict_out_of_score(mapped: MappedSheet) -> MappedSheet:
    """L 3-1, or 3-1 (Ann). The score may well be the winner's first, so the words are needed."""
    roles = mapped.roles.keys() & OUTCOMES
    if roles not in ({"result"}, {"score"}) or mapped.sides.winner_first or mapped.options.result_words:
        return mapped
    header = mapped.roles[min(roles)]
    column, sample = mapped.sheet.cells[header], mapped.sheet.sample[header]
    if 2 * _verdicts_in(sample).count() <= sample.count():
        return mapped
    said, text = f"the words in {header}", values.text(column)
    parted = mapped.making("result", [header], _verdicts_in(column), said)
    if mapped.verdicts(parted.sheet.sample, "result", said).count() < 0.9 * parted.sample("result").count():
        return mapped
    return parted.making("score", [header], text.str.extract(f"({_SCORE})").fill_null(text), f"the score in {header}")


def _verdicts_in(column: pl.Series) -> pl.Series:
    """What stands before or after the score, without brackets and commas."""
    if column.dtype != pl.String or not column.str.contains(r"\p{L}.*\d|\d.*\p{L}").any():
        return pl.Series(dtype=pl.String).clear(len(column))
    rest = column.str.replace(_SCORE, " ").str.strip_chars(" ,()[]\r")
    return rest.set(~(column.str.contains(_SCORE) & rest.str.contains(r"\p{L}")).fill_null(False), None)
