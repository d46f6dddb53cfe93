"""Tables count what competitions count, groups keep matches whole, a misspelt item is caught, and sets add up."""

import itertools
import logging
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq

import arpad

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize("rules", [None, CASES / "single.toml"])
@pytest.mark.parametrize("copies", [1, 2])
def test_a_forfeit_counts_in_the_table_once_and_is_not_played_again(write, rules, copies):
    files = [write((CASES / "forfeit-league.csv").read_text(), f"{copy}.csv") for copy in range(copies)]
    table = arpad.simulate(files, "classic", rules=rules, runs=500).table()
    standing = {name: rest for name, *rest in table["name", "played", "points", "points_high"].rows()}
    assert (standing["Otters"], standing["Herons"]) == ([2, 6, 9], [3, 6, 6])
    assert arpad.rate(files).table().filter(name="Otters")["matches"].item() == 1


def test_a_forfeited_leg_is_not_the_whole_tie(write):
    games = write("date,home,away,home_score,away_score,status\n2024-01-01,A,B,1,1,\n2024-03-01,A,B,3,0,forfeit\n")
    table = arpad.simulate(games, "classic", bracket=["A", "B"], start="2024-03-01", best_of=3, runs=4000).table()
    assert table.filter(name="A")["champion"].item() == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize(
    ("file", "points", "buchholz", "sonneborn_berger"),
    [
        ("three-points", [6, 5, 4, 2, 3, 2], [11] * 6, [18, 23, 9, 5, 11, 7]),
        ("half-point-pab", [1, 1.5, 0.5, 1, 1], [2, 2, 2, 2.5, 1.5], [0.5, 1.5, 0.5, 1.25, 0.75]),
        ("unrated-win", [2, 2, 1.5, 1, 1.5, 1], [4.5] * 6, [2.5, 3.25, 1.75, 1.25, 2.25, 1.5]),
        ("future-bye", [1, 1.5, 0.5, 1.5, 1.5], [2, 2.5, 2.5, 2.5, 1.5], [0.5, 1.75, 0.75, 1.75, 1.25]),
    ],
)
def test_tournament_reports_agree_with_fides_tie_break_checker(file, points, buchholz, sonneborn_berger):
    """The expected values are those that Otto Milvang's TieBreakServer prints."""
    table = arpad.crosstable(CASES / f"{file}.trf").table().sort("name")
    assert table["points", "buchholz", "sonneborn_berger"].rows() == list(
        zip(points, buchholz, sonneborn_berger, strict=True)
    )


def test_a_bye_shows_what_it_was_worth_and_an_unrated_game_is_not_rated():
    assert arpad.crosstable(CASES / "half-point-pab.trf").table().filter(name="P05")["round_1"].item() == "bye ="
    assert len(arpad.read(CASES / "unrated-win.trf")) == 8
    with pytest.raises(arpad.DataError, match="different points"):
        arpad.crosstable([CASES / "three-points.trf", CASES / "future-bye.trf"])


def test_sailings_codes():
    matches = arpad.read(CASES / "sail.csv")
    assert dict(matches.table()["home", "place"].rows()) == {"Ann": 1, "Bo": 2, "Di": None, "Ed": None}
    assert matches.account.reasons() == {"did not start": 2}


def test_each_game_goes_the_way_that_its_winners_show():
    matches = arpad.read(CASES / "mixed-games.csv")

    def order(game):
        rows = matches.table().filter(pl.col("event").str.contains(game))
        return rows.filter(pl.col("date") == pl.min("date"))["home"].to_list()

    assert order("Hearts") == ["Ann", "Hal", "Cy", "Gus"]
    azul = matches.table().filter(pl.col("event").str.contains("146"))
    assert azul["home"].to_list()[:3] == ["Ann", "Gus", "Bo"]
    assert "As the winners show, the highest Score wins, except in Hearts." in matches.account.notes


PLAYERS = """gameid,date,split,position,playername,playerid,teamname,opp_playername,opp_playerid,opp_teamname,result
1,2024-05-13,Spring,top,Ann,p1,Lynx,Cy,p3,Moth,1
1,2024-05-13,Spring,mid,Bo,p2,Lynx,Di,p4,Moth,1
2,2024-07-14,Summer,mid,Bo,p2,Lynx,Di,p4,Moth,0
2,2024-07-14,Summer,top,Ann,p1,Lynx,Cy,p3,Moth,0
"""


def test_a_group_cannot_split_a_match(run, write):
    games = write(PLAYERS)
    done = run("rate", games, "--by", "position")
    assert (done.status, "line 3" in done.err, "one value for a whole match" in done.err) == (2, True, True)
    assert arpad.rate(games, by="split").table()["split", "name", "matches"].rows()[0] == ("Spring", "Lynx", 1)
    lanes = arpad.rate(games, by="position", columns={"home": "playername", "away": "opp_playername"})
    assert sorted(lanes["top"].table()["name", "matches"].rows()) == [("Ann", 2), ("Cy", 2)]


