"""One chat's use of models for one briefing or answer: cached, and within a deadline."""

import hashlib
import logging
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

from pipeline.briefing.entry import Entry
from pipeline.llm.failure import ModelFailure
from pipeline.llm.prompt import Prompt
from pipeline.llm.routing import Model
from pipeline.llm.turns import in_background
from pipeline.newsroom import Newsroom
from storage import cloud_access, model_replies
from storage.tables.chats import Chat
from storage.tables.row import utc_now

Result = TypeVar("Result")

KEPT = timedelta(days=30)
KEPT_IF_UNUSABLE = timedelta(days=1)  # Asking again at once would pay for the same failure.

log = logging.getLogger(__name__)


@contextmanager
def never_failing() -> Iterator[None]:
    """Nothing that goes wrong here may cost a chat its built-in result."""
    try:
        yield
    except Exception:
        log.exception("Work with a language model failed; the built-in result is used")


def cache_key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


class Job:
    def __init__(self, room: Newsroom, chat: Chat, deadline: float) -> None:
        """The deadline is on the monotonic clock."""
        self.room = room
        self.settings = room.settings
        self.chat = chat
        self._deadline = deadline
        self._is_background = in_background.get()

    def shareable(self, article_ids: Collection[int]) -> set[int]:
        with self.room.db.read() as session:
            return cloud_access.shareable(session, self.chat.id, article_ids)

    def is_private(self, entry: Entry) -> bool:
        """Whether its headline or its sentences come from a local-only feed."""
        titled = [report.id for report in entry.reports if report.title == entry.title]
        shown = {*(titled or (r.id for r in entry.reports)), *(e.article_id for e in entry.excerpts)}
        return not shown <= self.shareable(shown)

    def ask(self, model: Model, prompt: Prompt, read: Callable[[str], Result | None]) -> Result | None:
        """What `read` makes of the reply; None if there is none, or `read` finds it unusable."""
        key = cache_key(model, prompt)
        if (text := self.recall([key]).get(key)) is not None:
            return read(text)
        from pipeline.llm.switchboard import Switchboard

        board = self.room.part(Switchboard)
        if not prompt.fits(self.settings, model):
            board.report(model, ModelFailure(model, "too_long"))
            return None
        lock = board.lock_for(key)
        if not lock.acquire(timeout=max(0, self._deadline - time.monotonic())):
            return None
        try:
            if (text := self.recall([key]).get(key)) is not None:
                return read(text)
            reply = board.call(model, prompt, self._is_background, self._deadline)
            if reply is None:
                return None
            result = None if reply.problem else read(reply.text)
            if result is None:
                self.remember({key: ""}, KEPT_IF_UNUSABLE)
                board.report(model, ModelFailure(model, reply.problem or "malformed"))
            else:
                self.remember({key: reply.text})
                board.report(model, None)
            return result
        finally:
            lock.release()

    def recall(self, keys: Collection[str]) -> dict[str, str]:
        with self.room.db.read() as session:
            return model_replies.find(session, keys, utc_now())

    def remember(self, texts: Mapping[str, str], life: timedelta = KEPT) -> None:
        with self.room.db.write() as session:
            model_replies.keep(session, self.chat.id, texts, utc_now(), life)
