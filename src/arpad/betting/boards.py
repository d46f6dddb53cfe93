"""Quotes gathered into boards. A board is one book's prices on one line of one market, or on one exact score.

Prices and chances stand in three columns: the market's first outcome, the draw, and its second outcome.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from arpad.engine.state import Array
from arpad.matches.listing import ASSUMED, is_from
from arpad.matches.markets import MARKETS
from arpad.matches.odds.books import BEST, EXCHANGE, NO_BOOKMAKERS, SHARPEST_FIRST
from arpad.matches.quotes import SOUND_BOOK, fair_chances

ODDS, CHANCES = ["odds_0", "odds_1", "odds_2"], ["own_0", "own_1", "own_2"]
BET = ["row", "market", "line", "score", "is_two_way"]
"""Boards that agree in these are on the same thing."""
_NAMES = {
    name: [market.outcomes[0], "draw", market.outcomes[-1]] for name, market in MARKETS.items() if market.outcomes
}
_PICKS = {outcome: pick for names in _NAMES.values() for pick, outcome in enumerate(names)}
PICK = pl.col("outcome").replace_strict(_PICKS, default=0, return_dtype=pl.Int64)
SCORE = pl.when(pl.col("market") == "score").then("outcome")

STALE_HOURS, SNAPSHOT_MINUTES = 6, 10
LIQUID = 1.06
"""An exchange whose prices add up to more has too little money in it to be sharp."""
STRAY_GAP, FEWEST_TO_OUTVOTE = 0.1, 3
USUAL_MARGIN = 1.08


def outcomes(markets: pl.Series, picks: Array, scores: pl.Series) -> pl.Series:
    """Return the outcome that stands in each of these columns of a market's board, or else the exact score."""
    first = markets.replace_strict(list(_NAMES), range(len(_NAMES)), default=0, return_dtype=pl.Int64) * 3
    return scores.fill_null(pl.Series(np.ravel(list(_NAMES.values()))).gather(first + picks)).alias("outcome")


