"""The commands that make pages."""

import contextvars
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arpad
from arpad.cli.inputs import Initial, ModelName, Reading, Results, Settings, chosen_model
from arpad.cli.terminal import say
from arpad.errors import ArpadError

Fixtures = Annotated[str | None, Option(metavar="FILE", help="Coming matches, in place of the results' own.")]


def report(
    results: Results,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path("report.html"),
    title: Annotated[str | None, Option(help="The heading; by default, the file's name.")] = None,
    fixtures: Fixtures = None,
    model: ModelName = "auto",
    settings: Settings = None,
    initial: Initial = None,
) -> None:
    """One page to share, which works offline."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise ArpadError(f"--output {output}: end the name in .html.")
    chosen, matches = chosen_model(model, settings), results.read()
    coming = None if fixtures is None else results.read_fixtures(fixtures)
    arpad.report(matches, output, chosen, title=title, fixtures=coming, initial=initial)
    say(f"Model: {chosen.label}. Wrote {output}.")


def serve(
    reading: Reading,
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE...]", help="Results to follow. Without any, just the calculators.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets the whole network in.")] = "127.0.0.1",
    allow_host: Annotated[list[str] | None, Option(metavar="NAME", help="Another host name to answer to.")] = None,
    fixtures: Fixtures = None,
    model: ModelName = "auto",
    settings: Settings = None,
    initial: Initial = None,
) -> None:
    """A local web app, which follows the results as they change."""
    try:
        from arpad.web import app
    except ModuleNotFoundError:
        raise ArpadError('serve needs the web extra. In arpad\'s folder, run: pip install ".[web]"') from None
    from arpad.display.study import Study
    from arpad.web.watcher import Watcher

    if not files and (reading, fixtures, model, settings, initial) != (Reading(), None, "auto", None, None):
        raise ArpadError("Those options would have no effect without a FILE of results.")

    def load() -> Study:
        coming = None if fixtures is None else reading.read_fixtures(fixtures)
        return Study(reading.read_files(files or [], quiet=True), chosen_model(model, settings), initial, coming)

    def start() -> None:
        with app.listen(host, port) as listener:
            watched = [each for each in (*(files or ()), fixtures, initial, reading.aliases, model) if each]
            watcher = Watcher(load if files else None, watched)
            shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
            say(f"Serving on http://{shown}:{listener.getsockname()[1]} until Ctrl-C.")
            app.run(app.create_app(watcher, [host, *(allow_host or ())]), listener)

    contextvars.Context().run(start)  # A server lives long enough for even small jobs to be worth compiling.
