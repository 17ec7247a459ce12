"""Clears a page of what surrounds its article, and finds the element that holds it."""

import re
from collections import defaultdict
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipeline.extract.paragraph_groups import (
    ParagraphGroup,
    article_edge,
    article_groups,
    find_groups,
    find_headline,
    kind_of,
    line_of,
)
from pipeline.extract.plain_text import NEVER_TEXT, length, remove
from pipeline.extract.validation import MOST_LINKS

# An element is plainly the article if it has this share of the text near the headline.
_PLAIN_SHARE = 0.7
_CARD = 500

_INLINE = ["span", "font", "b", "strong", "i", "em", "u", "code", "small", "mark", "sup", "sub"]
_BOXES = ("div", "header", "table")
_FURNITURE_TAGS = (
    "aside,footer,form,dialog,.hidden,[role=navigation],[role=complementary],[role=contentinfo],[role=dialog]"
)
_BULKY = r"comment(?:s|list)?|disqus|replies|cookies?|consent|gdpr|related|recommend\w*|outbrain|taboola"
_FURNITURE = re.compile(
    rf"(?<![a-z])(?:(?P<bulky>{_BULKY})|newsletter|subscribe|signup|share|sharing|sharedaddy|promo|ads?|advert\w*"
    r"|sponsor\w*|breadcrumbs?|sidebar|footer|copyright|caption|credits?|byline|bio|author|tags|popup|modal"
    r"|trending|popular|disclaimer)(?![a-z])"
)
# Names mislead, so they only lower the odds of the text within: most for the kinds that outweigh articles.
_ODDS, _BULKY_ODDS = 0.3, 0.1
# Classes such as `has-comments` and `tag-cookies` tell of the article; they do not name the element.
_ABOUT_ARTICLE = re.compile(r"(?<!\S)(?:(?:has|with|no|is|tag|category)[-_]\S*+|\S+[-_](?:enabled|open)\b)")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def tidy(page: LexborHTMLParser, title: str) -> LexborNode | None:
    """Takes out menus, comments, adverts and teasers. Returns the article's element, if that is plain."""
    if not (body := page.body):
        return None
    # Menus go first, so that the longer selector has far fewer elements to test.
    for node in body.css("nav,aside,footer"):
        if node.tag == "nav" or not node.css_first("p,br,h1"):
            node.decompose(recursive=False)
    remove(body, f"{NEVER_TEXT},.sr-only,.screen-reader-text,.visually-hidden,[role=tooltip]")
    for text in body.css("p,pre"):
        text.unwrap_tags(_INLINE)
    head = line_of(find_headline(page, title))
    kept = {*head, *line_of(body.css_first("[itemprop=articleBody]"))}
    furniture = {node.mem_id: (node, odds) for node, odds in _furniture(body) if node.mem_id not in kept}
    groups = find_groups(body, head)
    ours = groups and article_groups(page, groups, head, {key: odds for key, (_, odds) in furniture.items()})
    kept.update(*(group.line for group in ours))
    removed = furniture.keys() - kept
    for element in removed:
        furniture[element][0].decompose(recursive=False)
    _remove_cards(body, {*head, *(ours[0].line if ours else ())})
    return (
        _isolate(ours, [group for group in groups if removed.isdisjoint(group.line)], head) if ours else None
    )


def _furniture(body: LexborNode) -> list[tuple[LexborNode, float]]:
    return [(node, _ODDS) for node in body.css(_FURNITURE_TAGS)] + [
        (node, _BULKY_ODDS if name["bulky"] else _ODDS)
        for node in body.css("[class],[id]")
        if (name := _furniture_name(f"{node.attrs.sget('class')} {node.attrs.sget('id')}"))
        and node.tag not in ("body", "main", "a")
    ]


