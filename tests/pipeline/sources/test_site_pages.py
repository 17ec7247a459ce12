from datetime import UTC, datetime

import pytest

from pipeline.extract.errors import NotAFeed, Unreadable
from pipeline.sources.feed_discovery import find_feeds, usual_feed_urls
from pipeline.sources.listing_page import scan_listing

URL = "https://site.example/news/"
MENU = "".join(f"<li><a href='/section-{n}'>Section {n}</a></li>" for n in range(8))
CARDS = "".join(
    f"<div class='card'><a href='story-{n}'><img></a><h2><a href='story-{n}'>Harbour wall, part {n}</a></h2>"
    f"<time datetime='2026-06-0{n}T10:00Z'>June</time><a href='/tag/harbour'>Everything about the harbour</a>"
    f"<a href='story-{n}#comments'>Read the whole of this story and its comments</a></div>"
    for n in range(1, 5)
)
LISTING = f"<title>Site</title><ul>{MENU}</ul><main>{CARDS}</main><footer>{MENU}</footer>".encode()


def test_declared_feeds_come_first_and_comment_feeds_last():
    page = b"""<base href="/blog/"><link rel="alternate" type="application/rss+xml" href="comments/feed">
        <link rel="alternate" type="application/json" href="/wp-json/pages/1">
        <link rel="alternate" href="/fr">
        <link rel="Alternate" type="application/atom+xml" href="atom.xml">
        <a href="https://friend.example/feed">A friend</a><a href="https://relay.example/site">RSS</a>
        <a href="javascript:go()">RSS</a>"""
    assert find_feeds(page, URL) == [
        "https://site.example/blog/atom.xml",
        "https://relay.example/site",
        "https://site.example/blog/comments/feed",
    ]


def test_guesses_stay_beneath_the_page():
    assert "https://site.example/news/feed" in usual_feed_urls("https://site.example/news?page=1")
    assert "https://site.example/rss.xml" in usual_feed_urls("https://site.example/index.html")


@pytest.mark.parametrize("selector", [None, ".card", "h2 a", "main"])
def test_a_listing_gives_its_articles_and_nothing_else(selector):
    assert [
        (item.url, item.title, item.published) for item in scan_listing(LISTING, URL, selector).items
    ] == [
        (f"{URL}story-{n}", f"Harbour wall, part {n}", datetime(2026, 6, n, 10, tzinfo=UTC))
        for n in range(1, 5)
    ]


def test_a_chinese_notice_board():
    rows = "".join(
        f"<li><a href='t{n}.html' title='关于2020年1月1日第{n}号规定的通知'>关于2020年1月1日第{n}号…</a>"
        f"<span>[2026-06-0{n}]</span></li>"
        for n in range(2, 6)
    )
    first = scan_listing(f"<meta charset=gb2312><ul>{rows}</ul>".encode("gbk"), URL).items[0]
    assert first.title == "关于2020年1月1日第2号规定的通知"
    assert first.published == datetime(2026, 6, 1, 16, tzinfo=UTC)


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Just a moment...</h1><a href='https://guard.example/'>Performance and security by Guard</a>",
        "<form><input type=password></form><p><a href='/lost'>Have you forgotten your password?</a>"
        "<p><a href='/new'>Create a new account today</a><p><a href='/sso'>Continue with single sign-on</a>",
    ],
)
def test_a_login_page_or_browser_check_is_no_listing(page):
    with pytest.raises(NotAFeed, match="not a feed"):
        scan_listing(page.encode(), URL)


@pytest.mark.parametrize(("selector", "reason"), [("h2[", "not a valid"), (".gone", "matches no link")])
def test_a_bad_selector_is_named(selector, reason):
    with pytest.raises(Unreadable, match=reason):
        scan_listing(LISTING, URL, selector)
