"""What a game's PGN tags say about when and how it was played."""

import polars as pl

from arpad.errors import counted
from arpad.matches.summary import ReadingSummary
from arpad.reading import values
from arpad.reading.formats.pgn import TAGS
from arpad.reading.formats.sheet import Sheet

_UNPLAYED = ["abandoned", "unplayed", "forfeit", "walkover"]


def derived(sheet: Sheet, account: ReadingSummary) -> pl.DataFrame:
    tags = sheet.cells.with_columns(pl.lit(None, pl.String).alias(tag) for tag in TAGS if tag not in sheet.headers)
    tags = tags.with_columns(
        *(pl.when(pl.col(tag).str.contains("^[0-9]{4}")).then(tag) for tag in ("Date", "UTCDate", "EventDate")),
        round=pl.col("Round").str.extract("^([0-9]+)").cast(pl.Int64, strict=False),
        # A broadcast names each game's event after its round and its players.
        event=pl.when(~pl.col("Event").str.contains("^Round [0-9]+: ")).then("Event"),
    )
    return sheet.cells.with_columns(
        date=_dates(tags, account),
        time=_times(tags),
        competition=tags["event"],
        status=values.per_value(tags["Termination"], _forfeits),
        context=values.per_value(tags["TimeControl"], _speeds),
    )


def _dates(tags: pl.DataFrame, account: ReadingSummary) -> pl.Series:
    written = tags["Date"].fill_null(_stamps(tags, account)).fill_null(tags["EventDate"])
    vague = written.str.contains("?", literal=True).fill_null(True).sum()
    if vague and written.count():
        account.note(f"With no full date, {counted(int(vague), 'game')} took the first possible day or a neighbour's.")
    return written.str.replace_all("??", "01", literal=True).forward_fill().backward_fill()


def _stamps(tags: pl.DataFrame, account: ReadingSummary) -> pl.Series:
    """A broadcast's UTCDate is when a game's page was made, which may be days before its round."""
    stamped = tags.select("event", "round", stamp=pl.when(pl.col("Date").is_null()).then("UTCDate"))
    known = stamped.drop_nulls(["round", "stamp"])
    if known.is_empty():
        return stamped["stamp"]
    rounds = known.group_by("event", "round").agg(latest=pl.col("stamp").max()).sort("round")
    latest = pl.col("latest")
    rounds = rounds.with_columns(latest.sort().gather(latest.rank("min").cum_max() - 1).over("event"))
    rounds = rounds.with_columns(previous=latest.shift().over("event"))
    stamped = stamped.join(rounds, on=["event", "round"], how="left", nulls_equal=True, maintain_order="left")
    early = (stamped["stamp"] < stamped["previous"]).fill_null(False)
    if early.any():
        games = counted(int(early.sum()), "game")
        account.note(f"UTCDate is before an earlier round in {games}, so the round's last day is used.")
    return stamped["latest"].zip_with(early, stamped["stamp"])


def _times(tags: pl.DataFrame) -> pl.Series:
    """UTCTime orders the games of a day, unless rounds do or it belongs to another day."""
    has_rounds = 2 * tags["round"].count() > tags.height and tags["round"].drop_nulls().n_unique() > 1
    other_day = (tags["Date"] != tags["UTCDate"]).any()
    return tags["UTCTime"].clear(tags.height) if has_rounds or other_day else tags["UTCTime"]


def _forfeits(endings: pl.Series) -> pl.Series:
    return endings.str.to_lowercase().replace_strict(
        dict.fromkeys(_UNPLAYED, "forfeit"), default=None, return_dtype=pl.String
    )


def _speeds(controls: pl.Series) -> pl.Series:
    """FIDE's classes, by the minutes for 60 moves."""
    control = pl.lit(controls).str.to_lowercase()
    base = control.str.extract("^(?:[0-9]+/)?([0-9]+)").cast(pl.Float64)
    increment = control.str.extract(r"\+ *([0-9.]+)").cast(pl.Float64, strict=False).fill_null(0)
    minutes = pl.when(control.str.contains("min|'")).then(base).otherwise(base / 60) + increment
    speed = pl.when(minutes <= 10).then(pl.lit("blitz")).when(minutes < 60).then(pl.lit("rapid"))
    return pl.select(speed.when(minutes >= 60).then(pl.lit("standard"))).to_series()
