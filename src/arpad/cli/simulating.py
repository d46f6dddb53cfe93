"""The command that plays out a competition."""

from typing import Annotated, Any

import arpad
from arpad.cli.cluster import Scheduler, connected
from arpad.cli.inputs import Results
from arpad.cli.output import Output
from arpad.options.declaration import About

Certain = Annotated[bool, About("Print what is certain, in place of the chances.")]


def simulate(
    results: Results, output: Output, certain: Certain = False, scheduler: Scheduler = None, **options: Any
) -> None:
    """Who wins the league, or the tournament?"""
    options = results.with_fixtures(options, matches := results.read())
    with connected(scheduler) as client:
        found = arpad.simulate(matches, client=client, **options)
    output.view(found.certain_view() if certain else found.view())
