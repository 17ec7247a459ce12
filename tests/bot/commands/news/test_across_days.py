from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlmodel import delete, update

from storage.maintenance import retention
from storage.tables.articles import Article, Extent
from storage.tables.feeds import Feed
from storage.tables.row import utc_now
from tests.support.reader import BANK, EVENTS, FERRY
from tests.support.stand_ins.sites import Post

DAY = timedelta(days=1)


def test_an_update_shows_only_what_is_new_and_links_back(me, store, clock):
    store("Wire", [FERRY.report()])
    [first] = me("/brief").data["stories"]
    earlier = f"https://chat.example/{me.last_id}"
    clock.shift(DAY)
    later = FERRY.update()
    store("Wire", [later])
    message = me("/brief")
    [story] = message.data["stories"]
    assert (story["id"], story["update"], story["kind"]) == (first["id"], True, "update")
    assert (story["title"], story["articles"], story["summary"]) == (later.title, [later.url], FERRY.later)
    assert earlier in [span.url for line in message.blocks[1].lines for span in line]
    assert me.why(later)["status"] == "sent_update"


def test_a_report_that_adds_nothing_is_one_line_and_a_reprint_is_left_out(me, store, clock):
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(DAY)
    retold, reprint = FERRY.retold(), FERRY.report()
    store("Herald", [retold, BANK.report()])
    store("Copycat", [reprint])
    assert me.why(retold)["status"] == "next_coverage"
    message = me("/brief")
    assert [story["title"] for story in message.data["stories"]] == [BANK.title]
    assert [story["articles"] for story in message.data["more_coverage"]] == [[retold.url]]
    assert message.blocks[-1].text() == f"More coverage: {retold.title} (Herald)"
    assert me.why(reprint)["status"] == "reprint_of_sent"
    assert me("/brief").data["more_coverage"] == []


@pytest.mark.parametrize("in_two_feeds", [False, True])
def test_a_material_correction_is_flagged_once(me, store, clock, web, in_two_feeds):
    post = FERRY.report()
    url = store("Wire", [post])
    if in_two_feeds:
        _, content_type, feed = web.served[url.removeprefix(web.base)]
        me(f"/add {web.put('/all.xml', feed.replace(b'Wire', b'Digest'), content_type)}")
    me("/brief")
    clock.shift(timedelta(hours=3))
    store("Wire", [replace(post, text=post.text.replace("thick fog", "dense fog"))])
    assert me.titles("/brief") == []
    clock.shift(timedelta(hours=3))
    store("Wire", [replace(post, text=post.text.replace("212", "121"))])
    [story] = me("/brief").data["stories"]
    assert story["kind"] == "correction" and "121 passengers" in story["summary"]
    assert me.titles("/brief") == []


def test_a_story_closes_after_its_open_days(me, store, clock, app):
    app.settings.story_open_days = 2
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(3 * DAY)
    store("Wire", [FERRY.update()])
    assert [story["update"] for story in me("/brief").data["stories"]] == [False]


def test_nothing_returns_after_deletion_and_pruning(me, store, clock, app):
    post = FERRY.report()
    store("Wire", [post])
    me("/brief")
    clock.shift(100 * DAY)
    with app.db.write() as session:
        session.exec(delete(Feed))
    assert me.why(post)["status"] == "sent_new"
    with app.db.write() as session:
        retention.delete_records(session, utc_now() - 90 * DAY)
    assert me.why(post)["status"] == "sent_long_ago"
    store("Wire", [replace(post, date=None, text=f"{post.text}\n\nThe ship was later towed away.")])
    store("Copycat", [FERRY.report(), BANK.report()])
    assert me.titles("/brief") == [BANK.title]


def test_posts_that_share_only_a_headline_are_both_sent(me, store, clock):
    store("Status", [Post("Harbour weather notice", slug="monday")])
    me("/brief")
    clock.shift(9 * DAY)
    store("Status", [Post("Harbour weather notice", slug="later")])
    assert me.titles("/brief") == ["Harbour weather notice"]


