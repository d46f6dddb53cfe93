"""The Bradley-Terry model's parameters, and how its fit is set up and read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arpad.engine.state import PAIRED, TEXT, UNDATED, Array, Columns, State
from arpad.errors import DataError, ModelError, option
from arpad.matches.uses import Uses
from arpad.models import field
from arpad.models.bradley_terry import rule
from arpad.models.bradley_terry.games import Games, pooled
from arpad.models.bradley_terry.rule import FIRST_MODE, HOME, HOME_PULL, PERFECT, POOL, PULL, RATING, SPREAD, VARIANCE
from arpad.models.bradley_terry.solver import Problem, Solution
from arpad.models.fitting import chains
from arpad.models.fitting.abilities import LearnsEffects, OrderFree, Rated
from arpad.models.fitting.learner import Shape
from arpad.models.formulas import LN_10
from arpad.models.model import Model
from arpad.models.parameters import Table, parameter

RATING_PRIOR, EFFECT_PRIOR = 5.75, 1.15
"""Deviations, in log odds: on the usual scale, 1,000 points and 200."""
USUAL_SPREAD, USUAL_HOME, USUAL_WORTH = 0.7, 0.35, 3.0
"""For forecasts: the deviations of strength and of a home advantage in most fields, 120 points and 60, and how many
well-measured competitors the first is worth as evidence."""
NINETY_FIVE = 1.959964


@dataclass(frozen=True, kw_only=True, repr=False)
class BradleyTerry(Model, Rated, OrderFree, LearnsEffects):
    """The ratings under which all the results together are likeliest. A draw is half a win."""

    kind = "bradley-terry"
    shape = Shape(rule.SHARED_WIDTH, rule.WIDTH, rule.Extras._fields, per_term=2)
    earlier_sizes = ((2, PULL, HOME_PULL),)
    uses = Uses(teams=True, features=True, cluster=True)
    explanation = "The ratings are fitted to all the games at once, so no one game has a change of its own."

    initial: float = parameter(1500.0, "The mean rating")
    scale: float = parameter(400.0, "The lead at which the odds are ten to one", 1e-3)
    prior: float = parameter(1.0, "The strength of the pull that keeps perfect scores finite; 0 for none", 0, 1e4)
    half_life: float | None = parameter(None, "The days in which a game loses half its weight", 1e-3)
    draw_rate: float = parameter(0.2, "The share of draws expected before any match is seen", 0, 0.95)
    anchors: Table = parameter((), "Ratings that are fixed, by name", table=True)

    def rule(self) -> rule.SolvedRule:
        return rule.SolvedRule(self.initial, self.scale, self.draw_rate)

    def solve(self, state: State, columns: Columns, clusters: Array | None, code_of: Callable[[str], int]) -> None:
        count, unit, weight = len(state.careers), self.scale / LN_10, self._weights(columns)
        anchors = {code_of(name): (ratings[0] - self.initial) / unit for name, ratings in self.anchors}
        at_home, (features, sizes) = ~columns.neutral, self._features(columns)
        has_home = bool(at_home.any())
        if clusters is None and columns.home.ndim == 1 and not len(sizes) and 3 * count**2 < len(weight):
            games = pooled(columns.home, columns.away, at_home, weight, columns.result, count)
        else:
            terms = np.column_stack([at_home, features]) if has_home else features
            games = Games.of(columns.home, columns.away, terms, weight, weight * columns.result)
        effects, leaders, dropped = games.terms.shape[1], games.groups(count), games.weight - games.score
        won, lost = games.totals(games.score, dropped, count), games.totals(dropped, games.score, count)
        played = won + lost > 0
        given = np.nan_to_num(state.careers["given"] - self.initial) / unit
        precision = self.prior / np.repeat([RATING_PRIOR, EFFECT_PRIOR], [count, effects]) ** 2
        centre, groups = np.append(given, np.zeros(effects)), np.append(leaders, np.full(effects, -1))
        problem = Problem(games, precision, centre, groups, np.append(played, np.ones(effects, bool)))
        problem, solution, origins = _anchored(problem, problem.solve(centre), anchors)
        draws, votes = float(weight[columns.result == 0.5].sum()), None if clusters is None else (games, clusters)
        (variance, shown), modes = problem.covariance(solution, draws, votes, origins)
        own, values = state.own, solution.values
        own[:, RATING], own[:, VARIANCE] = self.initial + unit * values[:count], unit**2 * variance[:count]
        own[:, rule.ANCHORING] = unit**2 * shown[:count] - own[:, VARIANCE]
        own[:, FIRST_MODE:PULL] = unit * modes[:count]
        own[:, POOL] = chains.numbered(np.where(origins < 0, problem.groups, -1)[:count], played, own[:, RATING])
        own[:, PERFECT] = played & (np.minimum(won, lost) <= 1e-12 * (won + lost))
        pull, spread = _pulls(problem, solution, won + lost, has_home) if self.prior else (0 * values, 0 * won)
        own[:, PULL], own[:, SPREAD] = unit * pull[:count], unit**2 * spread
        units = unit / np.append([1.0] * has_home, sizes)
        found = np.column_stack([units * values[count:], units**2 * variance[count:]])
        state.shared[HOME : HOME_PULL + 1] = [*found[0], unit * pull[count]] if has_home else 0
        state.shared[rule.SHARED_WIDTH :][: 2 * len(sizes)] = found[int(has_home) :].ravel()
        state.shared[[field.SEEN, field.DRAWS]] = weight.sum(), draws
        state.shared[field.CLOSENESS] = solution.curvature.sum()

    def _features(self, columns: Columns) -> tuple[Array, Array]:
        """Each feature divided by its usual size, and those sizes. A value that is missing has no effect."""
        _, kind, home, away = columns.features.reshape(len(columns.result), -1, 4).transpose(2, 0, 1)
        if (kind >= TEXT).any():
            raise DataError(f"Under {self.label}, each {option('features')} must be a number.", option="features")
        values = np.nan_to_num(np.where(kind == PAIRED, home - away, home))
        sizes = np.sqrt((values**2).mean(axis=0))
        sizes[sizes == 0] = 1
        return values / sizes, sizes

    def _weights(self, columns: Columns) -> Array:
        if self.half_life is None or not len(columns.day):
            return columns.weight
        if columns.day[-1] == UNDATED:
            raise DataError(f"{option('parameters', {'half_life': self.half_life})} needs dates, and these have none.")
        return columns.weight * 0.5 ** ((columns.day[-1] - columns.day) / self.half_life)

    def details(self, state: State, contexts: Sequence[str]) -> dict[str, Array]:
        own, pool = state.own, state.own[:, POOL].astype(np.int64)
        deviation = np.where(pool > 0, np.sqrt(own[:, VARIANCE] + own[:, rule.ANCHORING]), np.nan)
        low, high = own[:, RATING] - NINETY_FIVE * deviation, own[:, RATING] + NINETY_FIVE * deviation
        best, worst = _ranks(pool, low, high)
        found = dict.fromkeys(("last_change", "peak"), np.full(len(own), np.nan))
        found |= {"rating_low": low, "rating_high": high, "rank_best": best, "rank_worst": worst}
        found |= {"uncertainty": deviation, "perfect_score": own[:, PERFECT] != 0}
        return found | {"pool": np.where(pool > 0, pool, pool.max(initial=0) + 1)}

    def volatility(self, state: State, codes: Array) -> tuple[Array, Array]:
        """What everyone's rating is unsure of alike, as against an anchor, has no bearing on a match."""
        own = state.own[codes]
        modes = own[:, FIRST_MODE:PULL]
        variance = own[:, VARIANCE] - (modes**2).sum(axis=1) + ((modes - modes.mean(axis=0)) ** 2).sum(axis=1)
        variance, spread = variance.clip(0), own[:, SPREAD]
        variance = np.divide(variance * spread, variance + spread, out=variance, where=spread > 0)
        return np.sqrt(variance) * LN_10 / self.scale, np.zeros(len(codes))

    def effects(self, state: State, term: int, of_items: Mapping[str, int] | None) -> Iterable[tuple[Any, ...]]:
        effect, variance = state.shared[rule.SHARED_WIDTH + 2 * term :][:2]
        return [(None, state.shared[field.SEEN], effect, variance**0.5, np.nan, np.nan)]

    def findings(self, state: State, names: Any) -> list[str]:
        pool, (home, variance) = state.own[: len(names), POOL], state.shared[HOME:HOME_PULL]
        said = [f"The first side's advantage is {_with_error(home, variance)} (95%)."] if variance else []
        return said + chains.in_words(pool, names)

    def why_k(self, rating: float, games: int) -> str:
        raise ModelError(self.explanation)


