"""Commands that stake on forecasts, and settle the bets."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import arpad
from arpad import disk
from arpad.cli.inputs import Results
from arpad.cli.output import Output, write_file
from arpad.cli.terminal import say
from arpad.options.declaration import About
from arpad.ratings.views import sided, sides_in

Passed = Annotated[bool, About("List the fixtures that were passed over, and why.")]
WrittenLedger = Annotated[Path | None, About("Write every bet as CSV.", "FILE")]
Ledger = Annotated[Path, Argument(metavar="LEDGER", help="The CSV file of bets.")]


def bet(results: Results, output: Output, passed: Passed = False, **options: Any) -> None:
    """Value bets among the fixtures, at the best price, with Kelly stakes."""
    matches = results.read()
    view = arpad.bet(matches, **results.with_fixtures(options, matches)).view(passed)
    output.view(replace(view, columns=sided(view.columns, sides_in(matches))))
    _note_closing_prices(matches)


def backtest(results: Results, output: Output, written_ledger: WrittenLedger = None, **options: Any) -> None:
    """What 'bet' would have done on past matches."""
    disk.reserve(written_ledger)
    test = arpad.backtest(results.read(), **options)
    output.view(test.view(), test.table())
    _note_closing_prices(test.matches)
    if written_ledger is not None:
        write_file(written_ledger, test.ledger, "csv")


def settle(bets: Ledger, results: Results, output: Output, **options: Any) -> None:
    """Fill in a ledger from the results, and show its profit."""
    settlement = arpad.settle(bets, results.read(), **options)
    output.view(settlement.view(), settlement.table())


def _note_closing_prices(matches: "arpad.Matches") -> None:
    if "close" in matches.listing.books:
        say("The bets are at closing prices, which in life are known only as the match starts.")
