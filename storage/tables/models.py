"""What language models have cost, and what they have already said."""

from datetime import date, datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel


class ModelUse(SQLModel, table=True):
    """One UTC day's use of the cloud or of the local server."""

    day: date = Field(primary_key=True)
    place: str = Field(primary_key=True)
    calls: int = 0  # That were answered.
    input_tokens: int = Field(default=0, sa_type=BigInteger)
    output_tokens: int = Field(default=0, sa_type=BigInteger)
    micro_usd: int = Field(default=0, sa_type=BigInteger)  # Includes what calls under way have set aside.
    problem: str = ""  # Of the last call.


class ModelReply(SQLModel, table=True):
    key: str = Field(primary_key=True)  # A digest of the model and everything that it was sent.
    # Any chat may reuse it, but it goes when the chat that asked first is erased.
    chat_id: int = Field(foreign_key="chat.id", ondelete="CASCADE", index=True)
    expires_at: datetime = Field(index=True)
    text: str
