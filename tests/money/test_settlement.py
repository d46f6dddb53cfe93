"""Bets are settled by the published rules of their sport. The files in `cases` are made up."""

import datetime as dt
import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from pytest import approx

import arpad

CASES = Path(__file__).parent / "cases"
HEADER = "date,home,away,market,line,outcome,odds,stake\n"
NEW_YORK = "America/New_York"


@pytest.fixture
def settled(tmp_path):
    def settled(bets, results, **options):
        ledger = shutil.copy(CASES / f"{bets}-bets.csv", tmp_path)
        return arpad.settle(ledger, CASES / results if isinstance(results, str) else results, **options).table()

    return settled


@pytest.fixture
def statuses(write):
    def statuses(bets, results, header=HEADER, **options):
        ledger = write(header + "".join(f"{bet}\n" for bet in bets), "bets.csv")
        return " ".join(arpad.settle(ledger, write(results), **options).table()["status"])

    return statuses


@pytest.mark.parametrize(
    ("bets", "results", "options", "expected"),
    [
        ("postponed", "postponed-results.csv", {}, "void"),
        ("utc-bet", "series-results.csv", {}, "open won"),
        ("utc-bet", "series-results.csv", {"timezone": "America/Los_Angeles"}, "won won"),
        ("utc-bet", "series-results.csv", {"timezone": "Asia/Tokyo"}, "lost lost"),
        ("doubleheader", "doubleheader-first-only.csv", {}, "won open open"),
        ("doubleheader", "doubleheader-results.csv", {}, "won lost lost"),
        ("aet", "aet-results.csv", {"sport": "football"}, "lost lost lost lost"),
        ("aet", "aet-results.csv", {}, "open open open open"),
        ("shootout", "shootout-results.csv", {"sport": "ice-hockey"}, "won won won lost won won"),
        ("shootout", "shootout-results.csv", {}, "open open open lost won won"),
        ("retired", "retired-results.csv", {"sport": "tennis"}, "void void won won won void won"),
        ("retired", "retired-results.csv", {}, "open open open won won open won"),
        ("scores", "feed-scores.json", {}, "lost"),
    ],
)
def test_the_cases(settled, bets, results, options, expected):
    assert " ".join(settled(bets, results, **options)["status"]) == expected


def test_an_open_bet_says_which_fact_it_lacks(settled):
    assert "give timezone" in settled("utc-bet", "series-results.csv")["reason"][0]
    assert "give sport" in settled("aet", "aet-results.csv")["reason"][0]


def test_a_publishers_layout_states_its_sport(settled, data, tmp_path):
    games = data / "raw/nflverse/games.csv"
    assert settled("nflverse", games)["status"].to_list() == ["won"]
    season = data / "raw/football-data/premier-league/season-9899.csv"
    assert settled("moneyline", season)["status"].to_list() == ["lost", "lost"]
    first = pl.read_csv(games, infer_schema=False).filter(season="2022").head(48)
    own = first.select("home_score", "away_score", "overtime", date="gameday", home="home_team", away="away_team")
    assert " ".join(settled("nfl", own, sport="american-football")["status"]) == "lost won lost won won"


def test_commission_is_on_the_net_winnings_of_a_market_and_a_lay_risks_its_liability(settled, write):
    assert settled("commission", "series-results.csv")["profit"].to_list() == [98, -60]
    assert settled("lay", "series-results.csv")["status", "profit"].row(0) == ("lost", -20)
    rows = ["05-02,Otters,Herons,Betfair,Lay,1x2,home,3,10", "05-02,Otters,Herons,Betfair,back,total,over,2,10"]
    rows += ["05-20,Otters,Herons,Betfair,lay,1x2,home,5,10", "05-02,Otters,Herons,Betfair,lya,1x2,home,3,7"]
    text = "date,home,away,book,side,market,outcome,odds,stake\n" + "".join(f"2026-{row}\n" for row in rows)
    done = arpad.settle(write(text, "bets.csv"), CASES / "series-results.csv")
    assert done.table()["profit"].to_list() == [9.5, None, None, None]
    assert (done.profits["turnover"][0], "with 57.00 at stake" in done.standing()) == (20, True)


