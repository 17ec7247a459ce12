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

from config.settings_file import load_settings
from pipeline.newsroom import Newsroom, no_progress
from pipeline.stories import library
from pipeline.stories.library import Library
from pipeline.stories.vector_index import fill, open_vectors, prune, rebuild
from storage.tables.row import utc_now
from storage.vectors import FOLDER, IndexUnavailable, VectorStore
from tests.pipeline.stories.reports import BAKERY, FERRY, file
from tests.stand_ins.newsdesk import Newsdesk


def filled(room):
    return fill(room, no_progress, lambda: False)


def held(room):
    return room.part(open_vectors).collection("articles", room.part(Library).recipe).count()


@pytest.fixture
def closed_home(home):
    with Newsroom(load_settings(home)) as room:
        file(desk := Newsdesk(room), [*FERRY[:2], BAKERY])
        desk.fold()
        assert filled(room) == 3
    return home


def test_each_text_is_stored_once_until_its_story_closes(desk, room):
    file(desk, [FERRY[0], FERRY[0], BAKERY])
    desk.fold()
    filled(room)
    prune(room)
    assert (filled(room), held(room)) == (0, 2)
    rebuild(room, no_progress)
    assert held(room) == 2
    with time_machine.travel(utc_now() + timedelta(days=8)):
        prune(room)
    assert held(room) == 0


def test_the_second_look_joins_translations_that_share_no_name_or_number(desk, room):
    chinese = (
        "乡村面包店凭黑麦面包获得全国大奖",
        "山区一家家庭面包店凭借长时间发酵的黑麦面包赢得全国面包大奖。评委称赞它的外皮和酸香的面包心。"
        "自己磨面粉的店主表示，虽然每天早上排队的人一直排到教堂，他们并不打算扩张。",
    )
    bakery, ferry = file(desk, [BAKERY, chinese]), file(desk, FERRY)
    desk.fold()
    assert len(desk.groups()) == 3
    filled(room)
    assert desk.groups() == [bakery, ferry]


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
    with Newsroom(load_settings(closed_home)) as room:
        filled(room)
        collection = room.part(open_vectors).collection("articles", room.part(Library).recipe)
        assert len(collection.nearest(np.ones(384, np.float32), 5)) == 3


def test_an_index_that_crashed_a_process_is_not_opened_again(closed_home):
    crash = (
        "import os, sys; from config.settings import Settings; from storage.vectors import VectorStore;"
        "VectorStore(Settings(home=sys.argv[1])).use('daybrief-other', 'any', lambda _: os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", crash, closed_home]).returncode == 9
    with Newsroom(load_settings(closed_home)) as room:
        assert (held(room), filled(room), held(room)) == (0, 3, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's limits")
def test_the_index_starts_afresh_after_a_failed_write(closed_home):
    starved = """
import contextlib, resource, sys, numpy
from config.settings import Settings
from storage.vectors import IndexUnavailable, VectorStore
vectors = VectorStore(Settings(home=sys.argv[1])).collection("other", "any")
vectors.count()
for limit in (0, resource.RLIM_INFINITY):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    with contextlib.suppress(IndexUnavailable):
        vectors.upsert([str(limit)], numpy.ones((1, 4), "float32"))
print(vectors.count())
"""
    assert subprocess.run([sys.executable, "-c", starved, closed_home], capture_output=True).stdout == b"1\n"
    with Newsroom(load_settings(closed_home)) as room:
        assert (held(room), filled(room)) == (0, 3)


def test_after_a_change_of_method_or_model_stories_go_on_and_the_index_is_refilled(closed_home, monkeypatch):
    monkeypatch.setattr(library, "METHOD", 0)
    with Newsroom(load_settings(closed_home)) as room:
        late = (desk := Newsdesk(room)).file("Late", *FERRY[2])
        desk.fold()
        assert desk.groups() == [[1, 2, late], [3]]
        assert (filled(room), held(room)) == (4, 4)


def test_a_second_opener_is_refused_and_stories_go_on(desk, room, monkeypatch):
    monkeypatch.setattr("storage.vectors._LOCK_SECONDS", 0)
    other = VectorStore(room.settings)
    other.collection("articles", "any").count()
    ferry = file(desk, FERRY)
    desk.fold()
    assert (desk.groups(), filled(room)) == ([ferry], 0)
    with pytest.raises(IndexUnavailable, match="Another Daybrief process"):
        held(room)
    other.close()
    assert filled(room) == 3


def test_a_chroma_server_takes_the_place_of_the_files_and_may_be_down(home, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setenv("DAYBRIEF_CHROMA_URL", url := f"http://127.0.0.1:{port}")
    with Newsroom(load_settings(home)) as room:
        file(desk := Newsdesk(room), FERRY)
        desk.fold()
        assert filled(room) == 0
        command = [Path(sys.executable).with_name("chroma"), "run", "--path", tmp_path / "served"]
        with subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=subprocess.DEVNULL
        ) as server:
            try:
                while server.poll() is None and not answers(url):
                    time.sleep(0.1)
                assert (filled(room), held(room)) == (3, 3)
                rebuild(room, no_progress)
                assert held(room) == 3
            finally:
                server.kill()
    assert not (home / FOLDER).exists()


def answers(url):
    try:
        return httpx.get(f"{url}/api/v2/heartbeat").is_success
    except httpx.TransportError:
        return False
