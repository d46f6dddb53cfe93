"""A leak is never called skill, an honest model is never called a leak, and closing value is what a bettor keeps."""

import datetime as dt
from functools import cache

import numpy as np
import polars as pl
import pytest
from leagues import priced_league
from pytest import approx
from scipy.special import expit

import arpad

MARGIN = pl.col("margin")


@cache
def real_league(data, name):
    """Six seasons, with one book's early prices and a sharp close."""
    if name == "afl":
        games = pl.read_csv(data / "bench/afl.csv", try_parse_dates=True, infer_schema_length=None)
        return games.filter(pl.col("season").is_between(2016, 2021)).drop("id", "^.*spread$")
    files = [data / f"raw/football-data/{name}/season-{year}{year + 1}.csv" for year in range(17, 23)]
    games = arpad.read(*files, book="B365", columns={"home_adjust": "HR", "away_adjust": "AR"}).table()
    kept = "^(date|season|home|away|(home|away)_score|(odds|close)_(home|draw|away))$"
    return games.select(kept, home_red="home_adjust", away_red="away_adjust")


def with_form(games, form):
    """Adds `home_form` and `away_form`: an expression in each side's margins, in order of date."""
    lead = pl.col("home_score") - pl.col("away_score")
    sides = games.select("season", side=pl.concat_list("home", "away"), margin=pl.concat_list(lead, -lead))
    found = sides.explode("side", "margin").select(form.fill_null(0)).to_numpy().reshape(-1, 2)
    return games.with_columns(home_form=found[:, 0] / found.std(), away_form=found[:, 1] / found.std())


def with_own_chances(games, form):
    games = with_form(games, form)
    gap = 0.6 * (games["home_form"] - games["away_form"]).to_numpy() + 0.25 * ("neutral" not in games.columns)
    draw = 0.55 if "odds_draw" in games.columns else 0.0
    home, away = expit(gap - draw), expit(-gap - draw)
    return games.with_columns(p_home=home, p_draw=np.maximum(1 - home - away, 0), p_away=away)


def with_tip(games):
    lead = (games["home_score"] - games["away_score"]).to_numpy()
    return games.with_columns(tip=lead / lead.std() + np.random.default_rng(0).normal(0, 4, len(lead)))


AVERAGE = MARGIN.mean().over("side", "season")
OWN, FORM = ({"model": "own"}, "the column p_home"), ({"features": "form"}, "the feature form")
PLANTED = {
    "own chances from a season's average": (lambda games: with_own_chances(games, AVERAGE), *OWN),
    "own chances from form that is not shifted": (
        lambda games: with_own_chances(games, MARGIN.rolling_mean(20, min_samples=1).over("side")),
        *OWN,
    ),
    "own chances from an average of all time": (
        lambda games: with_own_chances(games, MARGIN.mean().over("side") + MARGIN / 20),
        *OWN,
    ),
    "a season's average as a feature": (lambda games: with_form(games, AVERAGE), *FORM),
    "a noisy copy of the margin": (with_tip, {"features": "tip"}, "the feature tip"),
    "an adjustment made afterwards": (
        lambda games: with_form(games, AVERAGE).with_columns(
            home_adjust=30 * (pl.col("home_form") - pl.col("away_form"))
        ),
        {},
        "home_adjust",
    ),
}
LEAGUES = ["premier-league", "championship", "afl"]


@pytest.mark.parametrize("league", LEAGUES)
@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_leak_is_called_one_and_its_column_is_named(data, league, kind):
    plant, options, suspect = PLANTED[kind]
    test = arpad.backtest(plant(real_league(data, league)), **{"model": "adaptive"} | options)
    assert test.verdict().startswith("This is probably a leak.")
    assert (f"Check that {suspect} uses" in test.verdict(), test.summary["is_leak"]) == (True, True)
    assert (test.ledger.height, test.model_alone.ledger.height) == (0, 0)


@pytest.mark.parametrize(("league", "first"), [("premier-league", 2019), ("afl", 2017)])
@pytest.mark.parametrize("kind", [kind for kind in PLANTED if kind.startswith("own")])
def test_a_leak_is_found_in_two_seasons_with_no_close(data, league, first, kind):
    games = real_league(data, league).drop("^close_.*$")
    games = games.filter(pl.col("season").cast(pl.String).str.head(4).cast(int).is_between(first, first + 1))
    assert arpad.backtest(PLANTED[kind][0](games), "own").verdict().startswith("This is probably a leak.")


@pytest.mark.parametrize("has_close", [True, False])
def test_a_matchs_own_red_cards_are_named_among_harmless_features(data, has_close):
    games = with_form(real_league(data, "championship"), MARGIN.rolling_mean(5).shift().over("side"))
    games = games if has_close else games.drop("^close_.*$")
    verdict = arpad.backtest(games, "adaptive", features=["form", "red"]).verdict()
    assert "Check that the feature red uses" in verdict
    scores = arpad.evaluate(games, "adaptive", features=["form", "red"])
    assert "feature red" in scores.leaks["adaptive"]
    assert scores.table().filter("is_leak")["model"].to_list() == ["adaptive"]


def test_bet_stakes_nothing_on_a_leak_unless_it_is_told_to(data):
    games = with_own_chances(real_league(data, "premier-league"), AVERAGE)
    offer = {"home": "Arsenal", "away": "Chelsea", "odds_home": 2.2, "odds_draw": 3.4, "odds_away": 3.4}
    offer |= {"p_home": 0.55, "p_draw": 0.25, "p_away": 0.2}
    bets = arpad.bet(games, [offer], model="own", bankroll=100)
    assert (bets.table().height, "probably a leak" in repr(bets)) == (0, True)
    assert arpad.bet(games, [offer], model="own", bankroll=100, ignore_leak=True).table()["outcome"][0] == "home"
    assert "not audited" in arpad.backtest(games, "own", ignore_leak=True).verdict()


