from datetime import timedelta

from bot.commands.news.reference import suggest_stories
from bot.commands.request import Request
from tests.support.reader import BANK, CUBS, EVENTS, FERRY, FIRE, buttons
from tests.support.stand_ins.sites import Post


def titles(message):
    return [story["title"] for story in message.data["stories"]]


def unread(message):
    return [not story["read"] for story in message.data["stories"]]


def test_the_timeline_is_paged_and_each_person_has_their_own_read_state(me, store):
    store("Wire", [event.report(hours_ago=1 + 9 * n) for n, event in enumerate(EVENTS[:7])])
    first = me("/latest")
    assert titles(first) == [event.title for event in EVENTS[:5]]
    store("Zoo", [CUBS.report(hours_ago=0)])  # It must not shift the pages.
    second = me.press(first, "Older")
    assert second.replaces and titles(second) == [event.title for event in EVENTS[5:7]]

    marked = me.press(first, "Mark as read")
    assert unread(marked) == [False] * 5
    assert titles(me("/latest --unread")) == [CUBS.title, *titles(second)]
    assert all(unread(me.member()("/latest")))
    assert unread(me.press(marked, "Mark as unread")) == [True] * 5

    me.press(first, "Ferry")
    assert FERRY.title not in me.titles("/latest --unread")
    store("Herald", [FERRY.retold(hours_ago=0)])
    assert "Ferry" in me.titles("/latest --unread")[0]


def test_a_number_means_the_briefing_last_seen_or_replied_to(me, store):
    store("Wire", [FERRY.report(), BANK.report(hours_ago=20)])
    [first] = me("/brief --limit 1").data["stories"]
    first_message = me.last_id
    [second] = me.member()("/brief").data["stories"]
    me("/latest")
    for typed in ("1", "#1", "１", "第1条", second["id"], second["id"].upper()):
        assert me(f"/story {typed}").data["title"] == second["title"]
    assert me("/story 1", reply_to=first_message).data["title"] == first["title"]
    assert "no story 2" in me.refused("/story 2")


def test_saves_are_each_persons_own_and_outlive_the_feed(me, store):
    post = FERRY.report()
    url = store("Wire", [post])
    me("/brief")
    saved = me.press(me("/story 1"), "Save")
    me("/save 1")
    assert [row["url"] for row in me("/save").data] == [post.url]
    assert me.member()("/save").data == []
    me.press(saved, "Undo")
    assert me("/save").data == []

    me("/save 1")
    me(f"/remove {url}")
    listing = me("/save")
    assert [(row["id"], row["title"]) for row in listing.data] == [(None, FERRY.title)]
    me.member().refused(f"/{buttons(listing)[-1].command}")
    assert me.press(listing, "✕").data == []


def test_nothing_leaks_through_a_shared_story_or_a_guessed_id(me, store, app):
    other = me.elsewhere()
    secret, alone = FERRY.update(), BANK.report()
    store("Paid Secrets", [secret, alone], other.chat)
    store("Wire", [FERRY.report()])
    theirs = {story["title"]: story["id"] for story in other("/brief").data["stories"]}
    shared, hidden = theirs[secret.title], theirs[BANK.title]

    commands = [
        "/brief",
        "/latest",
        "/recap",
        "/stories",
        f"/story {shared}",
        f"/save {shared}",
        f"/merge {shared}",
    ]
    said = repr([me(command) for command in commands])
    said += me.why(secret)["text"] + repr(suggest_stories(Request(app, me.chat, me.person, me.role)))
    assert FERRY.title in said
    for private in ("Paid Secrets", "Solvang", "suspended", "Veldmark", secret.url):
        assert private not in said
    assert me.why(secret)["status"] == me.why(alone)["status"] == "never"
    for command in ("/story {}", "/save {}", "/why {}", "/split {}", f"/merge {shared} {{}}"):
        assert me.refused(command.format(hidden)) == me.refused(command.format("s999")).replace(
            "s999", hidden
        )


