"""Numbers a fit's features and their items, and turns a frame's feature columns into what the engine takes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.state import LABEL, PAIRED, SINGLE, TEXT, Array
from arpad.errors import DataError, UnknownNameError, option
from arpad.matches.fields import SIDES, feature_column, features_in
from arpad.matches.races import has_races
from arpad.matches.table import column_or, has

UNSEEN = -1
ITEM_LIMIT = 100_000
NEW = " (new)"
"""Written after an item, this says that it is no misspelling of a known one. It is not part of the item's name."""
LIKENESS = 80
"""An unknown item is questioned if it is this like a known one, in percent. Some of a name's words count as 100."""
_DIGITS, _SUFFIX = re.compile(r"\d+").findall, re.compile(r"(?i) (i{2,3}|[js]r\.?)$")


@dataclass
class Feature:
    term: int
    kind: int
    items: dict[str, int] = field(default_factory=dict)
    """Each one's term."""
    latest: dict[int, str] = field(default_factory=dict)
    """The item that each competitor last had. It stands in where a match names none."""


@dataclass
class Terms:
    features: dict[str, Feature] = field(default_factory=dict)

    def __len__(self) -> int:
        return sum(1 + len(feature.items) for feature in self.features.values())

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Terms":
        terms = cls()
        terms.admit(rows)
        return terms

    def is_whole(self) -> bool:
        """Whether loaded terms are numbered from 0 without gaps or repeats, and are all of known kinds."""
        terms = [term for each in self.features.values() for term in (each.term, *each.items.values())]
        are_known = all(PAIRED <= each.kind <= LABEL for each in self.features.values())
        return are_known and sorted(terms) == list(range(len(terms)))

    def admit(self, rows: pl.DataFrame) -> None:
        """Give a term to each feature and item of these rows that is new."""
        for name, columns in self.given(rows).items():
            kind = _kind_of(rows, columns)
            items = self.features.setdefault(name, Feature(len(self), kind)).items
            if kind >= TEXT:
                found = rows.select(pl.concat_list(columns).explode().drop_nulls()).to_series().str.strip_suffix(NEW)
                new = [item for item in found.unique(maintain_order=True) if item not in items]
                if len(items) + len(new) > ITEM_LIMIT:
                    raise DataError(f"{option('features', [name])} has over {ITEM_LIMIT:,} values.", option="features")
                items |= {item: term for term, item in enumerate(new, len(self))}

    def given(self, rows: pl.DataFrame) -> dict[str, list[str]]:
        """The columns of each feature that these rows have a value for."""
        listed = features_in(rows.columns).items()
        found = {name: columns for name, columns in listed if any(has(rows, each) for each in columns)}
        for name in found.keys() & self.features.keys():
            if _kind_of(rows, found[name]) != (kind := self.features[name].kind):
                was = ("a number for each side", "one number", "text for each side", "one text")[kind]
                raise DataError(f"The feature {name!r} has so far been {was}.", option="features", value=name)
        return found

    def unseen(self, match: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        """Gives each item of a coming match that no result has had, after the name of its feature."""
        for name, columns in features_in(match).items():
            for item in map(match.get, columns if name in self.features else ()):
                if isinstance(item, str) and item.removesuffix(NEW) not in self.features[name].items:
                    yield name, item

    def refuse_misspelt(self, matches: Iterable[Mapping[str, Any]]) -> None:
        """Raises `UnknownNameError` if an unseen item looks like a known one. Digits are meant, as in ids."""
        for name, item in (each for match in matches for each in self.unseen(match) if not each[1].endswith(NEW)):
            from rapidfuzz import fuzz, process, utils

            alike = [known for known in self.features[name].items if _DIGITS(known) == _DIGITS(item)]
            scorer = fuzz.token_set_ratio if " " in item else fuzz.WRatio  # One word may be a misspelt surname.
            near = process.extractOne(_SUFFIX.sub("", item), alike, scorer=scorer, processor=utils.default_process)
            if near and near[1] >= LIKENESS:
                why = f"No result has the {name} {item!r}. Did you mean {near[0]!r}? If not, write {item + NEW!r}."
                raise UnknownNameError(why, option="features", value=item)

    def remember(self, rows: pl.DataFrame) -> None:
        """Notes each competitor's latest item of each text feature, once these matches have been learned."""
        for name, feature in self.features.items():
            if feature.kind == TEXT and feature_column(name, "home") in rows.columns:
                items = _by_side(rows, name)
            elif feature.kind == LABEL and has_races(rows) and feature_column(name) in rows.columns:
                items = rows.select(pl.col("home").alias("who"), feature_column(name))
            else:
                continue
            feature.latest.update(items.drop_nulls().unique("who", keep="last", maintain_order=True).iter_rows())

    def coded(self, rows: pl.DataFrame, in_turn: bool = True) -> pl.DataFrame:
        """Adds the `features` column that the engine reads.

        Where a row names no item, a side has its latest one. That may come from an earlier row only if they are
        played `in_turn`.
        """
        if not self.features or rows.is_empty():
            return rows
        given = self.given(rows)
        values = np.full((rows.height, len(self.features), 4), np.nan)
        for place, (name, feature) in enumerate(self.features.items()):
            values[:, place, :2] = feature.term, feature.kind
            if feature.kind >= TEXT:
                values[:, place, 2:] = _items(rows, name, feature, in_turn)
            elif name in given:
                values[:, place, 2 : 2 + len(given[name])] = rows[given[name]].cast(pl.Float64).to_numpy()
        return rows.with_columns(features=pl.Series(values.reshape(rows.height, -1)))


def _kind_of(rows: pl.DataFrame, columns: list[str]) -> int:
    is_text = any(rows[each].dtype == pl.String for each in columns)
    return ((PAIRED, SINGLE), (TEXT, LABEL))[is_text][len(columns) == 1]


def _items(rows: pl.DataFrame, name: str, feature: Feature, in_turn: bool) -> Array:
    item = pl.col("item").forward_fill().over("who") if in_turn else pl.col("item")
    item = item.fill_null(pl.col("who").replace_strict(feature.latest, default=None, return_dtype=pl.String))
    if feature_column(name) in rows.columns:
        named = rows.select(pl.concat_list(pl.col(feature_column(name)).cast(pl.String), None).explode()).to_series()
    else:
        named = _by_side(rows, name).select(item).to_series()
    terms = named.str.strip_suffix(NEW).replace_strict(feature.items, default=UNSEEN, return_dtype=pl.Float64)
    return np.where(named.is_null(), np.nan, terms.to_numpy()).reshape(-1, 2)


def _by_side(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    """Return two rows for each match, with `who` each side is and its `item` of this feature."""
    items = [column_or(rows, feature_column(name, side), None, pl.String).cast(pl.String) for side in SIDES]
    return rows.select(who=pl.concat_list(SIDES).explode(), item=pl.concat_list(items).explode())
