"""Outcomes, repeats, and the rows that are left out, doubted or refused."""

import datetime as dt

import pytest

import arpad

SCORES = "date,home,away,home_score,away_score\n"


def kinds(matches):
    return arpad.check(matches).select("line", "kind", "used").rows()


@pytest.mark.parametrize(
    "spellings",
    [
        "1 0.5 0",
        "H D A",
        "1-0 1/2-1/2 0-1",
        "1:0 ½-½ 0:1",
        "win draw loss",
        "W T L",
        "1 X 2",
        "Home Tie Away",
        "Ann = Bo",
    ],
)
def test_ways_of_writing_a_result(rows, spellings):
    text = "home,away,result\n" + "".join(f"Ann,Bo,{each}\n" for each in spellings.split())
    assert rows(text, "result") == [(1,), (0.5,), (0,)]


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("3-1", (3, 1, 1)),
        ("0 \u2013 2", (0, 2, 0)),
        ("2:2", (2, 2, 0.5)),
        ("2-1 (0-1)", (2, 1, 1)),
        ("2½-1½", (2.5, 1.5, 1)),
        ("7-6(5) 0-6 7-5", (14, 17, 1)),
        ("6-4 4-6 [8-10]", (10, 11, 0)),
    ],
)
@pytest.mark.parametrize("header", ["Score", "Result"])
def test_a_score_in_one_column(rows, header, score, expected):
    assert rows(f"Home,Away,{header}\nAnn,Bo,{score}\n", "home_score away_score result") == [expected]


def test_a_score_follows_the_order_of_the_columns_and_says_so(read):
    matches = read("Away,Home,Score\nAnn,Bo,3-1\n")
    assert matches.table().select("home", "home_score", "result").rows() == [("Bo", 1, 0)]
    assert "score of Away first" in matches.account.notes[0]


def test_the_result_overrides_the_scores_and_check_points_at_it(read):
    matches = read("home,away,home_score,away_score,result\nAnn,Bo,1,2,1\n")
    assert matches.played["result"].to_list() == [1]
    assert kinds(matches) == [(2, "result against score", True)]


@pytest.mark.parametrize(
    ("header", "cell", "result"),
    [("Note", "", 0.5), ("Surface", "Clay", 1), ("shootout_winner", "Ann", 1), ("Status", "pens", 1)],
)
def test_winner_and_loser_with_equal_scores(rows, header, cell, result):
    assert rows(f"Winner,Loser,Winner Score,Loser Score,{header}\nAnn,Bo,2,2,{cell}\n", "result") == [(result,)]


def test_matches_that_were_not_played_are_counted_and_not_rated(run, write):
    lines = ["1,", "1,Walkover", "0,Forfeit", "*,", ",Postponed", "0,Time forfeit", ",Scheduled"]
    path = write("home,away,result,status\n" + "".join(f"Ann,Bo,{line}\n" for line in lines))
    matches = arpad.read(path)
    assert matches.played["line"].to_list() == [2, 7]
    assert matches.fixtures["line"].to_list() == [8]
    assert "4 rows left out (1 forfeit, 1 postponed, 1 unfinished, 1 walkover)" in run("rate", path).err


def test_a_retirement_gives_a_result_but_no_margin(rows):
    text = "Winner,Loser,Score\nAnn,Bo,2-6 1-0 RET\nAnn,Bo,6-1 6-2\n"
    assert rows(text, "result home_score away_score") == [(1, None, None), (1, 12, 3)]


def test_a_retirement_with_no_winner_named_is_left_out(read):
    matches = read("Player 1,Player 2,Score\nAnn,Bo,6-2 1-0 ret.\nAnn,Bo,6-1 6-2\n")
    assert matches.account.reasons() == {"retirement with no winner named": 1}


