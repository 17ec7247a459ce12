"""What tables have in common."""

from datetime import UTC, datetime

from sqlmodel import Field, SQLModel

# For `__table_args__` where ids are shown or kept elsewhere: SQLite would reuse a deleted row's id.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class Row(SQLModel):
    """The id is typed `int` because rows are only passed around once stored."""

    id: int = Field(default=None, primary_key=True)


def utc_now() -> datetime:
    return datetime.now(UTC)
