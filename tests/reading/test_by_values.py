"""Sheets whose headers say little, say the wrong thing, or are missing."""

import datetime as dt
import json

import pytest

import arpad

SCORED = "home away home_score away_score"
FIRST, SECOND = {"home": "Ann", "away": "Bo", "score": "2-1"}, {"home": "Bo", "away": "Cy", "score": "0-3"}
NESTED = [
    {"home": {"name": "Ann"}, "away": {"name": "Bo"}, "score": {"home": 2, "away": 1}},
    {"home": {"name": "Bo"}, "away": {"name": "Cy"}, "score": {"home": 0, "away": 3}},
]


@pytest.mark.parametrize(
    "text",
    [
        "Uno,Due,Endstand\nAnn,Bo,2-1\nBo,Cy,0-3\n",
        "Our results\n\nUno,x_uno,Due,x_due\nAnn,2,Bo,1\nBo,0,Cy,3\n",
        "Ann,2,Bo,1\nBo,0,Cy,3\n",
        "20240301:Ann:Bo:2:1\n20240302:Bo:Cy:0:3\n",
        "Match,Score\nAnn vs Bo,2-1\nBo v Cy,0-3\n",
        "Game ID,Team,Score\n7,Ann,2\n8,Bo,0\n7,Bo,1\n8,Cy,3\n",
        "Home,Away,Home Score,Away Score,Home 2,Away 2\nAnn,Bo,2,1,1,0\nBo,Cy,0,3,0,2\n",
        "Heim,Gast,Tore Heim,Tore Gast\nAnn,Bo,2,1\nBo,Cy,0,3\n",
        "Gast Name,Verein Heim,Heim Tore,Gast Tore\nBo,Ann,2,1\nCy,Bo,0,3\n",
        "Team 1,Team 1 Player 1,Team 1 Player 2,Team 2,Score\nAnn,X,Y,Bo,2-1\nBo,X,Z,Cy,0-3\n",
        "Notes\n\n| **Home** | Away | Score |\n|--|:-:|-:|\n| **Ann** | Bo | 2-1 |\n| Bo | Cy | 0-3 |\n\nEnd | no\n",
        json.dumps({"may": [FIRST], "june": [SECOND]}),
        json.dumps({"a": FIRST, "b": SECOND}, indent=1),
        json.dumps({"players": [{"name": "Ann"}], "rounds": [{"title": "1", "games": [each]} for each in NESTED]}),
    ],
)
def test_sides_and_scores_are_found(read, text):
    table = read(text).table()
    assert table[SCORED.split()].rows() == [("Ann", "Bo", 2, 1), ("Bo", "Cy", 0, 3)]
    assert "home_2" not in table.columns


@pytest.mark.parametrize(
    "text",
    [
        "Uno,Due,Quux\nAnn,Bo,Ann\nBo,Cy,Cy\nCy,Ann,draw\n",
        "Quux,Uno,Due\nAnn,Ann,Bo\nCy,Bo,Cy\ndraw,Cy,Ann\n",
        "Team 1,Team 2,Toss,Champ\nAnn,Bo,Bo,Ann\nBo,Cy,Bo,Cy\nCy,Ann,Cy,tie\n",
        "Player 1,Player 2,Loser\nAnn,Bo,Bo\nBo,Cy,Bo\nCy,Ann,draw\n",
        "Team 1,Team 2,Result\nAnn,Bo,Ann won by 5 runs\nBo,Cy,Cy won by 2 wickets\nCy,Ann,tied\n",
        "Team 1,Team 2,Result,Winner\nAnn,Bo,runs,Ann\nBo,Cy,wickets,Cy\nCy,Ann,tie,\n",
        "Player 1,Player 2,Score\nAnn,Bo,1\nBo,Cy,0\nCy,Ann,0.5\n",
        "Player 1,Player 2,Result\nAnn,Bo,1\nBo,Cy,-1\nCy,Ann,0\n",
        "p1,p2,p1_won,p2_won\nAnn,Bo,True,False\nBo,Cy,False,True\nCy,Ann,False,False\n",
        "p1,p2,set1_p1,set1_p2,set2_p1,set2_p2\nAnn,Bo,6,1,6,2\nBo,Cy,1,6,2,6\nCy,Ann,6,1,1,6\n",
        "p1,p2,Result,Score\nAnn,Bo,G,2-0\nBo,Cy,P,0-1\nCy,Ann,E,1-1\n",
    ],
)
def test_the_winner_is_found(rows, text):
    assert rows(text) == [("Ann", "Bo", 1), ("Bo", "Cy", 0), ("Cy", "Ann", 0.5)]


