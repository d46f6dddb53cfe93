"""Project files, and choosing rows and groups."""

import json
import tomllib

import pytest

import arpad

GAMES = """Wann,Blau,Gelb,Ausgang,Game
03/04/2024,Ann,Bo,G,Pool
04/04/2024,Bo,Cy,G,Darts
05/04/2024,Cy,Annie,P,pool
06/04/2024,Guest,Bo,G,Darts
"""
PROJECT = """results = "data/games.csv"
model = "elo.toml"
title = "Our club"
hide = ["guest"]
aliases = { Annie = "Ann" }
date-order = "dmy"
result_words = "G,P"
venue = "neutral"

[columns]
home = "Blau"
away = "Gelb"
result = "Ausgang"
date = "Wann"
"""
LADDER = "Game,Round,Winner,Loser\nPool,1,Ann,Bo\nDarts,1,Bo,Cy\npool ,2,Ann,Cy\nChess,2,Di,Bo\n"


@pytest.fixture
def club(tmp_path):
    (tmp_path / "club/data").mkdir(parents=True)
    (tmp_path / "club/data/games.csv").write_text(GAMES)
    arpad.save_model(arpad.Elo(k=10), tmp_path / "club/elo.toml")
    (path := tmp_path / "club/club.toml").write_text(PROJECT)
    return path


def wins(rows):
    return {row["name"]: int(row["wins"]) for row in rows}


def test_a_project_holds_the_results_and_their_options(run, club):
    table = arpad.rate(club).table()
    assert wins(table.to_dicts()) == {"Ann": 2, "Bo": 1, "Cy": 0}
    assert table["rank"].to_list() == [1, 2, 3]
    assert arpad.history(club)["date"][0].month == 4
    assert arpad.rate(club, as_of="2024-04-04")["Ann"] == 1505
    assert json.loads(run("rate", "club/club.toml", "-f", "json").out) == json.loads(table.write_json())


def test_what_is_given_overrides_the_project(run, club):
    options = ["--as-of", "2024-04-01", "--date-order", "mdy", "--model", "classic", "--hide", "Bo"]
    assert [(row["name"], float(row["rating"])) for row in run("rate", club, *options, "-f", "csv").rows] == [
        ("Ann", 1510)
    ]
    assert arpad.rate(club, "classic", as_of="2024-04-01", date_order="mdy")["Ann"] == 1510
    assert "date" not in arpad.read(club, columns={"date": ""}).table().columns


def test_a_report_and_fixtures_follow_the_project(run, write, club, tmp_path):
    assert run("report", club).status == 0
    assert "<h1>Our club</h1>" in (tmp_path / "report.html").read_text(encoding="utf-8")
    fixtures = write("Wann,Blau,Gelb\n01/05/2024,Annie,Bo\n", "next.csv")
    (row,) = run("predict", club, "--fixtures", fixtures, "-f", "csv").rows
    assert (row["date"], row["home"]) == ("2024-05-01", "Ann")


def test_a_project_holds_staking_options(run, write):
    path = write(f"results = {json.dumps(str(arpad.SAMPLE))}\ntrust_model = true\nfraction = 0.01\n", "bets.toml")
    direct = arpad.bet(arpad.SAMPLE, bankroll=100, trust_model=True, fraction=0.01).table()
    assert direct.height
    assert arpad.bet(path, bankroll=100).table().equals(direct)
    assert json.loads(run("bet", path, "--bankroll", 100, "-f", "json").out) == json.loads(direct.write_json())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('results = "games.csv"\nmodle = "auto"', "no key 'modle'.*'model'"),
        ('results = "games.csv"\nskip_bad_rows = "no"', "must be true or false"),
        ('results = "games.csv"\nvenue = "away"', "club.toml: venue is 'away'"),
        ('results = "games.csv"\nfraction = "half"', "must be a number"),
        ('results = "games.csv"\nyear = 2024.5', "must be a whole number"),
        ('results = "games.csv"\nas_of = true', "must be text in quotes or a date"),
        ("results = [1]", "must be text"),
        ('title = "Club"', "names its results"),
        ('results = "club.toml"', "names its results"),
        ("results = games.csv", "line 1"),
    ],
)
def test_a_faulty_project_says_why(write, text, message):
    with pytest.raises(arpad.DataError, match=message):
        arpad.rate(write(text, "club.toml"))


