"""Kernels are safe whatever they are handed. `NUMBA_BOUNDSCHECK=1` runs this file with every index checked."""

import gc
import importlib
import os
import pkgutil
import random
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from leagues import frame, league, record
from polars.testing import assert_frame_equal
from pytest import approx

import arpad
from arpad.engine.arithmetic import LANES
from arpad.engine.compiler import Kernel
from arpad.engine.races import FIELD, TIED, replay_all
from arpad.engine.replay import bring_all, keep_records, replay, replay_logged, replay_one
from arpad.engine.scoring import Scoring, fields_of, score_lanes
from arpad.engine.state import Match, State, blank_state, match_at
from arpad.matches.table import columns_of
from arpad.models.bradley_terry.games import Games
from arpad.models.fitting.logs import empty_log, logged
from arpad.reading.values.hashed import HashTable
from arpad.simulation.playing.runs import Job

ELO, ADAPTIVE = arpad.Elo(), arpad.Adaptive()


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def duels(**columns):
    sides = {"home": pl.Series([0, 1, 2], dtype=pl.UInt32), "away": pl.Series([1, 2, 0], dtype=pl.UInt32)}
    return columns_of(pl.DataFrame(sides | {"result": [1.0, 0.0, 1.0]} | columns))


def test_a_column_is_read_by_its_own_strides():
    spaced, packed = ELO.shape.blank(3), ELO.shape.blank(3)
    replay(ELO.rule(), spaced, duels()._replace(result=np.array([1.0, 1.0, 0.0, 0.0, 1.0, 1.0])[::2]))
    replay.python(ELO.rule(), packed, duels())
    assert spaced.own.tolist() == packed.own.tolist()


@pytest.mark.parametrize("name", [name for name in duels()._fields if name != "home"])
def test_a_short_column_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} has a length of 2 on its axis 'matches', where 3 is due"):
        replay(ELO.rule(), ELO.shape.blank(3), duels()._replace(**{name: getattr(duels(), name)[:2]}))


def test_each_column_reaches_the_field_of_its_name():
    names = Match._fields[2:-1]
    columns = duels()._replace(**{name: np.full(3, float(number)) for number, name in enumerate(names)})
    assert [getattr(match_at(columns, 1), name) for name in names] == list(range(len(names)))


def test_an_array_that_is_not_aligned_is_refused():
    with pytest.raises(ValueError, match="not aligned"):
        replay(ELO.rule(), ELO.shape.blank(3), duels()._replace(weight=np.ndarray(3, float, bytes(25), offset=1)))


def test_an_array_whose_axes_are_not_named_is_refused():
    def first(values: np.ndarray) -> float:
        return values[0]

    with pytest.raises(TypeError, match="values must name its axes"):
        Kernel(first)(np.zeros(1))


def feature(term, kind, home, away):
    return pl.Series([[float(term), kind, home, away]] * 3, dtype=pl.Array(pl.Float64, 4))


@pytest.mark.parametrize(
    ("model", "state", "columns"),
    [
        (ELO, ELO.shape.blank(2), duels()),
        (ELO, ELO.shape.blank(3), duels(home=pl.Series([0, None, 2], dtype=pl.UInt32))),
        (ELO, blank_state(3, 0, ELO.shape.shared), duels()),
        (ELO, blank_state(3, 1, ELO.shape.shared - 1), duels()),
        (arpad.model("tennis"), arpad.model("tennis").shape.blank(3, contexts=2), duels(context=[0, 1, 2])),
        (ADAPTIVE, ADAPTIVE.shape.blank(3, contexts=2), duels(context=[0, 1, 2])),
        (ADAPTIVE, ADAPTIVE.shape.blank(3, contexts=2), duels(context=[0, 1, -2])),
        (ADAPTIVE, ADAPTIVE.shape.blank(3, terms=1), duels(features=feature(1, 0, 2, 3))),
        (ADAPTIVE, ADAPTIVE.shape.blank(3, terms=1), duels(features=feature(-1, 0, 2, 3))),
        (ADAPTIVE, ADAPTIVE.shape.blank(3, terms=3), duels(features=feature(0, 2, 1, 3))),
    ],
)
def test_a_state_without_room_for_a_competitor_a_context_or_a_feature_is_refused(model, state, columns):
    with pytest.raises(IndexError, match="outside its array"):
        logged(model, state, columns, learn=True)


@pytest.mark.parametrize("name", arpad.presets())
def test_a_rule_asks_for_the_room_that_its_model_gives_it(name):
    model = arpad.model(name)
    state = model.shape.blank(2, contexts=3, terms=2)
    match = Match((0,), (1,), 1.0, context=2, features=np.array([1.0, 0.0, 5.0, 7.0]))
    assert model.rule().room(state, match) == (state.own.shape[1], len(state.shared))


