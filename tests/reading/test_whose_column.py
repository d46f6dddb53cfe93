"""Columns that could be taken for the other side's, for a score, or for nothing."""

import datetime as dt

import pytest

import arpad

GAMES = [("Ann", "Bo", 3, 1), ("Bo", "Cy", 0, 2), ("Cy", "Ann", 1, 4), ("Di", "Ann", 2, 1), ("Bo", "Di", 5, 2)]
GAMES += [("Cy", "Di", 3, 0), ("Ann", "Cy", 2, 0)]
RESULTS = [(first, second, float(one > other)) for first, second, one, other in GAMES]
SCORED = "home away home_score away_score"


def sheet(header, rest):
    """`rest` writes the cells after the sides, from the row's number and its two scores."""
    return "\n".join([header, *(f"{x},{y},{rest(row, p, q)}" for row, (x, y, p, q) in enumerate(GAMES))])


@pytest.mark.parametrize(
    ("header", "won", "lost"),
    [
        ("P1,P2,P2 Won", "0", "1"),
        ("Home,Away,away_win", "False", "True"),
        ("Home,Away,is_away_winner", "False", "True"),
        ("HOME,AWAY,AWAYRESULT", "L", "W"),
        ("P1,P2,P2 Lost", "yes", "no"),
        ("Red,Blue,blueWins", "0", "1"),
        ("Blue,Red,Result", "Win", "Loss"),
        ("Yellow,Red,Winner", "1", "2"),
        ("Home,Away,Away Result", "L", "W"),
        ("Uno,Due,Due outcome", "lost", "won"),
        ("Player,Opponent,Opponent Won", "N", "Y"),
        ("P1,P2,P2 Result,P1 Result", "L,W", "W,L"),
        ("P1,P2,P1 Result,P2 Result", "W,L", "L,W"),
        ("P1,P2,P1 Win?", "Y", "N"),
        ("Team A,Team B,Result", "A", "B"),
        ("P1,P2,Winner", "1.00E+00", "2.00E+00"),
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie", "1E+00,0E+00,0E+00", "0.00E+00,1.00E+00,0E+00"),
        ("Team 1,Team 2,Winner", "Team 1", "Team 2"),
    ],
)
def test_a_result_is_that_of_the_side_in_its_header(rows, header, won, lost):
    assert rows(sheet(header, lambda _, p, q: won if p > q else lost)) == RESULTS


@pytest.mark.parametrize(("flag", "sides"), [("home_win", (1, 0)), ("away_win", (0, 1))])
def test_a_lone_flag_leaves_draws_to_the_scores_unless_it_settles_them(rows, flag, sides):
    text = f"home,away,home_score,away_score,{flag}\nAnn,Bo,2,1,{sides[0]}\nBo,Cy,0,1,{sides[1]}\nCy,Ann,1,1,0\n"
    assert rows(text, "result") == [(1,), (0,), (0.5,)]
    assert rows(text + "Ann,Cy,2,2,1\n", "result") == [(1,), (0,), (sides[1],), (sides[0],)]


@pytest.mark.parametrize("header", ["Team 1,Team 2,Team1_Score,Team2_Score", "Uno,Due,Uno Cups,Due Cups"])
def test_scores_are_kept_beside_a_winner(rows, header):
    text = sheet(f"{header},Winner", lambda row, p, q: f"{p},{q},{GAMES[row][p < q]}")
    assert rows(text, SCORED) == GAMES


@pytest.mark.parametrize("header", ["Score", "Result"])
@pytest.mark.parametrize(
    "form",
    [
        "{letter} {high}-{low}",
        "{letter} {p}-{q}",
        '"{letter}, {p}-{q}"',
        "{high}-{low} ({letter})",
        "{high}:{low} {name}",
    ],
)
def test_a_score_with_its_verdict_in_one_cell(rows, header, form):
    def cell(row, p, q):
        return form.format(letter="WL"[p < q], name=GAMES[row][p < q], high=max(p, q), low=min(p, q), p=p, q=q)

    assert rows(sheet(f"Team,Opponent,{header}", cell), f"{SCORED} result") == [
        (*game, game[2] > game[3]) for game in GAMES
    ]


@pytest.mark.parametrize("header", ["Score", "Result", "Endstand"])
def test_scores_with_a_slash(rows, header):
    assert rows(sheet(f"P1,P2,{header}", lambda _, p, q: f"{p}/{q}"), SCORED) == GAMES
    assert rows(f"P1,P2,{header}\nAnn,Bo,1/2\nBo,Cy,6/4 7/6(3)\n", SCORED) == [
        ("Ann", "Bo", 1, 2),
        ("Bo", "Cy", 13, 10),
    ]


