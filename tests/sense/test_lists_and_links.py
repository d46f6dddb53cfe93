"""Who is on a list, who can be forecast against whom, and which scores a match can have."""

import datetime as dt
import itertools
import random

import polars as pl
import pytest

import arpad

MODELS = ["classic", "adaptive", "glicko2", "bradley-terry", "world-football"]
ENGLISH, GERMAN = ["Villa", "Leeds", "Stoke", "Hull"], ["Bayern", "Mainz", "Bochum", "Kiel"]
START = dt.date(2020, 1, 4)


def league(names, rounds=2, start=START, **columns):
    """Everyone hosts everyone once in each round, and there is a round each week."""
    rng = random.Random(len(names))
    return [
        {"date": start + dt.timedelta(7 * week), "home": home, "away": away, "result": rng.choice([1, 0.5, 0])}
        | columns
        for week in range(rounds)
        for home, away in itertools.permutations(names, 2)
    ]


def frame(*parts):
    return pl.DataFrame([row for part in parts for row in part], infer_schema_length=None).sort(
        "date", maintain_order=True
    )


def two_leagues(label="competition"):
    return league(ENGLISH, **{label: "England"}) + league(GERMAN, **{label: "Germany"})


@pytest.mark.parametrize("label", ["competition", "division"])
@pytest.mark.parametrize("model", MODELS)
def test_leagues_that_never_met_are_ranked_apart_and_get_no_forecast(model, label):
    fresh = arpad.rate(frame(two_leagues(label)), model)
    for ratings in (fresh, arpad.load(fresh.to_dict())):
        pools = ratings.table().group_by("pool").agg(pl.col("name").sort(), pl.col("rank").min())
        assert sorted(pools["name", "rank"].rows()) == [(sorted(GERMAN), 1), (sorted(ENGLISH), 1)]
        assert 0 < ratings.predict("Villa", "Leeds").p_home < 1
        with pytest.raises(arpad.DataError, match="No chain of matches"):
            ratings.predict("Villa", "Bayern")
        with pytest.raises(arpad.DataError, match="No chain of matches"):
            ratings.forecast([("Villa", "Leeds"), ("Villa", "Bayern")])
        with pytest.raises(arpad.DataError, match="No chain of matches"):
            arpad.simulate(ratings, bracket=["Villa", "Bayern"], runs=10)
        assert ratings.forecast_all_pairs().height == 2 * 4 * 3


@pytest.mark.parametrize("start", [START - dt.timedelta(9), START + dt.timedelta(90)])
@pytest.mark.parametrize("label", ["competition", "division"])
def test_friendlies_within_each_league_link_nothing(start, label):
    friendlies = (league(names[:2], 1, start, **{label: "Club Friendlies"}) for names in (ENGLISH, GERMAN))
    with pytest.raises(arpad.DataError, match="No chain of matches"):
        arpad.rate(frame(two_leagues(label), *friendlies)).predict("Villa", "Bayern")


def test_the_commands_name_the_pools_and_skip_a_fixture_between_them(run, write):
    results = write(frame(two_leagues()).write_csv())
    prices = "home,away,odds_home,odds_draw,odds_away\nVilla,Bayern,9,9,1.2\n"
    apart, both = write(prices, "apart.csv"), write(prices + "Hull,Leeds,2,3,4\n", "both.csv")
    assert "Bayern, Bochum, Kiel and 1 more" in run("rate", results).err
    done = run("predict", results, "--model", "classic", "--fixtures", both, "--format", "csv")
    assert ([row["home"] for row in done.rows], "Skipped 1 fixture" in done.err) == (["Hull"], True)
    done = run("bet", results, "--model", "classic", "--fixtures", apart, "--bankroll", 100)
    assert (done.status != 0, "No chain of matches" in done.err) == (True, True)
    assert run("report", results, "--model", "classic", "--fixtures", apart, "--output", "out.html").status == 0
    assert "No chain of matches" in (results.parent / "out.html").read_text("utf-8")


@pytest.mark.parametrize("model", ["classic", "bradley-terry"])
def test_a_cup_match_or_given_ratings_link_two_leagues(model):
    cup = league(["Hull", "Kiel"], competition="Cup")[:1]
    linked = [arpad.rate(frame(two_leagues(), cup), model)]
    linked += [arpad.rate(frame(two_leagues()), model, initial={"Leeds": 1600, "Mainz": 1700})]
    if model == "bradley-terry":
        linked += [arpad.rate(frame(two_leagues()), model, anchor={"Leeds": 1600, "Mainz": 1700})]
    for ratings in linked:
        assert 0 < ratings.predict("Villa", "Bayern").p_home < 1
    with pytest.raises(arpad.DataError, match="No chain"):
        arpad.rate(frame(two_leagues()), model, initial={"Villa": 1600}).predict("Villa", "Bayern")


