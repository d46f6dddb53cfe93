"""What arpad has done to a club's results, and so expects to find in the sheet."""

from dataclasses import replace

import msgspec
import numpy as np
import polars as pl

from arpad.club.book import Book
from arpad.club.entry import Entry

WATCHED = 2000
"""How many of the latest results are looked for in the sheet. One that is missing is kept until that is answered."""


class Watched(msgspec.Struct, omit_defaults=True, eq=False):
    """One result that arpad has entered, corrected or deleted."""

    edit: str
    """The id of the latest edit that did so."""
    entry: Entry
    key: str
    file_name: str = ""
    id: str = ""
    """What its row has in the id column, if the sheet has one."""
    is_corrected: bool = False
    is_deleted: bool = False
    former_keys: list[str] = []
    """What it was before arpad corrected it or renamed a player. An older copy of the sheet has one of these."""
    former_cells: dict[str, str] = {}
    """What its other cells held before arpad first corrected it."""
    written: bytes = b""
    """Its line in the file, by which it is still known if other options read that line differently."""
    where: str = ""
    """The conditions that rows had to meet when it was written."""
    entered: int = 0
    touched: int = 0
    """When arpad entered it and last changed it, by a count of edits. One that was typed by hand was entered at 0."""
    suspects: list[str] | None = None
    """None if it was in place at the latest edit. Otherwise, the keys of any rows that may be it, corrected."""

    def rename(self, old: str, new: str) -> None:
        """Changes a name in the entry, which is what would be put back."""
        sides = [[new if name == old else name for name in side] for side in self.entry.sides]
        self.entry = replace(self.entry, sides=sides)


class Renaming(msgspec.Struct, omit_defaults=True, eq=False):
    """A name that arpad has taken out of the sheet."""

    edit: str
    old: str
    new: str
    is_merge: bool = False
    """Whether somebody had the new name already."""
    former_keys: list[str] = []
    """The keys of the player's first results under the old name. A sheet that has one of them is an older copy."""
    is_reused: bool = False
    """Whether the old name has since been given to somebody else."""

    def has_old_name(self, book: Book) -> bool:
        """Whether the sheet has the old name. If only its case or spacing was changed, those count."""
        found = book.names.find(self.old)
        return found is not None and (found[1] == self.old or book.names.key(self.old) != book.names.key(self.new))


class Watch(msgspec.Struct, omit_defaults=True):
    results: list[Watched] = []
    """In the order in which arpad last touched them."""
    renamings: list[Renaming] = []
    twins: dict[str, int] = {}
    """For the keys of watched results, how many other rows say just the same."""
    seen: bytes = b""
    """A hash of each other row that the sheet has held, which tells the new rows from the old.

    If a new version of Polars hashes differently, every row looks new, and arpad only asks more often.
    """

    def unseen(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Those of the rows that the sheet did not hold at any edit."""
        return rows.filter(self._are_new(_hashes(rows)))

    def note_as_seen(self, rows: pl.DataFrame) -> None:
        self.seen += (hashes := _hashes(rows)).filter(self._are_new(hashes)).to_numpy().astype("<u8").tobytes()

    def _are_new(self, hashes: pl.Series) -> pl.Series:
        return ~hashes.is_in(pl.Series(np.frombuffer(self.seen, "<u8")).implode())


def _hashes(rows: pl.DataFrame) -> pl.Series:
    """A second row with the same key has a hash of its own."""
    hashes = rows["key"].hash()
    twins = hashes.gather(places := hashes.is_duplicated().arg_true())
    return hashes.scatter(places, twins + (twins.rank("ordinal") - twins.rank("min")))
