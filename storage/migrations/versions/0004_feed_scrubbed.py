"""Marks the stored feeds, whose items are scrubbed of their secrets when the home next opens."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("feed", sa.Column("scrubbed", sa.Boolean(), nullable=False, server_default=sa.false()))
