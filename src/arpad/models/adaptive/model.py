"""The adaptive model's parameters. The defaults are sound for any sport, and are where a fit is pulled toward."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from arpad.engine.races import FIELD, SHOWING
from arpad.engine.state import NO_CONTEXT, Array, Columns, State
from arpad.matches.uses import Uses
from arpad.models.adaptive import divisions, items, races, reports, skill
from arpad.models.adaptive.features import TERM_WIDTH
from arpad.models.adaptive.rule import AdaptiveRule, Extras
from arpad.models.fitting.abilities import Classifier, LearnsEffects, Rated, Search, Tunable
from arpad.models.fitting.learner import Shape, filled
from arpad.models.model import Model
from arpad.models.parameters import Span, parameter

PULL = 1.5
"""The prior's precision: a parameter is expected within about 0.8 of its unit, or a factor of 2.3, of its default."""
DRAWLESS, DRAWLESS_SETS = 500, 50
"""So many matches without a draw, or matches of sets, show that a sport has none."""
COMMON_DRAWS = 0.1
SEARCH_WINDOW = 1_000_000
IMAGINED_RACES = 4
"""An entrant is taken to have run so many more races, and to have retired from them as often as their rivals do."""


def _fitted(
    default: float, about: str, low: float, high: float, unit: float | None = None, needs: str = "", /, **span: float
) -> Any:
    """A parameter that is searched for between its limits, round its default. `span` changes any of that."""
    return parameter(default, about, low, high, span=replace(Span(default, low, high, unit, PULL), **span), needs=needs)