def test_blank_rows_notes_totals_byes_and_repeated_headers_are_counted(read):
    body = (
        "2024-01-01,Ann,Bo,1,0\n,,,,\nWeek 2\n" + SCORES + "2024-01-08,Ann,BYE,,\n2024-01-08,Cy,Bo,P,P\nTotal,,,1,0\n"
    )
    matches = read("Club ladder\n\n" + SCORES + body)
    assert matches.played["line"].to_list() == [4]
    assert matches.account.reasons() == dict.fromkeys(
        ["blank", "note", "repeated header", "bye", "postponed", "total"], 1
    )


def test_a_row_with_an_id_repeated_in_every_column_is_rated_once(read):
    matches = read("id,home,away,result\n1,Ann,Bo,1\n1,Ann,Bo,1\n2,Ann,Bo,1\n")
    assert (len(matches), matches.account.reasons()) == (2, {"repeat": 1})


def test_the_same_dated_match_in_two_files_is_rated_once(write):
    twice_in_a_day = SCORES + "2024-01-01,Ann,Bo,1,0\n" * 2
    matches = arpad.read(
        write(twice_in_a_day, "E0.csv"), write(twice_in_a_day + "2024-01-02,Bo,Ann,2,2\n", "E0 (1).csv")
    )
    assert (len(matches), matches.account.reasons()) == (3, {"repeat": 2})


def test_a_result_in_another_file_replaces_its_fixture(write):
    matches = arpad.read(write(SCORES + "2024-01-01,Ann,Bo,,\n", "a.csv"), write(SCORES + "2024-01-01,Ann,Bo,1,0\n"))
    assert (len(matches), matches.fixtures.height) == (1, 0)


def test_one_id_with_different_content_is_rated_twice_and_listed(read):
    matches = read("id,home,away,result\n1,Ann,Bo,1\n1,Ann,Cy,1\n")
    assert (len(matches), kinds(matches)) == (2, [(3, "repeated id", True)])


def test_the_same_pair_twice_in_a_day_is_rated_twice_and_listed(read):
    matches = read(SCORES + "2024-01-01,Ann,Bo,1,0\n2024-01-01,Bo,Ann,1,0\n")
    assert (len(matches), kinds(matches)) == (2, [(3, "same pair", True)])


def test_an_absurd_score_is_listed(read):
    text = "home,away,home_score,away_score\n" + "Ann,Bo,2,1\n" * 9 + "Ann,Bo,211,1\n"
    assert kinds(read(text)) == [(11, "absurd score", True)]


def test_an_unplayed_row_in_a_finished_season_is_no_fixture(read):
    matches = read("season,home,away,result\n2023,Ann,Bo,1\n2023,Bo,Ann,\n2024,Ann,Bo,1\n2024,Bo,Ann,\n")
    assert matches.fixtures["line"].to_list() == [5]
    assert matches.account.reasons() == {"never played": 1}


@pytest.mark.parametrize(
    ("row", "column", "value"),
    [
        ("2024-01-02,Ann,ann,1,0", "away", "'Ann' plays itself"),
        ("2024-01-02,Ann,Bo,7O,0", "home_score", "'7O'"),
        ("2024-01-02,Ann,Bo,-2e9,0", "home_score", "'-2e9'"),
        ("2024-01-02,Ann,Bo,1,", "away_score", "'' is missing"),
        ("2024-02-30,Ann,Bo,1,0", "date", "'2024-02-30'"),
        ("soon,Ann,Bo,1,0", "date", "'soon'"),
        (",Ann,Bo,1,0", "date", "''"),
        ("2024-01-02,,Bo,1,0", "home", "'' is not a name"),
    ],
)
def test_a_bad_row_stops_the_run_unless_it_is_skipped(run, write, row, column, value):
    path = write(f"{SCORES}2024-01-01,Ann,Bo,1,0\n{row}\n")
    stopped = run("rate", path.name)
    assert stopped.status == 2
    assert f"games.csv, line 3, column {column}: {value}" in " ".join(stopped.err.split())
    skipped = run("rate", path, "--skip-bad-rows", "--format", "csv")
    assert [row["matches"] for row in skipped.rows] == ["1", "1"]
    assert "1 row left out (1 bad)" in skipped.err


