"""The played matches as a bettor met them: forecast on the morning of their day, by fits to earlier days."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from arpad.betting.blend import Trial, Weighting
from arpad.betting.boards import BET, CHANCES, sharpest
from arpad.betting.draws import Draws
from arpad.betting.markets import Markets, Offers, markets
from arpad.betting.policy import Policy
from arpad.engine.state import Array
from arpad.engine.workers import together
from arpad.evaluation.leaks import is_too_good
from arpad.evaluation.walk import walk_forward
from arpad.matches.listing import last_played
from arpad.matches.table import Matches
from arpad.models.model import Model
from arpad.models.scorelines.distribution import Scorelines

WARM_UP = 30
"""A count, and not a share, so that later matches change no earlier stake."""
LEAK = "the model's record is too good to be true"


@dataclass(frozen=True)
class TrackRecord:
    first: int
    """The first match that is forecast. Every row is counted from it."""
    day_starts: Array
    markets: Markets
    scorelines: Scorelines
    weighting: Weighting
    has_leak: bool
    """Then no match of it is bet on."""


def track_record(
    model: Model, matches: Matches, boards: pl.DataFrame, closing: pl.DataFrame, policy: Policy, initial: Any
) -> TrackRecord | None:
    """The boards are on the played matches. None if no match after the warm-up has one."""
    day_starts, played = matches.rows_known(), matches.played
    priced = boards["row"].to_numpy()
    priced = priced[day_starts[priced] >= WARM_UP]
    if not len(priced):
        return None
    first = int(day_starts[priced.min()])
    rows, known = played[first:], day_starts[first:]
    boards = boards.with_columns(pl.col("row") - first).filter(pl.col("row") >= 0)
    closing = sharpest(closing.filter(~pl.col("is_assumed")), BET).select(pl.col("row") - first, *BET[1:], *CHANCES)
    previous = last_played(rows, played if boards["time"].count() else pl.DataFrame())
    scorelines, offers = together(
        lambda: Scorelines.in_turn(
            walk_forward(model, matches, first, initial, by_day=True), played, np.arange(first, len(played)), known
        ),
        lambda: Offers.among(boards, Draws.before(played, known, rows, matches.sport), previous, policy),
        len(rows),
    )
    found = markets(offers, scorelines, policy).of_races(rows)
    trials = {name: Trial.of(found, name, rows, closing, matches.sport) for name in found.about["market"].unique()}
    starts, has_leak = np.maximum(known - first, 0), any(map(_is_too_good, trials.values()))
    weighting = Weighting.fitted(trials, np.append(starts, len(rows)))
    return TrackRecord(
        first, starts, found.objecting({LEAK: np.full(len(rows), has_leak)}), scorelines, weighting, has_leak
    )


def _is_too_good(trial: Trial) -> bool:
    settled = trial.won.sum(axis=1) == 1
    return is_too_good(trial.boards.model[settled], trial.boards.sharp[settled], trial.won[settled])
