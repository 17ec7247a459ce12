import pytest

from bot.commands.feeds.packs import all_packs
from bot.commands.spec import Role
from bot.conversation.dispatch import respond
from bot.messages.incoming import Incoming, Place, Sender
from bot.messages.message import File
from config.errors import DaybriefError
from pipeline.ingest.subscribe import subscribe
from pipeline.sources.feed_address import FeedAddress
from pipeline.sources.opml import read_list
from storage.queries.ingest import articles, subscriptions
from storage.tables.chats import Chat
from tests.support.stand_ins.origin import page, prose
from tests.support.stand_ins.sites import Post

TEXT = "The council voted on Monday to build a second bridge over the harbour, after a debate of years. " * 6


class Seat:
    def __init__(self, app, address, private=True):
        self.app, self.place = app, Place("telegram", address, private)
        self.chat = Chat(platform="telegram", address=address, private=private)
        with app.db.write() as session:
            session.add(self.chat)

    def send(self, text, role=Role.ADMIN, **fields):
        return respond(
            self.app, self.chat, Incoming(self.place, Sender("telegram:1"), text=text, **fields), role
        ).message

    def press(self, message, label):
        [command] = [button.command for row in message.buttons for button in row if button.label == label]
        assert len(command.encode()) <= 50
        return self.send(f"/{command}", pressed=True)

    def follow(self, *names, query=""):
        """These are never fetched."""
        sources = [
            FeedAddress.typed(f"http://127.0.0.1/{name.replace(' ', '-')}{query}", name=name)
            for name in names
        ]
        subscribe(self.app.db, self.chat, sources)

    def feeds(self):
        with self.app.db.read() as session:
            return subscriptions.of_chat(session, self.chat.id)


@pytest.fixture
def me(app):
    return Seat(app, "1")


def test_the_command_line_adds_fetches_and_lists(daybrief, web, tmp_path):
    posts = [Post("Bridge approved", TEXT, teaser=True), Post("Old news", TEXT + "Old.", hours_ago=900)]
    url, dead = web.feed("Harbour Times", posts), web.base + "/dead"
    listing = tmp_path / "my feeds.opml"
    outlines = f'<outline text="Local"><outline xmlUrl="{url}"/></outline><outline xmlUrl="{dead}"/>'
    listing.write_text(f'<opml><body>{outlines}<outline text="Script" xmlUrl="exec:run"/></body></opml>')
    assert daybrief.json("preview", listing)["feeds"][:2] == [url, dead]
    assert [item["title"] for item in daybrief.json("preview", url)["items"]] == [
        "Bridge approved",
        "Old news",
    ]
    assert (daybrief.json("feeds"), sum(web.hits.values())) == ([], 1)

    assert "Could not add Script" in daybrief("add", listing)
    assert (daybrief.json("add", listing)["added"], sum(web.hits.values())) == ([], 1)
    assert "HTTP 404" in daybrief("fetch")
    listed = [(feed["url"], feed["title"], feed["status"], feed["tags"]) for feed in daybrief.json("feeds")]
    assert listed == [(url, "Harbour Times", "ok", ["Local"]), (dead, "127.0.0.1", "failing", [])]
    stored = daybrief.json("articles")
    assert [(one["url"], one["text"]) for one in stored] == [(post.url, post.text.strip()) for post in posts]
    assert stored[0]["published"] == posts[0].date.replace(microsecond=0).isoformat()
    assert {feed.url for feed in read_list(daybrief("export").encode())} == {url, dead}


def test_bad_sources_get_one_line_and_no_subscription(daybrief, web, tmp_path, monkeypatch):
    (tmp_path / "photo.opml").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    assert "404" in daybrief.refusal("add", web.base + "/nothing")
    assert "not a web address" in daybrief.refusal("add", "hello")
    assert "photo.opml" in daybrief.refusal("add", tmp_path / "photo.opml")
    monkeypatch.delenv("DAYBRIEF_ALLOW_PRIVATE_HOSTS")
    assert "private" in daybrief.refusal("add", web.feed("Inside", []))
    assert daybrief.json("feeds") == []


def test_a_starter_pack_subscribes_without_the_network(daybrief):
    daybrief("add", "tech")
    assert len(daybrief.json("feeds")) == len(read_list(all_packs()["tech-en"].read_bytes())) > 0


def test_add_in_a_chat_reads_at_once_and_links_stay_out_of_the_feed_list(me, app, web):
    first, second, third = (
        web.feed(name, [Post(f"{name} news", name + TEXT, teaser=True)]) for name in "ABC"
    )
    typed = (
        first.removeprefix("http://").replace(":", "：") + "，" + web.put("/list.txt", second, "text/plain")
    )
    reply = me.send(f"/add {typed}", uploads=[File("more.txt", third.encode())])
    assert "3 articles, 3 of them" in reply.text()
    with app.db.read() as session:
        assert [(a.stage, a.extent) for a in articles.of_chat(session, me.chat.id)] == [("ready", "full")] * 3

    link = web.put("/essay", page(prose("tolls")))
    assert app.links.read_link(me.chat, link).id == app.links.read_link(me.chat, link + "?utm_source=x").id
    assert (len(me.feeds()), web.hits["/essay"], app.ingester.poll_due().polled) == (3, 1, set())
    with app.db.read() as session:
        assert list(articles.of_chat(session, 1)) == []
    with pytest.raises(DaybriefError, match="paywall"):
        app.links.read_link(me.chat, web.put("/wall", page("<p>Subscribe to continue reading.</p>")))

    web.put(first.removeprefix(web.base), "", status=410)
    assert "disabled" in me.send("/feeds A revive").text()
    web.feed("A", [])
    assert "OK" in me.press(me.send("/feeds trouble"), "Try again").text()


