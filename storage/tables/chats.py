"""Chats, their settings, and who may use them."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, String, UniqueConstraint, false
from sqlmodel import Field, SQLModel

from storage.tables.row import NEVER_REUSE_IDS, Row, utc_now


class Standing(StrEnum):
    WAITING = "waiting"  # Asked to be let in.
    REFUSED = "refused"
    ACTIVE = "active"
    GONE = "gone"  # Blocked or removed the bot. It is active again when it next writes.


class Chat(Row, table=True):
    """A private chat, group, forum topic or channel, or the terminal."""

    __table_args__ = (UniqueConstraint("platform", "address"), NEVER_REUSE_IDS)

    platform: str
    address: str
    private: bool = True
    title: str = ""
    standing: Standing = Field(default=Standing.ACTIVE, sa_type=String)
    created_at: datetime = Field(default_factory=utc_now)

    language: str = "en"  # Of the interface, and preferred for summaries.
    also_reads: list[str] = Field(
        default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"}
    )
    traditional: bool = Field(default=False, sa_column_kwargs={"server_default": false()})  # Its Chinese.
    told_of_translation: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    article_languages: list[str] = Field(default_factory=list, sa_type=JSON)  # Empty means all.
    zone: str = "UTC"  # A name that ZoneInfo takes.
    times: list[str] = Field(default_factory=lambda: ["08:00"], sa_type=JSON)
    weekdays: list[int] = Field(default_factory=lambda: list(range(7)), sa_type=JSON)  # Monday is 0.
    length: int = 10
    headlines_only: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    paused: bool = False
    quiet_from: str = "22:00"  # Equal times mean no quiet hours.
    quiet_until: str = "08:00"
    recap_weekday: int | None = None
    interests: str = ""

    next_brief_at: datetime | None = Field(default=None, index=True)
    next_recap_at: datetime | None = Field(default=None, index=True)

    @property
    def reads(self) -> list[str]:
        """The languages that need no translation, its own first."""
        return list(dict.fromkeys([self.language, *self.also_reads]))

    @property
    def label(self) -> str:
        return f"{self.id} ({self.platform}: {self.title})" if self.title else f"{self.id} ({self.platform})"


class Owner(SQLModel, table=True):
    """Someone who paired. Owners named in the settings have no row."""

    person: str = Field(primary_key=True)  # Such as telegram:42.


class Admin(SQLModel, table=True):
    """Someone last seen to run a chat, who may therefore copy its feeds or set it up from elsewhere."""

    chat_id: int = Field(primary_key=True, foreign_key="chat.id", ondelete="CASCADE")
    person: str = Field(primary_key=True)


class Invite(SQLModel, table=True):
    """A one-time code that lets a chat in."""

    digest: str = Field(primary_key=True)
    owner_on: str = ""  # The platform on which it also makes its user an owner.
    expires_at: datetime


class Dialogue(SQLModel, table=True):
    """The command that takes a person's next plain message."""

    chat_id: int = Field(primary_key=True, foreign_key="chat.id", ondelete="CASCADE")
    person: str = Field(primary_key=True)
    command: str
    asked_at: datetime
