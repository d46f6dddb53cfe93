"""What arpad raises when its input is wrong. Each message names the cause and, where there is one, the fix."""

import re
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, Self


class ArpadError(ValueError):
    """Bad input of any kind. Each fact is None where it does not apply."""

    def __init__(
        self,
        message: str,
        *,
        option: str | None = None,
        file: str | None = None,
        line: int | None = None,
        value: object = None,
    ) -> None:
        super().__init__(message)
        self.option, self.file, self.line, self.value = option, file, line, value
        """`option` is the keyword that is at fault, or that would put things right."""

    @classmethod
    def invalid(cls, name: str, value: object, must_be: str) -> Self:
        return cls(f"{option(name)} is {value!r:.80}; it must be {must_be}.", option=name, value=value)


class DataError(ArpadError):
    """Results that cannot be read or rated."""


class ModelError(ArpadError):
    """An unknown model, or a parameter that it cannot take."""


class StateError(ArpadError):
    """A saved state that is damaged or comes from a newer arpad."""


class UnknownNameError(ArpadError):
    """A competitor or context that the ratings do not hold."""


class UnknownOptionError(DataError, TypeError):
    """A keyword that a function does not take. It is a `TypeError` too, as Python's own refusal would be."""


def as_keyword(name: str, value: object) -> str:
    if name == "parameters" and isinstance(value, dict):
        return f"arpad.model(..., {', '.join(map(as_keyword, value, value.values()))})"
    return name if value is None else f"{name}={value!r}"


wording: ContextVar[Callable[[str, object], str]] = ContextVar("wording", default=as_keyword)
"""How options are written. The command and the web app each set their own."""


def option(name: str, value: object = None) -> str:
    """One of the library's keywords as the user would give it, for a message. `parameters` are a model's."""
    return wording.get()(name, value)


def suggest(word: str, known: Iterable[str], likeness: float = 0.7) -> str:
    """The ending of a message about a misspelt word; empty when nothing is close."""
    from rapidfuzz import fuzz, process

    close = process.extract(
        word, list(known), scorer=fuzz.ratio, processor=str.casefold, limit=3, score_cutoff=100 * likeness
    )
    return f" Did you mean {' or '.join(repr(name) for name, _, _ in close)}?" if close else ""


def some_of(names: Any, most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def without_secrets(location: str) -> str:
    """An address as messages name it: with no login or query, nor any part of its path that looks like a key."""
    if "://" not in location:
        return location
    plain = re.sub(r"(?s)[?#].*", "", re.sub(r"(?<=://)[^/]*@|(?<=://)[^/:]*:[^@]*@", "", location, count=1))
    return re.sub(r"(?<=[^/]/)(?=[^/]*\d)[^/.]{20,}", "...", plain)
