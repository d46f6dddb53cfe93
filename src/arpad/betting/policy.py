"""How boldly to bet."""

from dataclasses import dataclass

from arpad.errors import ArpadError


@dataclass(frozen=True, kw_only=True)
class Policy:
    fraction: float = 0.25
    """Of full Kelly."""
    match_cap: float = 0.05
    day_cap: float = 0.25
    min_edge: float = 0.02
    commission: float = 0.0
    weight: float | None = None
    """The model's weight against the market. By default, what earlier matches support; 1 trusts the model alone."""
    min_matches: int = 10
    draw_no_bet: bool = False
    """Whether a two-way price returns the stake on a draw, in a sport where draws are common."""
    devig: str = "shin"

    def __post_init__(self) -> None:
        for name in ("fraction", "match_cap", "day_cap", "min_edge", "commission", "weight"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= 1:
                raise ArpadError(f"--{name.replace('_', '-')} is {value:g}; it must be from 0 to 1.")


def check_bankroll(bankroll: float) -> None:
    if not 0 < bankroll <= 1e15:
        raise ArpadError(f"The bankroll is {bankroll:g}; it must be above 0.")
