"""Commands for the numbers that federations publish."""

import re
from typing import Annotated, Any, Literal

from typer import Argument, Option

import arpad
from arpad.cli.inputs import DateOrder, Reading, Results
from arpad.cli.output import TABLE_ROWS, Output
from arpad.cli.terminal import show
from arpad.errors import ArpadError

UNRATED = ("unrated", "u", "0")


def fide(
    what: Annotated[
        list[str], Argument(metavar="RATING OPPONENT:SCORE... | FILE...", help="As 1613 1609:0 1477:0.5 unrated:1")
    ],
    reading: Reading,
    output: Output,
    k: Annotated[float | None, Option("--k", help="K, in place of the regulations'.")] = None,
    rating_list: Annotated[
        Literal["standard", "rapid", "blitz"] | None, Option("--list", help="The rating list.")
    ] = None,
    games: Annotated[int | None, Option(min=0, help="Your number of earlier rated games.")] = None,
    birth_year: Annotated[int | None, Option(help="Your year of birth.")] = None,
    peak: Annotated[float | None, Option(help="Your highest rating so far.")] = None,
    date: Annotated[str | None, Option("--date", metavar="DATE", help="When you played; by default, today.")] = None,
    initial: Annotated[
        str | None, Option(metavar="FILE", help="For files: name, rating, and any of games, birth_year, peak and k.")
    ] = None,
    name: Annotated[str | None, Option(help="For files: show this player's games.")] = None,
    by_game: Annotated[bool, Option("--by-game", help="A row for each game, and not for each player.")] = False,
) -> None:
    """FIDE's rating change for one player's games, or for a tournament."""
    about_you: dict[str, Any] = {"earlier_games": games, "birth_year": birth_year, "peak": peak, "date": date}
    is_one_player = what[0].isdigit() or what[0].lower() in UNRATED
    if is_one_player:
        if initial or name or reading != Reading():
            raise ArpadError("--initial, --name and the reading options are for files.")
        played = list(map(_game, what[1:]))
        change = arpad.fide_player(_rating(what[0]), played, k=k, rating_list=rating_list, **about_you)
    else:
        if any(value is not None for value in about_you.values()):
            raise ArpadError("--games, --birth-year, --peak and --date are for one player. For files, use --initial.")
        change = arpad.fide(reading.read_files(what), initial=initial, rating_list=rating_list, k=k)
        change = change if name is None else change.of(name)
    if output.is_table and (is_one_player or name):
        output.view(change.view(by_game=True), limit=10 * TABLE_ROWS)
        show()
        output.rows(change.players, change.view().columns)
    else:
        output.view(change.view(by_game), limit=10 * TABLE_ROWS)


def crosstable(
    results: Results,
    output: Output,
    against: Annotated[
        Literal["opponent", "round"] | None, Option(help="By default, opponent in a round robin.")
    ] = None,
) -> None:
    """A tournament's standings, results and tie-breaks."""
    output.view(arpad.crosstable(results.read(), against=against).view(), limit=10 * TABLE_ROWS)


def points(
    file: Annotated[str, Argument(metavar="FILE", help="Rows of date, name, event, points, and optionally mandatory.")],
    output: Output,
    date: Annotated[str | None, Option("--date", "--as-of", metavar="DATE", help="The day of the ranking.")] = None,
    best: Annotated[int | None, Option(metavar="N", help="How many results count: 18, or 19 in 2024-25.")] = None,
    weeks: Annotated[int, Option(help="How long points last.")] = 52,
    mandatory: Annotated[list[str] | None, Option(metavar="EVENT", help="An event that always counts.")] = None,
    name: Annotated[str | None, Option(help="List this player's results.")] = None,
    date_order: DateOrder = None,
) -> None:
    """A rolling ranking by points, and what each player is about to drop."""
    ranking = arpad.points(file, date, best=best, weeks=weeks, mandatory=mandatory, date_order=date_order)
    output.view(ranking.view(name))


def _rating(text: str) -> float | None:
    return None if text.lower() in UNRATED else float(text)


def _game(text: str) -> tuple[float | None, str]:
    found = re.fullmatch(r"(\d+|unrated|u)[:=](1|0|0?[.,]5|1/2|\u00bd|=|w|d|l|win|draw|loss)", text.lower())
    if found is None:
        raise ArpadError(f"{text!r} is not a game. Write the opponent's rating and your score, as 1609:1 or 1609:0.5.")
    return _rating(found[1]), found[2]
