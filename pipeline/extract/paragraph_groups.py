"""Finds the runs of paragraphs on a page, and which of them are its article."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipeline.extract.errors import MAX_DEPTH, Unreadable
from pipeline.extract.plain_text import length

_SENTENCE = 40
_LINE = 12
_STANDFIRST = 250
_MOST_GROUPS = 500
_SHORTEST_HEADLINE = 16
_HEADINGS = ("h1", "h2", "h3", "h4")
_PARTS_OF_TEXT = ("p", "li", "ul", "ol", "dl", "dd", "blockquote", "pre", "span", "font")
_PUNCTUATION = re.compile(r"[.,!?。，！？、；।،]")


@dataclass(eq=False)
class ParagraphGroup:
    """Paragraphs that stand side by side. Elements are named by their `mem_id`."""

    first: LexborNode
    holder: LexborNode
    links_before: int  # Since the headline.
    follows_link: bool
    is_above_headline: bool = False
    opening: str = ""
    parts: set[int] = field(default_factory=set)  # The holder's children that are its paragraphs.
    size: int = 0
    paragraphs: int = 0
    line: dict[int, LexborNode] = field(default_factory=dict)  # The holder, then its ancestors.
    distance: int = 0  # How far up from the headline that line is met.


def line_of(node: LexborNode | None) -> dict[int, LexborNode]:
    """The element and its ancestors, up to the body."""
    line: dict[int, LexborNode] = {}
    while node and node.tag != "html":
        if len(line) > MAX_DEPTH:
            raise Unreadable("readers.too_deep", limit=MAX_DEPTH)
        line[node.mem_id], node = node, node.parent
    return line


def kind_of(node: LexborNode) -> tuple[str | None, ...]:
    return node.tag, *(name.rstrip("0123456789") for name in node.attrs.sget("class").split()[:1])


def find_headline(page: LexborHTMLParser, title: str) -> LexborNode | None:
    """The element that says what the feed or the page's head calls the article."""
    names = [_letters(title), *_said(page, "title,meta[property='og:title']")]

    def fit(node: LexborNode) -> int:
        text = _letters(node.text(deep=node.tag in _HEADINGS))
        return len(text) if any(len(text) * 3 > len(name) and text in name for name in names) else 0

    for selector in ("h1", "h2,h3,h4", "div,td,p,span,font"):
        if (best := max(page.css(selector), key=fit, default=None)) and fit(best):
            return best
    unlinked = (heading for heading in page.css("h1") if not heading.css_first("a"))
    return next((one for one in unlinked if length(one.text().strip()) >= _SHORTEST_HEADLINE), None)


def find_groups(body: LexborNode, head: Mapping[int, LexborNode]) -> list[ParagraphGroup]:
    """In the page's order. `head` is the headline's line."""
    distances = {element: distance for distance, element in enumerate(head)}
    groups: dict[int, ParagraphGroup] = {}
    sentences: set[int] = set()
    wrappers: dict[int, bool] = {}
    # Some writers give each clause a paragraph, so in a long row of paragraphs short ones count too.
    lines = {line.mem_id for line in body.css("p + p + p + p")}
    links = links_at_last_sentence = 0
    is_above = bool(head)
    for block in body.css("p,div,section,article,td,li,dd,blockquote,pre,span,font,h1,h2,h3,h4,a[href]"):
        if distances.get(block.mem_id) == 0:
            is_above, links, links_at_last_sentence = False, 0, 0
        elif block.tag == "a":
            links += bool(block.parent and block.parent.mem_id not in sentences)
        elif (
            _PUNCTUATION.search(text := block.text(deep=False))
            and (size := length(" ".join(text.split()))) >= (_LINE if block.mem_id in lines else _SENTENCE)
            and block.tag not in _HEADINGS
        ):
            has_lines = block.tag not in _PARTS_OF_TEXT and block.css_first("br") and not block.css_first("p")
            part = block if has_lines else _outermost(block, wrappers)
            holder = block if has_lines else part.parent or part
            group = groups.setdefault(
                holder.mem_id, ParagraphGroup(block, holder, links, links > links_at_last_sentence)
            )
            sentences.add(block.mem_id)
            group.is_above_headline, links_at_last_sentence = is_above, links
            group.opening += text if group.size < _STANDFIRST else ""
            group.parts.add(part.mem_id)
            group.size += size
            group.paragraphs += 1 + len(block.css("br"))
    largest = set(nlargest(_MOST_GROUPS, groups.values(), key=lambda group: group.size))
    for group in largest:
        group.line = line_of(group.holder)
        group.distance = next((distances[element] for element in group.line if element in distances), 0)
    linked = {
        group for group in largest if any(n.tag == "a" and "href" in n.attrs for n in group.line.values())
    }
    return [group for group in groups.values() if group in largest and group not in linked]


