from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import DaybriefError
from pipeline.http.privacy.private_urls import shown_url
from pipeline.http.privacy.scrubbing import Scrubber
from pipeline.http.urls import clean_link, typed_url
from pipeline.ingest.change_detection import differs
from pipeline.ingest.freshness import BRIEFABLE, fresh_times
from pipeline.ingest.identity import KnownItem, identity_of, marks_of, recognise
from pipeline.sources.feed_address import FeedAddress

NOW = datetime(2027, 6, 10, 12, tzinfo=UTC)
LINK = "https://news.test/a?id=7"


@pytest.mark.parametrize(
    "same",
    [
        "http://www.news.test/a/?id=7",
        "https://NEWS.test:443/%61?utm_source=x&id=7&fbclid=1",
        f"{LINK}&ref=rss#xtor=RSS-1",
        f"{LINK}#reply12",
        "https://news.test/a;jsessionid=1A2B.node1?id=7&PHPSESSID=9f",
        f"{LINK}#:~:text=word",
    ],
)
def test_one_link_written_two_ways(same):
    assert identity_of(same) == identity_of(LINK)


def test_links_that_select_content_stay_apart():
    ends = [
        "",
        "?id=7",
        "?id=8",
        "?source=1",
        "?ref=main",
        "?uid=3",
        "?pk_id=3",
        "#v1",
        "#v2",
        "/%D6%D0",
        "/%D6%D1",
        "/A",
        "/a",
    ]
    assert len({identity_of(f"https://news.test/x{end}") for end in ends}) == len(ends)


def test_a_link_keeps_its_spelling():
    assert clean_link("http://A.test/%7e/?b=1+2&utm_medium=rss&a#top") == "http://A.test/%7e/?b=1+2&a#top"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("News.test", "https://news.test/"),
        ("ｈｔｔｐｓ：／／ｎｅｗｓ．ｔｅｓｔ／feed？a＝1。", "https://news.test/feed?a=1"),
        ("news。test/标签", "https://news.test/标签"),
        ("<feed://news.test/rss>", "https://news.test/rss"),
        ("localhost:1200/route", "http://localhost:1200/route"),
        ("me:pw@news.test/rss", "https://me:pw@news.test/rss"),
    ],
)
def test_urls_as_people_type_them(typed, meant):
    assert typed_url(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "hello", "/etc/hostname", "file:///tmp/a", "http://", "a.test:99999", "http://["]
)
def test_what_is_not_a_web_address(typed):
    with pytest.raises(DaybriefError):
        typed_url(typed)


@given(st.text("ah:/.@[]#?%1 ：\n\x00é", max_size=20), st.sampled_from(["", "http://", "https://a.test"]))
def test_any_typing_gives_a_usable_source_or_a_plain_refusal(rest, start):
    try:
        source = FeedAddress.typed(start + rest)
    except DaybriefError:
        return
    assert (
        shown_url(source.url, in_private=True).startswith("http") and identity_of(source.url) and source.host
    )


@pytest.mark.parametrize(
    "url",
    [
        "https://me:hunter2@news.test/rss",
        "https://news.test/rss?api_key=hunter2",
        "https://news.test/rss?u=me&p=hunter2",
        "https://news.test/private/hunter2/rss",
        "https://news.test/feed/Xk9hunter2Qz7Lm.xml",
    ],
)
def test_secrets_are_masked(url):
    assert "hunter2" not in shown_url(url, in_private=True) and "news.test" in shown_url(url, in_private=True)


@pytest.mark.parametrize(
    "url",
    [
        "https://news.test/2027/06/top-10-stories-of-the-week?feed=rss2&page=2",
        "https://video.test/feeds/videos.xml?channel_id=UCx7Qz9Lm2Xk4Pw8Rt1Vb3Nq",
        "https://feeds.test/TheHarbourTimes",
    ],
)
def test_public_urls_are_left_alone(url):
    assert shown_url(url, in_private=True) == url


@pytest.mark.parametrize(
    ("feed", "link", "stored"),
    [
        ("sid=3&code=600519", "id=3&code=600519", "id=3&code=600519"),
        ("auth=1&pw=abc", "id=1&pw=abc", "id=1"),
        ("code=hunter2", "id=1&t=hunter2", "id=1"),
    ],
)
def test_a_link_loses_its_feeds_secrets_and_keeps_its_own_number(feed, link, stored):
    scrubber = Scrubber(f"https://news.test/rss?{feed}")
    assert scrubber.link(f"https://news.test/a?{link}") == f"https://news.test/a?{stored}"


