"""A progress bar on standard error, once work has gone on long enough to want one."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

PATIENCE = 0.3


class ProgressBar:
    def __init__(self) -> None:
        self._busy = False

    def __call__(self, steps: Iterable[Any], label: str, total: int | None) -> Iterable[Any]:
        """Work within work shows as the outer one."""
        return steps if self._busy or not sys.stderr.isatty() else self._shown(steps, label, total)

    def _shown(self, steps: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
        from rich.console import Console
        from rich.progress import Progress

        bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        task, start = bar.add_task(label, total=total), time.monotonic()
        self._busy = True
        try:
            for step in steps:
                if time.monotonic() - start > PATIENCE:
                    bar.start()
                yield step
                bar.advance(task)
        finally:
            self._busy = False
            if bar.live.is_started:
                bar.stop()
