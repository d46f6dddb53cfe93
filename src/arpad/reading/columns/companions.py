"""Columns that a publisher keeps in other files, beside the results."""

import polars as pl

from arpad.matches.summary import ReadingSummary
from arpad.reading import values
from arpad.reading.formats.detection import sheets_of
from arpad.reading.formats.sheet import Sheet, key
from arpad.reading.values import dates

FIRST_WOMENS_TEAM = 3000
FIRST_TOURNAMENT_DAY = 134
SIGNATURES = ({"teamid", "teamname"}, {"season", "dayzero"}, {"winner", "firstshooter"}, {"current", "former"})


def is_companion(sheet: Sheet) -> bool:
    return any(signature <= set(map(key, sheet.headers)) for signature in SIGNATURES)


def beside(sheet: Sheet, name: str, *headers: str) -> pl.DataFrame | None:
    """These columns, as text, of a file in the sheet's folder."""
    source = sheet.source.beside(name) if sheet.source else None
    if source is None:
        return None
    other = sheets_of(source, lambda found: set(map(key, headers)) <= set(map(key, found)))[0]
    found = {header: other.find(header) for header in headers}
    if None in found.values():
        return None
    return pl.DataFrame({header: values.text(other.cells[str(name)]) for header, name in found.items()})


def kaggle_names_and_dates(sheet: Sheet, account: ReadingSummary) -> pl.DataFrame:
    season, day, winner, loser = (
        values.text(sheet.cells[sheet.find(header) or ""]) for header in ("Season", "DayNum", "WTeamID", "LTeamID")
    )
    prefix = "W" if (values.numbers(winner) >= FIRST_WOMENS_TEAM).any() else "M"
    is_tournament = values.numbers(day) >= FIRST_TOURNAMENT_DAY
    cells = (
        sheet.cells.with_columns(stage=pl.when(is_tournament).then(pl.lit("knockout")))
        if is_tournament.any()
        else sheet.cells
    )
    if (teams := beside(sheet, f"{prefix}Teams.csv", "TeamID", "TeamName")) is not None:
        names = dict(teams.drop_nulls().rows())
        cells = cells.with_columns(home=winner.replace(names), away=loser.replace(names))
    if (seasons := beside(sheet, f"{prefix}Seasons.csv", "Season", "DayZero")) is not None:
        day_zero = dates.parse(seasons["DayZero"], "mdy").cast(pl.Date).cast(pl.Int32)
        days = season.replace_strict(seasons["Season"], day_zero, default=None) + values.numbers(day).cast(pl.Int32)
        if days.null_count() == day.null_count():
            return cells.with_columns(date=days.cast(pl.Date))
    account.note(f"There are no dates without {prefix}Seasons.csv beside the results: they go by season and day.")
    return cells.with_columns(sequence=values.numbers(season) * 1000 + values.numbers(day))


def shootout_winners(sheet: Sheet, _: ReadingSummary) -> pl.DataFrame:
    match = ("date", "home_team", "away_team")
    shootouts = beside(sheet, "shootouts.csv", *match, "winner")
    if shootouts is None:
        return sheet.cells
    rows = pl.DataFrame({header: values.text(sheet.cells[sheet.find(header) or ""]) for header in match})
    joined = rows.join(shootouts.unique(match), on=match, how="left", maintain_order="left")
    return sheet.cells.with_columns(shootout_winner=joined["winner"])
