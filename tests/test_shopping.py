"""Many books and markets: the best price, the fair price, and stakes on related bets."""

import datetime as dt
import itertools

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.optimize import minimize

import arpad

DAY = dt.date(2024, 6, 1)
SIDES = ["Ashby", "Brook", "Crest", "Dale"]
COLUMNS = ["book", "market", "line", "outcome", "odds"]


@pytest.fixture(scope="module")
def league():
    rng, pairs = np.random.default_rng(0), list(itertools.permutations(SIDES, 2)) * 25
    rows = [(DAY - dt.timedelta(310 - day), *pair, *rng.poisson([1.5, 1.2])) for day, pair in enumerate(pairs)]
    rows += [(DAY, "Ashby", "Brook", None, None), (DAY, "Crest", "Dale", None, None)]
    return pl.DataFrame(rows, ["date", "home", "away", "home_score", "away_score"], orient="row")


def board(book, market, line, **odds):
    match = {"date": DAY, "home": "Ashby", "away": "Brook", "time": None}
    return [match | dict(zip(COLUMNS, (book, market, line, *each), strict=True)) for each in odds.items()]


def result(book, home, draw, away, **more):
    return [row | more for row in board(book, "result", None, home=home, draw=draw, away=away)]


SHARP = result("Pinnacle", 1 / 0.45, 1 / 0.27, 1 / 0.28)


def bets(league, quotes, **options):
    return arpad.bet(league, prices=quotes, **{"bankroll": 1000, "weight": 0} | options)


def test_the_best_price_is_taken_after_commission_and_its_book_is_named(league):
    quotes = SHARP + result("Alpha", 2.4, 3.3, 3.0) + result("Beta", 2.45, 3.3, 2.9) + result("Gamma", 2.5, 3.2, 2.9)

    def taken(**options):
        return bets(league, quotes, **options).table().select("book", "odds", "edge", "sharp_book").row(0)

    assert taken() == ("Gamma", 2.5, approx(0.125), "Pinnacle")
    assert taken(book=["alpha", "BETA"]) == ("Beta", 2.45, approx(0.1025), "Pinnacle")
    assert taken(book=["Alpha", "Beta"], commission={"Beta": 0.05})[:3] == ("Alpha", 2.4, approx(0.08))
    assert bets(league, quotes, round_to=5).table()["stake"].to_list() == [20]  # 250 * 0.125 / 1.5 is 20.83.
    with pytest.raises(arpad.ArpadError, match="Did you mean 'Gamma'"):
        taken(book=["Alpha", "Gama"])
    with pytest.raises(arpad.ArpadError, match="Did you mean 'Gamma'"):
        taken(commission={"Gama": 0.02})


def test_a_consensus_leaves_out_the_book_that_is_bet(league):
    quotes = board("A", "total", 2.5, over=1.9, under=1.9) + board("B", "total", 2.5, over=1.8, under=2.0)
    quotes += board("C", "total", 2.5, over=2.15, under=1.7)
    bet = bets(league, quotes, devig="multiplicative").table().row(0, named=True)
    assert (bet["book"], bet["sharp_book"], bet["probability"]) == ("C", "consensus", approx((0.5 + 2 / 3.8) / 2))


def test_a_fair_price_is_carried_to_another_line(league):
    quotes = board("Pinnacle", "total", 2.5, over=2.0, under=2.0) + board("Soft", "total", 2.75, over=2.4, under=1.6)
    bet = bets(league, quotes).table().row(0, named=True)
    # A Poisson total that is over 2.5 half the time has a mean of 2.674, and is exactly 3 in 22% of matches.
    assert (bet["line"], bet["probability"], bet["push_probability"]) == (
        2.75,
        approx(0.39, abs=0.015),
        approx(0.11, abs=0.015),
    )


def test_both_score_and_exact_scores_go_by_the_main_markets(league):
    quotes = SHARP + board("Pinnacle", "total", 2.5, over=2.0, under=2.0)
    quotes += board("Soft", "both-score", None, yes=2.5, no=1.5) + board(
        "Soft", "score", None, **{"1-1": 11.0, "2-0": 9.0}
    )
    table = bets(league, quotes).table()
    assert table.select("outcome", "sharp_book").rows() == [("1-1", "other markets"), ("yes", "other markets")]
    assert bets(league, quotes, market="score").table()["outcome"].to_list() == ["1-1"]


def test_a_stale_or_stray_quote_is_passed_over_and_the_next_best_is_taken(league):
    now = dt.datetime(2024, 5, 31, 18)
    fresh = [row | {"time": now} for row in SHARP + result("Alpha", 2.35, 3.3, 3.0)]
    for wrong in (
        result("Beta", 2.6, 3.2, 2.8, time=now - dt.timedelta(hours=20)),
        result("Beta", 3.6, 3.5, 2.0, time=now),
        result("Beta", 2.6, 3.2, 2.8, time=now + dt.timedelta(3)),
        result("Alpha", 2.6, 3.2, 2.8, time=now - dt.timedelta(hours=1)),
    ):
        assert bets(league, fresh + wrong).table().select("book", "odds").rows() == [("Alpha", 2.35)]
    old = [row | {"time": now - dt.timedelta(40)} for row in fresh]
    assert bets(league, old).passed["reason"].to_list() == ["the price is stale", "no price"]


