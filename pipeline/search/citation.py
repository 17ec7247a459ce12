"""What an answer or a search points to."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Citation:
    """A verbatim passage of one article. The link to it is built from `url` and `quote` when shown."""

    article_id: int
    story_id: int | None
    url: str
    title: str
    outlet: str
    published: datetime
    quote: str
    is_excerpt: bool = False  # Only a teaser of the article could be read.
