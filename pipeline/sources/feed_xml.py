"""Prepares a feed's XML for feedparser: mends the usual damage and sets the bodies aside.

feedparser spends Python time on every escaped character of a body, and one stray byte in a body
sends the whole feed to its slow, forgiving parser. So it is given the feed's skeleton alone.
"""

import html
import re
import secrets
from dataclasses import dataclass, field

from pipeline.extract.document_type import COMMENT, find_root
from pipeline.extract.errors import MAX_ENTITY_CHARACTERS, MAX_ITEMS, Unreadable, check_depth
from pipeline.extract.plain_text import visible

CAPTION = "mediacaption"  # feedparser would let `media:description` take the place of the item's own text.
TRANSCRIPT = "transcript"  # Made into links with this relation, since feedparser would keep only the last.

_CDATA = r"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+(?:\]\]>)?"
_BODY_NAMES = (
    r"(?:dc:|media:)?description|(?:atom:|a10:|itunes:)?summary|(?:atom:|a10:)?content|content:encoded"
)
# Nothing reads them, and feedparser's time grows with the square of their number.
_SUBJECTS = (
    r"<(?P<tag>(?:\w++:)?(?:category|keywords|subject))\b[^<>]*+"
    r"(?:(?<=/)>|>\s*+(?:<!\[CDATA\[)?[^<]*+</(?P=tag)>)"
)
_PIECE = re.compile(
    rf"(?P<unread>{COMMENT}|{_SUBJECTS})|(?P<cdata>{_CDATA})|&(?P<reference>#?\w{{1,32}};)?"
    rf"|(?P<open><(?P<name>{_BODY_NAMES})(?![^<>]*base64)(?:\s[^<>]*+)?(?<!/)>)"
    rf"(?P<body>(?:[^<]++|{_CDATA}|<(?!/(?:(?P=name)|item|entry|channel)\s*>|item[\s>]))*+)(?:</(?P=name)\s*>)?"
    r"|(?P<stray><)(?![\w/?])"
)
_CDATA_PARTS = re.compile(f"({_CDATA})")
_ENTITY = re.compile(r"""<!ENTITY\s++([\w.-]++)\s++(?:"([^"]*+)"|'([^']*+)')""")
_NAMED = re.compile(r"&([\w.-]{1,64});")
_ITEM = re.compile(r"<(?:\w++:)?(?:item|entry)[\s>/]", re.I)
_ITEM_END = re.compile(r"</(?:\w++:)?(?:item|entry)\s*+>", re.I)
_TRANSCRIPT = re.compile(
    r"""<\w++:transcript(?=(?:[^<>]*?(\stype=(?:"[^"<>]*+"|'[^'<>]*+')))?)"""
    r"""[^<>]*?\surl=("[^"<>]*+"|'[^'<>]*+')[^<>]*+>(?:\s*+</\w++:transcript>)?"""
)
_SURROGATE_PAIR = re.compile(r"(?:&#(?:5[5-7]\d{3}|x[dD][89a-fA-F][\da-fA-F]{2});){2}")


@dataclass
class Skeleton:
    """A feed whose bodies are replaced by keys that no publisher can guess."""

    xml: str = ""
    bodies: dict[str, str] = field(default_factory=dict)
    _key: str = field(default_factory=lambda: secrets.token_hex(8))

    def body(self, value: str) -> str:
        return self.bodies.get(value, value)

    def mend(self, piece: re.Match[str]) -> str:
        if piece["open"]:
            key = f"{self._key}{len(self.bodies)}"
            self.bodies[key] = _body_markup(piece["body"])
            if piece["name"] == "media:description":
                return f"<{CAPTION}>{key}</{CAPTION}>"
            return f"{piece['open']}{key}</{piece['name']}>"
        if piece["unread"]:
            return ""
        if piece["cdata"]:
            return html.escape(_inside(piece["cdata"]))
        return html.escape(html.unescape(piece[0]) if piece["reference"] else piece[0])


def skeleton(document: str) -> Skeleton | None:
    """The feed in a document, if any. Text before it, such as a PHP warning, is dropped."""
    root = find_root(document)
    if not root or not root["feed"]:
        return None
    xml = _expand_entities(document[: root.start()], document[root.start() :])
    feed = Skeleton()
    xml = visible(_PIECE.sub(feed.mend, _SURROGATE_PAIR.sub(_join_surrogates, xml)))
    if len(_ITEM.findall(xml)) > MAX_ITEMS:
        raise Unreadable("readers.too_many_items", limit=MAX_ITEMS)
    check_depth(xml)
    xml = _TRANSCRIPT.sub(rf'<link rel="{TRANSCRIPT}"\1 href=\2/>', xml) if ":transcript" in xml else xml
    feed.xml = _whole_items(xml, root["feed"])
    return feed


def _whole_items(xml: str, root: str) -> str:
    """A download that broke off loses its half item, which would pass for a different article."""
    if (end := xml.rfind(f"</{root}")) >= 0:
        return f"{xml[:end]}</{root}>"
    if not (ends := [item.end() for item in _ITEM_END.finditer(xml)]):
        raise Unreadable("readers.cut_off")
    return xml[: ends[-1]]


def _expand_entities(prolog: str, xml: str) -> str:
    """Fill in the entities that the feed declares. Those that name a file or an address are never read."""
    entities = {name: double or single for name, double, single in _ENTITY.findall(prolog)}
    if not entities:
        return xml
    nested = any(name in entities for value in entities.values() for name in _NAMED.findall(value))
    if nested or sum(len(entities.get(name, "")) for name in _NAMED.findall(xml)) > MAX_ENTITY_CHARACTERS:
        raise Unreadable("readers.entities", limit=MAX_ENTITY_CHARACTERS)
    return _NAMED.sub(lambda reference: entities.get(reference[1], reference[0]), xml)


def _join_surrogates(pair: re.Match[str]) -> str:
    """Some generators write an emoji as the two halves of its UTF-16 form."""
    halves = (chr(int(half.replace("x", "0x"), 0)) for half in re.findall(r"\w+", pair[0]))
    return "".join(halves).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _inside(cdata: str) -> str:
    return cdata.removeprefix("<![CDATA[").removesuffix("]]>")


def _body_markup(body: str) -> str:
    """The HTML that an element carries, whether escaped, in CDATA or as child elements."""
    parts = _CDATA_PARTS.split(body)
    inline = any(re.search("<[A-Za-z/]", part) for part in parts[::2])
    parts[::2] = map(_xhtml_to_html if inline else html.unescape, parts[::2])
    parts[1::2] = map(_inside, parts[1::2])
    return "".join(parts)


def _xhtml_to_html(markup: str) -> str:
    """HTML knows no prefixes, and would read all that follows `<iframe/>` as the frame's content."""
    markup = re.sub(r"(</?)\w++:", r"\1", markup)
    return re.sub(r"<(?:iframe|script|video|audio|object|textarea|style)\b[^<>]*+(?<=/)>", "", markup)
