"""The commands that show things off: the tour, its league, and the pages."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import arpad
from arpad import disk
from arpad.cli import inputs
from arpad.cli.betting import Commission, rates
from arpad.cli.inputs import By, Fixtures, Hide, Initial, Reading, Results, Settings, chosen_model
from arpad.cli.rating import ActiveSince, MinMatches, Since, Top
from arpad.cli.simulating import Rules
from arpad.cli.terminal import say
from arpad.errors import ArpadError

BothModels = Annotated[str | None, inputs.model_option("By default, classic ranks and auto forecasts.")]


def demo() -> None:
    """A short tour on a synthetic league."""
    arpad.demo()


def sample() -> None:
    """Print the synthetic league as CSV."""
    sys.stdout.buffer.write(arpad.SAMPLE.read_bytes())
    sys.stdout.flush()


def report(
    results: Results,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path("report.html"),
    title: Annotated[str | None, Option(help="The heading; by default, the file's name.")] = None,
    fixtures: Fixtures = None,
    model: BothModels = None,
    settings: Settings = None,
    initial: Initial = None,
    hide: Hide = None,
    by: By = None,
    top: Top = None,
    min_matches: MinMatches = 0,
    active_since: ActiveSince = None,
    since: Since = None,
    rules: Rules = None,
) -> None:
    """One page to share, which works offline."""
    from arpad.reading.project import STAKING, project_of

    if output.suffix.lower() not in (".html", ".htm"):
        raise ArpadError(f"--output {output}: end the name in .html.")
    _check_settings(model, settings)
    disk.reserve(output)
    chosen = None if model is None else chosen_model(model, settings)
    terms = project_of(results.files).filling({"title": title, "initial": initial, "hide": hide}, set(STAKING))
    grouping: dict[str, Any] = {} if by is None else {"by": by}
    policy = arpad.Policy().taking(terms)
    terms = {name: value for name, value in terms.items() if name not in STAKING}
    terms |= {"policy": policy, **grouping}
    terms |= {"top": top, "min_matches": min_matches, "active_since": active_since, "since": since, "rules": rules}
    matches = results.read_files(results.files, **grouping)
    arpad.report(matches, output, chosen, fixtures=results.read_fixtures(fixtures, matches), **terms)
    say(f"Model: {chosen.label if chosen else 'classic for the leaderboard, and auto for forecasts'}. Wrote {output}.")


def serve(
    reading: Reading,
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE...]", help="Results to follow. Without any, just the calculators.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets the whole network in.")] = "127.0.0.1",
    allow_host: Annotated[list[str] | None, Option(metavar="NAME", help="Another host name to answer to.")] = None,
    fixtures: Fixtures = None,
    model: BothModels = None,
    settings: Settings = None,
    initial: Initial = None,
    hide: Hide = None,
    by: By = None,
    ledger: Annotated[str | None, Option(metavar="FILE", help="Your bets, to show and to allow for.")] = None,
    rules: Rules = None,
    commission: Commission = None,
    edit: Annotated[bool, Option("--edit", help="Enter and correct results in the browser.")] = False,
) -> None:
    """A local web app, which follows the results as they change."""
    _check_settings(model, settings)
    terms: dict[str, Any] = {"fixtures": fixtures, "initial": initial, "parameters": inputs.parameter_values(settings)}
    arpad.serve(
        files or None,
        model,
        port=port,
        host=host,
        allow_host=allow_host,
        hide=hide,
        by=by,
        ledger=ledger,
        rules=rules,
        edit=edit,
        commission=rates(commission),
        **terms,
        **reading.options(),
    )


def _check_settings(model: str | None, settings: Settings) -> None:
    if settings and model is None:
        raise ArpadError("The pages use two models, so say which one --set changes: --model classic or --model auto.")
