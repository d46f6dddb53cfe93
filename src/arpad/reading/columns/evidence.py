"""A header only proposes a role. The column's values confirm or refute it."""

from arpad.reading import values
from arpad.reading.formats.sheet import Sheet
from arpad.reading.values import outcomes


def confirmed(sheet: Sheet, proposed: dict[str, str]) -> dict[str, str]:
    roles = dict(proposed)
    if "result" in roles and sheet.format != "pgn" and outcomes.are_scores(sheet.sample[roles["result"]]):
        roles.setdefault("score", roles.pop("result"))
    return {role: header for role, header in roles.items() if role not in _FITS or _FITS[role](sheet, roles)}


def _are_venues(sheet: Sheet, roles: dict[str, str]) -> bool:
    """Not stadiums or towns."""
    column = sheet.sample[roles["venue"]]
    return 2 * values.words(column).count() <= 3 * values.venues(column).count()


def _are_draws(sheet: Sheet, roles: dict[str, str]) -> bool:
    """Draw also heads prices and the parts of a tournament, so it must hold only flags, which the scores bear out."""
    drawn = outcomes.draws(column := sheet.sample[roles["draw"]])
    scores = [values.numbers(sheet.sample[roles[role]]) for role in ("home_score", "away_score") if role in roles]
    if not scores and "score" in roles:
        scores = outcomes.scores(sheet.sample[roles["score"]]).get_columns()
    return values.unread(column, drawn) is None and not (len(scores) > 1 and (drawn & (scores[0] != scores[1])).any())


_FITS = {"venue": _are_venues, "draw": _are_draws}
