"""Quotes as rows, and prices joined on from another source."""

import datetime as dt
import http.server
import itertools
import json
import pickle
import threading

import numpy as np
import polars as pl
import pytest

import arpad

FOOTBALL_DATA = """Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,VCH,VCD,VCA,P>2.5,P<2.5,AHh,B365AHH,B365AHA,VCCH,VCCD,VCCA,AHCh,PCAHH,PCAHA
E0,16/08/2024,Man United,Fulham,1,0,H,1.6,4.2,5.25,1.56,2.56,-1,2.05,1.88,1.7,4.1,5,-0.75,1.83,2.11
"""  # noqa: E501


def test_every_book_and_market_of_a_publisher_is_read(write):
    quotes = arpad.read(write(FOOTBALL_DATA)).quotes().filter(pl.col("outcome").is_in(["home", "over"]))
    assert quotes.select("book", "market", "line", "odds", "closing").rows() == [
        ("BetVictor", "result", None, 1.6, False),
        ("Pinnacle", "total", 2.5, 1.56, False),
        ("Bet365", "handicap", -1, 2.05, False),
        ("BetVictor", "result", None, 1.7, True),
        ("Pinnacle", "handicap", -0.75, 1.83, True),
    ]


RESULTS = """date,home,away,home_score,away_score
2024-09-01,KC,BAL,27,20
2024-09-01,Man United,Man City,1,2
2024-09-08,BAL,KC,,
2024-09-08,Man City,Man United,,
"""


def feed(updated="2024-09-07T12:00:00Z"):
    chiefs, ravens = "Kansas City Chiefs", "Baltimore Ravens"
    markets = {
        "h2h": [{"name": chiefs, "price": -150}, {"name": ravens, "price": 130}],
        "spreads": [{"name": chiefs, "price": -105, "point": -3}, {"name": ravens, "price": -115, "point": 3}],
        "totals": [{"name": "Over", "price": 100, "point": 46.5}, {"name": "Under", "price": -120, "point": 46.5}],
        "h2h_lay": [{"name": chiefs, "price": -140}],
    }
    markets = [{"key": name, "outcomes": outcomes} for name, outcomes in markets.items()]
    book = {"key": "williamhill_us", "title": "Caesars", "last_update": updated, "markets": markets}
    event = {"commence_time": "2024-09-09T00:20:00Z", "home_team": chiefs, "away_team": ravens, "bookmakers": [book]}
    return json.dumps([event])


def test_a_feed_is_joined_although_names_sides_and_dates_differ(write):
    matches = arpad.read(write(RESULTS), prices=write(feed(), "feed.json"))
    quotes = matches.quotes()
    assert quotes.select("date", "home", "book").unique().rows() == [(dt.date(2024, 9, 8), "BAL", "Caesars")]
    assert quotes.select("market", "line", "outcome", pl.col("odds").round(2)).rows() == [
        ("result", None, "away", 1.67),
        ("result", None, "home", 2.3),
        ("handicap", 3, "away", 1.95),
        ("handicap", 3, "home", 1.87),
        ("total", 46.5, "over", 2),
        ("total", 46.5, "under", 1.83),
    ]


def test_results_with_no_fixtures_take_those_of_the_prices(write):
    matches = arpad.read(write("\n".join(RESULTS.splitlines()[:3])), prices=write(feed(), "feed.json"))
    assert matches.named(matches.fixtures).select("date", "home", "away").rows() == [(dt.date(2024, 9, 8), "KC", "BAL")]


def test_a_price_is_known_only_from_when_its_source_says(write):
    terms = {"bankroll": 1, "model": "classic", "prices": write(feed(), "feed.json")}
    assert arpad.bet(write(RESULTS), as_of="2024-09-08", **terms).prices.height
    with pytest.raises(arpad.DataError, match="No fixture has a price"):
        arpad.bet(write(RESULTS), as_of="2024-09-03", **terms)


def table(*matches):
    rows = [
        f"{match},Shop,handicap,{line},{side},1.9" for match in matches for side, line in (("home", -1), ("away", 1))
    ]
    return "\n".join(["date,home,away,book,market,line,outcome,odds", *rows])


def test_what_is_unsure_is_listed_and_the_matching_can_be_saved(write, run):
    sure, unsure = "2024-09-07,Manchester City,Manchester Utd", ["2024-09-08,Man City Women,Man United Women"]
    prices = write(table(sure, *unsure, "2024-09-08,Kansas City Chiefs,Denver Broncos"), "odds.csv")
    listed = run("check", write(RESULTS), "--prices", prices, "--save-aliases", "names.csv", "--format", "csv").rows
    assert [row["line"] for row in listed if row["kind"] == "price not joined"] == ["4", "6"]
    assert pl.read_csv("names.csv").rows() == [("Manchester City", "Man City"), ("Manchester Utd", "Man United")]
    quotes = arpad.read(write(RESULTS), prices=prices, aliases="names.csv").quotes()
    assert quotes.select("home", "line", "outcome").rows() == [("Man City", -1, "home"), ("Man City", -1, "away")]


