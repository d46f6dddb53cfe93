"""PGN: one row per game, from its tags. The moves are skipped."""

import polars as pl

from arpad.errors import DataError
from arpad.reading.sheet import Sheet

TAGS = (
    "White", "Black", "Result", "Date", "UTCDate", "UTCTime", "EventDate", "Round", "Event", "Termination",
    "TimeControl", "WhiteElo", "BlackElo", "WhiteFideId", "BlackFideId",
)  # fmt: skip
TAG = r'\[\s*\w+\s+"'


def read_pgn(name: str, data: bytes) -> Sheet:
    text = pl.col("text")
    lines = pl.read_lines(data, name="text", row_index_name="line", row_index_offset=1)
    lines = lines.with_columns(text.str.strip_chars()).filter(text != "")
    lines = lines.with_columns(
        is_tag=text.str.starts_with("[") & text.str.ends_with("]") & text.str.contains(f"^{TAG}")
    )
    tags = _outside_comments(lines)
    if tags.is_empty():
        raise DataError(f"{name}: no PGN tags were found.")
    if tags["text"].str.contains(r'"\s*\]\s*\[').any():  # Several tags on one line.
        tags = tags.with_columns(text.str.extract_all(rf'{TAG}(?:[^"\\]|\\.)*"\s*\]')).explode("text")
        tags = tags.with_columns(pl.col("opens") & pl.col("line").is_first_distinct())
    parts = text.str.splitn('"', 2).struct
    tags = tags.select("line", "opens", tag=parts[0].str.strip_chars("[ \t"), value=parts[1])
    if (tags["tag"] == "White").sum() > tags["opens"].sum():
        tags = _split_without_moves(tags)
    tags = tags.with_columns(game=pl.col("opens").cum_sum() - 1)
    starts = tags.filter("opens")["line"]
    wanted = tags.filter(pl.col("tag").is_in(TAGS)).with_columns(
        pl.col("value").str.strip_chars_end("] \t").str.strip_suffix('"').str.replace_many(['\\"', "\\\\"], ['"', "\\"])
    )
    cells = {tag: pl.Series(tag, dtype=pl.String).clear(len(starts)) for tag in ("White", "Black", "Result")}
    for (tag,), rows in wanted.partition_by("tag", as_dict=True).items():
        cells[str(tag)] = cells["White"].clear(len(starts)).scatter(rows["game"], rows["value"])
    cells["Result"] = cells["Result"].fill_null("*")
    return Sheet(name, pl.DataFrame(cells), starts, "line", "pgn")


def _split_without_moves(tags: pl.DataFrame) -> pl.DataFrame:
    """With no moves between them, the next game opens at a blank line, or when one of the first tags comes again."""
    tags = tags.with_columns(block=pl.col("opens").cum_sum(), white=pl.col("tag") == "White")
    tags = tags.with_columns(whites=pl.col("white").cum_sum().shift(fill_value=0).over("block"))
    step = pl.col("line").diff()
    could_open = ((step > 1) & (step == 1).any()) | (pl.col("whites") == 0).any().over("block", "tag")
    tags = tags.with_columns(could_open=could_open.fill_null(True))
    is_first = pl.col("could_open") & pl.struct("block", "whites", "could_open").is_first_distinct()
    return tags.with_columns(
        opens=is_first & (pl.col("whites") < pl.col("white").sum().over("block")) | pl.col("opens")
    )


def _outside_comments(lines: pl.DataFrame) -> pl.DataFrame:
    """The tag lines, each marked if it `opens` a game. A comment between the moves may quote tags."""
    text, is_tag = pl.col("text"), pl.col("is_tag")
    blocks = lines.with_columns(opens=is_tag & ~is_tag.shift(fill_value=False), before=text.shift()).filter(is_tag)
    finished = pl.col("before").str.contains(r"(1-0|0-1|1/2-1/2|\*)$").fill_null(True)
    if blocks.filter("opens").select(finished.all()).item():
        return blocks.select("line", "text", "opens")
    last_brace = pl.when(~is_tag).then(text.str.extract(r"([{}])[^{}]*$"))
    next_brace = pl.when(~is_tag).then(text.str.extract(r"([{}])"))
    quoted = (last_brace.forward_fill() == "{") & (next_brace.backward_fill() == "}")
    lines = lines.with_columns(is_tag & ~quoted.fill_null(False))
    return lines.with_columns(opens=is_tag & ~is_tag.shift(fill_value=False)).filter(is_tag).drop("is_tag")
