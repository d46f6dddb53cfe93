"""How often each scoreline has come up. The counts are published in editions, so that many forecasts can share one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import comb, exp, nan
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.matches.quotes import column
from arpad.matches.table import has

Scoreline: TypeAlias = tuple[float, float, float, bool]
"""The `best_of` or 0, the winner's score, the loser's, and whether it was a draw after all."""
MEMORY = 4000
"""The matches in which a count fades to a third."""
FORGOTTEN, FAINTEST = 10 * MEMORY, 0.01
LONGEST_EDITION = 1024
FEWEST_ALIKE, NEARLY_ALL, MOST_SETS = 7, 0.95, 100
"""Where scores are free, more winners than `FEWEST_ALIKE` hardly ever all have the same one.

A rule is taken to hold if `NEARLY_ALL` the scores keep to it, as the rest may be retirements or slips. A match to more
than `MOST_SETS` is treated as any other.
"""


@lru_cache(16)
def of_sets(target: float) -> tuple[Array, Array, Array, Array, Array]:
    """Tabulate a match that goes on until one side has won `target` sets, if each set is alike.

    The columns are the chance of winning it, the chance of a set, and the mean margin and total. After them comes the
    chance of winning by each score, between equals.
    """
    chance, lost = 1 / (1 + np.exp(np.arange(1000, -1001, -1)[:, None] / 75 / target**0.5)), np.arange(int(target))
    wins = chance**target * chance[::-1] ** lost * [float(comb(len(lost) - 1 + each, each)) for each in lost]
    margin, total = (wins - wins[::-1]) @ (target - lost), (wins + wins[::-1]) @ (target + lost)
    return wins.sum(axis=1).clip(0, 1), chance[:, 0], margin, total, wins[len(wins) // 2]


def _edition_length(count: int) -> int:
    return min(1 << max(count.bit_length() - 3, 0), LONGEST_EDITION)


@dataclass(frozen=True)
class Edition:
    counts: dict[Scoreline, float] = field(default_factory=dict)
    patterns: dict[tuple[float, float], Any] = field(default_factory=dict)
    """What has been worked out from them."""

    def _weights(self, kind_of: Callable[..., Any]) -> dict[Any, float]:
        """The weight of each kind of scoreline, commonest first. Those whose kind is None are left out."""
        found: dict[Any, float] = defaultdict(float)
        for key, weight in self.counts.items():
            found[kind_of(*key)] += weight
        return dict(sorted(((k, w) for k, w in found.items() if k is not None), key=lambda each: (-each[1], each[0])))

    @cached_property
    def lengths(self) -> list[float]:
        """Each `best_of`, commonest first."""
        return list(self._weights(lambda length, *_: length))

    @cached_property
    def counts_sets(self) -> bool:
        """Whether the scores of matches with a `best_of` count sets or games, and not the points within them."""
        fits = self._weights(lambda length, first, *_: 2 * first <= length + 1 if length else None)
        return fits.get(True, 0) > NEARLY_ALL * sum(fits.values())

    @cached_property
    def first_to(self) -> float:
        """The commonest winning score of matches without a `best_of`, if it is what ends them; otherwise 0.

        Nearly all must end at that score or at one other. A score of 1-0, or any that never varies, may be only a way
        to write a win. Where some go beyond it and none is won by one, a lead of two is needed, so no score ends play.
        """
        won = self._weights(lambda length, first, second, _: None if length else first * (first > second >= 0))
        top, other, *_ = *(score for score in won if score), -1, -1
        is_alike = won.get(top, 0) > max(FEWEST_ALIKE, NEARLY_ALL * sum(won.values()) - won.get(other, 0))
        has_end = (0, top, top - 1, False) in self.counts or (top >= max(won, default=0) and len(self.counts) > 1)
        return top if is_alike and has_end and top > 1 and not top % 1 else 0.0

    @cached_property
    def widest(self) -> float:
        """The widest margin, or NaN if there are no scores."""
        return max((abs(first - second) for _, first, second, _ in self.counts), default=nan)

    def target(self, length: float) -> float:
        """The score that ends a match of this `best_of`, which is 0 for none. It is 0 if no score is known to."""
        score = (length + 1) / 2 if length % 2 == 1 and self.counts_sets else 0.0 if length else self.first_to
        return score if score <= MOST_SETS else 0.0


@dataclass
class Tally:
    count: int = 0
    edition: Edition = field(default_factory=Edition)
    pending: Counter[Scoreline] = field(default_factory=Counter)
    waiting: list[pl.DataFrame] = field(default_factory=list)
    """Rows are counted only when a count is asked for, which most never do."""
    recorded: list[tuple[float, float, float, float]] = field(default_factory=list)
    """The results that were added one by one after the `waiting` rows. They too are counted only when asked for."""

    def add(self, rows: pl.DataFrame) -> None:
        if has(rows, "home_score"):
            if self.recorded:
                self.counted()
            self.waiting.append(rows)
            if len(self.waiting) > 3:
                self.counted()

    def add_one(self, result: tuple[float, float, float, float]) -> None:
        """The result, the two scores and the `best_of`."""
        self.recorded.append(result)
        if len(self.recorded) >= LONGEST_EDITION:
            self.counted()

    def counted(self) -> "Tally":
        """Count whatever is waiting or recorded, and return the tally."""
        while self.waiting:
            scores = _scorelines(self.waiting.pop(0))
            if len(scores) > 2 * FORGOTTEN:
                faded = self.count + len(scores) - FORGOTTEN  # Counting starts at the last edition before this.
                skipped = faded - faded % _edition_length(faded) - self.count
                self.count, self.edition, scores = self.count + skipped, Edition(), scores[skipped:]
                self.pending.clear()
            for _ in self._editions(scores):
                pass
        while self.recorded:
            length = _edition_length(self.count)
            block = self.recorded[: length - self.count % length]
            del self.recorded[: len(block)]
            for (result, home, away, best_of), times in Counter(block).items():
                first, second = (away, home) if result == 0.0 else (home, away)
                self.pending[best_of if best_of > 0 else 0.0, first, second, result == 0.5] += times
            self._advance(len(block))
        return self

    def has_target(self) -> bool:
        """Whether play ends when a side reaches some score.

        Counting every scoreline takes as long as rating does. It is spared if, in the last 500 matches, over 100
        winners had neither of the two commonest scores, since no such rule can then hold.
        """
        for rows in self.waiting[-1:]:
            won = _scorelines(rows.tail(500)).filter(pl.col("first") > pl.col("second"))["first"]
            if len(won) - won.unique_counts().top_k(2).sum() > 100:
                return False
        return bool(self.counted().edition.first_to)

    def copy(self) -> "Tally":
        return Tally(self.count, self.edition, self.pending.copy(), list(self.waiting), list(self.recorded))

    def through(self, rows: pl.DataFrame, known: Array) -> tuple[list[Edition], Array]:
        """The editions as these results come in; and which of them stands after each number of rows in `known`."""
        tally = self.copy().counted()
        firsts, editions = zip((0, tally.edition), *tally._editions(_scorelines(rows)), strict=True)
        scored = np.concatenate([[0], np.cumsum(~np.isnan(column(rows, "home_score") + column(rows, "away_score")))])
        return list(editions), np.searchsorted(firsts, scored[known], side="right") - 1

    def usual_length(self) -> float | None:
        """The commonest `best_of`."""
        return next(iter(self.counted().edition.lengths), None) or None

    def _editions(self, scores: pl.DataFrame) -> Iterator[tuple[int, Edition]]:
        """Each new edition, and how many of the scores it took."""
        kinds = scores.unique(maintain_order=True).with_row_index("kind")
        codes = scores.join(kinds, on=scores.columns, maintain_order="left")["kind"].to_numpy()
        done, keys = 0, kinds.drop("kind").rows()
        while done < len(scores):
            length = _edition_length(self.count)
            block = codes[done : done + length - self.count % length]
            seen, times = (each.tolist() for each in np.unique(block, return_counts=True))
            self.pending.update({keys[kind]: count for kind, count in zip(seen, times, strict=True)})
            done += len(block)
            if self._advance(len(block)):
                yield done, self.edition

    def _advance(self, added: int) -> bool:
        self.count += added
        if self.count % _edition_length(self.count):
            return False
        keep = exp(-self.pending.total() / MEMORY)
        counts = {key: weight * keep for key, weight in self.edition.counts.items() if weight > FAINTEST}
        for key, weight in self.pending.items():
            counts[key] = counts.get(key, 0.0) + weight
        self.edition = Edition(counts)
        self.pending.clear()
        return True


def _scorelines(rows: pl.DataFrame) -> pl.DataFrame:
    result, home, away, length = (column(rows, name) for name in ("result", "home_score", "away_score", "best_of"))
    first, second = np.where(result == 0, away, home), np.where(result == 0, home, away)
    scores = {"length": np.nan_to_num(length), "first": first, "second": second, "drawn": result == 0.5}
    return pl.DataFrame(scores).filter(~np.isnan(home + away))
