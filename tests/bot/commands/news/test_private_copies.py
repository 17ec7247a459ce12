"""What a private feed's copy of an article, or an article with no link, must not be taken for."""

from email.utils import format_datetime
from html import escape

from storage.tables.row import utc_now
from tests.support.reader import BANK, FERRY

THREAD = "https://staff.example/threads/layoffs"


def feed_of(web, name, *items):
    dated = "".join(f"<item>{item}<pubDate>{format_datetime(utc_now())}</pubDate></item>" for item in items)
    body = f'<rss version="2.0"><channel><title>{name}</title>{dated}</channel></rss>'
    return web.put(f"/{name.lower()}/feed.xml", body, "text/xml")


def test_a_private_boards_discussion_of_a_public_article_is_not_published(me, store, web, app, tmp_path):
    app.settings.publish_folder = site = tmp_path / "site"
    store("Wire", [post := FERRY.report(hours_ago=3)])
    link = f"<title>{escape(post.title)}</title><link>{post.url}</link>"
    link += f"<description>Comments URL: {THREAD}</description>"
    me(f"/add {feed_of(web, 'Board', link)}?token=abc123def456")

    assert THREAD in repr(me("/brief").blocks)
    published = "".join(path.read_text() for path in site.iterdir())
    assert post.url in published and "staff.example" not in published


def test_why_tells_apart_stories_that_have_no_link(me, web):
    posts = [FERRY.report(), BANK.report()]
    items = (f"<title>{escape(p.title)}</title><description>{escape(p.text)}</description>" for p in posts)
    me(f"/add {feed_of(web, 'Notes', *items)}")
    me("/brief")
    for request in ("/why {}", "/ask why did you send me {}"):
        shown = [me(request.format(number)).text() for number in (1, 2)]
        assert all(sum(post.title in text for text in shown) == 1 for post in posts)
