"""Puts another source's quotes on the results and fixtures. What is unsure is listed, and is not joined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from arpad.errors import counted
from arpad.matches.calendar import DateLike, day_of
from arpad.matches.joining.aligner import OUTSIDE, Aligner
from arpad.matches.joining.naming import sole_look_alikes
from arpad.matches.joining.schedule import as_date, on_one_clock, schedule
from arpad.matches.listing import MATCH, QUOTE, UNNAMED, is_known, last_played, mirrored
from arpad.matches.names.spelling import fold
from arpad.matches.seasons import numbered_seasons
from arpad.matches.summary import FileSummary
from arpad.matches.table import SIDES, Matches, seats
from arpad.matches.unplayed import without_moved
from arpad.reading.quotes.columns import with_columns_from

SHOWN = 3


@dataclass(frozen=True)
class Priced:
    """One source of prices."""

    files: Sequence[FileSummary]
    rows: pl.DataFrame
    quotes: pl.DataFrame
    """Each has the `key` of its row."""
    names: pl.Series | None
    """None if the rows hold the names themselves."""


def joined(matches: Matches, sources: Sequence[Priced], as_of: DateLike | None) -> Matches:
    """Return the matches with each source's quotes, and with a note on how many of its matches were joined.

    Names that one source settles serve as aliases for the next. The cut at `as_of` comes between pairing
    the matches, which may give them their true dates, and choosing their prices, which must not look ahead.
    """
    found, names, dates = [], dict(matches.listing.aliases), []
    may_add = matches.fixtures.is_empty() and matches.has("date")
    for source in sources:
        source = _each_match_once(source, matches, names)
        theirs = schedule(source.rows, source.names)
        if may_add and theirs.select((pl.col("result").is_null() & _is_coming(matches)).any()).item():
            matches, sure = _with_fixtures_of(source, theirs, matches, names)
            names |= sure
        rows = matches.all_rows()
        if as_of is not None:  # A match that was called off may have been on offer then.
            rows = without_moved(pl.concat([rows, matches.called_off], how="diagonal_relaxed")).drop("left_out")
        aligner = Aligner(theirs, schedule(rows, matches.names), names, matches.sport or source.files[0].sport)
        pairs = aligner.likely()
        links = pairs.hstack(source.rows.select(key=MATCH, their_start=on_one_clock(source.rows))[pairs["theirs"]])
        links = links.hstack(rows.select(MATCH, start=on_one_clock(rows))[pairs["ours"]])
        links = links.with_columns(true_date=as_date(pl.lit(theirs["day"]).gather(pl.col("theirs"))))
        # A source that gives its own starts has already lost its prices from after them.
        is_late = (pl.col("time") > pl.col("start")).fill_null(pl.col("time").dt.date() > pl.col("true_date"))
        is_in_play = pl.col("their_start").is_null() & is_late.fill_null(False)
        quotes = source.quotes.join(links, on="key", maintain_order="left").filter(~is_in_play)
        found.append(mirrored(quotes, pl.col("is_swapped")).select("match", *QUOTE, "true_date"))
        is_exact = (theirs["last_day"] == theirs["day"]).gather(pairs["theirs"])
        dates.append(links.select("match", "true_date").filter(is_exact))
        names |= aligner.names
        matches = _accounting_for(source, theirs, aligner.unpaired(pairs), matches)
    matches = _with_true_dates(matches, pl.concat(dates))
    return _with_quotes(matches if as_of is None else matches.before(as_of), pl.concat(found), names)


def _each_match_once(source: Priced, matches: Matches, aliases: Mapping[str, str]) -> Priced:
    """Bookmakers spell names in their own ways, so one table of quotes may list one match under several spellings."""
    if source.names is not None:
        return source
    names = Aligner(schedule(source.rows), schedule(matches.all_rows(), matches.names), aliases).names
    when = on_one_clock(source.rows).fill_null(pl.col("date"))
    first = source.rows.select(MATCH.first().over(when, *(pl.col(side).replace(names) for side in SIDES))).to_series()
    keys = source.rows.select(MATCH).to_series()
    quotes = source.quotes.with_columns(pl.col("key").cast(pl.Int64).replace(keys, first))
    return replace(source, rows=source.rows.filter(keys == first), quotes=quotes)


def _is_coming(matches: Matches) -> pl.Expr:
    return pl.col("day").round() >= pl.lit(matches.last_date).cast(pl.Int32)


def _with_fixtures_of(
    source: Priced, theirs: pl.DataFrame, matches: Matches, aliases: Mapping[str, str]
) -> tuple[Matches, dict[str, str]]:
    """Results that list no fixtures take the priced matches that come after them, where both names are sure."""
    ours = schedule(matches.all_rows(), matches.names)
    aligner = Aligner(theirs, ours, aliases)
    codes = {name: code for code, name in enumerate(matches.names)}
    coming = theirs.hstack(source.rows.select("^(line|start|utc_offset)$", pl.col("file") + len(matches.account.files)))
    unpaired = aligner.unpaired(aligner.likely())["theirs"]
    coming = coming[unpaired].filter(pl.col("result").is_null(), _is_coming(matches))
    sure = sole_look_alikes(coming, ours, aligner.names, aliases)
    coded = {old: codes[new] for old, new in sure.items() if new in codes}
    coming = coming.select(
        "^(file|line|start|utc_offset)$",
        pl.col(SIDES).replace_strict(coded, default=None, return_dtype=pl.UInt32),
        date=as_date(pl.col("day")),
    ).drop_nulls(["date", *SIDES])
    coming = coming.sort("date", maintain_order=True).with_columns(neutral=not matches.has_home_side)
    if matches.has("season") and coming.height:
        season, date = matches.played["season", "date"].row(-1)
        coming = numbered_seasons(coming, matches.calendar, season, day_of(date))
    kinds = {name: kind for name, kind in matches.played.schema.items() if name in coming.columns}
    times = [name for name in ("start", "utc_offset") if name in coming.columns and name not in kinds]
    fixtures = pl.concat([matches.fixtures, coming.select(*kinds, *times).cast(pl.Schema(kinds))], how="diagonal")
    account = replace(matches.account, files=[*matches.account.files, *source.files])
    return replace(matches, fixtures=fixtures, account=account), sure


def _accounting_for(source: Priced, written: pl.DataFrame, unsure: pl.DataFrame, matches: Matches) -> Matches:
    name, total = source.files[0].name + " and others" * (len(source.files) > 1), source.rows.height
    at = source.rows[unsure["theirs"]]
    date = as_date(pl.col("day")).cast(pl.String).fill_null("no date")
    listed = written[unsure["theirs"]].select(
        file=pl.Series([file.name for file in source.files]).gather(at["file"]),
        line=at["line"].cast(pl.UInt32),
        kind=pl.lit("price not joined"),
        detail=pl.format("{} v {}, {}: {}", "home", "away", date, pl.lit(unsure["why"])),
        used=False,
    )
    doubts = listed.filter(unsure["why"] != OUTSIDE)
    outside = listed.height - doubts.height
    note = f"Joined the prices of {total - listed.height:,} of {counted(total, 'match', 'matches')} in {name}."
    note += f" {outside:,} are outside the dates of the results." * bool(outside)
    if doubts.height:
        note += f" {doubts.height:,} are unsure (see 'arpad check'), as: {'; '.join(doubts['detail'][:SHOWN])}."
    unjoined = pl.concat([matches.account.unjoined, doubts], how="diagonal")
    return replace(matches, account=replace(matches.account.noting(note), unjoined=unjoined))


def _with_true_dates(matches: Matches, dates: pl.DataFrame) -> Matches:
    """Results that are dated by their event take the days on which they were played. Each side's order is kept."""
    if not matches.has("last_day"):
        return matches
    dates = dates.group_by("match").agg(pl.max("true_date"))
    rows = matches.played.with_columns(MATCH).join(dates, on="match", how="left", maintain_order="left")
    is_dated = pl.col("true_date").is_not_null() & (pl.col("last_day") > pl.col("date"))
    rows = rows.with_columns(date=pl.when(is_dated).then("true_date").otherwise("date"), is_dated=is_dated)
    days, latest = [], dict[int | None, int]()
    for day, *members in rows.select(pl.col("date").cast(pl.Int32), *seats(rows)).iter_rows():
        days.append(max(day, *(latest.get(each, day) for each in members if each is not None)))
        latest.update(dict.fromkeys(members, days[-1]))
    rows = rows.with_columns(date=pl.Series(days, dtype=pl.Int32).cast(pl.Date)).sort("date", maintain_order=True)
    last_day = pl.when("is_dated").then("date").otherwise(pl.max_horizontal("last_day", "date"))
    rows = rows.with_columns(pl.col("^season$").cum_max(), last_day=last_day)
    return replace(matches, played=rows.drop("match", "true_date", "is_dated"))


