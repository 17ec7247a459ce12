from datetime import timedelta

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from bot.messages.documents import as_html, as_markdown
from bot.messages.message import Block, Span, Subject
from storage.queries.messaging import notices
from tests.support.reader import BANK, CHINESE, FERRY, FIRE

MARKUP = [
    "<script>",
    "</a>",
    "&amp;",
    "**",
    "_",
    "`",
    "[x](",
    "javascript:1)",
    "![",
    "# ",
    "1. ",
    "- ",
    "\\",
    "{{ x }}",
]
HOSTILE = st.lists(
    st.sampled_from([*MARKUP, "\n\n", "    ", "word", "新闻", "!", "---", '"']), min_size=1, max_size=6
)


@pytest.fixture
def site(app, tmp_path):
    app.settings.publish_folder = tmp_path / "site"
    app.settings.publish_url = "https://news.example/daily"
    return tmp_path / "site"


def everything_in(folder):
    return "".join(path.read_text() for path in folder.iterdir())


@given(HOSTILE.map("".join))
def test_feed_text_stays_text_in_both_formats(text):
    link = "https://example.org/a_(b)?c=d&e"
    story = Block(
        [[Span(text)]], [Span(text), Span(text, link)], [[Span(text, "javascript:1")]], subject=Subject(1)
    )
    blocks = [Block(title=[Span("Title")]), story]
    for page in (as_html(blocks, "en"), MarkdownIt().render(as_markdown(blocks))):
        body = LexborHTMLParser(page).body
        tags = {node.tag for node in body.traverse()}
        assert tags <= {"body", "main", "article", "h1", "h2", "p", "a", "details", "summary", "blockquote"}
        assert [a.attributes["href"] for a in body.css("a")] == ["https://example.org/a_%28b%29?c=d&e"]
        assert "".join(body.text().replace("Read more", "").split()) == "Title" + "".join(text.split()) * 4


def test_a_briefing_as_a_file_counts_as_sent(daybrief, web):
    post = FERRY.report()
    daybrief("add", web.feed("Wire", [post]))
    daybrief("fetch")
    page = LexborHTMLParser(daybrief("brief", "--dry-run", "--format", "html"))
    assert page.css_first("article a").attributes["href"] == post.url
    assert f"## 1. [{FERRY.title}]({post.url})" in daybrief("brief", "--format", "Markdown")
    assert daybrief.json("brief")["stories"] == []
    [story] = daybrief.json("stories")
    assert (story["title"], story["articles"]) == (FERRY.title, [post.url])


def test_the_folder_gets_a_page_an_index_and_a_feed(me, store, site, clock):
    store("Wire", [FERRY.report()])
    me("/brief --dry-run")
    me.member()("/brief")
    assert not site.exists()
    me.draft("/brief")  # Made again, as after a crash.
    me("/brief")
    clock.shift(timedelta(days=1))
    store("Wire", [FERRY.update(), CHINESE.report()])
    me("/brief")
    me("/brief")

    links = [a.attributes["href"] for a in LexborHTMLParser((site / "index.html").read_text()).css("h2 a")]
    assert [link[:10] for link in links] == ["2027-03-02", "2027-03-01"]
    assert sorted(path.name for path in site.iterdir()) == sorted([*links, "index.html", "atom.xml"])
    feed = feedparser.parse((site / "atom.xml").read_text())
    assert not feed.bozo
    assert [entry.link for entry in feed.entries] == [f"https://news.example/daily/{link}" for link in links]
    assert CHINESE.title in feed.entries[0].content[0].value
    assert "chat.example" not in everything_in(site)


def test_other_chats_and_private_feeds_are_never_published(me, store, site, web, app):
    other = me.elsewhere()
    store("Theirs", [FIRE.report()], other.chat)
    other("/brief")
    assert not site.exists()

    paid = web.feed("Paid", [FERRY.update(), BANK.report()])
    me(f"/add {paid}?token=abc123def456")
    store("Wire", [FERRY.report()])
    assert "Paid" in me("/brief").text()
    assert FERRY.title in everything_in(site)
    for private in ("Paid", "Solvang", "suspended", "Veldmark", "abc123", "Cinder"):
        assert private not in everything_in(site)


def test_a_folder_with_someone_elses_index_is_left_alone(me, store, site, app):
    site.mkdir()
    (site / "index.html").write_text("My blog")
    store("Wire", [FERRY.report()])
    assert me.titles("/brief") == [FERRY.title]
    assert everything_in(site) == "My blog"
    with app.db.read() as session:
        assert [notice.key for notice in notices.untold(session)] == ["news.cannot_publish"]
