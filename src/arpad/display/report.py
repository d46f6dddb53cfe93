"""`arpad.report`: one HTML file that works offline."""

import base64
import hashlib
from typing import Any

from arpad import disk
from arpad.display.rendering import asset, or_why_not, templates
from arpad.display.study import Study
from arpad.models.catalogue import ModelLike
from arpad.reading.read import read

LISTED, CHARTED, FIXTURES = 1000, 12, 100


def report(
    results: Any,
    path: disk.PathLike,
    model: ModelLike = "auto",
    *,
    title: str | None = None,
    fixtures: Any = None,
    initial: Any = None,
    **reading: Any,
) -> None:
    """Write the leaderboard, rating histories, fixtures, forecast quality and, where there are prices, a backtest."""
    write_report(Study(read(results, **reading), model, initial, fixtures), path, title)


def write_report(study: Study, path: disk.PathLike, title: str | None) -> None:
    scripts = [asset("plotly.js"), asset("pages.js")]
    page = (
        templates()
        .get_template("report.html")
        .render(
            study=study,
            title=title or study.title,
            leaders=study.table.head(LISTED),
            history=study.history(*study.table["name"].head(CHARTED)),
            fixtures=study.forecasts.head(FIXTURES),
            evaluation=or_why_not(lambda: study.evaluation),
            backtest=or_why_not(lambda: study.backtest) if study.has_prices else None,
            style=asset("style.css"),
            scripts=scripts,
            allowed=[base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts],
        )
    )
    with disk.writing(path) as file:
        file.write(page.encode())