def test_the_parts_of_a_state_must_agree():
    with pytest.raises(ValueError, match="own has a length of 2 on its axis 'competitors'"):
        replay(ELO.rule(), ELO.shape.blank(3)._replace(own=np.zeros((2, 1))), duels())
    with pytest.raises(ValueError, match="ratings has a length of 4 on its axis 'competitors'"):
        bring_all(ELO.rule(), ELO.shape.blank(3), Match((0,), (0,), np.nan), np.empty(4))
    with pytest.raises(IndexError):
        keep_records(ELO.shape.blank(2), duels())


@pytest.mark.parametrize(
    ("error", "change"),
    [
        (IndexError, {"rows": np.array([0, 1, 3])}),
        (IndexError, {"rows": np.array([1, 0, 2])}),
        (IndexError, {"forecasts": np.empty((4, 3))}),
        (IndexError, {"factors": np.empty((1, 3))}),
        (ValueError, {"forecasts": np.empty((9, 2))}),
        (ValueError, {"k": np.empty((1, 1, 3))}),
        (ValueError, {"changes": np.empty((2, 0, 3))}),
    ],
)
def test_a_log_that_does_not_fit_is_refused(error, change):
    log = empty_log(ELO, duels(), np.arange(3))._replace(**change)
    with pytest.raises(error):
        replay_logged(ELO.rule(), ELO.shape.blank(3), duels(), log, True)


@pytest.mark.parametrize("fact", [FIELD, TIED])
def test_a_race_that_runs_past_its_rows_is_refused(fact):
    columns = columns_of(arpad.read(pl.DataFrame({"event": "E", "name": [*"ABC"], "place": [1, 2, 3]})).played)
    facts = columns.race.copy()
    facts[0, fact] = 4
    with pytest.raises(IndexError):
        replay_all(ELO.rule(), ELO.shape.blank(3), columns._replace(race=facts))


def test_the_quick_way_in_still_checks_an_array_that_has_changed():
    state, match = ADAPTIVE.shape.blank(2, terms=1), Match((0,), (1,), 1.0, features=np.array([0.0, 0.0, 5.0, 7.0]))
    quick = replay_one.compiled_for(ADAPTIVE.rule(), state, match, fixed=2)
    assert quick(match)[0] > 0
    with pytest.raises(ValueError, match="features has the shape"):
        quick(match._replace(features=np.zeros((2, 2))))
    with pytest.raises(IndexError):
        quick(match._replace(away=(2,)))


WIDTH = LANES["float64"]


