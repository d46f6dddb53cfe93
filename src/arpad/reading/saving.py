"""Writes a project file from the way that some results were read."""

import datetime as dt
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Table

from arpad import disk
from arpad.errors import DataError, option
from arpad.matches.table import Matches, seats
from arpad.options.declaration import among
from arpad.options.shared import Reading
from arpad.reading.columns.headers import SEAT
from arpad.reading.columns.mapped import OUTCOMES, VERDICTS
from arpad.reading.project import document, is_path, is_project, option_of
from arpad.reading.read import read


def save_project(path: disk.PathLike, sources: Sequence[Any], options: Mapping[str, Any], matches: Matches) -> None:
    """Writes the options that were given and the main columns. An earlier file keeps its comments and other keys."""
    target = Path(path).expanduser()
    if not is_project(target):
        raise DataError.invalid("save", str(path), "a name that ends in .toml")
    if not all(isinstance(each, str | os.PathLike) and each != "-" for each in sources):
        raise DataError(f"{option('save')} needs results that are files, for the project to name.", option="save")
    given = {name: value for name, value in options.items() if value}
    given |= next(_found_columns(sources, options, matches), {})
    written = {name: _from(target.parent, name, value) for name, value in {"results": list(sources), **given}.items()}
    if any(re.search(r"(?i)://\S*[?&]\w*(key|token)=", str(value)) for value in [*sources, *given.values()]):
        raise DataError(f"An address holds a key, which {option('save')} would write out. Leave it off.", option="save")
    if written.get("model") == target.name:
        raise DataError(f"{path} is the model, so it was not overwritten. Choose another name.", option="save")
    old = target.read_bytes() if target.exists() else b""
    said, text = document(target, lambda _: old), old.decode("utf-8-sig")
    project = tomlkit.parse(text.replace("\r\n", "\n"))
    keys = {option_of(key): key for key in project}
    plain = [item for key, item in project.body if key and not isinstance(item, Table)]
    for name, value in written.items():
        if name not in said and plain and not isinstance(value, dict):
            # Left to itself, tomlkit would put it between the next table and the comment above that table.
            plain[-1].trivia.trail = (plain[-1].trivia.trail or "\n") + tomlkit.dumps({name: value})
        elif name == "columns" and name in said:
            _put_columns(project[keys[name]], value)
        elif said.get(name) not in (value, *(value if isinstance(value, list) and len(value) == 1 else ())):
            project[keys.get(name, name)] = value
    new = project.as_string().replace("\n", "\r\n" if "\r\n" in text else "\n")
    disk.swap(target, old, old.removesuffix(text.encode()) + new.encode())


def _put_columns(table: Any, columns: Mapping[str, Any]) -> None:
    """The main columns are replaced as a set, since two ways of naming them would contradict each other."""
    for role in [role for role in table if role not in columns and _is_main(role)]:
        del table[role]
    table.update({role: header for role, header in columns.items() if table.get(role) != header})


def _is_main(role: str) -> bool:
    return role in OUTCOMES or role == "date" or bool(re.fullmatch(SEAT, role))


def _found_columns(sources: Sequence[Any], options: Mapping[str, Any], matches: Matches) -> Iterator[dict[str, Any]]:
    """Ways of naming the sides, the outcome and the date that give the very same matches."""
    file, main = matches.account.files[0], {*seats(matches.played), *OUTCOMES, "date"}
    found = {role: header for role, header in file.headers.items() if role in main}
    sides = {role: header for role, header in found.items() if role not in OUTCOMES | {"date"}}
    as_winner = {{"home": "winner", "away": "loser"}.get(role, role): header for role, header in found.items()}
    for columns in (found, sides) if found.keys() & set(VERDICTS) else (found, as_winner, sides):
        for venue in ({}, {"venue": "neutral"}):
            named = {"columns": columns | dict(options.get("columns") or {}), **venue}
            with suppress(DataError):
                other = read(*sources, **among({**options, **named, "skip_bad_rows": True}, Reading))
                if other.played.height and _is_same(other, matches):
                    yield named


def _is_same(one: Matches, other: Matches) -> bool:
    tables = [each.table() for each in (one, other)]
    return tables[0].select(sorted(tables[0].columns)).equals(tables[1].select(sorted(tables[1].columns)))


def _from(folder: Path, name: str, value: Any) -> Any:
    """An option's value as a project file in `folder` gives it."""
    if isinstance(value, Mapping):
        return {str(key): _from(folder, "", "" if each is None else each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_from(folder, name, each) for each in value]
    if is_path(name, value):
        return Path(os.path.relpath(Path(value).expanduser(), folder)).as_posix()
    if not isinstance(value, str | int | float | dt.date):
        raise DataError(f"A {type(value).__name__} cannot be written in a project file.", option="save")
    return value
