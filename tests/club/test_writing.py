"""What is written, byte for byte. Each expected row is what the sheet's keeper would have typed."""

import datetime as dt
import gzip
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import arpad
from arpad import disk
from arpad.club.club import Club
from arpad.club.doubts import UnconfirmedError
from arpad.club.entry import Entry
from arpad.club.recovery import recover

DAY = dt.date(2024, 4, 5)
PLAIN = "date,home,away,home_score,away_score\n2024-03-13,Ann,Bo,3,1\n2024-03-14,Bo,Cy,0,2\n"


def entry(first="Cy", second="Ann", score="1-3", **more):
    return Entry([first.split("+"), second.split("+")], score, **{"date": DAY} | more)


# The new row stands in braces. Without a score of its own, it is Cy 1-3 Ann.
SHEETS = {
    "semicolons": "Datum;Heim;Gast;Heim Tore;Gast Tore\r\n13.03.24;Zoë;Ann;3;1\r\n{05.04.24;Cy;Ann;1;3\r\n}",
    "no last newline": "date\thome\taway\tscore\n3/13/2024\tAnn\tBo\t3:1{\n4/5/2024\tCy\tAnn\t1:3\n}",
    "carriage returns": "home,away,result\rAnn,Bo,H\rBo,Cy,D\r{Cy,Ann,A\r}",
    "titles, notes, a total": "Ladder,,,,,\n,,,,,\nDate,Player 1,Player 2,Score 1,Score 2,Notes\n"
    '13 Mar 2024,Ann,Bo,3,1,"late,\n'
    '""again"""\n{05 Apr 2024,Cy,Ann,1,3,\n}Total,,,3,1,\n\n',
    "all quoted": '"date","white","black","result"\n"2024.03.13","Ann","Bo","1/2-1/2"\n'
    '{"2024.04.05","Cy","Ann","0-1"\n}',
    "spaced": "date, home, away, result\n20240313, Ann, Bo, 1\n{20240405, Cy, Ann, 0\n}",
    "newest first": "Date,Winner,Loser,Score\n{05/04/2024,Ann,Cy,3-1\n}14/03/2024,Bo,Cy,3-2\n13/03/2024,Ann,Bo,3-0\n",
    "a winner's name": "Date,Player A,Player B,Winner\nWed 13th March 2024,Ann,Bo,Bo\nFri 1st March 2024,Bo,Cy,Bo\n"
    "Thu 14th March 2024,Bo,Cy,Cy\n{Fri 5th April 2024,Cy,Ann,Ann\n}",
    "the winner's score first": "p1,p2,winner,score\nAnn,Bo,Bo,3-0\nAnn,Cy,Ann,3-2\nBo,Cy,Cy,3-1\n{Cy,Ann,Ann,3-1\n}",
    "times": "date,home,away,score\n2024-03-13 19:30,Ann,Bo,3 - 1\n{2024-04-05 19:30,Cy,Ann,1 - 3\n}",
    "spreadsheet days": "date,home,away,score\n45364,Ann,Bo,3-1\n{45387,Cy,Ann,1-3\n}",
    "an earlier day": "date,home,away,score\n2024-03-13,Ann,Bo,3-1\n{2024-04-05,Cy,Ann,1-3\n}2024-05-01,Bo,Cy,2-0\n",
    "only headers": "Date,Winner,Loser\n{2024-04-05,Ann,Cy\n}",
    "only headers, with a result": "date,home,away,result{\n2024-04-05,Cy,Ann,1-3\n}",
    "races": "date,race,name,place\n2024-03-13,1,Ann,1\n2024-03-13,1,Bo,2\n2024-03-13,1,Cy,3\n{2024-04-05,2,Cy,2\n"
    "2024-04-05,2,Ann,1\n}",
    "sets|Cy|Ann|4-6 6-7(3)": "winner,loser,score\nAnn,Bo,6-4 6-4\n{Ann,Cy,6-4 7-6(3)\n}",
    "sets in two columns|Cy|Ann|6-4 0-6 7-5": "home,away,home sets,away sets\nAnn,Bo,2,0\n{Cy,Ann,2,1\n}",
    "a column for each set|Cy|Ann|6-4 7-5": "p1,p2,set 1,set 2,set 3\nAnn,Bo,6:1,4:6,6:2\n"
    "Bo,Cy,6:1,6:2,\n{Cy,Ann,6:4,7:5,\n}",
    "a draw|Cy|Ann|draw": "white,black,result\nAnn,Bo,1-0\n{Cy,Ann,1/2-1/2\n}",
    "seats|Cy+Bo|Ann+Di|1-3": "Winner 1,Winner 2,Loser 1,Loser 2\nAnn,Bo,Cy,Di\n{Ann,Di,Cy,Bo\n}",
    "pairs|Cy+Bo|Ann+Di|1-3": "home,away,score\nAnn & Bo,Cy & Di,1-2\nAnn & Cy,Bo & Di,3-2\n{Cy & Bo,Ann & Di,1-3\n}",
    'formulas|=SUM(A1,"B")|@Bo+-1;=2|1-3': 'home,away,score\nAnn,Bo,3-2\n{"\'=SUM(A1,""B"")","\'@Bo + \'-1;=2",1-3\n}',
}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [(name, "utf-8") for name in SHEETS] + [("semicolons", each) for each in ("utf-8-sig", "cp1252", "utf-16")],
)
def test_a_row_is_written_as_the_others_are_and_can_be_taken_back(name, encoding, write):
    before, added, after = SHEETS[name].replace("}", "{").split("{")
    file, result = write((before + after).encode(encoding)), entry(*name.split("|")[1:])
    club = Club(file, {})
    done = club.add(result, sure=True)
    assert file.read_bytes() == (before + added + after).encode(encoding)
    assert set(result.names) <= set(arpad.rate(file))
    club.undo(done.id)
    assert file.read_bytes() == (before + after).encode(encoding)


