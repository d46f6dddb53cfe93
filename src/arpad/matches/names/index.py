"""Finds competitors and contexts by name: however it is cased or spaced or, like an id, exactly."""

import re
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from arpad.errors import UnknownNameError, suggest
from arpad.matches.names.spelling import NAME_LIMIT, fold, folded, plain_words, search_keys, searched, tidy

NEAR_MISS, SHORTEST_NEAR = 0.85, 4
JOINER = r"\s*[+&/]\s*|\s+(?i:and)\s+"
"""What people type between the names of a pair."""


class NameIndex:
    def __init__(
        self,
        names: pl.Series | Sequence[str | None],
        ids: pl.Series | None = None,
        kind: str = "competitor",
        exact: bool = False,
    ) -> None:
        self._names, self._ids, self._kind, self.exact = pl.Series("name", names, pl.String), ids, kind, exact
        self._added: list[tuple[str, str | None]] = []
        self.met: dict[object, tuple[int, str]] = {}
        """The code and the shown name behind each spelling that has been looked up."""

    def __len__(self) -> int:
        return len(self._names) + len(self._added)

    @property
    def names(self) -> pl.Series:
        """Null for one that was removed."""
        if self._added:
            names, ids = (pl.Series("name", each, pl.String) for each in zip(*self._added, strict=True))
            if self._ids is not None or ids.count():
                self._ids = pl.concat([self._names.clear(len(self._names)) if self._ids is None else self._ids, ids])
            self._names, self._added = pl.concat([self._names, names], rechunk=True), []
        return self._names

    @property
    def ids(self) -> pl.Series | None:
        return self._ids if len(self.names) else None

    def key(self, name: object) -> str:
        return str(name) if self.exact else fold(str(name))

    def keys(self, names: pl.Series) -> pl.Series:
        return names if self.exact else folded(names)

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return _places(self.keys(self.names))

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {} if self.ids is None else _places(self.ids)

    def find(self, name: object) -> tuple[int, str] | None:
        """The code and the shown name. An id serves as a name too."""
        if (found := self.met.get(str(name))) is None:
            code = self._by_key.get(self.key(name), self._by_id.get(str(name)))
            if code is not None:
                first = len(self._names)
                found = self.met[str(name)] = code, self._names[code] if code < first else self._added[code - first][0]
        return found

    def code(self, name: object) -> int:
        return self.entry(name)[0]

    def entry(self, name: object) -> tuple[int, str]:
        if (found := self.find(name)) is None:
            raise UnknownNameError(f"There is no {self._kind} {str(name)!r}.{self.hint(str(name))}", value=name)
        return found

    def codes(self, names: pl.Series, ids: pl.Series | None = None) -> pl.Series:
        """Null where one is unknown. An id decides, and a name serves only if it does not belong to another id."""
        codes = pl.Series([self._by_key.get(key, self._by_id.get(key)) for key in self.keys(names)], dtype=pl.UInt32)
        if ids is None or self.ids is None:
            return codes
        by_id = pl.Series(list(map(self._by_id.get, ids)), dtype=pl.UInt32)
        return by_id.fill_null(codes.set(ids.is_not_null() & self.ids.gather(codes).is_not_null(), None))

    def admit(self, names: pl.Series, ids: pl.Series | None = None) -> pl.Series:
        """As `codes`, and those that are unknown are added."""
        codes = self.codes(names, ids)
        new = codes.is_null().arg_true()
        added = [self.add(names[row], None if ids is None else ids[row])[0] for row in new]
        return codes.scatter(new, pl.Series(added, dtype=pl.UInt32))

    def hint(self, name: str, strict: bool = False) -> str:
        """Suggest names for one that is unknown: those that contain it, look like it, or have words like its words.

        With `strict`, only a near miss of the whole name is suggested.
        """
        names, key = self.names.drop_nulls(), fold(name)[:NAME_LIMIT]
        if strict or not key:
            return suggest(key, names.to_list(), NEAR_MISS)
        if len(pair := re.split(JOINER, name)) > 1 and all(map(self.find, pair)) and " + ".join(pair) != name:
            return f" Did you mean {' + '.join(pair)!r}?"
        near = names.filter(searched(key, names, search_keys(names)))
        if near.is_empty() and (whole := suggest(key, names.to_list())):
            return whole
        near = near if len(near) else _with_words_like(key, names)
        return f" Did you mean {' or '.join(map(repr, near.sort().head(3)))}?" if len(near) else ""

    def near(self, name: str) -> str | None:
        """A known name that is one slip of the keys from this one. Digits are meant."""
        from rapidfuzz import distance, process

        key = fold(name)
        slips = int(len(key) >= SHORTEST_NEAR)
        for known, _, _ in process.extract_iter(
            key, self._by_key.keys(), scorer=distance.OSA.distance, processor=str.casefold, score_cutoff=slips
        ):
            if re.findall(r"\d+", known) == re.findall(r"\d+", key):
                return self.entry(known)[1]
        return None

    def add(self, name: object, id: str | None = None) -> tuple[int, str]:
        code, shown = len(self), str(name) if self.exact else tidy(str(name))
        if id is not None:
            shown += f" ({id})" * (self.key(shown) in self._by_key)  # Namesakes are told apart by their ids.
            self._by_id[id] = code
        self._by_key[self.key(shown)] = code
        self._added.append((shown, id))
        return code, shown

    def remove(self, code: int) -> None:
        """The others keep their codes."""
        ids = None if self.ids is None else self.ids.clone().scatter(code, None)
        self.__dict__ = vars(NameIndex(self.names.clone().scatter(code, None), ids, self._kind, self.exact))


def _with_words_like(text: str, names: pl.Series) -> pl.Series:
    """Return the names in which each word of the text has a near miss, as "Djokovich" has in "Novak Djokovic"."""
    from rapidfuzz import fuzz, process

    asked = plain_words(pl.Series([text]))[0]
    for word in asked:
        own = plain_words(names)
        known = own.explode().drop_nulls().unique().to_list()
        close = [each[0] for each in process.extract_iter(word, known, scorer=fuzz.ratio, score_cutoff=100 * NEAR_MISS)]
        names = names.filter(own.list.eval(pl.element().is_in(close)).list.any())
    return names if len(asked) else names.clear()


def _places(keys: pl.Series) -> dict[str, int]:
    return {key: code for code, key in enumerate(keys.to_list()) if key is not None}
