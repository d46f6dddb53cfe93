import contextlib
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from leagues import frame, league, leagues
from polars.testing import assert_frame_equal
from pytest import approx

import arpad
from arpad import progress

ALL_TERMS = arpad.Elo(
    margin="nba", reversion=0.2, k_provisional=40, k_top=10, top_rating=1510.5, k_decay=0.2, curve="normal"
)


def log_loss(matches, model):
    history = arpad.rate(matches, model).history()
    given = pl.when(result=1).then("p_home").when(result=0).then("p_away").otherwise("p_draw")
    return history.select(-given.clip(1e-15).log().mean()).item()


def assert_each_point_is_a_replay(matches, model, grid):
    table = arpad.tune(matches, model, grid).table()
    replays = [log_loss(matches, arpad.model(model, **point)) for point in table.select(list(grid)).to_dicts()]
    assert table["log_loss"].to_list() == approx(replays, abs=1e-9)


@settings(max_examples=6)
@given(leagues())
@pytest.mark.parametrize(
    ("model", "grid"),
    [
        ("classic", {"k": [0, 20, 300], "home_advantage": [-30, 80], "reversion": [0, 1], "initial": 0}),
        ("tennis", {"k_decay": [0, 0.5], "context_share": [0, 0.6], "draw_rate": [0, 0.3]}),
        (ALL_TERMS, {"provisional_games": [0, 3], "scale": [300, 500], "autocorrelation": [0, 2], "mean": 1400}),
    ],
)
def test_lanes_agree_with_single_replays(model, grid, rows):
    assert_each_point_is_a_replay(arpad.read(frame(rows)), model, grid)


def test_a_grid_of_several_blocks_keeps_its_order_and_its_ends():
    matches = arpad.read(arpad.SAMPLE)
    assert_each_point_is_a_replay(matches, "nfl", {"k": "5:40:2.5", "reversion": "0:0.3:0.1", "home_advantage": "0,50"})
    tuning = arpad.tune(matches, "nfl", {"k": "1:4", "reversion": "0:0.3:0.1"})
    assert tuning.table()["reversion"].unique().sort().to_list() == [0, 0.1, 0.2, 0.3]
    assert (tuning.model.k, tuning.on_edge) == (4, ["k"])
    assert tuning.table()["log_loss"].min() == approx(log_loss(matches, tuning.model))


@pytest.mark.parametrize("real", [False, True])
def test_the_search_reaches_the_best_of_a_fine_grid(real, request):
    matches = arpad.read(request.getfixturevalue("data") / "bench/nfl.csv" if real else arpad.SAMPLE)
    grid = {"k": "4:60:1", "home_advantage": "0:120:4", "reversion": "0:0.4:0.02"}
    best = arpad.tune(matches, "classic", grid).table()["log_loss"].min()
    assert log_loss(matches, arpad.tune(matches, "classic").model) < best + 1e-4


def test_the_search_leaves_alone_what_is_set_or_cannot_be_learned():
    games = frame(league(1, matches=200)).drop("season", "context").with_columns(neutral=True)
    assert arpad.tune(games, "nfl").parameters == ["k", "autocorrelation"]
    assert arpad.tune(arpad.SAMPLE, arpad.model("classic", k=33)).model.k == 33


@pytest.mark.parametrize("grid", [None, {"k": "5:60:5", "home_advantage": "0:150:10"}])
def test_held_out_results_have_no_part_in_the_choice(grid):
    league = pl.read_csv(arpad.SAMPLE).drop_nulls("home_score")
    later = pl.col("season") >= 2024
    changed = league.with_columns(home_score=pl.when(later).then(0).otherwise("home_score"))
    first, second = (arpad.tune(each, "classic", grid, test_from=2024) for each in (league, changed))
    assert first.checked == second.checked
    assert first.model != second.model
    known = league.filter(~later).height + 1
    assert_frame_equal(
        *(arpad.rate(each, first.checked).history()[:known].select("^p_.*$") for each in (league, changed))
    )
    held_out = arpad.evaluate(league, [first.checked], test_from=2024).table()["log_loss"][0]
    assert first.held_out.filter(model="tuned")["log_loss"].item() == approx(held_out)


def test_college_basketball_gains_from_tuning(data):
    matches = arpad.read(data / "bench/ncaa-men.csv")
    for model in (arpad.model("college-basketball", autocorrelation=1), "college-basketball"):
        untuned, tuned, _ = arpad.tune(matches, model, test_from="2021-08-01").held_out["log_loss"]
        assert round(untuned, 3) == 0.549
        assert tuned <= 0.531


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("kk=1:2", "no parameter 'kk'"),
        ("k=-5:5", "k is -5"),
        ("reversion=0:2:0.5", "reversion is 2"),
        ("k=9:1", "FROM:TO:STEP"),
        ("k=1:9:0", "FROM:TO:STEP"),
        ("k=0:1000:1e-9", "limit"),
        ("curve=1,2", "logistic or normal"),
        ("mean=1400,1500", "no effect"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_read(run, grid, message):
    done = run("tune", "missing.csv", "--model", "classic", "--grid", grid)
    assert (done.status, message in done.err) == (2, True)


def test_the_command_gives_the_surface_and_names_the_edge(run):
    done = run("tune", arpad.SAMPLE, "--grid", "k=1:3", "--surface", "-f", "csv")
    assert ([row["k"] for row in done.rows], "edge of the grid" in done.err) == (["1.0", "2.0", "3.0"], True)


def test_long_work_shows_progress_and_stops_cleanly_on_ctrl_c():
    ours, theirs = pty.openpty()
    grid = ["--grid", "k=1:1400", "--grid", "home_advantage=1:1400"]
    command = [sys.executable, "-m", "arpad", "tune", str(arpad.SAMPLE), "-m", "tennis", "--set", "curve=normal", *grid]
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        seen = b""
        while b"Trying the grid" not in seen:
            seen += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):
            while block := os.read(ours, 4096):
                seen += block
    os.close(ours)
    assert (process.returncode, b"Traceback" in seen) == (130, False)


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_table_even_when_a_worker_is_killed(run, client):
    grid = {"k": range(1, 61), "home_advantage": range(0, 120, 2)}
    local = arpad.tune(arpad.SAMPLE, "nfl", grid).table()
    arguments = ("--grid", "k=1:60", "--grid", "home_advantage=0:118:2", "--scheduler", client.scheduler.address)
    rows = run("tune", arpad.SAMPLE, "-m", "nfl", *arguments, "--surface", "-f", "csv").rows
    assert np.array([float(row["log_loss"]) for row in rows]).tolist() == local["log_loss"].to_list()
    victim, killed_at = next(iter(client.run(os.getpid).values())), []

    def kill_a_worker_early(steps, label, total):
        for index, step in enumerate(steps):
            if index == 2:
                os.kill(victim, signal.SIGKILL)
                killed_at.append(index / total)
            yield step

    with progress.watched_by(kill_a_worker_early):
        assert_frame_equal(arpad.tune(arpad.SAMPLE, "nfl", grid, client=client).table(), local, check_exact=True)
    assert 0 < killed_at[0] < 0.5
