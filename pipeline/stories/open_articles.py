"""The articles of open stories, kept in memory: how rare each feature is, and who shares the rare ones."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.models.embedder import from_bytes, unit
from pipeline.models.encoder import Vectors
from pipeline.stories.profile import HASH_BITS, FeatureGroup, Profile

FEATURES = len(FeatureGroup) << HASH_BITS
NEIGHBOURS = 10
_KEY_WORDS = 48
_REPEATS = 3  # Terms that a headline may have twice.
_MARGIN = 100  # Articles assumed beyond those seen.
# Commoner features find no neighbours. This bounds the work for an article, however many there are.
_MOST_SHARERS = 400
_QUERIES_AT_ONCE = 500
# NumPy compares with a plain number several times faster than with an enum's member.
_WORDS, _NAMES, _DATES = map(int, (FeatureGroup.WORDS, FeatureGroup.NAMES, FeatureGroup.DATES))

Link = tuple[int, int, float]  # An article, its neighbour, and the cosine of what was compared.


class OpenArticles:
    def __init__(self) -> None:
        self._words: dict[int, NDArray[np.uint32]] = {}
        self._facts: dict[int, NDArray[np.uint32]] = {}
        self._chinese: set[int] = set()
        self.short: set[int] = set()
        self.bare: set[int] = set()  # Those with nothing but a headline.
        # By language, so that a few Chinese articles among many English ones do not all seem alike.
        self._sharers = np.zeros((2, FEATURES), np.uint16)
        self._sizes = np.zeros(2)
        self._sketch_sums: list[Any] = [np.float32(0), np.float32(0)]

    @property
    def articles(self) -> Collection[int]:
        return self._words.keys()

    @property
    def counted(self) -> int:
        """Dropped articles still count towards rarity, until a new window takes this one's place."""
        return int(self._sizes.sum())

    def add(self, article: int, profile: Profile) -> None:
        self.drop([article])
        language, features = int(profile.chinese), profile.features
        channels = features >> HASH_BITS
        self._words[article] = features[channels == _WORDS][: _KEY_WORDS * (1 + language)].copy()
        self._facts[article] = features[(channels >= _NAMES) & (channels <= _DATES)]
        sharers = self._sharers[language]
        sharers[features] = np.minimum(sharers[features], 65_534) + 1
        self._sizes[language] += 1
        self._sketch_sums[language] = self._sketch_sums[language] + from_bytes([profile.sketch])[0]
        if profile.chinese:
            self._chinese.add(article)
        if profile.is_short:
            self.short.add(article)
        if profile.is_short and profile.length <= profile.title_words + _REPEATS:
            self.bare.add(article)

    def drop(self, articles: Iterable[int]) -> None:
        for article in articles:
            self._words.pop(article, None)
            self._facts.pop(article, None)
            self._chinese.discard(article)
            self.short.discard(article)
            self.bare.discard(article)

    def rarity(self, features: NDArray[Any], chinese: NDArray[np.intp]) -> Vectors:
        """Inverse document frequency. The margin keeps it sensible in a home with a handful of articles."""
        sharers = np.maximum(self._sharers[chinese, features], 1)
        rarity: Vectors = np.log((self._sizes[chinese] + _MARGIN) / (sharers + 0.5)).astype(np.float32)
        return rarity

    def centred_sketches(self, profiles: Sequence[Profile]) -> Vectors:
        """Less what all texts of their language have in common."""
        usual = [
            total / np.float32(size + 3) for total, size in zip(self._sketch_sums, self._sizes, strict=True)
        ]
        sketches = from_bytes([profile.sketch for profile in profiles])
        for language in (0, 1):
            sketches[[profile.chinese == language for profile in profiles]] -= usual[language]
        return unit(sketches)

    def neighbours(self, articles: Sequence[int]) -> list[Link]:
        """For each, those whose openings share the most rare words with its own."""
        return list(self._search(self._words, articles, list(self._words), NEIGHBOURS))

    def neighbours_abroad(self, articles: Sequence[int], count: int) -> list[Link]:
        """For each, those in the other language that share the most rare names, numbers and dates."""
        links: list[Link] = []
        for chinese in (False, True):
            asking = [article for article in articles if (article in self._chinese) == chinese]
            among = [article for article in self._facts if (article in self._chinese) != chinese]
            links += self._search(self._facts, asking, among, count)
        return links

    def _search(
        self, keys: dict[int, NDArray[np.uint32]], asking: Sequence[int], among: Sequence[int], count: int
    ) -> Iterator[Link]:
        if not (asking and among):
            return
        # Only the features that the queries have get a column, which makes a small poll cheap.
        used = np.zeros(FEATURES, bool)
        used[np.concatenate([keys[article] for article in asking])] = True
        queries, postings = self._matrix(keys, asking, used), self._matrix(keys, among, used).T.tocsr()
        for start in range(0, len(asking), _QUERIES_AT_ONCE):
            scores = queries[start : start + _QUERIES_AT_ONCE] @ postings
            for row, article in enumerate(asking[start : start + _QUERIES_AT_ONCE]):
                span = slice(scores.indptr[row], scores.indptr[row + 1])
                found, cosines = scores.indices[span], scores.data[span]
                if len(found) > count + 1:
                    best = np.argpartition(-cosines, count + 1)[: count + 1]
                    found, cosines = found[best], cosines[best]
                ranked = sorted(zip(cosines.tolist(), found.tolist(), strict=True), reverse=True)
                yield from [(article, among[at], cosine) for cosine, at in ranked if among[at] != article][
                    :count
                ]

    def _matrix(
        self, keys: dict[int, NDArray[np.uint32]], articles: Sequence[int], used: NDArray[np.bool_]
    ) -> Any:
        """Of rows of unit length, the columns that are `used`."""
        # SciPy is slow to import, and most polls find nothing to cluster.
        from scipy.sparse import csr_array

        lists = [keys[article] for article in articles]
        features, lengths = np.concatenate(lists), list(map(len, lists))
        rows = np.repeat(np.arange(len(articles)), lengths)
        chinese = np.repeat(np.array([article in self._chinese for article in articles], np.intp), lengths)
        weights = self.rarity(features, chinese)
        norms = np.sqrt(np.bincount(rows, weights * weights)).astype(np.float32)
        kept = np.flatnonzero(used[features])
        kept = kept[self._sharers[chinese[kept], features[kept]] <= _MOST_SHARERS]
        rows, columns = rows[kept], np.flatnonzero(used)
        ends = np.searchsorted(rows, np.arange(len(articles) + 1))
        values = weights[kept] / norms[rows], np.searchsorted(columns, features[kept]), ends
        return csr_array(values, shape=(len(articles), len(columns)))
