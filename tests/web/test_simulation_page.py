"""The menu's link to the simulation never leads to an error."""

from itertools import combinations

import pytest


@pytest.fixture
def ladder(write):
    def with_guest(regular, guest):
        pairs = list(combinations([regular, "Ann", "Bo", "Cy", "Flo"], 2))
        rows = [f"2024-03-0{day},{home},{away},1" for day in (1, 8) for home, away in pairs]
        rows += [f"2024-03-09,{guest},Ann,0", f"2024-03-15,{regular},Ann,", "2024-03-15,Bo,Cy,"]
        return write("\n".join(["date,home,away,result", *rows]))

    return with_guest


def test_a_guest_with_a_short_name_is_no_misspelling(serve, ladder):
    with serve(ladder("Ed", "Zed"), "-m", "classic") as client:
        assert 'href="/simulation"' in client.get("/").text
        page = client.get("/simulation")
    assert (page.status_code, "Zed" in page.text, "misspelt" in page.text) == (200, True, False)


def test_a_season_that_is_refused_says_what_can_be_done(serve, ladder):
    with serve(ladder("Joanna", "Johanna"), "-m", "classic") as client:
        page = client.get("/simulation")
        assert client.get("/simulation", params={"bracket": "Joanna\nJohanna"}).status_code == 200
    assert (page.status_code, "<details open>" in page.text) == (200, True)
    assert "Correct it in the file or, if it is a real side, give it a starting rating." in page.text
