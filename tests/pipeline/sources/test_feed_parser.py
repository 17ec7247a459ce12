import json
import pickle
from contextlib import suppress
from datetime import UTC, datetime
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.extract.errors import MAX_ITEMS, NotAFeed, Unreadable
from pipeline.sources.feed_parser import Item, parse_feed
from pipeline.sources.feed_xml import skeleton

URL = "https://news.example/blog/feed.xml"
LONG = "The council met on Tuesday and agreed to rebuild the harbour wall. " * 10
WHEN = datetime(2026, 6, 8, 10, tzinfo=UTC)


def rss(*items, prolog=""):
    body = "".join(f"<item>{item}</item>" for item in items)
    return (
        f'{prolog}<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">'
        f"<channel><title>News</title><link>https://news.example/</link>{body}</channel></rss>"
    )


def post(body, number=1):
    return f"<title>Post {number}</title><link>/{number}</link><description>{escape(body)}</description>"


def read(document):
    return parse_feed(document.encode(), URL).items


FORMATS = {
    "rss": rss(
        "<title>Tea &amp; cake</title><link>1</link><guid isPermaLink='false'>g</guid>"
        "<pubDate>Mon, 08 Jun 2026 18:00:00 GMT+8</pubDate><description>One…</description>"
        "<content:encoded><![CDATA[<p>One.</p><p>Two.</p>]]></content:encoded>"
    ),
    "atom": '<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><id>g</id>'
    '<title type="html">&lt;b>Tea&lt;/b> &amp;amp; cake</title><link rel="edit" href="/e"/><link href="1"/>'
    '<updated>2026-06-08T10:00:00Z</updated><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">'
    '<p>One.</p><iframe src="/video"/><p>Two.</p></div></content></entry></feed>',
    "rdf": '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns="http://purl.org/rss/1.0/" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>News</title></channel><item rdf:about="g">'
    "<title>Tea &amp; cake</title><link>1</link><dc:date>2026-06-08T12:00+02:00</dc:date>"
    "<description><p>One.</p><p>Two.</p></description></item></rdf:RDF>",
    "json": '{"version": "https://jsonfeed.org/version/1.1", "title": "News", '
    '"items": [{"id": "g", "url": "1",'
    '"title": "Tea & cake", "content_text": "One.\\n\\nTwo.", "date_published": "2026-06-08T10:00:00Z"}]}',
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_reads_alike(name):
    feed = pickle.loads(pickle.dumps(parse_feed(FORMATS[name].encode(), URL)))
    assert feed.title == "News"
    assert feed.items == [Item("https://news.example/blog/1", "g", "Tea & cake", "One.\n\nTwo.", True, WHEN)]


@pytest.mark.parametrize(
    ("actual", "declared", "served"),
    [
        ("gbk", "gb2312", ""),
        ("gbk", "gb2312", "utf-8"),
        ("gbk", "utf-8", "gbk"),
        ("gbk", "utf-8", "utf-8"),
        ("utf-8", "gb2312", ""),
        ("utf-8", "utf-8", "iso-8859-1"),
        ("utf-16", "utf-16", ""),
        ("utf-8-sig", "utf-8", ""),
    ],
)
def test_encodings_whatever_their_labels(actual, declared, served):
    document = rss("<title>朱镕桥今天正式通车</title>", prolog=f'<?xml version="1.0" encoding="{declared}"?>')
    feed = parse_feed(document.encode(actual), URL, f"text/xml; charset={served}")
    assert feed.items[0].title == "朱镕桥今天正式通车"


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("AT&T wins", "AT&T wins"),
        ("1 < 2", "1 < 2"),
        ("Caf&eacute;&nbsp;noir", "Café noir"),
        ("Bell\x07 and\x00 null", "Bell and null"),
        ("Smile &#55357;&#56832;", "Smile 😀"),
        ("Odd &#99999999999;", "Odd \ufffd"),
        ("The &lt;dialog&gt; element", "The <dialog> element"),
        ("<![CDATA[A <em>big</em> deal &amp; more]]>", "A big deal & more"),
    ],
)
def test_a_damaged_title_spoils_nothing(written, title):
    items = read("Warning: PHP notice\n" + rss(f"<title>{written}</title>", post("Fine.", 2)))
    assert [item.title for item in items] == [title, "Post 2"]


@pytest.mark.parametrize(
    ("title", "actual", "declared"),
    [
        ("Café “Müller” öffnet", "cp1252", "utf-8"),
        ("港の工事が始まる", "iso-2022-jp", "iso-2022-jp"),
        ("港口开工", "gbk", "cp936"),
        ("Новости", "cp855", "IBM855"),
        ("Harbour", "ascii", "mac-unknown"),
    ],
)
def test_other_scripts_encodings(title, actual, declared):
    document = rss(f"<title>{title}</title>", prolog=f'<?xml version="1.0" encoding="{declared}"?>')
    assert parse_feed(document.encode(actual), URL).items[0].title == title


def test_one_stray_byte_leaves_a_feed_utf8():
    body = rss("<title>“Café” opens#</title>").encode().replace(b"#", b"\x92")
    assert parse_feed(body, URL, "text/xml; charset=iso-8859-1").items[0].title.startswith("“Café” opens")


def test_a_pictures_caption_is_the_text_only_where_there_is_no_other():
    caption = "<media:description>Boats in the harbour at dawn, seen from the wall.</media:description>"
    items = read(rss(post("It met.") + caption * 2, caption + post("It met."), f"<title>T</title>{caption}"))
    assert [item.text[:7] for item in items] == ["It met.", "It met.", "Boats i"]


