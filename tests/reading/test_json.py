"""JSON whose inner objects are keyed by data, and JSON whose values are of mixed kinds."""

import json

import pytest

import arpad

NAMES = [f"Player {number}" for number in range(40)]
GAMES = [
    {
        "home": home,
        "away": away,
        "result": number % 2,
        "serves": {"court": number % 3, home: {"aces": 3}, away: {"aces": 1}},
    }
    for number, (home, away) in enumerate(zip(NAMES, NAMES[1:] + NAMES[:1], strict=True))
]
FORMS = {
    "list": json.dumps,
    "lines": lambda games: "\n".join(map(json.dumps, games)),
    "wrapped": lambda games: json.dumps({"data": {"rounds": [{"games": games[:20]}, {"games": games[20:]}]}}),
    "by id": lambda games: json.dumps({f"game {number}": game for number, game in enumerate(games)}),
}


@pytest.fixture(params=FORMS)
def saved(request, write):
    return lambda games: write(FORMS[request.param](games), "games.json")


def test_keys_that_are_names_do_not_become_columns(saved):
    matches = arpad.read(saved(GAMES))
    assert matches.table()["home", "away", "result"].rows() == [(g["home"], g["away"], g["result"]) for g in GAMES]
    assert list(matches.account.files[0].unused) == ["serves.court"]
    assert any("keys are rare" in note and "serves.Player 0" in note for note in matches.account.notes)


def test_an_option_reaches_any_inner_field(saved):
    path = saved(GAMES)
    assert arpad.read(path, where="serves.Player 7.aces=1").table()["home", "away"].rows() == [("Player 6", "Player 7")]
    assert arpad.read(path, columns={"weight": "serves.Player 0.aces"}).table()["weight"][0] == 3
    assert len(arpad.read(path, where="serves.court=0")) == 14
    ratings = arpad.rate(path, "adaptive", features=["serves.Player 7.aces"])
    assert ratings.effects()["feature"].to_list() == ["serves.Player 7.aces"]


def test_an_option_reaches_the_id_of_an_inner_object(write):
    games = [{"home": {"name": "Li", "id": id}, "away": {"name": "Bo", "id": 9}, "result": 1} for id in (1, 2)]
    ratings = arpad.rate(write(json.dumps(games), "games.json"), columns={"home_id": "home.id", "away_id": "away.id"})
    assert ratings.table().sort("id")["id", "matches"].rows() == [("1", 1), ("2", 1), ("9", 2)]


def test_a_side_is_a_name_an_object_or_a_list_and_unused_fields_may_be_anything(write):
    games = [
        {"home": "Ann", "away": {"name": "Bo"}, "result": 1, "log": [1, {"a": [2]}]},
        {"home": ["Ann", {"name": "Cy"}], "away": "Bo", "result": 0, "log": {"a": "b"}},
    ]
    table = arpad.read(write(json.dumps(games), "games.json")).table()
    assert table["home", "home_2", "away"].rows() == [("Ann", None, "Bo"), ("Ann", "Cy", "Bo")]


@pytest.mark.parametrize("form", ["list", "wrapped"])
def test_an_item_that_is_no_record_is_named(write, form):
    with pytest.raises(arpad.DataError, match="'Ann beat Bo' is listed as a record"):
        arpad.read(write(FORMS[form]([*GAMES, None, "Ann beat Bo"]), "games.json"))


def test_columns_of_unequal_length_are_not_taken_for_teams(write):
    with pytest.raises(arpad.DataError, match="winner, loser differ in length"):
        arpad.read(write(json.dumps({"winner": ["Ann", "Bo"], "loser": ["Cy"]}), "games.json"))


@pytest.mark.parametrize(
    "keyed",
    [
        lambda game: {game["home"]: 3, game["away"]: 1},
        lambda game: {"aces": dict.fromkeys(NAMES if game is GAMES[0] else [game["home"]], 0)},
    ],
    ids=["keys of the record", "one record lists everybody"],
)
def test_names_are_not_read_wherever_they_are_keys(saved, keyed):
    matches = arpad.read(saved([game | keyed(game) for game in GAMES]))
    assert (len(matches), list(matches.account.files[0].unused)) == (40, ["serves.court"])


def test_rare_keys_that_mean_something_are_read(saved):
    games = [game | {"score": {"home": game["result"], "away": 1 - game["result"]}} for game in GAMES]
    games[1] |= {"neutral": True, "home_2": "Zed", "odds": {"home": 1.5, "away": 2.5}}
    games[2] |= {"overtime": True, "score": {"home": 0, "away": 1, "penalties": 0}}
    games[3] |= {"status": "walkover"}
    matches = arpad.read(saved(games))
    table = matches.table()
    assert (len(table), table["neutral", "home_2", "odds_home"].row(1)) == (39, (True, "Zed", 1.5))
    assert matches.account.files[0].headers["overtime"] == "overtime"
    assert "score.penalties" in matches.account.files[0].unused


