"""PGN: one row per game, from its tags. The moves are skipped."""

import polars as pl

from arpad.reading.formats.sheet import Sheet
from arpad.reading.sources.source import file_error
from arpad.reading.values.coding import coded

TAGS = (
    "White", "Black", "Result", "Date", "UTCDate", "UTCTime", "EventDate", "Round", "Event", "Termination",
    "TimeControl", "WhiteElo", "BlackElo", "WhiteFideId", "BlackFideId",
)  # fmt: skip
TAG = r'\[\s*\w+\s+"'
_TAGS_IN_A_GAME = 100
_OTHER = ""
_NAMES = pl.Enum([*TAGS, _OTHER])


def read_pgn(name: str, data: bytes) -> Sheet:
    tags = _tags(_outside_comments(_lines(data)))
    if tags.is_empty():
        raise file_error(name, "no PGN tags were found.")
    if (tags["tag"] == "White").sum() > tags["opens"].sum():
        tags = _split_without_moves(tags)
    starts = tags["line"].filter(tags["opens"])
    wanted = tags.select("tag", "value", game=pl.col("opens").cum_sum() - 1).filter(pl.col("tag") != _OTHER)
    cells = dict.fromkeys(("White", "Black", "Result"), pl.Series(dtype=pl.String).clear(len(starts)))
    for (tag,), rows in wanted.partition_by("tag", as_dict=True).items():
        cells[str(tag)] = _by_game(rows, len(starts))
    cells["Result"] = cells["Result"].fill_null("*")
    return Sheet(name, pl.DataFrame(cells), starts, "pgn", "line")


def _by_game(rows: pl.DataFrame, games: int) -> pl.Series:
    places = pl.Series(dtype=pl.UInt32).clear(games).scatter(rows["game"], pl.int_range(rows.height, eager=True))
    return rows["value"].gather(places)


def _lines(data: bytes) -> pl.DataFrame:
    text = pl.col("text")
    lines = pl.scan_lines(data, name="text", row_index_name="line", row_index_offset=1)
    is_tag = text.str.starts_with("[") & (text.str.ends_with('"]') | text.str.ends_with('" ]'))
    return lines.with_columns(text.str.strip_chars()).filter(text != "").with_columns(is_tag=is_tag).collect()


def _tags(lines: pl.DataFrame) -> pl.DataFrame:
    """Each `tag` and its `value`. Most tag lines come again and again, so each is taken apart only once."""
    (codes,), distinct = coded([lines["text"]])
    if distinct.str.contains(r'" *\] *\[').any():  # Several tags on one line.
        lines = lines.with_columns(pl.col("text").str.extract_all(rf'{TAG}(?:[^"\\]|\\.)*" *\]')).explode("text")
        lines = lines.with_columns(pl.col("opens") & pl.col("line").is_first_distinct())
        (codes,), distinct = coded([lines["text"]])
    tag, value = distinct.str.splitn('"', 2).struct.unnest().get_columns()
    tag = tag.str.strip_chars("[ \t").cast(_NAMES, strict=False).fill_null(_OTHER)
    value = value.str.strip_chars_end("] ").str.strip_suffix('"').str.replace_many(['\\"', "\\\\"], ['"', "\\"])
    return lines.select("line", "opens", tag=tag.gather(codes), value=value.gather(codes))


def _split_without_moves(tags: pl.DataFrame) -> pl.DataFrame:
    """With no moves between them, a game opens after the last one's White: at a gap, or at one of the first tags."""
    white, step = pl.col("tag") == "White", pl.col("line").diff()
    is_leading = (pl.col("tag") != _OTHER) & (white.arg_max() >= pl.int_range(pl.len()))
    leading = tags.head(_TAGS_IN_A_GAME).filter(is_leading)["tag"].implode()
    could_open = pl.col("opens") | pl.col("tag").is_in(leading) | (step > 1) & (step == 1).any()
    whites = pl.col("whites")
    openings = tags.with_row_index().with_columns(whites=white.cum_sum() - white).filter(could_open)
    # A game whose moves came just before keeps that opening, even if one of its neighbour's tags looked like one.
    first = whites.is_first_distinct() & ~whites.is_in(whites.filter("opens").implode())
    openings = openings.filter(first & (whites < (tags["tag"] == "White").sum()))
    return tags.with_columns(tags["opens"].clone().scatter(openings["index"], True))


def _outside_comments(lines: pl.DataFrame) -> pl.DataFrame:
    """The tag lines, each marked if it `opens` a game. A comment between the moves may quote tags."""
    text, is_tag = pl.col("text"), pl.col("is_tag")
    last_moves = lines.filter(~is_tag & is_tag.shift(-1, fill_value=False))["text"]
    if not last_moves.str.contains(r"(1-0|0-1|1/2-1/2|\*)$").all():
        last_brace = pl.when(~is_tag).then(text.str.extract(r"([{}])[^{}]*$"))
        next_brace = pl.when(~is_tag).then(text.str.extract(r"([{}])"))
        quoted = (last_brace.forward_fill() == "{") & (next_brace.backward_fill() == "}")
        lines = lines.with_columns(is_tag & ~quoted.fill_null(False))
    return lines.with_columns(opens=is_tag & ~is_tag.shift(fill_value=False)).filter(is_tag).drop("is_tag")
