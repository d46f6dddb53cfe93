"""The two answers to a loss: to make the edit again, or to accept the sheet as it is."""

import secrets

from arpad.club import drafts
from arpad.club.drafts import Draft
from arpad.club.losses import Loss, reverted_by
from arpad.club.sheet import sheet_taking
from arpad.club.survey import Survey
from arpad.club.watch import Renaming, Watched


def putting_back(survey: Survey, loss: Loss) -> Draft:
    """The files with one lost edit made again. A result in doubt is entered beside the row that resembles it."""
    subject, row = loss.subject, survey.found.get(loss.subject) if isinstance(loss.subject, Watched) else None
    if isinstance(subject, Renaming):
        draft = drafts.renaming(survey.book, subject.old, subject.new)
        survey.renamed(subject)
    elif row is None:
        sheet = sheet_taking(survey.book, subject.entry)
        subject.id = (subject.id or new_id()) if sheet.id_column else ""
        draft = drafts.entering(sheet, subject.entry, id=subject.id)
        survey.written(subject, subject.entry, draft.key, draft.written)
    elif subject.is_deleted:
        draft = drafts.deleting(survey.sheet(row.file), row.line)
        survey.deleted(subject)
    else:
        draft = drafts.entering(survey.sheet(row.file), subject.entry, row.line)
        survey.written(subject, subject.entry, draft.key, draft.written)
    return draft


def let_go(survey: Survey, loss: Loss) -> None:
    """Stops expecting one edit. The row that stands in a result's place is watched instead."""
    watch, subject, row = survey.watch, loss.subject, loss.row
    if isinstance(subject, Renaming):
        for each in list(reverted_by(survey, subject)):
            survey.accept(each, survey.found[each])
        watch.renamings.remove(subject)
        for each in survey.missing:  # They would otherwise come back under a name that the sheet no longer uses.
            if not subject.is_merge:
                each.rename(subject.new, subject.old)
    elif row is not None and (subject in survey.found or row not in survey.found.values()):
        survey.accept(subject, row)
        for each in watch.results:
            each.suspects = each.suspects and [key for key in each.suspects if key != row.key]
    else:
        watch.results.remove(subject)


def new_id() -> str:
    """Consonants alone, which no spreadsheet takes for a number, a date or a formula."""
    return "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(8))
