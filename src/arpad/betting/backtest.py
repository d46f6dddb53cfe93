"""`arpad.backtest`: what `bet` would have done, day by day."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from arpad.betting import decision
from arpad.betting.kelly import after_commission
from arpad.betting.markets import OFFERS
from arpad.betting.policy import Policy, check_bankroll
from arpad.betting.track_record import TrackRecord, track_record
from arpad.engine.state import Array
from arpad.errors import DataError, counted, option
from arpad.evaluation import leaks, periods
from arpad.evaluation.scores import FEWEST_FOR_INTERVAL, block_interval
from arpad.matches.quotes import column, market_chances, quotes
from arpad.matches.table import Matches
from arpad.models.catalogue import ModelLike
from arpad.models.model import Model
from arpad.progress import track
from arpad.ratings.inputs import inputs
from arpad.reading.project import STAKING, takes_project
from arpad.tables import Column, Tabular, View, upright

_LEDGER = ("date", "home", "away", "outcome", "odds", "stake", "profit", "bankroll")
_SUMMARY = [
    Column("Bets", "bets", ",d"),
    Column("Turnover", "turnover", ",.2f"),
    Column("Profit", "profit", "+,.2f"),
    Column("Return on turnover", "roi", "+.1%"),
    Column("Final bankroll", "final_bankroll", ",.2f"),
    Column("Lowest bankroll", "lowest_bankroll", ",.2f"),
    Column("Largest drawdown", "max_drawdown", ".1%"),
    Column("Closing-line value", "clv", "+.1%"),
    Column("The same, de-vigged", "clv_fair", "+.1%"),
    Column("Points better than the close", "clv_points", "+.2f"),
    Column("Return at flat stakes", "flat_roi", "+.1%"),
]


@dataclass(frozen=True, repr=False)
class Backtest(Tabular):
    model: Model
    matches: Matches
    start: int
    """The first row that could be bet on."""
    bankroll: float
    policy: Policy
    _record: TrackRecord

    def view(self) -> View:
        since = f" from {self.first_date}" if self.first_date else ""
        caption = f"Model: {self.model.label}, on {self.summary['matches']:,} matches{since}."
        rows, columns = upright({name: test.summary for name, test in self.compared().items()}, _SUMMARY)
        return View(f"{caption} {self.policy.explained(self.weights, self.ledger)}", rows, columns, self.verdict())

    @cached_property
    def ledger(self) -> pl.DataFrame:
        """Each bet, with its `stake`, its `profit`, and the `bankroll` at the end of its day."""
        record, policy, rows = self._record, self.policy, self.matches.played[self._record.first :]
        appraisals = [decision.appraise(*each, policy) for each in zip(record.markets, record.weightings, strict=True)]
        valued = decision.rows_with_value(appraisals)
        valued = valued[valued >= self.start - record.first]
        days = np.split(valued, np.flatnonzero(np.diff(record.day_starts[valued])) + 1) if len(valued) else []
        bets = decision.stakes_by_day(appraisals, track(days, "Staking", len(days)), policy)
        named = self.matches.named(rows).with_columns(date=pl.coalesce("^date$", pl.lit(None, pl.Date)))
        table = decision.described(bets, appraisals, rows, named)
        day, row, which, pick, fraction = (each.to_numpy() for each in bets)
        won = np.array([market.won for market in record.markets])[which, row, pick]
        returned = np.array([market.returned for market in record.markets])[which, row]
        gain = won * after_commission(table["odds"].to_numpy(), table["commission"].to_numpy()) + returned - 1
        stakes, bankrolls = _compounded(
            self.bankroll, fraction, gain, day, np.searchsorted(np.maximum.accumulate(row), record.day_starts[row])
        )
        is_spread = pl.col("market") == "spread"
        line_moved = (column(rows, "spread") - column(rows, "close_spread"))[row] * (1 - pick)
        close, fair = quotes(rows, "close")[row, pick], market_chances(rows, ("close",), policy.devig)[row, pick]
        table = table.with_columns(
            stake=stakes,
            profit=stakes * gain,
            bankroll=bankrolls,
            clv=pl.when(~is_spread).then(pl.col("odds") / close - 1),
            clv_fair=pl.when(~is_spread).then(pl.col("odds") * fair - 1),
            clv_points=pl.when(is_spread).then(pl.Series(line_moved)),
        )
        return table.select(*_LEDGER, pl.exclude(_LEDGER)).fill_nan(None)

    @cached_property
    def model_alone(self) -> "Backtest":
        """The same test, trusting the model and ignoring the market."""
        alone = replace(self.policy, trust_model=True, weight=None)
        return self if self.policy.fixed_weight == 1 else replace(self, policy=alone)

    def compared(self) -> dict[str, "Backtest"]:
        return {"These stakes": self, "Model alone": self.model_alone}

    def table(self) -> pl.DataFrame:
        """One row. `flat_` figures are for one unit on each of the same bets."""
        alone = self.model_alone.summary
        beside = {f"model_alone_{name}": alone[name] for name in ("bets", "roi", "final_bankroll", "lowest_bankroll")}
        return pl.DataFrame([self.summary | beside]).cast({pl.Null: pl.Float64}).fill_nan(None)

    def path(self) -> pl.DataFrame:
        """The `bankroll` and its `drawdown` at the start, after each day's bets, and at the end.

        The first column is the `date` or, without dates, the number of the `bet`.
        """
        values = np.concatenate([[self.bankroll], self.ledger["bankroll"]])
        values = np.append(values, values[-1])
        when = pl.Series("bet", [*range(len(values) - 1), len(values) - 2])
        if self.first_date:
            when = pl.Series("date", [self.first_date, *self.ledger["date"], self.matches.last_date])
        columns = {"bankroll": values, "drawdown": 1 - values / np.maximum.accumulate(values)}
        return when.to_frame().with_columns(**columns).unique([when.name, "bankroll"], maintain_order=True)

    @cached_property
    def summary(self) -> dict[str, Any]:
        ledger = self.ledger
        stakes, profits = ledger["stake"].to_numpy(), ledger["profit"].to_numpy()
        path = self.path()
        low, high = block_interval(profits, stakes) if len(ledger) >= FEWEST_FOR_INTERVAL else (None, None)
        return {
            "bets": len(ledger),
            "turnover": stakes.sum(),
            "profit": profits.sum(),
            "roi": profits.sum() / stakes.sum() if len(ledger) else None,
            "final_bankroll": path["bankroll"][-1],
            "max_drawdown": path["drawdown"].max(),
            **{name: ledger[name].mean() for name in ("clv", "clv_fair", "clv_points")},
            "roi_low": low,
            "roi_high": high,
            "lowest_bankroll": path["bankroll"].min(),
            "flat_profit": (profits / stakes).sum(),
            "flat_roi": (profits / stakes).mean() if len(ledger) else None,
            "matches": len(self.matches) - self.start,
        }

    @property
    def weights(self) -> dict[str, tuple[float, int]]:
        """For each market, the weight that the model ended with, and the number of priced matches behind it."""
        both = zip(self._record.markets, self._record.weightings, strict=True)
        return {market.name: weighting.summary(self.policy) for market, weighting in both}

    @property
    def first_date(self) -> dt.date | None:
        return self.matches.played["date"][self.start] if self.matches.has("date") else None

    def verdict(self) -> str:
        """Whether the result could be luck."""
        bets, low, high = (self.summary[name] for name in ("bets", "roi_low", "roi_high"))
        if self._record.has_leak:
            return f"Nothing was staked. The model {leaks.WARNING}"
        if not bets:
            return "No bet had enough of an edge, so nothing was staked."
        if low is None:
            return f"With only {counted(bets, 'bet')}, the result could easily be luck."
        kind = "profit" if self.summary["profit"] > 0 else "loss"
        could = "could well be luck" if low <= 0 <= high else "is unlikely to be luck alone"
        return f"This {kind} {could}: the return on turnover is from {low:+.1%} to {high:+.1%}, with 95% confidence."


def _compounded(bankroll: float, shares: Array, gains: Array, days: Array, settled: Array) -> tuple[Array, Array]:
    """Each bet's stake, and the bankroll after its day. `settled` counts the bets decided when it is made."""
    stakes, money = np.zeros(len(shares)), np.full(len(shares) + 1, float(bankroll))
    starts, stops = np.searchsorted(days, days), np.searchsorted(days, days, "right")
    for start in np.unique(starts):
        today, free = slice(start, stops[start]), money[settled[start]] - stakes[settled[start] : start].sum()
        stakes[today] = shares[today] * free
        money[start + 1 : stops[start] + 1] = money[start] + np.cumsum(stakes[today] * gains[today])
    return stakes, money[stops]


@takes_project(*STAKING)
def backtest(
    results: Any,
    model: ModelLike | None = None,
    *,
    test_from: periods.TestFrom = None,
    bankroll: float = 1000.0,
    policy: Policy | None = None,
    initial: Any = None,
    **options: Any,
) -> Backtest:
    """Bet through the results, from `test_from` or the first price. A stake uses nothing from its own date or later.

    The model is by default `auto`. `options` are the fields of `Policy`, and what `read` takes.
    """
    check_bankroll(bankroll)
    policy = (policy or Policy()).taking(options)
    matches, chosen, initial = inputs(results, model, initial, options, "auto")
    if not any(map(matches.has, OFFERS)):
        closing = matches.has("close_home") or matches.has("close_spread")
        hint = f"To bet at the close, use {option('book', 'close')}." if closing else "They need odds or spreads."
        raise DataError(f"The results have no prices on offer. {hint}")
    start = periods.first_scored(matches, test_from, 0.0, [chosen])
    record = track_record(chosen, matches, matches.played, policy, initial)
    if record is None or start == len(matches):
        raise DataError("No priced match is left to bet on, after those that the model has to learn from.")
    return Backtest(chosen, matches, max(start, record.first), bankroll, policy, record)
