"""Decides which header plays which role: by the user's word, by a publisher's layout, or by the usual names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from arpad.errors import DataError, counted, option, some_of, suggest
from arpad.reading import values
from arpad.reading.columns import headers
from arpad.reading.columns.derived import DERIVE, is_companion
from arpad.reading.columns.evidence import confirmed
from arpad.reading.columns.layouts import Layout, book_codes, published
from arpad.reading.formats.sheet import Sheet, distinct, key
from arpad.reading.options import Options
from arpad.reading.sources.source import file_error

OUTCOMES = {"result", "winner", "score", "home_score", "away_score"}
_ADDED_BY_USERS = ("season", "neutral", "status", "weight", "context")


class UnrecognisedError(DataError):
    """A sheet that does not look like results at all."""


@dataclass(frozen=True)
class MappedSheet:
    sheet: Sheet
    layout: Layout
    roles: Mapping[str, str]
    """The header behind each of arpad's columns."""
    sides: headers.Sides
    unused: Sequence[str] = ()


def is_headerless(options: Options) -> bool:
    names_a_side = bool({"home", "winner"} & options.columns.keys())
    return names_a_side and all(str(header).isdigit() for header in options.columns.values())


def is_header(cells: Sequence[str], options: Options) -> bool:
    keys = {key(cell) for cell in cells} - {""}
    if named := {key(str(header)) for header in options.columns.values() if not str(header).isdigit()}:
        return named <= keys
    if len(keys) < 2 or (keys >= {"a", "b"} and not keys & OUTCOMES):
        return False
    return published(cells) is not None or {"home", "away"} <= headers.recognise(distinct(cells), {})[0].keys()


def map_sheets(sheets: list[Sheet], options: Options) -> list[MappedSheet]:
    """Those that hold results. A folder, an archive or a workbook may hold other things too."""
    mapped, refusals = [], []
    for sheet in [sheet for sheet in sheets if not is_companion(sheet)] or sheets:
        try:
            mapped.append(_mapped(sheet, options))
        except UnrecognisedError as error:
            if sheet.cells.height and not sheet.optional:
                raise
            refusals.append(error)
    if not mapped:
        raise refusals[0]
    if refusals:
        note = f"Skipped {counted(len(refusals), 'table')} with no results: {some_of([e.file for e in refusals])}."
        mapped[-1] = replace(mapped[-1], sheet=mapped[-1].sheet.adding(note))
    return mapped


def _mapped(sheet: Sheet, options: Options) -> MappedSheet:
    chosen = {role: _header(sheet, role, str(header)) for role, header in options.columns.items()}
    layout = published(sheet.headers, sheet.format)
    if layout is None or {"home", "away", "loser"} & chosen.keys():
        mapped = _by_usual_names(sheet, chosen)
    else:
        mapped = _by_layout(sheet, layout, chosen, options.book)
    if ("home_score" in mapped.roles) != ("away_score" in mapped.roles):
        missing = {"away_score" if "home_score" in mapped.roles else "home_score": "HEADER"}
        why = f"only one side has a score. {sheet.listed()} Use {option('columns', missing)}."
        raise file_error(sheet.name, why, option="columns")
    if sheet.cells.is_empty():
        raise _unrecognised(sheet, f"there is a header but no matches. {sheet.listed()}")
    return mapped


def _unrecognised(sheet: Sheet, why: str, value: str | None = None) -> UnrecognisedError:
    return UnrecognisedError(f"{sheet.name}: {why}", file=sheet.name, option="columns", value=value)


def _header(sheet: Sheet, role: str, wanted: str) -> str:
    headers.check_role(role)
    if wanted.isdigit() and wanted not in sheet.headers and 1 <= int(wanted) <= len(sheet.headers):
        return sheet.headers[int(wanted) - 1]
    found = wanted if wanted in sheet.headers else sheet.find(wanted)
    if found is None:
        hint = suggest(wanted, sheet.headers) or f" {sheet.listed()}"
        raise _unrecognised(sheet, f"there is no column {wanted!r} for {role}.{hint}", wanted)
    return found


