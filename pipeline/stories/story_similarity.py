"""How alike some stories are, judged from their own articles alone."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pipeline.models.encoder import Vectors
from pipeline.stories.item import ClusterItem
from pipeline.stories.linkage import NEVER
from pipeline.stories.open_articles import OpenArticles
from pipeline.stories.profile_store import ProfileStore
from pipeline.stories.similarity import compare
from storage.database import Database
from storage.queries.ingest import clustering
from storage.queries.reader import corrections, stories

_ARTICLES_A_STORY = 3
_ARTICLES_A_GROUP = 20


class StorySimilarity:
    def __init__(self, db: Database, profile_store: ProfileStore, open_days: int) -> None:
        self._db = db
        self._profile_store = profile_store
        self._open_days = open_days
        self.embedder = profile_store.embedder

    def near_pairs(self, chat_id: int, story_ids: Sequence[int]) -> list[tuple[int, int]]:
        """Stories that were kept apart but may be one event, likeliest first. None that the chat split."""
        with self._db.read() as session:
            groups = [stories.article_ids(session, chat_id, story)[:_ARTICLES_A_STORY] for story in story_ids]
        likeness = self.likeness_of_groups(groups)
        apart = {frozenset(pair) for pair in self.split_pairs(chat_id, story_ids)}
        near = sorted(
            (pair for pair in combinations(range(len(groups)), 2) if likeness[pair] >= NEVER),
            key=lambda pair: -likeness[pair],
        )
        pairs = [(story_ids[a], story_ids[b]) for a, b in near]
        return [pair for pair in pairs if frozenset(pair) not in apart]

    def split_pairs(self, chat_id: int, story_ids: Sequence[int]) -> set[tuple[int, int]]:
        """Those among these stories that the chat has said are different events."""
        with self._db.read() as session:
            sides = [
                [
                    stories.holding(session, chat_id, side).intersection(story_ids)
                    for side in (c.moved, c.stayed)
                ]
                for c in corrections.of_chat(session, chat_id)
                if c.kind == "split"
            ]
        return {(a, b) for moved, stayed in sides for a in moved for b in stayed if a != b}

    def likeness_of_groups(self, groups: Sequence[Sequence[int]]) -> Vectors:
        """The average likeness between each two groups of articles."""
        groups = [group[:_ARTICLES_A_GROUP] for group in groups]
        with self._db.read() as session:
            reports = [
                ClusterItem.of(row)
                for row in clustering.reports(session, {a for group in groups for a in group})
            ]
        if not reports:
            return np.zeros((len(groups), len(groups)), np.float32)
        profile_store, window = self._profile_store, OpenArticles()
        profiles = profile_store.profiles(reports)
        for report, profile in zip(reports, profiles, strict=True):
            window.add(report.id, profile)
        profile_store.read(reports)
        compared = compare(window, reports, profiles, profile_store.vector_likeness(reports), self._open_days)
        shares = np.array([[report.id in group for report in reports] for group in groups], np.float32)
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        between: Vectors = shares @ compared.likeness @ shares.T
        return between