def test_line_numbers_count_the_lines_inside_quotes(read):
    with pytest.raises(arpad.DataError, match="line 4, column result"):
        read('home,away,result,note\nAnn,Bo,1,"two\nlines"\nAnn,Bo,maybe,\n')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \r\n\r\n", "is empty"),
        ("home,away,result\n", "header but no matches.*'home', 'away', 'result'"),
        ("fruit,price\npear,3\n", "no columns were recognised.*'fruit', 'price'.*columns="),
        ("home,away,home_score\nAnn,Bo,1\n", "only one side has a score"),
        ("Div,Date,HomeTeam,AwayTeam,FTHG\nE0,13/01/24,Ann,Bo,1\n", "only one side has a score"),
        ("home,away,result\nHale, Tim,Bo,1\n", "line 2.*more cells than headers"),
        ('home,away,result\n"Ann,Bo,1\nCy,Di,0\n', "line 2: a quotation mark"),
        ("home,away,result,result\nAnn,Bo,1,0\n", "two columns are called 'result'"),
        ("home,away,result\nAnn,Bo,*\n", r"every row was left out \(1 unfinished"),
        ("Player 1,Player 2,Winner\nAnn,Bo,Cy\n", "'Cy' is neither side"),
        ("home,away,score\nAnn,Bo,99999999999-0\n", "is not a score"),
    ],
)
def test_a_file_that_cannot_be_rated_says_why(read, text, message):
    with pytest.raises(arpad.DataError, match=message):
        read(text)


def test_a_log_that_lists_each_match_for_both_sides_rates_it_once(read):
    log = read(
        "Date,Team,Opponent,Venue,GF,GA\n"
        "2024-03-14,Ann,Bo,A,2,1\n2024-03-14,Ann,Bo,A,2,1\n2024-03-21,Ann,Cy,H,0,0\n2024-03-28,Ann,Bo,H,,\n"
        "2024-03-14,BO,Ann,H,1,2\n2024-03-14,Bo,Ann,H,1,2\n2024-03-28,Bo,Ann,A,,\n"
    )
    played = [("Bo", "Ann", 1, 2), ("Bo", "Ann", 1, 2), ("Ann", "Cy", 0, 0)]
    assert log.table()["home", "away", "home_score", "away_score"].rows() == played
    assert (log.fixtures.height, log.account.reasons()) == (1, {"repeat": 3})


@pytest.mark.parametrize(
    "text",
    [
        "Player,Opponent,Result\nAnn,Bo,W\nBo,Ann,L\nAnn,Bo,L\n",
        "Date,Player,Opponent,Result\n2024-03-14,Ann,Bo,W\n2024-03-14,Bo,Ann,L\n2024-03-15,Ann,Bo,W\n",
        "Date,White,Black,Result\n2024-03-14,Ann,Bo,1-0\n2024-03-14,Bo,Ann,0-1\n",
    ],
)
def test_a_rematch_is_not_taken_for_the_other_side_of_a_match(read, text):
    assert len(read(text)) == text.count("\n") - 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Player 1,Player 2,Winner,Score\nAnn,Bo,Bo,21-15\nAnn,Cy,Ann,21-3\n", [(0, 15, 21), (1, 21, 3)]),
        ("Player 1,Player 2,Winner,Score\nAnn,Bo,Bo,15-21\nAnn,Cy,Ann,21-3\n", [(0, 15, 21), (1, 21, 3)]),
        (
            "Player 1,Player 2,Game 1,Game 2,Game 3\nAnn,Bo,11-9,2-11,11-9\nAnn,Cy,4-11,5-11,\n",
            [(1, 24, 29), (0, 9, 22)],
        ),
        (
            "Winner,Loser,Score,Draw?\nAnn,Bo,,yes\nAnn,Cy,2-1,\nAnn,Di,2-1,no\n",
            [(0.5, None, None), (1, 2, 1), (1, 2, 1)],
        ),
        ("Winner,Loser,Score,Draw\nAnn,Bo,7-6,Y\n", [(1, 7, 6)]),
        ("Winner,Loser,Score,Draw\nAnn,Bo,7-6,Main\n", [(1, 7, 6)]),
        ("Player 1,Player 2,Winner,Set 1,Set 2,Set 3\nAnn,Bo,Ann,11-9,11-9,-\n", [(1, 22, 18)]),
        ("Player 1,Player 2,Score,Notes\nAnn,Bo,21-0,Forfeit\nAnn,Cy,9-21,no forfeit after all\n", [(0, 9, 21)]),
    ],
)
def test_outcomes_as_clubs_write_them(rows, text, expected):
    assert rows(text, "result home_score away_score") == expected


