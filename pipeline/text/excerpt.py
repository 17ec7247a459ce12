"""A verbatim piece of an article."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Excerpt:
    """`text` is the article's text from `start` to `end`, so a quote of it can be traced."""

    article_id: int
    start: int
    end: int
    text: str