def article_groups(
    page: LexborHTMLParser,
    groups: list[ParagraphGroup],
    head: Mapping[int, LexborNode],
    odds: Mapping[int, float],
) -> list[ParagraphGroup]:
    """The likeliest run, then others of the same text. `odds` has the elements that seem to be furniture.

    Size alone would choose the comments or teasers under a short article, so place and shape count too.
    """
    descriptions = _said(page, "meta[name=description i],meta[property='og:description']")
    nearer = {group.distance for group in groups if group.paragraphs > 1}
    edge = article_edge(head)
    has_own_text = sum(group.size for group in groups if group.distance <= edge) >= _STANDFIRST

    def odds_of(group: ParagraphGroup) -> float:
        return min(odds.get(element, 1) for element in group.line)

    def score(group: ParagraphGroup) -> float:
        return (
            group.size
            * odds_of(group)
            # Teasers, comments, standfirsts and legal notices are mostly one paragraph.
            * (0.5 if group.paragraphs == 1 else 1)
            * (0.3 if group.is_above_headline else 1)
            * (0.25 if has_own_text and group.distance > edge else 1)
            * 0.5 ** sum(distance < group.distance for distance in nearer)
            * ((1 + group.links_before / 20) ** -0.5 if head else 1)
            * (3 if any(_opens(group, description) for description in descriptions) else 1)
        )

    # Adverts and pictures cut a text into runs that are marked up alike. So are teasers, each after its link.
    scores = {group: score(group) for group in groups}
    families: defaultdict[object, list[ParagraphGroup]] = defaultdict(list)
    paths = {group: tuple(map(kind_of, group.line.values())) for group in groups}
    headed = {paths[group] for group in groups if group.holder.mem_id in head}
    for group in sorted(groups, key=scores.__getitem__, reverse=True):
        # A first part that holds the headline as well is nearer to it than the other parts are.
        place = -1 if paths[group] in headed and not 0 <= edge < group.distance else group.distance
        families[paths[group], place, group.is_above_headline, odds_of(group)].append(group)
    best, *alike = max(
        families.values(),
        key=lambda family: sum(
            scores[group]
            for group in family
            if group is family[0] or group.paragraphs > 1 or not group.follows_link
        ),
    )
    is_named = bool(best.holder.attrs.sget("class"))
    outer = list(line_of(_outermost(best.holder, {})))[1:2]
    openings = [
        r for r in groups[: groups.index(best)] if r.holder.mem_id in outer and not r.is_above_headline
    ]
    # A part with one paragraph was taken for that paragraph's wrapper.
    lone_parts = [
        group
        for group in groups
        if is_named
        and (group.distance, odds_of(group)) == (best.distance, odds_of(best))
        and tuple(map(kind_of, line_of(group.first.parent).values())) == paths[best]
    ]
    others = [group for group in alike if is_named or best.paragraphs <= 2 or group.paragraphs > 1]
    return [best, *openings, *lone_parts, *others]


def article_edge(head: Mapping[int, LexborNode]) -> int:
    """The distance from the headline to the `<article>` that it is in, or -1."""
    return next((distance for distance, node in enumerate(head.values()) if node.tag == "article"), -1)


def _opens(group: ParagraphGroup, description: str) -> bool:
    """Many sites describe a page by its first words. Others repeat the standfirst, which proves nothing."""
    opening = _letters(group.opening)
    is_standfirst = group.size < _STANDFIRST and opening in description
    return length(description) >= _SENTENCE and description[:30] in opening and not is_standfirst


def _outermost(node: LexborNode, wrappers: dict[int, bool]) -> LexborNode:
    """The element with all that merely wraps it. `wrappers` remembers the verdicts."""
    while (parent := node.parent) and parent.tag != "body":
        if parent.mem_id not in wrappers:
            worded = (child for child in parent.iter() if child.is_element_node and child.text().strip())
            wrappers[parent.mem_id] = parent.tag in _PARTS_OF_TEXT or len(list(islice(worded, 2))) < 2
        if not wrappers[parent.mem_id]:
            break
        node = parent
    return node


def _said(page: LexborHTMLParser, selector: str) -> list[str]:
    return [_letters(node.attrs.sget("content") or node.text()) for node in page.css(selector)[:2]]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lstrip()[:500].lower())
