"""Keeps Chroma's collection of articles in step with the database."""

from pipeline.newsroom import Newsroom
from storage.vectors import VectorStore


def open_vectors(room: Newsroom) -> VectorStore:
    """For `room.part`."""
    return VectorStore(room.settings)
