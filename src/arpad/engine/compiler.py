"""Compiles a kernel when it is first needed: Numba takes longer to load than a small file takes to rate."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

SMALL_JOB = 8_000
"""Up to this many matches, Python finishes before Numba would have loaded. Once it has, a fifth as many."""

_interpreted: ContextVar[Counter[object] | None] = ContextVar("interpreted", default=None)
"""How many matches each kernel has been given, while small jobs are interpreted."""
_compiling = threading.Lock()


@contextmanager
def small_jobs_interpreted() -> Iterator[None]:
    """For a short-lived process: run small jobs as plain Python, which gives the same numbers."""
    token = _interpreted.set(Counter())
    try:
        yield
    finally:
        _interpreted.reset(token)


class Kernel(Generic[Arguments, Returned]):
    """A function that is compiled, and cached on disk, for each kind of arguments it meets. It may not allocate."""

    def __init__(self, function: Callable[Arguments, Returned]) -> None:
        self.python = function
        self._compiled: dict[Hashable, Callable[Arguments, Returned]] = {}

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Returned:
        return self.compiled_for(*arguments)(*arguments, **named)

    def for_job(self, matches: int) -> Callable[Arguments, Returned]:
        """Many small jobs add up to a large one."""
        if (given := _interpreted.get()) is None:
            return self
        given[self] += matches
        return self.python if given[self] <= (SMALL_JOB // 5 if "numba" in sys.modules else SMALL_JOB) else self

    def compiled_for(self, *arguments: object) -> Callable[Arguments, Returned]:
        """The machine code for arguments of these kinds. It trusts its caller to keep to them."""
        kinds = _kind(arguments)
        if kinds not in self._compiled:
            from arpad.engine import native

            with _compiling:
                self._compiled[kinds] = self._compiled.get(kinds) or native.build(self.python, arguments)
        return self._compiled[kinds]


def _kind(value: object) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.writeable, value.flags.c_contiguous
    if isinstance(value, tuple):
        return type(value), *map(_kind, value)
    return type(value)
