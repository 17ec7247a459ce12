"""Ordinary use that could bring old news back, or hide new news behind it."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlmodel import update

from storage.tables.articles import Article
from tests.support.reader import BANK, FERRY, Event
from tests.support.stand_ins.sites import Post

DAY = timedelta(days=1)
SENTENCES = FERRY.text.split("\n\n")


def kinds(message):
    return [story["kind"] for story in message.data["stories"] + message.data["more_coverage"]]


@pytest.mark.parametrize("away", [6.1, 11])
def test_a_story_is_open_by_the_reports_date_however_late_the_next_briefing(me, store, clock, away):
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(DAY)
    store("Herald", [FERRY.retold()])
    clock.shift(away * DAY)
    assert kinds(me("/brief")) == ["coverage"]


def test_a_long_running_story_remembers_its_first_report(me, store, clock):
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(4 * DAY)
    store("Post", [FERRY.update()])
    assert kinds(me("/brief")) == ["update"]
    clock.shift(4 * DAY)
    store("Herald", [FERRY.retold()])
    assert kinds(me("/brief")) == ["coverage"]


def test_a_report_taken_for_a_new_story_repeats_no_sentence(me, store, clock, app):
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(DAY)
    store("Post", [FERRY.update()])
    with app.db.write() as session:
        session.exec(update(Article).values(story_confidence=0.3))
    [story] = me("/brief").data["stories"]
    assert (story["kind"], story["summary"]) == ("new", FERRY.later)


def test_one_briefing_says_a_sentence_once(me, store, clock):
    store("Wire", [FERRY.report()])
    me("/brief")
    clock.shift(DAY)
    essay = FERRY.opinion()
    store("Post", [FERRY.update(), replace(essay, text=f"{FERRY.later}\n\n{essay.text}")])
    assert me("/brief").text().count(FERRY.later) == 1


def test_leaving_out_a_told_sentence_gives_its_speakers_words_to_nobody_else(me, store, clock):
    told = "Harbour master Tom Reed ordered an inquiry into the Marigold ferry grounding."
    store("Wire", [Post(FERRY.title, f"{SENTENCES[0]}\n\n{told}")])
    assert told in me("/brief").text()
    clock.shift(DAY)
    other = "I think that Mayor Bo Lund should answer for the Marigold ferry grounding off Skerrow Point."
    leaning = "He admitted that the Skerrow Point buoy had been broken since June."
    store("Review", [Post(FERRY.opinion().title, "\n\n".join([other, told, leaning]))])
    assert [story["summary"] for story in me("/brief").data["stories"]] == [other]


@pytest.mark.parametrize("text", ["", SENTENCES[0][:70] + "…", FERRY.text])
def test_a_site_that_moves_brings_nothing_back(me, store, clock, text):
    post = Post(FERRY.title, text)
    url = store("Wire", [post])
    me("/brief")
    clock.shift(DAY)
    store("Wire", [replace(post, slug="moved")])
    assert kinds(me("/brief")) == []
    me(f"/remove {url}")
    store("The Wire", [moved := replace(post)])
    assert kinds(me("/brief")) == []
    assert me.why(moved)["status"] == "reprint_of_sent"


def test_removing_and_adding_a_feed_brings_nothing_back(me, store, clock):
    posts = [FERRY.report(), BANK.report(teaser=True)]
    url = store("Wire", posts)
    me("/brief")
    me(f"/remove {url}")
    clock.shift(DAY)
    store("Wire", [*posts, FERRY.update()])
    assert kinds(me("/brief")) == ["update"]


def test_a_story_split_from_a_sent_one_was_only_a_link_and_is_still_news(me, store, clock, choose):
    folded = BANK.report(hours_ago=9)
    store("Wire", [FERRY.report()])
    store("Money", [folded])
    choose("Wire", weight=3)
    me("/brief --dry-run")
    me("/merge 1 2")
    assert "Veldmark" not in me("/brief").data["stories"][0]["summary"]
    me(f"/split {folded.url}")
    clock.shift(DAY)
    store("Herald", [BANK.retold()])
    assert kinds(me("/brief")) == ["new"]


def test_merging_into_a_sent_story_repeats_nothing(me, store, clock):
    store("Wire", [FERRY.report()])
    [sent] = me("/brief").data["stories"]
    store("Money", [BANK.report()])
    [waiting] = me("/brief --dry-run").data["stories"]
    me(f"/merge {sent['id']} {waiting['id']}")
    [story] = me("/brief").data["stories"]
    assert (story["kind"], story["title"]) == ("update", BANK.title)
    assert "Marigold" not in story["summary"]


@pytest.mark.parametrize(
    ("hours_ago", "more", "kind"),
    [(20, "", "coverage"), (0, "", "update"), (20, ", pilot arrested", "update")],
)
def test_an_earlier_toll_is_no_update(me, store, hours_ago, more, kind):
    def toll(count, more=""):
        said = f"{count} injured{more}"
        return Event(f"{FERRY.title}, {said}", f"The grounding left {said}.\n\n{FERRY.text}")

    store("Wire", [toll(11).report(hours_ago=2)])
    me("/brief")
    store("Herald", [toll(4, more).report(hours_ago=hours_ago)])
    assert kinds(me("/brief")) == [kind]
