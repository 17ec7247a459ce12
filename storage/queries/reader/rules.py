"""Each chat's muted and followed subjects, and its filters."""

from collections.abc import Sequence

from sqlmodel import Session, col, delete, select

from storage.queries.reader.stories import story_of
from storage.tables.articles import Article
from storage.tables.briefings import Rule, RuleKind


def of_chat(session: Session, chat_id: int, kind: RuleKind | None = None) -> Sequence[Rule]:
    wanted = [Rule.kind == kind] if kind else []
    return session.exec(select(Rule).where(Rule.chat_id == chat_id, *wanted).order_by(col(Rule.id))).all()


def story_ids(session: Session, chat_id: int) -> dict[int, int]:
    """By rule, where its story is now, for the rules that name one."""
    query = select(Rule.id, story_of(chat_id)).join(Article, col(Article.id) == Rule.article_id)
    return dict(session.exec(query.where(Rule.chat_id == chat_id)).all())


def add(session: Session, rules: Sequence[Rule]) -> None:
    session.add_all(rules)
    session.flush()


def remove(session: Session, rules: Sequence[Rule]) -> None:
    session.exec(delete(Rule).where(col(Rule.id).in_([rule.id for rule in rules])))
