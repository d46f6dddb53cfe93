"""What people type for a result, and what they do to one another's forms."""

import pytest

import arpad

DAY = "2024-04-05"
RACE = {"sides": [["Ann"], ["Bo"], ["Cy"]], "places": ["1", "2", "3"], "date": DAY}


@pytest.fixture
def project(tmp_path):
    project = arpad.init(tmp_path / "club")
    for home, away in (("Ann", "Bo"), ("Cy", "Di")):
        arpad.add(project, home, away, "3-1", date=DAY)
    return project


@pytest.fixture
def client(project, editing):
    with editing(project) as client:
        yield client


def said(client):
    return [row["said"] for row in client.get("/api/results").json()["rows"]]


@pytest.mark.parametrize(
    ("typed", "cells"),
    [("1/2-1/2", "0.5,0.5"), ("\u00bd-\u00bd", "0.5,0.5"), ("1\u00bd-2\u00bd", "1.5,2.5"), ("6/4 3/6 7/5", "2,1")],
)
def test_halves_and_slashes_are_scores(project, typed, cells):
    arpad.add(project, "Ann", "Cy", typed, date=DAY)
    assert project.with_name("results.csv").read_text().splitlines()[-1].startswith(f"{DAY},Ann,Cy,{cells},")


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("3-6 2-1 ret", "Who won?"),
        ("6-3 2-1 retired", "Who won?"),
        ("L 3-1", "is a win for the first side"),
        ("win 3-6 2-1 ret", "no column for the winner"),
    ],
)
def test_a_score_that_does_not_show_the_winner_is_not_saved(project, run, typed, why):
    assert why in run("add", project, "Cy", "Ann", typed).err
    assert len(arpad.read(project)) == 2


@pytest.mark.parametrize(
    ("sheet", "row"),
    [
        ("winner,loser,score\nAnn,Bo,6-4 6-4\n", "Ann,Cy,3-6 1-2 ret"),
        ("p1,p2,score,winner\nAnn,Bo,6-4 6-4,Ann\nBo,Cy,1-6 1-6,Cy\n", "Cy,Ann,6-3 2-1 ret,Ann"),
    ],
)
def test_the_leader_may_be_the_one_who_retired(write, sheet, row):
    arpad.add(file := write(sheet), "Cy", "Ann", "loss 6-3 2-1 ret")
    assert file.read_text() == f"{sheet}{row}\n"


@pytest.mark.parametrize(
    ("entry", "doubt"),
    [
        (RACE | {"places": ["87", "64", "52"]}, "87, 64, 52 are not places among 3 entrants. As they stand, Cy wins"),
        ({"sides": [["Ann"], ["Bo", "Cy"]], "score": "3-1"}, "Ann is a side of 1, against a side of 2"),
        ({"sides": [["Bo"], ["Ann"]], "score": "1-3", "date": DAY}, "there already"),
    ],
)
def test_a_likely_slip_needs_a_second_tap(client, project, entry, doubt):
    reply = client.post("/api/add", json=entry)
    assert (reply.status_code, reply.json().get("confirm"), doubt in reply.text) == (409, True, True)
    assert (len(said(client)), project.with_name("races.csv").exists()) == (2, False)
    assert client.post("/api/add", json=entry | {"sure": True}).is_success


def test_two_phones_that_save_one_race_are_asked(client):
    assert [client.post("/api/add", json=RACE).status_code for _ in range(2)] == [200, 409]
    assert client.post("/api/add", json=RACE | {"places": ["1", "3", "2"]}).is_success


@pytest.mark.parametrize(
    ("first", "second", "saved"),
    [
        ("Bo & Cy", "ann and Di", "Bo + Cy 3-1 Ann + Di"),
        ("Ed & Flo", "Gus/Hal", "Ed + Flo 3-1 Gus + Hal"),
        ("Brighton & Hove", "Ann", "Brighton & Hove 3-1 Ann"),
    ],
)
def test_a_pair_may_be_typed_in_one_box(client, first, second, saved):
    client.post("/api/add", json={"sides": [[first], [second]], "score": "3-1", "sure": True})
    assert said(client)[0] == saved


def test_a_correction_outlasts_another_entry_but_not_a_change_to_its_own_row(client):
    listing = client.get("/api/results").json()
    correction = {"line": 3, "version": listing["version"], "sides": [["Cy"], ["Di"]], "score": "1-3"}
    client.post("/api/add", json={"sides": [["Bo"], ["Di"]], "score": "3-0", "date": "2024-04-04"})
    assert [client.post("/api/correct", json=correction).status_code for _ in range(2)] == [200, 409]
    assert said(client) == ["Cy 1-3 Di", "Ann 3-1 Bo", "Bo 3-0 Di"]


def test_two_people_who_delete_one_repeat_leave_the_other(client):
    client.post("/api/add", json={"sides": [["Cy"], ["Di"]], "score": "3-1", "date": DAY, "sure": True})
    deletion = {"line": 3, "version": client.get("/api/results").json()["version"]}
    assert [client.post("/api/delete", json=deletion).status_code for _ in range(2)] == [200, 409]


@pytest.mark.parametrize(
    ("name", "where"), [("Bo", "results.csv, line 2) and 1 more time"), ("Cy", "races.csv, line 2)")]
)
def test_two_who_have_met_cannot_be_merged(client, name, where):
    client.post("/api/add", json=RACE)
    reply = client.post("/api/rename", json={"name": name, "to": "Ann", "sure": True})
    assert f"{name} and Ann have met on {DAY} ({where}" in reply.json()["detail"]


def test_the_new_ratings_are_those_of_the_leaderboard(client):
    client.post("/api/add", json=RACE)  # It is rated after the day's matches, the next one included.
    changes = client.post("/api/add", json={"sides": [["Cy"], ["Ann"]], "score": "3-0", "date": DAY}).json()["changes"]
    listed = {row["name"]: row["rating"] for row in client.get("/api/ratings").json()["rows"]}
    assert {row["name"]: row["new_rating"] for row in changes} == {name: listed[name] for name in ("Cy", "Ann")}
    assert [row["change"] for row in changes] == [10, -10]  # Both stood at 1510, and K is 20.


def test_a_player_who_is_still_unrated_has_no_new_rating(write):
    file = write("date,white,black,result\n2024-04-01,Ann,Bo,1-0\n")
    assert arpad.add(file, "Ann", "Bo", "draw", date=DAY, model="fide")["new_rating"].to_list() == [None, None]


def test_times_in_place_of_places_are_named(client):
    reply = client.post("/api/add", json=RACE | {"places": ["1:02.3", "1:05", "59.8"], "sure": True})
    assert reply.json()["detail"] == "This race goes by places, with 1 for the winner, and '1:02.3' is not a place."


def test_a_forecast_for_a_pair_says_how_to_write_one(project):
    with pytest.raises(arpad.UnknownNameError, match=r"Did you mean 'Ann \+ Bo'"):
        arpad.rate(project).predict("Ann & Bo", "Cy + Di")
