"""Saves that the first release made, when a save was only a pointer to an article."""

import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest

from tests.pipeline.upkeep.store_home import HOMES, MADE_AT

pytestmark = pytest.mark.embedded


@pytest.fixture
def expected(home, clock):
    with zipfile.ZipFile(HOMES / "0.1.0.zip") as archive:
        archive.extractall(home)
    clock.move_to(MADE_AT + timedelta(hours=2))
    return json.loads((home / "expected.json").read_text(encoding="utf-8"))


def remove_feeds(home, at):
    with closing(sqlite3.connect(home / "daybrief.db")) as connection, connection:
        connection.execute(
            "INSERT INTO removedsubscription (chat_id, feed_id, choices, removed_at)"
            " SELECT chat_id, feed_id, '{}', ? FROM subscription",
            [f"{at:%F %T}.000000"],
        )
        connection.execute("DELETE FROM subscription")


def reports(daybrief):
    [save] = daybrief.json("save")
    return {
        r["url"]: [r["title"], r["text"]] for r in daybrief.json("save", "--open", save["number"])["reports"]
    }


def test_a_save_whose_feeds_were_already_removed_gets_its_reports_back(expected, home, daybrief, clock):
    remove_feeds(home, MADE_AT + timedelta(hours=1))
    clock.shift(timedelta(days=4000))
    daybrief("tidy")
    assert len(expected["sent"][0]) > 1
    assert reports(daybrief) == {url: expected["articles"][url] for url in expected["sent"][0]}


def test_it_gets_nothing_that_came_after_the_removal(expected, home, daybrief):
    remove_feeds(home, MADE_AT - timedelta(hours=1))
    assert list(reports(daybrief)) == expected["sent"][0][:1]
