"""`Ratings`: a fit that can be asked, continued and saved."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, Unpack, cast

import msgspec
import numpy as np
import polars as pl

from arpad import disk
from arpad.engine.state import State, resized
from arpad.errors import DataError, option
from arpad.matches.calendar import DateLike, as_date, date_of
from arpad.matches.races import TEAM, are_first, refuse_races
from arpad.matches.table import Matches
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.fitting.abilities import OrderFree, Rated
from arpad.models.fitting.classes import remarks
from arpad.models.fitting.fit import Fit, before_any_match
from arpad.models.fitting.tags import start_at_tags
from arpad.models.model import Model
from arpad.models.scorelines.tally import Tally
from arpad.options.keywords import checked, documented
from arpad.options.shared import ActiveSince, Filters, Fixtures, Line, Market, MinMatches, Reading, Since, Top
from arpad.ratings import caveats, forecasts, races, views
from arpad.ratings.details import Details, RaceDetails, Side, sides_of, value_of, with_details
from arpad.ratings.fixtures import check_own_contexts, every_pair, fixtures_between, recoded
from arpad.ratings.hindsight import refuse_past, refuse_played
from arpad.ratings.history import Replay
from arpad.ratings.live import storage
from arpad.ratings.live.journal import KEPT, Journal
from arpad.ratings.live.race_recording import RaceRecorder
from arpad.ratings.live.recording import check_name
from arpad.ratings.live.updating import learn, new_results
from arpad.ratings.movers import with_moves
from arpad.ratings.prediction import Prediction, Predictor, rating_of
from arpad.ratings.smoothed import smoothed_history
from arpad.reading.fixtures import read_fixtures
from arpad.reading.lists import read_initial
from arpad.reading.options import Options
from arpad.reading.read import read
from arpad.tables import Tabular, View


class Ratings(RaceRecorder, Tabular):
    """The ratings after some matches. `Ratings(model)` starts before the first; `rate` and `load` start later.

    Unless `initial` is a file or a table, names are compared exactly.
    With `venue="home"` the first side is at home, and with `"neutral"` nobody is; by default, only under a model that
    states a home advantage. Without `keep_history`, the history is let go once 2,000 results have been added.
    """

    @checked
    def __init__(
        self, model: ModelLike = "classic", initial: Any = None, *, venue: str | None = None, keep_history: bool = False
    ) -> None:
        chosen, venue = catalogue.model(model), Options(venue=venue).venue
        fit = before_any_match(chosen, None, initial, exact_names=initial is None or isinstance(initial, Mapping))
        fit.has_home_side = venue == "home" if venue else chosen.uses.stated_home
        self._begin(fit, chosen, Journal(), initial, keep_history)

    @classmethod
    def of(
        cls, fit: Fit, model: Model, held: Matches | Journal | None, initial: Any = None, keep_history: bool = False
    ) -> Self:
        """`held` says which results the fit has learned. It is None if they were rated in batches."""
        return cls.__new__(cls)._begin(fit, model, held, initial, keep_history)

    def _begin(self, fit: Fit, model: Model, held: Matches | Journal | None, initial: Any, keep_history: bool) -> Self:
        matches, journal = (held, Journal()) if isinstance(held, Matches) else (None, held)
        super().__init__(fit, journal or Journal.blind(fit.day), matches, keep_history)
        self.matches, self.given_model, self.initial = matches, model, initial
        """What `rate` was given. `auto` is as it was before it was tuned."""
        self.hidden: Sequence[str] = ()
        """Those who are rated, but left off the leaderboard."""
        self.since: DateLike | None = None
        """The day from which the leaderboard shows moves, unless it is given another."""
        self._predictor = Predictor(self.model)
        self._start: State | None = fit.copy_of_state() if matches is None and journal else None
        self._first_tally = Tally() if self._start is None else fit.tally.copy()
        """Where the history starts, unless that is before the `matches`."""
        self._has_history, self._before_start = journal is not None, 0
        return self

    @property
    def model(self) -> Model:
        return cast(Model, self.fit.model)

    def __getitem__(self, name: str) -> float:
        """One competitor's rating."""
        return rating_of(self.fit, self.fit.competitors.code(name))

    def __setitem__(self, name: str, rating: float) -> None:
        """Gives a competitor, who may be new, this rating. Their record stays, and the history starts afresh."""
        self.refuse_if_order_free()
        check_name(name)
        given = read_initial({"competitor": rating})
        if given.is_empty():
            raise DataError.invalid("rating", rating, "a number")
        with self.lock:
            self.fit.set_rating(name, given)
            self._restart_history()

    def __delitem__(self, name: str) -> None:
        """Forgets a competitor. The others keep their ratings, and the history starts afresh."""
        with self.lock:
            ids, code = self.journal().ids, self.fit.competitors.code(name)
            self._journal, shown = Journal.blind(self.fit.day), self.fit.competitors.entry(name)[1]
            self._journal.ids = ids
            for _, changes in ids.values():
                changes.pop(shown, None)
            self.fit.remove(code)
            self.matches = None
            self._restart_history()

    def __contains__(self, name: str) -> bool:
        return self.fit.competitors.find(name) is not None

    def __iter__(self) -> Iterator[str]:
        """The names, best first."""
        return iter(self.table()["name"])

    @checked
    def view(self, *filters: Any, **named: Unpack[Filters]) -> View:
        """It takes what `table` takes, and says so in the caption."""
        table, caption = self.table(*filters, **named), f"{self.caption()} {views.filtered(*filters, **named)}".strip()
        return View(caption, table, views.leaderboard(table), views.leaderboard_key(table, self.model.thin_below))

    def caption(self) -> str:
        return f"Ratings under {self.model.label}{f', through {date}' if (date := date_of(self.fit.day)) else ''}."

    def model_line(self) -> str:
        """The model, and what a reader of its numbers has to know."""
        fit, said = self.fit, [f"Model: {self.model.label}."]
        said += [] if self.matches is None else caveats.idle_terms(fit, self.matches)
        said += views.effects(self.effects()) if fit.terms.features else []
        said += self.remarks()
        if isinstance(fit.model, OrderFree):
            terms = {name: feature.term for name, feature in fit.terms.features.items()}
            said += fit.model.findings(fit.state, fit.competitors.names, terms)
        return " ".join(said)

    def explanation(self) -> str:
        """How a change comes about."""
        model = self.model if isinstance(self.model, Rated) else Rated
        return model.race_explanation if self.matches and self.matches.has_races else model.explanation

    def remarks(self) -> list[str]:
        """What had to be assumed about the matches, and any hindsight."""
        if self.matches is None:
            return []
        return caveats.hindsight(self.fit, self.matches) + remarks(self.matches, self.model) + self.unmatched()

    def unmatched(self) -> list[str]:
        return [] if self.initial is None else caveats.unmatched(self.fit)

    def so_far(self) -> Matches | None:
        """What `rate` read, with the results added since; None if they are not all kept."""
        matches, added, fit = self.matches, self.added(), self.fit
        if matches is None or added is None or fit.fixtures is None:
            return None
        if added.is_empty():
            return matches
        added = added.drop(name for name in ("date", "season") if name not in matches.played.columns and name in added)
        played = pl.concat([matches.played, added], how="diagonal_relaxed")
        labels = {"names": fit.competitors.names, "ids": fit.competitors.ids, "contexts": fit.contexts.names.to_list()}
        return replace(matches, played=played, fixtures=fit.fixtures, calendar=fit.calendar, **labels)  # type: ignore[arg-type]

    def results(self) -> Matches:
        if (matches := self.so_far()) is None:
            raise DataError("These ratings do not hold their results, as those from arpad.rate do. Give the results.")
        return matches

    @checked
    def update(self, results: Any, **reading: Unpack[Reading]) -> int:
        """Add whichever of these results are new, and return how many were. If an earlier one has changed, add none."""
        if isinstance(results, Ratings):
            results = results.results()
        if self.fit.competitors.exact and not isinstance(results, Matches):
            reading["exact_names"] = True
        matches = read(results, **reading)
        with self.lock:
            is_new = new_results(self.fit, self.journal(), matches)
            played, fixtures = learn(self.fit, matches, is_new)
            self._note(played)
            if fixtures.height or self.fit.fixtures is None:
                self.fit.fixtures = fixtures
        return int(are_first(played).sum())

    @checked
    def table(
        self, top: Top = None, min_matches: MinMatches = 0, active_since: ActiveSince = None, since: Since = None
    ) -> pl.DataFrame:
        """The leaderboard. The filters hide rows and change no rating. `since` adds each one's moves from that day."""
        with self.lock:
            table = self.fit.table(top, min_matches, active_since, self.hidden)
            if (since := since or self.since) is None:
                return table
            whole = table if top is None else self.fit.table(None, min_matches, active_since, self.hidden)
            matches = self.so_far() if self._has_history and self._start is None else None
        return with_moves(whole, self.fit, matches, self.initial, since)[:top]

    def hiding(self, names: str | Sequence[str] | None) -> Self:
        """Leaves these off the leaderboard from now on."""
        self.hidden = [names] if isinstance(names, str) else list(names or ())
        for name in self.hidden:
            if name not in self:
                logging.getLogger("arpad").warning(f"There is no {name!r} to hide.{self.fit.competitors.hint(name)}")
        return self

    def effects(self) -> pl.DataFrame:
        """What a unit of each feature is worth, in rating points and on the total, with a deviation for each.

        Text has a row for each item, after one for what a new stand-in costs beside a side's usual item.
        """
        with self.lock:
            return self.fit.effects()

    @checked
    def history(
        self, name: str | Sequence[str] | None = None, total: float | None = None, *, smooth: bool = False
    ) -> pl.DataFrame:
        """Each match with its forecast and changes; or those of a `name`, or of several, from their own side.

        With a `total` line, it adds the chance of going over. Loaded ratings have no earlier matches.
        With `smooth`, it gives how strong each was then, in the light of later results too, whatever the model.
        """
        names = [] if name is None else [name] if isinstance(name, str) or not isinstance(name, Iterable) else name
        codes = list(dict.fromkeys(map(self.fit.competitors.code, names)))
        if name is not None and not codes:
            raise DataError("No name was given.")
        if smooth:
            refuse_races(self.results().played, option("smooth", True))
            return smoothed_history(self.fit, self.results().played, codes)
        return self.replay().of(codes, total) if codes else self.replay().of_all(total)

    def replay(self) -> Replay:
        self.refuse_if_order_free()
        with self.lock:
            fit, rows, start = self.fit, self.added(), self._start
            if rows is None or not self._has_history:
                raise DataError(
                    f"This history was not kept. For that of over {KEPT:,} added results, or after a rating is set or "
                    "removed, use keep_history=True. For one rated in batches, use arpad.rate(arpad.read(...))."
                )
            if start is None:
                rows, start = self.results().played, before_any_match(self.model, self.matches, self.initial).state
            start = resized(start, len(fit.competitors), fit.state.own.shape[1], len(fit.state.shared))
            start_at_tags(
                start.careers, rows := fit.classified(fit.terms.coded(rows[self._before_start :])), self.model
            )
        return Replay(fit, start, self._first_tally, rows)

    @documented
    def predict(self, home: Side, away: Side, **details: Unpack[Details]) -> Prediction:
        """The chances in one match. It takes the sides and the details that `record` takes.

        A later `date` or `season` applies the reversion that is due by then. With the home side's `spread`, it also
        gives the chances of covering it and of a push.
        """
        with self.lock:
            self._refuse_played([(home, away)], details)
            return self._predictor.predict(self.fit, home, away, details)

    @documented
    def predict_race(
        self,
        entrants: Sequence[Side],
        *,
        features: Mapping[str, Sequence[Any]] | None = None,
        **details: Unpack[RaceDetails],
    ) -> pl.DataFrame:
        """Each entrant's chances to win and of the top three, and expected place. It takes what `record_race` takes."""
        with self.lock:
            codes = [list(map(self.fit.competitors.code, side)) for side in races.sides_in(self.fit, entrants)]
            for name in (features or {}).keys() - self.fit.terms.features.keys():
                raise DataError(f"The ratings have no feature {name!r}.", option="features", value=name)
            if len(codes) == 2 and not features and not (TEAM in self.fit.terms.features and self.model.uses.features):
                rows = fixtures_between(self.fit, [(entrants[0], entrants[1])]).with_columns(neutral=True)
            else:
                rows = races.entries(self.fit, codes, np.full(len(codes), np.nan), features or {})
            return races.forecast(self.fit, with_details(self.fit, rows, **details))

    @checked
    def forecast(
        self, fixtures: Fixtures = None, *, market: Market = None, line: Line = None, **details: Unpack[Details]
    ) -> pl.DataFrame:
        """The chances in many matches: those of a file or table, of (home, away) pairs, or the results' own fixtures.

        The `details` of `predict` apply to them all. A `market` gives a row for each of its outcomes.
        """
        with self.lock:
            given = read_fixtures(fixtures, {"features": list(self.fit.terms.features)})
            rows = self.coded(given, **details)
            if isinstance(given, Matches):
                refuse_past(self.fit, rows, given)
            elif given is not None:
                self._refuse_played(given, details)
            return forecasts.forecast(self.fit, rows, market, line)

    @checked
    def forecast_all_pairs(
        self, *, market: Market = None, line: Line = None, **details: Unpack[Details]
    ) -> pl.DataFrame:
        """Every pairing of those who played in the latest season, both ways round unless the ground is neutral."""
        with self.lock:
            return forecasts.forecast(self.fit, every_pair(self.fit, **details), market, line)

    def kaggle_submission(self, season: object = None) -> pl.DataFrame:
        """March Mania's form: `ID` is `SEASON_LOW_HIGH`, and `Pred` the lower id's chance on neutral ground."""
        with self.lock:
            return forecasts.kaggle_submission(self.fit, season)

    @documented
    def coded(self, fixtures: Fixtures = None, **details: Unpack[Details]) -> pl.DataFrame:
        """Fixtures as the engine takes them."""
        self.added()
        if isinstance(fixtures, list | tuple) and fixtures and isinstance(fixtures[0], tuple | list):
            rows = fixtures_between(self.fit, fixtures)
        elif fixtures is not None:
            rows = recoded(self.fit, read(fixtures), None if (known := self.so_far()) is None else known.played)
        elif self.fit.fixtures is not None:
            rows = self.fit.fixtures
            if self.matches is not None and self.model.uses.context:
                check_own_contexts(self.matches)
        else:
            raise DataError("These ratings hold no matches, so they have no fixtures of their own.")
        return with_details(self.fit, rows, **details)

    def to_dict(self) -> dict[str, Any]:
        """The state as plain values, for `arpad.load`. It grows with competitors, not with matches."""
        return msgspec.json.decode(self._encoded())

    def save(self, path: disk.PathLike) -> None:
        """Write the state as JSON."""
        document = self._encoded()
        with disk.writing(path) as file:
            file.write(document)

    def _refuse_played(self, pairs: Sequence[tuple[Side, Side]], details: Mapping[str, Any]) -> None:
        day = value_of("date", details["date"]) if details.get("date") else None
        if (
            self.matches is not None
            and not self.matches.has_races
            and day is not None
            and 0 <= day - self.fit.day <= 366
        ):
            for pair in pairs:
                codes = [code for side in sides_of(self.fit, *pair) for code, _ in side]
                refuse_played(self.matches, codes, as_date(details["date"]))

    def _encoded(self) -> bytes:
        with self.lock:
            return storage.encode(self.fit, self.model, self.journal())

    def _restart_history(self) -> None:
        added, self._has_history = self.added(), self._keeps_history
        if self._has_history and added is not None:
            self._start, self._before_start = self.fit.copy_of_state(), added.height
            self._first_tally = self.fit.tally.copy()


def load(path: disk.PathLike | Mapping[str, Any], *, keep_history: bool = False) -> Ratings:
    """Open what `Ratings.save` wrote, or what `to_dict` gave."""
    fit, model, journal = storage.decode(path)
    return Ratings.of(fit, model, journal, keep_history=keep_history)
