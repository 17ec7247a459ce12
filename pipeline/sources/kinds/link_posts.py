"""Posts on sites where people submit links and discuss them, such as Hacker News, Reddit and Lobsters."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pipeline.extract.plain_text import one_line, parse_html, web_url
from pipeline.http.urls import site_name
from pipeline.sources.feed_discovery import same_site
from pipeline.sources.item import Form, Item, RawItem
from pipeline.sources.kinds.redirects import destination

_FEWEST_SITES = 3
_EDGE = 400  # The site's own lines stand this near to one end of the text.

_NUMBER = r"-?\d[\d,]{0,8}"
_VOTES = r"(?:points?|(?:up)?votes?|score)"
_SUBMITTED = re.compile(r"\s?submitted by \S+(?: to \S+)?(?=\s*+(?:\[link\]|$))", re.I)
_SITE_LINE = re.compile(
    rf"(?:(?:(?:article|link|comments) url: )?https?://\S++|(?:{_VOTES}|(?:# )?comments): {_NUMBER}"
    rf"|{_NUMBER} (?:{_VOTES}|comments?)|\[(?:link|comments)\]|comments(?: on [\w ]{{1,20}}+)?|source"
    r"|submitted by \S++(?: to \S++)?|[\s,|·])++",
    re.I,
)
_POINTS = re.compile(rf"{_VOTES}: ({_NUMBER})|({_NUMBER}) {_VOTES}", re.I)
_THREAD_LABEL = re.compile(r"\[?(?:[\d,]+ )?comments?(?: on .+)?\]?", re.I)
_THREAD_LINE = re.compile(r"comments url: (\S+)", re.I)
_SURE_SIGN = re.compile(r"comments url: |submitted by ", re.I)


def links_widely(items: Sequence[Item]) -> bool:
    return len({site_name(item.url) for item in items[:50]}) >= _FEWEST_SITES


def read(raw: RawItem, item: Item, site: str, in_link_feed: bool) -> Item | None:
    edges = (item.text[:_EDGE] + item.text[-_EDGE:]).lower()
    is_discussed_elsewhere = raw.comments and not raw.comments.startswith(item.url.partition("?")[0])
    if not item.url or not (is_discussed_elsewhere or "comment" in edges):
        return None
    text, site_lines = _parted(item.text)
    is_sure = bool(_SURE_SIGN.search(site_lines))
    if not (is_sure or in_link_feed or not text):
        return None
    target, thread = _links(raw, item, site_lines)
    if not thread:
        return None
    counted = _POINTS.search(site_lines)
    points = max(int((counted[1] or counted[2]).replace(",", "")), 0) if counted else 0
    title = re.sub(rf"^{points} [–-] ", "", item.title) if counted else item.title
    post = replace(item, title=title, text=text, points=points)
    if same_site(target, thread):
        # A question or a story told on the site itself. Its page would add only other people's comments.
        is_post = is_sure or (site_lines and not text)
        return replace(post, is_complete=bool(text), skips_page=True) if is_post else None
    if not is_sure and site and same_site(target, site) and (text or not site_lines):
        return None  # A blog that keeps its comments elsewhere.
    link = replace(post, form=Form.LINK, url=target, is_complete=False)
    return replace(link, publisher=site_name(target), discussion_url=thread)


def _parted(text: str) -> tuple[str, str]:
    """What the submitter wrote, and what the site put around it."""
    written, added = [], []
    for paragraph in text.split("\n\n"):
        if _SITE_LINE.fullmatch(paragraph):
            added.append(paragraph)
        elif credit := _SUBMITTED.search(paragraph):
            written.append(paragraph[: credit.start()])
            added.append(paragraph[credit.start() :])
        else:
            written.append(paragraph)
    return "\n\n".join(filter(None, written)), "\n".join(added)


def _links(raw: RawItem, item: Item, site_lines: str) -> tuple[str, str]:
    """The page that was submitted, and its discussion."""
    anchors = parse_html(raw.markup).css("a[href]") if site_lines else []
    labelled = {one_line(a.text()): web_url(a.attrs.sget("href"), item.url) for a in anchors}
    named = _THREAD_LINE.search(site_lines)
    threads = (url for label, url in labelled.items() if _THREAD_LABEL.fullmatch(label))
    thread = web_url(named[1]) if named else next(threads, "") or web_url(raw.comments, item.url)
    target = item.url
    if thread and same_site(target, thread):
        # Lemmy shows the bare address after the counts.
        bare = (
            line for line in site_lines.split("\n")[:3] if line in labelled and _SURE_SIGN.match(site_lines)
        )
        target = labelled.get("[link]") or labelled.get("Source") or web_url(next(bare, "")) or target
    return destination(target), thread
