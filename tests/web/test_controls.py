"""Each control does what it says, and each page says what it shows."""

import datetime as dt
import html
import itertools
import re
import time

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from pytest import approx

import arpad

expect.set_options(timeout=30_000)
PHONE = {"width": 390, "height": 700}
MARKED = "\u202aDi\u202c"
"""A name as it comes when pasted from a phone's contacts."""
TENNIS = f"""date,surface,winner,loser,score
2024-03-01,Hard,Novak Djokovic,Bo,6-1 6-2
2024-03-02,Hard,Novak Djokovic,Cy,6-3 6-4
2024-03-03,Hard,Novak Djokovic,{MARKED},6-3 6-4
2024-03-04,Clay,Bo,Cy,6-4 7-5
2024-03-05,Grass,Cy,Novak Djokovic,3-6 2-1 RET
2024-03-05,Grass,Bo,{MARKED},6-0 6-0
2024-03-05,Grass,Bo,{MARKED},6-0 6-0
"""
MATCHES = """date,home,away,result
2024-03-01,Ann,Bo,1
2024-03-02,Bo,Cy,0.5
2024-03-03,Bo,Ann,0
2024-03-04,Ann + Cy,Bo + Di,0
2024-03-09,Ann,Cy,
"""
RACE = "date,event,name,place\n2024-03-05,Fun,Cy,1\n2024-03-05,Fun,Bo,2\n2024-03-05,Fun,Ann,3\n"


def source(client, path, **query):
    """The page, once its slow parts are ready."""
    while "data-working" in (text := client.get(path, params=query).text):
        time.sleep(0.1)
    return text


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def rows(markup, label):
    """The cells of each table with this label."""
    bodies = re.findall(rf'(?s)role="region" aria-label="{label}">.*?<tbody>(.*?)</tbody>', markup)
    return [list(map(words, re.findall(r"(?s)<td.*?</td>", row))) for row in "".join(bodies).split("<tr>")[1:]]


def menu(markup, label):
    return re.findall(r">([^<]+)</a>", re.search(rf'(?s)aria-label="{label}".*?</nav>', markup)[0])


@pytest.fixture(scope="module")
def tennis(serve, tmp_path_factory):
    (file := tmp_path_factory.mktemp("tennis") / "games.csv").write_text(TENNIS)
    with serve(file, "--by", "surface", "--model", "classic") as client:
        yield client


@pytest.fixture(scope="module")
def mixed_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "games.csv").write_text(MATCHES)
    (folder / "races.csv").write_text(RACE)
    return [folder / "games.csv", folder / "races.csv"]


@pytest.fixture(scope="module")
def mixed(serve, mixed_files):
    with serve(*mixed_files, "--model", "classic") as client:
        yield client


def test_a_group_has_its_own_list_and_its_own_competitors_pages(tennis, page):
    page.goto(str(tennis.base_url))
    page.get_by_label("Group").select_option(label="Clay")
    # One match between equals moves each by half of K, which is 20.
    expect(page.locator("tbody td:nth-child(-n+3)")).to_have_text(["1", "Bo", "1510?", "2", "Cy", "1490?"])
    page.get_by_role("link", name="Bo", exact=True).click()
    expect(page.locator(".question")).to_contain_text("Only the matches of Clay.")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Show all matches").click()
    expect(page.locator("tbody tr")).to_have_count(4)
    assert tennis.get("/api/history?name=Bo&group=Clay").json()["total"] == 1
    assert tennis.get("/?group=Carpet").status_code == 404


@pytest.mark.parametrize(
    ("server", "path", "typed", "button"),
    [
        ("mixed", "/teams", {"players": "Ann\nBo\nCy\nDi"}, "Pick"),
        ("mixed", "/race", {"entrants": "Ann\nBo\nCy"}, "Forecast"),
        ("tennis", "/head-to-head", {"home": MARKED, "away": "Bo"}, "Forecast"),
        ("tennis", "/simulation?bracket=Bo%0ACy", {"bracket": f"Bo\n{MARKED}"}, "Simulate the bracket"),
    ],
    ids=["teams", "race", "head to head", "bracket"],
)
def test_a_form_that_is_submitted_twice_keeps_its_names(request, page, server, path, typed, button):
    page.goto(f"{request.getfixturevalue(server).base_url}{path}")
    for name, text in typed.items():
        page.locator(f"[name={name}]").fill(text)
    for _ in range(2):
        with page.expect_navigation():
            page.get_by_role("button", name=button, exact=True).click()
        assert {name: page.locator(f"[name={name}]").input_value() for name in typed} == typed


