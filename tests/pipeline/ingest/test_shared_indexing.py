"""A large backlog is analysed by the worker processes and the main one together."""

import pytest

from config.errors import DaybriefError
from pipeline.ingest import indexer
from pipeline.stories.analysis import analyse
from storage.indexes import profiles
from storage.tables.articles import Stage
from tests.support.reports import FERRY, NORTH_QUAKE, RATES


@pytest.mark.parametrize("workers_fail", [False, True])
def test_each_article_is_indexed_as_it_would_be_alone(seeder, app, monkeypatch, workers_fail):
    for name, value in {"_BATCH": 2, "_SHARED_FROM": 0, "spare_cores": lambda: 1}.items():
        monkeypatch.setattr(indexer, name, value)
    run, shared = app.workers.run, []

    def watched(*task):
        if workers_fail:
            shared.append(None)
            raise DaybriefError("collect.reader_crashed")
        shared.append(result := run(*task))
        return result

    monkeypatch.setattr(app.workers, "run", watched)
    ids = seeder.file_all([("One", *report) for report in [*FERRY, *NORTH_QUAKE, *RATES]])
    assert app.indexer.index_pending() == len(ids)
    assert shared
    for article in map(seeder.article, ids):
        alone = analyse(app.embedder, article.title, article.text)
        with app.db.read() as session:
            [packed] = profiles.packed(session, [article.content_hash], app.profile_store.recipe).values()
        assert (article.stage, article.keywords) == (Stage.INDEXED, alone.labels.keywords)
        assert packed == alone.profile.pack()
