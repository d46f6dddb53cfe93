"""A rematch that has its own id is added, and a result that is not added is named."""

import shutil
from pathlib import Path

import pytest

import arpad

RELEASED = Path(__file__).with_name("released")
FIRST_NIGHT = "id,date,winner,loser\n1,2026-03-01,Bo,Cy\n2,2026-03-02,Ann,Bo\n"
REMATCH = "id,date,winner,loser\n3,2026-03-02,Ann,Bo\n4,2026-03-02,Cy,Bo\n"


def played(ratings):
    return dict(ratings.table()["name", "matches"].rows())


def games(text, date):
    """Each word is an optional id, the winner and the loser, as in `2AB`."""
    return [{"id": word[:-2] or None, "winner": word[-2], "loser": word[-1]} | date for word in text.split()]


@pytest.fixture(params=[{"date": "2026-03-02"}, {}], ids=["dated", "undated"])
def date(request):
    return request.param


@pytest.mark.parametrize("is_from_0_2", [False, True])
def test_a_nightly_job_adds_a_rematch_once(run, write, tmp_path, is_from_0_2):
    if is_from_0_2:  # That version saved this state from the first night.
        shutil.copy(RELEASED / "first-night-0.2.0.json", tmp_path / "s.json")
    else:
        assert run("rate", write(FIRST_NIGHT), "--state", "s.json").status == 0
    job = ("rate", write(REMATCH, "rematch.csv").name, "--state", "s.json", "-f", "csv")
    first, again = run(*job), run(*job)
    assert ("Added 2 new" in first.err, "not added" in first.err, "Added 0 new" in again.err) == (True, False, True)
    assert "2 results were not added, because the ratings hold them already: rematch.csv, line 2 to 3" in again.err
    whole = write(FIRST_NIGHT + REMATCH.partition("\n")[2], "whole.csv")
    assert first.rows == again.rows == run("rate", whole, "-f", "csv").rows


@pytest.mark.parametrize(
    ("held", "given", "added"),
    [
        ("1AB", "2AB", 1),
        ("1AB", "1AB", 0),
        ("1AB", "1AB 2AB", 1),
        ("1CD 2AB", "3AB 2AB", 1),
        ("1CD 2AB", "2AB 3AB 4CD", 2),
        ("1AB 2CD 3AC", "4AB 5CD 6AC", 3),
        ("1AB", "AB", 0),
        ("AB", "1AB", 0),
        ("AB", "1AB 2AB", 1),
        ("1AB 2CD", "1AC 2BD", 2),
    ],
)
def test_ids_tell_a_rematch_from_a_repeat(date, caplog, held, given, added):
    ratings = arpad.load(arpad.rate(games(held, date)).to_dict())
    assert ratings.update(games(given, date)) == added
    assert sum(played(ratings).values()) == 2 * (len(held.split()) + added)
    assert (f"{len(given.split()) - added} result" in caplog.text and "not added" in caplog.text) == (
        added < len(given.split())
    )


def test_an_id_with_another_result_is_a_change_unless_it_is_used_again_later(date, caplog):
    ratings = arpad.rate(games("1CD 2AB", date))
    with pytest.raises(arpad.DataError, match="row 1: this earlier result has changed"):
        ratings.update(games("2BA", date))
    assert ratings.update(games("2BA" if date else "2BC", date and {"date": "2026-03-03"})) == 1
    assert "another result had the same id: 1 result (table, row 1)" in caplog.text


def test_a_late_rematch_is_refused_and_not_dropped():
    ratings = arpad.rate(games("1AB", {"date": "2026-03-01"}) + games("2CD", {"date": "2026-03-02"}))
    with pytest.raises(arpad.DataError, match="has come late"):
        ratings.update(games("3AB", {"date": "2026-03-01"}))


def test_a_long_undated_file_with_ids_is_not_added_twice():
    rows = games(" ".join(f"{id}{'ABC'[id % 3]}{'DEFG'[id % 4]}" for id in range(200)), {})
    assert arpad.load(arpad.rate(rows[:190]).to_dict()).update(rows[101:]) == 10


def test_update_knows_the_ids_that_were_recorded_and_a_retry_is_named(date, caplog):
    ratings = arpad.Ratings()
    for id in (1, 1, 2):
        ratings.record("A", "B", result=1, id=id, **date)
    assert caplog.text.count("1 result was not added, because the ratings hold it already under the id '1'.") == 1
    ratings = arpad.load(ratings.to_dict())
    assert [ratings.update(games(text, date)) for text in ("2AB", "3AB")] == [0, 1]


def race(name, date):
    return [{"race": name, "name": who, "place": place} | date for place, who in enumerate("ABC", 1)]


