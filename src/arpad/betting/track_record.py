"""The played matches as a bettor met them: forecast on the morning of their day, by fits to earlier days."""

from dataclasses import dataclass
from functools import cache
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
from arpad.errors import option
from arpad.evaluation.leaks import Audit, Suspects, plain_forecasts, suspects_of
from arpad.evaluation.walk import walk_forward
from arpad.matches.listing import last_played
from arpad.matches.table import Matches
from arpad.models.model import Model
from arpad.models.scorelines.distribution import Scorelines

WARM_UP = 30
"""The first matches, which are never bet on. It is a count and not a share, so that later ones change no stake."""
LEAK = "the model's record is probably a leak"


@dataclass(frozen=True)
class TrackRecord:
    first: int
    """The first match that is forecast. Every row is counted from it."""
    day_starts: Array
    markets: Markets
    scorelines: Scorelines
    weighting: Weighting
    caveat: str
    """What the audit cannot rule out, if the model has any input through which a result could leak."""
    leak: str
    """The evidence for a leak, if there is any. Then no match is bet on."""


def track_record(
    model: Model, matches: Matches, boards: pl.DataFrame, closing: pl.DataFrame, policy: Policy, initial: Any
) -> TrackRecord | None:
    """Replay the past prices in `boards`, and audit the model against them. It is None if none follows the warm-up."""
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

    def in_turn(forecasts: pl.DataFrame) -> Scorelines:
        return Scorelines.in_turn(forecasts, played, np.arange(first, len(played)), known)

    scorelines, offers = together(
        lambda: in_turn(walk_forward(model, matches, first, initial, by_day=True)),
        lambda: Offers.among(boards, Draws.before(played, known, rows, matches.sport), previous, policy),
        len(rows),
    )
    found, suspects = markets(offers, scorelines, policy).of_races(rows), suspects_of(model, played, initial)
    offered = found.about["market"].unique(maintain_order=True)
    trials = {name: Trial.of(found, name, rows, closing, matches.sport) for name in offered}
    plain = cache(lambda: markets(offers, in_turn(plain_forecasts(matches, first)), policy).model)

    def finding(market: str, trial: Trial) -> str:
        tried, is_close = trial.boards, ~np.isnan(trial.close[:, 0])
        price = np.where(is_close[:, None], trial.close, tried.sharp)
        audit = Audit(market, rows[tried.row], tried.model, price, is_close, trial.won, tried.odds)
        return audit.finding(suspects, lambda: plain()[trial.at])

    leak, caveat, named = "", "The model was not audited for leaks.", " or ".join(suspects)
    if not policy.ignore_leak:
        leak = _close_among(suspects, matches) or next(filter(None, map(finding, trials, trials.values())), "")
        leak += f" To bet all the same, give {option('ignore_leak', True)}." * bool(leak)
        caveat = f"Without closing prices, a leak through {named} could look the same." * bool(named)
        if named and closing.height:
            caveat = f"A leak through {named} could pass the audit if the closing prices are poor or went into it."
    starts, found = np.maximum(known - first, 0), found.objecting({LEAK: np.full(len(rows), bool(leak))})
    weighting = Weighting.fitted(trials, np.append(starts, len(rows)))
    return TrackRecord(first, starts, found, scorelines, weighting, caveat, leak)


def _close_among(suspects: Suspects, matches: Matches) -> str:
    """Return the evidence against a feature that is a closing price, which was not known when the offer was made."""
    for file in matches.account.files if list(matches.listing.books) != ["close"] else ():
        closing = {header for role, header in file.headers.items() if role.startswith("close_")}
        for name in (name for name, columns in suspects.items() if closing & set(map(file.headers.get, columns))):
            return f"This is probably a leak, as {name} is a closing price. Check that it is known when you bet."
    return ""
