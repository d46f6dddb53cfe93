"""`arpad.bet`: the value bets among some fixtures."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np
import polars as pl

from arpad import disk
from arpad.betting import decision
from arpad.betting.bets import PLACED, Bets
from arpad.betting.blend import Weighting
from arpad.betting.boards import boards_of, sharpest
from arpad.betting.ledger import COLUMNS, EXTRAS, OPEN, Ledger, editing, meetings, named, placed_on
from arpad.betting.markets import Offers, lacking, markets
from arpad.betting.policy import Policy, check_bankroll
from arpad.betting.settle import settle
from arpad.betting.settlement import Draws
from arpad.betting.track_record import LEAK, TrackRecord, track_record
from arpad.engine.state import UNDATED, Array
from arpad.engine.workers import together
from arpad.errors import ArpadError, DataError, option
from arpad.matches.joining.pairing import schedule
from arpad.matches.listing import Listing, last_played
from arpad.matches.quotes import column
from arpad.matches.races import refuse_races, without_races
from arpad.matches.table import SIDES, Matches, columns_of, seats
from arpad.models.catalogue import ModelLike
from arpad.models.model import Model
from arpad.options.declaration import About, among
from arpad.options.shared import Betting, Fixtures, Initial, Reading
from arpad.ratings.inputs import ForecastModel, inputs
from arpad.ratings.rate import rated
from arpad.ratings.ratings import Ratings, basis_of
from arpad.reading.fixtures import read_fixtures
from arpad.reading.project import takes_project
from arpad.reading.sources.source import file_error
from arpad.tables import TEAMMATES

logger = logging.getLogger("arpad")

HORIZON_DAYS = 31
"""Fixtures this long after the first one with a price are left until more is known."""


@takes_project
def bet(
    results: Any,
    fixtures: Fixtures = None,
    *,
    bankroll: Annotated[float, About("The money set aside for betting, open bets included.")],
    model: ForecastModel = None,
    policy: Policy | None = None,
    initial: Initial = None,
    ledger: Annotated[disk.PathLike | None, About("Allow for this ledger's open bets.", "FILE")] = None,
    record: Annotated[disk.PathLike | None, About("A ledger to allow for, and to add the new bets to.", "FILE")] = None,
    **options: Unpack[Betting],
) -> Bets:
    """Stakes on `fixtures`, or on the results' own fixtures, wherever the blend of model and market sees value.

    The bets in a `ledger` that are open, and that the results do not yet decide, count against the bankroll and the
    caps. `record` is a ledger that the new bets are also added to. The model is by default `auto`. Staking options
    change the `policy`.
    """
    check_bankroll(bankroll)
    if ledger is not None and record is not None and Path(ledger).resolve() != Path(record).resolve():
        raise ArpadError(f"Choose one of {option('ledger')} and {option('record')}.", option="ledger")
    policy, reading = (policy or Policy()).taking(options), among(options, Reading)
    ratings, past = _with_record(results, model, initial, reading, policy)
    fixtures = read_fixtures(fixtures, reading, ratings.matches)
    matches, rows = basis_of(ratings).so_far(), basis_of(ratings).coded(fixtures)
    if ledger is not None or record is not None:
        refuse_races(rows, "The ledger")
    source = fixtures if isinstance(fixtures, Matches) else matches
    listing = source.listing if source is not None else Listing()
    bets = _priced(ratings, past, rows, listing, bankroll, policy)
    if record is None:
        return bets if ledger is None else _beside(bets, Ledger.read(ledger), listing, matches)
    with editing(record, may_be_new=True) as opened:
        bets = _beside(
            replace(bets, policy=replace(policy, round_to=policy.round_to or 0.01)), opened, listing, matches
        )
        table = bets.prices.drop_nulls("stake")
        if matches is not None and table["date"].has_nulls():
            numbers = meetings(_schedule(bets, matches))["meeting"].gather(table["row"])
            table = table.with_columns(meeting=pl.when(pl.col("date").is_null()).then(numbers))
        sides = {side: pl.concat_str(seats(table, side), separator=TEAMMATES, ignore_nulls=True) for side in SIDES}
        table = table.with_columns(**sides, status=pl.lit(OPEN))
        opened.add(table.select(name for name in (*COLUMNS, *EXTRAS, "meeting") if name in table.columns))
    return replace(bets, recorded_in=str(record))


def _priced(
    ratings: Ratings, record: TrackRecord | None, rows: pl.DataFrame, listing: Listing, bankroll: float, policy: Policy
) -> Bets:
    matches, quotes = basis_of(ratings).so_far(), listing.of(rows)
    if matches is not None and matches.cut_at is not None:
        quotes = quotes.filter((pl.col("time").dt.date() <= matches.cut_at).fill_null(True))
    policy.check_books(quotes["book"].unique().to_list())
    boards, closing = boards_of(quotes, listing.books, policy.devig)
    priced = boards.filter("is_offer", pl.col("market").is_in(policy.markets))["row"].to_numpy()
    if not len(priced):
        others = f"Other fixtures can be given with {option('fixtures')}."
        raise DataError(
            f"No fixture has a price. {lacking(boards, closing.clear(), policy)} {others}", option="fixtures"
        )
    forecasts, days = basis_of(ratings).fit.forecast(rows), columns_of(rows).day
    draws = Draws(column(forecasts, "p_draw"), np.zeros(len(rows)))  # All that saved ratings remember.
    if matches is not None:
        draws = Draws.before(matches.played, np.full(len(rows), len(matches)))
    scorelines = basis_of(ratings).fit.scorelines(rows, forecasts)
    previous = last_played(rows, matches.played if matches else pl.DataFrame())
    found = markets(Offers.among(boards, draws, previous, policy), scorelines, policy)
    found = found.of_races(rows).objecting(_untimely(rows, priced, days, basis_of(ratings).fit.day))
    found = found.objecting({LEAK: np.full(len(rows), bool(record and record.has_leak))})
    weighting = (record.weighting if record else Weighting.fitted({}, np.zeros(1))).latest(len(rows))
    prices = decision.best_prices(found, weighting, policy)
    wanted = decision.staked(decision.with_value(prices, policy), scorelines, days, policy)
    weights = weighting.summary(found, policy.fixed_weight)
    return Bets(ratings.model, bankroll, policy, weights, forecasts, prices, wanted, pl.DataFrame(schema=PLACED))


def _with_record(
    results: Any, model: ModelLike | None, initial: Any, reading: dict[str, Any], policy: Policy
) -> tuple[Ratings, TrackRecord | None]:
    if isinstance(results, Ratings):
        ratings = rated(results, model, initial, reading, "auto")
        return ratings, _record((basis := basis_of(ratings)).so_far(), basis.given_model, basis.initial, policy)
    matches, chosen, initial = inputs(results, model, initial, reading, "auto")
    return together(
        lambda: rated(matches, chosen, initial, {}, "auto"),
        lambda: _record(matches, chosen, initial, policy),
        len(matches),
    )


def _record(matches: Matches | None, model: Model, initial: Any, policy: Policy) -> TrackRecord | None:
    """The model proves itself against any book's past prices, and against the close where there is nothing earlier."""
    if matches is None:
        return None
    if model.fitted_through and matches.last_date and model.fitted_through > matches.last_date:
        logger.warning(f"{model.label} was tuned through {model.fitted_through}, so it has hindsight up to then.")
    boards, closing = boards_of(matches.listing.of(matches.played), matches.listing.books, policy.devig)
    key = ["row", "market"]
    boards = pl.concat([boards, sharpest(closing, key).join(boards, on=key, how="anti", maintain_order="left")])
    return track_record(model, matches, boards.sort("row", maintain_order=True), closing, policy, initial)


