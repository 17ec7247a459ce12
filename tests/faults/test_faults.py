"""Each fault fails alone, is reported, and passes. The service is real, and in a process of its own."""

import asyncio
import json
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.faults.deployment import FIRST_MORNING, deployed
from tests.faults.kills import HARMS, survive_kills
from tests.faults.life import die
from tests.faults.poison import POISON, poisoned
from tests.support.servers import free_port
from tests.support.stand_ins.chat_server import until

pytestmark = [
    pytest.mark.embedded,
    pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's signals and limits"),
]


@pytest.fixture
async def bot(home):
    async with deployed(home) as deployment:
        yield deployment
        print(deployment.log)


async def first_day(bot, **patches):
    posts = bot.next_morning()
    bot.start(**patches)
    await arrives_once(bot, posts)
    return posts


async def arrives_once(bot, posts):
    assert await bot.day_done()
    assert [bot.times_sent(post) for post in posts] == [1] * len(posts)
    assert max(bot.times_sent(post) for post in bot.posts) == 1


async def command(bot, *words):
    program = [sys.executable, "-c", "from bot.cli.main import main; main()", *map(str, words)]
    return await asyncio.to_thread(
        subprocess.run, program, env=bot.environment, capture_output=True, text=True
    )


async def test_kills_in_every_phase_lose_and_repeat_nothing(home):
    result = await survive_kills(home, kills=4, seed=7)
    assert result["kills"] == {"fetch": 1, "index": 1, "briefing": 1, "send": 1}
    assert {harm: result[harm] for harm in HARMS} == dict.fromkeys(HARMS, 0)
    assert result["database"] == "ok"


async def test_a_briefing_whose_send_is_cut_off_twice_still_arrives_once(bot):
    posts = bot.next_morning()
    for _ in range(2):
        bot.start(**{"bot.channels.telegram.sender.TelegramSender.send": die})
        assert not await bot.day_done()
    bot.start()
    await arrives_once(bot, posts)


async def test_a_disk_that_takes_no_writes(bot):
    await first_day(bot)
    await until(lambda: len(bot.query("SELECT DISTINCT content_hash FROM passagevector")) == 2, "idle work")
    service = bot.family()[0]
    unlimited = service.rlimit(resource.RLIMIT_FSIZE)
    service.rlimit(resource.RLIMIT_FSIZE, (0, unlimited[1]))
    posts = bot.next_morning()
    await bot.logs("disk")
    assert bot.times_sent(posts[0]) == 0
    service.rlimit(resource.RLIMIT_FSIZE, unlimited)
    await arrives_once(bot, posts)
    assert "Logging error" not in bot.log  # Such a report passes by the filter that hides secrets.


