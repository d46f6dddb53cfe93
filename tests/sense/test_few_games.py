"""What is said after only a few games allows for how little is known."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit

import arpad
from arpad.engine.compiler import small_jobs_interpreted

MODEL = "bradley-terry"


def games_among(rng, strengths, count):
    pairs = np.array([rng.choice(len(strengths), 2, replace=False) for _ in range(count)])
    won = rng.random(count) < expit(strengths[pairs] @ [1, -1])
    return pl.DataFrame({"team_a": pairs[:, 0].astype(str), "team_b": pairs[:, 1].astype(str), "result": 1.0 * won})


def mean_log_loss(model, count, spread, players, trials=25):
    """Over every pair that has played, against the true chances, so that only the ratings are left to chance."""
    rng, losses = np.random.default_rng(count), []
    for _ in range(trials):
        strengths = rng.normal(0, spread * np.log(10) / 400, players)
        forecasts = arpad.predict(arpad.rate(games_among(rng, strengths, count), model, repeats="keep"), all_pairs=True)
        truth = expit(strengths[forecasts["home"].cast(int)] - strengths[forecasts["away"].cast(int)])
        chance = (forecasts["p_home"] + forecasts["p_draw"] / 2).to_numpy()
        losses.append(-np.mean(truth * np.log(chance) + (1 - truth) * np.log(1 - chance)))
    return np.mean(losses)


@pytest.mark.parametrize("model", [name for name in arpad.presets() if name not in ("own", "fide")])
def test_forecasts_from_3_to_30_games_beat_a_coin(model):
    """FIDE gives no rating for so few games among the unrated."""
    with small_jobs_interpreted():
        assert max(mean_log_loss(model, count, 200, 4) for count in (3, 10, 30)) < np.log(2)


@pytest.mark.parametrize("players", [2, 10])
def test_order_free_forecasts_beat_a_coin_in_a_close_field_too(players):
    assert max(mean_log_loss(MODEL, count, 100, players, 100) for count in (3, 10, 30)) < np.log(2)


def test_three_games_give_a_chance_below_that_of_being_better():
    games = [{"winner": one, "loser": other} for one, other in (("Ann", "Bo"), ("Bo", "Cy"), ("Ann", "Cy"))]
    forecast = arpad.rate(games, MODEL).predict("Ann", "Cy")
    assert 0.6 < forecast.expected < 0.75 < forecast.p_better < 0.9


def wins(games, **options):
    return arpad.rate(pl.DataFrame(games, ["winner", "loser"], orient="row"), MODEL, repeats="keep", **options)


def test_one_win_makes_a_newcomer_barely_the_favourite_against_a_champion():
    ratings = wins([("Champion", "Bo")] * 80 + [("Bo", "Champion")] * 20 + [("New", "Bo")])
    assert ratings["New"] > ratings["Champion"] + 200
    assert 0.5 < ratings.predict("New", "Champion").expected < 0.55
    assert ratings.predict("Champion", "Bo").expected == approx(0.8, abs=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_the_higher_rated_is_the_favourite_but_by_no_more_than_the_gap(seed):
    rng = np.random.default_rng(seed)
    ratings = arpad.rate(games_among(rng, rng.normal(0, 1, 6), 14), MODEL, repeats="keep")
    for match in ratings.forecast_all_pairs().iter_rows(named=True):
        by_gap = 1 / (1 + 10 ** ((ratings[match["away"]] - ratings[match["home"]]) / 400))
        if abs(by_gap - 0.5) > 1e-6:
            assert 0 < (match["expected"] - 0.5) / (by_gap - 0.5) <= 1 + 1e-9


@pytest.mark.parametrize("others", [0, 30])
@pytest.mark.parametrize("count", [20, 200])
def test_a_sweep_is_forecast_much_as_by_laplaces_rule(count, others):
    level = [pair for other in range(others) for pair in (("B", f"P{other}"), (f"P{other}", "B"))]
    loser = wins([("A", "B")] * count + level).predict("B", "A").expected
    assert 0.5 < loser * (count + 2) < (3 if others else 2)


@pytest.mark.parametrize(("players", "count", "limit"), [(3, 4, 1500), (12, 40, 1500), (12, 40, 0)])
def test_one_anchor_changes_no_forecast(players, count, limit, monkeypatch):
    monkeypatch.setattr("arpad.models.bradley_terry.solver.EXACT_LIMIT", limit)
    games = games_among(np.random.default_rng(1), np.linspace(-1, 1, players), count)
    pairs = [("0", "1"), ("2", "0"), ("1", "2")]
    free, *anchored = (
        arpad.rate(games, MODEL, anchor=anchor, repeats="keep").forecast(pairs)["expected", "p_better"].to_numpy()
        for anchor in (None, {"0": 2000}, {"2": 0})
    )
    assert anchored == [approx(free, abs=1e-9)] * 2


def test_one_anchor_in_each_pool_changes_no_forecast_within_it():
    games = [("A", "B"), ("B", "C"), ("A", "C"), ("X", "Y")]
    free, anchored = wins(games), wins(games, anchor={"A": 2000, "Y": 1000})
    for pair in ("AC", "XY"):
        assert anchored.predict(*pair).expected == approx(free.predict(*pair).expected)


def test_against_one_anchor_the_interval_is_that_of_the_gap():
    """Each even game holds a quarter of a unit of information, and each rating's prior has a deviation of 1,000."""
    table = wins([("A", "B"), ("B", "A")] * 2, anchor={"A": 2000}).table().sort("name")
    assert table["uncertainty"].to_list() == approx([0, ((np.log(10) / 400) ** 2 + 1 / 2e6) ** -0.5], rel=1e-3)


