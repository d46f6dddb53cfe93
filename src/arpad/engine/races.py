"""The loop that takes a rule through races. Each entrant has a row, in finishing order, among any two-sided matches."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np

from arpad.engine.arithmetic import Real, exp, maximum
from arpad.engine.compiler import Kernel
from arpad.engine.inlining import inlined
from arpad.engine.replay import Log, bring, keep_moves, keep_ratings, next_match, play_logged, replay, write
from arpad.engine.state import Array, Columns, Match, Rule, State, aligned_zeros, inside, match_at, seats_in

FIELD, AHEAD, TIED, SHOWING = range(4)
"""In `Columns.race`: how many entrants there are, or 0 in a two-sided match; how many rows come before this one; how
many share its place; and the place as a normal score, which is NaN for one who did not finish."""
CHANCE, FIRST_SPARE, SECOND_SPARE = range(3)
"""In `Race.work`."""
LEAST_CHANCE = 1e-30
Work = Annotated[Array, "_ 3 lanes"]


class Race(NamedTuple):
    columns: Columns
    first: int
    size: int
    work: Array
    """A row for each entrant: the chance to win, and two numbers for the rule's own use."""


class RaceRule(Rule, Protocol):
    def power(self, state: State, entry: Match, size: int) -> Real:
        """An entrant's chance to win is in proportion to the exponential of this."""

    def finish(self, state: State, race: Race) -> None:
        """Learn the places, and `settle` each competitor."""


def replay_all(rule: Any, state: State, columns: Columns) -> None:
    """Learns all the rows, and logs nothing. Where there is no race among them, it takes the leaner loop for duels."""
    if columns.race.size:
        rows, flat, seated = np.empty(0, np.int64), np.empty((0, 0)), np.empty((2, seats_in(columns), 0))
        nothing = Log(rows, flat, flat, seated, seated, seated, rows)
        replay_races.for_job(len(columns.result))(rule, state, columns, room_for(columns), nothing, True)
    else:
        replay.for_job(len(columns.result))(rule, state, columns)


def room_for(columns: Columns, *lanes: int, precision: str = "float64") -> Array:
    return aligned_zeros((int(columns.race[:, FIELD].max()), 3, *lanes), precision)


@Kernel
def replay_races(rule: RaceRule, state: State, columns: Columns, work: Work, log: Log, learn: bool) -> None:
    """As `replay_logged`. An entrant's `p_home` is the chance to win, and `expected` that of beating an average one."""
    row = place = 0
    while row < len(columns.result):
        size, kept = int(columns.race[row, FIELD]), place
        while place < len(log.rows) and log.rows[place] < row + max(size, 1):
            place += 1
        if size:
            race = Race(columns, row, size, work)
            open_race(rule, state, race)
            for at in range(kept, place):
                keep_ratings(rule, state, match_at(columns, log.rows[at]).home, 0, log, at)
                _keep_chance(work[inside(log.rows[at] - row, size), CHANCE], size, log, at)
            if learn:
                rule.finish(state, race)
                for at in range(kept, place):
                    keep_moves(state, match_at(columns, log.rows[at]).home, 0, log, at)
        else:
            play_logged(rule, state, next_match(rule, state, columns, row), log, kept, place > kept, learn)
        row += max(size, 1)


@replay_races.indices
def race_indices(*arguments: Any) -> Iterator[tuple[int, int]]:
    """A kernel that rates races reads every fact of `Columns.race`."""
    yield from ((SHOWING, each.race.shape[1]) for each in arguments if isinstance(each, Columns))


@inlined
def open_race(rule: RaceRule, state: State, race: Race) -> None:
    """Brings the entrants up to its date, and gives each a chance. It reads no outcome."""
    work = race.work
    inside(race.size - 1, len(work))
    for entrant in range(race.size):
        entry = entry_of(race, entrant)
        bring(rule, state, entry, entry.home)
        work[entrant, CHANCE] = rule.power(state, entry, race.size)
    highest, total = work[0, CHANCE], 0.0
    for entrant in range(race.size):
        highest = maximum(highest, work[entrant, CHANCE])
    for entrant in range(race.size):
        work[entrant, CHANCE] = exp(work[entrant, CHANCE] - highest) + LEAST_CHANCE
        total += work[entrant, CHANCE]
    share = 1.0 / total
    for entrant in range(race.size):
        work[entrant, CHANCE] *= share


@inlined
def entry_of(race: Race, entrant: int) -> Match:
    """A match that has only a home side."""
    return match_at(race.columns, race.first + entrant)


@inlined
def fact_of(race: Race, entrant: int, fact: int) -> float:
    return float(race.columns.race[race.first + entrant, fact])


@inlined
def _keep_chance(chance: float, size: int, log: Log, place: int) -> None:
    write((chance * size / (chance * size + 1.0), chance, 0.0, 1.0 - chance), log.forecasts, place)
