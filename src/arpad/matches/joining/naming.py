"""Which names in one schedule are those in another, and which of their matches come near each other in time.

A name is settled by its schedule: against names that are settled, or that look alike, it must play when the other does.
"""

import re
from collections.abc import Mapping

import polars as pl

from arpad.matches.joining.linking import NEAR_DAYS, from_each_side
from arpad.matches.names.index import JOINER
from arpad.matches.names.look_alikes import look_alikes
from arpad.matches.names.spelling import fold
from arpad.tables import TEAMMATES

CLOSE_DAYS = 3.6
"""How far apart two sources usually date one match, at most."""
ALIKE_SHARE, UNLIKE_SHARE, FEWEST_UNLIKE = 0.5, 0.8, 3
"""How much of its schedule a name must share with one that it looks like, and with one that it does not."""
ROUNDS, ACTIVE_DAYS = 4, 400

_LATER, _EARLIER = pl.col("day") - pl.col("last_day_right"), pl.col("day_right") - pl.col("last_day")
AHEAD = pl.max_horizontal(_LATER, 0) - pl.max_horizontal(_EARLIER, 0)
"""By how many days their date is later than ours. It is 0 where either has none."""
GAP = AHEAD.abs()
DISAGREE = (pl.col("result") != pl.col("result_right")).fill_null(False)
SAME_SCORE = ((pl.col("for") == pl.col("for_right")) & (pl.col("against") == pl.col("against_right"))).fill_null(False)
_HAS_TWO_SIDES = pl.col("away") != ""


def near_meetings(
    theirs: pl.DataFrame, ours: pl.DataFrame, known: pl.Series, aliases: Mapping[str, str] | None
) -> tuple[pl.DataFrame, dict[str, str]]:
    """Return each two rows in which the same sides meet at about the same time, and our name for each of theirs.

    The schedules number their rows as `theirs` and `ours`. The columns that come from ours end in `_right`. `known`
    has all our names, with those that play in none of these rows, so that `South Sudan` is never taken for `Sudan`.
    """
    their_sides = from_each_side(theirs, "theirs", "last_day").filter(pl.col("who") != "")
    our_sides = from_each_side(ours, "ours", "last_day").filter(pl.col("who") != "")
    same = their_sides.select("who", who_right="who").unique()
    names = same if aliases is None else _names(their_sides, our_sides, known.unique().to_list(), aliases)
    foes = pl.concat([names, pl.DataFrame({"who": "", "who_right": ""})])
    met = _meetings(their_sides.filter("is_first"), our_sides, names)
    met = met.join(foes, left_on=["foe", "foe_right"], right_on=["who", "who_right"], how="semi")
    return met.with_columns(is_swapped=~pl.col("is_first_right")), dict(names.sort("who").rows())


def _names(theirs: pl.DataFrame, ours: pl.DataFrame, known: list[str], aliases: Mapping[str, str]) -> pl.DataFrame:
    """Return each of their names, `who`, that is known to be one of ours, `who_right`."""
    everyone = theirs["who"].unique().to_list()
    if teams := {_partners(name): name for name in known if TEAMMATES in name}:  # Partners come in any order.
        aliases = {name: teams[_partners(name)] for name in everyone if _partners(name) in teams} | dict(aliases)
    alike = look_alikes(everyone, known, aliases)
    names, duels = alike.filter("is_same").drop("is_same"), pl.col("foe") != ""  # A race says nothing of a name.
    for _ in range(ROUNDS if names.height < len(everyone) else 0):
        if (more := _settled_by_schedule(theirs.filter(duels), ours.filter(duels), names, alike)).is_empty():
            break
        names = pl.concat([names, more])
    return names


def _partners(side: str) -> frozenset[str]:
    return frozenset(map(fold, re.split(JOINER, side)))


