"""The options that say what to read and which model to use."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import arpad
from arpad.cli.terminal import say
from arpad.errors import ArpadError

if TYPE_CHECKING:
    from arpad.models.model import Model

QUICK_CHECK_MATCHES = 20_000
"""Up to this size, every command also looks for doubtful rows."""
DOUBTS_SHOWN = 5


def _reading(name: str, help: str, metavar: str | None = None) -> Any:
    return Option(name, help=help, metavar=metavar, rich_help_panel="Reading", show_default=False)


def model_option(help: str) -> Any:
    return Option("--model", "-m", metavar="NAME|FILE", help=help)


ModelName = Annotated[str, model_option("A preset (see 'arpad models') or a TOML file.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a parameter of the model.")]
Initial = Annotated[str | None, Option(metavar="FILE", help="Starting ratings: name, rating and optionally matches.")]
Fixtures = Annotated[str | None, Option(metavar="FILE", help="Coming matches, in place of the results' own.")]
Hide = Annotated[list[str] | None, Option(metavar="NAME", help="Leave a competitor off the leaderboard.")]
By = Annotated[str | None, Option(metavar="HEADER", help="A leaderboard for each value of this column.")]
DateOrder = Annotated[Literal["dmy", "mdy", "ymd"] | None, _reading("--date-order", "How to read 03/04/24.")]
OddsFormat = Annotated[
    Literal["decimal", "fractional", "american"] | None,
    _reading("--odds-format", "decimal, fractional or american.", "NAME"),
]
TestFrom = Annotated[str | None, Option(metavar="DATE|SEASON", help="Score the matches from here on.")]
Market = Annotated[
    Literal["result", "score", "total", "handicap", "both-score"] | None,
    Option("--market", metavar="NAME", help="result, score, total, handicap or both-score."),
]
Line = Annotated[float | None, Option("--line", help="The total, or the home side's handicap.")]
Devig = Annotated[
    Literal["shin", "multiplicative", "additive", "power", "odds_ratio"],
    Option("--devig", help="How the bookmaker's margin is taken out of prices."),
]


@dataclass
class Reading:
    as_of: Annotated[str | None, _reading("--as-of", "Forget every result from this date on.", "DATE")] = None
    columns: Annotated[
        list[str] | None, _reading("--column", "A column's header, or position from 1; none for off.", "ROLE=HEADER")
    ] = None
    where: Annotated[list[str] | None, _reading("--where", "Keep these rows; != leaves them out.", "HEADER=VALUE")] = (
        None
    )
    result_words: Annotated[
        str | None, _reading("--result-words", "The file's words for the first side's results.", "WIN,LOSS[,DRAW]")
    ] = None
    pairs: Annotated[Literal["split", "keep"] | None, _reading("--pairs", "Whether 'Ann & Bo' is two players.")] = None
    repeats: Annotated[
        Literal["merge", "keep"] | None, _reading("--repeats", "Whether a match has a row for each side or player.")
    ] = None
    winning: Annotated[Literal["high", "low"] | None, _reading("--winning", "Which score wins a race.")] = None
    bottom_up: Annotated[bool, _reading("--bottom-up", "The newest match comes first.")] = False
    year: Annotated[int | None, _reading("--year", "That of the first row, if the dates have none.", "YYYY")] = None
    aliases: Annotated[str | None, _reading("--aliases", "Other and former names: alias, name.", "FILE")] = None
    cluster: Annotated[
        str | None, _reading("--cluster", "Votes that share this column widen the intervals.", "HEADER")
    ] = None
    exact_names: Annotated[bool, _reading("--exact-names", "Case and spacing tell names apart, as with ids.")] = False
    season_start: Annotated[str | None, _reading("--season-start", "The day each season starts.", "MM-DD")] = None
    sport: Annotated[
        str | None, _reading("--sport", "Whose rules settle the bets: a sport's name or a TOML file.", "NAME|FILE")
    ] = None
    timezone: Annotated[
        str | None, _reading("--timezone", "That of dates and times which give none, as in Europe/London.", "ZONE")
    ] = None
    date_order: DateOrder = None
    venue: Annotated[
        Literal["home", "neutral"] | None, _reading("--venue", "Whether the first side is at home, or nobody is.")
    ] = None
    odds_format: OddsFormat = None
    book: Annotated[
        list[str] | None, _reading("--book", "Each of your bookmakers; or all, sharp or close.", "NAME")
    ] = None
    prices: Annotated[list[str] | None, _reading("--prices", "Join the prices in other files or feeds.", "FILE...")] = (
        None
    )
    features: Annotated[
        list[str] | None, _reading("--feature", "A column, or a pair, that is known before each match.", "HEADER")
    ] = None
    skip_bad_rows: Annotated[bool, _reading("--skip-bad-rows", "Leave out bad rows, and count them.")] = False

    def options(self) -> dict[str, Any]:
        """Those that were given."""
        options = vars(self) | {"columns": assignments(self.columns, "--column", "ROLE=HEADER", may_be_empty=True)}
        return {
            name: value
            for name, value in options.items()
            if name != "files" and value is not False and value not in (None, {})
        }

    def read_files(self, files: list[str], quiet: bool = False, **more: Any) -> "arpad.Matches":
        """Reads the files and says, in a line, how that went."""
        matches = arpad.read(*files, **self.options() | more)
        if not quiet:
            self.tell(matches)
        self.tell_losses(files)
        return matches

    def tell_losses(self, files: list[str]) -> None:
        from arpad.club.journal import journals_of

        if journals_of(files):
            from arpad.club.losses import warning
            from arpad.club.store import Store

            if lost := Store(files, self.options() | {"as_of": None, "where": None}).losses():
                say(warning(lost))

    def tell(self, matches: "arpad.Matches") -> None:
        doubts = arpad.check(matches, "classic").filter("used").rows() if len(matches) <= QUICK_CHECK_MATCHES else []
        say(f"Read {matches.summary()}" + (f"; {len(doubts):,} doubtful (see 'arpad check')." if doubts else "."))
        files = {file.name: file for file in matches.account.files}
        for name, line, kind, detail, _ in doubts[:DOUBTS_SHOWN]:
            say(f"  {f'{name}, ' * (len(files) > 1)}{files[name].counted_in} {line}, {kind}: {detail}")
        say(*matches.account.notes)


@dataclass(kw_only=True)
class Results(Reading):
    files: Annotated[list[str], Argument(metavar="FILE...", help="Paths, globs, folders or URLs; - is standard input.")]

    def read(self) -> "arpad.Matches":
        return self.read_files(self.files)

    def in_full(self) -> tuple[list[str], dict[str, Any]]:
        """The files and the reading options, with those of a project."""
        from arpad.reading.project import READING, project_of

        project = project_of(self.files)
        return project.results, project.filling(self.options(), set(READING))

    def read_fixtures(self, file: str | None, matches: "arpad.Matches | None") -> Any:
        from arpad.reading.fixtures import read_fixtures

        return read_fixtures(file, self.in_full()[1], matches)


@dataclass
class Modelling:
    model: ModelName = "auto"
    settings: Settings = None
    initial: Initial = None

    def options(self) -> dict[str, Any]:
        return {"model": chosen_model(self.model, self.settings), "initial": self.initial}


def chosen_model(name: str, settings: Iterable[str] | None) -> "Model":
    return arpad.model(name).changed(**parameter_values(settings))


def parameter_values(settings: Iterable[str] | None) -> dict[str, Any]:
    written = assignments(settings, "--set", "NAME=VALUE")
    return {name if "." in name else name.replace("-", "_"): _value(text) for name, text in written.items()}


def assignments(items: Iterable[str] | None, option: str, shape: str, may_be_empty: bool = False) -> dict[str, str]:
    found = {}
    for item in items or ():
        name, equals, value = item.partition("=")
        if not (name and equals and (value or may_be_empty)):
            raise ArpadError(f"{option} {item}: write it as {shape}.")
        found[name.strip()] = value.strip()
    return found


def _value(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return {"true": True, "false": False, "none": None}.get(text.lower(), text)
