from importlib.resources import files
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.extract.errors import MAX_LISTED_FEEDS, NotAList, Unreadable
from pipeline.sources.opml import ListedFeed, read_list, write_opml

A, B = "https://a.example/feed?x=1&copy=2", "https://b.example/rss"


def opml(outlines):
    return read_list(f"<opml><body>{outlines}</body></opml>".encode())


def test_folders_become_tags_and_a_feed_is_listed_once():
    feeds = opml(
        f'<outline text="News"><outline text="科技"><outline text="A" xmlUrl="{A}"></outline></outline>'
        f'<outline text="Empty"/><outline title="B" xmlUrl="{B}"/></outline>'
        f'<!-- <outline xmlUrl="https://off.example/"/> --><outline xmlUrl="{B}" category="/Daily"/>'
    )
    assert feeds == [ListedFeed(A, "A", ("News", "科技")), ListedFeed(B, "B", ("News", "Daily"))]


@pytest.mark.parametrize(
    ("attributes", "title"),
    [
        (f'text="Q&A" xmlUrl="{A}"', "Q&A"),
        (f'text="The "best" blog" xmlUrl="{A}"', 'The "best" blog'),
        (f'text="A" description="see <a href="/x">this</a>" xmlUrl="{A}"', "A"),
        (f"TEXT='It's > all' XMLURL = ' {A} '", "It's > all"),
        (f"text=“A” xmlUrl=“{A}”", "A"),
        (f'text="A"xmlUrl="feed:{A}"', "A"),
        (f'text="Never closed xmlUrl="{A}"', "Never closed"),
        (f'type="rss" text="A" url="{A}"', "A"),
    ],
)
def test_broken_opml_loses_no_feed(attributes, title):
    feeds = opml(f'<outline {attributes}/><outline text="B" xmlUrl="{B}"/>')
    assert feeds == [ListedFeed(A, title), ListedFeed(B, "B")]


def test_an_unusable_address_is_kept_for_the_import_to_name():
    assert opml('<outline xmlUrl="exec:~/news.sh"/>') == [ListedFeed("exec:~/news.sh")]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\r\n\r\n  {B}  \r\n{A}",
        f"My feeds\n# https://off.example/\n1. {A} # daily\n2. b.example/rss",
        f"- [A]({A})\n- <{B}>",
        f'"{A}",\n"{B}",',
        f"{A},{B}",
        f"{A},Harbour news\n{B},青岚日报",
        f"1;{A};world\n2;{B};tech",
        f"Feed,URL\nHarbour.com,{A}\nB,{B}",
        f"| Name | RSS |\n|-|-|\n| A | {A} |\n\nAnd one more:\n- {B}",
        f"Node.js: {A}\nAll about Vue.js b.example/rss",
        f"甲：{A}，乙：{B}。",
        f'name;site;feed url\n"A\nnews";https://a.example/;{A}\nB;https://b.example/;{B}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_as_people_type_and_save_them(text, encoding):
    assert [feed.url for feed in read_list(text.encode(encoding))] == [A, B]


def test_a_comma_may_be_part_of_an_address():
    urls = ["https://a.example/rss/0,,12.xml", "https://b.example/rss?symbols=A,B"]
    assert [feed.url for feed in read_list("\n".join(urls).encode())] == urls


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Forbidden",
        f"<html><a href='{A}'>A</a>",
        f'[{{"url": "{A}"}}]',
        f"Your request was blocked by our firewall, and you can find out why that happened at {B} today.",
    ],
)
def test_other_documents_are_no_lists(text):
    with pytest.raises(NotAList):
        read_list(text.encode())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{A}\nhtps://b.example/rss", "Line 2"),
        (f"title,url\nA,{A}\nB,htps://b.example/rss", "Line 3"),
        ("<opml><body/></opml>", "no feeds"),
        ("<opml>" + '<outline text="f">' * 100, "nested"),
        ("\n".join(f"{B}/{number}" for number in range(MAX_LISTED_FEEDS + 1)), "more than"),
    ],
    ids=range(5),
)
def test_refusals_name_their_cause(text, reason):
    with pytest.raises(Unreadable, match=reason):
        read_list(text.encode())


NAMES = st.text("ab中<>&\"'/=,;", min_size=1, max_size=12)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(NAMES, st.sets(NAMES, max_size=3)), min_size=1, max_size=5))
def test_an_export_is_well_formed_and_imports_as_it_was(entries):
    feeds = [ListedFeed(f"{A}{n}", title, tuple(tags)) for n, (title, tags) in enumerate(entries)]
    exported = write_opml(feeds).encode()
    assert ElementTree.fromstring(exported).tag == "opml"
    assert {feed.url: (feed.title, set(feed.tags)) for feed in read_list(exported)} == {
        feed.url: (feed.title, set(feed.tags)) for feed in feeds
    }


@pytest.mark.parametrize("topic", ["world", "tech", "ai"])
@pytest.mark.parametrize("language", ["en", "zh"])
def test_starter_packs_are_readable(topic, language):
    feeds = read_list((files("config") / "packs" / f"{topic}-{language}.opml").read_bytes())
    assert len(feeds) >= 6
    assert all(feed.title and feed.tags and feed.url.startswith("https://") for feed in feeds)
