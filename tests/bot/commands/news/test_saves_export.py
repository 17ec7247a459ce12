"""Saves as Markdown and as bookmarks."""

from selectolax.lexbor import LexborHTMLParser

from storage.queries.reader import marks
from tests.support.reader import BANK, FERRY

TITLE = 'Tolls </A><script>alert("x")</script> & [more](https://evil.example)\n# 过路费'


def test_each_person_exports_their_own_saves_and_feed_text_stays_text(me, app, store):
    ferry, other = FERRY.report(), me.member()
    store("Wire", [ferry, BANK.report()])
    ids = {story["title"]: story["id"] for story in me("/stories").data}
    me(f"/save {ids[FERRY.title]}")
    other(f"/save {ids[BANK.title]}")
    with app.db.write() as session:
        [(row, _)] = marks.saved(session, 1, me.person)
        when = row.saved_at
        for url in ('https://a.example/?a=1&b="2"', "javascript:alert(1)"):
            marks.save(session, 1, me.person, None, TITLE, url, when)

    page = me("/save --export bookmarks").file.content.decode()
    assert page.startswith("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n") and "<script" not in page
    links = [
        (a.attributes["href"], a.attributes["add_date"], a.text()) for a in LexborHTMLParser(page).css("a")
    ]
    seconds = str(int(when.timestamp()))
    assert links == [
        ("https://a.example/?a=1&b=%222%22", seconds, TITLE.replace("\n", " ")),
        (ferry.url, seconds, FERRY.title),
    ]

    notes = me("/save --export markdown").file.content.decode()
    assert f"## [{FERRY.title}]({ferry.url})" in notes and "Wire" in notes and BANK.title not in notes
    assert not any(markup in notes for markup in ("<script", "[more](", "javascript:", "\n# 过路费"))
    assert FERRY.title not in other("/save --export markdown").file.content.decode()


def test_no_saves_or_an_unknown_format_is_explained(me):
    assert "None yet" in me.draft("/save --export bookmarks").text()
    assert "markdown or bookmarks" in me.draft("/save --export pdf").text()
