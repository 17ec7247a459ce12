import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.hosted.batches import in_host_batches

pytestmark = pytest.mark.embedded

WITHOUT_THE_EXTRA = """
import asyncio, os, sys
sys.modules.update(psycopg=None, procrastinate=None)
from bot.cli.main import run
from bot.service.service import Service
from config.settings_file import load_settings
from pipeline.app import App
from bot.messages.connected import ConnectedPlatforms

async def serve():
    with App(load_settings()) as app:
        async with Service(app, ConnectedPlatforms()) as service:
            while not service.polled_at:
                await asyncio.sleep(0.01)

asyncio.run(serve())
assert run(["feeds"]) == 0
os.environ.update(DAYBRIEF_DATABASE_URL="postgresql://127.0.0.1:1/d", DAYBRIEF_CHROMA_URL="http://127.0.0.1:1")
assert run(["worker"]) == 1
"""


def test_an_embedded_home_needs_neither_library():
    done = subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert "needs Daybrief's postgres extra" in done.stderr


def test_a_worker_needs_the_servers(daybrief):
    assert "DAYBRIEF_DATABASE_URL" in daybrief.refusal("worker")


@pytest.mark.parametrize(
    "url", ["hush", "mysql://u:hush@db/d", "postgresql://u:a@hush@db/d", "postgresql://u:hush@db:port/d"]
)
def test_a_mistaken_database_url_is_explained_and_not_quoted(daybrief, monkeypatch, url):
    monkeypatch.setenv("DAYBRIEF_DATABASE_URL", url)
    refusal = daybrief.refusal("feeds")
    assert "should look like" in refusal and "hush" not in refusal


@given(st.lists(st.integers(0, 12), max_size=200), st.integers(4, 40))
def test_each_download_is_in_one_job_and_a_host_in_one_running_job(hosts, size):
    urls = {number: f"https://h{host}.example/{number}" for number, host in enumerate(hosts)}
    batches = list(in_host_batches(urls, size))
    assert sorted(number for ids, _ in batches for number in ids) == list(urls)
    assert all(0 < len(ids) <= size for ids, _ in batches)
    for host in set(hosts):
        locks = [lock for ids, lock in batches if host in (hosts[number] for number in ids)]
        assert locks == [None] or set(locks) == {f"h{host}.example"}
