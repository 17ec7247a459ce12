"""Each task serves labelled data to a product, reads what it makes of it, and returns figures."""

import gzip
import json
import re
import resource
import shlex
import sys
import time
from itertools import zip_longest
from pathlib import Path
from statistics import mean, median

from tests.benchmarks.yardstick.measures import b_cubed, contains, f1, overlap
from tests.benchmarks.yardstick.newsstand import HTML, Newsstand, Row, item, rss
from tests.benchmarks.yardstick.product import Product

Figures = dict[str, float]
ANSWER_CHARACTERS = 700  # Only this much of an answer is read, so that quoting everything does not pay.


def rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _read(product: Product, folder: Path) -> list[Row]:
    articles = rows(folder / "articles.jsonl.gz")
    product.read(Newsstand().publish(articles))
    return articles


def stories(product: Product, folder: Path) -> Figures:
    articles = _read(product, folder)
    story_of = {url: story["id"] for story in product.json("stories") for url in story["articles"]}
    got = [story_of.get(article["url"], article["url"]) for article in articles]
    precision, recall = b_cubed(got, [article["story"] for article in articles])
    listed = mean(article["url"] in story_of for article in articles)
    return {"f1": f1(precision, recall), "precision": precision, "recall": recall, "listed": listed}


def answers(product: Product, folder: Path) -> Figures:
    """right: the answer's text, and what it cites, both hold a gold answer or evidence sentence."""
    articles = {article["url"]: article for article in _read(product, folder)}
    index_s = _seconds(product, "index")
    questions = rows(folder / "questions.jsonl.gz")
    right, declined, verbatim, seconds = [], [], [], []
    for question, (answer, took) in zip(
        questions, product.ask([{"question": q["question"]} for q in questions]), strict=True
    ):
        seconds.append(took)
        for citation in answer["citations"]:
            cited = articles.get(citation["url"].partition("#")[0])
            verbatim.append(
                cited is not None and contains(f"{cited['title']} {cited['text']}", citation["quote"])
            )
        if question["answerable"]:
            shown = re.sub(r"https?://\S+|\[\d+\]", "", answer["text"])[:ANSWER_CHARACTERS]
            quoted = " ".join(citation["quote"] for citation in answer["citations"])
            golds = question["answers"] + question["evidence"]
            right.append(
                answer["found"] and all(any(contains(t, gold) for gold in golds) for t in (shown, quoted))
            )
        else:
            declined.append(not answer["found"])
    return {
        "right": mean(right),
        "declined": mean(declined),
        "verbatim": mean(verbatim or [0]),
        "median_s": median(seconds),
        "p95_s": sorted(seconds)[int(len(seconds) * 0.95)],
        "index_s": index_s,
    }


def summaries(product: Product, folder: Path) -> Figures:
    """ROUGE F1 against the references, over the articles that are a story of their own."""
    articles = {article["url"]: article for article in _read(product, folder)}
    briefing = product.json("brief", "--dry-run", "--limit", str(len(articles)))
    alone = [
        (s["summary"], articles[s["articles"][0]]) for s in briefing["stories"] if len(s["articles"]) == 1
    ]
    figures = {
        f"rouge{size}": mean(
            mean(f1(*overlap(got, gold, size)) for gold in row["summaries"]) for got, row in alone
        )
        for size in (1, 2)
    }
    return figures | {"characters": mean(len(got) for got, _ in alone), "scored": len(alone) / len(articles)}


def pages(product: Product, folder: Path) -> Figures:
    """F1 of 4-grams of the text extracted from real pages, each behind a feed item that has no text."""
    stand, truth, feeds = Newsstand(), rows(folder / "truth.jsonl.gz"), []
    for number, row in enumerate(truth):
        base = stand.site(row["id"])
        markup = gzip.decompress((folder / f"{row['id']}.html.gz").read_bytes())
        row["url"] = stand.put(f"{base}/page", markup, HTML)
        title = f"第{number}篇" if row["lang"] == "zh" else f"Article {number}"
        feeds.append(
            stand.put(f"{base}/feed.xml", rss(f"Site {number}", base, [item(title, row["url"], "")]))
        )
    product.read(feeds)
    texts = {article["url"]: article["text"] for article in product.json("articles")}
    figures = {}
    for name, chinese in (("f1_zh", True), ("f1_other", False)):
        scores = [
            overlap(texts.get(r["url"]) or "", r["text"], 4) for r in truth if (r["lang"] == "zh") == chinese
        ]
        figures[name] = f1(*map(mean, zip(*scores, strict=True)))
    return figures


def files(product: Product, folder: Path) -> Figures:
    """The share of real feeds, or real subscription lists, that are read as their truth says."""
    right = []
    for truth in rows(folder / "expected.jsonl"):
        done = product.attempt("preview", str(folder / truth["file"]), "--json")
        got = json.loads(done.stdout) if done.returncode == 0 else {}
        if "feeds" in truth:
            right.append(abs(len(set(got.get("feeds", []))) - truth["feeds"]) <= truth["feeds"] // 100)
        else:
            items = got.get("items", [])
            titled = not truth["first_title"] or any(
                contains(i["title"], truth["first_title"]) for i in items
            )
            right.append(titled and len(items) == truth["entries"])
        if not right[-1]:
            print("misread:", truth["file"], file=sys.stderr)
    return {"right": mean(right)}


def mixed(folder: Path, count: int, skip: int = 0) -> list[Row]:
    """English and Chinese articles in turn."""
    everything = rows(folder / "articles.jsonl.gz")
    by_language = ([row for row in everything if row["lang"] == language] for language in ("en", "zh"))
    return [row for pair in zip_longest(*by_language) for row in pair if row][skip : skip + count]


def speed(product: Product, articles: list[Row]) -> Figures:
    """From an empty home to the first briefing; half of 40 or more feeds need their pages read.

    cpu_s counts a worker process only if the product waits for it to end, as it should.
    """
    served = [row | {"source": None} for row in articles]
    warm_up = Product(shlex.join(product.command))  # Sets the models up, which happens once.
    warm_up.read(Newsstand().publish([dict(served[0])]))
    warm_up.run("index")
    feeds = Newsstand().publish(served, teaser_share=0.5)
    start, cpu = time.perf_counter(), _children_cpu()
    product.read(feeds)
    briefing = product.json("brief")
    figures = {"wall_s": time.perf_counter() - start, "cpu_s": _children_cpu() - cpu}
    product.run("index")  # Work that was put off counts too.
    figures["ready_s"], figures["ready_cpu_s"] = time.perf_counter() - start, _children_cpu() - cpu
    if sum(bool(story["summary"]) for story in briefing["stories"]) < 10:
        raise RuntimeError("the briefing has fewer than 10 summarised stories")
    texts = {article["url"]: article["text"] or "" for article in product.json("articles")}
    figures["text_f1"] = mean(f1(*overlap(texts.get(row["url"], ""), row["text"], 4)) for row in served)
    return figures | {"refetch_s": _seconds(product, "fetch")}


def _seconds(product: Product, command: str) -> float:
    start = time.perf_counter()
    product.run(command)
    return time.perf_counter() - start


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
