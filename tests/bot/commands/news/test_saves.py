"""A save keeps its reports, whatever becomes of their feeds."""

from datetime import timedelta

import pytest

from storage.maintenance import chat_data
from storage.tables.row import utc_now
from tests.support.reader import BANK, FERRY

HOUR = timedelta(hours=1)


@pytest.fixture
def saved(me, store, clock):
    """A saved story's posts by their feeds. The last joined it after the save."""
    posts = [FERRY.report(hours_ago=3), FERRY.retold(hours_ago=2), FERRY.update()]
    urls = [store("Wire", [posts[0], BANK.report()]), store("Herald", [posts[1]])]
    me("/brief")
    me("/save 1")
    clock.shift(HOUR)
    return dict(zip([*urls, store("Post", [posts[2]])], posts, strict=True))


def opened(reader):
    return reader.press(reader("/save"), FERRY.title[:15])


@pytest.mark.parametrize("removed", [slice(0, 1), slice(1, 3), slice(0, 3)])
def test_texts_and_links_outlive_their_feeds_and_the_retention(me, app, clock, saved, removed):
    for url in list(saved)[removed]:
        me(f"/remove {url}")
    for days in (0, 4000):
        clock.shift(timedelta(days=days))
        app.retention.apply(utc_now())
        message = opened(me)
        assert [(r["url"], r["text"]) for r in message.data["reports"]] == [
            (p.url, p.text) for p in saved.values()
        ]
        assert FERRY.later in message.file.content.decode() and "Herald" in message.text()


def test_a_copy_is_private_and_takes_nothing_from_feeds_that_the_chat_lacks(me, store, clock, saved):
    other = me.elsewhere()
    for url in saved:
        me(f"/remove {url}")
    store("Post", [later := FERRY.opinion()], other.chat)
    assert later.url not in repr(opened(me))
    [save] = me("/save").data
    for stranger in (other, me.member()):
        assert "not among" in stranger.refused(f"/save --open {save['number']}")


def test_a_feed_that_comes_back_doubles_nothing(me, saved):
    me(f"/remove {next(iter(saved))}")
    me("/remove undo")
    [save] = me("/save").data
    assert save["id"] and len(me(f"/save --open {save['number']}").data["reports"]) == 3


@pytest.mark.parametrize("erasing", [True, False])
def test_the_copies_go_with_the_save_or_the_chat(me, app, saved, erasing):
    def copies():
        with app.db.read() as session:
            return len(chat_data.rows(session, me.chat_id)["savedreport"])

    assert copies() == 2
    app.retention.erase_chat(me.chat) if erasing else me("/save --remove 1")
    assert copies() == 0
