"""Exports of sites and APIs, lines of text, and databases. Each answer is read off its made-up file."""

import io
import json
import sqlite3
import urllib.request
from contextlib import closing

import pytest

import arpad


def said(matches):
    return matches.in_words()[:2]


def test_sports_reference_lists_the_winner_first_and_marks_where(read):
    text = """Week,Day,Date,Time,Winner/tie,,Loser/tie,Date,Pts,Pts,YdsW
1,Thu,2024-09-05,8:20PM,Owls,,Rams,boxscore,24,20,302
1,Sun,2024-09-08,1:00PM,Elks,@,Owls,boxscore,23,23,260
2,Sun,2024-09-15,1:00PM,(3) Elks,@,Rams,boxscore,9,3,260
3,Sun,2024-09-22,1:00PM,Rams,@,Owls,preview,,,
"""
    assert said(read(text)) == ["2024-09-05: Owls beat Rams 24-20, at home.", "2024-09-15: Elks beat Rams 9-3, away."]
    assert read(text).table()["result"].to_list() == [1, 0.5, 0]


@pytest.mark.parametrize("second", ["xG", "xG.1"])
def test_fbref_has_both_sides_xg_and_penalties(rows, second):
    text = f"""Wk,Day,Date,Time,Home,xG,Score,{second},Away,Attendance,Venue,Referee
1,Sat,2023-08-12,12:30,Owls,1.8,2\u20131,0.6,Rams,600,The Lane,Ivy
,,,,,,,,,,,
2,Sat,2023-08-19,15:00,Rams,0.9,(3) 1\u20131 (4),1.4,Owls,500,The Park,Jo
"""
    columns = "home_score away_score home_xg away_xg shootout"
    assert rows(text, columns) == [(2, 1, 1.8, 0.6, None), (1, 1, 0.9, 1.4, 0)]


def test_nba_api_has_no_home_side_if_both_rows_are_away(read):
    text = """SEASON_ID,TEAM_NAME,GAME_ID,GAME_DATE,MATCHUP,WL,PTS
22024,Elm,02,2024-12-14,ELM @ FIR,L,90
22024,Elm,01,2024-12-01,ELM vs. FIR,W,101
22024,Fir,02,2024-12-14,FIR @ ELM,W,99
22024,Fir,01,2024-12-01,FIR @ ELM,L,95
"""
    assert said(read(text)) == ["2024-12-01: Elm beat Fir 101-95, at home.", "2024-12-14: Fir beat Elm 99-90."]


def test_openfootballs_json_counts_extra_time_and_penalties(rows):
    scores = [{"ft": [2, 0]}] * 3 + [{"ft": [1, 1], "et": [1, 2]}, {"ft": [0, 0], "et": [0, 0], "p": [4, 2]}, {}]
    games = [
        {"date": f"2024-03-0{day}", "team1": "Owls", "team2": "Rams", "score": score}
        for day, score in enumerate(scores, 1)
    ]
    found = rows(json.dumps({"name": "Cup", "matches": games}), "home_score away_score overtime shootout")
    assert found[2:] == [(2, 0, False, None), (1, 2, True, None), (0, 0, True, 1)]


LINES = """= Cup 2023/24   # made up

\u25aa Round 1
[Sat Dec/30]
  (1) 15.00  Owls  1-1 a.e.t. (1-1, 0-1), 3-4 pen.  Rams 1904   @ The Lane, Ashby
       (Ann 54'; Bo 42')
      Elks v Hares  4-2 pen. (2-2, 1-0)
Mon Jan 1
      Elks v Owls  [postponed]
      Hares v Owls  0-3 (0-1)
      Rams 1904 v Elks
"""


