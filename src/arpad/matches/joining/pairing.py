"""Which matches of one source are those of another, although names, sides and dates differ.

A name is settled by its schedule: against names that are settled, or that look alike, it must play when the other does.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from arpad.matches.joining.linking import NEAR_DAYS
from arpad.matches.names.look_alikes import look_alikes
from arpad.matches.table import SIDES, seats
from arpad.tables import TEAMMATES

CLOSE_DAYS, MOVED_DAYS = 3.6, 7.6
"""How far apart two dates of one match may be: in any case; and with its sides in the same order."""
SAME_DAY, TIE = 0.6, 0.2
ALIKE_SHARE, UNLIKE_SHARE, FEWEST_UNLIKE = 0.5, 0.8, 3
"""How much of its schedule a name must share with one that it looks like, and with one that it does not."""
ROUNDS, ACTIVE_DAYS = 4, 400
OUTSIDE = "it is outside the dates of the results"


@dataclass(frozen=True)
class Pairing:
    pairs: pl.DataFrame
    """`theirs` and `ours` are rows of the two schedules, and `is_swapped` says if the sides are the other way round."""
    unsure: pl.DataFrame
    """Each other row of `theirs`, `why` it was not paired, and whether its sides `are_known`."""
    names: dict[str, str]
    """Theirs, with ours."""


def schedule(rows: pl.DataFrame, names: pl.Series | None = None) -> pl.DataFrame:
    """What pairing goes by. Without `names`, the sides are text already. A `date` with a time is in UTC."""

    def side(name: str) -> pl.Expr:
        members = [pl.col(seat) if names is None else pl.lit(names).gather(pl.col(seat)) for seat in seats(rows, name)]
        if len(members) == 1:
            return members[0]
        return pl.concat_list(members).list.drop_nulls().list.sort().list.join(TEAMMATES)

    date = pl.coalesce("^date$", pl.lit(None, pl.Date))
    day = date.cast(pl.Date).cast(pl.Int32).cast(pl.Float64)
    if isinstance(rows.schema.get("date"), pl.Datetime):  # A day's matches are mostly near 18:00.
        day = pl.when(date.dt.time() == pl.time(0)).then(day).otherwise(date.dt.epoch("s") / 86400 - 0.75)
    rows = rows.with_columns(day=day)
    return rows.select(
        *(side(name).alias(name) for name in SIDES),
        "day",
        last_day=pl.max_horizontal(pl.col("^last_day$").cast(pl.Int32).cast(pl.Float64), "day"),
        **{name: pl.coalesce(f"^{name}$", pl.lit(None, pl.Float64)) for name in ("result", "home_score", "away_score")},
    )


def paired(theirs: pl.DataFrame, ours: pl.DataFrame, aliases: Mapping[str, str], once_each: bool = True) -> Pairing:
    """Both are as `schedule` gives them. With `once_each`, no two of their rows are the same match."""
    latest = ours.filter(pl.col("result").is_not_null())["last_day"].max()
    theirs, ours = theirs.with_row_index("theirs"), ours.with_row_index("ours").filter(_HAS_TWO_SIDES)
    first, last = theirs.select(first=pl.min("day") - NEAR_DAYS, last=pl.max("last_day") + NEAR_DAYS).row(0)
    if first is not None and not theirs["day"].has_nulls():
        ours = ours.filter(((pl.col("last_day") >= first) & (pl.col("day") <= last)).fill_null(True))
    their_sides, our_sides = _from_each_side(theirs, "theirs"), _from_each_side(ours, "ours")
    alike = look_alikes(their_sides["who"].unique().to_list(), our_sides["who"].unique().to_list(), aliases)
    names = alike.filter("is_same").drop("is_same")
    for _ in range(ROUNDS):
        more = _settled_by_schedule(their_sides, our_sides, names, alike)
        if more.is_empty():
            break
        names = pl.concat([names, more])
    met = _meetings(their_sides.filter("is_first"), our_sides, names).join(
        names, left_on=["foe", "foe_right"], right_on=["who", "who_right"], how="semi"
    )
    pairs = _nearest(_credible(met, latest), once_each)
    is_known = pl.all_horizontal(pl.col(SIDES).is_in(names["who"].implode()))
    start, end = ours.select(start=pl.min("day") - CLOSE_DAYS, end=pl.max("last_day") + SAME_DAY).row(0)
    unsure = theirs.join(pairs, on="theirs", how="anti").select(
        "theirs",
        are_known=is_known,
        why=pl.when(pl.col("theirs").is_in(met.filter(_DISAGREE, _GAP <= CLOSE_DAYS)["theirs"].implode()))
        .then(pl.lit("the winners differ"))
        .when(pl.lit(ours.is_empty()) | ~pl.col("day").is_between(pl.lit(start, pl.Float64), pl.lit(end, pl.Float64)))
        .then(pl.lit(OUTSIDE))
        .when(~is_known)
        .then(pl.lit("a name is not known for sure"))
        .when(pl.col("theirs").is_in(met.filter(_GAP <= CLOSE_DAYS)["theirs"].implode()))
        .then(pl.lit("it could be another of their matches"))
        .otherwise(pl.lit("they have no match near that date")),
    )
    return Pairing(pairs, unsure, dict(names.sort("who").rows()))


_HAS_TWO_SIDES = pl.col("away") != ""
"""An entrant in a race has no opponent, and is paired with nothing."""
_AHEAD = pl.max_horizontal(pl.col("day") - pl.col("last_day_right"), 0) - pl.max_horizontal(
    pl.col("day_right") - pl.col("last_day"), 0
)
"""By how many days their date is later than ours. It is 0 where either has none."""
_GAP = _AHEAD.abs()
_DISAGREE = (pl.col("result") != pl.col("result_right")).fill_null(False)
_SAME_SCORE = ((pl.col("for") == pl.col("for_right")) & (pl.col("against") == pl.col("against_right"))).fill_null(False)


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


def _from_each_side(rows: pl.DataFrame, number: str) -> pl.DataFrame:
    return pl.concat(
        rows.select(
            number,
            "day",
            "last_day",
            pl.col(f"{own}_score").alias("for"),
            against=f"{other}_score",
            who=own,
            foe=other,
            is_first=own == "home",
            result=pl.col("result") if own == "home" else 1 - pl.col("result"),
        )
        for own, other in (SIDES, SIDES[::-1])
    )


def _meetings(theirs: pl.DataFrame, ours: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Each two rows, near in time, in which a name of theirs and its counterpart play."""
    period = (pl.col("day") // (3 * NEAR_DAYS)).cast(pl.Int32)
    theirs, ours = theirs.join(names, on="who"), ours.rename({"who": "who_right"})
    if theirs["day"].has_nulls() or ours["day"].has_nulls():
        return theirs.join(ours, on="who_right").filter(_GAP <= NEAR_DAYS)
    around = pl.concat(theirs.with_columns(period=period + shift) for shift in (-1, 0, 1))
    return around.join(ours.with_columns(period=period), on=["who_right", "period"]).filter(_GAP <= NEAR_DAYS)


def _settled_by_schedule(
    theirs: pl.DataFrame, ours: pl.DataFrame, names: pl.DataFrame, alike: pl.DataFrame
) -> pl.DataFrame:
    """Each match of a name that is settled, or that has a look-alike, is a vote on who its opponent is."""
    key, is_open = ["who", "who_right"], ~pl.col("who").is_in(names["who"].implode())
    guesses = alike.filter(is_open).select(key)
    leads = pl.concat([names.with_columns(is_sure=True), guesses.with_columns(is_sure=False)])
    met = _meetings(theirs.filter(~pl.col("foe").is_in(names["who"].implode())), ours, leads)
    is_near = (_GAP <= CLOSE_DAYS) | _SAME_SCORE
    met = met.filter(is_near).select(
        "theirs", "is_sure", who="foe", who_right="foe_right", agrees=~_DISAGREE, closeness=1 / (1 + _GAP.floor())
    )
    votes = (
        met.join(guesses.with_columns(is_alike=True), on=key, how="left")
        .with_columns(pl.col("is_alike").fill_null(False), chances=pl.n_unique("theirs").over("who"))
        .filter("agrees")
        .group_by(key)
        .agg(
            pl.first("is_alike", "chances"),
            pl.sum("closeness"),
            votes=pl.n_unique("theirs"),
            sure=pl.col("theirs").filter("is_sure").n_unique(),
        )
    )
    enough = (
        pl.when("is_alike")
        .then(pl.col("votes") >= ALIKE_SHARE * pl.col("chances"))
        .otherwise(pl.col("sure") >= (UNLIKE_SHARE * pl.col("chances")).clip(FEWEST_UNLIKE))
    )
    worth = pl.col("closeness") * (1 + pl.col("is_alike"))
    best = votes.filter(enough).filter(worth > 0.7 * worth.max().over("who")).filter(pl.len().over("who") == 1)
    return best.filter(pl.col("is_alike") | (pl.len().over("who_right") == 1)).select(key)


def _credible(met: pl.DataFrame, latest: object) -> pl.DataFrame:
    """With the `cost` of each pairing that could be right."""
    met = met.filter(~_DISAGREE).with_columns(ahead=_AHEAD, is_swapped=~pl.col("is_first_right"))
    # A source may date every match a day late, which matters where two sides meet on several days running.
    lone = met.filter(pl.len().over("theirs") == 1, _GAP <= CLOSE_DAYS)["ahead"].sort()
    ahead = pl.col("ahead") - (lone[len(lone) // 2] if len(lone) >= FEWEST_UNLIKE else 0)
    is_near = (_GAP <= CLOSE_DAYS) | _SAME_SCORE | (_GAP <= MOVED_DAYS) & ~pl.col("is_swapped")
    # A match with no result, dated just after one of ours with a result, may be their next meeting.
    may_be_next = pl.col("result").is_null() & pl.col("result_right").is_not_null() & (ahead > SAME_DAY)
    may_be_next &= (_GAP > CLOSE_DAYS) | (_GAP > SAME_DAY) & (pl.col("day") + 2 > pl.lit(latest, pl.Float64))
    may_be_last = pl.col("result").is_not_null() & pl.col("result_right").is_null() & (ahead < -SAME_DAY)
    cost = ahead.abs() + 0.3 * pl.col("is_swapped") - NEAR_DAYS * _SAME_SCORE
    return met.filter(is_near, ~may_be_next, ~may_be_last).with_columns(cost=cost)


def _nearest(met: pl.DataFrame, once_each: bool) -> pl.DataFrame:
    for side in ("theirs", "ours") if once_each else ("theirs",):
        met = met.filter(pl.col("cost") <= pl.min("cost").over(side) + TIE).filter(pl.len().over(side) == 1)
    return met.select("theirs", "ours", "is_swapped").sort("theirs")
