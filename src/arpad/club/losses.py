"""The edits that another program has since undone, by saving an older copy of the sheet."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from arpad.club.book import Book, Row
from arpad.club.entry import Entry
from arpad.club.survey import Survey
from arpad.club.watch import Renaming, Watched
from arpad.errors import counted, option
from arpad.matches.table import SIDES

NAMED = 10
PUT_BACK, ADD_AS_WELL = "Put back", "Add as well"


class Loss(NamedTuple):
    subject: Watched | Renaming
    what: str
    """It completes the sentence "The sheet was saved without ..."."""
    remedy: str
    """What putting it back would do, as the words on a button."""
    row: Row | None = None
    """The row that stands, or may stand, in the place of a result."""
    doubt: str = ""
    """Why only a person can say whether to put it back."""

    @property
    def edit(self) -> str:
        return self.subject.edit

    @property
    def is_result(self) -> bool:
        """Whether a whole result is missing, and not a change to one."""
        return self.remedy in (PUT_BACK, ADD_AS_WELL)

    def __str__(self) -> str:
        return self.what + f" ({self.doubt})" * bool(self.doubt)


def losses(survey: Survey) -> list[Loss]:
    """In the order in which they are put back. Two players may only be merged once a match between them is deleted."""
    found = [_reverted(survey, each, survey.found[each]) for each in filter(survey.is_reverted, survey.watch.results)]
    found += [_reverted(survey, each, survey.suspects(each)[0]) for each in survey.perhaps_back]
    for renaming in survey.lost_renamings:
        found.append(_lost_renaming(survey, renaming, found))
    return found + [_missing(survey, each) for each in survey.missing]


def _lost_renaming(survey: Survey, renaming: Renaming, earlier: list[Loss]) -> Loss:
    old, new, book, doubt = renaming.old, renaming.new, survey.book, ""
    newer = (each for each in survey.watch.results if old in each.entry.names and each.key in book.counts)
    if not survey.lost_renamings[renaming]:
        doubt = f"the {old} who is now in the sheet may be somebody else"
    elif renaming.is_reused and any(newer):
        doubt = f"another {old} has results in the sheet too, so rename only the older rows there, by hand"
    elif any(loss.doubt and isinstance(loss.subject, Renaming) and loss.subject.old == new for loss in earlier):
        doubt = f"the sheet has another {new}, so this would merge them"
    if renaming.is_merge:
        return Loss(renaming, f"the merging of {old} into {new}", "Merge again", doubt=doubt)
    return Loss(renaming, f"the renaming of {old} to {new}", "Rename again", doubt=doubt)


def _reverted(survey: Survey, watched: Watched, row: Row) -> Loss:
    now, doubt = _dated(survey.entry_of(row)), ""
    if row.key not in (watched.key, *watched.former_keys):
        doubt = f"line {row.line} now has {now}" if watched.is_deleted else "its row has also been changed by hand"
    elif survey.suspects(watched):
        doubt = f"line {row.line} may have been typed so on purpose"
    if watched.is_deleted:
        return Loss(watched, f"the deletion of {_dated(watched.entry)}", "Delete again", row, doubt)
    return Loss(watched, f"the correction of {now} to {_dated(watched.entry)}", "Correct again", row, doubt)


def _missing(survey: Survey, watched: Watched) -> Loss:
    what = _dated(watched.entry)
    if suspects := survey.suspects(watched):
        more = f", or one of {counted(len(suspects) - 1, 'other new row')}" * (len(suspects) > 1)
        doubt = f"it may be {_dated(survey.entry_of(suspects[0]))}, on line {suspects[0].line}{more}"
        return Loss(watched, what, ADD_AS_WELL, suspects[0], doubt)
    for line, reason in _left_out(survey.book, watched.entry):
        return Loss(watched, what, ADD_AS_WELL, doubt=f"it may be line {line}, which is left out: {reason}")
    return Loss(watched, what, PUT_BACK)


def _left_out(book: Book, entry: Entry) -> list[tuple[int, str]]:
    """The line and the reason of each row of these sides and this day that is not rated, such as a walkover."""
    rows = pl.DataFrame() if book.matches is None else book.matches.account.left_out
    codes = [found[0] for name in entry.names if (found := book.names.find(name))]
    if not {*SIDES} <= {*rows.columns}:
        return []
    is_that_day = pl.col("date") == entry.date if "date" in rows else True
    return rows.filter(pl.all_horizontal(pl.col(SIDES).is_in(codes)), is_that_day)["line", "left_out"].rows()


def warning(lost: Sequence[Loss]) -> str:
    """For a terminal. A loss that needs an answer of its own is followed by the option that picks it out."""
    named = [f"\n  {loss}" + f" [{option('edit', loss.edit)}]" * bool(loss.doubt) for loss in lost[:NAMED]]
    named += [f"\n  and {len(lost) - NAMED:,} more"] * (len(lost) > NAMED)
    return (
        f"MISSING: another program has saved the sheet without {counted(len(lost), 'edit')} made with arpad."
        f"{''.join(named)}\n'arpad recover' puts back what is missing, or lets it go."
    )


def _dated(entry: Entry | None) -> str:
    return f"{entry}, {entry.date}" if entry and entry.date else str(entry or "another result")
