"""Seeded random results, and the folder of real ones."""

import io
import os
from pathlib import Path

import numpy as np
import polars as pl

REAL_DATA = Path(os.environ.get("ARPAD_DATA", Path(__file__).parents[2] / "shared" / "data"))
FIRST_NAMES = ["Ana", "Bartosz", "Chidi", "Dagny", "Émile", "Farah", "Goran", "Hye-jin"]


def results(matches, competitors, seed=0, days=range(7300)):
    """Matches between sides of different strengths over twenty seasons, with names as long as people's are."""
    rng = np.random.default_rng(seed)
    names = pl.Series([f"{FIRST_NAMES[number % 8]} Player{number}" for number in range(competitors)])
    home = rng.integers(0, competitors, matches)
    away = (home + rng.integers(1, competitors, matches)) % competitors
    strength = np.random.default_rng(competitors).normal(0, 0.3, competitors)
    lead = strength[home] - strength[away] + 0.1
    scores = rng.poisson(1.4 * np.exp([lead, -lead]))
    day = days.start + np.arange(matches) * len(days) // matches
    frame = pl.DataFrame(
        {
            "date": pl.Series(day + 11_000, dtype=pl.Int32).cast(pl.Date),
            "season": 2000 + day // 365,
            "home": names.gather(home),
            "away": names.gather(away),
            "home_score": scores[0],
            "away_score": scores[1],
            "result": (np.sign(scores[0] - scores[1]) + 1) / 2,
        }
    )
    file = io.BytesIO()
    frame.write_parquet(file)
    return pl.read_parquet(file.getvalue())  # So that the text lies in memory as it does after reading a file.


def as_votes(frame):
    """The layout that evalica's command reads."""
    winner = pl.col("result").replace_strict({1.0: "left", 0.5: "tie", 0.0: "right"})
    return frame.select(left="home", right="away", winner=winner)
