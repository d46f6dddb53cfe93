"""Every feature on an input and on one ten times larger, which may cost at most twelve times as much."""

import gzip
import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import arpad
from benchmarks.inputs import results
from benchmarks.rows import Growth
from benchmarks.timing import ARPAD, best, process

SIZES = (50_000, 500_000)
NOTE = """The large input has 500,000 matches among 4,000 names, with scores and prices, and the small one a tenth
of each. Time and memory are those of the large one. The target is that it takes at most twelve times as much of either.
The state holds the first nine tenths of the file."""
COMMANDS = (
    "rate",
    "rate --since 2019-01-01",
    "rate --by season",
    "rate --state state.json",
    "rate --output list.xlsx",
    "history",
    "predict",
    "predict --market score",
    "features",
    "crosstable",
    "check",
    "evaluate",
    "tune --model classic",
    "bet --bankroll 100",
    "backtest",
    "report",
    "fide",
)
WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.write_csv().encode(), 1)),
    "parquet": pl.DataFrame.write_parquet,
    "json": pl.DataFrame.write_json,
    "jsonl": pl.DataFrame.write_ndjson,
    "xlsx": lambda frame, path: frame[: frame.height // 5].write_excel(path),
}


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder, frames = Path(name), [priced(size) for size in SIZES]
        for suffix, write in WRITERS.items():
            files = [folder / f"{size}.{suffix}" for size in SIZES]
            for frame, file in zip(frames, files, strict=True):
                write(frame, file)
            yield grown(f"`read`, {suffix}" + ", a fifth of the rows" * (suffix == "xlsx"), arpad.read, files)
        yield grown("`read`, a pandas table", arpad.read, [frame.to_pandas() for frame in frames])
        yield from in_the_library(frames, folder)
        for frame in frames:
            arpad.rate(frame[: frame.height * 9 // 10]).save(folder / f"{frame.height}.state")
        for command in COMMANDS:
            yield as_processes(command, folder)


def priced(size):
    """With 250 matches a name, prices, rating tags, and one day of fixtures."""
    frame, rng = results(size, size // 125, seed=7), np.random.default_rng(7)
    chances = arpad.rate(frame, "adaptive").history()["p_home", "p_draw", "p_away"].to_numpy() + 0.02
    chances = np.minimum(chances * rng.normal(1, 0.03, chances.shape), 0.99)
    frame = frame.with_columns(
        **{
            f"odds_{each}": (1 / column).round(2)
            for each, column in zip(("home", "draw", "away"), chances.T, strict=True)
        },
        **{f"{side}_rating": rng.integers(1700, 2500, size) for side in ("home", "away")},
    )
    return frame.with_columns(pl.when(pl.col("date") < pl.col("date").max()).then(pl.col("result", "^.*_score$")))


def in_the_library(frames, folder):
    matches = list(map(arpad.read, frames))
    for model in ("classic", "nba", "tennis", "adaptive", "auto", "glicko2", "bradley-terry", "fide", "world-football"):
        yield grown(
            f"`rate(...).table()`, `{model}`", lambda each, model=model: arpad.rate(each, model).table(), matches
        )
    ratings = [arpad.rate(each, "adaptive") for each in matches]
    yield grown("`history()`", lambda each: each.history(), ratings)
    yield grown("`history(name)`", lambda each: each.history("Ana Player0"), ratings)
    yield grown(
        "`predict`, 1,000 times",
        lambda each: [each.predict("Ana Player0", "Ana Player8") for _ in range(1000)],
        ratings,
    )
    yield grown("`forecast` of every row", lambda each: each.forecast(each.matches.table()["home", "away"]), ratings)
    yield grown(
        "`save` and `load`", lambda each: (each.save(folder / "state.json"), arpad.load(folder / "state.json")), ratings
    )
    yield grown("`charts.ratings_over_time`", arpad.charts.ratings_over_time, ratings)
    yield grown("`check`", arpad.check, matches)
    players = matches[0].names.sort().head(16).to_list()
    yield grown("`teams`, of 16 players", lambda each: arpad.teams(each, players=players), ratings)
    bets = [(ledger(frame, folder), each) for frame, each in zip(frames, matches, strict=True)]
    yield grown("`settle`, a bet on one match in ten", lambda each: arpad.settle(*each, write=False).table(), bets)
    yield grown("`evaluate`, `nba`", lambda each: arpad.evaluate(each, "nba").table(), matches)
    yield grown("`tune` with no grid, `nba`", lambda each: arpad.tune(each, "nba").held_out, matches)
    sample = arpad.rate(arpad.SAMPLE, "adaptive")
    yield grown("`simulate`, 1M runs of the sample", lambda runs: arpad.simulate(sample, runs=runs), (10**5, 10**6))
    awards = [
        frame.select("date", name="home", event=pl.col("date").dt.strftime("Open %j"), points="home_rating").unique(
            ["date", "name"]
        )
        for frame in frames
    ]
    yield grown("`points`", lambda each: arpad.points(each).table(), awards)


def ledger(frame, folder):
    """Open bets on one match in ten."""
    bets = (
        frame.drop_nulls("result").unique(["date", "home", "away"], keep="none", maintain_order=True).gather_every(10)
    )
    terms = {"book": "Book", "market": "result", "outcome": "home", "stake": 10, "status": "open"}
    bets = bets.select("date", "home", "away", odds="odds_home", **{name: pl.lit(each) for name, each in terms.items()})
    bets.write_csv(path := folder / f"bets-{frame.height}.csv")
    return path


def grown(work, call, inputs):
    return Growth(work, [best(lambda each=each: call(each), repeats=3, patience=1)[0] for each in inputs])


def as_processes(command, folder):
    arguments = command.split() + ["-o", "out.html" if command == "report" else f"{command.split()[0]}.csv"] * (
        "--output" not in command
    )
    arguments = [folder / each if "." in each else each for each in arguments]

    def run(size):
        if "--state" in command:
            shutil.copy(folder / f"{size}.state", folder / "state.json")
        return process(*ARPAD, arguments[0], folder / f"{size}.csv", *arguments[1:])

    small, large = SIZES
    measured = best(lambda: run(small), repeats=2), best(lambda: run(large), repeats=2, least=1)
    return Growth(f"`arpad {command}`", *zip(*measured, strict=True))
