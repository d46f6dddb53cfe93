"""Gives each header its role, once a shape has found the sides: by the user's word, the usual names, or the values."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from arpad.errors import option
from arpad.matches.odds.books import book_codes
from arpad.reading import values
from arpad.reading.advice import RemediableError, Remedy, off
from arpad.reading.columns import headers
from arpad.reading.columns.derived import DERIVE, without_stale_prices
from arpad.reading.columns.evidence import confirmed
from arpad.reading.columns.features import feature_roles
from arpad.reading.columns.inference import with_outcome
from arpad.reading.columns.layouts import Layout, published
from arpad.reading.columns.mapped import OUTCOMES, VERDICTS, MappedSheet
from arpad.reading.columns.pairs import with_joiner
from arpad.reading.columns.races import SPELLINGS, is_race_header
from arpad.reading.columns.sides import Search, UnrecognisedError, by_headers, unrecognised, with_full_names
from arpad.reading.columns.team_rows import paired
from arpad.reading.columns.unused import ask_about_order, with_date, with_host
from arpad.reading.columns.wins import with_result_of_first_side, with_verdict_out_of_score
from arpad.reading.formats.sheet import Sheet, distinct, key
from arpad.reading.options import Options
from arpad.reading.values import dates

_ADDED_BY_USERS: tuple[str, ...] = ("season", "neutral", "status", "weight", "context")
_ADDED_BY_USERS += ("home_adjust", "away_adjust", "home_xg", "away_xg", "p_home", "p_draw", "p_away")
_DATE_OR_SCORE = r"\s*\d+(\s*[-/:]\s*\d+)+\s*"
_SCORES = ("home_score", "away_score")


def is_headerless(options: Options) -> bool:
    names_a_side = bool({"home", "winner"} & options.columns.keys())
    return names_a_side and all(str(header).isdigit() for header in options.columns.values() if header)


def is_header(cells: Sequence[str], options: Options) -> bool:
    keys = {key(cell) for cell in cells} - {""}
    if named := {key(str(header)) for header in options.columns.values() if header and not str(header).isdigit()}:
        return named <= keys
    if len(keys) < 2 or (keys >= {"a", "b"} and not keys & OUTCOMES):
        return False
    if any(re.fullmatch(_DATE_OR_SCORE, cell) for cell in cells):  # Sides may be called Team 1 and Team 2.
        return published(cells) is not None
    if is_race_header(cells) or published(cells) is not None:
        return True
    return {"home", "away"} <= headers.find_sides(distinct(cells), {})[0].keys()


def with_sums(sheet: Sheet, options: Options) -> Sheet:
    """Return the sheet with each column that the user has put together from several, as in `Year+Month+Day`."""
    for role, wanted in options.columns.items():
        if "+" in str(wanted) and sheet.named(str(wanted)) is None:
            parts = [values.text(sheet.cells[_header(sheet, role, each)]) for each in str(wanted).split("+")]
            sheet = sheet.adding(**{str(wanted): pl.concat_str(map(pl.lit, parts), separator=" ", ignore_nulls=True)})
    return sheet


def chosen_headers(sheet: Sheet, options: Options) -> dict[str, str]:
    """Return the header of each role that the user chose. Raises `UnrecognisedError` if the sheet cannot be meant."""
    for role in options.columns.keys() - SPELLINGS.keys():
        headers.check_role(role)
    chosen = {role: _header(sheet, role, str(header)) for role, header in options.columns.items() if header}
    if sheet.cells.is_empty():
        raise UnrecognisedError(f"{sheet.name}: there is a header but no matches. {sheet.listed()}", file=sheet.name)
    return chosen


def finished(mapped: MappedSheet) -> MappedSheet:
    """Return any shape's reading with the user's features. A score that only one side has is dropped or asked about."""
    mapped = mapped.playing(**feature_roles(mapped))
    has_lone_score = mapped.events is None and ("home_score" in mapped.roles) != ("away_score" in mapped.roles)
    return _without_lone_score(mapped) if has_lone_score else mapped


def _header(sheet: Sheet, role: str, wanted: str) -> str:
    if wanted.isdigit() and wanted not in sheet.headers and 1 <= int(wanted) <= len(sheet.headers):
        return sheet.headers[int(wanted) - 1]
    if (found := sheet.named(wanted)) is None:
        why = f"there is no column {wanted!r} for {role}.{sheet.hint(wanted)}"
        raise UnrecognisedError(f"{sheet.name}: {why}", file=sheet.name, option="columns", value=wanted)
    return found


def by_layout(sheet: Sheet, chosen: dict[str, str], options: Options) -> MappedSheet | None:
    """Return the reading that a publisher's layout gives, if the sheet has one and the user names no other sides."""
    if not (layout := published(sheet.headers, sheet.format)) or {"home", "away", "loser", "name"} & chosen.keys():
        return None
    sheet = without_stale_prices(sheet, layout, options)
    full = DERIVE[layout.derive](sheet) if layout.derive else sheet
    if layout.paired:
        match, side, *own = (str(full.find(*each.split("|"))) for each in layout.paired.split())
        full = paired(full, [match], side, own, options)
    roles = {role: role for role in _ADDED_BY_USERS if role in sheet.headers} | layout.roles_in(full)
    roles |= {name: name for name in full.headers if name not in sheet.headers and headers.is_role(name)}
    book = options.sole_book
    codes = layout.books.get("odds", []) if book in (None, "close", "sharp") else book_codes(str(book))
    offer = next(filter(None, (layout.quotes_in(sheet, code) for code in codes if layout.price_suffixes)), {})
    roles |= {f"odds_{outcome}": header for outcome, header in offer.items()} | chosen
    sides = headers.find_sides([layout.roles_in(full).get(side, side) for side in ("home", "away")], {})[1]
    return confirmed(_with_years(_as_told(MappedSheet(full, layout, roles, sides, options))))