def test_a_correction_a_deletion_and_a_renaming_touch_only_their_cells(write):
    text = 'Date;Player 1;Player 2;Score;Winner;Note\r\n13/3/24;"Ann";Bo;3-1;Ann;"Bo\nlate"\r\n'
    text += "14/3/24; bo ;Cy + Di;2-0;Bo;Bo"
    club = Club(file := write(text), {})
    club.correct(0, 2, club.book().version, entry("Ann", "Bo", "2-3", date=None))
    text = text.replace("3-1;Ann", "2-3;Bo")
    assert file.read_bytes().decode() == text
    club.rename("BO", "=Bob")
    text = text.replace("Bo;2-3;Bo", "'=Bob;2-3;'=Bob").replace(" bo ;Cy + Di;2-0;Bo", "'=Bob;Cy + Di;2-0;'=Bob")
    assert file.read_bytes().decode() == text
    with pytest.raises(UnconfirmedError, match="Ann will get"):
        club.rename("Di", "ann")
    club.rename("Di", "ann", sure=True)
    with pytest.raises(arpad.DataError, match=r"Cy and =Bob have met on 2024-03-14 \(games.csv, line 4\)"):
        club.rename("Cy", "=Bob", sure=True)
    club.delete(0, 2, club.book().version)
    assert file.read_bytes().decode().splitlines()[1:] == ["14/3/24;'=Bob;Cy + Ann;2-0;'=Bob;Bo"]


def test_a_name_with_a_comma_is_renamed_within_a_pair(write):
    text = "home;away;result\nHale, Tim & Lee, Ann;Bo & Cy;1\nHale, Tim & Bo;Lee, Ann & Cy;0\n"
    Club(file := write(text), {"pairs": "split"}).rename("Hale, Tim", "Hale, Tom")
    assert arpad.read(file, pairs="split").table()["home"].to_list() == ["Hale, Tom"] * 2


def test_a_failed_write_leaves_the_last_edit_to_be_undone(write):
    club = Club(file := write(PLAIN), {})
    added = club.add(entry())
    file.chmod(0o444)
    with pytest.raises(arpad.DataError, match="write-protected"):
        club.undo(added.id)
    file.chmod(0o644)
    club.undo(added.id)
    assert file.read_text() == PLAIN


