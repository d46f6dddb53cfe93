"""Chess time controls, as the PGN standard writes them and as people do."""

import re
from typing import NamedTuple

MOVES = 60
"""FIDE measures a time control by a game of this length."""
_NUMBER = r"\d{1,6}(?:\.\d+)?"
_PERIOD = re.compile(rf"(?:(\d{{1,3}})/)?\*?({_NUMBER})(?:\+({_NUMBER}))?")
_AMOUNT = re.compile(rf"({_NUMBER}) ?(moves?|h(?:ours?|rs?)?\b|m(?:in\w*)?\b|s(?:ec\w*)?\b|'|\")")


class TimeControl(NamedTuple):
    minutes: float
    """For each player, in a game of 60 moves."""
    first_moves: int = MOVES
    """The moves that the first period is for."""


def time_control(text: str | None) -> TimeControl | None:
    text = (text or "").strip().lower()
    periods = [_PERIOD.fullmatch(each) for each in re.split("[:,;]", text.replace(" ", ""))]
    if all(periods):
        return _in_periods([(int(p[1] or MOVES), float(p[2]), float(p[3] or 0)) for p in periods if p])
    if per_move := re.fullmatch(rf"({_NUMBER}) ?s?/move", text):
        return TimeControl(float(per_move[1]))
    return _in_words(text)


def speed_of(text: str | None) -> str | None:
    """FIDE's classes."""
    control = time_control(text)
    return control and ("blitz" if control.minutes <= 10 else "rapid" if control.minutes < 60 else "standard")


def speed_named(event: str | None) -> str | None:
    """From an event's name, if that has just one."""
    found = set(re.findall(r"\b(blitz|rapid|bullet)(?:play)?\b", (event or "").lower()))
    return found.pop().replace("bullet", "blitz") if len(found) == 1 else None


def _in_periods(periods: list[tuple[int, float, float]]) -> TimeControl:
    """Each is its moves, time and increment. The standard has seconds, but nobody means them by 90+30, 15+10 or 3+2."""
    first_moves, time, increment = periods[0]
    is_in_minutes = (time <= 150 and increment >= 30) or (time < 60 and increment >= 2) or (time <= 150 and periods[1:])
    played, minutes = 0, 0.0
    for moves, time, increment in periods + periods[-1:] * MOVES:  # The last period repeats.
        if played < MOVES:
            minutes += time / (1 if is_in_minutes else 60) + increment * min(moves, MOVES - played) / 60
            played += max(moves, 1)
    return TimeControl(minutes, first_moves)


def _in_words(text: str) -> TimeControl | None:
    """Such as: 90 minutes for 40 moves, then 30 minutes, with 30 seconds a move."""
    text = re.sub(r"\b(\d\d)/(\d+)\b ?(?:min\w*|')?", r"\1 moves \2 min ", text)
    text = re.sub(r"\b(?:g|sd)/(\d+)", r"\1 min ", text).replace("''", '"')
    text = re.sub(rf"(?:\+|inc|\bd) ?({_NUMBER}) *$", r" \1 s", text)
    amounts = [(float(number), "moves" if "move" in unit else unit[:1]) for number, unit in _AMOUNT.findall(text)]
    times = [number * (60 if unit == "h" else 1) for number, unit in amounts if unit in ("h", "m", "'")]
    moves = [int(number) for number, unit in amounts if unit == "moves"]
    increment = next((number for number, unit in amounts if unit in ("s", '"')), 0.0)
    reached = 1 + sum(sum(moves[: count + 1]) < MOVES for count in range(len(moves))) if moves else len(times)
    start = re.search(r"from move (\d+)", text)
    with_increment = max(MOVES + 1 - int(start[1]), 0) if start else MOVES
    return TimeControl(sum(times[:reached]) + increment * with_increment / 60, *moves[:1]) if times else None
