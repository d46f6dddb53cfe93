"""Glicko-2, against its paper."""

import pytest
from leagues import by_name, frame, league, record
from pytest import approx

import arpad

STARTS = "name,rating,rd,volatility\nYou,1500,200,0.06\nA,1400,30,0.06\nB,1550,100,0.06\nC,1700,300,0.06\n"


@pytest.mark.parametrize("date", [None, "2024-03-05"])
def test_the_papers_example(write, date):
    games = [
        {"date": date, "team_a": "You", "team_b": name, "result": result}
        for name, result in zip("ABC", (1, 0, 0), strict=True)
    ]
    row = arpad.rate(games, "glicko2", initial=write(STARTS)).table().filter(name="You").row(0, named=True)
    # The paper rounds as it goes, and cuts the volatility short.
    assert (row["rating"], row["deviation"]) == approx((1464.06, 151.52), abs=0.011)
    assert row["volatility"] == approx(0.05999, abs=1e-5)


def test_an_idle_period_widens_the_deviation_by_the_volatility():
    games = [{"date": "2024-03-05", "winner": "A", "loser": "B"}, {"date": "2024-03-26", "winner": "C", "loser": "D"}]
    table = {row["name"]: row for row in arpad.rate(games, "glicko2").table().to_dicts()}
    assert table["A"]["deviation"] ** 2 == approx(
        table["C"]["deviation"] ** 2 + 3 * (173.7178 * table["C"]["volatility"]) ** 2
    )


def test_game_by_game_is_a_period_for_each():
    weekly = [
        {"date": f"2024-01-{day:02}", "team_a": "A", "team_b": "B", "result": day % 3 > 0} for day in (1, 8, 15, 22)
    ]
    assert by_name(arpad.rate(weekly, arpad.Glicko2(period_days=0))) == approx(by_name(arpad.rate(weekly, "glicko2")))


def test_the_order_within_a_period_changes_nothing_and_recording_gives_the_same():
    rows = [row | {"date": "2024-01-02", "season": 1} for row in league(1)]
    recorded = arpad.Ratings("glicko2")
    for row in rows:
        record(recorded, row)
    assert by_name(arpad.load(recorded.to_dict())) == approx(by_name(arpad.rate(frame(rows[::-1]), "glicko2")))
