import pytest

from bot.conversation.access import ensure_terminal
from config.settings import Settings
from pipeline.app import App
from tests.support.reader import Reader
from tests.support.stand_ins.sites import Sites


@pytest.fixture(scope="module", params=["reranker", "embedder"])
def demo_room(request, tmp_path_factory):
    """The demo's articles, read once for a module, with and without the reranker."""
    settings = Settings(home=tmp_path_factory.mktemp("demo") / "home", allow_private_hosts=True)
    if request.param == "embedder":
        settings.reranker_model = "off"
    sites = Sites()
    with App(settings) as app:
        app.reranker.fetch(lambda: False)
        if app.reranker.is_missing:
            pytest.skip("The reranker could not be downloaded")
        ensure_terminal(app.db)
        Reader(app)(f"/add {' '.join(sites.samples())}")
        yield app
    sites.close()


@pytest.fixture
def reader(demo_room):
    return Reader(demo_room)


@pytest.fixture
def me(monkeypatch, request):
    """A reader with an empty home and no reranker, so that a result does not depend on a download."""
    monkeypatch.setenv("DAYBRIEF_RERANKER_MODEL", "off")
    return Reader(request.getfixturevalue("app"))
