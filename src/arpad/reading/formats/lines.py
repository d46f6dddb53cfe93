"""Results that are written as lines of text under date headings, as in openfootball's files.

= League 2024/25
Sat Aug 17
  15:00  Ashby Town  2-0 (1-0)  Brell Rovers
         Corve United v Dray Park  1-1
"""

import datetime as dt
import re
from contextlib import suppress

import polars as pl

from arpad.reading.formats.sheet import Sheet
from arpad.reading.sources.source import file_error

_MONTHS, _WEEKDAYS = "jan feb mar apr may jun jul aug sep oct nov dec", "mon tue wed thu fri sat sun"
_MONTH = r"(jan|feb)(r?uary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|(sept?|oct|nov|dec)([eo]m?ber)?"
_DAY = rf"((?P<month>{_MONTH})\.?[ /](?P<day>\d\d?)|(?P<day_first>\d\d?)(\.|st|nd|rd|th)? (?P<month_last>{_MONTH}))"
_WEEKDAY = rf"((?P<weekday>{_WEEKDAYS.replace(' ', '|')})[a-z]*,? +)?"
_DATE = rf"{_WEEKDAY}({_DAY}(st|nd|rd|th)?\b(,? (?P<year>\d{{4}}))?|(?P<figures>\d+[-/.]\d+[-/.]\d+))"
_TIME = r"(?P<time>\d\d?[.:]\d\d\b( UTC[+-]\d+)?(?! *$))"
_LINE = re.compile(
    rf"(?i)[\s#*\u2022-]*(\(\d+\) *)?(\[?{_DATE}\]?[:,\s]*)?{_TIME}?\s*"
    r"(?P<rest>.*?)\s*(\[(?P<status>[a-z]+)\]\s*)?(\s[@#].*)?$"
)
_POINTS = r"(?:1/2|\d{1,3}(?:\.5|\u00bd)?|\u00bd)"
_PAIR = rf"{_POINTS} ?[-:\u2013] ?{_POINTS}"
_NAME = r"(?=[^\t]*?[^\W\d])(?!(by|round|week|matchday)\b)[^\s,;|(\[](?:(?!\d[-/.]\d)[^\t,;|])*?"
"""It has a letter, and holds no date or score."""
_SCORE = rf"(?P<score>{_PAIR}(,? *({_PAIR}|\([^()]*\d[^()]*\)|a\.?e\.?t\b\.?|pens?\b\.?|ot\b|so\b))*)"
_VERB = r"(?P<win>beats?|def\.?|defeated)|(?P<loss>lost to)|(?P<draw>drew( with)?)|vs?\.?|-"
_FORMS = [
    re.compile(rf"(?i)(?P<first>{_NAME})\s+{form}$")
    for form in (rf"({_VERB})\s+(?P<second>{_NAME})([:,]?\s+{_SCORE})?", rf"{_SCORE}\s+(?P<second>{_NAME})")
]
SIGNATURE = rb"(?m)^[^,;|\t\n]*( \d+ ?[-:] ?\d+ | vs?\.? | beats? | def\.? |\xe2\x80\x93| - .* \d+[-:]\d)[^;|\t\n]*$"
"""A quick test, which a line of a table fails at its first separator."""
_LONGEST, _JOINER = 300, r" (?:[&+/]|and) "
_WITH_A_REMARK = r"(.+?) (?!(?:d[aeiou]s?|del|v[ao]n|l[ae]|[ae]l|bin|ter) )(\(?[a-z].*)"
"""Words in lower case after a name, unless they start a surname, as in Ann van Dijk."""
_HEADING = r"(?i)\s*([=#]|\W*$|.*:\s*$|(round|week|matchday|group|(\w+.)?finals?)\b\D*\d{0,2}\s*$)"
_OPENFOOTBALLS = r"\s*([=#\u25aa\u00bb]|\((?!\d+\))|\[(?!\w+ \w+[ /]\d)|[\w ]+: |.*\||.*\d')"
"""A title, a comment, a round, a group, or the goals of a match."""


