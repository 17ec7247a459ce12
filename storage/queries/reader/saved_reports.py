"""Each save's own copies of its story's reports, which outlive the feeds that brought them."""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session, col, select

from storage.queries.reader import listings, marks
from storage.queries.reader.stories import in_stories, story_of
from storage.tables.articles import Article
from storage.tables.briefings import SavedReport, SavedStory


def copy(
    session: Session, chat_id: int, saves: Sequence[tuple[SavedStory, int | None]], feed_id: int | None = None
) -> None:
    """Adds what the chat can see of these saves' stories, or of one feed. A shorter text replaces none."""
    by_story: dict[int, list[SavedStory]] = defaultdict(list)
    for save, story_id in saves:
        if story_id:
            by_story[story_id].append(save)
    query = select(Article, story_of(chat_id)).where(in_stories(chat_id, list(by_story)))
    query = query.where(Article.feed_id == feed_id) if feed_id else query
    found = session.exec(query).all() if by_story else []
    outlets = listings.outlets(session, chat_id) if found else {}
    for article, story_id in found:
        for save in by_story[story_id]:
            kept = session.get(SavedReport, (save.id, article.identity))
            if kept is None or len(article.text) >= len(kept.text):
                fields = article.model_dump(
                    include={"identity", "feed_id", "title", "url", "published", "text"}
                )
                fields |= {"save_id": save.id, "chat_id": chat_id, "person": save.person}
                outlet = article.publisher or outlets[article.feed_id].name
                session.merge(SavedReport(outlet=outlet, **fields))


def copy_from_feed(session: Session, chat_id: int, feed_id: int) -> None:
    """For a feed that the chat is about to lose, whose reports may have come after the save."""
    copy(session, chat_id, marks.saved(session, chat_id, None), feed_id)


def of_save(session: Session, save_id: int) -> Sequence[SavedReport]:
    """Oldest first."""
    query = select(SavedReport).where(SavedReport.save_id == save_id)
    return session.exec(query.order_by(col(SavedReport.published), col(SavedReport.url))).all()


def links(session: Session, chat_id: int, person: str) -> dict[int, list[tuple[int, str]]]:
    """By save, each report's feed and link."""
    query = select(SavedReport.save_id, SavedReport.feed_id, SavedReport.url)
    query = query.where(SavedReport.chat_id == chat_id, SavedReport.person == person)
    found = defaultdict(list)
    for save_id, feed_id, url in session.exec(query.order_by(col(SavedReport.published))):
        found[save_id].append((feed_id, url))
    return found
