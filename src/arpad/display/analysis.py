"""All that a page may ask about some results, under each model that it offers. Each part is worked out once."""

import threading
from contextlib import nullcontext
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import polars as pl

from arpad.betting.account import Settlement
from arpad.betting.backtest import Backtest, backtest
from arpad.betting.bet import bet
from arpad.betting.bets import Bets
from arpad.betting.policy import Policy
from arpad.betting.settle import settle
from arpad.display.rendering import or_why_not
from arpad.engine.workers import cores
from arpad.errors import ArpadError, DataError, UnknownNameError, suggest
from arpad.evaluation.evaluate import Evaluation, evaluate
from arpad.matches.checks import check
from arpad.matches.names.spelling import search_keys, searched
from arpad.matches.races import without_races
from arpad.matches.table import singles
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.fitting.classes import remarks
from arpad.official.crosstable import crosstable
from arpad.options.declaration import among
from arpad.options.shared import Reading
from arpad.ratings.caveats import how_changes_come, model_line
from arpad.ratings.details import members
from arpad.ratings.explanation import up_to_date
from arpad.ratings.groups import GroupRatings
from arpad.ratings.history import Replay
from arpad.ratings.rate import rate, rated
from arpad.ratings.ratings import Ratings, basis_of
from arpad.ratings.views import sides_in
from arpad.reading.fixtures import read_fixtures
from arpad.simulation.result import Simulation
from arpad.simulation.simulate import simulate

CHECKED_MATCHES, LOGGED_MATCHES = 200_000, 10_000_000
_RESULTS = r"^(date|result|written_score|retired|name|number|side|(home|away)(_\d+|_score)?)$"
_busy_cores = threading.BoundedSemaphore(cores())
"""However many people ask at once, only so many replays hold memory."""


class Analysis:
    """All that a page may ask about some ratings. The `dashboard` has what does not depend on their model."""

    def __init__(self, ratings: Ratings, dashboard: "Dashboard", by: str | None = None) -> None:
        self.ratings, self.basis, self.by, self._dashboard = ratings, basis_of(ratings), by, dashboard
        self.matches, self.model = self.basis.results(), self.basis.given_model
        self.is_order_free, self.how_changes_come = self.basis.is_order_free, how_changes_come(ratings)
        groups = GroupRatings(ratings, by).items() if by else ()
        self.groups = {label: Analysis(each, dashboard) for label, each in groups}
        self.table = self.ratings.table()
        self.history, self._listed = lru_cache(32)(self._history), lru_cache(8)(self._keyed)
        self.sides, self._logging = sides_in(self.matches), threading.Lock()
        self.is_browsed = False
        """Whether this is the usual leaderboard's model. Only that one may hold a log of every match."""
        self.can_simulate, self.inactive = lru_cache(64)(self._can_simulate), cache(self.basis.inactive)
        self.crosstable = cache(lambda against: crosstable(self.matches, against=against))
        self.has_prices = any(map(self.matches.has, ("odds_home", "odds_away", "spread", "odds_over")))
        self.has_fixtures = dashboard.fixtures is not None or bool(self.matches.fixtures.height)

    def leaders(
        self, search: str = "", sort: str = "rating", ascending: bool = False, all: bool = False, **filters: Any
    ) -> pl.DataFrame:
        """The `filters` are those of `Ratings.view`. A search ignores case, accents, punctuation and word order."""
        rows = self._listed(**{name: value for name, value in filters.items() if value}, all=all)
        if sort not in (columns := rows.columns[:-1]):
            raise ArpadError(f"The table cannot be sorted by {sort!r}, only by {', '.join(columns)}.")
        if search:
            rows = rows.filter(searched(search, rows["name"], rows["key"]))
        if (sort, ascending) != ("rating", False):
            by = "key" if sort == "name" else sort
            rows = rows.sort(by, descending=not ascending, nulls_last=True, maintain_order=True)
        return rows.drop("key")

    def listing(self, name: str) -> list[dict[str, Any]]:
        """A competitor's row of the leaderboard, if they have one. One who no longer plays has no rank."""
        active = self.leaders().filter(name=name)
        return (active if active.height else self.table.filter(name=name).with_columns(rank=None)).to_dicts()

    def of_group(self, label: str) -> "Analysis":
        if label not in self.groups:
            raise UnknownNameError(f"There is no group {label!r}.{suggest(label, self.groups)}")
        return self.groups[label]

    def name(self, given: str) -> str:
        """A competitor's name as the table shows it."""
        return self.basis.fit.competitors.entry(given)[1]

    def members(self, side: str) -> list[str]:
        return list(map(self.name, members(self.basis.fit, side)))

    def meetings(self, one: str, other: str) -> pl.DataFrame:
        """The matches between two competitors or pairs, as the first saw them."""
        ours, theirs = self.members(one), self.members(other)
        are_at_home = pl.col("name").is_in(ours) == (pl.col("side") == "home")
        have_met = (pl.len() == len(ours + theirs)) & (are_at_home.n_unique() == 1)
        return self.history(*ours, *theirs).filter(have_met.over("number"), name=ours[0])

    def changes(self, name: str) -> pl.DataFrame:
        """A competitor's history, up to their rating of today. The first sets off a log for all those to come."""
        rows = self.history(name)
        if self.is_browsed and len(self.matches) <= LOGGED_MATCHES and self._logging.acquire(blocking=False):
            threading.Thread(target=self._replay.keep, daemon=True).start()
        return rows if self.is_order_free else up_to_date(rows, self.ratings[name], self.matches.last_date)

    def simulation(self, rules: str | None = None, **terms: Any) -> Simulation:
        if "bracket" not in terms:
            terms |= {"fixtures": self._dashboard.fixtures, "rules": rules or self._dashboard.rules}
        with _busy_cores:
            return simulate(self.ratings, **terms)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        return self.ratings.forecast(self._dashboard.fixtures)

    @cached_property
    def evaluation(self) -> Evaluation:
        """The model's scores beside those of plain Elo, so that there is something to compare with."""
        return evaluate(self.ratings, [self.model, "classic"])

    @cached_property
    def bets(self) -> Bets:
        """The value bets among the fixtures, for a bankroll of 1."""
        given = self._dashboard
        return bet(self.ratings, given.fixtures, bankroll=1, policy=given.policy, ledger=given.ledger)

    @cached_property
    def settlement(self) -> Settlement:
        if self._dashboard.ledger is None:
            raise DataError("The server was started without a ledger.")
        return settle(self._dashboard.ledger, self.matches, commission=self._dashboard.policy.commission, write=False)

    @cached_property
    def backtest(self) -> Backtest:
        test = backtest(self.ratings, policy=self._dashboard.policy)
        test.table()  # The ledgers are part of the work.
        return test

    @cached_property
    def summary(self) -> str:
        return self.matches.summary()

    @cached_property
    def model_line(self) -> str:
        return model_line(self.ratings)

    @cached_property
    def _replay(self) -> Replay:
        """An order-free model has no ratings along the way, so any other serves to list the results."""
        return basis_of(rate(self.matches) if self.is_order_free else self.ratings).replay()

    def _can_simulate(self, **terms: Any) -> bool:
        """Find out by a single run whether these results can be simulated on these terms."""
        return not isinstance(or_why_not(lambda: self.simulation(runs=1, **terms)), str)

    def _keyed(self, **filters: Any) -> pl.DataFrame:
        with _busy_cores if "since" in filters else nullcontext():
            rows = self.ratings.table(**filters)
        return rows.with_columns(key=search_keys(rows["name"]))

    def _history(self, *names: str) -> pl.DataFrame:
        with _busy_cores:
            rows = self._replay.of(list(dict.fromkeys(map(self.basis.fit.competitors.code, names))))
        return rows.select(_RESULTS) if self.is_order_free else rows


