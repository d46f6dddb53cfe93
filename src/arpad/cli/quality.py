"""Commands that measure and improve forecasts."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import arpad
from arpad import disk
from arpad.cli.cluster import Scheduler, connected
from arpad.cli.inputs import Results, Settings, chosen_model
from arpad.cli.output import Output
from arpad.cli.terminal import say
from arpad.errors import ArpadError
from arpad.options.declaration import About
from arpad.tables import Column, Row


def evaluate(
    results: Results,
    output: Output,
    by_season: Annotated[bool, About("Score each season, or year, on its own.")] = False,
    calibration: Annotated[bool, About("Show how often each chance came about.")] = False,
    parameters: Settings = None,
    **options: Any,
) -> None:
    """How well models forecast, against each other and the market."""
    if by_season and calibration:
        raise ArpadError("Choose one of --by-season and --calibration.")
    chosen = [chosen_model(name, parameters) for name in options.pop("models", ["auto"])]
    scored = arpad.evaluate(results.read(), chosen, **options)
    output.view(view := scored.view(by_season, calibration), latest=True)
    if not (by_season or calibration) and view.table["matches"].n_unique() > len(scored.markets):
        say("A baseline covers fewer matches, so compare it by its difference, or use --common.")


def features(results: Results, output: Output, **options: Any) -> None:
    """Your own rows, with the ratings and chances from before each match."""
    rows = arpad.features(results.files, as_written=output.kind in ("csv", "table"), **options, **results.reading)
    if output.is_document:
        return output.publish(rows)
    numbers = [name for name, kind in rows.schema.items() if kind.is_float()]
    columns = [Column(name, name, ".4g", optional=True) for name in numbers]
    sides = [name for name in rows.columns if name.endswith(("home", "away")) and name not in numbers]
    labels = [Column(name, partial(_as_text, name)) for name in sides]
    return output.rows(rows, [*labels[-2:], *columns[-12:]], latest=True)


def _as_text(name: str, row: Row) -> str | None:
    return None if row[name] is None else str(row[name])


def tune(
    results: Results,
    output: Output,
    save: Annotated[Path | None, About("Write the refitted model as TOML.", "FILE")] = None,
    surface: Annotated[bool, About("Print the log loss of every grid point.")] = False,
    scheduler: Scheduler = None,
    parameters: Settings = None,
    **options: Any,
) -> None:
    """Choose a model's parameters, and score the choice on later matches."""
    from arpad.evaluation.grid import Grid
    from arpad.evaluation.tune import model_to_tune

    disk.reserve(save)
    axes = {name.replace("-", "_"): axis for name, axis in options.pop("grid", {}).items()}
    chosen = model_to_tune(options.pop("model", None), axes).changed(**parameters or {})
    Grid.of(axes, chosen)  # Refused before a long read.
    with connected(scheduler) as client:
        tuning = arpad.tune(results.read(), chosen, axes, client=client, **options)
    say(f"Model: {chosen.label}.")
    output.view(tuning.view(surface), tuning.table() if surface else tuning.held_out)
    if save is not None:
        tuning.save(save)
        say(f"Saved the model refitted to all the matches as {save}. Use it with --model {save}.")
