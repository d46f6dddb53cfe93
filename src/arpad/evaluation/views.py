"""Scores of forecasts."""

from arpad.tables import Column, Row


def _interval(row: Row) -> str | None:
    low, high = row.get("difference_low"), row.get("difference_high")
    return None if low is None else f"{low:+.4f} to {high:+.4f}"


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
