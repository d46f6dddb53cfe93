"""A spreadsheet saves an older copy of the sheet, in which its keeper has also made changes."""

import re
from collections import Counter

import pytest

import arpad

DAY = "2024-04-05"


class Club:
    def __init__(self, folder, has_ids):
        self.project, self.sheet, self.has_ids = arpad.init(folder), folder / "results.csv", has_ids
        if not has_ids:
            self.sheet.write_text("date,player 1,player 2,score 1,score 2\n")

    def add(self, *results):
        """Gives the sheet as it then is."""
        for result in results:
            home, score, away = result.split()
            arpad.add(self.project, home, away, score, date=DAY, new=True)
        return self.sheet.read_text()

    def holds(self, *results):
        rows = arpad.read(self.project).table()["home", "home_score", "away_score", "away"].rows()
        assert Counter("{} {:g}-{:g} {}".format(*row) for row in rows) == Counter(results)


@pytest.fixture(params=[True, False], ids=["a new club", "a sheet without ids"])
def club(request, tmp_path):
    return Club(tmp_path / "club", request.param)


def post(client, path, **body):
    reply = client.post(f"/api/{path}", json=body)
    assert reply.is_success, reply.text
    return reply.json()


def place_of(client, said):
    listing = client.get("/api/results").json()
    row = next(row for row in listing["rows"] if row["said"] == said)
    return {"file": row["file"], "line": row["line"], "version": listing["version"]}


def test_a_mended_row_that_has_moved_down_counts_once(club):
    older = club.add("Ann 3-1 Bo", "Cy 3-0 Di")
    club.add("Ann 3-2 Cy")
    club.sheet.write_text(older.replace(f"{DAY},Cy,Di,3,0", f"{DAY},Ed,Flo,1,3\n{DAY},Cy,Di,3,2"))
    arpad.recover(club.project)
    club.holds("Ann 3-1 Bo", "Ed 1-3 Flo", "Cy 3-2 Di", "Ann 3-2 Cy")


def test_only_a_sheet_without_ids_asks_about_a_mended_row(club, run):
    club.sheet.write_text(club.add("Ann 3-1 Bo").replace(f"{DAY},Ann,Bo,3,1", "2024-04-04,Ann,Bo,0,3"))
    asked = re.findall(
        r"it may be Ann 0-3 Bo, 2024-04-04, on line 2\) \[--edit (\w+)\]", run("recover", club.project).err
    )
    assert len(asked) == (not club.has_ids)
    club.add("Cy 3-0 Di")  # The question outlasts other edits.
    arpad.recover(club.project)
    club.holds("Ann 0-3 Bo", "Cy 3-0 Di")
    for edit in asked:
        run("recover", club.project, "--edit", edit, "--let-go")
        assert "not missing" in run("recover", club.project, "--edit", edit).err
    assert "MISSING" not in run("rate", club.project).err


def test_a_row_that_was_changed_past_recognition_is_not_put_back_beside_itself(club):
    club.sheet.write_text(club.add("Ann 3-1 Bo", "Cy 3-0 Di").replace("Ann,Bo,3,1", "Ed,Bo,0,3"))
    arpad.recover(club.project)
    club.holds("Ed 0-3 Bo", "Cy 3-0 Di")


def test_a_missing_result_that_is_entered_again_counts_once(club, caplog):
    older = club.add("Ann 3-1 Bo")
    club.add("Cy 3-0 Di")
    club.sheet.write_text(older)
    club.add("Cy 3-0 Di")
    assert "this puts it back" in caplog.text
    arpad.recover(club.project)
    club.holds("Ann 3-1 Bo", "Cy 3-0 Di")


def test_a_missing_result_that_is_typed_again_counts_once(club):
    older = club.add("Ann 3-1 Bo")
    club.add("Cy 3-0 Di")
    club.sheet.write_text(older + f"{DAY},di,cy,0,3\n")
    arpad.recover(club.project)
    assert len(arpad.read(club.project)) == 2


