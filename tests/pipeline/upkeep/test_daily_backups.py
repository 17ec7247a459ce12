import zipfile
from datetime import timedelta

import pytest

from config.settings_file import load_settings
from pipeline.app import App
from pipeline.upkeep.daily_backups import DailyBackups
from storage.queries.messaging import notices
from storage.tables.row import utc_now
from tests.faults.deployment import deployed
from tests.support.stand_ins.chat_server import until


def kept(home):
    return sorted((home / "backups/daily").glob("*"))


@pytest.fixture
def days_pass(home, clock, daybrief, web, ferry):
    """Runs the service's check once a day, and returns what the owners were told."""
    daybrief("add", web.feed("Courier", [ferry]))

    def run(days, **settings):
        with App(load_settings(home).model_copy(update=settings)) as app:
            backups = DailyBackups(app.db, app.settings)
            for _ in range(days):
                clock.shift(timedelta(days=1))
                backups.make_if_due(utc_now())
            with app.db.read() as session:
                return [notice.key for notice in notices.untold(session)]

    return run


@pytest.mark.embedded
async def test_the_service_makes_one_unasked(home):
    async with deployed(home) as service:
        service.start()
        [path] = await until(lambda: list(home.glob("backups/daily/*.zip")), "a backup", 60)
        assert path.stat().st_mode & 0o077 == path.parent.stat().st_mode & 0o077 == 0
        assert await service.stop() == 0


def test_the_last_three_stay_and_restore(days_pass, daybrief, home):
    own = daybrief.json("backup")["path"]
    daybrief("mute", "zeppelins")
    assert days_pass(5) == []
    assert len(kept(home)) == 3 and f"{utc_now():%Y%m%d}" in kept(home)[-1].name and zipfile.is_zipfile(own)
    daybrief("mute", "--remove", "zeppelins")
    daybrief("restore", kept(home)[-1])
    assert "zeppelins" in daybrief("mute")


def test_a_restart_makes_no_second_one_that_day(days_pass, home, clock):
    days_pass(1)
    before = kept(home)
    clock.shift(timedelta(hours=-12))
    days_pass(1)
    assert kept(home) == before


def test_they_stay_within_the_bound(days_pass, home):
    days_pass(1)
    size = kept(home)[0].stat().st_size / 1e6
    (home / "backups/daily/.daybrief-draft-killed").mkdir()
    assert days_pass(3, backup_megabytes=2.5 * size) == []
    assert len(before := kept(home)) == 2
    assert days_pass(1, backup_megabytes=size / 2) == ["backups.too_large"]
    days_pass(1, backup_megabytes=0)
    assert kept(home) == before


def test_a_full_disk_costs_no_earlier_backup(days_pass, home, monkeypatch):
    days_pass(1)
    before = kept(home)
    monkeypatch.setattr("pipeline.upkeep.daily_backups._LEFT_FREE_BYTES", 10**18)
    assert days_pass(1) == ["backups.no_room"]
    assert kept(home) == before


def test_erasing_reaches_them(days_pass, daybrief, home):
    def mentions():
        return [b"zeppelins" in zipfile.ZipFile(path).read("daybrief.db") for path in kept(home)]

    daybrief("mute", "zeppelins")
    days_pass(2)
    assert mentions() == [True, True]
    daybrief("erase", "--yes")
    assert mentions() == [False]
