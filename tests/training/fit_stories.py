"""Fits the weights of pipeline/stories/linkage.py, and scores each set with weights fitted on the others.

python -m tests.training.fit_stories DATA
"""

import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from config.settings_file import load_settings
from pipeline.models.embedder import Embedder
from pipeline.stories import blocks, linkage
from pipeline.stories.analysis import analyse
from pipeline.stories.item import ClusterItem, VectorLikeness
from pipeline.stories.open_articles import OpenArticles
from pipeline.stories.profile import opening
from pipeline.stories.profile_store import VECTOR_TOKENS
from tests.benchmarks.stories import b_cubed, labelled_sets, rows_of

# The share of a set's articles, whether the whole model has read them all, and the weight in the fit.
# Thinned sets keep the fit from learning how many reports a story has in these samples.
THINNINGS = [(1, False, 1), (1, True, 0.4), (0.75, False, 0.5), (0.5, False, 0.4), (0.35, True, 0.3)]
# In most homes most reports stand alone, so the fit also gets days like that, with these weights.
LONELY_WEIGHT, UNRELATED_WEIGHT = 0.1, 0.4
DAYS_APART = 14
PRECISION_WORTH = 0.9
RIDGE = 0.03


@dataclass
class ProfileSource:
    embedder: Embedder
    stored: list
    vectors: np.ndarray
    known: np.ndarray

    def profiles(self, reports):
        return [self.stored[report.id] for report in reports]

    def read(self, reports):
        self.known[[report.id for report in reports]] = True

    def vector_likeness(self, reports):
        ids = [report.id for report in reports]
        return VectorLikeness(
            self.embedder.likeness(self.vectors[ids] @ self.vectors[ids].T), self.known[ids]
        )


@dataclass
class Case:
    gold: np.ndarray
    merges: list
    gains: np.ndarray  # What each merge adds to precision and recall, for each article.
    weight: float


def case_of(source, rows, weight):
    window, ids = OpenArticles(), list(range(len(rows)))
    for article, profile in enumerate(source.stored):
        window.add(article, profile)
    reports = {at: ClusterItem(at, str(at), hash(row["outlet"]), str(at), 0) for at, row in enumerate(rows)}
    gold = np.unique([row["story"] for row in rows], return_inverse=True)[1]
    sizes = np.bincount(gold)[gold]

    def worth(group):
        right = np.bincount(gold[group])[gold[group]]
        return PRECISION_WORTH * right.sum() / len(group) + (right / sizes[group]).sum()

    merges = [
        linkage.Merge(*([block.reports[row].id for row in side] for side in (m.left, m.right)), m.signs)
        for block in blocks.blocks(
            window, source, reports, ids, window.neighbours(ids), blocks.translations(window, ids), 7
        )
        for m in linkage.proposals(block.compared)
    ]
    gains = np.array([worth(m.left + m.right) - worth(m.left) - worth(m.right) for m in merges]) / len(rows)
    return Case(gold, merges, gains.clip(-0.02, 0.02), weight)


def cases_of(embedder, rows, profiles, vectors):
    random = np.random.default_rng(0)
    for share, all_read, weight in THINNINGS:
        kept = np.flatnonzero(random.random(len(rows)) < share)
        source = ProfileSource(
            embedder, [profiles[at] for at in kept], vectors[kept], np.full(len(kept), all_read)
        )
        yield case_of(source, [rows[at] for at in kept], weight)
    for _ in range(3):
        by_story = {}
        for at in random.permutation(len(rows)):
            by_story.setdefault(rows[at]["story"], []).append(at)
        kept = sorted(at for story in by_story.values() for at in story[: random.choice([1, 1, 1, 1, 2, 3])])
        source = ProfileSource(
            embedder, [profiles[at] for at in kept], vectors[kept], np.zeros(len(kept), bool)
        )
        yield case_of(source, [rows[at] for at in kept], LONELY_WEIGHT)


def unrelated_case(embedder, rows, seed):
    """400 unlabelled articles, served as one day's. Those really published weeks apart are not one story."""
    rows = [
        rows[at] | {"story": at} for at in np.random.default_rng(seed).choice(len(rows), 400, replace=False)
    ]
    profiles = [analyse(embedder, row["title"], row["text"]).profile for row in rows]
    source = ProfileSource(
        embedder, profiles, np.zeros((len(rows), 1), np.float32), np.zeros(len(rows), bool)
    )
    case = case_of(source, rows, UNRELATED_WEIGHT)
    days = np.array([date.fromisoformat(row["published"][:10]).toordinal() for row in rows])
    case.gains *= [np.abs(days[m.left, None] - days[m.right]).min() > DAYS_APART for m in case.merges]
    return case


def wrong_merges(case, weights):
    story_of = {}
    for group in linkage.joined(len(case.gold), (m for m in case.merges if m.is_accepted(weights))):
        story_of |= dict.fromkeys(group, group[0])
    pairs = zip(case.merges, case.gains, strict=True)
    return sum(bool(gain < 0) and story_of[m.left[0]] == story_of[m.right[0]] for m, gain in pairs)


def fit(cases):
    """Logistic regression, in which a merge counts by how much it changes the score."""
    signs = np.array([merge.signs for case in cases for merge in case.merges])
    gains = np.concatenate([case.gains * case.weight for case in cases]) * 500

    def loss(weights):
        misses = np.logaddexp(0, -np.sign(gains) * (signs @ weights))
        return np.abs(gains) @ misses + 10 * RIDGE * weights[1:] @ weights[1:]

    return linkage.Signs(*minimize(loss, np.zeros(signs.shape[1])).x.round(2).tolist())


def score(case, weights):
    got = np.zeros(len(case.gold), int)
    for group in linkage.joined(len(got), (merge for merge in case.merges if merge.is_accepted(weights))):
        got[group] = group[0]
    return b_cubed(got.tolist(), case.gold.tolist())


def main(data):
    embedder = Embedder(load_settings())
    cases = {}
    for name, rows in labelled_sets(data).items():
        profiles = [analyse(embedder, row["title"], row["text"]).profile for row in rows]
        vectors = embedder.embed([opening(row["title"], row["text"]) for row in rows], VECTOR_TOKENS)
        cases[name] = list(cases_of(embedder, rows, profiles, vectors))
    english = [row for row in rows_of(data / "corpora" / "load-mixed") if row["lang"] == "en"]
    unrelated = [unrelated_case(embedder, english, seed) for seed in range(6)]
    weights = fit(unrelated[:3] + [case for each in cases.values() for case in each])
    print(f"WEIGHTS = {weights}")
    print("wrong merges in three more days of 400:", [wrong_merges(case, weights) for case in unrelated[3:]])
    for name, (whole, *_) in cases.items():
        others = fit(
            unrelated[:3] + [case for other, each in cases.items() if other != name for case in each]
        )
        print(name, "fitted on all:", score(whole, weights), "left out:", score(whole, others))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
