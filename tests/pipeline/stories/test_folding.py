import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.stories import analysis
from pipeline.stories.borderline import near_pairs
from pipeline.stories.embedding import Embedder
from pipeline.stories.folding import fold_pending
from pipeline.stories.indexing import index_pending
from pipeline.stories.regrouping import inherit
from pipeline.stories.report import Report
from storage import clustering, fulltext, stories
from storage.tables.articles import Article, Extent, Stage
from tests.pipeline.stories.reports import BAKERY, EAST_QUAKE, FERRY, NORTH_QUAKE, RATES, file

EVENTS = [FERRY, NORTH_QUAKE, EAST_QUAKE, RATES, [BAKERY]]


def test_each_event_is_one_story_across_languages_and_beside_a_look_alike(desk):
    expected = [file(desk, reports) for reports in EVENTS]
    desk.fold()
    assert desk.groups() == expected


@pytest.mark.parametrize("seed", range(2))
def test_reports_that_arrive_one_by_one_make_the_same_stories_under_stable_ids(desk, seed):
    arrivals = [(event, n) for event, reports in enumerate(EVENTS) for n in range(len(reports))]
    random.Random(seed).shuffle(arrivals)
    expected, before = [[] for _ in EVENTS], {}
    for event, n in arrivals:
        expected[event].append(desk.file(f"Outlet {n}", *EVENTS[event][n]))
        desk.fold()
        assert desk.stories().items() >= before.items()
        before = desk.stories()
    assert desk.groups() == sorted(expected)


