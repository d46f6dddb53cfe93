"""Makes a Typer command of a function in this package.

Its parameters are the arguments and flags that only the command has, with `results: Results` for the files and the
reading options, and `output: Output`. If it takes `**options`, it also has a flag for each declared option of the
library's function of the same name. It is given only what was typed, or what a project file says.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Context

import arpad
from arpad.cli.flags import for_library, for_typer
from arpad.cli.inputs import Results, Settings, chosen_model
from arpad.cli.output import Output
from arpad.options.declaration import Option, among, options_in, options_of, usual_model
from arpad.options.shared import Filters, Reading, Staking, Ungrouped

Files = Annotated[list[str], Argument(metavar="FILE...", help="Paths, globs, folders or URLs; - is standard input.")]
_ONLY_FOR = {"by": ("rate", "report", "serve"), "score_where": ("evaluate", "tune")}
"""Any function reads these, but they change the answers of only some."""
_PANELS = {
    "Reading": options_in(Ungrouped).keys() - _ONLY_FOR.keys(),
    "Staking": set(options_in(Staking)),
    "A table": {"round_robin", "win", "draw", "top", "bottom"},
    "A bracket": {"bracket", "best_of", "upper_at_home"},
    "Output": set(options_of(Output)),
}
"""The headings in a command's help. It has each heading whose options it has in full."""


def options_for(command: Callable[..., None]) -> dict[str, Option]:
    """Every argument and flag of a command. This imports the part of the library that the command calls."""
    name, found = command.__name__, {}
    for each in options_of(command).values():
        if each.type is Results:
            found["results"] = Option.declared("results", Files, each.default)
        else:
            found |= options_of(Output) if each.type is Output else {each.name: each}
    if "options" in inspect.signature(command).parameters:
        library = options_of(getattr(arpad, name)) | (options_of(arpad.fide_player) if name == "fide" else {})
        for key, each in library.items():
            if each.about and name in _ONLY_FOR.get(key, [name]):
                found.setdefault(key, each)
        if usual_model(library):
            found["parameters"] = Option.declared("parameters", Settings, None)
    return found


def as_command(command: Callable[..., None], options: dict[str, Option]) -> Callable[..., None]:
    """The function that Typer is given for a command, with a parameter for each of these `options`."""
    kinds = {name: each.type for name, each in options_of(command).items()}

    def run(command_line: Context, **values: Any) -> None:
        from arpad.engine.compiler import small_jobs_interpreted

        sources = {name: command_line.get_parameter_source(name) for name in values}
        typed = [name for name, source in sources.items() if source and source.name != "DEFAULT"]
        given = {name: for_library(options[name], values[name]) for name in typed}
        if kinds.get("results") is Results:
            results = Results(given["results"], among(given, Reading))
            given = results.project.filling(given | {"results": results}, options.keys())
            given = {name: value for name, value in given.items() if name not in options_in(Reading)}
        if kinds.get("output") is Output:
            given["output"] = Output(given.pop("format", None), given.get("output"))
        # Saved ratings go on under their own model, unless another is asked for.
        if (usual := usual_model(options)) and ("state" not in given or given.keys() & {"model", "parameters"}):
            given["model"] = chosen_model(given.get("model", usual), given.pop("parameters", None))
        with small_jobs_interpreted():
            command(**given)

    parameters = [for_typer(each, _panel(each, options)) for each in options.values()]
    parameters.append(inspect.Parameter("command_line", inspect.Parameter.KEYWORD_ONLY, annotation=Context))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _panel(option: Option, options: dict[str, Option]) -> str | None:
    if option in options_in(Filters).values():  # Two of these share their names with other options.
        return None
    return next((title for title, names in _PANELS.items() if option.name in names and names <= options.keys()), None)