def test_a_row_that_cannot_be_read_is_named(write):
    prices = write(table("2024-09-08,BAL,KC").replace("away,1.9", "over,1.9"), "odds.csv")
    with pytest.raises(arpad.DataError, match="line 3, column outcome: 'over'"):
        arpad.read(write(RESULTS), prices=prices)


@pytest.mark.parametrize("late", [0, 1])
def test_names_that_are_nothing_alike_are_settled_by_the_schedule_even_in_a_series(late):
    rng, names = np.random.default_rng(0), ["Ashby", "Brook", "Crest", "Dale", "Elm", "Fenwick"]
    series = itertools.product(range(12), range(3), range(3))
    draws = [rng.permutation(names).reshape(-1, 2) for _ in range(12)]
    rows = [
        (dt.date(2024, 4, 1) + dt.timedelta(7 * week + day), *draws[week][pair], week + day, 99, 2 + number / 1000)
        for number, (week, pair, day) in enumerate(series)
        if week < 4 or day == 0
    ]
    games = pl.DataFrame(rows, ["date", "home", "away", "home_score", "away_score", "odds"], orient="row")
    prices = games.select(
        pl.col("date") + dt.timedelta(late),
        pl.col("home", "away").replace({"Elm": "The Trees", "Dale": "Valley Side"}),
        "odds",
        outcome=pl.lit("home"),
    )
    quotes = arpad.read(games.drop("odds"), prices=prices).quotes()
    assert sorted(quotes.select("date", "home", "odds").rows()) == sorted(games.select("date", "home", "odds").rows())


@pytest.fixture
def server():
    """Of the feed. It lists the paths that it was `asked` for."""

    class Feed(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(401 if "denied" in self.path else 200)
            self.end_headers()
            self.wfile.write(feed().encode())

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Feed) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_feed_is_fetched_once_for_results_and_fixtures(server, write, run):
    header, *rows = RESULTS.splitlines()
    results, fixtures = write("\n".join([header, *rows[:2]])), write("\n".join([header, *rows[2:]]), "next.csv")
    address = f"http://127.0.0.1:{server.server_port}/odds"
    for command in (("predict",), ("bet", "--bankroll", 9), ("report",), ("simulate", "--runs", 9)):
        done = run(*command, results, "--model", "classic", "--fixtures", fixtures, "--prices", address)
        assert (done.status, server.asked) == (0, ["/odds"]), done.err
        server.asked.clear()
    terms = {"model": "classic", "bankroll": 9, "min_matches": 0, "trust_model": True}
    bets = arpad.bet(results, fixtures, prices=address, **terms).table()
    assert server.asked == ["/odds"]
    assert bets.height
    assert bets.equals(arpad.bet(results, arpad.read(fixtures, prices=address), **terms).table())


def test_an_addresses_key_is_never_shown(server, write, run, tmp_path):
    said = []
    for path, command in itertools.product(("odds", "denied"), (("check",), ("bet", "--bankroll", 9), ("report",))):
        address = f"http://127.0.0.1:{server.server_port}/{path}?apiKey=s3cret"
        done = run(*command, write(RESULTS), "--model", "classic", "--prices", address)
        assert done.status == 2 * (path == "denied"), done.err
        said += [done.out, done.err]
    assert "s3cret" not in "".join([*said, (tmp_path / "report.html").read_text()])


def test_tennis_prices_join_without_aliases_and_without_a_leak(data):
    files = data / "raw/tennis-sackmann/atp_matches_202[34].csv"
    theirs = arpad.read(prices := data / "raw/tennis-data/202*.xlsx").quotes().filter(book="average")
    matches = arpad.read(files, prices=prices)
    ours = matches.quotes().filter(book="average")
    assert ours.height >= 0.97 * theirs.height
    # Both publishers put the winner first, so a right join keeps each price on its side and its day.
    pairs = ours.join(theirs, on=["date", "outcome", "odds"], how="anti")
    assert pairs.height < 0.005 * ours.height
    scores = arpad.evaluate(matches, test_from="2024-01-01").table()
    assert scores.filter(model="market")["difference"].item() < 0


def test_the_feeds_teams_are_known_with_or_without_a_schedule(data):
    games = pl.read_csv(data / "raw/nflverse/games.csv", infer_schema_length=0)
    listed, unlisted = (
        arpad.read(games.filter(pl.col("season") < end), prices=data / "raw/odds-feeds/the-odds-api-nfl.json")
        for end in ("2025", "2024")
    )
    assert (listed.listing.aliases, unlisted.fixtures.height) == (unlisted.listing.aliases, 272)
    assert pickle.loads(pickle.dumps(arpad.read(data / "raw/football-data/brazil.csv"))).quotes().height
