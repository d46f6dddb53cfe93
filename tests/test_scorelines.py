"""One distribution over scorelines, and the markets that are sums over it."""

import datetime as dt
import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx
from scipy import stats

import arpad
from arpad.matches.markets import MARKETS


def played(score, matches=1500, sides=10, seed=0):
    """`score` draws one from the two sides' attacks and defences. Side 0 attacks best, and Side 1 defends best."""
    rng, rows = np.random.default_rng(seed), []
    attack, defence = rng.uniform(-0.15, 0.15, (2, sides))
    attack[0], defence[0], attack[1], defence[1] = 0.4, -0.1, -0.1, 0.4
    for index in range(matches):
        home, away = rng.choice(sides, 2, replace=False)
        rates = np.exp([attack[home] - defence[away] + 0.1, attack[away] - defence[home] - 0.1])
        day = dt.date(2018, 1, 1) + dt.timedelta(index // 2)
        rows.append((day, f"Side {home}", f"Side {away}", *map(float, score(rng, rates)), *rates))
    return pl.DataFrame(rows, ["date", "home", "away", "home_score", "away_score", "one", "other"], orient="row")


def goals(rng, rates):
    return rng.poisson(1.35 * rates)


def points(rng, rates):
    while (scores := rng.normal(60 * rates**0.25, 8).round())[0] == scores[1]:
        pass
    return scores


def sets(rng, rates):
    won = [0, 0]
    while max(won) < 3:
        won[int(rng.random() < rates[1] / rates.sum())] += 1
    return won


def par(rng, rates):
    return rng.normal(-3 + 4 * np.log(rates), 3).round()


def scores_of(ratings, pair, **details):
    listed = ratings.forecast([pair], market="score", **details)
    cells = listed["outcome"].str.extract_groups(r"^(-?[\d.]+)-(-?[\d.]+)$").struct.unnest().cast(pl.Float64)
    return *cells.to_numpy().T, listed["probability"].to_numpy()


@pytest.mark.parametrize("model", ["auto", "nfl"])
@pytest.mark.parametrize("score", [goals, points, sets, par])
def test_every_market_is_a_sum_over_the_scorelines(score, model):
    ratings, pair = arpad.rate(played(score, 600), model), ("Side 0", "Side 2")
    home, away, chance = scores_of(ratings, pair)
    result, middle = ratings.predict(*pair), round(chance @ (home + away))
    assert [chance[each].sum() for each in (home > away, home == away, home < away)] == approx(
        [result.p_home, result.p_draw, result.p_away], abs=2e-4
    )
    assert chance @ (home - away) == approx(result.expected_margin, abs=0.15)
    wanted = {
        ("both-score", None): (chance @ ((home > 0) & (away > 0)), 0),
        ("total", middle + 0.5): (chance @ (home + away > middle), 0),
        ("total", middle): (chance @ (home + away > middle), chance @ (home + away == middle)),
        ("handicap", -1): (chance @ (home - away > 1), chance @ (home - away == 1)),
        ("handicap", -0.75): (chance @ ((home - away > 1) + (home - away == 1) / 2), chance @ (home - away == 1) / 2),
    }
    for (market, line), (first, push) in wanted.items():
        rows = ratings.forecast([pair], market=market, line=line)
        assert [*rows["probability"], rows["push"][0]] == approx([first, 1 - first - push, push], abs=2e-4)
        assert rows["fair_odds"][1] == approx((1 - push) / (1 - first - push), rel=0.02) or 1 - first - push < 0.01
    assert ratings.predict(*pair, spread=-1).p_cover == approx(wanted["handicap", -1][0], abs=2e-4)


def test_goals_are_forecast_nearly_as_well_as_by_the_truth():
    games = played(goals, 3000)
    history = arpad.history(games, "auto", total=2.5)[1000:]
    truth = stats.poisson.logpmf(games["home_score", "away_score"], 1.35 * games["one", "other"].to_numpy())[1000:]
    blind = stats.poisson.logpmf(games["home_score", "away_score"], games["home_score", "away_score"].mean())[1000:]
    loss = -history["p_score"].log().mean()
    assert loss + truth.sum(axis=1).mean() < 0.3 * (truth - blind).sum(axis=1).mean()
    over = stats.poisson.sf(2, 1.35 * (games["one"] + games["other"]))[1000:]
    assert np.abs(history["p_over"] - over).mean() < 0.04


def test_the_leaderboard_tells_attack_from_defence():
    table = arpad.rate(played(goals, 3000), "auto").table()
    assert (table.sort("attack")["name"][-1], table.sort("defence")["name"][-1]) == ("Side 0", "Side 1")
    assert "attack" not in arpad.rate([{"winner": "A", "loser": "B"}], "auto").table().columns


def test_a_sport_gets_only_the_scores_that_it_can_have():
    home, away, chance = scores_of(arpad.rate(played(sets), "auto"), ("Side 2", "Side 3"))
    assert chance[(np.maximum(home, away) == 3) & (home != away)].sum() > 0.99
    # Between equals, the sets fall as fair coins do.
    assert [chance[np.minimum(home, away) == lost].sum() for lost in range(3)] == approx(
        [1 / 4, 3 / 8, 3 / 8], abs=0.05
    )
    ratings = arpad.rate(played(points), "auto")
    assert ratings.predict("Side 2", "Side 3", spread=0).p_push == ratings.predict("Side 2", "Side 3").p_draw == 0


@pytest.mark.parametrize("score", [goals, points])
def test_history_holds_what_was_forecast_before_each_match_whichever_way_it_came(score, tmp_path):
    games = played(score, 330).drop("one", "other")
    model, line = arpad.rate(games, "auto").model, games["home_score"].median() * 2 + 0.5
    history = arpad.history(games, model, total=line)
    arpad.rate(games[:315], model).save(tmp_path / "state.json")
    ratings = arpad.load(tmp_path / "state.json")
    for row, (date, *pair, first, second) in enumerate(games[315:].iter_rows(), 315):
        home, away, chance = scores_of(ratings, pair, date=date)
        assert history["p_score"][row] == approx(chance @ ((home == first) & (away == second)), abs=1e-6)
        assert history["p_over"][row] == approx(chance @ (home + away > line), abs=2e-4)
        assert history["expected_home_score"][row] == approx(chance @ home, abs=0.02)
        ratings.record(*pair, first, second, date=date)
    shown = ["expected_home_score", "expected_away_score", "p_score", "p_over"]
    assert_frame_equal(ratings.history(total=line)[shown], history[315:][shown], rel_tol=1e-9)


def with_shots_and_lines(games, seed=0):
    rng, rates = np.random.default_rng(seed), games["one", "other"].to_numpy()
    over = stats.poisson.sf(2, 1.35 * rates.sum(axis=1))
    shots = {
        "shots": rng.poisson(12 * rates),
        "shots_on_target": rng.poisson(4 * rates),
        "xg": rng.gamma(6, rates / 4.4),
    }
    return games.with_columns(
        **{f"{side}_{kind}": each[:, at] for kind, each in shots.items() for at, side in enumerate(("home", "away"))},
        total_line=2.5,
        odds_over=1 / (over + 0.015),
        odds_under=1 / (1.015 - over),
    )


@pytest.mark.parametrize("kept", ["_shots$", "_on_target$", "_xg$", "^(total_line|odds_.*)$"])
def test_shots_and_past_totals_are_evidence(kept):
    games = with_shots_and_lines(played(goals, 1200, sides=40))
    plain = games["date", "home", "away", "home_score", "away_score"]
    richer = plain.with_columns(games.select(pl.selectors.matches(kept)))
    truth = 1.35 * games["one", "other"].to_numpy()[300:]
    errors = [
        np.mean(
            (arpad.history(each, "adaptive")["expected_home_score", "expected_away_score"].to_numpy()[300:] - truth)
            ** 2
        )
        for each in (plain, richer)
    ]
    assert errors[1] < 0.9 * errors[0]


@pytest.mark.parametrize("cut", [0, 5, 64, 131, 299])
def test_no_scoreline_sees_the_score_the_shots_or_the_prices_of_its_own_match_or_a_later_one(cut):
    games = with_shots_and_lines(played(goals, 300))
    other = with_shots_and_lines(played(goals, 300, seed=1), 1).with_columns(games["date", "home", "away"])
    model, shown = arpad.model("adaptive", pace_effect=0.6), ["p_home", "p_over", "expected_home_score"]
    whole, changed = (arpad.history(each, model, total=2.5) for each in (games, pl.concat([games[:cut], other[cut:]])))
    assert_frame_equal(whole[: cut + 1][shown], changed[: cut + 1][shown], rel_tol=1e-12, abs_tol=1e-12)


def test_recorded_shots_count_as_those_of_a_file_do():
    games = with_shots_and_lines(played(goals, 150)).drop("one", "other", "^odds_.*$").with_columns(home_adjust=20)
    ratings = arpad.Ratings("adaptive", venue="home")
    for row in games.iter_rows(named=True):
        ratings.record(**row)
    assert_frame_equal(ratings.table(), arpad.rate(games, "adaptive").table())


@pytest.mark.parametrize("model", ["classic", "adaptive"])
def test_an_adjustment_is_worth_its_points_for_that_match_alone(model):
    ratings = arpad.Ratings(model, {"A": 1500, "B": 1500, "C": 1580})
    assert ratings.predict("A", "B", home_adjust=50, away_adjust=-30).p_home == approx(ratings.predict("C", "B").p_home)
    listed = ratings.forecast([{"home": "A", "away": "B", "home_adjust": 80, "neutral": 1}])
    assert listed["p_home"][0] == approx(ratings.predict("C", "B").p_home)
    assert ratings["A"] == 1500


@pytest.mark.parametrize(
    ("market", "outcome", "line", "score", "share"),
    [
        ("handicap", "home", -0.25, (1, 1), -0.5),
        ("handicap", "away", -0.25, (1, 1), 0.5),
        ("handicap", "home", -1.75, (3, 1), 0.5),
        ("handicap", "home", -2, (3, 1), 0),
        ("total", "under", 2.75, (2, 1), -0.5),
        ("total", "over", 2.5, (2, 1), 1),
        ("both-score", "no", None, (2, 0), 1),
        ("score", "2-1", None, (1, 2), -1),
        ("result", "draw", None, (1, 1), 1),
    ],
)
def test_bets_settle_as_books_settle_them(market, outcome, line, score, share):
    won, lost = MARKETS[market].shares(outcome, line, *np.array(score), (np.sign(score[0] - score[1]) + 1) / 2)
    assert won - lost == share


def test_the_command_lists_each_outcome(run):
    rows = run("predict", arpad.SAMPLE, "--match", "Dunmarrow", "Alderwick", "--market", "total", "-f", "csv").rows
    assert list(rows[0])[:9] == [
        "date",
        "home",
        "away",
        "market",
        "line",
        "outcome",
        "probability",
        "push",
        "fair_odds",
    ]
    assert [(row["line"], row["outcome"]) for row in rows] == [("2.5", "over"), ("2.5", "under")]
    assert math.fsum(float(row["probability"]) for row in rows) == approx(1)
    assert "--line goes with" in run("predict", arpad.SAMPLE, "--line", 2.5).err


@pytest.mark.parametrize(
    "asked", [["predict", "--market", "total"], ["predict", "--market", "handicap"], ["history", "--total", 2]]
)
def test_a_market_needs_scores(asked, run, write):
    done = run(asked[0], write("home,away,result\nA,B,1\nB,A,1\nA,B,"), *asked[1:])
    assert (done.status, "needs results with scores" in done.err) == (2, True)


def test_three_points_push_as_often_as_they_do_in_the_nfl(data):
    ratings = arpad.rate(data / "raw/nflverse/games.csv", "auto", as_of="2015-08-01")
    coming = ratings.forecast()[:256].filter(pl.col("spread").abs() == 3)
    assert 0.075 <= coming["p_push"].mean() <= 0.12


def test_each_market_is_scored_against_a_base_rate_and_its_price():
    games = with_shots_and_lines(played(goals)).select(pl.exclude("^.*_(shots|target|xg)$"))
    names = ["total", "score", "both-score", "result"]
    table = arpad.evaluate(games, "adaptive", market=names, test_from="2019-01-01").table()
    loss = {(market, model): value for market, model, value in table["market", "model", "log_loss"].rows()}
    assert all(loss[market, "adaptive"] < loss[market, "base rates"] for market in names)
    later = arpad.history(games, "adaptive", total=2.5).hstack(games.select("odds_over"))[730:]
    over = pl.col("home_score") + pl.col("away_score") > 2.5
    for model, chance in (("adaptive", pl.col("p_over")), ("market", 1 / pl.col("odds_over") - 0.015)):
        assert loss["total", model] == approx(
            -later.select(pl.when(over).then(chance).otherwise(1 - chance).log().mean()).item()
        )
    assert loss["score", "adaptive"] == approx(-later["p_score"].log().mean())
    level = arpad.evaluate(games, "adaptive", market="handicap", line=0, test_from="2019-01-01").table()
    assert level["matches"][0] == (later["result"] != 0.5).sum()
    with pytest.raises(arpad.ArpadError, match="no handicap lines"):
        arpad.evaluate(games, "adaptive", market="handicap")


def test_a_subset_is_scored_while_all_are_rated(run, tmp_path):
    games = played(goals, 900).with_columns(kind=pl.Series(["cup", "league", "league"] * 300))
    history = arpad.history(games, "classic").filter(games["kind"] == "cup")
    given = pl.when(result=1).then("p_home").when(result=0).then("p_away").otherwise("p_draw")
    losses = -history.select(given.log()).to_series()
    games.write_csv(tmp_path / "games.csv")
    subset = ("games.csv", "-m", "classic", "--score-where", "kind=cup", "-f", "csv")
    scored = run("evaluate", *subset, "--test-from", "2018-01-31").rows[0]
    assert (int(scored["matches"]), float(scored["log_loss"])) == (280, approx(losses[20:].mean()))
    assert float(run("tune", *subset, "--grid", "k=20", "--surface").rows[0]["log_loss"]) == approx(losses.mean())
    assert arpad.tune(games, "classic", score_where="kind=cup").model != arpad.tune(games, "classic").model


def test_a_grid_ranges_over_words():
    games = played(goals, 600)
    tuning = arpad.tune(games, "classic", {"margin": "none,log", "k": "10,30", "autocorrelation": [0.5]})
    assert tuning.table().height == 4
    for margin, k, loss in tuning.table()["margin", "k", "log_loss"].rows():
        model = arpad.Elo(margin=margin, k=k, autocorrelation=0.5)
        assert loss == approx(arpad.evaluate(games, model, test_from="2018-01-01").table()["log_loss"][0])
    assert (tuning.model.margin, tuning.model.k) == tuning.table().sort("log_loss")["margin", "k"].row(0)
    assert "margin" in str(arpad.tune(games, grid={"margin": "none,log"}))
    with pytest.raises(arpad.ArpadError, match="must be none or log or nba"):
        arpad.tune(games, grid={"margin": "none,big"})


def test_a_simulated_season_draws_each_fixtures_own_margins():
    """One win for Side 0 brings it level on points, and it then needs a margin of three to be top."""
    earlier = played(goals, 1000).select("date", "home", "away", "home_score", "away_score", season=1)
    season = [("Side 3", "Side 2", 2.0, 0.0), ("Side 0", "Side 2", None, None)]
    rows = pl.DataFrame(season, earlier.columns[1:5], orient="row").with_columns(date=dt.date(2019, 6, 1), season=2)
    ratings = arpad.rate(pl.concat([earlier, rows], how="diagonal_relaxed"), "adaptive")
    home, away, chance = scores_of(ratings, ("Side 0", "Side 2"))
    table = arpad.simulate(ratings, runs=200_000, fixed=True, seed=1).table()
    top = chance @ ((home - away > 2) + (home - away == 2) / 2)
    assert table.filter(name="Side 0")["title"][0] == approx(top, abs=0.01)


@pytest.mark.parametrize("asked", [["predict", "--market", "total"], ["history", "--total", 2]])
def test_a_market_needs_a_model_of_scores(asked, run):
    assert "fide forecasts results, not scores" in run(asked[0], arpad.SAMPLE, "-m", "fide", *asked[1:]).err
