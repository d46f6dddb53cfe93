"""Where bytes come from: paths, globs, folders, URLs and standard input, unpacked where they are packed."""

import glob
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from arpad import disk
from arpad.errors import DataError

SIZE_LIMIT = 1_000_000_000
"""The most that is downloaded or unpacked from one source, in bytes."""
DOWNLOAD_SECONDS = 30
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".json", ".jsonl", ".ndjson", ".pgn", ".gz")


def _nothing_beside(_: str) -> None:
    return None


@dataclass
class Source:
    name: str
    data: bytes
    beside: Callable[[str], "Source | None"] = _nothing_beside
    """Finds another file in the same folder or archive."""
    optional: bool = False
    """One of a folder's or an archive's files, which need not all be results."""


def is_url(location: str) -> bool:
    return re.match(r"https?://", location, re.IGNORECASE) is not None


def paths_of(location: str | os.PathLike[str]) -> list[Path]:
    """The files on disk that a location names."""
    if location == "-" or is_url(str(location)):
        return []
    path = Path(location).expanduser()
    with _named_errors(str(location)):
        if path.is_dir():
            return sorted(each for each in path.iterdir() if _is_table(each.name))
        if path.exists():
            return [path]
    return sorted(Path(each) for each in glob.glob(str(path), recursive=True) if Path(each).is_file())  # noqa: PTH207


def open_sources(location: str | os.PathLike[str]) -> Iterator[Source]:
    if location == "-":
        yield from _unpacked(Source("standard input", disk.read_standard_input()))
    elif is_url(str(location)):
        yield from _unpacked(_download(str(location)))
    else:
        paths = paths_of(location)
        if not paths:
            raise DataError(f"{location}: no such file.")
        for path in paths:
            yield from _unpacked(_from_disk(path, optional=Path(location).is_dir()))


def _is_table(name: str) -> bool:
    return name.lower().endswith(TABLE_SUFFIXES) and not name.startswith((".", "~$"))


def _from_disk(path: Path, optional: bool = False) -> Source:
    def beside(name: str) -> Source | None:
        return _from_disk(path.with_name(name)) if path.with_name(name).is_file() else None

    with _named_errors(str(path)):
        return Source(str(path), disk.read(path), beside, optional)


def _download(url: str) -> Source:
    import http.client
    import urllib.error
    import urllib.request

    name = re.sub(r"(?<=//)[^/@]*@|[?#].*", "", url)  # Passwords and tokens stay out of messages.
    with _named_errors(name, http.client.HTTPException):
        request = urllib.request.Request(url, headers={"User-Agent": "arpad"})
        try:
            reply = urllib.request.urlopen(request, timeout=DOWNLOAD_SECONDS)
        except urllib.error.HTTPError as error:
            error.close()
            raise
        with reply:
            promised = int(reply.headers.get("Content-Length") or 0)
            _check_size(name, promised)
            data = _limited(name, reply)
    if len(data) < promised:
        raise DataError(f"{name}: the download broke off after {len(data):,} of {promised:,} bytes.")
    return Source(name, data)


def _unpacked(source: Source) -> Iterator[Source]:
    if source.data.startswith(b"\x1f\x8b"):
        with _named_errors(source.name):
            source.data = _limited(source.name, gzip.GzipFile(fileobj=io.BytesIO(source.data)))
    if not source.data.startswith(b"PK\x03\x04"):
        yield source
        return
    with _named_errors(source.name):
        archive = zipfile.ZipFile(io.BytesIO(source.data))
    _check_size(source.name, sum(member.file_size for member in archive.infolist()))
    names = sorted(archive.namelist())
    if any(name.startswith("xl/") or name == "content.xml" for name in names):  # A workbook is a zip too.
        yield source
        return

    def member(path: PurePosixPath) -> Source | None:
        if str(path) not in names:
            return None
        with _named_errors(source.name):
            data = archive.read(str(path))
        return Source(f"{source.name}/{path}", data, lambda name: member(path.with_name(name)), optional=True)

    tables = [path for path in map(PurePosixPath, names) if _is_table(path.name) and path.suffix != ".gz"]
    if not tables:
        raise DataError(f"{source.name}: the archive holds no file of results.")
    yield from filter(None, map(member, tables))


def _limited(name: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    data = io.BytesIO()
    while block := stream.read(1 << 22):
        data.write(block)
        _check_size(name, data.tell())
    return data.getvalue()


def _check_size(name: str, size: int) -> None:
    if size > SIZE_LIMIT:
        raise DataError(f"{name}: larger than the limit of {SIZE_LIMIT:,} bytes. Save it to disk, unpacked, first.")


@contextmanager
def _named_errors(name: str, *more: type[Exception]) -> Iterator[None]:
    kinds: tuple[type[Exception], ...] = (OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile)
    try:
        yield
    except DataError:
        raise
    except kinds + more as error:
        raise DataError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}.") from None
