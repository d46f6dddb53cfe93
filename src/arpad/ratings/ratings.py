"""`Ratings`, and `rate`, which makes them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from arpad import disk
from arpad.engine.state import State, resized
from arpad.errors import DataError, some_of
from arpad.matches.calendar import DateLike, date_of
from arpad.matches.classes import classified, remarks
from arpad.matches.table import Matches
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.fitting.fit import Fit, before_any_match
from arpad.models.fitting.leaderboard import leaderboard
from arpad.models.fitting.search import centred, tuned
from arpad.models.model import Model
from arpad.ratings import forecasts, storage, views
from arpad.ratings.batched import in_batches
from arpad.ratings.fixtures import every_pair, fixtures_between, recoded, still_to_play
from arpad.ratings.history import history, own_histories
from arpad.ratings.prediction import Prediction, Predictor, rating_of
from arpad.ratings.recording import Recorder
from arpad.ratings.terms import Side, members, on_terms, terms_of
from arpad.reading.lists import read_initial
from arpad.reading.options import Options
from arpad.reading.read import flat, read
from arpad.tables import Tabular, View


class Ratings(Recorder, Tabular):
    """The ratings after some matches. `Ratings(model)` starts before the first; `rate` and `load` start later."""

    def __init__(self, model: ModelLike = "classic", initial: Any = None) -> None:
        self._begin(before_any_match(catalogue.model(model), None, initial))

    def _begin(
        self, fit: Fit, matches: Matches | None = None, initial: Any = None, has_history: bool = True
    ) -> "Ratings":
        super().__init__(fit)
        self.matches = matches
        """What `rate` read."""
        self._initial, self._predictor = initial, Predictor(fit.model)
        self._loaded: State | None = fit.copy_of_state() if matches is None and has_history else None
        return self

    @property
    def model(self) -> Model:
        return self.fit.model

    def __getitem__(self, name: str) -> float:
        """One competitor's rating."""
        return rating_of(self.fit, self.fit.competitors.code(name))

    def __contains__(self, name: str) -> bool:
        return self.fit.competitors.find(name) is not None

    def __iter__(self) -> Iterator[str]:
        """The names, best first."""
        return iter(self.table()["name"])

    def view(self) -> View:
        table, through = self.table(), f", through {date}" if (date := date_of(self.fit.day)) else ""
        return View(f"Ratings under {self.model.label}{through}.", table, views.leaderboard(table))

    def remarks(self) -> list[str]:
        """What had to be assumed about the matches, and any hindsight."""
        matches, through = self.matches, self.model.fitted_through
        if matches is None:
            return []
        said = remarks(matches, self.model) + self.unmatched()
        if through and matches.last_date and through > matches.last_date:
            said.insert(0, f"It was tuned through {through}, so it has hindsight of matches up to then.")
        return said

    def unmatched(self) -> list[str]:
        """Where the starting ratings and the results do not name the same competitors."""
        if self._initial is None:
            return []
        names = self.fit.competitors.names
        careers = self.fit.state.careers[: len(names)]
        lacking = {
            "No starting rating": names.filter(np.isnan(careers["given"]) & (careers["played"] > 0)),
            "A starting rating but no match": names.filter(~np.isnan(careers["given"]) & (careers["played"] == 0)),
        }
        return [f"{what}: {some_of(who.sort())}." for what, who in lacking.items() if len(who)]

    def so_far(self) -> Matches | None:
        """What `rate` read, with the recorded results played."""
        matches, fit = self.matches, self.fit
        if matches is None or not self._recorded:
            return matches
        recorded = self.recorded_rows()
        unused = [name for name in ("day", "date", "season") if name not in matches.played.columns]
        return replace(
            matches,
            played=pl.concat([matches.played, recorded.drop(unused)], how="diagonal_relaxed"),
            fixtures=still_to_play(matches.fixtures, recorded),
            names=fit.competitors.names,
            calendar=fit.calendar,
        )

    def table(self, top: int | None = None, min_matches: int = 0, active_since: DateLike | None = None) -> pl.DataFrame:
        """The leaderboard. The filters hide rows and change no rating."""
        with self.lock:
            return leaderboard(self.fit, top, min_matches, active_since)

    def history(self, name: str | Sequence[str] | None = None) -> pl.DataFrame:
        """Each match with its forecast and changes; or those of a `name`, or of several, from their own side.

        Loaded ratings have no earlier matches.
        """
        if self.matches is None and self._loaded is None:
            raise DataError("These matches were rated in batches, and not kept. Use arpad.rate(arpad.read(...)).")
        with self.lock:
            fit, recorded = self.fit, self.recorded_rows()
            start = self._loaded or before_any_match(self.model, self.matches, self._initial).state
            start = resized(start, len(fit.competitors), fit.own_width())
        rows = recorded if self.matches is None else classified(self.matches, self.model)
        if self.matches is not None and recorded.height:
            rows = pl.concat([rows, recorded], how="diagonal_relaxed")
        if name is None:
            return history(fit, start, rows)
        codes = dict.fromkeys(map(fit.competitors.code, members(name)))
        if not codes:
            raise DataError("No name was given.")
        return own_histories(fit, start, rows, list(codes))

    def predict(
        self,
        home: Side,
        away: Side,
        *,
        neutral: bool | None = None,
        date: DateLike | None = None,
        season: object = None,
        context: str | None = None,
        best_of: int | None = None,
        spread: float | None = None,
    ) -> Prediction:
        """The chances in one match. A later `date` or `season` applies the reversion that is due by then.

        With the home side's `spread`, it also gives the chances of covering it and of a push.
        """
        with self.lock:
            terms = terms_of(self.fit, neutral, date, season, context, best_of, spread)
            return self._predictor.predict(self.fit, home, away, terms)

    def forecast(self, fixtures: Any = None, **terms: Any) -> pl.DataFrame:
        """The chances in many matches: those of a file or table, of (home, away) pairs, or the results' own fixtures.

        `neutral`, `date`, `season`, `context`, `best_of` and `spread` apply to them all.
        """
        with self.lock:
            return forecasts.forecast(self.fit, self.coded(fixtures, **terms))

    def forecast_all_pairs(self, **terms: Any) -> pl.DataFrame:
        """Every pairing of those who played in the latest season, both ways round unless the ground is neutral."""
        with self.lock:
            return forecasts.forecast(self.fit, every_pair(self.fit, **terms))

    def kaggle_submission(self, season: object = None) -> pl.DataFrame:
        """March Mania's form: `ID` is `SEASON_LOW_HIGH`, and `Pred` the lower id's chance on neutral ground."""
        with self.lock:
            return forecasts.kaggle_submission(self.fit, season)

    def coded(self, fixtures: Any = None, **terms: Any) -> pl.DataFrame:
        """Fixtures as the engine takes them."""
        if isinstance(fixtures, list | tuple) and fixtures and isinstance(fixtures[0], tuple | list):
            rows = fixtures_between(self.fit, fixtures)
        elif fixtures is not None:
            rows = recoded(self.fit, read(fixtures), None if (known := self.so_far()) is None else known.played)
        elif (known := self.so_far()) is not None:
            rows = known.fixtures
        else:
            raise DataError("These ratings hold no matches, so they have no fixtures of their own.")
        return on_terms(self.fit, rows, **terms)

    def save(self, path: disk.PathLike) -> None:
        """Write the state as JSON. It grows with competitors, not with matches."""
        with self.lock:
            document = storage.encode(self.fit)
        with disk.writing(path) as file:
            file.write(document)


def rate(results: Any, model: ModelLike = "classic", *, initial: Any = None, **reading: Any) -> Ratings:
    """Replay results under a model. `results` and `reading` are what `read` takes.

    `initial` gives starting ratings: a mapping from name to rating, or a file or table of `name`, `rating` and
    optionally `matches`. Large Parquet files are rated in batches, and then have no history or fixtures.
    """
    chosen, initial = catalogue.model(model), None if initial is None else read_initial(initial)
    sources = flat([results])
    if fit := in_batches(sources, chosen, initial, Options(**reading)):
        return Ratings.__new__(Ratings)._begin(fit, has_history=False)
    matches = read(*sources, **reading)
    fit = before_any_match(chosen, matches, initial)
    if chosen.auto:
        careers = fit.state.careers
        fit.model = centred(tuned(chosen, matches, careers), matches, careers)
        fit.state = fit.copy_of_state()
    fit.play(matches)
    return Ratings.__new__(Ratings)._begin(fit, matches, initial)


def load(path: disk.PathLike) -> Ratings:
    """Open what `Ratings.save` wrote."""
    return Ratings.__new__(Ratings)._begin(storage.decode(path))
