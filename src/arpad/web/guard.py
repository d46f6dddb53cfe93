"""What every request must pass, and the headers that every reply carries."""

import ipaddress
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arpad.errors import option

QUERY_LIMIT = 32_000
POLICY = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
HEADERS = [
    (b"content-security-policy", POLICY.encode() + b"form-action 'self'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
]


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, frozenset(host.lower() for host in ("localhost", *hosts))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        app = self._app if refusal is None else JSONResponse({"detail": refusal[1]}, refusal[0])
        await app(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = dict(scope["headers"])
        if not _is_ours(headers.get(b"host", b""), self._hosts):
            return 400, f"This server does not answer to that host name. Start it with {option('allow_host', 'NAME')}."
        if headers.get(b"sec-fetch-site") == b"cross-site" and headers.get(b"sec-fetch-dest") != b"document":
            return 403, "Other sites may link to this server, but not call it."
        if len(scope["query_string"]) > QUERY_LIMIT:
            return 414, f"The query is longer than the limit of {QUERY_LIMIT:,} bytes."
        return None


@lru_cache(64)
def _is_ours(header: bytes, hosts: frozenset[str]) -> bool:
    """Another site can point its own name at this machine, but it cannot do that with an address."""
    with suppress(ValueError):
        name = urlsplit(f"//{header.decode('ascii')}").hostname or ""
        return name in hosts or bool(ipaddress.ip_address(name))
    return False
