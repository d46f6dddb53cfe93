"""`check --ask`: finds out how to read a file by asking about one of its rows."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import typer

from arpad.cli.terminal import say
from arpad.errors import ArpadError
from arpad.matches.table import seat_name
from arpad.reading.advice import merged
from arpad.reading.preview import Preview, preview
from arpad.reading.project import is_project

WHO = """Who played? Give the cells of the two sides, as in 2 v 3, or 2 3 v 4 5 for doubles.
If each row is one player or entrant, give the cell with the name. If only opponents are named, type me v 3"""
WON = """Who won? Give the cell with the winner, the result or the score, or two cells with each side's score.
Type 'first' if the first side always won"""


def reading_by_asking(sources: list[Any], given: dict[str, Any]) -> dict[str, Any]:
    """Return the reading options, on top of those `given`, whose results the user has said are right."""
    options = given
    try:
        while True:
            shown = preview(sources, options)
            say("\n", *shown.sentences, shown.refusal)
            if shown.sentences and typer.confirm("Is that right?", default=True, err=True):
                return options
            offered = {str(number): each for number, each in enumerate(shown.remedies, 1)}
            say(*(f"  {number}. {each.shown} (That is, {each.case}.)" for number, each in offered.items()))
            picked = _cells("Which is right? Press Enter if none is", [*offered], "#?")[0] if offered else []
            chosen = offered.get("".join(picked))
            options = merged(options, chosen.options) if chosen else merged(given, _answers(shown))
    except typer.Abort:
        raise ArpadError("The questions were not all answered, so nothing was saved.") from None


def project_for(file: str) -> Path:
    """Return where to save the answers: in the project that was given, or else in a new one that is named after it."""
    if file == "-":
        raise ArpadError("--ask reads the answers from standard input, so it needs the results in a file.")
    if is_project(file):
        return Path(file)
    stem = Path(file).with_suffix("") if Path(file).is_file() else Path("results")
    names = (Path(f"{stem}{f'-{number}' * (number > 1)}.toml") for number in count(1))
    return next(name for name in names if not name.exists())


def _answers(shown: Preview) -> dict[str, Any]:
    """Show the fullest of the first rows, and return the options that the answers about it come to."""
    row = dict(zip(shown.headers, max(shown.rows, key=lambda cells: sum(map(bool, cells)), default=()), strict=False))
    say("\n", *(f"{at:>3}  {header[:30]}: {(cell or '')[:60]}" for at, (header, cell) in enumerate(row.items(), 1)))
    say("Cells that belong together, such as a first name and a surname, can be joined, as in 2+3.")
    sides, options = _cells(WHO, shown.headers, "#+v#+|##?|mev#"), {}
    if len(sides) == 1 and len(sides[0]) == 1:
        mark = _cells("Which cell gives the place, points or time, or says whether they won?", shown.headers, "#")[0][0]
        role, said = "won", row.get(mark) or ""
        if re.search(r"\d", said):
            options["winning"] = "low" if typer.confirm("Is the lowest the best?", default=True, err=True) else "high"
            role = "finish_time" if ":" in said else "place" if options["winning"] == "low" else "points"
        columns = {"name": sides[0][0], role: mark} | _optional("event", "Which cell names the race or match?", shown)
        columns |= _optional("team", "Which cell names their team or side?", shown)
    else:
        first, second = sides if sides[1:] else ([each] for each in sides[0])
        outcome = _cells(WON, shown.headers, "##?|first")[0]
        columns = dict(zip(("home_score", "away_score") if outcome[1:] else ("result",), outcome, strict=False))
        for side, role, team in (("home", "winner", first), ("away", "loser", second)):
            columns |= {seat_name(side, at) if at or outcome else role: each for at, each in enumerate(team)}
        options = {} if first else {"shape": "log"}
        if first and outcome:
            is_home = typer.confirm("Is the first side at home?", default=False, err=True)
            options["venue"] = "home" if is_home else "neutral"
    return options | {"columns": columns | _optional("date", "When? Give the cell with the date.", shown)}


def _optional(role: str, question: str, shown: Preview) -> dict[str, str]:
    return dict(zip([role], _cells(f"{question} Press Enter if none does", shown.headers, "#?")[0], strict=False))


def _cells(question: str, choices: Sequence[str], form: str) -> list[list[str]]:
    """Ask until the answer has this `form`, a pattern in which # is a choice's number. A `v` parts two groups."""
    numbered, joined = {str(at): each for at, each in enumerate(choices, 1)}, r"\d+(?:\+\d+)*"
    while True:
        answer = typer.prompt(question, default="", show_default=False, err=True).lower().replace("vs", "v")
        has_form = re.fullmatch(form, re.sub(r"[\s,'.]", "", re.sub(joined, "#", answer)))
        if has_form and numbered.keys() >= set(re.findall(r"\d+", answer)):
            groups = (re.findall(joined, part) for part in answer.split("v"))
            return [["+".join(map(numbered.__getitem__, each.split("+"))) for each in group] for group in groups]
        say(f"That does not fit. Give as many numbers as the question asks for, each from 1 to {len(choices)}.")
