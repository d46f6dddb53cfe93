"""The `arpad` command. It only calls the library, and imports the heavy parts only when a command needs them."""

import gc
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NoReturn

import typer

import arpad
from arpad import disk, progress
from arpad.cli import betting, calculators, club, official, pages, quality, rating, simulating
from arpad.cli.commands import as_command, options_for
from arpad.cli.flags import as_flag, one_value_each
from arpad.cli.help import Command, Group
from arpad.cli.progress_bar import ProgressBar
from arpad.cli.terminal import say
from arpad.errors import ArpadError, wording
from arpad.options.declaration import Option

BAD_INPUT, CLOSED_PIPE = 2, 141

COMMANDS: dict[str, list[Any]] = {
    "Start here": [pages.demo, pages.sample, calculators.calc, calculators.models],
    "Ratings": [rating.rate, rating.history, rating.predict, simulating.simulate, rating.check],
    "Pages": [pages.report, pages.serve],
    "A club": [club.init, club.add, club.teams, club.recover],
    "Forecast quality": [quality.evaluate, quality.tune, quality.features],
    "Betting": [betting.bet, betting.settle, betting.backtest, calculators.kelly],
    "Official rulebooks": [official.fide, official.crosstable, official.points],
}
BY_NAME = {each.__name__: each for commands in COMMANDS.values() for each in commands}


def application(options: Mapping[str, dict[str, Option]]) -> typer.Typer:
    """Every command, with these `options` by the command's name. One that has none is there only to be listed."""
    app = typer.Typer(cls=Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_top)
    for panel, commands in COMMANDS.items():
        for each in commands:
            register = app.command(each.__name__, cls=Command, help=each.__doc__, rich_help_panel=panel)
            register(as_command(each, options.get(each.__name__, {})))
    return app


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"arpad {arpad.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version and exit.")] = False,
) -> None:
    """Elo ratings and calibrated forecasts from a file of match results."""


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    logger, notices = logging.getLogger("arpad"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(notices)
    worded = wording.set(as_flag)
    try:
        words = sys.argv[1:] if arguments is None else arguments
        name = next((word for word in words if not word.startswith("-")), "")
        options = options_for(BY_NAME[name]) if name in BY_NAME else {}
        with disk.protecting_inputs(name), progress.watched_by(ProgressBar()):
            application({name: options})(list(one_value_each(words, options.values())), prog_name="arpad")
    except ArpadError as error:
        _fail(str(error))
    except BrokenPipeError:
        _abandon_output()
        sys.exit(CLOSED_PIPE)
    except OSError as error:
        if error.filename is None:
            _abandon_output()
        _fail(f"{error.filename or 'standard output'}: {error.strerror or error}.")
    except MemoryError:
        _fail("There is not enough memory for this.")
    finally:
        logger.removeHandler(notices)
        wording.reset(worded)
    sys.exit(0)


def script() -> NoReturn:
    """The entry point of a process of its own, which need not spend a fifth of its life collecting its imports."""
    gc.set_threshold(500_000)
    try:
        main()
    finally:
        gc.freeze()


def _fail(message: str) -> NoReturn:
    say(f"arpad: {message}")
    sys.exit(BAD_INPUT)


def _abandon_output() -> None:
    """Otherwise Python would try again to flush it on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
