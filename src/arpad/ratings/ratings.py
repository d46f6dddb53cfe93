"""`Ratings`: a fit that can be asked, continued and saved."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, Unpack, cast

import msgspec
import numpy as np
import polars as pl

from arpad import disk
from arpad.errors import DataError
from arpad.matches.races import TEAM, are_first
from arpad.matches.table import Matches
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.fitting.leaderboard import best
from arpad.models.fitting.start import with_nobody
from arpad.models.model import Model
from arpad.options.keywords import checked, documented
from arpad.options.shared import ActiveSince, All, Filters, Fixtures, Line, Market, MinMatches, Reading, Since, Top
from arpad.ratings import forecasts, races, views
from arpad.ratings.details import Details, RaceDetails, Side, check_features, with_details
from arpad.ratings.fixtures import every_pair, fixtures_between, without_unlinked
from arpad.ratings.hindsight import refuse_past, refuse_played
from arpad.ratings.live import storage
from arpad.ratings.live.basis import Basis
from arpad.ratings.live.journal import Journal
from arpad.ratings.live.recording import Recorder, check_name
from arpad.ratings.live.updating import learn, new_results, without_played_fixtures
from arpad.ratings.movers import with_moves
from arpad.ratings.prediction import Prediction, Predictor, rating_of
from arpad.ratings.smoothed import smoothed_history
from arpad.reading.fixtures import read_fixtures
from arpad.reading.lists import read_initial
from arpad.reading.options import Options
from arpad.reading.read import read
from arpad.tables import Tabular, View


class Ratings(Recorder, Tabular):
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
        fit = with_nobody(chosen, exact_names=initial is None or isinstance(initial, Mapping))
        if initial is not None:
            fit.start_at(read_initial(initial, fit.competitors.exact))
        fit.has_home_side = venue == "home" if venue else chosen.uses.stated_home
        self._rest_on(Basis(fit, chosen, Journal(), initial, keep_history))

    def _rest_on(self, basis: Basis) -> Self:
        super().__init__(basis)
        self._predictor = Predictor(self.model)
        return self

    @property
    def model(self) -> Model:
        """The model that gave these ratings. If it was `auto`, it has the parameters that it was tuned to."""
        return cast(Model, self._fit.model)

    @property
    def matches(self) -> Matches | None:
        """What `rate` read. It is None for ratings that were begun empty, loaded, or rated in batches."""
        return self._basis.matches

    def __getitem__(self, name: str) -> float:
        """One competitor's rating."""
        return rating_of(self._fit, self._fit.competitors.code(name))

    def __setitem__(self, name: str, rating: float) -> None:
        """Gives a competitor, who may be new, this rating. Their record stays, and the history starts afresh."""
        self._basis.refuse_if_order_free()
        check_name(name)
        given = read_initial({"competitor": rating})
        if given.is_empty():
            raise DataError.invalid("rating", rating, "a number")
        with self._lock:
            self._fit.set_rating(name, given)
            self._basis.restart_history()

    def __delitem__(self, name: str) -> None:
        """Forgets a competitor. The others keep their ratings, and the history starts afresh."""
        with self._lock:
            self._basis.forget(name)

    def __contains__(self, name: str) -> bool:
        return self._fit.competitors.find(name) is not None

    def __iter__(self) -> Iterator[str]:
        """The names, best first."""
        return iter(self.table()["name"])

    @checked
    def view(self, *filters: Any, **named: Unpack[Filters]) -> View:
        """The leaderboard as people read it, for `arpad.publish`. It takes the filters of `table`.

        Those who no longer play are left out, unless it is to list `all`.
        """
        named.setdefault("all", False)
        table, gone = self.table(*filters, **named), self._basis.inactive()
        caption = f"{self._basis.caption()} {views.filtered(gone, *filters, **named)}".strip()
        return View(caption, table, views.leaderboard(table), views.leaderboard_key(table, self.model.thin_below))

    @checked
    def update(self, results: Any, **reading: Unpack[Reading]) -> int:
        """Add whichever of these results are new, and return how many were. If an earlier one has changed, add none."""
        if isinstance(results, Ratings):
            results = results._basis.results()
        if self._fit.competitors.exact and not isinstance(results, Matches):
            reading["exact_names"] = True
        matches = read(results, **reading)
        with self._lock:
            is_new = new_results(self._fit, self._basis.journal(), matches)
            matches = without_played_fixtures(self._fit, self._basis.journal(), matches)
            played, fixtures = learn(self._fit, matches, is_new)
            self._last = None, None, None
            self._basis.note(played)
            if fixtures.height or self._fit.fixtures is None:
                self._fit.fixtures = fixtures
        return int(are_first(played).sum())

    @checked
    def table(
        self,
        top: Top = None,
        min_matches: MinMatches = 0,
        active_since: ActiveSince = None,
        since: Since = None,
        *,
        all: All = True,
    ) -> pl.DataFrame:
        """The leaderboard. The filters hide rows and change no rating. `since` adds each one's moves from that day.

        It lists `all` by default. Otherwise it lists and ranks those who are `active`, or active since the given day.
        """
        with self._lock:
            table = self._fit.table(top, min_matches, active_since, self._basis.hidden, all)
            if (since := since or self._basis.since) is None:
                return table
            whole = table if top is None else self._fit.table(None, min_matches, active_since, self._basis.hidden, all)
            matches = self._basis.whole_history()
        return best(with_moves(whole, self._fit, matches, self._basis.initial, since), top)

    @checked
    def hiding(self, names: str | Sequence[str] | None) -> Self:
        """Leaves these off the leaderboard from now on."""
        self._basis.hidden = [names] if isinstance(names, str) else list(names or ())
        for name in self._basis.hidden:
            if name not in self:
                logging.getLogger("arpad").warning(f"There is no {name!r} to hide.{self._fit.competitors.hint(name)}")
        return self

    def effects(self) -> pl.DataFrame:
        """What a unit of each feature is worth, in rating points and on the total, with a deviation for each.

        Text has a row for each item, after one for what a new stand-in costs beside a side's usual item.
        """
        with self._lock:
            return self._fit.effects()

    @checked
    def history(
        self, name: str | Sequence[str] | None = None, total: float | None = None, *, smooth: bool = False
    ) -> pl.DataFrame:
        """Each match with its forecast and changes; or those of a `name`, or of several, from their own side.

        With a `total` line, it adds the chance of going over. Loaded ratings have no earlier matches.
        With `smooth`, it gives how strong each was then, in the light of later results too, whatever the model.
        """
        names = [] if name is None else [name] if isinstance(name, str) or not isinstance(name, Iterable) else name
        codes = list(dict.fromkeys(map(self._fit.competitors.code, names)))
        if name is not None and not codes:
            raise DataError("No name was given.")
        if smooth:
            return smoothed_history(self._fit, self._basis.results().played, codes)
        return self._basis.replay().of(codes, total) if codes else self._basis.replay().of_all(total)

    @documented
    def predict(self, home: Side, away: Side, **details: Unpack[Details]) -> Prediction:
        """The chances in one match. It takes the sides and the details that `record` takes.

        A later `date` or `season` applies the reversion that is due by then. With the home side's `spread`, it also
        gives the chances of covering it and of a push.
        """
        with self._lock:
            if "date" in details:
                refuse_played(self._fit, self.matches, [(home, away)], details["date"])
            return self._predictor.predict(self._fit, home, away, details)

    @documented
    def predict_race(
        self,
        entrants: Sequence[Side],
        *,
        features: Mapping[str, Sequence[Any]] | None = None,
        **details: Unpack[RaceDetails],
    ) -> pl.DataFrame:
        """Each entrant's chances to win and of the top three, and expected place. It takes what `record_race` takes."""
        with self._lock:
            codes = [list(map(self._fit.competitors.code, side)) for side in races.sides_in(self._fit, entrants)]
            check_features(self._fit, features or ())
            if len(codes) == 2 and not features and not (TEAM in self._fit.terms.features and self.model.uses.features):
                rows = fixtures_between(self._fit, [(entrants[0], entrants[1])]).with_columns(neutral=True)
            else:
                rows = races.entries(self._fit, codes, np.full(len(codes), np.nan), features or {})
            self._fit.terms.refuse_misspelt(self._fit.items_in(rows))
            return races.forecast(self._fit, with_details(self._fit, rows, **details))

    @checked
    def forecast(
        self, fixtures: Fixtures = None, *, market: Market = None, line: Line = None, **details: Unpack[Details]
    ) -> pl.DataFrame:
        """The chances in many matches: those of a file or table, of (home, away) pairs, or the results' own fixtures.

        The `details` of `predict` apply to them all. A `market` gives a row for each of its outcomes.
        """
        with self._lock:
            given = read_fixtures(fixtures, {"features": list(self._fit.terms.features)})
            rows = self._basis.coded(given, **details)
            if isinstance(given, Matches):
                refuse_past(self._fit, rows, given)
            elif given is not None:
                refuse_played(self._fit, self.matches, given, details.get("date"))
            if given is None or isinstance(given, Matches):  # A caller's own pairs each get a row, or an error.
                rows = without_unlinked(self._fit, rows)
            return forecasts.forecast(self._fit, rows, market, line)

    @checked
    def forecast_all_pairs(
        self, *, market: Market = None, line: Line = None, **details: Unpack[Details]
    ) -> pl.DataFrame:
        """Every pairing of those who played in the latest season, both ways round unless the ground is neutral."""
        with self._lock:
            rows = without_unlinked(self._fit, every_pair(self._fit, **details))
            return forecasts.forecast(self._fit, rows, market, line)

    @checked
    def kaggle_submission(self, season: object = None) -> pl.DataFrame:
        """March Mania's form: `ID` is `SEASON_LOW_HIGH`, and `Pred` the lower id's chance on neutral ground."""
        with self._lock:
            return forecasts.kaggle_submission(self._fit, season)

    def to_dict(self) -> dict[str, Any]:
        """The state as plain values, for `arpad.load`. It grows with competitors, not with matches."""
        return msgspec.json.decode(self._encoded())

    @checked
    def save(self, path: disk.PathLike) -> None:
        """Write the state as JSON."""
        document = self._encoded()
        with disk.writing(path) as file:
            file.write(document)

    def _encoded(self) -> bytes:
        with self._lock:
            return storage.encode(self._fit, self.model, self._basis.journal())


def resting_on(basis: Basis) -> Ratings:
    """The `Ratings` that show a basis to a user."""
    return Ratings.__new__(Ratings)._rest_on(basis)


def basis_of(ratings: Ratings) -> Basis:
    """The fit and the results behind some ratings, for the parts of arpad that need more than a user does."""
    return ratings._basis


def load(path: disk.PathLike | Mapping[str, Any], *, keep_history: bool = False) -> Ratings:
    """Open what `Ratings.save` wrote, or what `to_dict` gave."""
    return resting_on(Basis(*storage.decode(path), keep_history=keep_history))
