"""Makes a lost edit again."""

import secrets
from dataclasses import replace

from arpad.club import drafts
from arpad.club.drafts import Draft
from arpad.club.keeper import Keeper
from arpad.club.losses import Loss
from arpad.club.sheet import sheet_of, sheet_taking
from arpad.club.watch import Renaming


def putting_back(keeper: Keeper, loss: Loss) -> Draft:
    """The files with one lost edit made again. A result in doubt is entered beside the row that resembles it."""
    subject, row = loss.subject, loss.row
    if isinstance(subject, Renaming):
        draft = drafts.renaming(keeper.book, subject.old, subject.new)
        keeper.renamed(subject)
    elif row is None or loss.is_result:
        sheet = sheet_taking(keeper.book, subject.entry)
        subject.id = (subject.id or new_id()) if sheet.id_column else ""
        draft = drafts.entering(sheet, subject.entry, id=subject.id)
        keeper.written(subject, subject.entry, draft.key, draft.written)
    elif subject.is_deleted:
        draft = drafts.deleting(sheet_of(keeper.book, row.file), row.line)
        keeper.accept(subject, row)
        keeper.deleted(subject)
    else:
        sheet = sheet_of(keeper.book, row.file)
        now, former = sheet.entry_at(row.line).cells, subject.former_cells
        # A note that has been typed in the spreadsheet stays.
        cells = {name: text for name, text in subject.entry.cells.items() if now.get(name) == former.get(name)}
        draft = drafts.entering(sheet, replace(subject.entry, cells=cells), row.line)
        keeper.written(subject, replace(subject.entry, cells=now | cells), draft.key, draft.written)
    return draft


def new_id() -> str:
    """Consonants alone, which no spreadsheet takes for a number, a date or a formula."""
    return "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(8))
