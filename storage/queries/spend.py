"""Each day's use of language models."""

from collections.abc import Sequence
from datetime import date

from sqlmodel import Session, col, func, select, update

from storage.database import insert_new
from storage.tables.models import ModelUse


def reserve(session: Session, day: date, place: str, micro_usd: int, cap: int) -> bool:
    """Sets money aside if the total stays within the cap. One statement, so it holds across processes."""
    _open(session, day, place)
    total = col(ModelUse.micro_usd) + micro_usd
    change = update(ModelUse).filter_by(day=day, place=place).where(total <= cap).values(micro_usd=total)
    return session.connection().execute(change).rowcount == 1


def add(session: Session, day: date, place: str, **amounts: int) -> None:
    _open(session, day, place)
    sums = {name: getattr(ModelUse, name) + amount for name, amount in amounts.items()}
    session.connection().execute(update(ModelUse).filter_by(day=day, place=place).values(sums))


def set_problem(session: Session, day: date, place: str, problem: str) -> None:
    _open(session, day, place)
    session.connection().execute(update(ModelUse).filter_by(day=day, place=place).values(problem=problem))


def since(session: Session, day: date, place: str) -> Sequence[ModelUse]:
    return session.exec(select(ModelUse).where(ModelUse.day >= day, ModelUse.place == place)).all()


def last_answered(session: Session, place: str) -> date | None:
    return session.exec(
        select(func.max(ModelUse.day)).where(ModelUse.place == place, ModelUse.calls > 0)
    ).one()


def _open(session: Session, day: date, place: str) -> None:
    insert_new(session, ModelUse, [ModelUse(day=day, place=place).model_dump()])
