"""Adds the chat's choice of a briefing without summaries."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "chat", sa.Column("headlines_only", sa.Boolean(), nullable=False, server_default=sa.false())
    )
