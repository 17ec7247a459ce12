"""Indexes that spare a question a walk through the whole archive."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_index("ix_article_feed_published", "article", ["feed_id", "published"])
    op.create_index(op.f("ix_article_language"), "article", ["language"])
