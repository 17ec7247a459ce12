"""Casting, listing and undoing votes."""

from datetime import timedelta

import pytest

from storage.tables.row import utc_now
from tests.support.reader import BANK, FERRY, FIRE, buttons


@pytest.fixture
def briefed(me, store):
    """The entries of a delivered briefing."""
    store("Wire", [FERRY.report(), BANK.report(), FIRE.report()])
    store("Herald", [FERRY.retold()])
    return me("/brief").data["stories"]


def cast(reader):
    return {(vote["kind"], vote["title"]) for vote in reader("/votes").data}


def test_stories_are_named_by_number_id_or_link_and_several_at_once(me, briefed):
    one, two, three = briefed
    me(f"/like 1, {two['id']} {three['articles'][0]}")
    assert cast(me) == {("like", entry["title"]) for entry in briefed}
    me(f"/dislike {one['articles'][0]}")
    me("/like --remove 2")
    assert cast(me) == {("dislike", one["title"]), ("like", three["title"])}
    assert "no such vote" in me.refused("/like --remove 1")


def test_a_person_has_one_vote_on_a_story_whichever_report_they_name(me, briefed):
    assert len(briefed[0]["articles"]) == 2
    for named in (*briefed[0]["articles"], "1", " ".join(briefed[0]["articles"])):
        me(f"/like {named}")
    assert len(me("/votes").data) == 1


def test_an_unknown_link_is_named_and_loses_no_other_vote(me, briefed):
    assert "news.example/x" in me.refused("/like https://news.example/x")
    assert me("/like 1 https://news.example/x").data["unknown"] == ["https://news.example/x"]
    assert len(cast(me)) == 1
    me.refused("/like 2 99")
    assert len(cast(me)) == 1


def test_a_reply_to_a_briefing_asks_which_story(me, briefed):
    choices = me("/dislike", reply_to=me.last_id)
    assert len(buttons(choices)) == 3
    done = me.press(choices, "2. ")
    assert cast(me) == {("dislike", briefed[1]["title"])}
    me.press(done, "Undo")
    assert not cast(me)


def test_a_save_counts_until_it_is_removed(me, briefed):
    me("/save 2 3")
    me("/save --remove 3")
    assert cast(me) == {("save", briefed[1]["title"])}
    me("/votes --clear")
    assert not cast(me) and len(me("/save").data) == 1


def test_votes_are_private_to_the_person_and_the_chat(me, briefed):
    me("/like 1")
    [undo] = buttons(me("/votes"))
    for stranger in (me.member(), me.elsewhere()):
        assert not cast(stranger)
        stranger.refused(f"/{undo.command}")
        stranger("/votes --clear")
    me.elsewhere().refused(f"/like {briefed[0]['articles'][0]}")
    assert len(cast(me)) == 1


def test_votes_outlive_their_articles_and_go_with_the_chats_data(me, app, clock, briefed):
    me("/like 1 2")
    clock.shift(timedelta(days=4000))
    app.retention.apply(utc_now())
    assert not me("/stories").data
    me.press(me("/votes"), "✕ 1")
    [exported] = me("/data").data["vote"]
    assert cast(me) == {("like", exported["title"])}
    app.retention.erase_chat(me.chat)
    assert not cast(me)
