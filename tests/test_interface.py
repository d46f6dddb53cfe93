"""The command and the library are two faces of the same functions."""

import dataclasses
import inspect
import json

import pytest
import typer

import arpad
from arpad.betting.kelly import advise
from arpad.calculator import Circumstances
from arpad.cli import app
from arpad.reading.options import Options

COMMANDS = typer.main.get_command(app).commands
READING = {field.name for field in dataclasses.fields(Options)}
PASSED_ON = {
    "bet": [arpad.Policy],
    "backtest": [arpad.Policy],
    "simulate": [arpad.LeagueRules],
    "kelly": [advise],
    "calc": [Circumstances],
    "fide": [arpad.fide_player],
}
RENAMED = {"scheduler": "client", "files": "results", "what": "results", "file": "awards"}
RENAMED_IN = {"report": {"output": "path"}, "fide": {"games": "earlier_games"}}
OF_THE_RESULT = {
    "rate": {"top", "min_matches", "active_since"},
    "evaluate": {"by_season", "calibration"},
    "tune": {"save", "surface"},
    "bet": {"passed"},
    "backtest": {"ledger"},
    "fide": {"name", "by_game"},
    "points": {"name"},
}
"""These choose what to show of the result, which has a method or an attribute for each."""


@pytest.mark.parametrize("name", sorted(COMMANDS))
def test_a_command_has_a_function_with_its_options_and_defaults(name):
    own = inspect.signature(getattr(arpad, name)).parameters
    keywords = {key: each for to in PASSED_ON.get(name, ()) for key, each in inspect.signature(to).parameters.items()}
    keywords |= own
    renamed = RENAMED | RENAMED_IN.get(name, {})
    options = {renamed.get(each.name, each.name): each for each in COMMANDS[name].params}
    arguments = [key for key, each in options.items() if each.param_type_name == "argument"]
    assert arguments == list(own)[: len(arguments)]
    for key in options.keys() - {"format", "output", "settings", *arguments, *OF_THE_RESULT.get(name, ())}:
        given = options[key]
        if key in READING - keywords.keys():
            assert (given.default or None, any(each.kind == each.VAR_KEYWORD for each in own.values())) == (None, True)
        elif key in ("model", "models") and keywords[key].default in (None, ("auto",)):
            assert given.default in (None, "auto", "classic")  # What None stands for is compared below.
        else:
            assert str(keywords[key].default) == str(inspect.Parameter.empty if given.required else given.default), key


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("evaluate", {}),
        ("bet", {"bankroll": 100, "fraction": 0.1, "trust_model": True, "as_of": "2026-11-01"}),
        ("backtest", {"min_edge": 0.05, "test_from": "2025"}),
        ("simulate", {"runs": 100, "top": 3, "win": 2}),
    ],
)
def test_a_command_prints_what_its_function_gives(run, name, options):
    flags = [f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in options.items()]
    printed = run(name, arpad.SAMPLE, *flags, "--format", "json").out
    assert json.loads(printed) == json.loads(getattr(arpad, name)(arpad.SAMPLE, **options).table().write_json()) != []


def test_keywords_change_a_policy_and_league_rules():
    bets = arpad.bet(arpad.SAMPLE, bankroll=1, model="nfl", policy=arpad.Policy(day_cap=0.5), fraction=0.1)
    assert bets.policy == arpad.Policy(day_cap=0.5, fraction=0.1)
    table = arpad.simulate(arpad.SAMPLE, "nfl", rules=arpad.LeagueRules(top=2), bottom=3, runs=10).table()
    assert {"top_2", "bottom_3"} <= set(table.columns)


def test_fixtures_are_read_as_the_results_are(write):
    coming = write("date,home,away,odds_home,odds_draw,odds_away\n2027-01-02,Quay,Larkspire,2.5,3.2,2.9\n")
    bets = arpad.bet(arpad.SAMPLE, coming, bankroll=1, model="nfl", min_edge=1, aliases={"Quay": "Eastquay"})
    assert bets.passed["home"].to_list() == ["Eastquay"]


def test_the_sample_is_a_frame_of_the_league():
    assert arpad.rate(arpad.sample()).table().equals(arpad.rate(arpad.SAMPLE).table())


def test_pages_have_two_models_so_a_setting_needs_to_name_one(run):
    assert "--model classic" in run("report", arpad.SAMPLE, "--set", "k=30").err
