import pytest

import arpad

TWO_RACES = [("Ann", 1), ("Bo", 2), ("Cy", 3), ("Cy", 1), ("Ann", 2), ("Di", 3)]
LAYOUTS = {
    "places": "event,name,place|a,Bo,2nd|a,Ann,1st|a,Cy,3rd|b,Cy,1.|b,Ann,2.|b,Di,3.",
    "by date": "Date;Player;Rank|2024-01-20;Cy;1|2024-01-20;Ann;2|2024-01-20;Di;3|2024-01-13;Ann;1|2024-01-13;Bo;2"
    "|2024-01-13;Cy;3",
    "scores": "game_id,player,score|1,Ann,10|1,Cy,4|1,Bo,8|2,Di,0|2,Ann,9|2,Cy,10",
    "the winner shows that low wins": "game,player,score,won|1,Ann,1,yes|1,Cy,9,|1,Bo,8,|2,Di,7,|2,Ann,5,|2,Cy,5,yes",
    "times": "race,runner,time|1,Ann,59:58.1|1,Cy,1:00:03|1,Bo,+2.5|2,Di,10:00|2,Ann,9:59|2,Cy,9:09|2,Ed,DNS",
    "named once": "Race,Driver,Pos|Spa,Ann,1|,Bo,2|,Cy,3|Monza,Cy,1|,Ann,2|,Di,3",
    "ordinals": "Game,1st,2nd,3rd,4th|Catan,Ann,Bo,Cy,|Catan,Cy,Ann,Di,",
    "seats": "Player 1,Score 1,Player 2,Score 2,Player 3,Score 3|Bo,8,Cy,4,Ann,10|Di,0,Ann,9,Cy,10",
}


@pytest.fixture
def places(tmp_path):
    def read(text, name="races.csv", **options):
        (path := tmp_path / name).write_text(text.replace("|", "\n") + "\n")
        return arpad.history(path, **options).select(r"^name(_\d)?$", "place").rows()

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(places, layout):
    assert places(LAYOUTS[layout]) == TWO_RACES


@pytest.mark.parametrize(
    "text",
    [
        'winner,others|Ann,"Bo, Cy"',
        "Winner,Loser 1,Loser 2,Loser 3|Ann,Cy,Bo,",
        'players,winner|"Bo, ann, Cy",Ann',
        "Player 1,Player 2,Player 3,Winner|Bo,Ann,Cy,Ann",
        "game,name,winner|1,Cy,0|1,Ann,1|1,Bo,0",
    ],
)
def test_a_winner_and_the_others(places, text):
    assert places(text) == [("Ann", 1), ("Bo", 2), ("Cy", 2)]


def test_ties_and_those_who_did_not_finish(places):
    text = "event,name,place,status|a,Ed,DSQ,|a,Di,4,Retired|a,Cy,T2,|a,Bo,=2,|a,Ann,1,|a,Flo,,DNS"
    assert places(text) == [("Ann", 1), ("Bo", 2), ("Cy", 2), ("Di", None), ("Ed", None)]


def test_teams_within_a_race(places):
    by_column = "match,player,team,place|1,Ann,x,1|1,Bo,x,1|1,Cy,y,2|1,Di,y,2|1,Ed,z,3"
    teams = [("Ann", "Bo", 1), ("Cy", "Di", 2), ("Ed", None, 3)]
    assert places(by_column) == places("1st,2nd,3rd|Ann + Bo,Cy + Di,Ed") == teams


@pytest.mark.parametrize(
    "text", ["game,player,score|Golf,Ann,70|Golf,Bo,72|Golf,Cy,80", "Date,Ann,Bo,Cy,Di|2024-01-13,70,72,80,"]
)
def test_it_asks_which_way_a_score_goes(places, text):
    with pytest.raises(arpad.DataError, match="high or a low"):
        places(text)
    assert places(text, winning="low") == TWO_RACES[:3]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("b,Ann,1|b,Bo,2|b,ann,3", "line 7: 'Ann' is in the same race on line 5"),
        ("b,Ann,1", "line 5: 'Ann' is the only entrant"),
        ("b,Ann,1|b,Bo,2|b,Cy,thrid", "line 7.*not a place"),
    ],
)
def test_slips_are_named(places, rows, said):
    with pytest.raises(arpad.DataError, match=said):
        places(f"event,name,place|a,Ann,1|a,Bo,2|a,Cy,3|{rows}")


def test_a_copy_of_a_file_counts_once(places, tmp_path):
    places(LAYOUTS["by date"], "one.csv"), places(LAYOUTS["by date"], "two.csv")
    assert arpad.history(tmp_path)["name", "place"].rows() == TWO_RACES
