"""`arpad.evaluate`: models and baselines, scored on the same later matches."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Annotated, Any, Unpack

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import DataError, ModelError, option
from arpad.evaluation import leaks, periods, races, scores
from arpad.evaluation.baselines import baselines
from arpad.evaluation.markets import Market, scorelines_of
from arpad.evaluation.walk import walk_forward
from arpad.matches.markets import WITH_LINE, checked_market
from arpad.matches.quotes import column
from arpad.matches.races import TEAM, are_first, refuse_races
from arpad.matches.table import Matches, columns_of
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.fitting.classes import CHANCES
from arpad.models.fitting.terms import Terms
from arpad.models.model import Model
from arpad.options.declaration import About
from arpad.options.shared import MARKET_NAMES, Devig, Initial, Line, Reading, TestFrom, Texts
from arpad.ratings.inputs import for_sport, inputs
from arpad.reading.project import takes_project
from arpad.tables import Column, Row, Tabular, View

WARM_UP = 0.3


def _interval(row: Row) -> str | None:
    low, high = row.get("difference_low"), row.get("difference_high")
    return None if low is None else f"{low:+z.4f} to {high:+z.4f}"


SCORES = [
    Column("Market", "market"),
    Column("Season", "season"),
    Column("Model", "model"),
    Column("Matches", "matches", ",d"),
    Column("Log loss", "log_loss", ".4f"),
    Column("Brier", "brier", ".4f", optional=True),
    Column("Accuracy", "accuracy", ".1%"),
    Column("Slope", "calibration_slope", ".2f", optional=True),
    Column("RPS", "rps", ".4f", optional=True),
    Column("Difference", "difference", "+.4f"),
    Column("95% interval", _interval, "s"),
]
CALIBRATION = [
    Column("Market", "market"),
    Column("Model", "model"),
    Column("Chance", lambda row: f"{row['low']:.0%} to {row['high']:.0%}", "s"),
    Column("Forecasts", "forecasts", ",d"),
    Column("Mean", "forecast", ".1%"),
    Column("Happened", "observed", ".1%"),
]


@dataclass(frozen=True)
class Scored:
    """One market's forecasts, with a row for each match."""

    market: str | None
    results: Array
    """1, 0.5 or 0 for the first outcome, a draw and the second; NaN for a match that does not count."""
    chances: dict[str, Array]
    neutral: Array
    """Where either outcome might have been listed first."""
    entries: "Scored | None" = None
    """With races: the same for every entrant. Then only a race's first row counts in `results`."""
    sizes: Array | None = None
    """And at that row, the race's number of rows."""

    def whole(self, rows: Array) -> tuple["Scored", Array]:
        """These rows, with the rest of any races that they begin."""
        if self.entries is None or self.sizes is None:
            return self, rows
        return self.entries, rows[self.sizes > 0].repeat(self.sizes[self.sizes > 0])

    def known(self, name: str) -> Array:
        return ~np.isnan(self.chances[name][:, 0] + self.results)

    def table(self, among: Array) -> list[dict[str, Any]]:
        results, rows, first = self.results, [], next(iter(self.chances))
        for name, chances in self.chances.items():
            if not (known := among & self.known(name)).any():
                continue
            each = scores.per_match(chances[known], results[known], 0.5 in results)
            both = known & self.known(first) & (name != first)
            ours, theirs = (scores.log_losses(self.chances[one][both], results[both]) for one in (name, first))
            low, high = scores.block_interval(ours - theirs)
            figures = {score: values.mean() for score, values in each.items()}
            figures["calibration_slope"] = scores.calibration_slope(chances[known], results[known], self.neutral[known])
            if self.sizes is not None:
                entries, at = self.whole(known)
                figures |= races.figures(chances[at], entries.results[at], self.sizes[known])
            if self.market == "score":
                figures = dict.fromkeys(figures, np.nan) | {"log_loss": figures["log_loss"]}
            figures |= {"difference": (ours - theirs).mean() if both.any() else np.nan}
            rows.append(
                self.named(name)
                | {"matches": int(known.sum()), **figures, "difference_low": low, "difference_high": high}
            )
        return rows

    def named(self, name: str) -> dict[str, Any]:
        return ({"market": self.market} if self.market else {}) | {"model": name}


