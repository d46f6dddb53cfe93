"""How the input was read: every row is rated, kept as a fixture, or left out for a stated reason."""

from dataclasses import dataclass, field

import polars as pl

from arpad.errors import counted


@dataclass(frozen=True)
class FileSummary:
    name: str
    layout: str
    headers: dict[str, str]
    """The header behind each of arpad's columns."""
    unused: list[str]
    """The other headers."""
    has_home_side: bool
    counted_in: str
    """`line` or `row`."""


@dataclass
class ReadingSummary:
    files: list[FileSummary] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Each choice made on the user's behalf."""
    left_out: pl.DataFrame = field(default_factory=pl.DataFrame)
    """With `file`, `line` and `left_out`, the reason."""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def place(self, file: int, line: int) -> str:
        return f"{self.files[file].name}, {self.files[file].counted_in} {line}"

    def summary(self) -> list[str]:
        """A phrase on the rows that were left out, if any were."""
        reasons = self.reasons()
        why = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
        return [f"{counted(sum(reasons.values()), 'row')} left out ({why})"] if reasons else []

    def reasons(self) -> dict[str, int]:
        if self.left_out.is_empty():
            return {}
        return dict(self.left_out["left_out"].value_counts().sort("count", "left_out", descending=[True, False]).rows())
