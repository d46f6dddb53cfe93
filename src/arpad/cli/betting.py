"""Commands that stake on forecasts, and settle the bets."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import arpad
from arpad import disk
from arpad.cli.inputs import Devig, Fixtures, Modelling, Results, TestFrom
from arpad.cli.output import Output, write_file
from arpad.cli.terminal import say
from arpad.matches.odds.notation import as_chance

_staking = partial(Option, rich_help_panel="Staking")
Commission = Annotated[
    list[str] | None, _staking(metavar="[BOOK=]RATE", help="Of winnings. By default 0, or 0.05 at an exchange.")
]


@dataclass
class Staking:
    market: Annotated[
        list[str] | None,
        _staking(metavar="NAME", help="result, handicap, total, both-score or score; by default, all."),
    ] = None
    fraction: Annotated[float, _staking(help="The share of full Kelly.")] = 0.25
    match_cap: Annotated[float, _staking(help="The most on one match, as a share of the bankroll.")] = 0.05
    day_cap: Annotated[float, _staking(help="The most in one day.")] = 0.25
    min_edge: Annotated[float, _staking(help="The least expected return worth a bet.")] = 0.02
    round_to: Annotated[float | None, _staking(metavar="N", help="Round stakes down to a multiple of this.")] = None
    commission: Commission = None
    weight: Annotated[float | None, _staking(help="Fix the model's weight against the market: 0 to 1.")] = None
    trust_model: Annotated[bool, _staking("--trust-model", help="Ignore the market. This usually loses.")] = False
    min_matches: Annotated[int, _staking(help="The fewest earlier matches that each side needs.", min=0)] = 10
    draw_no_bet: Annotated[bool, _staking("--draw-no-bet", help="Two-way prices are void on a draw.")] = False
    devig: Devig = "shin"

    def options(self) -> dict[str, Any]:
        return vars(self) | {"commission": rates(self.commission)}


def rates(written: Any) -> Any:
    """A rate without a book is for every other. A project's value is as the library takes it already."""
    if not isinstance(written, list | tuple):
        return written
    pairs = (each.rpartition("=") for each in written)
    return {book.strip() or "*": as_chance(rate, "rate") for book, _, rate in pairs} or None


def bet(
    results: Results,
    output: Output,
    modelling: Modelling,
    staking: Staking,
    bankroll: Annotated[float, Option(metavar="N", help="The money set aside for betting, open bets included.")],
    fixtures: Fixtures = None,
    passed: Annotated[bool, Option("--passed", help="List the fixtures that were passed over, and why.")] = False,
    ledger: Annotated[Path | None, Option(metavar="FILE", help="Allow for this ledger's open bets.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="The same, and add the new bets to it.")] = None,
) -> None:
    """Value bets among the fixtures, at the best price, with Kelly stakes."""
    from arpad.ratings.views import sided, sides_in

    terms: dict[str, Any] = modelling.options() | staking.options() | {"ledger": ledger, "record": record}
    matches = results.read()
    bets = arpad.bet(matches, results.read_fixtures(fixtures, matches), bankroll=bankroll, **terms)
    view = bets.view(passed)
    output.view(replace(view, columns=sided(view.columns, sides_in(matches))))
    _note_closing_prices(matches)


def backtest(
    results: Results,
    output: Output,
    modelling: Modelling,
    staking: Staking,
    test_from: TestFrom = None,
    bankroll: Annotated[float, Option(metavar="N", help="The money at the start.")] = 1000.0,
    written: Annotated[Path | None, Option("--ledger", metavar="FILE", help="Write every bet as CSV.")] = None,
) -> None:
    """What 'bet' would have done on past matches."""
    disk.reserve(written)
    matches = results.read()
    test = arpad.backtest(matches, test_from=test_from, bankroll=bankroll, **modelling.options() | staking.options())
    output.view(test.view(), test.table())
    _note_closing_prices(matches)
    if written is not None:
        write_file(written, test.ledger, "csv")


def settle(
    bets: Annotated[Path, Argument(metavar="LEDGER", help="The CSV file of bets.")],
    results: Results,
    output: Output,
    commission: Commission = None,
    devig: Devig = "shin",
) -> None:
    """Fill in a ledger from the results, and show its profit."""
    settlement = arpad.settle(bets, results.read(), commission=rates(commission), devig=devig)
    output.view(settlement.view(), settlement.table())


def _note_closing_prices(matches: "arpad.Matches") -> None:
    if "close" in matches.listing.books:
        say("The bets are at closing prices, which in life are known only as the match starts.")
