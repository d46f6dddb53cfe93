"""Files that arpad 0.1.0 wrote from the made-up results here, and the answers that it gave. Never write them anew."""

import json
from pathlib import Path

import pytest

import arpad

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "answers.json").read_text())


def from_model_file(kind):
    return arpad.rate(HERE / "results.csv", HERE / f"{kind}.toml", initial=HERE / "initial.csv")


def from_state(kind):
    return arpad.load(HERE / f"{kind}.json")


@pytest.mark.parametrize("opened", [from_model_file, from_state])
@pytest.mark.parametrize("kind", ANSWERS)
def test_a_stored_file_gives_what_it_gave(kind, opened):
    ratings, gave = opened(kind), ANSWERS[kind]
    assert {name: ratings[name] for name in ratings} == pytest.approx(gave["ratings"], abs=1e-8)
    forecast = ratings.predict("Birch", "Oak", **gave["terms"])
    assert [forecast.p_home, forecast.p_draw, forecast.p_away] == pytest.approx(gave["chances"], abs=1e-10)
    ratings.record("Birch", "Oak", 3, 1, date="2026-02-03", **gave["terms"])
    assert {name: ratings[name] for name in ratings} == pytest.approx(gave["recorded"], abs=1e-8)
