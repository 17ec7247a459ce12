"""What a summary is drawn from."""

from typing import NamedTuple


class SourceText(NamedTuple):
    """One report of a story."""

    id: int
    title: str
    text: str
    kind: str = "news"
    said_before: frozenset[str] = frozenset()  # Sentences that the chat has had.
    form: str = ""
