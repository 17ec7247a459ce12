"""Feeds written item by item, in the shapes that link sites and shows use."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape

_DATE = format_datetime(datetime.now(UTC) - timedelta(hours=1))


def rss(*entries, title="Board"):
    return (
        '<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" '
        f'xmlns:podcast="https://podcastindex.org/namespace/1.0"><channel><title>{title}</title>'
        f"{''.join(entries)}</channel></rss>"
    )


def entry(title, link, body="", extra=""):
    return (
        f"<item><title>{escape(title)}</title><link>{escape(link)}</link><pubDate>{_DATE}</pubDate>"
        f"<description>{escape(body)}</description>{extra}</item>"
    )


def tally(link, thread, points):
    return (
        f'<p>Article URL: <a href="{link}">{link}</a></p><p>Comments URL: <a href="{thread}">{thread}</a></p>'
        f"<p>Points: {points}</p><p># Comments: 4</p>"
    )


def submitted(link, thread):
    links = f'<a href="{link}">[link]</a> <a href="{thread}">[comments]</a>'
    return f' submitted by <a href="/u/ann">/u/ann</a><br>{links}'
