import subprocess
import sys
from datetime import timedelta

from bot.commands.news import scheduled
from bot.messages.message import Message
from tests.support.reader import BANK, BATTERY, CHARIOT, CHINESE, CUP, EVENTS, FERRY, FIRE, STRIKE
from tests.support.stand_ins.sites import Post

ESSAY = Post(
    "Opinion: why we should mend our own clocks",
    "\n\n".join(
        [
            "I believe that we have forgotten how to mend things, and I think that we are poorer for it.",
            "My grandfather kept one clock going for sixty years, because he understood every wheel in it.",
            "We should teach repair in schools, since a child who has opened a machine no longer fears it.",
            "Critics say that new goods are cheaper, but that argument ignores what we throw away.",
            "In my view the right to repair matters as much as the right to buy, and our laws must say so.",
        ]
        + [
            f"Consider workshop {n}, where I watched volunteers restore {n + 11} radios in an afternoon."
            for n in range(20)
        ]
    ),
)


def test_one_entry_for_an_event_with_the_rest_folded(me, store, choose):
    first, second = FERRY.report(), FERRY.retold()
    store("Harbour Times", [first, BANK.report()])
    store("Coast Herald", [second])
    choose("Harbour Times", weight=2)
    message = me("/brief")
    top, other = message.data["stories"]
    assert set(top["articles"]) == {first.url, second.url}
    assert (top["number"], top["update"], other["title"]) == (1, False, BANK.title)
    assert all(sentence in other["summary"] for sentence in BANK.text.split("\n\n"))

    block = message.blocks[1]
    showing = "".join(span.text for line in block.lines for span in line)
    assert "212 passengers" in showing and "Lifeboats" not in showing
    assert [span.url for span in block.title if span.url] == top["articles"][:1]
    assert [span.url for line in block.folded for span in line if span.url] == top["articles"][1:]
    opened = me.press(message, "1").data
    assert [r["url"] for r in opened["reports"]] == [first.url, second.url]


def test_only_what_was_delivered_is_recorded(me, store):
    store("Wire", [event.report() for event in EVENTS[:4]])
    everything = me.titles("/brief --dry-run")
    assert me.member().titles("/brief") == everything
    undelivered = me.draft("/brief")
    assert me.titles() == everything

    me.deliver(Message(undelivered.blocks[:2]))  # The heading and the first story.
    assert set(me.titles()) == set(everything[1:])
    short = me("/brief --limit 2")
    assert short.data["left_out"] == 1
    assert "1 more story did not fit: /latest" in short.text()
    assert len(me.titles("/brief")) == 1
    assert "Nothing new since the last briefing" in me("/brief").data["note"]


def test_an_empty_briefing_says_why(me, store, web, app, clock):
    assert "follows no feeds" in me("/brief").data["note"]
    old = FERRY.report(hours_ago=24 * 5)
    url = store("Wire", [old])
    assert "nothing new in the last two days" in scheduled.briefing(app, me.chat).text()
    assert me.why(old)["status"] == "too_old_when_added"
    assert me.titles("/latest") == [FERRY.title]

    store("Daily", [BANK.report()])
    me("/mute Veldmark")
    assert "muted or filtered" in me("/brief").data["note"]
    web.put(url.removeprefix(web.base), "Gone", status=410)
    app.ingester.fetch(None)
    assert me("/brief").text().endswith("Wire has trouble: /feeds")


def test_a_weighty_or_followed_story_comes_first_and_no_feed_crowds(me, store, choose):
    store("Firehose", [event.report(hours_ago=1) for event in EVENTS[4:]])
    store("Weekly", [BANK.report(hours_ago=30)])
    store("Digest", [CHARIOT.report(hours_ago=30)])
    assert {BANK.title, CHARIOT.title} < set(me.titles("/brief --dry-run --limit 4"))
    choose("Digest", weight=3)
    assert me.titles()[0] == CHARIOT.title
    choose("Digest", weight=1)
    me("/follow interest rate")
    assert me.titles()[0] == BANK.title


def test_room_is_kept_for_an_essay(me, store):
    store("Wire", [event.report() for event in EVENTS[:6]])
    store("Herald", [event.retold() for event in EVENTS[:6]])
    store("Notebook", [Post(ESSAY.title, ESSAY.text, hours_ago=40)])
    assert me.titles("/brief --dry-run --limit 4")[3] == ESSAY.title
    assert ESSAY.title not in me.titles("/brief --dry-run --limit 3")


