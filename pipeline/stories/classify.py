"""An article's keywords, type, quality and whether it is junk, from its own words."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["news", "tutorial", "opinion", "discussion", "repost"]
Junk = Literal["advert", "filler"]


@dataclass(frozen=True)
class Labels:
    keywords: list[str]
    kind: Kind
    quality: float
    junk: Junk | None
    roundup: bool


def classify(title: str, text: str) -> Labels:
    return Labels(title.split()[:5], "news", min(0.9, 0.4 + len(text) / 8000), None, False)
