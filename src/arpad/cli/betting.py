"""Commands that stake on forecasts."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import arpad
from arpad.betting.views import BETS, PASSED, backtested, trust, why_passed
from arpad.cli.inputs import Devig, Initial, ModelName, Results, Settings, TestFrom, chosen_model
from arpad.cli.output import Output, write_file
from arpad.cli.terminal import say, show_table
from arpad.errors import ArpadError


def _staking(help: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=help, rich_help_panel="Staking", **more)


@dataclass
class Staking:
    fraction: Annotated[float, _staking("The share of full Kelly.")] = 0.25
    match_cap: Annotated[float, _staking("The most on one match, as a share of the bankroll.")] = 0.05
    day_cap: Annotated[float, _staking("The most in one day.")] = 0.25
    min_edge: Annotated[float, _staking("The least expected return worth a bet.")] = 0.02
    commission: Annotated[float, _staking("The share of winnings that the book keeps.")] = 0.0
    weight: Annotated[float | None, _staking("Fix the model's weight against the market, from 0 to 1.")] = None
    trust_model: Annotated[bool, _staking("Ignore the market's view. This usually loses.", "--trust-model")] = False
    min_matches: Annotated[int, _staking("The fewest earlier matches that each side needs.", min=0)] = 10
    draw_no_bet: Annotated[bool, _staking("Two-way prices return the stake on a draw.", "--draw-no-bet")] = False
    devig: Devig = "shin"

    def policy(self) -> "arpad.Policy":
        terms = dataclasses.asdict(self)
        if terms.pop("trust_model"):
            if self.weight is not None:
                raise ArpadError("Choose one of --trust-model and --weight.")
            terms["weight"] = 1.0
        return arpad.Policy(**terms)


def bet(
    results: Results,
    output: Output,
    staking: Staking,
    bankroll: Annotated[float, Option(metavar="N", help="The money set aside for betting.")],
    fixtures: Annotated[str | None, Option(metavar="FILE", help="Coming matches, with prices.")] = None,
    passed: Annotated[bool, Option("--passed", help="List the fixtures that were passed over, and why.")] = False,
    model: ModelName = "auto",
    settings: Settings = None,
    initial: Initial = None,
) -> None:
    """Value bets among the fixtures, with Kelly stakes."""
    chosen, policy, matches = chosen_model(model, settings), staking.policy(), results.read()
    coming = None if fixtures is None else results.read_fixtures(fixtures)
    bets = arpad.bet(matches, coming, bankroll=bankroll, model=chosen, policy=policy, initial=initial)
    say(f"Model: {chosen.label}. {trust(bets.weights, policy)}")
    _note_closing_prices(results)
    if passed:
        output.rows(bets.passed, PASSED)
    elif bets.table().height or not output.is_table:
        output.rows(bets.table(), BETS)
    say(bets.view().caption)
    if bets.passed.height and not passed:
        say(f"Passed over (see --passed): {why_passed(bets)}.")


def backtest(
    results: Results,
    output: Output,
    staking: Staking,
    test_from: TestFrom = None,
    bankroll: Annotated[float, Option(metavar="N", help="The money at the start.")] = 1000.0,
    ledger: Annotated[Path | None, Option(metavar="FILE", help="Write every bet as CSV.")] = None,
    model: ModelName = "auto",
    settings: Settings = None,
    initial: Initial = None,
) -> None:
    """What 'bet' would have done on past matches."""
    chosen, policy = chosen_model(model, settings), staking.policy()
    if ledger is not None and output.output is not None and ledger.resolve() == output.output.resolve():
        raise ArpadError("--ledger and --output name the same file.")
    test = arpad.backtest(
        results.read(), chosen, test_from=test_from, bankroll=bankroll, policy=policy, initial=initial
    )
    since = f" from {test.first_date}" if test.first_date else ""
    say(f"Model: {chosen.label}, on {test.summary['matches']:,} matches{since}. {trust(test.weights, policy)}")
    _note_closing_prices(results)
    if output.is_table:
        show_table(*backtested(test))
    else:
        output.rows(test.table(), [])
    say(test.verdict())
    if ledger is not None:
        write_file(ledger, test.ledger, "csv")


def _note_closing_prices(results: Results) -> None:
    if results.book == "close":
        say("The bets are at closing prices, which in life are known only as the match starts.")
