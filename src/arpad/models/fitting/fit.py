"""Answers questions from what a model has learned: the leaderboard, forecasts and the effects of features."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from arpad.engine.replay import Log
from arpad.engine.state import NOBODY, TEXT, UNDATED, Array, copies_of
from arpad.errors import DataError, ModelError, option
from arpad.matches.calendar import DateLike, as_date
from arpad.matches.quotes import OUTCOMES, column
from arpad.matches.table import SIDES, column_or, columns_of, has, read_only, seats
from arpad.models.field import DRAWS
from arpad.models.fitting.abilities import LearnsEffects, OrderFree, with_ratings
from arpad.models.fitting.activity import are_active
from arpad.models.fitting.chains import numbered
from arpad.models.fitting.leaderboard import leaderboard, ranked
from arpad.models.fitting.learned import Learned
from arpad.models.fitting.logs import forecast_columns, logged
from arpad.models.fitting.tags import start_at_tags
from arpad.models.scorelines.distribution import Scorelines
from arpad.models.scorelines.tally import of_sets

STALE_DAYS = 400
_FIRST = ("home", "away", "p_home", "p_draw", "p_away", "fair_home", "fair_draw", "fair_away", "expected_margin")
_EFFECTS = dict.fromkeys(("feature", "item"), pl.String) | dict.fromkeys(
    ("matches", "effect", "uncertainty", "total_effect", "total_uncertainty"), pl.Float64
)


class Fit(Learned):
    """A model that has learned some matches. It gives their leaderboard, and forecasts the matches to come."""

    def table(
        self,
        top: int | None = None,
        min_matches: int = 0,
        active_since: DateLike | None = None,
        hidden: Sequence[str] = (),
        everyone: bool = True,
    ) -> pl.DataFrame:
        """The leaderboard. The filters hide rows and change no rating."""
        model, (state, ratings), pool = with_ratings(self.model), self.brought_to(self.today), self.pool_numbers()
        more = {"active": self.active(pool)} | ({"pool": pool.clip(1)} if pool.max(initial=0) > 1 else {})
        table = leaderboard(model, state, ratings, self.competitors, self.contexts, **more)
        if "attack" in table and (self.has_sets or self.has_lengths or self.tally.has_target()):
            table = table.drop("attack", "defence")  # Play ends when enough is won, so a total says only how close.
        if active_since is not None:
            if self.day == UNDATED:
                raise DataError(f"{option('active_since')} needs dates, and these matches have none.")
            table = table.filter(pl.col("last_played") >= as_date(active_since))
        elif not everyone:
            table = table.filter("active")
        names = [found[1] for name in hidden if (found := self.competitors.find(name))]
        return ranked(table.filter(pl.col("matches") >= min_matches, ~pl.col("name").is_in(names)), top)

    def active(self, pool: Array) -> Array:
        """Whether each competitor still plays, given their `pool_numbers`."""
        return are_active(self.state.careers[: len(pool)], pool, self.season)

    def pool_numbers(self) -> Array:
        """Each competitor's pool, from 1 for the largest. It is 0 for a newcomer, and for all if no label is stated."""
        careers = self.state.careers[: len(self.competitors)]
        if not self.pools.leaders or self.model.uses.chances:
            return np.zeros(len(careers), int)
        tied = ~np.isnan(careers["given"])
        for name, _ in self.model.anchors if isinstance(self.model, OrderFree) else ():
            tied[self.competitors.code(name)] = True
        leaders = self.pools.of_all(careers["played"], np.flatnonzero(tied))
        return numbered(leaders, careers["played"] > 0, np.zeros(len(careers)))

    def unlinked(self, rows: pl.DataFrame) -> tuple[Array, str]:
        """Which coming rows are in a match or a race between different pools, and a sentence about the first one."""
        if (pool := self.pool_numbers()).max(initial=0) < 2 or rows.is_empty():
            return np.zeros(len(rows), bool), ""
        return self.pools.apart(pool, rows, self.competitors.names, cache(self.is_placed))

    def refuse_unlinked(self, rows: pl.DataFrame) -> None:
        """Raises `DataError` if any of these coming matches is between different pools."""
        if why := self.unlinked(rows)[1]:
            raise DataError(why)

    def forecast(self, rows: pl.DataFrame | None = None) -> pl.DataFrame:
        """The chances in some coming matches, by default the fixtures. `rows` are in the fit's own codes.

        A match whose date has passed is forecast as if it were played on the day of the latest result.
        """
        if rows is not None:
            self.refuse_unlinked(rows)
        rows = self.fixtures if rows is None else rows
        assert rows is not None
        if self.model.uses.chances and rows.height and "p_home" not in rows.columns:
            raise ModelError(f"{self.model.label} forecasts only matches that come with their p_home.")
        due = self._with_lengths(rows).with_columns(
            pl.max_horizontal(pl.col(f"^{name}$").cast(pl.Int32), pl.lit(now, pl.Int32)).alias(name)
            for name, now in {"date": self.day, "season": self.season}.items()
        )
        columns = columns_of(self.prepared(due, in_turn=False))
        if columns.race.size:
            log = logged(self.model, self.copy_of_state(), columns, learn=False)
            is_thin = log.experience < self.model.thin_below
            return self._described(rows, log, is_thin)
        # Each fixture gets its own copy of its competitors, so that one's date has no bearing on another's.
        members = np.stack([columns.home, columns.away])
        places = np.arange(members.size, dtype=members.dtype).reshape(members.shape)
        home, away = read_only(np.where(members == NOBODY, members, places))
        state = copies_of(self.state, members.ravel())
        if members.ndim == 2:
            start_at_tags(state.careers, rows.with_columns(home=home, away=away), self.model)
        played, last = (state.careers[name].reshape(members.shape) for name in ("played", "day"))
        is_stale = ((played > 0) & (last < self.day - STALE_DAYS) & (last != UNDATED) & (members != NOBODY)).any(axis=0)
        log = logged(self.model, state, columns._replace(home=home, away=away), learn=False)
        is_thin = (log.experience < self.model.thin_below) | (is_stale if is_stale.ndim == 1 else is_stale.any(axis=1))
        named, lengths = dict(zip(self.model.shape.forecast, log.forecasts, strict=True)), column(due, "best_of")
        for length in np.unique(lengths := np.nan_to_num(lengths)).tolist():
            for name, each in self.within_rules(named, length).items():
                np.copyto(named[name], each, where=lengths == length)
        table = self._described(rows, log, is_thin | (named["unlinked"] > 0))
        fair = {f"fair_{each}": pl.when(pl.col(f"p_{each}") > 0).then(1 / pl.col(f"p_{each}")) for each in OUTCOMES}
        return table.with_columns(**fair).select(*_FIRST, pl.exclude(_FIRST))

    def within_rules(self, forecast: Mapping[str, Any], best_of: float) -> dict[str, Any]:
        """The numbers of a forecast that have to change, to agree with the length of its match and the scores so far.

        Each value is a number or an array. `best_of` is 0 for none.
        """
        seen, win, margin = self.tally.counted().edition, forecast["expected"], forecast["expected_margin"]
        target, found = 0.0 if self.model.uses.chances else seen.target(best_of), {}
        if target:
            (wins, of_a_set, margins, totals, _), usual = of_sets(target), seen.target(seen.lengths[0])
            if not self.state.shared[DRAWS]:
                if usual not in (0, target) and not self.model.uses.best_of:  # Its chance is for the usual length.
                    win = np.interp(np.interp(win, *of_sets(usual)[:2]), of_a_set, wins)
                found = {"expected": win, "p_home": win, "p_draw": 0.0, "p_away": 1 - win}
            found |= {"expected_total": np.interp(win, wins, totals)} if "expected_total" in forecast else {}
            margin = np.interp(win, wins, margins) + 0 * margin  # It stays NaN if the model forecasts no scores.
        # At most, the favourite always wins by the widest margin yet, or by all the sets of a length that is new.
        most = max(seen.widest, target * (best_of not in seen.lengths)) * (0.5 + abs(win - 0.5))
        return found | {"expected_margin": np.sign(margin) * np.fmin(abs(margin), most)}

    def items_in(self, rows: pl.DataFrame) -> list[dict[str, Any]]:
        """Each row's features that are text. The list is empty if there are none, or if the model ignores them."""
        items = rows.select(pl.selectors.contains("feature:") & pl.selectors.string())
        return items.to_dicts() if self.model.uses.features else []

    def _described(self, rows: pl.DataFrame, log: Log, is_thin: Array) -> pl.DataFrame:
        """The forecasts in a `log`, with `provisional`. Where rows name items, `new_items` lists any that are new."""
        table = self.named(rows).with_columns(**forecast_columns(self.model, log), provisional=is_thin)
        new = pl.Series([", ".join(item for _, item in self.terms.unseen(each)) for each in self.items_in(rows)])
        if new.is_empty():
            return table
        return table.with_columns(pl.col("provisional") | (new != ""), new_items=new.replace("", None))

    def effects(self) -> pl.DataFrame:
        """A row for the effect of each feature, and one for each item of a feature that is text."""
        rows = [
            (name, *row)
            for name, each in self.terms.features.items()
            if isinstance(self.model, LearnsEffects)
            for row in self.model.effects(self.state, each.term, each.items if each.kind >= TEXT else None)
        ]
        return pl.DataFrame(rows, _EFFECTS, orient="row").fill_nan(None).cast({"matches": pl.Int64})

    def scorelines(self, rows: pl.DataFrame, forecasts: pl.DataFrame | None = None) -> Scorelines:
        """The chance of each score in these coming matches. Their `forecasts` save making them again."""
        lengths = pl.Series("best_of", column(self._with_lengths(rows), "best_of"))
        forecasts = self.forecast(rows) if forecasts is None else forecasts
        return Scorelines(forecasts.with_columns(lengths), [self.tally.counted().edition], np.zeros(len(rows)))

    def _with_lengths(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A match that names no length has the usual one."""
        if has(rows, "best_of") and self.model.uses.best_of and self.state.careers["played"].any():
            self.require_lengths()
        usual = self.tally.usual_length() if self.has_lengths else None
        return rows.with_columns(best_of=pl.coalesce("^best_of$", usual)) if usual else rows

    def require_lengths(self) -> None:
        """Raises `DataError` unless the results show what the length of a match does."""
        if not self.has_lengths:
            why = "needs results with a best_of column, to learn what a match's length does, and these have none"
            raise DataError(f"{option('best_of')} {why}. For a series of games, simulate a bracket.", option="best_of")

    def named(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The columns that say which match each row is, with names and labels in place of codes."""
        labels = dict.fromkeys(seats(rows), self.competitors.names) | {"context": self.contexts.names}
        if self.calendar.labels and "season" in rows.columns:  # A forecast may look past the last season known.
            labels["season"] = pl.Series(self.calendar.labels_through(rows.select(pl.max("season")).item() or 0))
        known = {name: each for name, each in labels.items() if name in rows and (len(each) or name in SIDES)}
        named = {name: each.gather(rows[name]) for name, each in known.items()}
        date, neutral = column_or(rows, "date", None, pl.Date), column_or(rows, "neutral", False, pl.Boolean)
        table = pl.DataFrame({"date": date, **named, "neutral": neutral})
        return table.with_columns(rows.select(pl.col("^competition$").cast(pl.String)))
