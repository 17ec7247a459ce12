"""What came of a round of polling."""

from dataclasses import dataclass, field

from config.errors import DaybriefError


@dataclass
class PollResult:
    """Feeds are named by id."""

    polled: set[int] = field(default_factory=set)
    failures: dict[int, DaybriefError] = field(default_factory=dict)
    moved: dict[int, int] = field(default_factory=dict)  # From a site's URL to the feed that it led to.
    new: int = 0
    updated: int = 0
