"""Saved state: versioned JSON, with one list per field."""

from typing import Annotated, Any

import msgspec
import numpy as np
import polars as pl

from arpad import disk
from arpad.engine.state import FORM_MATCHES, UNDATED, blank_state
from arpad.errors import StateError
from arpad.matches.calendar import Calendar, date_of, month_and_day
from arpad.matches.name_index import NameIndex
from arpad.matches.names import tidy_and_fold
from arpad.models import catalogue
from arpad.models.fitting.fit import Fit

FORMAT, VERSION = "arpad-state", 1

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Day = Annotated[int, msgspec.Meta(ge=UNDATED, lt=2_900_000)]


class Stamp(msgspec.Struct):
    format: str
    version: int


class Careers(msgspec.Struct, forbid_unknown_fields=True):
    played: list[Count]
    experience: list[Count]
    wins: list[Count]
    draws: list[Count]
    day: list[Day]
    season: list[Count]
    form: list[Annotated[int, msgspec.Meta(ge=0, lt=4**FORM_MATCHES)]]
    given: list[float | None]
    peak: list[float]
    k: list[float]
    change: list[float]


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
    names: list[str]
    ids: list[str | None] | None
    careers: Careers
    own: list[list[float]]


def encode(fit: Fit) -> bytes:
    competitors, state = fit.competitors, fit.state
    order = competitors.names.arg_sort().to_numpy()  # Codes are arbitrary, and the same results should give one file.
    careers = state.careers[order]
    document = Document(
        format=FORMAT,
        version=VERSION,
        model_name=fit.model.name,
        model=catalogue.as_document(fit.model),
        day=fit.day,
        season=fit.season,
        has_home_side=fit.has_home_side,
        has_lengths=fit.has_lengths,
        calendar=fit.calendar,
        contexts=fit.contexts.names.to_list(),
        shared=state.shared.tolist(),
        names=competitors.names.gather(order).to_list(),
        ids=None if competitors.ids is None else competitors.ids.gather(order).to_list(),
        careers=Careers(**{field: careers[field].tolist() for field in Careers.__struct_fields__}),
        own=state.own[order].T.tolist(),
    )
    return msgspec.json.encode(document)


def decode(path: disk.PathLike) -> Fit:
    try:
        data = disk.read(path)
    except OSError as error:
        raise StateError(f"{path}: cannot be read: {error.strerror}.") from None
    try:
        stamp = msgspec.json.decode(data, type=Stamp)
        if stamp.format == FORMAT and stamp.version > VERSION:
            raise StateError(f"{path}: saved by a newer arpad, as version {stamp.version}. Upgrade arpad to open it.")
        return _standing(msgspec.json.decode(data, type=Document))
    except StateError:
        raise
    except (msgspec.MsgspecError, ValueError, OverflowError, RecursionError) as error:
        raise StateError(f"{path}: damaged, or not a saved arpad state: {error}") from None


def _standing(saved: Document) -> Fit:
    model = catalogue.from_document(saved.model, saved.model_name)
    count, calendar = len(saved.names), saved.calendar
    state = blank_state(count, model.own_width(len(saved.contexts)), model.shared_width)
    columns = [*msgspec.structs.astuple(saved.careers), *saved.own, saved.names if saved.ids is None else saved.ids]
    competitors = NameIndex(saved.names, None if saved.ids is None else pl.Series(saved.ids, dtype=pl.String))
    if (saved.format, saved.version) != (FORMAT, VERSION):
        raise ValueError("its format is unknown")
    if {len(column) for column in columns} != {count} or (len(saved.own), len(saved.shared)) != (
        state.own.shape[1],
        len(state.shared),
    ):
        raise ValueError("its lists differ in length")
    if max([saved.season, *saved.careers.season]) > saved.season or saved.season >= max(len(calendar.labels), 1):
        raise ValueError("its seasons do not agree")
    if len(calendar.labels) != len(calendar.first_days) or tidy_and_fold(competitors.names)[1].n_unique() < count:
        raise ValueError("a season or a name is repeated or missing")
    date_of(saved.day)
    if calendar.season_start is not None:
        month_and_day(calendar.season_start)
    for field in Careers.__struct_fields__:
        state.careers[field] = np.array(getattr(saved.careers, field), state.careers[field].dtype)
    state.own.T[:], state.shared[:] = np.reshape(saved.own, state.own.T.shape), saved.shared
    contexts = NameIndex(saved.contexts, kind="context")
    now = saved.has_home_side, saved.day, saved.season, saved.has_lengths
    return Fit(model, competitors, contexts, state, calendar, *now)