def _with_quotes(matches: Matches, quotes: pl.DataFrame, names: Mapping[str, str]) -> Matches:
    rows = matches.all_rows()
    about = rows.select(MATCH, last_played(rows, matches.played), date=pl.coalesce("^date$", pl.lit(None, pl.Date)))
    quotes = quotes.join(about.with_row_index("row"), on="match", maintain_order="left")
    # A price is known no sooner than its source says, and one from after the match is not a price on it.
    day, last_day = pl.col("time").dt.date(), pl.max_horizontal("date", pl.col("true_date") + pl.duration(days=1))
    quotes = quotes.filter((day <= last_day).fill_null(True), is_known(matches.cut_at, pl.col("row") < len(matches)))
    own = matches.listing.of(rows)
    own = own.with_columns(match=about["match"].gather(own["row"]))
    # Beside named books, a price with no name is no offer. Beside timed prices on a played match, it is the last one.
    timed = quotes.filter(pl.col("time").is_not_null())
    is_joined, is_timed, is_early = (
        pl.col("match").is_in(each["match"].unique().implode())
        for each in (quotes, timed, timed.filter(day < pl.col("date") - pl.duration(days=1)))
    )
    is_unnamed, is_past = pl.col("book") == UNNAMED, (pl.col("row") < len(matches)) & pl.col("time").is_null()
    own = own.with_columns(
        pl.col("is_usual") & ~(is_unnamed & is_joined), pl.col("is_closing") | is_unnamed & is_timed & is_past
    ).filter(pl.col("is_closing") | ~(is_early & is_past))
    table = pl.concat(each.select("match", *QUOTE) for each in (own, quotes))
    fresh = quotes.filter((day >= pl.col("last_played")).fill_null(True))
    aliases = {old: new for old, new in names.items() if fold(old) != fold(new)}
    listing = replace(matches.listing, parts=[table.clone], files=range(len(matches.account.files)), aliases=aliases)
    return with_columns_from(fresh, replace(matches, listing=listing))