def _with_error(points: float, variance: float) -> str:
    error = NINETY_FIVE * variance**0.5
    digits = max(1 - int(np.floor(np.log10(error))), 0)
    return f"{points:+z.{digits}f} points, +/- {error:.{digits}f}"


def _anchored(problem: Problem, solution: Solution, anchors: dict[int, float]) -> tuple[Problem, Solution, Array]:
    """Move each group that has anchors to them, prior and all. Also return each unknown's only anchor, if it has one.

    One anchor just shifts the scale. Several in a group are held still, and the rest are solved for again.
    """
    values, centre, groups, is_free = map(np.copy, (solution.values, problem.centre, problem.groups, problem.is_free))
    codes, wanted, origins = np.fromiter(anchors, int), np.array([*anchors.values()]), np.full(len(values), -1)
    for group in set(groups[codes]):
        members, own = groups == group, groups[codes] == group
        values, centre = np.array([values, centre]) + members * (wanted - values[codes])[own].mean()
        if own.sum() == 1:
            origins[members] = codes[own]
        else:
            groups[members], is_free[codes[own]] = -1, False
    values[codes], problem = wanted, replace(problem, centre=centre, groups=groups, is_free=is_free)
    return problem, solution._replace(values=values) if is_free[codes].all() else problem.solve(values), origins


