"""Editing, over HTTP and in a browser."""

import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from starlette.requests import HTTPConnection

import arpad
from arpad.web.guard import WriteGuard
from benchmarks.club import entered_through_a_crash

expect.set_options(timeout=30_000)
RESULT = {"sides": [["Ann"], ["Bo"]], "score": "3-1", "sure": True}


def rows(project):
    """Without their dates and ids."""
    lines = project.with_name("results.csv").read_text().splitlines()[1:]
    return [line.partition(",")[2].rpartition(",")[0] for line in lines]


def test_a_club_night_on_a_phone(editing, browser, tmp_path):
    project, hostile = arpad.init(tmp_path / "Aces"), "=<img src=x onerror=alert(1)>"
    page, faults = browser.new_context(viewport={"width": 390, "height": 800}).new_page(), []
    for event in ("pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    outcome = page.get_by_role("status")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click(delay=500 * name.startswith(("Yes", "Undo", "Show")))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    def score(*points):
        for box, value in zip(page.get_by_placeholder("Score").all(), points, strict=True):
            box.fill(str(value))

    with editing(project) as client:
        (board := browser.new_page()).goto(str(client.base_url))
        page.goto(str(client.base_url))
        page.get_by_role("link", name="Enter the first result").click()
        page.get_by_label("Player 1", exact=True).fill("Zoë")
        page.get_by_label("Player 2", exact=True).fill(hostile)
        score(3, 1)
        page.get_by_role("button", name="Save").dblclick()
        expect(page.locator("#entry [role=alert]")).to_contain_text("Zoë is a new player")
        press("Yes, save")
        expect(outcome.locator("tr")).to_have_text(["Zoë+10.01510", f"{hostile}\u221210.01490"])
        expect(board.get_by_role("link", name="Zoë")).to_be_visible()

        press(hostile)
        page.get_by_label("Player 2", exact=True).fill("zoe")
        press("Zoë")
        score(3, 0)
        page.get_by_role("button", name="Save").dblclick()
        expect(page.locator("#latest li")).to_have_count(2)
        press(f"Correct {hostile} 3-0 Zoë")
        score(3, 2)
        press("Save")
        expect(outcome).to_contain_text("Corrected")
        assert rows(project) == [f"Zoë,'{hostile},3,1", f"'{hostile},Zoë,3,2"]
        press(f"Delete Zoë 3-1 {hostile}")
        expect(page.locator("#latest li")).to_have_count(1)
        press("Undo")
        expect(page.locator("#latest li")).to_have_count(2)

        page.get_by_role("link", name="Players").click()
        press(f"Rename {hostile}")
        page.get_by_label("New name").fill("Bo")
        press("Rename")
        expect(board.get_by_role("link", name="Bo", exact=True)).to_be_visible()
        press("Hide Bo")
        expect(board.get_by_role("link", name="Bo", exact=True)).to_be_hidden()
        board.close()
        press("Show Bo")

        page.get_by_role("link", name="Teams").click()
        page.get_by_label("one to a line").fill("Cy\nDi")
        press("Bo")
        press("Zoë")
        press("Pick")
        page.get_by_role("link", name="Enter", exact=True).first.click()
        score(6, 4)
        press("Save")
        press("Yes, save")
        expect(outcome.locator("tr")).to_have_count(4)
        assert rows(project)[2:] == ["Bo + Zoë,Cy + Di,6,4"]

        page.get_by_label("Race").check()
        for name in ("Di", "Bo", "Cy"):
            press(name)
        press("Save")
        expect(outcome).to_contain_text("Di (1), Bo (2), Cy (3)")
        expect(outcome.locator("tr")).to_have_count(3)
        page.context.close()
    assert faults == []


def test_only_our_own_pages_write_and_from_elsewhere_only_with_the_secret(editing, tmp_path):
    project = arpad.init(tmp_path / "club")
    with editing(project, allow_host="club.test") as client:
        port = client.base_url.port
        for headers, status in [
            ({"origin": "http://other.test"}, 403),
            ({"origin": "null"}, 403),
            ({"origin": f"http://127.0.0.1:{port + 1}"}, 403),
            ({"sec-fetch-site": "same-site"}, 403),
            ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403),
            ({"content-type": "text/plain"}, 415),
            ({"host": f"rebound.test:{port}", "origin": f"http://rebound.test:{port}"}, 400),
            ({"host": "club.test"}, 403),
            ({"x-forwarded-for": "192.0.2.1"}, 403),
            ({"host": "club.test", "authorization": "Bearer wrong"}, 403),
        ]:
            assert client.post("/api/add", json=RESULT, headers=headers).status_code == status, headers
        assert client.post("/api/add", json=RESULT | {"score": "1" * 200_000}).status_code == 413
        assert "access-control-allow-origin" not in client.options("/api/add").headers
        assert rows(project) == []

        client.headers["x-forwarded-for"] = "192.0.2.1"
        assert "secret link" in client.get("/unlock?key=wrong", follow_redirects=True).text
        page = client.get(f"/unlock?key={client.secret}", follow_redirects=True).text
        assert ("secret link" in page, client.secret in page) == (False, False)
        assert client.post("/api/add", json=RESULT).json()["changes"][0]["change"] == 10