@pytest.mark.parametrize(
    ("header", "words", "profits"),
    [
        ("side", ["lya"], [None]),
        ("side", ["home"], [-10]),
        ("back/lay", ["against"], [None]),
        ("B/L", ["B", "L", "k"], [-10, 10, None]),
    ],
)
def test_a_mistyped_lay_is_not_paid_as_a_back(write, header, words, profits):
    rows = "".join(f"2026-05-02,Otters,Herons,Book {at},{word},home,3,10\n" for at, word in enumerate(words))
    ledger = write(f"date,home,away,book,{header},outcome,odds,stake\n{rows}", "bets.csv")
    assert arpad.settle(ledger, CASES / "series-results.csv").table()["profit"].to_list() == profits


def history(write, *rows):
    return write((CASES / "hist.csv").read_text() + "".join(f"{row},0\n" for row in rows))


def test_a_price_at_midnight_in_utc_has_a_time(settled, write):
    played = history(write, "2027-01-02,Otters,Herons,5,1")
    assert settled("clv", played, prices=CASES / "close-midnight.json")["clv"].item() == approx(0.1)
    for feed in ("feed-midnight-live.json", "feed-0010-live.json"):
        with pytest.raises(arpad.DataError, match="No fixture has a price"):
            arpad.bet(CASES / "hist.csv", prices=CASES / feed, bankroll=1000, model="classic")


def test_a_three_way_price_does_not_hide_the_same_books_two_way_price():
    def moneylines(feed):
        bets = arpad.bet(CASES / "hist.csv", prices=CASES / feed, bankroll=1000, model="classic", weight=0).table()
        return bets.filter(market="result", terms="overtime").select("outcome", "odds", "book", "edge").rows()

    expected = [("home", 2.2, "DraftKings", approx(0.1, abs=1e-3))]
    assert moneylines("feed-two-and-three-way.json") == moneylines("feed-two-way-only.json") == expected


@pytest.mark.parametrize("option", ["fixtures", "prices"])
@pytest.mark.parametrize(("betting", "settling"), [(NEW_YORK, None), (None, NEW_YORK), (None, None)])
def test_a_recorded_bet_on_an_evening_game_is_settled_on_it(write, tmp_path, option, betting, settling):
    ledger, feed = tmp_path / "bets.csv", {option: CASES / "feed-two-way-only.json"}
    for count, zone in ((1, betting), (0, betting), (0, settling)):
        bets = arpad.bet(CASES / "hist.csv", **feed, bankroll=1000, model="classic", record=ledger, timezone=zone)
        assert bets.table().height == count
    after = history(write, "2027-01-02,Otters,Herons,5,1", "2027-01-03,Otters,Herons,0,3")
    status = arpad.settle(ledger, after, timezone=settling).table()["status"].item()
    assert status == ("won" if betting or settling else "open")


def test_a_dead_heat_divides_the_stake_in_the_backtest_and_in_the_ledger(write):
    races = CASES / "dead-heat.csv"
    tested = arpad.backtest(races, "classic", weight=0).ledger.filter(date=dt.date(2025, 3, 12))
    assert (tested["profit"] / tested["stake"]).to_list() == approx([0.865])
    ledger = write(
        "date,home,away,outcome,odds,stake\n2025-03-12,Bo,,win,3.73,100\n2025-01-01,Ann,,Ann,2,5\n", "bets.csv"
    )
    assert arpad.settle(ledger, races).table()["status", "profit"].rows() == [("dead-heat", 86.5), ("lost", -5)]


def test_a_bet_on_a_race_is_recorded_once_and_settled(write, tmp_path):
    races, ledger = (CASES / "frequent-dead-heats.csv").read_text(), tmp_path / "bets.csv"
    for expected in (["Bo"], []):
        bets = arpad.bet(write(races), bankroll=100, model="classic", weight=0, record=ledger).table()
        assert bets["home"].to_list() == expected
    for places, status in (("2,1,3,4", "won"), ("1,DNS,2,3", "void"), ("1,DNF,2,3", "lost"), ("1,1,1,4", "dead-heat")):
        run = races
        for name, place in zip(("Ann", "Bo", "Cy", "Di"), places.split(","), strict=True):
            run = run.replace(f"next,{name},,", f"next,{name},{place},")
        other = "".join(f"2025-05-05,other,{name},{n},,\n" for n, name in enumerate(("Di", "Cy", "Bo"), 1))
        done = arpad.settle(ledger, write(run + other), write=False).table().row(0, named=True)
        assert done["status"] == status
    assert done["profit"] == approx(done["stake"] * (3.73 / 3 - 1), abs=1e-5)


