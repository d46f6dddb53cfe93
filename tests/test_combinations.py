"""What must hold where features meet, or where sizes grow."""

import random
import subprocess
import sys

import numpy as np
import polars as pl
from pytest import approx


def test_every_pair_of_many_sides_is_forecast(write):
    """It has a process of its own, which a read far past an array would end."""
    ring = [(f"T{side:03}x", f"T{(side + 1) % 700:03}x", side % 3 % 2) for side in range(700)]
    ratings = dict.fromkeys((home for home, *_ in ring), 1500.0)
    for home, away, result in ring:
        change = 20 * (result - 1 / (1 + 10 ** ((ratings[away] - ratings[home]) / 400)))
        ratings[home], ratings[away] = ratings[home] + change, ratings[away] - change
    results = write(pl.DataFrame(ring, ["home", "away", "result"], orient="row").write_csv())
    done = subprocess.run(
        [sys.executable, "-m", "arpad", "predict", results, "--all-pairs", "-m", "classic", "-f", "csv"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    pairs = pl.read_csv(done.stdout.encode())
    gaps = pairs["home"].replace_strict(ratings) - pairs["away"].replace_strict(ratings)
    assert pairs.height == pairs.n_unique(["home", "away"]) == 700 * 699
    assert np.allclose(pairs["expected"], 1 / (1 + 10 ** (-gaps.to_numpy() / 400)), rtol=0, atol=1e-12)


def divided(divisions):
    """Rounds in which each division's two sides meet."""
    rng = random.Random(divisions)
    return pl.DataFrame(
        {"home": f"Home {number}", "away": f"Away {number}", "result": rng.choice([0, 1]), "division": f"D{number}x"}
        | {"date": f"2024-01-{day:02}"}
        for day in range(1, 21)
        for number in range(divisions)
    )


def test_a_division_beyond_the_24_that_are_followed_is_left_alone(run, write):
    """So it makes no difference whether the 25th is named. Small files run as Python, which checks every index."""
    named = divided(25)
    blank = named.with_columns(pl.col("division").replace("D24x", None))
    named, blank = (run("history", write(each.write_csv()), "-m", "adaptive", "-f", "csv") for each in (named, blank))
    assert [float(row["p_home"]) for row in named.rows] == approx(
        [float(row["p_home"]) for row in blank.rows], abs=0.02
    )