def test_add_leaves_a_long_fetchs_backlog_to_that_fetch(me, app, web):
    def stages():
        with app.db.read() as session:
            return [article.stage for article in articles.of_chat(session, me.chat.id)]

    busy, new = (web.feed(name, [Post(f"{name} news", name + TEXT)]) for name in "AB")
    app.poller.poll_feeds(subscribe(app.db, me.chat, [FeedAddress.typed(busy)]).added)
    app.indexer.index_pending()
    assert not me.send(f"/add {new}").failed
    assert sorted(stages()) == ["indexed", "ready"]
    app.ingester.poll_due()
    assert stages() == ["ready"] * 2


def test_a_chat_cannot_make_the_bot_read_a_file(me, tmp_path):
    listing = tmp_path / "feeds.txt"
    listing.write_text("http://127.0.0.1/secret\n")
    for command in ("add", "import", "preview"):
        for name in (listing, listing.as_uri()):
            assert me.send(f"/{command} {name}", Role.OWNER).failed
    assert me.feeds() == []


@pytest.mark.parametrize(
    ("words", "field", "value"),
    [
        ("f1 weight ２", "weight", 2),
        ("Morning Star weight: 0,5", "weight", 0.5),
        ("Morning Star star", "starred", True),
        ("morning name The Daily Age", "name", "The Daily Age"),
        ("f1 标签 科技、world news", "tags", ["科技", "world news"]),
        ("f1 max age 12h", "max_age_days", 0.5),
        ("f1 时效3天", "max_age_days", 3),
        ("f1 pages never", "pages", "never"),
        ("f1 local-only on", "local_only", True),
    ],
)
def test_editing_by_words(me, words, field, value):
    me.follow("Morning Star", "Evening Post")
    assert me.send(f"/feeds {words}", Role.MEMBER).failed
    assert not me.send(f"/feeds {words}").failed
    assert [getattr(one.subscription, field) == value for one in me.feeds()] == [True, False]


def test_bad_edits_and_searches_change_nothing(me):
    me.follow("Morning Star", "Morning Post")
    before = me.feeds()
    for words in (
        "f1 weight nan",
        "f1 weight 99",
        "f1 age soon",
        "f1 pages maybe",
        "f1 colour red",
        "morning weight 2",
    ):
        assert me.send(f"/feeds {words}").failed
    assert "Weight: 1" in me.send("/feeds morning star").text()
    assert me.feeds() == before


def test_paging_editing_removing_and_undoing_by_button(me):
    me.follow(*(f"Paper {n:02}" for n in range(25)), "Radio")
    last = me.press(me.press(me.send("/feeds paper"), "Next ›"), "Next ›")
    assert "25 feeds · page 3 of 3" in last.text()
    card = me.press(me.press(me.press(last, "Paper 24"), "Star"), "More weight")
    assert me.press(card, "Rename").awaits
    assert "Gazette" in me.send("Gazette").text()
    removed = me.press(card, "Remove")
    assert len(me.feeds()) == 25
    me.press(removed, "Undo")
    back = me.feeds()[-1].subscription
    assert (back.name, back.starred, back.weight) == ("Gazette", True, 2)
    assert "25 feeds match" in me.send("/remove paper").text()
    me.send("/remove f1 f2")
    assert (len(me.feeds()), me.send("/remove undo").failed, len(me.feeds())) == (24, False, 26)


def test_a_group_sees_no_secret_and_no_other_chats_feed(me, app):
    group = Seat(app, "-5", private=False)
    me.follow("Mine")
    group.follow("Open")
    group.follow("Paid", query="?token=hunter2")
    replies = [
        group.send(text) for text in ("/feeds", "/feeds paid", "/feeds f1", "/feeds f1 star", "/remove f1")
    ]
    said = " ".join(reply.text() for reply in replies)
    assert ("hunter2" in said, "Mine" in said, "Open" in said) == (False, False, True)
    assert "Paid" not in group.send("/feeds hunter").text()
    assert group.send("/remove undo f1").failed
    assert [one.subscription.starred for one in me.feeds()] == [False]


def test_a_login_is_for_one_site(me, web):
    assert (
        "one site"
        in me.send(f"/add {web.base}/a {web.base.replace('127.0.0.1', 'localhost')} --auth a:b").text()
    )
    assert "header" in me.send(f'/add {web.base}/a --header "Host: other"').text()


def test_a_lists_unusable_addresses_are_named_and_the_rest_is_followed(daybrief, web, tmp_path):
    good = web.feed("Courier", [])
    addresses = (good, "gopher://feeds.example/a", "/feed.xml?token=hush")
    outlines = "".join(f'<outline xmlUrl="{address}"/>' for address in addresses)
    (path := tmp_path / "list.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    assert daybrief("preview", str(path)).count("Only http and https") == 1
    result = daybrief.json("add", str(path))
    assert result["added"] == [good]
    assert [refused["source"] for refused in result["refused"]] == [addresses[1], "/feed.xml"]