def test_a_promotion_is_a_link_from_its_first_fixture():
    tiers = league(ENGLISH, division="E0", season=2019) + league(GERMAN, division="E1", season=2019)
    ratings = arpad.rate(frame(tiers), "adaptive")
    assert ratings.predict("Villa", "Bayern", division="E0", season=2020).provisional
    for details in ({"division": "E0"}, {"division": "Cup", "season": 2020}):
        with pytest.raises(arpad.DataError, match="No chain"):
            ratings.predict("Villa", "Bayern", **details)


@pytest.mark.parametrize("model", [each for each in MODELS if each != "adaptive"])
def test_a_coming_promotion_is_no_link_where_the_side_is_not_placed(model):
    ratings = arpad.rate(frame(two_tiers()), model)
    fixture = frame(tie("Bayern", "Villa", 210, 2020, division="E0")).drop("result")
    with pytest.raises(arpad.DataError, match="No chain"):
        ratings.predict("Bayern", "Villa", division="E0", season=2020)
    with pytest.raises(arpad.DataError, match="No chain"):
        ratings.forecast(fixture)


def test_a_promotion_is_forecast_alike_beside_a_league_of_the_calendar_year(data, write):
    folder = data / "raw/football-data"
    files = [folder / each / "season-2425.csv" for each in ("premier-league", "championship")]
    alone, beside = (
        arpad.rate(each, "adaptive", as_of="2025-08-01") for each in (files, [*files, folder / "brazil.csv"])
    )
    fixture = write("Div,Date,HomeTeam,AwayTeam\nE0,18/08/2025,Leeds,Everton\n")
    assert beside.forecast(fixture)["p_home"].item() == pytest.approx(
        alone.forecast(fixture)["p_home"].item(), abs=0.06
    )
    with pytest.raises(arpad.DataError, match="No chain"):
        beside.predict("Palmeiras", "Everton", division="E0", date="2026-08-18")


def test_the_top_is_that_of_each_pool(run, write):
    results = write(frame(two_leagues()).write_csv())
    for flags in ([], ["--since", START + dt.timedelta(1)]):
        rows = run("rate", results, "--top", 2, "--format", "csv", *flags).rows
        assert [row["pool"] for row in rows] == ["1", "1", "2", "2"]
    done = run("rate", results, "--top", 2)
    assert [sum(name in done.out for name in names) for names in (ENGLISH, GERMAN)] == [2, 2]
    assert ("Pool" in done.out, "each is ranked apart" in done.err) == (True, True)


def test_the_key_says_why_a_side_with_many_matches_is_provisional(run, write):
    promoted = tie("Bayern", "Villa", 210, 2020, division="E0")
    results = write(frame(two_tiers(), promoted).write_csv())
    assert "10 matches, counted from any change of division" in run("rate", results, "--model", "adaptive").err
    assert "fewer than 10 matches." in run("rate", results, "--model", "adaptive", "--as-of", "2020-01-05").err


def test_a_young_club_that_labels_its_games_is_one_pool():
    games = [("Ann", "Bo", "Ladder"), ("Cy", "Di", "Friendly"), ("Ed", "Flo", "Ladder"), ("Gus", "Hal", None)]
    ratings = arpad.rate(frame(*(tie(home, away, 0, 2020, competition=label) for home, away, label in games)))
    assert "pool" not in ratings.table().columns
    assert ratings.predict("Ann", "Cy").expected == pytest.approx(0.5)


def two_tiers(names=("E0", "E1"), season=2019):
    upper, lower = (
        league(sides, 3, division=name, season=season) for sides, name in zip((ENGLISH, GERMAN), names, strict=True)
    )
    return upper + lower


def tie(home, away, day, season, **label):
    return [{"date": START + dt.timedelta(day), "home": home, "away": away, "result": 1.0, "season": season} | label]


@pytest.mark.parametrize("names", [("E0", "E1"), ("Premier", "Championship")])
@pytest.mark.parametrize("ties", [[("Villa", "Kiel")], [("Villa", "Leeds"), ("Hull", "Bayern")]])
@pytest.mark.parametrize(("day", "season"), [(30, 2019), (200, 2020)])
def test_a_cup_tie_counts_the_same_as_a_division_or_as_a_competition(names, ties, day, season):
    """It ends one season or opens the next, in which Bayern go up and Hull go down."""
    upper, lower, start = [*ENGLISH[:3], "Bayern"], [*GERMAN[1:], "Hull"], START + dt.timedelta(210)
    later = league(upper, 1, start, division=names[0], season=2020)
    later += league(lower, 1, start, division=names[1], season=2020)
    for following in ([], later):
        cups = (
            [tie(*sides, day, season, **{label: "FAC"})[0] for sides in ties] for label in ("division", "competition")
        )
        one, other = (arpad.rate(frame(two_tiers(names), cup, following), "adaptive") for cup in cups)
        assert [one[name] for name in upper + lower] == pytest.approx([other[name] for name in upper + lower])
        assert one.predict("Kiel", "Mainz").p_home == pytest.approx(other.predict("Kiel", "Mainz").p_home)
    assert set(one.table().filter("provisional")["name"]) == {"Bayern", "Hull"}


