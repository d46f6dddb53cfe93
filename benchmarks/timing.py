"""Measures calls and whole processes, and sets the results out as rows."""

import gc
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass

ARPAD = [sys.executable, "-m", "arpad"]


@dataclass
class Row:
    work: str
    ours: float
    against: str
    theirs: float
    target: float | None = None
    """How many times better than theirs ours should be."""
    unit: str = "s"

    @property
    def missed(self):
        return self.target is not None and self.theirs / self.ours < self.target

    def __str__(self):
        target = "" if self.target is None else f"{self.target:.3g}x{' MISSED' * self.missed}"
        ratio = self.theirs / (self.ours or math.nan)
        cells = [
            self.work,
            self.shown(self.ours),
            self.against,
            self.shown(self.theirs),
            "" if math.isnan(ratio) else f"{ratio:.3g}x" if ratio < 1000 else f"{ratio:,.0f}x",
            target,
        ]
        return f"| {' | '.join(cells)} |"

    def shown(self, value):
        if not self.unit:
            return f"{value:.4f}"
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        scale, unit = next(
            pair
            for pair in ((1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns"))
            if value * pair[0] >= 0.9995 or pair[0] == 1e9
        )
        return f"{value * scale:.3g} {unit}"


def best(call, per=1, repeats=5, patience=3.0, least=2):
    """The shortest of a few runs, in seconds per item, and what the call returned. Slow calls run fewer times."""
    times = []
    while len(times) < least or (len(times) < repeats and sum(times) < patience):
        gc.collect()
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times) / per, result


def process(*command, **environment):
    """Runs a command to its end, and returns its peak memory in MB."""
    # A fresh parent keeps this process's own memory out of the count.
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", parent, *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return int(done.stdout) / (1e6 if sys.platform == "darwin" else 1e3)
