"""Batches of a few rows stand in for batches of a million."""

import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import frame, league
from polars.testing import assert_frame_equal

import arpad
from arpad.ratings import batched
from arpad.reading import batches

MODELS = ["adaptive", arpad.Elo(home_advantage=60, margin="log", reversion=0.3, context_share=0.3, rating_tags=True)]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "LARGE", 5)
    monkeypatch.setattr(batches, "BATCH_CELLS", 150)


def saved(folder, *parts):
    """Named so that the order of the names is not that of the dates."""
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    for number, part in enumerate(parts, 9):
        part.write_parquet(folder / f"part-{number}.parquet")
    return folder


def rated_both_ways(source, model, **options):
    reading = {name: value for name, value in options.items() if name != "initial"}
    ratings = arpad.rate(source, model, **options)
    whole = arpad.rate(arpad.read(source, **reading), model, initial=options.get("initial"))
    assert_frame_equal(ratings.table(), whole.table(), check_exact=True)
    pair = whole.table()["name"][:2]
    assert ratings.predict(*pair, date="2050-01-01") == whole.predict(*pair, date="2050-01-01")
    return ratings


def untidy(seed, extras):
    rng, rows = random.Random(seed), league(seed, 70, 14, teams="teams" in extras)
    for number, row in enumerate(rows):
        if "ids" in extras:
            row |= {"home_id": row["home"][5:], "away_id": row["away"][5:]}
        row["home"] = rng.choice([str, str, str.upper, " {} ".format])(row["home"])
        row["season"] = rng.choice([row["season"]] * 8 + [None, row["season"] - 1])
        row["home_rating"] = rng.choice([None, 1400, 1700])
        if "rounds" in extras:
            row |= {"round": rng.choice(["QF", "SF", "F"]), "id": number}
        if rng.random() < 0.1:
            row |= {"result": None, "home_score": None, "away_score": None}
    if "rounds" in extras:
        rows = [row for row in rows for _ in range(rng.choice([1, 1, 2]))]
    return frame(rows)


@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    extras=st.sampled_from([(), ("teams",), ("ids",), ("rounds",), ("initial",), ("as_of", "aliases"), ("undated",)]),
    model=st.sampled_from(MODELS),
    files=st.integers(1, 3),
)
def test_batches_give_the_ratings_of_a_whole_read(tmp_path, seed, extras, model, files):
    rows = untidy(seed, extras).drop(["date"] * ("undated" in extras))
    options = {
        "initial": {"side 9": 1800, "Side 1": 1300, "Absent": 1555},
        "as_of": rows.get_column("date", default=[None] * 51)[50],
        "aliases": {"Side 3": "Third"},
    }
    folder = saved(tmp_path / "parts", *rows.iter_slices(rows.height // files + 1))
    assert rated_both_ways(folder, model, **{name: options[name] for name in options.keys() & extras}).matches is None


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), fault=st.sampled_from(["swap", "reverse", "overlap", "some ids"]))
def test_disorder_is_never_rated_wrongly(tmp_path, seed, fault):
    rows = untidy(seed, ("ids",) * (fault == "some ids"))
    parts = {
        "swap": lambda: [pl.concat([rows[:20], rows[50:], rows[20:50]])],
        "reverse": lambda: [rows.reverse()],
        "overlap": lambda: [rows[:45], rows[25:]],
        "some ids": lambda: [rows.with_columns(pl.when(pl.int_range(70) < 60).then("home_id"))],
    }
    assert rated_both_ways(saved(tmp_path / "parts", *parts[fault]()), MODELS[1]).matches is not None


def test_disorder_in_what_is_too_large_to_hold_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(batched, "WHOLE_LIMIT", 50)
    rows = frame(league(1))
    with pytest.raises(arpad.DataError, match=r"not in order of date at .*part-9.parquet, row 60"):
        arpad.rate(saved(tmp_path / "parts", pl.concat([rows[1:], rows[:1]])))


def test_the_command_accounts_for_the_rows_and_protects_its_input(run, tmp_path):
    rows = frame(league(1))
    file = saved(tmp_path / "parts", rows.with_columns(rows["result"].scatter(40, 7))) / "part-9.parquet"
    assert "part-9.parquet, row 41, column result" in run("rate", file).err
    done = run("rate", file, "--skip-bad-rows", "-f", "csv")
    assert "Read 59 matches" in done.err
    assert "in batches; 1 row left out (1 bad)" in done.err
    assert sum(int(row["matches"]) for row in done.rows) == 2 * 59
    assert "one of the inputs" in run("rate", file, "--skip-bad-rows", "-o", file).err


def test_batched_ratings_go_on_but_have_no_history(tmp_path):
    ratings = arpad.rate(saved(tmp_path / "parts", frame(league(2))))
    assert ratings.record("Side 1", "New", result=1).keys() == {"Side 1", "New"}
    ratings.save(tmp_path / "state.json")
    assert_frame_equal(arpad.load(tmp_path / "state.json").table(), ratings.table())
    with pytest.raises(arpad.DataError, match="in batches"):
        ratings.history()


def test_races_are_never_cut_by_a_batch(tmp_path):
    rows = pl.DataFrame({"event": [row // 7 for row in range(210)], "name": [f"N{row % 11}" for row in range(210)]})
    rows.with_columns(place=pl.int_range(210) % 7 + 1).write_parquet(path := tmp_path / "races.parquet")
    assert arpad.rate(path).table().equals(arpad.rate(pl.read_parquet(path)).table())
