"""Text for a person at a terminal. Whatever came from a file is shown as text, and never obeyed."""

import shutil
import sys
from collections.abc import Sequence

import typer

from arpad.tables import Column, Row, as_lines, harmless


def say(*messages: str) -> None:
    """Summaries go to standard error, so that the rows can be piped."""
    for message in filter(None, messages):
        typer.echo(_encodable(harmless(message), sys.stderr.encoding), err=True)


def show(text: str = "", bold: bool = False) -> None:
    typer.secho(_encodable(text, sys.stdout.encoding), bold=bold or None)


def show_table(rows: Sequence[Row], columns: Sequence[Column]) -> None:
    header, lines = as_lines(rows, columns, shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize)
    show("\n".join(header), bold=True)
    if lines:
        show("\n".join(lines))


def _encodable(text: str, encoding: str | None) -> str:
    return text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")
