"""Which matches of one list are those of another. Each is the same as one of ours, different from all, or unsure."""

from collections.abc import Mapping
from functools import cached_property

import polars as pl

from arpad.errors import option
from arpad.matches.joining.linking import NEAR_DAYS
from arpad.matches.joining.naming import AHEAD, CLOSE_DAYS, DISAGREE, FEWEST_UNLIKE, GAP, SAME_SCORE, near_meetings
from arpad.matches.joining.schedule import SECOND, meeting_sides
from arpad.matches.sports import Sport
from arpad.matches.table import SIDES

MOVED_DAYS = 7.6
"""How far apart two dates of one match may be if its sides are in the same order."""
SAME_DAY, TIE = 0.6, 0.2
"""In days: how far apart two dates count as one day, and how much nearer one pair must be to beat another."""
LATE, WIDEST_ZONE = 1 / 48 + SECOND, 14 / 24
"""In days: how far apart two times of one start may be, and how far any clock is from UTC."""
LONGEST_DELAY = 0.25
"""In days: how far the start of a match with one id may move. Some files use the same ids again every day."""
OUTSIDE, ANOTHER = "it is outside the dates of the results", "it could be another of their matches"

_KEY = ("earliest", "latest", "offset", "event", "meeting", "is_left_out")
_PAIRS = ("theirs", "ours", "is_swapped")
_EVENT_WORDS = [pl.col(name).str.extract_all(r"\w+") for name in ("event", "event_right")]
_IS_SAME_EVENT = (_EVENT_WORDS[0].list.set_difference(_EVENT_WORDS[1]).list.len() == 0).fill_null(True)
"""Their name for a race may leave out some words of ours, as `Ascot` does of `Ascot 15:05`."""
_IS_TIMED = pl.col("earliest") == pl.col("latest")
"""Their row gives a time of day. One that has only a date may start at any time within it."""
_ARE_TIMED = (_IS_TIMED & (pl.col("earliest_right") == pl.col("latest_right"))).fill_null(False)
_IS_LOCAL, _IS_LOCAL_RIGHT = (
    pl.col(f"offset{end}").is_null() & pl.col(f"day{end}").is_not_null() for end in ("", "_right")
)
_NEEDS_ZONE = (pl.col("offset") == 0) & _IS_LOCAL_RIGHT | (pl.col("offset_right") == 0) & _IS_LOCAL
"""One start is in UTC and the other on an unknown clock. Any other offset is taken to be that of the place of play."""


