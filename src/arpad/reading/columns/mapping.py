"""Decides which header plays which role: by the user's word, by a publisher's layout, or by the usual names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from arpad.errors import DataError, suggest
from arpad.matches.summary import ReadingSummary
from arpad.reading import values
from arpad.reading.columns import headers
from arpad.reading.columns.layouts import LAYOUTS, PGN, Layout
from arpad.reading.formats.sheet import Sheet, distinct, key
from arpad.reading.options import Options

OUTCOMES = {"result", "winner", "score", "home_score", "away_score"}


class UnrecognisedError(DataError):
    """A sheet that does not look like results at all."""


@dataclass(frozen=True)
class Mapping:
    layout: Layout
    roles: dict[str, str]
    sides: headers.Sides | None


def is_headerless(options: Options) -> bool:
    return {"home", "winner"} & options.columns.keys() != set() and all(
        str(header).isdigit() for header in options.columns.values()
    )


def is_header(cells: Sequence[str], options: Options) -> bool:
    names = distinct(cells)
    keys = {key(cell) for cell in cells} - {""}
    named = [key(str(header)) for header in options.columns.values() if not str(header).isdigit()]
    if named:
        return set(named) <= keys
    if len(keys) < 2 or keys == {"a", "b"} or (keys >= {"a", "b"} and not keys & OUTCOMES):
        return False
    return _published(names) is not None or {"home", "away"} <= headers.recognise(names, {})[0].keys()


def map_columns(sheet: Sheet, options: Options, account: ReadingSummary) -> Mapping:
    chosen = {role: _header(sheet, role, str(header)) for role, header in options.columns.items()}
    layout = PGN if sheet.format == "pgn" else _published(sheet.headers)
    if layout is None or {"home", "away", "loser"} & chosen.keys():
        return _by_usual_names(sheet, chosen, account)
    roles = {role: sheet.find(*spellings.split("|")) for role, spellings in layout.roles.items()}
    if layout.derive:
        before = sheet.cells
        sheet.cells = layout.derive(sheet, account)
        roles |= {name: name for name in sheet.cells.columns if name not in before.columns}
    roles = {role: role for role in headers.ROLES if role in sheet.headers and role in _ADDED_BY_USERS} | roles
    found = {role: header for role, header in roles.items() if header} | chosen
    return Mapping(layout, found, headers.recognise([found["home"], found["away"]], {})[1])


_ADDED_BY_USERS = ("weight", "context", "status", "neutral", "season")


def _published(found: Sequence[str]) -> Layout | None:
    keys = set(map(key, found))
    for layout in LAYOUTS:
        if all(keys & set(map(key, either.split("|"))) for either in layout.signature.split()):
            return layout
    return None


def _header(sheet: Sheet, role: str, wanted: str) -> str:
    headers.check_role(role)
    if wanted.isdigit() and wanted not in sheet.headers and 1 <= int(wanted) <= len(sheet.headers):
        return sheet.headers[int(wanted) - 1]
    found = wanted if wanted in sheet.headers else sheet.find(wanted)
    if found is None:
        hint = suggest(wanted, sheet.headers) or f" {sheet.listed()}"
        raise UnrecognisedError(f"{sheet.name}: there is no column {wanted!r} for {role}.{hint}")
    return found


def _by_usual_names(sheet: Sheet, chosen: dict[str, str], account: ReadingSummary) -> Mapping:
    roles, sides = headers.recognise(sheet.headers, chosen)
    if not {"home", "away"} <= roles.keys():
        raise UnrecognisedError(
            f"{sheet.name}: no columns were recognised as the two sides. {sheet.listed()} "
            "Name them with --column home=HEADER --column away=HEADER, or by position if there is no header."
        )
    winner_first = sides is headers.WINNER_FIRST
    _refuse_more_players(sheet, roles, chosen)
    if not roles.keys() & {"score", "home_score"}:
        roles |= _joined_sets(sheet, is_needed=not (winner_first or roles.keys() & OUTCOMES))
    if {"home_points", "away_points"} <= roles.keys() - chosen.keys() and not roles.keys() & {"home_score", "score"}:
        ranking = "rank" in key(roles["home_points"]) or (
            roles["home_points"] == "home_points" and roles.keys() & OUTCOMES
        )
        if not ranking:
            roles["home_score"], roles["away_score"] = roles.pop("home_points"), roles.pop("away_points")
            account.note(f"{roles['home_score']} and {roles['away_score']} are read as the scores.")
    if ("home_score" in roles) != ("away_score" in roles):
        missing = "away_score" if "home_score" in roles else "home_score"
        raise DataError(f"{sheet.name}: only one side has a score. {sheet.listed()} Use --column {missing}=HEADER.")
    for role, header in roles.items():
        twice = [other for other in sheet.headers if re.fullmatch(rf"{re.escape(header)} \[\d+\]", other)]
        if role not in chosen and any(
            other not in roles.values() and not sheet.cells[other].equals(sheet.cells[header]) for other in twice
        ):
            raise DataError(f"{sheet.name}: two columns are called {header!r}. Choose with --column {role}=POSITION.")
    own = all(role == header for role, header in roles.items())
    has_home = sides is None or sides.has_home or ("neutral" in roles and not winner_first)
    tennis = key(roles.get("context", "")) == "surface" or "best_of" in roles or "sets" in key(roles.get("score", ""))
    name = "arpad's columns" if own else "usual headers"
    return Mapping(Layout(name=name, has_home=has_home, winner_first=winner_first, winner_stands=tennis), roles, sides)


def _joined_sets(sheet: Sheet, is_needed: bool) -> dict[str, str]:
    """Makes one score of Set 1, Set 2, ... Beside another outcome, they are used only if they hold nothing else."""
    names = [header for header in sheet.headers if re.fullmatch(r"(set|game)\d+", key(header))]
    sets = [values.words(sheet.cells[name]) for name in names if sheet.cells[name].dtype == pl.String]
    are_scores = pl.concat([pl.Series(dtype=pl.String), *sets]).str.contains(r"^\[?\d+ *[-:] *\d+[\d\W]*$")
    if not are_scores.any() or not (is_needed or are_scores.all()):
        return {}
    header = ", ".join(names) + " together"
    sheet.cells = sheet.cells.with_columns(pl.concat_str(sets, separator=" ", ignore_nulls=True).alias(header))
    return {"score": header}


def _refuse_more_players(sheet: Sheet, roles: dict[str, str], chosen: dict[str, str]) -> None:
    """Nothing says whether Player 2 is the partner or the opponent of Player 1."""
    first = key(roles["home"])
    third = sheet.find(first[:-1] + "3") if first.endswith("1") and "home" not in chosen else None
    if third and third not in roles.values() and sheet.cells[third].count():
        seats = enumerate(("home", "home_2", "away", "away_2"), 1)
        options = " ".join(f'--column "{role}={third[:-1]}{number}"' for number, role in seats)
        raise DataError(f"{sheet.name}: there is a {third!r}, so say who plays with whom: {options} --venue neutral")
