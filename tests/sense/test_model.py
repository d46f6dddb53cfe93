"""The adaptive model's numbers agree with each other, and with what anybody would expect."""

import itertools
import math
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from leagues import by_name
from pytest import approx

import arpad
from arpad.ratings.races import places

RELEASED = Path(__file__).parents[1] / "released"
YEAR = pl.col("date").dt.year()


def season(*finishes, races=12):
    """The same entrants, who finish each race in the same way."""
    names = ["Ann", "Bo", "Cy", "Di", "Ed"]
    return [
        {"event": f"Race {race}", "name": name, "place": str(place)}
        for race in range(races)
        for name, place in zip(names, finishes, strict=True)
    ]


@pytest.fixture(scope="module")
def formula_1(data):
    return pl.read_csv(data / "bench/f1.csv", try_parse_dates=True)


def test_in_tennis_the_overall_rating_is_the_usual_mix_of_the_surfaces(data):
    matches = pl.read_csv(data / "bench/atp.csv")
    ratings = arpad.rate(matches, "auto")
    counts = dict(matches["context"].drop_nulls().value_counts().rows())
    for row in ratings.table(top=50).iter_rows(named=True):
        played = {name: count for name, count in counts.items() if row[f"rating_{name}"] is not None}
        total = sum(count * row[f"rating_{name}"] for name, count in played.items())
        assert row["rating"] == approx(total / sum(played.values()))
    alcaraz, fritz = "P207989", "P126203"
    chances = [ratings.predict(alcaraz, fritz, context=each).p_home for each in ("Hard", "Clay", "Grass")]
    assert min(chances) < ratings.predict(alcaraz, fritz).p_home < max(chances)


def test_a_change_is_what_the_leaderboard_moves_by_when_there_are_contexts():
    ratings = arpad.Ratings("adaptive", {"Ann": 1500, "Bo": 1500})
    for context, result in [("Clay", 1), ("Clay", 1), ("Grass", 0), (None, 1), ("Hard", 0), ("Grass", 0)]:
        before, changes = by_name(ratings), ratings.record("Ann", "Bo", result=result, context=context)
        assert by_name(ratings) == approx({name: before[name] + changes[name] for name in before})


def test_a_score_that_only_repeats_the_result_is_no_margin():
    games = [{"home": home, "away": away, "result": 1} for home, away in ["AB", "BC", "AC", "CD", "AD"] * 30]
    scored = [game | {"home_score": 1, "away_score": 0} for game in games]
    assert by_name(arpad.rate(scored, "adaptive")) == approx(by_name(arpad.rate(games, "adaptive")))


@pytest.mark.parametrize("model", ["adaptive", "auto"])
def test_one_who_is_always_third_is_above_two_who_never_finish(model):
    ratings = arpad.rate(season(1, 2, 3, "DNF", "DNF"), model)
    assert ratings["Bo"] > ratings["Cy"] > ratings["Di"] + 100


def test_the_fit_finds_that_retirements_are_luck_in_formula_1_and_a_setting_overrules_the_sport(formula_1):
    assert arpad.rate(formula_1.filter(YEAR < 2010), "auto").model.retirement_weight < 0.1
    by_hand = arpad.model("adaptive", retirement_weight=1)
    assert arpad.rate(season(1, 2, 3, 4, "DNF"), by_hand, sport="motor-racing").model.retirement_weight == 1


@pytest.mark.parametrize("seed", [0, 3])
def test_players_who_quit_once_they_are_losing_are_not_taken_for_unlucky(seed):
    rng, rows = np.random.default_rng(seed), []
    skill = np.tile(rng.normal(0, 1, 40)[:20], 2)  # Player 20 is the twin of player 0, and never quits.
    for game in range(400):
        seated = rng.choice(40, 8, replace=False)
        for place, player in enumerate(seated[np.argsort(-skill[seated] - rng.normal(0, 1.2, 8))], 1):
            rows.append(
                {"event": f"G{game}", "name": f"P{player}", "place": "DNF" if player < 4 < place - 1 else str(place)}
            )
    ratings = arpad.rate(rows, "auto")
    assert sum(ratings[f"P{player}"] - ratings[f"P{player + 20}"] for player in range(4)) < 0


def test_a_state_goes_on_under_its_sport_or_as_an_earlier_release_left_it(tmp_path):
    for races in (2, 3):
        rows = season(1, 2, 3, 4, "DNF", races=races)
        ratings = arpad.rate(rows, "adaptive", sport="motor-racing", state=tmp_path / "state.json")
    assert by_name(ratings) == approx(by_name(arpad.rate(rows, "adaptive", sport="motor-racing")))
    earlier = shutil.copy(RELEASED / "0.2.0/races.json", tmp_path)
    rows = [row | {"date": "2026-12-01"} for row in rows]
    assert arpad.rate(rows, "adaptive", state=earlier).model.retirement_weight == 0.03


