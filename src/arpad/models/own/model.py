"""A model with no parameters and no ratings."""

from dataclasses import dataclass

import numpy as np

from arpad.engine.state import Array, State
from arpad.models import field
from arpad.models.fitting.learner import Shape
from arpad.models.model import Model
from arpad.models.own.rule import Factors, Forecast, OwnRule


@dataclass(frozen=True, kw_only=True, repr=False)
class Own(Model):
    """The file's own `p_home`, `p_draw` and `p_away`, to be scored and staked on like any model's."""

    kind = "own"
    shape = Shape(Forecast._fields, Factors._fields, field.WIDTH, 1)
    given = ("p_home", "p_draw", "p_away")

    def rule(self, **varied: Array) -> OwnRule:
        return OwnRule()

    def uses(self, fact: str) -> bool:
        return fact == "teams"

    def volatility(self, state: State, codes: Array) -> tuple[Array, Array]:
        return np.zeros(len(codes)), np.zeros(len(codes))

    def why_k(self, rating: float, games: int) -> str:
        return "it has no ratings"
