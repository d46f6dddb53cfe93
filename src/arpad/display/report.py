"""`arpad.report`: one HTML file that works offline."""

import base64
import hashlib
from functools import partial
from typing import Any

from arpad import disk
from arpad.display.analysis import Dashboard
from arpad.display.rendering import asset, or_why_not, templates
from arpad.models.catalogue import ModelLike
from arpad.reading.project import STAKING, takes_project


@takes_project(*STAKING)
def report(
    results: Any,
    path: disk.PathLike = "report.html",
    model: ModelLike | None = None,
    *,
    title: str | None = None,
    fixtures: Any = None,
    initial: Any = None,
    hide: Any = None,
    **reading: Any,
) -> None:
    """Write the leaderboard, rating histories, fixtures, forecast quality and, where there are prices, a backtest.

    By default the leaderboard is `classic` and the forecasts are `auto`. A `model` sets both.
    """
    dashboard = Dashboard(results, model, initial, fixtures, hide=hide, **reading)
    forecasting, scripts = dashboard.forecasting, [asset("plotly.js"), asset("pages.js")]
    others = [or_why_not(partial(dashboard.under, name)) for name in ("classic", "auto")]
    first, *more = dashboard.matches.account.files
    page = templates().get_template("report.html")
    text = page.render(
        title=title or first.name.replace("\\", "/").rpartition("/")[2] + f" and {len(more)} more" * bool(more),
        rankings=[each for each in dict.fromkeys([dashboard.ranking, *others]) if not isinstance(each, str)],
        forecasting=forecasting,
        evaluation=or_why_not(lambda: forecasting.evaluation),
        backtest=or_why_not(lambda: forecasting.backtest) if forecasting.has_prices else None,
        style=asset("style.css"),
        scripts=scripts,
        allowed=[base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts],
    )
    with disk.writing(path) as file:
        file.write(text.encode())
