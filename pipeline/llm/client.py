"""One call to a model, in any wire format: retried where that is safe, and cancelled at its deadline."""

import math
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from contextlib import ExitStack
from typing import TypeVar

import tenacity
from anyio.from_thread import BlockingPortal, start_blocking_portal

from config.model_settings import ModelSettings
from pipeline.llm.errors import ModelFailure
from pipeline.llm.prompt import Prompt
from pipeline.llm.provider import ModelProvider, Reply, open_provider
from pipeline.llm.routing import Model, Place

Result = TypeVar("Result")

LONGEST_RETRY_WAIT = 5
# Room for any plain reply, and too little for a model that thinks first.
_PROBE = Prompt("Be brief.", "Reply with the one word OK.", 24)


class Client:
    """Calls run on an event loop of their own, because only there can a slow one be cancelled."""

    def __init__(self, settings: ModelSettings, stopping: threading.Event) -> None:
        self._settings = settings
        self._stopping = stopping
        self._opening = threading.Lock()
        self._closing = ExitStack()
        self._open: dict[Place, tuple[ModelProvider, BlockingPortal]] = {}

    def send(self, model: Model, prompt: Prompt, deadline: float) -> Reply:
        return self._run(model, lambda provider: provider.send(model, prompt), deadline)

    def most_tokens(self, model: Model, prompt: Prompt) -> tuple[int, int]:
        provider, _ = self._opened(model)
        return provider.most_tokens(model, prompt)

    def probe(self, model: Model) -> None:
        """Raises what a real call would, and spends nothing."""
        if model.place == "cloud":
            self._run(model, lambda provider: provider.look_up(model), math.inf)
        elif self.send(model, _PROBE, math.inf).problem == "cut_off":
            raise ModelFailure(model, "thinks")

    def close(self) -> None:
        self._closing.close()

    def _opened(self, model: Model) -> tuple[ModelProvider, BlockingPortal]:
        place = model.place
        with self._opening:
            if place not in self._open:
                provider = open_provider(self._settings, model)
                portal = self._closing.enter_context(start_blocking_portal())
                self._closing.callback(portal.call, provider.close)
                self._open[place] = provider, portal
            return self._open[place]

    def _run(
        self, model: Model, work: Callable[[ModelProvider], Awaitable[Result]], deadline: float
    ) -> Result:
        provider, portal = self._opened(model)

        @tenacity.retry(
            retry=tenacity.retry_if_exception(lambda error: _pause_after(error) <= LONGEST_RETRY_WAIT),
            wait=lambda state: _pause_after(state.outcome.exception() if state.outcome else None),
            stop=tenacity.stop_after_attempt(3),
            reraise=True,
        )
        async def attempt() -> Result:
            return await work(provider)

        patience = time.monotonic() + getattr(self._settings, f"{model.place}_timeout_seconds")
        call = portal.start_task_soon(attempt)
        while not wait([call], timeout=0.1).done:
            now = time.monotonic()
            if now >= min(patience, deadline) or self._stopping.is_set():
                call.cancel()
                raise ModelFailure(model, "timeout" if now >= patience else "late", maybe_billed=True)
        return call.result()


def _pause_after(error: BaseException | None) -> float:
    return error.retry_after if isinstance(error, ModelFailure) else math.inf
