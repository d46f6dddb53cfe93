"""Ratings inside a service or a nightly job."""

import datetime as dt
import json
import random
import tracemalloc

import pandas as pd
import polars as pl
import pytest
from leagues import by_name, frame, league, record
from pytest import approx

import arpad
from arpad.models.fitting.abilities import OrderFree

HEADER = "date,home,away,home_score,away_score\n"
GAMES = [
    "2024-01-01,Riverton,Lakeside,2,0\n",
    "2024-01-08,Lakeside,Hill,1,1\n",
    "2024-01-15,Hill,Riverton,0,3\n",
    "2024-01-15,Lakeside,Vale,1,0\n",
    "2024-01-22,Vale,Riverton,2,1\n",
]


def winners_first(ratings, **details):
    rng = random.Random(0)
    for _ in range(2000):
        one, other = rng.sample(range(10), 2)
        if rng.random() > 1 / (1 + 10 ** ((other - one) / 8)):
            one, other = other, one
        ratings.record(f"P{one}", f"P{other}", result=1, **details)
    return ratings


def test_being_listed_first_is_no_advantage_unless_there_is_a_home_side():
    ratings = winners_first(arpad.Ratings("adaptive"))
    assert ratings.predict("P0", "P9").p_home == approx(ratings.predict("P9", "P0").p_away)
    assert ratings.predict("P0", "P9").p_home < 0.2  # The truth is 7%.
    for told in (
        winners_first(arpad.Ratings("adaptive", venue="home")),
        winners_first(arpad.Ratings("adaptive"), neutral=False),
    ):
        assert told.predict("P0", "P9").p_home > 0.5


def test_a_stated_home_advantage_applies():
    assert arpad.Ratings("nfl").record("A", "B", result=1)["A"] == approx(20 * (1 - 1 / (1 + 10 ** (-65 / 400))))
    assert arpad.Ratings("nfl", venue="neutral").record("A", "B", result=1)["A"] == approx(10)


def test_ratings_begun_empty_compare_names_exactly():
    ratings = arpad.Ratings(initial={"aB3x": 1500, "Ab3X": 1500})
    ratings.record("aB3x", "Ab3X", result=1)
    ratings = arpad.load(ratings.to_dict())
    ratings.update([{"home": "AB3X", "away": "ab3x", "result": 1}])
    assert by_name(ratings) == {"aB3x": 1510, "Ab3X": 1490, "AB3X": 1510, "ab3x": 1490}


def test_ratings_from_a_file_keep_its_rule_and_point_out_a_near_name(write, caplog):
    ratings = arpad.load(arpad.rate(write(HEADER + GAMES[0])).to_dict())
    assert list(ratings.record(" RIVERTON", "Team 1", result=1)) == ["Riverton", "Team 1"]
    ratings.record("Team 2", "Lakeside", result=1)
    assert caplog.text == ""
    ratings.record("Rivertn", "Lakeside", result=1)
    assert "'Rivertn' is a new competitor, though 'Riverton' is known" in caplog.text


def test_a_retry_counts_once_even_after_later_results_and_a_restart():
    ratings = arpad.Ratings()
    first = ratings.record("A + B", "C + D", 3, 1, date="2024-01-01", id=7)
    ratings.record("A", "C", result=0, date="2024-02-01", id="8")
    ratings = arpad.load(json.loads(json.dumps(ratings.to_dict())))
    before = ratings.to_dict()
    assert (
        ratings.record(["B", "A"], "C + D", 3, 1, date="2024-01-01", id="7")
        == first
        == {"A": 10, "B": 10, "C": -10, "D": -10}
    )
    with pytest.raises(arpad.DataError, match="'8' has been recorded, with other"):
        ratings.record("A", "C", result=1, id=8)
    assert ratings.to_dict() == before


def test_an_id_from_the_file_is_known(write):
    ratings = arpad.rate(write("id,home,away,result\ng1,A,B,1\n"))
    ratings.record("A", "B", result=1, id="g1")
    assert ratings["A"] == 1510


def test_a_date_far_ahead_is_refused_and_blocks_nothing():
    ratings, today = arpad.Ratings(), dt.date.today()
    ratings.record("A", "B", result=1, date="1990-01-01")
    far = today + dt.timedelta(400)
    with pytest.raises(arpad.DataError, match="over a year past"):
        ratings.record("A", "B", result=1, date=far)
    with pytest.raises(arpad.DataError, match="over a year past"):
        ratings.update([{"date": far, "home": "A", "away": "B", "result": 1}])
    ratings.record("A", "B", result=1, date=today)
    assert by_name(ratings, "matches")["A"] == 2


