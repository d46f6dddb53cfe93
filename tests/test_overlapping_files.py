"""A game that two files give counts once, whatever their clocks, and a doubleheader counts twice."""

import datetime as dt
import json

import pytest

import arpad

ZONE = "America/New_York"
HEADERS = "date,home,away,home_score,away_score\n"


def game(id, start, score=(3, 2), sides=("Otters", "Herons")):
    """An event as The Odds API's scores give it. Without a score it is still to come."""
    scores = score and [{"name": name, "score": str(each)} for name, each in zip(sides, score, strict=True)]
    event = {"id": id, "sport_key": "baseball_x", "sport_title": "X", "commence_time": f"2025-06-{start}:00Z"}
    return event | {"completed": bool(score), "home_team": sides[0], "away_team": sides[1], "scores": scores}


def others(day):
    return [game(f"other {n}", f"{day}T17:00", (n, 9), (f"Home {n}", f"Away {n}")) for n in range(8)]


@pytest.fixture
def pull(write):
    names = (f"pull{number}.json" for number in range(9))
    return lambda *games: write(json.dumps(games), next(names))


@pytest.fixture
def local(write):
    return lambda *rows: write(HEADERS + "".join(f"2025-06-{row}\n" for row in rows), "local.csv")


@pytest.fixture(params=[1, -1], ids=["in order", "reversed"])
def order(request):
    return request.param


def counts(*files, **options):
    matches = arpad.read(*files, **options)
    return len(matches), matches.fixtures.height


def saved(*files, **options):
    return arpad.load(arpad.rate(list(files), "classic", **options).to_dict())


@pytest.mark.parametrize("when", ["01", "01 20:10", "01 20:05"])
def test_a_game_in_utc_and_on_a_local_clock_counts_once_or_asks_for_the_zone(pull, local, order, when):
    files = [pull(game("a", "02T00:10")), local(f"{when},Otters,Herons,3,2")][::order]
    assert arpad.read(files, timezone=ZONE).table()["date"].to_list() == [dt.date(2025, 6, 1)]
    with pytest.raises(arpad.DataError, match=r"pull0\.json.* UTC.*local\.csv, line 2.*timezone"):
        arpad.read(files)


def test_no_zone_is_needed_where_it_would_change_nothing(pull, local, order):
    feed = pull(game("a", "01T17:10"), game("b", "02T00:10", (1, 0)), game("c", "02T23:10"))
    assert counts([feed, local("01,Otters,Herons,3,2")][::order]) == (3, 0)


def test_a_series_with_one_score_is_counted_game_by_game(pull, local, order):
    feed = pull(game("b", "03T00:10"), game("c", "04T00:10"))
    files = [feed, local("01,Otters,Herons,3,2", "02,Otters,Herons,3,2")][::order]
    assert [day.day for day in arpad.read(files, timezone=ZONE).table()["date"]] == [1, 2, 3]


@pytest.mark.parametrize("zone", [None, ZONE])
@pytest.mark.parametrize("starts", [("01T23:05", "01T23:11"), ("01T23:58", "02T00:03"), ("02T03:30", "02T05:00")])
def test_a_start_that_moves_between_two_pulls_is_one_game(pull, order, zone, starts):
    early, late = (game("a", start) for start in starts[::order])
    assert counts(pull(early), pull(late), timezone=zone) == (1, 0)
    assert counts(pull(game("a", starts[0], None)), pull(late), timezone=zone) == (1, 0)
    ratings = saved(pull(early), timezone=zone)
    assert ratings.update(pull(late, game("b", "03T18:00")), timezone=zone) == 1


def test_a_doubleheader_with_one_score_counts_twice(pull, local, order):
    first, second = game("a", "01T17:05"), game("b", "01T23:10")
    both, halves = pull(first, second), [pull(first, *others("01")), pull(second, *others("01"))]
    assert (counts(both), counts(halves[::order])) == ((2, 0), (10, 0))
    for listed in (1, 2):
        by_day = local(*["01,Otters,Herons,3,2"] * listed)
        assert counts([both, by_day][::order], timezone=ZONE) == (2, 0)
        assert counts([*halves, by_day][::order], timezone=ZONE) == (10, 0)


def test_one_publishers_games_are_told_apart_by_minutes(write):
    files = [write(f"{HEADERS}2025-06-01 20:{minute},Ann,Bo,1,0\n", f"{minute}.csv") for minute in (10, 20)]
    assert counts(files) == (2, 0)


