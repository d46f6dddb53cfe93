"""Where a model and its results do not quite fit each other, in words."""

import numpy as np

from arpad.errors import option, some_of
from arpad.matches.races import TEAM
from arpad.matches.table import Matches
from arpad.models.fitting.abilities import OrderFree
from arpad.models.fitting.fit import Fit


def idle_terms(fit: Fit, matches: Matches) -> list[str]:
    """The model's terms that these matches give nothing to work on, and what they have that it ignores."""
    uses, has, has_sides = fit.model.uses, matches.has, not matches.has_races
    said = []
    if uses.season and not has("season"):
        said.append(f"There are no seasons, so nothing reverts (see {option('season_start')}).")
    if uses.scores and has_sides and not has("home_score"):
        said.append("There are no scores, so margins play no part.")
    if uses.neutral and has_sides and not matches.has_home_side:
        said.append(f"No side is at home, so there is no home advantage (see {option('venue')}).")
    if has("home_rating") and not uses.rating_tags:
        said.append("It ignores the file's own ratings; chess, fide and auto start from them.")
    if fit.terms.features.keys() - {TEAM} and not uses.features:
        said.append("It ignores features; auto uses them.")
    if matches.looks_order_free and not isinstance(fit.model, OrderFree):
        said.append(f"Their order may mean nothing: {option('model', 'bradley-terry')} rates them all at once.")
    return said


def hindsight(fit: Fit, matches: Matches) -> list[str]:
    through = fit.model.fitted_through
    has_hindsight = through and matches.last_date and through > matches.last_date
    return [f"It was tuned through {through}, so it has hindsight of matches up to then."] if has_hindsight else []


def unmatched(fit: Fit) -> list[str]:
    """Where the starting ratings and the results do not name the same competitors."""
    names = fit.competitors.names
    careers = fit.state.careers[: len(names)]
    lacking = {
        "No starting rating": names.filter(np.isnan(careers["given"]) & (careers["played"] > 0)),
        "A starting rating but no match": names.filter(~np.isnan(careers["given"]) & (careers["played"] == 0)),
    }
    return [f"{what}: {some_of(who.sort())}." for what, who in lacking.items() if len(who)]