@pytest.mark.parametrize("league", LEAGUES)
def test_the_same_inputs_made_honestly_are_no_leak(data, league):
    games = with_own_chances(real_league(data, league), MARGIN.ewm_mean(alpha=0.05).shift().over("side"))
    for options in ({"model": "own"}, {"model": "adaptive", "features": "form"}):
        assert "probably a leak" not in arpad.backtest(games, **options).verdict()


def test_real_features_that_bear_on_totals_are_no_leak(data):
    test = arpad.backtest(data / "raw/nflverse/games.csv", "adaptive", features=["wind", "rest", "qb_name"])
    assert "probably a leak" not in test.verdict()


@pytest.mark.parametrize("close", ["true", "sloppy", "none"])
@pytest.mark.parametrize("seed", range(3))
def test_knowing_the_truth_against_a_sloppy_book_is_bet(seed, close):
    games = priced_league(seed, 150, 0.5).with_columns(p_home="truth")
    sloppy = games.with_columns(close_home="odds_home", close_away="odds_away")
    test = arpad.backtest({"true": games, "sloppy": sloppy, "none": games.drop("^close_.*$")}[close], "own")
    assert (test.summary["bets"] > 300, "probably a leak" in test.verdict()) == (True, False)
    assert ("a leak through the column p_home could look the same" in test.verdict()) == (close == "none")


def test_a_seasons_average_is_found_even_against_a_sloppy_book():
    games = priced_league(0, 150, 0.5).drop("^close_.*$").with_columns(season=2000 + pl.int_range(pl.len()) // 300)
    assert "later results" in arpad.backtest(with_own_chances(games, AVERAGE), "own").verdict()


def test_a_leak_in_only_the_latest_matches_is_found(data):
    games = with_tip(real_league(data, "championship"))
    games = games.with_columns(
        tip=pl.when(pl.int_range(pl.len()) > 0.8 * pl.len()).then("tip").otherwise(pl.col("tip").reverse())
    )
    assert "Check that the feature tip uses" in arpad.backtest(games, "adaptive", features="tip").verdict()


def test_prices_that_are_joined_one_row_off_are_not_beaten(data):
    games = real_league(data, "premier-league").with_columns(pl.col("^(odds|close)_.*$").shift())
    assert "Check that each price is in the right row" in arpad.backtest(games, "classic").verdict()


def test_a_closing_price_is_no_feature_for_a_bet_at_an_earlier_one(data):
    verdict = arpad.backtest(real_league(data, "afl"), "adaptive", features="close_home").verdict()
    assert verdict.startswith("This is probably a leak, as the feature close_home is a closing price.")
    assert "ignore_leak" in verdict


def test_a_seasons_average_total_is_a_leak_against_lines_with_no_close(data):
    games = pl.read_csv(data / "raw/nflverse/games.csv", infer_schema_length=None).filter(pl.col("season") >= 2018)
    games = games.with_columns(referee_mean=pl.mean("total").over("referee", "season"))
    assert "feature referee_mean uses" in arpad.backtest(games, "adaptive", features="referee_mean").verdict()


def test_bet_says_what_the_audit_cannot_rule_out():
    offer = {"home": "A", "away": "B", "p_home": 0.5, "odds_home": 2.2, "odds_away": 1.7}
    bets = arpad.bet(coin_tosses(80, 0), [offer], model="own", bankroll=100, trust_model=True)
    assert "Without closing prices, a leak through the column p_home" in bets.totals()


def coin_tosses(count, with_close):
    """The offer on the home side is 2.2, and the close, for the last so many matches, is 1.9 on each side."""
    return [
        {"date": dt.date(2024, 1, 1) + dt.timedelta(day), "home": "A", "away": "B", "result": day % 2, "p_home": 0.5}
        | {"odds_home": 2.2, "odds_away": 1.7}
        | dict.fromkeys(["close_home", "close_away"], 1.9 if day >= count - with_close else None)
        for day in range(count)
    ]


def test_closing_value_is_net_and_fair_and_comes_with_its_count():
    test = arpad.backtest(coin_tosses(80, 40), "own", trust_model=True, commission=0.05)
    # At 2.2 less 5% of the winnings, a unit pays 2.14.
    assert [test.summary[name] for name in ("clv_fair", "clv", "clv_bets")] == approx([0.07, 2.14 / 1.9 - 1, 40])
    assert test.verdict().startswith(
        "After commission, 40 of the 50 bets were worth +7.0% at the fair closing price (from"
    )
    few = arpad.backtest(coin_tosses(80, 1), "own", trust_model=True)
    assert few.verdict().startswith("Only 1 of the 50 bets can be set against a closing price")


def test_a_profit_far_above_the_closing_value_is_not_called_skill():
    games = [game | {"result": int(day % 3 > 0)} for day, game in enumerate(coin_tosses(120, 120))]
    verdict = arpad.backtest(games, "own", trust_model=True, ignore_leak=True).verdict()
    assert ("is luck or a leak" in verdict, "unlikely to be luck" in verdict) == (True, False)


def test_a_ledgers_closing_value_is_net_for_backs_and_lays(write):
    header = "date,home,away,outcome,side,odds,stake,commission\n"
    ledger = write(header + "2024-01-01,A,B,home,back,2.2,10,5%\n2024-01-01,A,B,away,lay,1.8,10,5%\n", "bets.csv")
    # The lay risks 0.8 to win 0.95.
    assert arpad.settle(ledger, coin_tosses(2, 2)).table()["clv_fair"].to_list() == approx([0.07, 1.75 / 0.8 / 2 - 1])
