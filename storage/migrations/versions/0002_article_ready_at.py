"""When an article could first be briefed. Those stored earlier go by their dates."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("article", sa.Column("ready_at", sa.DateTime(timezone=True), nullable=True))
    op.create_index("ix_article_ready_fresh", "article", ["ready_at", "fresh_at"], unique=False)
