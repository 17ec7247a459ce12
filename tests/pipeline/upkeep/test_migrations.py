import shutil
import sqlite3
import subprocess
import sys
import threading
import zipfile
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from config.settings import Settings
from storage import migrations
from storage.maintenance.copy_rows import is_plain_table
from storage.maintenance.open_database import open_database

pytestmark = pytest.mark.embedded

REBUILDS_CHAT = """
    options = {"sqlite_autoincrement": True}
    with op.batch_alter_table("chat", recreate="always", table_kwargs=options) as batch:
        batch.add_column(sa.Column("extra", sa.Integer()))
"""


@pytest.fixture
def sql(home):
    def run(statement):
        with closing(sqlite3.connect(home / "daybrief.db")) as connection, connection:
            return connection.execute(statement).fetchall()

    return run


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Adds a revision, as a later release would."""
    folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations")
    monkeypatch.setattr(migrations, "FOLDER", folder)

    def add(body):
        last = migrations.revisions()[-1]
        revision = f"{int(last) + 1:04}"
        head = f"import sqlalchemy as sa\nfrom alembic import op\nrevision = {revision!r}\n"
        head += f"down_revision = {last!r}"
        (folder / f"versions/{revision}_later.py").write_text(f"{head}\ndef upgrade():{body}")
        return last

    return add


def test_the_migrations_make_exactly_the_tables(app):
    with app.db.engine.connect() as connection:
        options = {"include_name": lambda name, kind, _: kind != "table" or is_plain_table(name)}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), SQLModel.metadata) == []


def test_an_upgrade_backs_up_and_keeps_every_row_and_id(daybrief, home, release, sql):
    daybrief("mute", "crypto")
    sql("UPDATE sqlite_sequence SET seq = 70 WHERE name = 'chat'")
    assert not (home / "backups").exists()
    old = release(REBUILDS_CHAT)
    assert "crypto" in daybrief("mute")
    assert sql("SELECT extra FROM chat") == [(None,)]
    assert sql("SELECT seq FROM sqlite_sequence WHERE name = 'chat'") == [(70,)]
    with zipfile.ZipFile(home / f"backups/before-upgrade-{old}.zip") as archive:
        assert b"extra" not in archive.read("daybrief.db") and b"crypto" in archive.read("daybrief.db")


def test_deletes_cascade_again_after_an_upgrade(app):
    with app.db.write() as session:
        assert session.connection().exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


def test_a_failed_upgrade_changes_nothing(daybrief, release, sql):
    daybrief("mute", "crypto")
    old = release(REBUILDS_CHAT + '    op.execute("DELETE FROM chat")')
    assert "left as it was" in daybrief.refusal("feeds")
    assert sql("SELECT version_num FROM alembic_version") == [(old,)]
    assert sql("SELECT name FROM pragma_table_info('chat') WHERE name = 'extra'") == []


def test_only_the_latest_upgrade_backups_stay(daybrief, home, release):
    daybrief("feeds")
    olds = []
    for _ in range(3):
        olds.append(release(" pass"))
        daybrief("feeds")
    assert sorted(path.stem[-4:] for path in (home / "backups").iterdir()) == olds[1:]


def test_an_older_backup_is_upgraded_as_it_is_restored(daybrief, release, sql):
    daybrief("mute", "crypto")
    path = daybrief.json("backup")["path"]
    release(" op.execute(\"UPDATE rule SET words = 'bitcoin'\")")
    daybrief("restore", path)
    assert sql("SELECT words FROM rule") == [("bitcoin",)]


def test_a_newer_database_is_refused(daybrief, sql):
    daybrief("feeds")
    sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer Daybrief" in daybrief.refusal("feeds")


def test_processes_that_start_at_once_all_succeed(sql):
    program = (
        "import alembic.command; from storage.maintenance.open_database import open_database;"
        "from config.settings import Settings;"
        "print(flush=True); input(); open_database(Settings())"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    starts = [subprocess.Popen([sys.executable, "-c", program], **pipes) for _ in range(2)]
    for start in starts:
        start.stdout.readline()
    for start in starts:
        start.stdin.write(b"\n")
        start.stdin.flush()
    assert [start.communicate()[1] for start in starts] == [b"", b""]
    assert sql("SELECT version_num FROM alembic_version") == [(migrations.revisions()[-1],)]


def test_a_new_database_waits_for_another_process_that_is_setting_it_up(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "daybrief.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        (done := threading.Timer(1, other.rollback)).start()
        open_database(Settings(home=home)).close()
        done.join()
