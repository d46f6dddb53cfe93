"""The markets on a match. Each states its outcomes, the words that people use for it, and how a score settles it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from arpad.engine.state import Array
from arpad.errors import DataError, option


@dataclass(frozen=True)
class Market(ABC):
    name: str
    outcomes: tuple[str, ...]
    words: str
    """What files and feeds call the market, in lower case and without spaces or punctuation."""

    @property
    def pattern(self) -> str:
        """A regular expression for the market's outcomes."""
        return "|".join(self.outcomes)

    @abstractmethod
    def shares(self, outcome: str, line: Any, home: Any, away: Any, result: Any = None) -> tuple[Array, Array]:
        """Return the shares of a stake on the outcome that win and that lose. The rest is returned."""

    def worded(self, outcome: str, line: float | None) -> str:
        """Return a bet as a table shows it. An outcome that is a side comes as that side's name."""
        return outcome


class Result(Market):
    def shares(self, outcome: str, line: Any, home: Any, away: Any, result: Any = None) -> tuple[Array, Array]:
        return _all_or_nothing(result == 1 - self.outcomes.index(outcome) / 2)


class ExactScore(Market):
    pattern = r"\d+-\d+"

    def shares(self, outcome: str, line: Any, home: Any, away: Any, result: Any = None) -> tuple[Array, Array]:
        first, second = map(float, re.split(r"(?<=\d)-", outcome))
        return _all_or_nothing((home == first) & (away == second))


@dataclass(frozen=True)
class Proposition(Market):
    """The first outcome wins if something `holds` of the home and the away score, and the second if it does not."""

    holds: Callable[[Array, Array], Array]
    label: str

    def shares(self, outcome: str, line: Any, home: Any, away: Any, result: Any = None) -> tuple[Array, Array]:
        return _all_or_nothing(self.holds(home, away) == (outcome == self.outcomes[0]))

    def worded(self, outcome: str, line: float | None) -> str:
        return f"{self.label}: {outcome}"


@dataclass(frozen=True)
class Lined(Market):
    """The first outcome wins if `home + sign * (away - line)` is above 0.

    With a sign of 1 the line is a total, and with -1 it is added to the home score.
    """

    sign: int

    def shares(self, outcome: str, line: Any, home: Any, away: Any, result: Any = None) -> tuple[Array, Array]:
        lead = (home + self.sign * (away - line)) * (1 if outcome == self.outcomes[0] else -1)
        quarter = np.where(line % 0.5 == 0.25, 0.25, 0.0)  # Such a line is half a stake on each neighbouring line.
        won, lost = ((1.0 * (each - quarter > 0) + (each + quarter > 0)) / 2 for each in (lead, -lead))
        return won, lost

    def worded(self, outcome: str, line: float | None) -> str:
        return outcome if line is None else f"{outcome} {line + 0:{'g' if self.sign > 0 else '+g'}}"


def _all_or_nothing(wins: Array) -> tuple[Array, Array]:
    return 1.0 * wins, 1.0 - wins


_MARKETS = (
    Result("result", ("home", "draw", "away"), "h2h moneyline ml matchodds matchresult winner win"),
    ExactScore("score", (), "correctscore exactscore cs"),
    Lined("total", ("over", "under"), "totals overunder ou alternatetotals totalgames totalgoals", sign=1),
    Lined("handicap", ("home", "away"), "spread spreads asianhandicap ah alternatespreads puckline runline", sign=-1),
    Proposition("both-score", ("yes", "no"), "btts bothteamstoscore", lambda h, a: (h > 0) & (a > 0), "both score"),
    Proposition("odd-even", ("odd", "even"), "oddoreven totaloddeven oe", lambda h, a: (h + a) % 2 == 1, "total"),
)
MARKETS = {market.name: market for market in _MARKETS}
WITH_LINE = tuple(market.name for market in _MARKETS if isinstance(market, Lined))


def checked_market(market: str, line: float | None = None) -> str:
    """Return the name of a market, or raise `DataError` if there is no such market or it cannot take the line."""
    if market not in MARKETS:
        raise DataError.invalid("market", market, f"one of {', '.join(MARKETS)}")
    if line is not None and not (isinstance(line, Real) and abs(float(line)) < 1e9 and line % 0.25 == 0):
        raise DataError.invalid("line", line, "a whole, half or quarter number")
    if line is not None and market not in WITH_LINE:
        choices = " or ".join(option("market", each) for each in WITH_LINE)
        raise DataError(f"{option('line')} goes with {choices}.", option="line", value=line)
    return market
