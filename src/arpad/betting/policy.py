"""How boldly to bet."""

from collections.abc import Collection, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Unpack

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import ArpadError, option, suggest
from arpad.matches.markets import MARKETS, checked_market
from arpad.matches.odds.books import BOOKS, EXCHANGES, book_key
from arpad.options.keywords import Chosen
from arpad.options.shared import Staking

EXCHANGE_COMMISSION = 0.05
EVERY_OTHER = "*"


class Policy(Chosen, of=Staking):
    """The staking options as one value, which `bet` and `backtest` take as `policy`."""

    if TYPE_CHECKING:

        def __init__(self, **options: Unpack[Staking]) -> None: ...

    def __post_init__(self) -> None:
        for name in ("fraction", "match_cap", "day_cap", "min_edge", "weight"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= 1:
                raise ArpadError.invalid(name, value, "from 0 to 1")
        for rate in self._rates.values():
            if not (isinstance(rate, Real) and 0 <= float(rate) <= 1):
                raise ArpadError.invalid("commission", rate, "from 0 to 1")
        if self.round_to is not None and not 0 < self.round_to < np.inf:
            raise ArpadError.invalid("round_to", self.round_to, "above 0")
        for name in self.markets:
            checked_market(name)
        if self.trust_model and self.weight is not None:
            raise ArpadError(f"Choose one of {option('trust_model')} and {option('weight')}.", option="weight")

    @property
    def fixed_weight(self) -> float | None:
        return 1.0 if self.trust_model else self.weight

    @property
    def markets(self) -> list[str]:
        named = [self.market] if isinstance(self.market, str) else self.market or MARKETS
        return ["handicap" if name == "spread" else name for name in named]

    @property
    def _rates(self) -> Mapping[str, float]:
        if isinstance(self.commission, Mapping):
            return self.commission
        return {} if self.commission is None else {EVERY_OTHER: self.commission}

    def commissions(self, boards: pl.DataFrame) -> Array:
        """For each row, by its `book` or that book's `code`."""
        rates = {book_key(book): float(rate) for book, rate in self._rates.items() if book != EVERY_OTHER}

        def rate(book: str, code: str) -> float:
            usual = self._rates.get(EVERY_OTHER, EXCHANGE_COMMISSION * (book in EXCHANGES))
            return rates.get(book_key(book), rates.get(book_key(code), usual))

        names = boards.select(pl.col("book", "code").fill_null(""))
        books = names.unique()
        books = books.with_columns(rate=pl.Series([rate(*each) for each in books.rows()], dtype=pl.Float64))
        return names.join(books, on=["book", "code"], maintain_order="left")["rate"].to_numpy()

    def check_books(self, known: Collection[str]) -> None:
        """A misspelt book would pay no commission."""
        keys = set(map(book_key, (*known, *BOOKS, *EXCHANGES)))
        for book in self._rates:
            if (
                book != EVERY_OTHER
                and book_key(book) not in keys
                and (hint := suggest(book, {*known, *EXCHANGES}, 0.6))
            ):
                raise ArpadError(f"{option('commission')}: no price is from {book!r}.{hint}", option="commission")

    def rounded(self, stakes: Array) -> Array:
        return stakes if self.round_to is None else np.round(np.floor(stakes / self.round_to + 1e-9) * self.round_to, 9)

    def explained(self, weights: dict[str, tuple[float, int]], bets: pl.DataFrame) -> str:
        said = [
            f"On the {market}, {evidence:,} priced matches earn it a weight of {weight:.2f} against the market."
            if evidence
            else f"On the {market}, no earlier match has a price, so it gets a cautious weight of {weight:.2g}."
            for market, (weight, evidence) in weights.items()
        ]
        if self.fixed_weight is not None:
            said = [f"Its weight against the market is fixed at {self.fixed_weight:g}."]
        if weights and not any(weight for weight, _ in weights.values()) and not bets["weight"].sum():
            said.append("The model plays no part in the stakes: a bet is made only where a book beats the fair price.")
        named = set(map(book_key, self._rates))
        if EVERY_OTHER not in self._rates and any(
            book_key(each) not in named for each in {*bets["book"]} & {*EXCHANGES}
        ):
            rate = f"An exchange is taken to keep {EXCHANGE_COMMISSION:.0%} of winnings"
            said.append(f"{rate}; give your own rate as {option('commission')}.")
        return " ".join(said)


def check_bankroll(bankroll: float) -> None:
    if not 0 < bankroll <= 1e15:
        raise ArpadError.invalid("bankroll", bankroll, "above 0")
