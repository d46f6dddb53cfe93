import dataclasses
import datetime as dt
import math

import numpy as np
import polars as pl
import pytest
from leagues import frame, league
from pytest import approx

import arpad

FROZEN = arpad.Elo(k=0, draw_rate=0)


def rows_of(evaluation):
    return {row["model"]: row for row in evaluation.table().to_dicts()}


def test_the_scores_are_those_of_the_history():
    history = arpad.rate(arpad.SAMPLE, "nfl").history().filter(pl.col("season") >= "2023")
    chances = history.select("p_home", "p_draw", "p_away").rows()
    outcomes = [{1: 0, 0.5: 1, 0: 2}[result] for result in history["result"]]
    pairs = list(zip(chances, outcomes, strict=True))
    expected = {
        "matches": len(pairs),
        "log_loss": np.mean([-math.log(p[o]) for p, o in pairs]),
        "brier": np.mean([sum((p[i] - (i == o)) ** 2 for i in range(3)) for p, o in pairs]),
        "rps": np.mean([((p[0] - (o == 0)) ** 2 + (p[0] + p[1] - (o <= 1)) ** 2) / 2 for p, o in pairs]),
        "accuracy": np.mean([p.index(max(p)) == o for p, o in pairs]),
    }
    for start in (2023, "2023", "2023-07-01", dt.date(2023, 7, 1)):
        row = rows_of(arpad.evaluate(arpad.SAMPLE, ["classic", "nfl"], test_from=start))["nfl"]
        assert {name: row[name] for name in expected} == approx(expected)


def test_seasons_and_calibration_cover_the_same_matches():
    scored = arpad.evaluate(arpad.SAMPLE, ["classic"], test_from=2022)
    total, seasons = rows_of(scored)["classic"], scored.by_season().filter(model="classic")
    assert seasons["season"].to_list() == ["2022", "2023", "2024", "2025", "2026"]
    assert (seasons["log_loss"] * seasons["matches"]).sum() == approx(total["log_loss"] * total["matches"])
    bands = scored.calibration().filter(model="classic")
    assert (bands["forecasts"] * bands["observed"]).sum() == approx(total["matches"])


def test_the_slope_finds_overconfidence_and_the_interval_finds_the_better_model():
    rng = np.random.default_rng(0)
    strengths = dict(zip(map(str, range(40)), rng.normal(1500, 150, 40), strict=True))
    pairs = [rng.choice(list(strengths), 2, replace=False).tolist() for _ in range(8000)]
    results = [float(rng.random() < 1 / (1 + 10 ** ((strengths[b] - strengths[a]) / 400))) for a, b in pairs]
    games = pl.DataFrame(pairs, ["home", "away"], orient="row").with_columns(result=pl.Series(results))
    rows = rows_of(arpad.evaluate(games, {"true": FROZEN, "bold": FROZEN.changed(scale=200)}, initial=strengths))
    assert [rows[name]["calibration_slope"] for name in ("true", "bold")] == approx([1, 0.5], abs=0.07)
    assert 0 < rows["bold"]["difference_low"] < rows["bold"]["difference"] < rows["bold"]["difference_high"]


def test_listing_the_winner_first_earns_nothing():
    games = pl.DataFrame({"winner": ["A", "B"] * 100, "loser": ["B", "A"] * 100})
    for row in arpad.evaluate(games, [FROZEN.changed(home_advantage=300)]).table().to_dicts():
        assert [row["accuracy"], row["log_loss"], row["brier"]] == approx([0.5, math.log(2), 0.25], abs=0.003)


def test_the_market_is_compared_on_the_matches_it_prices():
    league = pl.read_csv(arpad.SAMPLE).drop_nulls("home_score").select(pl.exclude("^(odds|sharp).*$"))
    league = league.with_columns(pl.when(pl.col("season") != 2025).then(pl.col("^close.*$")))
    priced = league.filter(pl.col("season").is_in([2024, 2026]))
    implied = 1 / priced.select("close_home", "close_draw", "close_away").to_numpy()
    outcome = (1 - (priced["home_score"] - priced["away_score"]).sign()).to_numpy()
    loss = -np.log(implied[np.arange(len(priced)), outcome] / implied.sum(axis=1)).mean()
    rows, common = (
        rows_of(arpad.evaluate(league, ["classic"], test_from=2024, devig="multiplicative", common=each))
        for each in (False, True)
    )
    assert (rows["market"]["matches"], rows["market"]["log_loss"]) == (len(priced), approx(loss))
    assert {row["matches"] for row in common.values()} == {len(priced)} != {rows["classic"]["matches"]}
    assert rows["market"]["difference"] == approx(loss - common["classic"]["log_loss"])


def test_no_baseline_sees_its_own_match_or_a_later_one():
    rng = np.random.default_rng(1)
    extras = {
        name: rng.uniform(1000, 2000, 300) for name in ("home_points", "away_points", "home_rating", "away_rating")
    }
    games = frame(league(5, matches=300)).with_columns(**extras, spread=rng.normal(0, 3, 300))
    changed = games.with_columns(result=pl.when(pl.int_range(300) >= 200).then(1.0).otherwise("result"))[:230]
    first, second = (arpad.evaluate(each, ["classic"], test_from=games["date"][100]) for each in (games, changed))
    assert list(first.chances) == ["classic", "base rates", "market", "official ratings", "ranking points"]
    for name, chances in first.chances.items():
        assert chances[: 201 - first.start] == approx(second.chances[name][: 201 - first.start], abs=1e-12)


def test_a_saved_model_is_never_scored_on_the_matches_it_was_fitted_to(run):
    run("tune", arpad.SAMPLE, "--model", "classic", "--as-of", "2025-07-01", "--save", "model.toml")
    done = run("evaluate", arpad.SAMPLE, "-m", "model.toml", "-m", "classic", "--test-from", 2020, "-f", "csv")
    later = pl.read_csv(arpad.SAMPLE).drop_nulls("home_score").filter(pl.col("season") >= 2025)
    assert ({int(row["matches"]) for row in done.rows}, "was fitted through" in done.err) == ({later.height}, True)
    marks = [row["in_sample"] for row in run("history", arpad.SAMPLE, "-m", "model.toml", "-f", "csv").rows]
    assert marks.count("false") == later.height
    assert run("evaluate", arpad.SAMPLE, "-m", "model.toml", "--as-of", "2025-01-01").status == 2


def test_that_holds_without_dates_too():
    games = frame(league(6, matches=200)).drop("date")
    model = arpad.tune(games[:150], "classic").model
    assert rows_of(arpad.evaluate(games, {"tuned": model}))["tuned"]["matches"] == 50
    with pytest.raises(arpad.ModelError, match="no dates"):
        arpad.evaluate(games, [dataclasses.replace(model, fitted_through=dt.date(2020, 1, 1))])


def test_official_points_are_a_baseline_on_real_tennis(data):
    rows = rows_of(arpad.evaluate(data / "raw/tennis-data/202*.xlsx", ["tennis"], test_from=2024))
    assert rows["market"]["log_loss"] < rows["ranking points"]["log_loss"] < rows["base rates"]["log_loss"]
