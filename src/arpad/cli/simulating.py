"""The command that plays out a season or a bracket."""

from typing import Annotated, Any

from typer import Option

import arpad
from arpad.cli.cluster import Scheduler, connected
from arpad.cli.inputs import Initial, ModelName, Results, Settings, chosen_model
from arpad.cli.output import Output
from arpad.cli.terminal import say


def _season(help: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=help, rich_help_panel="A season", **more)


def _bracket(help: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=help, rich_help_panel="A bracket", **more)


def simulate(
    results: Results,
    output: Output,
    fixtures: Annotated[str | None, _season("The matches still to play.", metavar="FILE")] = None,
    round_robin: Annotated[bool, _season("Add what a double round robin lacks.", "--round-robin")] = False,
    win: Annotated[float | None, _season("Points for a win: 3, or 1 in chess.", metavar="N")] = None,
    draw: Annotated[float | None, _season("Points for a draw: 1, or half of a lone point.", metavar="N")] = None,
    top: Annotated[int | None, _season("Show the chance of a place in the top N.", metavar="N")] = None,
    bottom: Annotated[int | None, _season("The same for the bottom N.", metavar="N")] = None,
    bracket: Annotated[
        str | None, _bracket("Names in bracket order, or Kaggle's seeds or slots.", metavar="FILE")
    ] = None,
    season: Annotated[str | None, _bracket("The tournament's season.")] = None,
    start: Annotated[str | None, _bracket("Results from this day on are the tournament's.", metavar="DATE")] = None,
    best_of: Annotated[int, _bracket("Each tie is a series, or a match of sets, of this length.", metavar="N")] = 1,
    upper_at_home: Annotated[bool, _bracket("The side listed higher is at home.", "--upper-at-home")] = False,
    context: Annotated[str | None, _bracket("A surface, map or time control.", metavar="NAME")] = None,
    runs: Annotated[int, Option(metavar="N", help="How many times to play it out.")] = 100_000,
    seed: Annotated[int, Option(metavar="N", help="One seed always gives one answer.")] = 0,
    fixed: Annotated[bool, Option("--fixed", help="Hold the ratings fixed, which is overconfident.")] = False,
    scheduler: Scheduler = None,
    model: ModelName = "auto",
    settings: Settings = None,
    initial: Initial = None,
) -> None:
    """Who wins the league, or the tournament?"""
    chosen = chosen_model(model, settings)
    terms: dict[str, Any] = {
        "season": season,
        "start": start,
        "best_of": best_of,
        "neutral": not upper_at_home,
        "context": context,
    }
    terms |= {"rules": arpad.LeagueRules(win=win, draw=draw, top=top, bottom=bottom, round_robin=round_robin)}
    terms |= {"runs": runs, "seed": seed, "fixed": fixed, "initial": initial, "bracket": bracket}
    matches, coming = results.read(), None if fixtures is None else results.read_fixtures(fixtures)
    with connected(scheduler) as client:
        found = arpad.simulate(matches, chosen, fixtures=coming, client=client, **terms)
    view = found.view()
    say(view.caption)
    output.rows(view.table, view.columns)
