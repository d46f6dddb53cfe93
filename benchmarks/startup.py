"""Whole commands on small files."""

import sys
import tempfile
from pathlib import Path

import polars as pl
from numpy.testing import assert_allclose

import arpad
from benchmarks.inputs import as_votes, results
from benchmarks.rows import Row
from benchmarks.timing import ARPAD, best, process

NOTE = "A first run has an empty Numba cache, and compiles whatever it needs."
ON_THE_SAMPLE = (
    "check",
    "history",
    "evaluate",
    "tune",
    "bet --bankroll 100",
    "backtest",
    "simulate",
    "report",
)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for matches in (400, 20_000):
            frame = results(matches, 20)
            (ours, _), (theirs, _) = against_evalica(frame, Path(folder))
            yield Row(
                f"`arpad rate`, {matches:,} matches", ours, "`python -m evalica`", theirs, 1 if matches == 400 else None
            )
        yield Row("`arpad calc`", best(lambda: process(*ARPAD, "calc", 1613, 1609))[0], "`python -m evalica`", theirs)

        yield Row("The first `arpad demo`", cold("demo"), "the limit", 10, 1)
        yield Row(
            "The first `arpad rate`, 20,000 matches", cold("rate", Path(folder) / "results.csv"), "the limit", 10, 1
        )
        first, later = cold("predict", arpad.SAMPLE), best(lambda: process(*ARPAD, "predict", arpad.SAMPLE))[0]
        yield Row("The first `arpad predict`, the sample", first, "a later one", later)
        floor = best(lambda: process(sys.executable, "-c", "import numba, polars"))[0]
        for command in ON_THE_SAMPLE:
            output = Path(folder) / ("out.html" if command == "report" else f"{command.split()[0]}.csv")
            arguments = [*command.split(), arpad.SAMPLE, "-o", output]
            each = best(lambda arguments=arguments: process(*ARPAD, *arguments), least=3)[0]
            yield Row(f"`arpad {command}`, the sample", each, "importing Numba and Polars", floor)


def cold(*arguments):
    """With no compiled kernel on disk."""

    def run():
        with tempfile.TemporaryDirectory() as empty:
            process(*ARPAD, *arguments, NUMBA_CACHE_DIR=empty, TMPDIR=empty)

    return best(run, least=1)[0]


def against_evalica(frame, folder):
    """Each command's time and peak memory on the same matches."""
    ours, theirs = folder / "results.csv", folder / "votes.csv"
    frame.drop("result").write_csv(ours)
    as_votes(frame).write_csv(theirs)
    measured = (
        best(lambda: process(*ARPAD, "rate", ours, "--set", "k=4", "--set", "initial=1000", "-o", folder / "ours.csv")),
        best(
            lambda: process(
                sys.executable, "-m", "evalica", "-i", theirs, "-o", folder / "theirs.csv", "pairwise", "elo"
            ),
            least=1,
        ),
    )
    both = pl.read_csv(folder / "ours.csv").join(
        pl.read_csv(folder / "theirs.csv"), left_on="name", right_on="item", how="full"
    )
    assert_allclose(both["rating"], both["score"], atol=1e-6)
    return measured
