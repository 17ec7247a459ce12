"""Each person's likes and dislikes, and the saves and questions that count as small ones."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlmodel import Session, col, delete, or_, select

from storage.indexes.profiles import PROFILE_KEY
from storage.queries.reader.recency import holding_newest
from storage.queries.reader.stories import story_of
from storage.queries.reader.visibility import visible_to
from storage.tables.articles import Article, Extent
from storage.tables.briefings import Rule, RuleKind, SavedStory, Vote, VoteKind
from storage.tables.chats import Chat, Standing
from storage.tables.stories import StoredProfile

THUMBS = (VoteKind.LIKE, VoteKind.DISLIKE)
MOST_EACH = 1000  # Of one person in one chat. Past this, their oldest go.
_KEPT_CHARACTERS = 900


def of_chat(
    session: Session, chat_id: int, person: str | None = None, most: int | None = None
) -> Sequence[tuple[Vote, int | None]]:
    """One person's votes, or everyone's, newest first, each with its story while there is one."""
    whose = [Vote.person == person] if person else []
    query = select(Vote, story_of(chat_id)).outerjoin(Article, col(Article.id) == Vote.article_id)
    query = query.where(Vote.chat_id == chat_id, *whose).order_by(col(Vote.id).desc())
    return session.exec(query.limit(most)).all()


def on_articles(
    session: Session, chat_id: int, person: str, kinds: Collection[VoteKind], article_ids: Collection[int]
) -> list[Vote]:
    """Their votes of these kinds on the stories of these articles."""
    wanted = select(Article.url, story_of(chat_id)).where(col(Article.id).in_(article_ids))
    found = session.exec(wanted).all()
    urls, story_ids = {url for url, _ in found if url}, {story_id for _, story_id in found if story_id}
    return [
        vote
        for vote, story_id in of_chat(session, chat_id, person)
        if vote.kind in kinds and (story_id in story_ids or vote.url in urls)
    ]


def cast(
    session: Session, chat_id: int, person: str, kind: VoteKind, article_ids: Collection[int], now: datetime
) -> None:
    """It replaces their earlier vote on the same story: a like, for one, replaces a dislike."""
    remove(session, on_articles(session, chat_id, person, THUMBS if kind in THUMBS else [kind], article_ids))
    query = select(Article).where(col(Article.id).in_(article_ids)).order_by(col(Article.id))
    session.add_all([_vote(chat_id, person, kind, article, now) for article in session.exec(query)])
    session.flush()
    own = [vote for vote, _ in of_chat(session, chat_id, person)]
    remove(session, sorted(own, key=lambda vote: vote.kind not in THUMBS)[MOST_EACH:])


def add_for_save(session: Session, save: SavedStory) -> None:
    """The vote goes when the save does."""
    if article := session.get(Article, save.article_id):
        vote = _vote(save.chat_id, save.person, VoteKind.SAVE, article, save.saved_at)
        vote.save_id = save.id
        session.add(vote)


def remove(session: Session, votes: Sequence[Vote]) -> None:
    session.exec(delete(Vote).where(col(Vote.id).in_([vote.id for vote in votes])))


def latest_profile_keys(session: Session, chat_id: int, most: int) -> Sequence[str]:
    """Of the articles that votes are weighed against."""
    wanted = visible_to(chat_id) & col(Article.story_id).is_not(None)
    query = select(PROFILE_KEY).where(holding_newest(session, wanted, most))
    return session.exec(query.order_by(col(Article.fresh_at).desc()).limit(most)).all()


def chats_with_preferences(session: Session) -> Sequence[int]:
    """Those with votes, interests or a followed story."""
    following = select(Rule.chat_id).where(Rule.kind == RuleKind.FOLLOW, col(Rule.article_id).is_not(None))
    has_some = or_(col(Chat.interests) != "", col(Chat.id).in_(following.union(select(Vote.chat_id))))
    return session.exec(select(Chat.id).where(has_some, Chat.standing == Standing.ACTIVE)).all()


def without_vectors(session: Session, chat_id: int, since: datetime) -> Sequence[int]:
    query = select(Article.id).outerjoin(StoredProfile, col(StoredProfile.key) == PROFILE_KEY)
    fresh = (visible_to(chat_id), col(Article.fresh_at) >= since, col(Article.story_id).is_not(None))
    return session.exec(query.where(*fresh, col(StoredProfile.meaning).is_(None))).all()


def _vote(chat_id: int, person: str, kind: VoteKind, article: Article, now: datetime) -> Vote:
    return Vote(
        chat_id=chat_id,
        person=person,
        kind=kind,
        article_id=article.id,
        title=article.title,
        url=article.url,
        voted_at=now,
        text="" if article.extent == Extent.SUSPECT else article.text[:_KEPT_CHARACTERS],
    )
