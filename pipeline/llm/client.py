"""One call to the Messages API, in the cloud or on a local server. Importing this module is slow."""

import json
import math
import re
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

import anthropic
import httpx2
import socksio
import tenacity
from anthropic.types import Message
from anyio.from_thread import start_blocking_portal

from config.model_settings import ModelSettings
from config.proxies import BadProxy, Proxies
from pipeline.llm.failure import ModelFailure, Problem
from pipeline.llm.prompt import Prompt, visible
from pipeline.llm.routing import Model, Place

Result = TypeVar("Result")

THINKING_TOKENS = 1024  # Cloud models think out of `max_tokens`.
HIDDEN_TOKENS = 1000  # Allowed for the instructions that the cloud adds for citations.
LONGEST_REPLY = 20_000
RETRY_WAIT, LONGEST_RETRY_WAIT = 0.5, 5

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, socksio.SOCKSError)
# Room for any plain reply, and too little for a model that thinks first.
_PROBE = Prompt("Be brief.", "Reply with the one word OK.", 24)
_TAKES_EFFORT = re.compile(r"claude-[a-z]+-[5-9]\b")
_STATUSES: dict[int, Problem] = {
    401: "key",
    402: "key",
    403: "key",
    404: "missing",
    413: "too_long",
    429: "busy",
}
_STOPS: dict[str | None, Problem | None] = {
    "end_turn": None,
    "stop_sequence": None,
    "refusal": "refusal",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
}


class Reply(NamedTuple):
    text: str  # Native citations are written as [1], as a local model writes them.
    input_tokens: int
    output_tokens: int
    problem: Problem | None = None


class Client:
    """Calls run on an event loop of their own, because only there can a slow one be cancelled."""

    def __init__(self, settings: ModelSettings, stopping: threading.Event) -> None:
        self._settings = settings
        self._stopping = stopping
        self._closing = ExitStack()
        self._portal = self._closing.enter_context(start_blocking_portal())
        self._sdks: dict[Place, anthropic.AsyncAnthropic] = {}

    def send(self, model: Model, prompt: Prompt, deadline: float) -> Reply:
        async def create(sdk: anthropic.AsyncAnthropic) -> Reply:
            return _read(await sdk.messages.create(**request_body(model, prompt)))

        return self._run(model, create, deadline)

    def probe(self, model: Model) -> None:
        """Raises what a real call would. Looking a cloud model up tests the key and the name for free."""
        if model.place == "cloud":
            self._run(model, lambda sdk: sdk.models.retrieve(model.name), math.inf)
        elif self.send(model, _PROBE, math.inf).problem == "cut_off":
            raise ModelFailure(model, "thinks")

    def close(self) -> None:
        for sdk in self._sdks.values():
            self._portal.call(sdk.close)
        self._closing.close()

    def _run(
        self, model: Model, work: Callable[[anthropic.AsyncAnthropic], Awaitable[Result]], deadline: float
    ) -> Result:
        @tenacity.retry(
            retry=tenacity.retry_if_exception(lambda error: _pause_after(error) <= LONGEST_RETRY_WAIT),
            wait=lambda state: _pause_after(state.outcome.exception() if state.outcome else None),
            stop=tenacity.stop_after_attempt(3),
            reraise=True,
        )
        async def attempt() -> Result:
            if model.place not in self._sdks:
                self._sdks[model.place] = _connect(self._settings, model.place)
            return await work(self._sdks[model.place])

        patience = time.monotonic() + getattr(self._settings, f"{model.place}_timeout_seconds")
        call = self._portal.start_task_soon(attempt)
        while not wait([call], timeout=0.1).done:
            now = time.monotonic()
            if now >= min(patience, deadline) or self._stopping.is_set():
                call.cancel()
                raise ModelFailure(model, "timeout" if now >= patience else "late", maybe_billed=True)
        try:
            return call.result()
        except anthropic.APIStatusError as error:
            # A gateway's 502 or 504 may follow a call that went through.
            raise ModelFailure(
                model, _problem(error), maybe_billed=error.status_code in (502, 504)
            ) from error
        except (anthropic.APIConnectionError, BadProxy) as error:
            sent = not isinstance(error, BadProxy) and not isinstance(error.__cause__, _NEVER_SENT)
            raise ModelFailure(model, "unreachable", maybe_billed=sent) from error
        except (anthropic.AnthropicError, AttributeError, TypeError, ValueError) as error:
            # The SDK hands over whatever a server sent, without checking its shape.
            raise ModelFailure(model, "malformed", maybe_billed=True) from error