def test_a_race_with_a_name_of_its_own_is_new(date, caplog):
    ratings = arpad.load(arpad.rate(race("Heat 1", date)).to_dict())
    assert [ratings.update(race(name, date)) for name in ("Heat 2", "Heat 2")] == [1, 0]
    assert (played(ratings)["A"], "1 result was not added" in caplog.text) == (2, True)
    ratings.record_race(list("ABC"), id="Heat 3", **date)
    assert [ratings.update(race(name, date)) for name in ("Heat 3", "Heat 4")] == [0, 1]


def test_a_state_that_knows_no_ids_names_what_it_takes_to_be_rated(write, caplog):
    ratings = arpad.load(RELEASED / "elo.json")
    before = played(ratings)
    assert ratings.update(write("id,date,home,away,result\n9,2020-01-01,Birch,Oak,1\n")) == 0
    assert ("games.csv, line 2 (the latest has Birch v Oak)" in caplog.text, played(ratings)) == (True, before)


def test_a_row_that_the_reader_leaves_out_is_named(run, write):
    run("rate", write(FIRST_NIGHT), "--state", "s.json")
    done = run("rate", write(REMATCH + "5,2026-03-02,Cy,Cy\n").name, "--state", "s.json", "--skip-bad-rows")
    assert "1 row was left out (bad): games.csv, line 4" in done.err


def test_a_rematch_in_a_second_file_is_no_copy(write):
    first, second = write(FIRST_NIGHT, "first.csv"), write(REMATCH, "second.csv")
    renumbered = write("id,date,winner,loser\n1,2026-03-02,Ann,Bo\n", "renumbered.csv")
    assert [len(arpad.read(first, other)) for other in (second, renumbered, write(FIRST_NIGHT))] == [4, 2, 2]
    heats = [race(name, {"date": "2026-03-02"}) for name in ("Heat 1", "Heat 2", "Heat 2")]
    assert played(arpad.rate(heats))["A"] == 2


def on(day, text):
    return games(text, {"date": f"2026-03-0{day}"})


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        (on(2, "1AB 2CD"), on(3, "1AD 2AC") + on(2, "3CD 4AB"), 4),
        (on(2, "1AB 2CD"), on(2, "1AD 2AC 3CD 4AB"), 4),
        (on(2, "1AB"), on(3, "1AB") + on(2, "2AB"), 2),
        (on(2, "1CD 2AB") + on(1, "3AC"), on(3, "1AD 2BC 3CA") + on(2, "4CD 5AB"), 6),
    ],
    ids=["whole history", "one day", "only the date differs", "last two days"],
)
def test_the_ids_of_a_renumbered_file_prove_nothing(first, second, total):
    ratings = arpad.load(arpad.rate(first).to_dict())
    assert [ratings.update(second) for _ in range(2)] == [total - len(first), 0]
    assert len(arpad.read(first, second)) == total


def test_an_id_from_long_ago_shows_that_a_file_is_renumbered():
    old = games(" ".join(f"{id}{'ABC'[id % 3]}{'DEFG'[id % 4]}" for id in range(1, 61)), {"date": "2025-01-01"})
    ratings = arpad.load(arpad.rate(old + on(2, "61AB"), repeats="keep").to_dict())
    assert ratings.update(on(3, "1BE") + on(2, "99AB")) == 1


def test_the_names_of_renumbered_races_prove_nothing():
    first = race(1, {"date": "2026-03-02"})
    second = race(1, {"date": "2026-03-03"}) + race(2, {"date": "2026-03-02"})
    ratings = arpad.rate(first)
    assert [ratings.update(second) for _ in range(2)] == [1, 0]
    assert played(arpad.rate([first, second]))["A"] == 2


def test_a_result_that_only_its_id_shows_to_be_new_is_named(caplog):
    first, second = on(1, "1AB") + on(2, "2CD"), on(2, "7CD") + on(3, "8AC")
    assert arpad.rate(first).update(second) == 2
    assert "looks just the same: 1 result (table, row 1)" in caplog.text
    heats = [race(name, {"date": "2026-03-02"}) for name in ("Heat 1", "Heat 2")]
    for files in ([first, second], heats):
        assert any("so both count: table, row 1." in note for note in arpad.read(files).account.notes)


@pytest.mark.parametrize(
    ("start", "end", "added", "named"),
    [(6, 10, 4, "2 results (table, row 1 to 2)"), (2, 5, 3, "3 results (table, row 1 to 3)"), (3, 10, 2, None)],
    ids=["short overlap", "earlier part", "long overlap"],
)
def test_undated_rows_that_are_added_again_are_named(caplog, start, end, added, named):
    rows = [{"winner": winner, "loser": "Zed"} for winner in "ABCDEFGHIJ"]
    assert arpad.rate(rows[:8]).update(rows[start:end]) == added
    doubts = [each.partition("looks just the same: ")[2] for each in caplog.messages if "Added as new" in each]
    assert doubts == ([f"{named}."] if named else [])


def test_a_whole_history_with_a_rematch_raises_no_doubt(date, caplog):
    assert arpad.rate(games("AB CD", date)).update(games("AB CD AB", date)) == 1
    assert "Added as new" not in caplog.text
