"""The pages. Each is a question, a function that gathers the answer, and a template of the same name."""

from collections.abc import Callable
from typing import Any, get_type_hints
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import ValidationError

from arpad.display.rendering import or_why_not, templates
from arpad.errors import ArpadError
from arpad.matches.odds.vig import METHODS, hold, overround
from arpad.tables import Column
from arpad.web import questions
from arpad.web.watcher import StillWorkingError, Watcher

Answer = dict[str, Any]
LISTS = ("odds", "probability")
SORTED_BY = {"Rank": None, "Name": "name", "Rating": "rating", "W-D-L": "wins", "W-L": "wins", "Form": None}
SORTED_BY |= {"Last played": "last_played"}
EXAMPLES: dict[str, Answer] = {
    "/calculator": {"a": 1600, "b": 1500},
    "/kelly": {"odds": ["2.2", "3.2", "3.5"], "probability": ["50%", "30%", "20%"]},
}
TEMPLATES = templates("arpad.web")
TEMPLATES.globals |= {"CALCULATORS": questions.CALCULATORS, "METHODS": METHODS}


class Visit:
    """One request for a page."""

    def __init__(self, request: Request, watcher: Watcher) -> None:
        self._watcher, self.now, self.path, self.query = watcher, watcher.now, request.url.path, request.query_params

    def link(self, **changed: Any) -> str:
        return "?" + urlencode({name: value for name, value in (dict(self.query) | changed).items() if value})

    def slow(self, part: str) -> Any:
        """The part, or why there is none, or None while it is being worked out."""
        try:
            return or_why_not(lambda: self._watcher.slow(self.now, part))
        except StillWorkingError:
            return None


def leaderboard(visit: Visit, asked: questions.Leaders) -> Answer:
    study = visit.now.study

    def sorting(column: Column) -> dict[str, Any] | None:
        field = SORTED_BY.get(column.title, column.value)
        state = ("ascending" if asked.ascending else "descending") if field == asked.sort else None
        ascending = not asked.ascending if state else field in ("name", "uncertainty")
        return {"state": state, "link": visit.link(sort=field, ascending=int(ascending), page=None)} if field else None

    is_front = asked == questions.Leaders()
    leaders = study.history(*study.table["name"].head(5)) if is_front else None
    return {"page": asked.of(asked.answer(study)), "sorting": sorting, "leaders": leaders}


def competitor(visit: Visit, asked: questions.Competitor) -> Answer:
    study = visit.now.study
    name = study.name(asked.name)
    history, listed = study.history(name), study.table.filter(name=name).to_dicts()
    return {"name": name, "row": listed[0] if listed else None, "history": history, "page": asked.of(history.reverse())}


def head_to_head(visit: Visit, asked: questions.Forecast) -> Answer:
    study = visit.now.study
    forecast = asked.answer(study)
    meetings = study.meetings(forecast.home, forecast.away)
    return {"forecast": forecast, "meetings": meetings, "history": study.history(forecast.home, forecast.away)}


def fixtures(visit: Visit, asked: questions.Stakes) -> Answer:
    forecasts, bets = visit.slow("forecasts"), visit.slow("bets")
    is_ready = not isinstance(bets, str | None)
    return {
        "page": forecasts if isinstance(forecasts, str | None) else asked.of(forecasts),
        "bets": bets.with_bankroll(asked.bankroll) if is_ready else bets,
    }


def quality(visit: Visit, asked: questions.Question) -> Answer:
    return {"evaluation": visit.slow("evaluation"), "backtest": visit.now.study.has_prices and visit.slow("backtest")}


def simulation(visit: Visit, asked: questions.Runs) -> Answer:
    """Without fixtures, the season is not taken to be a round robin until that is asked for."""
    study = visit.now.study
    return {"found": asked.answer(study) if asked.bracket or asked.round_robin or study.has_fixtures else None}


def calculator(visit: Visit, asked: questions.Change) -> Answer:
    return {"rows": asked.answer()}


def kelly(visit: Visit, asked: questions.Prices) -> Answer:
    market = asked.market()
    odds = [row["odds"] for row in market]
    book = (overround(odds), hold(odds)) if market[0]["fair_probability"] is not None else None
    return {"market": market, "book": book, "advice": asked.advice()}


PAGES: dict[str, Callable[[Visit, Any], Answer]] = {
    "/": leaderboard,
    "/competitor": competitor,
    "/head-to-head": head_to_head,
    "/fixtures": fixtures,
    "/quality": quality,
    "/simulation": simulation,
    "/calculator": calculator,
    "/kelly": kelly,
}


def routes(watcher: Watcher) -> APIRouter:
    def page(request: Request) -> Response:
        visit = Visit(request, watcher)
        if visit.path == "/" and visit.now.loaded is None:
            return RedirectResponse("/calculator")
        gather, asked, answer, fault = PAGES[visit.path], None, None, None
        given = _first_visit(visit) | {
            name: visit.query.getlist(name) if name in LISTS else text for name, text in visit.query.items()
        }
        try:
            asked = get_type_hints(gather)["asked"].model_validate(given)
            answer = gather(visit, asked)
        except ValidationError as error:
            fault = questions.reason(error.errors()), 422
        except ArpadError as error:
            fault = questions.refusal(error)
        return rendered(gather.__name__, visit, fault, given=given, asked=asked, answer=answer)

    site = APIRouter(include_in_schema=False)
    for path in PAGES:
        site.add_api_route(path, page)
    return site


def rendered(name: str, visit: Visit, fault: tuple[str, int] | None, **values: Any) -> Response:
    message, status = fault or (None, 200)
    template = TEMPLATES.get_template(f"{name}.html")
    return HTMLResponse(
        template.render(visit=visit, study=visit.now.loaded, error=message, **values),
        status,
        {"cache-control": "no-store"},
    )


def _first_visit(visit: Visit) -> dict[str, Any]:
    """An example, so that a form is never met empty."""
    if visit.query:
        return {}
    if visit.path == "/head-to-head":
        leaders = ["", ""] if visit.now.loaded is None else visit.now.loaded.table["name"].head(2)
        return dict(zip(("home", "away"), leaders, strict=False))
    return EXAMPLES.get(visit.path, {})
