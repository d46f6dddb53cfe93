"""A knock-out bracket, with the games that have been played settled."""

import re
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.errors import ArpadError, DataError, counted
from arpad.matches.table import SIDES, seat_name
from arpad.models.fitting.classes import refuse_teams
from arpad.models.fitting.fit import Fit
from arpad.ratings.details import members, with_details
from arpad.ratings.forecasts import forecast
from arpad.simulation.kernels import Knockout, Noise, play_brackets
from arpad.simulation.runs import Runner, noise_of, sharpened_odds
from arpad.simulation.seeding import Tree
from arpad.tables import TEAMMATES

PLACEHOLDER = r"(?i)\(?(qualifier|q|lucky loser|ll)(\s*/\s*(lucky loser|ll))?\s*\d*\)?"
_ROUNDS = ("champion", "final", "semi_final", "quarter_final")


@dataclass
class Game:
    depth: int
    """0 for the final."""
    halves: tuple[list[int], list[int]]
    """The entrants who can reach it from either side."""
    slots: tuple[int, int]
    needs: list[int]
    """The wins that the upper and the lower side still need."""


@dataclass
class Bracket:
    teams: list[list[int]] = field(default_factory=list)
    entrants: dict[int, int] = field(default_factory=dict)
    """The place in `teams` of each competitor."""
    names: list[str] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    """For each entrant, one more than the depth of its first game."""
    games: list[Game] = field(default_factory=list)
    placeholders: list[int] = field(default_factory=list)
    stand_in: str = ""
    """The entrant that each qualifier is taken to be as strong as."""

    @classmethod
    def of(cls, tree: Tree, fit: Fit, series: int) -> "Bracket":
        if series < 1 or series % 2 == 0 or series > 99:
            raise ArpadError.invalid("best_of", series, "an odd number from 1 to 99")
        bracket = cls()
        bracket._add(tree, 0, fit, series // 2 + 1)
        if len(bracket.teams) < 2:
            raise DataError("A bracket needs at least two entrants.")
        if bracket.placeholders:
            bracket._stand_in(fit)
        return bracket

    def _stand_in(self, fit: Fit) -> None:
        """Qualifiers are about as good as the weaker entrants: the one a quarter of the way up stands in for them."""
        ratings = dict(fit.table().select("name", "rating").rows())
        named = [place for place, team in enumerate(self.teams) if team]
        if not named:
            raise DataError("A bracket needs at least one entrant with a name.")
        named.sort(
            key=lambda place: np.mean([ratings.get(fit.competitors.names[code], 0) for code in self.teams[place]])
        )
        like = named[(len(named) - 1) // 4]
        self.stand_in = self.names[like]
        for place in self.placeholders:
            self.teams[place] = self.teams[like]

    def _add(self, tree: Tree, depth: int, fit: Fit, wins: int) -> tuple[int, list[int]]:
        """The slot of a tree's winner, and its entrants. A game's slot is negative until the entrants are counted."""
        if isinstance(tree, str) and re.fullmatch(PLACEHOLDER, tree) and not fit.competitors.find(tree):
            self.placeholders.append(place := len(self.teams))
            self.teams.append([])
            self.names.append(f"Qualifier {len(self.placeholders)}")
            self.depths.append(depth)
            return place, [place]
        if isinstance(tree, str):
            team, place = list(map(fit.competitors.entry, members(fit, tree))), len(self.teams)
            for code, name in team:
                if code in self.entrants:
                    raise DataError(f"{name!r} is in the bracket twice.")
                self.entrants[code] = place
            self.teams.append([code for code, _ in team])
            self.names.append(TEAMMATES.join(name for _, name in team))
            self.depths.append(depth)
            return place, [place]
        parts = [self._add(part, depth + 1, fit, wins) for part in tree or () if part is not None]
        if len(parts) < 2:  # A bye is a game that the one side has already won.
            if not parts:
                return 0, []
            self.games.append(Game(depth, (parts[0][1], []), (parts[0][0], parts[0][0]), [0, wins]))
        else:
            self.games.append(Game(depth, (parts[0][1], parts[1][1]), (parts[0][0], parts[1][0]), [wins, wins]))
        return -len(self.games), [entrant for half in self.games[-1].halves for entrant in half]

    def settle(self, home: int, away: int, result: float | None) -> bool:
        """Enters one of the tournament's games. Both sides must have come through all their earlier ones.

        A game between two that are out, as for third place, has no bearing on the bracket.
        """
        pair = self._pair(home, away)
        for game in self.games if pair is None and self.placeholders else ():
            for own, other in (game.halves, game.halves[::-1]):
                if own in ([self.entrants.get(home)], [self.entrants.get(away)]) and {*other} & {*self.placeholders}:
                    raise DataError(f"{self.names[own[0]]} has played. Write the qualifiers' names in the bracket.")
        if pair is None or all(map(self._is_out, pair)):
            return False
        for game in self.games:
            halves = [next((index for index, half in enumerate(game.halves) if each in half), None) for each in pair]
            if None not in halves:
                if result in (0, 1) and 0 not in game.needs:
                    game.needs[halves[result == 0]] -= 1  # type: ignore[index]
                return True
            for entrant, half in zip(pair, halves, strict=True):
                if half is not None and game.needs[1 - half] == 0:
                    raise DataError(f"The results do not fit the bracket: {self.names[entrant]} played after it lost.")
                if half is not None:
                    game.needs[half] = 0
        return False

    def _is_out(self, entrant: int) -> bool:
        return any(entrant in game.halves[half] and not game.needs[1 - half] for game in self.games for half in (0, 1))

    def meeting(self, home: int, away: int) -> Game | None:
        pair = self._pair(home, away)
        return pair and next(game for game in self.games if set(pair) <= {*game.halves[0], *game.halves[1]})

    def _pair(self, home: int, away: int) -> tuple[int, int] | None:
        one, other = self.entrants.get(home), self.entrants.get(away)
        return None if one is None or other is None or one == other else (one, other)


def simulate_bracket(fit: Fit, bracket: Bracket, terms: dict[str, object], runner: Runner) -> tuple[pl.DataFrame, str]:
    count, seats = len(bracket.teams), [pl.Series(each, dtype=pl.UInt32) for each in zip_longest(*bracket.teams)]
    if len(seats) > 1:
        refuse_teams(fit.model)
    upper, lower = np.triu_indices(count, 1)
    pairs = {
        seat_name(side, seat): codes.gather(entrants)
        for side, entrants in zip(SIDES, (upper, lower), strict=True)
        for seat, codes in enumerate(seats)
    }
    rows = with_details(fit, pl.DataFrame(pairs), **terms)
    forecasts = forecast(fit, rows)
    season = rows["season"][0] if "season" in rows.columns else fit.season
    noise, deviation = noise_of(fit, bracket.teams, {"season": season}, runner.fixed)
    odds, advances = np.ones((count, count)), forecasts.select(pl.col("p_home") + pl.col("p_draw") / 2).to_series()
    odds[upper, lower] = sharpened_odds(advances.to_numpy(), deviation[upper], deviation[lower])
    games = np.array(
        [[slot if slot >= 0 else count - slot - 1 for slot in game.slots] + game.needs for game in bracket.games]
    )
    (wins,) = runner.totals(_play, (Knockout(odds, games), noise, runner.seed), int(games[:, 2:].sum()) + count)
    reached = (np.arange(max(bracket.depths))[:, None] >= bracket.depths) * 1.0
    for game, row in zip(bracket.games, wins, strict=True):
        reached[game.depth] += row / runner.runs
    rounds = [*_ROUNDS, *(f"round_of_{2**depth}" for depth in range(len(_ROUNDS), len(reached)))]
    columns = dict(zip(rounds, reached, strict=False))
    table = pl.DataFrame({"name": bracket.names, **dict(reversed(columns.items()))})
    table = table.sort(*(-pl.col(name) for name in columns), "name")
    left = sum(0 not in game.needs for game in bracket.games)
    return table, f"a bracket of {count}, with {counted(left, 'tie')} to play"


def _play(job: tuple[Knockout, Noise, int], runs: range) -> tuple[Array]:
    bracket, noise, seed = job
    entrants, games = len(bracket.odds), len(bracket.games)
    wins, slots = np.zeros((games, entrants), np.int64), np.arange(entrants + games, dtype=np.uint32)
    play_brackets(bracket, noise, seed, runs.start, runs.stop, slots, np.empty(entrants), wins)
    return (wins,)
