"""One reading of some results, and all that a page may ask about it. Each part is worked out once."""

import threading
from functools import cached_property, lru_cache
from typing import Any

import polars as pl

from arpad.betting.backtest import Backtest, backtest
from arpad.betting.bet import Bets, value_bets
from arpad.betting.past import OFFERS
from arpad.betting.policy import Policy
from arpad.engine.workers import cores
from arpad.errors import ArpadError, DataError
from arpad.evaluation.evaluate import Evaluation, evaluate
from arpad.matches.names import tidy_and_fold
from arpad.matches.table import Matches
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.ratings.ratings import rate
from arpad.simulation.simulate import Simulation, simulate

_busy_cores = threading.BoundedSemaphore(cores())
"""However many people ask at once, only so many replays hold memory."""


class Study:
    def __init__(self, matches: Matches, model: ModelLike = "auto", initial: Any = None, fixtures: Any = None) -> None:
        if not len(matches) and initial is None:
            raise DataError("There is no match with an outcome. 'arpad check' shows how the columns were read.")
        self.matches, self.model, self._initial, self._fixtures = matches, catalogue.model(model), initial, fixtures
        self.ratings = rate(matches, self.model, initial=initial)
        self.table = self.ratings.table()
        self.history = lru_cache(32)(self._history)

    @property
    def title(self) -> str:
        first, *others = self.matches.account.files
        name = first.name.replace("\\", "/").rpartition("/")[2]
        return f"{name} and {len(others)} more" if others else name

    @property
    def has_prices(self) -> bool:
        return any(map(self.matches.has, OFFERS))

    @property
    def has_fixtures(self) -> bool:
        return self._fixtures is not None or bool(self.matches.fixtures.height)

    def leaders(
        self, search: str = "", sort: str = "rating", ascending: bool = False, active: bool = False
    ) -> pl.DataFrame:
        """A search ignores case and accents."""
        if sort not in self.table.columns:
            raise ArpadError(
                f"The table cannot be sorted by {sort!r}. Its columns are {', '.join(self.table.columns)}."
            )
        rows = self.table.with_columns(key=self._search_keys)
        if active and self.matches.last_date:
            rows = rows.filter(pl.col("last_played") > pl.lit(self.matches.last_date).dt.offset_by("-1y"))
        if search:
            rows = rows.filter(pl.col("key").str.contains(_unaccented(pl.Series([search]))[0], literal=True))
        if (sort, ascending) != ("rating", False):
            rows = rows.sort(
                "key" if sort == "name" else sort, descending=not ascending, nulls_last=True, maintain_order=True
            )
        return rows.drop("key")

    def name(self, given: str) -> str:
        """As the table shows it."""
        return self.ratings.fit.competitors.entry(given)[1]

    def meetings(self, one: str, other: str) -> pl.DataFrame:
        """The matches between two competitors, as the first saw them."""
        one, other = self.name(one), self.name(other)
        both = self.history(one, other)
        return (
            both.filter(name=one)
            .join(both.filter(name=other), on="number", maintain_order="left")
            .filter(pl.col("side") != pl.col("side_right"))[both.columns]
        )

    def simulation(self, **terms: Any) -> Simulation:
        with _busy_cores:
            return simulate(self.ratings, fixtures=None if "bracket" in terms else self._fixtures, **terms)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        return self.ratings.forecast(self._fixtures)

    @cached_property
    def evaluation(self) -> Evaluation:
        """Beside plain Elo, so that there is something to compare with."""
        return evaluate(self.matches, [self.model, "classic"], initial=self._initial)

    @cached_property
    def bets(self) -> Bets:
        """For a bankroll of 1."""
        return value_bets(self.ratings, self.model, self._fixtures, 1.0, Policy(), self._initial)

    @cached_property
    def backtest(self) -> Backtest:
        test = backtest(self.matches, self.model, initial=self._initial)
        test.table()  # The ledgers are part of the work.
        return test

    @cached_property
    def _search_keys(self) -> pl.Series:
        return _unaccented(self.table["name"])

    def _history(self, *names: str) -> pl.DataFrame:
        with _busy_cores:
            return self.ratings.history(names)


def _unaccented(names: pl.Series) -> pl.Series:
    return tidy_and_fold(names)[1].str.normalize("NFKD").str.replace_all(r"\p{M}", "")
