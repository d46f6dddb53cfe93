"""Commands that stake on forecasts."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

import arpad
from arpad import disk
from arpad.cli.inputs import Devig, Fixtures, Modelling, Results, TestFrom
from arpad.cli.output import Output, write_file
from arpad.cli.terminal import say

_staking = partial(Option, rich_help_panel="Staking")


@dataclass
class Staking:
    fraction: Annotated[float, _staking(help="The share of full Kelly.")] = 0.25
    match_cap: Annotated[float, _staking(help="The most on one match, as a share of the bankroll.")] = 0.05
    day_cap: Annotated[float, _staking(help="The most in one day.")] = 0.25
    min_edge: Annotated[float, _staking(help="The least expected return worth a bet.")] = 0.02
    commission: Annotated[float | None, _staking(help="Of winnings. By default 0, or 0.05 at an exchange.")] = None
    weight: Annotated[float | None, _staking(help="Fix the model's weight against the market: 0 to 1.")] = None
    trust_model: Annotated[bool, _staking("--trust-model", help="Ignore the market. This usually loses.")] = False
    min_matches: Annotated[int, _staking(help="The fewest earlier matches that each side needs.", min=0)] = 10
    draw_no_bet: Annotated[bool, _staking("--draw-no-bet", help="Two-way prices are void on a draw.")] = False
    devig: Devig = "shin"


def bet(
    results: Results,
    output: Output,
    modelling: Modelling,
    staking: Staking,
    bankroll: Annotated[float, Option(metavar="N", help="The money set aside for betting.")],
    fixtures: Fixtures = None,
    passed: Annotated[bool, Option("--passed", help="List the fixtures that were passed over, and why.")] = False,
) -> None:
    """Value bets among the fixtures, with Kelly stakes."""
    terms = modelling.options() | vars(staking)
    bets = arpad.bet(results.read(), results.read_fixtures(fixtures), bankroll=bankroll, **terms)
    output.view(bets.view(passed))
    _note_closing_prices(results)


def backtest(
    results: Results,
    output: Output,
    modelling: Modelling,
    staking: Staking,
    test_from: TestFrom = None,
    bankroll: Annotated[float, Option(metavar="N", help="The money at the start.")] = 1000.0,
    ledger: Annotated[Path | None, Option(metavar="FILE", help="Write every bet as CSV.")] = None,
) -> None:
    """What 'bet' would have done on past matches."""
    disk.reserve(ledger)
    terms = modelling.options() | vars(staking)
    test = arpad.backtest(results.read(), test_from=test_from, bankroll=bankroll, **terms)
    output.view(test.view(), test.table())
    _note_closing_prices(results)
    if ledger is not None:
        write_file(ledger, test.ledger, "csv")


def _note_closing_prices(results: Results) -> None:
    if results.in_full()[1].get("book") == "close":
        say("The bets are at closing prices, which in life are known only as the match starts.")
