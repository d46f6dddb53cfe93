"""Commands that need no results."""

import re
from typing import Annotated, Any, Literal

from typer import Argument, Option

import arpad
from arpad.cli.inputs import ModelName, OddsFormat, Settings, chosen_model
from arpad.cli.output import Output
from arpad.cli.terminal import say, show, show_table
from arpad.errors import ArpadError
from arpad.tables import Column


def calc(
    a: Annotated[float, Argument(metavar="A", help="The first side's rating.")],
    b: Annotated[float, Argument(metavar="B", help="The second side's rating.")],
    output: Output,
    result: Annotated[Literal["win", "draw", "loss"] | None, Option(help="A's result; by default, all three.")] = None,
    k: Annotated[float | None, Option("--k", help="A constant K, in place of the model's.")] = None,
    games: Annotated[tuple[int, int] | None, Option(metavar="NA NB", help="Each side's earlier games.")] = None,
    margin: Annotated[float | None, Option(help="The winner's lead in score.")] = None,
    score: Annotated[str | None, Option(metavar="A-B", help="The score, such as 2-1.")] = None,
    competition: Annotated[str | None, Option(metavar="NAME", help="For football: its name or class.")] = None,
    stage: Annotated[str | None, Option(metavar="NAME", help="For football: group, knockout, ...")] = None,
    shootout: Annotated[Literal["win", "loss"] | None, Option(help="For football: how A did in the shoot-out.")] = None,
    date: Annotated[str | None, Option("--date", metavar="DATE", help="For FIDE: the day of the game.")] = None,
    home: Annotated[bool, Option("--home", help="A is at home.")] = False,
    odds: Annotated[
        list[str] | None, Option(metavar="O...", help="Prices of A; of A and B; or of A, a draw and B.")
    ] = None,
    odds_format: OddsFormat = None,
    model: ModelName = "classic",
    settings: Settings = None,
) -> None:
    """What one match does to two ratings."""
    from arpad.betting.kelly import STAKES, under_round
    from arpad.calculator import CHANGES, assumed, with_constant_k

    chosen = with_constant_k(chosen_model(model, settings), k)
    prices = [arpad.decimal_odds(price, odds_format) for price in odds] if odds else None
    about: dict[str, Any] = {"home": home, "margin": margin, "score": _score(score), "date": date}
    about |= {"competition": competition, "stage": stage, "shootout": shootout}
    rows = arpad.calc(a, b, result, model=chosen, games=games, odds=prices, **about)
    expected = "A's expected score is {expected:.1%}: a balance of power of {balance_of_power:.3g} to 1."
    say(f"Model: {chosen.label}. {expected.format(**rows[0])}")
    say(*assumed(chosen, margin if score is None else score, competition or k, games))
    output.rows([row for row in rows if row["side"] != "draw" or not output.is_table], CHANGES)
    if prices:
        bets = {row["side"]: row for row in rows if row["odds"]}
        if output.is_table:
            show()
            show_table(list(bets.values()), [Column("Bet on", "side"), *STAKES])
        say(under_round(prices))
        say("The edge and the full Kelly stake are the model's alone. 'arpad bet' weighs it against the market.")


def kelly(
    output: Output,
    probability: Annotated[list[str], Option(metavar="P...", help="Your chance of each outcome: 0.55 or 55%.")],
    odds: Annotated[list[str], Option(metavar="O...", help="The price of each: 2.1, 11/10 or +110.")],
    odds_format: OddsFormat = None,
    simultaneous: Annotated[bool, Option("--simultaneous", help="Each is a separate match, played at once.")] = False,
    fraction: Annotated[float, Option(help="The share of full Kelly.")] = 1.0,
    cap: Annotated[float, Option(help="The most on one match, as a share of the bankroll.")] = 1.0,
    commission: Annotated[float, Option(help="The share of winnings that the book keeps.")] = 0.0,
    push: Annotated[float, Option(help="The chance that the stake is returned.")] = 0.0,
) -> None:
    """Kelly stakes for your own probabilities."""
    from arpad.betting.kelly import advise

    terms = {"fraction": fraction, "cap": cap, "commission": commission, "push": push}
    output.view(advise(probability, odds, odds_format=odds_format, simultaneous=simultaneous, **terms).view())


def _score(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d+)\s*[-:]\s*(\d+)\s*", text)
    if found is None:
        raise ArpadError(f"--score {text}: write A's and B's, as 2-1.")
    return float(found[1]), float(found[2])


def models(
    output: Output,
    name: Annotated[str | None, Argument(help="Explain each parameter of this preset or model file.")] = None,
) -> None:
    """List the presets and their parameters."""
    rows = arpad.models(name)  # type: ignore[operator]
    if name is not None:
        output.rows(rows, [Column("Parameter", "parameter"), Column("Value", "value"), Column("Meaning", "about")])
        return
    lines = [line for row in rows for line in (row, {"about": f"  {row['parameters']}"})]
    output.rows(lines if output.is_table else rows, [Column("Preset", "name"), Column("What it is", "about")])