def test_autocomplete_finds_a_story_by_its_words(me, store, app):
    store("Wire", [FERRY.report(), BANK.report()])
    [(label, value)] = suggest_stories(Request(app, me.chat, me.person, me.role, text="veldMARK"))
    assert label == me(f"/story {value}").data["title"] == BANK.title
    assert suggest_stories(Request(app, me.chat, me.person, me.role, text="100%_")) == []


def test_why_says_where_an_article_stands(me, store, web, app, clock, choose):
    me("/settings length 1")
    top, copy, second = BANK.report(hours_ago=2), BANK.report(), FERRY.report(hours_ago=30)
    advert = Post(
        "Sponsored: 50% off mattresses, buy now", "Use promo code SLEEP50 and shop now. Limited time offer!"
    )
    walled = FIRE.report(teaser=True, hours_ago=40)
    store("Wire", [top, second, advert])
    store("Copycat", [copy])
    url = web.feed("Walled", [walled])
    web.put(walled.url.removeprefix(web.base), "No", status=403)
    me(f"/add {url}")
    choose("Wire", weight=2)

    assert me.titles() == [top.title]
    statuses = [me.why(post)["status"] for post in (top, second, advert)]
    assert statuses == ["waiting", "below_cut", "filtered_advert"]
    assert "passed it over" not in me.why(second)["text"]
    assert "reprint: the copy from Wire leads" in me.why(copy)["text"]
    assert "excerpt" in me.why(walled)["text"] and "403" in me.why(walled)["text"]
    me("/brief")
    assert me(f"/why {top.url}?utm_source=x").data["text"].startswith("Sent on 1 Mar 2027 at 12:")
    assert me("/why 1").data["status"] == "sent_new"
    assert me.why(copy)["status"] == "sent_folded"
    assert me.why(second)["status"] == "below_cut"
    assert "passed it over" in me.why(second)["text"]
    assert "one independent source and a feed weight of 2" in me.why(second)["text"]
    assert me("/why example.org/unknown").data["status"] == "never"
    choose("Wire", max_age_days=1)
    assert me.why(second)["status"] == "filtered_max_age"
    clock.shift(timedelta(days=1, hours=1))  # Its time counts from when its feed brought it.
    store("Later", [EVENTS[-1].report()])
    me("/brief")
    clock.shift(timedelta(days=1))
    assert me.why(second)["status"] == "too_old"


def test_split_and_merge_by_button_are_one_chats_own_and_can_be_undone(me, store):
    other = me.elsewhere()
    retold = FERRY.retold(hours_ago=0.5)
    for chat in (me.chat, other.chat):
        store("Wire", [FERRY.report(), BANK.report()], chat)
        store("Herald", [retold], chat)
    me("/brief --dry-run")
    done = me.press(me.press(me("/story 1"), "Split"), "2")
    assert done.data["articles"] == [retold.url]
    assert (len(me.titles()), len(other.titles())) == (3, 2)
    assert [row["kind"] for row in me("/split").data] == ["split"]
    me.member().refused("/split --undo")
    other.refused(f"/split --undo {done.data['correction']}")
    me.press(done, "Undo")
    assert len(me.titles()) == 2

    merged = me.press(me.press(me("/story 1"), "Merge"), "Veldmark")
    assert (len(merged.data["articles"]), len(me.titles()), len(other.titles())) == (3, 1, 2)
    me("/merge --undo")
    me(f"/split {retold.url}")
    assert len(me.titles()) == 3
    me("/merge 1，2")
    assert len(me.titles()) == 2
    assert "no report “9”" in me.refused("/split 1 9")


def test_why_counts_a_cap_against_an_article(me, store):
    top, second = BANK.report(), FERRY.report(hours_ago=30)
    store("Wire", [top, second])
    assert me.why(second)["status"] == "waiting"
    me("/filter at most 1 news item")
    assert me.titles() == [top.title]
    assert [me.why(post)["status"] for post in (top, second)] == ["waiting", "below_cut"]
