"""What the adaptive model has learned besides ratings, in units that people use."""

from collections.abc import Iterator, Mapping
from math import fsum, sqrt
from typing import Any

import numpy as np

from arpad.engine.state import Array, State
from arpad.models import field
from arpad.models.adaptive import features, items, pace
from arpad.models.adaptive.features import COUNT, ON_TOTAL, SQUARES, Features


def strengths(state: State, rating: Any) -> dict[str, Array]:
    """How many more than usual each side scores, and how many fewer it concedes, against an average one."""
    shared, careers = state.shared, state.careers
    if not shared[pace.COUNT] or not len(careers):
        return {}
    weights = np.minimum(careers["played"], 10) * np.exp((careers["day"] - careers["day"].max()) / 100)
    if not weights.any():
        return {}
    lead, paces = (each - fsum(each * weights) / fsum(weights) for each in (rating, state.own[:, items.PACE]))
    margin, total = field.margin_slope(shared, items.SCALE) * lead, pace.scoring(shared, 1.0) * paces
    return {"attack": (margin + total) / 2, "defence": (margin - total) / 2}


def effects(rule: Features, shared: Array, term: int, of_items: Mapping[str, int] | None) -> Iterator[tuple[Any, ...]]:
    """The item, the matches, and the effect and its deviation in rating points and then on the total."""
    slot, unit = features.slot_of(term), pace.unit_of(shared) if shared[pace.COUNT] else np.nan

    def item(at: int, deviation: float, times: float) -> tuple[float, float]:
        return shared[at] * times, sqrt(items.item_variance(deviation, shared[at + 1])) * abs(times)

    def per_unit(at: int) -> float:
        return sqrt(shared[at + COUNT] / shared[at + SQUARES]) if shared[at + SQUARES] else np.nan

    on_gap = item(slot, rule.feature_deviation, per_unit(slot))
    if of_items is None:
        on_total = item(slot + ON_TOTAL, features.TOTAL_DEVIATION, unit * per_unit(slot + ON_TOTAL))
        yield None, shared[slot + COUNT], *on_gap, *on_total
        return
    yield None, shared[slot + COUNT], *on_gap, np.nan, np.nan
    trust = features.FIRST_TRUST + shared[slot + features.TRUST]
    for name, at in zip(of_items, map(features.slot_of, of_items.values()), strict=True):
        on_total = item(at + features.PACE, features.ITEM_PACE_DEVIATION, unit)
        yield name, shared[at + features.MATCHES], *item(at, rule.item_deviation, trust), *on_total
