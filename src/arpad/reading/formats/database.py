"""The tables of a SQLite database, which is only ever read."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import polars as pl

from arpad.decoding import decode
from arpad.errors import option, some_of
from arpad.reading.formats.links import with_names
from arpad.reading.formats.sheet import Needs, Sheet, distinct
from arpad.reading.sources.source import Source, file_error, named_errors

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_TABLES = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite%' ORDER BY type"
_KEYS = """SELECT m.name, k."from", k."table" FROM sqlite_master m, pragma_foreign_key_list(m.name) k
    WHERE m.type = 'table'"""


def read_database(source: Source, needs: Needs) -> list[Sheet]:
    """Return every table, or the one that the query names or gives, with the names that its ids stand for."""
    with named_errors(source.name, sqlite3.Error), closing(_opened(source)) as database:
        database.text_factory, tables = lambda data: decode(data)[0], {}
        for (name,) in database.execute(_TABLES).fetchall():
            with suppress(sqlite3.OperationalError):  # A broken view must not keep the results from being read.
                rows = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
                tables[name] = _sheet(f"{source.name}, table {name}", name, rows)
        keys = database.execute(_KEYS).fetchall()
        # A connection that is read-only could still attach, and write, another file.
        database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
        if needs.query and needs.query not in tables:
            try:
                tables[needs.query] = _sheet(source.name, needs.query, database.execute(needs.query))
            except sqlite3.Error as error:
                why = f"must be a table or one SELECT: {error}. The tables are {some_of([*tables], 20)}."
                raise file_error(source.name, f"{option('query')} {why}", option="query") from None
    sheets = with_names(list(tables.values()), {(table, column): other for table, column, other in keys})
    return [sheet for sheet in sheets if needs.query in (None, sheet.table)]


def _opened(source: Source) -> sqlite3.Connection:
    """A file is opened in its place, because its latest results may still be in a log beside it."""
    if source.beside and (path := Path(source.name)).is_file() and path.stat().st_size == len(source.data):
        return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
    database = sqlite3.connect(":memory:")
    database.deserialize(source.data[:18] + b"\1\1" + source.data[20:])  # These two bytes say that there is no log.
    return database


def _sheet(name: str, table: str, rows: sqlite3.Cursor) -> Sheet:
    headers = distinct([column[0] for column in rows.description or ()])
    columns = [[cell[:32].hex() if type(cell) is bytes else cell for cell in each] for each in zip(*rows, strict=True)]
    cells = pl.DataFrame(dict(zip(headers, columns or [[]] * len(headers), strict=True)), strict=False)
    return Sheet.of(name, cells, table=table)
