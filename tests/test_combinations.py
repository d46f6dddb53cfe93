"""What must hold where features meet, or where sizes grow."""

import random
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from pytest import approx

import arpad

ALL_PAIRS = (
    "import arpad, sys; arpad.rate(sys.argv[1]).forecast_all_pairs()['home', 'away', 'expected'].write_ipc(sys.argv[2])"
)
DUELS = "date,home,away,result,home_elo,away_elo\n2026-01-02,Ann,Bo,1,1900,1700\n2026-01-04,Di,Ed,0,2100,2000\n"
RACES = "date,event,name,place\n2026-01-03,Heat,Ann,1\n2026-01-03,Heat,Cy,2\n2026-01-03,Heat,Di,3\n"
QUOTES = "date,home,away,book,market,outcome,odds\n{0},Ann,Bo,B,result,home,1.5\n{0},Ann,Bo,B,result,away,2.6\n"


def test_every_pair_of_many_sides_is_forecast(write, tmp_path):
    """The forecast has a process of its own, which a read far past the end of an array would end."""
    ring = [(f"T{side}x", f"T{(side + 1) % 1500}x", side % 3 % 2) for side in range(1500)]
    ratings = dict.fromkeys((home for home, *_ in ring), 1500.0)
    for home, away, result in ring:
        change = 20 * (result - 1 / (1 + 10 ** ((ratings[away] - ratings[home]) / 400)))
        ratings[home], ratings[away] = ratings[home] + change, ratings[away] - change
    results = write(pl.DataFrame(ring, ["home", "away", "result"], orient="row").write_csv())
    subprocess.run([sys.executable, "-c", ALL_PAIRS, results, tmp_path / "pairs.ipc"], check=True)
    pairs = pl.read_ipc(tmp_path / "pairs.ipc")
    gaps = pairs["home"].replace_strict(ratings) - pairs["away"].replace_strict(ratings)
    assert pairs.height == pairs.n_unique(["home", "away"]) == 1500 * 1499
    assert np.allclose(pairs["expected"], 1 / (1 + 10 ** (-gaps.to_numpy() / 400)), rtol=0, atol=1e-12)


def divided(divisions):
    """Rounds in which each division's two sides meet."""
    rng = random.Random(divisions)
    return pl.DataFrame(
        {"home": f"Home {number}", "away": f"Away {number}", "result": rng.choice([0, 1]), "division": f"D{number}x"}
        | {"date": f"2024-01-{day:02}"}
        for day in range(1, 21)
        for number in range(divisions)
    )


def test_a_division_beyond_the_24_that_are_followed_is_left_alone(run, write):
    """So it makes no difference whether the 25th is named. Small files run as Python, which checks every index."""
    named = divided(25)
    blank = named.with_columns(pl.col("division").replace("D24x", None))
    named, blank = (run("history", write(each.write_csv()), "-m", "adaptive", "-f", "csv") for each in (named, blank))
    assert [float(row["p_home"]) for row in named.rows] == approx(
        [float(row["p_home"]) for row in blank.rows], abs=0.02
    )


def test_features_has_only_the_rows_of_the_results_when_prices_bring_a_fixture(run, write):
    results, prices = write(DUELS), write(QUOTES.format("2026-02-01"), "odds.csv")
    assert arpad.read(results, prices=prices).fixtures.height == 1
    rows = run("features", results, "--prices", prices, "--model", "classic", "--format", "csv").rows
    assert [(row["home"], float(row["home_rating"])) for row in rows] == [("Ann", 1500), ("Di", 1500)]


@pytest.fixture
def newcomers(write):
    """Una has one game and no rating. Fay scores half of six against players of 1800, and so earns a first rating."""
    games = [f"2026-01-0{day},Fay,Rival {day},{day % 2},,1800" for day in range(1, 7)]
    return write("\n".join(["date,white,black,result,white_elo,black_elo", *games, "2026-01-07,Una,Rival 1,0,,1800"]))


def test_the_history_of_an_unrated_player_lists_their_games(run, newcomers):
    done = run("history", newcomers, "--model", "fide", "--name", "Una")
    (game,) = done.out.splitlines()[1:]
    assert game.split()[:3] == ["2026-01-07", "Rival", "1"]