@pytest.mark.parametrize(
    "headers",
    [
        "WO,WD,LO,LD,x,y",
        "red_offense,red_defense,blue_offense,blue_defense,red_score,blue_score",
        "offense_red,defense_red,offense_blue,defense_blue,red_score,blue_score",
        "t1p1,t1p2,t2p1,t2p2,t1_score,t2_score",
        "player1_team1,player2_team1,player1_team2,player2_team2,score_team1,score_team2",
        "A1,A2,B1,B2,Score A,Score B",
    ],
)
def test_seats_are_teammates(rows, headers):
    text = f"{headers}\nAnn,Bo,Cy,Di,10,4\nBo,Cy,Di,Ann,10,2\nCy,Ann,Bo,Di,10,8\n"
    assert rows(text, "home home_2 away away_2 result")[1] == ("Bo", "Cy", "Di", "Ann", 1)


@pytest.mark.parametrize("joiner", [" + ", "+", " & ", "/", " and ", ", "])
def test_pairs_whose_members_also_play_apart(read, joiner):
    text = "Team 1;Team 2;Winner\nAnn_Bo;Cy_Di;Bo_Ann\nCy_Ann;Di_Bo;Di\n".replace("_", joiner)
    table = read(text).table()["home", "home_2", "away", "away_2", "result"]
    assert table.rows() == [("Ann", "Bo", "Cy", "Di", 1), ("Cy", "Ann", "Di", "Bo", 0)]
    assert len(read(text.replace(";Di\n", ";draw\n").replace(f";Bo{joiner}Ann", ";draw"), pairs="keep").names) == 4


@pytest.mark.parametrize(
    "names",
    [
        ["Bosnia & Herzegovina", "Trinidad & Tobago", "Wales"],
        ["Serbia and Montenegro", "Serbia", "Montenegro", "Wales", "Peru"],
        ["Hale, Tim", "Hale, Ann", "Li, Tim", "Li, Ann"],
        ["C++", "Command R+", "org/small", "org/large"],
    ],
)
def test_a_name_with_a_sign_in_it_stays_whole(read, names):
    text = "home;away;result\n" + "".join(f"{one};{other};1\n" for one in names for other in names if one != other)
    assert sorted(read(text).names) == sorted(names)


def test_first_and_last_names_are_joined(rows):
    assert rows("winnerFirstName,winnerLastName,loserFirstName,loserLastName\nAnn,Li,Ann,Wu\n") == [
        ("Ann Li", "Ann Wu", 1)
    ]


def test_an_own_log_is_named_after_its_file(read):
    assert read("Opponent,Result\nBo,Win\nCy,Loss\n", "Ann.csv").table()["home", "away", "result"].rows() == [
        ("Ann", "Bo", 1),
        ("Ann", "Cy", 0),
    ]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("weight", "155 170"), ("neutral", "Hall Park"), ("best_of", "short long")],
)
def test_an_optional_column_that_does_not_fit_is_not_used(read, header, cells):
    matches = read(f"home,away,result,{header}\n" + "".join(f"Ann,Bo,1,{cell}\n" for cell in cells.split()))
    assert matches.table().columns == ["home", "away", "result"]
    assert f"{header} is not used" in matches.account.notes[0]


@pytest.mark.parametrize("extra", ["home_rank,away_rank", "home_rest,away_rest", "home_kit,away_kit"])
def test_numbers_beside_fixtures_are_not_taken_for_scores(read, extra):
    assert read(f"home,away,{extra}\nAnn,Bo,3,1\nBo,Cy,1,2\n").fixtures.height == 2


