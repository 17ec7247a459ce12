"""Markup to plain text: paragraphs joined by a blank line."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from pipeline.extract.errors import check_html

NEVER_TEXT = (
    "script,style,noscript,template,svg,iframe,object,video,audio,canvas,button,select,textarea,"
    "nav,figcaption,rt,rp,[hidden],[style*='display:none'],[style*='display: none']"
)
_BLOCKS = (
    "p,div,br,hr,li,dt,dd,tr,h1,h2,h3,h4,h5,h6,blockquote,pre,section,article,header,footer,aside,"
    "figure,table,caption,ul,ol,dl,details,summary,address,center"
)
# Control characters are gone from the text by the time these mark its breaks.
_PARAGRAPH, _LINE = "\x01", "\x02"

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u202a-\u202e\u2060\ud800-\udfff\ufeff\ufffe\uffff]"
)
# XML may declare these, though browsers have dropped most of them.
_OLD_ENCODING = re.compile(rb"""encoding=["']((?:cp|ibm|mac|hz|iso-2022)[\w-]*+)""", re.I)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")
_INLINE = r"a|abbr|b|big|cite|code|del|div|em|font|h[1-6]|i|ins|mark|p|q|s|small|span|strong|su[bp]|tt|u"
_TITLE_MARKUP = re.compile(rf"</(?:{_INLINE})>|<br ?/?>|<img\s", re.I)
_TITLE_TAG = re.compile(rf"</?(?:{_INLINE}|img)(?:\s[^<>]*+)?>|(<br ?/?>)", re.I)
_MARKUP = re.compile(r"</[a-z][a-z0-9]*+>|<(?:p|br|hr|img|div|li)[\s/>]|<!--", re.I)
_ESCAPED_MARKUP = re.compile(r"\s*+&lt;(?:p|div|img|h[1-6]|section|figure)(?:\s|&gt;)")
_BLOCK_MARKUP = re.compile(r"<(?:p|br|div|li|pre|tr|section)[\s/>]", re.I)
_REFERENCE = re.compile(r"&(?:#\d{1,8}|#[xX][\da-fA-F]{1,8}|[A-Za-z]\w{1,31});")
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_LINE_AFTER_SENTENCE = re.compile(r"(?<=[.!?:。！？：”\"）)])[^\S\n]*+\n")


def decode(body: bytes, content_type: str = "") -> str:
    """The text of a document, decoded as a browser would."""
    return html_to_unicode(content_type, body)[1]


def decode_feed(body: bytes, content_type: str = "") -> str:
    """A feed's own label and its server's often disagree, outlive a move to UTF-8, or are both wrong.

    So the first label that fits the bytes is believed, if any. A stray byte does not count against one.
    """
    for text in _readings(body, content_type):
        if text.count("\ufffd") * 3 <= len(text) - len(text.encode("ascii", "ignore")):
            break
    return text.lstrip("\ufeff \t\r\n")


def _readings(body: bytes, content_type: str) -> Iterator[str]:
    old = _OLD_ENCODING.search(body[:200])
    if not (old and body.isascii()):  # Seven-bit encodings would pass for UTF-8.
        yield decode(body, "text/xml; charset=utf-8")
    with suppress(LookupError):
        if old:
            yield body.decode(old[1].decode(), "replace")
    yield decode(body)
    yield decode(body, content_type)
    yield decode(re.sub(rb"<\?xml[^<>]*+>", b"", body, count=1))


def parse_html(markup: str) -> LexborHTMLParser:
    check_html(markup)
    return LexborHTMLParser(markup)


def visible(text: str) -> str:
    """The text without control characters and other marks that nobody sees."""
    return _INVISIBLE.sub("", _COLOUR_CODE.sub("", text) if "\x1b" in text else text)


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else visible(text)).split())


def unescape(text: str) -> str:
    """Decode whole character references only, so that `?a=1&copy=2` stays as it is."""
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)


def clean_title(title: str) -> str:
    """A headline as plain text. A tag that it only mentions, as in "The <dialog> element", stays."""
    if _TITLE_MARKUP.search(title):
        title = _TITLE_TAG.sub(lambda tag: " " if tag[1] else "", title)
    return one_line(unescape(title))


def clean_text(body: str) -> str:
    """The paragraphs of an item's body. Feeds mislabel HTML and plain text, so the body itself decides."""
    if _ESCAPED_MARKUP.match(body):
        body = unescape(body)
    if not _MARKUP.search(body):
        return plain_paragraphs(unescape(body))
    if not _BLOCK_MARKUP.search(body):
        body = _BLANK_LINE.sub("<p>", body)
    root = parse_html(body).body
    return node_text(root) if root else ""


def plain_paragraphs(text: str) -> str:
    """Blank lines part paragraphs; where there are none, so do the lines that end a sentence."""
    text = text.strip()
    breaks = _BLANK_LINE if _BLANK_LINE.search(text) else _LINE_AFTER_SENTENCE
    return "\n\n".join(filter(None, map(one_line, breaks.split(text))))


def remove(root: LexborNode, selector: str) -> None:
    for node in root.css(selector):
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)


def node_text(root: LexborNode) -> str:
    """The paragraphs that a reader sees in an element. The element is changed on the way."""
    remove(root, NEVER_TEXT)
    for block in root.css(_BLOCKS):
        block.insert_before(_PARAGRAPH)
        block.insert_after(_PARAGRAPH)
    for cell in root.css("td,th"):
        cell.insert_after(" ")
    for code in root.css("pre"):
        if code.mem_id != root.mem_id:
            code.insert_before(code.text().replace(_PARAGRAPH, "\n").replace("\n", _LINE))
            code.decompose(recursive=False)
    paragraphs = (
        "\n".join(filter(None, map(one_line, part.split(_LINE))))
        for part in root.text().split(_PARAGRAPH)
        if part
    )
    return "\n\n".join(filter(None, paragraphs))


def length(text: str) -> int:
    """Characters, with a Chinese one counting as two, so that one threshold serves both languages."""
    return (len(text) + len(text.encode())) // 2


def web_url(link: str, base: str = "") -> str:
    """The absolute http(s) address that a link leads to, or "" if it leads to none."""
    link = re.sub(r"^(?=www\.[\w-]+\.)", "//" if base else "https://", visible(link).strip())
    try:
        url = link if link.startswith(("http://", "https://")) else urljoin(base, link)
        parts = urlsplit(url)
    except ValueError:
        return ""
    if not link or parts.scheme not in ("http", "https") or not parts.hostname:
        return ""
    return re.sub(r"[\t\r\n]", "", url).replace(" ", "%20")


def base_url(page: LexborHTMLParser, url: str) -> str:
    """What a page's relative links are relative to."""
    base = page.css_first("base[href]")
    return (base and web_url(base.attrs.sget("href"), url)) or url