@dataclass(frozen=True, kw_only=True, repr=False)
class Adaptive(Model, Rated, Tunable, Classifier, LearnsEffects):
    """Elo with a K that follows uncertainty. It uses whatever a file has, and needs only results."""

    kind = "adaptive"
    shape = Shape(items.SHARED_WIDTH, items.FIRST_CONTEXT, Extras._fields, per_context=2, per_term=TERM_WIDTH)
    earlier_sizes = ((1, items.PACE, items.FIRST_DAY), (2, items.RETIREMENTS, items.CONTEXT_COUNTS))
    explanation = (
        "Change = K x surprise + other. K follows the uncertainty. The surprise is all that the match says: its "
        "result, its margin, and any shots and last price. Other is what comes of experience, of the company kept, "
        "and of scoring more or less than the shots deserve."
    )
    race_explanation = "In a race, a rating moves toward what the place says of it, as far as its uncertainty allows."
    place_power = 0.8
    classified_by = ("division",)

    initial: float = parameter(1500.0, "The rating of the first entrants")
    first_deviation: float = _fitted(130.0, "The spread of levels among the first entrants", 5, 800)
    late_deviation: float = _fitted(130.0, "The spread of levels among later entrants", 5, 800)
    late_offset: float = _fitted(-120.0, "How later entrants compare with the field", -1500, 400, 150)
    growth: float = _fitted(0.0, "How much a newcomer improves with experience", -200, 500, 60)
    drift: float = _fitted(25.0, "How far a level wanders in a year", 0.5, 300)
    drift_by_level: float = _fitted(0.0, "How much more the strong wander than the weak", -2, 2, 0.4)
    company: float = _fitted(0.002, "How far an uncertain level moves toward each opponent's", 0, 0.1, 0.01)
    form_deviation: float = _fitted(50.0, "The spread of form about the level", 1, 400)
    form_days: float = _fitted(400.0, "The days in which form fades to a third", 5, 20_000)
    rust: float = _fitted(0.0, "The form lost in a long absence", 0, 600, 80)
    comeback: float = _fitted(0.0, "How far a long absence takes a level toward a newcomer's", 0, 1, 0.25, centre=0.15)
    news_deviation: float = _fitted(
        0.0, "The spread of what lasts only a month", 0, 200, None, "pace", centre=25.0, low=1
    )
    season_keep: float = _fitted(0.8, "The share of form that lasts into a new season", 0, 1, 0.3, "season")
    season_deviation: float = _fitted(30.0, "The spread of the change between seasons", 1, 300, None, "season")
    context_deviation: float = _fitted(40.0, "The spread of skill in one context", 1, 300, None, "context")
    context_fade: float = _fitted(0.002, "How much of that is unknown again after a match", 1e-5, 0.2, None, "context")
    home_fade: float = _fitted(1e-5, "The same for the home advantage", 1e-8, 0.01, None, "neutral", pull=0.3)
    ground_deviation: float = _fitted(10.0, "The spread of home advantages between sides", 0.5, 150, None, "neutral")
    division_gap: float = _fitted(
        1.3,
        "How far below its new division a promoted side starts, in its deviations",
        0,
        4,
        0.4,
        "divisions",
        low=0.01,
    )
    steady_matches: float = parameter(100.0, "The first matches, in which the record counts and not its order", 0, 1000)
    margin_noise: float = _fitted(280.0, "The luck in a margin, in rating points", 60, 900, None, "scores", pull=4)
    margin_compression: float = _fitted(0.01, "How much less each point of a rout counts", 0, 0.25, 0.025, "scores")
    margin_by_length: float = _fitted(
        0.3, "How much of a longer match's wider margin is discounted", 0, 1, 0.4, "best_of"
    )
    softness: float = _fitted(4.5, "The surprise, in deviations, at which a margin is muted", 0.7, 30, None, "scores")
    result_share: float = _fitted(0.15, "The share of the evidence that is who won", 0, 1, 0.3, "scores")
    market_noise: float = _fitted(80.0, "The error in a past price, in rating points", 3, 1000, None, "prices")
    market_slope: float = _fitted(1.0, "How much bolder the gap is than a price", 0.5, 2, None, "prices", pull=10)
    market_softness: float = _fitted(
        2.5, "The surprise, in deviations, at which a price is muted", 0.3, 30, None, "prices"
    )
    spread_share: float = _fitted(0.1, "The share of a market's view that is its handicap", 0, 1, 0.3, "both prices")
    shot_weight: float = parameter(
        1.2, "How much a match's share of the shots counts", 0, 50, span=Span(1.2, 0.001, 50, None, 0.7), needs="shots"
    )
    shot_slope: float = _fitted(650.0, "The gap at which one side has all the shots", 100, 5000, None, "shots")
    on_target_share: float = _fitted(0.42, "The share of that evidence that is shots on target", 0, 1, 0.2, "shots")
    xg_share: float = _fitted(0.5, "The share of all shots' evidence that is expected goals", 0.01, 0.99, 0.3, "xg")
    finishing_rate: float = _fitted(0.003, "How fast a side is seen to outscore its shots", 0, 0.05, 0.003, "shots")
    pace_effect: float = _fitted(
        0.0, "How much a high total favours the stronger side", -1, 1.5, 0.3, "pace", centre=0.6
    )
    pace_deviation: float = parameter(0.14, "The spread of paces, as a share of the luck in a total", 0, 2)
    pace_days: float = parameter(1000.0, "The days in which a pace fades to a third", 1, 1e6)
    pace_drift: float = parameter(0.003, "How far the field's total wanders in a match, as a share of its luck", 0, 1)
    pace_shot_share: float = parameter(0.65, "The share of the evidence on pace that is shots", 0, 1)
    total_noise: float = parameter(0.25, "The error in a past total line, as a share of the luck in a total", 0.01, 100)
    feature_deviation: float = parameter(35.0, "The likely effect of a feature's standard deviation", 0, 1000)
    feature_limit: float = parameter(0.1, "A feature that explains more of the misses is taken for hindsight", 0, 1)
    item_deviation: float = _fitted(60.0, "The spread of a text feature's items", 1, 400, None, "features")
    item_fade: float = _fitted(0.01, "How much of that is unknown again after a match", 1e-5, 0.2, None, "features")
    item_keep: float = _fitted(
        0.9, "In races, the share of an item that lasts into a new season", 0, 1, 0.15, "race items"
    )
    item_form: float = _fitted(90.0, "In races, the spread of an item's form", 1, 400, None, "race items")
    item_form_keep: float = _fitted(0.93, "The share of that which outlasts an entry", 0.3, 1, 0.06, "race items")
    sharpness_rate: float = _fitted(0.02, "How fast it learns how often favourites win", 1e-4, 0.1, None, "races")
    race_noise: float = _fitted(
        209.0, "The luck in one performance in a race, in rating points", 30, 900, None, "races"
    )
    race_softness: float = _fitted(
        3.0, "The surprise, in deviations, at which a place is muted", 0.3, 30, None, "races"
    )
    retirement_weight: float = _fitted(1.0, "What a retirement counts, beside last place", 0.001, 1, 0.5, "retirements")
    race_sharpness: float = _fitted(0.2, "How much more a lead counts in a larger field", -0.1, 2, 0.3, "races")
    race_caution: float = _fitted(0.0, "The deviations that an entrant is marked down, for the win", 0, 5, 1, "races")
    outnumbering: float = parameter(400.0, "Points added to a side for ten times the other's members", -1e4, 1e4)
    caution: float = _fitted(1.0, "How much uncertainty evens out a forecast", 0.05, 10)
    boldness_deviation: float = parameter(
        0.05, "By what share the log odds may be too bold or too timid", 0, 0.5, span=Span(0.05, 0.01, 0.25, None, PULL)
    )
    boldness_fade: float = parameter(4e-5, "How much of that is unknown again after a match", 0, 0.01)
    tails: float = _fitted(0.01, "How much surer a mismatch is than the logistic curve says", -0.02, 0.2, 0.03)
    length_power: float = _fitted(0.4, "Log odds grow with best_of to this power", -0.2, 1, 0.25, "best_of")
    draw_shape: float = _fitted(0.0, "How much more draws gather in close matches", -0.5, 1, 0.15, "draws")
    mix_contexts: bool = parameter(True, "The overall rating is the usual mix of the contexts", choices=(False, True))
    protect_winners: bool = parameter(True, "A win alone never lowers a rating", choices=(False, True))
    draw_rate: float = parameter(0.1, "The share of draws expected before any match is seen", 0, 0.95)
    rating_tags: bool = parameter(True, "Start each competitor at the file's official rating", choices=(False, True))

    def rule(self, **varied: Array) -> AdaptiveRule:
        return filled(AdaptiveRule, vars(self) | varied)

    def search(self, columns: Columns) -> Search:
        def has(*names: str) -> bool:
            return not all(np.isnan(getattr(columns, name)).all() for name in names)

        shots, draws = has("home_shots", "home_shots_on_target", "home_xg"), (columns.result == 0.5).sum()
        present = {
            "": True,
            "season": columns.season.any(),
            "context": (columns.context != NO_CONTEXT).any(),
            "neutral": not columns.neutral.all(),
            "scores": has("home_score"),
            "prices": has("market_odds", "market_margin"),
            "both prices": has("market_odds") and has("market_margin"),
            "best_of": has("best_of"),
            "divisions": columns.category.any() and columns.season.any(),
            "shots": shots,
            "xg": has("home_xg") and has("home_shots", "home_shots_on_target"),
            "pace": shots or has("market_total"),
            "features": columns.features.size,
            "races": columns.race.size,
            "retirements": columns.race.size and np.isnan(columns.race[columns.race[:, FIELD] > 0, SHOWING]).any(),
            "race items": columns.race.size and columns.features.size and columns.season.any(),
            "draws": draws,
        }
        spans = {name: each.span for name, each in self.described().items() if each.span and present[each.needs]}
        if columns.race.size and columns.features.size:  # A car matters more than a quarterback.
            spans["item_deviation"] = Span(180.0, 1, 400, None, PULL)
        if "retirement_weight" in spans:  # The sport may have said that they are luck.
            spans["retirement_weight"] = replace(spans["retirement_weight"], centre=self.retirement_weight)
        enough = DRAWLESS_SETS if (columns.best_of % 2 == 1).all() else DRAWLESS
        is_low_scoring = present["scores"] and draws > COMMON_DRAWS * len(columns.result)
        settled = {"draw_rate": 0.0} if not draws and len(columns.result) >= enough else {}
        assumed = {"pace_effect": 0.4} if is_low_scoring and not self.pace_effect else {}
        if present["context"]:  # Mixing the contexts takes a third of a pass, and hardly changes a forecast in one.
            settled["mix_contexts"], assumed["mix_contexts"] = False, self.mix_contexts
        only_below = {"retirement_weight": 0.1}  # Quitting when behind gives 0.1 to 0.5, and must not pass for luck.
        return Search(spans, settled, assumed, only_below, recency=1.0, price_weight=2.5, window=SEARCH_WINDOW)

    def classify(self, **about: Any) -> tuple[float, int]:
        """The category is a number that stands for the division."""
        division = about.get("division")
        return 1.0, divisions.category_of(division) if division else 0

    def centred(self, state: State) -> Self:
        """Entrants start relative to the field, so over a long history all the ratings can slide together."""
        if "initial" in self.pinned or not np.isnan(state.careers["given"]).all():
            return self
        return replace(self, initial=Adaptive.initial - round(self.slide(state), -2))

    def slide(self, state: State) -> float:
        return items.field_mean(state.shared, items.LEVELS)

    def details(self, state: State, contexts: Sequence[str]) -> dict[str, Array]:
        own, everyone = state.own, np.arange(len(state.own))
        rating = self.rule().rating(state, everyone)  # type: ignore[arg-type]
        slots = {f"rating_{context}": items.context_slot(code) for code, context in enumerate(contexts)}
        in_context = {name: np.where(own[:, at + 1] > 0, rating + own[:, at], np.nan) for name, at in slots.items()}
        uncertainty = np.sqrt(skill.rating_variance(own, everyone))  # type: ignore[arg-type]
        return {"uncertainty": uncertainty, **reports.strengths(state, rating), **in_context}

    def effects(self, state: State, term: int, of_items: Mapping[str, int] | None) -> Iterable[tuple[Any, ...]]:
        return reports.effects(self.rule().features, state.shared, term, of_items)

    def retirements(self, state: State, codes: Array) -> Array:
        """Each entrant's recent share of retirements is drawn toward that of the whole field."""
        retired, keep = state.own[codes, items.RETIREMENTS], races.RETIREMENT_KEEP
        entered = (1 - keep ** state.careers["played"][codes]) / (1 - keep)
        return (retired + IMAGINED_RACES * retired.sum() / (entered.sum() + 1)) / (entered + IMAGINED_RACES)

    def volatility(self, state: State, codes: Array) -> tuple[Array, Array]:
        deviation = np.sqrt(skill.rating_variance(state.own, codes))  # type: ignore[arg-type]
        return deviation * items.LOG_ODDS_PER_POINT, np.zeros(len(codes))

    @cached_property
    def uses(self) -> Uses:
        return Uses(
            teams=True,
            numbers=True,
            races=True,
            scores=True,
            muted_scores=True,
            shots=True,
            prices=True,
            features=True,
            neutral=True,
            season=True,
            context=True,
            best_of=True,
            games=True,
            rating_tags=self.rating_tags,
        )

    def why_k(self, rating: float, games: int) -> str:
        return f"the uncertainty after {games} games"
