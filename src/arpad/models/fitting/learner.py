"""What a model that learns match by match tells the engine."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from arpad.engine.state import Array, Columns, Rule, State, blank_state
from arpad.errors import ModelError
from arpad.models.parameters import Parameters, Span

THIN, ESTABLISHED = 10, 100


class Shape(NamedTuple):
    """The numbers that a rule gives and keeps."""

    forecast: tuple[str, ...]
    """Those that start with `working` are not shown."""
    factors: tuple[str, ...]
    shared: int
    own: int
    per_context: int = 0
    per_term: int = 0
    """Shared numbers for each feature, and for each of its items."""
    version_1: tuple[int, int] | None = None
    """How many `own` and `shared` numbers the first saved states had, if fewer."""

    def width(self, contexts: int) -> int:
        return self.own + self.per_context * contexts

    def blank(self, competitors: int, contexts: int = 0, terms: int = 0) -> State:
        return blank_state(competitors, self.width(contexts), self.shared + self.per_term * terms)


class Learner(Parameters, ABC):
    classified_by: ClassVar[tuple[str, ...]] = ()
    """The columns that `classify` goes by."""
    given: ClassVar[tuple[str, ...]] = ()
    """Columns that the rule takes as a match's features. Such a model has no ratings of its own."""
    feature_limit: float = 1.0
    """A feature that explains more of what the ratings miss is taken for hindsight."""
    is_order_free: ClassVar[bool] = False
    """Its ratings come of `solve`, from all the matches at once. Its rule then forecasts, and moves no rating."""
    recency: ClassVar[float] = 0.0
    """In a search, the last match counts `e` to this power times as much as the first."""
    price_weight: ClassVar[float] = 0.0
    """In a search, what the squared distance from a match's last price counts beside log loss."""
    search_window: ClassVar[int] = sys.maxsize
    """A search scores no more than this many of the latest matches."""

    @abstractmethod
    def rule(self, **varied: Array) -> Rule:
        """`varied` parameters take one value per lane."""

    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @abstractmethod
    def uses(self, fact: str) -> bool:
        """Whether ratings depend on a field of a match, or on `scores`, `teams`, `races`, `games` or `rating_tags`.

        `stated_home` is an advantage that the model brings with it, and `top_ten` the ratings of the whole field. With
        `muted_scores`, no score can move a rating far. With `numbers`, the larger of two sides has an advantage.
        """

    @abstractmethod
    def volatility(self, state: State, codes: Array) -> tuple[Array, Array]:
        """In log odds: the deviation of these competitors' ratings, and how far a surprise moves them."""

    def refuse_if_unrated(self) -> None:
        """Raises `ModelError` if the model takes its chances from the results' own columns, and so has no ratings."""
        if self.given:
            raise ModelError(f"{self.label} has no ratings. It is for evaluate, bet and backtest.")

    def spans(self, columns: Columns) -> dict[str, Span]:
        """The parameters that these matches can inform."""
        return {}

    def suited_to(self, columns: Columns) -> Self:
        """Before a search: with whatever these matches settle outright."""
        return self

    def assumed(self, columns: Columns) -> dict[str, float]:
        """After a search: terms that help such matches, and would slow it by more than tuning them could gain."""
        return {}

    def details(self, state: State, contexts: Sequence[str]) -> dict[str, Array]:
        """The model's own columns on a leaderboard."""
        return {}

    def effects(self, state: State, term: int, of_items: Mapping[str, int] | None) -> Iterable[tuple[Any, ...]]:
        """A feature's rows in `Fit.effects`, without its name."""
        return ()

    @property
    def thin_below(self) -> int:
        """A rating that rests on fewer matches than this is marked."""
        return THIN

    @property
    def established(self) -> int:
        """The number of matches taken to stand behind a rating that is given without a count."""
        return max(ESTABLISHED, self.thin_below)

    def classify(self, **about: Any) -> tuple[float, int]:
        """The weight and the category of a match, from its `competition`, `stage` or `context`."""
        return 1.0, 0

    def remarks(self, found: Mapping[str, Sequence[Any]]) -> list[str]:
        """What has to be assumed, given the values found in each column of `classified_by`."""
        return []

    def seed(self, state: State, codes: Sequence[int], given: Mapping[str, Array]) -> None:
        """Takes what else a file of starting ratings says."""

    @property
    def fixed_ratings(self) -> dict[str, float]:
        return {}

    def solve(self, state: State, columns: Columns, clusters: Array | None, fixed: dict[int, float]) -> None:
        """Writes the ratings into `state`. The outcomes of matches in one cluster may go together."""

    def listing_day(self, day: int) -> int:
        """When the results up to a day show in the ratings."""
        return day

    def centred(self, state: State) -> Self:
        """After a search and a replay: the same forecasts, with ratings round their usual level."""
        return self