def test_an_unknown_pair_of_numbers_is_offered_as_the_scores(suggestions, run, write):
    path = write("home,away,home_xyz,away_xyz\nAnn,Bo,3,1\nBo,Cy,1,2\n")
    (options,) = suggestions(path)
    assert [float(row["result"]) for row in run("history", path, *options, "-f", "csv").rows] == [1, 0]


@pytest.mark.parametrize(
    ("scores", "played"),
    [
        ("2:1 0:0 19:45 15:00", 2),
        ("25:23 20:30 31:28", 3),
        ("25-23 20:30", 1),
        ("15:00 17:30", 0),
        ("21:15 10:10 9:21", 3),
    ],
)
def test_kick_off_times_among_scores(read, scores, played):
    assert len(read("home,away,score\n" + "".join(f"Ann,Bo,{each}\n" for each in scores.split()))) == played


def test_negative_scores(rows):
    assert rows("home,away,score\nAnn,Bo,-3--5\nAnn,Bo,-1-2\n", "home_score away_score result") == [
        (-3, -5, 1),
        (-1, 2, 0),
    ]


@pytest.mark.parametrize(
    ("text", "message", "results"),
    [
        ("p1,p2,Winner,Score 1,Score 2\nA,B,A,70,72\nA,B,B,75,71\n", "line 2.*contradicts", [[1, 0], [0, 1]]),
        ("p1,p2,Winner,Result\nA,B,A,L\nA,B,B,W\n", "line 2.*contradicts column Winner", [[1, 0]]),
        ("p1,p2,Winner\nA,B,0\nA,C,1\nA,D,1\n", "'0' and '1'", [[0, 1, 1], [1, 0, 0]]),
        ("Uno,Due\nAnn,Bo\nBo,Cy\n", "outcome", [[1, 1], [1, 1]]),
        ("p1,p2,Result\nA,B,W\nB,A,L\nA,C,L\nC,A,W\n", "line 3.*mirrors", [[1, 0], [1, 0, 0, 1]]),
        ("p1,p2,Score,Player\nA,B,2-1,X\nA,B,2-1,Y\nA,C,0-1,X\nA,C,0-1,Z\n", "repeats", [[1, 0], [1, 1, 0, 0]]),
        ("Date,p1,p2,Result\n01/02/2024,A,B,V\n02/02/2024,A,B,D\n", "'D' and 'V'", [[1, 0], [1, 0], [0, 1], [0, 1]]),
    ],
)
def test_what_could_be_read_two_ways_stops_with_each_way(run, write, suggestions, text, message, results):
    with pytest.raises(arpad.DataError, match=message):
        arpad.read(path := write(text))
    histories = [run("history", path, *options, "-f", "csv").rows for options in suggestions(path)]
    assert [[float(row["result"]) for row in rows] for rows in histories] == results


def test_skipping_is_not_suggested_when_most_rows_are_bad(suggestions, write):
    assert suggestions(write("home,away,result\nA,A,1\nB,B,1\nA,B,1\n")) == []
    assert suggestions(write("home,away,result\nA,A,1\nB,C,1\nA,B,1\n")) == [["--skip-bad-rows"]]


def test_a_series_under_one_id_is_not_merged(read):
    assert len(read("id,home,away,result,Game\n1,A,B,1,1\n1,A,B,1,2\n")) == 2
    assert len(read("id,home,away,result,Clock\n1,A,B,1,31\n1,A,B,1,28\n1,A,B,0,40\n")) == 3


def test_logs_that_shorten_the_opponent_are_merged(read):
    days = [("2024-03-14", 2, 1), ("2024-03-21", 0, 0), ("2024-03-28", 1, 3)]
    text = "Date,Team,Opponent,GF,GA\n" + "".join(
        f"{day},Ash United,Elm,{one},{other}\n{day},Elm,Ash Utd,{other},{one}\n" for day, one, other in days
    )
    assert arpad.rate(read(text)).table()["name", "matches"].sort("name").rows() == [("Ash United", 3), ("Elm", 3)]


