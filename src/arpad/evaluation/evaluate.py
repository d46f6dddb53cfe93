"""`arpad.evaluate`: models and baselines, scored on the same later matches."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import DataError, ModelError
from arpad.evaluation import leaks, periods, scores
from arpad.evaluation.baselines import baselines
from arpad.evaluation.walk import walk_forward
from arpad.matches.table import Matches, columns_of
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.model import Model
from arpad.ratings.inputs import inputs
from arpad.reading.project import takes_project
from arpad.tables import Column, Row, Tabular, View

WARM_UP = 0.3


def _interval(row: Row) -> str | None:
    low, high = row.get("difference_low"), row.get("difference_high")
    return None if low is None else f"{low:+.4f} to {high:+.4f}"


SCORES = [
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
    Column("Model", "model"),
    Column("Chance", lambda row: f"{row['low']:.0%} to {row['high']:.0%}", "s"),
    Column("Forecasts", "forecasts", ",d"),
    Column("Mean", "forecast", ".1%"),
    Column("Happened", "observed", ".1%"),
]


@dataclass(frozen=True, repr=False)
class Evaluation(Tabular):
    matches: Matches
    start: int
    """The first row that is scored."""
    chances: dict[str, Array]
    """Each forecaster's chances of home, draw and away; NaN where a baseline has nothing to go by."""

    def view(self, by_season: bool = False, calibration: bool = False) -> View:
        caption = f"Scored {periods.described(self.matches, self.start)} on. Each forecast uses only earlier matches."
        if calibration:
            return View(caption, self.calibration(), CALIBRATION)
        note = f"Lower log loss is better. Differences are from {next(iter(self.chances))}, on the same matches."
        note += "".join(f" But {name} {leaks.WARNING}" for name in self.too_good())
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
        results, tables = self._results, []
        for name, chances in self.chances.items():
            known = ~np.isnan(chances[:, 0])
            table = scores.calibration_table(chances[known], results[known], 0.5 in results)
            tables.append(table.select(pl.lit(name).alias("model"), pl.all()))
        return pl.concat(tables)

    def too_good(self) -> list[str]:
        """The forecasters whose lead over the market is a sign of a leak."""
        if (market := self.chances.get("market")) is None:
            return []
        happened = scores.happened(self._results)
        known = {name: ~np.isnan(each + market)[:, 0] for name, each in self.chances.items()}
        return [
            name for name, at in known.items() if leaks.is_too_good(self.chances[name][at], market[at], happened[at])
        ]

    @property
    def _results(self) -> Array:
        return self.matches.played["result"][self.start :].to_numpy()

    def _scores(self, among: Array) -> pl.DataFrame:
        results, rows = self._results, []
        neutral, with_draws = columns_of(self.matches.played[self.start :]).neutral, 0.5 in results
        first = next(iter(self.chances.values()))
        for name, chances in self.chances.items():
            known = among & ~np.isnan(chances[:, 0])
            if not known.any():
                continue
            each = scores.per_match(chances[known], results[known], with_draws)
            differences = each["log_loss"] - scores.log_losses(first[known], results[known])
            low, high = (np.nan, np.nan) if chances is first else scores.block_interval(differences)
            rows.append(
                {"model": name, "matches": int(known.sum())}
                | {score: values.mean() for score, values in each.items()}
                | {"calibration_slope": scores.calibration_slope(chances[known], results[known], neutral[known])}
                | {"difference": np.nan if chances is first else differences.mean()}
                | {"difference_low": low, "difference_high": high}
            )
        return pl.DataFrame(rows).fill_nan(None) if rows else self.table().clear()


@takes_project()
def evaluate(
    results: Any,
    models: ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike] | None = None,
    *,
    test_from: periods.TestFrom = None,
    common: bool = False,
    devig: str = "shin",
    initial: Any = None,
    **reading: Any,
) -> Evaluation:
    """Score models, by default `auto`, on the matches from `test_from` (a date or a season) or after a warm-up.

    A baseline may cover only some of those matches. With `common`, only the matches that all cover are scored.
    """
    matches, usual, initial = inputs(results, None, initial, reading, "auto")
    if not (chosen := _by_name(usual if models is None else models)):
        raise ModelError("No model was given.")
    start = periods.first_scored(matches, test_from, WARM_UP, chosen.values())
    if start == len(matches):
        raise DataError("No match is left to score. A tuned model is scored only on matches after its fit.")
    others = baselines(matches, start, devig)
    chances = {name: walk_forward(model, matches, start, initial) for name, model in chosen.items()}
    chances |= {name: each for name, each in others.items() if name not in chances}
    if common:
        gaps = np.any([np.isnan(each[:, :1]) for each in chances.values()], axis=0)
        if gaps.all():
            raise DataError("No match is covered by every baseline.")
        chances = {name: np.where(gaps, np.nan, each) for name, each in chances.items()}
    return Evaluation(matches, start, chances)


def _by_name(models: Any) -> dict[str, Model]:
    if isinstance(models, Mapping):
        return {name: catalogue.model(model) for name, model in models.items()}
    chosen: dict[str, Model] = {}
    for model in map(catalogue.model, [models] if isinstance(models, str | PathLike | Model) else models):
        is_namesake = chosen.get(model.label, model) != model
        chosen[model.label + f" #{len(chosen) + 1}" * is_namesake] = model
    return chosen
