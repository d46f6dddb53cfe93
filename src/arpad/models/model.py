"""A model is its parameters, and `fit`."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from arpad.engine.state import State
from arpad.models.fitting.learner import Learner

if TYPE_CHECKING:
    from arpad.models.fitting.fit import Fit


class Model(Learner):
    explanation: ClassVar[str] = (
        "Change = K x weight x margin x surprise, where the surprise is the score minus the expected score."
    )
    race_explanation: ClassVar[str] = (
        "In a race, change = K x weight x surprise. The surprise is 1 less the chances of taking "
        "that place and each one above it."
    )
    constant_k: ClassVar[dict[str, Any]] = {}
    """The parameters under which K is the same in every match."""
    points_for_win: float | None = None
    """In a league, if the model is made for one sport."""

    def fit(self, matches: Any, initial: Any = None) -> "Fit":
        """What answers `table` and `forecast` after some matches. `arpad.rate` adds history, `record` and saving."""
        from arpad.models.fitting.fit import fit  # Polars is slow to import, and the calculator does without it.

        return fit(self, matches, initial)

    def with_constant_k(self, k: float | None) -> Self:
        return self if k is None else replace(self.changed(k=k), **self.constant_k)

    def unknown(self, competitions: Sequence[str | None]) -> list[str]:
        """Those that the model has no weight for."""
        return []

    def findings(self, state: State, names: Any, terms: Mapping[str, int]) -> list[str]:
        """What a reader of the leaderboard has to know. `terms` numbers the features."""
        return []

    @abstractmethod
    def why_k(self, rating: float, games: int) -> str:
        """In words, where a competitor's K comes from."""