def test_a_merge_is_made_again_although_the_dates_were_respelt(club, editing):
    older = club.add("Ann 3-1 Bo", "Anne 3-0 Cy", "Bo 3-2 Cy")
    with editing(club.project) as client:
        post(client, "rename", name="Anne", to="Ann", sure=True)
        club.add("Ann 1-3 Cy")
        club.sheet.write_text(older.replace(DAY, "05/04/2024"))
        assert "the merging of Anne into Ann" in client.get("/enter").text
        post(client, "recover", put_back=True)
        assert client.get("/api/status").json()["lost"] == []
    club.holds("Ann 3-1 Bo", "Ann 3-0 Cy", "Bo 3-2 Cy", "Ann 1-3 Cy")


@pytest.mark.parametrize("let_go", [False, True])
def test_every_kind_of_edit_is_named_and_made_again_or_let_go(club, editing, run, let_go):
    older = club.add("Ann 3-1 Bo", "Cy 3-0 Di", "Bo 3-2 Cy")
    with editing(club.project) as client:
        post(client, "rename", name="Di", to="Dinah")
        post(client, "correct", sides=[["Ann"], ["Bo"]], score="1-3", **place_of(client, "Ann 3-1 Bo"))
        post(client, "delete", **place_of(client, "Bo 3-2 Cy"))
    club.add("Ed 3-0 Flo")
    club.sheet.write_text(older)
    assert run("rate", club.project).err.partition("MISSING")[2].splitlines()[1:4] == [
        f"  the correction of Ann 3-1 Bo, {DAY} to Ann 1-3 Bo, {DAY}",
        f"  the deletion of Bo 3-2 Cy, {DAY}",
        "  the renaming of Di to Dinah",
    ]
    arpad.recover(club.project, let_go=let_go)
    club.holds(*(["Ann 3-1 Bo", "Cy 3-0 Di", "Bo 3-2 Cy"] if let_go else ["Ann 1-3 Bo", "Cy 3-0 Dinah", "Ed 3-0 Flo"]))
    assert "MISSING" not in run("rate", club.project).err


def test_a_name_that_was_given_up_may_go_to_somebody_else(club, editing):
    club.add("Jon 3-1 Bo")
    with editing(club.project) as client:
        post(client, "rename", name="Jon", to="Jonas")
    club.add("Jon 3-0 Jonas")
    arpad.recover(club.project)
    club.holds("Jonas 3-1 Bo", "Jon 3-0 Jonas")


def test_races_with_one_winner_are_told_apart(club, editing):
    club.add("Ann 3-1 Bo")
    races, places = club.project.with_name("races.csv"), {"places": ["1", "2", "3"], "date": DAY, "sure": True}
    with editing(club.project) as client:
        post(client, "add", sides=[["Ann"], ["Bo"], ["Cy"]], **places)
        header, *first = races.read_text().splitlines()
        post(client, "add", sides=[["Ann"], ["Ed"], ["Flo"]], **places)
        mended = [row.replace("Bo,2", "Bo,3").replace("Cy,3", "Cy,2") for row in reversed(first)]
        races.write_text("\n".join([header, *mended, ""]))
        post(client, "recover", put_back=True)
    finishes = [",".join(row.split(",")[1:4]) for row in races.read_text().splitlines()[1:]]
    assert finishes == ["1,Cy,2", "1,Bo,3", "1,Ann,1", "2,Ann,1", "2,Ed,2", "2,Flo,3"]


@pytest.mark.parametrize("respelt", ["05/04/2024", "04/05/2024", "4/5/24"])
def test_dates_that_a_spreadsheet_has_respelt_are_read_as_they_were_written(club, respelt, editing):
    club.sheet.write_text(club.add("Ann 3-1 Bo", "Cy 3-0 Di").replace(DAY, respelt))
    with editing(club.project) as client:
        assert 'id="entry"' in client.get("/enter").text
        post(client, "add", sides=[["Ann"], ["Cy"]], score="3-2", date="2024-05-04")
    assert list(map(str, arpad.read(club.sheet).table()["date"])) == [DAY, DAY, "2024-05-04"]


