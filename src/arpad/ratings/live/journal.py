"""Which results some ratings hold, in bounded memory: enough to count a retry once, and to tell new from changed."""

import logging
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Annotated

import msgspec
import numpy as np
import polars as pl

from arpad.engine.races import AHEAD, FIELD
from arpad.engine.state import NOBODY, UNDATED, Array
from arpad.errors import DataError, counted
from arpad.matches.races import are_first, has_races
from arpad.matches.table import SIDES, columns_of

KEPT = 2_000
"""How many of the latest results are remembered one by one."""
KEPT_IDS = 10_000
SAVED_DAYS, SAVED_AT_LEAST, OPENING = 31, 50, 20
_MASK = 2**52 - 1  # Whatever reads the JSON can hold these exactly.

Hash = Annotated[int, msgspec.Meta(ge=0, le=_MASK)]
Print = tuple[int, Hash, Hash]
"""Of one result: its day, a hash of who met, and a hash of that and how it went."""


class ChangedError(Exception):
    """The results differ from those that are held: at this row, if that can be told."""


class Journal(msgspec.Struct, forbid_unknown_fields=True):
    count: int = 0
    checksum: Hash | None = 0
    """Of all the results, unless some went by unseen."""
    opening: list[Print] = []
    latest: list[Print] = []
    ids: dict[str, tuple[str, dict[str, float]]] = msgspec.field(default_factory=OrderedDict)
    """What each of the latest ids stood for, and the changes that it made."""
    latest_ids: list[str | None] = []
    """The id of each of the `latest` results, or the name of its race, if it had one."""

    def __post_init__(self) -> None:
        """A state of version 2 has no `latest_ids`. If every result had an id, they are the last of the `ids`."""
        if len(self.latest_ids) != len(self.latest):
            all_had_ids = len(self.ids) == self.count or len(self.ids) >= KEPT_IDS
            self.latest_ids = [*[None] * len(self.latest), *(self.ids if all_had_ids else ())][-len(self.latest) :]

    @classmethod
    def blind(cls, day: int) -> "Journal":
        """For ratings that hold unknown results up to a day."""
        return cls(count=2, checksum=None, latest=[(day, 0, 0)])

    def add(self, rows: pl.DataFrame, unseen: int = 0, ids: Sequence[str | None] | None = None) -> None:
        """Notes some results, with their `ids` if those are not in the rows. `unseen` results came before these."""
        prints = _prints(rows)
        if unseen:
            self.checksum, self.latest, self.latest_ids = None, [], []
        if self.checksum is not None:
            self.checksum = (self.checksum + _checksum(prints)) & _MASK
            self.opening += map(tuple, prints[: OPENING - len(self.opening)].tolist())
        self.count += unseen + rows.height
        self.latest = [*self.latest, *map(tuple, prints[-KEPT:].tolist())][-KEPT:]
        self.latest_ids = [*self.latest_ids, *(ids or ids_of(rows.tail(KEPT)))][-KEPT:]

    def remember(self, id: str, result: str, changes: dict[str, float], competitors: int) -> None:
        if not isinstance(self.ids, OrderedDict):  # A plain one is slow to give up its first entry.
            self.ids = OrderedDict(self.ids)
        self.ids[id] = result, changes
        while len(self.ids) > max(KEPT_IDS, competitors):
            self.ids.popitem(last=False)

    def to_save(self) -> "Journal":
        """With the last month's results, and the one before them."""
        recent = sum(UNDATED < day > self.latest[-1][0] - SAVED_DAYS for day, _, _ in self.latest)
        kept = slice(-max(recent + 1, SAVED_AT_LEAST), None)
        return Journal(
            self.count, self.checksum, self.opening, self.latest[kept], dict(self.ids), self.latest_ids[kept]
        )

    def are_new(self, rows: pl.DataFrame, ids: pl.Series) -> Array:
        """Which results are not held. They are in rating order: the whole history, its end, or what has come since.

        A result that looks like a held one is that one, unless the held one has an id and this has a new one.
        """
        prints, places = _prints(rows), np.arange(rows.height)
        is_whole = len(prints) >= self.count and _checksum(prints[: self.count]) == self.checksum
        if is_whole and (not 0 < self.count <= len(self.latest) or self.latest[0][0] < self.latest[-1][0]):
            return places >= self.count  # Rematches cannot repeat a long history, or one of several days.
        if "date" in rows.columns and self.latest[-1][0] != UNDATED:
            return self._new_by_date(prints, ids)
        have_new_ids = (~ids.is_in({*self.ids, *self.latest_ids} - {None})).fill_null(False).to_numpy()
        if have_new_ids.all() and all(self.latest_ids):
            return have_new_ids
        repeated = self.count if is_whole else self._overlap(prints[:, 2].tolist())
        new = places >= repeated
        for row, id in zip(range(repeated)[::-1], reversed(self.latest_ids), strict=False):
            new[row] = have_new_ids[row] and id is not None
        return new

    def _new_by_date(self, prints: Array, ids: pl.Series) -> Array:
        today, days = self.latest[-1][0], prints[:, 0]
        complete_after = self.latest[0][0] if self.count > len(self.latest) else UNDATED
        new, compared = days > today, np.flatnonzero((days > complete_after) & (days <= today))
        held: dict[Print, list[str | None]] = defaultdict(list)
        for each, id in zip(self.latest, self.latest_ids, strict=True):
            held[each].append(id)
        given = {row: (tuple(prints[row].tolist()), ids[row]) for row in compared.tolist()}
        known = {(each[0], id) for each, id in zip(self.latest, self.latest_ids, strict=True) if id}
        have_new_ids = {
            row for row, (each, id) in given.items() if id and id not in self.ids and (each[0], id) not in known
        }
        for row in sorted(given, key=lambda row: (given[row][0][0], given[row][1]) not in known):  # Known ids go first.
            each, id = given[row]
            if same := [other for other in held[each] if other is None or row not in have_new_ids]:
                held[each].remove(id if id in same else same[0])
            new[row] = not same
        # For each meeting that is held but not given, whether it had an id.
        missed = {each[:2]: all(left) for each, left in held.items() if left}
        for row in compared[new[compared]].tolist():
            meeting = given[row][0][:2]
            may_correct = meeting in missed and not (missed[meeting] and row in have_new_ids)
            if days[row] < today or (may_correct and not new.all()):
                raise ChangedError(row)
            if may_correct:
                _say("A result between sides that had met on the same day is taken for a rematch, not a correction.")
        if self.checksum is not None and not new.all() and days[0] <= self.opening[0][0] < today:
            if _checksum(prints[~new]) != self.checksum:
                raise ChangedError(None)
        elif older := int((days <= complete_after).sum()):
            if complete_after == today and len(self.latest) == KEPT and today in days:
                raise DataError(f"The last day has over {KEPT:,} results, so give all the results, from the first.")
            _say(f"Too old to compare, and taken to be rated already: {counted(older, 'result')}.")
        return new

    def _overlap(self, given: list[int]) -> int:
        """How many undated results repeat the latest ones."""
        held, opening = ([each[2] for each in part] for part in (self.latest, self.opening))
        if held == [0]:
            raise DataError(
                "These results have no dates, and the ratings do not say which they hold. Rate them afresh."
            )
        if self.checksum is None and given[max(self.count - len(held), 0) : self.count] == held:
            return self.count
        for size in range(min(len(held), len(given)), 0, -1):
            if held[-size] == given[0] and held[-size:] == given[:size] and size >= min(len(given), 5):
                return size
        size = min(len(given), len(opening))
        if size > 2 and SequenceMatcher(None, given[:size], opening[:size]).ratio() > 0.66:
            raise ChangedError(None)
        return 0


