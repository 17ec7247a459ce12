"""Whether a later report on a sent story becomes an update, against model-labelled pairs of real reports.

retellings.csv holds ids and labels only. A "development" leads with something that happened since, or that
the sent report did not know; a "retelling" leads with the same event, whatever detail it adds. Labels were
given from the headlines and openings, and pairs that were neither, such as essays, were left out.
Pairs are drawn at random from the labelled stories and, since developments are rare there, from like reports
that are days apart. The "tuning" part shaped the rules. The "second" part was labelled afterwards, and
later also informed them. The "fresh" part has shaped nothing.
"""

import csv
from collections import defaultdict
from pathlib import Path

from pipeline.briefing.summary.source_text import SourceText
from pipeline.briefing.updates.novelty import headline_adds, whats_new
from tests.benchmarks.summaries import articles

MISTAKES = {"retelling": "retellings_passed", "development": "developments_buried"}


def run(data: Path) -> dict:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as lines:
        pairs = list(csv.DictReader(lines))
    found = {(name, row["id"]): row for name in {p["set"] for p in pairs} for row in articles(data, name)}
    wrong = defaultdict(list)
    for pair in pairs:
        sent, later = (found[pair["set"], pair[side]] for side in ("sent", "later"))
        is_wrong = is_update(sent, later) == (pair["label"] == "retelling")
        for group in ("all", later["lang"] if later["lang"] == sent["lang"] else "across"):
            wrong[f"{pair['part']}_{group}", MISTAKES[pair["label"]]].append(is_wrong)
    figures = defaultdict(dict)
    for (group, mistake), each in sorted(wrong.items()):
        figures[group][mistake] = f"{sum(each)}/{len(each)}"
    return dict(figures)


def is_update(sent: dict, later: dict) -> bool:
    told = [f"{sent['title']}\n\n{sent['text']}"]
    if not later["text"]:
        return headline_adds(later["title"], told)
    return bool(whats_new([SourceText(1, later["title"], later["text"])], told))
