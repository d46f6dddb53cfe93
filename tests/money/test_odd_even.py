"""One market from end to end: its forecast, its prices, the stake, the ledger and the score."""

import polars as pl
from pytest import approx

import arpad

MATCH = {"date": "2027-01-09", "home": "Alderwick", "away": "Ironmouth"}


def test_the_chance_of_an_odd_total_is_that_of_its_scores():
    ratings, match = arpad.rate(arpad.SAMPLE), [("Alderwick", "Ironmouth")]
    scores = ratings.forecast(match, market="score")["outcome", "probability"].rows()
    odd = sum(chance for score, chance in scores if sum(map(int, score.split("-"))) % 2)
    found = dict(ratings.forecast(match, market="odd-even")["outcome", "probability"].rows())
    assert found == approx({"odd": odd, "even": 1 - odd}, abs=2e-4)
    assert arpad.evaluate(arpad.SAMPLE, "classic", market="odd-even").table()["log_loss"][0] == approx(0.693, abs=0.01)


def test_it_is_priced_staked_recorded_and_settled(write, tmp_path):
    prices = [("Pinnacle", "odd", 1.95), ("Pinnacle", "even", 1.95), ("Shop", "Odd", 2.2), ("Shop", "Even", 1.7)]
    quotes = pl.DataFrame([MATCH | {"book": book, "outcome": pick, "odds": odds} for book, pick, odds in prices])
    options = {"bankroll": 1000, "model": "classic", "weight": 0, "market": "odd-even"}
    bets = arpad.bet(arpad.SAMPLE, prices=quotes, record=(ledger := tmp_path / "bets.csv"), **options)
    assert bets.table()["outcome", "edge", "stake"].rows() == [("odd", approx(0.1), approx(250 * 0.1 / 1.2, abs=0.01))]
    assert "total: odd" in repr(bets)
    for score, status in (("2-1", "won"), ("0-0", "lost")):
        results = pl.DataFrame([MATCH | {"score": score}])
        assert arpad.settle(ledger, results, write=False).table()["status"].item() == status
