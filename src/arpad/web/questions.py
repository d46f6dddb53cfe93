"""What a request may ask, with its limits. The pages and the API take the same questions. None holds a path or URL."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import zip_longest
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, model_validator

from arpad.betting.kelly import Advice, advise
from arpad.calculator import calc, described_prices, with_constant_k
from arpad.display.study import Study
from arpad.errors import ArpadError, UnknownNameError
from arpad.matches.names import NAME_LIMIT
from arpad.matches.odds.notation import as_chance
from arpad.matches.odds.vig import METHODS
from arpad.models import catalogue
from arpad.models.catalogue import presets
from arpad.models.model import Model
from arpad.ratings.prediction import Prediction
from arpad.simulation.draw import listed_names
from arpad.simulation.season import LeagueRules
from arpad.simulation.simulate import Simulation
from arpad.web.watcher import NoResultsError

MOST_GAMES = 200_000_000
"""In one simulation: about a second's work."""
CALCULATORS = tuple(sorted(presets().keys() - {"auto"}, key=lambda name: (name != "classic", name)))
_TERMS = {"home": ("neutral", "home advantage unless you give one"), "margin": ("scores", "rule for margins")}
_TERMS |= {"competition": ("competition", "weights for competitions")}

Name = Annotated[str, Field(max_length=2 * NAME_LIMIT)]
Rating = Annotated[float, Field(ge=-100_000, le=100_000)]
Share = Annotated[float, Field(ge=0, le=1)]
Texts = Annotated[list[Annotated[str, Field(max_length=30)]], Field(max_length=20)]


class Question(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in given.items() if value != ""}


def reason(faults: Iterable[Mapping[str, Any]]) -> str:
    """Why a question was refused."""
    return " ".join(
        f"{'.'.join(str(part) for part in fault['loc'] if part != 'query')[:40]}: {fault['msg']}."
        for fault in list(faults)[:5]
    )


def refusal(error: ArpadError) -> tuple[str, int]:
    """The reason, with any option named as a question names it, and the status."""
    known = {name for kind in (Forecast, Change, Prices, Runs) for name in kind.model_fields} - {"model"}
    text = re.sub(
        r"(?<![^ (])--([a-z-]+)",
        lambda found: name if (name := found[1].replace("-", "_")) in known else found[0],
        str(error),
    )
    return text, 404 if isinstance(error, UnknownNameError | NoResultsError) else 422


@dataclass(frozen=True)
class Page:
    total: int
    page: int
    pages: int
    rows: list[dict[str, Any]]


class Paging(Question):
    page: Annotated[int, Field(ge=1, le=10**9, description="A page past the end gives the last one.")] = 1
    size: Annotated[int, Field(ge=1, le=500)] = 25

    def of(self, table: pl.DataFrame) -> Page:
        pages = max(-(-table.height // self.size), 1)
        page = min(self.page, pages)
        return Page(table.height, page, pages, table.slice((page - 1) * self.size, self.size).to_dicts())


class Leaders(Paging):
    search: Name = ""
    sort: Name = "rating"
    ascending: bool = False
    active: Annotated[bool, Field(description="Only those who played in the year up to the last result.")] = False

    def answer(self, study: Study) -> pl.DataFrame:
        return study.leaders(self.search, self.sort, self.ascending, self.active)


class Competitor(Paging):
    name: Name


class Pair(Paging):
    home: Name
    away: Name


class Stakes(Paging):
    bankroll: Annotated[float, Field(gt=0, le=1e15)] = 1000


class Forecast(Question):
    home: Name
    away: Name
    neutral: bool | None = None
    date: dt.date | None = None
    context: Name | None = None
    best_of: int | None = None
    spread: float | None = None

    def answer(self, study: Study) -> Prediction:
        return study.ratings.predict(**vars(self))


class Change(Question):
    a: Rating
    b: Rating
    result: Literal["win", "draw", "loss"] | None = None
    model: Literal[CALCULATORS] = "classic"  # type: ignore[valid-type]
    k: float | None = None
    home: bool = False
    home_advantage: float | None = None
    margin: float | None = None
    competition: Name | None = None

    def chosen(self) -> Model:
        changes = {} if self.home_advantage is None else {"home_advantage": self.home_advantage}
        model = catalogue.model(self.model, **changes)
        for name, (term, what) in _TERMS.items():
            if getattr(self, name) and not model.uses(term):
                others = ", ".join(each for each in CALCULATORS if catalogue.model(each).uses(term))
                raise ArpadError(f"{self.model} has no {what}. These presets do: {others}.")
        return with_constant_k(model, self.k)

    def answer(self) -> list[dict[str, Any]]:
        about: dict[str, Any] = {"home": self.home, "margin": self.margin, "competition": self.competition}
        return calc(self.a, self.b, self.result, model=self.chosen(), **about)


class Prices(Question):
    odds: Annotated[Texts, Field(description="For each outcome of one match: 2.5, 6/4 or +150.")]
    probability: Annotated[Texts, Field(description="Your chance of each: 0.5 or 50%. Empty for none.")] = []
    fraction: Share = 1.0
    commission: Share = 0.0
    devig: Literal[tuple(METHODS)] = "shin"  # type: ignore[valid-type]

    def market(self) -> list[dict[str, Any]]:
        return described_prices([price for price in self.odds if price.strip()], self.devig)

    def advice(self) -> Advice | None:
        """On the outcomes that were given a chance."""
        pairs = [pair for pair in zip_longest(self.probability, self.odds, fillvalue="") if pair[0].strip()]
        chances, odds = [as_chance(chance) for chance, _ in pairs], [price for _, price in pairs]
        return advise(chances, odds, fraction=self.fraction, commission=self.commission) if pairs else None


class Runs(Question):
    runs: Annotated[int, Field(ge=1, le=1_000_000)] = 20_000
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    fixed: bool = False
    win: float | None = None
    draw: float | None = None
    top: int | None = None
    bottom: int | None = None
    round_robin: bool = False
    bracket: Annotated[str | None, Field(max_length=10_000, description="Names in bracket order, one to a line.")] = (
        None
    )
    best_of: int = 1

    def answer(self, study: Study) -> Simulation:
        terms = self.model_dump(exclude={"bracket"})
        rules = LeagueRules(**{field.name: terms.pop(field.name) for field in fields(LeagueRules)})
        bracket = {} if self.bracket is None else {"bracket": listed_names(self.bracket)}
        return study.simulation(rules=rules, most_games=MOST_GAMES, **bracket, **terms)
