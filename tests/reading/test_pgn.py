import datetime as dt

import pytest

import arpad


def game(white="Ann", black="Bo", result="1-0", moves="1. e4 e5", **tags):
    tags |= {"White": white, "Black": black, "Result": result}
    return "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items()) + f"\n{moves} {result}\n\n"


@pytest.fixture
def games(read):
    return lambda *games: read("".join(games), "games.pgn")


def whites(matches):
    return "".join(matches.table()["home"])


def test_tags_become_columns(games):
    tags = {"Event": "Open", "Date": "2024.03.04", "WhiteElo": "2100", "BlackElo": "?", "TimeControl": "900+10"}
    (row,) = games(game("Hale, Tim", 'Bo \\"Rook\\" Li', "1/2-1/2", **tags)).table().to_dicts()
    assert row == {
        "home": "Hale, Tim",
        "away": 'Bo "Rook" Li',
        "result": 0.5,
        "date": dt.date(2024, 3, 4),
        "competition": "Open",
        "time_control": "900+10",
        "context": "rapid",
        "home_rating": 2100,
        "away_rating": None,
    }


@pytest.mark.parametrize(
    ("control", "speed"), [("180+2", "blitz"), ("25 min + 10", "rapid"), ("40/7200:3600", "standard")]
)
def test_time_controls(games, control, speed):
    assert games(game(TimeControl=control)).contexts == [speed]


def test_unfinished_and_forfeited_games_are_left_out_but_a_loss_on_time_is_not(games):
    endings = [game(result="*"), game(Termination="Abandoned"), game(Termination="Time forfeit"), game("?")]
    matches = games(*endings, '[White "Cy"]\n[Black "Di"]\n\n1. e4\n')
    assert len(matches) == 1
    assert matches.account.reasons() == {"unfinished": 2, "forfeit": 1, "unknown competitor": 1}


def test_a_comment_may_quote_tags(games):
    assert whites(games(game("A", moves='1. e4 { As in\n[White "X"]\n[Black "Y"]\n} e5'), game("C"))) == "AC"


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("]\n[", "] ["),
        lambda text: text.replace("1. e4 e5 1-0\n\n", ""),
    ],
    ids=["crlf", "no blank lines", "tags on one line", "no moves"],
)
def test_games_are_told_apart(games, respell):
    assert whites(games(respell(game("A", Event="Open") + game("C") + game("D")))) == "ACD"


@pytest.mark.parametrize("round_", ["-", "?"])
def test_a_site_export_lists_the_newest_game_first(games, round_):
    stamps = {"D": "05 08:00:00", "C": "04 21:00:00", "B": "04 09:00:00", "A": "04 08:59:59"}
    export = [
        game(name, Round=round_, Date=f"2024.03.{at[:2]}", UTCDate=f"2024.03.{at[:2]}", UTCTime=at[3:])
        for name, at in stamps.items()
    ]
    assert whites(games(*export)) == "ABCD"
    assert whites(games(*export[1:])) == "ABC"


def test_date_is_preferred_to_the_stamp(games):
    matches = games(
        game("A", Date="2024.03.04", UTCDate="2024.03.09"), game("B", Date="2024.03.05", UTCDate="2024.03.01")
    )
    assert (whites(matches), matches.last_date) == ("AB", dt.date(2024, 3, 5))


def test_rounds_win_over_the_stamps_of_a_broadcast(games):
    chapters = [
        ("A", 1, "04", "12"),
        ("B", 2, "04", "09"),
        ("C", 3, "05", "12"),
        ("D", 4, "01", "08"),
        ("E", 4, "06", "07"),
    ]
    matches = games(
        *(
            game(
                name, Event=f"Round {n}: {name} - Bo", Round=f"{n}.1", UTCDate=f"2024.03.{day}", UTCTime=f"{hour}:00:00"
            )
            for name, n, day, hour in chapters
        )
    )
    assert whites(matches) == "ABCDE"
    assert [date.day for date in matches.played["date"]] == [4, 4, 5, 6, 6]
    assert "UTCDate is before an earlier round in 1 game" in matches.account.notes[0]


def test_a_partial_date_is_filled_in_and_noted(games):
    matches = games(game(Date="2024.03.??"), game(Date="????.??.??"))
    assert matches.played["date"].to_list() == [dt.date(2024, 3, 1)] * 2
    assert "2 games" in matches.account.notes[0]


def test_a_rating_tag_marks_an_established_player(games):
    ratings = arpad.rate(games(game(WhiteElo=2715, BlackElo=2715)), "chess")
    assert (ratings["Ann"], ratings["Bo"]) == (2720, 2710)