async def test_a_locked_database(bot):
    await first_day(bot, **{"storage.database.BUSY_SECONDS": 0.5})
    with closing(sqlite3.connect(bot.home / "daybrief.db", timeout=30)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        posts = bot.next_morning()
        await bot.seats[0].command("/feeds", answered=None)
        await bot.logs("locked")
    await arrives_once(bot, posts)
    await until(lambda: "Outlet 0" in bot.seats[0].screen.text, "the reply that had to wait")


async def test_an_unreadable_ledger_row(bot):
    await first_day(bot)
    spoiled = "sent_at = '2031-03-03 ??', version = 'x', role = 'nonsense', told = x'ff00'"
    bot.query(f"UPDATE ledgerrow SET {spoiled} WHERE id = 1")
    posts = bot.next_morning()
    await bot.logs("ledger")
    await arrives_once(bot, posts)


async def test_pages_that_crash_or_hang_the_extractor(bot):
    bad = [bot.invent(teaser=True) for _ in POISON]
    for post, marker in zip(bad, POISON, strict=True):
        post.text += f"\n\n{marker.decode()}"
    good = bot.invent(teaser=True)
    bot.next_morning(0, [*bad, good])
    bot.start(
        **{
            "pipeline.ingest.page_reader.extract_page": poisoned,
            "pipeline.extract.process_pool.TASK_SECONDS": 12,
        }
    )
    await arrives_once(bot, [good, *bad])
    rows = {url: rest for url, *rest in bot.query("SELECT url, extent, page_problem ->> 'key' FROM article")}
    assert [rows[post.url] for post in (*bad, good)] == [
        ["excerpt", "collect.reader_crashed"],
        ["excerpt", "collect.reader_hung"],
        ["full", None],
    ]


async def test_an_hour_without_the_platform(bot):
    await first_day(bot)
    await bot.server.go_down()
    posts = bot.next_morning()
    await until(
        lambda: bot.query("SELECT 1 FROM outgoing WHERE progress = 'queued' AND attempts"), "a failed send"
    )
    await bot.logs("Telegram")
    bot.set_clock(bot.now + timedelta(hours=1))
    assert len(bot.query("SELECT 1 FROM article WHERE stage = 'ready'")) == 4
    assert len(bot.query("SELECT DISTINCT identity FROM ledgerrow")) == 2
    await bot.server.come_back()
    await arrives_once(bot, posts)


async def test_a_clock_set_back_and_then_years_ahead_and_back(bot):
    def briefings():
        return bot.query("SELECT count(DISTINCT batch) FROM outgoing")[0][0]

    await first_day(bot)
    bot.set_clock(FIRST_MORNING - timedelta(hours=1))
    await bot.logs("The clock was set back")
    bot.set_clock(FIRST_MORNING)
    await asyncio.sleep(1)
    assert briefings() == 1

    bot.set_clock(FIRST_MORNING + timedelta(days=3650))
    assert await bot.day_done()
    await until(lambda: (bot.home / "upkeep.txt").read_text().startswith("2041"), "retention")
    assert briefings() == 2
    assert len(bot.query("SELECT 1 FROM article")) == 2

    bot.set_clock(FIRST_MORNING + timedelta(hours=5))
    stranded = "SELECT 1 FROM chat, feed WHERE max(next_brief_at, next_poll_at) > '2031-03-05'"
    await until(lambda: not bot.query(stranded), "plans to be pulled back")
    # A poll that read the feeds tonight and ended after the jump would pass for the morning's.
    unread = "SELECT 1 FROM feed WHERE date(read_at) != '2031-03-03'"
    await until(lambda: not bot.query(unread), "the feeds to be read")
    await arrives_once(bot, bot.next_morning())


async def test_indexes_that_are_ruined_come_back_while_briefings_go_on(bot):
    [post, _] = await first_day(bot)
    await until(lambda: bot.query("SELECT 1 FROM passagevector"), "passage vectors")
    assert await bot.stop() == 0
    [(collection,)] = bot.query("SELECT DISTINCT collection FROM passagevector")
    for file in (bot.home / "chroma").rglob("*.sqlite3"):
        file.write_bytes(b"ruin" * 5000)
    bot.query("UPDATE fulltext_data SET block = x'ffffffffffff'")
    await first_day(bot)
    refilled = "SELECT 1 FROM passagevector WHERE collection != ? GROUP BY content_hash"
    await until(lambda: len(bot.query(refilled, collection)) == 4, "new vectors")
    assert post.title in (await bot.seats[0].command(f"/search {post.title.split()[0]}")).text
    assert "full-text index is damaged" in bot.log and "vector index is damaged" in bot.log


async def test_commands_and_monitoring_beside_the_service(bot, tmp_path):
    bot.settings["metrics_port"] = port = free_port()
    bot.home.chmod(0o755)
    (bot.home / "settings.toml").write_text("")
    (bot.home / "settings.toml").chmod(0o644)
    await first_day(bot)
    assert (bot.home / "settings.toml").stat().st_mode & 0o077 == 0

    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        health, metrics = await client.get("/health"), await client.get("/metrics")
    assert (health.status_code, health.json()) == (
        200,
        {"ok": True, "problems": [], "platforms": {"telegram": True}},
    )
    samples = {s.name: s for family in text_string_to_metric_families(metrics.text) for s in family.samples}
    assert (samples["daybrief_articles"].labels, samples["daybrief_articles"].value) == (
        {"stage": "ready"},
        2,
    )
    assert samples["process_resident_memory_bytes"].value > 0

    assert json.loads((await command(bot, "reindex", "--json")).stdout) == {"articles": 2}
    assert (await command(bot, "backup", tmp_path / "copy.zip")).returncode == 0
    assert "Stop it" in (await command(bot, "restore", tmp_path / "copy.zip")).stderr
    assert "already" in (await command(bot, "run")).stderr
    await arrives_once(bot, bot.next_morning())
    assert await bot.stop() == 0
    assert "Stopped" in bot.log and bot.tracebacks == []
