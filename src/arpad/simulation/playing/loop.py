"""Plays one run after another.

A model enters only through its forecasts, as odds. Within a run, each side's odds are multiplied by its `strength`,
which is drawn at the start or grows with its results. Each run has its own stream of random numbers, and only whole
numbers are added up, so the answer does not depend on how the runs are shared out.
"""

from typing import Annotated

import numpy as np

from arpad.engine.compiler import Kernel
from arpad.engine.inlining import inlined
from arpad.engine.state import Array, inside
from arpad.simulation.playing import plan as p
from arpad.simulation.playing.indices import indices
from arpad.simulation.playing.plan import QUANTILES, SCORELINES, Batch, Counts, Odds, Plan, Work, drawn
from arpad.simulation.playing.ranking import rank

TRIES = 2000
"""A run is played again until it fits the later results, which may show how a lot or a shoot-out went."""
FITS = -1
_SLIGHT = 2.0**-12
"""Less than any score."""
_STRETCH = 2 * SCORELINES


@Kernel
def play_runs(
    plan: Plan,
    odds: Odds,
    work: Work,
    batch: Batch,
    counts: Counts,
    columns: Annotated[Array, "_ 2"],
    focus: int,
    seed: int,
    first: int,
    stop: int,
) -> int:
    """`columns` pairs slots with the rows of `counts.reached`. Returns `FITS`, or a result that no run could fit."""
    stamps = np.int64(0)
    for run in range(first, stop):
        lane = np.uint64((run - first) % len(batch.streams))
        if not lane:
            _fixtures(plan, odds, batch, drawn(np.uint64(seed), 1), run)
        furthest, stream = 0, drawn(drawn(np.uint64(seed), 0), run)
        for attempt in range(TRIES + 1):
            if attempt == TRIES:
                return furthest
            misfit = _play(plan, odds, work, batch, lane, drawn(stream, attempt))
            if misfit == FITS:
                break
            furthest = max(furthest, misfit)
        for side in range(len(counts.gains)):
            counts.gains[side, inside(work.points[side] - plan.points[side], counts.gains.shape[1])] += 1
        for column in range(len(counts.swings) - 1):
            work.values[column] = counts.reached[column, focus]
        for each in range(len(columns)):
            side, column = work.slots[columns[each, 0]], columns[each, 1]
            counts.reached[column, side] += work.stamps[side] != stamps + column  # A side may be in two of its slots.
            work.stamps[side] = stamps + column
        stamps += len(counts.reached)
        for column in range(len(counts.swings)):
            if column == len(counts.swings) - 1 or counts.reached[column, focus] > work.values[column]:
                for game in range(counts.swings.shape[1]):
                    line = int(work.lines[game])
                    counts.swings[column, game, p.KNOWN if line >= odds.first_known else line // _STRETCH % 3] += 1
    return FITS


play_runs.indices(indices)


@inlined
def _fixtures(plan: Plan, odds: Odds, batch: Batch, stream: np.uint64, first: int) -> None:
    """Draws the strengths and plays the first stage, for many runs at once: the processor takes several in a step."""
    streams, (win, draw, loss, late_win, late_loss) = batch.streams, plan.by_outcome
    for lane in range(len(streams)):
        bits = streams[lane] = drawn(stream, first + lane)
        for side in range(len(batch.strength)):
            bits = bits >> np.uint64(10) if side & 3 else drawn(streams[lane], odds.fixtures + side)
            batch.strength[side, lane] = odds.strengths[side, bits & np.uint64(QUANTILES - 1)]
        for seat in range(len(plan.points)):
            batch.points[seat, lane] = plan.points[seat]
    for game in range(odds.fixtures):
        home, away, pattern, lines = plan.games[game, 0], plan.games[game, 1], odds.pattern[game], batch.lines[game]
        ours, theirs = batch.strength[home], batch.strength[away]
        to_win, not_to_lose = odds.result[game, 0], odds.result[game, 1]
        for lane in range(len(streams)):
            lines[lane] = _line(to_win * ours[lane], not_to_lose * ours[lane], theirs[lane], drawn(streams[lane], game))
        for lane in range(len(streams) if odds.is_updated else 0):
            surprise = _surprise(to_win * ours[lane], not_to_lose * ours[lane], theirs[lane], lines[lane])
            ours[lane] *= _exp(odds.k[home] * surprise)
            theirs[lane] *= _exp(-odds.k[away] * surprise)
        home_points, away_points = batch.points[home], batch.points[away]
        for lane in range(len(streams)):
            is_late = lines[lane] & (_STRETCH - 1) < odds.overtime
            won, lost = lines[lane] < _STRETCH, lines[lane] >= 2 * _STRETCH
            more, less = late_win if is_late else win, late_loss if is_late else loss
            home_points[lane] += more if won else less if lost else draw
            away_points[lane] += less if won else more if lost else draw
            lines[lane] += pattern


@inlined
def _play(plan: Plan, odds: Odds, work: Work, batch: Batch, lane: np.uint64, stream: np.uint64) -> int:
    for side in range(len(work.strength)):
        work.strength[side] = batch.strength[side, lane]
    for seat in range(len(plan.points)):
        work.points[seat] = batch.points[seat, lane]
    for game in range(odds.fixtures):
        work.lines[game] = batch.lines[game, lane]
    for side in range(len(work.seats) if len(plan.points) > len(work.seats) or len(work.places) > 1 else 0):
        work.seats[side] = side
        for row in range(len(work.places)):
            work.places[row, side] = len(work.seats)
    for row in range(len(plan.results)):
        work.used[row] = False
        for each in (plan.results[row]["home"], plan.results[row]["away"]):
            work.pending[each], work.busy[each] = plan.pending[each], -1
    for number in range(len(plan.steps)):
        step, bits = plan.steps[number], drawn(stream, number)
        entrants = plan.entrants[step["first"] : step["first"] + step["size"]]
        out = work.slots[step["out"] : step["out"] + step["size"]]
        if step["legs"]:
            _ties(plan, odds, work, step, entrants, out, bits)
        else:
            for index in range(len(out)):
                out[index] = work.slots[entrants[index]]
            if step["games"]:
                _round_robin(plan, odds, work, step, out, drawn(bits, len(work.seats)))
            rank(plan, work, step, out, bits)
    for row in range(len(plan.results)):
        # A match between two that are out, as for third place, has no bearing.
        if not work.used[row] and max(work.busy[plan.results[row]["home"]], work.busy[plan.results[row]["away"]]) > row:
            return row
    return FITS


@inlined
def _round_robin(plan: Plan, odds: Odds, work: Work, step: np.void, sides: Array, stream: np.uint64) -> None:
    for index in range(len(sides)):
        work.seats[sides[index]], work.sides[step["seat"] + index] = step["seat"] + index, sides[index]
    for game in range(step["game"], step["game"] + step["games"]):
        home, away = plan.games[game, 0], plan.games[game, 1]
        one, other = work.sides[home], work.sides[away]
        row = _take(plan, work, one, other)
        if row >= 0:
            line = plan.results[row]["line"] + (plan.results[row]["home"] != one)
        else:
            line = _meeting(odds, work.strength, one, other, int(plan.games[game, 2]), drawn(stream, game))
            work.busy[one] = work.busy[other] = len(plan.results)
        work.lines[game] = line
        work.points[home] += int(plan.worth[p.EARNED, line])
        work.points[away] += int(plan.worth[p.EARNED, line ^ 1])


@inlined
def _ties(plan: Plan, odds: Odds, work: Work, step: np.void, entrants: Array, out: Array, stream: np.uint64) -> None:
    """Fills `out` with each tie's winner and loser."""
    venue, lines = plan.venues[step["venues"]], work.lines[step["game"] : step["game"] + step["games"]]
    is_single = step["legs"] == 1 and venue != p.AWAY
    for tie in range(len(lines)):
        one, other, bits = work.slots[entrants[2 * tie]], work.slots[entrants[2 * tie + 1]], drawn(stream, tie)
        if is_single and (not len(plan.results) or work.pending[one] + work.pending[other] == 0):
            won, is_open = _advances(odds, work.strength, one, other, venue, bits), True
        else:
            won, is_open = _contest(plan, odds, work, step, one, other, bits)
        swap = (one ^ other) * np.uint32(not won)  # Spares a branch that cannot be predicted.
        out[2 * tie], out[2 * tie + 1] = one ^ swap, other ^ swap
        lines[tie] = 2 * _STRETCH * (not won) if is_open else odds.first_known


@inlined
def _contest(
    plan: Plan, odds: Odds, work: Work, step: np.void, one: int, other: int, stream: np.uint64
) -> tuple[bool, bool]:
    """Whether the first goes through a series or two legs, and whether that was left to chance."""
    games, lead, is_open, may_lack = 0, 0.0, False, not len(plan.points)
    while games < step["legs"] and abs(lead) <= (np.inf if step["aggregate"] else step["legs"] - games):
        row, venue, bits = _take(plan, work, one, other), plan.venues[step["venues"] + games], drawn(stream, games)
        wins = shootout = 0
        if row >= 0:
            result, may_lack = plan.results[row], True
            way = 1 if result["home"] == one else -1
            line, wins, shootout = result["line"] + (way < 0), way * result["wins"], way * result["shootout"]
        else:
            is_open, work.busy[one], work.busy[other] = True, len(plan.results), len(plan.results)
            if not may_lack:  # Only a bracket may lack a whole tie. Here, later results show that the run is wrong.
                work.pending[one] = work.pending[other] = 0
            if (work.pending[one] > 0) != (work.pending[other] > 0):
                break
            if step["aggregate"]:
                line = _meeting(odds, work.strength, one, other, venue, bits)
            else:
                home, away = (other, one) if venue == p.AWAY else (one, other)
                won = _advances(odds, work.strength, home, away, min(venue, p.HOME), bits) != (venue == p.AWAY)
                line, wins = 0, 2 * won - 1
        if abs(wins) > 1:  # A walkover.
            return wins > 0, False
        if step["aggregate"]:
            away_goals = float(plan.worth[p.AWAY_SCORED, line] - plan.worth[p.AWAY_SCORED, line ^ 1])
            lesser = float(plan.worth[p.SIGN, line]) + away_goals * step["away_goals"] / 4 + shootout * 2**8
            games, lead = games + 1, lead + float(plan.worth[p.DIFFERENCE, line]) + lesser * _SLIGHT
        else:
            games, lead = games + abs(wins), lead + wins
    if (is_open or not lead) and (work.pending[one] > 0) != (work.pending[other] > 0):
        return work.pending[one] > 0, False  # Whoever has played since must have gone through.
    return lead > 0 if lead else _uniform(stream) < 0.5, is_open or not lead


@inlined
def _take(plan: Plan, work: Work, one: int, other: int) -> int:
    """The next result between two sides, or -1."""
    row = int(plan.meetings[one, other]) if work.pending[one] and work.pending[other] else -1
    while row >= 0 and work.used[row]:
        row = plan.results[row]["later"]
    if row >= 0:
        work.used[row], work.busy[one], work.busy[other] = True, row, row
        work.pending[one] -= 1
        work.pending[other] -= 1
    return row


@inlined
def _meeting(odds: Odds, strength: Array, one: int, other: int, venue: int, bits: np.uint64) -> int:
    """The line of a match that is no fixture, as the first side sees it."""
    home, away = (other, one) if venue == p.AWAY else (one, other)
    row = odds.fixtures + (min(venue, p.HOME) * len(strength) + int(home)) * len(strength) + int(away)
    to_win, not_to_lose = odds.result[row, 0] * strength[home], odds.result[row, 1] * strength[home]
    line = _line(to_win, not_to_lose, strength[away], bits)
    if odds.is_updated:
        _learn(odds, strength, home, away, _surprise(to_win, not_to_lose, strength[away], line))
    return int(odds.pattern[row]) + line + (venue == p.AWAY)


@inlined
def _line(to_win: float, not_to_lose: float, against: float, bits: np.uint64) -> int:
    """Within its pattern."""
    luck = _uniform(bits)
    outcome = int(luck * (to_win + against) >= to_win) + int(luck * (not_to_lose + against) >= not_to_lose)
    return _STRETCH * outcome + int(np.int64(bits & np.uint64(_STRETCH - 2)))


@inlined
def _surprise(to_win: float, not_to_lose: float, against: float, line: int) -> float:
    return 0.5 * (2.0 - line // _STRETCH - to_win / (to_win + against) - not_to_lose / (not_to_lose + against))


@inlined
def _advances(odds: Odds, strength: Array, one: int, other: int, venue: int, bits: np.uint64) -> bool:
    ours = odds.advance[np.uint64(venue), one, other] * strength[one]
    won = _uniform(bits) * (ours + strength[other]) < ours
    if odds.is_updated:
        _learn(odds, strength, one, other, won - ours / (ours + strength[other]))
    return won


@inlined
def _learn(odds: Odds, strength: Array, one: int, other: int, surprise: float) -> None:
    strength[one] *= _exp(odds.k[one] * surprise)
    strength[other] *= _exp(-odds.k[other] * surprise)


@inlined
def _exp(x: float) -> float:
    """Within 0.1% for steps up to 120 Elo points, and always positive."""
    half = 1.0 + x * (0.5 + x * (0.125 + x * (1.0 / 48.0)))
    return half * half + 1e-9


@inlined
def _uniform(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53
