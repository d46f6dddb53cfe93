"""FIDE's two tables, which stand in for the curve. Scores are whole hundredths."""

import numpy as np

from arpad.engine.inlining import inlined

# For each score from 50 to 100: the smallest lead that is expected to make it, and the lead that it is worth.
_SMALLEST_GAP = (
    0, 4, 11, 18, 26, 33, 40, 47, 54, 62, 69, 77, 84, 92, 99, 107, 114, 122, 130, 138, 146, 154, 163, 171, 180,
    189, 198, 207, 216, 226, 236, 246, 257, 268, 279, 291, 303, 316, 329, 345, 358, 375, 392, 412, 433, 457, 485,
    518, 560, 620, 736,
)  # fmt: skip
_WORTH = np.array([
    0, 7, 14, 21, 29, 36, 43, 50, 57, 65, 72, 80, 87, 95, 102, 110, 117, 125, 133, 141, 149, 158, 166, 175, 184,
    193, 202, 211, 220, 230, 240, 251, 262, 273, 284, 296, 309, 322, 336, 351, 366, 383, 401, 422, 444, 470, 501,
    538, 589, 677, 800,
])  # fmt: skip
_EXPECTED = 49 + np.searchsorted(_SMALLEST_GAP, np.arange(_SMALLEST_GAP[-1] + 1), side="right")


@inlined
def expected_hundredths(gap: float) -> int:
    """FIDE's PD."""
    higher: int = _EXPECTED[int(min(abs(gap) + 0.5, len(_EXPECTED) - 1))]
    return higher if gap >= 0 else 100 - higher


@inlined
def performance(opponents_total: float, half_points: float, games: float) -> float:
    """The opponents' mean plus FIDE's dp for the score, rounded."""
    score = int((100.0 * half_points + games) // (2.0 * games))
    lead = _WORTH[score - 50] if score >= 50 else -_WORTH[50 - score]
    return (opponents_total / games + lead + 0.5) // 1.0
