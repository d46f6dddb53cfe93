"""A model with no parameters and no ratings."""

from dataclasses import dataclass

from arpad.matches.uses import Uses
from arpad.models import field
from arpad.models.fitting.learner import Shape
from arpad.models.model import Model
from arpad.models.own.rule import OwnRule


@dataclass(frozen=True, kw_only=True, repr=False)
class Own(Model):
    """The file's own `p_home`, `p_draw` and `p_away`, to be scored and staked on like any model's."""

    kind = "own"
    shape = Shape(field.WIDTH, 1)
    uses = Uses(teams=True, chances=True)

    def rule(self) -> OwnRule:
        return OwnRule()
