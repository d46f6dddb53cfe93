"""Publishers' layouts, on invented matches."""

import datetime as dt

import pytest

import arpad

KAGGLE = "Season,DayNum,WTeamID,WScore,LTeamID,LScore,WLoc,NumOT\n"


@pytest.mark.parametrize(("prefix", "first"), [("M", 1901), ("W", 3901)])
def test_kaggle(rows, write, prefix, first):
    write(f"TeamID,TeamName\n{first},Ash\n{first + 1},Elm\n", f"{prefix}Teams.csv")
    write("Season,DayZero\n2031,11/04/2030\n", f"{prefix}Seasons.csv")
    text = KAGGLE + "".join(f"2031,{day},{first},70,{first + 1},60,{at},0\n" for day, at in enumerate("HAN", 1))
    assert rows(text, "date season home home_score result neutral") == [
        (dt.date(2030, 11, 5), "2031", "Ash", 70, 1, False),
        (dt.date(2030, 11, 6), "2031", "Elm", 60, 0, False),
        (dt.date(2030, 11, 7), "2031", "Ash", 70, 1, True),
    ]


def test_kaggle_alone_goes_by_season_and_day(read):
    matches = read(KAGGLE + "2032,1,1901,70,1902,60,H,0\n2031,9,1902,70,1901,60,H,0\n")
    assert matches.table()["home"].to_list() == ["1902", "1901"]
    assert "MSeasons.csv" in matches.account.notes[0]


FOOTBALL = (
    "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG,B365H,B365D,B365A,PSH,PSD,PSA,AvgH,AvgD,AvgA,PSCH,PSCD,PSCA\n"
    "E0,03/04/24,Ash,Elm,1,2,A,1,0,2.0,3.0,4.0,2.1,3.1,4.1,2.2,3.2,4.2,2.3,3.3,4.3\n"
    "E0,05/09/24,Elm,Ash,0,0,D,0,0,2.0,3.0,4.0,,,,2.2,3.2,4.2,,,\n"
)


def test_football_data(rows):
    assert rows(FOOTBALL, "date season result away_score odds_home odds_draw odds_away sharp_home close_away") == [
        (dt.date(2024, 4, 3), "2023", 0, 2, 2.0, 3.0, 4.0, 2.1, 4.3),
        (dt.date(2024, 9, 5), "2024", 0.5, 0, 2.0, 3.0, 4.0, 2.2, None),
    ]


@pytest.mark.parametrize(("book", "price"), [("pinnacle", 2.1), ("Avg", 2.2), ("sharp", 2.1), ("close", 2.3)])
def test_the_book_on_offer(rows, book, price):
    assert rows(FOOTBALL, "odds_home", book=book)[0] == (price,)


def test_an_unknown_book(read):
    with pytest.raises(arpad.DataError, match="Did you mean 'Pinnacle'"):
        read(FOOTBALL, book="Pinacle")


def test_football_data_extra_leagues(rows):
    text = "Country,League,Season,Date,Time,Home,Away,HG,AG,Res,PSCH,PSCD,PSCA\n"
    text += "Ruritania,First,2024,03/04/2024,19:00,Ash,Elm,3,1,H,1.5,4.0,7.0\n"
    assert rows(text, "date season competition home_score close_home close_away") == [
        (dt.date(2024, 4, 3), "2024", "First", 3, 1.5, 7.0)
    ]


def test_fivethirtyeight(read):
    text = "date,season,neutral,team1,team2,elo1_pre,elo2_pre,score1,score2\n"
    matches = read(text + "2024-01-01,2024,0,ASH,ELM,1510.5,1490,99,101\n2024-01-02,2024,1,ELM,ASH,1500,1500,,\n")
    assert matches.table().select("home", "result", "neutral", "home_rating").rows() == [("ASH", 0, False, 1510.5)]
    assert matches.fixtures["neutral"].to_list() == [True]


def test_nflverse(rows):
    text = "game_id,season,gameday,away_team,away_score,home_team,home_score,location,result,"
    text += "away_moneyline,home_moneyline,spread_line,away_spread_odds,home_spread_odds\n"
    text += "a,2031,2031-09-07,ELM,20,OAK,27,Home,7,150,-200,3.5,100,-125\n"
    text += "b,2031,2031-09-14,LV,21,ELM,20,Neutral,-1,-400,300,-7,-125,100\n"
    assert rows(text, "home away result neutral odds_home odds_away spread spread_odds_home") == [
        ("LV", "ELM", 1, False, 1.5, 2.5, -3.5, 1.8),
        ("ELM", "LV", 0, True, 4.0, 1.25, 7, 2.0),
    ]


def test_internationals_with_shootouts(rows, write):
    write("date,home_team,away_team,winner,first_shooter\n2024-06-02,Elm,Ash,Ash,\n", "shootouts.csv")
    text = "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral\n"
    text += "2024-06-01,Ash,Elm,2,0,Friendly,Port,Ash,FALSE\n2024-06-02,Elm,Ash,1,1,Cup,Bay,Oak,TRUE\n"
    assert rows(text, "competition result shootout neutral") == [("Friendly", 1, None, False), ("Cup", 0.5, 0, True)]