def test_a_result_in_another_file_takes_the_place_of_one_fixture(pull, local, order):
    coming = pull(game("a", "01T17:05", None), game("b", "02T00:10", None))
    assert counts([coming, local("01,Otters,Herons,3,2")][::order], timezone=ZONE) == (1, 1)
    assert counts([coming, local(*["01,Otters,Herons,3,2"] * 2)][::order], timezone=ZONE) == (2, 0)
    with pytest.raises(arpad.DataError, match="timezone"):
        arpad.read([coming, local("01,Otters,Herons,3,2")][::order])
    assert counts([pull(game("b", "02T00:10")), local("01,Otters,Herons,,")][::order], timezone=ZONE) == (1, 0)
    left = arpad.read([coming, pull(game("b", "02T00:10"))][::order]).fixtures
    assert left["id"].to_list() == ["a"]


def test_teammates_may_be_listed_in_another_order(write):
    rows = ("2025-06-01,Ann & Bo,Cy & Di,21,9\n", "2025-06-01,Bo & Ann,Di & Cy,21,9\n")
    assert counts([write(HEADERS + row, f"{n}.csv") for n, row in enumerate(rows)], pairs="split") == (1, 0)


@pytest.mark.parametrize(("zone", "start", "day"), [(ZONE, "03T00:10", "02"), ("Australia/Sydney", "01T23:10", "02")])
def test_update_counts_a_game_on_two_clocks_once_or_asks_for_the_zone(pull, local, order, zone, start, day):
    first, second = [pull(game("a", start)), local(f"{day},Otters,Herons,3,2")][::order]
    assert saved(first, timezone=zone).update(second, timezone=zone) == 0
    with pytest.raises(arpad.DataError, match=r"Nothing was added.*timezone"):
        saved(first).update(second)


def test_update_names_a_game_that_may_be_held_on_another_clock(write, local, caplog):
    ratings = saved(local("01,Otters,Herons,3,2"))
    assert ratings.update(write(HEADERS + "2025-06-02T00:10:00Z,Otters,Herons,3,2\n")) == 1
    assert "the same result a day apart" in caplog.text


def test_update_adds_the_second_game_of_a_doubleheader_once(pull, local):
    first, second = game("a", "01T17:05"), game("b", "01T23:10")
    later = [pull(second), pull(first, second), local(*["01,Otters,Herons,3,2"] * 2)]
    for files in (later, later[::-1]):
        ratings = saved(pull(first), timezone=ZONE)
        assert [ratings.update(each, timezone=ZONE) for each in files] == [1, 0, 0]


def test_update_does_not_bring_back_a_fixture_whose_result_is_held(pull):
    ratings = saved(pull(game("a", "01T17:11")))
    ratings.update(pull(game("a", "01T17:05", None), game("b", "01T23:10", None)))
    assert arpad.predict(ratings).height == 1


def test_a_nightly_job_over_a_growing_folder_rates_each_game_once(run, pull, local):
    files, added = [], []
    for file in (
        local("01,Otters,Herons,3,2"),
        pull(game("a", "02T00:10"), game("b", "02T17:05"), game("c", "02T23:58", None)),
        pull(game("b", "02T17:09"), game("c", "03T00:04"), game("d", "04T00:10", None)),
        pull(game("c", "03T00:04"), game("d", "04T00:12")),
    ):
        files.append(file)
        done = run("rate", *files, "-m", "classic", "--timezone", ZONE, "--state", "state.json", "-f", "csv")
        added.append(int(done.rows[0]["matches"]))
    assert added == [1, 2, 3, 4]


@pytest.mark.parametrize("times", [(" 8:00 PM ET", " 8:00 PM ET"), ("T20:00-05:00", "T20:00-04:00")])
def test_summer_time_moves_no_match_to_another_day(write, tmp_path, times):
    rows = ["date,home,away,score\n", f"2024-03-09{times[0]},A,B,1-0\n", f"2024-03-12{times[1]},B,C,2-0\n"]
    for count in (2, 3):
        ratings = arpad.rate(write("".join(rows[:count])), state=tmp_path / "state.json")
    assert ratings.table()["matches"].sum() == 4
    assert arpad.read(write("".join(rows))).table()["date"].dt.day().to_list() == [9, 12]


def test_a_second_export_with_other_ids_is_a_copy(write):
    rows = ["2024-03-01,A,B,1-0", "2024-03-05,B,C,2-0", "2024-03-09,C,A,3-0"]
    files = [
        write(
            "id,date,home,away,score\n" + "".join(f"{n},{row}\n" for n, row in enumerate(rows, start)), f"{start}.csv"
        )
        for start in (1, 101)
    ]
    assert len(arpad.read(files)) == 3


def test_update_names_a_result_whose_sides_it_holds_the_other_way_round(local, caplog):
    ratings = saved(local("01,Otters,Herons,3,2"))
    assert ratings.update(local("01,Herons,Otters,2,3")) == 1
    assert "the same sides the other way round" in caplog.text