def test_a_role_can_be_switched_off(run, write):
    path = write("Home,Away,Result,Weight,Score\nAnn,Bo,1,3,0-1\n")
    (row,) = run("history", path, "--column", "weight=", "--column", "result=", "-f", "csv").rows
    assert (float(row["result"]), float(row["home_change"])) == (0, -10)


@pytest.mark.parametrize(
    "options",
    [
        {"columns": {"time": "At"}},
        {"columns": {"odds_home": "Price"}},
        {"columns": {"context": "Empty"}},
        {"columns": {"home_rating": "At"}},
        {"columns": {"round": "Price"}},
    ],
)
def test_a_column_that_has_no_effect_is_an_error(read, options):
    with pytest.raises(arpad.DataError, match="has no effect"):
        read("Home,Away,Result,At,Price,Empty\nAnn,Bo,1,19:00,2.5,\n", **options)


def test_an_undated_file_can_be_read_from_the_bottom_up(rows):
    assert rows("Winner,Loser\nAnn,Bo\nCy,Di\n", "home", bottom_up=True) == [("Cy",), ("Ann",)]


@pytest.mark.parametrize("days", ["30 Dec,2 Jan", "12/30,1/2", "1230,102"])
def test_a_year_completes_the_dates_and_turns_over(rows, days):
    text = "Date,Winner,Loser\n" + "".join(f"{day},Ann,Bo\n" for day in days.split(","))
    assert rows(text, "date", year=2023) == [(dt.date(2023, 12, 30),), (dt.date(2024, 1, 2),)]


@pytest.mark.parametrize(
    "text",
    [
        "Date,White,Black,Result\n" + "2024-03-01,Ash,Elm,1-0\n2024-03-01,Elm,Ash,1/2-1/2\n" * 7,
        "Date,Winner,Winner 2,Loser,Loser 2\n2024-03-01,A,B,C,D\n2024-03-01,A,C,B,D\n",
        "Player 1,Player 2,Winner,Score\nAnn,Bo,Ann,0-11 11-9 0-11 11-9 11-9\nAnn,Bo,Bo,1-11 1-11 1-11\n",
        "home,away,result\nTim,Tom,1\nIran,Bo,1\nIraq,Bo,1\nMaria,Mario,1\n",
    ],
)
def test_check_raises_no_false_alarm(read, text):
    assert arpad.check(read(text)).is_empty()


def test_a_year_that_is_too_late_is_pointed_at(read):
    days = ["2023-03-01", "2023-03-08", "2024-03-15", "2023-03-22", "2023-03-29"]
    assert arpad.check(read("date,winner,loser\n" + "".join(f"{day},A,B\n" for day in days)))["line"].to_list() == [4]


def test_a_header_is_never_taken_for_a_pattern(rows):
    assert rows("^Uno$,Due,*,Score\nAnn,Bo,x,2-1\nBo,Cy,y,0-3\n") == [("Ann", "Bo", 1), ("Bo", "Cy", 0)]


def test_doubles_that_are_listed_for_both_sides_are_rated_once(read):
    games = ["A + B,C + D,10-4", "D + C,B + A,4-10", "A + C,B + D,10-8", "B + D,A + C,8-10"]
    assert len(read("Team 1,Team 2,Score\n" + "\n".join(games))) == 2


def test_a_last_column_with_no_header_is_a_column_if_most_rows_fill_it(rows):
    assert rows("home,away,score,\nAnn,Bo,1-0,rain\nBo,Cy,0-2,sun\n") == [("Ann", "Bo", 1), ("Bo", "Cy", 0)]


def test_a_column_for_each_map_is_offered_only_as_a_whole(write, suggestions, read):
    text = "team1,team2,Dust,Nuke,Mirage\nAa,Bb,16-3,9-16,7-16\nBb,Cc,,16-12,\nCc,Aa,16-5,,\nAa,Bb,,,16-14\n"
    assert suggestions(write(text)) == [["--column", "score=Dust+Nuke+Mirage"]]
    assert read(text, columns={"score": "Dust+Nuke+Mirage"}).table()["result"].to_list() == [0, 1, 1, 1]


