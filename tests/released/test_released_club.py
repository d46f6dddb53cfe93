"""A club that arpad 0.2.0 wrote, with its journal at format 1. Never write it anew."""

import shutil
from pathlib import Path

import pytest

import arpad
from arpad.club import store

RATINGS = {"Bo": 1514.434004735395, "Ann": 1511.585117799887, "Dinah": 1499.7450848616138, "Cy": 1474.2357926031043}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "QUIET", 0)
    return shutil.copytree(Path(__file__).with_name("club"), tmp_path / "club") / "club.toml"


def ratings_of(project):
    return dict(arpad.rate(project).table()["name", "rating"].rows())


def test_it_opens_whole_and_goes_on_without_an_id_column(project, run):
    sheet = project.with_name("results.csv")
    assert (ratings_of(project), "MISSING" in run("rate", project).err) == (pytest.approx(RATINGS), False)
    before = sheet.read_text()
    arpad.add(project, "Dinah", "Cy", "1-0", date="2024-04-05", id="last")  # A retry.
    arpad.add(project, "Ann", "Cy", "2-0", date="2024-04-06")
    assert (sheet.read_text(), "MISSING" in run("rate", project).err) == (before + "2024-04-06,Ann,Cy,2,0\n", False)


def test_what_it_entered_is_put_back_after_an_older_copy(project):
    older = "date,player 1,player 2,score 1,score 2\n05/04/2024,Ann,Bo,3,1\n05/04/2024,Cy,Bo,2,2\n"
    project.with_name("results.csv").write_text(older)
    project.with_name("races.csv").write_text("date,race,name,place\n")
    arpad.recover(project)
    assert ratings_of(project) == pytest.approx(RATINGS)


def test_its_last_edit_can_be_undone(project, editing):
    before = (sheet := project.with_name("results.csv")).read_text()
    with editing(project) as client:
        assert client.post("/api/undo", json={"edit": "last"}).is_success
        assert client.get("/api/status").json()["lost"] == []
    assert sheet.read_text() == before.removesuffix("2024-04-05,Dinah,Cy,1,0\n")
