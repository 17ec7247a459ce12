"""A web server runs as another user, and has to be able to read the published folder."""

import os
from datetime import timedelta

import pytest

from tests.support.reader import BANK, FERRY


@pytest.fixture(autouse=True)
def private_by_default():
    before = os.umask(0o077)  # As the `daybrief` command sets it.
    yield
    os.umask(before)


def modes(*paths):
    return {path.stat().st_mode & 0o777 for path in paths}


def test_new_pages_and_those_once_written_as_private_are_readable(me, store, app, tmp_path, clock):
    site = app.settings.publish_folder = tmp_path / "www" / "news"
    store("Wire", [FERRY.report()])
    me("/brief")
    assert (modes(site, site.parent), modes(*site.iterdir())) == ({0o755}, {0o644})
    assert modes(tmp_path) == {0o700}

    for path in (*site.iterdir(), site, site.parent):
        path.chmod(path.stat().st_mode & 0o700)
    clock.shift(timedelta(days=1))
    store("Wire", [BANK.report()])
    me("/brief")
    assert len([*site.iterdir()]) == 4
    assert (modes(site, site.parent), modes(*site.iterdir())) == ({0o755}, {0o644})


@pytest.mark.parametrize("inside", ["", "site"])
def test_the_home_stays_private(me, store, app, inside):
    home = app.settings.home
    home.chmod(0o700)
    site = app.settings.publish_folder = home / inside
    store("Wire", [FERRY.report()])
    me("/brief")
    assert (modes(home), modes(site / "index.html")) == ({0o700}, {0o644})


def test_a_private_folder_with_other_files_is_not_opened(me, store, app, tmp_path):
    site = app.settings.publish_folder = tmp_path / "papers"
    site.mkdir()
    (site / "diary.txt").touch()
    store("Wire", [FERRY.report()])
    me("/brief")
    assert (modes(site), modes(site / "diary.txt")) == ({0o700}, {0o600})
