"""Large files."""

import json
import tempfile
from pathlib import Path

import chess.pgn

import arpad
from benchmarks.inputs import results
from benchmarks.rows import Row
from benchmarks.startup import against_evalica
from benchmarks.timing import best

MOVES = "\n".join(" ".join(f"{8 * line + move}. Nf3 Nf6" for move in range(1, 7)) for line in range(7))


def rows():
    with tempfile.TemporaryDirectory() as folder:
        (ours, memory), (theirs, _) = against_evalica(results(5_000_000, 100_000), Path(folder))
        yield Row("`arpad rate`, CSV of 5M matches, 100,000 names", ours, "`python -m evalica`", theirs, 8)
        yield Row("Its peak memory", memory, "the limit", 1500, 1, "MB")
        yield pgn(Path(folder) / "games.pgn", 200_000)
        yield from keyed_json(Path(folder) / "games.json", 10_000)


def keyed_json(path, games):
    """Each record gains an object that nothing uses, whose keys are its players' names. No name comes twice."""
    rows = results(games, 5_000).select("date", "result").cast({"date": str}).to_dicts()
    plain = [row | {"home": f"Player {2 * at}", "away": f"Player {2 * at + 1}"} for at, row in enumerate(rows)]
    keyed = [each | {"serves": {each["home"]: {"aces": 3}, each["away"]: {"aces": 1}}} for each in plain]
    for kind, encoded in {"JSON": json.dumps, "JSON Lines": lambda rows: "\n".join(map(json.dumps, rows))}.items():
        times = []
        for records in (keyed, plain):
            path.write_text(encoded(records))
            seconds, matches = best(lambda: arpad.read(path))
            assert len(matches) == games
            times.append(seconds)
        work = f"`read`, {games:,} {kind} records with unused objects keyed by {2 * games:,} names"
        yield Row(work, times[0], "the same without them", times[1], 1 / 3)


def pgn(path, games):
    with path.open("w", encoding="utf-8") as file:
        for date, _, white, black, *_, result in results(games, 5_000).iter_rows():
            tags = {
                "Event": "Open",
                "Site": "?",
                "Date": f"{date:%Y.%m.%d}",
                "Round": 1,
                "White": white,
                "Black": black,
            }
            tags |= {
                "Result": {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}[result],
                "WhiteElo": 1800,
                "BlackElo": 1750,
                "ECO": "A04",
            }
            file.writelines(f'[{tag} "{value}"]\n' for tag, value in tags.items())
            file.write(f"\n{MOVES} {tags['Result']}\n\n")

    def with_python_chess():
        with path.open(encoding="utf-8") as file:
            return [(tags["White"], tags["Black"]) for tags in iter(lambda: chess.pgn.read_headers(file), None)]

    (ours, matches), (theirs, pairs) = best(lambda: arpad.read(path), games), best(with_python_chess, games)
    assert matches.table().select("home", "away").rows() == pairs
    return Row("`read`, per PGN game", ours, "python-chess `read_headers`", theirs, 5)
