"""The results that a command reads, and the model that it uses."""

from typing import TYPE_CHECKING, Annotated, Any

import arpad
from arpad.cli.terminal import say
from arpad.errors import ArpadError
from arpad.options.declaration import About

if TYPE_CHECKING:
    from arpad.models.model import Model

QUICK_CHECK_MATCHES = 20_000
"""Up to this size, every command also looks for doubtful rows."""
DOUBTS_SHOWN = 5

Settings = Annotated[dict[str, Any] | None, About("Change a parameter of the model.", "NAME=VALUE")]


class Results:
    """The files that were named, and the reading options, with those of any project among the files."""

    def __init__(self, files: list[str], reading: dict[str, Any]) -> None:
        from arpad.reading.project import READING, project_of

        self.files, self.project = files, project_of(files)
        self.reading = self.project.filling(reading, set(READING))

    def read(self, quiet: bool = False, **more: Any) -> "arpad.Matches":
        """Reads the files and says, in a line, how that went."""
        matches = arpad.read(*self.files, **self.reading | more)
        self.tell(None if quiet else matches)
        return matches

    def tell(self, matches: "arpad.Matches | None") -> None:
        """Says what was read, if that is given, and whether a club's sheet has lost any of its edits."""
        from arpad.club.journal import journals_of

        if matches is not None:
            _summarise(matches)
        if journals_of(self.files):
            from arpad.club.losses import warning
            from arpad.club.store import Store

            if lost := Store(self.files, self.reading | {"as_of": None, "where": None}).losses():
                say(warning(lost))

    def with_fixtures(self, options: dict[str, Any], matches: "arpad.Matches | None") -> dict[str, Any]:
        """The options, with any file of fixtures read as the results were."""
        from arpad.reading.fixtures import read_fixtures

        return options | {"fixtures": read_fixtures(options.get("fixtures"), self.reading, matches)}

    def rated(self, options: dict[str, Any]) -> "arpad.Ratings":
        """Rates the results. The model and the starting ratings are taken out of the `options`."""
        from arpad.ratings.caveats import model_line

        matches, initial = self.read(), options.pop("initial", None)
        if not len(matches) and initial is None:
            why = f"before {matches.cut_at}" if matches.cut_at else "with an outcome: a result, a winner or both scores"
            raise ArpadError(f"There is no match {why}. 'arpad check' shows how the columns were read.")
        ratings = arpad.rate(matches, options.pop("model"), initial=initial)
        say(model_line(ratings))
        return ratings


def _summarise(matches: "arpad.Matches") -> None:
    doubts = arpad.check(matches, "classic").filter("used").rows() if len(matches) <= QUICK_CHECK_MATCHES else []
    say(f"Read {matches.summary()}" + (f"; {len(doubts):,} doubtful (see 'arpad check')." if doubts else "."))
    files = {file.name: file for file in matches.account.files}
    for name, line, kind, detail, _ in doubts[:DOUBTS_SHOWN]:
        say(f"  {f'{name}, ' * (len(files) > 1)}{files[name].counted_in} {line}, {kind}: {detail}")
    say(*matches.account.notes)


def chosen_model(name: str, parameters: dict[str, Any] | None) -> "Model":
    return arpad.model(name).changed(**parameters or {})
