"""Sheets and notes as club members type them, in which one column or word changes what the rest means."""

import datetime as dt

import pytest

import arpad


def log(header, won, lost):
    return f"Player,Opponent,{header},Score\nAnn,Bo,{won},3-1\nCy,Ann,{lost},3-1\nBo,Cy,{won},3-0\nBo,Ann,{lost},3-2\n"


@pytest.mark.parametrize("column", [("Won/Lost", "Won", "Lost"), ("Won", "\u2705", "\u274c"), ("Did I win", "Y", "N")])
def test_a_column_that_says_who_won_is_used_beside_scores_with_the_winner_first(rows, column):
    assert rows(log(*column), "result home_score") == [(1, 3), (0, 1), (1, 3), (0, 2)]


@pytest.mark.parametrize("column", [("Résultat", "Victoire", "Défaite"), ("Result", "Sieg", "Niederlage")])
def test_unknown_words_beside_scores_with_the_winner_first_are_asked_about(suggestions, write, column):
    assert suggestions(write(log(*column)))[0] == ["--result-words", ",".join(column[1:])]


@pytest.mark.parametrize("headers", ["Your name,Who did you play?,Did you win?", "Name,Who I played,I won"])
def test_the_questions_of_a_form_do_not_turn_its_results_round(rows, headers):
    text = f"{headers}\nAnn,Bo,Yes\nCy,Ann,No\nBo,Cy,Yes\nAnn,Cy,Yes\n"
    assert rows(text, "home result") == [("Ann", 1), ("Cy", 0), ("Bo", 1), ("Ann", 1)]


def test_dates_on_rows_of_their_own_belong_to_the_matches_below(rows):
    text = "White,Result,Black\n19 March 2024,,\nAnn,1-0,Cy\n12 March 2024,,\nBo,0-1,Cy\n"
    assert rows(text, "date home") == [(dt.date(2024, 3, 12), "Bo"), (dt.date(2024, 3, 19), "Ann")]


def test_a_month_and_a_day_give_the_order_even_without_a_year(rows, suggestions, write):
    text = "Month,Day,Winner,Loser\nJun,6,Ann,Bo\nMay,23,Bo,Cy\nMay,9,Cy,Ann\nApr,5,Cy,Bo\n"
    assert suggestions(write(text))[0] == ["--bottom-up"]
    assert rows(text, "date home", year=2024)[0] == (dt.date(2024, 4, 5), "Cy")


@pytest.mark.parametrize(
    "column", [("Ort", "Heim", "Auswärts"), ("Lieu", "Domicile", "Extérieur"), ("Colour", "White", "Black")]
)
def test_a_column_that_says_where_the_first_side_played_is_used(rows, column):
    header, home, away = column
    text = f"Team,Opponent,{header},Result\nAnn,Bo,{home},W\nAnn,Cy,{away},W\n"
    assert rows(text, "home result") == [("Ann", 1), ("Cy", 0)]


@pytest.mark.parametrize("remark", ["again", "on time", "(rematch)"])
def test_a_remark_after_a_name_makes_no_new_player(read, remark):
    with pytest.raises(arpad.DataError, match=r"line 2: .* follows the name Ann"):
        read(f"Ann beat Bo\nBo beat Ann {remark}\n", "games.txt")
    assert len(read(f"Ann beat Bo\nBo beat Ann # {remark}\nBo beat Ann van Dijk\n", "games.txt").names) == 3


def test_places_count_before_points_and_a_score_on_a_course_is_asked_about(read, suggestions, write):
    places = read("Spiel,Spieler,Platzierung,Punkte\nSkyjo,Ann,1,20\nSkyjo,Bo,2,50\nSkyjo,Cy,3,80\n")
    assert "Ann came first" in places.in_words()[0]
    assert ["--winning", "low"] in suggestions(write("Course,Player,Score\nLinks,Ann,82\nLinks,Bo,91\nLinks,Cy,88\n"))


def test_my_partner_is_not_my_opponent(read):
    matches = read("Me,Played with,Opponent 1,Opponent 2,Score\nAnn,Bo,Cy,Di,21-15\n")
    assert matches.in_words()[0] == "Ann + Bo beat Cy + Di 21-15."


def test_a_log_in_german_is_the_teams_own_in_any_order_of_columns(rows):
    text = "Gegner,Mannschaft,Ort,Ergebnis\nBo,Ann,Heim,W\nCy,Ann,Auswa\u0308rts,W\n"
    assert rows(text) == [("Ann", "Bo", 1), ("Cy", "Ann", 0)]


@pytest.mark.parametrize("header", ["Toss won", "Bet won"])
def test_winning_something_else_does_not_turn_a_score_round(rows, header):
    assert rows(f"home,away,score,{header}\nAnn,Bo,3-1,no\nBo,Cy,2-0,yes\n", "result") == [(1,), (1,)]