def test_a_row_whose_date_is_corrected_moves_to_its_day(write):
    club = Club(file := write(PLAIN), {})
    club.correct(0, 2, club.book().version, entry("Ann", "Bo", "3-1"))
    assert file.read_text().splitlines()[1:] == ["2024-03-14,Bo,Cy,0,2", "2024-04-05,Ann,Bo,3,1"]


def test_the_day_s_fixture_gets_its_score_and_a_condition_is_met(write):
    file = write("date,home,away,score,sport,court\n2024-03-13,Ann,Bo,3-1,squash,1\n2024-04-05,Cy,Ann,,squash,2\n")
    arpad.add(file, "Cy", "Ann", "1-3", date=DAY)
    arpad.add(file, "Bo", "Ann", "3-0", date=DAY, where="sport=squash", cells={"court": "=1"})
    assert file.read_text().splitlines()[2:] == ["2024-04-05,Cy,Ann,1-3,squash,2", "2024-04-05,Bo,Ann,3-0,squash,'=1"]


def test_a_new_club_takes_matches_and_races_and_hides_a_player(run, tmp_path):
    assert run("init", "my club", "--title", 'The "Aces"').status == 0
    project, club = tmp_path / "my club/club.toml", Club("my club/club.toml", {})
    assert "no matches" in run("rate", project).err
    assert "exists already" in run("init", "my club").err
    first = run("add", project, "Anna", "Bo", "3-1", "--format", "csv", "--id", "one").rows
    assert [(row["name"], row["change"]) for row in first] == [("Anna", "10.0"), ("Bo", "-10.0")]
    assert run("add", project, "Anna", "Bo", "3-1", "--format", "csv", "--id", "one").rows == first
    assert "--new" in run("add", project, "Anne", "Bo", "3-1").err
    assert "used for another" in run("add", project, "Anna", "Bo", "3-2", "--id", "one").err
    assert re.fullmatch(
        rf".*,arpad id\n{dt.date.today()},Anna,Bo,3,1,[a-z]{{8}}\n", club.book().sources[0].data.decode()
    )

    club.add(Entry([["bo"], ["Cy"], ["Anna"]], places=["1", "2", "DNF"], date=DAY), sure=True)
    club.correct(1, 3, club.book().version, Entry([["Cy"], ["Bo"], ["Di"]], places=["1", "2", "3"]), sure=True)
    races = project.with_name("races.csv").read_text()
    rows = [f"2024-04-05,1,{finish},{races[-9:]}" for finish in ("Cy,1", "Bo,2", "Di,3")]
    assert races == "".join(["date,race,name,place,arpad id\n", *rows])
    club.hide("cy", True)
    assert set(arpad.rate(project)) == {"Anna", "Bo", "Di"}
    assert 'hide = ["Cy"]  # Those who have left.' in project.read_text()
    deleted = club.delete(1, 4, club.book().version)
    assert len(arpad.read(project)) == 1
    club.undo(deleted.id)
    assert project.with_name("races.csv").read_text() == races


