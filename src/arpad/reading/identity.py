"""Who is who: turns the names and ids in the rows into one code per competitor."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from arpad.errors import DataError
from arpad.matches.names import NAME_LIMIT, fold, tidy, tidy_and_fold, unguarded
from arpad.matches.table import SIDES, seats
from arpad.reading.coding import coded

PLACEHOLDERS = {"bye": "bye", "?": "unknown competitor", "tbd": "unknown competitor", "tba": "unknown competitor"}


@dataclass(frozen=True)
class Roster:
    names: pl.Series
    ids: pl.Series | None


def identify(rows: pl.DataFrame, aliases: Mapping[str, str]) -> tuple[pl.DataFrame, Roster]:
    """Adds `faulty_seat` and `fault` to rows whose names are bad, and `left_out` to those with a placeholder."""
    codes, written = coded([rows[seat] for seat in seats(rows)])
    rows, written = rows.with_columns(codes), written.alias("name")
    if written.str.starts_with("'").any():
        written = unguarded(written)
    names, keys = tidy_and_fold(written)
    if aliases:
        renamed = keys.replace_strict(_resolved(aliases), default=None, return_dtype=pl.String)
        names, keys = tidy_and_fold(renamed.fill_null(names))
    spellings = pl.DataFrame({"name": names, "key": keys})
    rows = _marked(rows, spellings.with_columns(written=written))
    if {"home_id", "away_id"} & set(rows.columns):
        rows, spellings = _split_by_id(rows, spellings)
    if spellings["key"].hash().n_unique() < spellings.height:
        rows, spellings = _merged(rows, spellings)
    if "id" in spellings.columns:  # Namesakes are told apart by their ids.
        shared = tidy_and_fold(spellings["name"])[1].is_duplicated() & pl.col("id").is_not_null()
        spellings = spellings.with_columns(
            name=pl.when(shared).then(pl.format("{} ({})", "name", "id")).otherwise("name")
        )
    return _mark_repeats(rows, spellings["name"]), Roster(spellings["name"], spellings.get_column("id", default=None))


def _resolved(aliases: Mapping[str, str]) -> dict[str, str]:
    """Follows chains, so that a side renamed twice ends at its latest name."""
    steps = {fold(old): tidy(new) for old, new in aliases.items()}
    resolved = {}
    for old, new in steps.items():
        seen = {old}
        while fold(new) in steps and fold(steps[fold(new)]) != fold(new):
            if fold(new) in seen:
                raise DataError(f"The aliases go round in a circle at {new!r}.")
            seen.add(fold(new))
            new = steps[fold(new)]
        resolved[old] = new
    return resolved


def _add(rows: pl.DataFrame, where: pl.Expr, **marks: pl.Expr) -> pl.DataFrame:
    """Marks rows that have no such mark yet."""
    new = {name: pl.when(where).then(mark) for name, mark in marks.items()}
    return rows.with_columns(**{name: pl.coalesce(name, mark) if name in rows else mark for name, mark in new.items()})


def _marked(rows: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    key, written = pl.col("key"), pl.col("written")
    odd = spellings.with_row_index().filter(
        (key.str.len_bytes() <= 3) & key.is_in(["", *PLACEHOLDERS])
        | (key.str.len_bytes() > NAME_LIMIT) & (key.str.len_chars() > NAME_LIMIT)
    )
    blank = odd.filter(key == "")["index"].to_list()
    overlong = odd.filter(key.str.len_chars() > NAME_LIMIT)
    placeholders = odd.filter(key.is_in(list(PLACEHOLDERS)))
    for seat in seats(rows):
        code = pl.col(seat)
        if blank:
            rows = rows.with_columns(pl.when(~code.is_in(blank)).then(code))
        if seat in SIDES and rows[seat].has_nulls():
            if f"{seat}_id" in rows.columns:
                code = pl.coalesce(code.cast(pl.String), f"{seat}_id")
            rows = _add(rows, code.is_null(), faulty_seat=pl.lit(seat), fault=pl.lit("'' is not a name"))
        if overlong.height:
            faults = overlong.select(
                "'" + written.str.head(40) + f"...' is longer than the limit of {NAME_LIMIT} characters"
            )
            fault = pl.col(seat).replace_strict(overlong["index"], faults.to_series(), default=None)
            rows = _add(rows, fault.is_not_null(), faulty_seat=pl.lit(seat), fault=fault)
        if placeholders.height:
            reason = pl.col(seat).replace_strict(
                placeholders["index"], placeholders["key"].replace(PLACEHOLDERS), default=None
            )
            rows = _add(rows, reason.is_not_null(), left_out=reason)
    return rows


def _split_by_id(rows: pl.DataFrame, spellings: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """An id decides who is who. A row without one goes by name, and joins the id if that name has only one."""
    none = pl.lit(None, pl.String)
    pairs = [
        rows.select(spelling=seat, id=f"{seat}_id" if f"{seat}_id" in rows.columns else none) for seat in seats(rows)
    ]
    known = pl.concat(pairs).unique(maintain_order=True).filter(pl.any_horizontal(pl.all().is_not_null()))
    known = known.with_row_index("code")
    codes = [pair.join(known, on=pair.columns, how="left", nulls_equal=True, maintain_order="left") for pair in pairs]
    rows = rows.with_columns(found["code"].alias(seat) for seat, found in zip(seats(rows), codes, strict=True))
    known = known.with_columns(spellings.select(pl.all().gather(known["spelling"])))
    only_id = pl.when(pl.col("id").drop_nulls().n_unique() == 1).then(pl.col("id").drop_nulls().first()).over("key")
    known = known.with_columns(id=pl.coalesce("id", only_id), name=pl.coalesce("name", "id"))
    key = pl.coalesce("id:" + pl.col("id"), "name:" + pl.col("key"))
    return rows.drop("home_id", "away_id", strict=False), known.select("name", "id", key=key)


def _merged(rows: pl.DataFrame, spellings: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each competitor is shown in its most common spelling, preferring one that is not all in one case."""
    name = pl.col("name")
    uses = np.bincount(pl.concat(rows.select(seats(rows))).drop_nulls().to_numpy(), minlength=spellings.height)
    one_case = (name == name.str.to_uppercase()) | (name == name.str.to_lowercase())
    ranked = spellings.with_columns(uses=pl.Series(uses)).with_columns(pl.col("uses").sum().over("key", "name"))
    merged = ranked.sort(one_case, -pl.col("uses"), "name").unique("key", keep="first", maintain_order=True)
    code = spellings["key"].replace_strict(merged["key"], pl.int_range(merged.height, dtype=pl.UInt32, eager=True))
    return rows.with_columns(code.gather(rows[seat]).alias(seat) for seat in seats(rows)), merged


def _mark_repeats(rows: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    columns = seats(rows)
    for index, seat in enumerate(columns[1:], 1):
        again = pl.any_horizontal(pl.col(seat) == pl.col(other) for other in columns[:index])
        if rows.select(again.any()).item():
            why = "plays itself" if len(columns) == 2 else "is in this match twice"
            fault = "'" + pl.lit(names).gather(pl.col(seat)) + f"' {why}"
            rows = _add(rows, again, faulty_seat=pl.lit(seat), fault=fault)
    return rows


def with_contexts(rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Contexts are compared as names are, and numbered in the order they appear."""
    if "context" not in rows.columns:
        return rows, []
    written = rows["context"].drop_nulls().unique(maintain_order=True)
    labels, keys = tidy_and_fold(written)
    firsts = keys.is_first_distinct()
    codes = keys.replace_strict(keys.filter(firsts), range(int(firsts.sum())), return_dtype=pl.Int32)
    context = pl.col("context").replace_strict(written, codes, default=None, return_dtype=pl.Int32)
    return rows.with_columns(context), labels.filter(firsts).to_list()
