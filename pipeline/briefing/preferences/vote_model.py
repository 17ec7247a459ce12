"""How much articles are like those voted on, against what the feeds usually carry."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.briefing.preferences.features import Features
from pipeline.models.embedder import from_bytes, unit
from pipeline.models.encoder import Vectors
from pipeline.stories.profile import HASH_BITS, FeatureGroup

_RIDGE = 0.02
_HEADLINE = 2  # Times the weight of a word in the text.
# Articles assumed beyond the background, so that a handful say little of what is rare or goes together.
_MARGIN = 200
_FEW = 5  # With about this many articles in a language, it gets its own mean.
_GROUP_ENDS = np.array([FeatureGroup.WORDS + 1, FeatureGroup.LETTERS + 1], np.uint32) << HASH_BITS


class VoteModel:
    """Regularised linear discriminant analysis, of the examples against the background.

    An article is four unit vectors of equal weight: its words, its runs of letters, its sketch and its
    vector. Each is centred on its language's mean, or a like in English would lift all that is in English.
    """

    def __init__(
        self, background: Sequence[Features], examples: Sequence[Features], articles: Sequence[Features]
    ) -> None:
        rows = [*background, *examples, *articles]
        count, first_article = len(background), len(background) + len(examples)
        self._background = slice(count)
        self._examples, self._articles = slice(count, first_article), slice(first_article, None)
        languages = np.array([row.profile.chinese for row in rows], np.intp)
        self._sparse = _tf_idf(rows, count)
        self._languages, self._means = languages, _language_means(languages[:count])
        dense = ([row.profile.sketch for row in rows], [row.vector for row in rows])
        self._dense = np.hstack([_centred(packed, languages, count) for packed in dense]) / 2

    def scores(self, weights: Sequence[float]) -> Vectors:
        """For each article, about the sum of its likeness to each example, times that example's weight.

        Whatever much of the background shares, such as the day's running topic, counts for less.
        """
        # SciPy is slow to import, and most chats have no votes.
        from scipy.sparse.linalg import LinearOperator, cg

        total = len(self._languages)
        given, mask = np.zeros(total, np.float32), np.zeros(total, np.float32)
        given[self._examples] = weights
        mask[self._background] = 1 / (self._background.stop + _MARGIN) / _RIDGE
        wanted = self._combine(given)
        spread = LinearOperator(
            (len(wanted), len(wanted)),
            lambda direction: direction + self._combine(mask * self._project(direction)),
            dtype=np.float32,
        )
        direction, _ = cg(spread, wanted, rtol=0.01, maxiter=20)
        return self._project(direction)[self._articles]

    def likeness(self, example: int) -> Vectors:
        """Of each article to one example: about 0 if unrelated, and 1 for the same text."""
        given = np.zeros(len(self._languages), np.float32)
        given[self._examples][example] = 1
        return self._project(self._combine(given))[self._articles]

    def likeness_to_examples(self, article: int) -> Vectors:
        given = np.zeros(len(self._languages), np.float32)
        given[self._articles][article] = 1
        return self._project(self._combine(given))[self._examples]

    # Centring would make the sparse part dense, so these two do it on the way.

    def _project(self, direction: Vectors) -> Vectors:
        """Each row's product with a direction."""
        width = self._sparse.shape[1]
        by_words = self._sparse @ direction[:width]
        by_words -= (self._means @ by_words[self._background])[self._languages]
        products: Vectors = by_words + self._dense @ direction[width:]
        return products

    def _combine(self, weights: Vectors) -> Vectors:
        """The weighted sum of the rows."""
        centred = weights.copy()
        centred[self._background] -= np.bincount(self._languages, weights, 2) @ self._means
        return np.concatenate([centred @ self._sparse, weights @ self._dense])


def _language_means(languages: NDArray[np.intp]) -> Vectors:
    """For each language, the share that each row has in its mean."""
    shares = (languages == np.arange(2)[:, None]) + _FEW / max(len(languages), 1)
    means: Vectors = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    return means


def _centred(packed: Sequence[bytes | None], languages: NDArray[np.intp], background: int) -> Vectors:
    """A missing vector is all zeros, and so like nothing."""
    known = np.flatnonzero([each is not None for each in packed])
    vectors = from_bytes([each for each in packed if each is not None])
    usual = known < background
    means = _language_means(languages[known[usual]]) @ vectors[usual]
    rows = np.zeros((len(packed), vectors.shape[1]), np.float32)
    if usual.any():
        rows[known] = unit(vectors - means[languages[known]])
    return rows


def _tf_idf(rows: Sequence[Features], background: int) -> Any:
    """Sparse rows in which the words and the runs of letters each have half of unit length."""
    from scipy.sparse import csr_array

    # A profile lists its words first, then its runs of letters, and then the features that are left out.
    ends = np.array([row.profile.features.searchsorted(_GROUP_ENDS) for row in rows])
    kept = [(row.profile, end) for row, end in zip(rows, ends[:, 1].tolist(), strict=True)]
    features = np.concatenate([profile.features[:end] for profile, end in kept])
    values = np.concatenate([profile.weights[:end] for profile, end in kept]).astype(np.float32)
    starts = np.concatenate([[0], np.cumsum(ends[:, 1])])
    for start, (profile, end) in zip(starts.tolist(), kept, strict=False):
        values[start : start + min(profile.title_words, end)] *= _HEADLINE
    is_used = np.zeros(_GROUP_ENDS[1], bool)
    is_used[features] = True
    columns, width = np.cumsum(is_used, dtype=np.int32)[features] - 1, is_used.sum()
    uses = np.bincount(columns[: starts[background]], minlength=width)
    values *= np.log((background + _MARGIN) / (uses + 1)).astype(np.float32)[columns]
    sizes = np.diff(ends, prepend=0).ravel()
    sizes = sizes[sizes > 0]
    values /= np.repeat(2 * np.sqrt(np.add.reduceat(values**2, np.cumsum(sizes) - sizes)), sizes)
    return csr_array((values, columns, starts.astype(np.int32)), (len(rows), width))
