"""How boldly to bet."""

from dataclasses import dataclass, replace
from typing import Any

from arpad.errors import ArpadError, option

EXCHANGE_COMMISSION = 0.05


@dataclass(frozen=True, kw_only=True)
class Policy:
    fraction: float = 0.25
    """Of full Kelly."""
    match_cap: float = 0.05
    day_cap: float = 0.25
    min_edge: float = 0.02
    commission: float | None = None
    """The book's share of winnings. By default none, except on prices that are known to be an exchange's."""
    weight: float | None = None
    """The model's weight against the market. By default, what earlier matches support."""
    trust_model: bool = False
    """A weight of 1."""
    min_matches: int = 10
    draw_no_bet: bool = False
    """Whether a two-way price returns the stake on a draw, in a sport where draws are common."""
    devig: str = "shin"

    def __post_init__(self) -> None:
        for name in ("fraction", "match_cap", "day_cap", "min_edge", "commission", "weight"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= 1:
                raise ArpadError.invalid(name, value, "from 0 to 1")
        if self.trust_model and self.weight is not None:
            raise ArpadError(f"Choose one of {option('trust_model')} and {option('weight')}.", option="weight")

    @property
    def fixed_weight(self) -> float | None:
        return 1.0 if self.trust_model else self.weight

    def taking(self, options: dict[str, Any]) -> "Policy":
        """With the changes that it finds among `options`, and removes from them."""
        return replace(self, **{name: options.pop(name) for name in options.keys() & vars(self)})

    def explained(self, weights: dict[str, tuple[float, int]], bets: Any) -> str:
        said = [
            f"On the {market}, {evidence:,} priced matches earn it a weight of {weight:.2f} against the market."
            if evidence
            else f"On the {market}, no earlier match has a price, so it gets a cautious weight of {weight:g}."
            for market, (weight, evidence) in weights.items()
        ]
        if self.fixed_weight is not None:
            said = [f"Its weight against the market is fixed at {self.fixed_weight:g}."]
        if self.commission is None and bets["commission"].sum():
            rate = f"An exchange is taken to keep {EXCHANGE_COMMISSION:.0%} of winnings"
            said.append(f"{rate}; give your own rate as {option('commission')}.")
        return " ".join(said)


def check_bankroll(bankroll: float) -> None:
    if not 0 < bankroll <= 1e15:
        raise ArpadError.invalid("bankroll", bankroll, "above 0")
