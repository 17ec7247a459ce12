"""The one rule that keeps chats apart."""

from sqlalchemy import BindParameter, ColumnElement, bindparam
from sqlmodel import col, select

from storage.tables.articles import Article
from storage.tables.feeds import Subscription

# Building a statement costs more than running it, so one that every briefing needs is built once, with
# this for the chat. It is run with `{"chat": chat_id}`.
GIVEN_CHAT: BindParameter[int] = bindparam("chat")
ChatId = int | BindParameter[int]


def visible_to(chat_id: ChatId) -> ColumnElement[bool]:
    """Whether an article came through a feed that the chat follows."""
    return col(Article.feed_id).in_(select(Subscription.feed_id).where(Subscription.chat_id == chat_id))