def test_true_arbitrage_is_pointed_out(league):
    quotes = board("A", "total", 2.5, over=2.1, under=1.75) + board("B", "total", 2.5, over=1.8, under=2.05)
    found = bets(league, quotes)
    assert found.arbitrages.select("book", "share", "gain").rows() == [
        ("A", approx(2.05 / 4.15), approx(2.1 * 2.05 / 4.15 - 1)),
        ("B", approx(2.1 / 4.15), approx(2.1 * 2.05 / 4.15 - 1)),
    ]
    assert "Arbitrage in Ashby v Brook" in repr(found)
    assert bets(league, quotes, commission=0.1).arbitrages.is_empty()


def _returned(bet, home, away):
    """Worked from the rules: a quarter line is two half stakes."""
    if bet["market"] == "result":
        return bet["odds"] * (np.sign(home - away) == {"home": 1, "draw": 0, "away": -1}[bet["outcome"]])
    sign = 1 if bet["outcome"] in ("home", "over") else -1
    lines = [bet["line"] + step for step in ((-0.25, 0.25) if bet["line"] % 0.5 else (0,))]
    leads = [sign * (home + away - line if bet["market"] == "total" else home - away + line) for line in lines]
    return np.mean([bet["odds"] * (lead > 0) + (lead == 0) for lead in leads], axis=0)


def test_related_bets_on_two_matches_agree_with_a_general_optimiser(league):
    ratings, quotes, chances = arpad.rate(league, "auto"), [], []
    scores = ratings.forecast(market="score")
    for home, away in (SIDES[:2], SIDES[2:]):
        listed = scores.filter(home=home)
        goals = listed["outcome"].str.split_exact("-", 1).struct.unnest().cast(pl.Int64).to_numpy().T
        chances.append((goals, listed["probability"].to_numpy() / listed["probability"].sum()))
        for market, line, outcome, other, gift in (
            ("result", None, "home", None, 1.1),
            ("handicap", -0.75, "home", "away", 1.12),
            ("total", 2.5, "over", "under", 1.08),
            ("total", 3.0, "over", "under", 1.1),
        ):
            bet = {"market": market, "line": line, "outcome": outcome}
            pushed, whole = (chances[-1][1] @ _returned(bet | {"odds": odds}, *goals) for odds in (0, 1))
            odds = (gift - pushed) / (whole - pushed)
            rest = {other: 1 / (1.05 - 1 / odds)} if other else dict.fromkeys(("draw", "away"), 2 / (1.05 - 1 / odds))
            quotes += [
                row | {"home": home, "away": away} for row in board("Soft", market, line, **{outcome: odds} | rest)
            ]
    found = bets(league, quotes, weight=1, fraction=1, match_cap=1, day_cap=1, min_edge=0.05)
    offers = found.prices.filter(pl.col("edge") > 0.05)
    first, second = (
        np.column_stack([_returned(bet, *goals) - 1 for bet in offers.filter(home=home).to_dicts()])
        for home, (goals, _) in zip(SIDES[::2], chances, strict=True)
    )

    def loss(stakes):
        wealth = 1 + (first @ stakes[:4])[:, None] + second @ stakes[4:]
        return -1000 * chances[0][1] @ np.log(np.maximum(wealth, 1e-9)) @ chances[1][1]

    best = minimize(loss, np.full(8, 0.01), method="SLSQP", bounds=[(0, 0.3)] * 8, tol=1e-13).x
    stakes = offers["stake"].fill_null(0).to_numpy() / 1000
    assert stakes == approx(best, abs=3e-4)
    assert (stakes > 0.005).sum() >= 4
    capped = bets(league, quotes, weight=1, match_cap=0.01).table().group_by("home").agg(pl.sum("stake"))
    assert capped["stake"].to_list() == approx([10, 10])


def test_the_command_takes_several_books_markets_and_rates(league, run):
    league.write_csv("games.csv")
    quotes = SHARP + result("Alpha", 2.4, 3.3, 3.0) + result("Beta", 2.45, 3.3, 2.9)
    pl.DataFrame(quotes).drop("time").write_csv("odds.csv")
    command = ("bet", "games.csv", "--bankroll", 100, "--weight", 0, "--prices", "odds.csv", "-f", "csv")
    (row,) = run(*command, "--book", "Alpha", "--book", "Beta", "--commission", "Beta=5%", "--market", "result").rows
    assert (row["book"], row["market"], row["line"]) == ("Alpha", "result", "")
    assert "only on the result" in run(*command, "--market", "total").err
    assert "plays no part" in run(*command).err


SIX_BOOKS = ["B365", "BW", "IW", "LB", "WH", "VC"]


def test_shopping_among_six_books_beats_the_fair_close(data):
    files = data / "raw/football-data/premier-league"
    summary = arpad.backtest(files, book=SIX_BOOKS, test_from="2013-08-01", as_of="2025-07-01").summary
    assert (summary["bets"] >= 600, summary["clv_fair"] >= 0.025, summary["lowest_bankroll"] >= 800) == (True,) * 3


@pytest.mark.parametrize(("name", "book"), [("football-data/championship", "close"), ("nflverse/games.csv", None)])
def test_the_defaults_survive_closing_prices_in_every_market(data, name, book):
    test = arpad.backtest(data / "raw" / name, book=book)
    assert (list(test.weights), test.summary["lowest_bankroll"] >= 900) == (["result", "total", "handicap"], True)


def test_no_stake_in_any_market_depends_on_later_matches(data):
    files = [data / f"raw/football-data/championship/season-{season}.csv" for season in (2122, 2223)]
    whole, cut = (arpad.backtest(files, book="all", weight=0.5, as_of=end).ledger for end in (None, "2022-11-01"))
    assert cut["market"].n_unique() == 3
    assert whole["stake"][: len(cut)].to_list() == approx(cut["stake"].to_list(), abs=1e-6)