def test_a_cup_against_amateurs_that_opens_every_season_moves_nobody():
    rows = []
    for year in range(6):
        for side, amateur in zip(GERMAN, ENGLISH, strict=True):
            rows += tie(side, amateur, 365 * year, 2020 + year, division="Pokal")
        rows += league(GERMAN, 3, START + dt.timedelta(365 * year + 7), division="Bundesliga", season=2020 + year)
    table = arpad.rate(frame(rows[:-24]), "adaptive").table()
    assert not table.filter(pl.col("name").is_in(GERMAN))["provisional"].any()


def test_a_league_with_a_new_name_keeps_its_order():
    def ratings(name):
        later = league(ENGLISH, 3, START + dt.timedelta(210), division=name, season=2020)
        rated = arpad.rate(frame(league(ENGLISH, 3, division="First", season=2019), later), "adaptive")
        return [rated[side] for side in ENGLISH]

    assert ratings("Premier") == pytest.approx(ratings("First"), abs=1)


def test_a_defeat_in_the_cup_makes_no_favourite(data, write):
    folders = [data / "raw/football-data" / each for each in ("premier-league", "championship")]
    files = [folder / f"season-{years}.csv" for folder in folders for years in (2324, 2425)]
    cup = write("Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nEFL Cup,13/08/2024,Liverpool,Plymouth,2,0\n")
    without, beaten = (arpad.rate(each, "adaptive", as_of="2024-08-20") for each in (files, [*files, cup]))
    assert beaten.predict("Plymouth", "Leeds").p_home == pytest.approx(
        without.predict("Plymouth", "Leeds").p_home, abs=0.01
    )


def test_results_that_are_recorded_make_and_link_pools():
    ratings = arpad.Ratings()
    for row in two_leagues():
        ratings.record(row["home"], row["away"], result=row["result"], competition=row["competition"])
    ratings.record("Villa", "Leeds", result=1)
    ratings.record("Bayern", "Mainz", result=1)
    with pytest.raises(arpad.DataError, match="No chain"):
        ratings.predict("Villa", "Bayern")
    ratings.record("Hull", "Kiel", result=1)
    assert 0 < ratings.predict("Villa", "Bayern").p_home < 1


@pytest.mark.parametrize("columns", [{}, {"division": "First"}])
def test_a_young_club_or_division_is_one_pool(columns):
    ratings = arpad.rate(frame(league(["Ann", "Bo"], **columns), league(["Cy", "Di"], **columns)))
    assert "pool" not in ratings.table().columns
    assert 0 < ratings.predict("Ann", "Cy").p_home < 1


@pytest.mark.parametrize("divisions", [["premier-league"], ["premier-league", "championship"]])
def test_a_returning_side_is_passed_over_with_or_without_its_lower_division(data, divisions):
    files = [
        data / f"raw/football-data/{each}/season-{years}.csv" for each in divisions for years in (2223, 2324, 2425)
    ]
    bets = arpad.bet(files, as_of="2024-08-16", model="adaptive", bankroll=1000)
    row = bets.fixtures.select(pl.arg_where((pl.col("home") == "Leicester") & (pl.col("away") == "Tottenham"))).item()
    assert bets.reasons[row] == "a side has changed division or missed a season, and has played fewer than 10 since"


@pytest.mark.parametrize(
    ("file", "playing", "gone"),
    [
        ("atp", ["P104925", "P104745"], ["P103819"]),  # Djokovic and Nadal played in 2024, and Federer last in 2021.
        ("premier-league", ["Wolves"], ["Oldham", "Norwich"]),
        ("internationals", ["Tonga", "Montserrat"], ["Yugoslavia", "German DR"]),
    ],
)
def test_those_who_have_stopped_are_not_active(data, file, playing, gone):
    active = dict(arpad.rate(data / f"bench/{file}.csv").table()["name", "active"].rows())
    assert [active[name] for name in playing + gone] == [True] * len(playing) + [False] * len(gone)


def club():
    """Old leaves after ten weeks, and the others play on for twenty. After a long pause, only two have come back."""
    names = ["Ann", "Bo", "Cy", "Di"]
    later = league(names, 20, START + dt.timedelta(70)) + league(names[:2], 1, START + dt.timedelta(850))
    return frame(league([*names, "Old"], 10), later)


