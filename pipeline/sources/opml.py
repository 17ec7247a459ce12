"""Subscription lists: OPML and plain lists of addresses in, OPML out."""

import csv
import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from config.errors import DaybriefError
from pipeline.extract.errors import MAX_LISTED_FEEDS, NotAList, Unreadable
from pipeline.extract.plain_text import decode_feed, one_line, unescape, visible
from pipeline.http.urls import typed_url

MAX_FOLDER_DEPTH = 20
MAX_TAGS = 50
_NAME_WORDS = 10

_OUTLINE = re.compile(
    r"<!--(?:[^-]++|-(?!->))*+|<(/?)outline\b((?:[^<]++|<(?!/?outline\b|/body|!--))*+)", re.I
)
# Exporters leave quotes unescaped, so a value ends at the quote before the next attribute or `>`.
_ATTRIBUTE = re.compile(
    r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:(?:(")|(')|[“”])(.*?)"""
    r"""(?:(?(2)"|(?(3)'|[“”]))(?=\s*+(?:[\w:.-]++\s*+=|/?>|$))|(?=\sxmlUrl=["'])|$)|([^\s>]*+))""",
    re.S,
)
_ADDRESS = re.compile(
    r"(?:feed:(?://)?|https?://)(?:(?![,;|]https?://)[^\s<>\"“”‘’，；、。（）【】「」|`])++", re.I
)
_BARE_ADDRESS = re.compile(r"(?:[a-z\d-]++\.)++[a-z]{2,24}(?::\d++)?(?:[/?]\S*+)?", re.I)
_PART_OF_ADDRESS = re.compile(r"\?|\.(?:xml|rss|atom|json|html?|php)$")
_BULLET = re.compile(r"^(?:[-*+•·]|\d{1,5}[.)、](?!\w*+\.))\s*+")
_OTHER_FORMAT = re.compile(
    r"\A(?:\{|<(?!https?:)|%PDF|PK\W)|<(?:html|body|a href|script)\b|\"\w++\": ?\"", re.I
)
_EDGE = " \t-–—:：,，;；|\"'“”‘’<>[]()（）。`"
_COLUMNS = {
    "url": re.compile(r"(?:rss|feed|xml|atom|订阅)[ _-]?(?:feed|url|link|address|地址|链接|源)?s?", re.I),
    "link": re.compile(r"url|link|address|网址|地址|链接", re.I),
    "title": re.compile(r"(?:feed[ _])?(?:title|name)|名称|标题", re.I),
    "tags": re.compile(r"tags?|category|folder|分类|标签", re.I),
}


@dataclass(frozen=True, slots=True)
class ListedFeed:
    url: str
    title: str = ""
    tags: tuple[str, ...] = ()


def read_list(body: bytes, content_type: str = "") -> list[ListedFeed]:
    """Each feed once, in the order of the list. Raises NotAList for any other kind of document.

    An OPML entry with an unusable address is kept as written, so that the import can name it.
    """
    document = visible(decode_feed(body, content_type)).strip()
    if not document:
        raise NotAList("readers.empty")
    is_opml = re.search(r"<(?:opml|outline)\b", document, re.I) is not None
    if not is_opml and _OTHER_FORMAT.search(document):
        raise NotAList("readers.not_a_list")
    feeds: dict[str, ListedFeed] = {}
    for feed in _outlines(document) if is_opml else _lines(document):
        known = feeds.get(feed.url, feed)
        tags = tuple(dict.fromkeys(filter(None, known.tags + feed.tags)))[:MAX_TAGS]
        feeds[feed.url] = ListedFeed(feed.url, known.title or feed.title, tags)
        if len(feeds) > MAX_LISTED_FEEDS:
            raise Unreadable("readers.too_many_feeds", limit=MAX_LISTED_FEEDS)
    if is_opml and not feeds:
        raise Unreadable("readers.empty_opml")
    # Addresses that stand only within sentences belong to a message, such as a firewall's.
    if not is_opml and all(len(feed.title.split()) > _NAME_WORDS for feed in feeds.values()):
        raise NotAList("readers.not_a_list")
    return list(feeds.values())


def write_opml(feeds: Iterable[ListedFeed], title: str = "Daybrief") -> str:
    """A feed stands in the folder of each of its tags, which is how other readers take tags in."""
    folders: dict[str, list[str]] = {}
    for feed in feeds:
        name = _quoted(feed.title or feed.url)
        for tag in feed.tags or ("",):
            outline = f'<outline type="rss" text={name} title={name} xmlUrl={_quoted(feed.url)}/>'
            folders.setdefault(tag, []).append(outline)
    lines = folders.pop("", [])
    for tag, outlines in folders.items():
        lines += [f"<outline text={_quoted(tag)}>", *(f"  {outline}" for outline in outlines), "</outline>"]
    body = "".join(f"    {line}\n" for line in lines)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n'
        f"  <head><title>{html.escape(one_line(title))}</title></head>\n  <body>\n{body}  </body>\n</opml>\n"
    )


def _quoted(text: str) -> str:
    return f'"{html.escape(one_line(text))}"'


def _outlines(document: str) -> Iterator[ListedFeed]:
    """Real OPML is often not well-formed, and XML parsers drop the feeds near each fault."""
    folders: list[str] = []
    for outline in _OUTLINE.finditer(document):
        if outline[1]:
            del folders[-1:]
        elif outline[2] is not None:
            fields: dict[str, str] = {}
            for name, _, _, quoted, bare in _ATTRIBUTE.findall(outline[2]):
                fields.setdefault(name.lower(), one_line(unescape(quoted or bare)))
            title = fields.get("text") or fields.get("title", "")
            link = fields.get("xmlurl") or (
                fields.get("type", "").lower() in ("rss", "atom") and fields.get("url")
            )
            if link:
                categories = map(str.strip, re.split("[,/]", fields.get("category", "")))
                yield ListedFeed(
                    _address(link) or link, "" if title == link else title, (*folders, *categories)
                )
            if not link and not re.search(r"/\s*+>[^<>]*+$", outline[2]):
                folders.append(title)
            elif link and document.startswith("</outline", outline.end()) and "/>" not in outline[2]:
                folders.append("")
            if len(folders) > MAX_FOLDER_DEPTH:
                raise Unreadable("readers.too_deep", limit=MAX_FOLDER_DEPTH)


def _lines(document: str) -> Iterator[ListedFeed]:
    lines = ["" if line.startswith(("#", "//")) else line for line in map(str.strip, document.splitlines())]
    first = next((number for number, line in enumerate(lines, 1) if "://" in line), 0)
    for number, line in enumerate(lines, 1):
        if header := _header(line):
            yield from _table(lines, number, *header)
            return
        if number == first and (header := _unnamed_columns(lines[number - 1 :])):
            yield from _table(lines, number - 1, *header)
            return
        yield from _free_line(line, number)


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of the line it ends on."""
    rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in rows:
            yield rows.line_num, [one_line(cell) for cell in row]
    except csv.Error as error:
        raise NotAList("readers.not_a_list") from error


def _header(line: str) -> tuple[str, dict[str, int]] | None:
    """The delimiter and columns of a table, if this line names them."""
    if "://" in line:
        return None
    delimiter = max(",;\t|", key=line.count)
    _, cells = next(_rows([line], delimiter))
    columns = {
        name: index
        for name, words in _COLUMNS.items()
        for index, cell in enumerate(cells)
        if words.fullmatch(cell)
    }
    return (delimiter, columns) if len(cells) > 1 and columns.keys() & {"url", "link"} else None


def _unnamed_columns(lines: list[str]) -> tuple[str, dict[str, int]] | None:
    """An address may hold a comma, so only line after line of `address,name` makes a table."""
    for delimiter in ",;":
        named = re.compile(rf"://[^\s{delimiter}]++{delimiter}[^/]*+$")
        ends = [line.count("://") == 1 and named.search(line) for line in lines if "://" in line]
        # `?symbols=A,B` and `/0,,12.xml` are parts of addresses.
        if len(ends) > 1 and all(ends) and any(end and not _PART_OF_ADDRESS.search(end[0]) for end in ends):
            return delimiter, {"url": 0, "title": 1} if _ADDRESS.match(lines[0]) else {}
    return None


def _table(lines: list[str], start: int, delimiter: str, columns: dict[str, int]) -> Iterator[ListedFeed]:
    for number, cells in _rows(lines[start:], delimiter):
        row = {name: cells[index] for name, index in columns.items() if index < len(cells)}
        tags = tuple(map(str.strip, re.split("[,;，；]", row.get("tags", ""))))
        # A `Feed` column may hold names, and a later table may have other columns.
        named = sorted((row.get("url", ""), row.get("link", "")), key=lambda cell: "/" not in cell)
        others = (cell for cell in cells if "://" in cell)
        found = (list(_free_line(cell, start + number)) for cell in (*named, *others))
        title = "" if "://" in row.get("title", "") else row.get("title", "")
        for feed in next(filter(None, found), []):
            yield ListedFeed(feed.url, title, tags)


def _free_line(line: str, number: int) -> Iterator[ListedFeed]:
    """The addresses on a line as a person types it: bulleted, quoted, named, in Markdown or bare."""
    line = _BULLET.sub("", re.split(r"\s#", line, maxsplit=1)[0]).replace("：//", "://").replace("](", "] (")
    addresses = _ADDRESS.findall(line)
    if not addresses:
        parts = (part.strip(_EDGE) for part in re.split(r"[,;\t，；]", line))
        # Among other words, "Node.js" is a name and "a.example/rss" an address.
        words = (word.strip(_EDGE) for word in re.split(r"[\s：]", line) if "/" in word)
        addresses = [*filter(_BARE_ADDRESS.fullmatch, parts)] or [*filter(_BARE_ADDRESS.fullmatch, words)]
    if not addresses and re.search(r"\w:?//\w|^https?:", line):
        raise Unreadable("readers.bad_address", line=number)
    title = one_line(line.partition(addresses[0])[0]).strip(_EDGE) if len(addresses) == 1 else ""
    for address in addresses:
        address = address.rstrip(".,;:'")
        if address.endswith(")") and address.count(")") > address.count("("):
            address = address[:-1]
        if not (url := _address(unescape(address))):
            raise Unreadable("readers.bad_address", line=number)
        yield ListedFeed(url, title)


def _address(link: str) -> str:
    try:
        url = typed_url(link.replace(" ", "%20"))
    except DaybriefError:
        return ""
    return link if url == f"{link}/" else url
