"""`arpad.read`: from what a user has to `Matches`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from arpad.errors import DataError, option
from arpad.matches.table import Matches
from arpad.reading.assembly.assembler import Assembler
from arpad.reading.cells.rows import read_rows
from arpad.reading.columns.mapping import is_header, is_headerless, map_sheets
from arpad.reading.formats.detection import open_sheets
from arpad.reading.options import Options
from arpad.reading.sources.source import file_error


def read(*sources: Any, **options: Any) -> Matches:
    """Read results from paths, globs, folders or URLs, or from Polars, pandas or Arrow tables.

    The options are `columns`, `aliases`, `exact_names`, `date_order`, `season_start`, `venue`, `odds_format`,
    `book`, `skip_bad_rows` and `as_of`.
    """
    chosen = Options(**options)
    if len(sources) == 1 and isinstance(sources[0], Matches):
        if idle := [name for name in options if name != "as_of"]:
            why = f"These matches are already read, so {', '.join(map(option, idle))} can have no effect."
            raise DataError(why, option=idle[0])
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
    """The stages' values go unnamed, so that each is let go as soon as the next is made."""
    opened = partial(open_sheets, is_header=partial(is_header, options=options), headerless=is_headerless(options))
    assembler = Assembler(options)
    matches = assembler.assemble(
        read_rows(map_sheets([sheet for source in sources for sheet in opened(source)], options), options)
    )
    if not len(matches) + matches.fixtures.height:
        why = f"there are no matches: every row was left out ({matches.account.why_left_out()})."
        raise file_error(matches.account.files[0].name, why)
    names, ids = assembler.roster.names_and_ids()
    return replace(matches, names=names, ids=ids, exact_names=options.exact_names)
