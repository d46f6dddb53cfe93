"""`arpad.serve`."""

import contextvars
import os
import sys
from collections.abc import Sequence
from typing import Any

from arpad.betting.ledger import Ledger
from arpad.display.analysis import Dashboard
from arpad.errors import ArpadError, wording
from arpad.models.catalogue import ModelLike
from arpad.models.catalogue import model as load_model
from arpad.reading.project import PATHS, READING, STAKING, project_of
from arpad.reading.read import flat
from arpad.web.watcher import Watcher


def serve(
    results: Any = None,
    model: ModelLike | None = None,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    allow_host: Sequence[str] | str | None = None,
    fixtures: Any = None,
    initial: Any = None,
    parameters: dict[str, Any] | None = None,
    hide: Any = None,
    ledger: Any = None,
    **reading: Any,
) -> None:
    """Run the web app until it is interrupted. It follows the files that it is given, or has just the calculators.

    By default leaderboards are `classic` and forecasts are `auto`. A `model` sets both; `parameters` change it.
    """
    try:
        from arpad.web import app
    except ModuleNotFoundError:
        raise ArpadError('serve needs the web extra. In arpad\'s folder, run: pip install ".[web]"') from None
    if results is None and (
        any(reading.values()) or any(each is not None for each in (model, fixtures, initial, ledger))
    ):
        raise ArpadError("Those options would have no effect without a file of results.")
    given = {"model": model, "initial": initial, "fixtures": fixtures, "hide": hide, "ledger": ledger}
    given |= {name: value for name, value in reading.items() if value is not None}

    def in_full() -> tuple[Any, dict[str, Any]]:
        """A project file is followed too, so it is read each time."""
        project = project_of(results)
        return project.results, project.filling(given, {*given, "title", *READING, *STAKING})

    def files() -> list[str]:
        sources, options = in_full()
        named = [*flat([results, *(sources if isinstance(sources, list) else ())]), *map(options.get, PATHS)]
        named += flat([options["prices"]]) if options.get("prices") is not None else []
        return [os.fspath(each) for each in named if isinstance(each, str | os.PathLike)]

    def load() -> Dashboard:
        sources, options = in_full()
        if options["model"] and parameters:
            options["model"] = load_model(options["model"], **parameters)
        if options["ledger"] is not None:
            Ledger.read(options["ledger"])  # So that a wrong name stops the server from starting.
        return Dashboard(sources, **options)

    def start() -> None:
        with app.listen(host, port) as listener:
            watcher = Watcher() if results is None else Watcher(load, files)
            shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
            print(f"Serving on http://{shown}:{listener.getsockname()[1]} until Ctrl-C.", file=sys.stderr, flush=True)
            names = [allow_host] if isinstance(allow_host, str) else allow_host or ()
            app.run(app.create_app(watcher, [host, *names]), listener)

    context = contextvars.Context()  # A server lives long enough for even small jobs to be worth compiling.
    context.run(wording.set, wording.get())
    context.run(start)
