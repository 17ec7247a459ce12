import pytest

from pipeline.http.client import TIMEOUTS
from tests.support.article_seeder import ArticleSeeder
from tests.support.stand_ins.origin import Origin


@pytest.fixture
def origin(monkeypatch):
    monkeypatch.setattr("pipeline.http.client.BACKOFF_SECONDS", 0.001)
    # A reply that a test holds back must not be given up on, however slow the machine.
    monkeypatch.setitem(TIMEOUTS, "read", 60)
    monkeypatch.setattr("pipeline.ingest.ingester._PATIENCE_SECONDS", 60)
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


@pytest.fixture
def seeder(app):
    return ArticleSeeder(app)
