"""FIDE's rating list as a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from arpad.engine.state import UNDATED, Array, State
from arpad.errors import ModelError, option
from arpad.matches import time_controls
from arpad.matches.uses import Uses
from arpad.models.fide import rule as fide_rule
from arpad.models.fitting.abilities import Classifier, Periodic, Rated
from arpad.models.fitting.learner import Shape
from arpad.models.formulas import LN_10
from arpad.models.model import Model
from arpad.models.parameters import parameter

LISTS = ("standard", "rapid", "blitz")
HIGHEST = 5000


@dataclass(frozen=True, kw_only=True, repr=False)
class Fide(Model, Rated, Periodic, Classifier):
    """FIDE's regulations of March 2024, as amended in October 2025."""

    kind = "fide"
    shape = Shape(fide_rule.SHARED_WIDTH, fide_rule.WIDTH, fide_rule.Extras._fields, fide_rule.Factors._fields)
    points_for_win = 1
    classified_by = ("context", "time_control")

    rating_list: str | None = parameter(None, "The list to rate; by default, the games' own", choices=LISTS)
    k: float | None = parameter(None, "One K for everyone, in place of the regulations'", 1, 700)
    unrated: float = parameter(1500.0, "What a forecast takes an unrated player to be worth")
    draw_rate: float = parameter(0.3, "The share of draws expected before any game is seen", 0, 0.95)

    def rule(self) -> fide_rule.FideRule:
        return fide_rule.FideRule(self.k or 0.0, self.unrated, self.draw_rate)

    def classify(self, *, context: str | None = None, time_control: str | None = None, **_: Any) -> tuple[float, int]:
        """A game of another list does not count, nor does one that is too quick for any."""
        own = list_of(context) or self.rating_list or "standard"
        control = time_controls.time_control(time_control or context)
        counts = self.rating_list in (None, own)
        if _is_too_quick(time_control or context):
            return float(counts), fide_rule.TOO_QUICK
        if own != "standard":
            return float(counts), fide_rule.FAST
        if control is None or control.minutes >= 120:
            return float(counts), fide_rule.STANDARD
        return float(counts), fide_rule.UNDER_90_MINUTES if control.minutes < 90 else fide_rule.UNDER_120_MINUTES

    def remarks(self, found: Mapping[str, Sequence[Any]]) -> list[str]:
        lists = sorted(set(filter(None, map(list_of, found["context"]))))
        quick = ["Games too quick for any list do not count."] * any(map(_is_too_quick, chain(*found.values())))
        if self.rating_list is not None:
            others = [f"The {each} games do not count." for each in lists if each != self.rating_list]
            return [f"This is the {self.rating_list} list.", *others, *quick]
        if len(lists) > 1:
            raise ModelError(
                f"These are {' and '.join(lists)} games, and FIDE rates them apart. "
                f"Choose with {option('parameters', {'rating_list': lists[0]})}, "
                f"or for one event with {option('rating_list', lists[0])}.",
                option="rating_list",
            )
        return [f"This is the {lists[0]} list, as the games say." if lists else "The standard list is assumed.", *quick]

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

    @property
    def uses(self) -> Uses:
        return Uses(games=self.k is None, rating_tags=True, date=True)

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
    named = {"classical": "standard", "bullet": "blitz"}.get(said, said)
    return named if named in LISTS else time_controls.speed_of(said)


def _is_too_quick(text: str | None) -> bool:
    """Blitz needs over 3 minutes, and a standard game's first period at least 30 moves."""
    control = time_controls.time_control(text)
    if control is None:
        return (text or "").casefold() == "bullet"
    return control.minutes <= 3 or (control.minutes >= 60 and control.first_moves < 30)
