import pytest

from cyrrus.storage import queue


@pytest.fixture
def impatient(monkeypatch):
    """Turns give up on a failing database sooner, so that tests of outages are short."""
    monkeypatch.setattr(queue, "PATIENCE", 0.5)
    monkeypatch.setattr(queue, "STALL_PATIENCE", 1.0)
    monkeypatch.setattr(queue, "_SLOW_RETRY_SECONDS", 0.05)
