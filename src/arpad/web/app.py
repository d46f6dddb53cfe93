"""Puts the app together, and serves it."""

import socket
import threading
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

import arpad
from arpad.display.rendering import ASSETS, asset
from arpad.errors import ArpadError
from arpad.web import api, questions, site
from arpad.web.guard import Guard
from arpad.web.watcher import StillWorkingError, Watcher


def create_app(watcher: Watcher, hosts: Collection[str] = ()) -> FastAPI:
    """`hosts` are the names to answer to, beside `localhost` and any address."""

    @asynccontextmanager
    async def following(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        threading.Thread(target=watcher.follow, args=(stop,), daemon=True).start()
        yield
        stop.set()

    async def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, RequestValidationError):
            fault = questions.reason(error.errors()), 422
        elif isinstance(error, HTTPException):
            fault = (
                {404: "There is no such page.", 405: "This server is read-only."}.get(error.status_code, error.detail),
                error.status_code,
            )
        elif isinstance(error, ArpadError):
            fault = questions.refusal(error)
        else:
            fault = "This is still being worked out. Ask again in a moment.", 202
        if request.url.path.startswith("/api"):
            reply = api.reply(api.Detail(fault[0]), fault[1])
        else:
            reply = site.rendered("page", site.Visit(request, watcher), fault, given={}, answer=None)
        reply.headers.update(getattr(error, "headers", None) or {})
        return reply

    app = FastAPI(
        title="arpad",
        version=arpad.__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # These two would load scripts from another host.
        redoc_url=None,
        redirect_slashes=False,
        lifespan=following,
        exception_handlers=dict.fromkeys(
            (ArpadError, StillWorkingError, RequestValidationError, HTTPException), refuse
        ),
    )
    app.add_middleware(Guard, hosts=hosts)
    app.include_router(api.routes(watcher))
    app.include_router(site.routes(watcher))

    @app.get("/static/{name}", include_in_schema=False)
    def static(name: str) -> Response:
        if name not in ASSETS:
            raise HTTPException(404)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(asset(name), media_type=kind, headers={"cache-control": "max-age=3600"})

    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        why = str(error.strerror).partition(" (")[0]
        raise ArpadError(f"Cannot listen on {host}, port {port}: {why}. Try another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply would wait 40 ms for its body.
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until it is interrupted."""
    config = uvicorn.Config(
        app, log_level="warning", server_header=False, proxy_headers=False, timeout_graceful_shutdown=3
    )
    uvicorn.Server(config).run([listener])
