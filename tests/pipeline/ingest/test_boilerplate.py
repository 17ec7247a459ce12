"""Text that a feed repeats from item to item is left out, and news that it repeats is kept."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.ingest.boilerplate.detection import Sample, find_boilerplate
from pipeline.ingest.boilerplate.pieces import without
from tests.support.reader import BANK, BATTERY, CHARIOT, CHEESE, CUP, EVENTS, FERRY
from tests.support.stand_ins.sites import Post

SPONSOR = (
    "Today's edition comes to you thanks to Pillowby, whose mattresses ship free. Try one for ninety nights."
)
OTHER_SPONSOR = (
    "Our thanks go to Kettlewick, roasters of small-batch coffee, for backing this week's editions."
)
NOTICE = "Wir prüfen gerade, ob Sie ein Mensch sind. Bitte lösen Sie das Rätsel, um fortzufahren."
THREE = (FERRY, BANK, CHARIOT)


def cleaned(samples):
    keys = find_boilerplate([Sample(*sample) for sample in samples])
    return [without(text, keys) for _, text in samples]


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.parametrize(
    "shape",
    [
        SPONSOR + "\n\n{text}",
        "{text}\n\n" + SPONSOR + "\n\nShare",
        SPONSOR + " {text}",
        "{text} " + SPONSOR,
        "{text}\n\n本号所有文章均由会员资助，加入会员即可畅读全部内容。",
        "{text}\n\nОформите подписку, чтобы читать дальше без ограничений.",
        "Preprint 27.{number}v2 Status: {status} Synopsis: {text}",
    ],
)
def test_boilerplate_is_left_out_wherever_it_stands(shape, count):
    events = EVENTS[:count]
    samples = [
        (e.title, shape.format(text=e.text, number=100 + n, status=["fresh", "revised"][n % 2]))
        for n, e in enumerate(events)
    ]
    assert cleaned(samples) == [event.text for event in events]


def test_a_sponsor_in_the_middle_of_numbered_episodes():
    samples = [
        (
            f"Night Shift episode {n}: {e.title}",
            e.text.replace("\n\n", f"\n\nThis episode of Night Shift has a sponsor. {SPONSOR}\n\n", 1),
        )
        for n, e in enumerate(THREE)
    ]
    assert cleaned(samples) == [event.text for event in THREE]


BACKGROUND = "The Orlan dam burst in March, flooding six villages and leaving 4,000 people homeless."
ADVICE = "Move to higher ground, and never drive through standing water."


@pytest.mark.parametrize(
    "samples",
    [
        [
            (
                "Engineer charged over Orlan dam",
                f"Prosecutors accuse him of forging inspections.\n\n{BACKGROUND}",
            ),
            ("Homeless families get cabins", f"Two hundred wooden cabins arrived by train.\n\n{BACKGROUND}"),
            (
                "Insurers refuse to pay villages",
                f"Policies exclude structural failure, they say.\n\n{BACKGROUND}",
            ),
        ],
        [
            ("Minister resigns", f"She took the blame for the Orlan disaster on Monday.\n\n{BACKGROUND}"),
            ("Schools open again", f"Pupils below Orlan went back to their classrooms.\n\n{BACKGROUND}"),
        ],
        [
            (f"Flood warning for {place}", f"The river at {place} will peak tonight.\n\n{ADVICE}")
            for place in ("Askerby", "Dunmoor", "Heltham", "Wexcombe")
        ],
        [
            (e.title, f"Mar 3, 1{n}:20 UTC\n\nResolved - This incident has been resolved.\n\n{e.text}")
            for n, e in enumerate(THREE)
        ],
        [(title, FERRY.text) for title in (FERRY.title, f"{FERRY.title}, officials say")],
        [(f"v1.{n}.0", "This version mends a crash on start and loads faster.") for n in range(4)],
    ],
    ids=["background", "two follow-ups", "warnings", "status log", "retitled", "releases"],
)
def test_news_that_is_repeated_stays(samples):
    assert cleaned(samples) == [text for _, text in samples]


@given(st.lists(st.tuples(st.text(max_size=20), st.text("ab .:\n。1", max_size=80)), max_size=5))
def test_nothing_is_ever_added(samples):
    for (_, text), kept in zip(samples, cleaned(samples), strict=True):
        letters = iter(text)
        assert all(letter in letters for letter in kept)


def stored(daybrief):
    return {article["title"]: article["text"] or "" for article in daybrief.json("articles")}


def briefing(daybrief):
    daybrief("fetch")
    return {story["title"]: story["summary"] for story in daybrief.json("brief")["stories"]}


def test_a_notice_in_place_of_the_text_joins_and_hides_nothing(daybrief, web):
    daybrief("add", web.feed("Mirror", [Post(e.title, NOTICE) for e in (FERRY, BANK)]))
    assert briefing(daybrief) == {FERRY.title: "", BANK.title: ""}
    web.feed("Mirror", [Post(CUP.title, NOTICE)])
    assert briefing(daybrief) == {CUP.title: ""}


def test_pages_lose_their_boilerplate(daybrief, web):
    daybrief("add", web.feed("Post", [Post(e.title, f"{e.text}\n\n{SPONSOR}", teaser=True) for e in THREE]))
    daybrief("fetch")
    assert stored(daybrief) == {event.title: event.text for event in THREE}


def test_one_page_served_for_every_item_leaves_the_excerpts(daybrief, web):
    posts = [event.report(teaser=True) for event in THREE]
    url = web.feed("Post", posts)
    for post in posts:
        web.put(
            post.url.removeprefix(web.base),
            f"<html><body><article><p>{NOTICE} {SPONSOR} {OTHER_SPONSOR}</p></article></body></html>",
        )
    daybrief("add", url)
    daybrief("fetch")
    texts = stored(daybrief)
    assert all(texts[event.title].startswith(event.text[:40]) for event in THREE)


def test_learning_and_a_change_of_sponsor_make_no_new_version(app, store, web):
    from sqlmodel import select

    from storage.tables.articles import Article

    posts = [Post(e.title, f"{SPONSOR}\n\n{e.text}") for e in (BATTERY, CHEESE, CUP)]
    store("Letter", posts[:1])
    for listed in (posts, [replace(p, text=p.text.replace(SPONSOR, OTHER_SPONSOR)) for p in posts]):
        web.feed("Letter", listed)
        app.ingester.fetch(None)
        with app.db.read() as session:
            found = {(a.text, a.version, a.stage) for a in session.exec(select(Article))}
        assert found == {(event.text, 1, "ready") for event in (BATTERY, CHEESE, CUP)}