class Aligner:
    """Compares two lists of matches, each as `schedule` gives it.

    Without `aliases`, even empty ones, the two lists are taken to spell their names alike.
    Its methods return pairs: the rows `theirs` and `ours`, and whether the sides are the other way round, `is_swapped`.

    The work starts from the near meetings, which are the pairs of rows in which the same sides meet within about two
    weeks. In these, a column of ours ends in `_right`. A pair *fits* if the two starts could be the same instant.
    """

    def __init__(
        self,
        theirs: pl.DataFrame,
        ours: pl.DataFrame,
        aliases: Mapping[str, str] | None = None,
        sport: Sport | None = None,
    ) -> None:
        self._theirs, self._all_ours = theirs.with_row_index("theirs"), ours.with_row_index("ours")
        self._has_series = sport is None or sport.plays_series
        first, last = theirs.select(first=pl.min("day") - NEAR_DAYS, last=pl.max("last_day") + NEAR_DAYS).row(0)
        self._ours = self._all_ours
        if first is not None and not theirs["day"].has_nulls():
            self._ours = self._ours.filter(((pl.col("last_day") >= first) & (pl.col("day") <= last)).fill_null(True))
        known = pl.concat([ours["home"], ours["away"].filter(ours["away"] != "")])
        self._met, self.names = near_meetings(self._theirs, self._ours, known, aliases)
        """`names` has our name for each of theirs that is known."""

    @cached_property
    def same(self) -> pl.DataFrame:
        """The pairs that the starts leave no doubt about. A bet is settled on nothing less.

        A row of theirs is paired if just one of ours fits it, or if its `meeting` says which of several it is.
        """
        count, nth = pl.len().over("theirs"), pl.int_range(1, pl.len() + 1).over("theirs")
        # Nothing says where a row that was left out stands among the others of its day.
        is_in_order = (count == 1) | ~pl.col("is_left_out_right").any().over("theirs")
        is_in_order |= (pl.col("earliest_right") == pl.col("latest_right")).all().over("theirs")
        is_numbered = pl.col("meeting").is_not_null() & ~_ARE_TIMED
        chosen = pl.when(is_numbered).then((nth == pl.col("meeting")) & is_in_order).otherwise(count == 1)
        found = self._fitting.filter(chosen & (~pl.col("needs_zone") | (count == 1)))
        if self._has_series:
            # A start in UTC may be on either of two local days, and the other day may have a match that we lack.
            if found["needs_zone"].any():
                found = found.filter(~pl.col("needs_zone") | self._would_list_a_rival())
            # Two of their starts on one day are two matches, and ours does not say which it is.
            timed = pl.when(_IS_TIMED & ~_ARE_TIMED).then(pl.col("earliest") - pl.col("offset").fill_null(0))
            is_one_start = ((timed.max() - timed.min()).over("ours") <= LATE).fill_null(True)
            found = found.filter(is_one_start | pl.col("meeting").is_not_null())
        return found.select(_PAIRS).sort("theirs")

    def likely(self) -> pl.DataFrame:
        """Return the pairs of two sources that each list a match once, although their dates may be days apart.

        Where the sides meet several times in those days, a match that is still to come must be the `same`.
        """
        met = self._with_keys.filter(~DISAGREE).with_columns(is_close=GAP <= CLOSE_DAYS)
        # A source may date every match a day late, which matters where two sides meet on several days running.
        lone = met.filter(pl.len().over("theirs") == 1, "is_close").select(AHEAD.sort()).to_series()
        ahead = AHEAD - (lone[len(lone) // 2] if len(lone) >= FEWEST_UNLIKE else 0)
        is_near = pl.col("is_close") | SAME_SCORE | (GAP <= MOVED_DAYS) & ~pl.col("is_swapped")
        # A match with no result, dated just after one of ours with a result, may be their next meeting.
        has_result, has_result_right = pl.col("result").is_not_null(), pl.col("result_right").is_not_null()
        latest = pl.lit(self._all_ours.filter(has_result)["last_day"].max(), pl.Float64)
        may_be_next = ~has_result & has_result_right & (ahead > SAME_DAY)
        may_be_next &= (GAP > CLOSE_DAYS) | (GAP > SAME_DAY) & (pl.col("day") + 2 > latest)
        # Likewise, a result of theirs from before a fixture of ours may be that of the sides' previous meeting.
        may_be_last = has_result & ~has_result_right & (ahead < -SAME_DAY)
        is_in_series = ~has_result & (pl.col("is_close").sum().over("theirs") > 1)
        is_in_series &= ~has_result_right | pl.col("needs_zone") | _ARE_TIMED
        if met.select(is_in_series.any()).item():
            met = met.filter(~is_in_series | pl.struct(_PAIRS).is_in(self.same.to_struct().implode()))
        # The cost of a pair is in days. A pair is kept if it is clearly the cheapest for each of its two rows.
        cost = ahead.abs() + 0.3 * pl.col("is_swapped") + 0.5 * (_ARE_TIMED & ~pl.col("fits")) - NEAR_DAYS * SAME_SCORE
        met = met.filter(is_near, ~may_be_next, ~may_be_last).with_columns(cost=cost)
        for side in ("theirs", "ours"):
            met = met.filter(pl.col("cost") <= pl.min("cost").over(side) + TIE).filter(pl.len().over(side) == 1)
        return met.select(_PAIRS).sort("theirs")

    def not_different(self) -> pl.Series:
        """Return the rows of theirs that are, or may be, one of ours."""
        return self._fitting["theirs"].cast(pl.Int64)

    def candidates(self) -> pl.DataFrame:
        """Return every pair that may be one match: the starts allow it, and no result or score says otherwise."""
        scores_differ = (pl.col("for") + pl.col("for_right")).is_not_null() & ~SAME_SCORE
        return self._fitting.filter(~DISAGREE, ~scores_differ).select(_PAIRS)

    def possible(self) -> pl.DataFrame:
        """Return the `same` pairs and, for each other match of theirs, the nearest of ours that is still to come."""
        coming = self._with_keys.filter(
            _IS_SAME_EVENT, pl.col("result_right").is_null(), ~pl.col("is_left_out_right"), GAP <= CLOSE_DAYS
        ).sort(GAP, "ours")
        return pl.concat([self.same, coming.select(_PAIRS)]).unique("theirs", keep="first").sort("theirs")

    def meeting_numbers(self) -> pl.DataFrame:
        """Return the `meeting` that tells a row of theirs from the others of ours that fit it, where one is needed.

        The two lists must begin with the same rows, so that each row of theirs is the row of ours with its number.
        """
        numbered = self._fitting.with_columns(meeting=pl.int_range(1, pl.len() + 1).over("theirs"))
        is_needed = (pl.len().over("theirs") > 1) | pl.col("day").is_null()
        own = numbered.filter(is_needed, pl.col("theirs") == pl.col("ours"))
        return own.select(pl.col("theirs").cast(pl.Int64), "meeting")

    def unpaired(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Return each other row of `theirs`, `why` it has no pair, and whether it `may_be_to_come` in our list."""

        def among(met: pl.DataFrame) -> pl.Expr:
            return pl.col("theirs").is_in(met["theirs"].implode())

        close = self._with_keys.filter(GAP <= CLOSE_DAYS).sort("apart", "ours").unique("theirs", keep="first")
        fitting = self._fitting.filter((pl.col("meeting") <= pl.len().over("theirs")).fill_null(True))
        stranger = pl.coalesce(pl.when(~pl.col(side).is_in(["", *self.names])).then(side) for side in SIDES)
        start, end = self._ours.select(start=pl.min("day") - CLOSE_DAYS, end=pl.max("last_day") + SAME_DAY).row(0)
        is_inside = pl.col("day").is_between(pl.lit(start, pl.Float64), pl.lit(end, pl.Float64))
        is_outside = pl.lit(self._ours.is_empty()) | ~is_inside
        reasons = {
            "the winners differ": among(close.filter(DISAGREE)),
            f"its day depends on the time zone, so give {option('timezone')}": among(fitting.filter("needs_zone")),
            ANOTHER: among(fitting),
            OUTSIDE: is_outside,
        }
        moment = pl.from_epoch((pl.col("earliest_right") * 86_400).round().cast(pl.Int64))
        when = moment.dt.strftime("%Y-%m-%d %H:%M").str.strip_suffix(" 00:00")
        nearest = pl.concat_str(when, "event_right", separator=", ", ignore_nulls=True)
        why = pl.coalesce(
            *(pl.when(holds).then(pl.lit(reason)) for reason, holds in reasons.items()),
            pl.format(f"the name {{}} is not known for sure (see {option('aliases')})", stranger),
            pl.when(among(close)).then("their nearest match is that of " + nearest),
            pl.lit("they have no match near that date"),
        )
        close = close.select("theirs", "earliest_right", "event_right")
        others = self._theirs.filter(~among(pairs)).join(close, on="theirs", how="left", maintain_order="left")
        return others.select("theirs", why=why, may_be_to_come=(stranger.is_null() | is_outside) & ~among(fitting))

    @cached_property
    def _with_keys(self) -> pl.DataFrame:
        """The near meetings, with how far `apart` the two starts are at the least, and whether that `fits`."""
        met = self._met.hstack(self._theirs.select(_KEY)[self._met["theirs"]])
        met = met.hstack(self._all_ours.select(pl.col(_KEY).name.suffix("_right"))[self._met["ours"]])
        shift, needs_zone = (pl.col("offset") - pl.col("offset_right")).fill_null(0), _NEEDS_ZONE.fill_null(False)
        early = pl.col("earliest_right") + shift - pl.col("latest")
        late = pl.col("earliest") - shift - pl.col("latest_right")
        slack = pl.when(needs_zone).then(WIDEST_ZONE).when(_ARE_TIMED).then(LATE).otherwise(0)
        apart = pl.max_horizontal(early, late, 0)
        return met.with_columns(apart=apart, needs_zone=needs_zone, fits=apart <= slack)

    @cached_property
    def _fitting(self) -> pl.DataFrame:
        """The matches of ours that each of theirs could be, in the order in which they are played."""
        # Sides that never meet two days running have the same match in mind if their dates are a day apart.
        met = self._with_keys.filter(_IS_SAME_EVENT, pl.col("fits") | (pl.col("apart") < 1) & (not self._has_series))
        is_exact = _ARE_TIMED & ~pl.col("needs_zone") & (pl.col("apart") < SECOND)
        # Each of theirs keeps only its best pairs. A pair gains by fitting, by one exact start, and by one event.
        grade = pl.col("fits").cast(pl.Int8) + is_exact + (pl.col("event") == pl.col("event_right")).fill_null(False)
        is_to_come = pl.col("result_right").is_null() & ~pl.col("is_left_out_right")
        return met.filter(grade == grade.max().over("theirs")).sort(is_to_come, "earliest_right", "ours")

    def _would_list_a_rival(self) -> pl.Expr:
        """Return whether a second match that a start in UTC could stand for would be in our list.

        It would if our list goes on past that start. It is also unlikely, if no two of our sides meet on days running.
        """
        ours = self._all_ours.select(*SIDES, "earliest").drop_nulls().sort("earliest")
        has_series = ours.select((pl.col("earliest").diff().over(meeting_sides(ours)) < 1.5).any()).item()
        return (pl.col("latest") + WIDEST_ZONE < ours["earliest"].max()) & (not has_series)
