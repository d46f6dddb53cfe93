"""Finds the watched results in the sheet as it now is, and keeps the watch in step with arpad's own edits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import polars as pl

from arpad.club import keys
from arpad.club.book import Book, Row
from arpad.club.entry import Entry
from arpad.club.keys import Facts
from arpad.club.sheet import ResultsSheet
from arpad.club.watch import WATCHED, Renaming, Watch, Watched
from arpad.errors import DataError


class Survey:
    """A row is known by its id or, if it has none, by its key. Its place in the file never counts."""

    def __init__(self, watch: Watch, book: Book) -> None:
        self.watch, self.book = watch, book
        self.found: dict[Watched, Row] = {}
        self._sheets: dict[int, ResultsSheet] = {}
        self._find()
        absent = [each for each in watch.results if each not in self.found]
        self.unknown = {each for each in absent if self._is_out_of_sight(each)}
        self.missing = [each for each in absent if not each.is_deleted and each not in self.unknown]
        claimed = [row.number for row in self.found.values()]
        self.others = book.results.filter(~pl.col("number").is_in(claimed))
        """The rows that are not watched."""

    def _find(self) -> None:
        watched = self.watch.results
        is_wanted = pl.col("id").is_in([each.id for each in watched if each.id])
        is_wanted |= pl.col("key").is_in([key for each in watched for key in (each.key, *each.former_keys)])
        rows = list(map(Row._make, self.book.results.filter(is_wanted).rows()))
        by_id, by_key = defaultdict(list), defaultdict(list)
        for row in rows:
            by_id[row.id].append(row)
        for each in watched:
            if each.id and by_id[each.id]:  # A row that was copied to start another gives two the same id.
                self.found[each] = max(
                    by_id[each.id], key=lambda row: (row.key == each.key, row.key in each.former_keys)
                )
        claimed, twins = set(self.found.values()), Counter(self.watch.twins)
        for row in (row for row in rows if row not in claimed):
            twins[row.key] -= 1
            if twins[row.key] < 0:
                by_key[row.key].append(row)
        # Of two that say the same, the row is taken for the one that was there at the latest edit.
        rest = sorted((each for each in watched if not self._has_id(each)), key=lambda each: each.suspects is not None)
        live, deleted = ([each for each in rest if each.is_deleted == kind] for kind in (False, True))
        claims = [(each, each.key) for each in live]
        claims += [(each, key) for each in live + deleted for key in (each.key, *each.former_keys)]
        for each, key in claims:
            if each not in self.found and by_key[key]:
                self.found[each] = by_key[key].pop(0)

    def _has_id(self, watched: Watched) -> bool:
        return bool(watched.id) and self.book.ids is not None

    def _is_out_of_sight(self, watched: Watched) -> bool:
        """Whether the file may well hold its row, which the present options leave out or read differently."""
        book = self.book
        if book.where not in ("", watched.where) or watched.id in book.id_counts:
            return True
        return not watched.is_deleted and watched.key not in book.counts and watched.written in book.every_line

    def is_reverted(self, watched: Watched) -> bool:
        """Whether its row is there although arpad deleted it, or is as it was before arpad changed it."""
        row = self.found.get(watched)
        return row is not None and (watched.is_deleted or (row.key != watched.key and row.key in watched.former_keys))

    def suspects(self, watched: Watched) -> list[Row]:
        """The rows that may be a missing result as somebody has corrected it, the likeliest first."""
        forms = [Facts.of(key) for key in (watched.key, *watched.former_keys)]
        is_alike = keys.is_same_meeting if self._has_id(watched) else keys.may_be_corrected
        alike = [row for row, facts in self._new_rows if any(is_alike(form, facts) for form in forms)]
        earlier = self.book.results.filter(pl.col("key").is_in(watched.suspects)).rows() if watched.suspects else []
        found = sorted({*alike, *map(Row._make, earlier)}, key=lambda row: Facts.of(row.key).date != forms[0].date)
        # A row that was changed by hand may have been changed past recognition.
        return [row for row, _ in self._new_rows] if not found and self.was_changed_by_hand(watched) else found

    def was_changed_by_hand(self, watched: Watched) -> bool:
        """Whether a later result is in the sheet, which shows that this one was not lost with an older copy."""
        return watched.suspects is None and watched.touched < self._latest_entered

    @cached_property
    def _new_rows(self) -> list[tuple[Row, Facts]]:
        return [(row, Facts.of(row.key)) for row in map(Row._make, self.watch.unseen(self.others).rows())]

    @cached_property
    def _latest_entered(self) -> int:
        return max((each.entered for each in self.found), default=0)

    def sheet(self, file: int) -> ResultsSheet:
        if file not in self._sheets:
            self._sheets[file] = ResultsSheet(self.book, file)
        return self._sheets[file]

    def entry_of(self, row: Row) -> Entry | None:
        """None in a file that arpad cannot write back."""
        with suppress(DataError):
            return self.sheet(row.file).entry_at(row.line)
        return None

    # What follows changes the watch. `begin` comes before an edit, and `finish` after it.

    def begin(self) -> None:
        """Notes what is missing, and accepts the corrections that were made by hand to rows with an id."""
        suspects = {each: list(dict.fromkeys(row.key for row in self.suspects(each))) for each in self.missing}
        for each in self.watch.results:
            each.suspects = [] if self.is_reverted(each) else suspects.get(each)
        for each, row in self.found.items():
            if row.key != each.key and not self.is_reverted(each):
                self.accept(each, row)

    def accept(self, watched: Watched, row: Row) -> None:
        """From now on, this row is what the result should be."""
        watched.entry, watched.key, watched.written = self.entry_of(row) or watched.entry, row.key, b""
        watched.is_deleted, watched.suspects = False, None
        if self.found.get(watched) != row:
            watched.id = self._own_id(row)
            self.found[watched], self.others = row, self.others.filter(pl.col("number") != row.number)

    def _own_id(self, row: Row) -> str:
        return row.id if self.book.id_counts[row.id] == 1 else ""

    def watching(self, file: int, line: int, edit: str) -> Watched:
        """The watched result that an edit is about to change. A row that was typed by hand becomes one."""
        sheet = self.sheet(file)
        entry, lines = sheet.entry_at(line), sheet.lines_of(line)
        row = Row._make(self.book.results.filter(pl.col("line").is_in(lines), file=file).row(0))
        watched = next((each for each, found in self.found.items() if found == row), Watched(edit, entry, row.key))
        self.accept(watched, row)
        watched.edit = edit
        return watched

    def written(self, watched: Watched, entry: Entry, key: str, line: bytes) -> None:
        """Notes that an edit has entered or corrected a result."""
        if watched.key != key:
            watched.former_keys = list(dict.fromkeys([*watched.former_keys, watched.key]))
            for each in (each for each in self.watch.results if watched.key in (each.suspects or ())):
                each.suspects = [*(each.suspects or ()), key]
        watched.entry, watched.key, watched.written, watched.is_deleted = entry, key, line, False
        self._touch(watched)

    def deleted(self, watched: Watched) -> None:
        """Notes that an edit has taken a result out."""
        watched.is_deleted = True
        if self.book.id_counts[watched.id] > 1:
            watched.id = ""
        self._touch(watched)

    def _touch(self, watched: Watched) -> None:
        watched.touched = 1 + max((each.touched for each in self.watch.results), default=0)
        if watched not in self.watch.results and watched not in self.found:
            watched.entered = watched.touched
        watched.suspects, watched.where = None, self.book.where
        self.watch.results = [*(each for each in self.watch.results if each is not watched), watched]

    def renamed(self, renaming: Renaming) -> None:
        """Notes that an edit has renamed a player in every row."""
        old, new = self.book.names.key(renaming.old), self.book.names.key(renaming.new)

        def with_new_name(listed: Sequence[str]) -> list[str]:
            return [keys.renamed(key, old, new) for key in listed]

        for each in self.watch.results:
            each.rename(renaming.old, renaming.new)
            forms = [*each.former_keys, each.key]
            each.key, each.suspects = keys.renamed(each.key, old, new), each.suspects and with_new_name(each.suspects)
            each.former_keys = [key for key in dict.fromkeys(forms + with_new_name(forms)) if key != each.key]
        self.others = self.others.with_columns(
            key=pl.Series(with_new_name(self.others["key"].to_list()), dtype=pl.String)
        )
        for earlier in (each for each in self.watch.renamings if each.new == renaming.old):
            earlier.new, earlier.is_merge = renaming.new, earlier.is_merge or renaming.is_merge
        kept = [each for each in self.watch.renamings if each.old not in (renaming.old, each.new)]
        self.watch.renamings = [*kept, renaming]

    def undone(self, after: Book) -> None:
        """Notes an undoing: whatever it has put out of place is now as it should be."""
        later = Survey(self.watch, after)
        for each in list(self.watch.results):
            if later.is_reverted(each) and not self.is_reverted(each):
                self.written(each, later.entry_of(row := later.found[each]) or each.entry, row.key, b"")
            elif each in later.missing and each in self.found:
                self.deleted(each)

    def finish(self, after: Book) -> None:
        """Counts the rows that are not watched, and forgets what need no longer be looked for."""
        watch, old = self.watch, self.watch.results[:-WATCHED]
        dropped = {each for each in old if each.suspects is None}
        watch.results = [each for each in watch.results if each not in dropped]
        released = [self.found[each].number for each in dropped if each in self.found]
        others = pl.concat([self.others, self.book.results[released]])
        wanted = [key for each in watch.results for key in (each.key, *each.former_keys)]
        unjudged = {each.key: watch.twins[each.key] for each in self.unknown if each.key in watch.twins}
        watch.twins = unjudged | Counter(others["key"].filter(others["key"].is_in(wanted)))
        watch.note_as_seen(others)
        # A name that an edit brings back belongs to somebody again, and is no sign of an older copy.
        watch.renamings = [
            each for each in watch.renamings if self.book.has_name(each.old) or not after.has_name(each.old)
        ]
