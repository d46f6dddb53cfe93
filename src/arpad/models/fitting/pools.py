"""Finds the pools of competitors whom results link. A rating in one pool says nothing of a rating in another."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.state import NOBODY, Array
from arpad.errors import option
from arpad.matches.races import are_first, numbers
from arpad.matches.table import has, seats
from arpad.models.fitting.chains import linked

LABELS = ("division", "competition")
_ANY_LEAGUES = re.compile(r"(?i)friendl|exhibition|pre.?season|^(cup|play.?offs?)$")
"""Any league may have a competition of such a name, so playing in one links a side only with its opponents."""
FEWEST_APPEARANCES = 10
"""A pool with fewer, which is five matches, is too young to be taken for a league of its own."""


def seated_together(rows: pl.DataFrame) -> tuple[Array, Array]:
    """Return two arrays of codes, with a row for each row: the first competitor of its match or race, and its seats.

    An empty seat holds that first competitor too.
    """
    members = rows.select(pl.col(seats(rows)).cast(pl.Int32).fill_null(NOBODY)).to_numpy()
    first = members[are_first(rows), :1][numbers(rows)]
    return np.broadcast_to(first, members.shape), np.where(members == NOBODY, first, members)


@dataclass
class Pools:
    """Who is linked with whom: by a match, or by playing under one label, which is a division and a competition.

    Nothing is kept until a result has a label, and those who played before then are one pool. So are all those whom
    no chain of matches ties to any label, such as the players of a young club.
    """

    leaders: list[int] = field(default_factory=list)
    """For each competitor, their own code or a lower code of the same pool. It is empty until a result has a label."""
    labels: dict[str, int] = field(default_factory=dict)
    """One competitor who has played under each label. A tab parts the division from the competition."""
    _waiting: list[pl.DataFrame] = field(default_factory=list)
    """Results are gone through only when the pools are asked for, so that a replay is no slower."""

    def begin(self, careers: Array) -> None:
        """Start to keep the pools, if they are not kept yet. Call it before a result that has a label is learned."""
        if not self.leaders:
            played = careers["played"] > 0
            self.leaders = np.where(played, played.argmax(), np.arange(len(played))).tolist()

    def add(self, rows: pl.DataFrame, careers: Array) -> None:
        """Take note of some results, before they enter the `careers`."""
        if any(has(rows, name) for name in LABELS):
            self.begin(careers)
        if self.leaders and rows.height:
            self._waiting.append(rows)
            if len(self._waiting) > 3:
                self.settled()

    def add_one(self, members: Sequence[int], about: dict[str, Any]) -> None:
        """Take note of one result, given everyone who played in it and its details."""
        self._grow(max(members) + 1)
        found = list(map(self.leader, [*members, self._under(members[0], *map(about.get, LABELS))]))
        for leader in found:
            self.leaders[leader] = min(found)

    def leader(self, competitor: int) -> int:
        """Two competitors who have one leader are linked. Two who do not may be, which `of_all` finds out."""
        while competitor < len(self.leaders) and self.leaders[competitor] != competitor:
            competitor = self.leaders[competitor]
        return competitor

    def settled(self) -> "Pools":
        """Go through the results that are waiting, and return the pools."""
        while self._waiting:
            rows = self._waiting.pop(0)
            first, members = seated_together(rows)
            self._grow(int(members.max()) + 1)
            leaders = linked(np.array(self.leaders), first.ravel(), members.ravel())
            labels = (pl.coalesce(f"^{name}$", None).alias(name) for name in LABELS)
            found = rows.select(pl.Series(leaders[first[:, 0]]), *labels)
            pairs = np.array([(row[0], self._under(*row)) for row in found.unique(maintain_order=True).rows()])
            self.leaders = linked(leaders, *pairs.T).tolist()
        return self

    def of_all(self, played: Array, tied: Array) -> Array:
        """Each competitor's leader, given how often each has `played`. The `tied` were given ratings on one scale.

        Unless a division is stated, everyone is one pool until two have grown, as a club may label its first games.
        """
        self.settled()._grow(len(played))
        leaders = linked(np.array(self.leaders), tied[1:], tied[:-1])
        leaders = np.where(np.isin(leaders, leaders[list(self.labels.values())]), leaders, NOBODY)[: len(played)]
        grown = np.bincount(leaders - NOBODY, played) >= FEWEST_APPEARANCES
        return leaders if grown.sum() > 1 or self._divisions() else np.zeros_like(leaders)

    def apart(
        self, pool: Array, rows: pl.DataFrame, names: pl.Series, is_placed: Callable[..., bool]
    ) -> tuple[Array, str]:
        """Return which rows set different pools against each other, and why the first gets no forecast.

        `pool` is each competitor's pool. A side counts as one of the pool of a row's division if the model places it
        there, as promoted or relegated. `is_placed` says so, given the side, the division, the day and the season.
        """
        members, match = seated_together(rows)[1], numbers(rows)
        pools, known = pool[members], self._divisions()
        if has(rows, "division"):
            hosts = np.array([pool[known[each]] if each in known else 0 for each in rows["division"]])
            when = rows.select(pl.coalesce(f"^{name}$", None).cast(pl.Int32).alias(name) for name in ("date", "season"))
            for row, seat in np.argwhere((pools != hosts[:, None]) & (pools * hosts[:, None] > 0)).tolist():
                if is_placed(int(members[row, seat]), rows["division"][row], *when.row(row)):
                    pools[row, seat] = hosts[row]
        highest = np.maximum.reduceat(pools.max(axis=1), np.flatnonzero(are_first(rows)))[match]
        is_apart = (pools > 0) & (pools < highest[:, None])
        for row, seat in np.argwhere(is_apart)[:1]:
            met = match == match[row]
            one, other = names.gather([members[row, seat], members[met].flat[pools[met].argmax()]])
            why = f"No chain of matches or promotions links {one} with {other}, so their ratings cannot be compared."
            how = f"Add results that link them, such as a cup's, or give ratings on one scale with {option('initial')}."
            return np.isin(match, match[is_apart.any(axis=1)]), f"{why} {how}"
        return np.zeros(len(rows), bool), ""

    def _divisions(self) -> dict[str, int]:
        """One competitor who has played in each division."""
        return {label.partition("\t")[0]: code for label, code in self.labels.items() if label[0] != "\t"}

    def _under(self, competitor: int, division: str | None, competition: str | None) -> int:
        """The competitor who stands for a label. Without a label, it is the one that is given."""
        division, competition = (None if _ANY_LEAGUES.search(each or "") else each for each in (division, competition))
        label = f"{division or ''}\t{competition or ''}"
        return self.labels.setdefault(label, competitor) if division or competition else competitor

    def _grow(self, count: int) -> None:
        self.leaders += range(len(self.leaders), count)
