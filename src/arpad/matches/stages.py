"""How far into a tournament a match is."""

import re

GROUP, KNOCKOUT, LAST_EIGHT = range(3)
STAGES = {
    GROUP: r"group|robin|^rr$|league",
    KNOCKOUT: r"round of (16|32|64)|last (16|32|64)|^r(16|32|64)$|1/(8|16)|eighth|knock.?out|play.?off",
    LAST_EIGHT: r"^(qf|sf|f|br)$|quarter|semi|final|bronze|(third|3rd).place",
}


def stage_of(name: str) -> int | None:
    return next((stage for stage, pattern in STAGES.items() if re.search(pattern, name.strip().lower())), None)
