import polars as pl
import pytest
from playwright.sync_api import expect

import arpad

expect.set_options(timeout=30_000)
HOSTILE = [
    "<img src=x onerror=alert(1)>",
    '</script><a href="/x">"&amp;',
    "../a/b?c=%20#d {{7*7}}",
    "<b>$x$</b> %{y}",
]


def names(page, table="Leaderboard"):
    return page.get_by_role("region", name=table).locator("tbody tr:visible td:nth-child(2)")


def test_the_calculators_need_no_file(serve, page):
    with serve() as client:
        page.goto(str(client.base_url))
        page.get_by_label("Rating of A").fill("1900")
        page.get_by_label("A\u2019s result").select_option("loss")
        page.get_by_label("K", exact=True).fill("33")
        # A lead of 400 is ten to one, so the loss costs 33 x 10 / 11.
        expect(page.locator("tbody tr").first).to_have_text("Aloss19000.909133-30.0001870.0constant")
        expect(page.locator(".chart .point")).to_have_count(1)
        page.get_by_role("link", name="Odds and Kelly").click()
        for label, text in {"Odds 1": "evens", "Odds 2": "", "Odds 3": "", "Your chance 1": "55%"}.items():
            page.get_by_label(label).fill(text)
        for label in ("Your chance 2", "Your chance 3"):
            page.get_by_label(label).fill("")
        expect(page.get_by_role("region", name="Stakes").locator("td:last-child")).to_have_text(["10.00%"])
        assert client.get("/api/ratings").status_code == client.get("/quality").status_code == 404


def test_search_sort_open_a_competitor_and_forecast(league, page):
    ratings = arpad.rate(arpad.SAMPLE, "auto")
    page.goto(str(league.base_url))
    expect(names(page)).to_have_text(arpad.rate(arpad.SAMPLE).table()["name"].to_list())
    page.locator("#model summary").click()
    page.get_by_role("link", name="auto", exact=True).click()
    expect(names(page)).to_have_text(ratings.table()["name"].to_list())
    page.get_by_role("link", name="Name", exact=True).click()
    expect(names(page)).to_have_text(sorted(ratings.table()["name"]))
    page.get_by_role("searchbox").fill("MOOR")
    expect(names(page)).to_have_text(["Brindlemoor"])
    page.keyboard.press("Tab")
    page.get_by_role("link", name="Brindlemoor").press("Enter")
    expect(page.locator("h1")).to_have_text("Brindlemoor")
    expect(page.locator("tbody tr").first).to_contain_text(f"{ratings.history('Brindlemoor')['change'][-1]:+.2f}")
    expect(page.locator(".chart .scatter")).to_have_count(2)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 7")

    page.get_by_role("link", name="Head to head").click()
    page.get_by_label("Home").fill("lark")
    expect(page.locator("datalist option")).to_have_text(["Larkspire"])
    page.get_by_label("Home").fill("larkspire")
    page.get_by_label("Neutral ground").check()
    page.get_by_role("button", name="Forecast").click()
    chance = ratings.predict("Larkspire", ratings.table()["name"][1], neutral=True).p_home
    expect(page.locator("#forecast .facts > div").first).to_have_text(f"Larkspire wins{chance:.1%}")


