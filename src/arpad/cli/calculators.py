"""Commands that need no results."""

from typing import Annotated, Any

from typer import Argument

import arpad
from arpad.cli.output import Output
from arpad.cli.terminal import say, show, show_table
from arpad.options.shared import OddsFormat
from arpad.tables import Column


def calc(
    a: Annotated[float, Argument(metavar="A", help="The first side's rating.")],
    b: Annotated[float, Argument(metavar="B", help="The second side's rating.")],
    output: Output,
    odds_format: OddsFormat = None,
    **options: Any,
) -> None:
    """What one match does to two ratings."""
    from arpad.betting.kelly import STAKES, under_round
    from arpad.calculator import CHANGES, assumed, with_constant_k

    chosen = with_constant_k(options.pop("model"), k := options.pop("k", None))
    prices = [arpad.decimal_odds(price, odds_format) for price in options.pop("odds", ())]
    rows = arpad.calc(a, b, model=chosen, odds=prices or None, **options)
    expected = "A's expected score is {expected:.1%}: a balance of power of {balance_of_power:.3g} to 1."
    say(f"Model: {chosen.label}. {expected.format(**rows[0])}")
    margin = options.get("score", options.get("margin"))
    say(*assumed(chosen, margin, options.get("competition") or k, options.get("games")))
    output.rows([row for row in rows if row["side"] != "draw" or not output.is_table], CHANGES)
    if prices:
        bets = {row["side"]: row for row in rows if row["odds"]}
        if output.is_table:
            show()
            show_table(list(bets.values()), [Column("Bet on", "side"), *STAKES])
        say(under_round(prices))
        say("The edge and the full Kelly stake are the model's alone. 'arpad bet' weighs it against the market.")


def kelly(output: Output, **options: Any) -> None:
    """Kelly stakes for your own probabilities."""
    from arpad.betting.kelly import advise

    output.view(advise(**options).view())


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
