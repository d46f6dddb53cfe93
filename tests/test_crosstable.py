"""Standings and tie-breaks."""

import pytest

import arpad

SWISS = """round,white,black,result
1,Ann,Bo,1-0
1,Cy,Di,1/2-1/2
1,Ed,bye,1-0
2,Ed,Ann,-/+
2,Bo,Cy,1-0
2,Di,bye,1-0
3,Ann,Di,1/2-1/2
3,Cy,bye,1/2-1/2
"""


def test_linares_2002_is_as_published(data):
    table = arpad.crosstable(data / "raw/pgn/linares_2002.pgn").table()
    points = {name.replace(",", " ").split()[0]: score for name, score in table["name", "points"].rows()}
    assert points == {
        "Kasparov": 8,
        "Ponomariov": 6.5,
        "Ivanchuk": 6,
        "Anand": 6,
        "Adams": 6,
        "Vallejo": 5,
        "Shirov": 4.5,
    }
    assert (table["vs_1"][0], sorted(table["vs_2"][0].split())) == (None, ["1", "="])


def test_a_swiss_with_byes_a_forfeit_and_withdrawals(write):
    table = arpad.crosstable(write(SWISS)).table()
    # To opponents, Bo, Cy and Ed have 1.5, 1 and 1.5: their last rounds count as draws. A dummy has one's own score,
    # but no more than the absent opponent's, nor for a bye than 1.5.
    assert table["name", "points", "games", "buchholz", "sonneborn_berger"].rows() == [
        ("Ann", 2.5, 2, 1.5 + 1.5 + 2, 1.5 + 1.5 + 1),
        ("Di", 2, 2, 1 + 1.5 + 2.5, 0.5 + 1.5 + 1.25),
        ("Cy", 1, 2, 2 + 1.5 + 1, 1 + 0.5),
        ("Bo", 1, 2, 2.5 + 1 + 1, 1),
        ("Ed", 1, 0, 1 + 1 + 1, 1),
    ]
    assert table["round_1", "round_2", "round_3"].row(0) == ("4w1", "5+", "2w=")


def test_results_without_rounds_go_by_opponent(run, write):
    games = write("winner,loser\nA,B\nB,A\nA,C\n")
    assert [(row["name"], row["points"], row["vs_2"]) for row in run("crosstable", games, "-f", "csv").rows] == [
        ("A", "2.0", "1 0"),
        ("B", "1.0", ""),
        ("C", "0.0", ""),
    ]
    with pytest.raises(arpad.DataError, match="one game in each round"):
        arpad.crosstable(games, against="round")
