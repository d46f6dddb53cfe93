"""Columns that no header gave a role, but that seem to hold the date, the order or the home side.

Each is used or asked about. Without that, a file with its newest match first would be rated backwards.
"""

from dataclasses import replace

import polars as pl

from arpad.reading import values
from arpad.reading.advice import RemediableError, Remedy, off
from arpad.reading.columns.headers import says, tokens
from arpad.reading.columns.mapped import MappedSheet
from arpad.reading.formats.sheet import key
from arpad.reading.values import dates

MOST_COLUMNS = 200
"""Only so many are looked into."""
_PARTS = ("^(year|yr|jahr|año|année|anno|ano)$", "^(month|monat|mes|mois|mese)$", "^(day|tag|día|dia|jour|giorno)$")
_OF_ANOTHER_THING = r"birth|born|dob|updat|modif|scrap"
_OF_TIME = r"^(dat[aeou]|da[yg]|when|played|created|time|epoch|unix|ts$|start)"
_OF_A_COUNT = r"^(ids?|no|nr|num|number|index|key|code|game|match)$"
_OF_AN_ERA = _PARTS[0] + r"|^(season|saison|seizoen|temporada|stagione|jaar|seq(uence)?)$"
_OF_A_TURN = r"^(week|wk|round|matchday|day|order|id|no|nr|num(ber)?|rodada|jornada|giornata|spieltag|runde|ronde)$"
_OF_A_TURN += r"|^(omg[aå]ng|kolejka|ronda|journ[eé]e|speelronde|kierros|kolo|tour)$"
_OF_A_DATE, _DAY = r"^(date|datum|fecha|timestamp)$", r"^[A-Z][a-z]{2} \d\d?$"
_OF_THE_HOST = {"home", "host", "is", "at", "team", "side", "away", "or", "game", "venue", "h", "a"}
_AWAY = f"(?i)^ *({values.VENUES['away'].replace(' ', '|')}) *$"


def with_date(mapped: MappedSheet) -> MappedSheet:
    """Return the sheet with its date, found by the values if need be, and any timestamp that orders a day."""
    if "date" in mapped.roles and not (mapped.is_chosen("date") or mapped.sheet.cells[mapped.roles["date"]].count()):
        mapped = mapped.without("date")
    free = [*mapped.free[:MOST_COLUMNS], *filter(None, [mapped.roles.get("time")])]
    free = [each for each in free if not says(each, _OF_ANOTHER_THING)]
    if mapped.is_chosen("date") or "date" in mapped.roles:
        return _with_timestamp(mapped, free) if "date" in mapped.roles else mapped
    sample = mapped.sheet.sample.drop_nulls([mapped.roles[side] for side in ("home", "away") if side in mapped.roles])
    dated = [each for each in free if dates.are_dates(sample[each])]
    dated = dated or [each for each in free if _counts_time(sample[each])]
    if not dated:
        return _with_date_headings(mapped) or _with_date_in_parts(mapped, free)
    mapped = mapped.without("time") if dated[0] == mapped.roles.get("time") else mapped
    return _with_timestamp(mapped.playing(f"By its values, {dated[0]} is the date.", date=dated[0]), dated[1:])


def _counts_time(column: pl.Series) -> bool:
    """A crowd of 45,000 is in no order, and the numbers of matches go up one at a time."""
    if not values.are_numbers(column) or not dates.may_count_time(numbers := values.numbers(column)):
        return False
    steps = numbers.diff().drop_nulls()
    is_in_order = len(steps) >= 5 and ((steps >= 0).all() or (steps <= 0).all()) and not (steps.abs() == 1).all()
    return says(column.name, _OF_TIME) or (is_in_order and steps.n_unique() > 1 and not says(column.name, _OF_A_COUNT))


def _with_date_headings(mapped: MappedSheet) -> MappedSheet | None:
    """A date may stand alone on a row, above the matches of that day."""
    table, sides = mapped.sheet.cells, [mapped.roles[side] for side in ("home", "away") if side in mapped.roles]
    if len(sides) < 2 or table.head(1).drop_nulls(sides).height:
        return None
    is_heading = table.select(pl.any_horizontal(pl.col(sides).is_null())).to_series()
    alone = pl.select(pl.coalesce(map(values.text, table))).to_series().set(~is_heading, None)
    days = alone.forward_fill().set(is_heading, None)
    return mapped.making("date", [], days, "the dates above the matches") if dates.are_dates(alone[:1]) else None


def _with_date_in_parts(mapped: MappedSheet, free: list[str]) -> MappedSheet:
    parts = [min(found, key=len) for part in _PARTS if (found := [each for each in free if says(each, part)])]
    if len(parts) == 2 and not says(parts[0], _PARTS[0]):  # A month and a day are a date that lacks its year.
        days = values.text(mapped.sheet.cells[parts[1]]) + " " + values.text(mapped.sheet.cells[parts[0]])
        if year := mapped.options.year:
            return mapped.making("date", parts, dates.with_years(days, year, "dmy", mapped.sheet.name))
        return replace(mapped, sheet=mapped.sheet.adding(**{"date without a year": days}))
    if len(parts := parts if len(set(parts)) == len(_PARTS) else _parts_by_values(mapped, free)) < len(_PARTS):
        return mapped
    texts = [values.text(mapped.sheet.cells[each]).str.strip_suffix(".0") for each in parts]
    written = pl.select(pl.concat_str(texts, separator="-")).to_series()
    days = dates.parse(written, "ymd").cast(pl.String)
    return mapped.making("date", parts, days.fill_null(written)) if 2 * days.count() > len(days) else mapped


