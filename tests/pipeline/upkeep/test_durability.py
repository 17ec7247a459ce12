"""No test can cut the power, so these check that each database is told to wait for the disk."""

import os
from contextlib import closing

import pytest

from config.home import write_private
from config.settings import Settings
from storage.database import Database
from tests.support import servers


@pytest.mark.embedded
def test_sqlite_syncs_every_commit(app):
    with app.db.write() as session:
        assert session.connection().exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL


@pytest.mark.parametrize(("chosen", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_postgres_syncs_every_commit_whatever_its_default(home, empty_servers, chosen, used):
    name = empty_servers["database_url"].rpartition("/")[2]
    servers.execute(f"ALTER DATABASE {name} SET synchronous_commit = {chosen}")
    with closing(Database(Settings(home=home, **empty_servers))) as db, db.write() as session:
        assert session.connection().exec_driver_sql("SHOW synchronous_commit").scalar() == used


def test_a_file_is_on_disk_before_it_replaces_the_old_one(tmp_path, monkeypatch):
    (path := tmp_path / "settings.toml").write_text("old")
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, path.read_text())))
    write_private(path, "new")
    assert synced == [(path.stat().st_ino, "old"), (tmp_path.stat().st_ino, "new")]
