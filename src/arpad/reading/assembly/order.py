"""The order in which matches are rated."""

import polars as pl

from arpad.reading import values

_FINAL = 1000.0
_KNOCKOUT = {
    r"^(q|qualif\w*)\s*\d?$|^er$|prelim": -1.0,
    r"^rr$|robin|group": _FINAL - 4,
    r"^qf|quarter|1/4": _FINAL - 2,
    r"^sf|semi|1/2": _FINAL - 1,
    r"^br$|bronze|(third|3rd).place": _FINAL - 0.5,
    r"^f$|^(the |grand )?finals?$": _FINAL,
}
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}


def counts_down(rounds: pl.Series) -> bool:
    """`R16` is the last sixteen, unless there is an `R1` or an `R3`."""
    lettered = rounds.str.extract(r"^r([0-9]+)$").cast(pl.Float64)
    return (lettered.log(2) % 1 == 0).all() and (lettered > 1).all() and (lettered >= 16).any()


def round_numbers(distinct: pl.Series) -> pl.Series:
    """A number that grows through an event."""
    said = values.words(distinct)
    number = said.str.replace_many(_ORDINALS).str.extract(r"(\d+)").cast(pl.Float64, strict=False)
    left = said.str.contains(r"round of|last \d" + (r"|^r\d+$" if counts_down(said) else ""))
    stage = [pl.when(said.str.contains(pattern)).then(rank) for pattern, rank in _KNOCKOUT.items()]
    stage[0] = pl.when(said.str.contains(next(iter(_KNOCKOUT)))).then(number.fill_null(0) - 100)
    return pl.select(
        pl.coalesce(*stage, pl.when(left).then(_FINAL + 1 - number.log(2) - (number > 8)), number)
    ).to_series()


def newest_first(rows: pl.DataFrame) -> bool:
    if "date" not in rows.columns or rows["date"].is_sorted():
        return False
    steps = rows["date"].drop_nulls().to_physical().diff()
    return bool((steps < 0).sum() > 4 * (steps > 0).sum())


def in_rating_order(rows: pl.DataFrame) -> pl.DataFrame:
    """A stable sort by date and then, within each event, by round. Undated rows keep the file's order."""
    when = next((name for name in ("date", "sequence") if name in rows.columns), None)
    if when is None:
        return rows.drop("round", strict=False)
    if "round" in rows.columns:
        event = [when, *(name for name in ("file", "competition") if name in rows.columns)]
        round_ = pl.col("round").fill_null(0)
        out_of_order = (round_ < round_.cum_max()).any().over(event)
        if rows.select(out_of_order.any()).item():
            # An event's rows trade places among themselves, and nothing else moves.
            rows = rows.with_row_index().select(pl.all().gather(pl.col("index").sort_by(round_, "index").over(event)))
    if not rows[when].is_sorted(nulls_last=True):
        rows = rows.sort(when, maintain_order=True, nulls_last=True)
    return rows.with_columns(pl.col("^date$").cast(pl.Date)).drop("round", "sequence", "index", strict=False)
