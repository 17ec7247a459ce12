"""Passage vectors, which find an answer that shares no word with the question.

They are made in idle time, for the openings of the newest articles, so their time, disk and memory are
bounded whatever the archive's size. Everything else is found by its words.
"""

import logging
from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import NamedTuple

from pipeline.extract.plain_text import length
from pipeline.models.checkpoint import ModelError
from pipeline.models.embedder import Embedder
from pipeline.progress import Progress
from pipeline.search.passages import Sentences
from storage.database import Database
from storage.indexes import passage_vectors
from storage.indexes.vectors import IndexUnavailable, Vectors, VectorStore
from storage.tables.answers import PassageVector

log = logging.getLogger(__name__)

NEWEST_ARTICLES = 5000
# Of one article. Its opening is enough to find it by, and then every sentence of it is weighed.
MOST_PASSAGES = 3
PASSAGE_LENGTH = 600
MOST_TOKENS = 224
NEAREST = 60
_ARTICLES_A_BATCH = 8


class Near(NamedTuple):
    content_hash: str
    first: int
    last: int
    closeness: float  # 1 for the nearest passage and 0 for the last one found, whatever the model's scale.


class PassageIndex:
    def __init__(self, db: Database, store: VectorStore, embedder: Embedder) -> None:
        self._db = db
        self._store = store
        self._embedder = embedder
        self.failed = False  # At the last search.

    def nearest(self, question: str) -> list[Near]:
        """Best first, from every chat's articles. Nothing while there are no vectors to be had."""
        with self._db.read() as session:
            in_use = passage_vectors.collection_in_use(session)
        try:
            if in_use is None or in_use != (vectors := self._vectors()).id:
                self.failed = False
                return []
            found = vectors.nearest(self._embedder.embed([question])[0], NEAREST)
        except (IndexUnavailable, ModelError) as error:
            log.warning("Answering by words alone: %s", error)
            self.failed = True
            return []
        self.failed = False
        with self._db.read() as session:
            rows = passage_vectors.in_slots(session, [int(slot) for slot, _ in found])
        return [
            Near(row.content_hash, row.first_sentence, row.last_sentence, closeness)
            for slot, cosine in found
            if (row := rows.get(int(slot)))
            for closeness in [(cosine - found[-1][1]) / max(found[0][1] - found[-1][1], 1e-6)]
        ]

    def fill(self, progress: Progress, stop: Callable[[], bool]) -> int:
        """Returns how many articles it did. A vector is written before its row, so a kill loses nothing."""
        db = self._db
        with db.alone("passages"):
            vectors = self._vectors()
            collection = vectors.id
            with db.read() as session:
                waiting = passage_vectors.waiting(session, collection, NEWEST_ARTICLES)
            if not waiting:
                return 0
            with db.write() as session:
                taken = passage_vectors.release_old(session, collection, NEWEST_ARTICLES)
            free = (slot for slot in count() if slot not in taken)
            for start in range(0, len(waiting), _ARTICLES_A_BATCH):
                if stop():
                    return start
                batch = waiting[start : start + _ARTICLES_A_BATCH]
                self._add(vectors, collection, batch, free)
                progress("questions.indexing", start + len(batch), len(waiting))
        return len(waiting)

    def _add(self, vectors: Vectors, collection: str, article_ids: list[int], free: Iterator[int]) -> None:
        with self._db.read() as session:
            articles = passage_vectors.texts(session, article_ids)
        rows, texts = [], []
        for content_hash, title, text in articles:
            sentences = Sentences(title, text)
            for first, last in islice(_windows(sentences.texts), MOST_PASSAGES):
                rows.append(
                    PassageVector(
                        slot=next(free),
                        collection=collection,
                        content_hash=content_hash,
                        first_sentence=first,
                        last_sentence=last,
                    )
                )
                headline = [title] if first and sentences.has_headline else []
                texts.append(" ".join(headline + sentences.texts[first : last + 1]))
        made = self._embedder.embed(texts, MOST_TOKENS, threads=1)  # A core is left for people.
        vectors.upsert([str(row.slot) for row in rows], made)
        with self._db.write() as session:
            session.add_all(rows)

    def _vectors(self) -> Vectors:
        return self._store.collection("passages", self._embedder.name)


def _windows(sentences: list[str]) -> Iterator[tuple[int, int]]:
    """The first and last sentence of each passage. An empty text gets one, so that it counts as done."""
    first = size = 0
    for at, sentence in enumerate(sentences):
        if size and size + length(sentence) > PASSAGE_LENGTH:
            yield first, at - 1
            first, size = at, 0
        size += length(sentence)
    yield first, len(sentences) - 1