def test_a_race_leaves_the_pages_about_matches_working(mixed, mixed_files, write):
    offered = menu(source(mixed, "/"), "Pages")
    assert {"Crosstable", "Head to head", "Race", "Simulation", "Teams"} <= set(offered)
    standings = source(mixed, "/crosstable")
    assert [row[1:3] for row in rows(standings, "Crosstable")] == [["Ann", "2"], ["Bo", "0.5"], ["Cy", "0.5"]]
    assert "leaves out 2 other results" in standings
    assert "Ann has won 2, drawn 0 and lost 1." in words(source(mixed, "/head-to-head", home="Ann", away="Bo"))
    assert mixed.get("/api/meetings?home=Bo&away=Cy").json()["total"] == 2
    history = rows(source(mixed, "/competitor", name="Ann"), "Matches")
    assert [row[1:5] for row in history[::3]] == [["Fun", "", "", "3 of 3"], ["", "Bo", "1-0", "1 of 2"]]
    assert "Surprise" in source(mixed, "/competitor", name="Di")
    table = mixed.get("/api/simulate").json()
    assert {row["name"]: row["played"] for row in table} == {"Ann": 2, "Bo": 3, "Cy": 1}
    final = mixed.get("/api/simulate", params={"bracket": "Ann\nDi", "fixed": True}).json()
    chance = mixed.get("/api/predict?home=Ann&away=Di&neutral=true").json()["expected"]
    assert {row["name"]: row["champion"] for row in final}["Ann"] == approx(chance, abs=0.02)
    ledger = write("date,home,away,outcome,odds,stake\n2024-03-01,Ann,Bo,home,2.5,10\n", "bets.csv")
    assert arpad.settle(ledger, mixed_files).table()["profit"].to_list() == [15]


def test_only_what_can_be_answered_is_offered(mixed, tennis, league, serve, write):
    models = menu(source(mixed, "/"), "Models")
    assert ("auto" in models, "bradley-terry" in models, "fide" in models) == (True, False, False)
    assert "against=round" not in source(tennis, "/crosstable")
    with serve(write("round,white,black,result\n1,A,B,1-0\n2,B,C,1-0\n"), "--model", "classic") as swiss:
        assert "against=round" in source(swiss, "/crosstable")
    rules = re.search(r'(?s)<select name="rules">.*?</select>', source(league, "/simulation"))[0]
    assert ("la-liga" in rules, "world-cup" in rules) == (True, False)


def test_the_calculator_switches_off_what_its_model_would_refuse(league, page):
    page.goto(f"{league.base_url}/calculator?a=1500&b=1500&model=nfl&margin=7&home=on&result=win")
    page.get_by_label("Model").select_option("classic")
    expect(page.locator("tbody tr").first).to_contain_text("+10.000")
    expect(page.get_by_label("Winning margin")).to_be_disabled()
    page.get_by_label("Home advantage").fill("400")
    expect(page.locator("tbody tr").first).to_contain_text("0.9091")  # A lead of 400 is ten to one.


def test_a_kelly_stake_keeps_the_number_of_its_box(league):
    asked = {"odds": ["-110", "-110", ""], "probability": ["", "55%", ""]}
    # At -110 a win pays 10/11, so Kelly stakes 0.55 - 0.45 x 11/10.
    assert [(row[0], row[-1]) for row in rows(source(league, "/kelly", **asked), "Stakes")] == [("2", "5.50%")]
    assert [row["outcome"] for row in league.get("/api/kelly", params=asked).json()["stakes"]] == [2]
    assert [row[0] for row in rows(source(league, "/kelly", odds=["1.9", "", "1.9"]), "Prices")] == ["1", "3"]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"odds": "150"}, "Odds of 150 could be decimal or American. Write +150."),
        ({"odds": [2, 2], "probability": [0.6, 0.6]}, "The chances in one match add up to more than 1."),
        ({"odds": [2, ""], "probability": ["", 0.6]}, "Outcome 2 has a chance but no price."),
    ],
)
def test_kelly_names_only_what_it_has(league, asked, message):
    assert f'role="alert">{message}</p>' in source(league, "/kelly", **asked)
    assert league.get("/api/kelly", params=asked).json()["detail"] == message


def season(means):
    """Matches with Poisson scores among four sides, and a fixture between the first two on 1 June 2024."""
    rng, pairs = np.random.default_rng(0), list(itertools.permutations(["Ashby", "Brook", "Crest", "Dale"], 2)) * 10
    day = dt.date(2024, 6, 1)
    games = [(day - dt.timedelta(130 - at), *pair, *rng.poisson(means)) for at, pair in enumerate(pairs)]
    columns = ["date", "home", "away", "home_score", "away_score"]
    return pl.DataFrame([*games, (day, "Ashby", "Brook", None, None)], columns, orient="row").write_csv()