def test_sackmann(read):
    text = "tourney_id,tourney_name,surface,tourney_date,winner_id,winner_name,loser_id,loser_name,score,best_of,round,"
    text += "winner_rank_points,loser_rank_points\n"
    text += "2025-1,Bay,Clay,20241230,1,Ann,2,Bo,7-6(3) 1-6 6-2,3,F,900,800\n"
    text += "2025-1,Bay,Clay,20241230,2,Bo,3,Cy,1-4 RET,3,SF,800,70\n"
    text += "2025-1,Bay,Clay,20241230,1,Ann,4,Di,W/O,3,SF,900,60\n"
    matches = read(text)
    columns = ["home", "result", "home_score", "away_score", "away_points", "season", "context", "best_of", "neutral"]
    assert matches.table().select(columns).rows() == [
        ("Bo", 1, None, None, 70, "2025", "Clay", 3, True),
        ("Ann", 1, 14, 14, 800, "2025", "Clay", 3, True),
    ]
    assert matches.account.reasons() == {"walkover": 1}


def test_tennis_data(rows):
    text = "Tournament,Date,Surface,Round,Best of,Winner,Loser,WPts,LPts,W1,L1,W2,L2,Comment,B365W,B365L,PSW,PSL\n"
    text += "Bay,2024-12-30,Hard,1st Round,3,Ann A.,Bo B.,900,80,6,4,7,5,Completed,1.2,4.5,1.25,4.6\n"
    text += "Bay,2024-12-31,Hard,2nd Round,3,Cy C.,Ann A.,70,900,1,2,,,Retired,9,1,8.5,1.1\n"
    assert rows(text, "home season home_score away_score home_points odds_home odds_away sharp_away neutral") == [
        ("Ann A.", "2025", 13, 9, 900, 1.2, 4.5, 4.6, True),
        ("Cy C.", "2025", None, None, 70, 9, None, 1.1, True),
    ]


@pytest.mark.parametrize(
    ("first", "second", "tie"), [("model_a", "model_b", "tie (bothbad)"), ("left", "right", "tie")]
)
def test_pairwise_votes(rows, first, second, tie):
    text = f"{first},{second},winner\n" + "".join(f"ash,elm,{winner}\n" for winner in (first, second, tie))
    assert rows(text, "result neutral") == [(1, True), (0, True), (0.5, True)]


def test_sackmann_with_unknown_scores_and_players_and_an_event_listed_twice(read):
    text = "tourney_id,tourney_date,winner_id,winner_name,loser_id,loser_name,score,round\n"
    games = [
        "1,Ann,2,Bo,UNK,QF",
        "1,Ann,3,Cy,6-4? 6-1,SF",
        "1,Ann,9,U Unknown,6-0 6-0,R16",
        *["1,Ann,4,Di,6-1 6-2,F"] * 2,
    ]
    matches = read(text + "".join(f"1970-{number},19700727,{each}\n" for number, each in enumerate(games)))
    assert matches.table()["away", "home_score"].rows() == [("Bo", None), ("Cy", None), ("Di", 12)]
    assert arpad.check(matches)["kind"].to_list() == ["unreadable", "unreadable", "unknown competitor", "repeat"]


def test_sackmann_doubles(rows):
    text = "tourney_id,tourney_date,winner1_id,winner2_id,loser1_id,loser2_id,score,round,"
    text += "winner1_name,winner2_name,loser1_name,loser2_name\n2019-1,20190107,1,2,3,4,6-4 6-1,F,Ann,Bo,Cy,Bo\n"
    assert rows(text, "home home_2 away away_2 home_score") == [("Ann", "Bo (2)", "Cy", "Bo (4)", 12)]


@pytest.mark.parametrize(("book", "price"), [(None, 2.2), ("pinnacle", 2.1), ("Max", 2.3), ("BbAv", 2.2)])
def test_the_older_codes_of_football_data(rows, book, price):
    text = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,PH,PD,PA,BbAvH,BbAvD,BbAvA,BbMxH,BbMxD,BbMxA\n"
    text += "E0,13/04/14,Ash,Elm,1,2,2.1,3.1,4.1,2.2,3.2,4.2,2.3,3.3,4.3\n"
    assert rows(text, "odds_home sharp_home", book=book) == [(price, 2.1)]


def test_an_archive_with_two_rows_for_each_game(read):
    text = "Date,Rot,VH,Team,Final,Close,ML\n1022,1,V,Ash,99,229.5,230\n1022,2,H,Elm,104,6.5,-280\n"
    text += "1023,3,N,Oak,101,3.5,-180\n1023,4,N,Ash,90,224,150\n"
    assert read(text).table()["home", "result", "close_spread", "neutral"].rows() == [
        ("Elm", 1, -6.5, False),
        ("Ash", 0, 3.5, True),
    ]
    with pytest.raises(arpad.DataError, match="line 2: this row and the next"):
        read(text.replace("1022,2,H,Elm,104,6.5,-280\n", ""))
