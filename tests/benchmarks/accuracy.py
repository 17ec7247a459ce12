"""Stories, answers, summaries, pages and files, scored from outside through the command line."""

from pathlib import Path
from statistics import mean

from tests.benchmarks.yardstick import tasks
from tests.benchmarks.yardstick.product import Product, contenders

SETS = {
    tasks.stories: ["corpora/stories-*"],
    tasks.answers: ["corpora/questions-*"],
    tasks.summaries: ["corpora/summaries-*"],
    tasks.pages: ["pages"],
    tasks.files: ["feeds", "opml"],
}


def run(data: Path) -> dict:
    return {
        name: {task.__name__: scores(command, task, data) for task in SETS}
        for name, command in contenders().items()
    }


def scores(command, task, data):
    folders = sorted(folder for pattern in SETS[task] for folder in data.glob(pattern))
    by_set = {folder.name: task(Product(command), folder) for folder in folders}
    keys = by_set[folders[0].name]
    return by_set | {"mean": {key: mean(figures[key] for figures in by_set.values()) for key in keys}}