def test_every_starred_post_appears_once(me, store, choose, clock):
    posts = [event.report() for event in EVENTS[:5]]
    store("Friend", posts)
    choose("Friend", starred=True)
    me("/filter no news")
    assert me.why(posts[0])["status"] == "next_starred"
    data = me("/brief --limit 2").data
    assert sorted(s["articles"][0] for s in data["stories"] + data["starred"]) == sorted(p.url for p in posts)
    assert (len(data["stories"]), data["left_out"]) == (2, 0)
    assert me("/brief").data["starred"] == me("/brief").data["stories"] == []


def test_tags_give_headings_but_no_places_and_narrow(me, store, choose):
    for number in range(3):
        store(f"World {number}", [event.report() for event in EVENTS[3 + 3 * number : 6 + 3 * number]])
        choose(f"World {number}", tags=["World"])
    store("Gadgets", [BATTERY.report(hours_ago=20)])
    choose("Gadgets", tags=["科技与数码产品"])
    assert BATTERY.title not in me.titles("/brief --dry-run --limit 3")
    message = me("/brief --dry-run")
    assert [story["tag"] for story in message.data["stories"]] == ["World"] * 9 + ["科技与数码产品"]
    assert "▍科技与数码产品\n\n10. " in message.text()
    assert BATTERY.title not in me.titles("/brief --dry-run #world")
    narrowed = me("/latest 科技与数码产品")
    assert me.press(narrowed, "Unread only").data["stories"][0]["title"] == BATTERY.title
    assert "World" in me.refused("/brief sport")


def test_caps_hold_unless_a_limit_is_given(me, store):
    posts = [event.report() for event in EVENTS[:5]]
    store("Wire", posts)
    me("/filter at most 2 news items")
    assert len(me.titles()) == 2
    assert "news: at most 2" in me.why(posts[0])["text"]
    assert len(me.titles("/brief --dry-run --limit 5")) == 5


def test_after_a_break_there_is_one_catch_up(me, store, clock):
    store("Wire", [FERRY.report()])
    me("/brief")
    for event in (BANK, STRIKE, FIRE, CUP):
        clock.shift(timedelta(hours=40))
        store("Wire", [event.report()])
    clock.shift(timedelta(days=3))
    catch_up = me("/brief --limit 2")
    assert "Catching up" in catch_up.text() and len(catch_up.data["stories"]) == 2
    assert [button.command for row in catch_up.buttons for button in row] == [
        "brief",
        "latest",
        "vote like",
        "vote dislike",
    ]
    assert len(me.titles("/brief")) == 2


def test_a_chinese_chat_reads_chinese(me, store):
    store("澜川日报", [CHINESE.report()])
    me("/settings language zh")
    message = me("/brief")
    assert message.text().startswith("每日简报 · 3月1日 周一")
    assert message.data["stories"][0]["summary"] == CHINESE.text.replace("\n\n", "")


def test_a_headline_cut_from_the_first_sentence_is_said_once(me, store):
    first = "澜川科技周二在云江市发布了一款面向Mac电脑的扩展坞，这款产品可以同时连接三台显示器，"
    first += "并为笔记本电脑供电，首批将于下月开始发货，售价为899元。"
    text = f"云江日报讯（记者 李明）{first}"
    store("澜川日报", [Post(text[:70], f"{text}\n\n公司表示，明年还将推出更小的型号。")])
    assert me("/brief").text().count(first[:20]) == 1


def test_bad_input_is_named(me):
    assert "pdf" in me.refused("/brief --format pdf")
    assert "zero" in me.refused("/brief --limit zero")
    assert "100" in me.elsewhere().refused("/brief --limit 5000")
    assert "s7" in me.refused("/story 7")
    assert "such as 3" in me.refused("/story the ferry one")
    assert "link" in me.refused("/why")
    assert me.refused("/timeline 0 1 all show")
    assert me.refused("/story s" + "9" * 30)


def test_a_briefing_loads_no_model(daybrief, web):
    daybrief("add", web.feed("Wire", [FERRY.report()]))
    daybrief("fetch")
    script = "import sys; from bot.cli.main import run; run(['brief']); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert FERRY.title in printed
    assert not {"onnxruntime", "chromadb", "anthropic", "scipy"} & set(printed.split())
