"""What the loop reads and writes.

A *slot* holds a side: first come the sides themselves, then each step's places, or its winners and losers. A *seat* is
a side's record in one stage of matches. A *line* is a result with its score: an even number as the home side sees it,
and the next one as the other side does.
"""

from typing import Annotated, NamedTuple

import numpy as np

from arpad.engine.inlining import inlined
from arpad.engine.state import Array

QUANTILES = 1024
SCORELINES = 64
"""A pattern has so many equally likely lines for a home win, then for a draw, then for a loss."""
KNOWN = 3
"""The fourth outcome of a game: it has been played."""
NEUTRAL, HOME, AWAY = range(3)
NEVER, WHEN_SPLIT, FOR_EACH_PLACE = range(3)
POINTS, LISTED, LOT, PLACE, FIRST, RANKS, AGAIN, TOTAL, OPPONENTS, SWEEP = range(10)
"""The kinds of criterion."""
ALL, TIED, COMMON, WITHIN = range(4)
"""The opponents that a criterion counts."""
EARNED, SIGN, DIFFERENCE, SCORED, DEFENCE, AWAY_SCORED = range(6)
"""The first rows of `Plan.worth`."""


class Step(NamedTuple):
    """A table to rank or, if it has `legs`, some ties to play."""

    first: int
    size: int
    """Its stretch of `Plan.entrants`."""
    out: int
    game: int = 0
    games: int = 0
    """Its ties, or the matches that a later table plays."""
    seat: int = 0
    criterion: int = 0
    restart: int = NEVER
    needed: int = 0
    """The places that anything depends on."""
    places: int = 0
    """Its row of `Work.places`. Nothing reads the first."""
    allotment: int = 0
    allotted: int = 0
    venues: int = 0
    legs: int = 0
    aggregate: int = 0
    away_goals: int = 0


class Criterion(NamedTuple):
    kind: int
    of: int = 0
    """A row of `Plan.worth` or of `Work.places`, or the criterion to go back to."""
    against: int = ALL
    circle: int = 0
    limit: int = 0
    """The fewest matches for it to apply, or the place from which all are alike."""
    is_mean: int = 0
    opens: int = 0
    """Whether those now tied are the ones to compare head to head."""
    fewest: int = 2
    most: int = 10**6
    """How many must be tied."""


class Result(NamedTuple):
    """Of a match after the first stage."""

    home: int
    away: int
    line: int
    wins: int
    """The games of a series that it gives the home side or, if negative, the other. A shoot-out is signed likewise."""
    shootout: int
    later: int
    """The next result between these two, or -1."""


class Plan(NamedTuple):
    steps: Annotated[Array, "_"]
    entrants: Annotated[Array, "_"]
    criteria: Annotated[Array, "_"]
    allotments: Annotated[Array, "_"]
    venues: Annotated[Array, "_"]
    circles: Annotated[Array, "_ sides"]
    """Each side's group in the first stage, and in each other way of parting them. In the last, all are together."""
    games: Annotated[Array, "games 3"]
    """The two seats and the venue. The first stage's fixtures come first."""
    starts: Annotated[Array, "_"]
    entries: Annotated[Array, "_ 3"]
    """For each seat from its start: the opponent's seat, in order, the game, and 1 if it is away."""
    points: Annotated[Array, "seats"]
    divisors: Annotated[Array, "_"]
    by_outcome: tuple[int, ...]
    """The points for a win, a draw and a loss, and for a win and a loss in overtime."""
    worth: Annotated[Array, "_ _"]
    """Of each line, by each measure."""
    results: Annotated[Array, "results"]
    meetings: Annotated[Array, "_ sides"]
    """Each pair's first result, or -1."""
    pending: Annotated[Array, "sides"]
    """How many results each side has."""


class Odds(NamedTuple):
    """Of the fixtures, and then of every pair on neutral ground and with the first at home."""

    result: Annotated[Array, "meetings 2"]
    """Of a home win, and of the home side not losing."""
    pattern: Annotated[Array, "meetings"]
    advance: Annotated[Array, "_ sides sides"]
    """Of the first of a pair going through."""
    fixtures: int
    first_known: int
    """The first line that was really played."""
    overtime: int
    """So many of a pattern's first wins or losses come in overtime, counted as lines are."""
    strengths: Annotated[Array, f"sides {QUANTILES}"]
    """Equally likely factors on each side's odds."""
    k: Annotated[Array, "sides"]
    """How much a surprise changes the logarithm of that factor."""
    is_updated: bool


class Work(NamedTuple):
    slots: Annotated[Array, "_"]
    strength: Annotated[Array, "sides"]
    lines: Annotated[Array, "games"]
    points: Annotated[Array, "seats"]
    seats: Annotated[Array, "sides"]
    sides: Annotated[Array, "seats"]
    """In each seat."""
    places: Annotated[Array, "_ sides"]
    pending: Annotated[Array, "sides"]
    used: Annotated[Array, "results"]
    busy: Annotated[Array, "sides"]
    """The last result that each side needed; past them all once it has had a tie without one."""
    level: Annotated[Array, "_ 5"]
    values: Annotated[Array, "_"]
    marks: Annotated[Array, "_"]
    stamps: Annotated[Array, "sides"]


class Batch(NamedTuple):
    """The first stage of some runs, with a column for each."""

    streams: Annotated[Array, "runs"]
    strength: Annotated[Array, "sides runs"]
    points: Annotated[Array, "seats runs"]
    lines: Annotated[Array, "_ runs"]


class Counts(NamedTuple):
    reached: Annotated[Array, "_ sides"]
    """By column and side."""
    gains: Annotated[Array, "_ _"]
    """By side and the points that it added."""
    swings: Annotated[Array, f"_ _ {KNOWN + 1}"]
    """By column, game and outcome: how often one side reached it. The last counts every run."""


@inlined
def drawn(stream: np.uint64, number: int) -> np.uint64:
    """Random bits, which also serve as a stream of their own. SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = stream + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def records(rows: list[tuple[int, ...]], fields: tuple[str, ...]) -> Array:
    return np.array(list(map(tuple, rows)), [(name, np.int64) for name in fields])
