"""Takes the article out of a web page, with the cheapest extractor whose result looks right."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from pipeline.extract import container, teasers
from pipeline.extract.document_type import is_feed_or_list
from pipeline.extract.plain_text import (
    decode,
    length,
    node_text,
    one_line,
    parse_html,
    plain_paragraphs,
    remove,
)
from pipeline.extract.validation import has_wall, suspicion
from pipeline.text.language import language_of

_LINK_SAMPLE = 10_000
_SHORTEST_POST = 100
# The libraries' time and memory grow faster than a page does, so one with more elements is read without them.
_MOST_ELEMENTS = 12_000
_START_TAG = re.compile(r"<[A-Za-z]")
_LABEL = re.compile(
    r"\W*+(?:|advertisement|ad|sponsored(?: content)?|(?:story|article) continues below(?: advertisement)?"
    r"|share(?: this(?: article| story| post)?)?|loading|广告|廣告|分享到?"
    r"|(?:责任编辑|責任編輯|责编)[:：].{0,20})\W*+",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Extraction:
    title: str
    text: str
    suspect: str | None


def extract_page(
    body: bytes, url: str, content_type: str = "", title: str = "", excerpt: str = ""
) -> Extraction:
    """If every extractor's text is suspect, the likeliest is returned with the reason.

    `excerpt` is what the feed showed: a short page that carries it on to an end is a whole post.
    """
    if body.startswith(b"%PDF") or re.match(r"image/|audio/|video/|application/(?:pdf|zip)", content_type):
        return Extraction(title, "", "short")
    markup = decode(body, content_type)
    if is_feed_or_list(markup):
        return Extraction(title, "", "feed")
    if content_type.startswith("text/plain") and "</" not in markup:
        text = plain_paragraphs(markup)
        return Extraction(title, text, suspicion(text))
    page = parse_html(markup)
    title = title or _title(page)
    # Paywall notices are among the furniture that extraction removes, so look for one first.
    main = page.css_first("article") or page.css_first("main")
    notices = (
        main.css("[class*=wall],[class*=subscri],[class*=promo],[class*=modal],aside,footer") if main else []
    )
    is_walled = any(has_wall(one_line(notice.text())) for notice in notices)
    doubtful: list[Extraction] = []
    for text, link_share in _attempts(page, markup, url, title):
        text = "\n\n".join(
            part for part in text.split("\n\n") if len(part) > 60 or not _LABEL.fullmatch(part)
        )
        suspect = suspicion(text, link_share, is_walled)
        if not suspect or (suspect == "short" and teasers.completes(text, excerpt)):
            return Extraction(title, text, None)
        doubtful.append(Extraction(title, text, suspect))
    return min(doubtful, key=lambda found: (not found.text, found.suspect == "links"))


def _title(page: LexborHTMLParser) -> str:
    if shared := page.css_first("meta[property='og:title'][content]"):
        return one_line(shared.attrs.sget("content"))
    headings = page.css("h1")
    heading = headings[0] if len(headings) == 1 and headings[0].text().strip() else page.css_first("title")
    return one_line(heading.text()) if heading else ""


def _attempts(page: LexborHTMLParser, markup: str, url: str, title: str) -> Iterator[tuple[str, float]]:
    """Each extractor's text, and the share of it that is links."""
    if article := container.tidy(page, title):
        remove(article, "h1")
        container.remove_link_lists(article)
        link_share = container.link_share(article)
        yield node_text(article), link_share
    page = parse_html(markup)
    links = {one_line(link.text()) for link in page.css("a[href]")}
    headlines = {one_line(heading.text()) for heading in page.css("h1")}
    container.tidy(page, title)
    if page.body:
        container.remove_link_lists(page.body)
    tidied = page.html or ""
    if page.body and _is_vast(tidied):
        if len(headlines) == 1:
            remove(page.body, "h1")
        link_share = container.link_share(page.body)
        yield node_text(page.body), link_share
        return
    has_post = False
    for extractor, source in ((_trafilatura, tidied), (_newspaper, tidied), (_trafilatura, markup)):
        # The page as it came helps where tidying took the article, but would bury a short one in teasers.
        if source is markup and (has_post or _is_vast(markup)):
            return
        parts = [part for part in map(one_line, extractor(source, url).split("\n")) if part]
        text = "\n\n".join(parts[1:] if parts and parts[0] in headlines else parts)
        has_post |= length(text) >= _SHORTEST_POST and suspicion(text) == "short"
        sample = text[:_LINK_SAMPLE]
        yield text, sum(length(link) for link in links if link in sample) / max(length(sample), 1)


def _is_vast(markup: str) -> bool:
    return next(islice(_START_TAG.finditer(markup), _MOST_ELEMENTS, None), None) is not None


def _trafilatura(markup: str, url: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    return trafilatura.extract(markup, url=url, include_comments=False) or ""


def _newspaper(markup: str, url: str) -> str:
    # It warns at import of optional parts that are not used here.
    with warnings.catch_warnings(action="ignore"):
        import jieba  # type: ignore[import-untyped]
        import newspaper

    jieba.setLogLevel("WARNING")
    page = parse_html(markup)
    prose = " ".join(paragraph.text() for paragraph in page.css("title,p")[:20])
    # Without the hint it counts English stop words, and finds no article on a Chinese page.
    hint = {"language": "zh"} if language_of(prose) == "zh" else {}
    article = newspaper.Article(url, fetch_images=False, **hint)
    article.config.max_text = len(markup)  # It would cut the text at 100,000 characters.
    # Handing over the page this way skips `download`, which may follow a refresh to another address.
    article.html = markup
    article.parse()
    return str(article.text or "")