@pytest.mark.parametrize(
    ("error", "change"),
    [
        (ValueError, {"values": np.zeros((19, WIDTH // 2))}),
        (
            IndexError,
            {
                "values": np.zeros((19, 4)),
                "floats": State(ELO.shape.blank(3).careers, np.zeros((3, 1, 4)), np.zeros((9, 4))),
                "losses": np.zeros((1, 4)),
            },
        ),
        (ValueError, {"losses": np.zeros((1, WIDTH // 2))}),
        (ValueError, {"floats": ELO.shape.blank(3)}),
        (ValueError, {"scored": np.ones(2, bool)}),
        (IndexError, {"values": np.zeros((2, WIDTH))}),
        (IndexError, {"ends": np.array([4])}),
        (TypeError, {"losses": np.zeros((1, 2 * WIDTH))[:, ::2]}),
    ],
)
def test_lanes_that_do_not_fit_are_refused(error, change):
    careers, own, shared = ELO.shape.blank(3)
    arguments = {
        "template": ELO.rule(),
        "values": np.ones((len(fields_of(ELO.rule())), WIDTH)),
        "floats": State(careers, np.zeros((*own.shape, WIDTH)), np.zeros((*shared.shape, WIDTH))),
        "columns": duels(),
        "ends": np.array([3]),
        "scored": np.ones(3, bool),
        "price_weight": 0.0,
        "losses": np.zeros((1, WIDTH)),
    }
    *given, price_weight, losses = (arguments | change).values()
    with pytest.raises(error):
        score_lanes(Scoring(*given), price_weight, losses)


@pytest.mark.parametrize("home", [[0, 3], [0, -1], [[0, 3], [1, -1]]])
def test_a_game_with_an_unknown_that_does_not_exist_is_refused(home):
    games = Games.of(np.array(home), np.full_like(home, 2), np.empty((2, 0)), np.ones(2), np.ones(2))
    for use, arguments in [
        (games.slopes, [np.zeros(3)]),
        (games.gaps, [np.zeros(3)]),
        (games.totals, [np.ones(2), np.ones(2), 3]),
        (games.information, [np.ones(2), 3]),
        (games.information_times, [np.ones(2), np.zeros(3)]),
    ]:
        with pytest.raises(IndexError):
            use(*arguments)


@pytest.mark.parametrize("name", ["entrants", "games", "entries", "starts"])
def test_a_plan_that_points_outside_its_arrays_is_refused(name, monkeypatch):
    def play(job, runs, usual=Job.play):
        return usual(job._replace(plan=job.plan._replace(**{name: getattr(job.plan, name) + 10**4})), runs)

    monkeypatch.setattr(Job, "play", play)
    with pytest.raises(IndexError, match="play_runs was given indices"):
        arpad.simulate(arpad.SAMPLE, "classic", runs=1)


PROBE = """
from typing import Annotated
import numpy as np
from arpad.engine.compiler import Kernel

@Kernel
def item(values: Annotated[np.ndarray, "_"], index: int) -> int:
    return values[index]

for index in (2, 3, -1):
    try:
        print(item(np.arange(10)[:3], index))
    except IndexError:
        print("raised")
"""


def test_bounds_checks_raise_and_have_machine_code_of_their_own(write, tmp_path):
    probe = write(PROBE, "probe.py")
    runs = [python(probe, NUMBA_BOUNDSCHECK=on, NUMBA_CACHE_DIR=str(tmp_path)).stdout.split() for on in "010"]
    assert runs == [["2", "3", "2"], ["2", "raised", "raised"], ["2", "3", "2"]]


def rich(teams=False):
    """Duels with contexts, features, divisions and rating tags, which reach every part of each rule."""
    rng = random.Random(0)
    return frame(
        row
        | {"rest": rng.random(), "home_coach": rng.choice("ABC"), "away_coach": rng.choice("DEF")}
        | {"division": f"D{rng.randrange(30)}x", "competition": "Friendly", "home_elo": 1800, "away_elo": 1700}
        for row in league(1, 120, teams=teams)
    )


def races():
    rng = random.Random(0)
    return pl.DataFrame(
        {"date": f"2024-01-{day:02}", "event": "Heat", "name": name, "place": str(place), "team": name[0]}
        for day in range(1, 29)
        for name, place in zip(
            rng.sample(["Ann", "Al", "Bo", "Bea", "Cy", "Cat"], 2 + day % 4), [1, 2, 2, 4, "DNF"], strict=False
        )
    )


def one_by_one(model):
    ratings = arpad.Ratings(model, venue="home")
    ratings.record("Side 0", "Side 1", result=1, best_of=3)
    ratings.record("Side 0", "Side 1", result=0)
    for row in league(2, 20, teams=True):
        record(ratings, row)
    return ratings.table().with_columns(p_home=ratings.predict("Side 0", "Side 1").p_home)


def history(results, model, **reading):
    return arpad.rate(results, model, **reading).history()


def numbered():
    texts = pl.Series([f"{number % 30_000} {'x' * (number % 50)}" for number in range(60_000)])
    return pl.DataFrame({"code": HashTable().numbered([texts])[0][0]})


FEATURES = {"features": ["rest", "coach"]}
MODELS = ("tennis", "chess", "fide", "glicko2", "fifa-women")
USES = {
    **{name: lambda name=name: history(rich(), name) for name in MODELS},
    "adaptive": lambda: history(rich(), "adaptive", **FEATURES),
    "teams": lambda: history(rich(teams=True), "chess"),
    "own": lambda: arpad.evaluate(rich().with_columns(p_home=0.5, p_draw=0.2, p_away=0.3), "own").table(),
    "races": lambda: history(races(), "classic"),
    "adaptive races": lambda: history(races(), "adaptive"),
    "one by one": lambda: one_by_one("classic"),
    "order-free": lambda: arpad.rate(rich(teams=True), "bradley-terry", features=["rest"]).forecast_all_pairs(),
    "pooled": lambda: arpad.rate(frame(league(1, 300, 4)), "bradley-terry").table(),
    "smoothed": lambda: arpad.history(rich(), smooth=True),
    "backtest": lambda: arpad.backtest(arpad.SAMPLE, "classic").table(),
    "league": lambda: arpad.simulate(arpad.SAMPLE, "classic", runs=20).table(),
    "names": numbered,
}


@pytest.mark.filterwarnings("ignore:overflow encountered")  # Hashes and random streams wrap round on purpose.
def test_every_kernel_gives_what_its_python_gives(monkeypatch):
    for module in pkgutil.walk_packages(arpad.__path__, "arpad."):
        if module.name != "arpad.__main__":
            importlib.import_module(module.name)
    kernels = [each for each in gc.get_objects() if type(each) is Kernel and "arpad." in each.python.__module__]
    unused, checked = {each.python for each in kernels}, Kernel._checked

    def noted(kernel, arguments):
        unused.discard(kernel.python)
        return checked(kernel, arguments)

    monkeypatch.setattr(Kernel, "_checked", noted)
    compiled = {name: use() for name, use in USES.items()}
    for results, model, name in ((rich(), "adaptive", "growth"), (races(), "classic", "k")):
        # Lanes have no Python form, so each is compared with a replay under its own value.
        for row in arpad.tune(results, model, {name: [10.0, 30.0]}).table().to_dicts():
            alone = arpad.tune(results, model, {name: [row[name]]})
            assert row["test_log_loss"] == approx(alone.held_out.filter(model="tuned")["log_loss"].item())
    assert {function.__name__ for function in unused} == set()
    monkeypatch.setattr(Kernel, "_checked", lambda kernel, arguments: (kernel.python, []))
    for name, use in USES.items():
        assert_frame_equal(compiled[name], use())
