"""Between an embedded home and the servers."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from config.home_lock import home_lock
from storage.postgres.locks import SERVICE, Locks
from tests.support import servers
from tests.support.stand_ins.sites import Post

pytestmark = pytest.mark.embedded

FERRY = Post("Skerrow ferry resumes", "The Skerrow ferry sailed again after repairs to its propeller. " * 3)
COMET = Post("彗星拖着两条尾巴", "天文学家发现了一颗同时拖着尘埃尾和钠尾的彗星，它将在十月掠过太阳。" * 3)


@pytest.fixture
def urls(empty_servers):
    return ["--database", empty_servers["database_url"], "--chroma", empty_servers["chroma_url"]]


@pytest.fixture
def briefed(daybrief, web):
    daybrief("add", web.feed("Courier", [FERRY]))
    daybrief("fetch")
    daybrief("brief")
    daybrief("save", "1")
    return daybrief.json("articles")


def test_a_moved_home_keeps_everything_and_repeats_nothing(daybrief, urls, briefed, web, home):
    daybrief("index")
    saved = daybrief.json("save")
    moved = daybrief.json("move", *urls)

    assert (moved["feeds"], moved["articles"]) == (1, 1)
    assert (Path(moved["previous"]) / "daybrief.db").exists()
    assert (daybrief.json("articles"), daybrief.json("save")) == (briefed, saved)
    assert FERRY.title in daybrief("search", "propeller")
    daybrief("add", web.feed("星空", [COMET]))
    daybrief("fetch")
    assert [story["title"] for story in daybrief.json("brief")["stories"]] == [COMET.title]
    daybrief("index")
    assert len(servers.execute("SELECT DISTINCT content_hash FROM passagevector", urls[1])) == 2
    assert not [*home.glob("daybrief.db*"), *home.glob("chroma")]
    assert "nothing to move" in daybrief.refusal("move", *urls)


def test_a_move_that_cannot_go_ahead_changes_nothing(
    daybrief, urls, briefed, home, machine, web, monkeypatch
):
    closed = servers.free_port()
    assert "Name both servers" in daybrief.refusal("move", *urls[:2])
    assert "Chroma server cannot be used" in daybrief.refusal("move", *urls[:3], f"http://127.0.0.1:{closed}")
    unreachable = daybrief.refusal(
        "move", "--database", f"postgresql://u:hush@127.0.0.1:{closed}/d", *urls[2:]
    )
    assert "refused" in unreachable and "hush" not in unreachable
    with home_lock(home):
        assert "Stop it" in daybrief.refusal("move", *urls)
    with monkeypatch.context() as patch:
        patch.setenv("DAYBRIEF_DATABASE_URL", urls[1])
        other = machine()
        with closing(Locks(other.db.engine)) as locks:
            assert locks.take(SERVICE)
            assert "running on PostgreSQL" in daybrief.refusal("move", *urls)
        daybrief("add", web.feed("星空", [COMET]))
    assert "needs an empty one" in daybrief.refusal("move", *urls)
    assert not (home / "settings.toml").exists()
    assert daybrief.json("articles") == briefed


def test_backups_cross_both_ways(daybrief, urls, briefed, web, monkeypatch):
    embedded = daybrief.json("backup")["path"]
    monkeypatch.setenv("DAYBRIEF_DATABASE_URL", urls[1])
    daybrief("restore", embedded)
    assert daybrief.json("articles") == briefed
    daybrief("add", web.feed("星空", [COMET]))
    daybrief("fetch")
    both, hosted = daybrief.json("articles"), daybrief.json("backup")["path"]
    daybrief("erase", "--yes")
    assert not daybrief.json("articles")

    monkeypatch.delenv("DAYBRIEF_DATABASE_URL")
    daybrief("restore", hosted)
    assert daybrief.json("articles") == both
    assert COMET.title in daybrief("search", "彗星")


def test_a_database_that_cannot_hold_chinese_is_refused(daybrief, empty_servers, monkeypatch):
    with servers.fresh("ENCODING SQL_ASCII TEMPLATE template0") as settings:
        monkeypatch.setenv("DAYBRIEF_DATABASE_URL", settings["database_url"])
        assert "needs UTF8" in daybrief.refusal("feeds")


def test_a_move_by_the_variables_leaves_servers_that_doctor_checks(daybrief, urls, briefed, monkeypatch):
    monkeypatch.setenv("DAYBRIEF_DATABASE_URL", urls[1])
    monkeypatch.setenv("DAYBRIEF_CHROMA_URL", urls[3])
    assert daybrief.json("move")["articles"] == 1
    assert "The Chroma server answers" in daybrief("doctor")
    monkeypatch.setenv("DAYBRIEF_CHROMA_URL", f"{urls[3]}_absent")
    monkeypatch.setenv("DAYBRIEF_DATABASE_URL", f"{urls[1]}_absent")
    checks = json.loads(daybrief.attempt("doctor", "--json").out)["checks"]
    faults = {check["area"]: check["text"] for check in checks if check["verdict"] == "FAULT"}
    assert {area: "_absent" in text for area, text in faults.items()} == {"database": True, "index": True}
