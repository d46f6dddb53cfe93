"""A server with no file offers to open one."""

import base64

from playwright.sync_api import expect

import arpad

expect.set_options(timeout=30_000)
GAMES = "one,<b>two</b>,goals,played\nAda,Bix,3-1,2024-03-02\nBix,Cor,0-2,2024-03-09\nCor,Ada,1-1,2024-03-16\n"


def test_from_an_empty_start_to_a_leaderboard_and_a_saved_project(serve, page, write, tmp_path):
    path = write(GAMES, "games.csv")
    with serve() as client:
        page.goto(str(client.base_url))
        page.get_by_label("A file").set_input_files(path)
        expect(page.locator("#reading")).to_contain_text("2024-03-02: Ada beat Bix 3-1.")
        expect(page.get_by_label("Role of <b>two</b>").locator("option:checked")).to_have_text("Second side")
        page.get_by_label("The first side is at home").select_option("Yes")
        expect(page.locator("#reading")).to_contain_text("Ada beat Bix 3-1, at home.")
        page.get_by_label("Role of played").select_option("Not used")
        expect(page.locator("#reading")).to_contain_text("with no dates")
        assert list(tmp_path.iterdir()) == [path]
        page.get_by_role("button", name="Yes, show the leaderboard").click()
        expect(page.get_by_role("region", name="Leaderboard").locator("tbody tr")).to_have_count(3, timeout=120_000)
        page.get_by_role("link", name="Open a file").click()
        with page.expect_download() as saving:
            page.get_by_role("link", name="Save the project file").click()
        saving.value.save_as(tmp_path / "project.toml")
    assert arpad.read(tmp_path / "project.toml").in_words()[0] == "Ada beat Bix 3-1, at home."


def test_pasted_rows_that_could_mean_two_things_offer_both(serve, page):
    with serve() as client:
        page.goto(str(client.base_url))
        page.get_by_label("Or rows from a spreadsheet").fill("date\twinner\tloser\n03/04/2024\tAda\tBix\n")
        page.get_by_role("button", name="Read the rows").click()
        expect(page.locator("#reading")).to_contain_text("2024-04-03: Ada beat Bix.")
        page.get_by_role("link", name="Choose this if the month comes first").click()
        expect(page.locator("#reading p").first).to_have_text("2024-03-04: Ada beat Bix.")


def test_only_this_machine_may_open_a_file_and_only_a_small_one(serve, league):
    upload = {"name": "games.csv", "data": base64.b64encode(GAMES.encode()).decode()}
    with serve() as client:
        assert client.post("/api/open", json=upload).status_code == 200
        elsewhere = {"x-forwarded-for": "another machine"}
        assert client.post("/api/open", json=upload, headers=elsewhere).status_code == 403
        assert client.post("/api/open/rate", json={}, headers=elsewhere).status_code == 403
        assert [client.get(path, headers=elsewhere).status_code for path in ("/open", "/open/project")] == [403, 403]
        assert client.get("/", headers=elsewhere).headers["location"] == "/calculator"
        assert client.post("/api/open", json=upload | {"data": "A" * 27_000_000}).status_code == 413
        assert "aliases" not in client.get("/open/project", params={"chosen": '{"aliases": "names.csv"}'}).text
    assert league.get("/open").status_code == 404
