"""Reads a site's listing page as if it were a feed."""

import re
from collections import defaultdict
from datetime import datetime
from urllib.parse import urldefrag, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from pipeline.extract.dates import parse_date, written_date
from pipeline.extract.errors import MAX_ITEMS, NotAFeed, Unreadable
from pipeline.extract.plain_text import base_url, decode, length, one_line, parse_html, remove, web_url
from pipeline.sources.feed_discovery import same_site
from pipeline.sources.feed_parser import ParsedFeed
from pipeline.sources.item import Item
from pipeline.text.language import language_of

_HEADLINE_LENGTH = 16
_FEWEST_ARTICLES = 3
_LOGIN_LINKS = 6
_CARD_LENGTH = 1000
_HEADINGS = "h1,h2,h3,h4,h5,[class*='title' i],[class*='headline' i]"
_FURNITURE = (
    "script,style,nav,aside,footer,body>header,[role=navigation],[role=banner],[role=contentinfo],"
    "#footer,.footer,#sidebar,.sidebar,.nav,.navbar,.menu,.pagination"
)
_NOT_AN_ARTICLE = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|topics?|page|users?|search)/[^/]*+/?$"
    r"|/(?:log-?in|sign-?(?:in|up)|register|subscribe|account|password|forgot|reset|privacy|terms|cookies?"
    r"|about|contact|help|cdn-cgi)(?:[-_](?:us|policy|password|of-\w+))?(?:[/.]|$)"
    r"|\.(?:jpe?g|png|gif|webp|svg|zip|exe|dmg|mp[34]|css|js|xml|rss)$",
    re.I,
)


def scan_listing(body: bytes, url: str, selector: str | None = None, content_type: str = "") -> ParsedFeed:
    """The articles that a page links to. `selector` picks the links, or elements that hold them.

    Raises NotAFeed if there are none, so that a login page or a redesign never passes for a quiet site.
    """
    page = parse_html(decode(body, content_type))
    title = page.css_first("title")
    base = base_url(page, url)
    links = _selected(page, selector, base, url) if selector else _headlines(page, base, url)
    if not links:
        raise (
            NotAFeed("readers.selector_empty", selector=selector)
            if selector
            else NotAFeed("readers.no_articles")
        )
    if len(links) > MAX_ITEMS:
        raise Unreadable("readers.too_many_items", limit=MAX_ITEMS)
    titles = {target: _headline(link) for target, link in links.items()}
    chinese = language_of(" ".join(titles.values())) == "zh"
    cards = _cards(links)
    items = [
        Item(target, "", titles[target] or target, "", False, _date(cards[target], titles[target], chinese))
        for target in links
    ]
    return ParsedFeed(one_line(title.text()) if title else "", url, items)


def _selected(page: LexborHTMLParser, selector: str, base: str, url: str) -> dict[str, LexborNode]:
    try:
        chosen = page.css(selector)
    except SelectolaxError as error:
        raise Unreadable("readers.bad_selector", selector=selector) from error
    links: dict[str, LexborNode] = {}
    for node in chosen:
        inside = node.css("a[href]")
        if not inside and node.parent and node.parent.tag == "a":
            inside = [node.parent]
        found = _by_target(inside, base, url)
        # A card holds one article beside its tags and author; a list holds many.
        links |= {target: found[target] for target in _headed(found) or _long(found) or found}
    return links


def _headlines(page: LexborHTMLParser, base: str, url: str) -> dict[str, LexborNode]:
    """A listing repeats one kind of link, so take the kinds that recur and read like headlines."""
    if not page.body:
        return {}
    remove(page.body, _FURNITURE)
    links = {
        target: link
        for target, link in _by_target(page.css("a[href]"), base, url).items()
        if same_site(target, url) and not _NOT_AN_ARTICLE.search(urlsplit(target).path)
    }
    kinds: dict[tuple[str, ...], dict[str, LexborNode]] = defaultdict(dict)
    for target, link in links.items():
        kinds[_kind(target, link)][target] = link
    kept: set[str] = set()
    for kind in kinds.values():
        headlines = {*_long(kind), *_headed(kind)}
        if len(headlines) >= _FEWEST_ARTICLES and len(headlines) * 2 >= len(kind):
            kept.update(target for target in kind if _headline(kind[target]))
    # A young blog has only a post or two, and a lead story is often marked up unlike the rest.
    kept.update(_headed(_long(links)))
    if len(kept) <= _LOGIN_LINKS and page.css_first("input[type=password i]"):
        return {}
    return {target: link for target, link in links.items() if target in kept}


def _by_target(links: list[LexborNode], base: str, url: str) -> dict[str, LexborNode]:
    """One link for each address: the headline, not the picture or the "more" beside it."""
    found: dict[str, list[LexborNode]] = defaultdict(list)
    for link in links:
        target = urldefrag(web_url(link.attrs.sget("href"), base)).url
        if target and target.rstrip("/") != url.rstrip("/"):
            found[target].append(link)
    return {
        target: max(nodes, key=lambda link: (_is_headed(link), len(_headline(link))))
        for target, nodes in found.items()
    }


def _kind(target: str, link: LexborNode) -> tuple[str, ...]:
    parent = link.parent or link
    above = parent.parent or parent
    return str(urlsplit(target).path.rstrip("/").count("/")), parent.tag or "", above.tag or ""


def _is_headed(link: LexborNode) -> bool:
    return bool(
        link.css_first("h1,h2,h3,h4") or (link.parent and link.parent.tag in ("h1", "h2", "h3", "h4"))
    )


def _headed(links: dict[str, LexborNode]) -> dict[str, LexborNode]:
    return {target: link for target, link in links.items() if _is_headed(link)}


def _long(links: dict[str, LexborNode]) -> dict[str, LexborNode]:
    return {target: link for target, link in links.items() if length(_headline(link)) >= _HEADLINE_LENGTH}


def _headline(link: LexborNode) -> str:
    text = one_line((link.css_first(_HEADINGS) or link).text())
    full = one_line(link.attrs.sget("title"))
    return full if full.startswith(text.rstrip(".…")) else text


def _cards(links: dict[str, LexborNode]) -> dict[str, LexborNode]:
    """For each link, the widest nearby element that holds no other article: its date stands there."""
    chains = {target: _ancestors(link) for target, link in links.items()}
    articles_in: dict[int, int] = defaultdict(int)
    for chain in chains.values():
        for node in chain:
            articles_in[node.mem_id] += 1
    return {
        target: next((node for node in reversed(chain) if articles_in[node.mem_id] == 1), links[target])
        for target, chain in chains.items()
    }


def _ancestors(node: LexborNode) -> list[LexborNode]:
    chain = [node]
    while len(chain) < 5 and (parent := chain[-1].parent) and parent.tag not in ("body", "main"):
        chain.append(parent)
    return chain


def _date(card: LexborNode, headline: str, chinese: bool) -> datetime | None:
    if time := card.css_first("time"):
        return parse_date(time.attrs.sget("datetime") or time.text(), chinese)
    # A date within the headline or the teaser is the event's, so only one that stands alone counts.
    pieces = (one_line(piece) for piece in card.text(separator="\n")[:_CARD_LENGTH].split("\n"))
    bare = (piece for piece in pieces if length(re.sub(r"[\W\d年月日]", "", piece)) < _HEADLINE_LENGTH + 4)
    dates = (written_date(piece, chinese) for piece in bare if piece.rstrip(".…") not in headline)
    return next(filter(None, dates), None)
