"""Names that could be one another, written in another source's way."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from arpad.matches.names.spelling import fold

_FILLERS = {"fc", "afc", "cf", "sc", "ac", "the", "de", "and"}
_OTHER_TEAM = r"\b(women|ladies|fem[ei]n|frauen|wfc\b|u\d\d|under.?\d\d|ii\b|res\b|reserves|youth|academy|srl\b)"
_QUALIFIER = re.compile(rf"(\(|{_OTHER_TEAM}|(?<= )([wb]$|[+-]\d|\d(st|nd|h)?\b|[a-z]\d\b|game \d)).*")
"""An ending that makes a name another side's, or another bet's: `(W)`, `U21`, `B`, `-1.5`, `1st half` or `G2`."""


def look_alikes(theirs: list[str], ours: list[str], aliases: Mapping[str, str]) -> pl.DataFrame:
    """Return each of their names, `who`, with each of ours that it could be, `who_right`.

    A name that is one of ours, or an alias of one, `is_same` and is like no other.
    """
    same, by_start = {fold(name): name for name in ours}, defaultdict(set)
    same |= {fold(old): same[fold(new)] for old, new in aliases.items() if fold(new) in same}
    strangers = [name for name in theirs if fold(name) not in same]
    for name in ours if strangers else ():
        for start in _starts(name):
            by_start[start].add(name)
    found = [(name, same[fold(name)], True) for name in theirs if fold(name) in same]
    for name in strangers:
        near = set().union(*(by_start[start] for start in _starts(name)))
        words, near = _words(name), {other for other in near if _qualifier(name, other) == _qualifier(other, name)}
        # `Dundee Utd` is not `Dundee` if there is a `Dundee United`, which accounts for all its words.
        whole = [other for other in near if _shortens(words, _words(other)) or _words(other) == (_initials(words),)]
        alike = whole or [other for other in near if _shortens(_words(other), words)]
        found += [(name, other, False) for other in alike or [other for other in near if _is_code(other, name)]]
    return pl.DataFrame(found, {"who": pl.String, "who_right": pl.String, "is_same": pl.Boolean}, orient="row")


@lru_cache(maxsize=2**16)
def _words(name: str) -> tuple[str, ...]:
    plain = "".join(each for each in unicodedata.normalize("NFKD", fold(name)) if not unicodedata.combining(each))
    words = re.findall(r"[^\W_]+", plain.replace("'", ""))
    return tuple([word for word in words if word not in _FILLERS] or words)


def _starts(name: str) -> set[str]:
    words = _words(name)
    joined = {"".join(words[at:])[:3] for at in range(len(words))}
    initials = {_initials(words[:count]) for count in (2, 3)}
    return {word[:3] for word in words if len(word) > 1} | {*joined, "".join(words)[:2]} | initials


def _initials(words: tuple[str, ...]) -> str:
    return "".join(word[0] for word in words)


def _qualifier(name: str, other: str) -> list[str]:
    """Return the initials and digits of a name's qualifier, so that `(W)` agrees with `Women`.

    A last letter is no qualifier if it could be the initial of a first name that the `other` name spells out.
    """
    found = _QUALIFIER.search(fold(name))
    if not found or found[0] in {word[0] for word in {*_words(other)} - {*_words(name)}}:
        return []
    return re.findall(r"\b[a-z]|\d", found[0])


def _is_code(*names: str) -> bool:
    """As `JAX` is of `Jacksonville Jaguars`."""
    code, full = sorted(map(fold, names), key=len)
    return len(code) == 3 and " " in full and full.startswith(code[:2])


def _shortens(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Return whether one name shortens another, as `Sinner J.`, `Man Utd` and `KC` do.

    Each word must start a run of the other's words, or it and one of them must abbreviate each other. Of several
    initials, only the first is checked.
    """
    initials = [word for word in short if len(word) == 1][:1]
    runs = ["".join(full[at:]) for at in range(len(full))]
    if len(short) == 1 and len(short[0]) > 1 and _initials(full).startswith(short[0]):
        return True
    return any(len(word) > 2 and any(run.startswith(word[:3]) for run in runs) for word in short) and all(
        any(run.startswith(word) for run in runs) or any(_is_within(*sorted((word, each), key=len)) for each in full)
        for word in (*initials, *(word for word in short if len(word) > 1))
    )


def _is_within(letters: str, word: str) -> bool:
    rest = iter(word)
    return letters[0] == word[0] and all(letter in rest for letter in letters)
