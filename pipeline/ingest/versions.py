"""Sets an article's text, keeping the old one when the article itself has changed."""

from datetime import datetime
from typing import Any

from sqlmodel import Session

from pipeline.ingest.change_detection import differs
from pipeline.text.hashing import digest
from pipeline.text.language import language_of
from storage.queries.ingest import articles
from storage.tables.articles import Article, Extent, Stage


def text_fields(title: str, text: str) -> dict[str, Any]:
    language = language_of(f"{title} {text[:400]}")
    return {"title": title, "text": text, "language": language, "content_hash": digest(title, text)}


def settle(session: Session, article: Article, title: str, text: str, extent: Extent, now: datetime) -> bool:
    """Returns whether this made a new version. Getting more of the same article does not."""
    is_more = extent != article.extent and article.extent != Extent.FULL
    is_changed = differs(article.title, title) or (not is_more and differs(article.text, text))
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
