"""How long work tells whoever is waiting how far it has come."""

from collections.abc import Callable

# Called with an interface string's key, the work done, and the total.
Progress = Callable[[str, int, int], None]


def no_progress(key: str, done: int, total: int) -> None:
    """For work that nobody is watching."""
