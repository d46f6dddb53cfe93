"""A table of quotes that is put together from several bookmakers, or typed, spells one match in several ways."""

import pytest

import arpad

RESULTS = "date,home,away,result\n2027-01-02,Ironmouth,Alderwick,1\n"
FIXTURE = "2027-01-09,Alderwick,Ironmouth,\n"
QUOTES = """date,home,away,book,market,line,outcome,odds
2027-01-09,{home},Ironmouth,{book},total,2.5,over,1.70
2027-01-09,Alderwick,Ironmouth,Northgate,total,2.5,under,2.28
"""


@pytest.mark.parametrize("fixture", ["", FIXTURE], ids=["unlisted", "listed"])
@pytest.mark.parametrize(
    ("home", "book"), [("ALDERWICK", "Northgate"), ("The Ducks", "Northgate"), ("Alderwick", "NORTHGATE")]
)
def test_another_spelling_in_one_row_is_the_same_match_and_book(write, home, book, fixture):
    prices = write(QUOTES.format(home=home, book=book), "odds.csv")
    matches = arpad.read(write(RESULTS + fixture), prices=prices, aliases={"The Ducks": "Alderwick"})
    assert matches.fixtures["total_line", "odds_over", "odds_under"].rows() == [(2.5, 1.70, 2.28)]
    assert matches.account.unjoined.is_empty()


def test_a_price_with_a_blank_side_is_named(write):
    prices = write(QUOTES.format(home="", book="Northgate"), "odds.csv")
    with pytest.raises(arpad.DataError, match="line 2, column home"):
        arpad.read(write(RESULTS + FIXTURE), prices=prices)
