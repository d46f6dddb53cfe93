"""Who was at home. In the rows that come out, the side in `home` is at home unless the ground is `neutral`."""

import re

import polars as pl

from arpad.errors import DataError
from arpad.reading import values
from arpad.reading.cells.cells import Cells
from arpad.reading.options import Options

_VENUES = {
    **dict.fromkeys(["h", "home", "vs", "vs.", "v"], "home"),
    **dict.fromkeys(["a", "away", "@", "at", "road"], "away"),
    **dict.fromkeys(["n", "neutral"], "neutral"),
}
_VENUE = pl.Enum(["home", "away", "neutral"])


def read_venue(cells: Cells, options: Options) -> pl.Series | None:
    """Where the side in `home` played: `home`, `away` or `neutral`. None if always at home."""
    if cells.layout.winner_first and options.venue == "home":
        raise DataError(f"{cells.sheet.name}: the winner comes first, so the first side is not the home side.")
    usual = options.venue or ("home" if cells.layout.has_home else "neutral")
    venue = _venue_column(cells, usual) if "venue" in cells and options.venue != "neutral" else None
    if venue is None and (usual == "neutral" or "neutral" in cells):
        venue = pl.repeat(usual, cells.sheet.cells.height, dtype=_VENUE, eager=True)
    if venue is not None and "neutral" in cells:
        neutral = values.flags(cells["neutral"])
        cells.reject(values.unread(cells["neutral"], neutral), "neutral", "is not yes or no")
        venue = pl.select(pl.when(neutral).then(pl.lit("neutral", _VENUE)).otherwise(venue)).to_series()
    return venue


def _venue_column(cells: Cells, usual: str) -> pl.Series | None:
    """None if the column names stadiums or towns."""
    said = values.per_value(
        cells["venue"], lambda each: values.words(each).replace_strict(_VENUES, default=None, return_dtype=_VENUE)
    )
    unknown = values.unread(cells["venue"], said)
    if unknown is not None and 2 * unknown.sum() >= said.count():
        del cells.roles["venue"]
        return None
    cells.reject(unknown, "venue", "is not home, away or neutral")
    blank_is_home = not cells.layout.winner_first and not (said == "home").any()  # Only @ and N are marked.
    return said.fill_null("home" if blank_is_home else usual)


def home_side_first(rows: pl.DataFrame, reversed_: pl.Series) -> pl.DataFrame:
    if not reversed_.any():
        return rows

    def opposite(name: str) -> str:
        return re.sub("home|away", lambda side: "away" if side[0] == "home" else "home", name)

    lone = {opposite(name): rows[name].clear(rows.height) for name in rows.columns if opposite(name) not in rows}
    rows = rows.with_columns(**lone)
    swapped = {name: pl.col(opposite(name)) for name in rows.columns if opposite(name) != name}
    swapped |= {name: 1 - pl.col(name) for name in ("result", "shootout") if name in rows.columns}
    swapped |= {name: -pl.col(name) for name in ("spread", "close_spread") if name in rows.columns}
    return rows.with_columns(**{name: pl.when(reversed_).then(new).otherwise(name) for name, new in swapped.items()})
