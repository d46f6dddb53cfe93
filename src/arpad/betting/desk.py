"""Where new bets meet a ledger: what is already open on the fixtures, and the rows that record the new bets."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from arpad.betting.bets import PLACED, Bets
from arpad.betting.ledger import COLUMNS, EXTRAS, Ledger, named
from arpad.betting.placing import placed_on
from arpad.betting.policy import Policy
from arpad.betting.settle import settled
from arpad.betting.settlement import OPEN
from arpad.engine.state import UNDATED, Array
from arpad.matches.joining.aligner import Aligner
from arpad.matches.joining.schedule import every_row, optional, schedule
from arpad.matches.listing import Listing
from arpad.matches.sports import Sport
from arpad.matches.table import SIDES, Matches, seats
from arpad.reading.sources.source import file_error
from arpad.tables import TEAMMATES

logger = logging.getLogger("arpad")


@dataclass(frozen=True)
class Desk:
    fixtures: pl.DataFrame
    """With their names, and any `start`, `utc_offset` and `event`."""
    first_rows: Array
    """For each fixture, the first row of its race, or its own."""
    matches: Matches | None
    listing: Listing
    sport: Sport | None

    def beside(self, bets: Bets, ledger: Ledger) -> Bets:
        """Return the bets as they are staked beside those in the ledger."""
        has_races = self.fixtures["away"].has_nulls() or bool(self.matches and "event" in self.matches.played.columns)
        written = ledger.bets(self.listing, has_races)
        unread = written.filter(pl.col("fault").is_in(["stake", "date"]), status=OPEN)
        for number, fault in unread["number", "fault"].rows():
            raise file_error(ledger.name, f"the {fault} of this open bet cannot be read.", number)
        why = pl.format("is open, and its stake counts, but its {} cannot be read", "fault")
        for sentence in named(ledger.name, written.filter(status=OPEN), why):
            logger.warning(sentence)
        # A bet that might be on a fixture is held against it, so that no doubt leads to a second stake.
        placed = now = placed_on(written, self._schedule, self.listing, self.sport, if_possible=True)
        if self.matches and OPEN in written["status"]:
            now = settled(written, self.matches, Policy())
        row = placed.select(pl.when(pl.col("row") < len(self.fixtures)).then("row")).to_series()
        placed = placed.with_columns(
            row=row,
            first_row=pl.Series(self.first_rows).gather(row),
            day=pl.coalesce(self.fixtures["date"].gather(row), "date").cast(pl.Int32).fill_null(UNDATED),
            stake="at_risk",
            is_open=now["status"] == OPEN,
            is_decided=now["status"] != placed["status"],
        )
        return replace(bets, _placed=placed.select(*PLACED).cast(pl.Schema(PLACED)))

    def entries(self, bets: Bets) -> pl.DataFrame:
        """Return the ledger's rows for the new bets, with all that is needed to find each one's match again."""
        table, fixtures = bets.prices.drop_nulls("stake"), self.fixtures
        # Results may come without times, so a doubleheader's games are numbered even if the fixtures have times.
        days = schedule(fixtures.drop("start", "utc_offset", strict=False))
        in_utc = self._schedule["offset"][: len(days)].eq_missing(0)  # Their days are not known, so they get no number.
        numbers = Aligner(days, self._schedule, sport=self.sport).meeting_numbers()
        numbers = numbers.filter(~in_utc.gather(numbers["theirs"]))
        keys = fixtures.select(
            date=pl.coalesce(self._written_starts(), pl.col("date").cast(pl.String)),
            meeting=pl.int_range(pl.len()).replace_strict(*numbers, default=None, return_dtype=pl.Int64),
            event=pl.when(pl.col("away").is_null()).then(optional(fixtures, "event", pl.String)),
        )
        sides = {side: pl.concat_str(seats(table, side), separator=TEAMMATES, ignore_nulls=True) for side in SIDES}
        table = table.with_columns(*keys[table["row"]], **sides, status=pl.lit(OPEN))
        return table.select(name for name in (*COLUMNS, *EXTRAS, *keys.columns[1:]) if name in table.columns)

    def _written_starts(self) -> pl.Expr:
        """Return each start as text, with its offset from UTC if that is known."""
        start = optional(self.fixtures, "start", pl.Datetime("us"))
        offset = optional(self.fixtures, "utc_offset", pl.Int32)
        if zone := self.listing.timezone:
            zoned = start.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
            return pl.coalesce(zoned.dt.strftime("%Y-%m-%dT%H:%M%:z"), start.dt.strftime("%Y-%m-%dT%H:%M"))
        sign = pl.when(offset < 0).then(pl.lit("-")).otherwise(pl.lit("+"))
        hours = pl.time(offset.abs() // 60, offset.abs() % 60).dt.strftime("%H:%M")
        written = pl.when(offset == 0).then(pl.lit("Z")).otherwise(sign + hours)
        return start.dt.strftime("%Y-%m-%dT%H:%M") + written.fill_null("")

    @cached_property
    def _schedule(self) -> pl.DataFrame:
        """The fixtures and then the past, so that a bet on an earlier meeting is not taken for one on a fixture."""
        if self.matches is None:
            return schedule(self.fixtures)
        past = every_row(replace(self.matches, fixtures=self.matches.fixtures.clear()))
        return pl.concat([schedule(self.fixtures), schedule(past, self.matches.names)])