def two_sided(search: Search, sheet: Sheet, chosen: dict[str, str], options: Options) -> MappedSheet | None:
    """Return a reading with a row for each match, if this `search` finds the two sides."""
    if search is not by_headers and options.shape != "log" and chosen.keys() & {"home", "away"}:
        return None
    if (found := search(with_full_names(sheet), chosen, options)) is None:
        return None
    has_order = found.sheet.cells.height == sheet.cells.height  # Of two sides' rows, either may be listed first.
    sheet, roles, sides, is_guess = found
    roles = headers.other_roles(sheet.headers, roles, sides)
    if sides.winner_first and chosen.keys() & {"result", "home", "away"} and roles.keys() & set(VERDICTS):
        sides = replace(sides, winner_first=False)  # The user says that another column knows better.
    _refuse_twins(sheet, roles, chosen)
    mapped = with_joiner(_with_years(_as_told(MappedSheet(sheet, Layout(""), roles, sides, options))))
    mapped = with_date(confirmed(with_verdict_out_of_score(mapped)))
    inferred = with_outcome(mapped, is_guess)
    if news := inferred.roles.keys() - mapped.roles.keys():
        inferred = _as_told(with_verdict_out_of_score(confirmed(inferred, news)))
    roles = dict(inferred.roles)
    if is_guess and not sides.winner_first and not sides.has_home and not roles.keys() & OUTCOMES:
        raise unrecognised(sheet, "no column was recognised as the outcome", *inferred.guesses)
    inferred = with_host(inferred)
    if roles.keys() & OUTCOMES or sides.winner_first:
        ask_about_order(inferred)
    is_tennis = key(roles.get("context", "")) == "surface" or "sets" in key(roles.get("score", ""))
    layout = Layout(
        "arpad's columns" if all(role == header for role, header in roles.items()) else "usual headers",
        has_home="neutral" in roles and has_order and not sides.winner_first,
        winner_stands=is_tennis or "best_of" in roles,
    )
    return replace(with_result_of_first_side(inferred), layout=layout)


def _as_told(mapped: MappedSheet) -> MappedSheet:
    """Without the roles that are switched off, or that would override a score that the user chose."""
    columns = mapped.options.columns
    unwanted = [role for role, header in columns.items() if not header]
    if {"home", "away"} & set(unwanted) or all(columns.get(role) for role in ("score", *_SCORES)):
        why = "the sides cannot be switched off, and the score is in one column or in two"
        raise RemediableError(f"{option('columns')}: {why}.", option="columns")
    if set(_SCORES) & set(unwanted) or (columns.get("score") and not any(map(columns.get, _SCORES))):
        unwanted += _SCORES
    return mapped.without(*unwanted) if unwanted else mapped


def _with_years(mapped: MappedSheet) -> MappedSheet:
    options, sheet, header = mapped.options, mapped.sheet, mapped.roles.get("date")
    if header is None or options.year is None or not dates.lack_years(mapped.sample("date")):
        return mapped
    full = dates.with_years(sheet.cells[header], options.year, options.date_order, sheet.name)
    return replace(mapped, sheet=sheet.adding(**{header: full}))


def _without_lone_score(mapped: MappedSheet) -> MappedSheet:
    has, lacks = _SCORES if "home_score" in mapped.roles else _SCORES[::-1]
    sheet, header = mapped.sheet, mapped.roles[has]
    if not mapped.is_chosen(has) and (mapped.sides.winner_first or mapped.roles.keys() & set(VERDICTS)):
        return mapped.without(has).playing(f"Column {header} is not used: only one side has a score.")
    nearest = sorted(mapped.free, key=lambda other: abs(sheet.headers.index(other) - sheet.headers.index(header)))
    remedies = [Remedy({"shape": "sides"}, "if the other score is in the other side's row")] * mapped.sides.is_log
    remedies += [Remedy({"columns": {lacks: other}}, "if that is the other score") for other in nearest[:1]]
    remedies.append(Remedy({"columns": {"result": header, **off(has)["columns"]}}, "if that is the result"))
    cause = f"{sheet.name}: only one side has a score. {sheet.listed()}"
    otherwise = f"Name the other with {option('columns', {lacks: 'HEADER'})}"
    raise RemediableError(cause, remedies, otherwise, file=sheet.name, option="columns")


def _refuse_twins(sheet: Sheet, roles: dict[str, str], chosen: dict[str, str]) -> None:
    for role, header in roles.items():
        twins = [other for other in sheet.headers if other.startswith(f"{header} [") and other not in roles.values()]
        if role not in chosen and not all(sheet.cells[twin].equals(sheet.cells[header]) for twin in twins):
            places = [sheet.headers.index(each) + 1 for each in (header, *twins)]
            remedies = [Remedy({"columns": {role: place}}, f"if column {place} is the right one") for place in places]
            cause = f"{sheet.name}: two columns are called {header!r}."
            raise RemediableError(cause, remedies, file=sheet.name, value=header)