def _parts_by_values(mapped: MappedSheet, free: list[str]) -> list[str]:
    """In any language, three columns side by side that run over years, over 12 months and over 31 days."""
    tops = {each: values.numbers(mapped.sheet.sample[each]).fill_null(0).to_numpy().max() for each in free}
    for three in zip(free, free[1:], free[2:], strict=False):
        month, day, year = sorted(three, key=tops.__getitem__)
        if tops[month] == 12 and tops[day] in (30, 31) and tops[year] in range(1900, 2100):
            return [year, month, day]
    return []


def _with_timestamp(mapped: MappedSheet, free: list[str]) -> MappedSheet:
    """A moment that is always within a day of the date, as it may be on another clock, orders that day's matches."""
    for header in [each for each in free if says(each, f"{_OF_TIME}|stamp") and not mapped.is_chosen("sequence")]:
        moments = dates.parse(mapped.sheet.sample[header], None)
        if moments.dtype != pl.Date and not moments.has_nulls():
            days = dates.parse(mapped.sample("date"), mapped.options.date_order).cast(pl.Date)
            if ((moments.cast(pl.Date) - days).dt.total_days().abs() <= 1).all():
                return mapped.playing(f"Within a day, {header} gives the order.", sequence=header)
    return mapped


def ask_about_order(mapped: MappedSheet) -> None:
    """Raises `RemediableError` if there is no date, and some column suggests that the rows are not oldest first."""
    if "date" in mapped.roles or mapped.options.bottom_up or mapped.is_chosen("date") or mapped.is_chosen("sequence"):
        return
    kept = (mapped.roles.get(role) for role in ("id", "season", "round", "stage"))
    for header in filter(None, [*mapped.unused[:MOST_COLUMNS], *kept]):
        is_date = says(header, _OF_A_DATE) or key(header) == "data"
        if not (is_date or mapped.sheet.is_bare or says(header, f"{_OF_AN_ERA}|{_OF_A_TURN}|^(stage|phase)$")):
            continue
        if mapped.events is not None and not _is_of_the_race(mapped, header):
            continue
        column = values.text(mapped.sheet.sample[header])
        is_date |= column.str.contains(_DAY).fill_null(False).all()
        if is_date and dates.lack_years(column):
            numbers = dates.parse(dates.with_years(column, 2000, "dmy", ""), "ymd").to_physical()
        else:
            numbers = values.numbers(column.str.extract(r"(?i)^(?:[a-z]{2,} ?|#)?(\d+)(?:\.0|[-/]\d+)?$"))
        steps, known = numbers.drop_nulls().diff(), numbers.drop_nulls()
        rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
        is_unread = is_date and known.is_empty() and 2 * column.str.contains(r"\d").sum() > len(column)
        is_year = known.is_between(1800, 2100) | says(header, "^season$") & (known < 50)
        is_era = says(header, _OF_AN_ERA) and is_year.all()
        is_backwards = falls > max(4 * rises, 2) and not (known.log(2) % 1 == 0).all()  # Those are the last 16, 8, 4.
        is_final = column.str.contains(r"(?i)^(grand )?finals?$").fill_null(False)
        is_upended = is_final.any() and is_final[0] and not is_final[-1]
        if (is_unread and not says(header, _OF_ANOTHER_THING)) or is_backwards or is_upended or (falls and is_era):
            why = "holds dates that cannot be read" if is_unread else "suggests that the oldest match is not first"
            may_be_reversed, may_sort = is_date or is_upended or falls > rises, (rises or is_era) and not is_date
            ways = [Remedy({"bottom_up": True}, "if the newest match comes first")] * may_be_reversed
            ways += [Remedy({"columns": {"sequence": header}}, f"if the lowest {header} came first")] * may_sort
            ways += [Remedy(off("sequence"), "if the oldest match comes first")]
            row = (numbers.diff() < 0).arg_max() or 0 if len(column) == mapped.sheet.cells.height else 0
            place = f"{mapped.sheet.name}, {mapped.sheet.counted_in} {mapped.sheet.lines[row]}"
            raise RemediableError(f"{place}: column {header} {why}.", ways, file=mapped.sheet.name)


def _is_of_the_race(mapped: MappedSheet, header: str) -> bool:
    """An entrant's year or number says nothing of order, and a lone column of race numbers already sorts them."""
    events, sample = list(mapped.events or ()), mapped.sheet.sample
    return events not in ([], [header]) and sample.n_unique([*{*events, header}]) == sample.n_unique(events)


def with_host(mapped: MappedSheet) -> MappedSheet:
    """Return the sheet with the venue of its first side, if a column marks it, flags it or names the host."""
    if mapped.sides.has_home or mapped.options.venue or mapped.is_chosen("venue") or "venue" in mapped.roles:
        return mapped
    for header in mapped.free[:MOST_COLUMNS]:
        column, table = mapped.sheet.sample[header], mapped.sheet.cells
        if set(tokens(header)) <= _OF_THE_HOST and says(header, "^(home|host)$"):
            is_home = mapped.named_side(table, header).cast(pl.Boolean).fill_null(values.flags(table[header]))
            if 2 * is_home.count() > table[header].count():
                venue = is_home.replace_strict({True: "home", False: "away"}, default="neutral")
                return mapped.making("venue", [header], venue, f"the host in {header}")
        if column.dtype == pl.String and column.str.normalize("NFC").str.contains(_AWAY).any():
            said, venues = set(values.words(column)), values.venues(column)
            if values.unread(column, venues) is None and said - {"a", "away", "n", "neutral", "v", "black", None}:
                return mapped.playing(f"By its values, {header} is where the first side played.", venue=header)
    return mapped
