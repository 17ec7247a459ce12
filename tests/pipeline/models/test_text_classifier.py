import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.models.text_classifier import Sample, TextClassifier
from tests.training.text_classifier import fit, read_examples, save

EXAMPLES = """
# Two kinds.
[weather]
heavy rain tonight
raining again in the north
明天有暴雨
南方暴雨持续
[sport]
the striker scored twice
a late goal was scored
主队赢得比赛
比赛进入加时
"""


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    """Fitted with vectors that tell the kinds apart, saved and loaded again."""
    folder = tmp_path_factory.mktemp("classifier")
    (folder / "examples.txt").write_text(EXAMPLES, encoding="utf-8")
    texts, labels = zip(*read_examples(folder / "examples.txt"), strict=True)
    vectors = np.array([[label == "weather", label == "sport"] for label in labels], np.float32)
    save(fit([Sample(text) for text in texts], labels, vectors, "some-model"), folder / "weights.npz")
    return TextClassifier.load(folder / "weights.npz")


@pytest.mark.parametrize(
    ("text", "label"),
    [("RAINY days", "weather"), ("who scores", "sport"), ("暴雨来了", "weather"), ("這場比賽", "sport")],
)
def test_a_new_text_is_sorted_without_a_vector(shipped, text, label):
    assert shipped.probabilities(Sample(text))[label] > 0.6


def test_the_vector_decides_where_the_words_are_unknown(shipped):
    assert shipped.embedder == "some-model"
    assert shipped.probabilities(Sample("xyz"), np.array([1, 0], np.float32))["weather"] > 0.9
    assert shipped.probabilities(Sample("xyz"), np.array([0, 1], np.float32))["sport"] > 0.9


def test_flags_and_numbers_are_features():
    flagged = fit([Sample("a", ["priced"]), Sample("a")] * 3, ["advert", "news"] * 3)
    assert flagged.probabilities(Sample("a", ["priced"]))["advert"] > 0.8
    counted = fit([Sample("a", (), [1]), Sample("a", (), [0])] * 3, ["long", "short"] * 3)
    assert counted.probabilities(Sample("a", (), [0]))["short"] > 0.8


@given(st.text(st.characters(), max_size=600))
def test_any_text_gets_probabilities(shipped, text):
    assert sum(shipped.probabilities(Sample(text)).values()) == pytest.approx(1, abs=1e-4)