@pytest.mark.parametrize(
    ("text", "options", "columns"),
    [
        (LADDER, ["--where", "Game!=Chess"], {"home": "Winner", "away": "Loser"}),
        ("W,L\nAnn,Bo\nBo,Cy\n", [], {"winner": "W", "loser": "L"}),
        ("Player,Opponent,Result\nAnn,Bo,W\n", [], {"home": "Player", "away": "Opponent", "result": "Result"}),
        ("Uno,Due,Final\nAnn,Bo,2-1\nBo,Cy,0-3\n", [], {"home": "Uno", "away": "Due", "score": "Final"}),
        (
            "Home,Away,Score,Date\nAnn,Bo,2-1,01/02/2024\n",
            ["--date-order", "dmy", "--column", "time="],
            {"home": "Home", "away": "Away", "score": "Score", "date": "Date", "time": ""},
        ),
    ],
)
def test_check_saves_what_it_found(run, write, tmp_path, text, options, columns):
    (tmp_path / "conf").mkdir()
    (saved := tmp_path / "conf/club.toml").write_text('title = "Ours"\n')
    assert run("check", write(text).name, *options, "--save", "conf/club.toml").status == 0
    written = tomllib.loads(saved.read_text())
    assert (written["results"], written["title"], written["columns"]) == (["../games.csv"], "Ours", columns)
    assert run("history", saved, "-f", "csv").rows == run("history", "games.csv", *options, "-f", "csv").rows


@pytest.mark.parametrize(
    ("where", "lines"),
    [
        ("game=POOL", [2, 4]),
        (["Game=Pool", "Game=Chess"], [2, 4, 5]),
        (["Game!=Pool", "Round=1"], [3]),
        ({"Round": 2}, [4, 5]),
        ("home=Ann", [2, 4]),
    ],
)
def test_where_keeps_rows(read, where, lines):
    assert read(LADDER, where=where).played["line"].to_list() == lines


def test_where_takes_any_tag_and_passes_over_bad_rows(run, write):
    games = "".join(
        f'[White "{white}"]\n[Black "Bo"]\n[Result "{result}"]\n[Variant "{variant}"]\n\n1-0\n\n'
        for white, result, variant in (("Ann", "1-0", "Standard"), ("Bo", "1-0", "Atomic"))
    )
    rows = run("rate", write(games, "games.pgn"), "--where", "Variant=standard", "-f", "csv").rows
    assert wins(rows) == {"Ann": 1, "Bo": 0}


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("Gaem=Pool", "no column 'Gaem'.*'Game'"),
        ("Game!=Pol", "no row has 'Pol'.*'Pool'"),
        ("Game", "HEADER=VALUE"),
        (["Game=Chess", "Round=1"], "no row meets"),
    ],
)
def test_a_slip_in_where_is_refused(read, where, message):
    with pytest.raises(arpad.DataError, match=message):
        read(LADDER, where=where)


def test_each_group_is_rated_as_if_it_were_alone(run, write):
    groups = arpad.rate(path := write(LADDER), by="Game")
    assert list(groups) == ["Pool", "Darts", "Chess"]
    for game, ratings in groups.items():
        assert ratings.table().equals(arpad.rate(path, where={"Game": game}).table())
    rows = run("rate", path, "--by", "Game", "--top", 1, "-f", "csv").rows
    assert [(row["Game"], row["name"]) for row in rows] == [("Pool", "Ann"), ("Darts", "Bo"), ("Chess", "Di")]
    assert "Game: Darts" in run("rate", path, "--by", "Game").out


COMMENTED = """# The Tuesday ladder
results   = 'games.csv'  # Kept by Zoë
date-order = "dmy"       # As we write them
title = "Ours"

# Which column is which
[column]
weight = ""  # The handicap is no weight
home = 'Winner'  # First
"""


@pytest.mark.parametrize("source", ["games.csv", "club.toml"])
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_check_saves_into_a_project_and_keeps_its_comments_and_layout(run, write, line_end, encoding, source):
    write("Winner,Loser\nAnn,Bo\nBo,Cy\n")
    project = write(COMMENTED.replace("\n", line_end).encode(encoding), "club.toml")
    assert run("check", source, "--date-order", "mdy", "--exact-names", "--save", project).status == 0
    expected = COMMENTED.replace("dmy", "mdy").replace('"Ours"\n', '"Ours"\nexact_names = true\n') + 'away = "Loser"\n'
    assert project.read_bytes() == expected.replace("\n", line_end).encode(encoding)
