"""The value bets among some fixtures, as sums of money: within a bankroll, and beside the bets that are open."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from arpad.betting import decision
from arpad.betting.boards import BET
from arpad.betting.policy import Policy, check_bankroll
from arpad.errors import counted
from arpad.matches.markets import MARKETS
from arpad.models.model import Model
from arpad.ratings.views import AWAY, DATE, HOME, side
from arpad.tables import TEAMMATES, Column, Row, Tabular, View

PLACED: dict[str, type[pl.DataType]] = {"row": pl.Int64, "first_row": pl.Int64, "day": pl.Int32, "market": pl.String}
PLACED |= {"line": pl.Float64, "outcome": pl.String, "stake": pl.Float64}
PLACED |= {"is_open": pl.Boolean, "is_decided": pl.Boolean}
"""The columns of the bets that a ledger already holds."""
RECORDED = "it is in the ledger already"
ARBITRAGES_SHOWN = 5


def selection(row: Row) -> str:
    """A bet in words, with a handicap as the side that is backed has it."""
    market, outcome, line = MARKETS.get(row["market"]), row["outcome"] or "", row["line"]
    if outcome in ("home", "away"):
        outcome, line = TEAMMATES.join(side(outcome)(row)), line and line * (1 if outcome == "home" else -1)
    return "lay " * (row.get("side") == "lay") + (market.worded(outcome, line) if market else outcome)


BET_ON, BOOK = Column("Bet", selection), Column("Book", lambda row: None if row["book"] == "the offer" else row["book"])
ODDS, EDGE, STAKE = Column("Odds", "odds", ".2f"), Column("Edge", "edge", "+.1%"), Column("Stake", "stake", ",.2f")
BETS = [
    *(DATE, HOME, AWAY, BET_ON, BOOK, ODDS),
    Column("Blend", "probability", ".1%"),
    *(EDGE, STAKE),
    Column("Model", "model_probability", ".1%", optional=True),
    Column("Market", "market_probability", ".1%", optional=True),
    Column("Fair odds", "fair_odds", ".2f", optional=True),
    Column("Sharp price", "sharp_book", optional=True),
]
MATCH = Column("Match", lambda row: " v ".join(filter(None, (HOME.cell(row), AWAY.cell(row)))))
BETS_IN_BRIEF = [
    replace(DATE, optional=True),
    MATCH,
    BET_ON,
    BOOK,
    ODDS,
    EDGE,
    STAKE,
    *BETS[-4:-2],
]
BEST_PRICES = [
    *(BET_ON, BOOK, ODDS),
    Column("Fair (blend)", "fair_odds", ".2f", optional=True),
    *(EDGE, STAKE),
    Column("Why not", "objection"),
]
PASSED = [DATE, HOME, AWAY, Column("Best edge", "best_edge", "+.1%"), Column("Why not", "reason")]


@dataclass(frozen=True, repr=False)
class Bets(Tabular):
    model: Model
    bankroll: float
    policy: Policy
    weights: dict[str, tuple[float, int]]
    """For each market, the model's weight and the number of earlier priced matches behind it."""
    leak: str
    """The evidence that the model's record is a leak, if there is any. Then nothing is staked."""
    _caveat: str
    fixtures: pl.DataFrame
    _prices: pl.DataFrame
    _wanted: pl.DataFrame
    """The bets as shares of a bankroll that has nothing staked."""
    _placed: pl.DataFrame
    """The ledger's bets, with the columns of `PLACED`. `is_decided` marks those that `settle` would now fill in."""
    recorded_in: str | None = None

    def with_bankroll(self, bankroll: float) -> "Bets":
        check_bankroll(bankroll)
        return replace(self, bankroll=bankroll)

    def table(self) -> pl.DataFrame:
        return decision.described(self._stakes, self.fixtures, "stake", "fraction")

    @cached_property
    def prices(self) -> pl.DataFrame:
        """The best price on each outcome, with its `stake` or any `objection`, and the `row` of its fixture."""
        key = [*BET, "outcome"]
        stakes = self._stakes.select(*key, "stake")
        prices = self._prices.join(stakes, on=key, how="left", nulls_equal=True, maintain_order="left")
        return decision.described(prices, self.fixtures, "stake", "objection", "row")

    def prices_on(self, fixture: int) -> pl.DataFrame:
        """Return the rows of `prices` for one fixture, by its row in `fixtures`.

        A price with an objection has no `edge`. An objection that is the whole fixture's reason is not repeated.
        """
        objection = pl.col("objection")
        return self.prices.filter(row=fixture).with_columns(
            edge=pl.when(objection.is_null()).then("edge"),
            objection=pl.when(objection.ne_missing(pl.lit(self.reasons[fixture]))).then(objection),
        )

    @property
    def at_stake(self) -> float:
        """In the ledger's open bets."""
        return float(self._placed.filter("is_open")["stake"].sum())

    @cached_property
    def _stakes(self) -> pl.DataFrame:
        """All are placed now, so a later day has only what the open bets and the earlier days leave."""
        key, held = ["row", "market", "line", "outcome"], self._placed.filter("is_open")
        free, days = max(self.bankroll - self.at_stake, 0.0), []
        wanted = self._wanted.join(
            self._placed.select(key).unique().with_columns(is_old=True),
            on=key,
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        for within in ("first_row", "day"):
            totals = held.group_by(within).agg(pl.sum("stake").alias(f"held_{within}"))
            wanted = wanted.join(totals, on=within, how="left", maintain_order="left")
        for bets in wanted.with_columns(pl.col("^held_.*$").fill_null(0)).partition_by("day"):
            # What is open on a match is taken from all that it would get, and not only from its cap.
            room = pl.col("fraction").sum().over("first_row") * free - pl.col("held_first_row")
            bets = bets.with_columns(stake=pl.col("fraction") * free, room=room).filter(pl.col("is_old").is_null())
            bets = decision.capped(bets, "stake", "first_row", pl.col("room"))
            bets = decision.capped(bets, "stake", "day", self.policy.day_cap * self.bankroll - pl.col("held_day"))
            days.append(bets.with_columns(stake=self.policy.rounded(bets["stake"].to_numpy())))
            free -= float(days[-1]["stake"].sum())
        return (
            pl.concat(days).filter(pl.col("stake") > 1e-9 * self.bankroll) if days else wanted.with_columns(stake=0.0)
        )

    @cached_property
    def reasons(self) -> pl.Series:
        """For each fixture, why it has no bet; null if it has one."""

        def among(rows: pl.DataFrame) -> pl.Expr:
            return pl.col("row").is_in(rows["row"].drop_nulls().implode())

        sound = self._prices.filter(pl.col("objection").is_null())
        first = self._prices.unique("row", keep="first").select("row", "objection")
        rows = pl.select(row=pl.int_range(len(self.fixtures))).join(first, on="row", how="left", maintain_order="left")
        reason = (
            pl.when(among(self._stakes)).then(None)
            .when(among(self._placed)).then(pl.lit(RECORDED))
            .when(among(sound.filter(pl.col("edge") > self.policy.min_edge))).then(pl.lit("the limits leave no stake"))
            .when(among(sound)).then(pl.lit("no edge above the minimum"))
            .otherwise(pl.col("objection").fill_null("no price"))
        )  # fmt: skip
        return rows.select(reason=reason).to_series()

    @cached_property
    def passed(self) -> pl.DataFrame:
        """Each fixture without a bet, the `reason`, and the `best_edge` of the prices that the reason is about."""
        edges, is_sound = np.full(len(self.fixtures), np.nan), pl.col("objection").is_null()
        prices = self._prices.filter(is_sound | ~is_sound.any().over("row"))
        np.fmax.at(edges, prices["row"].to_numpy(), prices["edge"].to_numpy())
        passed = self.fixtures.select("date", r"^(home|away)(_\d+)?$", self.reasons, best_edge=edges)
        return passed.fill_nan(None).drop_nulls("reason")

    @cached_property
    def arbitrages(self) -> pl.DataFrame:
        """The legs of each market whose best prices win whatever happens: each one's `share`, and the `gain`."""
        legs = self._prices.filter(pl.col("is_real"), pl.col("market") != "score")
        cost, ways = (1 / pl.col("net_odds")).sum().over(BET), 2 + (pl.col("market") == "result") - pl.col("is_two_way")
        legs = legs.with_columns(share=1 / pl.col("net_odds") / cost, gain=1 / cost - 1)
        legs = legs.filter(pl.len().over(BET) == ways, pl.col("gain") > 1e-9, pl.col("book").n_unique().over(BET) > 1)
        return decision.described(legs, self.fixtures, "share", "gain", "row")

    def arbitrage_notes(self) -> list[str]:
        notes = []
        for legs in self.arbitrages.partition_by("row", "market", "line"):
            rows = legs.to_dicts()
            parts = ", ".join(
                f"{each['share']:.1%} on {selection(each)} at {each['odds']:.4g} ({each['book']})" for each in rows
            )
            match = " v ".join(TEAMMATES.join(side(each)(rows[0])) for each in ("home", "away"))
            notes.append(f"Arbitrage in {match}: {parts} gains {rows[0]['gain']:.2%}, if every price can still be had.")
        return notes

    def totals(self) -> str:
        count, total = counted(self._stakes.height, "bet"), self._stakes["stake"].sum()
        held = f", of which {self.at_stake:,.2f} was in open bets" * bool(self.at_stake)
        due = self._placed["is_decided"].sum()
        decided = f" The results have decided {due:,} of the ledger's bets, so give the bankroll as it is after that."
        recorded = f" Recorded in {self.recorded_in}." * bool(self.recorded_in and self._stakes.height)
        warning = f" {self.leak or self._caveat * bool(self._stakes.height)}".rstrip()
        return f"{count}, staking {total:,.2f} of {self.bankroll:,.2f}{held}.{decided * bool(due)}{recorded}{warning}"

    def caption(self) -> str:
        least = f"A bet needs an edge above the minimum of {100 * self.policy.min_edge:g}%."
        return f"Model: {self.model.label}. {self.policy.explained(self.weights, self._stakes)} {least}"

    def view(self, passed: bool = False) -> View:
        """Of the bets, or of the fixtures that were passed over."""
        note, arbitrages = self.totals(), self.arbitrage_notes()
        if reasons := Counter(self.passed["reason"]).most_common():
            note += f" Passed over: {'; '.join(f'{times:,} for {reason!r}' for reason, times in reasons)}."
        more = [f"There are {len(arbitrages) - ARBITRAGES_SHOWN:,} more."] * (len(arbitrages) > ARBITRAGES_SHOWN)
        note = "\n".join([note, *arbitrages[:ARBITRAGES_SHOWN], *more])
        rows, columns = (self.passed, PASSED) if passed else (self.table(), BETS)
        return View(self.caption(), rows, columns, note)
