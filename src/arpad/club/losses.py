"""The edits that another program has since undone, by saving an older copy of the sheet."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arpad.club import keys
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
    """In the order in which they are to be put back."""
    undone = [each for each in survey.watch.renamings if survey.book.has_name(each.old)]
    explained = {watched for each in undone for watched in reverted_by(survey, each)}
    found = [_lost_renaming(survey, each) for each in undone]
    found += [_reverted(survey, each) for each in survey.found if survey.is_reverted(each) and each not in explained]
    return found + [_missing(survey, each) for each in survey.missing]


def reverted_by(survey: Survey, renaming: Renaming) -> Iterator[Watched]:
    """The results that have the old name again, and are otherwise as they should be once all renamings are redone."""
    key_of = survey.book.names.key
    for watched, row in survey.found.items():
        if (
            survey.is_reverted(watched)
            and not watched.is_deleted
            and key_of(renaming.old) in keys.Facts.of(row.key).names
        ):
            key = row.key
            for each in survey.watch.renamings:
                key = keys.renamed(key, key_of(each.old), key_of(each.new))
            if key == watched.key:
                yield watched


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
