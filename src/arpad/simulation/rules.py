"""A competition's rules, as a TOML file gives them. A preset is such a file."""

import datetime as dt
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict, Unpack

import msgspec
from msgspec import Meta, Struct

from arpad import disk
from arpad.documents import parse_toml
from arpad.errors import ArpadError, DataError, option, suggest, without_secrets
from arpad.options.declaration import About
from arpad.options.keywords import Chosen

PRESETS = Path(__file__).with_name("presets")
DEEPEST = 10
_EDITION = re.compile(r"-(\d{4})$")
_OF_TIES = {"ties", "aggregate", "away_goals", "seeded_by"}

Points = Annotated[float, Meta(ge=0, le=100)]
Count = Annotated[int, Meta(ge=1, le=1000)]
Sides = str | list[str]
"""References: names of sides, or places in earlier stages."""


class League(TypedDict, total=False):
    """The options of a table."""

    round_robin: Annotated[bool, About("Add what a double round robin lacks.")]
    win: Annotated[float | None, About("Points for a win: 3, or 1 in chess or without draws.")]
    draw: Annotated[float | None, About("Points for a draw: 1, or half of a lone point.")]
    top: Annotated[int | None, About("Show the chance of a place in the top so many.")]
    bottom: Annotated[int | None, About("Show the chance of a place in the bottom so many.")]


class LeagueRules(Chosen, of=League):
    """Changes to the rules of a table."""

    if TYPE_CHECKING:

        def __init__(self, **options: Unpack[League]) -> None: ...


class Stage(Struct, frozen=True):
    """Tables or, if it has `ties`, a knock-out round. docs/rules.md explains each key."""

    entrants: Sides | None = None
    groups: Annotated[int, Meta(ge=1, le=26)] | dict[str, Sides] | None = None
    size: Count | None = None
    meetings: Annotated[int, Meta(ge=0, le=100)] = 0
    matches: Count | None = None
    order_by: str = "points"
    tie_breaks: list[str] = []
    restart: Literal["never", "when split", "for each place"] = "never"
    allot: list[str] = []
    venues: Annotated[str, Meta(pattern="^[HAN]{1,99}$")] | None = None
    ties: str | list[Sides] | None = None
    aggregate: bool = False
    away_goals: bool = False
    seeded_by: str | None = None


class Rules(Struct, frozen=True):
    stage: dict[str, Stage]
    name: str = ""
    competition: str | None = None
    start: dt.date | None = None
    end: dt.date | None = None
    win: Points | None = None
    draw: Points | None = None
    loss: Points = 0
    overtime_win: Points | None = None
    overtime_loss: Points | None = None
    draws: bool = True
    per_match: bool = False
    deductions: dict[str, Annotated[float, Meta(ge=-10_000, le=10_000)]] = {}
    hosts: list[str] = []
    names: dict[str, list[str]] = {}
    within: dict[str, dict[str, Sides]] = {}
    chances: dict[str, Sides] = {}
    left_to_lot: str = ""

    @property
    def first(self) -> Stage:
        return next(iter(self.stage.values()))

    def error(self, why: str, stage: str | None = None) -> DataError:
        return DataError(f"The rules {self.name}{f', stage {stage}' if stage else ''}: {why}", option="rules")

    def points(self, changes: LeagueRules, usual: float) -> list[float]:
        """For a win, a draw and a loss, and a win and a loss in overtime."""
        win = next(each for each in (changes.win, self.win, usual) if each is not None)
        own = self.draw if changes.win is None else None
        draw = next(each for each in (changes.draw, own, min(1, round(win / 2, 2))) if each is not None)
        overtime = [win if self.overtime_win is None else self.overtime_win, self.overtime_loss or self.loss]
        points = [win, draw, self.loss, *overtime]
        if not (0 <= draw <= win <= 100 and win) or any(round(each, 2) != each for each in points):
            limits = f"{option('win')} must be above 0 and at most 100, and {option('draw')} from 0 to that"
            raise ArpadError(f"{limits}, both in hundredths.")
        return list(map(float, points))


def listed(references: Any) -> list[str]:
    return [references] if isinstance(references, str) else [each for part in references or () for each in listed(part)]


@cache
def presets() -> list[str]:
    """A competition with editions is there under its plain name too."""
    names = {path.stem for path in PRESETS.glob("*.toml")}
    return sorted(names | {_EDITION.sub("", name) for name in names})


def read_rules(given: disk.PathLike, year: int | None = None) -> Rules:
    """Of a competition with editions, those that were in force in a year; by default, the latest."""
    name, document = _document(given, year, Path(), 0)
    bare = Rules({}, name)
    stages = document.get("stage")
    if not (stages and isinstance(stages, dict)):
        raise bare.error("they need a stage, under a heading such as [stage.league].")
    rules = _converted(document | {"stage": {}, "name": name}, Rules, bare, None)
    for label, keys in stages.items():
        stage = rules.stage[label] = _converted(keys, Stage, bare, label)
        is_knockout = stage.ties is not None
        if wrong := sorted(keys.keys() - _OF_TIES - {"venues"} if is_knockout else keys.keys() & _OF_TIES):
            raise rules.error(f"{wrong[0]} has no effect {'with' if is_knockout else 'without'} ties.", label)
    return rules


def _converted(keys: Any, kind: Any, rules: Rules, stage: str | None) -> Any:
    for key in sorted(keys.keys() - set(kind.__struct_fields__)) if isinstance(keys, dict) else ():
        hint = suggest(key, kind.__struct_fields__) or f" The keys are {', '.join(kind.__struct_fields__)}."
        if stage and key in Rules.__struct_fields__:
            hint = " Write it above the first heading."
        raise rules.error(f"there is no key {key!r}.{hint}", stage)
    try:
        return msgspec.convert(keys, kind)
    except msgspec.ValidationError as error:
        raise rules.error(f"{str(error).replace('$.', '').replace(' | null', '')}.", stage) from None


def _document(given: disk.PathLike, year: int | None, folder: Path, depth: int) -> tuple[str, dict[str, Any]]:
    name, path = str(given), folder / Path(given).expanduser()
    if name in presets():
        years = sorted(each[-4:] for each in presets() if each != name == _EDITION.sub("", each))
        if years and int(years[0]) > (year or 9999):
            why = f"they begin in {years[0]}, and the results are of {year}. Write those of that year in a file."
            raise Rules({}, name).error(why)
        name += "".join([f"-{each}" for each in years if int(each) <= (year or 9999)][-1:])
        path = PRESETS / f"{name}.toml"
    elif not path.is_file():
        hint = suggest(name, presets()) or f" The presets are {', '.join(presets())}."
        raise DataError(f"{without_secrets(name)} is neither a preset nor a file of rules.{hint}", option="rules")
    try:
        document = parse_toml(disk.read(path))
    except (ValueError, OSError) as error:
        raise Rules({}, name).error(f"{error}.") from None
    if (base := document.pop("extends", None)) is None:
        return name, document
    if not isinstance(base, str) or depth == DEEPEST:
        raise Rules({}, name).error("extends must name a preset, or a file that does not lead back to this one.")
    return name, _merged(_document(base, year, path.parent, depth + 1)[1], document, 3)


def _merged(base: Any, changes: Any, depth: int) -> Any:
    """A new key goes before the next old one that follows it among the changes, so that a stage can be slipped in."""
    if not (depth and isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    keys, place = list(base), len(base)
    for key in reversed(changes):
        if key not in base:
            keys.insert(place, key)
        place = keys.index(key)
    return {key: _merged(base.get(key), changes[key], depth - 1) if key in changes else base[key] for key in keys}
