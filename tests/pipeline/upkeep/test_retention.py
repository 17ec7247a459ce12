import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from pipeline.upkeep.daily import Upkeep
from pipeline.upkeep.home_files import size_of
from storage.queries.ingest import articles
from storage.queries.messaging import notices


@pytest.fixture
def filled(home):
    """The tables that have rows."""

    def names():
        with closing(sqlite3.connect(home / "daybrief.db")) as db:
            tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            plain = [name for name in tables if not name.startswith(("fulltext_", "sqlite_", "alembic_"))]
            return {name for name in plain if db.execute(f'SELECT 1 FROM "{name}"').fetchone()}

    return names


def titles(daybrief):
    return [article["title"] for article in daybrief.json("articles")]


@pytest.mark.embedded
@pytest.mark.parametrize("term", [365, 14])
def test_only_what_prevents_a_repeat_outlives_retention(
    daybrief, follow, web, ferry, clock, filled, monkeypatch, term
):
    monkeypatch.setenv("DAYBRIEF_RETENTION_DAYS", str(term))
    follow(web.feed("Courier", [ferry]))
    daybrief("brief")
    web.feed("Courier", [replace(ferry, text=ferry.text + "\n\nFares will rise by a tenth in the spring.")])
    daybrief("fetch")
    daybrief("index")
    assert filled() >= {
        "articleversion",
        "passagevector",
        "storedprofile",
        "ledgerrow",
        "outgoing",
        "fulltext",
    }
    clock.shift(timedelta(days=term - 1))
    assert daybrief.json("tidy")["deleted"] == 0
    clock.shift(timedelta(days=2))
    assert daybrief.json("tidy")["deleted"] == 1
    assert filled() == {"chat", "feed", "subscription", "feedmemory", "received"}


@pytest.mark.embedded
def test_the_daily_round_leaves_no_words_of_deleted_articles(app, store, home, ferry, comet, clock):
    app.settings.retention_days = 10
    store("Courier", [replace(ferry, text=f"{ferry.text} It is called Xqzvkw.")])
    clock.shift(timedelta(days=11))
    store("Sky", [comet])
    assert b"qzvkw" in (home / "daybrief.db-wal").read_bytes()
    app.upkeep.run()
    assert b"qzvkw" not in b"".join(file.read_bytes() for file in home.glob("daybrief.db*"))


def test_a_deleted_article_never_comes_back_as_news(daybrief, follow, web, ferry, comet, clock):
    follow(web.feed("Courier", [ferry]))
    daybrief("brief")
    clock.shift(timedelta(days=400))
    daybrief("tidy")
    ferry.date = None  # The feed dates it afresh.
    url = web.feed("Courier", [comet, ferry])
    daybrief("fetch")
    assert titles(daybrief) == [comet.title]
    follow(f"{url}?mirror=1")
    assert ferry.title in titles(daybrief)
    assert [story["title"] for story in daybrief.json("brief")["stories"]] == [comet.title]


def test_a_saved_story_stays_whole_and_searchable(daybrief, follow, web, ferry, comet, clock):
    follow(web.feed("Courier", [ferry, comet]), web.feed("Post", [replace(ferry)]))
    daybrief("save", next(story["id"] for story in daybrief.json("stories") if story["title"] == ferry.title))
    clock.shift(timedelta(days=4000))
    daybrief("tidy")
    assert titles(daybrief) == [ferry.title] * 2
    assert daybrief.json("search", "propeller") and not daybrief.json("search", "sodium")


@pytest.mark.parametrize(
    ("days", "later", "kept"), [(0, 9000, True), (1, 6, True), (1, 9, False), (10**12, 400, True)]
)
def test_the_term_covers_open_stories_and_back_catalogues(
    daybrief, follow, web, ferry, clock, monkeypatch, days, later, kept
):
    monkeypatch.setenv("DAYBRIEF_RETENTION_DAYS", str(days))
    follow(web.feed("Courier", [replace(ferry, hours_ago=50_000)]))
    clock.shift(timedelta(days=later))
    daybrief("tidy")
    assert bool(titles(daybrief)) == kept


@pytest.mark.embedded
def test_a_removed_feed_can_be_undone_for_the_term_and_then_goes(daybrief, follow, web, ferry, clock, filled):
    follow(web.feed("Courier", [ferry]))
    daybrief("remove", "Courier")
    clock.shift(timedelta(days=300))
    daybrief("tidy")
    daybrief("remove", "undo")
    assert titles(daybrief) == [ferry.title]
    daybrief("remove", "Courier")
    clock.shift(timedelta(days=366))
    daybrief("tidy")
    assert filled() == {"chat"}


def test_the_daily_round_catches_up_in_steps(app, store, ferry, clock):
    store("Courier", [ferry])
    app.upkeep.run()
    clock.shift(timedelta(days=5000))
    kept = []
    for _ in range(54):
        app.upkeep.run()
        with app.db.read() as session:
            kept.append(len(list(articles.of_chat(session, 1))))
        clock.shift(timedelta(days=1))
    assert kept == [1] * 52 + [0] * 2  # At a week a day, the 53rd round passes 365 days.


def test_a_clock_that_was_years_behind_costs_no_article_and_halts_nothing(app, store, ferry, comet, clock):
    def kept_after(days):
        clock.shift(timedelta(days=days))
        app.upkeep.run()
        with app.db.read() as session:
            return len(list(articles.of_chat(session, 1)))

    app.settings.retention_days = 10
    store("Courier", [ferry])
    assert [kept_after(0), kept_after(-5000)] == [1, 1]
    store("Sky", [comet])
    assert [kept_after(5001), kept_after(6), kept_after(6)] == [2, 2, 0]


def test_owners_hear_of_a_low_disk_once_a_day(app, monkeypatch):
    monkeypatch.setattr("pipeline.upkeep.daily.LOW_DISK_BYTES", 10**18)
    for _ in range(2):
        Upkeep(app.db, app.settings, app.retention, app.stopping).run()
    with app.db.read() as session:
        assert [notice.key for notice in notices.untold(session)] == ["upkeep.disk_low"]


def test_old_automatic_backups_go_and_the_users_own_stay(daybrief, home, clock):
    daybrief("feeds")
    own = daybrief.json("backup")["path"]
    (home / "backups/before-upgrade-0000.zip").touch()
    (home / "backups/.daybrief-draft-killed").mkdir()
    clock.shift(timedelta(days=400))
    daybrief("tidy")
    assert [str(path) for path in (home / "backups").iterdir()] == [own]


@pytest.mark.embedded
def test_chromas_files_are_made_afresh_only_once_they_are_mostly_waste(app, home):
    vectors = app.vectors.collection("test", "a wide model")
    keys = list(map(str, range(1500)))
    vectors.upsert(keys, np.random.default_rng(1).normal(size=(len(keys), 1024)).astype(np.float32))
    app.upkeep.tidy()
    assert vectors.count() == len(keys) and size_of(home / "chroma") > 8e6
    vectors.delete(keys[100:])
    app.upkeep.tidy()
    assert size_of(home / "chroma") < 1e6
