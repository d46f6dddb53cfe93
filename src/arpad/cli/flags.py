"""The library's options as they are typed on a command line: the flag of each, and the value that it is given."""

import inspect
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from arpad.errors import ArpadError
from arpad.matches.odds.notation import as_chance
from arpad.options.declaration import Option

_RENAMED = {
    "cells": "cell",
    "client": "scheduler",
    "columns": "column",
    "earlier_games": "games",
    "features": "feature",
    "models": "model",
    "parameters": "set",
    "rating_list": "list",
    "written_ledger": "ledger",
}
_SHORT = {"--model": ["-m"], "--format": ["-f"], "--output": ["-o"]}
_ONLY_ONE = ("--fixtures", "--aliases", "--initial", "--bracket", "--name")
"""Whoever repeats one of these means both, and Typer would take the last."""


def as_flag(name: str, value: object = None) -> str:
    """An option as it is typed, with its value if it has one."""
    flag = "--" + _RENAMED.get(name, name).replace("_", "-")
    if value is None or value is True:
        return flag
    if isinstance(value, dict):
        value = [f"{key}={each}" for key, each in value.items()]
    return " ".join(f"{flag} {shlex.quote(str(each))}" for each in (value if isinstance(value, list) else [value]))


def for_typer(option: Option, panel: str | None) -> inspect.Parameter:
    """The parameter from which Typer makes an option's flag. One without `About` is in Typer's terms already."""
    annotation, flag = option.annotation, as_flag(option.name)
    if about := option.about:
        limits: dict[str, Any] = {"min": about.least, "max": about.most, "rich_help_panel": panel}
        form = "NAME|FILE" if flag == "--model" else about.form
        annotation = Annotated[
            _typed_as(option), typer.Option(flag, *_SHORT.get(flag, ()), help=about.help, metavar=form, **limits)
        ]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation)


def _typed_as(option: Option) -> Any:
    """What Typer is to make of the words that follow the flag."""
    if option.choices:
        return Literal[tuple(option.choices)]
    if " " in option.form:
        return tuple[int, int] if Sequence[int] in option.alternatives else tuple[str, str]
    is_several = option.takes(Sequence) or option.takes(Iterable) or option.form.endswith("...") or "=" in option.form
    if is_several and option.name not in ("name", "score"):
        return list[str]
    return next(filter(option.takes, (str, Path, bool, int, float)), str)


def for_library(option: Option, typed: Any) -> Any:
    """What was typed after a flag, as the library takes it."""
    if option.form == "A-B":
        if not (found := re.fullmatch(r"\s*(\d+)\s*[-:]\s*(\d+)\s*", typed)):
            raise ArpadError(f"{as_flag(option.name)} {typed}: write A's and B's, as 2-1.")
        return float(found[1]), float(found[2])
    if option.form == "[BOOK=]RATE":  # A rate without a book is for every other.
        pairs = (each.rpartition("=") for each in typed)
        return {book.strip() or "*": as_chance(rate, "rate") for book, _, rate in pairs}
    if "=" in option.form and not option.takes(Sequence):
        return dict(_assignment(option, item) for item in typed)
    return typed


def _assignment(option: Option, item: str) -> tuple[str, Any]:
    name, equals, text = (part.strip() for part in item.partition("="))
    with suppress(ValueError):
        if option.name == "parameters" and name and text:
            return name if "." in name else name.replace("-", "_"), _setting(text)
        if name and equals and (text or option.name == "columns"):
            return name, float(text) if Mapping[str, float] in option.alternatives else text
    raise ArpadError(f"{as_flag(option.name)} {item}: write it as {option.form}.")


def _setting(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def one_value_each(arguments: Iterable[str], options: Iterable[Option]) -> Iterator[str]:
    """Turns `--odds 2.1 -110` into `--odds=2.1 --odds=-110`, which Typer can parse."""
    lists = {as_flag(each.name) for each in options if each.form.endswith("...")}
    option, seen = None, set()
    for argument in arguments:
        if (flag := argument.partition("=")[0]) in _ONLY_ONE and flag in seen:
            raise ArpadError(f"{flag} is given twice, and takes only one. Run the command once for each.")
        seen.add(flag)
        if argument in lists:
            option = argument
        elif option and not re.match(r"--|-[a-z]", argument):
            yield f"{option}={argument}"
        else:
            option = None
            yield argument
