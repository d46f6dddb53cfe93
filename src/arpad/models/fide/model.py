"""FIDE's rating list as a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arpad.engine.state import UNDATED, Array, State
from arpad.errors import ModelError, option
from arpad.models.fide import rule as fide_rule
from arpad.models.fitting.learner import Shape
from arpad.models.formulas import LN_10
from arpad.models.model import Model
from arpad.models.parameters import parameter

LISTS = ("standard", "rapid", "blitz")
HIGHEST = 5000


@dataclass(frozen=True, kw_only=True, repr=False)
class Fide(Model):
    """FIDE's regulations of March 2024, as amended in October 2025."""

    kind = "fide"
    shape = Shape(fide_rule.Forecast._fields, fide_rule.Factors._fields, fide_rule.SHARED_WIDTH, fide_rule.WIDTH)
    points_for_win = 1
    classified_by = ("context",)

    rating_list: str | None = parameter(None, "The list to rate; by default, the games' own", choices=LISTS)
    k: float | None = parameter(None, "One K for everyone, in place of the regulations'", 1, 700)
    unrated: float = parameter(1500.0, "What a forecast takes an unrated player to be worth")
    draw_rate: float = parameter(0.3, "The share of draws expected before any game is seen", 0, 0.95)

    def rule(self, **varied: Array) -> fide_rule.FideRule:
        if varied:
            raise ModelError(f"FIDE's tables are fixed, so there is nothing to tune. Try {option('model', 'chess')}.")
        return fide_rule.FideRule(self.k or 0.0, self.unrated, self.draw_rate)

    def classify(self, *, context: str | None = None, **_: Any) -> tuple[float, int]:
        """A game of another list does not count."""
        own = list_of(context) or self.rating_list or "standard"
        return float(self.rating_list in (None, own)), fide_rule.STANDARD if own == "standard" else fide_rule.FAST

    def remarks(self, found: Mapping[str, Sequence[Any]]) -> list[str]:
        lists = sorted(set(filter(None, map(list_of, found["context"]))))
        if self.rating_list is not None:
            others = [each for each in lists if each != self.rating_list]
            return [f"This is the {self.rating_list} list."] + [f"The {each} games do not count." for each in others]
        if len(lists) > 1:
            raise ModelError(
                f"These are {' and '.join(lists)} games, and FIDE rates them apart. "
                f"Choose with {option('parameters', {'rating_list': lists[0]})}, "
                f"or for one event with {option('rating_list', lists[0])}.",
                option="rating_list",
            )
        return [f"This is the {lists[0]} list, by the time control." if lists else "The standard list is assumed."]

    def seed(self, state: State, codes: Sequence[int], given: Mapping[str, Array]) -> None:
        for name, slot in (("birth_year", fide_rule.BIRTH_YEAR), ("k", fide_rule.GIVEN_K), ("peak", fide_rule.PEAK)):
            if name in given:
                state.own[codes, slot] = np.nan_to_num(given[name])
        if "birth_year" in given and len(unknown := given["name"][given["birth_year"] < 0]):
            raise ModelError(f"{unknown[0]}: give the year of birth in full, such as 2010.")
        if (given["rating"] > HIGHEST).any():
            raise ModelError(f"{given['rating'].max():g} is no chess rating; the most is {HIGHEST:,}.")
        unrated = np.asarray(codes, int)[given["rating"] <= 0]
        state.careers["given"][unrated], state.careers["experience"][unrated] = np.nan, 0

    def listing_day(self, day: int) -> int:
        return 0 if day == UNDATED else int(fide_rule.year_and_next_month(day)[1])

    def details(self, state: State, contexts: Sequence[str]) -> dict[str, Array]:
        own = state.own
        peak = np.where(own[:, fide_rule.HAS_NUMBER] > 0, own[:, fide_rule.PEAK], np.nan)
        return {"peak": peak, "unrated": own[:, fide_rule.IS_RATED] == 0}

    def volatility(self, state: State, codes: Array) -> tuple[Array, Array]:
        return np.zeros(len(codes)), state.own[codes, fide_rule.K] * LN_10 / 400

    def uses(self, fact: str) -> bool:
        return fact in ("rating_tags", "date", "birth_year") or (fact == "games" and self.k is None)

    def why_k(self, rating: float, games: int) -> str:
        return "given" if self.k else why_k(rating, games, np.inf)

    def why_period_k(self, start: State, player: int, rating: float, year: int, k: float) -> str:
        """Where the `k` of a player's first period comes from."""
        own = start.own[player]
        given = self.k or own[fide_rule.GIVEN_K]
        terms = max(own[fide_rule.PEAK], rating), start.careers[player]["experience"], year - own[fide_rule.BIRTH_YEAR]
        is_cut = k < (given or fide_rule.k_for(*terms))
        return ("given" if given else why_k(*terms)) + ", cut to 700 / games" * bool(is_cut)


def why_k(peak: float, games: float, age: float) -> str:
    k = fide_rule.k_for(peak, games, age)
    if k == 40:
        return "fewer than 30 games" if games < 30 else "a junior who has not reached 2300"
    if k == 10:
        return "has reached 2400"
    return "a junior who has reached 2300" if age <= 18 else "30 games or more, and has not reached 2400"


def list_of(context: str | None) -> str | None:
    said = (context or "").casefold()
    return {"classical": "standard", "bullet": "blitz"}.get(said, said if said in LISTS else None)
