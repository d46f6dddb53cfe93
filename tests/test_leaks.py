"""No forecast or stake knows its own match or a later one, by a second source, a coarse date or a fixtures file."""

import datetime as dt
import random

import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from leagues import by_name, frame, league
from polars.testing import assert_frame_equal

import arpad

TWICE = "The same matches are given twice"
SAMPLE = pl.read_csv(arpad.SAMPLE, try_parse_dates=True).drop_nulls("home_score")
ROUNDS = ["R128", "R64", "R32", "R16", "QF", "SF", "F"]


def moved(rows, seed, most=14):
    rng = random.Random(seed)
    days = (
        [rng.randint(-most, most) for _ in range(rows.height)] if seed % 2 else [rng.randint(-most, most)] * rows.height
    )
    return rows.with_columns(pl.col("date") + pl.duration(days=pl.lit(pl.Series(days))))


@settings(max_examples=25, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6), size=st.integers(60, 1000), scores=st.booleans(), one_file=st.booleans())
def test_a_second_copy_with_other_dates_stops_the_run_or_changes_nothing(seed, size, scores, one_file):
    """Every model, score and backtest starts from what is read."""
    rows = SAMPLE[:size]
    if not scores:
        rows = rows.with_columns(result=((pl.col("home_score") - pl.col("away_score")).sign() + 1) / 2).drop(
            "^.*_score$"
        )
    sources = [rows, moved(rows, seed)]
    try:
        read = arpad.read(pl.concat(sources) if one_file else sources).table()
    except arpad.DataError as error:
        read = str(error)
    assert TWICE in read if isinstance(read, str) else read.equals(arpad.read(rows).table())


@pytest.mark.parametrize("form", [lambda name: f"{name} F.C.", lambda name: name[::-1][:4].upper()])
def test_a_second_copy_is_found_under_other_names(form):
    other = moved(SAMPLE[200:400], 1, 2).with_columns(pl.col("home", "away").map_elements(form, return_dtype=pl.String))
    with pytest.raises(arpad.DataError, match=TWICE):
        arpad.read(SAMPLE, other)


