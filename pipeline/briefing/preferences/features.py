"""The stored profiles and vectors that preferences are worked out from."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pipeline.ingest.freshness import BRIEFABLE
from pipeline.models.embedder import as_bytes
from pipeline.progress import Progress
from pipeline.stories.analysis import analyse
from pipeline.stories.item import ClusterItem
from pipeline.stories.profile import Profile, opening
from pipeline.stories.profile_store import VECTOR_TOKENS, ProfileStore
from storage.database import Database
from storage.indexes import profiles
from storage.queries.ingest import clustering
from storage.queries.reader import votes
from storage.tables.row import utc_now

BACKGROUND = 2000  # Articles.
_BATCH = 32


class Features(NamedTuple):
    profile: Profile
    vector: bytes | None  # None until the whole model has read the text.


class Example(NamedTuple):
    """A text that a vote or a rule keeps."""

    key: str
    title: str
    text: str


class FeatureStore:
    def __init__(self, db: Database, profile_store: ProfileStore) -> None:
        self._db = db
        self._store = profile_store
        self.embedder = profile_store.embedder

    def background(self, chat_id: int) -> list[Features]:
        """Of the chat's latest articles, which show what is usual in its feeds."""
        with self._db.read() as session:
            keys = votes.latest_profile_keys(session, chat_id, BACKGROUND)
        return list(self._stored(keys).values())

    def of_articles(self, ids: Sequence[int], most_read: int) -> dict[int, Features]:
        """Idle time gives articles their vectors. Of those it has not reached, the first few are read now."""
        with self._db.read() as session:
            found = {row.id: ClusterItem.of(row) for row in clustering.reports(session, ids)}
        items = [found[i] for i in ids if i in found]
        stored = self._stored([item.key for item in items])
        lacking = [item for item in items if not (item.key in stored and stored[item.key].vector)]
        if lacking := lacking[:most_read]:
            self._store.profiles(lacking)
            self._store.read(lacking)
            stored |= self._stored([item.key for item in lacking])
        return {item.id: stored[item.key] for item in items if item.key in stored}

    def of_examples(self, examples: Sequence[Example]) -> list[Features]:
        """Each is read once, and again after a change of model."""
        stored = self._stored([example.key for example in examples])
        if new := [example for example in examples if example.key not in stored]:
            read = self.embedder.embed([opening(e.title, e.text) for e in new], VECTOR_TOKENS)
            made = {e.key: analyse(self.embedder, e.title, e.text).profile for e in new}
            vectors = dict(zip(made, map(as_bytes, read), strict=True))
            with self._db.write() as session:
                profiles.save(session, {key: each.pack() for key, each in made.items()}, self._store.recipe)
                profiles.save_vectors(session, vectors)
            stored |= {key: Features(made[key], vectors[key]) for key in made}
        return [stored[example.key] for example in examples]

    def fill(self, progress: Progress, stop: Callable[[], bool]) -> None:
        """For idle time: gives vectors to the latest articles of the chats that have a use for them."""
        with self._db.read() as session:
            chat_ids = votes.chats_with_preferences(session)
            since = utc_now() - 2 * BRIEFABLE
            unread = sorted({i for chat in chat_ids for i in votes.without_vectors(session, chat, since)})
        for done in range(0, len(unread), _BATCH):
            if stop():
                return
            progress("votes.reading", done, len(unread))
            self.of_articles(unread[done : done + _BATCH], _BATCH)

    def _stored(self, keys: Sequence[str]) -> dict[str, Features]:
        with self._db.read() as session:
            packed = profiles.packed(session, set(keys), self._store.recipe)
            vectors = profiles.vector_likeness(session, packed.keys(), self._store.recipe)
        return {key: Features(Profile.unpack(each), vectors.get(key)) for key, each in packed.items()}