@pytest.mark.parametrize(("north", "east"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_lone_look_alikes_stay_apart_on_a_quiet_day(desk, north, east):
    ids = file(desk, [NORTH_QUAKE[north], EAST_QUAKE[east], BAKERY])
    desk.fold()
    assert desk.groups() == [[article] for article in ids]


def test_bare_headlines_fold(desk):
    titles = [
        "OpenAI定制芯片核心成员Clive Chan跳槽至Anthropic",
        "OpenAI芯片核心叛逃Anthropic！就在量产前夜",
        "OpenAI发布新一代图像生成模型",
        FERRY[1][0],
    ]
    first, second, other, headline = file(desk, [(title, "") for title in titles])
    report = desk.file("Coast", *FERRY[0])
    desk.fold()
    assert desk.groups() == [[first, second], [other], [headline, report]]


@pytest.mark.parametrize(
    "title",
    [
        "Harbour Notes #{}",
        "Harbour Notes, issue {}",
        "海港周刊第{}期",
        "Tidewatch 2.{}.0 released",
        "Closing prices, March {}",
    ],
)
def test_issues_of_a_column_stay_apart(desk, title):
    for number, report in enumerate(FERRY[:2], 11):
        desk.file("Column", title.format(number), report[1])
    desk.fold()
    assert len(desk.groups()) == 2


def test_a_standard_blurb_makes_no_story(desk):
    for title in ("How bees navigate", "The history of zero", "Why bridges hum"):
        desk.file("Podcast", title, BAKERY[1])
    desk.fold()
    assert len(desk.groups()) == 3


def test_a_round_up_joins_no_stories_together(desk):
    ferry, quake = file(desk, FERRY), file(desk, NORTH_QUAKE)
    desk.file(
        "Digest", "Ferry aground; quake in Chile; and a rye loaf", f"{FERRY[0][1]}\n\n{NORTH_QUAKE[0][1]}"
    )
    desk.fold()
    found = desk.stories()
    assert {found[a] for a in ferry}.isdisjoint(found[a] for a in quake)
    assert len({found[a] for a in ferry + quake}) == 2


def test_copies_of_a_headline_do_not_keep_other_reports_out(desk):
    file(desk, [(FERRY[0][0], "")] * 4 + [(FERRY[1][0], "")] * 2)
    desk.fold()
    assert len(desk.groups()) == 1


def test_one_link_in_two_feeds_is_one_story(desk):
    desk.file("Aggregator", "You will not believe this loaf", identity="same")
    desk.file("Outlet", *BAKERY, identity="same")
    desk.fold()
    assert len(desk.groups()) == 1


def test_a_feed_that_borrows_a_link_does_not_move_the_real_article(desk):
    ferry, real = file(desk, FERRY[:1]), desk.file("Village", *BAKERY, identity="same")
    rogue = desk.file("Rogue", *FERRY[1], identity="same")
    desk.fold()
    assert desk.groups() == [[*ferry, rogue], [real]]


def test_a_closed_story_takes_no_new_reports(desk):
    old = desk.file("One", *FERRY[0], days_ago=9)
    new = desk.file("Two", *FERRY[1])
    desk.fold()
    newer = desk.file("Three", *FERRY[2])
    desk.fold()
    assert desk.groups() == [[old], [new, newer]]


def test_a_new_version_is_indexed_again_and_keeps_its_story(desk, room):
    ferry = file(desk, FERRY)
    desk.fold()
    before = desk.stories()
    desk.revise(ferry[0], "Ferry refloated", "Tugs freed the ship overnight, and a kittiwake rode along.")
    desk.fold()
    assert desk.stories() == before
    assert desk.article(ferry[0]).stage == Stage.READY
    with room.db.read() as session:
        assert fulltext.frequency(session, ["kittiwak"]) == 1


def test_a_close_report_is_sure_of_its_story(desk):
    ferry = file(desk, FERRY)
    desk.fold()
    assert all(desk.article(article).story_confidence > stories.DOUBTFUL for article in ferry)


def test_an_article_that_breaks_the_analysis_fails_alone(desk, monkeypatch):
    classify = analysis.classify
    monkeypatch.setattr(
        analysis, "classify", lambda title, text: 1 / 0 if "rye" in title else classify(title, text)
    )
    ferry, broken = file(desk, FERRY), desk.file("Village", *BAKERY)
    desk.fold()
    assert desk.groups() == [ferry, [broken]]
    assert desk.article(broken).stage == Stage.READY


def test_odd_texts_all_get_a_story(desk):
    odd = [("", ""), ("…", "!!!"), ("</s> <mask>", "9" * 5000), ("🙂", "字" * 200_000), ("the of and", "")]
    articles = file(desk, odd)
    desk.fold()
    assert all(desk.article(article).story_id for article in articles)


def test_articles_may_vanish_between_polls(desk, room):
    gone = desk.file("One", *FERRY[0])
    desk.fold()
    with room.db.write() as session:
        session.delete(session.get_one(Article, gone))
    rest = file(desk, FERRY[1:])
    desk.fold()
    assert desk.groups() == [rest]


def test_two_threads_make_one_story(desk, room):
    ferry = file(desk, FERRY)

    def take(article):
        index_pending(room, ids=[article])
        fold_pending(room, ids=[article])

    with ThreadPoolExecutor() as pool:
        list(pool.map(take, ferry))
    assert desk.groups() == [ferry]


def test_texts_in_one_language_and_reprints_never_load_the_layers(desk, monkeypatch):
    monkeypatch.setattr(Embedder, "embed", None)
    ferry = file(desk, [*FERRY, FERRY[0]])
    desk.fold()
    assert desk.groups() == [ferry]


def test_a_suspect_text_says_nothing_of_the_story(desk):
    for n, title in enumerate([FERRY[0][0], RATES[0][0], BAKERY[0]]):
        desk.file(f"Outlet {n}", title, NORTH_QUAKE[0][1], extent=Extent.SUSPECT)
    desk.fold()
    assert len(desk.groups()) == 3


def test_an_id_that_gave_way_leads_to_its_story_only_for_a_chat_that_has_it(desk, room):
    first, second = file(desk, [FERRY[0], BAKERY])
    ours, theirs = desk.chat("Outlet 1"), desk.chat("Elsewhere")
    desk.fold()
    ids = desk.stories()
    with room.db.write() as session:
        clustering.merge_stories(session, ids[second], ids[first])
        assert stories.current_id(session, ours, ids[second]) == ids[first]
        assert stories.current_id(session, theirs, ids[second]) is None


def test_look_alikes_are_offered_for_a_second_opinion(desk, room):
    north, east, bakery = file(desk, [NORTH_QUAKE[0], EAST_QUAKE[0], BAKERY])
    chat = desk.chat("Outlet 0", "Outlet 1", "Outlet 2")
    desk.fold()
    ids = desk.stories()
    assert near_pairs(room, chat, [ids[north], ids[bakery], ids[east]]) == [(ids[north], ids[east])]


@given(st.lists(st.lists(st.none() | st.integers(1, 5), min_size=1, max_size=4), max_size=5))
def test_every_old_id_is_kept_once_or_leads_to_an_older_one(layout):
    numbers = iter(range(100))
    groups = [[Report(next(numbers), "", 0, "", 0, story) for story in group] for group in layout]
    kept, merged = inherit(groups)
    in_use = [story for story in kept if story]
    assert sorted([*in_use, *merged]) == sorted({story for group in layout for story in group if story})
    assert all(new in in_use and new < old for old, new in merged.items())
    assert all(story in group for story, group in zip(kept, layout, strict=True) if story)
