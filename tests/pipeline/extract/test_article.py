import subprocess
import sys
from datetime import UTC, datetime

import pytest

from config.samples import FEED_PATHS, sample_site
from pipeline.extract.article import extract_page
from pipeline.extract.errors import Unreadable
from pipeline.sources.feed_parser import parse_feed

URL = "https://site.example/story"
ENGLISH = [
    f"On day {n} of the inquiry, the council heard that the harbour wall had been moving for years."
    for n in range(6)
]
CHINESE = [
    f"调查进入第{n}天，市议会得知港口的防波堤多年来一直在缓慢移动，但是没有人向上级报告。" for n in range(6)
]
COOKIES = [f"We use cookies for purpose {n}, as do our many partners in advertising." for n in range(6)]
MENU = "".join(f"<li><a href='/{n}'>Section number {n}</a></li>" for n in range(30))
OTHER = "Something else entirely happened in another town, and people there are talking about it."


def html(paragraphs):
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


def page(article, after=""):
    return (
        f"<title>Wall | Site</title><ul>{MENU}</ul><article class='tag-cookies has-comments'><h1>Wall</h1>"
        f"{article}</article>{after}<footer>{html([OTHER])}</footer>"
    ).encode()


@pytest.mark.parametrize("paragraphs", [ENGLISH, CHINESE])
@pytest.mark.parametrize(
    "after",
    [
        f"<div id='comments'>{html([OTHER] * 20)}</div>",
        f"<div class='consentDialog'>{html([OTHER] * 20)}</div>",
        f"<div><p>{OTHER}</p></div>" * 20,
    ],
    ids=["comments", "consent", "teasers"],
)
def test_the_article_alone_is_taken_though_other_text_outweighs_it(paragraphs, after):
    inserts = (
        "<p>Advertisement</p><div class='share-bar'>Tell a friend</div><p><a href='/x'>Also: a story</a></p>"
    )
    found = extract_page(page(html(paragraphs[:3]) + inserts + html(paragraphs[3:]), after), URL)
    assert (found.title, found.text, found.suspect) == ("Wall", "\n\n".join(paragraphs), None)


@pytest.mark.parametrize(
    "article",
    [
        f"{html(ENGLISH[:1])}<div class='rest'>{html(ENGLISH[1:])}</div>",
        f"<div class='part'>{html(ENGLISH[:5])}</div><div class='part'>{html(ENGLISH[5:])}</div>",
        f"<div>{'<br><br>'.join(ENGLISH)}</div>",
    ],
    ids=["opening apart", "in parts", "line breaks"],
)
def test_no_paragraph_is_lost_to_the_layout(article):
    assert extract_page(page(article), URL).text == "\n\n".join(ENGLISH)


def each(template, paragraphs):
    return "".join(map(template.format, paragraphs))


TEASERS = f"<div><div><a href='/other'>Another story</a></div><p>{OTHER}</p></div>" * 15
REPLIES = f"<div><a href='/ann'>Ann</a><div><p>{OTHER} {OTHER}</p></div><a href='#'>Reply</a></div>" * 8
LEGAL = "<div><p>Nothing on this site may be copied, stored or sent on without our consent.</p></div>"
HEADLINE = "The harbour wall is moving"
LAYOUTS = {
    "no names, and teasers beside": lambda text: (
        f"<div><h1>{HEADLINE}</h1></div><div><div>{html(text)}</div>{LEGAL}<div>{TEASERS}</div></div>"
    ),
    "a div for a headline, and each paragraph wrapped": lambda text: (
        f"<div>{TEASERS}</div><div><div>{HEADLINE}</div><div>{each('<div><p>{}</p></div>', text)}"
        f"</div><div>{REPLIES}</div></div>"
    ),
    "the site's name in the h1": lambda text: (
        f"<h1><a href='/'>Site</a></h1><div class='post author-ann'><h2><a href='/p'>{HEADLINE}</a></h2>"
        f"<div>{html(text)}</div></div><div>{REPLIES}</div>"
    ),
    "a misleading name": lambda text: (
        f"<h1>{HEADLINE}</h1><div class='row sidebar-right'><div>{html(text)}</div></div><div>{TEASERS}</div>"
    ),
    "tables": lambda text: (
        f"<table><tr><td>{HEADLINE}</td></tr><tr><td><font>{'<br>'.join(text)}</font></td></tr></table>{LEGAL}"
    ),
    "pictures between sections": lambda text: (
        f"<h1>{HEADLINE}</h1><div>{each('<section><section><img></section><p>{}</p></section><!---->', text)}"
        f"</div><div>{TEASERS}</div>"
    ),
    "a first part that holds the headline": lambda text: (
        f"<article><div><div class='t'><h1>{HEADLINE}</h1>{html(text[:3])}</div></div><figure><img></figure>"
        f"<div><div class='t'>{html(text[3:])}</div></div></article>"
    ),
    "the next article below": lambda text: (
        f"<article><h1>{HEADLINE}</h1><div>{html(text)}</div></article>"
        f"<article><h1>Next</h1><div>{html([OTHER] * 12)}</div></article>"
    ),
    "only a list": lambda text: (
        f"<h1>{HEADLINE}</h1><div class='text'><ul>{each('<li>{}</li>', text)}</ul></div>{TEASERS}"
    ),
    "a script full of escaped markup": lambda text: (
        "<script>" + r"<p><b id=1>x<\/b><\/p>" * 4000 + f"</script><div>{html(text)}</div>"
    ),
}


