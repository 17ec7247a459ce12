"""Type, quality and junk labels against a model-labelled sample of real articles.

labels.csv holds ids and labels only. The "tuning" part shaped the rules and weights; the "unseen" part
was labelled afterwards, and later also informed the junk rules. The "fresh" part has junk labels only, and
only its adverts have informed a rule. Each label was given from the headline, the length and two excerpts.
Rows are drawn at random ("random") or by broad searches for the rarer labels ("searched").
Quality is 1 (thin), 2 (ordinary) or 3 (substantial).
"""

import csv
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from scipy.stats import spearmanr

from pipeline.labels.classify import classify
from pipeline.sources.feed_parser import parse_feed
from tests.benchmarks.summaries import articles
from tests.benchmarks.yardstick import tasks


def corpus(data: Path) -> dict[str, tuple[str, str]]:
    """Title and text by id."""
    found = {f"load/{row['id']}": (row["title"], row["text"]) for row in articles(data, "load-mixed")}
    for truth in tasks.rows(data / "feeds/expected.jsonl"):
        name = truth["file"]
        feed = parse_feed((data / "feeds" / name).read_bytes(), "https://example.com/feed")
        found |= {f"feeds/{name}/{n}": (item.title, item.text) for n, item in enumerate(feed.items)}
    for row in tasks.rows(data / "pages/truth.jsonl.gz"):
        found[f"pages/{row['id']}"] = (row["text"].strip().partition("\n")[0][:100], row["text"])
    return found


def labelled() -> list[dict]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def score(rows: list[dict], texts: dict) -> dict:
    pairs = [(row, classify(*texts[row["id"]])) for row in rows]
    kept = [(row, got) for row, got in pairs if not row["junk"]]
    figures = {"articles": len(rows)}
    for name, label in {
        "falsely_filtered": "",
        "adverts_caught": "advert",
        "filler_caught": "filler",
    }.items():
        filtered = [bool(got.junk) for row, got in pairs if row["junk"] == label]
        figures[name] = f"{sum(filtered)}/{len(filtered)}"
    if not rows[0]["kind"]:
        return figures
    kinds = Counter(row["kind"] for row, _ in kept)
    right = Counter(row["kind"] for row, got in kept if got.kind == row["kind"])
    return figures | {
        "type_accuracy": right.total() / len(kept),
        "always_news_accuracy": kinds["news"] / len(kept),
        "type_recall": {kind: f"{right[kind]}/{count}" for kind, count in kinds.items()},
        "quality_spearman": spearmanr([int(r["quality"]) for r, _ in pairs], [g.quality for _, g in pairs])[
            0
        ].item(),
    }


def run(data: Path) -> dict:
    texts = corpus(data)
    rows = labelled()
    results = {
        f"{part}_{draw}": score([row for row in rows if (row["part"], row["draw"]) == (part, draw)], texts)
        for part, draw in sorted({(row["part"], row["draw"]) for row in rows})
    }
    # These sets hold only news that someone chose to label, so whatever is filtered there is a mistake.
    names = [
        p.name for p in sorted((data / "corpora").iterdir()) if p.name.startswith(("stories", "summaries"))
    ]
    news = [classify(row["title"], row["text"]) for name in names for row in articles(data, name)]
    results["labelled_news_filtered"] = f"{sum(bool(got.junk) for got in news)}/{len(news)}"
    load = [pair for key, pair in texts.items() if key.startswith("load/")]
    start = time.process_time()
    results["load_filtered_share"] = mean(bool(classify(*pair).junk) for pair in load)
    results["cpu_ms"] = 1000 * (time.process_time() - start) / len(load)
    return results