def _by_layout(sheet: Sheet, layout: Layout, chosen: dict[str, str], book: str | None) -> MappedSheet:
    """A publisher's other columns are known to be of no use, so none is listed as unused."""
    full = DERIVE[layout.derive](sheet) if layout.derive else sheet
    roles = {role: role for role in _ADDED_BY_USERS if role in sheet.headers} | layout.roles_in(sheet)
    roles |= {name: name for name in full.headers if name not in sheet.headers}
    codes = layout.books.get("odds", []) if book in (None, "close", "sharp") else book_codes(str(book))
    offer = next(filter(None, (layout.quotes_in(sheet, code) for code in codes)), {})
    roles |= {f"odds_{outcome}": header for outcome, header in offer.items()} | chosen
    return MappedSheet(full, layout, confirmed(full, roles), headers.recognise([roles["home"], roles["away"]], {})[1])


def _by_usual_names(sheet: Sheet, chosen: dict[str, str]) -> MappedSheet:
    roles, sides = headers.recognise(sheet.headers, chosen)
    if not {"home", "away"} <= roles.keys():
        named = option("columns", {"home": "HEADER", "away": "HEADER"})
        advice = f"Name them with {named}, or by position if there is no header."
        raise _unrecognised(sheet, f"no columns were recognised as the two sides. {sheet.listed()} {advice}")
    _refuse_more_players(sheet, roles, chosen)
    _refuse_twins(sheet, roles, chosen)
    sets = _sets(sheet, is_needed=not (sides.winner_first or roles.keys() & OUTCOMES))
    if not roles.keys() & {"score", "home_score"}:
        if sets:
            roles["score"] = ", ".join(column.name for column in sets) + " together"
            sheet = sheet.adding(**{roles["score"]: pl.concat_str(sets, separator=" ", ignore_nulls=True)})
        elif {"home_points", "away_points"} <= roles.keys() - chosen.keys() and not _are_ranking_points(roles):
            roles["home_score"], roles["away_score"] = roles.pop("home_points"), roles.pop("away_points")
            sheet = sheet.adding(f"{roles['home_score']} and {roles['away_score']} are read as the scores.")
    layout = Layout(
        "arpad's columns" if all(role == header for role, header in roles.items()) else "usual headers",
        has_home="neutral" in roles and not sides.winner_first,
        winner_stands=key(roles.get("context", "")) == "surface"
        or "best_of" in roles
        or "sets" in key(roles.get("score", "")),
    )
    roles = confirmed(sheet, roles)
    used = {*roles.values(), *(column.name for column in sets)}
    return MappedSheet(sheet, layout, roles, sides, [header for header in sheet.headers if header not in used])


def _are_ranking_points(roles: dict[str, str]) -> bool:
    header = roles["home_points"]
    return "rank" in key(header) or (header == "home_points" and bool(roles.keys() & OUTCOMES))


def _sets(sheet: Sheet, is_needed: bool) -> list[pl.Series]:
    """Set 1, Set 2, ... Beside another outcome, they are used only if they hold nothing but scores."""
    names = [header for header in sheet.headers if re.fullmatch(r"(set|game)\d+", key(header))]
    sets = [values.words(sheet.cells[name]) for name in names if sheet.cells[name].dtype == pl.String]
    are_scores = pl.concat([pl.Series(dtype=pl.String), *sets]).str.contains(r"^\[?\d+ *[-:] *\d+[\d\W]*$")
    return sets if are_scores.any() and (is_needed or are_scores.all()) else []


def _refuse_twins(sheet: Sheet, roles: dict[str, str], chosen: dict[str, str]) -> None:
    for role, header in roles.items():
        twins = [other for other in sheet.headers if other.startswith(f"{header} [") and other not in roles.values()]
        if role not in chosen and not all(sheet.cells[twin].equals(sheet.cells[header]) for twin in twins):
            why = f"two columns are called {header!r}. Choose with {option('columns', {role: 'POSITION'})}."
            raise file_error(sheet.name, why, option="columns", value=header)


def _refuse_more_players(sheet: Sheet, roles: dict[str, str], chosen: dict[str, str]) -> None:
    """Nothing says whether Player 2 is the partner or the opponent of Player 1."""
    first = key(roles["home"])
    third = sheet.find(first[:-1] + "3") if first.endswith("1") and "home" not in chosen else None
    if third and third not in roles.values() and sheet.cells[third].count():
        seats = {role: f"{third[:-1]}{number}" for number, role in enumerate(("home", "home_2", "away", "away_2"), 1)}
        advice = f"{option('columns', seats)} {option('venue', 'neutral')}"
        raise file_error(sheet.name, f"there is a {third!r}, so say who plays with whom: {advice}", option="columns")
