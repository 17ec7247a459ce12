"""How rightly and how fast real pages, feeds and subscription lists are read."""

import gzip
import json
import time
from pathlib import Path
from statistics import harmonic_mean, mean, median

from pipeline.collect.extract import extract_page
from pipeline.collect.lists import read_list
from pipeline.collect.parse import parse_feed
from tests.benchmarks.summaries import grams


def pages(folder: Path) -> dict:
    """F1 of 4-grams, from the mean precision and the mean recall."""
    scores, seconds = {"f1_zh": [], "f1_other": []}, []
    for line in gzip.decompress((folder / "truth.jsonl.gz").read_bytes()).splitlines():
        truth = json.loads(line)
        body = gzip.decompress((folder / f"{truth['id']}.html.gz").read_bytes())
        start = time.process_time()
        text = extract_page(body, "https://example.com/page", "text/html; charset=utf-8").text
        seconds.append(time.process_time() - start)
        got, gold = grams(text, 4), grams(truth["text"], 4)
        shared = (got & gold).total()
        name = "f1_zh" if truth["lang"] == "zh" else "f1_other"
        scores[name].append((shared / max(got.total(), 1), shared / max(gold.total(), 1)))
    figures = {name: harmonic_mean(map(mean, zip(*pairs, strict=True))) for name, pairs in scores.items()}
    return figures | {"page_median_ms": 1000 * median(seconds)}


def is_read_rightly(body: bytes, truth: dict) -> bool:
    if "feeds" in truth:
        return len(read_list(body)) == truth["feeds"]
    items = parse_feed(body).items
    return len(items) == truth["entries"] and truth["first_title"] in ("", items[0].title)


def files(folder: Path) -> float:
    truths = map(json.loads, (folder / "expected.jsonl").read_bytes().splitlines())
    return mean(is_read_rightly((folder / truth["file"]).read_bytes(), truth) for truth in truths)


def run(data: Path) -> dict:
    return pages(data / "pages") | {"feeds_right": files(data / "feeds"), "lists_right": files(data / "opml")}
