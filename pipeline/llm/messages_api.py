"""Anthropic's Messages API, which Ollama and llama.cpp speak too. Importing this module is slow."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anthropic
import httpx2
import socksio
from anthropic.types import Message

from config.model_settings import ModelSettings
from config.proxies import BadProxy, Proxies
from pipeline.llm.errors import ModelFailure, Problem
from pipeline.llm.prompt import Prompt, visible
from pipeline.llm.provider import Reply
from pipeline.llm.routing import Model, Place

THINKING_TOKENS = 1024  # Cloud models think out of `max_tokens`.
HIDDEN_TOKENS = 1000  # Allowed for the instructions that the cloud adds for citations.
LONGEST_REPLY = 20_000
RETRY_WAIT = 0.5

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, socksio.SOCKSError)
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


class MessagesApi:
    def __init__(self, settings: ModelSettings, place: Place) -> None:
        self._settings, self._place = settings, place
        self._sdk: anthropic.AsyncAnthropic | None = None

    async def send(self, model: Model, prompt: Prompt) -> Reply:
        with self._connected(model) as sdk:
            return _read(await sdk.messages.create(**request_body(model, prompt)))

    async def look_up(self, model: Model) -> None:
        with self._connected(model) as sdk:
            await sdk.models.retrieve(model.name)

    def most_tokens(self, model: Model, prompt: Prompt) -> tuple[int, int]:
        """No token is shorter than a byte."""
        body = request_body(model, prompt)
        return len(json.dumps(body, ensure_ascii=False).encode()) + HIDDEN_TOKENS, body["max_tokens"]

    async def close(self) -> None:
        if self._sdk:
            await self._sdk.close()

    @contextmanager
    def _connected(self, model: Model) -> Iterator[anthropic.AsyncAnthropic]:
        try:
            self._sdk = self._sdk or _connect(self._settings, self._place)
            yield self._sdk
        except anthropic.APIStatusError as error:
            # A gateway's 502 or 504 may follow a call that went through.
            billed = error.status_code in (502, 504)
            raise ModelFailure(
                model, _problem(error), maybe_billed=billed, retry_after=_pause_after(error)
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


def _pause_after(error: anthropic.APIStatusError) -> float:
    """Seconds to wait before another try: infinite where one would not help."""
    if error.status_code not in (429, 500, 503, 529):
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