@pytest.mark.parametrize("seed", range(12))
def test_matches_that_only_look_alike_are_all_rated(seed):
    rng, players = random.Random(seed), 2 + seed % 4 * 2
    rows = []
    for number in range(300):  # A busy ladder with no scores, in which the better player mostly wins.
        pair = sorted(rng.sample(range(players), 2), reverse=rng.random() < 0.3)
        rows.append(
            {"date": dt.date(2024, 1, 1) + dt.timedelta(number // 3), "winner": f"P{pair[0]}", "loser": f"P{pair[1]}"}
        )
    months = frame(rows).with_columns(month=pl.col("date").dt.month()).partition_by("month")
    other_league = frame(league(seed + 99, 300))
    other_league = other_league.with_columns(home="T" + pl.col("home"), away="T" + pl.col("away"))
    assert [len(arpad.read(each)) for each in (frame(rows), months, [frame(league(seed, 300)), other_league])] == [
        300,
        300,
        600,
    ]


def test_two_publishers_of_one_tour_are_refused_and_their_other_years_are_not(data):
    sackmann, tennis_data = data / "raw/tennis-sackmann", data / "raw/tennis-data"
    with pytest.raises(arpad.DataError, match=rf"{TWICE}.*atp_matches_2023\.csv, line \d+ is also .*2023\.xlsx"):
        arpad.read(sackmann / "atp_matches_202*.csv", tennis_data / "2023.xlsx")
    earlier, later = sackmann / "atp_matches_2022.csv", tennis_data / "2023.xlsx"
    assert len(arpad.read(earlier, later)) == len(arpad.read(earlier)) + len(arpad.read(later))


def test_a_cut_in_the_middle_of_an_event_knows_none_of_its_later_rounds(data):
    files = data / "raw/tennis-sackmann/atp_matches_202[34].csv"

    def known_at_the_open(matches):
        return matches.table().filter(competition="Australian Open", date=dt.date(2024, 1, 15)).height

    assert known_at_the_open(arpad.read(files, as_of="2024-01-16")) == 0
    assert known_at_the_open(arpad.read(files, as_of="2024-01-28")) <= 124  # The semi-finals were on the 26th.
    assert known_at_the_open(arpad.read(files, as_of="2024-01-30")) == known_at_the_open(arpad.read(files))
    tuning = arpad.tune(files, "classic", {"k": [20, 30]}, test_from="2024-01-16")
    assert known_at_the_open(tuning.matches.first(tuning.start)) == 0


def event(rng, name, date, players, rounds):
    rows = []
    for round_ in rounds:
        pairs = [rng.sample(players[place : place + 2], 2) for place in range(0, len(players), 2)]
        rows += [
            {"event_date": date, "event": name, "round": round_, "winner": one, "loser": other} for one, other in pairs
        ]
        players = [pair[0] for pair in pairs]
    return rows


def test_no_stake_knows_a_final_that_may_be_still_to_come():
    rng, monday, names = random.Random(0), dt.date(2024, 1, 1), [f"P{number}" for number in range(128)]
    rows = [*event(rng, "Early", monday, names, ROUNDS), *event(rng, "Slam", monday + dt.timedelta(21), names, ROUNDS)]
    later = [
        each for week in (28, 42) for each in event(rng, "Small", monday + dt.timedelta(week), names[::4], ROUNDS[2:])
    ]

    def stakes(final):
        priced = frame([*rows[:-1], final, *later]).with_columns(winner_odds=2.0, loser_odds=2.0)
        ledger = arpad.backtest(priced, "adaptive", trust_model=True, min_matches=0, min_edge=0.001).ledger
        return [ledger.filter(date=monday + dt.timedelta(week))["stake"].to_list() for week in (28, 42)]

    one, other = stakes(rows[-1]), stakes(rows[-1] | {"winner": rows[-1]["loser"], "loser": rows[-1]["winner"]})
    assert (len(one[0]) > 5, one[0], one[1] != other[1]) == (True, pytest.approx(other[0]), True)


def test_a_qualifying_file_is_rated_before_its_event():
    rng, monday = random.Random(0), dt.date(2024, 1, 1)
    main, qualifying = (
        event(rng, "Open", monday, list("ABCD"), ["SF", "F"]),
        event(rng, "Open", monday, list("AXYZ"), ["Q1", "Q2"]),
    )
    assert arpad.read(frame(main), frame(qualifying)).table()["home"].to_list() == [
        row["winner"] for row in qualifying + main
    ]


def test_a_game_with_only_its_month_is_not_known_until_that_is_over(write):
    games = write(
        "".join(
            f'[Date "{date}"]\n[White "A"]\n[Black "B"]\n[Result "1-0"]\n\n1-0\n\n'
            for date in ("2024.02.20", "2024.03.??")
        )
    )
    assert [len(arpad.read(games, as_of=date)) for date in ("2024-03-15", "2024-04-01")] == [1, 2]


def test_a_fixtures_file_cannot_ask_about_the_past(run, write):
    done = run(
        "predict", arpad.SAMPLE, "-m", "classic", "--fixtures", write("date,home,away\n2020-01-01,Dunmarrow,Eastquay\n")
    )
    assert (done.status, done.out, "games.csv, line 2" in done.err, "--as-of 2020-01-01" in done.err) == (
        2,
        "",
        True,
        True,
    )


def test_a_match_is_not_forecast_from_its_own_result():
    date, home, away = SAMPLE["date", "home", "away"].row(-1)
    ratings = arpad.rate(SAMPLE)
    for ask in (
        lambda: ratings.predict(home, away, date=date),
        lambda: arpad.predict(ratings, match=(home, away), date=date),
    ):
        with pytest.raises(arpad.DataError, match="the result of that match"):
            ask()
    assert ratings.predict(home, away, date=date + dt.timedelta(1)) == ratings.predict(home, away)


@pytest.mark.parametrize("command", ["history", "predict"])
def test_what_arpad_wrote_into_a_folder_is_not_rated(run, write, tmp_path, command):
    write("home,away,result\nA,B,1\nB,C,1\nA,C,\n")
    before = run("predict", tmp_path, "-m", "classic", "-f", "csv").rows
    assert run(command, tmp_path, "-m", "classic", "--output", "out.csv").status == 0
    assert run("predict", tmp_path, "-m", "classic", "-f", "csv").rows == before


def test_an_undated_file_and_its_earlier_copy_are_rated_once():
    rows = frame(league(1)).drop("date")
    assert_frame_equal(arpad.rate([rows[:40], rows]).table(), arpad.rate(rows).table())


def test_a_result_with_a_wrong_year_stops_the_run(write):
    games = write("date,home,away,result\n2026-01-01,A,B,1\n2062-01-08,A,B,0\n2026-01-15,A,B,1\n2026-12-01,B,A,\n")
    with pytest.raises(arpad.DataError, match="line 3, column date: '2062-01-08' is over a year past"):
        arpad.read(games)
    ratings = arpad.rate(games, skip_bad_rows=True)
    assert (by_name(ratings, "wins"), ratings.forecast().height) == ({"A": 2, "B": 0}, 1)


def test_an_unknown_context_among_fixtures_is_refused(write):
    played, coming = "home,away,result,surface\nA,B,1,Clay\n", "A,B,,Red clay\n"
    with pytest.raises(arpad.UnknownNameError, match=r"next\.csv, line 2: .*'Red clay'. Write one of Clay"):
        arpad.predict(write(played), "tennis", fixtures=write("home,away,result,surface\n" + coming, "next.csv"))
    with pytest.raises(arpad.UnknownNameError, match="line 3"):
        arpad.predict(write(played + coming), "tennis")
    assert arpad.predict(write(played + "A,B,,Grass\n"), "tennis").height == 1


def test_a_forecast_needs_no_date():
    ratings = arpad.rate([{"winner": "A", "loser": "B"}])
    assert ratings.predict("A", "B", date=None) == ratings.predict("A", "B", date="2020-01-01")
