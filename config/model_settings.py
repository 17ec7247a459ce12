"""Settings for the optional language models. With none of them set, no model is ever called."""

import re
from typing import Literal

from pydantic import BaseModel, Field, HttpUrl, NonNegativeFloat, SecretStr, field_validator

Route = Literal["auto", "builtin", "local", "cloud"]


class ModelSettings(BaseModel):
    cloud_api_key: SecretStr | None = Field(
        default=None,
        description="An Anthropic API key. Setting it lets excerpts of articles go to the cloud.",
    )
    cloud_url: str = Field(
        default="https://api.anthropic.com", description="The cloud's address, for a gateway."
    )
    cloud_model: str = Field(default="claude-haiku-5-5", description="The cloud model for everyday work.")
    cloud_better_model: str | None = Field(
        default=None, description="A better cloud model for the summaries of starred feeds and saved stories."
    )
    cloud_prices: dict[str, tuple[NonNegativeFloat, NonNegativeFloat]] = Field(
        default={},
        description="US dollars for a million input and output tokens, by model name. "
        "A model with no price, here or built in, is counted as dearer than any.",
    )
    daily_budget_usd: float = Field(
        default=0.25, ge=0, allow_inf_nan=False, description="The most that the cloud may cost in a UTC day."
    )
    cloud_timeout_seconds: float = Field(default=30, gt=0, description="How long one cloud call may take.")

    local_url: str | None = Field(
        default=None, description="A local server that speaks the Messages API, such as Ollama or llama.cpp."
    )
    local_model: str | None = Field(default=None, description="The local server's model. Ollama needs it.")
    local_better_model: str | None = Field(
        default=None, description="A better local model for the summaries of starred feeds and saved stories."
    )
    local_api_key: SecretStr | None = Field(
        default=None, description="The local server's key, if it asks for one."
    )
    local_context_tokens: int = Field(
        default=4096, ge=2048, description="The local server's context size. Every request is cut to fit it."
    )
    local_timeout_seconds: float = Field(default=60, gt=0, description="How long one local call may take.")

    route_summaries: Route = Field(
        default="auto", description="Who writes summaries and overviews. `auto` prefers the local model."
    )
    route_answers: Route = Field(default="auto", description="Who writes answers. `auto` prefers the cloud.")
    route_judge: Route = Field(
        default="auto",
        description="Who judges whether two stories are one event. `auto` prefers the local model.",
    )
    route_labels: Route = Field(
        default="auto", description="Who rates a briefing's candidates. `auto` prefers the local model."
    )
    briefing_wait_seconds: float = Field(
        default=120,
        gt=0,
        description="How long models get for a briefing. They start this long before a scheduled one is due.",
    )
    answer_wait_seconds: float = Field(
        default=60,
        gt=0,
        description="How long a question waits for a model before it gets the built-in answer.",
    )

    @field_validator("cloud_url", "local_url")
    @classmethod
    def _read_server(cls, url: str | None) -> str | None:
        """Takes `localhost:11434` and `http://localhost:11434/v1/` too: the SDK adds the path itself."""
        if url is None:
            return None
        url = url.strip()
        if "://" not in url:
            url = ("http://" if re.search(r":\d+", url) else "https://") + url
        try:
            return re.sub(r"(/v1(/messages)?)?/*$", "", str(HttpUrl(url)))
        except ValueError:
            raise ValueError("should look like http://localhost:11434") from None

    @field_validator("cloud_api_key", "local_api_key")
    @classmethod
    def _read_key(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not re.fullmatch("[!-~]*", text):
            raise ValueError("holds a space or a character that no key has")
        return SecretStr(text) if text else None
