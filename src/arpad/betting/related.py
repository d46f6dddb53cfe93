"""Bets on one match win and lose together. This finds how, from the chances of its scorelines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from arpad.betting.settlement import are_on_normal_time, on_scores
from arpad.engine.state import Array
from arpad.models.scorelines.distribution import Scorelines

LEAST_CHANCE, CELLS_AT_ONCE = 1e-6, 1_000_000
ROUNDS = 40
PLAYED_OFF = 0.4
"""To start from: the share of wins by one that came in overtime, where no match ends level."""


class States(NamedTuple):
    """The ways in which each match's bets can end together. Those of one match are in a run."""

    row: Array
    chance: Array
    shares: Array
    """The share of each of the match's bets that wins, or if negative that loses, in their order."""


def among(scorelines: Scorelines, rows: Array) -> Scorelines:
    return Scorelines(scorelines.forecasts[rows], scorelines.editions, scorelines.edition_of[rows])


def states_of(bets: pl.DataFrame, scorelines: Scorelines) -> States:
    """`bets` are in order of `row`. The model's scorelines are rescaled to meet each `target` that is not NaN.

    A target is the chance that a bet wins, given that it is no push. Where two conflict, the earlier holds.
    """
    rows, firsts, counts = np.unique(bets["row"].to_numpy(), return_index=True, return_counts=True)
    width, targets = int(counts.max()), bets["target"].to_numpy()
    on_normal_time = are_on_normal_time(bets)
    mixer, parts = np.random.default_rng(0).integers(1, 2**62, width + 1), []
    for match, final, normal, chance in _cells(among(scorelines, rows), np.logical_or.reduceat(on_normal_time, firsts)):
        shares = np.zeros((len(match), width), np.int8)
        for slot in range(width):
            at = np.flatnonzero(counts[match] > slot)
            which = firsts[match[at]] + slot
            scores = final[:, at] if normal is final else np.where(on_normal_time[which], normal[:, at], final[:, at])
            won, lost = on_scores(bets, which, *scores)
            shares[at, slot] = 2 * np.nan_to_num(won - lost)
        _, kept, state = np.unique(match * mixer[0] + shares @ mixer[1:], return_index=True, return_inverse=True)
        order = np.argsort(kept)
        parts.append((match[kept[order]], np.bincount(state, chance)[order], shares[kept[order]] / 2))
    match, chance, shares = (np.concatenate(each) for each in zip(*parts, strict=True))
    order = np.argsort(match, kind="stable")
    match, chance, shares = match[order], chance[order], shares[order]
    slots = np.arange(width)
    wanted = np.where(slots < counts[:, None], targets[np.minimum(firsts[:, None] + slots, len(bets) - 1)], np.nan)
    return States(rows[match], _raked(match, chance, shares, wanted), shares)


def _cells(scorelines: Scorelines, on_normal_time: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Yield each scoreline's match, its two scores and result at the end and after normal time, and its chance."""
    may_go_on = on_normal_time & (scorelines.forecasts["p_draw"].to_numpy() < 0.02)
    waiting, count = [], 0
    for done, (match, cells) in enumerate(scorelines.cells(LEAST_CHANCE), 1):
        waiting.append((np.full(len(cells.chance), match), *cells))
        if (count := count + len(cells.chance)) > CELLS_AT_ONCE or done == len(scorelines):
            matches, home, away, result, chance = (np.concatenate(each) for each in zip(*waiting, strict=True))
            twins = np.flatnonzero(may_go_on[matches] & (np.abs(home - away) == 1))
            every = np.concatenate([np.arange(count), twins])
            chance = np.concatenate([chance, PLAYED_OFF * chance[twins]])
            chance[twins] *= 1 - PLAYED_OFF
            final = normal = np.array([home, away, result])[:, every]
            if len(twins):
                level = np.minimum(home[twins], away[twins])
                normal = np.hstack([final[:, :count], [level, level, np.full(len(twins), 0.5)]])
            yield matches[every], final, normal, chance
            waiting, count = [], 0


def _raked(match: Array, chance: Array, shares: Array, wanted: Array) -> Array:
    """Iterative proportional fitting."""
    steps = []
    for slot in np.flatnonzero(~np.isnan(wanted).all(axis=0))[::-1]:
        at = np.flatnonzero(~np.isnan(wanted[match, slot]) & (shares[:, slot] != 0))
        odds = np.clip(wanted[:, slot], 1e-9, 1 - 1e-9)
        steps.append((at, 2 * match[at] + (shares[at, slot] < 0), np.abs(shares[at, slot]), np.c_[odds, 1 - odds]))
    for _ in range(ROUNDS):
        for at, side, size, target in steps:
            sums = np.bincount(side, chance[at] * size, target.size).reshape(-1, 2) + 1e-300
            chance[at] *= np.clip(target * sums.sum(axis=1, keepdims=True) / sums, 0.01, 100).ravel()[side]
    return chance / np.bincount(match, chance)[match]