def test_a_group_cannot_split_a_race():
    with pytest.raises(arpad.DataError, match="one value for a whole match"):
        arpad.rate(CASES / "mixed-games.csv", by="Team")
    assert "Hearts" in arpad.rate(CASES / "mixed-games.csv", by="Game")


def test_oracles_elixir_is_games_between_teams(data):
    file = data / "raw/oracles-elixir/LCS.csv"
    assert len(arpad.read(file)) == pl.read_csv(file, infer_schema=False)["gameid"].n_unique()
    with pytest.raises(arpad.DataError, match="one value for a whole match"):
        arpad.rate(file, by="position")


HEADER = "date,home,away,result,home_qb,away_qb\n"
RESULTS = HEADER + "".join(f"2024-01-{day:02},KC,BUF,{day % 2},Patrick Mahomes,Josh Allen\n" for day in range(1, 29))


def coming(item):
    return f"2024-02-01,KC,BUF,,{item},Josh Allen\n"


@pytest.mark.parametrize(
    "item", ["Patrick Mahomes II", "patrick mahomes", "Pat Mahomes", "Mahomes", "P Mahomes II", "Mahommes"]
)
def test_an_item_like_a_known_one_is_refused_by_every_way_in(write, item):
    ratings = arpad.rate(write(RESULTS), "adaptive", features=["qb"])
    features = {"qb": (item, "Josh Allen")}
    for ask in (
        lambda: ratings.forecast(write(HEADER + coming(item), "next.csv")),
        lambda: arpad.predict(write(RESULTS + coming(item), "both.csv"), "adaptive", features=["qb"]),
        lambda: ratings.predict("KC", "BUF", features=features),
        lambda: ratings.forecast_all_pairs(features=features),
    ):
        with pytest.raises(arpad.UnknownNameError, match=r"Did you mean 'Patrick Mahomes'\? If not, write .* \(new\)"):
            ask()


@pytest.mark.parametrize(
    ("item", "new"), [("Patrick Mahomes", False), ("Carson Wentz", True), ("Pat Mahomes (new)", True)]
)
def test_a_new_item_is_marked(run, write, item, new):
    options = [write(RESULTS + coming(item)), "-m", "adaptive", "--feature", "qb"]
    (row,) = run("predict", *options, "-f", "csv").rows
    assert (row["provisional"], row["new_items"]) == (("true", item) if new else ("false", ""))
    ratings = arpad.rate(options[0], "adaptive", features=["qb"])
    assert ratings.predict("KC", "BUF", features={"qb": (item, "Josh Allen")}).provisional == new


def test_the_mark_is_no_part_of_the_name(write):
    ratings = arpad.rate(
        write(RESULTS + "2024-01-30,KC,BUF,1,Pat Mahomes (new),Josh Allen\n"), "adaptive", features=["qb"]
    )
    assert ratings.effects()["item"].drop_nulls().sort().to_list()[-2:] == ["Pat Mahomes", "Patrick Mahomes"]
    assert not ratings.predict("KC", "BUF", features={"qb": ("Pat Mahomes", "Josh Allen")}).provisional


def test_an_entrants_team_is_checked_too(write):
    rows = "".join(
        f"{race},{name},{place},{name} Racing\n" for race in "123" for place, name in enumerate(["Ann", "Bo", "Cy"], 1)
    )
    ratings = arpad.rate(write("event,name,place,team\n" + rows), "adaptive")
    with pytest.raises(arpad.UnknownNameError, match="Did you mean 'Ann Racing'"):
        ratings.predict_race(["Ann", "Bo", "Cy"], features={"team": ["Ann Racng", "Bo Racing", "Cy Racing"]})


@pytest.mark.parametrize("blank", ["", " ", "NA", "-", float("nan")])
def test_a_blank_item_says_nothing(write, blank):
    def answers(item):
        ratings, features = arpad.rate(write(RESULTS), "adaptive", features=["qb"]), {"qb": (item, "Josh Allen")}
        before = ratings.predict("KC", "BUF", features=features)
        return before, ratings.record("KC", "BUF", result=1, features=features), ratings.effects()["item"].to_list()

    assert answers(blank) == answers(None)


def test_an_entrants_blank_team_is_no_team(write):
    rows = "".join(f"{race},{name},{at},{name}s\n" for race in "123" for at, name in enumerate(["Ann", "Bo", "Cy"], 1))
    ratings = arpad.rate(write("event,name,place,team\n" + rows), "adaptive")
    ratings.record_race(["Ann", "Bo", "Cy"], features={"team": [" ", "Bos ", float("nan")]})
    assert sorted(ratings.effects()["item"].drop_nulls()) == ["Anns", "Bos", "Cys"]


def ladder(targets, extra=(), **columns):
    """Matches of sets among six players, of whom P0 is by far the best."""
    rng, rows = np.random.default_rng(0), []
    for target in targets:
        pair, score = rng.choice(6, 2, replace=False), [0, 0]
        while max(score) < target:
            score[int(rng.random() > 1 / (1 + np.exp(0.6 * (pair[0] - pair[1]))))] += 1
        rows.append((f"P{pair[0]}", f"P{pair[1]}", *score))
    rows[50:50] = [("P2", "P3", *score) for score in extra]
    return pl.DataFrame(rows, ["team_a", "team_b", "score_a", "score_b"], orient="row").with_columns(**columns)


