"""What owners are shown about their models."""

import threading
from contextlib import closing
from typing import NamedTuple

from config.model_settings import ModelSettings
from config.strings import say
from pipeline.llm.client import Client
from pipeline.llm.errors import ModelFailure
from pipeline.llm.routing import Place, configured
from storage.database import Database
from storage.queries import spend
from storage.tables.models import ModelUse
from storage.tables.row import utc_now


class Check(NamedTuple):
    place: Place
    model: str
    problem: ModelFailure | None


def status_lines(db: Database, settings: ModelSettings, language: str) -> list[str]:
    today = utc_now().date()
    lines = []
    for place, model in {model.place: model for model in reversed(configured(settings))}.items():
        with db.read() as session:
            month = spend.since(session, today.replace(day=1), place)
        use = next((use for use in month if use.day == today), ModelUse(day=today, place=place))
        lines.append(
            say(
                language,
                f"models.status_{place}",
                model=model.name,
                count=use.calls,
                tokens=use.input_tokens + use.output_tokens,
                spent=use.micro_usd / 1e6,
                budget=settings.daily_budget_usd,
                month=sum(use.micro_usd for use in month) / 1e6,
            )
        )
        if use.problem:
            lines.append(say(language, f"models.{use.problem}", model=model.name, place=place))
    return lines


def check_models(settings: ModelSettings) -> list[Check]:
    """Tries each model that is set up. It sends no article and spends nothing."""
    if not (models := configured(settings)):
        return []
    checks = []
    with closing(Client(settings, threading.Event())) as client:
        for model in models:
            try:
                client.probe(model)
                checks.append(Check(model.place, model.name, None))
            except ModelFailure as failure:
                checks.append(Check(model.place, model.name, failure))
    return checks
