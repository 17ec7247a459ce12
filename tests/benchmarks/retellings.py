"""Whether a later report on a sent story becomes an update, on pairs that the update model was not fitted on.

A "development" leads with something that happened since, or that the sent report did not know; a "retelling"
leads with the same event, whatever detail it adds.

retellings.csv holds the ids of real reports, model-labelled from their headlines and openings. Pairs that
were neither, such as essays, were left out. They are drawn at random from the labelled stories and, since
developments are rare there, from like reports that are days apart. Its "fresh" part is left out of the fit.
later_reports.txt holds invented stories, each tried in and across both languages, with and without its text.
"""

import csv
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

from config.settings_file import load_settings
from pipeline.briefing.summary.source_text import SourceText
from pipeline.briefing.updates.novelty import whats_new
from pipeline.models.embedder import Embedder
from pipeline.text.language import language_of
from tests.benchmarks.summaries import articles


class Pair(NamedTuple):
    told: tuple[str, ...]
    title: str
    text: str
    is_development: bool
    story: str

    @property
    def languages(self):
        language = language_of(self.title + self.text)
        return language if language in map(language_of, self.told) else "across"


def real_pairs(data: Path, parts: set[str]) -> list[Pair]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as lines:
        rows = [row for row in csv.DictReader(lines) if row["part"] in parts]
    found = {(name, row["id"]): row for name in {p["set"] for p in rows} for row in articles(data, name)}
    pairs = []
    for row in rows:
        sent, later = (found[row["set"], row[side]] for side in ("sent", "later"))
        told = (f"{sent['title']}\n\n{sent['text']}",)
        story = sent.get("story") or sent["id"]
        pairs.append(Pair(told, later["title"], later["text"], row["label"] == "development", story))
    return pairs


def written_pairs(path: Path) -> list[Pair]:
    pairs = []
    for story in path.read_text(encoding="utf-8").strip().split("\n\n")[1:]:
        reports = [line.split(" | ") for line in story.splitlines()]
        # Either telling of the first event may be the one that was sent.
        orders = [(sent, later) for sent, later in product(range(4), range(6)) if sent // 2 != later // 2]
        for (sent, later), has_text in product([*orders, (4, 5), (5, 4)], (True, False)):
            title, text = reports[later]
            told = ("\n\n".join(reports[sent]),)
            pairs.append(Pair(told, title, text * has_text, sent < 4 <= later, reports[0][0]))
    return pairs


def run(data: Path) -> dict:
    embedder = Embedder(load_settings())
    sets = {
        "real": real_pairs(data, {"fresh"}),
        "written": written_pairs(Path(__file__).with_name("later_reports.txt")),
    }
    wrong = defaultdict(list)
    for name, pairs in sets.items():
        for pair in pairs:
            mistake = "developments_hidden" if pair.is_development else "retellings_shown"
            is_wrong = is_update(embedder, pair) != pair.is_development
            for group in ("all", pair.languages):
                wrong[f"{name}_{group}", mistake].append(is_wrong)
    figures = defaultdict(dict)
    for (group, mistake), each in sorted(wrong.items()):
        figures[group][mistake] = f"{sum(each)}/{len(each)}"
    return dict(figures)


def is_update(embedder: Embedder, pair: Pair) -> bool:
    return bool(whats_new([SourceText(1, pair.title, pair.text)], pair.told, embedder=embedder))