def sole_look_alikes(
    theirs: pl.DataFrame, ours: pl.DataFrame, settled: dict[str, str], aliases: Mapping[str, str]
) -> dict[str, str]:
    """Where there is no schedule to go by: adds each name that is like just one of ours, and has no rival for it."""
    ours = ours.filter(_HAS_TWO_SIDES)
    recent = ours.filter(pl.col("day") >= pl.max("day") - ACTIVE_DAYS)
    mine, others = ({*rows["home"], *rows["away"]} for rows in (recent, theirs))
    alike = look_alikes([*others - settled.keys()], [*{*ours["home"], *ours["away"]}], aliases)
    found = settled | dict(alike.filter("is_same").drop("is_same").rows())
    alike = alike.filter(pl.col("who_right").is_in([*mine])).drop("is_same")
    while True:  # With `Los Angeles Chargers` settled as `LAC`, only `LA` is left for the Rams.
        free = alike.filter(~pl.col("who").is_in([*found]), ~pl.col("who_right").is_in([*found.values()]))
        sole = free.filter(pl.col("who").is_unique()).filter(pl.col("who_right").is_unique())
        if sole.is_empty():
            return found
        found |= dict(sole.rows())


def _meetings(theirs: pl.DataFrame, ours: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Each two rows, near in time, in which a name of theirs and its counterpart play."""
    period = (pl.col("day") // (3 * NEAR_DAYS)).cast(pl.Int32)
    theirs, ours = theirs.join(names, on="who"), ours.rename({"who": "who_right"})
    if theirs["day"].has_nulls() or ours["day"].has_nulls():
        return theirs.join(ours, on="who_right").filter(GAP <= NEAR_DAYS)
    around = pl.concat(theirs.with_columns(period=period + shift) for shift in (-1, 0, 1))
    return around.join(ours.with_columns(period=period), on=["who_right", "period"]).filter(GAP <= NEAR_DAYS)


def _settled_by_schedule(
    theirs: pl.DataFrame, ours: pl.DataFrame, names: pl.DataFrame, alike: pl.DataFrame
) -> pl.DataFrame:
    """Each match of a name that is settled, or that has a look-alike, is a vote on who its opponent is."""
    key, is_open = ["who", "who_right"], ~pl.col("who").is_in(names["who"].implode())
    guesses = alike.filter(is_open).select(key)
    leads = pl.concat([names.with_columns(is_sure=True), guesses.with_columns(is_sure=False)])
    met = _meetings(theirs.filter(~pl.col("foe").is_in(names["who"].implode())), ours, leads)
    is_near = (GAP <= CLOSE_DAYS) | SAME_SCORE
    met = met.filter(is_near).select("theirs", "is_sure", gap=GAP, agrees=~DISAGREE, who="foe", who_right="foe_right")
    met = met.join(guesses.with_columns(is_alike=True), on=key, how="left")
    met = met.with_columns(pl.col("is_alike").fill_null(False), chances=pl.n_unique("theirs").over("who"))
    # A name has a chance to vote for each of its matches. A vote is sure if the opponent's name is already settled.
    counts = {"votes": pl.n_unique("theirs"), "sure": pl.col("theirs").filter("is_sure").n_unique()}
    closeness = (1 / (1 + pl.col("gap").floor())).sum()
    votes = met.filter("agrees").group_by(key).agg(pl.first("is_alike", "chances"), closeness=closeness, **counts)
    if_alike = pl.col("votes") >= ALIKE_SHARE * pl.col("chances")
    if_unlike = pl.col("sure") >= (UNLIKE_SHARE * pl.col("chances")).clip(FEWEST_UNLIKE)
    enough = pl.when("is_alike").then(if_alike).otherwise(if_unlike)
    worth = pl.col("closeness") * (1 + pl.col("is_alike"))
    best = votes.filter(enough).filter(worth > 0.7 * worth.max().over("who")).filter(pl.len().over("who") == 1)
    return best.filter(pl.col("is_alike") | (pl.len().over("who_right") == 1)).select(key)