@pytest.mark.parametrize(
    ("path", "charts", "tables"), [("/fixtures", 0, 14), ("/quality", 2, 2), ("/simulation", 1, 1)]
)
def test_the_other_pages_fit_a_phone(league, page, path, charts, tables):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{league.base_url}{path}")
    expect(page.locator("table")).to_have_count(tables)
    expect(page.locator(".js-plotly-plot")).to_have_count(charts)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_bankroll_is_remembered_and_the_ledger_follows_the_results(serve, page, write):
    bet = "date,home,away,outcome,odds,stake\n2024-03-02,Ann,<b>Bo,home,2.5,10\n"
    games = "date,home,away,result,odds_home,odds_away\n2024-03-01,Ann,<b>Bo,1,,\n2024-03-02,Ann,<b>Bo,{},1.9,1.9\n"
    with serve(write(games.format("")), "--model", "classic", "--ledger", ledger := write(bet, "bets.csv")) as client:
        page.goto(f"{client.base_url}/fixtures")
        expect(page.locator("#prices article")).to_contain_text("No bet: it is in the ledger already.")
        page.get_by_label("Bankroll").fill("250")
        page.get_by_role("link", name="Ledger").click()
        page.get_by_role("link", name="Fixtures").click()
        expect(page.locator("#answer")).to_contain_text("of 250.00, of which 10.00")
        page.get_by_role("link", name="Ledger").click()
        write(games.format(1))
        expect(page.locator(".facts > div").first).to_have_text("Profit+15.00")
        expect(page.locator(".js-plotly-plot")).to_have_count(1)
    assert ledger.read_text() == bet


def test_an_open_page_follows_the_file_and_outlives_a_bad_edit(serve, page, write):
    text = "home,away,result\nAnn,Bo,1\n"
    with serve(write(text), "--model", "classic") as client:
        page.goto(str(client.base_url))
        expect(names(page)).to_have_text(["Ann", "Bo"])
        write(text + "Cy,Ann,1\n")
        expect(names(page)).to_have_text(["Cy", "Ann", "Bo"])
        write(text + "Cy,Ann,maybe\n")
        expect(page.locator("#state")).to_contain_text("line 3")
        expect(names(page)).to_have_text(["Cy", "Ann", "Bo"])
        write(text)
        expect(page.locator("#state")).to_be_empty()
        expect(names(page)).to_have_text(["Ann", "Bo"])
        page.close()


def test_the_report_opens_from_disk(run, page, tmp_path):
    assert run("report", arpad.SAMPLE, "--output", "out.html").status == 0
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect(page.locator("section")).to_have_count(5)
    for model in ("classic", "auto"):
        expect(page.locator("#histories p:visible").first).to_contain_text(f"Model: {model}.")
        expect(names(page)).to_have_text(arpad.rate(arpad.SAMPLE, model).table()["name"].to_list())
        expect(page.locator("#histories .js-plotly-plot:visible")).to_have_count(1)
        page.get_by_label("Model").select_option(label="auto")
    page.get_by_role("searchbox").fill("bay")
    expect(names(page)).to_have_text(["Kestrel Bay"])
    assert str(arpad.SAMPLE.parent) not in page.content()


def test_hostile_names_stay_text(serve, page, tmp_path):
    games = pl.DataFrame({"home": HOSTILE, "away": HOSTILE[1:] + HOSTILE[:1], "result": [1, 1, 1, 0]})
    games.write_csv(file := tmp_path / "games.csv")
    arpad.report(file, tmp_path / "out.html", "classic", title=HOSTILE[0])
    with serve(file, "--model", "classic") as client:
        for address in ((tmp_path / "out.html").as_uri(), str(client.base_url)):
            page.goto(address)
            expect(page.locator(".legendtext").first).to_be_visible()
            assert sorted(names(page).all_text_contents()) == sorted(HOSTILE)
            assert set(HOSTILE) <= set(page.locator(".legendtext").all_text_contents())
            expect(page.locator("main img, main b, .chart a")).to_have_count(0)
        for name in HOSTILE:
            page.goto(str(client.base_url))
            page.get_by_role("link", name=name).click()
            expect(page.locator("h1")).to_have_text(name)
        page.goto(f"{client.base_url}/simulation?round_robin=on")
        expect(page.locator(".ytick")).to_have_count(4)
        assert sorted(page.locator(".ytick").all_text_contents()) == sorted(HOSTILE)
        page.goto(f"{client.base_url}/head-to-head")
        assert page.get_by_label("Home").input_value() in HOSTILE
        page.close()
