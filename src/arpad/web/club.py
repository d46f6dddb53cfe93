"""A club's pages: entering results, looking after players, and picking teams; and the API that reads as they do."""

import datetime as dt
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query, Response
from pydantic import Field

from arpad.club.book import Book, Row
from arpad.club.club import Club
from arpad.club.listing import version_of
from arpad.club.sheet import RaceSheet, sheet_for, sheet_of
from arpad.club.teams import picked
from arpad.display.analysis import Analysis
from arpad.display.rendering import or_why_not
from arpad.errors import DataError
from arpad.matches.names.spelling import SPELT_OUT
from arpad.matches.races import numbers
from arpad.matches.table import seats
from arpad.web import questions
from arpad.web.api import REFUSALS, Rows, reply
from arpad.web.site import TEMPLATES, Answer, PageRequest
from arpad.web.watcher import Watcher

MOST_NAMES, PAGE = 2000, 10
TEMPLATES.globals |= {"SPELT_OUT": SPELT_OUT}


class Teams(questions.OfResults):
    players: Annotated[str, Field(max_length=20_000, description="Their names, one to a line.")] = ""
    size: Annotated[int | None, Field(description="For a round of matches: how many are on each side.")] = None
    top: Annotated[int, Field(ge=1, le=100)] = 5

    @property
    def names(self) -> list[str]:
        return [name.strip() for name in self.players.splitlines() if name.strip()]

    def answer(self, analysis: Analysis) -> tuple[pl.DataFrame, list[str]]:
        return picked(analysis.ratings, self.names, self.size, self.top)


@dataclass(frozen=True)
class Listing:
    version: str
    total: int
    page: int
    pages: int
    rows: Rows


class Latest(questions.Question):
    name: Annotated[questions.Name, Field(description="Only this player's.")] = ""
    page: Annotated[int, Field(ge=1, le=10**9)] = 1

    def answer(self, book: Book) -> Listing:
        results = book.results
        if self.name:
            code = book.names.code(self.name)
            own = book.rows.select(pl.any_horizontal(pl.col(seats(book.rows)) == code)).to_series().arg_true()
            results = results[numbers(book.rows)[own.to_numpy()]]
        pages = max(-(-results.height // PAGE), 1)
        page, shown, rows = min(self.page, pages), [], []
        for row in map(Row._make, results.reverse().slice((page - 1) * PAGE, PAGE).rows()):
            with suppress(DataError):  # Only the results that can be written back are listed.
                entry = sheet_of(book, row.file).entry_at(row.line)
                said: Answer = {
                    "sides": entry.sides,
                    "score": entry.score,
                    "places": entry.places,
                    "cells": entry.cells,
                }
                said |= {"date": entry.date and str(entry.date), "said": str(entry)}
                rows.append({"file": row.file, "line": row.line, **said})
                shown.append(row)
        return Listing(version_of(book, shown), results.height, page, pages, rows)


class Enter(Latest):
    home: questions.Name = ""
    away: questions.Name = ""


def by_latest_result(book: Book | Analysis, hidden: list[str]) -> list[str]:
    """The players, those who played last coming first."""
    if (matches := book.matches) is None:
        return []
    rows = matches.played.with_row_index().unpivot(seats(matches.played), index="index").drop_nulls()
    codes = rows.group_by("value").agg(pl.col("index").max()).sort("index", "value", descending=[True, False])["value"]
    return [name for name in matches.names.gather(codes.head(MOST_NAMES)) if name not in hidden]


def _readable(club: Club) -> Book:
    """The club's files. If they cannot be read, the error says what an organiser can do without the terminal."""
    try:
        _ = (book := club.book()).matches
    except DataError as error:
        if error.option != "date_order":
            raise
        advice = "In the spreadsheet, write the dates with the year first, such as 2027-01-31, and save it again."
        if club.project:
            advice += (
                f' Or add a line to {club.project.name}: date_order = "dmy" for the day first, or "mdy" for the month.'
            )
        raise DataError(f"{getattr(error, 'cause', error)} {advice}") from None
    return book


def pages(club: Club | None) -> dict[str, Callable[[PageRequest, Any], Answer]]:
    def teams(request: PageRequest, asked: Teams) -> Answer:
        names = by_latest_result(request.analysis, [*request.analysis.basis.hidden])
        found = or_why_not(lambda: asked.answer(request.analysis)) if asked.names else None
        return {"names": names, "found": found}

    if club is None:
        return {"/teams": teams}

    def enter(request: PageRequest, asked: Enter) -> Answer:
        book = _readable(club)
        match, race = (or_why_not(partial(sheet_for, book, is_race)) for is_race in (False, True))
        race = None if isinstance(race, str) else race
        return {
            "sheets": {"match": match, "race": race},
            "usual_kind": "Race" if isinstance(match, RaceSheet) else "Singles",
            "takes_races": race is not None or club.project is not None,
            "names": list(dict.fromkeys([*by_latest_result(book, club.hidden(book)), *club.starters().names])),
            "latest": asked.answer(book),
            "lost": club.losses(),
            "today": dt.date.today(),
        }

    def players(request: PageRequest, asked: questions.Question) -> Answer:
        hidden = club.hidden(book := _readable(club))
        return {
            "names": sorted(by_latest_result(book, hidden), key=str.casefold),
            "hidden": hidden,
            "can_hide": club.project,
        }

    return {"/teams": teams, "/enter": enter, "/players": players}


def routes(watcher: Watcher, club: Club | None) -> APIRouter:
    api = APIRouter(prefix="/api", responses=REFUSALS)

    @api.get("/teams", response_model=Rows)
    def teams(asked: Annotated[Teams, Query()]) -> Response:
        """The fairest splits of some players, or a round of matches among them."""
        return reply(asked.answer(asked.analysis(watcher.now.dashboard))[0].to_dicts())

    if club is not None:

        @api.get("/results", response_model=Listing)
        def results(asked: Annotated[Latest, Query()]) -> Response:
            """The results as `correct` and `delete` take them, the latest first."""
            return reply(asked.answer(club.book()))

    return api