def test_the_history_of_a_newly_rated_player_ends_on_their_first_rating(run, newcomers):
    """FIDE adds two draws against 1800, so an even score against players of 1800 is worth 1800."""
    lines = run("history", newcomers, "--model", "fide", "--name", "Fay").out.splitlines()
    assert len(lines) == 1 + 6 + 1
    assert lines[-1].split()[1:] == ["(time", "since)", "1800.0"]


def test_rating_tags_start_newcomers_among_races(run, write):
    """Di's first event is a race, so the tag of a later match is not where Di started."""
    files = write(DUELS), write(RACES, "races.csv")
    rows = run("history", *files, "--model", "chess", "--format", "csv").rows
    firsts = {row["name"]: float(row["rating"]) for row in reversed(rows)}
    assert firsts == {"Ann": 1900, "Bo": 1700, "Cy": 1500, "Di": 1500, "Ed": 2000}


def test_prices_are_joined_to_the_matches_among_races(write):
    matches = arpad.read(write(DUELS), write(RACES, "races.csv"), prices=write(QUOTES.format("2026-01-02"), "odds.csv"))
    assert matches.quotes()["home", "away", "odds"].rows() == [("Ann", "Bo", 1.5), ("Ann", "Bo", 2.6)]


def test_races_are_refused_as_a_source_of_prices(write):
    priced = write(
        "date,event,name,place,odds\n" + "".join(f"2026-01-03,Heat,{name},,2.9\n" for name in "ABC"), "odds.csv"
    )
    with pytest.raises(arpad.DataError, match="prices is for matches between two sides"):
        arpad.read(write(DUELS), prices=priced)


def test_a_feature_of_each_side_is_kept_beside_a_race_of_two(write):
    duels = write("date,home,away,result,home_rest,away_rest\n2026-01-02,Ann,Bo,1,7,3\n")
    races = write("date,event,name,place\n2026-01-03,Heat,Ann,1\n2026-01-03,Heat,Cy,2\n", "races.csv")
    table = arpad.read(duels, races, features=["rest"]).table()
    assert table["home_feature:rest", "away_feature:rest"].rows() == [(7, 3), (None, None)]


def test_what_a_race_lacks_is_null_in_an_entrants_history(write):
    (row,) = arpad.history(write(RACES), name="Ann").to_dicts()
    assert (row["away_change"], row["surprise"]) == (None, None)


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        (["calc", 1500, 1600], "has no ratings"),
        (["teams", "games.csv", "--players", "Ann", "Bo"], "only matches that come with their p_home"),
        (["predict", "games.csv", "--all-pairs"], "only matches that come with their p_home"),
    ],
)
def test_own_chances_say_nothing_of_other_matches(run, write, arguments, why):
    write("home,away,result,p_home\nAnn,Bo,1,0.6\n")
    done = run(*arguments, "--model", "own")
    assert (done.status, why in done.err) == (2, True)


def test_an_order_free_model_refuses_to_be_scored_on_races(write):
    files = [write(DUELS), write(RACES, "races.csv")]
    with pytest.raises(arpad.DataError, match="there are races among these"):
        arpad.evaluate(files, "bradley-terry", test_from="2026-01-04")


def test_a_race_with_long_shots_in_a_wide_book_is_rated(write):
    """In one race among equals, the Elo change of the winner is K times 1 less their chance."""
    prices = enumerate([1.7, 3.5, 6, 10, 15, 25, 85, 95], 1)
    race = write("event,name,place,odds\n" + "".join(f"Heat,Horse {place},{place},{odds}\n" for place, odds in prices))
    assert arpad.rate(race)["Horse 1"] == approx(1500 + 20 * (1 - 1 / 8))


def test_coming_races_are_no_part_of_a_simulated_season(run, write):
    coming = write(
        "date,event,name,place\n" + "".join(f"2026-02-01,Heat,{name},\n" for name in ("Ann", "Bo", "Di")), "coming.csv"
    )
    done = run("simulate", write(DUELS), "--fixtures", coming, "--model", "classic", "--runs", 10)
    assert (done.status, "leaves out 3 rows" in done.err) == (0, True), done.err