def request_body(model: Model, prompt: Prompt) -> dict[str, Any]:
    content: Any = prompt.text
    if prompt.native:
        content = [
            {
                "type": "search_result",
                "source": f"passage {number}",
                "title": passage.title,
                "content": [{"type": "text", "text": passage.text}],
                "citations": {"enabled": True},
            }
            for number, passage in enumerate(prompt.passages, 1)
        ] + [{"type": "text", "text": prompt.request}]
    body = {
        "model": model.name,
        "system": prompt.system,
        "messages": [{"role": "user", "content": content}],
        "max_tokens": prompt.reply_tokens + THINKING_TOKENS * (model.place == "cloud"),
    }
    if model.place == "local":
        # Ollama heeds `thinking`, and llama.cpp the template's switch.
        extra = {"temperature": 0, "chat_template_kwargs": {"enable_thinking": False}}
        return body | {"thinking": {"type": "disabled"}, "extra_body": extra}
    return body | ({"output_config": {"effort": "low"}} if _TAKES_EFFORT.search(model.name) else {})


def most_tokens(model: Model, prompt: Prompt) -> tuple[int, int]:
    """The most that a call can be billed for, in and out. No token is shorter than a byte."""
    body = request_body(model, prompt)
    return len(json.dumps(body, ensure_ascii=False).encode()) + HIDDEN_TOKENS, body["max_tokens"]


def _connect(settings: ModelSettings, place: Place) -> anthropic.AsyncAnthropic:
    key = settings.cloud_api_key if place == "cloud" else settings.local_api_key
    # Neither a proxy nor a redirect may take local text elsewhere.
    proxy = Proxies().for_url(settings.cloud_url) if place == "cloud" else None
    transport = httpx2.AsyncHTTPTransport(proxy=proxy, trust_env=place == "cloud")
    return anthropic.AsyncAnthropic(
        # With no key given, the SDK would send the local server any key that it finds in the environment.
        api_key=key.get_secret_value() if key else "none",
        base_url=getattr(settings, f"{place}_url"),
        timeout=anthropic.Timeout(None, connect=10),
        # The SDK would also repeat calls that may have been billed.
        max_retries=0,
        http_client=httpx2.AsyncClient(transport=transport, follow_redirects=False),
    )


def _pause_after(error: BaseException | None) -> float:
    """Seconds to wait before another try: infinite where one would not help."""
    if not isinstance(error, anthropic.APIStatusError) or error.status_code not in (429, 500, 503, 529):
        return math.inf
    asked = error.response.headers.get("retry-after")
    return RETRY_WAIT if asked is None else int(asked) if asked.isdecimal() else math.inf


def _problem(error: anthropic.APIStatusError) -> Problem:
    if error.status_code == 400 and re.search("context|too long", error.message):
        return "too_long"
    return _STATUSES.get(error.status_code, "busy" if error.status_code >= 500 else "rejected")


def _read(message: Message) -> Reply:
    text = ""
    for block in message.content:
        if block.type == "text":
            cited = [
                c.search_result_index + 1 for c in block.citations or () if c.type == "search_result_location"
            ]
            marks = "".join(f"[{number}]" for number in cited)
            text += re.sub(r"(?<=\S)(?= *$)", marks, block.text[:LONGEST_REPLY], flags=re.MULTILINE)
    usage = message.usage
    # We ask for no caching, but a gateway may add it, and writing to the cache costs up to double.
    tokens = (
        usage.input_tokens
        + 2 * (usage.cache_creation_input_tokens or 0)
        + (usage.cache_read_input_tokens or 0)
    )
    # Some local models think aloud whatever they are told.
    text = visible(text[:LONGEST_REPLY].rpartition("</think>")[2])
    return Reply(
        text, max(0, tokens), max(0, usage.output_tokens), _STOPS.get(message.stop_reason, "malformed")
    )