@pytest.mark.parametrize(
    ("header", "rest"),
    [
        ("P1,P2,Zeit", lambda row, p, q: f"18:{11 + 3 * row}"),
        ("P1,P2,Zeit", lambda row, p, q: f"1{p}:0{q}"),
        ("P1,P2,Quando", lambda row, p, q: f"3/{11 + row}"),
        ("Uno,Due,Uno Strokes,Due Strokes", lambda row, p, q: f"{70 + q},{70 + p}"),
        ("P1,P2,P1 Place,P2 Place", lambda row, p, q: "1,2" if p > q else "2,1"),
    ],
)
def test_times_days_and_places_are_no_scores(run, write, header, rest):
    assert run("rate", write(sheet(header, rest))).status == 2


@pytest.mark.parametrize(
    ("header", "written"),
    [
        ("Spieltermin", lambda day: (day - dt.date(1899, 12, 30)).days),
        ("created", lambda day: (day - dt.date(1970, 1, 1)).days * 86_400),
        ("Day,Month,Year", lambda day: f"{day.day},{day.month},{day.year}"),
        ("month,day,year", lambda day: f"{day:%m,%d,%y}"),
    ],
)
def test_dates_in_other_forms_put_the_newest_match_last(rows, header, written):
    days = [dt.date(2024, 3, 5) - dt.timedelta(row * row) for row in range(len(GAMES))]
    text = sheet(f"P1,P2,Score,{header}", lambda row, p, q: f"{p}-{q},{written(days[row])}")
    assert rows(text, "date home") == [(day, game[0]) for day, game in zip(days, GAMES, strict=True)][::-1]


@pytest.mark.parametrize(("header", "steps"), [("Crowd", (0, 700, 90, 3, 1200, 40, 8)), ("Partida", range(7))])
def test_crowds_and_numbers_of_matches_are_no_dates(read, header, steps):
    text = sheet(f"P1,P2,Score,{header}", lambda row, p, q: f"{p}-{q},{44_000 + steps[row]}")
    assert "date" not in read(text).table().columns


def test_sides_that_have_not_met_twice_are_found_by_twin_headers(rows):
    assert rows("map_name,map_winner,map_loser\nPort,Ann,Bo\nDune,Cy,Di\n") == [("Ann", "Bo", 1), ("Cy", "Di", 1)]
    assert rows("pairing,result\nann_vs_bo,1-0\n") == [("ann", "bo", 1)]


def test_sides_called_team_1_and_team_2_are_no_header(rows):
    text = "Tag,Uno,Due,Endstand\n2024-03-01,Team 1,Team 2,2-1\n2024-03-02,Team 2,Team 1,2-0\n"
    assert rows(text) == [("Team 1", "Team 2", 1), ("Team 2", "Team 1", 1)]


def test_several_matches_in_a_row_are_not_one_of_teams(read):
    header = ",".join(
        f"{slot} {side} {kind}" for slot in ("Early", "Late") for side in ("Home", "Away") for kind in ("Team", "Score")
    )
    with pytest.raises(arpad.DataError, match="a row of its own"):
        read(f"{header}\nAnn,1,Bo,2,Cy,3,Di,0\nCy,1,Ann,0,Di,2,Bo,2\nBo,4,Cy,1,Ann,0,Di,1\n")


def test_a_row_for_each_side_under_any_header(rows, write, suggestions):
    text = "P1,P2,Pts 1,Pts 2,Lineup\n" + "".join(f"{x},{y},{p},{q},{n}\n" for x, y, p, q in GAMES for n in "ab")
    assert suggestions(write(text)) == [["--repeats", "merge"], ["--repeats", "keep"]]
    assert rows(text, SCORED, repeats="merge") == GAMES


def test_margins_under_the_header_weight_do_not_multiply_k(read):
    text = "winner,loser,weight\n" + "".join(f"Ann,Bo,{margin}\n" for margin in range(1, 40))
    assert "weight" not in read(text).played.columns
    assert read(text, columns={"weight": "weight"}).played["weight"].to_list() == list(range(1, 40))
    assert read("winner,loser,weight\nAnn,Bo,20\nBo,Cy,60\n").played["weight"].to_list() == [20, 60]


def test_a_loose_book_is_no_slip_but_prices_the_wrong_way_round_are(read):
    assert arpad.check(arpad.read(arpad.SAMPLE)).is_empty()
    text = "home,away,result,odds_home,odds_away,sharp_home,sharp_away\n"
    text += "".join(f"Ann,Bo,1,{prices},1.5,2.9\n" for prices in ("1.45,2.8", "1.5,2.7", "2.8,1.45"))
    assert arpad.check(read(text)).select("line", "kind").rows() == [(4, "stray odds")]