def test_doubles_without_partners_are_asked_about(editing, browser, tmp_path):
    arpad.add(project := arpad.init(tmp_path / "club"), "Ann", "Bo", "3-1")
    with editing(project) as client, browser.new_context() as context:
        (page := context.new_page()).goto(f"{client.base_url}/enter")
        page.get_by_label("Doubles").check()
        for label, text in {"Side 1": "Ann", "Side 2": "Bo", "Side 1, score": "2", "Side 2, score": "3"}.items():
            page.get_by_label(label, exact=True).fill(text)
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#entry [role=alert]")).to_contain_text("Neither side has a partner")
        assert rows(project) == ["Ann,Bo,3,1"]
        page.get_by_role("button", name="Yes, save").click(delay=500)
        expect(page.get_by_role("status")).to_contain_text("Saved")
        assert rows(project) == ["Ann,Bo,3,1", "Ann,Bo,2,3"]

        for name in ("Cy", "Di"):
            arpad.add(project, name, "Ann", "1-0")
        typed_as_pairs = {"sides": [["Ann & Bo"], ["Cy & Di"]], "score": "3-1", "doubles": True}
        assert client.post("/api/add", json=typed_as_pairs).status_code == 200


def test_a_phone_cannot_claim_to_be_this_machine():
    def may_write(address):
        scope = {"type": "http", "path": "/", "headers": [(b"host", b"localhost")], "server": ("", 80)}
        return WriteGuard(None, "secret").may_write(HTTPConnection(scope | {"client": (address, 1)}))

    assert list(map(may_write, ["127.0.0.1", "::1", "192.0.2.1"])) == [True, True, False]


def test_without_edit_nothing_writes_and_every_page_bears_no_results_or_one(editing, tmp_path, run):
    project = arpad.init(tmp_path / "club")
    pages = ["/", "/crosstable", "/head-to-head", "/fixtures", "/simulation", "/quality", "/teams", "/api/ratings"]
    with editing(project, edit=False) as client:
        assert (client.post("/api/add", json=RESULT).status_code, client.get("/enter").status_code) == (404, 404)
        assert {client.get(path).status_code for path in pages} == {200}
        assert "No results yet" in client.get("/").text
    arpad.add(project, "Ann", "Bo", "3-1")
    with editing(project, edit=False) as client:
        assert {client.get(path).status_code for path in pages} == {200}
        assert "\u201cWho is here\u201d takes 2 to 60 names" in client.get("/teams?players=Ann,Bo").text
    assert "only CSV" in run("serve", "--edit", "--port", 0, _as_json(project)).err