def test_dates_that_nothing_settles_are_asked_about_on_the_page(club, editing):
    club.add("Ann 3-1 Bo")
    with editing(club.project) as client:
        club.sheet.write_text(club.sheet.read_text().replace(DAY, "01/02/2024"))
        assert "date_order = &#34;dmy&#34;" in client.get("/enter").text


def test_a_row_that_is_put_back_meets_the_condition_that_it_was_entered_under(write):
    file = write(older := "date,home,away,score,league\n2024-03-13,Ann,Bo,3-1,A\n")
    arpad.add(file, "Bo", "Ann", "3-0", date=DAY, where="league=A")
    file.write_text(older)
    arpad.recover(file)
    assert file.read_text() == f"{older}{DAY},Bo,Ann,3-0,A\n"


@pytest.mark.parametrize("by_hand", ["Ann,Bo,3,1", "Ann,Bo,3,2"])
def test_a_change_by_hand_to_a_corrected_row_is_neither_overwritten_nor_passed_over(club, editing, by_hand):
    older = club.add("Ann 3-1 Bo")
    with editing(club.project) as client:
        post(client, "correct", sides=[["Ann"], ["Bo"]], score="1-3", **place_of(client, "Ann 3-1 Bo"))
        # The old score is known to be meant only where the copy is shown to be newer than the correction.
        copy = club.add("Cy 3-0 Di").replace("Ann,Bo,1,3", by_hand) if by_hand in older else older
        club.sheet.write_text(copy.replace("Ann,Bo,3,1", by_hand))
        club.add("Ed 3-0 Flo")
        assert "Left out 1 " in post(client, "recover", put_back=True)["said"]
    assert by_hand in club.sheet.read_text()


def test_a_lost_rematch_is_not_taken_for_the_typed_row_that_it_repeats(club, editing):
    club.sheet.write_text(older := club.sheet.read_text() + f"{DAY},Ann,Bo,3,1\n")
    club.add("Ann 3-1 Bo")
    with editing(club.project) as client:
        post(client, "rename", name="Bo", to="Bob")
    club.add("Cy 3-0 Di")
    club.sheet.write_text(older)
    arpad.recover(club.project)
    club.holds("Ann 3-1 Bob", "Ann 3-1 Bob", "Cy 3-0 Di")


def test_a_typed_row_that_was_renamed_and_then_corrected_counts_once(club, editing):
    club.sheet.write_text(older := club.sheet.read_text() + f"{DAY},Ann,Anne,3,1\n{DAY},Anne,Bo,3,1\n")
    with editing(club.project) as client:
        post(client, "delete", **place_of(client, "Ann 3-1 Anne"))
        post(client, "add", sides=[["Ann"], ["Cy"]], score="3-0", sure=True)
        post(client, "rename", name="Anne", to="Ann", sure=True)
        post(client, "correct", sides=[["Ann"], ["Cy"]], score="0-3", **place_of(client, "Ann 3-1 Bo"))
    club.sheet.write_text(older)
    arpad.recover(club.project)
    club.holds("Ann 0-3 Cy", "Ann 3-0 Cy")


def test_to_let_one_result_go_settles_no_doubt_about_another(tmp_path, run):
    club = Club(tmp_path / "club", has_ids=False)
    sheet = club.add("Ann 3-1 Bo", "Ann 3-2 Bo")
    club.sheet.write_text(sheet.replace(f"{DAY},Ann,Bo,3,1\n", "").replace("3,2", "2,3"))
    deleted, _ = re.findall(r"--edit (\w+)", run("rate", club.project).err)
    arpad.recover(club.project, let_go=True, edit=deleted)
    arpad.recover(club.project)
    club.holds("Ann 2-3 Bo")


def test_a_renaming_is_made_again_before_the_old_name_s_new_owner_is_put_back(club, editing, run):
    club.sheet.write_text(older := club.add("Ann 3-1 Bo") + f"{DAY},Ann,Cy,3,0\n")
    with editing(club.project) as client:
        post(client, "rename", name="Ann", to="Lee")
        post(client, "rename", name="Bo", to="Ann")
    club.add("Ann 3-2 Di")
    club.sheet.write_text(older.replace("Bo", "BO"))
    arpad.recover(club.project)
    club.holds("Lee 3-1 Ann", "Lee 3-0 Cy", "Ann 3-2 Di")
    assert "MISSING" not in run("rate", club.project).err


