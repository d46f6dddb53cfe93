"""A spreadsheet that saves an older copy, or its keeper who corrects a row there; and slips at the terminal."""

import pytest

import arpad
from arpad.club.club import Club
from arpad.club.doubts import UnconfirmedError
from arpad.club.entry import Entry
from arpad.club.recovery import recover

OLD = "date,home,away,home_score,away_score,league\n2024-03-13,Ann,Bo,3,1,A\n2024-03-14,Bo,Cy,0,2,B\n"
NEW = "2024-04-05,Cy,Ann,1,3,A\n"


@pytest.fixture
def sheet(write):
    arpad.add(file := write(OLD), "Cy", "Ann", "1-3", date="2024-04-05", cells={"league": "A"})
    return file


def test_every_command_names_a_lost_result_until_it_is_put_back(sheet, run):
    sheet.write_text(OLD)
    for command in (["rate"], ["check"], ["add", "Bo", "Ann", "2-0", "--date", "2024-04-06"]):
        assert "Cy 1-3 Ann, 2024-04-05\n'arpad recover'" in run(command[0], sheet, *command[1:]).err
    assert run("recover", sheet).err == "Put back 1 result.\n"
    assert sheet.read_text() == OLD + NEW + "2024-04-06,Bo,Ann,2,0,\n"
    assert "MISSING" not in run("rate", sheet).err


def test_a_sheet_that_was_never_written_is_left_alone(write, tmp_path):
    arpad.recover(file := write(OLD))
    assert list(tmp_path.iterdir()) == [file]


def test_one_that_was_taken_out_on_purpose_is_let_go(sheet, run):
    sheet.write_text(OLD)
    run("recover", sheet, "--let-go")
    assert ("MISSING" in run("rate", sheet).err, sheet.read_text()) == (False, OLD)


@pytest.mark.parametrize("slip", [("1,3", "2,3"), ("1,3", "3,1"), ("Cy", "Cyril"), ("04-05", "03-01")])
def test_one_that_was_corrected_in_the_sheet_is_not_doubled(sheet, slip):
    sheet.write_text(corrected := OLD + NEW.replace(*slip))
    club = Club(sheet, {})
    assert "Left out 1 " in recover(club, put_back=True)
    assert sheet.read_text() == corrected
    recover(club, put_back=True, only=club.journal(club.book()).edits[0].id)
    assert sorted(sheet.read_text().splitlines()) == sorted((corrected + NEW).splitlines())


def test_a_renamed_player_s_results_are_still_looked_for(sheet):
    club = Club(sheet, {})
    club.undo(club.rename("Cy", "Cyril").id)
    assert recover(club, put_back=True) == "Put back 0 results."
    club.rename("Cy", "Cyril")
    sheet.write_text(older := OLD.replace("Cy", "Cyril"))
    recover(club, put_back=True)
    assert sheet.read_text() == older + NEW.replace("Cy", "Cyril")


def test_another_match_in_its_place_is_no_correction(sheet):
    sheet.write_text(theirs := OLD + "2024-04-05,Bo,Ann,3,0,A\n")
    arpad.recover(sheet)
    assert sheet.read_text() == theirs + NEW


@pytest.mark.parametrize("reading", [{"where": "league=B"}, {"aliases": {"Cy": "Cyril"}}, {"venue": "neutral"}])
def test_a_row_that_is_only_read_otherwise_is_not_lost(sheet, reading):
    arpad.recover(sheet, **reading)
    assert sheet.read_text() == OLD + NEW


def test_a_repeat_and_a_huge_score_are_doubted(sheet, run):
    assert (
        "there already for 2024-04-05. If that is a slip, see line 5"
        in run("add", sheet, "Cy", "Ann", "1-3", "--date", "2024-04-05").err
    )
    with pytest.raises(UnconfirmedError, match="33-0 is far above"):
        Club(sheet, {}).add(Entry([["Ann"], ["Bo"]], "33-0"))


def test_a_pair_may_hold_a_newcomer(sheet):
    assert {*arpad.add(sheet, "Ann & Ed", "Flo+Bo", "3-1")["name"]} == {"Ann", "Ed", "Flo", "Bo"}


def test_a_rematch_in_a_club_is_no_slip_but_a_row_twice_may_be(tmp_path):
    project = arpad.init(tmp_path)
    project.with_name("results.csv").write_text(OLD + NEW + (rematch := NEW.replace("1,3", "3,2")) + rematch)
    assert arpad.check(project)["line", "kind"].rows() == [(6, "row twice")]


def test_part_of_a_known_name_is_pointed_out(write, run):
    sheet = write(OLD.replace("Ann", "Ann Smith"))
    assert "Did you mean 'Ann Smith'?" in run("teams", sheet, "-m", "classic", "--players", "Ann", "Bo").err
    assert "Did you mean 'Ann Smith'?" in run("add", sheet, "Smith", "Bo", "3-1").err
