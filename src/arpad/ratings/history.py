"""Every match with its forecast, and the factors behind its rating changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from arpad.engine.replay import Log
from arpad.engine.state import Array, State, resized, seats_in
from arpad.errors import option
from arpad.matches.fields import checked
from arpad.matches.quotes import column
from arpad.matches.races import has_races
from arpad.matches.table import SIDES, column_or, columns_of, has, seats
from arpad.models.fitting.fit import Fit
from arpad.models.fitting.logs import forecast_columns, logged, side_means
from arpad.models.scorelines.distribution import Scorelines
from arpad.models.scorelines.tally import Tally, of_sets
from arpad.ratings import races
from arpad.ratings.markets import needs_scores

_FIRST = ("date", "home", "away", "result", "home_rating", "away_rating", "expected", "p_home", "p_draw", "p_away")
_FIRST += ("home_change", "away_change", "home_score", "away_score", "neutral")  # type: ignore[assignment]
_EVIDENCE = r"^(market_margin|(home|away)_(shots|shots_on_target|xg))$"


@dataclass
class Replay:
    """The matches in the engine's codes, and where the ratings stood before them."""

    fit: Fit
    start: State
    tally: Tally
    rows: pl.DataFrame
    _whole: Log | None = None

    def keep(self) -> None:
        """Logs every match once, at up to 200 bytes each, so that no later history needs a replay."""
        self._whole = self._log(None)

    def of_all(self, total: float | None = None) -> pl.DataFrame:
        """Return a row for each match or entrant. With a `total` line, it has the chance of going over."""
        rows, log = self.rows, self._log(None)
        table = self._in_sets(_table(self.fit, rows, log), log)
        if has_races(rows):
            races.refuse_details(total=total)
            return races.by_entrant(table, rows)
        if total is not None and rows.height > 1 and not has(table, "expected_margin"):
            raise needs_scores(option("total"), self.fit)
        forecasts_totals = has(table, "expected_total") and has(rows, "home_score")
        return self._with_scores(table, log, total) if forecasts_totals or total is not None else table

    def of(self, competitors: Sequence[int], total: float | None = None) -> pl.DataFrame:
        """Return each competitor's matches in turn, from their own side."""
        seated = pl.col(seats(self.rows))
        found = pl.any_horizontal(seated == competitors[0] if len(competitors) == 1 else seated.is_in(competitors))
        kept = self.rows.select(pl.arg_where(found)).to_series().to_numpy()
        own, (side, seat, place) = appearances(self.fit, self.rows.select(seated)[kept], competitors)
        whole, places = (self._log(kept), place) if self._whole is None else (self._whole, kept[place])
        log = Log(*(each[..., places] for each in whole))
        rating, k, change = (each[side, seat, np.arange(len(own))] + 0.0 for each in (log.ratings, log.k, log.changes))
        own = own.with_columns(number=log.rows + 1, rating=rating, k=k, change=change).fill_nan(None)
        after = pl.col("rating") + pl.col("change")
        carried = (pl.col("rating") - after.shift().over("name")).fill_null(0.0)
        played = self.rows[log.rows]
        table = self._in_sets(_table(self.fit, played, log), log)
        table = table.hstack(own.with_columns(new_rating=after, carried=carried))
        if has_races(self.rows):
            races.refuse_details(total=total)
            return races.by_entrant(table, played)
        if self.fit.model.uses.prices:  # The surprise then also comes of the prices and the shots.
            by_odds = 1 / (1 + (-column_or(played, "market_odds", None, pl.Float64)).exp())
            table = table.with_columns(*played.select(_EVIDENCE), market_expected=by_odds.fill_nan(None))
        table = table if total is None else self._with_scores(table, log, total)
        uncertainty = pl.when(side="home").then("home_uncertainty").otherwise("away_uncertainty")
        return table.with_columns(uncertainty=uncertainty) if "home_uncertainty" in table.columns else table

    def _log(self, kept: Array | None) -> Log:
        state = resized(self.start, *self.start.own.shape)
        return logged(self.fit.model, state, columns_of(self.rows), True, kept)

    def _in_sets(self, table: pl.DataFrame, log: Log) -> pl.DataFrame:
        """Work out a match's margin and total from its chance, if earlier scores had shown how many sets win it."""
        tally = self.fit.tally
        if not (tally.has_target() or (self.fit.has_lengths and tally.counted().edition.counts_sets)):
            return table
        editions, edition_of = self.tally.through(self.rows, log.rows)
        lengths, length_of = np.unique(np.nan_to_num(column(self.rows, "best_of")[log.rows]), return_inverse=True)
        targets = np.array([list(map(each.target, lengths.tolist())) for each in editions])[edition_of, length_of]
        for target in np.unique(targets[targets > 0]).tolist():
            wins, _, margins, totals, _ = of_sets(target)
            for name, means in {"expected_margin": margins, "expected_total": totals}.items():
                mean = pl.Series(np.interp(column(table, "expected"), wins, means))
                kept = pl.when(pl.Series(targets != target)).then(pl.col(f"^{name}$"))
                table = table.with_columns(kept.otherwise(mean))
        return table

    def _with_scores(self, table: pl.DataFrame, log: Log, total: float | None) -> pl.DataFrame:
        if not has(self.rows, "home_score"):
            raise needs_scores(option("total"))
        scorelines = Scorelines.in_turn(table, self.rows, log.rows, start=self.tally)
        added = dict(zip(("expected_home_score", "expected_away_score"), scorelines.means().T, strict=True))
        added["p_score"] = scorelines.chance_of(column(table, "home_score"), column(table, "away_score"))
        if total is not None:
            added["p_over"] = scorelines.chances("total", checked("total_line", total))[:, 0]
        return table.with_columns(pl.Series(name, values, nan_to_null=True) for name, values in added.items())


def appearances(fit: Fit, rows: pl.DataFrame, competitors: Sequence[int]) -> tuple[pl.DataFrame, tuple[Array, ...]]:
    """Find each time that each competitor in turn is in these rows.

    Returns a table of the name, the row's number from 1 and the side; and the side, seat and row as indices.
    """
    columns = columns_of(rows)
    members = np.stack([columns.home, columns.away], axis=1).reshape(-1, 2, seats_in(columns))
    row, side, seat = np.hstack([np.nonzero(members == competitor) for competitor in competitors])
    names = fit.competitors.names.gather(members[row, side, seat])
    return pl.DataFrame({"name": names, "number": row + 1, "side": pl.Series(SIDES).gather(side)}), (side, seat, row)


def _table(fit: Fit, rows: pl.DataFrame, log: Log) -> pl.DataFrame:
    model = fit.model
    table = fit.named(rows).with_columns(
        *rows.select("^(written_score|retired)$"),
        result=rows["result"],
        **{name: column_or(rows, name, None, pl.Float64) for name in ("home_score", "away_score")},
        **forecast_columns(model, log),
        **{f"{side}_k": side_means(log.k[index]) for index, side in enumerate(SIDES)},
        weight=column_or(rows, "weight", 1.0, pl.Float64),
        **dict(zip(model.shape.factors, log.factors, strict=True)),
        **{f"{side}_change": side_means(log.changes[index]) + 0.0 for index, side in enumerate(SIDES)},
    )
    if model.fitted_through or model.fitted_matches:
        by_date = pl.col("date") <= model.fitted_through if model.fitted_through else None
        table = table.with_columns(in_sample=pl.coalesce(by_date, pl.Series(log.rows < model.fitted_matches)))
    return table.select(*_FIRST, pl.exclude(_FIRST))
