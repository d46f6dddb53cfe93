"""Where one table of a source lists the competitors and another refers to them by id, brings their names over."""

import re
from collections.abc import Mapping

import polars as pl

from arpad.reading import values
from arpad.reading.formats.sheet import Sheet, key

_NAMES: tuple[str, ...] = ("name", "displayname", "username", "fullname", "playername", "teamname", "nickname")
_NAMES += ("handle", "nome", "nombre", "nom", "naam")
_DATES = ("date", "playedat", "playedon", "dateplayed", "timestamp", "datetime", "createdat")
_ID = r"(?i)[\W_]*id$|^id[\W_]+|[\W_]+id(?=[\W_]*\d+$)"
_OF_A_SIDE = r"player|team|user|winner|loser|home|away|white|black|red|blue|participant|opponent|challenge|^p\d"
_OF_A_SIDE += "|mandante|visit|local|heim|gast"
_OF_COMPETITORS = r"player|team|user|participant|people|person|member|competitor|club|fighter|driver|bot|model"
_OF_A_MATCH = r"game|match|race|event|session|tournament|play$"


def with_names(sheets: list[Sheet], declared: Mapping[tuple[str | None, str], str] = {}) -> list[Sheet]:
    """Return the sheets with a column `player1` beside `player1_id`, and with the date of a match that they refer to.

    `declared` gives the table that a table's column refers to. Any other reference is followed only if its header
    and the name of just one table that has all its ids agree.
    """
    keyed = [(sheet, _ids(sheet)) for sheet in sheets if sheet.find("id", f"{_singular(sheet)}id")]
    return [_linked(sheet, [each for each in keyed if each[0] is not sheet], declared) for sheet in sheets]


def _singular(sheet: Sheet) -> str:
    """Return what each row is, by the name of its table or list, which ends the sheet's own name."""
    return re.sub(r"(?<=ch)es$|s$", "", key(sheet.name.rpartition(" ")[2])) or "?"


def _ids(sheet: Sheet) -> pl.DataFrame:
    """Each `id` with its `row`. A competitor may have more of them in a list, as in Challonge's group stages."""
    own = [sheet.cells[str(sheet.find("id", f"{_singular(sheet)}id"))]]
    own += [each for each in sheet.cells if key(each.name).endswith("playerids") and each.dtype == pl.List]
    rows = [each.to_frame("id").with_row_index("row") for each in own]
    rows = [each.explode("id") if each["id"].dtype == pl.List else each for each in rows]
    return pl.concat(each.with_columns(values.text(each["id"])) for each in rows).drop_nulls().unique("id")


def _linked(
    sheet: Sheet, others: list[tuple[Sheet, pl.DataFrame]], declared: Mapping[tuple[str | None, str], str]
) -> Sheet:
    for header in sheet.headers if others else ():
        stated, stem = declared.get((sheet.table, header)), re.sub(_ID, "", header)
        if not (stated or (stem and stem != header)) or not (ids := values.text(sheet.cells[header])).count():
            continue
        fitting = [each for each in others if ids.drop_nulls().is_in(each[1]["id"].implode()).all()]
        found = [each for each in fitting if _singular(each[0]) in key(header)]
        if stated:
            found = [each for each in others if key(each[0].table or "") == key(stated)]
        elif not found and re.search(_OF_A_SIDE, key(header)):
            found = [each for each in fitting if re.search(_OF_COMPETITORS, _singular(each[0]))]
        for other, known in found if len(found) == 1 else ():
            rows = ids.replace_strict(known["id"], known["row"], default=None)
            found_name = other.find(*_NAMES, _singular(other))
            parts = [found_name] if found_name else [*filter(None, map(other.find, ("firstname", "lastname")))]
            if parts and (stem == header or not sheet.find(stem)):
                names = pl.concat_str(map(values.text, other.cells[parts]), separator=" ", ignore_nulls=True)
                sheet = sheet.adding(**{stem: values.text(pl.select(names).to_series())[rows].fill_null(ids)})
            if re.search(_OF_A_MATCH, _singular(other)) and (date := other.find(*_DATES)) and not sheet.find(*_DATES):
                sheet = sheet.adding(date=other.cells[date][rows])
    return sheet
