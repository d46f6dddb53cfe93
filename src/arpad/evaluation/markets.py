"""A market other than the result, set out as the scores take it: a first outcome, no draw, and a second outcome."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import DataError, option
from arpad.evaluation.baselines import running_share
from arpad.evaluation.regression import logistic, logit
from arpad.matches.markets import MARKETS, WITH_LINE
from arpad.matches.quotes import TOTAL_PRICES, column, two_way_log_odds
from arpad.matches.table import Matches
from arpad.models.fitting.classes import CHANCES
from arpad.models.scorelines.distribution import Scorelines
from arpad.ratings.markets import needs_scores

LOG_ODDS_PER_DEVIATION = 1.65
"""Near an even match, a logistic curve is a normal one at this scale."""


@dataclass(frozen=True)
class Market:
    """For an exact score, the first outcome is the score that came about."""

    name: str
    line: float | None
    matches: Matches
    start: int

    @cached_property
    def results(self) -> Array:
        """Of the matches from `start` on: 1 for the first outcome, 0 for the second, and NaN for a push."""
        return self._all_results[self.start :]

    def chances(self, scorelines: Scorelines) -> Array:
        if self.name == "score":
            return _two_way(scorelines.chance_of(*(each[self.start :] for each in self._scores)))
        first, _, second = scorelines.chances(self.name, self._lines[self.start :]).T
        return _two_way(first / np.maximum(first + second, 1e-300))

    def baselines(self, of_result: dict[str, Array], model: Scorelines) -> dict[str, Array]:
        """The market's own price where it has one at this line, or else what its other prices imply."""
        results = self._all_results
        base = _two_way(running_share(results == 1, ~np.isnan(results), 0.5))[self.start :]
        if self.name == "score":
            base = self.chances(self._implied(model, of_result["base rates"], None))
        line, log_odds = self._quoted
        market = _two_way(np.where(line == self._lines, logistic(log_odds), np.nan))[self.start :]
        total = column(self.matches.played, "market_total")[self.start :]
        if "market" in of_result and np.isnan(market).any() and (self.name == "handicap" or not np.isnan(total).all()):
            implied = self.chances(self._implied(model, of_result["market"], total))
            is_implied = np.isnan(market[:, 0]) & (~np.isnan(total) | (self.name == "handicap"))
            market[is_implied] = implied[is_implied]
        return {"base rates": base} | ({} if np.isnan(market).all() else {"market": market})

    def _implied(self, model: Scorelines, chances: Array, total: Array | None) -> Scorelines:
        """Of the model it keeps only the variances. Without a `total`, it keeps not even those."""
        deviation = column(model.forecasts, "margin_deviation")
        margin = deviation * logit(chances[:, 0] + chances[:, 1] / 2) / LOG_ODDS_PER_DEVIATION
        forecasts = model.forecasts.select("best_of", *["^.*_deviation$"] * (total is not None))
        forecasts = forecasts.with_columns(**dict(zip(CHANCES, chances.T, strict=True)), expected_margin=margin)
        return replace(model, forecasts=forecasts.with_columns(expected_total=np.nan if total is None else total))

    @cached_property
    def _scores(self) -> tuple[Array, Array]:
        if not self.matches.has("home_score"):
            raise needs_scores(option("market", self.name))
        return column(self.matches.played, "home_score"), column(self.matches.played, "away_score")

    @cached_property
    def _quoted(self) -> tuple[Array, Array]:
        """The last line of each match, and the log odds on it. A line without prices is taken for even."""
        rows = self.matches.played
        if self.name == "total":
            line, log_odds = column(rows, "close_total", "total_line"), two_way_log_odds(rows, *TOTAL_PRICES)
            return line, np.where(np.isnan(column(rows, "market_total")), np.nan, np.nan_to_num(log_odds))
        if self.name != "handicap":
            return np.full(len(rows), np.nan), np.full(len(rows), np.nan)
        is_offer = np.isnan(column(rows, "market_spread", "close_spread"))
        last, offered = (
            two_way_log_odds(rows, (f"{each}_home", f"{each}_away")) for each in ("market_spread", "spread_odds")
        )
        return column(rows, "market_spread", "close_spread", "spread"), np.nan_to_num(np.where(is_offer, offered, last))

    @cached_property
    def _lines(self) -> Array:
        if self.line is not None or self.name not in WITH_LINE:
            return np.full(len(self.matches), self.line or 0.0)
        if np.isnan(lines := self._quoted[0])[self.start :].all():
            raise DataError(f"These results have no {self.name} lines. Give one with {option('line')}.", option="line")
        return lines

    @cached_property
    def _all_results(self) -> Array:
        is_known = ~np.isnan(sum(self._scores) + self._lines)
        if self.name == "score":
            return np.where(is_known, 1.0, np.nan)
        market = MARKETS[self.name]
        won, lost = market.shares(market.outcomes[0], np.nan_to_num(self._lines), *self._scores)
        # Where half a stake is returned the match counts half, which is to count every other one.
        is_counted = (won + lost == 1) | ((won + lost > 0) & (np.arange(len(won)) % 2 == 0))
        return np.where(is_known & is_counted, won > 0, np.nan)


def _two_way(first: Array) -> Array:
    return np.column_stack([first, 0 * first, 1 - first])


def scorelines_of(forecasts: pl.DataFrame, matches: Matches, start: int) -> Scorelines:
    return Scorelines.in_turn(forecasts, matches.played, np.arange(start, len(matches)))
