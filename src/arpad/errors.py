"""What arpad raises when its input is wrong. Each message names the cause and, where there is one, the fix."""

import difflib
from collections.abc import Iterable
from typing import Any


class ArpadError(ValueError):
    """Bad input of any kind."""


class DataError(ArpadError):
    """Results that cannot be read or rated."""


class ModelError(ArpadError):
    """An unknown model, or a parameter that it cannot take."""


class StateError(ArpadError):
    """A saved state that is damaged or comes from a newer arpad."""


class UnknownNameError(ArpadError):
    """A competitor or context that the ratings do not hold."""


def suggest(word: str, known: Iterable[str], likeness: float = 0.7) -> str:
    """The ending of a message about a misspelt word; empty when nothing is close."""
    spellings = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), spellings, n=3, cutoff=likeness)
    return f" Did you mean {' or '.join(repr(spellings[name]) for name in close)}?" if close else ""


def some_of(names: Any, most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
