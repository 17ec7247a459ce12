"""A fold keeps the open articles from the last one, and reads again only those that it reaches."""

from datetime import timedelta

import pytest
from sqlalchemy import delete, update

from pipeline.stories.clusterer import Clusterer
from pipeline.stories.item import ClusterItem
from pipeline.stories.open_articles import NEIGHBOURS
from storage.queries.ingest import clustering
from storage.tables.articles import Article
from storage.tables.row import utc_now
from tests.support.reports import BAKERY, FERRY


@pytest.fixture
def write(app):
    def write(statement):
        with app.db.write() as session:
            session.connection().execute(statement)

    return write


@pytest.fixture
def settle(seeder, write):
    """Folds, and makes that seem to have been an hour ago."""

    def settle():
        seeder.fold()
        write(update(Article).values(ready_at=utc_now() - timedelta(hours=1)))

    return settle


def unrelated(seeder, count):
    texts = [" ".join(f"{n}x{word}" for word in range(40)) for n in range(100, 100 + count)]
    return seeder.file_all([("Noise", text[:12], text) for text in texts])


def test_articles_that_a_fold_does_not_reach_are_not_read(seeder, settle, monkeypatch):
    first, others = seeder.file("One", *FERRY[0]), unrelated(seeder, 20)
    settle()
    read, of = [], ClusterItem.of
    monkeypatch.setattr(ClusterItem, "of", lambda row: read.append(row[0]) or of(row))
    second = seeder.file("Two", *FERRY[1])
    seeder.fold()
    assert [first, second] in seeder.groups()
    assert first in read
    assert not set(others) & set(read)


def test_what_another_machine_folded_can_be_joined(seeder, app):
    seeder.file("Village", *BAKERY)
    seeder.fold()
    first = seeder.file("One", *FERRY[0])
    app.indexer.index_pending()
    other = Clusterer(app.db, app.settings, app.profile_store, app.corrections, app.stopping, app.priority)
    other.fold_pending()
    second = seeder.file("Two", *FERRY[1])
    seeder.fold()
    assert [first, second] in seeder.groups()


def test_a_story_is_joined_under_the_id_that_it_has_now(seeder, settle, app):
    first = seeder.file("One", *FERRY[0])
    settle()
    old = seeder.stories()[first]
    with app.db.write() as session:
        [new] = clustering.new_stories(session, 1)
        clustering.merge_stories(session, old, new)
    second = seeder.file("Two", *FERRY[1])
    seeder.fold()
    assert seeder.stories()[first] == seeder.stories()[second] == new


def test_deleted_articles_do_not_crowd_out_a_true_neighbour(seeder, settle, write):
    first = seeder.file("One", *FERRY[0])
    title, text = FERRY[1]
    gone = seeder.file_all([("Echo", f"{title} {n}", text) for n in range(2 * NEIGHBOURS)])
    settle()
    write(delete(Article).where(Article.id.in_(gone)))
    second = seeder.file("Two", title, text)
    seeder.fold()
    assert [first, second] in seeder.groups()
