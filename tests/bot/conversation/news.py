"""What the conversations share: publishing lists of feeds, and reading a screen."""

import re

from tests.support.reader import EVENTS


def opml(*urls):
    outlines = "".join(f'<outline type="rss" xmlUrl="{url}"/>' for url in urls)
    return f'<opml version="2.0"><body>{outlines}</body></opml>'.encode()


def told(screen):
    """The events whose headlines it shows."""
    return {event for event in EVENTS if event.title in screen.text}


def number_of(event, briefing):
    return re.search(rf"(\d+)\. {re.escape(event.title)}", briefing.text)[1]


def cites(answer, post):
    return any(url.startswith(f"{post.url}#:~:text=") for url in answer.urls)
