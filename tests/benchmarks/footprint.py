"""A service with 200 feeds and 2,000 real articles: its memory, a poll that finds nothing, and idle work.

Both chat platforms are connected, to stand-ins. Also the time that commands take with no service running.
"""

import asyncio
import subprocess
import time
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks.speed import memory_mb, peak_memory
from tests.benchmarks.yardstick import tasks
from tests.benchmarks.yardstick.newsstand import Newsstand
from tests.benchmarks.yardstick.product import DAYBRIEF, Product
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.telegram import Telegram

FEEDS, ARTICLES = 200, 2000


def run(data: Path) -> dict:
    return asyncio.run(beside_platforms(data))


async def beside_platforms(data):
    product = Product(DAYBRIEF)
    async with Telegram() as telegram, Discord() as discord:
        settings = telegram.settings | discord.settings | {"owners": "telegram:42"}
        product.env |= {f"DAYBRIEF_{name.upper()}": str(value) for name, value in settings.items()}
        return await asyncio.to_thread(measure, product, data)


def measure(product, data):
    articles = tasks.mixed(data / "corpora" / "load-mixed", ARTICLES)
    served = [row | {"source": f"Outlet {at % FEEDS}"} for at, row in enumerate(articles)]
    feeds, figures = Newsstand().publish(served, teaser_share=0.5), {}
    with (
        peak_memory() as peak,
        subprocess.Popen([*product.command, "run"], env=product.env, stdout=subprocess.DEVNULL) as running,
    ):
        try:
            service = psutil.Process(running.pid)
            time.sleep(5)
            product.read(feeds)
            product.run("brief")
            figures["idle_work_cpu_s"] = cpu_of(service, lambda: product.run("index"))
            list(product.ask([{"question": f"What about {row['title'][:60]}?"} for row in articles[:20]]))
            polls = [cpu_of(service, lambda: product.run("fetch")) for _ in range(5)]
            figures["unchanged_poll_cpu_s"] = median(polls)
            figures["memory_mb"] = memory_mb([service, *service.children(recursive=True)])
        finally:
            running.terminate()
    figures["peak_mb_with_commands"] = peak["peak_mb"]
    for command in (["--help"], ["feeds"], ["status"], ["search", "china"], ["brief", "--dry-run"]):
        figures[f"{command[0]}_s"] = median(seconds(product, command) for _ in range(5))
    return figures


def cpu_of(service, work):
    def used():
        return sum(sum(each.cpu_times()[:4]) for each in (service, *service.children(recursive=True)))

    before = used()
    work()
    return used() - before


def seconds(product, command):
    start = time.perf_counter()
    product.run(*command)
    return time.perf_counter() - start