def _untimely(rows: pl.DataFrame, priced_rows: Array, days: Array, latest: int) -> dict[str, Array]:
    priced = np.isin(np.arange(len(rows)), priced_rows)
    first_day = days[priced & (days >= latest)].min(initial=-UNDATED)
    meeting = pl.struct(
        day=pl.Series(days),
        priced=pl.Series(priced),
        who=pl.concat_list(seats(rows)).list.sort(),
        event=pl.coalesce("^event$", None),
    )
    return {
        "it is dated before the latest result": (days != UNDATED) & (days < latest),
        "too far ahead": days > first_day + HORIZON_DAYS,
        "it is listed twice": ~rows.select(meeting.is_first_distinct()).to_series().to_numpy(),
    }


def _schedule(bets: Bets, matches: Matches | None) -> pl.DataFrame:
    """The fixtures; and then the results, so that a bet on an earlier meeting is not taken for one on a fixture."""
    return pl.concat([schedule(bets.fixtures), *([schedule(matches.played, matches.names)] if matches else [])])


def _beside(bets: Bets, ledger: Ledger, listing: Listing, matches: Matches | None) -> Bets:
    written, ours = ledger.bets(listing.date_order, listing.odds_format), _schedule(bets, matches)
    for number, fault in written.filter(pl.col("fault").is_in(["stake", "date"]), status=OPEN)[
        "number", "fault"
    ].rows():
        raise file_error(ledger.name, f"the {fault} of this open bet cannot be read.", number)
    unread = pl.format("is open, and its stake counts, but its {} cannot be read", "fault")
    for sentence in named(ledger.name, written.filter(status=OPEN), unread):
        logger.warning(sentence)
    placed = now = placed_on(written, ours, listing.aliases)
    if matches and not without_races(matches.played).is_empty() and OPEN in written["status"]:
        now = settle(ledger.name, matches, write=False).table()
    placed = placed.with_columns(
        row=pl.when(pl.col("row") < len(bets.fixtures)).then("row"),
        is_open=now["status"] == OPEN,
        is_decided=now["status"] != placed["status"],
    )
    date = pl.coalesce(bets.fixtures["date"].gather(placed["row"]), "date")
    placed = placed.with_columns(day=date.cast(pl.Int32).fill_null(UNDATED))
    return replace(bets, _placed=placed.select(*PLACED).cast(pl.Schema(PLACED)))
