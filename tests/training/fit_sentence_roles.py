"""Fits the model of what a report's sentences do: `python -m tests.training.fit_sentence_roles`."""

from pathlib import Path

from config.settings import Settings
from pipeline.models.embedder import Embedder
from pipeline.replies.models import FOLDER
from pipeline.replies.sentence_roles import MOST_TOKENS, sample_of
from tests.training.text_classifier import fit, read_examples, save


def main(embedder):
    texts, roles = zip(*read_examples(Path(__file__).with_name("replies") / "sentences.txt"), strict=True)
    samples, vectors = [sample_of(text) for text in texts], embedder.embed(texts, MOST_TOKENS)
    save(
        fit(samples, roles, vectors, embedder.name, penalty=0.01, min_count=1), FOLDER / "sentence_roles.npz"
    )


if __name__ == "__main__":
    main(Embedder(Settings()))
