"""What the ledger is told once a block has been delivered."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Receipt:
    story_id: int
    identities: tuple[str, ...]
