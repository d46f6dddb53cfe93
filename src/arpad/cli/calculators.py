"""Commands that need no results."""

import re
from typing import Annotated, Literal

from typer import Argument, Option

import arpad
from arpad.cli.inputs import ModelName, Settings, chosen_model
from arpad.cli.output import Output
from arpad.cli.terminal import Column, say, show, show_table
from arpad.errors import ArpadError

OddsFormat = Annotated[Literal["decimal", "fractional", "american"] | None, Option(help="How the odds are written.")]
STAKES = [
    Column("Odds", "odds", ".3f"),
    Column("Chance", "probability", ".1%"),
    Column("Fair odds", lambda row: 1 / row["probability"] if row["probability"] else None, ".3f"),
    Column("Edge", "edge", "+.1%"),
    Column("Kelly", "fraction", ".2%"),
]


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
    score: Annotated[str | None, Option(metavar="A-B", help="The score, such as 2-1.")] = None,
    competition: Annotated[
        str | None, Option(metavar="NAME", help="For football: a competition, or its class.")
    ] = None,
    stage: Annotated[
        str | None, Option(metavar="NAME", help="For football: group, knockout, quarter-final, ...")
    ] = None,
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
    from arpad.calculator import with_constant_k

    chosen = with_constant_k(chosen_model(model, settings), k)
    prices = [arpad.decimal_odds(price, odds_format) for price in odds] if odds else None
    about = {
        "home": home,
        "margin": margin,
        "competition": competition,
        "stage": stage,
        "shootout": shootout,
        "date": date,
    }
    rows = arpad.calc(a, b, result, model=chosen, games=games, odds=prices, score=_score(score), **about)  # type: ignore[arg-type]
    first = rows[0]
    say(
        f"Model: {chosen.label}. A's expected score is {first['expected']:.1%}: "
        f"a balance of power of {first['balance_of_power']:.3g} to 1."
    )
    if chosen.uses("scores") and margin is None and score is None:
        say("Without --margin or --score, the margin of victory is left out.")
    if chosen.uses("competition") and competition is None and k is None:
        say(f"Without --competition, the weight is {chosen.classify()[0]:g}.")
    if chosen.uses("games") and games is None:
        say(f"Without --games, both count as established, with {chosen.established} games.")
    output.rows(
        [row for row in rows if row["side"] != "draw" or not output.is_table],
        [
            Column("Side", "side"),
            Column("Result", "result"),
            Column("Rating", "rating", "g"),
            Column("Home", lambda row: row["home_advantage"] or None, "+g"),
            Column("Expected", "expected", ".4f"),
            Column("K", "k", ".4g"),
            Column("Margin", lambda row: None if row["margin_factor"] == 1 else row["margin_factor"], ".3f"),
            Column("Change", "change", "+.3f"),
            Column("New rating", "new_rating", ".1f"),
            Column("Why this K", "why_k"),
        ],
    )
    if prices:
        bets = {row["side"]: row for row in rows if row["odds"]}
        if output.is_table:
            show()
            show_table(list(bets.values()), [Column("Bet on", "side"), *STAKES])
        say(
            "The edge and the full Kelly fraction are the model's alone. 'arpad bet' weighs a model against the market."
        )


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

    prices = [arpad.decimal_odds(price, odds_format) for price in odds]
    terms = {"fraction": fraction, "cap": cap, "commission": commission, "push": push}
    advice = advise(list(map(_chance, probability)), prices, simultaneous=simultaneous, **terms)
    output.rows(
        [{"outcome": number} | row for number, row in enumerate(advice.rows(), 1)],
        [Column("Outcome", "outcome", "d"), *STAKES],
    )
    if advice.fraction.any():
        say(
            f"If your chances are right, the bankroll grows by {advice.growth:.3%} each time, "
            f"and the risk that it ever halves is about {advice.risk_of_halving:.0%}."
        )
    else:
        say("No outcome has an edge, so stake nothing.")


def _score(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d+)\s*[-:]\s*(\d+)\s*", text)
    if found is None:
        raise ArpadError(f"--score {text}: write A's and B's, as 2-1.")
    return float(found[1]), float(found[2])


def _chance(text: str) -> float:
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ArpadError(f"{text!r} is not a probability. Write it as 0.55 or 55%.") from None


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
