"""Adds votes, with one for each save there is, and lets a rule name one story."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_FROM_SAVES = """
INSERT INTO vote (chat_id, person, kind, article_id, save_id, title, url, voted_at, text)
SELECT s.chat_id, s.person, 'save', s.article_id, s.id, s.title, s.url, s.saved_at,
    substr(coalesce(a.text, ''), 1, 900)
FROM savedstory s
LEFT JOIN article a ON a.id = s.article_id AND a.extent != 'suspect'
ORDER BY s.id
"""


def upgrade() -> None:
    op.create_table(
        "vote",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("chat_id", sa.Integer(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("article_id", sa.Integer(), nullable=True),
        sa.Column("save_id", sa.Integer(), nullable=True),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("voted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["chat_id"], ["chat.id"], name=op.f("fk_vote_chat_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["article_id"], ["article.id"], name=op.f("fk_vote_article_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["save_id"], ["savedstory.id"], name=op.f("fk_vote_save_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_vote")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_vote_chat_id_person", "vote", ["chat_id", "person"], unique=False)
    op.create_index("ix_vote_article_id", "vote", ["article_id"], unique=False)
    op.create_index("ix_vote_save_id", "vote", ["save_id"], unique=False)
    op.execute(_FROM_SAVES)
    op.add_column("rule", sa.Column("article_id", sa.Integer(), nullable=True))