@pytest.mark.parametrize("step", [1, -1])
def test_a_long_run_of_goalless_matches_at_one_end_is_not_rated_as_draws(read, step):
    games = [f"Ann,Bo {n},{n % 3},1" for n in range(12)] + [f"Cy,Bo {n},0,0" for n in range(6)]
    header = "home,away,home_score,away_score\n"
    with pytest.raises(arpad.DataError, match="a run of 6 matches"):
        read(header + "\n".join(games[::step]))
    assert len(read(header + "\n".join(games[::step]), skip_bad_rows=True)) == 12
    assert len(read(header + "\n".join(games[:-1][::step]))) == 17


def test_a_no_contest_in_the_column_of_draws_hides_no_draw(rows):
    text = "winner,loser,draw\nAnn,Bo,0\nBo,Cy,draw\nCy,Ann,nc\nAnn,Cy,0\n"
    assert rows(text) == [("Ann", "Bo", 1), ("Bo", "Cy", 0.5), ("Ann", "Cy", 1)]


def test_a_winner_may_be_given_by_its_number_in_a_pairing(rows):
    text = "matchup,winner\nAnn_vs_Bo,agent2\nBo_vs_Cy,agent1\nCy_vs_Ann,draw\n"
    assert rows(text) == [("Ann", "Bo", 0), ("Bo", "Cy", 1), ("Cy", "Ann", 0.5)]


def test_a_log_with_other_names_in_it_is_offered_as_a_log(write, suggestions):
    text = "W/L,Colours,Vs\nWin,Red,Ann\nLoss,Blue,Bo\nWin,Red,Ann\n"
    assert suggestions(write(text))[0] == ["--shape", "log"]


def test_the_winners_score_is_not_taken_for_a_players(read):
    text = "Lieu,Score vainqueur,Score perdant,Score mi-temps vainqueur\nMilan,23,17,12\nParis,22,18,10\n"
    with pytest.raises(arpad.DataError):
        read(text)


def test_each_sides_red_cards_are_not_offered_as_the_result(write, suggestions):
    text = "home,away,x_home,x_away,red_home,red_away\nA,B,3,2,1,0\nB,C,0,4,0,0\nC,A,2,5,0,1\nA,C,6,2,0,0\n"
    assert not any(each.startswith("result=") for options in suggestions(write(text)) for each in options)


def test_visitors_who_never_host_are_offered_beside_a_known_host(write, suggestions):
    games = "".join(f"Host {n % 2},Guest {n % 3},{n % 4}-1\n" for n in range(20))
    assert suggestions(write("Local,Otros,score\n" + games)) == [["--column", "home=Local", "--column", "away=Otros"]]


def test_a_log_of_both_sides_with_one_score_is_offered_as_such(write, suggestions, read):
    games = "1,A,B,13\n1,B,A,3\n2,B,C,5\n2,C,B,13\n3,C,A,13\n3,A,C,9\n"
    text = "matchId,teamName,oppTeamName,teamScore\n" + games
    assert suggestions(write(text))[0] == ["--shape", "sides"]
    assert read(text + "4,,,13\n4,,,2\n", shape="sides").account.left_out.height == 1


def test_players_rows_with_ids_of_their_own_and_numbered_items(rows):
    seats = [(game, team, name) for game in (7, 8) for team, names in ((100, "AB"), (200, "CD")) for name in names]
    lines = [
        f"{n},{game},{team},Mc{name},{n + 50},3,4,{int(team == 100)}\n" for n, (game, team, name) in enumerate(seats)
    ]
    text = "id,gameId,teamId,summonerName,item1,item2,item3,win\n" + "".join(lines)
    assert rows(text, "home home_2 away away_2 result") == [("McA", "McB", "McC", "McD", 1)] * 2


