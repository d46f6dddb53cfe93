import time

GAMES = "Game,Winner,Loser\nPool,Ann,Bo\nDarts,Bo,Cy\nPool,Ann,Guest\nChess,Di,Bo\n"
PROJECT = 'results = "games.csv"\ntitle = "<Our> club"\nhide = "Guest"\nby = "Game"\nwhere = "Game!=Chess"\n'


def test_the_app_follows_a_project(serve, write):
    write(GAMES)
    with serve(project := write(PROJECT, "club.toml")) as client:

        def names(**query):
            return sorted(row["name"] for row in client.get("/api/ratings", params=query).json()["rows"])

        assert (names(), names(group="Darts"), names(model="chess")) == (
            ["Ann", "Bo", "Cy"],
            ["Bo", "Cy"],
            ["Ann", "Bo", "Cy"],
        )
        assert client.get("/api/ratings", params={"group": "Chess"}).status_code == 404
        page = client.get("/", params={"group": "Pool"}).text
        assert "<h1>&lt;Our&gt; club</h1>" in page
        assert "<option selected>Pool</option>" in page
        project.write_text(PROJECT.replace("Chess", "Darts"))
        deadline = time.monotonic() + 30
        while "Di" not in names() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert names() == ["Ann", "Bo", "Di"]