def test_fixtures_shows_every_price_and_marks_a_stale_one(serve, write):
    quotes = [("Pinnacle", "result", "", *each, "31") for each in (("home", 2.1), ("draw", 3.5), ("away", 3.6))]
    quotes += [("Pinnacle", "total", 2.5, outcome, 1.95, "31") for outcome in ("over", "under")]
    for line, home, away in [(-1.5, 4.0, 1.2), (-1, 3.0, 1.3), (-0.5, 2.0, 1.75), (0.5, 1.25, 3.4)]:
        quotes += [("North", "handicap", line, *each, "31") for each in (("home", home), ("away", away))]
    quotes += [("South", "total", 2.75, *each, "29") for each in (("over", 2.7), ("under", 1.45))]
    lines = ["2024-06-01,Ashby,Brook,{},{},{},{},{},2024-05-{}T10:00\n".format(*each) for each in quotes]
    prices = write("date,home,away,book,market,line,outcome,odds,time\n" + "".join(lines), "prices.csv")
    with serve(games := write(season([1.5, 1.2])), "--prices", prices, "--model", "classic") as client:
        page = source(client, "/fixtures")
    shown = rows(page, "Ashby v Brook")
    assert len(shown) == len(quotes)
    assert [row[0] for row in shown if row[-1] == "the price is stale"] == ["over 2.75", "under 2.75"]
    bets = arpad.bet(games, prices=prices, model="classic", bankroll=100, min_edge=0.15)
    assert bets.prices.filter(book="South")["edge"].max() > 0.15 > bets.passed["best_edge"].item()


def test_fixtures_states_the_minimum_edge_and_whose_fair_odds_it_shows(league):
    page = words(source(league, "/fixtures"))
    assert "A bet needs an edge above the minimum of 2%." in page
    assert "their fair odds are the model\u2019s own" in page
    assert "Fair (blend)" in page


def test_fixtures_and_the_ledger_agree_on_what_is_open(serve, write):
    games = pl.read_csv(arpad.SAMPLE).drop_nulls("home_score")
    won = games.filter(pl.col("home_score") > pl.col("away_score")).row(-1, named=True)
    ledger = write("date,home,away,outcome,odds,stake\n{date},{home},{away},home,1.5,600\n".format(**won), "bets.csv")
    with serve(arpad.SAMPLE, "--model", "classic", "--ledger", ledger) as client:
        assert "0 bets are open" in source(client, "/ledger")
        page = words(source(client, "/fixtures"))
        stakes = [row["stake"] for row in client.get("/api/bets").json()["rows"]]
    assert ("in open bets" in page, "decided 1 of the ledger's bets" in page) == (False, True)
    for given in (None, ledger):
        assert arpad.bet(arpad.SAMPLE, model="classic", bankroll=1000, ledger=given).table()["stake"].to_list() == (
            approx(stakes)
        )


def test_the_likeliest_scores_are_named_where_the_grid_has_bands(serve, write):
    with serve(games := write(season([24, 20])), "--model", "nfl") as client:
        shown = rows(source(client, "/head-to-head", home="Ashby", away="Brook"), "Likeliest scores")
    scores = arpad.predict(games, "nfl", match=("Ashby", "Brook"), market="score").sort(-pl.col("probability"))
    assert shown == [[score, f"{chance:.2%}"] for score, chance in scores["outcome", "probability"].head(7).rows()]


def test_votes_point_to_the_model_that_ignores_their_order(serve, page, write, tmp_path):
    votes = write("model_a,model_b,winner\n" + "big,small,model_a\n" * 30 + "big,small,model_b\n" * 20)
    arpad.report(votes, tmp_path / "report.html", "classic")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("p.notice:visible")).to_contain_text("bradley-terry")
    page.get_by_label("Model").select_option(label="bradley-terry")
    expect(page.locator("#leaderboard tbody td:visible").nth(1)).to_have_text("big")
    with serve(votes, "--model", "classic") as client:
        page.goto(str(client.base_url))
        expect(page.locator("tbody td").nth(1)).to_have_text("small")
        page.locator(".notice").get_by_role("link", name="bradley-terry").click()
        expect(page.locator("tbody td").nth(1)).to_have_text("big")
        expect(page.locator(".notice")).to_have_count(0)


def test_the_goal_is_chosen_from_the_headings(league, page):
    page.goto(f"{league.base_url}/simulation?rules=la-liga&runs=200")
    goal, simulate = page.get_by_label("Their goal"), page.get_by_role("button", name="Simulate", exact=True)
    expect(goal.locator("option")).to_have_text(["The most open", "Title", "Top 4", "Relegated"])
    goal.select_option(label="Top 4")
    simulate.click()
    expect(page.locator("#answer")).to_contain_text("Name a side")
    page.get_by_label("Matches that matter to").fill("Eastquay")
    simulate.click()
    expect(page.locator("#answer")).to_contain_text("Eastquay, top 4:")
    page.get_by_label("Rules").select_option("")
    simulate.click()
    expect(page.locator("#answer")).to_contain_text("Eastquay, title:")
    asked = "/api/simulate?rules=la-liga&runs=200&matters=Eastquay&goal="
    assert league.get(asked + "Top 4").json() == league.get(asked + "top_4").json()


