"""An article as clustering sees it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from config.settings import Settings
from storage.tables.articles import Extent


class ClusterItem(NamedTuple):
    id: int
    key: str  # Of its profile.
    feed_id: int
    identity: str
    day: float  # When it was news, in days since 1970.
    story_id: int | None = None
    original_id: int | None = None
    form: str = ""
    publisher: str = ""

    @property
    def outlet(self) -> tuple[int, str]:
        """A link feed carries many."""
        return self.feed_id, self.publisher

    @classmethod
    def of(cls, row: Any) -> Self:
        article_id, key, feed_id, identity, fresh_at, *rest = row
        return cls(article_id, key, feed_id, identity, fresh_at.timestamp() / 86_400, *rest)


@dataclass(frozen=True)
class VectorLikeness:
    """How alike some reports are to the whole model, and which of them it has read."""

    likeness: NDArray[np.float32]
    known: NDArray[np.bool_]


def trusted_text(row: Any) -> str:
    """A cookie notice or a paywall would make unrelated articles look alike."""
    return "" if row.extent == Extent.SUSPECT else str(row.text)


def open_since(settings: Settings) -> datetime:
    """Articles that were news since then can still be joined."""
    return datetime.now(UTC) - timedelta(days=settings.story_open_days)