def read_lines(name: str, data: bytes, may_be_notes: bool) -> Sheet | None:
    """Return a row for each line that is a match, or None if many lines are not. In a folder, any such line will do."""
    rows: dict[int, dict[str, str | None]] = {}
    is_openfootball, unread, known, date, time = data.lstrip().startswith(b"="), {}, None, None, None
    must_be_read = rf"\s{_PAIR}(\s|$)" if is_openfootball else r"\w"
    for number, line in enumerate((each[:_LONGEST] for each in data.decode().replace("\xa0", " ").split("\n")), 1):
        if not rows and (year := re.match(r"\s*[=#].*?\b((?:1[89]|20)\d\d)\b", line)):
            known = known or dt.date(int(year[1]), 10, 1)
        parts = _LINE.match(line if is_openfootball else re.sub(r"^\s*\d+[.)] (?!\w+ \d{4})", "", line))
        assert parts is not None
        if day := parts["figures"] or parts["day"] or parts["day_first"]:
            known = _day(parts, known) or known
            date, time = parts["figures"] or str(known or f"{day} {_month(parts)}"), None
        elif re.match(_OPENFOOTBALLS if is_openfootball else _HEADING, line):
            continue
        time = (parts["time"] or "").replace(".", ":") or time
        if found := next(filter(None, (form.match(parts["rest"]) for form in _FORMS)), None):
            result = next((each for each in ("win", "loss", "draw") if found.groupdict().get(each)), None)
            rows[number] = {"date": date, "time": time, "1": found["first"], "2": found["second"], "result": result}
            rows[number] |= {"score": _as_score(found["score"]), "status": parts["status"]}
        elif re.search(must_be_read, parts["rest"]) and (rows or date or number > 1):
            unread[number] = line.strip()[:80]
    if len(rows) < max(2, 2 * len(unread)) or (unread and may_be_notes):
        return None
    members = {number: re.split(_JOINER, f"{row['1']} & {row['2']}") for number, row in rows.items()}
    names = {name for each in members.values() for name in each if not name.islower()}
    for number, (*_, last) in () if is_openfootball else members.items():
        if (words := re.match(_WITH_A_REMARK, last)) and words[1] in names:
            raise file_error(
                name, f"{words[2]!r} follows the name {words[1]}. Take it out, or put # before it.", number
            )
    for number, line in unread.items():
        why = "is not a date, nor a match such as 'Ann 2-1 Bo' or 'Ann beat Bo'. Correct it, or put # before it"
        raise file_error(name, f"{line!r} {why}.", number)
    cells = pl.DataFrame(list(rows.values()), infer_schema_length=None)
    sides = {"1": "home", "2": "away"} if is_openfootball else {"1": "side 1", "2": "side 2"}
    cells = cells.select(each for each in cells if each.count()).rename(sides)
    return Sheet(name, cells, pl.Series(list(rows), dtype=pl.UInt32), format="lines", counted_in="line")


def _month(parts: re.Match[str]) -> str:
    return (parts["month"] or parts["month_last"] or "")[:3].lower()


def _day(parts: re.Match[str], before: dt.date | None) -> dt.date | None:
    """A date without a year is in whichever year, next to that of the date `before`, fits its weekday or is nearest."""
    years = [int(parts["year"])] if parts["year"] else range(before.year - 1, before.year + 2) if before else []
    days = []
    for year in [] if parts["figures"] else years:
        with suppress(ValueError):
            month = _MONTHS.split().index(_month(parts)) + 1
            days.append(dt.date(year, month, int(parts["day"] or parts["day_first"])))
    fitting = [day for day in days if _WEEKDAYS.split()[day.weekday()] == (parts["weekday"] or "").lower()]
    return min(fitting or days, key=lambda day: abs(day - (before or day)), default=None)


def _as_score(written: str | None) -> str | None:
    """Put any shoot-out last. The first of the other scores is the final one, even if it is in brackets."""
    if not written or not (kicks := re.search(rf"(?i)(?<!\()\b({_PAIR}) *pens?\b\.?", written)):
        return written
    final = re.search(_PAIR, written.replace(kicks[0], ""))
    return f"{final[0]} ({kicks[1]} pens)" if final else written
