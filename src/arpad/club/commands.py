"""`arpad.init`, `arpad.add` and `arpad.recover`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np
import polars as pl
import tomlkit

from arpad import disk
from arpad.club import recovery
from arpad.club.book import ID_HEADER
from arpad.club.club import Club
from arpad.club.entry import Entry
from arpad.club.journal import journals_of
from arpad.club.losses import losses, warning
from arpad.club.naming import as_known
from arpad.club.survey import Survey
from arpad.errors import DataError, option
from arpad.matches import races
from arpad.matches.calendar import as_date
from arpad.models import catalogue
from arpad.models.catalogue import ModelLike
from arpad.models.fitting.abilities import OrderFree
from arpad.options.declaration import About
from arpad.options.shared import Day, Initial, Reading
from arpad.ratings.details import Side
from arpad.ratings.rate import rate
from arpad.ratings.ratings import Ratings
from arpad.reading.sources.source import named_errors
from arpad.tables import Column

logger = logging.getLogger("arpad")

SHEET, PROJECT = "results.csv", "club.toml"
HEADERS = f"date,player 1,player 2,score 1,score 2,{ID_HEADER}\n"
"""A spreadsheet would make a date of a score in one cell."""
SETTINGS = """\
title = {title}
results = "{sheet}"
model = "classic"  # 'arpad models' lists the others.
repeats = "keep"  # Every row is a match of its own.
hide = []  # Those who have left. Their results still count.
"""
CHANGES = [Column("Name", "name"), Column("Change", "change", "+.1f"), Column("New rating", "new_rating", ".0f")]


def init(
    folder: disk.PathLike, title: Annotated[str | None, About("The club's name; by default, the folder's.")] = None
) -> Path:
    """Start a club in a folder, with an empty sheet of results. Gives its project file. Nothing is overwritten."""
    place = Path(folder).expanduser()
    settings = SETTINGS.format(title=tomlkit.string(title or place.resolve().name).as_string(), sheet=SHEET)
    with named_errors(str(folder), verdict="cannot be made"):
        for name in (name for name in (SHEET, PROJECT) if (place / name).exists()):
            raise DataError(f"{place / name} exists already, and was left alone. Choose another folder.", file=name)
        place.mkdir(parents=True, exist_ok=True)
        for name, text in {SHEET: HEADERS, PROJECT: settings}.items():
            with disk.writing(place / name) as file:
                file.write(text.encode())
    return place / PROJECT


def add(
    results: Any,
    home: Side,
    away: Side,
    score: str,
    *,
    date: Annotated[Day, About("By default, today.", "DATE")] = None,
    cells: Annotated[Mapping[str, str] | None, About("Fill another column.", "HEADER=VALUE")] = None,
    new: Annotated[bool, About("A name that is close to a known one is somebody else's.")] = False,
    id: Annotated[str | None, About("A second run with this id writes nothing.")] = None,
    model: Annotated[ModelLike | None, About("The model of the changes that are shown.")] = None,
    initial: Initial = None,
    **reading: Unpack[Reading],
) -> pl.DataFrame:
    """Write one more result in a CSV file, or in that of a project, as its other rows are written. Gives the changes.

    The `score` is the first side's: `3-1`, `6-4 7-5`, `win`, `draw`, `loss` or, for a retirement, `win 3-6 2-1 ret`.
    `cells` fill other columns, by header.
    A newcomer whose name is one slip from a known one needs `new`. A second call with one `id` writes nothing.
    """
    club = Club(results, reading, model, initial)
    chosen = catalogue.model(club.setting("model") or "classic")
    sides = [[side] if isinstance(side, str) else list(side) for side in (home, away)]
    club.check()
    with club.locked():
        names, day = club.book().names, None if date is None else as_date(date)
        entry = Entry(sides, str(score), [], day, dict(cells or {})).checked()
        newcomers = [name for name in as_known(entry, club.book()).names if not names.find(name)]
        for name in [] if new else newcomers:
            if near := names.near(name):
                why = f"{name!r} is new, though {near!r} is known. If that is somebody else, use {option('new', True)}."
                raise DataError(why, option="new", value=name)
        edit = club.add(entry, sure=True, id=id)
        survey = club.survey()
    logger.info(edit.said + f" New: {', '.join(newcomers)}." * bool(newcomers))
    hints = [f"{name} is a new player.{hint}" for name in newcomers if not new and (hint := names.hint(name))]
    if doubts := [*edit.doubts, *hints]:
        logger.warning(" ".join([*doubts, f"If that is a slip, see line {edit.line}."]))
    if lost := losses(survey):
        logger.warning(warning(lost))
    return changes(rate(survey.book.matches, chosen, initial=club.setting("initial")), survey, edit.id)


def recover(
    results: Any,
    *,
    let_go: Annotated[bool, About("Accept the sheet as it is, and put nothing back.")] = False,
    edit: Annotated[str | None, About("Answer for one missing edit alone.", "ID")] = None,
    **reading: Unpack[Reading],
) -> None:
    """Make again the entries, corrections, deletions and renamings that another program has saved the sheet without.

    A result that the sheet may hold in a corrected form is left out and named, with the id of its edit. Pass that as
    `edit` to answer for it alone. With `let_go`, the sheet is accepted as it is, and nothing is put back.
    """
    (club := Club(results, reading)).check()
    is_noted = journals_of(results)
    logger.info(recovery.recover(club, not let_go, edit) if is_noted else "No edit made with arpad is noted there.")
    if lost := club.losses():
        logger.warning(warning(lost))


def changes(ratings: Ratings, survey: Survey, edit: str) -> pl.DataFrame:
    """What the result of an edit did to the ratings of those in it: `name`, `rating`, `change` and `new_rating`.

    The new rating is that of the leaderboard, even if other results are rated after this one.
    """
    schema = {"name": pl.String} | dict.fromkeys(("rating", "change", "new_rating"), pl.Float64)
    found = [(each, row) for each, row in survey.found.items() if each.edit == edit and not each.is_deleted]
    if not (names := [name for each, _ in found[:1] for name in each.entry.names if name in ratings]):
        return pl.DataFrame(schema=schema)
    if isinstance(ratings.model, OrderFree):  # No one result has a change of its own.
        return pl.DataFrame([(name, None, None, ratings[name]) for name in names], schema, orient="row")
    numbers = np.flatnonzero(races.numbers(survey.book.rows) == found[0][1].number) + 1
    moves = ratings.history(names).filter(pl.col("number").is_in(numbers))["name", "change"]
    now = pl.Series([ratings[name] for name in moves["name"]], dtype=pl.Float64)
    return moves.with_columns(rating=now - pl.col("change"), new_rating=now).select(*schema).fill_nan(None)
