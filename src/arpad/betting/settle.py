"""`arpad.settle`: fills in a ledger from the results, and says how its bets have done."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import polars as pl

from arpad import disk
from arpad.betting import luck, settlement
from arpad.betting.bets import BET_ON, BOOK, MATCH, ODDS, STAKE
from arpad.betting.boards import boards_of, closing_value
from arpad.betting.kelly import after_commission
from arpad.betting.ledger import COLUMNS, OPEN, Ledger, editing, named, placed_on
from arpad.betting.policy import Policy
from arpad.betting.settlement import NORMAL_TIME, OVERTIME, STATUSES, VOID, Draws, Endings
from arpad.errors import counted, option
from arpad.matches.joining.pairing import schedule
from arpad.matches.table import Matches
from arpad.options.shared import Commission, Devig, Reading
from arpad.ratings.views import DATE
from arpad.reading.read import read
from arpad.tables import Column, Tabular, View

CALLED_OFF = ["walkover", "cancelled", "forfeit"]
TELLING = 30
"""It takes so many results to tell a sport with draws."""
WAITING = "it is not played yet"
NAMED = 20
_SHARES = {status: share for share, status in STATUSES.items()} | {"win": 1.0, "loss": -1.0, "lose": -1.0, VOID: 0.0}
LEDGER = [
    replace(DATE, optional=True),
    MATCH,
    BET_ON,
    replace(BOOK, optional=True),
    replace(ODDS, optional=True),
    STAKE,
    Column("Status", "status"),
    Column("Profit", "profit", "+,.2f"),
    Column("Closing-line value", "clv", "+.1%", optional=True),
]
PROFITS = [
    Column("By", "by"),
    Column("", "group"),
    Column("Bets", "bets", ",d"),
    Column("Staked", "turnover", ",.2f", optional=True),
    Column("Profit", "profit", "+,.2f"),
    Column("Return", "roi", "+.1%"),
    Column("Closing-line value", "clv", "+.1%", optional=True),
    Column("Could be luck", lambda row: "yes" if row["could_be_luck"] else "hardly", optional=True),
]


@dataclass(frozen=True, repr=False)
class Settlement(Tabular):
    name: str
    newly_settled: int
    _bets: pl.DataFrame

    def table(self) -> pl.DataFrame:
        """Every bet in the ledger, with the `reason` for each that is still open or is not counted."""
        return self._bets.select(*COLUMNS, "clv_fair", reason=pl.coalesce("reason", _why_uncounted()))

    @cached_property
    def done(self) -> pl.DataFrame:
        """The bets that were placed and have a profit or a loss, in order of date."""
        done = self.table().filter(~pl.col("status").is_in([OPEN, VOID]), pl.col("stake") > 0).drop_nulls("profit")
        return done.sort("date", maintain_order=True)

    @cached_property
    def profits(self) -> pl.DataFrame:
        """In all, and by book, market and month."""
        groups: dict[str, Any] = {
            "all": pl.lit(""),
            "book": "book",
            "market": "market",
            "month": pl.col("date").dt.strftime("%Y-%m"),
        }
        rows = [
            {"by": by, "group": name} | _totals(bets)
            for by, group in groups.items()
            for (name,), bets in self.done.with_columns(group=group)
            .sort("group", maintain_order=True)
            .group_by("group", maintain_order=True)
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

    def verdict(self) -> str:
        if self.done.is_empty():
            return "No bet is settled yet."
        return luck.verdict(*map(self.profits.row(0, named=True).get, ("bets", "profit", "roi_low", "roi_high")))  # type: ignore[arg-type]

    def standing(self) -> str:
        waiting = self._bets.filter(status=OPEN)
        return f"{counted(waiting.height, 'bet is', 'bets are')} open, with {waiting['stake'].sum():,.2f} at stake."

    def stuck(self) -> list[str]:
        """Each bet that is not counted, for another reason than that its match is still to come."""
        why = pl.coalesce(
            pl.when(pl.col("reason") != WAITING).then("stays open: " + pl.col("reason")),
            pl.format("is '{}', but is not counted: {}", "status", _why_uncounted()),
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
    profits, stakes = bets["profit"].to_numpy(), bets["stake"].to_numpy()
    low, high = luck.interval(profits, stakes)
    return {
        "bets": len(bets), "turnover": stakes.sum(), "profit": profits.sum(), "roi": profits.sum() / stakes.sum(),
        "clv": bets["clv"].mean(), "roi_low": low, "roi_high": high,
        "could_be_luck": low is None or high is None or low <= 0 <= high,
    }  # fmt: skip


def settle(
    ledger: disk.PathLike,
    results: Any,
    *,
    commission: Commission = None,
    devig: Devig = "shin",
    write: bool = True,
    **reading: Unpack[Reading],
) -> Settlement:
    """Fill in the status, profit and closing-line value of each open bet whose match has been played.

    `commission` is for the rows that state none. Without `write`, the file is left as it is.
    """
    policy, matches = Policy(commission=commission, devig=devig), read(results, **reading).without_races("The ledger")
    if not write:
        return _settled(Ledger.read(ledger), matches, policy)
    with editing(ledger) as opened:
        return _settled(opened, matches, policy)


def _settled(ledger: Ledger, matches: Matches, policy: Policy) -> Settlement:
    written = ledger.bets(matches.listing.date_order, matches.listing.odds_format)
    policy.check_books(written["book"].drop_nulls().unique().to_list())
    aside = matches.account.left_out
    off = (
        [aside.filter(pl.col("left_out").is_in(CALLED_OFF)).select("^(home|away|date|left_out)$")]
        if aside.height
        else []
    )
    rows = pl.concat([matches.played, matches.fixtures, *off], how="diagonal_relaxed")
    bets = placed_on(written, schedule(rows, matches.names), matches.listing.aliases)
    match = rows.select(pl.all().gather(bets["row"]))
    usual = policy.commissions(bets.with_columns(code="book"))
    is_off = match.select(pl.coalesce("^left_out$", pl.repeat(None, pl.len())).is_not_null()).to_series()
    shares, values = _decided(bets, match, matches, policy)
    is_open, is_unplaced = pl.col("status") == OPEN, pl.col("stake").fill_null(0) == 0
    is_late = pl.col("date") >= pl.lit(matches.last_date, pl.Date)
    reason = (
        pl.when(pl.col("fault").is_not_null()).then(pl.format("its {} cannot be read", "fault"))
        .when(is_off | pl.col("stake").is_not_null() & is_unplaced).then(None)
        .when(pl.col("row").is_null() & is_late & pl.col("are_known")).then(pl.lit(WAITING))
        .when(pl.col("row").is_null()).then("no match was found, as " + pl.col("why"))
        .when(match["result"].is_null()).then(pl.lit(WAITING))
        .when(pl.col("stake").is_null()).then(pl.lit("it has no stake; write 0 if it was not placed"))
        .when(pl.lit(np.isnan(shares))).then(pl.lit("the results lack the score that it is settled on"))
    )  # fmt: skip
    bets = bets.with_columns(reason=pl.when(is_open).then(reason))
    is_new = is_open & pl.col("reason").is_null()
    status = pl.when(is_off | is_unplaced).then(pl.lit(VOID)).otherwise(settlement.statuses(shares))
    bets = bets.with_columns(is_new=is_new, status=pl.when(is_new).then(status).otherwise("status"))
    # A status that the user wrote stands, and gets its profit if it has none.
    share = bets["status"].replace_strict(_SHARES, default=None, return_dtype=pl.Float64)
    odds = after_commission(bets["odds"], bets["commission"].fill_null(pl.Series(usual))).to_numpy()
    profit = (pl.col("stake") * settlement.gain(share.to_numpy(), odds)).round(6)
    is_due = share.is_not_null() & pl.col("fault").is_null() & (pl.col("is_new") | pl.col("profit").is_null())
    has_clv = ~is_open & (pl.col("status") != VOID) & pl.col("clv").is_null() & values["clv"].is_not_null()
    bets = bets.with_columns(
        *(pl.when(has_clv).then(values[name]).otherwise(name).alias(name) for name in ("clv", "clv_fair")),
        profit=pl.when(is_due).then(profit).otherwise("profit"),
        is_due=is_due,
        has_clv=has_clv,
    )
    for flag, names in {"is_new": ["status"], "is_due": ["profit"], "has_clv": ["clv", "clv_fair"]}.items():
        for bet in bets.filter(flag).select("number", *names).iter_rows(named=True):
            ledger.fill(bet.pop("number"), bet)
    return Settlement(ledger.name, int(bets["is_new"].sum()), bets.with_columns(written["outcome", "line"]))


def _decided(bets: pl.DataFrame, match: pl.DataFrame, matches: Matches, policy: Policy) -> tuple[Any, pl.DataFrame]:
    """Each bet's share, and its closing-line value. `match` has a row for each."""
    quotes = matches.listing.of(match)
    is_common = len(matches) >= TELLING and Draws.before(matches.played, np.array([len(matches)])).are_common[0]
    # A result with no terms is two-way if the prices on its match are or, lacking those, the prices on the others.
    known = (each.filter(market="result") for each in (quotes, matches.listing.of(matches.played.tail(500))))
    own, others = known
    row = pl.int_range(pl.len())
    has_draw = row.is_in(own.filter(outcome="draw")["row"].implode())
    lack_draws = others.height > 0 and "draw" not in others["outcome"]
    is_two_way = pl.when(row.is_in(own["row"].implode())).then(~has_draw).otherwise(lack_draws) & (not is_common)
    is_two_way &= pl.col("outcome") != "draw"
    usual = pl.when(market="result").then(is_two_way).otherwise(not is_common)
    bets = bets.with_columns(
        pl.when(pl.col("fault").is_null()).then(pl.col("market")).otherwise(pl.lit("result")),
        pl.when(pl.col("fault").is_null()).then(pl.col("outcome")).otherwise(pl.lit("home")),
        terms=pl.coalesce("terms", pl.when(usual).then(pl.lit(OVERTIME)), pl.lit(NORMAL_TIME)),
        row=row,
    )
    bets = bets.with_columns(is_two_way=(pl.col("market") == "result") & (pl.col("terms") != NORMAL_TIME))
    return settlement.decided(bets, Endings.of(match)), closing_value(bets, boards_of(quotes, (), policy.devig)[1])
