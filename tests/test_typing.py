"""A type checker sees every keyword of the library."""

import re
import subprocess
import sys
from pathlib import Path

SOUND = [
    'arpad.bet("games.csv", bankroll=100, fraction=0.1, book=["b365"], commission={"betfair": 0.02}).table()',
    'arpad.rate("games.csv", state="state.json", date_order="dmy").predict("Ann", "Bo", best_of=3).p_home',
    'arpad.rate("games.csv", by="surface")["Clay"].view(top=3)',
    'arpad.Ratings().record("Ann", "Bo", 1, 1, shootout_winner="Bo", date="2024-05-01")',
    'arpad.simulate("games.csv", rules=arpad.LeagueRules(top=2), win=2, sport="ice-hockey")',
]
CALLS = {
    'arpad.bet("games.csv", bankroll=100, {})': ("fracton=1", 'fraction="half"'),
    'arpad.backtest("games.csv", {})': ("min_edg=0.1", "trust_model=0.5"),
    'arpad.read("games.csv", {})': ('dateorder="dmy"', 'date_order="day first"'),
    'arpad.rate("games.csv", {})': ('asof="2024-01-01"', "as_of=2024.5"),
    'arpad.simulate("games.csv", {})': ("botom=3", 'bottom="three"'),
    'arpad.Ratings().record("Ann", "Bo", 1, 0, {})': ("nuetral=True", "context=3"),
    'arpad.Ratings().predict("Ann", "Bo", {})': ("bestof=3", "best_of=[3]"),
    "arpad.Ratings().view({})": ("min_match=3", "min_matches=0.5"),
    "arpad.calc(1500, 1600, {})": ("margn=3", 'shootout="draw"'),
    "arpad.kelly(0.5, 2.1, {})": ("fracton=0.5", 'push="none"'),
    "arpad.Policy({})": ("daycap=0.5", 'day_cap="half"'),
}


def test_mypy_refuses_a_misspelt_keyword_and_a_wrong_type_and_nothing_else(write):
    faulty = [call.format(keyword) for call, keywords in CALLS.items() for keyword in keywords]
    lines = ["import arpad", *SOUND, *faulty]
    snippet = write("\n".join(lines), "snippet.py")
    # From the project's folder, mypy takes the project's settings and its cache.
    command = [sys.executable, "-m", "mypy", "src", snippet]
    report = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True).stdout
    refused = sorted({int(number) for number in re.findall(r"snippet\.py:(\d+): error", report)})
    assert [lines[number - 1] for number in refused] == faulty
    assert '"fracton" for "bet"; did you mean "fraction"?' in report
