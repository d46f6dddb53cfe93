"""`arpad.settle`: fills in a ledger from the results, and says how its bets have done."""

from contextlib import nullcontext
from typing import Any, Unpack

import numpy as np
import polars as pl

from arpad import disk
from arpad.betting import settlement
from arpad.betting.account import WAITING, Settlement
from arpad.betting.boards import boards_of, closing_value
from arpad.betting.kelly import after_commission
from arpad.betting.ledger import Ledger, editing
from arpad.betting.placing import POSTPONED, after_postponements, placed_on, with_entrants_of_duels
from arpad.betting.policy import Policy
from arpad.betting.settlement import DEAD_HEAT, NORMAL_TIME, OPEN, OVERTIME, STATUSES, VOID, Shares
from arpad.engine.state import Array
from arpad.errors import option
from arpad.matches.joining.schedule import every_row, optional, schedule
from arpad.matches.quotes import column
from arpad.matches.table import Matches
from arpad.options.shared import Commission, Devig, Reading
from arpad.reading.read import read

VOIDING = ["walkover", "cancelled", "forfeit", "did not start", POSTPONED]
"""The reasons for leaving a match out of the results that make a bet on it void."""
_UNMARKED = "the results do not mark overtime, so they lack the score that it is settled on; write its status"
_OTHER_TYPE = "arpad does not settle this type of bet; write its status and profit"
_SHARES = STATUSES | {"win": (1, 0), "loss": (0, 1), "lose": (0, 1), VOID: (0, 0)}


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
    policy, matches = Policy(commission=commission, devig=devig), read(results, **reading)
    with editing(ledger) if write else nullcontext(Ledger.read(ledger)) as opened:
        bets = settled(opened.bets(matches.listing, "event" in matches.played.columns), matches, policy)
        for name, flag in {"status": "is_new", "profit": "is_due", "clv": "has_clv", "clv_fair": "has_clv"}.items():
            opened.fill(*bets["number", name].filter(bets[flag]))
    return Settlement(opened.name, int(bets["is_new"].sum()), bets)


def settled(written: pl.DataFrame, matches: Matches, policy: Policy) -> pl.DataFrame:
    """Return a ledger's bets with the status, profit and closing-line value that the results give them.

    `is_new`, `is_due` and `has_clv` mark the bets whose status, profit and closing-line value were not yet written.
    `replaced` says so in words where a profit that the user wrote gives way to another.
    """
    rows = with_entrants_of_duels(every_row(matches))
    policy.check_books(written["book"].drop_nulls().unique().to_list())
    bets = placed_on(written, schedule(rows, matches.names), matches.listing, matches.sport)
    bets = after_postponements(bets, rows, matches.sport)
    contest = pl.int_range(pl.len()) - pl.coalesce("^ahead$", 0)  # All the entrants of a race are one market.
    rows = rows.with_columns(optional(rows, "left_out", pl.String), contest=contest)
    match = rows.select(pl.all().gather(bets["row"]))
    quotes = matches.listing.of(match)
    readable = _with_terms(bets.with_columns(match["contest"]), quotes, matches)
    shares = _decided(readable, match, matches)
    bets = _with_statuses(bets, match, shares, matches)

    rates = bets["commission"].fill_null(pl.Series(policy.commissions(bets.with_columns(code="book")))).to_numpy()
    profit = _profits(bets, shares, settlement.market_numbers(readable, matches.sport), rates)
    values = _closing_values(readable, rates, boards_of(quotes, (), policy.devig)[1])
    is_due = profit.is_not_null() & (pl.col("is_new") | pl.col("profit").is_null())
    differs = is_due & ((profit - pl.col("profit")).abs() > 0.005) & (pl.col("profit") != 0)
    replaced = pl.when(differs).then(
        pl.format("had no status, so its profit of {} is now {}", "profit", pl.lit(profit))
    )
    has_clv = ~pl.col("status").is_in([OPEN, VOID]) & pl.col("fault").is_null() & pl.col("clv").is_null()
    has_clv &= values["clv"].is_not_null()
    return bets.with_columns(
        *written["outcome", "line"],
        *(pl.when(has_clv).then(values[name]).otherwise(name).alias(name) for name in ("clv", "clv_fair")),
        profit=pl.when(is_due).then(profit).otherwise("profit"),
        replaced=replaced,
        is_due=is_due,
        has_clv=has_clv,
    )


