"""Sets an article's text, keeping the old one when the article itself has changed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlmodel import Session

from pipeline.ingest.boilerplate.detection import Sample
from pipeline.ingest.boilerplate.learning import learn
from pipeline.ingest.boilerplate.pieces import without
from pipeline.ingest.change_detection import differs
from pipeline.text.hashing import digest
from pipeline.text.language import language_of, written_language
from storage.queries.ingest import articles, boilerplate
from storage.tables.articles import Article, Extent, Stage

_CLEANED = 200  # A feed's latest articles lose what is newly found to be boilerplate.


def text_fields(title: str, text: str) -> dict[str, Any]:
    opening = f"{title} {text[:400]}"
    languages = {"language": language_of(opening), "written_in": written_language(opening)}
    return {"title": title, "text": text, "content_hash": digest(title, text)} | languages


def settle(session: Session, article: Article, title: str, text: str, extent: Extent, now: datetime) -> bool:
    """Returns whether this made a new version. Getting more of the same article does not."""
    is_more = extent != article.extent and article.extent != Extent.FULL
    before = without(article.text, boilerplate.keys(session, article.feed_id))
    is_edited = not is_more and text != article.text and differs(before, text)
    is_changed = is_edited or differs(article.title, title)
    is_version = is_changed and article.stage != Stage.PAGE
    if is_version:
        articles.keep_version(session, article, now)
        article.version += 1
        article.updated_at = now
    if is_changed or is_more:
        replace_text(article, title, text, extent)
    return is_version


def replace_text(article: Article, title: str, text: str, extent: Extent) -> None:
    if (article.title, article.text, article.extent) == (title, text, extent):
        return
    article.sqlmodel_update(text_fields(title, text) | {"extent": extent})
    if article.stage != Stage.PAGE:
        article.stage = Stage.TEXT


def learn_boilerplate(session: Session, feed_id: int, arrived: Sequence[Sample]) -> frozenset[str]:
    """Returns the keys of the feed's boilerplate. Stored articles lose it without getting a new version."""
    is_more = learn(session, feed_id, arrived)
    keys = frozenset(boilerplate.keys(session, feed_id))
    for article in boilerplate.latest_articles(session, feed_id, _CLEANED) if is_more else ():
        if (text := without(article.text, keys)) != article.text:
            replace_text(article, article.title, text, article.extent if text else Extent.HEADLINE)
            article.from_page = article.from_page and bool(text)
    return keys
