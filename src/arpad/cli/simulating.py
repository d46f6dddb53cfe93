"""The command that plays out a season or a bracket."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from typer import Option

import arpad
from arpad.cli.cluster import Scheduler, connected
from arpad.cli.inputs import Fixtures, Modelling, Results
from arpad.cli.output import Output

_season, _bracket = partial(Option, rich_help_panel="A season"), partial(Option, rich_help_panel="A bracket")


@dataclass
class Terms:
    round_robin: Annotated[bool, _season("--round-robin", help="Add what a double round robin lacks.")] = False
    win: Annotated[float | None, _season(help="Points for a win: 3, or 1 in chess.", metavar="N")] = None
    draw: Annotated[float | None, _season(help="Points for a draw: 1, or half of a lone point.", metavar="N")] = None
    top: Annotated[int | None, _season(help="Show the chance of a place in the top N.", metavar="N")] = None
    bottom: Annotated[int | None, _season(help="The same for the bottom N.", metavar="N")] = None
    bracket: Annotated[str | None, _bracket(help="Names in order, or Kaggle's seeds.", metavar="FILE")] = None
    season: Annotated[str | None, _bracket(help="The tournament's season.")] = None
    start: Annotated[str | None, _bracket(help="The tournament's first day.", metavar="DATE")] = None
    best_of: Annotated[int, _bracket(help="The length of each series, or match of sets.", metavar="N")] = 1
    upper_at_home: Annotated[bool, _bracket("--upper-at-home", help="The side listed higher is at home.")] = False
    context: Annotated[str | None, _bracket(help="A surface, map or time control.", metavar="NAME")] = None
    runs: Annotated[int, Option(metavar="N", help="How many times to play it out.")] = 100_000
    seed: Annotated[int, Option(metavar="N", help="One seed always gives one answer.")] = 0
    fixed: Annotated[bool, Option("--fixed", help="Hold the ratings fixed, which is overconfident.")] = False


def simulate(
    results: Results,
    output: Output,
    modelling: Modelling,
    terms: Terms,
    fixtures: Fixtures = None,
    scheduler: Scheduler = None,
) -> None:
    """Who wins the league, or the tournament?"""
    options, matches = modelling.options() | vars(terms), results.read()
    coming = results.read_fixtures(fixtures, matches)
    with connected(scheduler) as client:
        output.view(arpad.simulate(matches, fixtures=coming, client=client, **options).view())
