"""Hands out profiles and vectors. Whatever is missing, or was made by another model, is made again."""

from collections.abc import Collection, Sequence
from threading import Event
from typing import Any

import numpy as np

from pipeline.models.embedder import Embedder, as_bytes, from_bytes
from pipeline.stories.analysis import analyse
from pipeline.stories.item import ClusterItem, VectorLikeness, trusted_text
from pipeline.stories.profile import METHOD, Profile, opening
from storage.database import Database
from storage.indexes import profiles
from storage.queries.ingest import clustering

VECTOR_TOKENS = 32  # A headline and the start of the lead. Reading on costs time and folds no better.
_READ_AT_ONCE = 32


class ProfileStore:
    def __init__(self, db: Database, embedder: Embedder, stopping: Event) -> None:
        self._db = db
        self._stopping = stopping
        self.embedder = embedder

    @property
    def recipe(self) -> str:
        return f"{METHOD} {self.embedder.name}"

    def profiles(self, reports: Sequence[ClusterItem]) -> list[Profile]:
        with self._db.read() as session:
            packed = profiles.packed(session, {report.key for report in reports}, self.recipe)
        if missing := self._texts(reports, packed):
            made = {
                row.key: analyse(self.embedder, row.title, trusted_text(row)).profile.pack()
                for row in missing
            }
            with self._db.write() as session:
                profiles.save(session, made, self.recipe)
            packed |= made
        # An article that changed or was erased meanwhile is like nothing, and is not written back.
        return [
            Profile.unpack(packed[r.key]) if r.key in packed else analyse(self.embedder, "", "").profile
            for r in reports
        ]

    def read(self, reports: Sequence[ClusterItem]) -> None:
        """Has the whole model read those that it has not. They must have profiles."""
        for start in range(0, len(reports), _READ_AT_ONCE):
            batch = reports[start : start + _READ_AT_ONCE]
            if self._stopping.is_set() or not (rows := self._texts(batch, self.vectors(batch))):
                continue
            vectors = self.embedder.embed(
                [opening(row.title, trusted_text(row)) for row in rows], VECTOR_TOKENS
            )
            with self._db.write() as session:
                profiles.save_vectors(
                    session, {r.key: as_bytes(v) for r, v in zip(rows, vectors, strict=True)}
                )

    def vectors(self, reports: Sequence[ClusterItem]) -> dict[str, bytes]:
        """By key, of those that the whole model has read."""
        with self._db.read() as session:
            return profiles.vector_likeness(session, {report.key for report in reports}, self.recipe)

    def vector_likeness(self, reports: Sequence[ClusterItem]) -> VectorLikeness:
        stored = self.vectors(reports)
        known = np.array([report.key in stored for report in reports])
        likeness = np.zeros((len(reports), len(reports)), np.float32)
        if known.sum() > 1:
            vectors = from_bytes([stored[report.key] for report in reports if report.key in stored])
            likeness[np.ix_(known, known)] = self.embedder.likeness(vectors @ vectors.T)
        return VectorLikeness(likeness, known)

    def _texts(self, reports: Sequence[ClusterItem], but: Collection[str]) -> list[Any]:
        """One row for each text whose key is not in `but`."""
        wanted = {report.key: report.id for report in reports if report.key not in but}
        with self._db.read() as session:
            return [row for row in clustering.texts(session, wanted.values()) if row.key in wanted]
