"""Tidies URLs: as people type them, as feeds give them, and as keys that tell articles apart."""

import re
import unicodedata
from urllib.parse import unquote, urlsplit, urlunsplit

from config.errors import DaybriefError

LONGEST_URL = 2600  # PostgreSQL cannot index a longer value.
MAILTO = "mailto:"

# Only names that never select content. `id`, `source`, `ref` and their like often do.
_TRACKING_NAME = re.compile(
    r"(?:utm|mtm|itm|hsa|oly|vero|__twitter|guce)[_.]\w*|(?:pk|ns|at|mc|wt)[_.](?!id$|no$)\w*"
    r"|\w{0,4}clid|[gw]braid|_ga|_gl|_hs\w+|igshid|phpsessid|jsessionid"
    r"|mkt_tok|xtor|i?cmpid|ncid|ocid|ito|smid|smtyp|mbid|ftag|spm|spm_id_from|vd_source|share_(?:source|medium)"
    r"|chksm|ref_src|guccounter|traffic_source|ftcamp|sr_share|trk|maca|_r|isappinstalled",
    re.IGNORECASE,
)
# Those names are tracking too when all they say is where the reader came from.
_TRACKING_PAIR = re.compile(
    r"(?:ref|referrer|source|src|from|via|mod|cmp|partner|emc|campaign|origin|f|_location)="
    r"(?:(?:rss|atom)[\w.%+-]*|[\w.%+-]{0,40}[_.-]rss|feeds?|feedburner|feedly|newsletter|twitter|timeline)"
    r"|rss=(?:1|yes|true)|publisher=newsstand",
    re.IGNORECASE,
)
_IDLE_FRAGMENT = re.compile(r"reply\d+|comments?|respond|more(?:-\d+)?|top|rd|wechat_redirect|rss|atom-\w+")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))(?://|(?![^/@]*@))", re.IGNORECASE)
_FULL_WIDTH = str.maketrans("：／．？＝＆＃％＿－～＠", ":/.?=&#%_-~@")


def typed_url(text: str) -> str:
    """The URL that someone meant: with a scheme, ASCII punctuation and nothing around it."""
    url = (
        text.strip()
        .strip("<>\"'“”‘’「」『』《》【】（）\u200b\ufeff")
        .rstrip("。，、；！,;")
        .translate(_FULL_WIDTH)
    )
    start, rest = re.findall(r"^((?:[^/]*//)?[^/?#]*)(.*)", url, re.DOTALL)[0]
    url = unicodedata.normalize("NFKC", start).replace("。", ".") + rest
    url = re.sub(r"^feed:(?://)?", "", url, flags=re.IGNORECASE)
    is_bare = not _SCHEME.match(url)
    try:
        parts = urlsplit(f"https://{url.removeprefix('//')}" if is_bare else url)
        host, port = parts.hostname or "", parts.port
    except ValueError as error:
        raise DaybriefError("collect.not_a_url") from error
    if parts.scheme not in ("http", "https"):
        raise DaybriefError("collect.not_http")
    is_named = re.fullmatch(r"[\w-]+(?:\.[\w-]+)*\.?|[\da-f:.]+", host)
    is_word = is_bare and not (port or "." in host or host == "localhost")
    if not is_named or is_word or len(url) > LONGEST_URL or not url.isprintable() or " " in url:
        raise DaybriefError("collect.not_a_url")
    # Servers named by a port or a number are mostly people's own, and rarely have a certificate.
    is_plain = is_bare and port != 443 and (port or re.fullmatch(r"localhost|[\d.]+", host))
    user, at, place = parts.netloc.rpartition("@")
    scheme = "http" if is_plain else parts.scheme
    return urlunsplit((scheme, user + at + place.lower(), parts.path or "/", parts.query, parts.fragment))


def clean_link(url: str) -> str:
    """The link as its feed gave it, less tracking parameters."""
    rest, _, fragment = url.partition("#")
    base, mark, query = rest.partition("?")
    # A server that gets no cookie back writes a new session into its links at every poll.
    base = re.sub(r"(?i);jsessionid=[^/;]*", "", base)
    kept = _untracked(query)
    fragment = _untracked(fragment) if "=" in fragment else fragment
    return base + (mark + kept if kept or not query else "") + (f"#{fragment}" if fragment else "")


def link_key(url: str) -> str:
    """Equal for two ways of writing one link."""
    parts = urlsplit(clean_link(url))
    place = parts.netloc.rpartition("@")[2].lower().removeprefix("www.")
    place = place.removesuffix(":443" if parts.scheme == "https" else ":80")
    query = "&".join(sorted(_unescaped(pair) for pair in parts.query.split("&") if pair))
    fragment = parts.fragment.partition(":~:")[0]
    anchor = f"#{fragment}" if fragment and not _IDLE_FRAGMENT.fullmatch(fragment) else ""
    return place + _unescaped(parts.path).rstrip("/") + (f"?{query}" if query else "") + anchor


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def sender_of(url: str) -> str:
    """The address in a newsletter's URL, or "" for any other URL."""
    return url.removeprefix(MAILTO) if url.startswith(MAILTO) else ""


def site_name(url: str) -> str:
    return host_of(url).removeprefix("www.")


def is_front_page(url: str) -> bool:
    parts = urlsplit(clean_link(url))
    return not parts.query and bool(re.fullmatch(r"/?(?:index\.\w+)?", parts.path))


def same_host(home: str, other: str) -> bool:
    """Whether `other` may see the credentials of `home`: the same origin, or its upgrade to https."""
    ours, theirs = urlsplit(home), urlsplit(other)
    if ours.hostname != theirs.hostname:
        return False
    ports = {"http": 80, "https": 443}
    old, new = ((parts.scheme, parts.port or ports.get(parts.scheme)) for parts in (ours, theirs))
    return old == new or (old, new) == (("http", 80), ("https", 443))


def _untracked(query: str) -> str:
    return "&".join(
        pair
        for pair in query.split("&")
        if not (_TRACKING_NAME.fullmatch(pair.partition("=")[0]) or _TRACKING_PAIR.fullmatch(pair))
    )


def _unescaped(part: str) -> str:
    # Bytes that are not UTF-8, as in GBK links, must stay distinct.
    return unquote(part, errors="backslashreplace")
