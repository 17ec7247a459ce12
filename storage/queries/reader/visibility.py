"""The one rule that keeps chats apart."""

from sqlalchemy import ColumnElement
from sqlmodel import col, select

from storage.tables.articles import Article
from storage.tables.feeds import Subscription


def visible_to(chat_id: int) -> ColumnElement[bool]:
    """Whether an article came through a feed that the chat follows."""
    return col(Article.feed_id).in_(select(Subscription.feed_id).where(Subscription.chat_id == chat_id))