@pytest.mark.parametrize("outcome", [{"hg": 2, "ag": 1}, {"score": {"home": 2, "away": 1}}, {"ended": "2-1"}], ids=str)
def test_scores_are_read_among_many_fixtures(saved, outcome):
    games = [{"home": game["home"], "away": game["away"]} for game in GAMES]
    matches = arpad.read(saved([game | outcome for game in games[:12]] + games[12:]))
    assert (matches.table()["home_score", "away_score"].rows(), matches.fixtures.height) == ([(2, 1)] * 12, 28)


def test_a_rare_entrant_is_kept(write):
    by_name = [{"game": n, "Ann": 9, "Bo": 5, "Cy": 2} | ({"Di": 1} if n == 3 else {}) for n in range(6)]
    by_seat = [
        {
            f"{word}{seat}": each
            for seat in range(1, len(game))
            for word, each in zip(("player", "score"), [*game.items()][seat], strict=True)
        }
        for game in by_name
    ]
    for games in (by_name, by_seat):
        ratings = arpad.rate(write(json.dumps(games), "games.json"), winning="high")
        assert dict(ratings.table()["name", "matches"].rows()) == {"Ann": 6, "Bo": 6, "Cy": 6, "Di": 1}


MANY = [{"home": f"Player {number}", "away": f"Rival {number}"} for number in range(300)]


def keyed(games, **more):
    return [game | more | {"serves": {game["home"]: {"aces": 3}, game["away"]: {"aces": 1}}} for game in games]


def test_names_do_not_become_columns_in_a_file_of_fixtures(write):
    matches = arpad.read(write(json.dumps(keyed(MANY)), "games.json"))
    assert (matches.fixtures.height, list(matches.account.files[0].unused)) == (300, [])


def test_names_do_not_become_columns_in_a_file_of_prices(write):
    days = [game | {"date": "2024-03-02"} for game in MANY]
    prices = write(json.dumps(keyed(days, odds_home=1.5, odds_away=2.5)), "prices.json")
    matches = arpad.read([game | {"result": 1} for game in days], prices=prices)
    assert matches.quotes()["odds"].sum() == 300 * 4


def test_keys_that_mean_something_are_found_among_hundreds_of_names(write):
    games = [game | {"result": 1, game["home"]: 3, game["away"]: 1} for game in MANY]
    games[1] |= {"Neutral": True, "home_2": "Zed"}
    matches = arpad.read(write(json.dumps(games), "games.json"))
    assert (matches.table()["neutral", "home_2"].row(1), list(matches.account.files[0].unused)) == ((True, "Zed"), [])


def scored(home, away, completed, scores):
    listed = scores and [{"name": name, "score": score} for name, score in scores.items()]
    event = {"id": home + away, "sport_title": "Ours", "commence_time": "2024-03-02T15:00:00Z", "completed": completed}
    return event | {"home_team": home, "away_team": away, "scores": listed, "last_update": None}


SCORES = [
    scored("Otters", "Herons", True, {"Herons": "1", "Otters": "4"}),
    scored("Voles", "Stoats", True, {"Voles": "2", "Stoats": "3"}),
    scored("Kites", "Newts", False, {"Newts": "0", "Kites": "1"}),
    scored("Owls", "Hares", False, None),
]


@pytest.mark.parametrize("as_file", [True, False])
def test_a_feeds_scores_go_by_name_and_count_once_the_game_is_completed(write, as_file):
    matches = arpad.read(write(json.dumps(SCORES), "scores.json") if as_file else SCORES)
    assert matches.table()["home", "home_score", "away_score"].rows() == [("Otters", 4, 1), ("Voles", 2, 3)]
    assert matches.named(matches.fixtures)["home"].to_list() == ["Kites", "Owls"]


def test_a_feed_of_scores_may_have_only_games_to_come(write):
    matches = arpad.read(write(json.dumps(SCORES[3:]), "scores.json"))
    assert (len(matches), matches.fixtures.height) == (0, 1)


def test_a_score_under_another_name_is_given_to_neither_side(write):
    games = [SCORES[0], scored("Voles", "Stoats", True, {"Voles": "2", "Ermines": "3"})]
    with pytest.raises(arpad.DataError, match=r"row 2: its scores .* both Voles and Stoats"):
        arpad.read(write(json.dumps(games), "scores.json"))


@pytest.mark.parametrize("more", ["", ',"tags":[]'])
def test_a_whole_number_is_one_name_and_half_an_emoji_is_harmless(write, more):
    sides = [("1", "2"), ("1.0", '"3"'), ('"3"', "2")]
    records = [f'{{"home":{home},"away":{away},"score":"1-0","said":"gg \\ud83d"{more}}}' for home, away in sides]
    assert sorted(arpad.read(write(f"[{','.join(records)}]", "games.json")).names) == ["1", "2", "3"]
