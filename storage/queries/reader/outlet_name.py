"""The name that a feed's articles are shown under."""

import re
from collections.abc import Iterable
from functools import lru_cache

_SEPARATOR = re.compile(r"\s[-–—>»·/:]+\s|\s?[|｜]\s?|: |：|(?<=[^\x00-\x7f])[-_—–]+(?=[^\x00-\x7f])")
_FEED_SUFFIX = re.compile(r"\s*[(\[]?\b(?:RSS|Atom)(?: 2\.0)?(?: [Ff]eed)?[)\]]?$")
# A feed's title lists its outlet and its section in either order, so the address says which is which.
_HOST = re.compile(r"//(?:[^/@]*@)?([^/:?#]+)")
# These host other people's feeds.
_PLATFORMS = {"medium", "youtube", "substack", "reddit", "github", "tumblr", "wordpress", "google"}
_SECTION = re.compile(
    r"(?:(?:all|top|latest|breaking|world|international|business|tech(?:nology)?|science|politics|sports?"
    r"|opinion|home|front|page|news|stories|articles|posts|headlines|blog|feed|rss|and|&) ?)+"
    r"|(?:首页|最新|热门|国际|国内|即时|滚动|财经|科技|新闻|资讯|文章|要闻|频道)+",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def outlet_name(given: str | None, title: str, url: str) -> str:
    """The user's name for it, or its title without section and slogan: "BBC News - World" is "BBC News".

    An imported list gives feeds their own titles for names, which is no choice of the user's.
    """
    if given and given != title:
        return given
    parts = [part for piece in _SEPARATOR.split(title) if (part := _FEED_SUFFIX.sub("", piece).strip(" -"))]
    names = [part for part in parts if not _SECTION.fullmatch(part)]
    if not names or "://" in title:
        return title
    host = _HOST.search(url.lower())
    labels = (
        set(host[1].split(".")[:-1]) - _PLATFORMS - {"www", "rss", "feed", "feeds", "news"} if host else ()
    )
    return next((name for name in names if any(_spells(label, name) for label in labels)), names[0])


def names_of_sites(reports: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For outlets known only by their site, as "bbc.co.uk" is, the name that another report gives them.

    Each report is its outlet and its URL. A name fits if its report is on that site, or if it is the site's
    own name, with at most a section after it.
    """
    sites = [(name, _site(url)) for name, url in reports]
    bare = {name for name, site in sites if name == site}
    named = sorted((name, site) for name, site in sites if name not in bare) if bare else []
    return {
        host: name
        for host in bare
        if not _PLATFORMS.intersection(host.split("."))
        for name, site in reversed(named)
        if site == host or _is_called(host.partition(".")[0], name)
    }


def _site(url: str) -> str:
    host = _HOST.search(url.lower())
    return host[1].removeprefix("www.") if host else ""


def _is_called(label: str, name: str) -> bool:
    letters, label = (re.sub(r"^the|[\W_]", "", text.lower()) for text in (name, label))
    rest = letters.removeprefix(label)
    return not _SECTION.fullmatch(label) and rest != letters and (not rest or bool(_SECTION.fullmatch(rest)))


def _spells(label: str, name: str) -> bool:
    """Whether one opens with the other, as `theguardian` and "Guardian Weekly" do."""
    one, other = (re.sub(r"^the|[^a-z0-9]", "", text.lower()) for text in (label, name))
    return min(len(one), len(other)) > 2 and (one.startswith(other) or other.startswith(one))
