"""Lets long work say how far it has come, without knowing who is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Watcher = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(steps: Iterable[Item], label: str, total: int | None) -> Iterable[Item]:
    watcher = _watcher.get()
    return steps if watcher is None else watcher(steps, label, total)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
