"""A header only proposes a role. A sample of the column's values confirms or refutes it."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import permutations

import polars as pl

from arpad.errors import option
from arpad.reading import values
from arpad.reading.advice import RemediableError, Remedy
from arpad.reading.columns.mapped import OUTCOMES, VERDICTS, MappedSheet
from arpad.reading.values import dates, outcomes

_FIGHTERS_POUNDS, _MOST_TIERS = (100, 300), 15
_TURNS = {"winner": 1, "loser": 1, "result": 2, "draw": 2}
"""The order in which roles are judged. Scores come first, since the rest may lean on them, and a result last."""
_PLAIN_WINS = {"w", "l", "h", "a", "1-0", "0-1", "1", "0"}


def confirmed(mapped: MappedSheet, among: Collection[str] | None = None) -> MappedSheet:
    """Without the roles that do not fit. One that the user chose stands, and so does the only outcome."""
    mapped = _with_outcomes_recast(mapped)
    for role in sorted(among or mapped.roles, key=lambda role: _TURNS.get(role, 0)):
        is_publishers = bool(mapped.layout.roles) and role not in ("date", "weight", "neutral")
        if role not in mapped.roles or is_publishers or (example := _misfit(mapped, role)) is None:
            continue
        pair = ("home_score", "away_score") if role.endswith("_score") else (role,)
        is_needed = role in OUTCOMES and not mapped.sides.winner_first and mapped.roles.keys() & OUTCOMES <= set(pair)
        if not (is_needed or mapped.is_chosen(role) or (role == "result" and _may_be_the_only_verdict(mapped))):
            mapped = _refuted(mapped, pair, role, example)
        elif role in VERDICTS and not mapped.options.result_words:
            _ask_for_the_words(mapped, role, example)
    return mapped


def _may_be_the_only_verdict(mapped: MappedSheet) -> bool:
    has_few_words = len(outcomes.vocabulary(mapped.sample("result"))) in (2, 3)
    return has_few_words and not mapped.roles.keys() & {"winner", "loser"} and mapped.may_score_the_winner_first


def _with_outcomes_recast(mapped: MappedSheet) -> MappedSheet:
    """People head scores Result, and results Score."""
    roles = dict(mapped.roles)
    if "result" in roles and not mapped.layout.format and not mapped.options.result_words:
        column = mapped.sample("result")
        if not column.dtype.is_numeric() and outcomes.are_scores(column) and not outcomes.are_mostly_words(column):
            header = roles.pop("result")
            roles["score"] = header if mapped.is_chosen("result") else roles.get("score", header)
    elif roles.keys() & OUTCOMES == {"score"} and not mapped.sides.winner_first:
        said = outcomes.vocabulary(mapped.sample("score")) - {"1-0", "0-1"}
        is_few_words = len(said) <= 3 and not any(re.search(r"\d\D+\d", word) for word in said)
        are_results = said and (is_few_words or said <= outcomes.MEANINGS.keys())
        if are_results and outcomes.statuses(pl.Series([*said])).has_nulls():
            roles["result"] = roles.pop("score")
    return replace(mapped, roles=roles)


def _refuted(mapped: MappedSheet, roles: tuple[str, ...], role: str, example: str) -> MappedSheet:
    header = mapped.roles[role]
    # Beside a winner, Result often says in words how the match ended. In a code of letters, P is no postponement.
    is_status = role == "result" and "status" not in mapped.roles and len(example) > 2
    note = f"Column {header} is not used as {role}: it holds values such as {example[:40]!r}."
    if role == "date" and dates.lack_years(mapped.sample(role)):
        note = f"The dates in column {header} have no year, so they are not used. Give it with {option('year')}."
    mapped = mapped.without(*roles).playing(*[note] * (role != "venue"))  # Venue heads stadiums more often than not.
    return mapped.playing(status=header) if is_status else mapped


def _misfit(mapped: MappedSheet, role: str) -> str | None:
    """A value that does not fit, if there are too many of them to be slips."""
    read = _READERS.get(re.sub(r"^(home|away)_(?=score|rating|points)|_(home|draw|away)$", "_", role))
    if role in VERDICTS:
        return _misfit_verdict(mapped, role)
    if read is None:
        return _misfit_teammate(mapped, role)
    column = mapped.sample(role)
    parsed = read(column)
    if role == "draw" and (parsed & (mapped.by_score(mapped.sheet.sample) != 0.5)).any():
        return str(column.filter(parsed)[0])
    if role == "weight" and parsed.count() and _are_measurements(parsed.drop_nulls()):
        return str(values.text(column).drop_nulls()[0])
    strange = _strange(column, parsed, role in (*OUTCOMES, "draw"))
    # These two headers mean other things so often that they get no benefit of the doubt.
    too_many = {"draw": 1, "venue": max(parsed.count() / 2, 1)}.get(role, max(parsed.count() + 1, 2))
    is_yearless = role == "date" and len(strange) > 0 and dates.lack_years(column)
    return strange[0] if len(strange) >= too_many or is_yearless else None


def _are_measurements(weights: pl.Series) -> bool:
    """Such as pounds or margins. Multipliers of K are near 1, or else come in a few tiers."""
    is_scattered = weights.n_unique() > _MOST_TIERS and 2 * (weights >= 5).sum() > len(weights)
    return is_scattered or weights.is_between(*_FIGHTERS_POUNDS).all()


def _strange(column: pl.Series, parsed: pl.Series, allows_statuses: bool) -> pl.Series:
    unread = values.unread(column, parsed)
    strange = pl.Series(dtype=pl.String) if unread is None else values.text(column).filter(unread)
    return strange.filter(outcomes.statuses(strange).is_null()) if allows_statuses and len(strange) else strange


def _misfit_verdict(mapped: MappedSheet, role: str) -> str | None:
    column = mapped.sample(role)
    if role == "result" and (column.dtype.is_float() and column.is_in([0.0, 0.5, 1.0]).all()):
        return None
    if (said := outcomes.vocabulary(column)) <= outcomes.MEANINGS.keys() - {"0" * (role != "result")}:
        return None
    parsed = mapped.verdicts(mapped.sheet.sample, role, mapped.roles[role])
    if "v" in said and len(said) > 1 and not said & _PLAIN_WINS and values.unread(column, parsed) is not None:
        return "V"  # A victory, or void; and then D is a defeat, or a draw.
    strange = _strange(column, parsed, allows_statuses=True)
    is_few_words = len(said) <= 3 and mapped.named_side(mapped.sheet.sample, column.name).count() == 0
    is_common = len(strange) >= max(parsed.count() + 1, 2) or (is_few_words and 3 * len(strange) >= parsed.count())
    is_common |= said == {"1", "2"}
    return strange[0] if len(strange) and is_common and (len(strange) > 1 or strange[0].isdigit()) else None


def _ask_for_the_words(mapped: MappedSheet, role: str, example: str) -> None:
    """If there are more than a win, a loss and a draw can account for, the rows are refused one by one."""
    column = values.text(mapped.sample(role)).drop_nulls()
    column = column.filter(outcomes.statuses(column).is_null() | (column.str.len_chars() == 1))
    words = column.filter(outcomes.spelt(column).is_first_distinct()).sort().to_list()
    if not 2 <= len(words) <= 3 or any("," in word for word in words):
        return
    orders = sorted(permutations(words), key=lambda order: outcomes.likeness_to_win_loss_draw(*order), reverse=True)
    first = mapped.roles["home"]
    remedies = [
        Remedy({"result_words": ",".join(order)}, f"if {order[0]} means that {first} won and {order[1]} that it lost")
        for order in orders
    ]
    file, line = mapped.sheet.name, mapped.sheet.lines[0]
    cause = f"{file}, column {mapped.roles[role]}: nothing shows what {' and '.join(map(repr, words))} mean."
    raise RemediableError(cause, remedies, file=file, line=line, value=example)


def _misfit_teammate(mapped: MappedSheet, role: str) -> str | None:
    """Home 2 may be the score in the second half."""
    if re.fullmatch(r"(home|away)_\d+", role):
        column = mapped.sample(role)
        if values.are_numbers(column) and not values.are_numbers(mapped.sample("home")):
            return str(column.drop_nulls()[0])
    return None


def _with_digits(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String and (plain := column.cast(pl.Float64, strict=False)).count() == column.count():
        return plain
    return values.words(column).str.extract(r"(\d|^ev|^pk|^pick)")


_READERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "score": lambda column: outcomes.scores(column)["first"],
    "date": dates.in_any_order,
    "neutral": values.flags,
    "venue": values.venues,
    "draw": outcomes.draws,
    **dict.fromkeys(["_score", "_rating", "_points", "weight"], lambda column: values.numbers(column, ",")),
    **dict.fromkeys(["best_of", "spread", "close_spread", "odds_", "sharp_", "close_", "spread_odds_"], _with_digits),
}