def _pulls(problem: Problem, solution: Solution, games: Array, has_home: bool) -> tuple[Array, Array]:
    """Return how much of each value is luck, and the most variance that each rating then has. Forecasts go by these.

    The ratings' own prior is so weak that one win is worth 500 points. Here they are fitted again under the spread
    that the field really shows, which is the usual one until there are enough games to measure it.
    """
    off, information, count = solution.values - problem.centre, solution.diagonal + problem.precision, len(games)
    trust = (USUAL_SPREAD**2 / (USUAL_SPREAD**2 + 1 / information[:count])) ** 2 * problem.is_free[:count]
    shown = trust @ (off**2 - 1 / information)[:count]
    spread = max((USUAL_WORTH * USUAL_SPREAD**2 + shown) / (USUAL_WORTH + trust.sum()), USUAL_SPREAD**2 / 10)
    # A rating that is extreme after many games gets a wider prior of its own. The games are counted for this, since
    # the likelihood of someone who has won them all has hardly any curvature.
    precision, trust = problem.precision.copy(), (games / (games + 4 / USUAL_SPREAD**2)) ** 2
    spreads = np.maximum((USUAL_WORTH * spread + trust * off[:count] ** 2) / (USUAL_WORTH + trust), spread)
    precision[:count], precision[count : count + has_home] = 1 / spreads, USUAL_HOME**-2
    precision = np.maximum(precision, problem.precision)
    pull = off * (precision - problem.precision) / (solution.diagonal + precision) * problem.is_free
    if (solution.diagonal < 20 * precision)[problem.is_free].any():  # Otherwise that one step is close enough.
        again = replace(problem, precision=precision).solve(solution.values - pull)
        pull, precision = solution.values - again.values, precision + (again.diagonal - solution.diagonal).clip(0)
    return pull, 1 / precision[:count]


def _ranks(pool: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The best and the worst rank in its pool that each competitor's interval allows."""
    low, high = np.nan_to_num(low), np.nan_to_num(high)
    offset = pool * (high.max(initial=0) - low.min(initial=0) + 1)
    lows, highs, ends = np.sort(low + offset), np.sort(high + offset), np.searchsorted(np.sort(pool), pool, "right")
    return ends - np.searchsorted(lows, high + offset, "right") + 1, ends - np.searchsorted(highs, low + offset, "left")
