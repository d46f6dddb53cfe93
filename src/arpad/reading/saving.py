"""Writes a project file from the way that some results were read."""

import datetime as dt
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from arpad import disk
from arpad.errors import DataError, option
from arpad.matches.table import Matches, seats
from arpad.reading.columns.mapped import OUTCOMES, VERDICTS
from arpad.reading.project import READING, document, is_path, is_project
from arpad.reading.read import read


def save_project(path: disk.PathLike, sources: Sequence[Any], options: Mapping[str, Any], matches: Matches) -> None:
    """The options that were given, and the main columns. What else an earlier file of that name says is kept."""
    target = Path(path).expanduser()
    if not is_project(target):
        raise DataError.invalid("save", str(path), "a name that ends in .toml")
    if not all(isinstance(each, str | os.PathLike) and each != "-" for each in sources):
        raise DataError(f"{option('save')} needs results that are files, for the project to name.", option="save")
    given = {name: value for name, value in options.items() if value}
    given |= next(_found_columns(sources, options, matches), {})
    written = {name: _from(target.parent, name, value) for name, value in {"results": list(sources), **given}.items()}
    written = (document(target, Path.read_bytes) if target.exists() else {}) | written
    lines = [f"{name} = {_toml(value)}" for name, value in written.items() if not isinstance(value, Mapping)]
    for name, table in written.items():
        if isinstance(table, Mapping):
            lines += ["", f"[{name}]", *(f"{_key(key)} = {_toml(value or '')}" for key, value in table.items())]
    if any(re.search(r"(?i)://\S*[?&]\w*(key|token)=", str(value)) for value in [*sources, *given.values()]):
        raise DataError(f"An address holds a key, which {option('save')} would write out. Leave it off.", option="save")
    with disk.writing(target) as file:
        file.write("\n".join([*lines, ""]).encode())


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
                other = read(
                    *sources,
                    **{name: options[name] for name in options.keys() & READING} | {**named, "skip_bad_rows": True},
                )
                if other.played.height and _is_same(other, matches):
                    yield named


def _is_same(one: Matches, other: Matches) -> bool:
    tables = [each.table() for each in (one, other)]
    return tables[0].select(sorted(tables[0].columns)).equals(tables[1].select(sorted(tables[1].columns)))


def _from(folder: Path, name: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_from(folder, name, each) for each in value]
    return Path(os.path.relpath(Path(value).expanduser(), folder)).as_posix() if is_path(name, value) else value


def _key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else _toml(key)


def _toml(value: Any) -> str:
    if not isinstance(value, str | int | float | list | dt.date):
        raise DataError(f"A {type(value).__name__} cannot be written in a project file.", option="save")
    return (
        str(value) if isinstance(value, dt.date) else json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    )
