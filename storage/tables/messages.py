"""Messages on their way in and out."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index, String
from sqlmodel import Field

from storage.tables.row import NEVER_REUSE_IDS, Row, utc_now


class Arrival(Row, table=True):
    """A received message. The emptied row stays a while, so that a redelivery is not answered twice."""

    key: str = Field(unique=True)
    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE", index=True)
    payload: str  # Empty once answered.
    attempts: int = 0
    received_at: datetime = Field(default_factory=utc_now)


class Destination(Row, table=True):
    """Somewhere else that a chat's briefings are sent."""

    __table_args__ = NEVER_REUSE_IDS

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE", index=True)
    url: str = Field(repr=False)  # A secret.
    name: str
    sent_at: datetime | None = None
    trouble: str = ""  # Why the last try failed.

    @property
    def label(self) -> str:
        return f"{self.id} · {self.name}"


class Progress(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    SENT = "sent"
    DROPPED = "dropped"


class Outgoing(Row, table=True):
    """One platform message. Once sent, it is how a reply finds its subject."""

    __table_args__ = (
        Index(None, "chat_id", "platform_id"),
        Index(None, "progress", "chat_id"),
        NEVER_REUSE_IDS,
    )

    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE")
    destination_id: int | None = None  # Named loosely. None if it is for the chat itself.
    batch: str = Field(index=True)  # Shared by the parts of one message.
    part: int
    payload: str
    origin: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    has_receipts: bool = False
    askable: bool = False
    numbered: bool = False  # It shows stories under numbers that people may type.
    progress: Progress = Field(default=Progress.QUEUED, sa_type=String)
    attempts: int = 0
    unknown_outcomes: int = 0
    platform_id: str | None = None
    created_at: datetime = Field(default_factory=utc_now)


class Notice(Row, table=True):
    """Something the pipeline wants said, once."""

    once: str = Field(unique=True)
    chat_id: int | None = Field(default=None, foreign_key="chat.id", ondelete="CASCADE")  # None: the owners.
    key: str
    values: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    told: bool = Field(default=False, index=True)
    created_at: datetime = Field(default_factory=utc_now)
