"""From a server's answers to stored rows, with real downloads, workers and SQL."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from sqlmodel import delete, select

from pipeline.extract.process_pool import DocumentPool
from pipeline.ingest import store_items
from pipeline.ingest.subscribe import apply_page_policy, copy_feeds, subscribe
from pipeline.sources.feed_address import FeedAddress
from storage.queries.ingest import articles, feeds, subscriptions
from storage.queries.messaging import chats, notices
from storage.tables.articles import Article, ArticleVersion
from storage.tables.chats import Chat
from storage.tables.feeds import Feed
from storage.tables.row import utc_now
from tests.support.stand_ins.origin import Reply, item, page, prose, redirect, rss


class Reader:
    def __init__(self, app):
        self.app = app
        with app.db.write() as session:
            self.chat = chats.terminal(session)
            self.other = Chat(platform="telegram", address="1")
            session.add(self.other)

    def follow(self, url, chat=None, **choices):
        return subscribe(self.app.db, chat or self.chat, [FeedAddress.typed(url, **choices)])

    def poll(self):
        with self.app.db.read() as session:
            ids = feeds.to_poll(session)
        report = self.app.poller.poll_feeds(ids)
        with self.app.db.read() as session:
            ids = [page.id for page in articles.pages_to_read(session, due_by=utc_now())]
        report.updated += self.app.pages.read_pages(ids)
        return report

    def all(self, table):
        with self.app.db.read() as session:
            return session.exec(select(table).order_by(table.id)).all()

    def feeds(self, chat=None):
        with self.app.db.read() as session:
            return subscriptions.of_chat(session, (chat or self.chat).id)


@pytest.fixture
def reader(app):
    return Reader(app)


def test_an_article_is_stored_once_and_changes_only_with_its_content(reader, origin):
    def publish(text, **fields):
        link = f"{origin.base}/a?id=1&utm_source={fields.get('guid')}"
        origin.serve("/feed", rss(item("Ferry sinks", link, prose("ferries") + text, **fields)))
        report = reader.poll()
        return report.new, report.updated

    reader.follow(origin.base + "/feed")
    assert publish("<p>Two hurt.</p><p>3 comments</p>", guid="1", date=100) == (1, 0)
    [first] = reader.all(Article)
    assert publish("<p>Two hurt.</p><p>45 comments</p>", guid="2", date=0) == (0, 0)
    assert publish("<p>Nine hurt.</p>", guid="3") == (0, 1)
    [article], [old] = reader.all(Article), reader.all(ArticleVersion)
    assert (article.url, article.version, article.fresh_at) == (f"{origin.base}/a?id=1", 2, first.fresh_at)
    assert ("Nine hurt" in article.text, old.text) == (True, first.text)

    with reader.app.db.write() as session:
        session.exec(delete(Article))
    origin.serve("/feed", rss())
    reader.poll()
    assert publish("<p>Ten hurt.</p>", guid="4") == (0, 0)
    assert reader.all(Article) == []


def test_entries_that_share_a_link_or_have_none_are_all_articles(reader, origin):
    log = origin.base + "/changelog"
    releases = [item(f"Version {n}", log, "Bug fixes.") for n in (3, 2, 1)]
    others = [item("Only a headline"), item("", text="A note."), item("Only a headline")]
    reader.follow(
        origin.serve("/feed", rss(*releases[2:], *others), rss(*releases[:2], *releases[2:], *others))
    )
    assert [reader.poll().new for _ in range(2)] == [3, 2]
    assert len({article.identity for article in reader.all(Article)}) == 5
    assert reader.all(ArticleVersion) == []


def test_a_poll_that_finds_nothing_new_parses_nothing(reader, origin, monkeypatch):
    post = item("Ferry sinks", text="Two hurt.")
    stamped = [rss(post, extra=f"<lastBuildDate>{n}</lastBuildDate>") for n in range(2)]
    validators = {"ETag": '"v1"', "Last-Modified": "Mon, 01 Mar 2027 08:00:00 GMT"}
    reader.follow(origin.serve("/feed", Reply(stamped[0], headers=validators), Reply(status=304), stamped[1]))
    reader.poll()
    monkeypatch.setattr(DocumentPool, "run", lambda *_: pytest.fail("parsed"))
    assert [reader.poll().failures for _ in range(2)] == [{}, {}]
    asked = origin.hits("/feed")[-1]
    assert (asked["If-None-Match"], asked["If-Modified-Since"]) == tuple(validators.values())


def test_pages_fall_back_on_the_excerpt_and_are_retried_later(reader, origin):
    wall = page("<p>Subscribe to continue reading. Already a subscriber? Sign in.</p>")
    links = {
        "good": origin.serve("/good", page(prose("bridges"))),
        "walled": origin.serve("/walled", wall, page(prose("tunnels"))),
        "down": origin.serve("/down", Reply(status=500)),
        "closed": origin.serve("/closed", page(prose("locks"))),
    }
    origin.serve("/robots.txt", "User-agent: *\nDisallow: /closed")
    posts = [item(name, link, f"The council met on {name}…") for name, link in links.items()]
    reader.follow(origin.serve("/feed", rss(*posts, item("bare", origin.serve("/bare", wall)))))
    reader.poll()
    stored = {article.title: article for article in reader.all(Article)}
    assert {name: article.extent for name, article in stored.items()} == {
        **dict.fromkeys(["walled", "down", "closed"], "excerpt"),
        "good": "full",
        "bare": "suspect",
    }
    assert {article.stage for article in stored.values()} == {"text"}
    for hours in (0, 1, 5, 30, 100):
        with time_machine.travel(utc_now() + timedelta(hours=hours)):
            reader.poll()
    walled = next(article for article in reader.all(Article) if article.title == "walled")
    assert (walled.extent, walled.version, "tunnels" in walled.text) == ("full", 1, True)
    assert [len(origin.hits(f"/{name}")) for name in ("good", "walled", "bare", "closed")] == [1, 2, 4, 0]


def test_a_link_that_leads_to_the_front_page_keeps_its_excerpt(reader, origin):
    link = origin.serve("/gone", redirect(origin.serve("/", page(prose("other news")))))
    reader.follow(origin.serve("/feed", rss(item("Vote", link, "It met…"))))
    reader.poll()
    assert [(article.text, article.extent) for article in reader.all(Article)] == [("It met…", "excerpt")]


def test_an_excerpt_that_comes_late_replaces_suspect_text(reader, origin):
    link = origin.serve("/a", page("<p>Subscribe to continue reading. Already a subscriber? Sign in.</p>"))
    reader.follow(origin.serve("/feed", *(rss(item("Vote", link, text)) for text in ("", "It met…"))))
    assert [reader.poll() and reader.all(Article)[0].extent for _ in range(2)] == ["suspect", "excerpt"]


def test_a_json_feed_that_quotes_rss_still_brings_its_new_items(reader, origin):
    posts = [{"id": "2", "title": "New"}, {"id": "1", "content_text": "Write <rss><item>…</item></rss>."}]
    reader.follow(origin.serve("/feed", *(json.dumps({"title": "T", "items": posts[n:]}) for n in (1, 0))))
    assert [reader.poll().new for _ in range(2)] == [1, 1]


def test_a_feed_that_cannot_be_stored_fails_alone(reader, origin, monkeypatch):
    def store(session, feed, *rest, real=store_items.store):
        counts = real(session, feed, *rest)
        if feed.title == "bad":
            session.add(Article(feed_id=feed.id))
            session.flush()
        return counts

    monkeypatch.setattr(store_items, "store", store)
    for name in ("before", "bad", "after"):
        reader.follow(origin.serve(f"/{name}", rss(item(name, text="Passed."), title=name)))
    assert list(reader.poll().failures) == [2]
    assert [feed.status for feed in reader.all(Feed)] == ["ok", "failing", "ok"]
    assert {article.title for article in reader.all(Article)} == {"before", "after"}


def test_a_redated_teaser_has_its_page_read_again(reader, origin):
    link = origin.serve("/a", page(prose("bridges")), page(prose("bridges") + prose("tolls", 1)))
    reader.follow(
        origin.serve("/feed", *(rss(item("Vote", link, "It met…", date=hours)) for hours in (5, 1)))
    )
    assert [reader.poll().updated for _ in range(2)] == [0, 1]
    assert "tolls" in reader.all(Article)[0].text


def test_the_page_policy_is_obeyed(reader, origin):
    for policy, text in (("never", "The council met…"), ("always", prose("ferries"))):
        link = origin.serve(f"/{policy}", page(prose("bridges")))
        reader.follow(origin.serve(f"/{policy}.xml", rss(item(policy, link, text))), pages=policy)
    reader.poll()
    assert {a.title: "bridges" in a.text for a in reader.all(Article)} == {"never": False, "always": True}


def test_a_changed_page_policy_applies_to_what_is_already_stored(reader, origin):
    link = origin.serve("/a", page(prose("bridges")))
    reader.app.feed_checker.examine(
        reader.chat, [FeedAddress.typed(origin.serve("/feed", rss(item("Vote", link, "It met…"))))]
    )
    for policy, extent in (("never", "excerpt"), ("auto", "full")):
        with reader.app.db.write() as session:
            subscriptions.of_feed(session, 1)[0].pages = policy
            apply_page_policy(session, 1, utc_now())
        reader.poll()
        assert [(article.stage, article.extent) for article in reader.all(Article)] == [("text", extent)]


def test_text_that_no_database_takes_spoils_nothing(reader, origin):
    odd = "a\0b\ud800c"
    fields = {"id": odd, "url": f"{origin.base}/{odd}", "title": odd, "content_text": odd}
    dated = [
        fields | {"id": date, "url": "", "date_published": date} for date in ("0001-01-01", "9999-12-31")
    ]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": odd, "items": [fields, *dated]}
    reader.follow(origin.serve("/feed", json.dumps(feed)))
    report = reader.poll()
    assert (report.new, report.failures) == (3, {})


def test_a_private_feed_shares_nothing_and_leaks_no_token(reader, origin):
    def by_login(handler):
        text = prose("paid news" if handler.headers["Authorization"] else "free news")
        return rss(item("Vote", f"{origin.base}/a?id=1&t=hunter2", text), title=origin.base + handler.path)

    url = origin.serve("/feed", by_login)
    reader.follow(url.replace("://", "://me:pw@") + "?token=hunter2")
    reader.follow(url, reader.other)
    reader.poll()
    with reader.app.db.read() as session:
        [paid], [free] = (list(articles.of_chat(session, chat.id)) for chat in (reader.chat, reader.other))
    assert ("paid news" in paid.text, "free news" in free.text) == (True, True)
    assert "hunter2" not in paid.url + reader.feeds()[0].name
    copy_feeds(reader.app.db, reader.chat, reader.other)
    assert [one.subscription.local_only for one in reader.feeds(reader.other)] == [False, True]


def test_a_gone_feed_is_disabled_and_its_chats_are_told_once(reader, origin):
    url = origin.serve("/feed", rss(), Reply(status=403), Reply(status=403), Reply(status=410))
    reader.follow(url)
    reader.follow(url, reader.other)
    states = [reader.poll() and reader.all(Feed)[0].status for _ in range(5)]
    assert states == ["ok", "attention", "attention", "disabled", "disabled"]
    assert len(origin.asked) == 4
    with reader.app.db.read() as session:
        told = sorted((notice.chat_id, notice.key) for notice in notices.untold(session))
    assert told == [(chat, f"collect.now_{state}") for chat in (1, 2) for state in ("attention", "disabled")]


def test_retry_after_outlives_the_process(reader, origin):
    reader.follow(origin.serve("/feed", Reply(status=429, headers={"Retry-After": "7200"})))
    reader.poll()
    with type(reader.app)(reader.app.settings) as restarted:
        assert restarted.poller.poll_feeds([1]).failures[1].key == "collect.asked_to_wait"
    assert len(origin.asked) == 1
    assert reader.all(Feed)[0].next_poll_at - utc_now() > timedelta(minutes=100)


def test_sites_and_old_addresses_lead_to_one_feed(reader, origin):
    origin.serve("/new", rss(item("Vote", text="Passed.")))
    url = origin.serve("/feed", rss(item("Vote", text="Passed.")))
    site = origin.serve(
        "/", '<html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head>'
    )
    urls = [url, site, origin.serve("/old", redirect("/feed", 301))]
    for one in urls:
        reader.follow(one)
    reader.poll()
    origin.serve("/feed", redirect("/new", 301))
    reader.poll()
    assert [one.feed.url for one in reader.feeds()] == [origin.base + "/new"]
    assert [reader.follow(one).added for one in (*urls, origin.base + "/new")] == [[]] * 4
    assert len(reader.all(Article)) == 1


def test_a_listing_page_is_followed_and_a_login_page_is_not(reader, origin):
    cards = "".join(
        f'<h2><a href="/news/{n}">The council votes on plan number {n}</a></h2>' for n in range(4)
    )
    listing = origin.serve(
        "/news", f"<html><body>{cards}<p class=x><a href='/pick'>Pick</a></p></body></html>"
    )
    login = origin.serve("/login", "<html><body><form><input type=password></form></body></html>")
    sources = [
        FeedAddress.typed(listing),
        FeedAddress.typed(listing, selector=".x a"),
        FeedAddress.typed(login),
    ]
    examined = reader.app.feed_checker.examine(reader.chat, sources)
    assert [(source.url, "not a feed" in str(error)) for source, error in examined.refused] == [(login, True)]
    assert ([one.feed.kind for one in reader.feeds()], len(reader.all(Article))) == (["listing"] * 2, 5)


def test_a_feed_that_turns_into_a_login_page_is_failing_not_empty(reader, origin):
    reader.follow(
        origin.serve("/feed", rss(item("Vote", text="Passed.")), "<html><form>Sign in</form></html>")
    )
    assert [bool(reader.poll().failures) for _ in range(2)] == [False, True]
    assert (reader.all(Feed)[0].status, len(reader.all(Article))) == ("failing", 1)


def test_a_slow_poll_holds_up_neither_a_second_one_nor_a_new_feed(reader, origin):
    asked, release = threading.Event(), threading.Event()
    slow = rss(item("Slow", text="Late."))
    reader.follow(origin.serve("/slow", lambda _: asked.set() or (release.wait(60) and slow)))
    with ThreadPoolExecutor() as threads:
        first = threads.submit(reader.poll)
        asked.wait()
        reader.app.feed_checker.examine(
            reader.chat, [FeedAddress.typed(origin.serve("/quick", rss(item("Quick", text="Now."))))]
        )
        reader.poll()
        release.set()
        first.result()
    assert [article.title for article in reader.all(Article)] == ["Quick", "Slow"]
    assert len(origin.hits("/slow")) == 1
