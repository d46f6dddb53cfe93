"""A tour of the commands, on the synthetic league."""

import sys
import tempfile
from pathlib import Path

import arpad
from arpad.betting.views import BETS
from arpad.cli.terminal import show, show_table
from arpad.evaluation.views import SCORES
from arpad.ratings import views


def demo() -> None:
    """A short tour on a synthetic league."""
    from arpad.display.report import write_report
    from arpad.display.study import Study

    matches = arpad.read(arpad.SAMPLE)
    ratings = arpad.rate(matches)
    show(f"A synthetic league, with invented clubs, scores and odds: {matches.summary()}.")
    show("To follow along, save it with: arpad sample > league.csv")

    _step("The leaderboard, under the classic model", "rate league.csv")
    table = ratings.table()
    show_table(table.to_dicts(), views.leaderboard(table))

    leader = table["name"][0]
    _step("Why a rating moved", f'history league.csv --name "{leader}"')
    changes = ratings.history(leader)
    show_table(changes.tail(4).to_dicts(), views.explanation(changes))

    _step("The next matches, under the adaptive model tuned on the spot", "predict league.csv")
    study = Study(matches)
    show_table(study.forecasts.head(6).to_dicts(), views.FORECASTS)

    _step("How good such forecasts have been; lower log loss is better", "evaluate league.csv -m auto -m classic")
    show_table(study.evaluation.table().to_dicts(), SCORES)

    _step("Value bets, with a bankroll of 1,000", "bet league.csv --bankroll 1000")
    show_table(study.bets.with_bankroll(1000).table().to_dicts(), BETS)

    _step("All that and more, as a page with charts", "report league.csv")
    page = Path(tempfile.mkdtemp(prefix="arpad-demo-")) / "report.html"
    write_report(study, page, "A synthetic league")
    show(f"Open {page.as_uri()}")

    show("\nNow try your own results: arpad rate FILE")


def sample() -> None:
    """Print the synthetic league as CSV."""
    sys.stdout.buffer.write(arpad.SAMPLE.read_bytes())
    sys.stdout.flush()


def _step(title: str, command: str) -> None:
    show(f"\n{title}", bold=True)
    show(f"$ arpad {command}")
