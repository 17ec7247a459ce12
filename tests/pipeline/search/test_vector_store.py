import shutil
import socket
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import httpx
import numpy as np
import pytest
import time_machine
from sqlmodel import select, update

from config.settings_file import load_settings
from pipeline.app import App
from pipeline.progress import no_progress
from pipeline.stories import profile_store
from storage.indexes.vectors import FOLDER, IndexUnavailable, VectorStore
from storage.queries.reader.archive import Bounds
from storage.tables.row import utc_now
from storage.tables.stories import StoredProfile
from tests.support.article_seeder import ArticleSeeder
from tests.support.reports import BAKERY, FERRY, file


def filled(app):
    return app.passage_index.fill(no_progress, lambda: False)


def passages(app):
    return app.vectors.collection("passages", f"word table of {app.embedder.name}")


def held(app):
    return passages(app).count()


@pytest.fixture
def closed_home(home):
    with App(load_settings(home)) as app:
        file(seeder := ArticleSeeder(app), [*FERRY[:2], BAKERY])
        seeder.fold()
        assert filled(app) == 3
    return home


def test_an_older_homes_article_vectors_go_with_its_closed_stories(seeder, app):
    file(seeder, [FERRY[0], BAKERY])
    seeder.chat("Outlet 0", "Outlet 1")  # Or retention would delete their articles.
    seeder.fold()
    assert filled(app) == 2
    app.vectors.collection("articles", "old").upsert(["key"], np.ones((1, 4), np.float32))
    with app.db.write() as session:
        session.connection().execute(update(StoredProfile).values(collection="old"))
    with time_machine.travel(utc_now() + timedelta(days=8)):
        app.retention.apply(utc_now())
    with app.db.read() as session:
        assert not session.exec(select(StoredProfile)).all()
    assert (app.vectors.collection("articles", "old").count(), held(app)) == (0, 2)


def overwrite(pattern):
    def damage(folder):
        files = list(folder.rglob(pattern))
        assert files
        for path in files:
            path.write_bytes(b"\x07damaged" * 500)

    return damage


@pytest.mark.parametrize("damage", [shutil.rmtree, overwrite("chroma.sqlite3"), overwrite("*.bin")])
def test_a_missing_or_damaged_index_comes_back_by_itself(closed_home, damage):
    damage(closed_home / FOLDER)
    with App(load_settings(closed_home)) as app:
        app.passage_index.nearest(["ferry"], Bounds(1))  # Some damage shows only in a search.
        filled(app)
        collection = passages(app)
        assert len(collection.nearest(np.ones(384, np.float32), 5)) == 3


def test_an_index_that_crashed_a_process_is_not_opened_again(closed_home):
    crash = (
        "import os, sys; from config.settings import Settings;"
        "from storage.indexes.vectors import VectorStore;"
        "VectorStore(Settings(home=sys.argv[1])).use('daybrief-other', 'any', lambda _: os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", crash, closed_home]).returncode == 9
    with App(load_settings(closed_home)) as app:
        assert (held(app), filled(app), held(app)) == (0, 3, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's limits")
def test_the_index_starts_afresh_after_a_failed_write(closed_home):
    starved = """
import contextlib, resource, sys, numpy
from config.settings import Settings
from storage.indexes.vectors import IndexUnavailable, VectorStore
vectors = VectorStore(Settings(home=sys.argv[1])).collection("other", "any")
vectors.count()
for limit in (0, resource.RLIM_INFINITY):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    with contextlib.suppress(IndexUnavailable):
        vectors.upsert([str(limit)], numpy.ones((1, 4), "float32"))
print(vectors.count())
"""
    assert subprocess.run([sys.executable, "-c", starved, closed_home], capture_output=True).stdout == b"1\n"
    with App(load_settings(closed_home)) as app:
        assert (held(app), filled(app)) == (0, 3)


def test_after_a_change_of_method_or_model_stories_go_on(closed_home, monkeypatch):
    monkeypatch.setattr(profile_store, "METHOD", 0)
    with App(load_settings(closed_home)) as app:
        late = (seeder := ArticleSeeder(app)).file("Late", *FERRY[2])
        seeder.fold()
        assert seeder.groups() == [[1, 2, late], [3]]


def test_a_second_opener_is_refused_and_stories_go_on(seeder, app, monkeypatch):
    monkeypatch.setattr("storage.indexes.vectors._LOCK_SECONDS", 0)
    other = VectorStore(app.settings)
    other.collection("articles", "any").count()
    ferry = file(seeder, FERRY)
    seeder.fold()
    assert seeder.groups() == [ferry]
    with pytest.raises(IndexUnavailable, match="Another Daybrief process"):
        held(app)
    other.close()
    assert filled(app) == 3


def test_a_chroma_server_takes_the_place_of_the_files_and_may_be_down(home, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("DAYBRIEF_CHROMA_URL", url := f"http://127.0.0.1:{port}")
    with App(load_settings(home)) as app:
        file(seeder := ArticleSeeder(app), FERRY)
        seeder.fold()
        with pytest.raises(IndexUnavailable):
            filled(app)
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", tmp_path / "served"]
        with subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=subprocess.DEVNULL
        ) as server:
            try:
                while server.poll() is None and not answers(url):
                    time.sleep(0.1)
                assert (filled(app), held(app)) == (3, 3)
                app.indexes.rebuild()
                assert held(app) == 3
            finally:
                server.kill()
    assert not (home / FOLDER).exists()


def answers(url):
    try:
        return httpx.get(f"{url}/api/v2/heartbeat").is_success
    except httpx.TransportError:
        return False
