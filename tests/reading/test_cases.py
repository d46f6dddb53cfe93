"""Small files of the kinds that people keep. Each expected answer is read off its file."""

import datetime as dt
from pathlib import Path

import pytest

import arpad

CASES = Path(__file__).with_name("cases")


def records(rows):
    return {row["name"]: f"{row['wins']}-{row['draws']}-{row['losses']}" for row in rows}


def expected(text):
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


@pytest.mark.parametrize(
    ("name", "answer", "fixtures"),
    [
        ("arena-flags.csv", "ax 2-0-0 bx 0-1-1 cx 0-1-1", 0),
        ("colour-sides.csv", "Ada 1-0-1 Bix 2-0-0 Cor 0-0-2 Dov 1-0-1", 0),
        ("cricket-result-kind.csv", "Owls 1-0-1 Rams 0-0-2 Elks 2-0-0", 0),
        ("crosstable.trf", "Ada 1-1-0 Bix 1-0-1 Cor 1-1-0 Dov 0-0-2", 0),
        ("home-away-are-scores.csv", "Owls 1-0-0 Rams 0-1-1 Elks 0-1-0", 0),
        ("kick-off-times.csv", "Owls 1-1-0 Rams 0-0-2 Elks 1-1-0", 2),
        ("legal-forms.pgn", "Ada 1-0-0 Bix 0-1-1 Cor 0-1-0", 0),
        ("loser-score-only.csv", "Ada 2-0-0 Bix 1-0-1 Cor 0-0-2", 0),
        ("markdown-ruler.md", "Ada 1-0-0 Bix 1-0-1 Cor 0-0-1", 0),
        ("minus-one-dq.csv", "Ada 1-0-0 Bix 0-0-1", 0),
        ("negative-scores.csv", "Owls 0-0-1 Rams 2-0-0 Elks 0-0-1", 0),
        ("pairs-in-one-cell.csv", "Ada 3-0-0 Bix 2-0-0 Cor 0-0-2 Dov 0-0-3", 0),
        ("row-per-player.csv", "Owls 1-0-0 Rams 1-0-1 Elks 0-0-1", 0),
        ("shootout-suffix.csv", "Owls 1-0-1 Rams 0-0-2 Elks 2-0-0", 0),
        ("solo-named-twice.csv", "Ada 2-0-1 Bix 2-0-0 Cor 0-0-2 Dov 0-0-2", 0),
        ("two-rows-per-game.csv", "Owls 0-0-2 Rams 1-0-0 Elks 1-0-0", 0),
        ("unknown-fide-ids.pgn", "Ada 1-0-0 Bix 1-0-1 Cor 0-0-1", 0),
        ("weight-class.csv", "Ada 1-0-0 Bix 0-0-1 Cor 1-0-0 Dov 0-0-1", 0),
        ("won-def.csv", "Ada 1-0-0 Bix 1-0-1 Cor 0-0-1", 0),
    ],
)
def test_right_with_no_options(name, answer, fixtures):
    ratings = arpad.rate(CASES / name)
    assert (records(ratings.table().to_dicts()), ratings.matches.fixtures.height) == (expected(answer), fixtures)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("winner-result-zero.csv", "Ada 3-0-0 Bix 0-0-2 Cor 0-0-1"),
        ("mirrored-count.csv", "Ada 2-0-0 Bix 0-0-2"),
        ("victory-defeat.csv", "Ada 2-0-1 Bix 0-0-2 Cor 2-0-0 Dov 0-0-1"),
    ],
)
def test_stopped_with_advice_that_leads_to_the_answer(run, suggestions, name, answer):
    first, *others = (run("rate", CASES / name, *options, "-f", "csv").rows for options in suggestions(CASES / name))
    assert records(first) == expected(answer)
    assert all(others)


@pytest.mark.parametrize(("name", "header"), [("weight-class.csv", "weight"), ("loser-score-only.csv", "score")])
def test_a_column_that_does_not_fit_is_not_used_and_that_is_said(name, header):
    matches = arpad.read(CASES / name)
    assert matches.table().columns == ["home", "away", "result", "neutral"]
    assert f"Column {header} is not used" in matches.account.notes[0]


def test_two_rows_for_each_game():
    assert "year" in arpad.read(CASES / "two-rows-per-game.csv").account.notes[0]
    table = arpad.read(CASES / "two-rows-per-game.csv", year=2024).table()
    assert table["date", "home", "home_score", "odds_away", "neutral"].rows() == [
        (dt.date(2024, 11, 3), "Rams", 104, 2.5, False),
        (dt.date(2024, 11, 4), "Owls", 101, pytest.approx(11 / 6), False),
    ]


def test_an_odds_feed_is_fixtures_with_prices():
    matches = arpad.read(CASES / "odds-feed-one-event.json")
    found = matches.named(matches.fixtures)["date", "home", "odds_home", "odds_draw", "odds_away"]
    assert found.rows() == [(dt.date(2027, 1, 9), "Dunmarrow", 2.4, 3.4, 3.1)]


def test_one_set_of_three_gives_no_margin():
    matches = arpad.read(CASES / "one-set-best-of-three.csv")
    assert matches.played["home_score"].to_list() == [None, 12, 15]
    assert arpad.check(matches)["line", "kind"].rows() == [(2, "unfinished score")]


def test_matches_that_went_past_normal_time_are_known():
    assert arpad.read(CASES / "overtime-three-way.csv").played["result", "overtime"].rows() == [(1, True), (0, False)]
    assert arpad.read(CASES / "shootout-suffix.csv").played["overtime"].all()


def test_each_slip_is_named_with_its_line(run):
    kinds = ["similar names", "similar names", "wrong year", "absurd score", "missed separator"]
    assert arpad.check(CASES / "typos.csv")["line", "kind"].rows() == list(enumerate(kinds, 5))
    said = run("rate", CASES / "typos.csv").err
    assert all(f"line {line}, {kind}: " in said for line, kind in enumerate(kinds, 5))
