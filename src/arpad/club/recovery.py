"""The two answers to what another program has undone: to put it back, or to accept the sheet as it is."""

from arpad.club.book import Row
from arpad.club.keeper import Keeper
from arpad.club.losses import Loss, losses
from arpad.club.store import Store
from arpad.club.survey import Survey
from arpad.club.watch import Renaming, Watched
from arpad.disk import ChangedError
from arpad.errors import DataError, counted


def recover(store: Store, put_back: bool, only: str | None = None) -> str:
    """Answers for all the lost edits, or `only` for the one with that id, and says what was done.

    One that is in doubt is put back only by its id.
    """
    with store.locked():
        lost = [loss for loss in _losses(store) if only in (None, loss.edit)]
        if only is not None and not lost:
            raise ChangedError(f"The edit {only[:40]!r} is not missing from the sheet, so nothing was done.")
        if not put_back:
            return _let_go_of(store, lost)
        said = _put_back(store, [loss for loss in lost if only or not loss.doubt])
        in_doubt = 0 if only else sum(bool(loss.doubt) for loss in _losses(store))
    return said + f" Left out {in_doubt:,} that the sheet may hold in another form. Answer for each." * bool(in_doubt)


def _losses(store: Store) -> list[Loss]:
    book, journal = store.at_rest()
    return losses(Survey(journal.watch, book))


def _put_back(store: Store, chosen: list[Loss]) -> str:
    done, refusals = [], []
    for loss in chosen:
        try:
            store.put_back(loss.edit)
            done.append(loss)
        except DataError as error:  # One that cannot be put back must not hold up the others.
            refusals.append(f"Could not put back {loss}: {error}")
    if refusals and not done:
        raise DataError(refusals[0])
    return " ".join([f"Put back {_counted(done)}.", *refusals[:3]])


def _let_go_of(store: Store, chosen: list[Loss]) -> str:
    book, journal = store.at_rest()
    for edit in (loss.edit for loss in chosen):
        keeper = Keeper(journal.watch, book)  # Each answer may change what the next loss could be.
        if loss := next((loss for loss in losses(keeper) if loss.edit == edit), None):
            _let_go(keeper, loss)
            keeper.finish(book)
    if chosen:
        journal.save(book)
    return f"Let go of {_counted(chosen)}."


def _let_go(keeper: Keeper, loss: Loss) -> None:
    """Stops expecting one edit. A row that clearly stands in a result's place is watched instead."""
    watch, subject, row = keeper.watch, loss.subject, loss.row
    if isinstance(subject, Renaming):
        keeper.forget(subject)
    elif row is not None and (subject in keeper.found or _is_only_claim(keeper, subject, row)):
        keeper.accept(subject, row)
    else:
        watch.results.remove(subject)


def _is_only_claim(keeper: Keeper, missing: Watched, row: Row) -> bool:
    """Whether a missing result can be no other row, and the row can be no other result."""
    rivals = [each for each in keeper.missing if each is not missing and row.key in (each.suspects or ())]
    return keeper.suspects(missing) == [row] and not rivals and row not in keeper.found.values()


def _counted(lost: list[Loss]) -> str:
    return counted(len(lost), "result" if all(loss.is_result for loss in lost) else "edit")
