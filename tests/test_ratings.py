"""The leaderboard, forecasts and recording."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pytest
from leagues import by_name, frame, league
from pytest import approx

import arpad

REVERTING = arpad.Elo(reversion=0.5)
SEASONS = """date,season,home,away,result
2021-09-01,2021,A,B,1
2022-04-01,2021,A,B,1
2022-09-03,2022,A,B,1
2023-04-01,2022,A,B,1
"""


def test_the_leaderboard_counts_what_happened(write):
    table = arpad.rate(write("date,home,away,result\n2020-01-01,A,B,1\n2020-01-02,A,C,0.5\n2020-01-09,B,A,1\n")).table()
    row = table.filter(name="A").row(0, named=True)
    assert table.columns[:7] == ["rank", "name", "rating", "matches", "wins", "draws", "losses"]
    assert [row[name] for name in ("matches", "wins", "draws", "losses", "form", "peak")] == [3, 1, 1, 1, "WDL", 1510]
    assert (row["last_played"], row["provisional"]) == (dt.date(2020, 1, 9), True)
    assert row["last_change"] == approx(-20 / (1 + 10 ** ((1490 - 1509.7123) / 400)), abs=1e-4)


def test_filters_hide_rows_and_change_no_rating():
    old = {"date": dt.date(2001, 1, 1), "home": "Once", "away": "Side 0", "result": 1.0, "weight": 15.0}
    ratings = arpad.rate(frame([old, *league(3)]))
    assert ratings.table().row(0, named=True).items() >= {"name": "Once", "provisional": True}.items()
    for table in (ratings.table(min_matches=2), ratings.table(active_since="2010-01-01")):
        assert table.select("name", "rating").equals(ratings.table()[1:].select("name", "rating"))
        assert table["rank"][0] == 1
    assert ratings.table(top=3).equals(ratings.table().head(3))


def test_one_competitors_history_adds_up(write):
    ratings = arpad.rate(frame(league(4, teams=True)), "nfl")
    own = ratings.history(" side 3")
    assert own.height == by_name(ratings, "matches")["Side 3"]
    assert 1300 + own["carried"].sum() + own["change"].sum() == approx(own["new_rating"][-1])


def test_an_unknown_name_gets_a_suggestion_and_nobody_is_created():
    ratings = arpad.Ratings(initial={"Riverton": 1500, "Lakeside": 1500})
    with pytest.raises(arpad.UnknownNameError, match="Did you mean 'Riverton'"):
        ratings.predict("Rivertn", "Lakeside")
    assert sorted(by_name(ratings)) == ["Lakeside", "Riverton"]


@pytest.mark.parametrize(("date", "share"), [("2023-05-20", 1), ("2023-08-28", 0.5), ("2024-10-01", 0.25)])
def test_a_forecast_in_a_later_season_reverts(write, date, share):
    ratings = arpad.rate(write(SEASONS), REVERTING)
    assert ratings.predict("A", "B", date=date).home_rating - 1500 == approx(share * (ratings["A"] - 1500))


def test_a_season_start_settles_the_season_of_forecasts_and_records(write):
    ratings = arpad.rate(write(SEASONS), REVERTING, season_start="07-01")
    lead = ratings["A"] - 1500
    assert [ratings.predict("A", "B", date=date).home_rating - 1500 for date in ("2023-06-30", "2023-07-01")] == approx(
        [lead, lead / 2]
    )
    ratings.record("A", "B", result=0, date="2023-07-02")
    whole = arpad.rate(write(SEASONS + "2023-07-02,,A,B,0\n"), REVERTING, season_start="07-01")
    assert by_name(ratings) == by_name(whole)


def test_fixtures_of_a_new_season_revert_and_the_table_does_not(write):
    ratings = arpad.rate(write(SEASONS + "2023-05-01,2022,A,B,\n2023-06-01,2023,A,New,\n"), REVERTING)
    assert by_name(ratings) == by_name(arpad.rate(write(SEASONS), REVERTING))
    assert ratings.forecast()["home_rating"].to_list() == approx([ratings["A"], (ratings["A"] + 1500) / 2])


def test_the_past_cannot_be_forecast(write):
    ratings = arpad.rate(write(SEASONS))
    with pytest.raises(arpad.DataError, match="as_of='2022-01-01'"):
        ratings.predict("A", "B", date="2022-01-01")
    assert ratings.forecast(write(SEASONS + "2023-05-01,2022,B,A,1\n", "later.csv"))["home"].to_list() == ["B"]


def test_fixtures_from_an_unknown_league_are_skipped_and_a_misspelling_is_refused(write, caplog):
    ratings = arpad.rate(write("home,away,result\nRiverton,Lakeside,1\n"))
    assert ratings.forecast(write("home,away\nRIVERTON,Lakeside\nNorth,South\n"))["home"].to_list() == ["Riverton"]
    assert "Skipped 1 fixture" in caplog.text
    with pytest.raises(arpad.UnknownNameError, match="Did you mean 'Riverton'"):
        ratings.forecast(write("home,away\nRiverton,Lakeside\nRivertn,Lakeside\n"))


def test_without_a_home_side_in_the_results_nobody_is_at_home(write):
    ratings = arpad.rate(write("winner,loser\nA,B\nB,A\n"), "nba")
    assert ratings.predict("A", "B").p_home == approx(ratings.predict("B", "A").p_away)
    assert ratings.forecast_all_pairs().height == 1


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (("New", "New"), {"result": 1}),
        (("A", "A"), {"result": 1}),
        ((["New", "A"], ["B", "A"]), {"result": 1}),
        (("New", []), {"result": 1}),
        (("New", ""), {"result": 1}),
        (("New", None), {"result": 1}),
        (("New", "x" * 201), {"result": 1}),
        (("New", "A"), {}),
        (("New", "A"), {"result": 2}),
        (("New", "A", 3), {}),
        (("New", "A", float("nan"), 1), {}),
        (("New", "A", "3a", 1), {}),
        (("New", "A", 3, 1), {"weight": -1}),
        (("New", "A", 3, 1), {"date": "2019-01-01", "season": "next"}),
        (("New", "A", 3, 1), {"date": "soon"}),
    ],
)
def test_a_bad_record_changes_nothing(arguments, options, tmp_path):
    ratings = arpad.Ratings("nfl")
    ratings.record("A", "B", 2, 1, date="2020-01-01")
    ratings.save(tmp_path / "before.json")
    with pytest.raises(arpad.DataError):
        ratings.record(*arguments, **options)
    ratings.save(tmp_path / "after.json")
    assert (tmp_path / "after.json").read_bytes() == (tmp_path / "before.json").read_bytes()


def test_recording_from_many_threads_loses_nothing():
    ratings = arpad.Ratings()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: ratings.record(f"P{n % 300}", f"Q{n % 7}", result=n % 2), range(4000)))
    assert ratings.table().select(pl.col("matches").sum(), pl.col("rating").mean()).row(0) == approx((8000, 1500))


def test_a_recorded_result_begins_a_season_that_the_fixtures_know_of():
    whole, ratings = arpad.rate(arpad.SAMPLE, "nfl"), arpad.rate(arpad.SAMPLE, "nfl", as_of="2025-07-01")
    for number, row in enumerate(whole.matches.table()[len(ratings.matches) :].iter_rows(named=True)):
        named = {"season": row["season"]} if number % 7 == 6 else {}
        ratings.record(row["home"], row["away"], row["home_score"], row["away_score"], date=row["date"], **named)
    assert [ratings[name] for name in whole] == pytest.approx([whole[name] for name in whole])


@pytest.mark.parametrize(("date", "lead"), [("2024-06-01", 10), ("2025-01-05", 5)])
def test_a_result_begins_a_season_just_when_its_forecast_does(write, date, lead):
    games, model = "date,season,home,away,result\n2024-01-01,2024,A,B,1\n", arpad.Elo(reversion=0.5)
    ratings = arpad.rate(write(games), model)
    assert ratings.predict("A", "B", date=date).home_rating == 1500 + lead
    ratings.record("A", "B", result=1, date=date)
    for each in (ratings, arpad.rate(write(f"{games}{date},,A,B,1\n"), model)):
        assert each.history()["season", "home_rating"].row(1) == (date[:4], 1500 + lead)


def test_a_recorded_result_takes_the_place_of_the_fixture_at_its_venue(write):
    ratings = arpad.rate(write("home,away,result\nA,B,1\nA,D,\nD,A,\nB,D,\n"))
    ratings.record("D", "A", result=1)
    ratings.record("D", "B", result=1)
    assert ratings.forecast()["home", "away"].rows() == [("A", "D"), ("B", "D")]


def test_a_season_without_breaks_lasts_to_its_end(write):
    ratings = arpad.rate(write("date,season,home,away,result\n2024-01-01,2024,A,B,1\n2024-12-14,2024,A,B,1\n"), "nfl")
    assert ratings.predict("A", "B", date="2024-12-15") == ratings.predict("A", "B")


@pytest.mark.parametrize("terms", [{"neutral": "maybe"}, {"neutral": 2}, {"date": pd.NaT}, {"dat": "2024-01-01"}])
def test_record_refuses_what_only_looks_like_a_value(terms):
    with pytest.raises(arpad.DataError):
        arpad.Ratings().record("A", "B", result=1, **terms)
