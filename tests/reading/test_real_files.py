"""Every real file is read with no options. The counts come from simpler readers."""

import csv
import math
import re
from collections import Counter

import fastexcel
import pytest

import arpad


def records(path):
    with path.open(newline="", encoding="latin-1") as file:
        return list(csv.DictReader(file))


def scored(path, column):
    return sum((row[column] or "").isdigit() for row in records(path))


@pytest.mark.parametrize(
    ("pattern", "column"),
    [
        ("fivethirtyeight/*.csv", "score1"),
        ("football-data/*/*.csv", "FTHG"),
        ("football-data/brazil.csv", "HG"),
        ("internationals/results.csv", "home_score"),
        ("kaggle-ncaa/*Results.csv", "WScore"),
        ("nflverse/games.csv", "home_score"),
    ],
)
def test_files_with_scores(data, pattern, column):
    paths = sorted((data / "raw").glob(pattern))
    assert paths
    assert {path: len(arpad.read(path)) for path in paths} == {path: scored(path, column) for path in paths}


@pytest.mark.parametrize("year", [2012, 2013, 2022, 2023, 2024])
def test_sackmann(data, year):
    path = data / f"raw/tennis-sackmann/atp_matches_{year}.csv"
    rows = records(path)
    match = ("tourney_date", "round", "winner_id", "loser_id", "score")  # One of 2024 is listed twice.
    scores = [each[-1] for each in {tuple(map(row.get, match)) for row in rows}]
    begun = [score for score in scores if re.search(r"\d-\d|RET", score) and not re.search("(?i)aband|unfin", score)]
    matches = arpad.read(path)
    assert (len(matches), matches.account.left_out.height) == (len(begun), len(rows) - len(begun))


@pytest.mark.parametrize("name", ["2012.xls", "2023.xlsx", "2024.xlsx"])
def test_tennis_data(data, name):
    path = data / "raw/tennis-data" / name
    comments = Counter(fastexcel.read_excel(path).load_sheet(0, use_columns=["Comment"]).to_polars()["Comment"])
    assert len(arpad.read(path)) == comments.total() - comments["Walkover"] - comments["Awarded"]


@pytest.mark.parametrize("name", ["FWWRC", "cutechess-fischerrandom", "engine_match", "linares_2002", "uzchesscup"])
def test_pgn(data, name):
    path = data / f"raw/pgn/{name}.pgn"
    assert len(arpad.read(path)) == len(re.findall(rb'\[Result "(1-0|0-1|1/2-1/2)"\]', path.read_bytes()))


def test_a_broadcast_is_rated_round_by_round(data):
    path = data / "raw/pgn/uzchesscup.pgn"
    text = path.read_text(encoding="utf-8")
    games = re.findall(r'\[Round "(\d+).*\n\[White "(.*)"\]\n\[Black "(.*)"\]', text)
    round_of = {(white, black): int(number) for number, white, black in games}
    rounds = [round_of[pair] for pair in arpad.read(path).table().select("home", "away").rows()]
    assert rounds == sorted(rounds)


def test_all_premier_league_seasons_as_one_glob(data):
    matches = arpad.read(data / "raw/football-data/premier-league/*.csv")
    assert len(matches) == 12_673
    seasons = Counter(matches.table()["season"])
    assert list(seasons) == [str(year) for year in range(1993, 2026)]
    assert list(seasons.values())[:32] == [462] * 2 + [380] * 30


def test_the_kaggle_file_gives_the_known_ratings(data):
    folder = data / "raw/kaggle-ncaa"
    ratings = arpad.rate(folder / "MRegularSeasonCompactResults.csv", "college-basketball")
    table, history = ratings.table(), ratings.history()
    names = {row["TeamID"]: row["TeamName"] for row in records(folder / "MTeams.csv")}
    assert (history.height, table.height, table["name"][0]) == (174_471, 372, names["1211"])
    assert table["rating"][0] == pytest.approx(2047.825422, abs=1e-6)
    assert table["rating"].mean() == pytest.approx(1500)
    losses = [-math.log(p if result else 1 - p) for p, result in history.select("expected", "result").rows()]
    assert sum(losses) / len(losses) == pytest.approx(0.531203, abs=1e-6)
