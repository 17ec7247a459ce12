"""Anthropic's Messages API, which Ollama and llama.cpp speak too. Importing this module is slow."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anthropic
from anthropic.types import Message

from config.model_settings import ModelSettings
from config.proxies import BadProxy
from pipeline.llm.connection import TIMEOUT, api_key, connection_failure, http_client, status_failure
from pipeline.llm.errors import ModelFailure, Problem
from pipeline.llm.prompt import Prompt
from pipeline.llm.provider import LONGEST_REPLY, Reply, most_input_tokens, most_output_tokens, reply_of
from pipeline.llm.routing import Model, Place

_TAKES_EFFORT = re.compile(r"claude-[a-z]+-[5-9]\b")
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
        return most_input_tokens(request_body(model, prompt)), most_output_tokens(model, prompt)

    async def close(self) -> None:
        if self._sdk:
            await self._sdk.close()

    @contextmanager
    def _connected(self, model: Model) -> Iterator[anthropic.AsyncAnthropic]:
        try:
            self._sdk = self._sdk or _connect(self._settings, self._place)
            yield self._sdk
        except anthropic.APIStatusError as error:
            raise status_failure(model, error.status_code, error.message, error.response.headers) from error
        except (anthropic.APIConnectionError, BadProxy) as error:
            raise connection_failure(model, error) from error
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
        "max_tokens": most_output_tokens(model, prompt),
    }
    if model.place == "local":
        # Ollama heeds `thinking`, and llama.cpp the template's switch.
        extra = {"temperature": 0, "chat_template_kwargs": {"enable_thinking": False}}
        return body | {"thinking": {"type": "disabled"}, "extra_body": extra}
    return body | ({"output_config": {"effort": "low"}} if _TAKES_EFFORT.search(model.name) else {})


def _connect(settings: ModelSettings, place: Place) -> anthropic.AsyncAnthropic:
    return anthropic.AsyncAnthropic(
        api_key=api_key(settings, place),
        base_url=getattr(settings, f"{place}_url"),
        timeout=TIMEOUT,
        max_retries=0,
        http_client=http_client(settings, place),
    )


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
    return reply_of(text, (tokens, usage.output_tokens), _STOPS.get(message.stop_reason, "malformed"))
