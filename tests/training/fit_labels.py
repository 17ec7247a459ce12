"""Fits the weights in pipeline/labels/style.json on the "tuning" part of labels.csv.

Usage: python -m tests.training.fit_labels DATA
"""

import json
import random
import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from pipeline.labels import article_type, style
from pipeline.labels.text_sample import sample_of
from tests.benchmarks.labels import corpus, labelled

MANNERS = ["news", "opinion", "tutorial"]
FOLDS = 5
SHRINK = 3.0
RARE_WEIGHT = 1.5  # An essay taken for news can be folded into a story; the reverse costs less.


def fit(examples: list[tuple[dict, str]]) -> dict:
    names = list(examples[0][0])
    x = np.array([[features[name] for name in names] for features, _ in examples], dtype=float)
    y = np.array([MANNERS.index(kind) for _, kind in examples])
    pull = np.array([0.01 if name == "constant" else SHRINK for name in names])

    def loss(flat: np.ndarray) -> float:
        w = flat.reshape(len(MANNERS), -1)
        right = log_softmax(x @ w.T, axis=1)[np.arange(len(y)), y]
        return (pull * w**2).sum() - right @ np.where(y, RARE_WEIGHT, 1)

    best = minimize(loss, np.zeros(len(MANNERS) * len(names)), method="L-BFGS-B").x.reshape(len(MANNERS), -1)
    return {m: dict(zip(names, w.round(2).tolist(), strict=True)) for m, w in zip(MANNERS, best, strict=True)}


def self_labelled(texts: dict) -> list[tuple[dict, str]]:
    """Few labelled articles argue or teach, so those whose headline says that they do are added.

    A random draw of the news corpus goes with them as news, which nearly all of it is.
    """
    taken = {row["id"] for row in labelled()}
    glances = {key: sample_of(*pair) for key, pair in texts.items() if key not in taken}
    drawn = set(random.Random(0).sample([key for key in glances if key.startswith("load/")], 900))
    found = []
    for key, sample in glances.items():
        features = style.style_of(sample)
        if sample.words >= 150 and article_type.OPINION_HEADLINE.search(sample.headline):
            found.append((features, "opinion"))
        elif (
            sample.words >= 150
            and article_type.TUTORIAL_HEADLINE.search(sample.headline)
            and not features["reporting"]
        ):
            found.append((features, "tutorial"))
        elif key in drawn:
            found.append((features, "news"))
    return found


def fold_of(article: str) -> int:
    """The posts of one feed stay in one fold."""
    return zlib.crc32("/".join(article.split("/")[:2]).encode()) % FOLDS


def main(data: Path) -> None:
    texts = corpus(data)
    rows = [r for r in labelled() if r["part"] == "tuning" and r["kind"] in MANNERS and not r["junk"]]
    examples = {r["id"]: (style.style_of(sample_of(*texts[r["id"]])), r["kind"]) for r in rows}
    extra, outcomes = self_labelled(texts), Counter()
    for fold in range(FOLDS):
        style.weights().update(fit(2 * [e for key, e in examples.items() if fold_of(key) != fold] + extra))
        outcomes.update(
            (kind, style.likeliest(f)) for key, (f, kind) in examples.items() if fold_of(key) == fold
        )
    print("held out (label, result):", sorted(outcomes.items()))
    fitted = fit(2 * list(examples.values()) + extra)
    Path(style.__file__).with_suffix(".json").write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
