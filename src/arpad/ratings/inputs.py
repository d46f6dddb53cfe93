"""What every function that takes results takes: files, tables, `Matches` or `Ratings`, a model and reading options."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from arpad.errors import ArpadError, as_keyword, suggest
from arpad.matches.table import Matches
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.model import Model
from arpad.ratings.ratings import Ratings
from arpad.reading.options import Options
from arpad.reading.read import read


def inputs(
    results: Any, model: ModelLike | None, initial: Any, reading: Mapping[str, Any], default: ModelLike
) -> tuple[Matches, Model, Any]:
    """The matches, the model and the starting ratings. `Ratings` bring their own of each."""
    if isinstance(results, Ratings):
        default, initial, results = (
            results.given_model,
            results.initial if initial is None else initial,
            results.results(),
        )
    chosen = catalogue.model(model or default)
    refuse_strays(reading, chosen)
    return read(results, **reading), chosen, initial


def refuse_strays(reading: Mapping[str, Any], model: Model) -> None:
    """Says what to write in place of a keyword that is no reading option."""
    known = [field.name for field in fields(Options)]
    for name, value in reading.items():
        if name in known:
            continue
        given, hint = as_keyword(name, value), suggest(name, known) or f" The reading options are {', '.join(known)}."
        if name in model.described() and model.name in catalogue.presets():
            hint = f" It is a parameter of the model: write model=arpad.model({model.name!r}, {given})."
        elif kinds := [kind for kind in (type(model), *catalogue.KINDS.values()) if name in kind.described()]:
            hint = f" It is a parameter of a model: write model=arpad.{kinds[0].__name__}({given})."
        elif name in ("top", "min_matches", "active_since"):
            hint = f" It filters the leaderboard: write arpad.rate(results).table({given})."
        raise ArpadError(f"There is no option {name!r}.{hint}", option=name, value=value)
