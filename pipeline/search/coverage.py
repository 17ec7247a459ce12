"""Tells a search that found nothing from one that could not look everywhere."""

from datetime import datetime, timedelta

from config.settings import Settings
from pipeline.models.embedder import embedding_models
from pipeline.models.files import first_cached, is_whole
from storage.database import Database
from storage.maintenance import integrity
from storage.queries.reader import archive
from storage.queries.reader.archive import Bounds

# Articles are indexed within seconds, so one that has waited this long is held up by a fault.
_OVERDUE = timedelta(minutes=10)


def words_are_indexed(db: Database, chat_id: int, now: datetime) -> bool:
    """Whether the full-text index holds all of a chat's articles."""
    with db.read() as session:
        return not integrity.any_unsearchable(session, Bounds(chat_id).clause(), now - _OVERDUE)


def model_can_read(db: Database, settings: Settings, chat_id: int) -> bool:
    """Whether the embedding model is whole, if the chat has anything for it to read."""
    if (model := first_cached(embedding_models(settings))) and is_whole(model):
        return True
    with db.read() as session:
        return not archive.holds_any(session, Bounds(chat_id))
