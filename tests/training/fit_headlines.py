"""Fits the classifiers of junk and of a headline's kind, on the model-written examples beside this file.

python -m tests.training.fit_headlines
"""

import random
from collections import defaultdict
from pathlib import Path

from config.settings_file import load_settings
from pipeline.labels import headline_kind, junk
from pipeline.models.embedder import Embedder
from pipeline.models.text_classifier import Sample
from pipeline.text.language import language_of
from tests.training.text_classifier import fit, read_examples, save

HERE = Path(__file__).parent
JUNK = ("advert", "filler")
COPIES = 2


def lengthened(examples):
    """Each with part of a plain report set into it.

    One word makes a headline a preview or a live page, however much of it reads like a report. These copies
    teach that, and are as long as real headlines.
    """
    chance, reports = random.Random(0), defaultdict(list)
    for text, label in examples:
        subject, _, form = label.partition("_")
        if form == "report":
            reports[language_of(text), subject].append(text)
    for text, label in examples * COPIES:
        if others := reports[language_of(text), label.partition("_")[0]]:
            cut, space = (list, "") if language_of(text) == "zh" else (str.split, " ")
            own, other = cut(text), cut(chance.choice(others))
            place = chance.randint(len(own) // 2, len(own))
            yield space.join([*own[:place], *other[len(other) // 3 :], *own[place:]]), label


def fit_kinds(examples, embedder):
    copies = list(lengthened(examples))
    texts, labels = zip(*examples, *copies, strict=True)
    weights = [1] * len(examples) + [1 / COPIES] * len(copies)
    samples, vectors = [Sample(text) for text in texts], embedder.embed(texts, 40)
    return fit(samples, labels, vectors, embedder.name, penalty=0.1, min_count=4, weights=weights, levels=31)


def fit_junk(headlines, openings):
    """With no vector, since every article is judged: the word table's made it worse."""
    texts, labels = zip(*headlines, *openings, strict=True)
    weights = [1] * len(headlines) + [2] * len(openings)
    labels = [label if label in JUNK else "keep" for label in labels]
    return fit([Sample(text) for text in texts], labels, min_count=1, weights=weights, levels=31)


def main():
    headlines = read_examples(*sorted(HERE.glob("headlines/*.txt")))
    save(fit_junk(headlines, read_examples(HERE / "openings.txt")), junk.WEIGHTS_FILE)
    embedder = Embedder(load_settings())
    save(fit_kinds(headlines, embedder), headline_kind.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