def test_on_a_phone_the_chance_of_a_draw_says_what_it_is(league, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{league.base_url}/fixtures")
    cells = page.get_by_role("region", name="Forecasts").locator("tbody tr").first.locator(".figure:visible")
    expect(cells).to_have_count(3)
    labels = cells.evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::before').content)")
    assert [label.strip('" ') for label in labels] == ["Home win", "Draw", "Away win"]


@pytest.mark.parametrize("path", ["/crosstable", "/"])
def test_on_a_phone_names_stay_in_view_in_a_wide_table(league, page, path):
    page.set_viewport_size(PHONE)
    page.goto(f"{league.base_url}{path}")
    for button in page.get_by_role("button", name="Show all columns").all():
        button.click()
    assert page.locator(".scroll").evaluate("box => (box.scrollLeft = 9999, box.scrollLeft)") > 100
    expect(page.locator("tbody a").first).to_be_in_viewport(ratio=1)


def test_a_closed_notice_stays_closed_until_it_changes(serve, page, write):
    with serve(write(TENNIS), "--model", "classic") as client:
        page.goto(str(client.base_url))
        page.locator("#slips summary").click()
        page.get_by_role("link", name="Name", exact=True).click()
        expect(page.locator("th[aria-sort]")).to_have_text("Name")
        expect(page.locator("#slips ul")).to_be_hidden()
        write(TENNIS + "2024-03-06,Clay,Bo,Cy,6-1 6-1\n" * 2)
        expect(page.locator("#slips li")).to_have_count(2)
        page.reload()
        expect(page.locator("#slips ul")).to_be_visible()
        page.close()


def test_a_retirement_is_not_shown_as_a_score(tennis, write):
    assert rows(source(tennis, "/competitor", name="Novak Djokovic"), "Matches")[0][1:3] == ["Cy", "L ret."]
    games = "home,away,home_score,away_score,result,status\nA,B,21,15,1,\nA,B,3,9,1,retired\n"
    assert arpad.history(write(games))["retired"].to_list() == [False, True]


def test_a_margin_that_rounds_to_zero_has_no_minus_sign(league):
    pairs = arpad.predict(arpad.SAMPLE, all_pairs=True).filter(pl.col("expected_margin").is_between(-0.049, -0.001))
    page = source(league, "/head-to-head", home=pairs["home"][0], away=pairs["away"][0])
    assert "Expected margin +0.0" in words(page)


@pytest.mark.parametrize("days", [[1], [1, 2, 3]])
def test_the_profit_chart_is_marked_in_days(serve, page, write, days):
    bets = "date,home,away,outcome,odds,stake\n" + "".join(f"2024-03-0{day},A,B,home,2,5\n" for day in days)
    games = write("date,home,away,result\n" + "".join(f"2024-03-0{day},A,B,1\n" for day in days))
    with serve(games, "--model", "classic", "--ledger", write(bets, "bets.csv")) as client:
        page.goto(f"{client.base_url}/ledger")
        expect(page.locator(".xtick tspan:first-child")).to_have_text([f"Mar {day}" for day in days])
        page.close()


def test_a_misspelt_surname_suggests_the_whole_name(tennis):
    assert "Did you mean 'Novak Djokovic'?" in words(source(tennis, "/", search="Djokovich"))
    assert "Did you mean 'Novak Djokovic'?" in tennis.get("/api/history?name=Djokovich").json()["detail"]
    assert "Did you mean" not in source(tennis, "/", search="Nadal")


def test_a_bankroll_that_is_refused_is_not_remembered(league, page):
    page.goto(f"{league.base_url}/fixtures")
    page.get_by_label("Bankroll").fill("250")
    page.get_by_label("Bankroll").fill("-5")
    page.goto(f"{league.base_url}/fixtures")
    expect(page.get_by_label("Bankroll")).to_have_value("250")
    expect(page.locator("#answer")).to_contain_text("of 250.00")


def test_the_ledger_page_names_every_bet_that_cannot_be_read(serve, write):
    ledger = write("date,home,away,outcome,odds,stake\n" + "2027-01-09,,,home,2,4\n" * 25, "bets.csv")
    with serve(arpad.SAMPLE, "--model", "classic", "--ledger", ledger) as client:
        page = source(client, "/ledger")
        assert ("25 bets are open, with 100.00" in page, page.count("its home side cannot be read")) == (True, 25)
        assert "None" not in words(page)
