from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.reader import Reader


@pytest.fixture
def clock():
    """Monday noon. `clock.shift(timedelta)` moves it."""
    with time_machine.travel(datetime(2027, 3, 1, 12, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def me(clock, app):
    return Reader(app)


@pytest.fixture
def choose(app):
    """Changes how a chat follows an outlet."""
    from storage.queries.ingest import subscriptions

    def change(outlet, chat_id=1, **choices):
        with app.db.write() as session:
            [found] = [f for f in subscriptions.of_chat(session, chat_id) if f.name == outlet]
            found.subscription.sqlmodel_update(choices)

    return change
