"""Reading and writing files without losing any: a write is all or nothing, and no input is overwritten."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from arpad.errors import ArpadError

PathLike = str | os.PathLike[str]

_inputs: ContextVar[list[os.stat_result] | None] = ContextVar("inputs", default=None)
_rewritten: ContextVar[Path | None] = ContextVar("rewritten", default=None)


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this, a file that has been read cannot be written, by whatever name."""
    token = _inputs.set([])
    try:
        yield
    finally:
        _inputs.reset(token)


def protect(file: PathLike | int) -> None:
    if (inputs := _inputs.get()) is not None:
        inputs.append(os.stat(file))  # noqa: PTH116


def read(path: PathLike) -> bytes:
    protect(path)
    return Path(path).read_bytes()


def read_standard_input() -> bytes:
    with suppress(OSError):  # It need not be a real file.
        protect(sys.stdin.fileno())
    return sys.stdin.buffer.read()


@contextmanager
def rewriting(path: Path) -> Iterator[None]:
    """For a file that is read and then replaced, by one process at a time. Afterwards it counts as an input."""
    from filelock import FileLock

    token = _rewritten.set(path.resolve())
    try:
        with FileLock(path.with_name(f".{path.name}.lock")):
            yield
    finally:
        _rewritten.reset(token)
    protect(path)


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """The file takes the place of any old one only when it is complete."""
    given = Path(path).expanduser()
    if given.exists() and not given.is_file():  # A device or a pipe cannot be replaced.
        with given.open("wb") as stream:
            yield stream
        return
    target = given.resolve()
    if (
        target != _rewritten.get()
        and target.exists()
        and any(os.path.samestat(target.stat(), each) for each in _inputs.get() or ())
    ):
        raise ArpadError(f"{path} is one of the inputs, so it was not overwritten. Choose another name.")
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
