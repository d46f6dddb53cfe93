"""Commands that measure and improve forecasts."""

from pathlib import Path
from typing import Annotated

from typer import Option

import arpad
from arpad.cli.cluster import Scheduler, connected
from arpad.cli.inputs import Devig, Initial, Results, Settings, TestFrom, assignments, chosen_model, parameter_values
from arpad.cli.output import Output
from arpad.cli.terminal import Column, Row, say
from arpad.errors import ArpadError


def _interval(row: Row) -> str | None:
    return (
        None if row.get("difference_low") is None else f"{row['difference_low']:+.4f} to {row['difference_high']:+.4f}"
    )


SCORES = [
    Column("Season", "season"),
    Column("Model", "model"),
    Column("Matches", "matches", ",d"),
    Column("Log loss", "log_loss", ".4f"),
    Column("Brier", "brier", ".4f", optional=True),
    Column("Accuracy", "accuracy", ".1%"),
    Column("Slope", "calibration_slope", ".2f", optional=True),
    Column("RPS", "rps", ".4f", optional=True),
    Column("Difference", "difference", "+.4f"),
    Column("95% interval", _interval, "s"),
]
CALIBRATION = [
    Column("Model", "model"),
    Column("Chance", lambda row: f"{row['low']:.0%} to {row['high']:.0%}", "s"),
    Column("Forecasts", "forecasts", ",d"),
    Column("Mean", "forecast", ".1%"),
    Column("Happened", "observed", ".1%"),
]


def evaluate(
    results: Results,
    output: Output,
    models: Annotated[
        list[str] | None, Option("--model", "-m", metavar="NAME|FILE", help="A model to score; repeat it to compare.")
    ] = None,
    settings: Settings = None,
    initial: Initial = None,
    test_from: TestFrom = None,
    by_season: Annotated[bool, Option("--by-season", help="Score each season, or year, on its own.")] = False,
    calibration: Annotated[bool, Option("--calibration", help="Show how often each chance came about.")] = False,
    common: Annotated[bool, Option("--common", help="Score only the matches that every baseline covers.")] = False,
    devig: Devig = "shin",
) -> None:
    """How well models forecast, against each other and the market."""
    from arpad.evaluation.periods import described

    if by_season and calibration:
        raise ArpadError("Choose one of --by-season and --calibration.")
    chosen = [chosen_model(name, settings) for name in models or ["auto"]]
    scored = arpad.evaluate(results.read(), chosen, test_from=test_from, common=common, devig=devig, initial=initial)
    say(f"Scored {described(scored.matches, scored.start)} on. Each forecast uses only earlier matches.")
    if calibration:
        output.rows(scored.calibration(), CALIBRATION)
        return
    rows = scored.by_season() if by_season else scored.table()
    output.rows(rows, SCORES, latest=True)
    say(f"Lower log loss is better. Differences are from {chosen[0].label}, on the same matches.")
    if not by_season and rows["matches"].n_unique() > 1:
        say("A baseline covers fewer matches, so compare it by its difference, or use --common.")


def tune(
    results: Results,
    output: Output,
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="NAME|FILE", help="By default auto, or classic for a grid of Elo's."),
    ] = None,
    settings: Settings = None,
    initial: Initial = None,
    grid: Annotated[
        list[str] | None, Option(metavar="NAME=FROM:TO:STEP", help="Values to try, ends included; or NAME=A,B,C.")
    ] = None,
    test_from: TestFrom = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the refitted model as TOML.")] = None,
    surface: Annotated[bool, Option("--surface", help="Print the log loss of every grid point.")] = False,
    scheduler: Scheduler = None,
) -> None:
    """Choose a model's parameters, and score the choice on later matches."""
    from arpad.evaluation.periods import described
    from arpad.evaluation.tune import model_to_tune
    from arpad.fitting.grid import Grid

    axes = {name.replace("-", "_"): axis for name, axis in assignments(grid, "--grid", "NAME=FROM:TO:STEP").items()}
    chosen = model_to_tune(model, axes).changed(**parameter_values(settings))
    Grid.of(axes, chosen)  # Refused before a long read.
    with connected(scheduler) as client:
        tuning = arpad.tune(results.read(), chosen, axes, test_from=test_from, initial=initial, client=client)
    say(f"Model: {chosen.label}.")
    if tuning.checked is None:
        say("No match is later than the model's last fit, so none could be held out for a score.")
    else:
        say(f"The matches {described(tuning.matches, tuning.start)} on were held out of 'tuned', to score it.")
    parameters = [Column(name, name, ".4g") for name in tuning.parameters]
    if surface:
        losses = [Column(name, name, ".6f") for name in ("log_loss", "train_log_loss", "test_log_loss")]
        output.rows(tuning.table().sort("log_loss") if output.is_table else tuning.table(), parameters + losses)
    elif output.is_table:
        lines = [*parameters, Column("Held-out log loss", "log_loss", ".4f"), *SCORES[-2:]]
        output.upright({fit["model"]: fit for fit in tuning.held_out.to_dicts()}, lines)
    else:
        output.rows(tuning.held_out, [])
    for name in tuning.on_edge:
        say(f"The best {name}, {getattr(tuning.model, name):g}, is on the edge of the grid. A wider one may do better.")
    if save is not None:
        tuning.save(save)
        say(f"Saved the model refitted to all the matches as {save}. Use it with --model {save}.")