@pytest.mark.parametrize("paragraphs", [ENGLISH, CHINESE], ids=["en", "zh"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_article_is_found_by_its_place_and_shape(layout, paragraphs):
    body = f"<title>{HEADLINE} | Site</title><body><ul>{MENU}</ul>{LAYOUTS[layout](paragraphs)}"
    found = extract_page(body.encode(), URL)
    assert (found.text, found.suspect) == ("\n\n".join(paragraphs), None)


def test_an_article_of_short_lines_outweighs_a_longer_paragraph_elsewhere():
    lines = [f"第{n}天，防波堤仍在移动。" for n in range(20)]
    body = f"<h1>{HEADLINE}</h1><div>{html(lines)}</div><div><p>{OTHER * 4}</p></div>"
    assert extract_page(body.encode(), URL).text == "\n\n".join(lines)


def test_a_standfirst_that_describes_the_page_does_not_pass_for_the_article():
    body = (
        f"<meta name=description content='{OTHER} {OTHER}'><article><h1>{HEADLINE}</h1><p>{OTHER} {OTHER}</p>"
        f"</article><div>{html(ENGLISH)}</div>"
    )
    assert extract_page(body.encode(), URL).text.endswith("\n\n".join(ENGLISH))


def test_an_article_that_tidying_would_remove_is_still_found():
    body = f"<html><body><div hidden id='streamed'><article>{html(ENGLISH)}</article></div></body></html>"
    assert ENGLISH[3] in extract_page(body.encode(), URL).text


def test_a_plain_page_needs_no_heavy_library():
    script = (
        "import sys; from pipeline.extract.article import extract_page\n"
        f"extract_page({page(html(ENGLISH))!r}, '')\n"
        "print([name for name in ('trafilatura', 'newspaper', 'dateparser') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("article", "reason"),
    [
        (html(ENGLISH[:1]), "short"),
        (html([*ENGLISH[:4], "Subscribe now to continue reading."]), "boilerplate"),
        (html(ENGLISH[:4]) + "<div class='subscribe'>Already a subscriber? Log in.</div>", "boilerplate"),
        (html([*CHINESE[:5], "登录后继续阅读"]), "boilerplate"),
        (html(COOKIES), "boilerplate"),
        (html(f"{line} <a href='/{n}'>{OTHER} {n}</a>" for n, line in enumerate(ENGLISH)), "links"),
    ],
    ids=["short", "paywall", "paywall box", "Chinese paywall", "cookies", "links"],
)
def test_suspect_text_is_kept_with_its_reason(article, reason):
    found = extract_page(page(article), URL)
    assert found.suspect == reason
    assert found.text


def test_an_article_about_paywalls_is_not_suspect():
    paragraphs = ["Readers must now subscribe to read the paper, its owner said.", *ENGLISH]
    assert extract_page(page(html(paragraphs)), URL).suspect is None


@pytest.mark.parametrize("text", [ENGLISH[0], CHINESE[0]])
def test_a_short_page_that_finishes_the_feeds_teaser_is_a_whole_post(text):
    teaser = f"{text[:30]}…"
    found = extract_page(page(html([text])), URL, excerpt=teaser)
    assert (found.text, found.suspect) == (text, None)
    assert extract_page(page(html([teaser])), URL, excerpt=teaser).suspect == "short"


@pytest.mark.parametrize("body", [b"", b"%PDF-1.7 stream", b"<frameset></frameset>", b"<div id=app></div>"])
def test_a_page_with_no_text(body):
    found = extract_page(body, URL)
    assert (found.text, found.suspect) == ("", "short")


def test_deep_nesting_is_refused():
    with pytest.raises(Unreadable, match="nested"):
        extract_page(b"<div>" * 100_000, URL)


def test_the_samples_need_no_address_but_their_own():
    base = "http://127.0.0.1:1"
    site = sample_site(base, datetime.now(UTC))
    items = [item for path in FEED_PATHS for item in parse_feed(site[path][1], base + path).items]
    teasers = [item for item in items if not item.is_complete]
    pages = [site[item.url.removeprefix(base)] for item in teasers]
    assert len(items) > 20
    assert [extract_page(body, base, kind).suspect for kind, body in pages] == [None] * 4 + ["short"]


@pytest.mark.parametrize(
    "body",
    [
        '\ufeff<?xml version="1.0"?>\n<!-- made today --><rss version="2.0"><channel>{}</channel></rss>',
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><content>{}</content></entry></feed>',
        '<opml version="2.0"><body>{}</body></opml>',
        '{"version": "https://jsonfeed.org/version/1.1", "items": [{"content_text": "{}"}]}',
    ],
)
def test_a_feed_is_never_read_as_an_article(body):
    page = extract_page(body.replace("{}", "The ferry sails again. " * 40).encode(), "https://a.example/")
    assert (page.text, page.suspect) == ("", "feed")
