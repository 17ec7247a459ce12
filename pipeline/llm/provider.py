"""A wire format for language models. Whether a model is local or in the cloud is no part of it."""

from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from config.model_settings import ModelSettings
from pipeline.llm.errors import Problem
from pipeline.llm.prompt import Prompt
from pipeline.llm.routing import Model, Place


class Reply(NamedTuple):
    text: str  # Native citations are written as [1], as a local model writes them.
    input_tokens: int
    output_tokens: int
    problem: Problem | None = None


class ModelProvider(Protocol):
    """Every failure is a `ModelFailure`. Retries, deadlines and the budget are the caller's."""

    async def send(self, model: Model, prompt: Prompt) -> Reply: ...

    async def look_up(self, model: Model) -> None:
        """Tests the key and the model's name at no cost."""

    def most_tokens(self, model: Model, prompt: Prompt) -> tuple[int, int]:
        """The most that a call can be billed for, in and out."""

    async def close(self) -> None: ...


def open_provider(settings: ModelSettings, place: Place) -> ModelProvider:
    """By name, since an SDK takes a second to import and most replies come from the cache."""
    provider: ModelProvider = resolve_name("pipeline.llm.messages_api:MessagesApi")(settings, place)
    return provider
