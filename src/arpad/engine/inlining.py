"""Marks the code that kernels are made of."""

from collections.abc import Callable
from typing import Any, TypeVar

Code = TypeVar("Code", bound=Callable[..., Any])

unregistered: list[Callable[..., Any]] = []


def inlined(code: Code) -> Code:
    """Let kernels call this function, or the methods of this named tuple. Python can still call them too."""
    unregistered.append(code)
    return code
