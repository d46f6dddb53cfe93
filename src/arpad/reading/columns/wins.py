"""Columns that say how one side did, such as winner_model_a, away_win and Player 2 Result."""

from dataclasses import replace

import polars as pl

from arpad.reading import values
from arpad.reading.columns.headers import joined, tokens
from arpad.reading.columns.mapped import MappedSheet
from arpad.reading.values import outcomes

_SCORES = ("home_score", "away_score")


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
    result = (
        pl.when(first & second).then(pl.lit("both won")).when(first).then(pl.lit("1")).when(second).then(pl.lit("0"))
    )
    return mapped.making("result", list(flags.values()), result.when(~first & ~second).then(pl.lit("0.5")))


def _flag(mapped: MappedSheet, side: str, labels: list[str]) -> str | None:
    header = mapped.sheet.find(*joined(labels, ("winner", "won", "win", "wins")))
    if header is None or mapped.is_chosen(f"{side}_score"):
        return None
    column = mapped.sheet.sample[header]
    is_open = header in (mapped.roles.get("result"), mapped.roles.get(f"{side}_score"), *mapped.free)
    return header if is_open and column.count() and values.unread(column, values.flags(column)) is None else None


def _hides_draws(mapped: MappedSheet, header: str) -> bool:
    """A lone flag that is never set on level scores settles no tie: its 0 is a draw as well as a loss."""
    table = mapped.sheet.cells
    if mapped.roles.keys() >= set(_SCORES):
        first, second = (values.numbers(table[mapped.roles[role]]) for role in _SCORES)
    elif "score" in mapped.roles:
        first, second = outcomes.scores(table[mapped.roles["score"]])["result"], pl.Series([0.5])
    else:
        return False
    level = values.flags(table[header].filter(first == second))
    return len(level) > 0 and not level.any()


def with_result_of_first_side(mapped: MappedSheet) -> MappedSheet:
    """Turns round a result whose header names the second side alone."""
    header = mapped.roles.get("result")
    if header is None or mapped.sides.winner_first or mapped.options.result_words:
        return mapped
    first, second = ({*labels, *tokens(mapped.roles[side])} for side, labels in mapped.sides.spellings())
    words = set(tokens(header)) - (first & second)
    if (
        words & first
        or not words & second
        or outcomes.vocabulary(mapped.sample("result")) & {"h", "a", *second - {"1", "2"}}
    ):
        return mapped
    table = mapped.sheet.cells
    turned = mapped.named_side(table, header).fill_null(1 - mapped.verdicts(table, "result", header))
    made = f"the opposite of {header}"
    sheet = mapped.sheet.adding(**{made: turned.cast(pl.String).fill_null(values.text(table[header]))})
    return replace(mapped, sheet=sheet, spent=mapped.spent | {header}).playing(result=made)
