"""Which model, if any, does a task."""

from typing import Literal, NamedTuple

from config.model_settings import ModelSettings

Task = Literal["summaries", "answers", "judge", "labels"]
Place = Literal["local", "cloud"]


class Model(NamedTuple):
    place: Place
    name: str


def configured(settings: ModelSettings) -> list[Model]:
    """Every model that is set up. In each place, the everyday one comes before the better one."""
    found = []
    if settings.local_url:
        # llama.cpp serves one model under any name.
        names = (settings.local_model or "llama.cpp", settings.local_better_model)
        found += [Model("local", name) for name in names if name]
    if settings.cloud_api_key:
        found += [
            Model("cloud", name) for name in (settings.cloud_model, settings.cloud_better_model) if name
        ]
    return found


def choose(
    settings: ModelSettings, task: Task, *, private: bool = False, better: bool = False
) -> Model | None:
    """`private` text never gets a cloud model. Only `auto` lets the cloud stand in for a local server."""
    route = getattr(settings, f"route_{task}")
    places = {
        "builtin": [],
        "local": ["local"],
        "cloud": ["cloud", "local"] if private else ["cloud"],
        "auto": ["cloud", "local"] if task == "answers" else ["local", "cloud"],
    }[route]
    allowed = [
        model
        for place in places
        for model in configured(settings)
        if model.place == place and not (private and place == "cloud")
    ]
    best = [
        Model("cloud", settings.cloud_better_model or ""),
        Model("local", settings.local_better_model or ""),
    ]
    return next((model for model in (best if better else []) + allowed if model in allowed), None)