def _with_statuses(bets: pl.DataFrame, match: pl.DataFrame, shares: Shares, matches: Matches) -> pl.DataFrame:
    """Give each open bet its `status` and mark it `is_new`, or else give it the `reason` why it stays open."""
    is_open, is_unplaced = pl.col("status") == OPEN, pl.col("stake").eq_missing(0)
    is_off = match["left_out"].is_in(VOIDING).fill_null(False)
    is_late = pl.col("date") >= pl.lit(matches.last_date, pl.Date)
    reason = (
        pl.when(pl.col("fault").is_in(["type", "period"])).then(pl.lit(_OTHER_TYPE))
        .when(pl.col("fault").is_not_null()).then(pl.format("its {} cannot be read", "fault"))
        .when(is_unplaced).then(None)
        .when("may_be_replayed").then(pl.lit("its match was postponed, and may have been played in time"))
        .when(is_off).then(None)
        .when(pl.col("row").is_null() & is_late & pl.col("may_be_to_come")).then(pl.lit(WAITING))
        .when(pl.col("row").is_null()).then("no match was found, as " + pl.col("why"))
        .when(match["left_out"].is_not_null()).then(pl.format("its match is left out ({})", pl.lit(match["left_out"])))
        .when(match["result"].is_null()).then(pl.lit(WAITING))
        .when(pl.col("stake").is_null()).then(pl.lit("it has no stake; write 0 if it was not placed"))
        .when(pl.lit(shares.needs_sport)).then(pl.lit(f"it depends on the sport's rules, so give {option('sport')}"))
        .when(pl.lit(np.isnan(shares.won) & settlement.hides_overtime(match, matches.sport))).then(pl.lit(_UNMARKED))
        .when(pl.lit(np.isnan(shares.won))).then(pl.lit("the results lack the score that it is settled on"))
    )  # fmt: skip
    bets = bets.with_columns(reason=pl.when(is_open).then(reason))
    is_new = is_open & pl.col("reason").is_null()
    status = pl.when(is_unplaced | is_off).then(pl.lit(VOID)).otherwise(shares.statuses())
    return bets.with_columns(is_new=is_new, status=pl.when(is_new).then(status).otherwise("status"))


def _with_terms(bets: pl.DataFrame, quotes: pl.DataFrame, matches: Matches) -> pl.DataFrame:
    """Return the bets as `decided` takes them, each with its place as its `row`.

    A plain `result` is three-way or two-way if all the prices on its match are. With no such prices and no sport, those
    on the other matches serve. A row that cannot be read stands in as a bet on the home side.
    """

    def has_draw(quotes: pl.DataFrame) -> pl.DataFrame:
        boards = quotes.filter(market="result").group_by("row", "book", "is_closing", "is_three_way")
        return boards.agg(has_draw=(pl.col("outcome") == "draw").any())

    usual = has_draw(matches.listing.of(matches.played.tail(0 if matches.sport else 500)))["has_draw"].unique()
    own = has_draw(quotes).group_by("row").agg(pl.when(pl.n_unique("has_draw") == 1).then(pl.first("has_draw")))
    bets = bets.with_columns(row=pl.int_range(pl.len())).join(own, on="row", how="left", maintain_order="left")
    is_plain = (
        (pl.col("market") == "result") & (pl.col("word").fill_null("result") == "result") & pl.col("terms").is_null()
    )
    is_three_way = pl.when(is_plain).then(pl.coalesce("has_draw", usual[0] if len(usual) == 1 else None))
    stated = {True: NORMAL_TIME} | ({} if matches.sport else {False: OVERTIME})
    stand_in = {"market": "result", "outcome": "home"}
    return bets.with_columns(
        *(pl.when(pl.col("fault").is_null()).then(name).otherwise(pl.lit(value)) for name, value in stand_in.items()),
        terms=pl.coalesce("terms", is_three_way.replace_strict(stated, default=None, return_dtype=pl.String)),
        is_two_way=(~is_three_way | (pl.col("market") == "result") & (pl.col("terms") != NORMAL_TIME)).fill_null(False),
    ).with_columns(pl.col("is_two_way") & (pl.col("outcome") != "draw"))


