import pytest

from tests.stand_ins.origin import Origin


@pytest.fixture
def origin(monkeypatch):
    monkeypatch.setattr("pipeline.collect.web.BACKOFF_SECONDS", 0.001)
    server = Origin()
    yield server
    server.close()


@pytest.fixture
def elsewhere():
    """Another origin, on another port."""
    server = Origin()
    yield server
    server.close()
