"""For the commands that replace a home's database."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from config.errors import DaybriefError
from config.home_lock import home_lock


@contextmanager
def exclusive_access(home: Path) -> Iterator[None]:
    """Refuses if another process has the home open, and keeps the others out."""
    with ExitStack() as held:
        try:
            held.enter_context(home_lock(home))
        except Timeout:
            raise DaybriefError("upkeep.stop_first", home=home) from None
        yield
