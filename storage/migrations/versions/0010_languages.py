"""Adds what a chat reads, its choice of characters, and the language that an article is written in."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("chat", sa.Column("also_reads", sa.JSON(), nullable=False, server_default="[]"))
    for name in ("traditional", "told_of_translation"):
        op.add_column("chat", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("article", sa.Column("written_in", sa.String(), nullable=True))
