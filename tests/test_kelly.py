import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize

import arpad
from arpad.betting.kelly import Wager, joint_stakes


def test_one_bet():
    assert [arpad.kelly(0.55, 2.0), arpad.kelly(0.45, 2.0), arpad.kelly(0.88, -700)] == approx([0.10, 0, 0.04])
    assert arpad.kelly(0.5, 2.1, commission=0.05) == approx(0.021531, abs=1e-6)
    assert arpad.kelly(0.5, 2.0, push=0.1) == approx((0.5 - 0.4) / 0.9)
    assert [arpad.kelly(1.0, 2.0), arpad.kelly(1.0, 2.0, cap=0.05), arpad.kelly(0.6, 2, fraction=0.5)] == approx(
        [1, 0.05, 0.1]
    )


def test_the_outcomes_of_one_match():
    assert arpad.kelly([0.5, 0.3, 0.2], [2.2, 3.2, 3.5]) == approx([0.1097561, 0.0317073, 0], abs=1e-7)
    assert arpad.kelly([0.45, 0.28, 0.27], [2.1, 3.4, 3.6]).tolist() == [0, 0, 0]
    assert arpad.kelly([0.5, 0.5], [2.1, 2.1]) == approx([0.5, 0.5])


def test_simultaneous_matches():
    published = [0.0833, 0.0827, 0.0820, 0.0813, 0.0806, 0.0799, 0.0792, 0.0784, 0.0776, 0.0768]
    for count, stake in enumerate(published, 1):
        assert arpad.kelly([0.5] * count, [2.2] * count, simultaneous=True) == approx([stake] * count, abs=6e-5)
    assert arpad.kelly([0.6, 0.5, 0.3], [2, 2.2, 4], simultaneous=True) == approx(
        [0.1961222, 0.0790684, 0.0638320], abs=2e-7
    )
    assert arpad.kelly([0.7] * 5, [2.0] * 5, simultaneous=True) == approx([0.1975339] * 5, abs=2e-7)


@given(seed=st.integers(0, 10**6), count=st.integers(2, 12), boldness=st.floats(0.05, 0.5))
def test_joint_growth_is_the_best_that_enumeration_finds(seed, count, boldness):
    rng, wagers, tables = np.random.default_rng(seed), [], []
    for _ in range(count):
        chances = rng.dirichlet([6] * (4 if count <= 5 else 2))
        backed, push = (chances[:2], chances[2] / 3) if count <= 5 else (chances[:1], 0.0)
        wagers.append(Wager(backed, (1 + rng.uniform(0.01, boldness, len(backed))) / backed, push))
        returns = [*np.diag(wagers[-1].odds), np.zeros(len(backed)), *[np.ones(len(backed))] * bool(push)]
        tables.append(list(zip([*backed, 1 - backed.sum() - push, push], returns, strict=False)))
    cases = list(itertools.product(*tables))
    chance = np.array([np.prod([each[0] for each in case]) for case in cases])
    gains = np.array([np.concatenate([each[1] for each in case]) - 1 for case in cases])

    def loss(stakes):
        wealth = np.maximum(1 + gains @ stakes, 1e-12)
        return -chance @ np.log(wealth), -(chance / wealth) @ gains

    size, room = gains.shape[1], {"type": "ineq", "fun": lambda stakes: 1 - 1e-9 - stakes.sum()}
    best = -minimize(loss, np.zeros(size), jac=True, bounds=[(0, 1)] * size, constraints=room, tol=1e-13).fun
    assert -loss(np.concatenate(joint_stakes(wagers)))[0] >= best * 0.999 > 0


def test_two_hundred_matches_stake_no_more_than_the_bankroll():
    edges = np.random.default_rng(0).uniform(-0.05, 0.15, 200)
    stakes = arpad.kelly((1 + edges) / 2, [2.0] * 200, simultaneous=True)
    assert 0.99 < stakes.sum() < 1
    assert (stakes[edges <= 0] == 0).all()
    assert (np.diff(stakes[np.argsort(edges)]) > -1e-5).all()


def test_the_command_takes_any_notation(run):
    done = run("kelly", "--probability", "73%", "0.27", "--odds", "-700", "+520", "--format", "csv")
    assert list(done.rows[0]) == ["outcome", "odds", "probability", "edge", "fraction"]
    assert [float(row[name]) for row in done.rows for name in ("edge", "fraction")] == approx(
        [-0.166, 0, 0.674, 0.1296], abs=5e-4
    )
    assert "halves is about 50%" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--probability .6 .6 --odds 2 2", "--simultaneous"),
        ("--probability 55 --odds 2", "from 0 to 1"),
        ("--probability nan --odds 2", "from 0 to 1"),
        ("--probability .5 --odds 2 3", "one price for each"),
        ("--probability .5 --odds 1.0", "no price"),
        ("--probability .5 --odds 150", "--odds-format"),
    ],
)
def test_bad_terms_are_refused(run, arguments, message):
    done = run("kelly", *arguments.split())
    assert (done.status, message in done.err) == (2, True)


def test_calc_goes_from_two_ratings_to_a_stake(run):
    done = run("calc", 1700, 1500, "--odds", 1.5, 2.8, "--result", "win", "--format", "csv")
    assert [float(row["fraction"]) for row in done.rows] == approx([(0.759747 * 1.5 - 1) / 0.5, 0], abs=1e-5)
    assert "the model's alone" in done.err


def test_prices_under_100_per_cent_are_called_an_arbitrage_or_incomplete(run, caplog):
    for command in (["kelly", "--probability", 0.6, 0.4], ["calc", 1600, 1500]):
        assert "arbitrage" in run(*command, "--odds", 2.0, 2.2).err
        assert "arbitrage" not in run(*command, "--odds", 2.0, 2.0).err
    assert "arbitrage" not in run("kelly", "--probability", 0.6, 0.4, "--odds", 2.0, 2.2, "--simultaneous").err
    arpad.kelly([0.6, 0.4], [2.0, 2.2])
    assert "95.45%" in caplog.text
