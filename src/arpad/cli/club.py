"""The commands that run a club."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import arpad
from arpad.cli.inputs import Results
from arpad.cli.output import Output
from arpad.cli.terminal import say

Folder = Annotated[Path, Argument(metavar="FOLDER", help="It is made if it does not exist.")]
Sheet = Annotated[str, Argument(metavar="FILE", help="Results in CSV, or a project file.")]


def init(folder: Folder, **options: Any) -> None:
    """Start a club: an empty sheet of results, and a project file."""
    project = arpad.init(folder, **options)
    say(f"Wrote {project} and an empty sheet. To enter results: arpad serve {shlex.quote(str(project))} --edit")


def add(
    results: Sheet,
    home: Annotated[str, Argument(metavar="HOME", help="A name, or teammates as 'Ann + Bo'.")],
    away: Annotated[str, Argument(metavar="AWAY")],
    score: Annotated[str, Argument(metavar="SCORE", help="From the first side: 3-1, '6-4 7-5', win, draw or loss.")],
    output: Output,
    **options: Any,
) -> None:
    """Write one more result, as the sheet's other rows are written."""
    from arpad.club.commands import CHANGES

    output.rows(arpad.add(results, home, away, score, **options), CHANGES)


def recover(results: Sheet, **options: Any) -> None:
    """Put back the entries and other edits that a spreadsheet has saved over."""
    arpad.recover(results, **options)


def teams(results: Results, output: Output, **options: Any) -> None:
    """The fairest two sides among some players, or pairings for a round."""
    from arpad.club.book import is_empty
    from arpad.club.teams import COLUMNS

    sources = results.project.results
    output.rows(arpad.teams(sources if is_empty(sources, results.reading) else results.read(), **options), COLUMNS)
