import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from tests.support.running import Running
from tests.support.stand_ins.telegram import Telegram

SECRET = "s3cretT0kenAb12Cd34"


@pytest.mark.embedded
def test_erasing_leaves_no_trace_in_the_homes_files(daybrief, follow, home, web, ferry):
    follow(web.feed("Courier", [ferry]) + f"?token={SECRET}")
    for step in ("mute zeppelins", "settings length 3", "brief", "save 1", "index"):
        daybrief(*step.split())
    exported = json.loads(daybrief("data"))
    assert SECRET in exported["feeds"][0]["url"] and exported["chat"]["length"] == 3
    assert [article["title"] for article in exported["articles"]] == [ferry.title]
    assert (exported["rule"][0]["words"], exported["savedstory"][0]["title"]) == ("zeppelins", ferry.title)

    unsaved = [path.read_bytes() for path in home.glob("chroma/*/*/data_level0.bin")]
    assert unsaved and not any(map(any, unsaved))  # Chroma would fill these with old memory.

    assert "--yes" in daybrief.refusal("erase")
    assert daybrief.json("feeds")
    daybrief("erase", "--yes")
    left = daybrief.json("data")
    assert left.pop("chat")["length"] == 10 and not any(left.values())
    everything = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert [
        word for word in (SECRET.lower(), "zeppelin", "kerrow", "ropel") if word.encode() in everything
    ] == []


@pytest.mark.embedded
def test_erasing_removes_the_vectors_from_chromas_files(daybrief, follow, home, web, ferry):
    follow(web.feed("Courier", [ferry]))
    daybrief("index")

    def holds(vector):
        return any(vector in path.read_bytes() for path in home.glob("chroma/**/*") if path.is_file())

    with closing(sqlite3.connect(next(home.glob("chroma/*/chroma.sqlite3")))) as chroma:
        logged = chroma.execute("SELECT topic, vector FROM embeddings_queue").fetchall()
    vectors = [vector[:256] for _, vector in logged]
    assert len({topic for topic, _ in logged}) == 1 and all(map(holds, vectors))
    daybrief("erase", "--yes")
    assert not any(map(holds, vectors))


async def test_a_group_exports_and_erases_only_its_own(home, web, ferry, comet, clock):
    shared, private = web.feed("Courier", [ferry]), web.feed("Sky", [comet]) + f"?token={SECRET}"
    async with Telegram() as server, Running(home, server, reranker_model="off"):
        owner, group = server.private(), server.group()
        member = group.member(7)
        await owner.command(f"/add {shared}")
        await group.command(f"/add {shared} {private}")
        await group.command("/brief")
        await member.command("/save 1")
        assert (await group.command("/data")).file is None
        exported = owner.unread().file.content.decode()
        assert "Sky" in exported and SECRET in exported and "telegram:7" not in exported

        question = await group.command("/erase")
        await member.press("Erase everything", on=question, answered=None)
        clock.shift(timedelta(hours=1))
        assert "cannot be undone" in (await group.press("Erase everything", on=question)).text
        assert "Sky" in (await group.command("/feeds")).text
        await group.command("/erase")
        assert "Erased" in (await group.press("Erase everything")).text
        assert "no feeds" in (await group.command("/feeds")).text
        assert ferry.title in (await owner.command("/brief")).text
