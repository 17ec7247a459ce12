"""What a summary is drawn from."""

from typing import NamedTuple


class Source(NamedTuple):
    """One report of a story. Suspect text is never shown."""

    id: int
    title: str
    text: str
    kind: str = "news"
    suspect: bool = False
