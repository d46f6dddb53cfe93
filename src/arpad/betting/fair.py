"""The fair chances behind each offer: the sharp book's, or else the other books', or else the book's own."""

import numpy as np
import polars as pl

from arpad.betting.boards import BET, CHANCES, outcomes, own_view, sharpest
from arpad.betting.related import states_of
from arpad.engine.state import Array
from arpad.matches.listing import ASSUMED, UNNAMED
from arpad.matches.markets import WITH_LINE
from arpad.matches.odds.books import SHARPEST_FIRST
from arpad.models.scorelines.distribution import Scorelines

FAIR = ["fair_0", "fair_1", "fair_2"]
CONSENSUS = "consensus"
LEAST_TRUST = 0.5
"""A price that is carried far, or from another market, counts for this much against the book's own."""


def with_references(wanted: pl.DataFrame, boards: pl.DataFrame) -> pl.DataFrame:
    """Adds the `FAIR` chances at the nearest `reference_line` that has any, and the `sharp_book` that they are from."""
    group = [name for name in BET if name != "line"]
    references = boards.filter("is_reference").with_columns(pl.col("rank").fill_null(99))
    references = references.filter(pl.col("rank") == pl.min("rank").over(group))
    # Each line's total, so that leaving one book out is a subtraction.
    lines = references.group_by(BET, maintain_order=True).agg(
        pl.sum(*CHANCES).name.prefix("all_"), pl.first("rank"), books=pl.len(), sharp_book=pl.first("book")
    )
    lines = lines.rename({"line": "reference_line", "rank": "reference_rank"})
    own = references.filter(rank=99).select(*group, "book", pl.col(CHANCES).name.prefix("less_"), reference_line="line")
    wanted = wanted.with_row_index("board")
    pairs = wanted.select("board", "book", *BET).join(lines, on=group, nulls_equal=True)
    pairs = pairs.join(own, on=[*group, "book", "reference_line"], how="left", nulls_equal=True)
    others = pl.col("books") - pl.col("less_own_0").is_not_null()
    # A sharp book's nearest line serves. Among the others, many at the next line outweigh one at this.
    steps = (pl.col("line") - pl.col("reference_line")).abs().fill_null(0).rank("dense").over("board")
    nearest = (
        pairs.filter(others > 0)
        .sort(steps / others, "reference_line")
        .unique("board", keep="first")
        .select(
            "board",
            "reference_line",
            sharp_book=pl.when(reference_rank=99).then(pl.lit(CONSENSUS)).otherwise("sharp_book"),
            **{
                fair: (pl.col(f"all_{each}") - pl.col(f"less_{each}").fill_null(0)) / others
                for fair, each in zip(FAIR, CHANCES, strict=True)
            },
        )
    )
    is_alone = pl.col("sharp_book").is_null()
    return wanted.join(nearest, on="board", how="left", maintain_order="left").with_columns(
        *(pl.coalesce(fair, each).alias(fair) for fair, each in zip(FAIR, CHANCES, strict=True)),
        reference_line=pl.when(is_alone).then("line").otherwise("reference_line"),
        sharp_book=pl.coalesce("sharp_book", pl.when("is_assumed").then(pl.lit(ASSUMED)), pl.lit(UNNAMED)),
        is_alone=is_alone,
        is_sharp=pl.col("is_closing") | pl.col("sharp_book").is_in(SHARPEST_FIRST[:-1]).fill_null(False),
    )


def carried(boards: pl.DataFrame, model: Array, model_at_reference: Array) -> Array:
    """The fair chances at each board's own line: they move from the reference's as the model's do, in log odds."""
    fair = boards.select(FAIR).to_numpy(writable=True)
    at = np.flatnonzero((boards["line"] != boards["reference_line"]).fill_null(False).to_numpy())
    odds = (
        fair[at, 0] / fair[at, 2] * model[at, 0] / model[at, 2] * model_at_reference[at, 2] / model_at_reference[at, 0]
    )
    moved = odds / (1 + odds)
    trust = np.maximum(1 - 2 * np.abs(moved - fair[at, 0]), LEAST_TRUST)
    fair[at] = _two_way(trust * moved + (1 - trust) * own_view(boards[at]))
    return fair


def from_other_markets(boards: pl.DataFrame, everyone: pl.DataFrame, scorelines: Scorelines) -> tuple[Array, Array]:
    """Which boards have no price to go by in their own market, and their chances by the match's other markets."""
    main = pl.col("market").is_in(["result", *WITH_LINE])
    anchors = sharpest(everyone.filter(main), ["row", "market"])

    def has(*conditions: pl.Expr) -> pl.Expr:
        return pl.col("row").is_in(anchors.filter(*conditions)["row"].implode())

    market, is_scored = pl.col("market"), scorelines.forecasts["expected_margin"].fill_nan(None).is_not_null()
    by_result = pl.when(market == "handicap").then(has(market == "result", pl.col("rank").is_not_null()))
    is_carried = by_result.otherwise(~main & has(market == "total") & has(market != "total"))
    lone = boards.filter("is_alone", is_carried, pl.lit(is_scored).gather(pl.col("row")))
    if lone.is_empty():
        return np.zeros(0, np.int64), np.zeros((0, 3))
    anchors = anchors.filter(pl.col("row").is_in(lone["row"].implode()))
    anchors = anchors.filter((market != "handicap") | ~has(market == "result"))
    second = anchors.filter(market == "result", ~pl.col("is_two_way"))
    bets = pl.concat(
        [
            each.with_columns(outcomes(each["market"], np.full(len(each), pick), each["score"]), target=target)
            for each, pick, target in ((anchors, 0, pl.col("own_0")), (second, 2, pl.col("own_2")), (lone, 0, np.nan))
        ],
        how="diagonal",
    ).sort("row", maintain_order=True)
    states = states_of(bets, scorelines)
    match = np.unique(states.row, return_inverse=True)[1]
    won, lost = (np.zeros((match[-1] + 1, states.shares.shape[1])) for _ in range(2))
    for total, sign in ((won, 1), (lost, -1)):
        np.add.at(total, match, states.chance[:, None] * np.maximum(sign * states.shares, 0))
    places = bets.with_columns(match=pl.col("row").rank("dense") - 1, slot=pl.int_range(pl.len()).over("row"))
    places = places.filter(pl.col("target").is_nan())
    at = places["match"].to_numpy(), places["slot"].to_numpy()
    chance = LEAST_TRUST * won[at] / (won[at] + lost[at] + 1e-300) + (1 - LEAST_TRUST) * own_view(places)
    return places["board"].to_numpy(), _two_way(chance)


def _two_way(first: Array) -> Array:
    return np.column_stack([first, np.zeros(len(first)), 1 - first])
