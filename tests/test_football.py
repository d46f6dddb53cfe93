import datetime as dt

import polars as pl
import pytest
from pytest import approx

import arpad


def changes(a, b, model, **about):
    return [row["change"] for row in arpad.calc(a, b, model=model, **about)]


@pytest.mark.parametrize(
    ("lead", "competition", "score", "expected"),
    [(0, "Friendly", (2, 1), [5.1, -5.1]), (0, "Friendly", (0, 0), [-0.45, -0.45]),
     (200, "UEFA Euro", (5, 2), [8.2914, -8.2914]),
     (400, "Friendly", (1, 0), [-0.8864, 0.8864]), (0, "Friendly", (6, 14), [-6.975, 6.975])],
)  # fmt: skip
def test_fifa_women(lead, competition, score, expected):
    assert changes(1500 + lead, 1500, "fifa-women", competition=competition, score=score) == approx(expected, abs=1e-4)


def test_fifa_women_gives_100_at_home_and_doubles_a_friendly_in_the_top_ten():
    assert changes(1400, 1500, "fifa-women", score=(2, 1), home=True) == approx([5.1, -5.1])
    ratings = arpad.Ratings("fifa-women", {f"T{number}": 2000 if number < 10 else 1500 for number in range(12)})
    friendly = {"competition": "Friendly", "neutral": True, "date": "2024-01-01"}
    assert [ratings.record(a, b, 2, 1, **friendly)[a] for a, b in (("T0", "T1"), ("T10", "T11"))] == approx([10.2, 5.1])


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        ({"result": "win", "competition": "FIFA World Cup qualification"}, [17.0746, -17.0746]),
        ({"result": "win", "competition": "FIFA World Cup", "stage": "quarter-final"}, [40.9792, 0]),
        ({"shootout": "loss", "competition": "FIFA World Cup", "stage": "final"}, [10.9792, 4.0208]),
        ({"result": "win", "competition": "world cup", "stage": "group"}, [34.1493, -34.1493]),
        ({"result": "win", "k": 25}, [17.0746, -17.0746]),
    ],
)
def test_fifa_men(about, expected):
    assert changes(1300, 1500, "fifa-men", **about) == approx(expected, abs=1e-4)


def test_world_football(run):
    assert changes(2045, 1923, "world-football", competition="FIFA World Cup", score=(2, 0))[0] == approx(
        29.817, abs=1e-3
    )
    assert changes(2150, 2075, "world-football", competition="FIFA World Cup", shootout="win")[0] == approx(
        -6.377, abs=1e-3
    )
    rows = run(
        "calc", 1500, 1600, "-m", "world-football", "--home", "--score", "5-1", "--competition", "friendly", "-f", "csv"
    ).rows
    assert float(rows[0]["change"]) == approx(20 * 15 / 8 * 0.5)


GAMES = """date,home,away,home_score,away_score,competition,round,shootout_winner
2022-12-09,A,B,1,1,FIFA World Cup,Quarter-finals,B
2022-12-10,C,D,1,0,FIFA World Cup,,
2022-12-11,E,F,1,0,Moon Cup,,
"""


def test_a_file_gives_the_stage_and_the_shootout_and_the_rest_is_stated(run, write):
    initial = write("name,rating\nA,1300\nB,1500\n", "initial.csv")
    done = run("history", write(GAMES), "--model", "fifa-men", "--initial", initial, "-f", "csv")
    found = [float(row[side]) for row in done.rows for side in ("home_change", "away_change")]
    assert found == approx([10.9792, 4.0208, 25, -25, 5, -5], abs=1e-4)
    assert ("(Moon Cup) get a weight of 10" in done.err, "counts as a group match" in done.err) == (True, True)
    assert [row["detail"] for row in run("check", write(GAMES), "-m", "fifa-men", "-f", "csv").rows] == ["Moon Cup"]
    recorded = arpad.Ratings("fifa-men", initial).record(
        "A", "B", 1, 1, competition="FIFA World Cup", stage="QF", shootout_winner="B"
    )
    assert list(recorded.values()) == approx(found[:2])


def test_the_table_of_weights_can_be_edited(run, write):
    rows = run("history", write(GAMES), "--model", "world-football", "--set", "weights.Moon Cup=7", "-f", "csv").rows
    assert [float(row["weight"]) for row in rows] == [60, 60, 7]


@pytest.mark.parametrize("model", ["fifa-women", "fifa-men", "world-football"])
def test_a_rulebook_is_tuned_in_lanes_like_any_elo(model):
    league = pl.read_csv(arpad.SAMPLE).drop_nulls("home_score").with_columns(competition=pl.lit("Friendly"))
    table = arpad.tune(league, model, {"k": [1, 15]}, test_from=2020).table()
    scores = [arpad.evaluate(league, [arpad.model(model, k=k)], test_from=2020).table()["log_loss"][0] for k in (1, 15)]
    assert table["test_log_loss"].to_list() == approx(scores, abs=1e-9)


def test_world_football_against_the_published_ratings(data):
    matches = arpad.read(data / "raw/internationals/results.csv")
    assert "unknown competition" not in arpad.check(matches, arpad.model("world-football"))["kind"]
    ours = arpad.rate(matches, "world-football", as_of=dt.date(2024, 1, 1)).table(min_matches=30)
    published = pl.read_csv(data / "raw/internationals/eloratings_year_end.csv", infer_schema=False).filter(year="2023")
    both = ours.join(published.select(name="team", published=pl.col("rating").cast(int)), on="name")
    assert both.height > 200
    assert both.select(pl.corr("rating", "published", method="spearman")).item() >= 0.97
