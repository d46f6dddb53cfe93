"""Commands that need no results."""

from typing import Annotated, Literal

from typer import Argument, Option

import arpad
from arpad.cli.inputs import ModelName, Settings, chosen_model
from arpad.cli.output import Output
from arpad.cli.terminal import Column, say


def calc(
    a: Annotated[float, Argument(metavar="A", help="The first side's rating.")],
    b: Annotated[float, Argument(metavar="B", help="The second side's rating.")],
    output: Output,
    result: Annotated[Literal["win", "draw", "loss"] | None, Option(help="A's result; by default, all three.")] = None,
    k: Annotated[float | None, Option("--k", help="A constant K, in place of the model's.")] = None,
    games: Annotated[
        tuple[int, int] | None, Option(metavar="NA NB", help="Each side's number of earlier games.")
    ] = None,
    margin: Annotated[float | None, Option(help="The winner's lead in score.")] = None,
    home: Annotated[bool, Option("--home", help="A is at home.")] = False,
    model: ModelName = "classic",
    settings: Settings = None,
) -> None:
    """What one match does to two ratings."""
    from arpad.calculator import with_constant_k

    chosen = with_constant_k(chosen_model(model, settings), k)
    rows = arpad.calc(a, b, result, model=chosen, games=games, margin=margin, home=home)
    first = rows[0]
    say(
        f"Model: {chosen.label}. A's expected score is {first['expected']:.1%}: "
        f"a balance of power of {first['balance_of_power']:.3g} to 1."
    )
    if chosen.uses("scores") and margin is None:
        say("Without --margin, the margin of victory is left out.")
    if chosen.uses("games") and games is None:
        say(f"Without --games, both count as established, with {chosen.established} games.")
    output.rows(
        rows,
        [
            Column("Side", "side"),
            Column("Result", "result"),
            Column("Rating", "rating", "g"),
            Column("Home", lambda row: row["home_advantage"] or None, "+g"),
            Column("Expected", "expected", ".4f"),
            Column("K", "k", ".4g"),
            Column("Margin", lambda row: None if margin is None else row["margin_factor"], ".3f"),
            Column("Change", "change", "+.3f"),
            Column("New rating", "new_rating", ".1f"),
            Column("Why this K", "why_k"),
        ],
    )


def models(
    output: Output,
    name: Annotated[str | None, Argument(help="Explain each parameter of this preset or model file.")] = None,
) -> None:
    """List the presets and their parameters."""
    if name is not None:
        model = arpad.model(name)
        described = model.described()
        rows = [
            {"parameter": each, "value": str(getattr(model, each)), "about": described[each].about}
            for each in described
        ]
        output.rows(rows, [Column("Parameter", "parameter"), Column("Value", "value"), Column("Meaning", "about")])
        return
    rows = [
        {"name": each, "about": about, "parameters": repr(arpad.model(each))} for each, about in arpad.presets().items()
    ]
    lines = [line for row in rows for line in (row, {"about": f"  {row['parameters']}"})]
    output.rows(lines if output.is_table else rows, [Column("Preset", "name"), Column("What it is", "about")])
