"""Each chat's muted and followed subjects, and its filters."""

from collections.abc import Sequence

from sqlmodel import Session, col, delete, select

from storage.tables.briefings import Rule, RuleKind


def of_chat(session: Session, chat_id: int, kind: RuleKind | None = None) -> Sequence[Rule]:
    wanted = [Rule.kind == kind] if kind else []
    return session.exec(select(Rule).where(Rule.chat_id == chat_id, *wanted).order_by(col(Rule.id))).all()


def add(session: Session, rules: Sequence[Rule]) -> None:
    session.add_all(rules)
    session.flush()


def remove(session: Session, rules: Sequence[Rule]) -> None:
    session.exec(delete(Rule).where(col(Rule.id).in_([rule.id for rule in rules])))
