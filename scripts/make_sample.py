"""Writes the synthetic sample league: python scripts/make_sample.py > src/arpad/sample_league/synthetic-league.csv"""

import csv
import datetime as dt
import math
import random
import sys

CLUBS = [
    "Alderwick", "Brindlemoor", "Cindervale", "Dunmarrow", "Eastquay", "Fennhollow",
    "Glimmerby", "Harrowmere", "Ironmouth", "Juniper Cross", "Kestrel Bay", "Larkspire",
]  # fmt: skip
SEASONS = range(2019, 2027)
LAST_RESULT = dt.date(2026, 12, 13)
PRICED_DAYS_AHEAD = 35
GOALS, HOME_EDGE = 1.3, 0.13
MARKETS = {"odds": (0.11, 1.05), "sharp": (0.04, 1.025), "close": (0.02, 1.025)}  # Each book's error and overround.
OUTCOMES = ("home", "draw", "away")


def rounds(clubs):
    """A double round robin, by the circle method."""
    fixed, *circle = clubs
    first_half = []
    for turn in range(len(circle)):
        line = [fixed, *circle[turn:], *circle[:turn]]
        pairs = zip(line[: len(line) // 2], reversed(line), strict=False)
        first_half.append([pair if turn % 2 else pair[::-1] for pair in pairs])
    return first_half + [[pair[::-1] for pair in pairs] for pairs in first_half]


def goal_chances(lead):
    mean = GOALS * math.exp(lead)
    return [math.exp(-mean) * mean**goals / math.factorial(goals) for goals in range(12)]


def prices(lead, overround):
    chances = [0.0, 0.0, 0.0]
    for scored, p in enumerate(goal_chances(lead)):
        for conceded, q in enumerate(goal_chances(-lead)):
            chances[1 + (conceded > scored) - (scored > conceded)] += p * q
    return [f"{1 / (chance * overround):.2f}" for chance in chances]


def matches(rng):
    level = {club: rng.gauss(0, 0.17) for club in CLUBS}
    form = dict.fromkeys(CLUBS, 0.0)
    for season in SEASONS:
        form = {club: 0.6 * value + rng.gauss(0, 0.08) for club, value in form.items()}
        start = dt.date(season, 9, 12)
        start += dt.timedelta((5 - start.weekday()) % 7)
        for week, pairs in enumerate(rounds(rng.sample(CLUBS, len(CLUBS)))):
            date = start + dt.timedelta(weeks=week + 3 * (week >= 14))
            form = {club: value + rng.gauss(0, 0.012) for club, value in form.items()}
            for home, away in pairs:
                lead = level[home] + form[home] - level[away] - form[away] + HOME_EDGE
                row = {"date": date, "season": season, "home": home, "away": away, "home_score": "", "away_score": ""}
                if date <= LAST_RESULT:
                    for side, sign in (("home", 1), ("away", -1)):
                        row[f"{side}_score"] = rng.choices(range(12), goal_chances(sign * lead))[0]
                for market, (error, overround) in MARKETS.items():
                    known = (date - LAST_RESULT).days <= (0 if market == "close" else PRICED_DAYS_AHEAD)
                    quotes = prices(lead + rng.gauss(0, error), overround) if known else [""] * 3
                    row |= {f"{market}_{outcome}": quote for outcome, quote in zip(OUTCOMES, quotes, strict=True)}
                yield row


if __name__ == "__main__":
    rows = list(matches(random.Random(1903)))
    writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