@pytest.mark.parametrize("anchor", [None, {"A": 3000}])
def test_many_games_are_forecast_by_their_share(anchor):
    games = pl.DataFrame({"winner": ["A"] * 1500 + ["B"] * 500, "loser": ["B"] * 1500 + ["A"] * 500})
    assert arpad.rate(games, MODEL, anchor=anchor).predict("A", "B").expected == approx(0.75, abs=0.003)


def test_paired_openings_give_the_interval_of_the_pairs():
    rng, rows = np.random.default_rng(0), []
    for opening, bias in enumerate(rng.normal(0, 3, 1000)):
        for first, second, lead in (("new", "base", 0.1), ("base", "new", -0.1)):
            rows.append((first, second, float(rng.random() < expit(bias + lead)), opening))
    games = pl.DataFrame(rows, ["team_a", "team_b", "result", "opening"], orient="row")
    # The pentanomial method: the error of the mean score of a pair, turned into points at that score.
    pairs = (games["result"].to_numpy()[::2] + 1 - games["result"].to_numpy()[1::2]) / 2
    error = pairs.std() / np.sqrt(1000) / (pairs.mean() * (1 - pairs.mean())) * 400 / np.log(10)
    table = arpad.rate(games, MODEL, anchor={"base": 0}, cluster="opening").table()
    assert table.filter(name="new")["uncertainty"].item() == approx(error, rel=0.03)


def test_the_effect_of_a_feature_is_listed():
    """The first side wins 3 in 4 where it has the extra unit, and 1 in 4 where the other has."""
    games = pl.DataFrame({"result": [1, 1, 1, 0, 0, 0, 0, 1] * 200, "size_a": ([1] * 4 + [0] * 4) * 200})
    games = games.with_columns(team_a=pl.lit("A"), team_b=pl.lit("B"), size_b=1 - pl.col("size_a"))
    effects = arpad.rate(games, MODEL, features="size").effects()
    points, error = 400 * np.log10(3), 400 / np.log(10) / np.sqrt(1600 * 3 / 16)
    assert effects["feature", "matches", "effect", "uncertainty"].rows() == [
        ("size", 1600, approx(points, rel=0.01), approx(error, rel=0.01))
    ]


@pytest.mark.parametrize("model", ["classic", "adaptive"])
@pytest.mark.parametrize("length", [{}, {"best_of": 5}])
def test_a_past_margin_in_sets_agrees_with_the_chance_beside_it(model, length):
    sets = [{"home": "A", "away": "B", "home_score": 3, "away_score": game % 3} | length for game in range(60)]
    ratings = arpad.rate(sets, model)
    last = ratings.history().row(-1, named=True)
    # With a chance p of each set, 3-0 has the chance p^3, 3-1 has 3 p^3 q, and 3-2 has 6 p^3 q^2.
    p = np.linspace(0.5, 1, 5001)
    wins, losses = (np.array([[1], [3], [6]]) * a**3 * b ** np.arange(3)[:, None] for a, b in ((p, 1 - p), (1 - p, p)))
    margin = np.interp(last["p_home"] + last["p_draw"] / 2, wins.sum(axis=0), [3, 2, 1] @ (wins - losses))
    assert last["expected_margin"] == approx(margin, abs=1e-3)
    assert ratings.history("A")["expected_margin"][-1] == last["expected_margin"]