def _decided(bets: pl.DataFrame, match: pl.DataFrame, matches: Matches) -> Shares:
    """Settle each bet by the sport of the file that its match is in. A lay wins where a back would lose."""
    sports = [file.sport or matches.sport for file in matches.account.files]
    distinct = list(dict.fromkeys(sports))
    by_sport = np.array([settlement.decided(bets, match, sport) for sport in distinct])
    kinds = np.array([distinct.index(sport) for sport in sports])
    won, lost, is_void, needs_sport = by_sport[kinds[match["file"].fill_null(0).to_numpy()], :, np.arange(len(bets))].T
    won, lost = np.where(bets["is_lay"].fill_null(False).to_numpy(), [lost, won], [won, lost])
    return Shares(won, lost, is_void == 1, needs_sport == 1)


def _profits(bets: pl.DataFrame, shares: Shares, markets: Array, rates: Array) -> pl.Series:
    """Return the profit that each bet's status gives, which may be one that the user wrote, or else null."""
    by_word = [_SHARES.get(status, (np.nan, np.nan)) for status in bets["status"]]
    is_dead_heat = (bets["status"] == DEAD_HEAT) & shares.statuses().eq_missing(DEAD_HEAT)
    won, lost = np.where(is_dead_heat.to_numpy(), shares[:2], np.reshape(by_word, (-1, 2)).T)
    at_risk = column(bets, "at_risk")
    is_known = ~np.isnan(won) & bets["fault"].is_null().to_numpy() & (~np.isnan(at_risk))
    gross = np.where(is_known, at_risk * settlement.gain(won, lost, column(bets.select(_as_a_back("odds")), "odds")), 0)
    net = settlement.after_net_commission(gross, rates, markets)
    return pl.Series(np.where(is_known, net, np.nan), nan_to_null=True).round(6)


def _closing_values(bets: pl.DataFrame, rates: Array, closing: pl.DataFrame) -> pl.DataFrame:
    """Return each bet's `clv` and `clv_fair`, after commission. A lay is valued as a back of all the other outcomes."""
    has_two_way = pl.col("row").is_in(closing.filter("is_two_way")["row"].implode())
    may_be_two_way = (pl.col("market") == "result") & (pl.col("outcome") != "draw") & pl.col("terms").is_null()
    is_two_way = pl.col("is_two_way") | may_be_two_way & has_two_way
    values = closing_value(bets.with_columns(is_two_way=is_two_way), closing).hstack(bets["odds", "is_lay"])
    closes = values.with_columns(**{name: pl.col("odds") / (1 + pl.col(name)) for name in ("clv", "clv_fair")})
    net_odds = after_commission(_as_a_back("odds"), pl.lit(rates))
    return closes.select(**{name: net_odds / _as_a_back(name) - 1 for name in ("clv", "clv_fair")})


def _as_a_back(odds: str) -> pl.Expr:
    """Return the odds that a bet gets on the money at risk. A lay at 3 risks 2 to win 1, as a back at 1.5 does."""
    return pl.when("is_lay").then(pl.col(odds) / (pl.col(odds) - 1)).otherwise(odds).alias(odds)
