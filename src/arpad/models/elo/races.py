"""A race as Elo sees it: each place is a win over all who are left, by Plackett and Luce's chances."""

from arpad.engine.inlining import inlined
from arpad.engine.races import CHANCE, FIRST_SPARE, SECOND_SPARE, TIED, Race, fact_of
from arpad.engine.state import inside

LEFT, SURPRISE = FIRST_SPARE, SECOND_SPARE


@inlined
def find_surprises(race: Race) -> None:
    """1 for taking a place, less the chances of taking it and each one above it. They add up to zero."""
    work, left = race.work, 0.0
    for entrant in range(race.size - 1, -1, -1):
        left += work[entrant, CHANCE]
        work[entrant, LEFT] = left
    first, earlier = 0, 0.0
    while first < race.size:
        tied = int(fact_of(race, first, TIED))
        inside(tied - 1, race.size - first)
        stop, won, own, passed = first + tied, 0.0, earlier, earlier
        if stop < race.size:  # The last have beaten nobody. Others who tie leave the field by equal parts (Efron).
            won, together = 1.0, work[first, LEFT] - work[stop, LEFT]
            for taken in range(tied):
                remaining = 1.0 - taken / tied if taken else 1.0
                each = 1.0 / (work[stop, LEFT] + remaining * together)
                own, passed = own + remaining * each, passed + each
        for entrant in range(first, stop):
            work[entrant, SURPRISE] = won - work[entrant, CHANCE] * own
        first, earlier = stop, passed