def ids_of(rows: pl.DataFrame, with_races: bool = True) -> pl.Series:
    """Each result's id or, `with_races`, the name of its race. It is null if there is neither."""
    names = pl.col("^(id|event)$" if with_races else "^id$").cast(pl.String)
    return rows.with_columns(own_id=pl.coalesce(names, pl.lit(None, pl.String)))["own_id"]


def _say(message: str) -> None:
    logging.getLogger("arpad").warning(message)


def _prints(rows: pl.DataFrame) -> Array:
    columns = columns_of(rows)
    who = np.zeros(rows.height, np.uint64)
    for side in SIDES:
        codes = getattr(columns, side)
        hashes = np.where(codes.astype(np.int64) == NOBODY, 0, _mixed(codes.astype(np.uint64) + 1))
        who = _mixed(who + (hashes if hashes.ndim == 1 else hashes.sum(axis=1)))
    what = who
    for field in (columns.result, columns.home_score, columns.away_score, columns.neutral, columns.weight):
        what = _mixed(what + (np.nan_to_num(field + 0.0, nan=0.1)).view(np.uint64))
    if has_races(rows):  # An entrant's row stands for the whole race.
        starts, places = np.flatnonzero(are_first(rows)), columns.race[:, AHEAD].astype(np.uint64)
        sizes, is_entry = np.diff(starts, append=len(who)), columns.race[:, FIELD] > 0
        who, what = (
            np.where(is_entry, _mixed(np.add.reduceat(each, starts).repeat(sizes) + places), own)
            for each, own in ((who, who), (_mixed(what + places), what))
        )
    return np.column_stack([columns.day, *((each & _MASK).astype(np.int64) for each in (who, what))])


def _checksum(prints: Array) -> int:
    return int(_mixed((prints[:, 0] + prints[:, 2]).view(np.uint64)).sum()) & _MASK


def _mixed(bits: Array) -> Array:
    """A hash that stays the same from release to release, as those of Python and Polars do not."""
    bits = (bits ^ (bits >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> 29)) * np.uint64(0xD1B54A32D192ED03)
    return bits ^ (bits >> 32)
