"""The same matches by file, frame, `record` and `update` give the same ratings and forecasts."""

import datetime as dt
import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from leagues import frame, league, side
from polars.testing import assert_frame_equal

import arpad
from arpad.models.fitting.abilities import OrderFree

DETAILS = (
    "result",
    "date",
    "season",
    "neutral",
    "weight",
    "context",
    "best_of",
    "competition",
    "stage",
    "spread",
    "shootout_winner",
)
PRICES = ("odds_home", "odds_draw", "odds_away")


def detailed(seed, teams):
    """With every detail that a match can have, each missing now and then, and a break that may begin a season."""
    rng, rows = random.Random(seed), league(seed, matches=40, teams=teams)
    for number, row in enumerate(rows):
        row["date"] += dt.timedelta(300 * (number > 30))
        row["season"] = None if number > 25 else row["season"]
        row["best_of"], row["spread"] = rng.choice([3, 5, None]), rng.choice([-1.5, 0.5, None])
        row["competition"] = rng.choice(["Friendly", "FIFA World Cup", None])
        row["stage"] = rng.choice(["Group A", "Final", None])
        row["shootout_winner"] = rng.choice([row["home"], row["away"], None]) if row["result"] == 0.5 else None
        row |= dict(zip(PRICES, rng.choice([(2.0, 3.4, 3.9), (4.0, 3.6, 1.9), (None,) * 3]), strict=True))
    return rows


@pytest.mark.parametrize("preset", [name for name in arpad.presets() if not isinstance(arpad.model(name), OrderFree)])
@settings(max_examples=4, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6), teams=st.booleans(), cut=st.integers(5, 35))
def test_every_way_in_gives_the_same(preset, seed, teams, cut, tmp_path):
    rows = detailed(seed, teams and arpad.model(preset).uses.teams)
    frame(rows).write_csv(tmp_path / "games.csv")
    by_file = arpad.rate(tmp_path / "games.csv", preset)
    model = by_file.model  # Under `auto`, as it was tuned.
    recorded, updated = arpad.Ratings(model), arpad.Ratings(model)
    for row in rows:
        details = {name: row[name] for name in DETAILS} | {"odds": [row[name] for name in PRICES]}
        recorded.record(side(row, "home"), side(row, "away"), row["home_score"], row["away_score"], **details)
    assert [updated.update(frame(part)) for part in (rows[:cut], rows[cut - 3 :])] == [cut, len(rows) - cut]
    nightly = arpad.load(arpad.rate(frame(rows[:cut]), model).to_dict())
    nightly.update(tmp_path / "games.csv")
    later = {"date": rows[-1]["date"] + dt.timedelta(200), "context": "Clay", "best_of": 5}
    for other in (arpad.rate(frame(rows), preset), recorded, updated, nightly):
        assert_frame_equal(other.table(), by_file.table(), check_column_order=False)
        assert vars(other.predict("Side 0", "Side 1", **later)) == pytest.approx(
            vars(by_file.predict("Side 0", "Side 1", **later))
        )
        assert_frame_equal(other.forecast_all_pairs(**later), by_file.forecast_all_pairs(**later))
    for other in (recorded, updated):
        assert_frame_equal(
            other.history()["p_home", "p_draw", "home_change"], by_file.history()["p_home", "p_draw", "home_change"]
        )
