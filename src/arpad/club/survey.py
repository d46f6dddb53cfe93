"""Finds the watched results in the sheet as it now is."""

from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property

import polars as pl

from arpad.club import keys
from arpad.club.book import Book, Row
from arpad.club.entry import Entry
from arpad.club.keys import Facts
from arpad.club.sheet import sheet_of
from arpad.club.watch import Renaming, Watch, Watched
from arpad.errors import DataError


class Survey:
    """A row is known by its id or, if it has none, by its key. Its place in the file never counts."""

    def __init__(self, watch: Watch, book: Book) -> None:
        self.watch, self.book = watch, book
        self.found: dict[Watched, Row] = {}
        self.results = book.results
        """The sheet's results, with the keys that they would have if no renaming had been lost."""
        self.lost_renamings: dict[Renaming, bool] = {}
        """For each, whether rows of that very player have the old name, and not only of somebody who is so called."""
        for renaming in (each for each in watch.renamings if each.has_old_name(book)):
            is_proved = self._has_old_rows(renaming)
            if is_proved or not renaming.is_reused:
                self.lost_renamings[renaming] = is_proved
                self.results = book.results.with_columns(key=pl.Series([*map(self.as_renamed, book.results["key"])]))
        self._find()
        absent = [each for each in watch.results if each not in self.found]
        self.unknown = {each for each in absent if self._is_out_of_sight(each)}
        self.missing = [each for each in absent if not each.is_deleted and each not in self.unknown]
        claimed = [row.number for row in self.found.values()]
        self.others = self.results.filter(~pl.col("number").is_in(claimed))
        """The rows that are not watched."""
        gone = (each for each in absent if each.is_deleted and not self._has_id(each) and each not in self.unknown)
        self.perhaps_back = [each for each in gone if self.suspects(each)]
        """The deleted results that may be in the sheet again, in a corrected form."""

    def _has_old_rows(self, renaming: Renaming) -> bool:
        """Whether a row of the renamed player, known by its former key or by its id, has the old name."""
        old, new = self.book.names.key(renaming.old), self.book.names.key(renaming.new)
        own = [each for each in self.watch.results if each.id and renaming.new in each.entry.names]
        ids = [each.id for each in own if renaming.old not in each.entry.names]
        by_id = (Facts.of(key).names for key in self.results.filter(pl.col("id").is_in(ids))["key"])
        is_by_key = self.results["key"].is_in(renaming.former_keys).any()
        return is_by_key or any(old in names and new not in names for names in by_id)

    def as_renamed(self, key: str) -> str:
        """A key from the sheet, with the lost renamings made again."""
        for each in self.lost_renamings:
            key = keys.renamed(key, self.book.names.key(each.old), self.book.names.key(each.new))
        return key

    def _find(self) -> None:
        watched = self.watch.results
        is_wanted = pl.col("id").is_in([each.id for each in watched if each.id])
        is_wanted |= pl.col("key").is_in([key for each in watched for key in (each.key, *each.former_keys)])
        rows = list(map(Row._make, self.results.filter(is_wanted).rows()))
        self._find_by_id(rows)
        self._find_by_key(rows)

    def _find_by_id(self, rows: list[Row]) -> None:
        by_id = defaultdict(list)
        for row in rows:
            by_id[row.id].append(row)
        listed = [each for each in self.watch.results if each.id and by_id[each.id]]
        self.found |= {each: row for each in listed for row in by_id[each.id] if row.key == each.key}
        # A sort that leaves out the id column gives each id to another row, so what a row says comes before its id.
        taken = set(self.found.values())
        free = {row.key: row for row in rows if row not in taken}
        for each in listed:
            if each not in self.found and not each.is_deleted and each.key in free:
                self.found[each] = free.pop(each.key)
        taken = set(self.found.values())
        for each in (each for each in listed if each not in self.found):
            if choices := [row for row in by_id[each.id] if row not in taken]:  # A copied row shares its id.
                names = Facts.of(each.key).names
                likeness = [(row.key in each.former_keys, len(names & Facts.of(row.key).names)) for row in choices]
                self.found[each] = choices[likeness.index(max(likeness))]

    def _find_by_key(self, rows: list[Row]) -> None:
        watched, claimed, twins = self.watch.results, set(self.found.values()), Counter(self.watch.twins)
        by_key = defaultdict(list)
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
        """Whether its row is there although arpad deleted it, or lacks a change that arpad made."""
        if (row := self.found.get(watched)) is None or (row.key == watched.key and not watched.is_deleted):
            return False
        if watched.is_deleted or row.key in watched.former_keys:
            return True
        # The row has been changed by hand. If arpad corrected it too, the person may never have seen that.
        return watched.is_corrected and not self._was_in_the_copy(watched)

    def suspects(self, watched: Watched) -> list[Row]:
        """The rows that may be a lost result as somebody has changed or typed it on purpose, the likeliest first."""
        if (row := self.found.get(watched)) is not None:
            return [row] if watched.suspects or not self._is_from_older_copy(watched, row) else []
        if watched.is_deleted and self._was_in_the_copy(watched):
            return []
        forms = [Facts.of(key) for key in (watched.key, *watched.former_keys)]
        is_alike = keys.is_same_meeting if self._has_id(watched) or watched.is_deleted else keys.may_be_corrected
        alike = [row for row, facts in self._new_rows if any(is_alike(form, facts) for form in forms)]
        earlier = self.results.filter(pl.col("key").is_in(watched.suspects)).rows() if watched.suspects else []
        found = {*alike, *map(Row._make, earlier)}
        if not found and self._was_in_the_copy(watched):  # It was changed by hand, perhaps past recognition.
            return [row for row, _ in self._new_rows]
        return sorted(found, key=lambda row: (Facts.of(row.key).date != forms[0].date, row))

    def _is_from_older_copy(self, watched: Watched, row: Row) -> bool:
        """Whether a reverted row can only have come with an older copy of the sheet."""
        if row.key not in (watched.key, *watched.former_keys) or self._was_in_the_copy(watched):
            return False
        if not watched.is_deleted or self._has_id(watched) or watched.suspects is not None:
            return True
        # A deleted result may have been typed again, unless a later edit is lost as well.
        return any(each.touched > watched.touched for each in self.missing)

    def _was_in_the_copy(self, watched: Watched) -> bool:
        """Whether its sheet has a later result. Then the copy that was saved had arpad's last change to this one."""
        return watched.suspects is None and watched.touched < self._latest_entered.get(watched.file_name, 0)

    @cached_property
    def _new_rows(self) -> list[tuple[Row, Facts]]:
        return [(row, Facts.of(row.key)) for row in map(Row._make, self.watch.unseen(self.others).rows())]

    @cached_property
    def _latest_entered(self) -> dict[str, int]:
        """For each file. Without an id, a result that says the same as another proves nothing."""
        counts = Counter(key for each in self.watch.results for key in {each.key, *each.former_keys})
        sure = [each for each, row in self.found.items() if self._has_id(each) or counts[row.key] == 1]
        return {each.file_name: each.entered for each in sorted(sure, key=lambda each: each.entered)}

    def entry_of(self, row: Row) -> Entry | None:
        """None in a file that arpad cannot write back."""
        with suppress(DataError):
            return sheet_of(self.book, row.file).entry_at(row.line)
        return None
