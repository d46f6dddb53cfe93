"""When two spellings are the same name."""

import unicodedata
from collections.abc import Callable

import polars as pl

NAME_LIMIT = 200
_PLAIN = r"^[!-~]+( [!-~]+)*$"
_FORMULA = r"'*[=+\-@\t\r]"


def tidy(name: str) -> str:
    """A name as it is shown: composed, with single spaces and no invisible ones."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\u200b", "").replace("\ufeff", "").split())


def fold(name: str) -> str:
    """A name as it is compared."""
    return _caseless(tidy(name))


def tidy_and_fold(names: pl.Series) -> tuple[pl.Series, pl.Series]:
    keys, unusual = names.str.to_lowercase(), (~names.str.contains(_PLAIN)).arg_true()
    if unusual.is_empty():
        return names, keys
    tidied = _all_at_once(tidy, names.gather(unusual))
    return names.clone().scatter(unusual, tidied), keys.scatter(unusual, _all_at_once(_caseless, tidied))


def guarded(text: pl.Expr) -> pl.Expr:
    """An apostrophe keeps a spreadsheet from running a name such as =1+1."""
    return text.str.replace(f"^({_FORMULA})", "'${1}")


def unguarded(names: pl.Series) -> pl.Series:
    return names.str.replace(f"^'({_FORMULA})", "${1}")


def _caseless(name: str) -> str:
    return name.casefold().replace("\u2019", "'")


def _all_at_once(change: Callable[[str], str], names: pl.Series) -> pl.Series:
    """Changes many names as one text, which is far quicker than one by one."""
    if names.is_empty():
        return names
    text = names.str.join("\0").item()
    if text.count("\0") >= len(names):
        return _all_at_once(change, names.str.replace_all("\0", "", literal=True))
    changed = change(text).replace(" \0", "\0").replace("\0 ", "\0")
    return names if changed == text else pl.Series([changed]).str.split("\0")[0].alias(names.name)
