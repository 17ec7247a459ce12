"""The stored profiles and vectors of texts."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import String, bindparam, case, cast, delete, literal, or_, update
from sqlmodel import Session, col, select

from storage.database import insert_new
from storage.tables.articles import Article, Extent, Stage
from storage.tables.briefings import Rule, Vote
from storage.tables.stories import StoredProfile

Value = TypeVar("Value")

_HASH = col(Article.content_hash)
# A suspect text is left out of its profile, which therefore differs from that of a trusted copy.
PROFILE_KEY = case((col(Article.extent) == Extent.SUSPECT, _HASH + "-title"), else_=_HASH).label("key")
# The text that a vote or a followed story keeps has a profile under one of these, followed by its id.
VOTE_KEY, RULE_KEY = "vote-", "rule-"
_KEY = col(StoredProfile.key)


def in_parts(values: Collection[Value]) -> Iterator[list[Value]]:
    """A statement takes only so many parameters."""
    listed = list(values)
    return (listed[start : start + 2000] for start in range(0, len(listed), 2000))


def packed(session: Session, keys: Collection[str], recipe: str) -> dict[str, bytes]:
    return _column(session, col(StoredProfile.packed), keys, recipe)


def vector_likeness(session: Session, keys: Collection[str], recipe: str) -> dict[str, bytes]:
    return _column(session, col(StoredProfile.meaning), keys, recipe)


def save(session: Session, profiles: Mapping[str, bytes], recipe: str) -> None:
    for part in in_parts(profiles):
        session.connection().execute(
            delete(StoredProfile).where(_KEY.in_(part), col(StoredProfile.recipe) != recipe)
        )
    rows = [
        {"key": key, "recipe": recipe, "collection": "", "packed": made} for key, made in profiles.items()
    ]
    insert_new(session, StoredProfile, rows)


def save_vectors(session: Session, vectors: Mapping[str, bytes]) -> None:
    if vectors:
        rows = [{"profile": key, "meaning": vector} for key, vector in vectors.items()]
        session.connection().execute(update(StoredProfile).where(bindparam("profile") == _KEY), rows)


def unmark_all(session: Session) -> None:
    session.connection().execute(update(StoredProfile).values(collection=""))


def unused(session: Session, since: datetime) -> dict[str, str]:
    """Keys, with their collections, that no article since then has, nor one on its way, a vote or a rule."""
    needed = select(PROFILE_KEY).where(or_(col(Article.fresh_at) >= since, col(Article.stage) != Stage.READY))
    kept = needed.union(
        select(literal(VOTE_KEY) + cast(Vote.id, String)), select(literal(RULE_KEY) + cast(Rule.id, String))
    )
    return dict(session.exec(select(_KEY, StoredProfile.collection).where(_KEY.not_in(kept))).all())


def remove(session: Session, keys: Collection[str]) -> None:
    for part in in_parts(keys):
        session.connection().execute(delete(StoredProfile).where(_KEY.in_(part)))


def _column(session: Session, column: Any, keys: Collection[str], recipe: str) -> dict[str, bytes]:
    query = select(_KEY, column).where(col(StoredProfile.recipe) == recipe, column.is_not(None))
    parts = (query.where(_KEY.in_(part)) for part in in_parts(keys))
    return {key: value for part in parts for key, value in session.connection().execute(part)}
