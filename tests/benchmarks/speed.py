"""From an empty home to a briefing, through the command line, with the peak memory of all processes."""

import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from pipeline.extract.article import extract_page
from pipeline.sources.feed_parser import parse_feed
from tests.benchmarks.yardstick import tasks
from tests.benchmarks.yardstick.newsstand import Newsstand
from tests.benchmarks.yardstick.product import Product, contenders

# The articles, how many are skipped first, and whether the baseline runs too.
RUNS = [(200, 0, True), (2000, 0, True), (2000, 9000, False), (20_000, 0, False)]


def run(data: Path) -> dict:
    results = {}
    for count, skip, with_baseline in RUNS:
        articles = tasks.mixed(data / "corpora" / "load-mixed", count, skip)
        for name, command in list(contenders().items())[: 1 + with_baseline]:
            with peak_memory() as peak:
                results[f"{name}_{count}_from_{skip}"] = tasks.speed(Product(command), articles) | peak
    return results | {"floor_2000": floor(tasks.mixed(data / "corpora" / "load-mixed", 2000))}


def memory_mb(processes):
    """Resident memory, summed. Pages that processes share count once for each."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total // 2**20


@contextmanager
def peak_memory():
    """Of all that this process starts. The result grows as the block runs."""
    peak, done = {"peak_mb": 0}, threading.Event()

    def watch():
        while not done.wait(0.1):
            peak["peak_mb"] = max(peak["peak_mb"], memory_mb(psutil.Process().children(recursive=True)))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        done.set()


def floor(articles):
    """CPU seconds of the parser, the extractor and the tokenizer alone, with nothing stored or compared."""
    from config.settings import Settings
    from pipeline.models.embedder import prepare_embedding_model
    from pipeline.models.encoder import Encoder
    from pipeline.stories.profile import opening

    stand = Newsstand()
    feeds = stand.publish([row | {"source": None} for row in articles], teaser_share=0.5)
    start = time.process_time()
    items = [item for url in feeds for item in parse_feed(stand.replies[url].body, url).items]
    parsed = time.process_time()
    for item in items:
        if not item.is_complete:
            extract_page(stand.replies[item.url].body, item.url, "", item.title, item.text)
    extracted = time.process_time()
    encoder = Encoder(prepare_embedding_model(Settings()))
    encoder.tokenize([opening(row["title"], row["text"]) for row in articles], 128)
    return {
        "parse_s": parsed - start,
        "extract_s": extracted - parsed,
        "tokenize_s": time.process_time() - extracted,
    }
