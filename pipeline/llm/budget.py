"""The daily cap. A call's worst case is set aside before it is sent, and settled afterwards."""

import math
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from config.model_settings import ModelSettings
from pipeline.llm.errors import ModelFailure
from pipeline.llm.routing import Model
from storage.database import Database
from storage.queries import spend
from storage.queries.messaging import notices
from storage.tables.row import utc_now

# US dollars for a million tokens, in and out.
PRICES = {
    "claude-haiku-5-5": (0.10, 0.50),
    "claude-haiku-4-5": (1.0, 5.0),
    "claude-sonnet-5-5": (2.0, 10.0),
    "claude-opus-5-5": (4.0, 20.0),
    "claude-fable-5-1": (10.0, 50.0),
}
UNKNOWN_PRICE = (15.0, 75.0)  # Half as much again as the dearest above.
# Other services' everyday models cost a hundredth of that, at which a few calls would end the day.
ASSUMED_PRICE = (2.0, 8.0)


def price(settings: ModelSettings, model: Model) -> tuple[float, float] | None:
    if model.place == "local":
        return 0, 0
    prices = PRICES | settings.cloud_prices
    return prices.get(model.name) or prices.get(re.sub(r"-\d{8}$", "", model.name))


def micro_usd(settings: ModelSettings, model: Model, tokens: tuple[int, int]) -> int:
    unknown = UNKNOWN_PRICE if settings.cloud_api == "anthropic" else ASSUMED_PRICE
    price_in, price_out = price(settings, model) or unknown
    return math.ceil(tokens[0] * price_in + tokens[1] * price_out)


@dataclass
class Bill:
    tokens: tuple[int, int]  # The worst case, until the caller knows better.
    answered: bool = False


class Budget:
    def __init__(self, db: Database, settings: ModelSettings) -> None:
        self._db = db
        self._settings = settings
        self._open_bills = 0
        self._settled = threading.Condition()

    @contextmanager
    def bill(self, model: Model, most_tokens: tuple[int, int], deadline: float) -> Iterator[Bill]:
        """A process that is killed during the call leaves the worst case on the day's total."""
        settings, day = self._settings, utc_now().date()
        held = micro_usd(settings, model, most_tokens)

        def reserve() -> bool:
            with self._db.write() as session:
                if price(settings, model) is None:
                    key = (
                        "models.unknown_price"
                        if settings.cloud_api == "anthropic"
                        else "models.assumed_price"
                    )
                    notices.post(session, key, once=model.name, model=model.name)
                return spend.reserve(session, day, model.place, held, round(settings.daily_budget_usd * 1e6))

        with self._settled:
            # Calls under way hold far more than they will cost, so the cap is judged once they are done.
            while not reserve():
                if not self._open_bills:
                    raise ModelFailure(model, "budget")
                if not self._settled.wait(deadline - time.monotonic()):
                    raise ModelFailure(model, "late")
            self._open_bills += bool(held)
        bill = Bill(most_tokens)
        try:
            yield bill
        finally:
            with self._settled:
                self._open_bills -= bool(held)
                self._settled.notify_all()
                amounts = {"micro_usd": micro_usd(settings, model, bill.tokens) - held}
                if bill.answered:
                    amounts |= {"calls": 1, "input_tokens": bill.tokens[0], "output_tokens": bill.tokens[1]}
                with self._db.write() as session:
                    spend.add(session, day, model.place, **amounts)
