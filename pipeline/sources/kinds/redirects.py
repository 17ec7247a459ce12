"""Links that only lead on to an article: click counters, AMP copies and refresh pages."""

import re
from base64 import urlsafe_b64decode
from urllib.parse import parse_qsl, urlsplit

from pipeline.extract.plain_text import decode, parse_html, web_url

_MOST_LAYERS = 3
_LONGEST_REFRESH_PAGE = 4000

_MAY_LEAD_ON = re.compile(r"=https?(?::|%3a)|[/.?&=]amp|/CBMi|/[cv]/s/", re.I)
_COUNTER_PATH = re.compile(
    r"(?:^|/)(?:|url|l|r|go|out|away|link|redir(?:ect)?|(?:api)?click)(?:\.\w+)?/?$", re.I
)
_TARGET_NAMES = ("url", "u", "q", "target", "to", "dest")
_ENCODED = re.compile(r"/(?:articles|read)/(CBMi[\w-]+)$", re.ASCII)
_AMP_CACHE = re.compile(r"/(?:amp|[cv])/s/([\w-]+(?:\.[\w-]+)+(?::\d+)?/.+)")
_AMP_PARAMETER = re.compile(r"amp(?:=(?:1|true)?)?|output(?:Type)?=amp|(?:amp_\w+|usqp)=.*", re.I)
# Only after an article's slug or number, since a shop's page may be about amplifiers.
_AMP_ENDING = re.compile(r"(?:-[^/-]*+-|\d{4})[^/]*?(/amp/?|\.amp)(?:\.html)?$")
_REFRESH = re.compile(r"""\s*[0-5](?:\.\d+)?\s*[;,]\s*url\s*=\s*['"]?([^'"]+)""", re.I)


def destination(url: str) -> str:
    """The article's own address, as far as the link itself tells. Nothing is fetched."""
    for _ in range(_MOST_LAYERS):
        if not _MAY_LEAD_ON.search(url):
            break
        url = _wrapped(url) or _without_amp(url)
    return url


def refresh_target(body: bytes, url: str) -> str:
    """Where a page sends its reader at once, if it has nothing else to say."""
    if len(body) > _LONGEST_REFRESH_PAGE or b"refresh" not in body.lower():
        return ""
    page = parse_html(decode(body))
    tag = page.css_first("meta[http-equiv=refresh i][content]")
    found = _REFRESH.match(tag.attrs.sget("content")) if tag and len(page.css("p")) < 2 else None
    return web_url(found[1], url) if found else ""


def _wrapped(url: str) -> str:
    parts = urlsplit(url)
    if cached := _AMP_CACHE.fullmatch(parts.path):
        return web_url(f"https://{cached[1]}" + (f"?{parts.query}" if parts.query else ""))
    if encoded := _ENCODED.search(parts.path):
        return _decoded(encoded[1])
    pairs = parse_qsl(parts.query) if _COUNTER_PATH.search(parts.path) else []
    targets = (value for name, value in pairs if name.lower() in _TARGET_NAMES and value.startswith("http"))
    return web_url(next(targets, ""))


def _decoded(name: str) -> str:
    """Google News once wrote the address into the link, after its length. Its newer links hold none."""
    try:
        size, *rest = urlsafe_b64decode(name + "==")[3:]
        if size >= 128:
            size += (rest.pop(0) - 1) * 128
        return web_url(bytes(rest[:size]).decode())
    except (ValueError, IndexError):
        return ""


def _without_amp(url: str) -> str:
    parts = urlsplit(url)
    path = parts.path
    if len(path) < 500 and (ending := _AMP_ENDING.search(path)):
        path = path[: ending.start(1)] + ("/" if path.endswith("/") else path[ending.end(1) :])
    query = "&".join(pair for pair in parts.query.split("&") if not _AMP_PARAMETER.fullmatch(pair))
    return (
        url if (path, query) == (parts.path, parts.query) else parts._replace(path=path, query=query).geturl()
    )
