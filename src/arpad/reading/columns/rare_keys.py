"""Decides which of JSON's rare keys are worth a column. Keys that are players' names would make thousands."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from arpad.reading.columns import headers, races
from arpad.reading.columns.layouts import published
from arpad.reading.columns.mapped import OUTCOMES
from arpad.reading.formats.sheet import Needs, key
from arpad.reading.options import Options

_WORDS = {"home", "away", "penalties"}.union(
    *headers.PER_MATCH.values(), *headers.PER_SIDE.values(), *headers.PRICES.values()
)
"""A key that has one of these words may say something of a match."""
_RACE_HEADERS = set(chain.from_iterable(races.SPELLINGS.values()))


def needs_of(options: Options) -> Needs:
    """What the reader of results needs of a source, with these options."""
    return Needs(options.headers_named(), lambda usual, rare: _worth_reading(usual, rare, options))


def _worth_reading(usual: Mapping[str, str], rare: Mapping[str, str], options: Options) -> list[str]:
    """Chooses the rare headers that the reader may know or an option names. It takes all if values must decide."""
    if (used := _with_roles(list(usual), list(rare), options)) is None:
        return list(rare)
    named, is_published = [key(each) for each in options.headers_named()], published(usual) is not None
    words_within: dict[str, set[str]] = defaultdict(set)
    for header, field in usual.items():
        words_within[header.removesuffix(field)] |= {word for word in headers.tokens(field) if not word.isdigit()}

    def is_worth_reading(header: str, field: str) -> bool:
        words, outer = headers.tokens(field), header.removesuffix(field)
        whole = "".join(words)
        if header in used or whole in _WORDS or whole in _RACE_HEADERS or (is_published and not outer):
            return True
        if named and any(name.startswith(key(header)) or name in whole for name in named):
            return True
        return not (_WORDS.isdisjoint(words) and words_within[outer].isdisjoint(words))

    return [header for header, field in rare.items() if is_worth_reading(header, field)]


def _with_roles(usual: Sequence[str], rare: Sequence[str], options: Options) -> set[str] | None:
    """Gives the headers whose spelling gives them a role, or None unless those say who played and how it went."""
    if any(str(header).isdigit() for header in options.columns.values()):  # A position counts every column.
        return None
    every = [*usual, *rare]
    spelt = {key(header): header for header in every} if options.columns else {}
    chosen = {role: spelt.get(key(str(header)), str(header)) for role, header in options.columns.items() if header}
    roles, sides = headers.find_sides(usual, chosen)
    if {roles.get("home"), roles.get("away")} <= set(every):
        roles = headers.other_roles(every, roles, sides)
        if sides.winner_first or roles.keys() & OUTCOMES:
            return set(roles.values())
    return set() if races.is_race_header(usual) or published(usual) else None