def test_scores_that_hide_extra_time_settle_only_the_matches_that_cannot_have_had_any(statuses):
    results = "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"
    results += "2010-07-11,North,South,0,1,World Cup,A,B,TRUE\n2010-08-11,East,West,2,1,Friendly,A,B,FALSE\n"
    results += "2010-09-11,North,West,0,0,World Cup,A,B,TRUE\n"
    bets = [
        "2010-07-11,North,South,1x2,,away,2,1",
        "2010-08-11,East,West,1x2,,home,2,1",
        "2010-09-11,North,West,1x2,,x,2,1",
    ]
    assert statuses(bets, results) == "open won won"


def test_where_overtime_is_not_marked_a_three_way_bet_waits_unless_the_score_rules_it_out(statuses):
    results = "date,home,away,score\n2026-01-01,A,B,3-2\n2026-01-05,A,C,4-2\n"
    bets = [f"2026-01-0{day},A,{foe},1x2,,{pick},2,1" for day, foe in ("1B", "5C") for pick in ("home", "away")]
    assert statuses(bets, results, sport="ice-hockey") == "open lost won lost"
    assert statuses(bets, results, sport="basketball") == "open lost open lost"
    assert statuses(bets, results, sport="football") == "won lost won lost"


def test_a_second_leg_that_goes_to_penalties_keeps_its_score(statuses):
    results = "date,home,away,score,shootout_winner\n2026-01-01,A,B,1-0,B\n"
    bets = [f"2026-01-01,A,B,{bet},2,1" for bet in ("1x2,,home", "total,0.5,over", "score,,1-0")]
    assert statuses(bets, results, sport="football") == "won won won"


def test_a_tennis_score_in_sets_settles_no_total_of_games(statuses):
    bets = [f"2026-01-01,A,B,{bet},2,1" for bet in ("total,21.5,under", "score,,2-1")]
    assert statuses(bets, "date,home,away,score\n2026-01-01,A,B,2-1\n", sport="tennis") == "open won"
    assert statuses(bets, "date,home,away,score\n2026-01-01,A,B,14-11\n", sport="tennis") == "lost open"


@pytest.mark.parametrize(
    ("sport", "day", "expected"),
    [
        ("football", 3, "won"),
        ("football", 4, "void"),
        ("baseball", 3, "void"),
        ("ice-hockey", 3, "open"),
        (None, 3, "open"),
    ],
)
def test_a_postponed_match_stands_only_if_it_is_surely_played_in_time(statuses, sport, day, expected):
    results = f"date,home,away,score\n2026-05-02,A,B,postponed\n2026-05-0{day},A,B,1-0\n2026-05-09,C,D,2-0\n"
    assert statuses(["2026-05-02,A,B,moneyline,,home,2,1"], results, sport=sport) == expected


def test_a_date_that_is_a_day_out_serves_only_where_sides_play_no_series(statuses):
    results, bets = "date,home,away,score\n2026-05-01,A,B,1-0\n2026-05-09,C,D,2-0\n", ["2026-05-02,A,B,,,home,2,1"]
    assert [statuses(bets, results, sport=sport) for sport in ("football", "baseball", None)] == ["won", "open", "open"]


