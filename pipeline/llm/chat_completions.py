"""OpenAI's Chat Completions, which most other services and servers speak. Importing this module is slow."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2
import openai
from openai.types.chat import ChatCompletion

from config.model_services import LOCAL_DIALECT, Dialect, cloud_dialect
from config.model_settings import ModelSettings
from config.proxies import BadProxy
from pipeline.llm.connection import TIMEOUT, api_key, connection_failure, http_client, status_failure
from pipeline.llm.errors import ModelFailure, Problem
from pipeline.llm.prompt import Prompt
from pipeline.llm.provider import Reply, most_input_tokens, most_output_tokens, reply_of
from pipeline.llm.routing import Model, Place

_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
_STOPS: dict[str, Problem | None] = {"stop": None, "length": "cut_off", "content_filter": "refusal"}


class ChatCompletions:
    def __init__(self, settings: ModelSettings, place: Place) -> None:
        self._settings, self._place = settings, place
        self._sdk: openai.AsyncOpenAI | None = None
        self._learnt: dict[Model, Dialect] = {}

    async def send(self, model: Model, prompt: Prompt) -> Reply:
        """A request that is refused for one of its options costs nothing, and goes again without it."""
        dialect = self._dialect(model)
        with self._connected(model) as sdk:
            while True:
                try:
                    completion = await sdk.chat.completions.create(**_request(model, prompt, dialect))
                except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                    if (other := _after_refusal(dialect, error.response.text)) is None:
                        raise
                    dialect = other
                else:
                    self._learnt[model] = dialect
                    return _read(model, completion)

    async def look_up(self, model: Model) -> None:
        """Few services describe a single model, and some list none."""
        with self._connected(model) as sdk, suppress(openai.NotFoundError):
            listed = {each.id.removeprefix("models/") for each in (await sdk.models.list()).data}
            if listed.isdisjoint([model.name, model.name.partition(":")[0]]):
                raise ModelFailure(model, "missing")

    def most_tokens(self, model: Model, prompt: Prompt) -> tuple[int, int]:
        return most_input_tokens(_request(model, prompt, Dialect())), most_output_tokens(model, prompt)

    async def close(self) -> None:
        if self._sdk:
            await self._sdk.close()

    def _dialect(self, model: Model) -> Dialect:
        if model in self._learnt:
            return self._learnt[model]
        return (
            LOCAL_DIALECT if model.place == "local" else cloud_dialect(self._settings.cloud_url, model.name)
        )

    @contextmanager
    def _connected(self, model: Model) -> Iterator[openai.AsyncOpenAI]:
        try:
            self._sdk = self._sdk or _connect(self._settings, self._place)
            yield self._sdk
        except openai.APIStatusError as error:
            raise status_failure(
                model, error.status_code, error.response.text, error.response.headers
            ) from error
        except (openai.APIConnectionError, BadProxy) as error:
            raise connection_failure(model, error) from error
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            # The SDK hands over whatever a server sent, without checking its shape.
            raise ModelFailure(model, "malformed", maybe_billed=True) from error


def _request(model: Model, prompt: Prompt, dialect: Dialect) -> dict[str, Any]:
    """Replies are lines of plain text, so no service's JSON mode is needed."""
    brevity = dialect.brevity[0] if dialect.brevity else {}
    return {
        "model": model.name,
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.text}],
        "extra_body": {dialect.limit: most_output_tokens(model, prompt), **brevity, **dialect.always},
    }


def _after_refusal(dialect: Dialect, message: str) -> Dialect | None:
    if dialect.limit == "max_tokens" and re.search("(?i)unsupported.*max_completion_tokens", message):
        return dialect._replace(limit="max_completion_tokens")
    if dialect.brevity and re.search("(?i)reasoning|thinking|chat_template_kwargs", message):
        return dialect._replace(brevity=dialect.brevity[1:])
    return None


def _connect(settings: ModelSettings, place: Place) -> openai.AsyncOpenAI:
    key = api_key(settings, place)

    async def keep_own_headers(request: httpx2.Request) -> None:
        """The SDK adds the account and the headers in OPENAI_* variables, which are for other programs."""
        kept = {name: request.headers[name] for name in _HEADERS if name in request.headers}
        request.headers = httpx2.Headers(kept | {"authorization": f"Bearer {key}"})

    client = http_client(settings, place)
    client.event_hooks["request"].append(keep_own_headers)
    url = getattr(settings, f"{place}_url")
    return openai.AsyncOpenAI(api_key=key, base_url=url, timeout=TIMEOUT, max_retries=0, http_client=client)


def _read(model: Model, completion: ChatCompletion) -> Reply:
    # OpenRouter has sent its 200 before the model fails.
    if error := getattr(completion, "error", None):
        failure = status_failure(model, int(error["code"]), str(error.get("message")), {})
        raise ModelFailure(model, failure.problem, maybe_billed=True)
    choice, usage = completion.choices[0], completion.usage
    tokens = (0, 0)
    if usage:
        # Gemini counts thinking in the total alone.
        unlisted = (usage.total_tokens or 0) - usage.prompt_tokens
        tokens = usage.prompt_tokens, max(usage.completion_tokens, unlisted)
    problem = "refusal" if choice.message.refusal else _STOPS.get(choice.finish_reason, "malformed")
    return reply_of(choice.message.content or "", tokens, problem)
