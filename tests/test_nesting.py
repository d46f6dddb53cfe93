"""One limit on nesting holds for all JSON and TOML."""

import json

import pytest

import arpad

LIMIT, REFUSAL = 64, "nested deeper than the limit of 64 levels"
GAME = '{{"home": "Ann", "away": "Bo", "result": 1, "note": {}}}'


def lists(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize(
    "text",
    [f"k = {lists(LIMIT)}", f"k = {lists(500)}", "k = " + "{a = " * 500 + "1" + "}" * 500, "a." * 2000 + "a = 1"],
    ids=["one too many", "lists", "tables", "dots"],
)
@pytest.mark.parametrize("command", ["calc 1500 1600 --model", "simulate league.csv --rules", "rate"])
def test_deep_toml_is_refused(run, write, command, text):
    write(arpad.SAMPLE.read_bytes(), "league.csv")
    done = run(*command.split(), write(text, "deep.toml"))
    assert (done.status, "deep.toml" in done.err, REFUSAL in done.err) == (2, True, True)


def test_toml_at_the_limit_is_parsed(write):
    with pytest.raises(arpad.DataError, match="hide is"):
        arpad.read(write(f"hide = {lists(LIMIT - 1)}", "deep.toml"))


@pytest.mark.parametrize("form", ["[{0}]", "{0}\n{0}\n"], ids=["list", "lines"])
@pytest.mark.parametrize("option", [[], [arpad.SAMPLE, "--prices"], [arpad.SAMPLE, "--state"]], ids=len)
def test_deep_json_is_refused(run, write, option, form):
    done = run("rate", *option, write(form.format(GAME.format(lists(LIMIT))), "deep.json"))
    assert (done.status, "deep.json" in done.err, REFUSAL in done.err) == (2, True, True)


@pytest.mark.parametrize("note", [lists(LIMIT - 2), json.dumps('\\"' + "[" * 200 + "\\")], ids=["lists", "text"])
def test_json_at_the_limit_is_read_and_brackets_in_text_do_not_count(write, note):
    assert len(arpad.read(write(f"[{GAME.format(note)}, {GAME.format(note)}]", "games.json"))) == 2
