"""The tables. Importing this package registers them all, so that foreign keys resolve."""

from sqlmodel import SQLModel

# SQLite can only alter a constraint that has a name.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}

from storage.tables import answers, articles, briefings, chats, feeds, messages, models, stories  # noqa: E402

__all__ = ["answers", "articles", "briefings", "chats", "feeds", "messages", "models", "stories"]
