import pytest

from arpad.club import store
from arpad.engine.compiler import small_jobs_interpreted


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    """No other program is saving the sheet, and a club's few matches need no compiler."""
    monkeypatch.setattr(store, "QUIET", 0)
    with small_jobs_interpreted():
        yield
