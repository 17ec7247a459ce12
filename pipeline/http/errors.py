"""The ways a download can fail."""

import math
from datetime import datetime
from typing import Any

from config.errors import DaybriefError
from config.strings import say


class FetchError(DaybriefError):
    """A download failed. Its values name a host at most, since a URL may hold a secret."""

    @property
    def status(self) -> int | None:
        status = self.values.get("status")
        return status if isinstance(status, int) else None


class TransientError(FetchError):
    """Trouble that may be over in a moment, such as a timeout or a 5xx."""


class AskedToWait(TransientError):
    """The host wants no request for a while."""

    @property
    def seconds(self) -> float:
        return float(str(self.values["seconds"]))


class Stopped(DaybriefError):
    """The program is ending. This says nothing about the feed or page, so it is never recorded."""

    def __init__(self) -> None:
        super().__init__("collect.stopped")


def as_problem(error: DaybriefError, now: datetime) -> dict[str, Any]:
    """An error as a row keeps it, to be worded later in each chat's language."""
    values = {name: value if isinstance(value, int) else str(value) for name, value in error.values.items()}
    pause = {"until": now.timestamp() + error.seconds} if isinstance(error, AskedToWait) else {}
    return {"key": error.key, "values": values, **pause}


def problem_text(problem: dict[str, Any], language: str) -> str:
    return say(language, problem["key"], **problem["values"]) if problem else ""


def pause_left(problem: dict[str, Any], now: datetime) -> int:
    """The seconds for which the host still wants to be left alone. Even `fetch` respects them."""
    return max(0, math.ceil(float(problem.get("until", 0)) - now.timestamp()))
