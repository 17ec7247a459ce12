"""Story clustering on the labelled sets: in one batch, over 20 fetches, and in small and crowded homes."""

import hashlib
import random
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from config.settings_file import load_settings
from pipeline.app import App
from tests.benchmarks.yardstick import measures, tasks
from tests.support.article_seeder import ArticleSeeder


def rows_of(folder: Path) -> list[dict]:
    """Each with an outlet: its own if the whole set has them, or else one of 40 that says nothing."""
    rows = tasks.rows(folder / "articles.jsonl.gz")
    named = all(row.get("source") for row in rows)
    for row in rows:
        scattered = int.from_bytes(hashlib.sha1(f"scatter {row['id']}".encode()).digest()[:4])
        row["outlet"] = row["source"] if named else f"Outlet {scattered % 40}"
    return rows


def labelled_sets(data: Path) -> dict[str, list[dict]]:
    return {folder.name: rows_of(folder) for folder in sorted((data / "corpora").glob("stories-*"))}


def b_cubed(got: list, gold: list) -> dict:
    precision, recall = measures.b_cubed(got, gold)
    return {"f1": round(measures.f1(precision, recall), 3), "precision": round(precision, 3)}


@contextmanager
def new_desk():
    with tempfile.TemporaryDirectory() as home, App(load_settings(Path(home))) as app:
        yield ArticleSeeder(app)


def arrive(seeder: ArticleSeeder, rows: list[dict]) -> list[int]:
    ids = seeder.file_all([(row["outlet"], row["title"], row["text"]) for row in rows])
    seeder.fold()
    return ids


def scored(rows: list[dict], fetches: int = 1, crowd: list[dict] = ()) -> dict:
    rows = random.Random(0).sample(rows, len(rows))
    with new_desk() as seeder:
        arrive(seeder, crowd)
        size = -(-len(rows) // fetches)
        ids = [
            new for start in range(0, len(rows), size) for new in arrive(seeder, rows[start : start + size])
        ]
        stories = seeder.stories()
    return b_cubed([stories[article] for article in ids], [row["story"] for row in rows])


def few_stories(rows: list[dict], count: int) -> list[dict]:
    """A day in a home with five feeds: some stories, and at most one report of each from any feed."""
    chance = random.Random(count)
    chosen = set(chance.sample(sorted({row["story"] for row in rows}), count))
    kept = {}
    for row in rows:
        if row["story"] in chosen:
            outlet = f"Outlet {chance.randrange(5)}"
            kept.setdefault((row["story"], outlet), row | {"outlet": outlet})
    return list(kept.values())


def run(data: Path) -> dict:
    sets, load = labelled_sets(data), rows_of(data / "corpora" / "load-mixed")
    random.Random(0).shuffle(load)
    titles = {row["title"] for rows in sets.values() for row in rows}
    crowd = [row for row in load if row["title"] not in titles][:3000]
    ways = {
        "one_batch": scored,
        "20_fetches": lambda rows: scored(rows, fetches=20),
        "5_feeds_8_stories": lambda rows: scored(few_stories(rows, 8), fetches=4),
        "5_feeds_40_stories": lambda rows: scored(few_stories(rows, 40), fetches=10),
        "among_3000_others": lambda rows: scored(rows, crowd=crowd),
    }
    figures = {}
    for way, measure in ways.items():
        by_set = {name: measure(rows) for name, rows in sets.items()}
        means = {key: round(mean(each[key] for each in by_set.values()), 3) for key in ("f1", "precision")}
        figures[way] = means | {name: each["f1"] for name, each in by_set.items()}
    return figures
