"""The page on which a file is opened, in a server that was started without one. The file is only held in memory."""

from typing import Annotated, Any

import msgspec
import tomlkit
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Base64Bytes, BaseModel, Field
from starlette.exceptions import HTTPException

from arpad.display.analysis import Dashboard, short_name
from arpad.errors import ArpadError, DataError
from arpad.reading.advice import merged
from arpad.reading.preview import Preview, preview
from arpad.reading.sources.source import Source, unpacked
from arpad.web import api, site
from arpad.web.guard import LOCKED
from arpad.web.watcher import Snapshot, Watcher

UPLOAD_LIMIT = 20_000_000
"""In bytes. As Base64, the request is a third longer."""
ROLES = {
    "home": "First side", "away": "Second side", "home_2": "First side's partner", "away_2": "Second side's partner",
    "home_score": "First side's score", "away_score": "Second side's score", "score": "Score, as 3-1",
    "result": "Result", "winner": "Winner", "loser": "Loser", "date": "Date", "sequence": "Order",
    "venue": "Home or away", "name": "Entrant in a race", "place": "Place", "points": "Points in a race",
    "finish_time": "Time in a race", "event": "Race",
}  # fmt: skip
_OF_A_CHOICE = {"columns", "result_words", "repeats", "winning", "bottom_up", "date_order", "venue", "odds_format"}
_OF_A_CHOICE |= {"shape", "query", "skip_bad_rows"}
"""The options that a choice of reading may set. None of them names a file."""


class Upload(BaseModel):
    name: Annotated[str, Field(min_length=1, max_length=200)]
    data: Annotated[Base64Bytes, Field(max_length=UPLOAD_LIMIT)]


def routes(watcher: Watcher) -> APIRouter:
    """Return the page, the project file of the reading that it shows, and the two requests that it sends."""
    router, opened, confirmed = APIRouter(include_in_schema=False), list[Source](), list[str]()

    def reading(request: Request) -> tuple[list[Source], dict[str, Any]]:
        if request.scope["opening"] != "allowed":
            raise HTTPException(403, LOCKED["opening"])
        return [each for source in opened for each in unpacked(source)], _options(request)

    @router.get("/open")
    def page(request: Request) -> Response:
        values: dict[str, Any] = {"ROLES": ROLES, "limit": UPLOAD_LIMIT, "file": opened and opened[0].name}
        try:
            sources, options = reading(request)
            if any(confirmed) and not request.url.query:  # Back from the leaderboard, the reading in use is shown.
                return RedirectResponse(f"/open?{confirmed[0]}")
            if sources:
                values |= {"shown": (shown := preview(sources, options)), "links": _links(shown, options)}
        except ArpadError as error:
            values["shown"] = Preview([], [], refusal=str(error))
        values = {"shown": None, "given": request.query_params} | values
        return site.rendered("open", site.PageRequest(request, watcher), (None, 200), **values)

    @router.get("/open/project")
    def project(request: Request) -> Response:
        options = reading(request)[1]
        text = tomlkit.dumps({"results": [source.name for source in opened], **options})
        return Response(text, headers={"content-disposition": 'attachment; filename="project.toml"'})

    @router.post("/api/open")
    def upload(file: Upload) -> Response:
        opened[:], confirmed[:] = [Source(short_name(file.name), file.data)], []
        return api.reply({})

    @router.post("/api/open/rate")
    def rate(request: Request) -> Response:
        sources, options = reading(request)
        watcher.now = Snapshot(Dashboard(sources, None, None, None, title=opened and opened[0].name, **options))
        confirmed[:] = [request.url.query]
        return api.reply({})

    return router


def _options(request: Request) -> dict[str, Any]:
    """A page's query holds any reading that was `chosen`, and a field `role:HEADER` for each column."""
    query = request.query_params
    try:
        options = msgspec.json.decode(query.get("chosen") or "{}", type=dict[str, str | bool | dict[str, str | int]])
    except msgspec.DecodeError:
        raise DataError("The address has been changed. Open the page afresh.") from None
    roles = {name.removeprefix("role:"): role for name, role in query.items() if name.startswith("role:") and role}
    columns = {role.removeprefix("no "): "" for role in roles.values() if role.startswith("no ")}
    columns |= {role: header for header, role in roles.items() if not role.startswith("no ")}
    typed = {name: query[name] for name in ("venue",) if query.get(name)}
    chosen = {name: options[name] for name in options.keys() & _OF_A_CHOICE}
    return merged(chosen, typed | ({"columns": columns} if columns else {}))


def _links(shown: Preview, options: dict[str, Any]) -> list[str]:
    return [msgspec.json.encode(merged(options, each.options)).decode() for each in shown.remedies]
