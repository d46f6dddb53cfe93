"""The option that sends work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from arpad.errors import ArpadError
from arpad.options.declaration import About

CONNECT_SECONDS = 5

Scheduler = Annotated[str | None, About("Spread the work over this Dask cluster.", "ADDRESS")]


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ArpadError('--scheduler needs Dask. In arpad\'s folder, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise ArpadError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield client