@pytest.mark.parametrize("model", ["classic", "nfl", "tennis", "adaptive", "fide", "fifa-women"])
def test_a_competitor_can_be_set_and_removed(model):
    ratings = arpad.rate(frame(league(1)), model)
    before, played = by_name(ratings), by_name(ratings, "matches")
    ratings["Side 1"], ratings["New"] = 1800, 1700
    del ratings["Side 2"], before["Side 2"]
    assert "Side 2" not in json.dumps(ratings.to_dict())
    ratings = arpad.load(ratings.to_dict())
    assert by_name(ratings) == approx(before | {"Side 1": 1800, "New": 1700})
    ratings.record("Side 1", "Side 2", result=1)
    assert [by_name(ratings, "matches")[name] for name in ("Side 1", "Side 2")] == [played["Side 1"] + 1, 1]


def test_the_history_starts_afresh_when_a_rating_is_set():
    ratings = arpad.Ratings(keep_history=True)
    ratings.record("A", "B", result=1)
    ratings["A"] = 1490
    ratings.record("A", "B", result=1)
    assert ratings.history("A")["rating", "new_rating"].rows() == [(1490, 1500)]


def test_memory_does_not_grow_with_results_unless_history_is_kept():
    def growth(ratings):
        sizes = []
        tracemalloc.start()
        for _ in range(2):
            for number in range(4000):
                ratings.record(f"P{number % 20}", "Q", result=number % 2)
            sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
        return sizes[1] - sizes[0]

    forgetful, keeping = arpad.Ratings(), arpad.Ratings(keep_history=True)
    for ratings in (forgetful, keeping):
        ratings.record("P0", "Q", result=1)
    assert growth(forgetful) < 20_000 < growth(keeping)
    assert keeping.history().height == 8001
    with pytest.raises(arpad.DataError, match="keep_history=True"):
        forgetful.history()


@pytest.mark.parametrize(
    "given",
    [
        GAMES,
        GAMES[1:],
        GAMES[2:],
        GAMES[3:],
        [GAMES[3], GAMES[2], GAMES[4]],
        [*GAMES[:2], GAMES[3], GAMES[2], GAMES[4]],
    ],
)
def test_update_adds_only_what_is_new(write, given):
    ratings = arpad.load(arpad.rate(write(HEADER + "".join(GAMES[:3])), "nfl").to_dict())
    assert [ratings.update(write(HEADER + "".join(given))) for _ in range(2)] == [2, 0]
    assert by_name(ratings) == by_name(arpad.rate(write(HEADER + "".join(GAMES)), "nfl"))


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("row", [0, 70, 148, 149])
@pytest.mark.parametrize("slip", ["score", "missing", "late"])
def test_update_says_when_an_earlier_result_has_changed(dated, row, slip):
    rows = [each | {"date": dt.date(2020, 1, 1) + dt.timedelta(day)} for day, each in enumerate(league(3, matches=160))]
    rows = rows if dated else [each | {"date": None} for each in rows]
    ratings = arpad.load(arpad.rate(frame(rows[:150])).to_dict())
    before, other = ratings.to_dict(), rows[row] | {"home_score": 9, "away_score": 0, "result": 1.0}
    rows[row : row + 1] = {"score": [other], "missing": [], "late": [other, rows[row]]}[slip]
    if dated and (slip, row) in (("missing", 0), ("late", 149)):  # The end of the history; one more on the last day.
        assert ratings.update(frame(rows)) == 10 + (slip == "late")
        return
    with pytest.raises(arpad.DataError, match="has changed"):
        ratings.update(frame(rows))
    assert ratings.to_dict() == before


@pytest.mark.parametrize("dated", [True, False])
def test_update_knows_what_was_recorded_however_much(dated):
    rows = [each | {"date": each["date"] if dated else None} for each in league(5, matches=2100, teams=True)]
    ratings = arpad.Ratings()
    for row in rows[:2090]:
        record(ratings, row)
    assert ratings.update(frame(rows)) == 10
    assert by_name(ratings) == by_name(arpad.rate(frame(rows)))


def test_update_follows_ids_and_keeps_namesakes_apart():
    rows = [
        {"home": "Li", "home_id": 1, "away": "Bo", "away_id": 2, "result": 1},
        {"home": "Li", "home_id": 3, "away": "Bo Jr", "away_id": 2, "result": 1},
    ]
    ratings = arpad.rate(rows[:1])
    ratings.update(rows)
    assert ratings.table().sort("id")["id", "matches"].rows() == [("1", 1), ("2", 2), ("3", 1)]


