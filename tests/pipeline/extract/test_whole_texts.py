"""Long, broken-off and much-edited documents arrive whole."""

import pytest

from pipeline.extract import article
from pipeline.extract.plain_text import clean_text
from pipeline.ingest.store_items import MOST_PAGE_READS
from storage.indexes import fulltext
from storage.tables.articles import Article
from tests.pipeline.ingest.test_polling import Reader
from tests.support.stand_ins.origin import Reply, item, page, prose, rss

SHAPES = {
    "table": ("<table>{}</table>", "<tr><td>Berth {}</td><td>north quay</td><td>free</td></tr>"),
    "list": ("<ul>{}</ul>", "<li>Berth {} north quay</li>"),
    "boxes": ("{}", "<div><b>Berth {}</b> north quay</div>"),
    "sections": (
        "{}",
        "<section><p>Berth {}, on the north quay, is let until the spring.</p><p>Ask</p></section>",
    ),
}


@pytest.mark.parametrize("rows", [2000, 15_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_page_or_item_of_many_small_parts_keeps_them_all(shape, rows):
    outer, row = SHAPES[shape]
    markup = outer.format("".join(map(row.format, range(rows))))
    found = article.extract_page(page(markup).encode(), "https://harbour.example/berths")
    assert found.suspect is None
    assert found.text.count("Berth ") == clean_text(markup).count("Berth ") == rows


def test_the_last_extractor_does_not_cut_a_long_text(monkeypatch):
    monkeypatch.setattr("pipeline.extract.container.tidy", lambda *_: None)
    monkeypatch.setattr("trafilatura.extract", lambda *_, **__: "")
    found = article.extract_page(page(prose("dues", 700)).encode(), "https://harbour.example/dues")
    assert "part number 699 " in found.text


def test_the_rest_of_a_feed_that_broke_off_comes_at_the_next_poll(app, origin):
    whole = rss(item("Dues", text=prose("dues")), item("Tolls", text=prose("tolls")))

    def answer(body):
        return lambda asked: (
            Reply(status=304) if asked.headers["if-none-match"] else Reply(body, headers={"ETag": '"1"'})
        )

    reader = Reader(app)
    reader.follow(origin.serve("/feed", answer(whole[:-200]), answer(whole[:-190]), answer(whole)))
    assert [reader.poll().new for _ in range(4)] == [1, 0, 1, 0]
    assert origin.hits("/feed")[-1]["if-none-match"] == '"1"'


def test_a_live_report_is_followed_through_every_edit(app, origin):
    reader = Reader(app)
    reader.follow(f"{origin.base}/feed")
    for edit in range(MOST_PAGE_READS + 3):
        link = origin.serve("/live", page(prose("the storm", 4 + edit)))
        origin.serve("/feed", rss(item("The storm", link, "The council…", date=20 - edit)))
        reader.poll()
    [article] = reader.all(Article)
    assert f"part number {3 + edit} " in article.text


@pytest.mark.parametrize(("words", "sought"), [(30_000, 29_999), (120_000, 50_000)])
def test_a_long_text_is_found_by_its_later_words(app, words, sought):
    with app.db.write() as session:
        fulltext.index(session, [fulltext.IndexedText(1, ["berths"], [f"b{n}" for n in range(words)])])
        assert fulltext.frequency(session, [f"b{sought}"]) == 1
