"""What a reader of some ratings has to know about their model, and about how it fits their results, in words."""

import numpy as np

from arpad.errors import option, some_of
from arpad.matches.races import TEAM
from arpad.matches.table import Matches
from arpad.models.fitting import chains, classes
from arpad.models.fitting.abilities import OrderFree, Rated
from arpad.models.fitting.fit import Fit
from arpad.ratings import views
from arpad.ratings.ratings import Ratings, basis_of


def model_line(ratings: Ratings) -> str:
    """Names the model, and says whatever a reader of its numbers has to know."""
    fit, said = basis_of(ratings).fit, [f"Model: {ratings.model.label}."]
    said += [] if ratings.matches is None else _idle_terms(fit, ratings.matches)
    said += (views.effects(ratings.effects()) if fit.terms.features else []) + remarks(ratings)
    if isinstance(fit.model, OrderFree):
        said += fit.model.findings(fit.state, fit.competitors.names)
    else:
        said += chains.in_words(fit.pool_numbers(), fit.competitors.names)
    return " ".join(said)


def how_changes_come(ratings: Ratings) -> str:
    """The formula for a change of rating, to go under a competitor's history."""
    model = ratings.model if isinstance(ratings.model, Rated) else Rated
    return model.race_explanation if ratings.matches and ratings.matches.has_races else model.explanation


def remarks(ratings: Ratings) -> list[str]:
    """Any hindsight that the model has, what it had to assume about the matches, and any names that are unmatched."""
    if (matches := ratings.matches) is None:
        return []
    said, through = classes.remarks(matches, ratings.model) + unmatched(ratings), ratings.model.fitted_through
    if through and matches.last_date and through > matches.last_date:
        said.insert(0, f"It was tuned through {through}, so it has hindsight of matches up to then.")
    return said


def _idle_terms(fit: Fit, matches: Matches) -> list[str]:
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
    if matches.has_races and getattr(fit.model, "retirement_weight", 1) < 0.5:
        said.append("Not finishing is taken to be mostly bad luck, so it costs little (see retirement_weight).")
    if matches.looks_order_free and not isinstance(fit.model, OrderFree):
        said.append(f"Their order may mean nothing: {option('model', 'bradley-terry')} rates them all at once.")
    return said


def unmatched(ratings: Ratings) -> list[str]:
    """Says where any starting ratings and the results do not name the same competitors."""
    if (basis := basis_of(ratings)).initial is None:
        return []
    names = basis.fit.competitors.names
    careers = basis.fit.state.careers[: len(names)]
    lacking = {
        "No starting rating": names.filter(np.isnan(careers["given"]) & (careers["played"] > 0)),
        "A starting rating but no match": names.filter(~np.isnan(careers["given"]) & (careers["played"] == 0)),
    }
    return [f"{what}: {some_of(who.sort())}." for what, who in lacking.items() if len(who)]
