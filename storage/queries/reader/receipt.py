"""What the ledger is told once a block has been delivered."""

from dataclasses import dataclass
from enum import StrEnum


class Occasion(StrEnum):
    BRIEFING = "briefing"
    SHORT = "short"  # A briefing cut below the chat's length, which leaves the rest waiting.
    TAG = "tag"  # A briefing on one tag, which leaves the others' news waiting.
    ALERT = "alert"


@dataclass(frozen=True)
class Copy:
    """An article as it was when sent."""

    article_id: int
    identity: str
    version: int
    quoted: bool
    digests: tuple[str, ...]


@dataclass(frozen=True)
class Receipt:
    story_id: int
    role: str
    occasion: Occasion
    told: str
    copies: tuple[Copy, ...]  # The leading one first.
