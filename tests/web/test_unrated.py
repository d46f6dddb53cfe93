"""Pages for players who have no rating yet."""


def test_an_unrated_players_page_lists_their_games(serve, write):
    games = write("date,white,black,result,white_elo,black_elo\n2026-01-07,Una,Rex,0,,1800\n")
    with serve(games, "--model", "fide") as client:
        page = client.get("/competitor", params={"name": "Una"})
    assert page.status_code == 200
    assert "name=Rex" in page.text
