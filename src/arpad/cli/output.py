"""Rows as a table, as data or as a document, on standard output or in a file."""

import csv
import io
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from arpad import disk
from arpad.cli.terminal import say, show, show_table
from arpad.errors import ArpadError, counted
from arpad.options.declaration import About
from arpad.tables import Column, View, harmless

if TYPE_CHECKING:
    import polars as pl

Rows: TypeAlias = "pl.DataFrame | list[dict[str, Any]]"
"""A list lets the calculators answer without importing Polars."""

TABLE_ROWS = 100
BATCH_ROWS = 200_000
DOCUMENTS = ("xlsx", "md", "html")
SUFFIXES = {f".{kind}": kind for kind in ("csv", "json", "parquet", *DOCUMENTS)}


@dataclass
class Output:
    format: Annotated[Literal["table", "csv", "json"] | None, About("A table to read, or every row in full.")] = None
    output: Annotated[Path | None, About(".csv, .json, .parquet in full; .xlsx, .md, .html to read.", "FILE")] = None

    def __post_init__(self) -> None:
        self.kind: str = self.format or "table"
        if self.output is not None:
            self.kind = SUFFIXES.get(self.output.suffix.lower(), self.kind)
            if self.kind == "table":
                raise ArpadError(f"--output {self.output}: end it in one of {', '.join(SUFFIXES)}.")
            if self.format not in (None, self.kind):
                raise ArpadError(f"--output {self.output} does not match --format {self.format}. Leave that out.")
        disk.reserve(self.output)

    @property
    def is_table(self) -> bool:
        return self.kind == "table"

    @property
    def is_document(self) -> bool:
        return self.kind in DOCUMENTS

    def publish(self, view: Any, title: str | None = None) -> None:
        from arpad.display.publishing import publish

        assert self.output is not None
        publish(view, self.output, title)
        say(f"Wrote {counted(len(view.table if isinstance(view, View) else view), 'row')} to {self.output}.")

    def view(self, view: View, data: "Rows | None" = None, limit: int = TABLE_ROWS, latest: bool = False) -> None:
        """`data` is for programs, where the view's own table is laid out for reading."""
        say(view.caption)
        if self.is_document:
            self.publish(view)
        elif len(view.table) or not self.is_table:
            self.rows(view.table if self.is_table or data is None else data, view.columns, limit, latest)
        say(view.note)

    def rows(self, rows: Rows, columns: Sequence[Column], limit: int = TABLE_ROWS, latest: bool = False) -> None:
        """A table shows the first `limit` rows, or the `latest`."""
        if self.is_table:
            shown = rows[-limit:] if latest else rows[:limit]
            show_table(shown if isinstance(shown, list) else shown.to_dicts(), columns)
            if len(rows) > limit:
                end = "last" if latest else "first"
                say(f"Showing the {end} {limit} of {len(rows):,} rows; --format csv gives all.")
        elif self.is_document:
            self.publish(View("", rows, columns))
        elif self.output is not None:
            write_file(self.output, rows, self.kind)
        else:
            for block in _encoded(rows, self.kind):
                if sys.stdout.isatty():
                    show(harmless(block.decode()).removesuffix("\n"))
                else:
                    sys.stdout.buffer.write(block)
            sys.stdout.flush()


def write_file(path: Path, rows: Rows, kind: str) -> None:
    with disk.writing(path) as file:
        file.writelines(_encoded(rows, kind))
    say(f"Wrote {counted(len(rows), 'row')} to {path}.")


def _encoded(rows: Rows, kind: str) -> Iterator[bytes]:
    if isinstance(rows, list) and kind != "parquet":
        yield _encoded_list(rows, kind)
        return
    import polars as pl

    from arpad.matches.names.spelling import guarded

    frame = pl.DataFrame(rows)
    if kind == "parquet":
        frame.write_parquet(buffer := io.BytesIO())
        yield buffer.getvalue()
    elif kind == "json":
        yield frame.write_json().encode() + b"\n"
    else:
        texts = frame.select(pl.col(pl.String))
        words = [each.name for each in texts if not (_are_numbers(each[:100]) and _are_numbers(each))]
        for start in range(0, max(frame.height, 1), BATCH_ROWS):
            batch = frame.slice(start, BATCH_ROWS).with_columns(guarded(pl.selectors.by_name(words)))
            batch.write_csv(buffer := io.BytesIO(), include_header=not start)
            yield buffer.getvalue()


def _are_numbers(text: "pl.Series") -> bool:
    """As a user wrote them. Their signs start no formula."""
    return bool(text.str.contains(r"^(\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*|NA|)$").all())


def _encoded_list(rows: list[dict[str, Any]], kind: str) -> bytes:
    if kind == "json":
        import msgspec

        return msgspec.json.encode(rows) + b"\n"
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
