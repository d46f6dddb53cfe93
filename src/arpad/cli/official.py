"""Commands for the numbers that federations publish."""

import re
from typing import Annotated, Any

from typer import Argument, Option

import arpad
from arpad.cli.inputs import Results
from arpad.cli.output import TABLE_ROWS, Output
from arpad.cli.terminal import show
from arpad.errors import ArpadError
from arpad.options.declaration import About, among
from arpad.options.shared import Reading

UNRATED = ("unrated", "u", "0")
Games = Annotated[list[str], Argument(metavar="RATING OPPONENT:SCORE... | FILE...", help="As 1613 1609:0 unrated:0.5")]


def fide(
    what: Games,
    output: Output,
    name: Annotated[str | None, About("For files: show this player's games.")] = None,
    by_game: Annotated[bool, About("A row for each game, and not for each player.")] = False,
    **options: Any,
) -> None:
    """FIDE's rating change for one player's games, or for a tournament."""
    reading, is_one_player = among(options, Reading), what[0].isdigit() or what[0].lower() in UNRATED
    if is_one_player:
        if "initial" in options or name or reading:
            raise ArpadError("--initial, --name and the reading options are for files.")
        change = arpad.fide_player(_rating(what[0]), list(map(_game, what[1:])), **options)
    else:
        if options.keys() & {"earlier_games", "birth_year", "peak", "date"}:
            raise ArpadError("--games, --birth-year, --peak and --date are for one player. For files, use --initial.")
        results, terms = Results(what, reading), {key: options[key] for key in options.keys() - reading}
        change = arpad.fide(results.read(), **results.project.filling(terms, {"initial"}))
        change = change if name is None else change.of(name)
    if output.is_table and (is_one_player or name):
        output.view(change.view(by_game=True), limit=10 * TABLE_ROWS)
        show()
        output.rows(change.players, change.view().columns)
    else:
        output.view(change.view(by_game), limit=10 * TABLE_ROWS)


def crosstable(results: Results, output: Output, **options: Any) -> None:
    """A tournament's standings, results and tie-breaks."""
    output.view(arpad.crosstable(results.read(), **options).view(), limit=10 * TABLE_ROWS)


def points(
    file: Annotated[str, Argument(metavar="FILE", help="Rows of date, name, event, points, and optionally mandatory.")],
    output: Output,
    date: Annotated[str | None, Option("--date", "--as-of", metavar="DATE", help="The day of the ranking.")] = None,
    name: Annotated[str | None, About("List this player's results.")] = None,
    **options: Any,
) -> None:
    """A rolling ranking by points, and what each player is about to drop."""
    output.view(arpad.points(file, date, **options).view(name))


def _rating(text: str) -> float | None:
    return None if text.lower() in UNRATED else float(text)


def _game(text: str) -> tuple[float | None, str]:
    found = re.fullmatch(r"(\d+|unrated|u)[:=](1|0|0?[.,]5|1/2|\u00bd|=|w|d|l|win|draw|loss)", text.lower())
    if found is None:
        raise ArpadError(f"{text!r} is not a game. Write the opponent's rating and your score, as 1609:1 or 1609:0.5.")
    return _rating(found[1]), found[2]
