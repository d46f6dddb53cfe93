"""Whatever the schedule, a bet is settled on its own match or on none."""

import datetime as dt
import random
from zoneinfo import ZoneInfo

import polars as pl
import pytest

import arpad

ZONES = ("America/Los_Angeles", "America/New_York", "Europe/London", "Asia/Tokyo", "Australia/Sydney")
PAIRS = (("Otters", "Herons"), ("Voles", "Stoats"), ("Kites", "Newts"), ("Owls", "Moles"))


def season(dice, zone):
    """Each game has a score of its own, so that a bet on that exact score wins on no other game."""
    games = []
    for home, away in PAIRS:
        for day in sorted({0, 1, *dice.sample(range(24), 12)}):  # The days include a change of the clocks.
            is_double = dice.random() < 0.25
            for number, hour in enumerate((13, 19) if is_double else (dice.choice((12, 16, 19, 22)),), 1):
                start = dt.datetime(2026, 3, 1, hour, dice.choice((0, 10)), tzinfo=zone) + dt.timedelta(day)
                fate = dice.choices(("played", "postponed", "missing"), (8, 1, 1))[0] if day > 1 else "played"
                sides = dice.sample((home, away), 2)
                games.append({"start": start, "sides": sides, "fate": fate, "meeting": number if is_double else None})
    return [game | {"score": f"{number + 1}-0"} for number, game in enumerate(sorted(games, key=lambda g: g["start"]))]


STYLES = {
    "day": lambda start: start.strftime("%Y-%m-%d"),
    "clock": lambda start: start.strftime("%Y-%m-%d %H:%M"),
    "offset": lambda start: start.isoformat(),
    "utc": lambda start: start.astimezone(dt.UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
}


@pytest.mark.parametrize("seed", range(48))
def test_no_bet_is_settled_on_another_match(seed, tmp_path):
    dice, zone = random.Random(seed), ZONES[seed % len(ZONES)]
    games, style = season(dice, ZoneInfo(zone)), list(STYLES)[seed % len(STYLES)]
    bets = [(game, dice.choice(list(STYLES))) for game in games]
    for game, written in bets:
        # If a doubleheader's lost row leaves a plain day in either file, no reader could tell that it was one.
        if game["meeting"] and game["fate"] == "missing" and "day" in (style, written):
            game["fate"] = "played"
    results = [
        (STYLES[style](game["start"]), *game["sides"], game["score"] if game["fate"] == "played" else "postponed")
        for game in games
        if game["fate"] != "missing"
    ]
    ledger = [
        (STYLES[written](game["start"]), *game["sides"], game["score"], 2, 1, game["meeting"] if seed % 3 else None)
        for game, written in bets
    ]
    path, is_told = tmp_path / "bets.csv", dice.random() < 0.5
    pl.DataFrame(ledger, ["date", "home", "away", "outcome", "odds", "stake", "meeting"], orient="row").write_csv(path)
    table = arpad.settle(
        path,
        pl.DataFrame(results, ["date", "home", "away", "score"], orient="row"),
        sport=dice.choice((None, "baseball", "ice-hockey")),
        timezone=zone if is_told else None,
    ).table()

    allowed = {"played": ("won", "open"), "postponed": ("void", "open"), "missing": ("open",)}
    assert [
        (game, status)
        for game, status in zip(games, table["status"], strict=True)
        if status not in allowed[game["fate"]]
    ] == []
    plain = [
        status
        for game, status in zip(games, table["status"], strict=True)
        if game["fate"] == "played" and not game["meeting"]
    ]
    assert set(plain) == {"won"} if is_told else "won" in plain


def statuses(write, results, sides):
    ledger = write(f"date,home,away,outcome,odds,stake\n2026-03-01,{sides},home,2,10\n", "bets.csv")
    return (
        arpad.settle(ledger, write(f"date,home,away,score\n{results}\n2026-03-09,X,Y,1-0\n")).table()["status"].item()
    )


@pytest.mark.parametrize(
    ("played", "own", "written"),
    [
        ("Sudan", "South Sudan", "South Sudan"),
        ("Dundee", "Dundee United", "Dundee Utd"),
        ("LA", "LAC", "Los Angeles Chargers"),
    ],
)
def test_a_side_whose_match_is_missing_is_not_taken_for_one_with_a_like_name(write, played, own, written):
    long_before = f"2020-01-01,{own},Hearts,1-0\n2020-01-02,{played},Hearts,1-0\n"
    assert statuses(write, f"{long_before}2026-03-01,{played},Celtic,2-1", f"{written},Celtic") == "open"
    assert statuses(write, f"{long_before}2026-03-01,{own},Celtic,2-1", f"{written},Celtic") == "won"


@pytest.mark.parametrize("ending", ["(W)", "W", "WFC", "U21s", "Under 21", "B", "(Corners)", "-1.5", "G2", "1st half"])
def test_a_name_with_a_qualifier_is_another_side_or_another_bet(write, ending):
    assert statuses(write, "2026-03-01,West Ham,Burnley,2-1", f"West Ham {ending},Burnley") == "open"


@pytest.mark.parametrize(
    ("ours", "written"),
    [
        ("Arsenal Women", "Arsenal (W)"),
        ("Ben Shelton", "Shelton B"),
        ("Schalke", "Schalke 04"),
        ("SF", "San Francisco 49ers"),
    ],
)
def test_another_spelling_is_settled_and_is_named(write, caplog, ours, written):
    with caplog.at_level("INFO", "arpad"):
        assert statuses(write, f"2026-03-01,{ours},Celtic,2-1", f"{written},Celtic") == "won"
    assert f"{written} is {ours}" in caplog.text