def test_a_newcomer_with_a_merged_name_is_not_merged_unasked(club, editing, run):
    club.add("Tom 3-1 Ann", "Thomas 3-1 Bo")
    with editing(club.project) as client:
        post(client, "rename", name="Tom", to="Thomas", sure=True)
    club.sheet.write_text(club.sheet.read_text() + f"{DAY},Tom,Cy,3,2\n")
    assert "may be somebody else" in run("recover", club.project).err
    arpad.recover(club.project, let_go=True)
    assert "MISSING" not in run("rate", club.project).err
    club.holds("Thomas 3-1 Ann", "Thomas 3-1 Bo", "Tom 3-2 Cy")


@pytest.mark.parametrize("score", ["3,1", "3,2"])
def test_a_row_like_a_deleted_one_is_asked_about(tmp_path, editing, run, score):
    club = Club(tmp_path / "club", has_ids=False)
    older = club.add("Cy 3-0 Di", "Ann 3-1 Bo")
    with editing(club.project) as client:
        post(client, "delete", **place_of(client, "Ann 3-1 Bo"))
    club.sheet.write_text(older.replace("3,1", score))
    (edit,) = re.findall(r"the deletion of Ann 3-1 Bo.*line 3.*--edit (\w+)", run("recover", club.project).err)
    assert len(arpad.read(club.project)) == 2
    arpad.recover(club.project, edit=edit)
    club.holds("Cy 3-0 Di")


def test_a_note_outlasts_a_correction_that_is_made_again_and_a_walkover_is_no_loss(write, editing):
    file = write("date,home,away,score,note\n2024-03-13,Ann,Bo,3-1,\n2024-03-13,Cy,Di,3-1,late\n")
    arpad.add(file, "Bo", "Di", "3-0", date=DAY)
    older = file.read_text()
    with editing(file, model="classic") as client:
        correction = {"sides": [["Cy"], ["Di"]], "score": "3-2", "cells": {"note": "late"}}
        post(client, "correct", **correction, **place_of(client, "Cy 3-1 Di"))
    file.write_text(typed := older.replace("late", "Di owes 5").replace("3-0,", "3-0,walkover"))
    arpad.recover(file)
    assert file.read_text() == typed.replace("Di,3-1", "Di,3-2")


def test_undo_finds_its_result_after_a_sort_that_left_the_ids_behind(tmp_path, editing):
    club = Club(tmp_path / "club", has_ids=True)
    club.add("Cy 3-0 Di", "Ed 3-2 Flo")
    with editing(club.project) as client:
        edit = post(client, "add", sides=[["Ann"], ["Bo"]], score="3-1", date=DAY, sure=True)["edit"]
        header, *rows = (line.rpartition(",") for line in club.sheet.read_text().splitlines())
        moved = [f"{result},{id}" for (result, _, _), (_, _, id) in zip(sorted(rows), rows, strict=True)]
        club.sheet.write_text("\n".join(["".join(header), *moved, ""]))
        post(client, "undo", edit=edit)
    club.holds("Cy 3-0 Di", "Ed 3-2 Flo")


def test_a_damaged_journal_is_reported(club, run):
    club.add("Ann 3-1 Bo")
    (journal := club.sheet.with_name(".results.csv.edits")).write_bytes(journal.read_bytes()[:-9])
    assert "is damaged" in run("recover", club.project).err


def test_an_id_shows_that_a_renaming_was_lost_although_the_row_was_mended(tmp_path, editing):
    club = Club(tmp_path / "club", has_ids=True)
    older = club.add("Ann 3-1 Bo")
    with editing(club.project) as client:
        post(client, "rename", name="Bo", to="Robert")
    club.sheet.write_text(older.replace("3,1", "3,2"))
    arpad.recover(club.project)
    club.holds("Ann 3-2 Robert")
