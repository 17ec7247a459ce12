from contextlib import ExitStack, closing
from itertools import count

import pytest

from config.settings_file import load_settings
from pipeline.app import App
from tests.support.stand_ins.origin import Origin


@pytest.fixture(autouse=True)
def no_reranker(home, monkeypatch):
    monkeypatch.setenv("DAYBRIEF_RERANKER_MODEL", "off")


@pytest.fixture
def machine(empty_servers, tmp_path):
    """Opens the test's database from another home, with connections and memory of its own."""
    numbers = count()
    with ExitStack() as stack:
        yield lambda: stack.enter_context(App(load_settings(tmp_path / f"machine-{next(numbers)}")))


@pytest.fixture
def origin():
    with closing(Origin()) as server:
        yield server