def test_a_nightly_job(run, write, tmp_path):
    job = ("rate", "games.csv", "--state", "state.json", "-f", "csv")
    write(HEADER + "".join(GAMES[:3]))
    assert len(run(*job, "--model", "nfl").rows) == 3
    write(HEADER + "".join(GAMES))
    done = run(*job)
    assert "Added 2 new results" in done.err
    assert done.rows == run(*job, "--model", "nfl").rows == run("rate", "games.csv", "-m", "nfl", "-f", "csv").rows
    saved = (tmp_path / "state.json").read_bytes()
    assert "cannot go on under nba" in run(*job, "--model", "nba").err
    assert "the same file" in run(*job[:-2], "--output", "state.json").err
    write(HEADER + "".join(GAMES).replace("1,1", "1,2"))
    done = run(*job)
    assert (done.status, "games.csv, line 3: this earlier result has changed" in done.err) == (2, True)
    assert (tmp_path / "state.json").read_bytes() == saved


@pytest.mark.parametrize("written", ["W", "l", "Draw", "1/2-1/2", "0-1", "H", True, 0.5, "0"])
def test_record_reads_a_result_as_a_file_does(written):
    ratings = arpad.Ratings()
    ratings.record("A", "B", result=written)
    assert by_name(ratings) == by_name(arpad.rate([{"home": "A", "away": "B", "result": written}]))


def test_the_rows_of_a_pandas_table_can_be_recorded_gaps_and_all():
    table = pd.read_csv(arpad.SAMPLE)[:200].filter(regex="^(date|season|home|away|.*_score|odds_.*)$")
    table.loc[::3, "odds_home"] = table.loc[::7, ["odds_draw", "odds_away"]] = float("nan")
    ratings = arpad.Ratings("adaptive", venue="home")
    for row in table.itertuples():
        odds = row.odds_home, row.odds_draw, row.odds_away
        details = {"odds": odds, "spread": float("nan"), "context": pd.NA, "neutral": "no"}
        ratings.record(row.home, row.away, row.home_score, row.away_score, date=row.date, season=row.season, **details)
    assert by_name(ratings) == approx(by_name(arpad.rate(table, "adaptive")))


@pytest.mark.parametrize("model", [name for name in arpad.presets() if not isinstance(arpad.model(name), OrderFree)])
def test_predict_takes_what_record_takes(model):
    ratings, details = arpad.Ratings(model), {"context": "Clay", "best_of": 5, "competition": "Friendly", "weight": 2}
    ratings.record("A", "B", 2, 1, **details)
    forecast = ratings.predict("A", "B", **details)
    ratings.record("A", "B", 2, 1, **details)
    assert forecast.p_home == approx(ratings.history()["p_home"][-1])


def test_a_pair_is_written_alike_everywhere(run, write):
    games = write(HEADER + "".join(GAMES))
    ratings, pair = arpad.rate(games), ("Hill + Vale", "riverton")
    (printed,) = run("predict", games, "-m", "classic", "--match", *pair, "-f", "csv").rows
    chances = [
        ratings.predict(*pair).p_home,
        arpad.predict(games, "classic", match=pair)["p_home"][0],
        float(printed["p_home"]),
    ]
    assert chances == approx([ratings.predict(["Hill", "Vale"], "Riverton").p_home] * 3)
    assert list(ratings.record(*pair, result=1)) == ["Hill", "Vale", "Riverton"]


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ({"k": 30}, "arpad.model('classic', k=30)"),
        ({"top": 3}, ".table(top=3)"),
        ({"asof": 1}, "'as_of'"),
        ({"drift": 9}, "arpad.Adaptive(drift=9)"),
    ],
)
def test_a_stray_keyword_gets_what_to_write_instead(option, advice):
    with pytest.raises(arpad.ArpadError) as refusal:
        arpad.rate(arpad.SAMPLE, **option)
    assert (advice in str(refusal.value), refusal.value.option) == (True, *option)


def test_a_model_fits():
    fit = arpad.Elo(k=20).fit(pl.DataFrame({"home": ["A", "A"], "away": ["B", "B"], "result": [1, None]}))
    assert fit.table()["rating"].to_list() == [1510, 1490]
    assert fit.forecast()["expected"].to_list() == approx([1 / (1 + 10 ** (-20 / 400))])


@pytest.mark.parametrize(("slip", "kind"), [({"home_score": 210}, "score"), ({"weight": 100}, "weight")])
def test_record_refuses_a_slip_for_which_a_file_would_be_stopped(slip, kind):
    ratings, usual = arpad.Ratings(arpad.Elo(margin="log")), {"home_score": 21, "away_score": 9, "weight": 1}
    for _ in range(30):
        ratings.record("Ann", "Bo", **usual)
    before = ratings.to_dict()
    with pytest.raises(arpad.DataError, match=f"The {kind} .* far above the others"):
        ratings.record("Ann", "Cy", **usual | slip)
    assert ratings.to_dict() == before
    assert ratings.record("Ann", "Cy", 60, 9, weight=4)["Cy"] < 0
