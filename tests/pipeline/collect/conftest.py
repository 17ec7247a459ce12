import pytest

from tests.stand_ins.origin import Origin


@pytest.fixture
def origin(monkeypatch):
    monkeypatch.setattr("pipeline.collect.web.BACKOFF_SECONDS", 0.001)
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    server = Origin()
    yield server
    server.close()


@pytest.fixture
def elsewhere():
    """Another origin, on another port."""
    server = Origin()
    yield server
    server.close()
