"""`arpad.read`: from what a user has to `Matches`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from arpad.errors import DataError
from arpad.matches.table import Matches
from arpad.reading.assembly.assembler import Reader
from arpad.reading.columns import mapping
from arpad.reading.formats.detection import open_sheets
from arpad.reading.options import Options


def read(*sources: Any, **options: Any) -> Matches:
    """Read results from paths, globs, folders or URLs, or from Polars, pandas or Arrow tables.

    The options are `columns`, `aliases`, `date_order`, `season_start`, `venue`, `odds_format`, `book`,
    `skip_bad_rows` and `as_of`.
    """
    chosen = Options(**options)
    if len(sources) == 1 and isinstance(sources[0], Matches):
        if options.keys() - {"as_of"}:
            raise DataError(f"These matches are already read, so {', '.join(options)} can have no effect.")
        matches = sources[0]
    else:
        matches = _read(flat(sources), chosen)
    return matches if chosen.as_of is None else matches.before(chosen.as_of)


def flat(sources: Sequence[Any]) -> list[Any]:
    """A list of paths or frames is several sources. A list of records is one."""
    flat: list[Any] = []
    for source in sources:
        is_several = isinstance(source, list | tuple | Iterator)
        items = list(source) if is_several else [source]
        flat += [items] if is_several and items and isinstance(items[0], dict) else items
    if not flat:
        raise DataError("No results were given.")
    paths = [os.path.realpath(item) if isinstance(item, str | os.PathLike) else None for item in flat]
    return [item for index, item in enumerate(flat) if paths[index] is None or paths[index] not in paths[:index]]


def _read(sources: list[Any], options: Options) -> Matches:
    is_header = partial(mapping.is_header, options=options)
    sheets = [sheet for source in sources for sheet in open_sheets(source, is_header, mapping.is_headerless(options))]
    reader = Reader(options, sum(sheet.cells.height for sheet in sheets))
    matches = reader.coded(reader.typed(sheets))
    if not len(matches) + matches.fixtures.height:
        why = ", ".join(f"{count:,} {reason}" for reason, count in reader.account.reasons().items())
        raise DataError(f"{reader.account.files[0].name}: there are no matches: every row was left out ({why}).")
    names, ids = reader.register.roster()
    return replace(matches, names=names, ids=ids)