def test_each_file_is_settled_by_its_own_sport(write, tmp_path):
    def feed(key, home):
        scores = [{"name": name, "score": "1"} for name in (home, "B")]
        game = {"sport_key": key, "commence_time": "2026-05-01T15:00:00Z", "completed": True, "scores": scores}
        return write(json.dumps([game | {"home_team": home, "away_team": "B"}]), f"{key}.json")

    ledger = write(HEADER + "".join(f"2026-05-01,{home},B,moneyline,,home,2,1\n" for home in "XY"), "bets.csv")
    table = arpad.settle(ledger, [feed("soccer_x", "X"), feed("americanfootball_x", "Y")], timezone="UTC").table()
    assert table["status"].to_list() == ["lost", "push"]
    ledger.write_text(HEADER + "2026-05-01,Z,B,moneyline,,home,2,1\n")
    results = [feed("soccer_x", "X"), write("date,home,away,score\n2026-05-01,Z,B,1-1\n")]
    assert arpad.settle(ledger, results).table()["status"].to_list() == ["open"]


def test_a_sport_is_a_toml_file(statuses, write, run):
    sport = write('terms = "overtime"\nretirement = "void"\n', "darts.toml")
    bets, results = ["2026-01-01,A,B,,,home,2,1"], "date,winner,loser,score\n2026-01-01,A,B,6-3 2-1 RET\n"
    assert [statuses(bets, results, sport=each) for each in (sport, "Tennis")] == ["void", "won"]
    for sport, said in (("footbal", "Did you mean 'football'"), (write("term = 1", "x.toml"), "Did you mean 'terms'")):
        assert said in " ".join(run("rate", write(results), "--sport", sport).err.split())
    assert "'normal time' or 'overtime'" in run("rate", write(results), "--sport", write('terms = "OT"', "y.toml")).err
    assert "America/New_York" in run("rate", write(results), "--timezone", "America/NewYork").err


def test_a_sport_and_never_a_files_name_says_which_score_wins(write):
    text = "event,name,score\n1,Ann,70\n1,Bo,72\n1,Cy,75\n"
    low = write('terms = "overtime"\nwinning = "low"\n', "strokes.toml")
    assert arpad.rate(write(text), sport=low).table()["name"][0] == "Ann"
    assert arpad.read(write(text, "golf.csv")).table().equals(arpad.read(write(text)).table())


def test_an_odds_archive_gives_its_moneylines_lines_and_totals(data):
    hockey = arpad.read(CASES / "sbr-nhl.csv", year=2019)
    first = hockey.quotes().filter(home="Herons").select("market", "line", "outcome", "odds", "closing").rows()
    assert sorted(first, key=str) == sorted(
        [
            *(("result", None, "home", approx(1 + 1 / 1.4), False), ("result", None, "away", 2.2, False)),
            *(("result", None, "home", approx(1 + 1 / 1.5), True), ("result", None, "away", 2.3, True)),
            *(("handicap", -1.5, "home", 2.7, False), ("handicap", -1.5, "away", 1.5, False)),
            *(("total", 5.5, side, approx(1 + 1 / 1.1), False) for side in ("over", "under")),
            *(("total", 6.0, "over", 2.0, True), ("total", 6.0, "under", approx(1 + 1 / 1.2), True)),
        ],
        key=str,
    )
    assert (hockey.sport.name, hockey.table()["overtime"].to_list()) == ("ice-hockey", [False, True])
    games = arpad.read(data / "raw/odds-feeds/sbr-nba-2019-20.csv", year=2019).table()
    assert games["spread", "total_line", "close_spread", "close_total", "overtime"].row(0) == (
        -6.5,
        231.5,
        -6.5,
        229.5,
        True,
    )
    assert games.filter(date=dt.date(2019, 12, 19), home="LAClippers")["close_spread"].to_list() == [None]


def test_a_spread_with_the_wrong_sign_is_doubted():
    assert arpad.check(arpad.read(CASES / "spread-sign.csv"))["line", "kind"].rows() == [(2, "spread against odds")]


def test_a_feeds_game_is_not_bet_on_once_it_has_a_result_but_a_doubleheaders_second_game_is(write):
    played = history(write, "2027-01-02,Otters,Herons,5,1")
    with pytest.raises(arpad.DataError, match="No fixture has a price"):
        arpad.bet(played, CASES / "feed-two-way-only.json", bankroll=1000, model="classic")
    ratings = arpad.rate(CASES / "doubleheader-first-only.csv")
    coming = "date,home,away\n2026-05-02 13:05,Otters,Herons\n2026-05-02 19:10,Herons,Otters\n"
    assert ratings.forecast(write(coming, "coming.csv"))["home"].to_list() == ["Herons"]


