"""What can be bet on in some matches: each board with its fair chances, the model's, and any reason to pass it over."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from arpad.betting import fair
from arpad.betting.boards import CHANCES, ODDS, sharpest
from arpad.betting.draws import Draws
from arpad.betting.policy import Policy
from arpad.betting.related import among
from arpad.betting.settlement import are_on_normal_time
from arpad.engine.state import Array
from arpad.errors import option, some_of
from arpad.matches.listing import UNNAMED
from arpad.matches.quotes import column
from arpad.matches.races import are_first, numbers
from arpad.models.scorelines.distribution import Scorelines

TOO_GOOD = 1.3
"""An offer that pays this many times what the sharp price makes fair is taken for a mistake."""
HIDDEN = "the results do not give the score after normal time"
DECIDED = np.array([1.0, 0.0, 1.0])
_ABOUT = ("row", "book", "market", "line", "score", "is_two_way", "terms", "sharp_book", "is_sharp", "is_offer")


@dataclass(frozen=True)
class Markets:
    """A row for each board, in the order of the matches."""

    about: pl.DataFrame
    odds: Array
    """NaN where nothing is offered."""
    commission: Array
    sharp: Array
    model: Array
    """Both are chances given that the bet is not pushed."""
    push: Array
    objections: dict[str, Array]
    """Reasons to leave a board alone, each with the boards it holds for. The first that holds is the one given."""

    @property
    def row(self) -> Array:
        return self.about["row"].to_numpy()

    @property
    def is_sound(self) -> Array:
        return ~np.any(list(self.objections.values()), axis=0)

    def objecting(self, by_match: dict[str, Array]) -> "Markets":
        return replace(self, objections=self.objections | {why: holds[self.row] for why, holds in by_match.items()})

    def of_races(self, rows: pl.DataFrame) -> "Markets":
        """An entrant can be backed only to win. Each board gets the `first_row` of its race or match."""
        is_entry, first = rows["away"].is_null().to_numpy()[self.row], np.flatnonzero(are_first(rows))[numbers(rows)]
        odds = np.where(is_entry[:, None] & [False, True, True], np.nan, self.odds)
        return replace(self, about=self.about.with_columns(first_row=first[self.row]), odds=odds)

    def __getitem__(self, at: Array) -> "Markets":
        objections = {why: holds[at] for why, holds in self.objections.items()}
        odds, commission, sharp, model, push = (
            x[at] for x in (self.odds, self.commission, self.sharp, self.model, self.push)
        )
        return Markets(self.about[at], odds, commission, sharp, model, push, objections)


class Offers(NamedTuple):
    """All that can be worked out without a model."""

    wanted: pl.DataFrame
    """The offers and, where a match has none in a market, the sharpest board, by which the model can be judged."""
    boards: pl.DataFrame
    draws: Draws

    @classmethod
    def among(cls, boards: pl.DataFrame, draws: Draws, last_played: pl.Series, policy: Policy) -> "Offers":
        boards, key = _with_terms(boards, draws, last_played, policy), ["row", "market"]
        offers = boards.filter("is_offer")
        others = sharpest(boards.join(offers, on=key, how="anti", maintain_order="left"), key)
        wanted = pl.concat([offers, others]).sort("row", maintain_order=True)
        return cls(fair.with_references(wanted.filter(pl.col("market").is_in(policy.markets)), boards), boards, draws)


def markets(offers: Offers, scorelines: Scorelines, policy: Policy) -> Markets:
    (wanted, boards, draws), forecasts = offers, scorelines.forecasts
    row, is_result, two_way = (
        each.to_numpy() for each in (wanted["row"], wanted["market"] == "result", wanted["is_two_way"])
    )

    model, at_reference = _by_scorelines(wanted, scorelines)
    model[is_result] = forecasts.select("p_home", "p_draw", "p_away").to_numpy()[row[is_result]]
    is_three_way = is_result & ~two_way
    push = np.where(is_three_way, 0.0, model[:, 1])
    sharp = fair.carried(wanted, _given_no_push(model), _given_no_push(at_reference))
    carried, chances = fair.from_other_markets(wanted, boards, scorelines)
    sharp[carried] = chances
    wanted = wanted.with_columns(wanted["sharp_book"].scatter(carried, "other markets"))
    # A three-way price is on normal time. The model's winner is the one after any overtime.
    model = np.where((is_three_way & draws.are_played_off[row])[:, None], _level(model, sharp), model)
    model = np.where(is_three_way[:, None], model, _given_no_push(model))

    odds = wanted.select(ODDS).to_numpy()
    is_in_sets = (wanted["market"] == "score").to_numpy() & bool(draws.sport and draws.sport.games_in_set)
    objections = {
        "a two-way price in a sport with draws": two_way & draws.are_usual[row] & (not policy.draw_no_bet),
        HIDDEN: are_on_normal_time(wanted) & draws.are_hidden[row],
        "the price is stale": wanted["is_stale"].to_numpy(),
        "stray odds": wanted["is_unsound"].to_numpy() | (odds * sharp > TOO_GOOD).any(axis=1),
        "the model has no forecast": np.isnan(column(forecasts, "p_home"))[row] | is_in_sets,
        "no scores to forecast a margin from": np.isnan(model[:, 0]),
        "the prices do not make a whole market": np.isnan(sharp[:, 0]),
    }
    about = wanted.select(*_ABOUT, has_fair_price=~np.isnan(sharp[:, 0]))
    found = Markets(about, odds, policy.commissions(wanted), sharp, model, push, objections)
    thin = column(forecasts, "experience") < policy.min_matches
    has_moved = thin & (column(forecasts, "played") >= policy.min_matches)
    since = f"a side has changed division or missed a season, and has played fewer than {policy.min_matches} since"
    return found.objecting({since: has_moved, f"a side has fewer than {policy.min_matches} matches": thin})


def lacking(boards: pl.DataFrame, closing: pl.DataFrame, policy: Policy) -> str:
    """What to do where nothing is on offer."""
    if offered := boards.filter("is_offer")["market"].unique(maintain_order=True).to_list():
        return f"There are none on the {' or '.join(policy.markets)}, only on the {' and '.join(offered)}."
    if books := [book for book in boards["book"].unique(maintain_order=True) if book not in (UNNAMED, "sharp")]:
        return f"Choose among {some_of(books, 20)} with {option('book')}."
    if boards.height:
        return f"The prices name no bookmaker, so leave out {option('book')}."
    if closing.height:
        return f"To bet at the close, use {option('book', 'close')}."
    columns = "odds_home, odds_draw and odds_away, or spread; for a race, odds"
    return f"Give {columns}; or join another source's with {option('prices')}."


def _with_terms(boards: pl.DataFrame, draws: Draws, last_played: pl.Series, policy: Policy) -> pl.DataFrame:
    """A price is also stale if either side has played since. Draw-no-bet can go by a three-way price."""
    is_old = (pl.col("time").dt.date() < pl.lit(last_played).gather(pl.col("row"))).fill_null(False)
    boards = boards.with_columns(is_stale=pl.col("is_stale") | is_old, is_reference=pl.col("is_reference") & ~is_old)
    if policy.draw_no_bet:
        decided = pl.col("own_0") + pl.col("own_2")
        twins = boards.filter("is_reference", market="result", is_two_way=False).with_columns(
            pl.col(CHANCES[::2]) / decided, own_1=0.0, is_two_way=True, is_offer=False, odds_1=pl.lit(None, pl.Float64)
        )
        boards = pl.concat([boards, twins]).sort("row", maintain_order=True)
    return boards.with_columns(draws.terms(policy.draw_no_bet))


def _by_scorelines(boards: pl.DataFrame, scorelines: Scorelines) -> tuple[Array, Array]:
    """The model's chances of the first outcome, a push and the second: at each board's line, and its reference's."""
    key = ["row", "market", "line", "score"]
    both = pl.concat([boards.select(key), boards.with_columns(line="reference_line").select(key)])
    asked = both.filter(pl.col("market") != "result").unique(maintain_order=True).with_row_index("place")
    rows, match = np.unique(asked["row"].to_numpy(), return_inverse=True)
    scorelines, found = among(scorelines, rows), np.full((len(asked) + 1, 3), np.nan)
    turns = asked.with_columns(match=match, turn=pl.int_range(pl.len()).over("row", "market"))
    for (market, _), some in turns.group_by("market", "turn"):
        place, at, values = some["place"].to_numpy(), some["match"].to_numpy(), np.full((len(rows), 2), np.nan)
        if market == "score":
            values[at] = some["score"].str.split_exact("-", 1).struct.unnest().cast(pl.Float64).to_numpy()
            found[place] = scorelines.chance_of(*values.T)[at, None] * [1, 0, -1] + [0, 0, 1]
        else:
            values[at, 0] = some["line"].fill_null(0).to_numpy()
            found[place] = scorelines.chances(str(market), values[:, 0])[at]
    places = both.join(asked, on=key, how="left", nulls_equal=True, maintain_order="left")["place"].fill_null(
        len(asked)
    )
    here, there = np.split(found[places.to_numpy()], 2)
    return here, there


def _level(model: Array, market: Array) -> Array:
    """With the market's chance of being level after normal time. Each side wins half of the overtimes."""
    overtime = np.clip(np.nan_to_num(market[:, 1] - model[:, 1]), 0, model[:, ::2].min(axis=1) * 1.5)
    return model + overtime[:, None] * [-0.5, 1, -0.5]


def _given_no_push(chances: Array) -> Array:
    decided = np.maximum(chances, 1e-12) * DECIDED
    return decided / decided.sum(axis=1, keepdims=True)
