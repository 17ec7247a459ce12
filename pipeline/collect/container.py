"""Finds the element that holds a page's article, where the page makes that plain."""

import re
from collections import Counter, defaultdict

from selectolax.lexbor import LexborNode

from pipeline.collect.clean import NEVER_TEXT, length, remove

# A child with this share of an element's prose is the article, and the rest is its surroundings.
_DESCEND = 0.8
# A plain article has this share of the page's prose, in paragraphs that stand side by side.
_PAGE_SHARE = 0.7
_NESTED_SHARE = 0.3
_SENTENCE = 40
_CARD = 500

_INLINE = ["span", "font", "b", "strong", "i", "em", "u", "code", "small", "mark", "sup", "sub"]
_PARTS_OF_TEXT = {"p", "li", "ul", "ol", "dl", "dd", "blockquote", "pre"}
_FURNITURE_TAGS = "aside,footer,dialog,[role=navigation],[role=complementary],[role=contentinfo],[role=dialog]"
_FURNITURE = re.compile(
    r"(?<![a-z])(?:comments?|disqus|replies|cookies?|consent|gdpr|related|recommend\w*|newsletter|subscribe|signup"
    r"|share|sharing|sharedaddy|promo|ads?|advert\w*|sponsor\w*|outbrain|taboola|breadcrumbs?|sidebar|footer"
    r"|copyright|caption|credits?|byline|bio|author|tags|popup|modal|trending|popular|disclaimer|sr-only|screen-reader)"
    r"(?![a-z])"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PUNCTUATION = re.compile(r"[.,!?。，！？、；：।،]")


def remove_furniture(body: LexborNode) -> None:
    """Take out menus, comments, adverts and teasers for other articles."""
    remove(body, NEVER_TEXT)
    named = [node for node in body.css("[class],[id]") if _FURNITURE.search(_names(node))]
    prose = _prose(body)
    for node in body.css(_FURNITURE_TAGS) + named:
        # Names mislead: `has-sidebar` wraps whole pages. Only comments may outweigh their article.
        most = 0.95 if "comment" in _names(node) else 0.5
        is_minor = prose[node.mem_id] <= most * prose[body.mem_id]
        if is_minor and node.tag not in ("body", "main", "a") and not node.css_first("h1,[itemprop=articleBody]"):
            node.decompose(recursive=False)
    _remove_cards(body)


def plain_article(body: LexborNode) -> LexborNode | None:
    """The innermost element with nearly all the prose, if it is plainly the whole article and nothing else."""
    body.unwrap_tags(_INLINE)
    prose = _prose(body)
    node = body
    while child := max(_containers(node), key=lambda child: prose[child.mem_id], default=None):
        if prose[child.mem_id] < max(_DESCEND * prose[node.mem_id], 1) or _goes_on_outside(child, node, prose):
            break
        node = child
    own = prose[node.mem_id]
    nested = sum(prose[child.mem_id] for child in _containers(node) if child.css_first("p,div div"))
    if node.mem_id == body.mem_id or own < _PAGE_SHARE * prose[body.mem_id] or nested > _NESTED_SHARE * own:
        return None
    # Teasers can outweigh a short article, but they do not stand with its headline.
    headed = body.css_first("article:has(h1)")
    if headed and prose[headed.mem_id] and not (_holds(headed, node) or _holds(node, headed)):
        return None
    return node


def _goes_on_outside(child: LexborNode, parent: LexborNode, prose: Counter[int]) -> bool:
    """Whether the opening paragraph stands before the child, or the text is spread over more of its kind."""
    kind = (child.tag, child.attrs.sget("class"))
    is_before = True
    for sibling in parent.iter():
        if sibling.mem_id == child.mem_id:
            is_before = False
        elif prose[sibling.mem_id] and (
            (is_before and sibling.tag == "p") or (sibling.tag, sibling.attrs.sget("class")) == kind
        ):
            return True
    return False


def _holds(outer: LexborNode, inner: LexborNode | None) -> bool:
    while inner and inner.mem_id != outer.mem_id:
        inner = inner.parent
    return inner is not None


def remove_link_lists(root: LexborNode) -> None:
    for node in reversed(root.css("p,li,div,section,h2,h3,h4,h5,h6,dl,table")):
        if node.mem_id != root.mem_id and link_share(node) > 0.7:
            node.decompose(recursive=False)


def link_share(node: LexborNode) -> float:
    linked = sum(map(_size, node.css("a[href]")))
    return linked and linked / max(_size(node), 1)


def _names(node: LexborNode) -> str:
    return _WORD_START.sub("-", f"{node.attrs.sget('class')} {node.attrs.sget('id')}").lower()


def _containers(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag not in _PARTS_OF_TEXT]


def _size(node: LexborNode) -> int:
    return length(" ".join(node.text().split()))


def _prose(body: LexborNode) -> Counter[int]:
    """For each element, how much text within it reads as sentences and is no link."""
    prose: Counter[int] = Counter()
    for block in body.css("p,div,section,article,td,li,dd,blockquote,pre,span,font"):
        text = " ".join(block.text(deep=False).split())
        if (size := length(text)) >= _SENTENCE and _PUNCTUATION.search(text):
            node: LexborNode | None = block
            while node and node.tag != "a":
                prose[node.mem_id] += size
                node = node.parent
    return prose


def _remove_cards(body: LexborNode) -> None:
    """A card is a linked headline with a line or two beneath it, and it comes in rows."""
    rows: dict[tuple[int, str | None], dict[int, LexborNode]] = defaultdict(dict)
    for link in body.css(":is(h2,h3,h4,h5)>a[href^='/'],:is(h2,h3,h4,h5)>a[href^=http],a[href] :is(h2,h3,h4,h5)"):
        card = link
        for _ in range(6):
            if not (row := card.parent):
                break
            if card.tag in ("div", "li", "article", "a"):
                rows[row.mem_id, card.tag][card.mem_id] = card
            card = row
    for cards in rows.values():
        if len(cards) >= 3:
            small = [card for card in cards.values() if _size(card) < _CARD]
            for card in small if len(small) >= 3 else ():
                card.decompose(recursive=False)