def test_two_years_away_retire_a_player_however_the_results_come():
    recorded = arpad.Ratings()
    for date, home, away, result in club().rows():
        recorded.record(home, away, result=result, date=date)
    for ratings in (recorded, arpad.rate(club()), arpad.load(recorded.to_dict())):
        assert ratings.table().filter(~pl.col("active"))["name"].to_list() == ["Old"]
        assert ratings.view().table["rank"].to_list() == [1, 2, 3, 4]
        assert len(ratings.view(all=True).table) == 5
    assert arpad.rate(club().drop("date")).table()["active"].all()


def test_those_who_play_now_and_then_stay_listed_beside_those_who_play_weekly():
    tournaments = (league(["Ann", *GERMAN], 1, START + dt.timedelta(day)) for day in range(0, 500, 120))
    assert arpad.rate(frame(league(["Ann", *ENGLISH], 100), *tournaments)).table()["active"].all()


@pytest.mark.parametrize("year", [2022, 2024])
def test_a_file_of_one_season_hides_nobody(data, year):
    assert arpad.rate(data / f"raw/tennis-sackmann/atp_matches_{year}.csv").table()["active"].all()


def test_a_league_whose_results_stop_early_stays_listed_beside_one_that_plays():
    rows = frame(league(ENGLISH, 10, competition="England"), league(GERMAN, 150, competition="Germany"))
    assert arpad.rate(rows).table()["active"].to_list() == [True] * 8


def test_tables_for_people_list_the_active_and_data_lists_everyone(run, write):
    results = write(club().write_csv())
    done = run("rate", results)
    assert ("Old" in done.out, "1 former competitor. --all lists everyone" in done.err) == (False, True)
    for flags in (["--all"], ["--format", "csv"], ["--format", "json"], ["--active-since", START]):
        assert "Old" in run("rate", results, *flags).out
    for flags in ([], ["--all"]):
        assert run("rate", results, "--output", "list.md", *flags).status == 0
        assert ("Old" in (results.parent / "list.md").read_text()) == bool(flags)


def test_the_page_lists_the_active_and_the_api_everyone(editing, write):
    with editing(write(club().write_csv()), model="classic") as client:
        assert ["name=Old" in client.get(path).text for path in ("/", "/?all=1")] == [False, True]
        assert [client.get(f"/api/ratings{query}").json()["total"] for query in ("", "?active=true")] == [5, 4]
        assert "Last played" in client.get("/competitor?name=Old").text


def test_the_highest_peaks_are_those_of_great_sides(data):
    table = arpad.rate(data / "bench/internationals.csv", "auto").table().sort("peak", descending=True)
    assert set(table["name"][:3]) <= {"Brazil", "Spain", "Germany", "Argentina", "France", "Hungary"}
    assert (table["peak"] >= table["rating"]).all()


@pytest.mark.parametrize("model", ["adaptive", "glicko2"])
def test_a_lucky_start_is_no_peak(model):
    ratings = arpad.Ratings(model)
    for day, result in enumerate([1, 1, 1, 0, 0, 0] + [0, 1] * 15):
        ratings.record("Ann", "Bo", result=result, date=START + dt.timedelta(7 * day))
    seen = ratings.history("Ann")["new_rating"]
    assert ratings.table().filter(name="Ann")["peak"].item() < seen[:3].max() - 20


@pytest.mark.parametrize("length", [1, 7])
def test_a_length_is_refused_where_the_results_have_none(length):
    ratings = arpad.rate(frame(league(ENGLISH)), "adaptive")
    with pytest.raises(arpad.DataError, match="needs results with a best_of"):
        ratings.predict("Villa", "Hull", best_of=length)
    with pytest.raises(arpad.DataError, match="needs results with a best_of"):
        ratings.forecast(pl.DataFrame({"home": ["Villa"], "away": ["Hull"], "best_of": [length]}))


@pytest.mark.parametrize("columns", [{}, {"best_of": 5}])
@pytest.mark.parametrize("model", ["classic", "adaptive", "glicko2"])
def test_first_to_three_has_no_draw_and_no_margin_above_three(model, columns):
    pairs = list(itertools.combinations(range(8), 2)) * 2
    rows = [
        {"winner": f"P{one}", "loser": f"P{other}", "winner_score": 3, "loser_score": max(3 + one - other, 0)} | columns
        for one, other in pairs
    ]
    ratings = arpad.rate(pl.DataFrame(rows), model)
    for match in (vars(ratings.predict("P0", "P7")), ratings.forecast([("P0", "P7")]).row(0, named=True)):
        assert (match["p_draw"], match["p_home"] + match["p_away"]) == (0, pytest.approx(1))
        assert 0 < match["expected_margin"] <= 3 * match["p_home"] - match["p_away"] + 1e-12
    scores = ratings.forecast([("P3", "P4")], market="score")
    assert set(scores["outcome"]) == {"3-0", "3-1", "3-2", "2-3", "1-3", "0-3"}
    assert scores["probability"].sum() == pytest.approx(1)
