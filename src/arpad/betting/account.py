"""What `settle` answers: how a ledger's bets stand, and the profit that they have made."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from arpad.betting import luck
from arpad.betting.bets import BET_ON, BOOK, MATCH, ODDS, STAKE
from arpad.betting.ledger import COLUMNS, named
from arpad.betting.settlement import OPEN, VOID
from arpad.errors import counted, option
from arpad.ratings.views import DATE
from arpad.tables import Column, Tabular, View

WAITING = "it is not played yet"
NAMED = 20
LEDGER = [
    replace(DATE, optional=True),
    MATCH,
    BET_ON,
    replace(BOOK, optional=True),
    replace(ODDS, optional=True),
    STAKE,
    Column("Status", "status"),
    Column("Profit", "profit", "+,.2f"),
    luck.CLOSING_VALUE[0],
]
PROFITS = [
    Column("By", "by"),
    Column("", "group"),
    Column("Bets", "bets", ",d"),
    Column("Staked", "turnover", ",.2f", optional=True),
    Column("Profit", "profit", "+,.2f"),
    Column("Return", "roi", "+.1%"),
    *luck.CLOSING_VALUE,
    Column("Could be luck", lambda row: "yes" if row["could_be_luck"] else "hardly", optional=True),
]


@dataclass(frozen=True, repr=False)
class Settlement(Tabular):
    name: str
    newly_settled: int
    _bets: pl.DataFrame

    def table(self) -> pl.DataFrame:
        """Every bet in the ledger, with the `reason` for each that is still open or is not counted."""
        side = pl.when("is_lay").then(pl.lit("lay")).otherwise(pl.lit("back"))
        return self._bets.select(*COLUMNS, "clv_fair", reason=pl.coalesce("reason", _why_uncounted()), side=side)

    @cached_property
    def done(self) -> pl.DataFrame:
        """The bets that were placed and have a profit or a loss, in order of date. A lay's `stake` is its liability."""
        done = self.table().with_columns(stake=self._bets["at_risk"])
        done = done.filter(~pl.col("status").is_in([OPEN, VOID]), pl.col("stake") > 0).drop_nulls("profit")
        return done.sort("date", maintain_order=True)

    @cached_property
    def profits(self) -> pl.DataFrame:
        """In all, and by book, market and month."""
        bets, rows = self.done.with_columns(all=pl.lit(""), month=pl.col("date").dt.strftime("%Y-%m")), []
        for by in ("all", "book", "market", "month"):
            groups = bets.sort(by, maintain_order=True).partition_by(by)
            rows += [{"by": by, "group": group[by][0]} | _totals(group) for group in groups]
        return pl.DataFrame(rows, infer_schema_length=None)

    def verdict(self) -> str:
        """Whether the result could be luck."""
        return "No bet is settled yet." if self.done.is_empty() else luck.verdict(self.profits.row(0, named=True))

    def standing(self) -> str:
        waiting = self._bets.filter(status=OPEN)
        return f"{counted(waiting.height, 'bet is', 'bets are')} open, with {waiting['at_risk'].sum():,.2f} at stake."

    def stuck(self) -> list[str]:
        """A sentence on each bet whose profit was replaced, or that is neither counted nor merely waiting."""
        why = pl.coalesce(
            pl.when(pl.col("reason") != WAITING).then("stays open: " + pl.col("reason")),
            pl.format("is '{}', but is not counted: {}", "status", _why_uncounted()),
            "replaced",
        )
        return named(self.name, self._bets, why)

    def view(self) -> View:
        stuck = self.stuck()
        advice = f"The table of bets gives each one's reason, and the command prints it with {option('format', 'csv')}."
        more = [f"There are {len(stuck) - NAMED:,} more. {advice}"] * (len(stuck) > NAMED)
        caption = f"Settled {counted(self.newly_settled, 'bet')}. {self.standing()}"
        return View(caption, self.profits, PROFITS, "\n".join([self.verdict(), *stuck[:NAMED], *more]))


def _why_uncounted() -> pl.Expr:
    """Says what a settled bet lacks, if that keeps it out of the totals."""
    is_uncounted = (pl.col("stake") < 0).fill_null(True) | pl.col("profit").is_null() & (pl.col("stake") > 0)
    lacking = pl.when(pl.col("stake").is_null()).then(pl.lit("stake")).otherwise(pl.lit("profit"))
    why = pl.coalesce(pl.format("its {} cannot be read", "fault"), pl.format("it needs its {} written in", lacking))
    return pl.when(~pl.col("status").is_in([OPEN, VOID]), is_uncounted).then(why)


def _totals(bets: pl.DataFrame) -> dict[str, Any]:
    found = luck.figures(bets)
    return found | {"could_be_luck": found["roi_low"] is None or found["roi_low"] <= 0 <= found["roi_high"]}
