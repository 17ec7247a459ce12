"""The name that a feed's articles are shown under."""

import re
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


def _spells(label: str, name: str) -> bool:
    """Whether one opens with the other, as `theguardian` and "Guardian Weekly" do."""
    one, other = (re.sub(r"^the|[^a-z0-9]", "", text.lower()) for text in (label, name))
    return min(len(one), len(other)) > 2 and (one.startswith(other) or other.startswith(one))