@dataclass(frozen=True, repr=False)
class Evaluation(Tabular):
    matches: Matches
    start: int
    """The first row that is scored."""
    chances: dict[str, Array]
    """Each forecaster's chances of home, draw and away; NaN where it has nothing to go by."""
    markets: list[Scored]
    leaks: dict[str, str]
    """The evidence against each model whose lead over the market is probably a leak."""

    def view(self, by_season: bool = False, calibration: bool = False) -> View:
        caption = f"Scored {periods.described(self.matches, self.start)} on. Each forecast uses only earlier matches."
        if calibration:
            return View(caption, self.calibration(), CALIBRATION)
        note = f"Lower log loss is better. Differences are from {next(iter(self.chances))}, on the same matches."
        note += " A race counts as one match, by the chance of its winner." * self.matches.has_races
        note += "".join(f" Do not trust the score of {name}. {evidence}" for name, evidence in self.leaks.items())
        return View(caption, self.by_season() if by_season else self.table(), SCORES, note)

    def table(self) -> pl.DataFrame:
        """One row per forecaster. `difference` is its log loss minus the first model's, on the matches both cover."""
        return self._scores(np.ones(len(self.matches) - self.start, bool))

    def by_season(self) -> pl.DataFrame:
        """The same for each season or, without seasons, each year."""
        rows = self.matches.named(self.matches.played[self.start :])
        if not self.matches.has("season") and not self.matches.has("date"):
            raise DataError("These matches have neither seasons nor dates to group them by.")
        seasons = rows["season"] if self.matches.has("season") else rows["date"].dt.year().cast(pl.String)
        return pl.concat(
            self._scores((seasons == season).to_numpy()).select(pl.lit(season).alias("season"), pl.all())
            for season in seasons.unique(maintain_order=True)
        )

    def calibration(self) -> pl.DataFrame:
        """For each forecaster and each band of chances, the mean `forecast` and the share `observed`."""
        tables = []
        for each in self.markets:
            if each.market == "score":
                raise DataError(f"{option('calibration', True)} is not for exact scores.", option="calibration")
            for name, chances in each.chances.items():
                whole, known = each.whole(each.known(name))
                shown = chances[known] * [1, 1, 1 if whole is each else np.nan]  # Of an entrant, only the win.
                table = scores.calibration_table(shown, whole.results[known], 0.5 in whole.results)
                tables.append(
                    table.select(*(pl.lit(value).alias(key) for key, value in each.named(name).items()), pl.all())
                )
        return pl.concat(tables)

    def _scores(self, among: Array) -> pl.DataFrame:
        rows = [row for each in self.markets for row in each.table(among)]
        rows = [row | {"is_leak": row["model"] in self.leaks} for row in rows]
        return pl.DataFrame(rows).fill_nan(None) if rows else self.table().clear()


Models = ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike]


