"""What holds for every model."""

import copy
import datetime as dt

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import by_name, frame, league, leagues, record, side, swapped
from polars.testing import assert_frame_equal
from pytest import approx

import arpad
from arpad.engine.compiler import small_jobs_interpreted
from arpad.models.fitting.abilities import OrderFree

CHANCES = ["p_home", "p_draw", "p_away"]
EVERYTHING = arpad.Elo(
    home_advantage=60, margin="log", reversion=0.3, k_provisional=40, context_share=0.3, curve="normal"
)
RESTLESS = arpad.Adaptive(growth=100, rust=60, drift_by_level=0.5, company=0.02, draw_shape=0.2)
FIXED_PRESETS = [
    name
    for name in arpad.presets()
    if name != "auto" and arpad.model(name).uses.teams and not isinstance(arpad.model(name), OrderFree)
]
pytestmark = pytest.mark.parametrize("model", [*FIXED_PRESETS, EVERYTHING, RESTLESS], ids=lambda model: str(model)[:18])
few = settings(max_examples=8)


@few
@given(rows=leagues())
def test_forecasts_are_probabilities(model, rows):
    history = arpad.rate(frame(rows), model).history()
    assert history.select(pl.all_horizontal(pl.col(CHANCES).is_between(0, 1)).all()).item()
    assert history.select(pl.sum_horizontal(CHANCES)).to_series().to_list() == approx([1] * len(rows))


@few
@given(rows=leagues(), cut=st.floats(0.1, 0.9))
def test_replay_is_one_by_one_is_save_load_and_continue(model, rows, cut, tmp_path):
    whole = arpad.rate(frame(rows), model)
    one_by_one = arpad.Ratings(model, venue="home")
    changes = [record(one_by_one, row) for row in rows]
    middle = int(cut * len(rows))
    arpad.rate(frame(rows[:middle]), model).save(tmp_path / "state.json")
    continued = arpad.load(tmp_path / "state.json")
    for row in rows[middle:]:
        record(continued, row)
    for other in (one_by_one, continued):
        assert_frame_equal(other.table(), whole.table(), check_exact=True)
        assert other.predict("Side 0", "Side 1") == whole.predict("Side 0", "Side 1")
    numbers = ["home_rating", "away_rating", *CHANCES, "home_change", "away_change"]
    assert_frame_equal(one_by_one.history()[numbers], whole.history()[numbers])
    assert_frame_equal(continued.history()[numbers], whole.history()[middle:][numbers])
    means = [
        sum(each[name] for name in side(row, "home")) / len(side(row, "home"))
        for each, row in zip(changes, rows, strict=True)
    ]
    assert means == approx(whole.history()["home_change"].to_list())


@few
@given(rows=leagues(), cut=st.floats(0.1, 0.9))
def test_no_forecast_sees_its_own_match_or_a_later_one(model, rows, cut):
    middle = int(cut * len(rows))
    rewritten = rows[middle] | {"result": float(rows[middle]["result"] != 1), "home_score": None, "away_score": None}
    blind = arpad.rate(frame([*rows[:middle], rewritten]), model).history()
    assert_frame_equal(
        blind[CHANCES], arpad.rate(frame(rows), model).history()[: middle + 1][CHANCES], check_exact=True
    )


@few
@given(rows=leagues())
def test_it_does_not_matter_who_is_listed_first_on_neutral_ground_or_what_they_are_called(model, rows):
    listed = arpad.rate(frame(rows), model).history()
    other = frame([swapped(row) if row["neutral"] else row for row in rows])
    mirrored = arpad.rate(
        other.with_columns(pl.col(r"^(home|away)(_2)?$").cast(pl.String).str.reverse()), model
    ).history()
    unswapped = mirrored.select(pl.when("neutral").then("p_away").otherwise("p_home")).to_series()
    assert unswapped.to_list() == approx(listed["p_home"].to_list(), abs=1e-10)
    assert mirrored["p_draw"].to_list() == approx(listed["p_draw"].to_list(), abs=1e-10)


@few
@given(rows=leagues())
def test_a_forecast_is_the_one_that_the_match_then_gets_and_changes_nothing(model, rows):
    *earlier, last = rows
    earlier.append(last | {"date": earlier[-1]["date"], "season": earlier[-1]["season"]})  # So that all are known.
    last = last | {"date": last["date"] + dt.timedelta(1)}
    ratings = arpad.rate(frame(earlier), model)
    before = ratings.table()
    terms = {name: last[name] for name in ("neutral", "date", "season")}
    context = last["context"] if ratings.model.uses.context else None
    forecast = ratings.predict(side(last, "home"), side(last, "away"), context=context, **terms)
    assert_frame_equal(ratings.table(), before)
    record(ratings, last)
    assert [getattr(forecast, name) for name in CHANCES] == approx(ratings.history()[CHANCES].row(-1), abs=1e-12)


@pytest.mark.parametrize("teams", [False, True])
def test_plain_python_gives_the_same_numbers_as_machine_code(model, teams):
    rows = frame(league(1, teams=teams))
    compiled = arpad.rate(rows, model)
    with small_jobs_interpreted():
        interpreted = arpad.rate(rows, model)
        table, history = interpreted.table(), interpreted.history()
    assert_frame_equal(table, compiled.table(), rel_tol=1e-13, abs_tol=1e-13)
    assert_frame_equal(history, compiled.history(), rel_tol=1e-13, abs_tol=1e-13)


def test_as_of_forgets_later_results(model):
    rows = league(2)
    date = rows[30]["date"] + dt.timedelta(1)
    earlier = [row for row in rows if row["date"] < date]
    assert by_name(arpad.rate(frame(rows), model, as_of=date)) == by_name(arpad.rate(frame(earlier), model))


def test_a_copy_goes_its_own_way(model):
    ratings = arpad.Ratings(model)
    ratings.record("A", "B", 1, 0)
    before, twin = by_name(ratings), copy.deepcopy(ratings)
    twin.record("A", "B", 0, 3)
    assert by_name(ratings) == before != by_name(twin)


@few
@given(rows=leagues())
def test_one_forecast_is_a_row_of_many_and_one_history_a_part_of_all(model, rows):
    ratings = arpad.rate(frame(rows), model)
    everyone = ratings.table()["name"].to_list()
    for pair in (everyone[:2], (everyone[:2], everyone[2])):
        terms = {"date": "2040-01-01", "spread": -1.5}
        one, row = vars(ratings.predict(*pair, **terms)), ratings.forecast([pair], **terms).row(0, named=True)
        assert one == approx({name: row.get(name) for name in one})
    own = ratings.history(everyone[:2])
    whole = ratings.history().drop("^expected_.*_score$", "^p_score$")
    assert_frame_equal(own[whole.columns], whole[own["number"] - 1])
    assert_frame_equal(own.filter(name=everyone[1]), ratings.history(everyone[1]))
    assert own.height == ratings.table()["matches"][:2].sum()
