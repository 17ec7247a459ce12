from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.news import scheduled
from config.errors import DaybriefError
from pipeline.briefing.preferences.filters import describe, read_filters
from pipeline.briefing.preferences.subject_prefilter import SubjectPrefilter
from pipeline.text.matching import mentions
from tests.support.reader import BANK, BATTERY, CHINESE, EVENTS, FERRY, FIRE, Event, buttons

MACHINE = Event(
    "A knitting machine returns to Bexley mill", "Weavers restored the knitting machine at Bexley mill."
)
BOTH = ["news: at most 20 in a briefing, from feeds with a weight above 1", "tutorial: quality above 0.6"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("tutorials above 0.6; at most 20 news items, from high-weight feeds", BOTH),
        ("Tutorials > 60%, max 20 news from high weight sources.", BOTH),
        ("教程高于０．６；新闻最多20条，来自高权重订阅源", BOTH),
        ("教程質量0.6以上。新聞20條以內，高權重", BOTH),
        ("above 0,5", ["everything: quality above 0.5"]),
        ("no opinion or reposts", ["opinion: hidden", "repost: hidden"]),
        ("no more than 3 opinions", ["opinion: at most 3 in a briefing"]),
        ("only news and tutorials", ["discussion: hidden", "opinion: hidden", "repost: hidden"]),
    ],
)
def test_filters_are_read_as_people_write_them(typed, meant):
    assert [describe(rule, "en") for rule in read_filters(typed, 1, "")] == meant


@pytest.mark.parametrize(
    "typed",
    ["tutorials", "recipes above 0.6", "news above 6", "news below 0.6", "no news above 0.6", "no", ";"],
)
def test_a_filter_that_is_not_understood_is_refused(typed):
    with pytest.raises(DaybriefError):
        read_filters(typed, 1, "")


WORDS = [
    "Mac",
    "ＭＡＣ",
    "café",
    "CAFE",
    "GPT-5",
    "gpt 5",
    "C++",
    "英偉達",
    "Nvidia",
    "华为",
    "華為",
    "™",
    "+",
    " ",
    "US",
]


@given(st.lists(st.sampled_from(WORDS), max_size=4).map("".join))
def test_the_sieve_stops_no_mention(text):
    for subject in WORDS:
        assert SubjectPrefilter([subject]).passes(text) or not mentions(text, subject)
    assert not SubjectPrefilter(["tulip"]).passes(text)


def test_mute_matches_whole_words_and_can_be_listed_and_undone(me, store):
    chinese = CHINESE.report()
    store("Wire", [chinese, MACHINE.report(), FERRY.report()])
    me("/mute mac，Lifeboats")  # The second is only in a summary.
    assert me.titles() == me.titles("/latest") == me.titles("/recap") == [MACHINE.title]
    assert "muted subject “mac”" in me.why(chinese)["text"]
    listing = me("/mute")
    assert [rule["words"] for rule in listing.data] == ["mac", "Lifeboats"]
    me.press(listing, "Lifeboats")
    me("/mute --remove ＭＡＣ")
    assert len(me.titles()) == 3
    assert "not in the list" in me.refused("/unmute mac")


def test_only_a_chats_admins_change_its_rules(me):
    [button] = buttons(me("/mute gossip"))
    for command in ("/mute x", "/follow x", "/filter no news", "/filter interests x", "/mute --remove 1"):
        me.member().refused(command)
    me.member().refused(f"/{button.command}")
    me.elsewhere().refused(f"/{button.command}")
    assert len(me.member()("/mute").data) == 1
    me("/follow Gossip")
    assert me("/mute").data == []


def test_filters_narrow_by_tag_and_weight(me, store, choose):
    ferry = FERRY.report()
    store("Wire", [ferry])
    store("Gadgets", [BATTERY.report()])
    store("Money", [BANK.report()])
    choose("Wire", tags=["world"])
    choose("Money", tags=["world"], weight=2)
    me("/filter news from high-weight feeds --tag World")
    assert set(me.titles()) == set(me.titles("/latest")) == {BATTERY.title, BANK.title}
    assert me.why(ferry)["status"] == "filtered_filter"
    me("/filter --remove 1")
    assert len(me.titles()) == 3
    listing = me("/filter interests chips, not funding rounds")
    assert me.chat.interests == "chips, not funding rounds"
    me.press(listing, "Interests")
    assert me.chat.interests == ""


def test_a_followed_subject_alerts_once_and_outside_quiet_hours(me, store, app, clock):
    store("Wire", [BANK.report()])
    me("/follow Veldmark, ferry, wildfire --alert")
    assert scheduled.alert(app, me.chat) is None  # It came before the subject was followed.
    store("Herald", [FERRY.report(), BATTERY.report()])
    alert = me.deliver(scheduled.alert(app, me.chat))
    assert FERRY.title in alert.text() and BATTERY.title not in alert.text()
    assert scheduled.alert(app, me.chat) is None

    clock.shift(timedelta(hours=11))
    store("Night", [FIRE.report()])
    assert scheduled.alert(app, me.chat) is None
    clock.shift(timedelta(hours=9, minutes=1))
    assert FIRE.title in me.deliver(scheduled.alert(app, me.chat)).text()
    assert set(me.titles()) == {BANK.title, BATTERY.title}


def test_a_broad_subject_does_not_flood(me, store, app, clock):
    me("/follow ferry, bank, battery, chariot, teachers, wildfire, hockey --alert")
    store("Wire", [event.report() for event in EVENTS[:7]])
    assert len(me.deliver(scheduled.alert(app, me.chat)).blocks[1:]) == 5
    assert scheduled.alert(app, me.chat) is None
    clock.shift(timedelta(minutes=61))
    assert len(scheduled.alert(app, me.chat).blocks[1:]) == 2