def test_a_final_at_the_top_of_a_file_with_no_dates_is_asked_about(write, suggestions):
    games = ["final,Ann,Bo", "semi-final,Ann,Cy", "semi-final,Bo,Di"]
    assert suggestions(write("phase,winner,loser\n" + "\n".join(games)))[0] == ["--bottom-up"]
    assert len(arpad.read(write("phase,winner,loser\n" + "\n".join(games[::-1])))) == 3


def test_cells_may_be_separated_by_spaces(rows):
    assert rows("ann 2 bo 0\nbo 1 cy 2\ncy 2 ann 1\n") == [("ann", "bo", 1), ("bo", "cy", 0), ("cy", "ann", 1)]


def test_spaces_separate_nothing_beside_a_comma(read):
    matches = read("Ann Lee, Bo Ray\nBo Ray, Cy Fox\n", columns={"winner": 1, "loser": 2})
    assert matches.table()["home"].to_list() == ["Ann Lee", "Bo Ray"]


def test_a_reading_that_is_offered_says_how_many_rows_it_loses(run, write):
    text = "home,away,score\nAnn,Bo,1-0\nBo,Cy,2-0\nCy,Ann,what\nAnn,Cy,0-1\n"
    assert "That leaves out 1 bad row." in run("rate", write(text)).err


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("Matchup,X Wins,O Wins,Ties\nAnn vs Bo,1,0,0\nAnn vs Bo,0,1,0\nBo vs Ann,0,0,1\n", [1, 0, 0.5]),
        ("left_fighter_name,right_fighter_name,winner\nAnn,Bo,L\nBo,Cy,L\nCy,Ann,D\n", [1, 1, 0.5]),
        ("left,right,winner\nAnn,Bo,L\nBo,Cy,R\n", [1, 0]),
        ("left,right,result\nAnn,Bo,L\nBo,Cy,W\n", [0, 1]),
        ("equipo_local,equipo_visitante,puntos_local,puntos_visitante\nAnn,Bo,23,13\nCy,Di,8,52\n", [1, 0]),
    ],
)
def test_a_tie_is_no_loss_and_left_is_no_loss(read, text, results):
    assert read(text).table()["result"].to_list() == results


def test_groups_a_and_b_are_not_taken_for_the_winner(read):
    matches = read("Gruppe,TeamA,xyzA,TeamB,xyzB\nA,Ann,2,Bo,3\nA,Bo,3,Cy,1\nB,Cy,3,Ann,0\n")
    assert (len(matches), "home_score" in " ".join(matches.account.notes)) == (0, True)


def test_the_first_of_two_rows_is_not_at_home_because_some_grounds_are_neutral(read):
    rows = ["1,Ann,1,", "1,Bo,0,", "2,Ann,0,true", "2,Cy,1,true", "3,Bo,1,", "3,Cy,0,"]
    assert read("\n".join(["match_id,team,won,neutral_venue", *rows])).table()["neutral"].all()


@pytest.mark.parametrize("header", ["Ano", "Jahr", "temporada", "season"])
def test_seasons_listed_newest_first_are_asked_about_in_any_language(run, write, header):
    path = write(f"{header},home,away,result\n2017,Ann,Bo,H\n2017,Bo,Cy,H\n2016,Cy,Ann,H\n2016,Cy,Bo,H\n")
    assert f"--column sequence={header}" in run("rate", path).err
    assert arpad.read(path, columns={"sequence": header}).table()["home"].to_list() == ["Cy", "Cy", "Ann", "Bo"]


def test_no_reading_is_offered_in_which_hardly_anybody_plays_twice(run, write):
    rows = [f"Race {number} @ Track {min(number, 19)},{-1 if number % 2 else 1}" for number in range(21)]
    assert "--column result=Class" not in run("rate", write("\n".join(["Race,Class", *rows]))).err


def test_entrants_with_no_known_mark_are_offered_their_columns_of_numbers(run, write):
    said = run("check", write("ID,Game ID,Player,Stack\n1,1,Ann,0\n2,1,Bo,30\n3,1,Cy,9\n4,2,Ann,5\n5,2,Bo,1\n")).out
    assert "--column points=Stack" in said
    assert "Bo came first, ahead of Cy" in said
    assert "points=ID" not in said