def test_lines_of_text_under_dates(read):
    matches = read(LINES, "cup.txt")
    assert matches.table().select("home", "away", "home_score", "away_score", "shootout").rows() == [
        ("Owls", "Rams 1904", 1, 1, 0),
        ("Elks", "Hares", 2, 2, 1),
        ("Hares", "Owls", 0, 3, None),
    ]
    assert matches.summary().endswith("2023-12-30 to 2024-01-01; no seasons; 1 fixture; 1 row left out (1 postponed)")


def test_a_clubs_lines_have_no_home_side_and_an_odd_one_is_named(read):
    text = "2024-03-02\nAnn 3-1 Bo\nCy beat Ann 2-0\n"
    assert said(read(text)) == ["2024-03-02: Ann beat Bo 3-1.", "2024-03-02: Cy beat Ann 2-0."]
    assert said(read(text.replace(" ", "\xa0"))) == said(read(text))
    more = read(text + "Round 2\nFriday 8th March 2024\n1. Bo \u00bd-\u00bd Cy\nCy lost to Bo\nAnn drew with Bo\n")
    assert (more.table()["result"].to_list(), str(more.last_date)) == ([1, 1, 0.5, 0, 0.5], "2024-03-08")
    for odd in ("Bo 2-1", "Cy bet Ann", "8 Marhc 2024", "Ann 2-1 Bo 2024-03-01", "Cy defeated by Bo"):
        with pytest.raises(arpad.DataError, match=f"line 4: '{odd}'"):
            read(f"{text}{odd}\n")


def test_lichess_leaves_out_the_computer_and_games_that_did_not_end(read):
    ann, bo = ({"user": {"name": name, "id": name.lower()}, "rating": 1500} for name in ("Ann", "Bo"))
    endings = [("mate", bo, "black"), ("outoftime", bo, None), ("aborted", bo, None), ("mate", {"aiLevel": 1}, "white")]
    games = [
        {"id": f"g{at}", "createdAt": 1710000000000 + at, "status": status, "players": {"white": ann, "black": black}}
        | ({"winner": winner} if winner else {})
        for at, (status, black, winner) in enumerate(endings)
    ]
    matches = read("\n".join(map(json.dumps, games)))
    assert said(matches) == ["2024-03-09: Bo beat Ann, with Black.", "2024-03-09: Ann drew with Bo, with White."]
    assert matches.account.reasons() == {"cancelled": 1, "unknown competitor": 1}


def test_challonge_takes_names_from_the_participants(read):
    people = [
        {"participant": {"id": id, "name": name, "group_player_ids": [id + 50]}} for id, name in enumerate("ABC", 1)
    ]
    played = [(51, 52, 52, "1-3", "10:00"), (2, 3, 2, "11-5,11-7", "11:00"), (1, None, None, "", None)]
    games = [
        {"id": at, "player1_id": one, "player2_id": other, "winner_id": winner, "scores_csv": score}
        | {"state": "complete" if time else "pending", "completed_at": time and f"2024-03-02T{time}:00-05:00"}
        for at, (one, other, winner, score, time) in enumerate(played, 700)
    ]
    tournament = {"id": 9, "name": "Cup", "participants": people, "matches": [{"match": each} for each in games]}
    assert said(read(json.dumps({"tournament": tournament}))) == [
        "2024-03-02: B beat A 3-1.",
        "2024-03-02: B beat C 22-12 over all the sets.",
    ]


@pytest.mark.parametrize(
    ("link", "export"),
    [
        ("KEY/edit?gid=7#gid=7", "KEY/export?format=csv&gid=7"),
        ("KEY/edit?usp=sharing", "KEY/export?format=xlsx"),
        ("e/KEY/pubhtml", "e/KEY/pub?output=xlsx"),
        ("KEY/export?format=tsv", "KEY/export?format=tsv"),
    ],
)
def test_a_google_sheets_link_is_read_through_its_export(monkeypatch, link, export):
    asked, start = [], "https://docs.google.com/spreadsheets/d/"

    def answer(request, timeout):
        asked.append(request.full_url)
        return type("Reply", (io.BytesIO,), {"headers": {}})(b"winner,loser\nAnn,Bo\n")

    monkeypatch.setattr(urllib.request, "urlopen", answer)
    assert (len(arpad.read(start + link)), asked) == (1, [start + export])


