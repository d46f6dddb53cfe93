"""All that a page may ask about some results, under each model that it offers. Each part is worked out once."""

import threading
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import polars as pl

from arpad.betting.backtest import Backtest, backtest
from arpad.betting.bet import bet
from arpad.betting.bets import Bets
from arpad.betting.policy import Policy
from arpad.betting.settle import Settlement, settle
from arpad.engine.workers import cores
from arpad.errors import ArpadError, DataError, UnknownNameError, suggest
from arpad.evaluation.evaluate import Evaluation, evaluate
from arpad.matches.names import tidy_and_fold
from arpad.matches.races import refuse_races
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.official.crosstable import crosstable
from arpad.ratings.groups import GroupRatings
from arpad.ratings.rate import rated
from arpad.ratings.ratings import Ratings
from arpad.reading.fixtures import read_fixtures
from arpad.simulation.simulate import Simulation, simulate

_RESULTS = r"^(date|result|name|number|side|(home|away)(_\d+|_score)?)$"
_busy_cores = threading.BoundedSemaphore(cores())
"""However many people ask at once, only so many replays hold memory."""


class Analysis:
    """Under one model."""

    def __init__(
        self, ratings: Ratings, fixtures: Any, policy: Policy, by: str | None = None, ledger: Any = None
    ) -> None:
        self.ratings, self.matches, self.model = ratings, ratings.results(), ratings.given_model
        self._fixtures, self._policy, self.by, self.ledger = fixtures, policy, by, ledger
        groups = GroupRatings(ratings, by).items() if by else ()
        self.groups = {label: Analysis(each, None, policy) for label, each in groups}
        self.table = self.ratings.table()
        self.history = lru_cache(32)(self._history)
        self.crosstable = cache(lambda against: crosstable(self.matches, against=against))
        self.has_prices = any(map(self.matches.has, ("odds_home", "odds_away", "spread", "odds_over")))
        self.has_fixtures = fixtures is not None or bool(self.matches.fixtures.height)

    def leaders(
        self, search: str = "", sort: str = "rating", ascending: bool = False, active: bool = False
    ) -> pl.DataFrame:
        """A search ignores case and accents."""
        if sort not in self.table.columns:
            raise ArpadError(f"The table cannot be sorted by {sort!r}, only by {', '.join(self.table.columns)}.")
        rows = self.table.with_columns(key=self._search_keys)
        if active and self.matches.last_date:
            rows = rows.filter(pl.col("last_played") > pl.lit(self.matches.last_date).dt.offset_by("-1y"))
        if search:
            rows = rows.filter(pl.col("key").str.contains(_unaccented(pl.Series([search]))[0], literal=True))
        if (sort, ascending) != ("rating", False):
            by = "key" if sort == "name" else sort
            rows = rows.sort(by, descending=not ascending, nulls_last=True, maintain_order=True)
        return rows.drop("key")

    def of_group(self, label: str) -> "Analysis":
        if label not in self.groups:
            raise UnknownNameError(f"There is no group {label!r}.{suggest(label, self.groups)}")
        return self.groups[label]

    def name(self, given: str) -> str:
        """As the table shows it."""
        return self.ratings.fit.competitors.entry(given)[1]

    def meetings(self, one: str, other: str) -> pl.DataFrame:
        """The matches between two competitors, as the first saw them."""
        refuse_races(self.matches.played, "A list of meetings")
        one, other = self.name(one), self.name(other)
        both = self.history(one, other)
        met = both.filter(name=one).join(both.filter(name=other), on="number", maintain_order="left")
        return met.filter(pl.col("side") != pl.col("side_right"))[both.columns]

    def simulation(self, **terms: Any) -> Simulation:
        with _busy_cores:
            return simulate(self.ratings, fixtures=None if "bracket" in terms else self._fixtures, **terms)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        return self.ratings.forecast(self._fixtures)

    @cached_property
    def evaluation(self) -> Evaluation:
        """Beside plain Elo, so that there is something to compare with."""
        return evaluate(self.ratings, [self.model, "classic"])

    @cached_property
    def bets(self) -> Bets:
        """For a bankroll of 1."""
        return bet(self.ratings, self._fixtures, bankroll=1, policy=self._policy, ledger=self.ledger)

    @cached_property
    def settlement(self) -> Settlement:
        if self.ledger is None:
            raise DataError("The server was started without a ledger.")
        return settle(self.ledger, self.matches, commission=self._policy.commission, write=False)

    @cached_property
    def backtest(self) -> Backtest:
        test = backtest(self.ratings, policy=self._policy)
        test.table()  # The ledgers are part of the work.
        return test

    @cached_property
    def _search_keys(self) -> pl.Series:
        return _unaccented(self.table["name"])

    def _history(self, *names: str) -> pl.DataFrame:
        with _busy_cores:
            if self.model.is_order_free:  # It has no ratings along the way, so there are only the results.
                return rated(self.matches, None, None, {}, "classic").history(names).select(_RESULTS)
            return self.ratings.history(names)


class Dashboard:
    """One reading of the results. Unless a model is given, it ranks as `rate` does and forecasts as `predict` does."""

    def __init__(self, results: Any, model: ModelLike | None, initial: Any, fixtures: Any, **reading: Any) -> None:
        """Besides the reading options it takes `hide`, `title`, `ledger` and the fields of `Policy`."""
        hide, self.title, policy = reading.pop("hide", None), reading.pop("title", None), Policy().taking(reading)
        self.ledger = reading.pop("ledger", None)
        ratings = rated(results, model, initial, reading, "auto")
        coming = read_fixtures(fixtures, reading, ratings.matches)
        analysed = partial(Analysis, fixtures=coming, policy=policy, by=reading.get("by"), ledger=self.ledger)
        own = analysed(ratings if hide is None else ratings.hiding(hide))
        if own.table.is_empty():
            raise DataError("There is no match with an outcome. 'arpad check' shows how the columns were read.")
        self.matches, self.models = own.matches, [*dict.fromkeys([*catalogue.presets(), own.model.label])]
        self._preset = cache(lambda name: analysed(rated(ratings, name, None, {}, name).hiding(ratings.hidden)))
        self.forecasting = own
        self.ranking = self.under("classic") if model is None and not isinstance(results, Ratings) else own

    def under(self, name: str) -> Analysis:
        """A name from a request is only ever looked up, so it cannot be a path."""
        if name not in self.models:
            raise ArpadError.invalid("model", name, f"one of {', '.join(self.models)}")
        return self.forecasting if name == self.forecasting.model.label else self._preset(name)


def _unaccented(names: pl.Series) -> pl.Series:
    return tidy_and_fold(names)[1].str.normalize("NFKD").str.replace_all(r"\p{M}", "")
