import random
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

pytestmark = pytest.mark.embedded


@pytest.fixture
def saved(daybrief, home, tmp_path):
    """A backup of a home that mutes one word."""
    daybrief("mute", "crypto")
    (home / "settings.toml").write_text("retention_days = 30\n")
    return Path(daybrief.json("backup", tmp_path / "my backups" / "one.zip")["path"])


def repacked(saved, change):
    with zipfile.ZipFile(saved) as archive:
        database = Path(archive.extract("daybrief.db", saved.parent))
    change(database)
    with zipfile.ZipFile(saved, "w") as archive:
        archive.write(database, "daybrief.db")


def altered(statement):
    def change(database):
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript(statement)

    return lambda saved: repacked(saved, change)


def holding(name, content):
    def spoil(saved):
        with zipfile.ZipFile(saved, "a" if name != "daybrief.db" else "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(name, content() if callable(content) else content)

    return spoil


def test_a_backup_brings_everything_back_to_a_new_home(
    daybrief, follow, web, ferry, comet, home, tmp_path, monkeypatch
):
    follow(web.feed("Courier", [ferry]))
    daybrief("brief")
    follow(web.feed("Sky", [comet]))
    (home / "settings.toml").write_text("retention_days = 30\n")
    before, path = daybrief.json("articles"), Path(daybrief.json("backup")["path"])
    assert path.stat().st_mode & 0o077 == 0

    monkeypatch.setenv("DAYBRIEF_HOME", str(tmp_path / "new"))
    assert daybrief.json("restore", path)["previous"] is None
    assert daybrief.json("articles") == before
    assert [hit["url"] for hit in daybrief.json("search", "propeller")] == [ferry.url]
    assert [story["title"] for story in daybrief.json("brief")["stories"]] == [comet.title]
    assert (tmp_path / "new/settings.toml").read_text() == "retention_days = 30\n"
    assert all(
        (tmp_path / "new" / name).stat().st_mode & 0o077 == 0 for name in ("settings.toml", "daybrief.db")
    )


def test_a_restore_can_be_undone(daybrief, saved, home):
    daybrief("mute", "football")
    (home / "settings.toml").write_text("retention_days = 99\n")
    previous = daybrief.json("restore", *str(saved).split(" "))["previous"]
    assert "football" not in daybrief("mute") and "crypto" in daybrief("mute")
    daybrief("restore", previous)
    assert "football" in daybrief("mute")
    assert "99" in (home / "settings.toml").read_text()


def test_a_ruined_home_is_kept_as_it_is(daybrief, saved, home):
    (home / "daybrief.db").write_bytes(b"ruin" * 5000)
    (home / "settings.toml").write_text("not = = toml")
    kept = Path(daybrief.json("restore", saved)["previous"])
    assert (kept / "daybrief.db").read_bytes() == b"ruin" * 5000
    assert (kept / "settings.toml").read_text() == "not = = toml"
    assert "crypto" in daybrief("mute")


def test_settings_that_name_another_database_are_put_aside(daybrief, saved, home):
    repacked(saved, lambda _: None)
    holding("settings.toml", 'database_url = "postgresql://127.0.0.1:1/other"')(saved)
    assert "put aside" in daybrief("restore", saved)
    assert "crypto" in daybrief("mute")


def test_a_backup_is_one_moment_of_a_database_that_is_being_written(daybrief, saved, home, tmp_path):
    stop = threading.Event()

    def write_pairs():
        with closing(sqlite3.connect(home / "daybrief.db", timeout=30)) as connection:
            while not stop.wait(0.001):
                with connection:
                    connection.execute("INSERT INTO owner VALUES (hex(randomblob(8)))")
                    connection.execute("INSERT INTO received VALUES (1, hex(randomblob(8)))")

    (writer := threading.Thread(target=write_pairs)).start()
    try:
        paths = [daybrief.json("backup", tmp_path)["path"] for _ in range(5)]
    finally:
        stop.set()
        writer.join()
    for path in paths:
        with (
            zipfile.ZipFile(path) as archive,
            closing(sqlite3.connect(archive.extract("daybrief.db", tmp_path))) as db,
        ):
            [(owners, digests)] = db.execute("SELECT count(*), (SELECT count(*) FROM received) FROM owner")
        assert owners == digests
    assert owners > 0


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda saved: saved.write_bytes(saved.read_bytes()[:-300]), "cut short"),
        (lambda saved: saved.write_bytes(b""), "not a ZIP"),
        (lambda saved: saved.unlink(), "no file"),
        (holding("../outside", "x"), "does not hold"),
        (holding("daybrief.db", "not a database" * 100), "damaged"),
        (holding("daybrief.db", ""), "does not hold"),
        (holding("daybrief.db", lambda: bytes(60_000_000)), "far more"),
        (altered("DROP TABLE rule"), "damaged"),
        (altered("DELETE FROM chat"), "rows that do not exist"),
        (altered("CREATE TRIGGER t AFTER INSERT ON rule BEGIN DELETE FROM chat; END"), "does not hold"),
        (altered("UPDATE alembic_version SET version_num = '9999'"), "newer Daybrief"),
    ],
)
def test_a_bad_archive_is_refused_and_changes_nothing(daybrief, saved, home, spoil, reason):
    spoil(saved)
    before = {path: path.read_bytes() for path in home.parent.rglob("*") if path.is_file()}
    assert reason in daybrief.refusal("restore", saved)
    assert {path: path.read_bytes() for path in home.parent.rglob("*") if path.is_file()} == before


def test_a_flipped_bit_is_refused_or_harmless(daybrief, saved):
    whole, rng = saved.read_bytes(), random.Random(3)
    # The headers at both ends, where no checksum watches, and some of the middle.
    for at in [*range(0, 40, 3), *range(-140, 0, 2), *rng.sample(range(len(whole)), 5)]:
        spoiled = bytearray(whole)
        spoiled[at] ^= 1 << rng.randrange(8)
        saved.write_bytes(spoiled)
        result = daybrief.attempt("restore", saved)
        assert result.status == 0 or "Nothing was changed" in result.err, (at, result.err)
    assert "crypto" in daybrief("mute")


def test_a_backup_that_runs_out_of_room_says_so_and_leaves_nothing(daybrief, saved):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, usual[1]))
    try:
        result = daybrief.attempt("backup", saved.parent)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert result.status == 1 and "disk" in result.err
    assert list(saved.parent.iterdir()) == [saved]


def test_a_backup_replaces_no_file_and_invents_no_home(daybrief, saved, tmp_path, monkeypatch):
    assert "exists already" in daybrief.refusal("backup", saved)
    monkeypatch.setenv("DAYBRIEF_HOME", str(tmp_path / "mistyped"))
    assert "no data" in daybrief.refusal("backup")
    assert not (tmp_path / "mistyped").exists()