def test_categories_do_not_reach_feedparser_and_take_nothing_along():
    categories = '<category><![CDATA[A & B]]></category><category term="c"/><dc:subject>d</dc:subject>'
    assert skeleton(rss(categories + "<title>T</title>")).xml == rss("<title>T</title>")
    assert [item.title for item in read(rss("<title>T</title><category>Open", post("Fine.")))] == [
        "T",
        "Post 1",
    ]


def test_a_link_may_leave_out_its_scheme():
    assert read(rss("<link>www.news.example/1</link>"))[0].url == "https://www.news.example/1"


def test_links_are_web_addresses_or_nothing():
    links = ["<link>/a?x=1&copy=2</link>", "<link>javascript:go()</link>", "<guid>1234</guid>"]
    items = read(
        rss(*(f"<title>T</title>{link}" for link in [*links, "<guid>https://news.example/g</guid>"]))
    )
    assert [item.url for item in items] == [
        "https://news.example/a?x=1&copy=2",
        "",
        "",
        "https://news.example/g",
    ]


def test_a_download_that_broke_off_keeps_its_whole_items():
    document = rss(post("One."), post("Two.", 2))
    assert [item.title for item in read(document[: document.index("Two.")])] == ["Post 1"]
    with pytest.raises(Unreadable, match="breaks off"):
        read(document[: document.index("One.")])


def test_a_post_without_a_title_is_named_by_its_opening():
    (item,) = read(rss("<link>/1</link><description>Off to the coast.</description>"))
    assert (item.title, item.text) == ("Off to the coast.", "Off to the coast.")


def test_a_body_keeps_paragraphs_and_code_lines_and_loses_the_rest():
    body = (
        "<p>A <b>bo</b>ld\n line<script>x()</script></p>Next<br>Last<pre>a = 1\nb = 2</pre><p hidden>No</p>"
    )
    assert read(rss(post(body)))[0].text == "A bold line\n\nNext\n\nLast\n\na = 1\nb = 2"


@pytest.mark.parametrize(
    "ending",
    [
        "and…",
        "and [&#8230;]",
        "and...",
        "<a href='/1'>Read more</a>",
        "Continue reading Post 1 →",
        "阅读全文",
    ],
)
def test_a_cut_text_is_a_teaser_however_long(ending):
    (item,) = read(rss(post(f"<p>{LONG}{ending}</p>")))
    assert not item.is_complete
    assert item.text.startswith(LONG.strip())
    assert "read" not in item.text.lower()


@pytest.mark.parametrize("body", ["<p>Version 2 is out.</p>", "<p>Children should read more.</p>", LONG])
def test_a_whole_post_is_complete_however_short(body):
    assert read(rss(post(body)))[0].is_complete


def test_the_rest_of_the_feed_tells_a_brief_post_from_a_standfirst():
    brief = [post("<p>The wall will be rebuilt.</p>", number) for number in range(6)]
    assert not any(item.is_complete for item in read(rss(*brief)))
    assert all(item.is_complete for item in read(rss(*brief, post(LONG, 9))))


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<!doctype html><title>Sign in</title><form><input type=password></form>",
        b"<html><script>let s = '<rss version=2><channel>'</script>Just a moment...",
        b'{"error": "forbidden"}',
        b"<opml><body/></opml>",
        b"<?xml version='1.0'?><urlset/>",
        b"/etc/hostname",
    ],
)
def test_other_documents_are_not_empty_feeds(body):
    with pytest.raises(NotAFeed, match="not a feed"):
        parse_feed(body, URL)


def test_an_empty_feed_is_a_feed():
    assert read(rss()) == []


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (rss(*["<title>T</title>"] * (MAX_ITEMS + 1)), "items"),
        (json.dumps({"version": "1", "items": [{}] * (MAX_ITEMS + 1)}), "items"),
        (rss("<a>" * 1000), "nested"),
        (rss(post("<div>" * 50_000)), "nested"),
        (rss(post("".join(f"<p><font size={n}>x" for n in range(3000)))), "unclosed"),
        ('{"items": ' + "[" * 100_000, "nested"),
        (rss("<title>&b;</title>", prolog='<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'), "entities"),
        (rss("&a;" * 2000, prolog=f'<!DOCTYPE r [<!ENTITY a "{"x" * 1000}">]>'), "entities"),
        ('{"version": "https://jsonfeed.org/version/1", "items": [],}', "line 1"),
    ],
    ids=range(9),
)
def test_refusals_name_their_cause(document, reason):
    with pytest.raises(Unreadable, match=reason):
        read(document)


def test_plain_entities_are_filled_in_and_files_are_not_read(tmp_path):
    (tmp_path / "private").write_text("private words")
    prolog = f'<!DOCTYPE r [<!ENTITY co "Acme"><!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    assert read(rss("<title>&co; &file;</title>", prolog=prolog))[0].title == "Acme &file;"


WORDS = st.lists(st.text("abcé中文<>&\"']", min_size=1, max_size=8), min_size=1, max_size=6).map(" ".join)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(WORDS, min_size=1, max_size=4))
def test_any_paragraphs_come_back_as_written(paragraphs):
    body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    assert read(rss(post(body)))[0].text == "\n\n".join(paragraphs)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(FORMATS.values())), st.integers(0, 450), st.integers(0, 30), st.binary(max_size=6)
)
def test_damage_anywhere_gives_storable_text_or_a_clear_error(document, start, lost, noise):
    body = document.encode()
    with suppress(Unreadable):
        for item in parse_feed(body[:start] + noise + body[start + lost :], URL).items:
            assert item.title
            assert b"\0" not in (item.url + item.guid + item.title + item.text).encode()
