"""Saved state: versioned JSON, with one list per field."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np
import polars as pl

from arpad import disk
from arpad.documents import parse_json
from arpad.engine.state import CAREER, FORM_MATCHES, UNDATED, Array
from arpad.errors import StateError
from arpad.matches.calendar import Calendar, date_of, month_and_day
from arpad.matches.names.index import NameIndex
from arpad.models import catalogue
from arpad.models.fitting.abilities import Rated
from arpad.models.fitting.fit import Fit
from arpad.models.fitting.pools import Pools
from arpad.models.fitting.terms import Feature, Terms
from arpad.models.model import Model
from arpad.models.scorelines.tally import Edition, Scoreline, Tally
from arpad.ratings.live.journal import Journal

FORMAT, VERSION = "arpad-state", 3

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Score = Annotated[float, msgspec.Meta(ge=-1e9, le=1e9)]
Day = Annotated[int, msgspec.Meta(ge=UNDATED, lt=2_900_000)]


class Stamp(msgspec.Struct):
    format: str
    version: int


_KINDS: dict[str, Any] = {
    "day": Day,
    "experience": Annotated[int, msgspec.Meta(gt=-(2**31), lt=2**31)],
    "form": Annotated[int, msgspec.Meta(ge=0, lt=4**FORM_MATCHES)],
    "given": float | None,
}
_CAREER = {name: _KINDS.get(name, float if CAREER[name].kind == "f" else Count) for name in CAREER.names or ()}

_AS_IN_FIT = ("day", "season", "has_home_side", "has_lengths", "has_sets", "calendar")
"""The fields of a `Fit` that are saved just as they are."""


class Scores(msgspec.Struct, forbid_unknown_fields=True):
    count: Annotated[int, msgspec.Meta(ge=0)] = 0
    edition: list[tuple[Score, Score, Score, bool, Annotated[float, msgspec.Meta(gt=0, lt=1e9)]]] = []
    pending: list[tuple[Score, Score, Score, bool, Count]] = []


class Document(Stamp, forbid_unknown_fields=True):
    model_name: str
    model: dict[str, Any]
    day: Day
    season: Count
    has_home_side: bool
    has_lengths: bool
    calendar: Calendar
    contexts: list[str]
    shared: list[float]
    names: list[str | None]
    ids: list[str | None] | None
    careers: dict[str, list[Any]]
    own: list[list[float]]
    has_sets: bool = False
    exact_names: bool = False
    journal: Journal | None = None
    scorelines: Scores = msgspec.field(default_factory=Scores)
    features: dict[str, Feature] = {}
    """The fields from `exact_names` to `features` have defaults because version 1 lacks them."""
    leaders: list[Count] = []
    labels: dict[str, Count] = {}
    """The pools, which version 2 lacks too, as it does `has_sets`."""


def encode(fit: Fit, model: Model, journal: Journal) -> bytes:
    """Return the JSON of a saved state."""
    competitors, (careers, own, shared) = fit.competitors, fit.copy_of_state()
    tally, pools = fit.tally.counted(), fit.pools.settled()
    document = Document(
        format=FORMAT,
        version=VERSION,
        model_name=model.name,
        model=catalogue.as_document(model),
        **{name: getattr(fit, name) for name in _AS_IN_FIT},
        contexts=fit.contexts.names.to_list(),
        shared=shared.tolist(),
        names=competitors.names.to_list(),
        ids=None if competitors.ids is None else competitors.ids.to_list(),
        careers={field: careers[field].tolist() for field in _CAREER},
        own=own.T.tolist(),
        exact_names=competitors.exact,
        journal=journal.to_save(),
        scorelines=Scores(tally.count, _listed(tally.edition.counts), _listed(tally.pending)),
        features=fit.terms.features,
        leaders=pools.leaders[: len(competitors)],
        labels=pools.labels,
    )
    return msgspec.json.encode(document)


def _listed(counts: Mapping[Scoreline, Any]) -> list[Any]:
    return sorted((*key, count) for key, count in counts.items())


def decode(saved: disk.PathLike | Mapping[str, Any]) -> tuple[Fit, Model, Journal]:
    """Open a saved state of any version so far. It raises `StateError` if that cannot be done."""
    path = "The state" if isinstance(saved, Mapping) else str(saved)
    try:
        data = msgspec.json.encode(saved) if isinstance(saved, Mapping) else disk.read(saved)
        stamp = parse_json(data, Stamp)
        if stamp.format == FORMAT and stamp.version > VERSION:
            raise StateError(f"{path}: saved by a newer arpad, as version {stamp.version}. Upgrade arpad to open it.")
        return _opened(msgspec.json.decode(data, type=Document))
    except StateError:
        raise
    except OSError as error:
        raise StateError(f"{path}: cannot be read: {error.strerror}.", file=path) from None
    except (msgspec.MsgspecError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise StateError(f"{path}: damaged, or not a saved arpad state: {error}", file=path) from None


def _opened(saved: Document) -> tuple[Fit, Model, Journal]:
    model = catalogue.from_document(saved.model, saved.model_name, min(saved.version, catalogue.FORMAT))
    careers = {field: _career_column(field, saved.careers.get(field)) for field in _CAREER}
    count, calendar, terms = len(saved.names), saved.calendar, Terms(saved.features)
    state = model.shape.blank(count, len(saved.contexts), len(terms))
    _widen(saved, model)
    ids = None if saved.ids is None else pl.Series(saved.ids, dtype=pl.String)
    competitors = NameIndex(saved.names, ids, exact=saved.exact_names)
    journal = saved.journal or (Journal.blind(saved.day) if careers["played"].any() else Journal())
    lengths = {len(column) for column in (*careers.values(), *saved.own, saved.names if ids is None else ids)}
    has_widths = (len(saved.own), len(saved.shared)) == (state.own.shape[1], len(state.shared))
    has_repeats = competitors.keys(competitors.names.drop_nulls()).is_duplicated().any()
    faults = {
        "its features do not add up": not terms.is_whole(),
        "its format is unknown": saved.format != FORMAT or saved.version < 1,
        "its lists differ in length": lengths != {count} or not has_widths,
        "its seasons do not agree": not careers["season"].max(initial=0) <= saved.season < (len(calendar.labels) or 1),
        "a season or a name is repeated or missing": len(calendar.labels) != len(calendar.first_days) or has_repeats,
        "a competitor has played after its latest day": (careers["day"] > saved.day).any(),
        "its pools do not add up": any(leader > code for code, leader in enumerate(saved.leaders))
        or max(saved.labels.values(), default=-1) >= len(saved.leaders),
        "its journal does not add up": not journal.is_whole(),
    }
    for fault in filter(faults.get, faults):
        raise ValueError(fault)
    date_of(saved.day)
    if calendar.season_start is not None:
        month_and_day(calendar.season_start)
    for field, column in careers.items():
        state.careers[field] = column
    state.own.T[:], state.shared[:] = np.reshape(saved.own, state.own.T.shape), saved.shared
    if saved.version < 3 and isinstance(model, Rated):  # Its peaks are plain ratings, and are still shown as they were.
        state.careers["peak"] -= model.slide(state)
    contexts = NameIndex(saved.contexts, kind="context")
    as_in_fit = {name: getattr(saved, name) for name in _AS_IN_FIT}
    scores = saved.scorelines
    edition, pending = ({each[:4]: each[4] for each in part} for part in (scores.edition, scores.pending))
    tally = Tally(scores.count, Edition(edition), Counter(pending))
    pools = Pools(saved.leaders, saved.labels)
    return Fit(model, competitors, contexts, state, **as_in_fit, terms=terms, tally=tally, pools=pools), model, journal


def _career_column(field: str, listed: object) -> Array:
    checked = msgspec.convert(listed, list[_CAREER[field]])  # type: ignore[valid-type]
    return np.fromiter(checked, CAREER[field], len(checked))


def _widen(saved: Document, model: Model) -> None:
    """Add zeros for the numbers that a model has gained since a state was saved, before any contexts and features."""
    for _, own, shared in [each for each in model.earlier_sizes if saved.version <= each[0]][:1]:
        saved.own[own:own] = [[0.0] * len(saved.names)] * (model.shape.own - own)
        saved.shared[shared:shared] = [0.0] * (model.shape.shared - shared)