def test_a_match_with_a_time_in_one_file_and_none_in_another_counts_once(write):
    files = [write(f"date,home,away,score\n2026-05-02{time},A,B,2-1\n", f"{len(time)}.csv") for time in ("", " 19:10")]
    assert len(arpad.read(files)) == 1


def test_a_sport_with_no_draws_is_forecast_none_and_its_state_goes_on(write, tmp_path):
    games, state = write("date,home,away,score\n2026-01-01,A,B,90-80\n"), tmp_path / "state.json"
    for _ in range(2):
        assert arpad.rate(games, "classic", sport="basketball", state=state).predict("A", "B").p_draw == 0
    assert arpad.rate(games).predict("A", "B").p_draw > 0.1


@pytest.mark.parametrize("sides", ["Zed + Ann,Cy + Bo", "ann & zed,Bo/Cy"])
def test_partners_may_be_written_in_any_order(statuses, sides):
    results = "date,home,home_2,away,away_2,score\n2026-05-01,Zed,Ann,Cy,Bo,21-9\n"
    assert statuses([f"2026-05-01,{sides},,,home,2,1"], results) == "won"


def test_a_doubleheaders_second_game_is_recorded_as_such(write, tmp_path):
    coming = "date,home,away,odds_home,odds_away,sharp_home,sharp_away\n"
    coming += "2027-01-02 13:10,Otters,Herons,1.9,1.9,2,2\n2027-01-02 19:10,Otters,Herons,2.2,1.7,2,2\n"
    ledger = tmp_path / "bets.csv"
    arpad.bet(CASES / "hist.csv", write(coming, "coming.csv"), bankroll=9, model="classic", weight=0, record=ledger)
    games = ["2027-01-02,Otters,Herons,5,1", "2027-01-02,Otters,Herons,0,3"]
    assert [arpad.settle(ledger, history(write, *games[:n])).table()["status"].item() for n in (1, 2)] == [
        "open",
        "lost",
    ]


def test_a_shoot_out_may_be_written_in_the_score(statuses):
    bets = [f"2026-01-01,A,B,{bet},2,1" for bet in ("moneyline,,home", "total,0.5,over", "score,,0-0")]
    results = "date,home,away,score\n2026-01-01,A,B,{}\n2026-01-05,A,C,4-3 2OT\n"
    assert statuses(bets, results.format("1-0 (2-4 pens)"), sport="football") == "won won lost"
    assert statuses(bets, results.format("0-0 (1-3 SO)"), sport="ice-hockey") == "lost won lost"


@pytest.mark.parametrize(
    ("when", "zone", "expected"),
    [
        ("2025-01-06 03:00 CET", "America/Edmonton", "won"),
        ("2025-01-06 03:00 GMT+1", "America/Edmonton", "won"),
        ("2025-01-06 03:00+01:00", None, "open"),
        ("2025-01-05 9pm ET", None, "won"),
        ("2025-01-06 10:00 CST", "America/Edmonton", "open"),
    ],
)
def test_a_zone_is_converted_or_the_bet_waits(statuses, when, zone, expected):
    results = "date,home,away,score\n2025-01-05,A,B,5-1\n2025-01-06,A,B,1-2\n"
    assert statuses([f"{when},A,B,,,home,2,1"], results, timezone=zone) == expected


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("side,outcome", "Lay bet,home", "lost"),
        ("B/L,outcome", "L,home", "lost"),
        ("side,outcome", "A,home", "won"),
        ("lay,outcome", "yes,home", "lost"),
        ("Bet Type,outcome", "Exchange Lay,home", "lost"),
        ("type,outcome", "single,home", "won"),
        ("type,outcome", "each way,home", "open"),
        ("type,outcome", "spread,A -1.5", "lost"),
        ("type,outcome", "Corners,under 9.5", "open"),
        ("type,outcome", "1st half,home", "open"),
        ("period,outcome", "1H,home", "open"),
        ("period,outcome", "Full time,home", "won"),
        ("Direction,side,outcome", "Lay,A,home", "lost"),
        ("Spread,outcome", "-1.5,A", "lost"),
        ("Points,line,outcome", "-1.5,,A", "lost"),
        ("Points,outcome", "2,B", "lost"),
        ("game,outcome", "2,home", "open"),
        ("meeting,outcome", "G1,home", "won"),
        ("meeting,outcome", "late,home", "open"),
        ("market,line,outcome", "result,-6.5,A", "open"),
        ("outcome,terms", "The Draw,90 mins", "lost"),
        ("outcome", "Over 2.5", "won"),
        ("time,outcome", "1:05 pm,home", "won"),
        ("time,outcome", "19:10,home", "open"),
    ],
)
def test_what_a_row_says_in_other_words_is_not_passed_over(statuses, columns, cells, expected):
    header, results = f"date,home,away,{columns},odds,stake\n", "date,home,away,score\n2026-05-02 13:05,A,B,2-1\n"
    assert statuses([f"2026-05-02,A,B,{cells},2,1"], results, header) == expected