def test_a_recap_shows_how_each_story_developed(me, store, clock):
    assert "no stories" in me("/recap").data["note"]
    store("Wire", [FERRY.report(), BANK.report()])
    for outlet, post in (("Herald", FERRY.retold), ("Post", FERRY.update)):
        clock.shift(DAY)
        store(outlet, [post()])
    ferry, bank = me("/recap").data["stories"]
    assert (ferry["title"], len(ferry["articles"]), bank["developments"]) == (FERRY.title, 3, [])
    assert [step["summary"] for step in ferry["developments"]] == [FERRY.later]
    assert len(me.titles("/brief")) == 2  # A recap uses nothing up.


def test_a_recap_of_a_busy_week_finds_the_widely_reported_and_the_sent(me, store):
    me("/settings length 1")  # So that fewer stories are ranked than there are.
    store("Firehose", [event.report() for event in EVENTS[2:]])
    store("Wire", [FERRY.report(hours_ago=30), BANK.report(hours_ago=30)])
    store("Herald", [FERRY.retold(hours_ago=30)])
    assert me.titles("/recap")[0].startswith(FERRY.title)
    me("/follow Veldmark")
    assert me.titles("/brief") == me.titles("/recap") == [BANK.title]


def test_fourteen_days_of_overlapping_feeds(me, store, clock):
    """Each event breaks in two feeds, is reprinted and retold the next day, then updated, then discussed."""
    feeds = {"Wire": [], "Herald": [], "Copycat": [], "Review": []}
    expected, got, sentences = {}, {}, Counter()
    for day in range(14):
        for outlet, age, write, kind in (
            ("Wire", 0, "report", "new"),
            ("Copycat", 1, "report", None),
            ("Herald", 1, "retold", "coverage"),
            ("Herald", 2, "update", "update"),
            ("Review", 3, "opinion", "follow_up"),
        ):
            if day >= age:
                feeds[outlet].append(post := getattr(EVENTS[day - age], write)())
                expected[id(post)] = post, day, kind
        for outlet, posts in feeds.items():
            if posts:
                store(outlet, posts)  # Nothing ever leaves a feed.
        data = me("/brief").data
        for story in data["stories"] + data["more_coverage"]:
            assert story["update"] == (story["kind"] != "new")
            for url in story["articles"]:
                assert url not in got
                got[url] = day, story["kind"]
            said = story["summary"].removesuffix(".").split(". ")
            # Every invented opinion piece ends in the same words.
            sentences.update((story["id"], sentence) for sentence in said if sentence)
        assert me.titles("/brief") == []
        clock.shift(DAY)
    assert got == {post.url: (day, kind) for post, day, kind in expected.values() if kind}
    assert max(sentences.values()) == 1


@pytest.mark.parametrize("hours", [(9, 2), (2, 9)])
def test_the_latest_toll_leads(me, store, hours):
    posts = [FERRY.report(hours_ago=hours[0]), FERRY.retold(hours_ago=hours[1])]
    for outlet, post, toll in zip(("Wire", "Herald"), posts, (4, 11), strict=True):
        post.title += f", {toll} injured"
        store(outlet, [post])
    assert me.titles() == [max(posts, key=lambda post: post.date).title]


def test_suspect_text_is_shown_in_no_summary_and_no_update(me, store, clock, app):
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(DAY)
    store("Herald", [FERRY.update(), BANK.report()])
    with app.db.write() as session:
        session.exec(update(Article).values(extent=Extent.SUSPECT))
    assert [story["summary"] for story in me("/brief").data["stories"]] == ["", ""]


def test_a_doubtful_match_is_one_new_story(me, store, clock, app):
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(DAY)
    first, second = FERRY.retold(), FERRY.update()
    store("Herald", [first])
    store("Post", [second])
    with app.db.write() as session:
        session.exec(update(Article).where(Article.url == first.url).values(story_confidence=0.3))
    [story] = me("/brief").data["stories"]
    assert (story["update"], set(story["articles"])) == (False, {first.url, second.url})
