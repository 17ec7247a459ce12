"""The short ways into a large archive find what the long way does."""

from datetime import timedelta

import pytest

from pipeline.text.terms import terms
from storage.queries.reader import archive
from storage.queries.reader.archive import Bounds
from storage.tables.row import utc_now
from tests.support.article_seeder import ArticleSeeder


@pytest.mark.parametrize("limit", [1, 2, 3, 4, 9])
def test_the_newest_articles_are_found_however_old(app, limit):
    seeder = ArticleSeeder(app)
    own = [seeder.file("Herald", f"Ferry {days}", days_ago=days) for days in (0.5, 3, 10, 200)]
    seeder.file("Courier", "Another chat's news")
    chat = seeder.chat("Herald")
    with app.db.read() as session:
        assert archive.newest(session, Bounds(chat), limit) == own[:limit]


def test_a_match_is_found_behind_many_better_ones_that_are_out_of_bounds(app):
    seeder = ArticleSeeder(app)
    new = seeder.file("Herald", "Harbour news", "The council spoke of roads, schools and one ferry.")
    old = seeder.file("Herald", "Ferry", "A ferry sank.", days_ago=30)
    seeder.file_all([("Courier", f"Ferry {n}", "Ferry after ferry.") for n in range(60)])
    app.indexer.index_pending()
    chat, ferry, now = seeder.chat("Herald"), [[terms("ferry")]], utc_now()
    with app.db.read() as session:
        assert archive.matching(session, Bounds(chat), ferry, 2) == [old, new]
        assert archive.matching(session, Bounds(chat, now - timedelta(days=1)), ferry, 2) == [new]
        assert archive.matching(session, Bounds(chat, now + timedelta(days=1)), ferry, 2) == []
