"""Items that name another publisher, as those of Google News, Google Alerts and planets do."""

import re
from dataclasses import replace

from pipeline.extract.plain_text import clean_title, web_url
from pipeline.http.urls import site_name
from pipeline.sources.feed_discovery import same_site
from pipeline.sources.item import Form, Item, RawItem

_LONGEST_NAME = 80
_SUFFIX = re.compile(r"(.+) [-–—|] (.{2,60})")


def read(raw: RawItem, item: Item, site: str, is_redirected: bool) -> Item | None:
    publisher = clean_title(raw.source_name)
    if len(publisher) > _LONGEST_NAME or not item.url:
        return None
    if publisher and item.title.endswith(suffix := f" - {publisher}"):
        title = item.title.removesuffix(suffix)
    elif publisher:
        # Some outlets name themselves, or a picture's maker, as the source.
        home = web_url(raw.source_url) or item.url
        if same_site(home, site) or not same_site(home, item.url):
            return None
        title = item.title
    elif is_redirected and not same_site(item.url, site):
        title, publisher = _signed(item.title, site_name(item.url))
    else:
        return None
    # The description may be only the headline again, with those of other outlets.
    is_echo = item.text.startswith(title) and publisher in item.text[: len(title) + 2 * _LONGEST_NAME]
    text = "" if is_echo and not item.text.endswith((".", "。")) else item.text
    is_complete = item.is_complete and bool(text) and not is_redirected
    return replace(item, form=Form.LINK, title=title, text=text, is_complete=is_complete, publisher=publisher)


def _signed(title: str, host: str) -> tuple[str, str]:
    """The headline and the publisher. What follows a dash is the publisher if its address spells that."""
    found = _SUFFIX.fullmatch(title[:500])
    words = [word for word in re.findall(r"[a-z\d]+", found[2].lower()) if word != "the"] if found else []
    spellings = ("".join(words), "".join(word[0] for word in words))
    labels = host.replace("-", "").split(".")
    is_name = any(len(s) > 2 and s in "".join(labels) for s in spellings) or set(words[:1]) & set(labels)
    return (found[1], found[2]) if found and is_name else (title, host)
