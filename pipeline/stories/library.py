"""Hands out profiles and vectors. Whatever is missing, or was made by another model, is made again."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from pipeline.newsroom import Newsroom
from pipeline.stories.analysis import analyse
from pipeline.stories.embedding import Embedder, as_bytes, from_bytes
from pipeline.stories.profile import METHOD, Profile, opening
from pipeline.stories.report import Meanings, Report, trusted_text
from storage import clustering, profiles

MEANING_TOKENS = 48
_READ_AT_ONCE = 32


class Library:
    def __init__(self, room: Newsroom) -> None:
        self._room = room
        self.embedder = room.part(Embedder)
        self.recipe = f"{METHOD} {self.embedder.name}"

    def profiles(self, reports: Sequence[Report]) -> list[Profile]:
        with self._room.db.read() as session:
            packed = profiles.packed(session, {report.key for report in reports}, self.recipe)
        if missing := self._texts(reports, packed):
            made = {
                row.key: analyse(self.embedder, row.title, trusted_text(row)).profile.pack()
                for row in missing
            }
            with self._room.db.write() as session:
                profiles.save(session, made, self.recipe)
            packed |= made
        # An article that changed or was erased meanwhile is like nothing, and is not written back.
        return [
            Profile.unpack(packed[r.key]) if r.key in packed else analyse(self.embedder, "", "").profile
            for r in reports
        ]

    def read(self, reports: Sequence[Report]) -> None:
        """Has the whole model read those that it has not. They must have profiles."""
        for start in range(0, len(reports), _READ_AT_ONCE):
            batch = reports[start : start + _READ_AT_ONCE]
            if self._room.stopping.is_set() or not (rows := self._texts(batch, self.vectors(batch))):
                continue
            vectors = self.embedder.embed(
                [opening(row.title, trusted_text(row)) for row in rows], MEANING_TOKENS
            )
            with self._room.db.write() as session:
                profiles.save_meanings(
                    session, {r.key: as_bytes(v) for r, v in zip(rows, vectors, strict=True)}
                )

    def vectors(self, reports: Sequence[Report]) -> dict[str, bytes]:
        """By key, of those that the whole model has read."""
        with self._room.db.read() as session:
            return profiles.meanings(session, {report.key for report in reports}, self.recipe)

    def meanings(self, reports: Sequence[Report]) -> Meanings:
        stored = self.vectors(reports)
        known = np.array([report.key in stored for report in reports])
        likeness = np.zeros((len(reports), len(reports)), np.float32)
        if known.sum() > 1:
            vectors = from_bytes([stored[report.key] for report in reports if report.key in stored])
            likeness[np.ix_(known, known)] = self.embedder.likeness(vectors @ vectors.T)
        return Meanings(likeness, known)

    def _texts(self, reports: Sequence[Report], but: Collection[str]) -> list[Any]:
        """One row for each text whose key is not in `but`."""
        wanted = {report.key: report.id for report in reports if report.key not in but}
        with self._room.db.read() as session:
            return [row for row in clustering.texts(session, wanted.values()) if row.key in wanted]