def boards_of(quotes: pl.DataFrame, books: Sequence[str], method: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The boards that a bettor sees, with `is_offer` for those that are open to them; and the closing ones."""
    everyone = ~pl.col("book").is_in(NO_BOOKMAKERS) & ~pl.col("is_closing")
    usual = pl.col("is_usual") & ~pl.col("is_closing")
    is_offer = everyone if "all" in books else is_from(quotes, books) if books else usual
    boards = _with_chances(_gathered(quotes.with_columns(is_offer=is_offer)), method)
    closing, before = (boards.filter(is_closing=each) for each in (True, False))
    if "close" in books:
        return sharpest(closing, ["row", "market"]).with_columns(is_offer=True), closing
    if "sharp" in books:
        ranked = before.filter(pl.col("rank").is_not_null() | (pl.col("market") != "result"))
        return sharpest(ranked, ["row", "market"]).with_columns(is_offer=True), closing
    return closing if closing["is_offer"].any() else before, closing


def sharpest(boards: pl.DataFrame, key: Sequence[str]) -> pl.DataFrame:
    """Of each group, the whole board of the sharpest book, at its most even line."""
    unevenness = (pl.col("own_0") - 0.5).abs()
    ranked = boards.filter("is_reference").sort(
        "rank", unevenness * (pl.col("market") != "result"), nulls_last=True, maintain_order=True
    )
    return ranked.unique(key, keep="first", maintain_order=True).sort("row", maintain_order=True)


def _gathered(quotes: pl.DataFrame) -> pl.DataFrame:
    key, time = ["row", "is_closing", "market", "line", "score", "book", "is_three_way"], pl.col("time")
    quotes = quotes.with_columns(score=SCORE, pick=PICK)
    if quotes["time"].count():  # A book's later prices take the place of its earlier ones.
        latest = time.max().over("row", "is_closing", "market", "book", "is_three_way") - pl.duration(
            minutes=SNAPSHOT_MINUTES
        )
        quotes = quotes.filter((time >= latest).fill_null(True)).sort("time", maintain_order=True)
    first = quotes.with_row_index("first").select(pl.first("first").over(key)).to_series().to_numpy()
    is_first = first == np.arange(len(first))
    firsts, board = np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first]
    odds, is_offer = np.full((len(firsts), 3), np.nan), np.zeros(len(firsts), bool)
    odds[board, quotes["pick"].to_numpy()] = quotes["odds"].to_numpy()
    is_offer[board[quotes["is_offer"].to_numpy()]] = True
    order = np.lexsort([firsts, quotes["row"].to_numpy()[firsts]])
    boards = quotes.select(*key, "code", "time")[firsts[order]].with_columns(
        *(pl.Series(name, each, nan_to_null=True) for name, each in zip(ODDS, odds[order].T, strict=True)),
        is_offer=is_offer[order],
        is_assumed=pl.col("code") == ASSUMED,
    )
    is_stale = time < time.max().over("row", "is_closing") - pl.duration(hours=STALE_HOURS)
    return boards.with_columns(is_stale=is_stale.fill_null(False))


def _with_chances(boards: pl.DataFrame, method: str) -> pl.DataFrame:
    """Adds each book's own view, where its prices make a whole market."""
    odds = boards.select(ODDS).to_numpy()
    book, has, chances = np.nansum(1 / odds, axis=1), ~np.isnan(odds), fair_chances(odds, method)
    is_result, is_score = ((boards["market"] == each).to_numpy() for each in ("result", "score"))
    chances[is_score] = _score_chances(boards.filter(is_score))[:, None] * [1, 0, -1] + [0, 0, 1]
    is_whole = ~np.isnan(chances[:, 0])
    boards = boards.with_columns(
        pl.Series(name, each, nan_to_null=True) for name, each in zip(CHANCES, chances.T, strict=True)
    )
    has_draw = pl.col("odds_1").is_not_null()
    boards = boards.with_columns(
        is_two_way=(pl.lit(is_result) & ~has_draw & ~pl.col("is_three_way"))
        & (pl.lit(is_whole) | ~has_draw.any().over("row", "is_closing")),
        is_unsound=(book > SOUND_BOOK[1]) & ~is_score | has.all(axis=1) & (book < SOUND_BOOK[0]),
        rank=pl.when((pl.col("book") != EXCHANGE) | pl.lit(book <= LIQUID)).then(
            pl.col("book").replace_strict(SHARPEST_FIRST, range(len(SHARPEST_FIRST)), default=None)
        ),
    )
    is_short = pl.lit(has[:, 0] & has[:, 2] & (book < SOUND_BOOK[0])) & (pl.col("is_two_way") | pl.lit(~is_result))
    view, same = pl.when(~pl.col("is_stale")).then("own_0"), ["is_closing", *BET]
    is_outvoted = ((view - view.median().over(same)).abs() > STRAY_GAP) & (view.count().over(same) >= FEWEST_TO_OUTVOTE)
    boards = boards.with_columns(is_unsound=pl.col("is_unsound") | is_short | is_outvoted.fill_null(False))
    return boards.with_columns(
        is_reference=pl.lit(is_whole) & ~pl.col("is_unsound") & ~pl.col("is_stale") & (pl.col("book") != BEST)
    )


def _score_chances(boards: pl.DataFrame) -> Array:
    """By the power method, where a book lists so many scores that they add up to more than 1."""
    lists = boards.select(pl.struct("row", "is_closing", "book").rank("dense")).to_series().to_numpy().astype(np.int64)
    logs = -np.log(boards["odds_0"].to_numpy())
    is_whole, power = (np.bincount(lists, np.exp(logs)) > 1)[lists], np.ones(len(logs))
    for _ in range(12):
        chances = np.exp(power * logs)
        power -= is_whole * (np.bincount(lists, chances) - 1)[lists] / np.bincount(lists, chances * logs)[lists]
    return np.where(is_whole, np.exp(power * logs), np.nan)


def own_view(boards: pl.DataFrame) -> Array:
    """The chance of the first outcome. Where a board is not whole, the book is taken to keep a usual margin."""
    guess = pl.coalesce("own_0", 1 / (USUAL_MARGIN * pl.col("odds_0")), 1 - 1 / (USUAL_MARGIN * pl.col("odds_2")))
    return boards.select(guess).to_series().to_numpy()


def closing_value(bets: pl.DataFrame, closing: pl.DataFrame) -> pl.DataFrame:
    """`clv` and `clv_fair` against the sharpest close at a bet's own line, and `clv_points` against its main line."""
    bets = bets.with_columns(pl.col("row").cast(pl.Int64), score=SCORE, pick=PICK)
    closing = closing.filter(pl.col("row").is_in(bets["row"].drop_nulls().implode()))
    same = sharpest(closing.filter(~pl.col("is_assumed")), BET).select(*BET, *ODDS, *CHANCES)
    main = sharpest(closing, ["row", "market"]).select("row", "market", closing_line="line")
    found = bets.join(same, on=BET, how="left", nulls_equal=True, maintain_order="left")
    found = found.join(main, on=["row", "market"], how="left", maintain_order="left")
    odds, chance = (pl.concat_list(each).list.get(pl.col("pick")) for each in (ODDS, CHANCES))
    side = (1 - pl.col("pick")) * pl.when(market="total").then(-1).otherwise(1)
    return found.select(
        clv=pl.col("odds") / odds - 1,
        clv_fair=pl.col("odds") * chance - 1,
        clv_points=(pl.col("line") - pl.col("closing_line")) * side + 0,
    )
