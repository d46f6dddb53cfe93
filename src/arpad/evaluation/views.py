"""Scores of forecasts, and of tuned models."""

from collections.abc import Iterable

from arpad.tables import Column, Row, upright


def _interval(row: Row) -> str | None:
    return (
        None if row.get("difference_low") is None else f"{row['difference_low']:+.4f} to {row['difference_high']:+.4f}"
    )


SCORES = [
    Column("Season", "season"),
    Column("Model", "model"),
    Column("Matches", "matches", ",d"),
    Column("Log loss", "log_loss", ".4f"),
    Column("Brier", "brier", ".4f", optional=True),
    Column("Accuracy", "accuracy", ".1%"),
    Column("Slope", "calibration_slope", ".2f", optional=True),
    Column("RPS", "rps", ".4f", optional=True),
    Column("Difference", "difference", "+.4f"),
    Column("95% interval", _interval, "s"),
]
CALIBRATION = [
    Column("Model", "model"),
    Column("Chance", lambda row: f"{row['low']:.0%} to {row['high']:.0%}", "s"),
    Column("Forecasts", "forecasts", ",d"),
    Column("Mean", "forecast", ".1%"),
    Column("Happened", "observed", ".1%"),
]


def held_out(fits: Iterable[Row], parameters: Iterable[str]) -> tuple[list[Row], list[Column]]:
    lines = [*(Column(name, name, ".4g") for name in parameters), Column("Held-out log loss", "log_loss", ".4f")]
    return upright({fit["model"]: fit for fit in fits}, lines + SCORES[-2:])
