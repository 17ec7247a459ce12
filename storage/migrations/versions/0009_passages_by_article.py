"""Passage vectors belong to an article, not to a text. They are derived, and are made again."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.drop_table("passagevector")
    op.create_table(
        "passagevector",
        sa.Column("slot", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("collection", sa.String(), nullable=False),
        sa.Column("article_id", sa.Integer(), nullable=False),
        sa.Column("content_hash", sa.String(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("slot", name=op.f("pk_passagevector")),
    )
    op.create_index(op.f("ix_passagevector_article_id"), "passagevector", ["article_id"])
