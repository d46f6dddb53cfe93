"""What a level score means in the matches that are to be priced: by the sport, or else by the earlier results."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl

from arpad.betting.settlement import DRAW_NO_BET, NORMAL_TIME, OVERTIME, hides_overtime
from arpad.engine.state import Array
from arpad.matches.quotes import column
from arpad.matches.sports import Sport

COMMON = 0.02
"""With no sport, a two-way price is not bet on if more matches than this are drawn, since a draw might lose."""


class Draws(NamedTuple):
    """How draws bear on the bets in some matches. Each array has an entry for every match."""

    sport: Sport | None
    final: Array
    broken: Array
    """The shares of earlier matches that ended level, and that were won in overtime."""
    are_hidden: Array
    """Whether the match has a result that would not show if normal time had ended level."""

    @classmethod
    def before(cls, played: pl.DataFrame, counts: Array, rows: pl.DataFrame, sport: Sport | None) -> Self:
        """Describe some `rows`. `counts` says how many of the `played` matches come before each."""
        is_level = (column(played, "result") == 0.5) & np.isnan(column(played, "field"))  # A dead heat is no draw.
        went_on = (column(played, "overtime") == 1) | (column(played, "home_score") == column(played, "away_score"))
        totals = (np.concatenate([[0], np.cumsum(each)]) for each in (is_level, went_on & ~is_level))
        final, broken = (each[counts] / np.maximum(counts, 1) for each in totals)
        return cls(sport, final, broken, hides_overtime(rows, sport) & ~np.isnan(column(rows, "result")))

    @property
    def are_usual(self) -> Array:
        """Whether a draw is an outcome of its own, so that a price on the result should be three-way."""
        return self.final > COMMON if self.sport is None else np.full(len(self.final), self.sport.terms == NORMAL_TIME)

    @property
    def are_played_off(self) -> Array:
        """Whether the model's chance of a draw leaves out most of the matches that are level after normal time."""
        return (self.broken > COMMON) | ~self.are_usual

    def terms(self, draw_no_bet: bool) -> pl.Expr:
        """Return each board's terms. They are null where they depend on a sport that is not known."""
        usual = None if self.sport is None else self.sport.terms
        two_way = DRAW_NO_BET if usual == NORMAL_TIME or (draw_no_bet and usual != OVERTIME) else OVERTIME
        on_result = pl.when("is_two_way").then(pl.lit(two_way)).otherwise(pl.lit(NORMAL_TIME))
        return pl.when(market="result").then(on_result).otherwise(pl.lit(usual, pl.String)).alias("terms")
