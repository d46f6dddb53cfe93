"""Makes a lost edit again."""

import secrets

from arpad.club import drafts
from arpad.club.drafts import Draft
from arpad.club.keeper import Keeper
from arpad.club.losses import Loss
from arpad.club.sheet import sheet_taking
from arpad.club.watch import Renaming, Watched


def putting_back(keeper: Keeper, loss: Loss) -> Draft:
    """The files with one lost edit made again. A result in doubt is entered beside the row that resembles it."""
    subject, row = loss.subject, keeper.found.get(loss.subject) if isinstance(loss.subject, Watched) else None
    if isinstance(subject, Renaming):
        draft = drafts.renaming(keeper.book, subject.old, subject.new)
        keeper.renamed(subject)
    elif row is None:
        sheet = sheet_taking(keeper.book, subject.entry)
        subject.id = (subject.id or new_id()) if sheet.id_column else ""
        draft = drafts.entering(sheet, subject.entry, id=subject.id)
        keeper.written(subject, subject.entry, draft.key, draft.written)
    elif subject.is_deleted:
        draft = drafts.deleting(keeper.sheet(row.file), row.line)
        keeper.deleted(subject)
    else:
        draft = drafts.entering(keeper.sheet(row.file), subject.entry, row.line)
        keeper.written(subject, subject.entry, draft.key, draft.written)
    return draft


def new_id() -> str:
    """Consonants alone, which no spreadsheet takes for a number, a date or a formula."""
    return "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(8))
