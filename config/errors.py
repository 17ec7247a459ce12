"""The root of every expected error."""

from functools import partial
from typing import Any

from config.strings import say


class DaybriefError(Exception):
    """A failure that one plain sentence explains, in the reader's language."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values

    def text(self, language: str) -> str:
        """A value that is itself such an error is worded in the same language."""
        values = {
            name: value.text(language) if isinstance(value, DaybriefError) else value
            for name, value in self.values.items()
        }
        return say(language, self.key, **values)

    def __str__(self) -> str:
        return self.text("en")

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors cross from worker processes, and the default pickling drops keyword arguments.
        return partial(type(self), self.key, **self.values), ()