BODY = "The ferry sank on Monday, and 12 people were rescued.\n\nThe fund sold 500 shares at 9:30."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("12 comments", "1,340 comments"),
        ("Points: 4\n\n# Comments: 0", "Points: 90\n\n# Comments: 31"),
        ("阅读 120 评论 3", "阅读 1.2万 评论 45"),
        ("Last updated: 2027-06-10 09:00 UTC", "Last updated: 2027-06-10 11:30 UTC"),
        ("Posted 5 minutes ago by Ann", "Posted 2 hours ago by Ann"),
        ("更新时间：2027年6月10日 09:00", "更新时间：2027年6月10日 10:05"),
        ("Sponsored: Try Acme mattresses.", "Sponsored: Fly with Zenith."),
        ("Advertisement\n\nTry Acme mattresses.", "Advertisement\n\nFly with Zenith."),
        ("", "Get 20% off boots today."),
    ],
)
def test_counters_adverts_and_timestamps_are_no_change(old, new):
    assert not differs(f"{BODY}\n\n{old}", f"{BODY}\n\n{new}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("12 people", "15 people"),
        ("500 shares", "900 shares"),
        ("9:30", "11:30"),
        ("were", "were not"),
        ("12", "1.2"),
    ],
)
def test_a_changed_fact_is_a_change(old, new):
    assert differs(BODY, BODY.replace(old, new))


def entries(*items):
    return [KnownItem(f"known {n}", marks_of(*item), 0) for n, item in enumerate(items)]


@pytest.mark.parametrize(
    ("now", "is_same"),
    [
        ((LINK, "other", "Title", "Text", 2), True),
        ((LINK, "g", "New title", "New text", 2), True),
        ((LINK, "other", "Title", "New text", 2), True),
        ((LINK, "other", "New title", "Text", 2), True),
        (("https://moved.test/a", "g", "Title", "Text", 1), True),
        ((LINK, "other", "New title", "New text", 2), False),
        (("https://news.test/b", "g", "New title", "New text", 1), False),
        (("https://news.test/b", "other", "Title", "Text", 1), False),
    ],
)
def test_an_item_is_recognised_by_what_is_left_of_it(now, is_same):
    assert bool(recognise([marks_of(*now)], entries((LINK, "g", "Title", "Text", 1)))) == is_same


@given(st.sampled_from([LINK, ""]), st.sampled_from(["", "same", "own"]), st.integers(1, 4), st.randoms())
def test_a_sliding_changelog_never_mixes_its_entries_up(link, guid, shift, chance):
    def release(n):
        return (link, f"{n}" if guid == "own" else guid, f"Version {n}", "Bug fixes.", 100)

    listed = list(range(shift, shift + 4))
    chance.shuffle(listed)
    found = recognise([marks_of(*release(n)) for n in listed], entries(*map(release, range(4))))
    assert {listed[at]: entry.identity for at, entry in found.items()} == {
        n: f"known {n}" for n in range(shift, 4)
    }


def test_a_changelog_that_lists_one_entry_at_a_time():
    first, second = (LINK, "", "Version 1", "Adds export.", 100), (LINK, "", "Version 2", "Mends it.", 200)
    other = (f"{LINK}1", "", "A post", "Its text.", 50)
    assert not recognise([marks_of(*second)], entries(first))
    assert recognise([marks_of(*second)], entries(second, first))[0].identity == "known 0"
    assert recognise([marks_of(*second), marks_of(*other)], entries(first, other))[0].identity == "known 0"


@pytest.mark.parametrize("varies", ["text", "link"])
def test_a_new_post_is_not_taken_for_a_dropped_one_with_the_same_guid_and_title(varies):
    def post(n):
        link, text = (LINK, f"Change {n}.") if varies == "text" else (f"{LINK}{n}", "A new strip.")
        return (link, "one guid", "Daily update", text, 100 + n)

    found = recognise([marks_of(*post(n)) for n in (3, 2, 1)], entries(*map(post, range(3))))
    assert {at: entry.identity for at, entry in found.items()} == {1: "known 2", 2: "known 1"}


def test_a_headline_alone_is_recognised_when_its_link_moves():
    assert recognise(
        [marks_of(f"{LINK}&t=2", "g", "Title", "", 1)], entries((f"{LINK}&t=1", "g", "Title", "", 1))
    )


def briefable(days_ago, known=(), last_poll=None):
    dates = [None if days is None else NOW - timedelta(days=days) for days in days_ago]
    times = fresh_times(dates, [n in known for n in range(len(dates))], last_poll, NOW)
    assert all(time <= NOW for time in times)
    return [n for n, time in enumerate(times) if NOW - time < BRIEFABLE and n not in known]


def test_at_first_sight_only_the_last_days_are_news():
    assert briefable([0.1, 1, 3, 400]) == [0, 1]
    assert briefable([None] * 40) == [0, 1, 2, 3, 4]
    assert briefable([-900, 0.5, 30, None, -900]) == [0, 1]
    assert briefable([30, -900, None, 0.5]) == [1, 2, 3]


def test_later_a_bad_date_neither_hides_nor_revives():
    lately = NOW - timedelta(hours=1)
    year_1970 = (NOW - datetime(1970, 1, 1, tzinfo=UTC)).days
    assert briefable([None, -900, year_1970, 2.5, 1], known={4}, last_poll=lately) == [0, 1, 2, 3]
    assert briefable([500, 500], known={1}, last_poll=lately) == [0]  # Its clock has stopped.
    assert briefable([90, 1, 2.5, 60], known={1}, last_poll=lately) == []  # The archive is showing.
    assert briefable([1, 10, 40], known={2}, last_poll=NOW - timedelta(days=30)) == [0]
