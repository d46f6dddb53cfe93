"""Parses the JSON and TOML that users supply, within one limit on nesting."""

import re
import tomllib
from contextlib import suppress
from typing import Any

import msgspec

NESTING_LIMIT = 64
"""How many lists, objects or tables may lie one within another, counting the outermost."""
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_KEY = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_LONG_KEY = re.compile(rf"(?m)^[\[ \t]*+(?:(?:{_KEY})[ \t]*\.[ \t]*){{{NESTING_LIMIT}}}")


class NestingError(ValueError):
    """A document is nested too deeply. The message is a clause, for the caller to put after the document's name."""

    def __init__(self) -> None:
        super().__init__(f"it is nested deeper than the limit of {NESTING_LIMIT} levels")


def parse_toml(data: bytes) -> dict[str, Any]:
    """Returns the keys of a TOML file. Raises `ValueError` if it is not valid or is nested too deeply."""
    text = data.decode("utf-8-sig")
    if not _LONG_KEY.search(text):  # The parser's memory grows with the square of the number of dots in a key.
        with suppress(RecursionError):
            level: list[Any] = [document := tomllib.loads(text)]
            for _ in range(NESTING_LIMIT):
                inner = (each for outer in level for each in (outer.values() if isinstance(outer, dict) else outer))
                level = [each for each in inner if isinstance(each, dict | list)]
            if not level:
                return document
    raise NestingError


def parse_json(data: bytes, kind: Any = Any, *, by_line: bool = False) -> Any:
    """Returns a JSON document as the type `kind` or, `by_line`, a list of the documents in JSON Lines.

    Raises `NestingError`, or `msgspec.DecodeError` if the text is not valid.
    """
    check_json_nesting(data)
    decoder = msgspec.json.Decoder(kind)
    return decoder.decode_lines(data) if by_line else decoder.decode(data)


def check_json_nesting(data: bytes) -> None:
    """Raises `NestingError` if too many brackets are open at once. Those within strings do not count."""
    import numpy as np

    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in data else data
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    are_quotes = marks == ord('"')
    brackets = marks[~(are_quotes | np.logical_xor.accumulate(are_quotes))]
    if np.where((brackets == ord("[")) | (brackets == ord("{")), 1, -1).cumsum().max(initial=0) > NESTING_LIMIT:
        raise NestingError
