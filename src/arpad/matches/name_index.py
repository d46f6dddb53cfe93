"""Finds competitors and contexts by name, however the name is cased or spaced."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from arpad.errors import UnknownNameError, suggest
from arpad.matches.names import NAME_LIMIT, fold, tidy, tidy_and_fold

CLOSELY_COMPARED = 300
"""Among more names, a misspelling is compared only with those that share most runs of three letters with it."""


class NameIndex:
    def __init__(
        self, names: pl.Series | Sequence[str], ids: pl.Series | None = None, kind: str = "competitor"
    ) -> None:
        self._names = pl.Series("name", names, pl.String)
        self._ids, self._kind = ids, kind
        self._added: list[str] = []
        self._added_keys: dict[str, int] = {}
        self.met: dict[str, tuple[int, str]] = {}
        """The code and the shown name behind each spelling that has been looked up."""

    def __len__(self) -> int:
        return len(self._names) + len(self._added)

    @property
    def names(self) -> pl.Series:
        return pl.concat([self._names, pl.Series(self._added, dtype=pl.String)]) if self._added else self._names

    @property
    def ids(self) -> pl.Series | None:
        return None if self._ids is None else self._ids.extend_constant(None, len(self._added))

    @cached_property
    def _folded(self) -> pl.Series:
        return tidy_and_fold(self._names)[1]

    @cached_property
    def _keys(self) -> dict[str, int]:
        by_id = {} if self._ids is None else {each: code for code, each in enumerate(self._ids) if each is not None}
        return by_id | dict(zip(self._folded.to_list(), range(len(self._names)), strict=True))

    def find(self, name: object) -> tuple[int, str] | None:
        """The code and the shown name. An id serves as a name too."""
        name = str(name)
        if name not in self.met:
            key = fold(name)
            code = self._keys.get(key, self._keys.get(name, self._added_keys.get(key)))
            if code is None:
                return None
            first = len(self._names)
            self.met[name] = code, self._names[code] if code < first else self._added[code - first]
        return self.met[name]

    def code(self, name: object) -> int:
        return self.entry(name)[0]

    def entry(self, name: object) -> tuple[int, str]:
        found = self.find(name)
        if found is None:
            raise UnknownNameError(f"There is no {self._kind} {str(name)!r}.{self.hint(str(name))}")
        return found

    def codes(self, names: pl.Series) -> pl.Series:
        """Null where a name is unknown."""
        known = self._keys | self._added_keys
        return pl.Series([known.get(key) for key in tidy_and_fold(names)[1].to_list()], dtype=pl.UInt32)

    def hint(self, name: str, strict: bool = False) -> str:
        """With `strict`, only a near miss is suggested."""
        names, key = self.names, fold(name)[:NAME_LIMIT]
        keys = pl.concat([self._folded, pl.Series(list(self._added_keys), dtype=pl.String)])
        containing = names.filter(keys.str.contains(key, literal=True)).sort().head(3)
        if name.strip() and len(containing) and not strict:
            return f" Did you mean {' or '.join(map(repr, containing))}?"
        if len(names) > CLOSELY_COMPARED:
            pieces = list({key[start : start + 3] for start in range(len(key) - 2)})
            shared = keys.str.extract_many(pieces, overlapping=True).list.len()
            names = names.gather(shared.arg_sort(descending=True).head(CLOSELY_COMPARED))
        return suggest(key, names.to_list(), 0.85 if strict else 0.7)

    def add(self, name: object) -> tuple[int, str]:
        code, shown = len(self), tidy(str(name))
        self._added.append(shown)
        self._added_keys[fold(shown)] = code
        self.met[str(name)] = code, shown
        return code, shown
