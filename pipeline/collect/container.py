"""Finds the element that holds a page's article, where the page makes that plain."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipeline.collect.clean import NEVER_TEXT, length, remove
from pipeline.collect.unreadable import MAX_DEPTH, Unreadable

# A child with this share of an element's prose is the article, and the rest is its surroundings.
_DESCEND = 0.8
# A plain article has this share of the page's prose, in paragraphs that stand side by side.
_PAGE_SHARE = 0.7
_NESTED_SHARE = 0.3
_SENTENCE = 40
_SHORT_ARTICLE = 150
_CARD = 500

_INLINE = ["span", "font", "b", "strong", "i", "em", "u", "code", "small", "mark", "sup", "sub"]
_PARTS_OF_TEXT = {"p", "li", "ul", "ol", "dl", "dd", "blockquote", "pre"}
_FURNITURE_TAGS = (
    "aside,footer,dialog,[role=navigation],[role=complementary],[role=contentinfo],[role=dialog]"
)
_BULKY = r"comments?|disqus|replies|cookies?|consent|gdpr|related|recommend\w*|outbrain|taboola"
_FURNITURE = re.compile(
    rf"(?<![a-z])(?:(?P<bulky>{_BULKY})|newsletter|subscribe|signup|share|sharing|sharedaddy|promo|ads?|advert\w*"
    r"|sponsor\w*|breadcrumbs?|sidebar|footer|copyright|caption|credits?|byline|bio|author|tags|popup|modal"
    r"|trending|popular|disclaimer)(?![a-z])"
)
# Classes such as `has-comments` and `tag-cookies` tell of the article; they do not name the element.
_ABOUT_ARTICLE = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category)[-_]\S*+")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PUNCTUATION = re.compile(r"[.,!?。，！？、；：।،]")


def tidied_body(page: LexborHTMLParser) -> LexborNode:
    """The page's body, once menus, comments, adverts and teasers for other articles are taken out of it."""
    body = page.body or page.create_node("body")
    # Menus go first, so that the longer selector has far fewer elements to test.
    remove(body, "nav")
    remove(body, f"{NEVER_TEXT},.sr-only,.screen-reader-text,.visually-hidden,[role=tooltip]")
    for text in body.css("p,pre"):
        text.unwrap_tags(_INLINE)
    prose = _prose(body)
    whole = prose[body.mem_id]
    furniture = [(node, False) for node in body.css(_FURNITURE_TAGS)] + [
        (node, bool(name["bulky"]))
        for node in body.css("[class],[id]")
        if (name := _furniture_name(f"{node.attrs.sget('class')} {node.attrs.sget('id')}"))
    ]
    for node, is_bulky in furniture:
        # Names mislead, so only the kinds known to outweigh an article may take most of the prose along.
        is_minor = prose[node.mem_id] <= (0.95 if is_bulky else 0.5) * whole
        if (
            is_minor
            and node.tag not in ("body", "main", "a")
            and not node.css_first("h1,[itemprop=articleBody]")
        ):
            node.decompose(recursive=False)
    _remove_cards(body)
    _keep_to_headline(body)
    return body


def plain_article(body: LexborNode) -> LexborNode | None:
    """The innermost element with nearly all the prose, if it is plainly the article and no more."""
    body.unwrap_tags(_INLINE)
    prose = _prose(body)
    node = body
    while child := max(_containers(node), key=lambda child: prose[child.mem_id], default=None):
        if prose[child.mem_id] < max(_DESCEND * prose[node.mem_id], 1) or _goes_on_outside(
            child, node, prose
        ):
            break
        node = child
    own = prose[node.mem_id]
    nested = sum(prose[child.mem_id] for child in _containers(node) if child.css_first("p,div div"))
    if node.mem_id == body.mem_id or own < _PAGE_SHARE * prose[body.mem_id] or nested > _NESTED_SHARE * own:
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


def _keep_to_headline(body: LexborNode) -> None:
    """Teasers can outweigh a short article, but they stand outside the `<article>` that has the headline."""
    headed = body.css("article:has(h1)")
    if len(headed) != 1 or (prose := _prose(body))[headed[0].mem_id] < _SHORT_ARTICLE:
        return
    outside = []
    node = headed[0]
    while node.mem_id != body.mem_id and (parent := node.parent):
        outside += [sibling for sibling in parent.iter() if sibling.mem_id != node.mem_id]
        node = parent
    # A run of paragraphs out there means that the element holds only the article's opening.
    runs = sum(prose[paragraph.mem_id] for sibling in outside for paragraph in sibling.css("p + p"))
    if runs < prose[headed[0].mem_id]:
        for sibling in outside:
            sibling.decompose(recursive=False)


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


def _containers(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag not in _PARTS_OF_TEXT]


def _size(node: LexborNode) -> int:
    return length(" ".join(node.text().split()))


def _prose(body: LexborNode) -> Counter[int]:
    """For each element, how much text within it reads as sentences and is no link."""
    prose: Counter[int] = Counter()
    for block in body.css("p,div,section,article,td,li,dd,blockquote,pre,span,font"):
        text = block.text(deep=False)
        if _PUNCTUATION.search(text) and (size := length(" ".join(text.split()))) >= _SENTENCE:
            node: LexborNode | None = block
            for _ in range(MAX_DEPTH):
                if not node or node.tag == "a":
                    break
                prose[node.mem_id] += size
                node = node.parent
            else:
                raise Unreadable("readers.too_deep", limit=MAX_DEPTH)
    return prose


def _remove_cards(body: LexborNode) -> None:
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
        if len(cards) >= 3:
            small = [card for card in cards.values() if _size(card) < _CARD]
            for card in small if len(small) >= 3 else ():
                card.decompose(recursive=False)