def test_a_date_typed_once_a_day_is_filled_down(rows):
    text = "date,home,away,result\n2024-03-01,A,B,1\n,A,C,1\n2024-03-08,B,C,1\n,B,A,0\n,C,A,\n"
    assert [day.day for (day,) in rows(text, "date")] == [1, 1, 8, 8]


def test_a_score_that_became_a_date_is_explained(read):
    with pytest.raises(arpad.DataError, match=r"line 3.*has made a date of it"):
        read("home,away,score\nAnn,Bo,0-0\nAnn,Cy,03-Jan\n")


def test_a_result_in_the_future_is_doubted(read):
    assert kinds(read(SCORES + f"2024-03-01,A,B,1,0\n{dt.date.today() + dt.timedelta(30)},A,C,1,0\n")) == [
        (3, "future date", True)
    ]


@pytest.mark.parametrize(
    ("games", "count"),
    [("A,B,C,D,W\nC,E,A,F,L\n", 2), ("A,B,C,D,W\nB,A,C,D,W\nC,D,A,B,L\nD,C,A,B,L\n", 1)],
)
def test_a_log_of_doubles_compares_whole_sides(read, games, count):
    assert len(read("Player,Partner,Opponent 1,Opponent 2,Result\n" + games)) == count


def test_each_side_may_keep_its_log_in_its_own_file(write):
    head = "Date,Team,Opponent,GF,GA\n2024-03-01,"
    assert len(arpad.read(write(head + "A,B,2,1\n", "a.csv"), write(head + "B,A,1,2\n", "b.csv"))) == 1


def test_a_date_that_is_said_to_be_unknown_is_not_filled_down(read):
    with pytest.raises(arpad.DataError, match="line 3, column date"):
        read("date,home,away,result\n2024-03-01,A,B,1\n?,B,D,1\nTBD,C,D,1\n")


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (SCORES + "2024-01-01,Ann,Bo,7O,0\n", (None, 2, "7O")),
        (SCORES + "2024-01-01,Ann,Bo,1,0\n2024-01-02,Ann,Ann,1,0\n", ("skip_bad_rows", 3, "Ann")),
        (SCORES + "03/04/2024,Ann,Bo,1,0\n", ("date_order", None, "03/04/2024")),
        ('home,away,result\n"Ann,Bo,1\nCy,Di,0\n', (None, 2, '"Ann,Bo,1')),
    ],
)
def test_an_error_carries_its_facts(write, text, facts):
    path = write(text)
    with pytest.raises(arpad.DataError) as caught:
        arpad.read(path)
    error = caught.value
    assert (error.file, error.option, error.line, error.value) == (str(path), *facts)


@pytest.mark.parametrize(("sides", "is_chess"), [("White,Black", True), ("Home,Away", False)])
def test_the_summary_says_whether_the_games_are_chess(read, sides, is_chess):
    assert read(f"{sides},Result\nAnn,Bo,1-0\n").account.is_chess == is_chess
