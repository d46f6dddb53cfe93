"""Checks that the arrays given to a kernel have lengths that agree.

An array's annotation names its axes, as in `Annotated[Array, "competitors 3"]`, on the kernel's parameter or on the
field of a named tuple. Within one call, axes of the same name have the same length. A number is that length, and `_` is
any length. An array that lacks its last axes has a length of 1 on them.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import zip_longest
from operator import getitem
from typing import Any, NamedTuple

import numpy as np


class Declared(NamedTuple):
    """One array among a kernel's arguments."""

    name: str
    path: tuple[int, ...]
    """The place of the argument, followed by the array's place in each tuple that holds it."""
    axes: tuple[str, ...]

    def among(self, arguments: Sequence[Any]) -> Any:
        """The array that these arguments have in this place."""
        return reduce(getitem, self.path, arguments)


def declared(values: Sequence[Any], hints: Mapping[str, Any], path: tuple[int, ...] = ()) -> Iterator[Declared]:
    """Every array in `values`, at any depth, with its axes. `hints` has each value's name and annotation, in order."""
    for place, (value, (name, hint)) in enumerate(zip(values, hints.items(), strict=True)):
        if isinstance(value, np.ndarray):
            if not hasattr(hint, "__metadata__"):
                raise TypeError(f"The annotation of {name} must name its axes, or no kernel can take it.")
            yield Declared(name, (*path, place), tuple(hint.__metadata__[0].split()))
        elif isinstance(value, tuple):
            fields = getattr(value, "__annotations__", None) or {f"{name}[{at}]": hint for at in range(len(value))}
            yield from declared(value, fields, (*path, place))


def check_lengths(arrays: Sequence[Declared], arguments: Sequence[Any]) -> None:
    """Raises `ValueError` unless each of the `arrays` in `arguments` has the lengths that its axes call for."""
    lengths: dict[str, int] = {}
    for each in arrays:
        shape = each.among(arguments).shape
        if len(shape) > len(each.axes):
            raise ValueError(f"{each.name} has the shape {shape}, but its axes are {each.axes}.")
        for axis, length in zip_longest(each.axes, shape, fillvalue=1):
            name = str(axis)
            wanted = int(name) if name.isdigit() else lengths.setdefault(name, length)
            if length != wanted and name != "_":
                raise ValueError(f"{each.name} has a length of {length} on its axis {name!r}, where {wanted} is due.")