def _isolate(
    ours: list[ParagraphGroup], groups: list[ParagraphGroup], head: dict[int, LexborNode]
) -> LexborNode | None:
    """Leaves only the smallest part of the page that has both the headline and the text."""
    shared = [node for element, node in ours[0].line.items() if all(element in group.line for group in ours)]
    article = shared[0]
    scope = next((at for at, node in enumerate(shared) if node.mem_id in head), len(shared) - 1)
    for node, parent in zip(shared[scope:], shared[scope + 1 :], strict=False):
        for sibling in [child for child in parent.iter() if child.mem_id != node.mem_id]:
            sibling.decompose(recursive=False)
    edge = article_edge(head)
    inside = [group for group in groups if article.mem_id in group.line]
    rivals = sum(
        group.size
        for group in groups
        if shared[scope].mem_id in group.line
        and article.mem_id not in group.line
        and group.is_above_headline <= ours[0].is_above_headline
        and (group.paragraphs > 1 or group.distance <= edge)
    )
    own = sum(group.size for group in inside)
    if own < _PLAIN_SHARE * (own + rivals):
        return None
    article = _trimmed(article, ours, inside, head)
    return None if article.tag == "body" else article


def _trimmed(
    article: LexborNode, ours: list[ParagraphGroup], inside: list[ParagraphGroup], head: dict[int, LexborNode]
) -> LexborNode:
    """Boxes before the first paragraph and after the last hold dates, credits, notes and tools."""
    children = [child for child in article.iter() if child.is_element_node]
    parts = {part for group in ours for part in (*group.parts, *group.line)}
    if not (places := [at for at, child in enumerate(children) if child.mem_id in parts]):
        return article
    kinds = {kind_of(children[at]) for at in places}
    fellows = [child for child in children if child.tag == "p" or kind_of(child) in kinds]
    if len(fellows) == 1 and fellows[0].tag in _BOXES:
        return fellows[0]
    texts = {
        element for group in inside if group.paragraphs > 1 or group.size > _CARD for element in group.line
    }
    for child in children[: places[0]] + children[places[-1] + 1 :]:
        is_box = (
            child.tag in _BOXES
            and kind_of(child) not in kinds
            and not child.css_first("pre,table,blockquote")
        )
        if (is_box or child.mem_id in head) and (child.mem_id not in texts or link_share(child) > MOST_LINKS):
            child.decompose(recursive=False)
    return article


def remove_link_lists(root: LexborNode) -> None:
    for node in reversed(root.css("p,li,div,section,h2,h3,h4,h5,h6,dl,table")):
        if node.mem_id != root.mem_id and link_share(node) > 0.7:
            node.decompose(recursive=False)


def link_share(node: LexborNode) -> float:
    linked = sum(map(_size, node.css("a[href]")))
    return linked and linked / max(_size(node), 1)


@lru_cache(maxsize=2048)
def _furniture_name(names: str) -> re.Match[str] | None:
    return _FURNITURE.search(_ABOUT_ARTICLE.sub("", _WORD_START.sub("-", names).lower()))


def _size(node: LexborNode) -> int:
    return length(" ".join(node.text().split()))


def _remove_cards(body: LexborNode, kept: set[int]) -> None:
    """A card is a linked headline with a line or two beneath it, and it comes in rows."""
    rows: dict[tuple[int, str | None], dict[int, LexborNode]] = defaultdict(dict)
    for link in body.css(
        ":is(h2,h3,h4,h5)>a[href^='/'],:is(h2,h3,h4,h5)>a[href^=http],a[href] :is(h2,h3,h4,h5)"
    ):
        card = link
        for _ in range(6):
            if not (row := card.parent):
                break
            if card.tag in ("div", "li", "article", "a"):
                rows[row.mem_id, card.tag][card.mem_id] = card
            card = row
    for cards in rows.values():
        if len(cards) >= 3 and kept.isdisjoint(cards):
            small = [card for card in cards.values() if _size(card) < _CARD]
            for card in small if len(small) >= 3 else ():
                card.decompose(recursive=False)
