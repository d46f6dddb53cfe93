"""De-vigging, per market; joint Kelly; and whole backtests."""

import numpy as np
import shin
from numpy.testing import assert_allclose
from penaltyblog.implied import calculate_implied

import arpad
from benchmarks.inputs import REAL_DATA
from benchmarks.timing import Row, best


def rows():
    rng = np.random.default_rng(0)
    odds = 1 / np.minimum(rng.dirichlet([5, 4, 4], 1_000_000) * rng.uniform(1.02, 1.1, (1_000_000, 1)), 0.99)
    ours, chances = best(lambda: arpad.devig(odds, "shin"), len(odds))
    some = odds[:5000].tolist()
    peers = {
        "penaltyblog": (lambda market: calculate_implied(market, method="shin").probabilities, 20),
        "`shin`": (shin.calculate_implied_probabilities, 5),
    }
    for name, (devig, target) in peers.items():
        theirs, found = best(lambda devig=devig: list(map(devig, some)), len(some))
        assert_allclose(chances[: len(some)], found, atol=1e-6)
        yield Row("Shin de-vigging, 1M markets", ours, name, theirs, target)
    joint = {
        count: best(lambda count=count: arpad.kelly(rng.uniform(0.5, 0.56, count), [2] * count, simultaneous=True))[0]
        for count in (20, 200)
    }
    yield Row("Joint Kelly, 200 matches", joint[200], "20 matches", joint[20])
    for name, start in (("premier-league", "2016-08-01"), ("ncaa-men", "2021-08-01")):
        if (path := REAL_DATA / f"bench/{name}.csv").exists():
            matches = arpad.read(path)
            scored = best(lambda matches=matches, start=start: arpad.evaluate(matches, test_from=start).table())[0]
            tested = best(lambda matches=matches, start=start: arpad.backtest(matches, test_from=start).table())[0]
            yield Row(f"`backtest`, {name}, with the model alone beside it", tested, "`evaluate`", scored)
