"""The commands that run a club."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arpad
from arpad.cli.inputs import Initial, Modelling, Reading, Results, assignments, model_option
from arpad.cli.output import Output
from arpad.cli.terminal import say


def init(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="It is made if it does not exist.")],
    title: Annotated[str | None, Option(help="The club's name; by default, the folder's.")] = None,
) -> None:
    """Start a club: an empty sheet of results, and a project file."""
    project = arpad.init(folder, title)
    say(f"Wrote {project} and an empty sheet. To enter results: arpad serve {shlex.quote(str(project))} --edit")


def add(
    results: Annotated[str, Argument(metavar="FILE", help="Results in CSV, or a project file.")],
    home: Annotated[str, Argument(metavar="HOME", help="A name, or teammates as 'Ann + Bo'.")],
    away: Annotated[str, Argument(metavar="AWAY")],
    score: Annotated[str, Argument(metavar="SCORE", help="From the first side: 3-1, '6-4 7-5', win, draw or loss.")],
    reading: Reading,
    output: Output,
    date: Annotated[str | None, Option("--date", metavar="DATE", help="By default, today.")] = None,
    cells: Annotated[list[str] | None, Option("--cell", metavar="HEADER=VALUE", help="Fill another column.")] = None,
    new: Annotated[bool, Option("--new", help="A name that is close to a known one is somebody else's.")] = False,
    id: Annotated[str | None, Option("--id", metavar="TEXT", help="A second run with this id writes nothing.")] = None,
    model: Annotated[str | None, model_option("Of the changes that are shown.")] = None,
    initial: Initial = None,
) -> None:
    """Write one more result, as the sheet's other rows are written."""
    from arpad.club.commands import CHANGES

    terms = {"date": date, "new": new, "id": id, "model": model, "initial": initial, **reading.options()}
    output.rows(
        arpad.add(results, home, away, score, cells=assignments(cells, "--cell", "HEADER=VALUE"), **terms), CHANGES
    )


def recover(
    results: Annotated[str, Argument(metavar="FILE", help="Results in CSV, or a project file.")],
    reading: Reading,
    let_go: Annotated[bool, Option("--let-go", help="Accept the sheet as it is, and put nothing back.")] = False,
    edit: Annotated[str | None, Option(metavar="ID", help="Answer for one missing edit alone.")] = None,
) -> None:
    """Put back the entries and other edits that a spreadsheet has saved over."""
    arpad.recover(results, let_go=let_go, edit=edit, **reading.options())


def teams(
    results: Results,
    using: Modelling,
    output: Output,
    players: Annotated[list[str], Option(metavar="NAME...", help="Those who are here, newcomers too.")],
    size: Annotated[int | None, Option(metavar="N", help="A round of matches, with so many on each side.")] = None,
    top: Annotated[int, Option(metavar="N", help="How many splits to show.")] = 10,
) -> None:
    """The fairest two sides among some players, or pairings for a round."""
    from arpad.club.book import is_empty
    from arpad.club.teams import COLUMNS

    matches = results.in_full()[0] if is_empty(*results.in_full()) else results.read()
    output.rows(arpad.teams(matches, players=players, size=size, top=top, **using.options()), COLUMNS)