class Dashboard:
    """One reading of the results. Unless a model is given, it ranks as `rate` does and forecasts as `predict` does."""

    def __init__(self, results: Any, model: ModelLike | None, initial: Any, fixtures: Any, **options: Any) -> None:
        """Besides the reading options it takes `hide`, `title`, `ledger`, `rules`, a `policy` and its fields."""
        hide, self.title, self.ledger, self.rules = map(options.get, ("hide", "title", "ledger", "rules"))
        self.policy, reading = (options.get("policy") or Policy()).taking(options), among(options, Reading)
        ratings = rated(results, model, initial, reading, "auto")
        self.fixtures = read_fixtures(fixtures, reading, ratings.matches)
        analysed = partial(Analysis, dashboard=self, by=reading.get("by"))
        self.forecasting = own = analysed(ratings if hide is None else ratings.hiding(hide))
        if own.table.is_empty():
            raise DataError("There is no match with an outcome. 'arpad check' shows how the columns were read.")
        self.matches, self.models = own.matches, [*dict.fromkeys([*catalogue.presets(), own.model.label])]
        self._preset = cache(lambda name: analysed(rated(ratings, name, None, {}, name).hiding(own.basis.hidden)))
        self.ranking = self.under("classic") if model is None and not isinstance(results, Ratings) else own
        self.ranking.is_browsed = True

    def under(self, name: str) -> Analysis:
        """A name from a request is only ever looked up, so it cannot be a path."""
        if name not in self.models:
            raise ArpadError.invalid("model", name, f"one of {', '.join(self.models)}")
        return self.forecasting if name == self.forecasting.model.label else self._preset(name)

    @cached_property
    def usable_models(self) -> list[str]:
        """The names of the models that can rate these results. Not all can rate races, or sides of several."""
        own = self.forecasting.model
        models = {name: own if name == own.label else catalogue.model(name) for name in self.models}
        return [name for name, model in models.items() if not isinstance(or_why_not(remarks, self.matches, model), str)]

    @cached_property
    def has_two_sides(self) -> bool:
        """Whether any result is a match between two sides, and not a race."""
        return not without_races(self.matches.played).is_empty()

    @cached_property
    def has_singles(self) -> bool:
        """Whether any result has one competitor on each side, as a crosstable and a season need."""
        return not singles(self.matches.played).is_empty()

    @cached_property
    def slips(self) -> list[dict[str, Any]] | None:
        """The rows that look wrong and bear on the ratings, the latest first. None if there are too many to check."""
        if len(self.matches) > CHECKED_MATCHES:
            return None
        files = {file.name: file for file in self.matches.account.files}
        bears = pl.col("used") & (pl.col("kind") != "stray odds") | (pl.col("kind") == "bad")
        return [
            row | {"place": f"{short_name(row['file'])}, " * (len(files) > 1) + f"{unit} {row['line']}"}
            for row in check(self.matches).filter(bears, pl.col("file").is_in(list(files))).reverse().to_dicts()
            if (unit := files[row["file"]].counted_in)
        ]


def short_name(file: str) -> str:
    """A file's name without its folders, which a page that is shared should not give away."""
    return file.replace("\\", "/").rpartition("/")[2]