CLUB = """CREATE TABLE players(id, name); INSERT INTO players VALUES (1, 'Lev'), (2, 'Mia'), (3, 'Noa');
CREATE TABLE matches(id, player1_id, player2_id, score1, score2);
INSERT INTO matches VALUES (1, 1, 2, 11, 7), (2, 2, 3, 11, 9), (3, 3, 1, 4, 11), (4, 2, 1, 11, 8), (5, 1, 3, 11, 2);
"""


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "club.db")) as connection:

        def database(script):
            connection.executescript(script)
            return tmp_path / "club.db"

        yield database


def test_a_database_gives_first_and_last_names_and_the_date_of_a_play(database):
    path = database("""
        CREATE TABLE members(id, first_name, last_name);
        CREATE TABLE plays(id, played_at);
        CREATE TABLE scores(play_id REFERENCES plays(id), player_id REFERENCES members(id), score);
        INSERT INTO members VALUES (1, 'Ann', 'Lee'), (2, 'Bo', 'Ray'), (3, 'Ann', 'Fox');
        INSERT INTO plays VALUES (1, '2024-02-02');
        INSERT INTO scores VALUES (1, 1, 4), (1, 2, 7), (1, 3, 9);
    """)
    assert arpad.read(path).in_words()[0] == "2024-02-02, 1: Ann Fox came first, ahead of Bo Ray, Ann Lee."


def test_a_database_has_names_from_its_other_table_even_if_they_are_still_in_its_log(database):
    path = database("PRAGMA journal_mode = WAL;" + CLUB)
    assert arpad.read(path).in_words()[-1] == "Lev played most, and won 3, drew 0 and lost 1."


def test_declared_keys_are_followed_and_a_games_date_comes_with_them(database):
    path = database("""CREATE TABLE people(id PRIMARY KEY, name);
        INSERT INTO people VALUES (1, 'Lev'), (2, 'Mia'), (3, 'Noa');
        CREATE TABLE games(id PRIMARY KEY, played_at); INSERT INTO games VALUES (1, '2024-05-01');
        CREATE TABLE seats(game_id REFERENCES games, player REFERENCES people, place);
        INSERT INTO seats VALUES (1, 1, 3), (1, 2, 1), (1, 3, 2);""")
    assert said(arpad.read(path))[0] == "2024-05-01, 1: Mia came first, ahead of Noa, Lev."


def test_other_tables_lend_no_names_and_do_not_get_in_the_way(database):
    broken = "CREATE TABLE old(a); CREATE VIEW broken AS SELECT * FROM old; DROP TABLE old;"
    assert said(arpad.read(database(CLUB.replace("players", "venues") + broken)))[0] == "1 beat 2 11-7."


def test_a_query_chooses_among_tables_and_can_only_read(database, tmp_path):
    path = database(CLUB + "CREATE TABLE trials AS SELECT * FROM matches LIMIT 2;")
    with pytest.raises(arpad.DataError, match=r"(?s)query='matches'.*5 matches.*query='trials'.*2 matches"):
        arpad.read(path)
    assert len(arpad.read(path, query="trials")) == 2
    assert said(arpad.read(path, query="SELECT * FROM matches WHERE id > 3"))[0] == "Mia beat Lev 11-8."
    before = path.read_bytes()
    for query in ("DELETE FROM matches", f"VACUUM INTO '{tmp_path}/copy.db'", "SELECT * FROM games", "trial"):
        with pytest.raises(arpad.DataError, match="The tables are players, matches, trials"):
            arpad.read(path, query=query)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    with pytest.raises(arpad.DataError, match="needs a SQLite database"):
        arpad.read(arpad.SAMPLE, query="matches")
