"""Reading and writing files without losing any: a write is all or nothing, and overwrites no input or ledger."""

import errno
import glob
import hashlib
import os
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from arpad.errors import ArpadError, DataError
from arpad.ledger_header import is_ledger

PathLike = str | os.PathLike[str]

ABANDONED_AFTER = 3600
"""Seconds without a change, after which a draft is taken to be a killed process's."""


class ChangedError(ArpadError):
    """A file is no longer as it was seen."""


@dataclass
class _Files:
    command: str = ""
    inputs: list[os.stat_result] = field(default_factory=list)
    outputs: list[Path] = field(default_factory=list)


_files: ContextVar[_Files | None] = ContextVar("files", default=None)
_rewritten: ContextVar[Path | None] = ContextVar("rewritten", default=None)
_held: set[tuple[int, Path]] = set()
"""The locks that this process holds, each with the thread that took it."""


@contextmanager
def protecting_inputs(command: str = "") -> Iterator[None]:
    """Within this, a file that has been read cannot be written, by whatever name. `command` names who is writing."""
    token = _files.set(_Files(command))
    try:
        yield
    finally:
        _files.reset(token)


def protect(file: PathLike | int) -> None:
    if (files := _files.get()) is not None:
        files.inputs.append(os.stat(file))  # noqa: PTH116
        for output in files.outputs:
            _refuse_input(output)


def reserve(path: PathLike | None) -> None:
    """Names an output before the work, so that what would stop the writing stops the work."""
    if path is None or (files := _files.get()) is None or _is_stream(given := Path(path).expanduser()):
        return
    _check_free(given)
    _refuse_ledger(given)
    files.outputs.append(given)


def read(path: PathLike) -> bytes:
    protect(path)
    return Path(path).read_bytes()


def read_standard_input() -> bytes:
    with suppress(OSError):  # It need not be a real file.
        protect(sys.stdin.fileno())
    return sys.stdin.buffer.read()


@contextmanager
def locked(lock: Path) -> Iterator[None]:
    """Waits for the lock file `lock`, and holds it against other threads and processes. The holder may take it again.

    Every account that may write in the folder can take the lock. If it cannot be taken, `DataError` says why.
    """
    from filelock import FileLock

    holder = threading.get_ident(), lock.resolve()
    with ExitStack() as stack:
        if holder not in _held:
            try:
                if sys.platform != "win32" and lock.exists() and not os.access(lock, os.W_OK):
                    import fcntl

                    # Version 0.2.0 made lock files that only their owner can write, which filelock cannot open.
                    fcntl.flock(stack.enter_context(lock.open("rb")), fcntl.LOCK_EX)
                else:
                    stack.enter_context(FileLock(lock, mode=0o666).acquire(poll_interval=0.01))
            except OSError as error:
                advice = f" If no arpad is running, delete {lock.name} there." * os.path.lexists(lock)
                why = f"{lock.parent}: cannot be written in: {error.strerror or error}.{advice}"
                raise DataError(why, file=str(lock.parent)) from None
            _held.add(holder)
            stack.callback(_held.remove, holder)
        yield


@contextmanager
def rewriting(path: Path) -> Iterator[None]:
    """For a file that is read and then replaced, by one process at a time. Afterwards it counts as an input."""
    _check_free(path)
    token = _rewritten.set(target := path.resolve())
    try:
        with locked(target.with_name(f".{target.name}.lock")):
            yield
    finally:
        _rewritten.reset(token)
    protect(path)


def swap(path: Path, old: bytes, new: bytes) -> None:
    """Replaces a file that was read in order to be changed, unless another program has saved it since."""
    with protecting_inputs(), writing(path, expected=old) as file:
        file.write(new)
    with suppress(OSError):  # So that the new name survives a power cut, where a folder can be opened.
        folder = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def writing(path: PathLike, expected: bytes | None = None, like: Path | None = None) -> Iterator[BinaryIO]:
    """Gives a draft that takes the place of any old file once it is complete, if that file still holds `expected`.

    The new file keeps the old one's permissions. A file that only accompanies another, `like`, has that one's instead.
    With neither, the file is an output, which may not replace a ledger.
    """
    given = Path(path).expanduser()
    if _is_stream(given):
        with given.open("wb") as stream:
            yield stream
        return
    if like is None:
        _check_writable(given)
    target = given.resolve()
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with _drafting(draft) as file:
            if (like or target).exists():
                _copy_permissions(like or target, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())
        if like is not None:
            draft.replace(target)
        elif expected is None:
            _refuse_ledger(given)
            _replace_output(draft, target)
        elif not _replaced_unchanged(draft, target, expected):
            raise ChangedError(f"{path} was saved by another program meanwhile, so it was left alone. Try again.")
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace_output(draft: Path, target: Path) -> None:
    """An output that lists bets reads as a ledger. It gets a receipt, so that the same command may replace it later."""
    if is_ledger(draft):
        with writing(_receipt(target), like=draft) as file:
            file.write(_digest(draft))
    draft.replace(target)


