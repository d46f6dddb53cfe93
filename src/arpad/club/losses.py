"""The edits that another program has since undone, by saving an older copy of the sheet."""

from collections.abc import Sequence
from typing import NamedTuple

from arpad.club.book import Row
from arpad.club.entry import Entry
from arpad.club.survey import Survey
from arpad.club.watch import Renaming, Watched
from arpad.errors import counted

NAMED = 10


class Loss(NamedTuple):
    subject: Watched | Renaming
    what: str
    """It completes the sentence "The sheet was saved without ..."."""
    row: Row | None = None
    """The row that stands, or may stand, in the place of a result."""
    doubt: str = ""
    """Why only a person can say whether to put it back."""
    is_result: bool = False
    """Whether a whole result is missing, and not a change to one."""

    @property
    def edit(self) -> str:
        return self.subject.edit

    def __str__(self) -> str:
        return self.what + f" ({self.doubt})" * bool(self.doubt)


def losses(survey: Survey) -> list[Loss]:
    """In the order in which they are put back. Two players may only be merged once a match between them is deleted."""
    return [
        *(_reverted(survey, each) for each in survey.found if survey.is_reverted(each)),
        *(_lost_renaming(survey, each) for each in survey.lost_renamings),
        *(_missing(survey, each) for each in survey.missing),
    ]


def _lost_renaming(survey: Survey, renaming: Renaming) -> Loss:
    old, new, names = renaming.old, renaming.new, survey.book.names
    if renaming.is_merge:
        return Loss(renaming, f"the merging of {old} into {new}")
    would_merge = names.find(new) not in (None, names.find(old))
    doubt = "the sheet now has both names, and this would merge them" * would_merge
    return Loss(renaming, f"the renaming of {old} to {new}", doubt=doubt)


def _reverted(survey: Survey, watched: Watched) -> Loss:
    row = survey.found[watched]
    now, doubt = _dated(survey.entry_of(row)), ""
    if row.key not in (watched.key, *watched.former_keys):
        doubt = "its row has also been changed by hand" + f", to {now}" * watched.is_deleted
    elif survey.suspects(watched):
        doubt = "later results are there, so this was probably undone on purpose"
    what = "the deletion of" if watched.is_deleted else f"the correction of {now} to"
    return Loss(watched, f"{what} {_dated(watched.entry)}", row, doubt)


def _missing(survey: Survey, watched: Watched) -> Loss:
    if not (suspects := survey.suspects(watched)):
        return Loss(watched, _dated(watched.entry), is_result=True)
    more = f", or one of {counted(len(suspects) - 1, 'other new row')}" * (len(suspects) > 1)
    doubt = f"it may be {_dated(survey.entry_of(suspects[0]))}, on line {suspects[0].line}{more}"
    return Loss(watched, _dated(watched.entry), suspects[0], doubt, is_result=True)


def warning(lost: Sequence[Loss]) -> str:
    """For a terminal. A loss that needs an answer of its own is followed by the option that picks it out."""
    named = [f"\n  {loss}" + f" [--edit {loss.edit}]" * bool(loss.doubt) for loss in lost[:NAMED]]
    named += [f"\n  and {len(lost) - NAMED:,} more"] * (len(lost) > NAMED)
    return (
        f"MISSING: another program has saved the sheet without {counted(len(lost), 'edit')} made with arpad."
        f"{''.join(named)}\n'arpad recover' puts back what is missing, or lets it go."
    )


def _dated(entry: Entry | None) -> str:
    return f"{entry}, {entry.date}" if entry and entry.date else str(entry or "another result")
