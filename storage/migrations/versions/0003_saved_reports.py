"""Gives each save its own copies of its story's reports."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# Of a removed feed, a chat may have only what came while it followed it. Of two copies, the longer is kept.
_COPY = """
WITH saved AS (
    SELECT s.id, s.chat_id, s.person, s.article_id, coalesce(p.story_id, a.story_id) AS story_id
    FROM savedstory s
    JOIN article a ON a.id = s.article_id
    LEFT JOIN placement p ON p.chat_id = s.chat_id AND p.article_id = a.id
), report AS (
    SELECT id AS save_id, article_id FROM saved
    UNION
    SELECT s.id, p.article_id FROM saved s
    JOIN placement p ON p.chat_id = s.chat_id AND p.story_id = s.story_id
    UNION
    SELECT s.id, a.id FROM saved s
    JOIN article a ON a.story_id = s.story_id
    WHERE NOT EXISTS (SELECT 1 FROM placement p WHERE p.chat_id = s.chat_id AND p.article_id = a.id)
)
INSERT INTO savedreport (save_id, identity, chat_id, person, feed_id, outlet, title, url, published, text)
SELECT s.id, a.identity, s.chat_id, s.person, a.feed_id, coalesce(nullif(followed.name, ''), f.title),
    a.title, a.url, a.published, a.text
FROM report r
JOIN saved s ON s.id = r.save_id
JOIN article a ON a.id = r.article_id
JOIN feed f ON f.id = a.feed_id
LEFT JOIN subscription followed ON followed.chat_id = s.chat_id AND followed.feed_id = f.id
LEFT JOIN removedsubscription removed ON removed.chat_id = s.chat_id AND removed.feed_id = f.id
WHERE a.id = s.article_id OR followed.id IS NOT NULL OR a.seen_at <= removed.removed_at
ORDER BY length(a.text) DESC
ON CONFLICT DO NOTHING
"""


def upgrade() -> None:
    op.create_table(
        "savedreport",
        sa.Column("save_id", sa.Integer(), nullable=False),
        sa.Column("identity", sa.String(), nullable=False),
        sa.Column("chat_id", sa.Integer(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("feed_id", sa.Integer(), nullable=False),
        sa.Column("outlet", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("published", sa.DateTime(timezone=True), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["save_id"], ["savedstory.id"], name=op.f("fk_savedreport_save_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chat.id"], name=op.f("fk_savedreport_chat_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("save_id", "identity", name=op.f("pk_savedreport")),
    )
    op.create_index("ix_savedreport_chat_id", "savedreport", ["chat_id"], unique=False)
    op.execute(_COPY)