def _refuse_ledger(path: Path) -> None:
    """Real bets cannot be made again. Only a receipt proves that a file is an output which nobody has changed."""
    receipt = _receipt(path.resolve())
    if is_ledger(path) and not (receipt.is_file() and receipt.read_bytes() == _digest(path)):
        advice = "Choose another name, or delete the file if it holds no real bets."
        raise ArpadError(f"{path} is a ledger of bets, so it was not overwritten. {advice}", file=str(path))


def _receipt(output: Path) -> Path:
    return output.with_name(f".{output.name[:100]}.receipt")


def _digest(output: Path) -> bytes:
    return f"{(_files.get() or _Files()).command} {hashlib.sha256(output.read_bytes()).hexdigest()}\n".encode()


def _copy_permissions(old: Path, draft: int) -> None:
    """Copies the group, owner, access list and mode, as far as the system and this account's rights allow."""
    was, access_list = old.stat(), "system.posix_acl_access"
    with suppress(AttributeError, OSError):
        os.fchown(draft, -1, was.st_gid)
        os.fchown(draft, was.st_uid, -1)
    with suppress(AttributeError, OSError):
        os.setxattr(draft, access_list, os.getxattr(old, access_list))
    with suppress(AttributeError):
        os.fchmod(draft, was.st_mode)


def _replaced_unchanged(draft: Path, target: Path, expected: bytes) -> bool:
    """Other programs take no lock. A second name for the old file shows if one wrote to it at the last moment."""
    former = target.with_name(f".{target.name[:100]}.old")
    try:
        with suppress(OSError):
            former.unlink(missing_ok=True)
            former.hardlink_to(target)
        if (target.read_bytes() if target.exists() else b"") != expected:
            return False
        draft.replace(target)
        if former.exists() and former.read_bytes() != expected:
            former.replace(target)
            return False
        return True
    finally:
        former.unlink(missing_ok=True)


@contextmanager
def _drafting(draft: Path) -> Iterator[BinaryIO]:
    """Where the system allows it, the draft has no name until it is complete, so that a kill leaves nothing."""
    try:
        unnamed = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        for old in draft.parent.glob(glob.escape(draft.name[:-12]) + "[0-9a-f]" * 8 + ".tmp"):
            with suppress(OSError):
                if time.time() - old.stat().st_mtime > ABANDONED_AFTER:
                    old.unlink()
        with draft.open("xb") as file:
            yield file
        return
    with os.fdopen(unnamed, "wb") as file:
        yield file
        os.link(f"/proc/self/fd/{unnamed}", draft, src_dir_fd=unnamed)  # Any descriptor makes it follow the link.


def _is_stream(path: Path) -> bool:
    """A device or a pipe cannot be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def _check_free(path: Path) -> None:
    if (files := _files.get()) and any(each.resolve() == path.resolve() for each in files.outputs):
        raise ArpadError(f"Two outputs name the same file, {path}. Give each its own.", file=str(path))
    _check_writable(path)


def _check_writable(path: Path) -> None:
    """A rename would replace even a file that is write-protected."""
    if path.is_dir() or not path.resolve().parent.is_dir():
        code = errno.EISDIR if path.is_dir() else errno.ENOENT
        raise OSError(code, os.strerror(code), str(path))
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "It is write-protected, so it was not replaced", str(path))
    _refuse_input(path)


def _refuse_input(path: Path) -> None:
    files = _files.get()
    if files is None or not path.exists() or path.resolve() == _rewritten.get():
        return
    if any(os.path.samestat(path.stat(), each) for each in files.inputs):
        raise ArpadError(f"{path} is one of the inputs, so it was not overwritten. Choose another name.")