def test_places_with_retirements_agree_with_enumeration():
    wins, retiring, power = [0.6, 0.2, 0.1, 0.07, 0.03], [0.1, 0.3, 0.0, 0.5, 0.2], 0.8
    top, place = [0.0] * 5, [0.0] * 5
    for order, running in itertools.product(itertools.permutations(range(5)), range(5)):
        winner, home, out = order[0], order[1 : 1 + running], order[1 + running :]
        chance = wins[winner] / math.factorial(len(out)) * math.prod(retiring[who] / (1 - wins[who]) for who in out)
        for at, who in enumerate(home):
            chance *= (1 - retiring[who] / (1 - wins[who])) * wins[who] ** power
            chance /= sum(wins[each] ** power for each in home[at:])
        for at, who in enumerate(order, 1):
            top[who], place[who] = top[who] + chance * (at <= 3), place[who] + chance * at
    found = places(pl.Series(wins).to_numpy(), pl.Series(retiring).to_numpy(), power)
    assert found.tolist() == [approx(top, abs=1e-4), approx(place, abs=1e-4)]


def test_the_favourites_reach_the_podium_in_formula_1_about_as_often_as_forecast(formula_1):
    ratings, forecasts = arpad.rate(formula_1.filter(YEAR < 2010), "auto"), []
    seen = set(formula_1.filter(YEAR < 2010)["team"])
    for race in formula_1.filter(YEAR >= 2010).partition_by("event"):
        known = race.filter(pl.col("name").is_in(list(ratings)))
        when = {"date": race["date"][0], "season": race["season"][0]}
        cars = [team if team in seen else f"{team} (new)" for team in known["team"]]
        forecast = ratings.predict_race(known["name"].to_list(), features={"team": cars}, **when)
        seen |= set(race["team"])
        forecasts.append(forecast.join(race, on="name"))
        entrants, teams = race["name"].to_list(), {"team": race["team"].to_list()}
        ratings.record_race(entrants, race["place"].to_list(), features=teams, **when)
    favourites = pl.concat(forecasts).filter(pl.col("p_top_3") > 0.7)
    assert favourites["p_top_3"].mean() == approx((favourites["place"] <= 3).fill_null(False).mean(), abs=0.05)


def test_a_later_tie_moves_no_earlier_forecast():
    earlier = [row | {"team": row["name"] < "D"} for row in season("DNF", 1, 2, "DNF", "DNF", races=4)]
    earlier.reverse()  # Those who did not finish are then listed last, but not in the order of their names.
    earlier.sort(key=lambda row: (row["event"], row["place"]))
    later = [row | {"event": "Race 9", "team": True} for row in season(1, 2, 2, 4, 5, races=1)]
    alone, followed = (arpad.history(rows, "adaptive")["name", "p_win"] for rows in (earlier, earlier + later))
    assert followed[: len(earlier)].equals(alone)


@pytest.mark.parametrize("model", ["adaptive", "auto"])
def test_given_deviations_are_used(model, write):
    initial = write("name,rating,deviation\na,1700,30\nb,1700,340\nc,1700,\n", "initial.csv")
    ratings = arpad.rate([{"winner": "a", "loser": "b"}], model, initial=initial)
    first = ratings.history().row(0, named=True)
    assert sorted([first["home_uncertainty"], first["away_uncertainty"]]) == approx([30, 340])
    assert (1700 - ratings["b"]) / (ratings["a"] - 1700) == approx((340 / 30) ** 2)
    assert 30 < by_name(ratings, "uncertainty")["c"] < 100


@pytest.mark.parametrize("model", ["adaptive", "glicko2"])
def test_mu_and_sigma_are_put_on_the_elo_scale(model, write):
    ratings = arpad.Ratings(model, write("name,mu,sigma\na,31.25,1\nb,25,7\n", "initial.csv"))
    points = 200 / (25 / 6)  # The luck in one performance, for Elo and for TrueSkill.
    assert by_name(ratings) == approx({"a": 1500 + 6.25 * points, "b": 1500})
    assert by_name(ratings, "uncertainty") == approx({"a": points, "b": 7 * points}, rel=0.05)
    with pytest.raises(arpad.DataError, match="column mu"):
        arpad.Ratings(model, write("name,mu,sigma\na,1500,0.06\n", "glicko.csv"))


@pytest.mark.parametrize(
    ("said", "options"),
    [
        ({"score": "6-3 6-4"}, {}),
        ({"home_score": 12, "away_score": 7, "best_of": 3}, {}),
        ({"score": "12-7"}, {"sport": "tennis"}),
    ],
)
def test_a_sport_of_sets_has_no_attack_or_defence(said, options):
    ratings = arpad.rate([{"home": home, "away": away, **said} for home, away in ("AB", "BC")], "adaptive", **options)
    for each in (ratings, arpad.load(ratings.to_dict())):
        assert {"attack", "defence"}.isdisjoint(each.table().columns)


@pytest.mark.parametrize(("model", "most"), [("classic", 0.025), ("glicko2", 0.025), ("auto", 0.015)])
def test_ten_results_with_no_draw_make_one_unlikely_until_it_happens(model, most):
    ratings = arpad.rate([{"winner": winner, "loser": loser} for winner, loser in ["AB", "BA"] * 5], model)
    assert 0 < ratings.predict("A", "B").p_draw < most
    ratings.record("A", "B", result=0.5)
    assert ratings.predict("A", "B").p_draw > 0.08
