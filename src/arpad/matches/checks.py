"""Rows that were used but look wrong. Nothing here changes a rating."""

import datetime as dt
from collections.abc import Iterator
from typing import Any

import polars as pl

from arpad.matches.names import tidy_and_fold
from arpad.matches.quotes import SOUND_BOOK
from arpad.matches.table import SIDES, Matches, seats

SHORTEST_NAME = 5
ABSURD_MULTIPLE = 3
"""A score is absurd above this multiple of what 99% of scores stay within, plus ten."""
STRAY_GAP = 0.2
"""How far apart two quotes for one outcome may be, as probabilities."""


def doubtful_rows(matches: Matches, model: Any) -> pl.DataFrame:
    """`file`, `line`, `kind` and `detail` of each doubtful row."""
    rows = pl.concat([matches.played, matches.fixtures], how="diagonal_relaxed")
    found = [_misspellings(matches, rows)]
    if "competition" in rows.columns and model is not None and model.uses("competition"):
        firsts = rows.select("file", "line", pl.col("competition").cast(pl.String)).unique("competition", keep="first")
        unknown = firsts.filter(pl.col("competition").is_in(model.unknown(firsts["competition"].to_list())))
        found.append(unknown.select("file", "line", kind=pl.lit("unknown competition"), detail="competition"))
    for kind, is_doubtful, detail in _checks(matches, rows):
        marked = rows.select("file", "line", kind=pl.lit(kind), detail=detail, is_doubtful=is_doubtful)
        found.append(marked.filter("is_doubtful").drop("is_doubtful"))
    return pl.concat(found).sort("file", "line", maintain_order=True)


def _checks(matches: Matches, rows: pl.DataFrame) -> Iterator[tuple[str, pl.Expr, pl.Expr]]:
    has = set(rows.columns).issuperset
    home, away = (pl.lit(matches.names).gather(pl.col(side)) for side in SIDES)
    if has(["doubt"]):
        yield "unreadable", pl.col("doubt").is_not_null(), pl.col("doubt")
    if has(["id"]):
        yield "repeated id", ~pl.col("id").is_first_distinct() & pl.col("id").is_not_null(), "id " + pl.col("id")
    if has(["date"]):
        pair = pl.struct("date", low=pl.min_horizontal(seats(rows)), high=pl.max_horizontal(seats(rows)))
        again = ~pair.is_first_distinct() & pl.col("date").is_not_null()
        ahead = pl.col("result").is_not_null() & (pl.col("date") > dt.date.today() + dt.timedelta(1))
        yield "future date", ahead, pl.format("{} v {} has a result on {}", home, away, "date")
        yield "same pair", again, pl.format("{} and {} already met on {}", home, away, "date")
    if has(["home_score", "away_score"]):
        highest = pl.max_horizontal("home_score", "away_score")
        usual = pl.min_horizontal(highest.quantile(0.99, "lower"), 4 * highest.median() + 10)
        score = pl.format("{} {}-{} {}", home, _plain("home_score"), _plain("away_score"), away)
        yield "absurd score", highest > ABSURD_MULTIPLE * usual + 10, score
        against = (pl.col("home_score") - pl.col("away_score")) * (pl.col("result") - 0.5) < 0
        if not has(["best_of"]):  # In a match of sets, the winner may have fewer games.
            yield "result against score", against, score + " is rated as a win for the lower score"
    for market in ("odds", "sharp", "close"):
        if has([f"{market}_home", f"{market}_away"]):
            quotes = pl.concat_str(pl.col(f"^{market}_(home|draw|away)$").round(3), separator=", ", ignore_nulls=True)
            yield "stray odds", stray_prices(rows, market), f"{market} prices of " + quotes


def stray_prices(rows: pl.DataFrame, market: str) -> pl.Expr:
    """Prices that do not add up to a book, or that are far from another market's."""
    prices = [name for each in (*SIDES, "draw") if (name := f"{market}_{each}") in rows.columns]
    book = pl.sum_horizontal(1 / pl.col(name) for name in prices)
    complete = pl.all_horizontal(pl.col(prices).is_not_null())
    stray = complete & ~book.is_between(*SOUND_BOOK)
    if market == "odds" and {"sharp_home", "sharp_away"} <= set(rows.columns):
        gaps = [(1 / pl.col(f"odds_{side}") - 1 / pl.col(f"sharp_{side}")).abs() for side in SIDES]
        stray |= (pl.max_horizontal(gaps) > STRAY_GAP).fill_null(False)
    return stray


def _plain(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.strip_suffix(".0")


def _misspellings(matches: Matches, rows: pl.DataFrame) -> pl.DataFrame:
    """Names one letter apart, or alike but for accents, punctuation and word order. Each pair is listed once."""
    uses = (
        pl.concat([rows.select("file", "line", code=seat) for seat in seats(rows)])
        .drop_nulls()
        .group_by("code")
        .agg(pl.col("file", "line").first(), uses=pl.len())
    )
    words = tidy_and_fold(matches.names)[1].str.normalize("NFKD").str.replace_all(r"\p{M}", "").str.extract_all(r"\w+")
    names = uses.with_columns(name=matches.names.gather(uses["code"]), words=words.gather(uses["code"]))
    if matches.ids is not None:
        names = names.filter(matches.ids.gather(uses["code"]).is_null())
    letters = pl.col("words").list.join("")
    # Two names are one edit apart if dropping at most one letter from each can make them equal. Digits are meant.
    dropped = (
        names.filter(letters.str.len_chars().is_between(SHORTEST_NAME, 40))
        .select("code", letters=letters, at=pl.int_ranges(letters.str.len_chars() + 1))
        .explode("at")
        .filter(~pl.col("letters").str.slice("at", 1).str.contains(r"\d"))
        .select("code", shape=pl.col("letters").str.head("at") + pl.col("letters").str.slice(pl.col("at") + 1))
    )
    reordered = names.select("code", shape=pl.col("words").list.sort().list.join(" ") + " ").filter(
        pl.col("shape") != " "
    )
    shapes = pl.concat([dropped, reordered]).unique()
    shapes = shapes.filter(pl.len().over("shape").is_between(2, 4))  # More are a series, such as Team A to Team H.
    pairs = shapes.join(shapes, on="shape").select("code", "code_right").unique()
    pairs = pairs.join(names, on="code").join(names, left_on="code_right", right_on="code")
    rarer = (pl.col("uses") < pl.col("uses_right")) | (pl.col("uses") == pl.col("uses_right")) & (
        pl.col("name") > pl.col("name_right")
    )
    detail = pl.format("'{}' (rows: {}) looks like '{}' (rows: {})", "name", "uses", "name_right", "uses_right")
    return pairs.filter(rarer).select("file", "line", kind=pl.lit("similar names"), detail=detail).sort("detail")


def check(matches: Matches, model: Any = None) -> pl.DataFrame:
    """Each row that was left out, and each that was used but is doubtful or unknown to `model`."""
    found = doubtful_rows(matches, model).with_columns(used=True)
    left_out = matches.account.left_out
    if left_out.height:
        detail = pl.coalesce(
            "^problem$", pl.format("{} v {}", *(pl.lit(matches.names).gather(pl.col(s)) for s in SIDES))
        )
        aside = left_out.select("file", "line", kind="left_out", detail=detail, used=False)
        found = pl.concat([found, aside]).sort("file", "line", maintain_order=True)
    files = pl.Series([file.name for file in matches.account.files])
    return found.with_columns(file=files.gather(found["file"]))