def test_one_market_in_two_wordings_is_netted_and_a_thousand_is_a_thousand(write):
    rows = ["result;home;2.0;1,000", "Match Odds;away;2.0;600"]
    text = "date;home;away;book;market;outcome;odds;stake\n" + "".join(
        f"2026-05-01;Otters;Herons;Betfair;{row}\n" for row in rows
    )
    done = arpad.settle(write(text, "bets.csv"), CASES / "series-results.csv", sport="baseball")
    assert done.table()["profit"].to_list() == [980, -600]


def test_races_of_two_shortened_events_and_a_dead_heat_that_the_results_do_not_show(write):
    results = "date,event,name,place\n" + "".join(
        f"2025-06-01,Ascot {time},{name},{place}\n"
        for time, field in (("14:30", "A1 B2 C3"), ("15:05", "D1 E2 FDNS"))
        for name, place in ((each[0], each[1:]) for each in field.split())
    )
    rows = ["A,Ascot,", "A,Ascot 15:05,", "D,,", "E,,", "F,,", "A,,dead-heat"]
    text = "date,away,outcome,odds,stake,home,event,status\n" + "".join(
        f"2025-06-01,,win,5,100,{row}\n" for row in rows
    )
    assert arpad.settle(write(text, "bets.csv"), write(results)).table()["profit"].to_list() == [
        400,
        None,
        400,
        -100,
        0,
        None,
    ]


def test_a_walkover_that_has_only_its_events_date_is_void(statuses, data):
    season = (data / "raw/tennis-sackmann/atp_matches_2024.csv").read_text(encoding="utf-8")
    assert statuses(["2024-01-04,Jordan Thompson,Ugo Humbert,,,home,2,10"], season) == "void"


def test_a_column_of_sides_that_holds_names_lays_nothing(write):
    quotes = "date,home,away,outcome,odds,side\n2024-03-12,A,B,home,2.5,A\n2024-03-12,A,B,away,1.6,B\n"
    matches = arpad.read(write("date,home,away,score\n2024-03-12,A,B,\n"), prices=write(quotes, "odds.csv"))
    assert matches.quotes()["odds"].to_list() == [2.5, 1.6]


def test_a_profit_that_is_replaced_is_named(write):
    ledger = write("date,home,away,outcome,odds,stake,profit\n2026-05-02,A,B,away,3,10,4\n", "bets.csv")
    assert "its profit of 4.0 is now -10.0" in repr(
        arpad.settle(ledger, write("date,home,away,score\n2026-05-02,A,B,2-1\n"))
    )


@pytest.mark.parametrize(("seen", "count"), [("2024-03-12 15:20", 2), ("2024-03-13 15:20", 0)])
def test_a_price_from_the_day_after_a_match_is_dropped(write, seen, count):
    quotes = "date,home,away,outcome,odds,time\n" + "".join(f"2024-03-12,A,B,{side},2,{seen}\n" for side in "AB")
    assert (
        arpad.read(write("date,home,away,score\n2024-03-12,A,B,\n"), prices=write(quotes, "odds.csv")).quotes().height
        == count
    )