def played_out(chance, target):
    """The chance of each score, by going through every run of sets."""
    scores = Counter()
    for run in itertools.product((1, 0), repeat=2 * target - 1):
        end = next(at for at in range(2 * target) if target in (run[:at].count(1), run[:at].count(0)))
        scores[run[:end].count(1), run[:end].count(0)] += np.prod([chance if won else 1 - chance for won in run])
    return scores


def chance_of_a_set(win, target):
    return brentq(lambda each: sum(p for (a, b), p in played_out(each, target).items() if a > b) - win, 0, 1)


def assert_is_played_out(ratings, pair, chance, target, **details):
    truth, match = played_out(chance, target), ratings.predict(*pair, **details)
    listed = dict(ratings.forecast([pair], market="score", **details)["outcome", "probability"].rows())
    assert set(listed) <= {f"{a}-{b}" for a, b in truth}
    assert [listed.get(f"{a}-{b}", 0) for a, b in truth] == pytest.approx(list(truth.values()), abs=1e-3)
    for each in (vars(match), ratings.forecast([pair], **details).row(0, named=True)):
        assert (
            each["expected"]
            == each["p_home"]
            == pytest.approx(sum(p for (a, b), p in truth.items() if a > b), abs=1e-3)
        )
        assert each["expected_margin"] == pytest.approx(sum(p * (a - b) for (a, b), p in truth.items()), abs=2e-3)


@pytest.mark.parametrize("model", ["classic", "adaptive"])
@pytest.mark.parametrize(
    "games",
    [
        ladder([3] * 200, best_of=5),
        ladder([3] * 200, [(4, 0)], best_of=5),
        ladder([3] * 200, [(2, 0)]),
        ladder([3] * 200, [(4, 0), (1, 0)]),
        ladder([3, 3, 3, 2] * 50),
    ],
    ids=["stated", "a slip", "a retirement", "two odd ones", "two lengths"],
)
def test_set_scores_and_the_margin_follow_from_the_chance_of_winning(games, model):
    ratings = arpad.rate(games, model, repeats="keep")
    assert {"attack", "defence"}.isdisjoint(ratings.table().columns)
    for pair in (("P0", "P5"), ("P3", "P1")):
        assert_is_played_out(ratings, pair, chance_of_a_set(ratings.predict(*pair).p_home, 3), 3)


@pytest.mark.parametrize("target", [1, 2, 4])
def test_a_model_that_knows_no_lengths_keeps_its_chance_of_a_set(target):
    ratings = arpad.rate(ladder([3] * 200, best_of=5), "classic", repeats="keep")
    chance = chance_of_a_set(ratings.predict("P1", "P3").p_home, 3)
    assert_is_played_out(ratings, ("P1", "P3"), chance, target, best_of=2 * target - 1)


def test_an_even_length_is_refused_where_every_match_has_had_an_odd_one():
    with pytest.raises(arpad.DataError, match="must be odd"):
        arpad.rate(ladder([3] * 60, best_of=5), "adaptive", repeats="keep").predict("P1", "P3", best_of=4)


def test_a_length_that_changes_no_chance_is_remarked_on(caplog):
    ratings = arpad.rate(ladder([13] * 60, best_of=3), "classic", repeats="keep")
    with caplog.at_level(logging.INFO, "arpad"):
        usual = ratings.predict("P1", "P3", best_of=3)
        assert "changes no chance" not in caplog.text
        assert (ratings.predict("P1", "P3", best_of=5).p_home, "changes no chance" in caplog.text) == (
            usual.p_home,
            True,
        )


@pytest.mark.parametrize("model", ["classic", "glicko2", "adaptive"])
@pytest.mark.parametrize("scores", [[(1, 0), (2, 1), (3, 1), (4, 2), (2, 2)], [(3, 1), (3, 2)], [(99, 97), (80, 79)]])
def test_no_margin_is_wider_than_every_one_seen(model, scores):
    games = [(f"P{one}", f"P{other}") for one, other in itertools.combinations(range(12), 2)] * 10
    ratings = arpad.Ratings(model)
    for pair, (home, away) in zip(games, itertools.cycle(scores)):
        ratings.record(*pair, home_score=home, away_score=away)
    margin = ratings.predict("P0", "P11").expected_margin
    assert 0 < margin <= 2
    assert ratings.forecast([("P0", "P11")])["expected_margin"].item() == pytest.approx(margin)


def test_a_game_that_needs_a_lead_of_two_can_go_past_eleven():
    scores = ([(11, lost) for lost in range(10)] * 2 + [(12, 10)]) * 4
    games = [{"winner": "AB"[at % 2], "loser": "BA"[at % 2], "score": f"{a}-{b}"} for at, (a, b) in enumerate(scores)]
    assert "12-10" in arpad.rate(games, "classic", repeats="keep").forecast([("A", "B")], market="score")["outcome"]
