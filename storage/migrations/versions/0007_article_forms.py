"""What link posts, releases, papers and episodes have that a plain article lacks."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name in ("form", "publisher", "discussion_url", "transcript_url"):
        op.add_column("article", sa.Column(name, sa.String(), nullable=False, server_default=""))
    for name in ("points", "seconds"):
        op.add_column("article", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