@takes_project
def evaluate(
    results: Any,
    models: Annotated[Models | None, About("Each model to score, or own; by default, auto.")] = None,
    *,
    test_from: TestFrom = None,
    market: Annotated[Texts, About(f"Each market to score: {MARKET_NAMES}.", "NAME")] = None,
    line: Line = None,
    common: Annotated[bool, About("Score only the matches that every baseline covers.")] = False,
    devig: Devig = "shin",
    initial: Initial = None,
    **reading: Unpack[Reading],
) -> Evaluation:
    """Score models, by default `auto`, on the matches from `test_from` (a date or a season) or after a warm-up.

    A baseline may cover only some of those matches. With `common`, only the matches that all cover are scored.
    Each `market` is scored at the `line`, or at each match's own. `score_where` narrows the matches that count.
    """
    asked = [market] if isinstance(market, str) else list(dict.fromkeys(market or ()))
    if line is not None:
        checked_market(next((each for each in asked if each in WITH_LINE), "result"), line)
    matches, usual, initial = inputs(results, None, initial, reading, "auto")
    named = _by_name(usual if models is None else models)
    if not (chosen := {name: for_sport(each, matches.sport) for name, each in named.items()}):
        raise ModelError("No model was given.")
    if Terms.of(matches.played).features.keys() - {TEAM} and not any(each.uses.features for each in chosen.values()):
        logging.getLogger("arpad").warning("The features play no part here; auto uses them.")
    start = periods.first_scored(matches, test_from, WARM_UP, chosen.values())
    if start == len(matches):
        raise DataError("No match is left to score. A tuned model is scored only on matches after its fit.")
    if set(asked) - {"result"}:
        refuse_races(matches.played, option("market"))
    markets = [Market(checked_market(name), line, matches, start) for name in asked if name != "result"]
    outcomes = {each.name: each.results for each in markets}  # Refused before the long part.
    others = races.baselines(matches.played[start:], devig) if matches.has_races else baselines(matches, start, devig)
    forecasts = {name: walk_forward(model, matches, start, initial) for name, model in chosen.items()}
    chances = {name: each.select(CHANCES).to_numpy() for name, each in forecasts.items()}
    chances |= {name: each for name, each in others.items() if name not in chances}
    columns = columns_of(matches.played[start:])
    scored = {"result": Scored("result" if asked else None, columns.result, chances, columns.neutral)}
    if matches.has_races:
        entries = replace(scored["result"], results=races.results_of(matches.played[start:]))
        sizes = np.nan_to_num(column(matches.played[start:], "field"), nan=1) * are_first(matches.played[start:])
        scored["result"] = replace(entries, entries=entries, sizes=sizes.astype(np.int64))
    scorelines = {name: scorelines_of(each, matches, start) for name, each in forecasts.items() if markets}
    for each in markets:
        found = {name: each.chances(one) for name, one in scorelines.items()}
        of_markets = each.baselines(others, next(iter(scorelines.values())))
        found |= {name: one for name, one in of_markets.items() if name not in found}
        scored[each.name] = Scored(each.name, outcomes[each.name], found, columns.neutral & (each.name == "handicap"))
    narrowed = [_narrowed(scored[name], matches.scored[start:], common) for name in asked or ["result"]]
    found_leaks = {name: _leak(each, chances[name], others, matches, start, initial) for name, each in chosen.items()}
    return Evaluation(matches, start, chances, narrowed, {name: each for name, each in found_leaks.items() if each})


def _leak(model: Model, chances: Array, baselines: dict[str, Array], matches: Matches, start: int, initial: Any) -> str:
    """Return the evidence that a model's chances of the result are a leak, or nothing."""
    market = baselines.get("market", np.nan * chances)
    rows = matches.played[start + (at := np.flatnonzero(~np.isnan(chances + market)[:, 0]))]
    won, is_close = scores.happened(column(rows, "result")) * 1.0, ~np.isnan(column(rows, "close_home"))
    audit = leaks.Audit("result", rows, chances[at], market[at], is_close, won, np.nan * won)
    suspects = leaks.suspects_of(model, matches.played, initial)
    return audit.finding(suspects, lambda: leaks.plain_forecasts(matches, start).select(CHANCES).to_numpy()[at])


def _narrowed(scored: Scored, counts: Array, common: bool) -> Scored:
    if not (counts & scored.known(first := next(iter(scored.chances)))).any():
        why = f"that {option('score_where')} selects" if not counts.all() else f"that {first} has a forecast for"
        raise DataError(f"Among the matches to score, there is none {why}.")
    if common and not (counts := counts & np.all(list(map(scored.known, scored.chances)), axis=0)).any():
        raise DataError("No match is covered by every baseline.")
    return replace(scored, results=np.where(counts, scored.results, np.nan))


def _by_name(models: Any) -> dict[str, Model]:
    if isinstance(models, Mapping):
        return {name: catalogue.model(model) for name, model in models.items()}
    chosen: dict[str, Model] = {}
    for model in map(catalogue.model, [models] if isinstance(models, str | PathLike | Model) else models):
        is_namesake = chosen.get(model.label, model) != model
        chosen[model.label + f" #{len(chosen) + 1}" * is_namesake] = model
    return chosen