@pytest.mark.parametrize(
    ("content", "name", "result", "why"),
    [
        ('[{"home": "A", "away": "B", "result": 1}]', "games.json", entry(), "only CSV"),
        (gzip.compress(PLAIN.encode()), "games.csv.gz", entry(), "only CSV"),
        (PLAIN.replace("Bo", "Zoë").encode("cp1252"), "games.csv", entry("Łukasz"), "no 'Ł'"),
        (PLAIN + "2024-03-15,Ann,Bo,3,x\n", "games.csv", entry(), "line 4"),
        ("winner,loser\nAnn,Bo\n", "games.csv", entry(score="draw"), "saying a draw"),
        ("game,name,place\nGo,A,1\nGo,B,2\nGo,C,3\n", "games.csv", entry(cells={"game": "Go"}), "of their own"),
        (PLAIN, "games.csv", entry(score="win"), "give a score"),
        (PLAIN, "games.csv", entry(score="3-"), "not a score"),
        (PLAIN, "games.csv", entry("ann"), "twice"),
        (PLAIN, "games.csv", entry("bye"), "cannot be a player"),
        (PLAIN, "games.csv", entry("A\x1b[2J"), "cannot be shown"),
        (PLAIN, "games.csv", entry(date=dt.date(2204, 1, 1)), "a day that has come"),
        (PLAIN, "games.csv", entry(cells={"home": "Bo"}), "no free column"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 else "",
)
def test_what_cannot_be_written_says_why_and_changes_nothing(content, name, result, why, write):
    before = (file := write(content, name)).read_bytes()
    with pytest.raises(arpad.DataError, match=why):
        Club(file, {}).add(result, sure=True)
    assert file.read_bytes() == before


def test_what_the_model_could_not_rate_is_not_written(write):
    with pytest.raises(arpad.DataError, match="could then not be rated"):
        arpad.add(file := write(PLAIN), "Ann + Bo", "Cy + Di", "3-1", model="glicko2")
    assert file.read_text() == PLAIN


def test_commands_that_add_at_once_take_turns(write):
    file = write(PLAIN)

    def add(score):
        with disk.protecting_inputs():
            arpad.add(file, "Ann", "Cy", f"{score}-0")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(4, 10)))
    assert sorted(arpad.read(file).table()["home_score"]) == [0, *range(3, 10)]


def test_a_newcomer_and_a_repeat_are_confirmed_and_a_stale_view_is_refused(write):
    club = Club(file := write(PLAIN), {})
    seen, first = club.book().version, club.add(entry())
    for doubtful, why in ((entry("Anne"), "Anne is a new player. Did you mean 'Ann'"), (entry(), "there already")):
        with pytest.raises(UnconfirmedError, match=why):
            club.add(doubtful)
    with pytest.raises(disk.ChangedError):
        club.delete(0, 2, seen)
    renamed = club.rename("Bo", "Bob")
    club.undo(first.id)  # Somebody else's later edit stays.
    with pytest.raises(disk.ChangedError):
        club.undo(renamed.id)
    assert file.read_text() == PLAIN.replace("Bo", "Bob")


@pytest.mark.parametrize("moment", [(disk, "swap"), (Path, "replace")], ids=["while we work", "at the last moment"])
def test_a_spreadsheet_s_work_is_never_lost_and_nor_is_ours(moment, write, monkeypatch):
    club, theirs = Club(file := write(PLAIN), {}), "2024-03-15,Di,Ed,1,0\n"
    lock = write("", ".~lock.games.csv#")
    with pytest.raises(arpad.DataError, match="open in a spreadsheet"):
        club.add(entry())
    lock.unlink()

    step = getattr(*moment)

    def saved_meanwhile(*arguments):
        if file in arguments:
            monkeypatch.setattr(*moment, step)
            file.write_text(PLAIN + theirs)
        step(*arguments)

    monkeypatch.setattr(*moment, saved_meanwhile)
    club.add(entry())
    assert file.read_text() == (whole := PLAIN + theirs + "2024-04-05,Cy,Ann,1,3\n")
    file.write_text(PLAIN + theirs)  # From a copy that was opened before our row was written.
    assert [recover(club, put_back=True) for _ in range(2)] == ["Put back 1 result.", "Put back 0 results."]
    assert file.read_text() == whole


@pytest.mark.parametrize("step", [1, 2, 3], ids=["before the journal", "before the sheet", "after the sheet"])
def test_a_retry_after_a_crash_at_any_step_counts_once(step, write, monkeypatch):
    file, steps = write(PLAIN), []

    def crashing(*paths, replace=os.replace):
        steps.append(paths)
        if len(steps) >= step:
            raise SystemExit
        replace(*paths)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(Path, "replace", crashing)
        Club(file, {}).add(entry(), id="mine")
    Club(file, {}).add(entry(), sure=True, id="a rematch")
    for _ in range(2):
        Club(file, {}).add(entry(), sure=True, id="mine")
    assert file.read_text() == PLAIN + "2024-04-05,Cy,Ann,1,3\n" * 2