def _as_json(project):
    arpad.read(project).table().write_json(path := project.with_name("games.json"))
    return path


def test_no_acknowledged_result_is_lost_or_doubled_by_a_crash(tmp_path):
    acknowledged, written = entered_through_a_crash(tmp_path, clients=20, results=24)
    assert (len(acknowledged), written) == (24 + 4, acknowledged)


def test_no_write_causes_a_server_error_or_spoils_the_sheet(editing, write, tmp_path):
    file = write("date,home,away,score,note\n2024-01-13,Ann,Bo,3-1,\n2024-01-14,Bo,Cy,3-2,x\n")
    project = write('results = "games.csv"\nmodel = "classic"', "club.toml")
    text = st.text(max_size=6) | st.sampled_from(["=1", '"', "a,b", " + ", "'@x", "A & B", "home", "1-0", "\0", "-"])
    name, score = (
        st.sampled_from(["Ann", "Bo", "Cy"]) | text.map("{}x".format),
        st.sampled_from(["3-1", "6-4 7-5", "-1-0"]),
    )
    sides = st.lists(st.lists(name, min_size=1, max_size=2), min_size=2, max_size=2, unique_by=min)
    result = {"sides": sides, "score": score, "cells": st.fixed_dictionaries({"note": text}), "sure": st.just(True)}
    row, renaming = {"line": st.integers(2, 4), "version": st.none()}, {"name": name, "to": name, "sure": st.just(True)}
    bodies = {"add": result, "correct": result | row, "delete": row, "rename": renaming}
    statuses = []
    with editing(project) as client:

        @settings(max_examples=40)
        @given(st.one_of(st.tuples(st.just(path), st.fixed_dictionaries(body)) for path, body in bodies.items()))
        def check(request):
            path, body, before = *request, file.read_bytes()
            body |= {"version": client.get("/api/results").json()["version"]} if "version" in body else {}
            statuses.append((reply := client.post(f"/api/{path}", json=body)).status_code)
            if reply.is_success:
                client.post("/api/undo", json={"edit": reply.json()["edit"]})
            assert (reply.status_code < 500, file.read_bytes()) == (True, before)

        check()
        assert statuses.count(200) > 8
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/api/openapi.json"]
        options = ["--checks=not_a_server_error,response_schema_conformance", "--seed=1", "--max-examples=8"]
        options += ["--phases=fuzzing", "--include-method=POST"]
        done = subprocess.run([*command, *options], capture_output=True, text=True, cwd=tmp_path)
        assert (done.returncode, "Tested: 7" in done.stdout) == (0, True), done.stdout + done.stderr


def test_every_page_says_that_a_result_was_saved_over(editing, tmp_path, caplog):
    project = arpad.init(tmp_path / "Aces")
    arpad.add(project, "Cy", "Di", "3-0")
    older = (sheet := project.with_name("results.csv")).read_text()
    arpad.add(project, "Ann", "Bo", "3-1")
    sheet.write_text(older)
    for edit, advice in {False: "arpad recover", True: "Put it back"}.items():
        with editing(project, edit=edit) as client:
            for page in (client.get(path).text for path in ("/", "/crosstable", "/calculator")):
                assert ("saved the sheet without Ann 3-1 Bo" in page, advice in page) == (True, True)
            assert len(client.get("/api/status").json()["lost"]) == 1
            if edit:
                client.post("/api/recover", json={"put_back": False})
                assert "saved the sheet without" not in client.get("/").text
    assert "MISSING" in caplog.text


def test_a_deeply_nested_request_is_refused(editing, tmp_path):
    with editing(project := arpad.init(tmp_path / "club")) as client:
        body = '{"sides": ' + "[" * 900 + "]" * 900 + "}"
        reply = client.post("/api/add", content=body, headers={"content-type": "application/json"})
        assert (reply.status_code, "limit of 64 levels" in reply.text, rows(project)) == (422, True, [])
        assert client.post("/api/add", json=RESULT).status_code == 200
