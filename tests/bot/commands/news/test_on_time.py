"""A scheduled briefing does not wait for a model: the model writes it beforehand."""

from contextlib import closing
from datetime import timedelta

import pytest

from bot.commands.news import scheduled
from config.settings import Settings
from storage.queries.messaging import chats
from storage.tables.row import utc_now
from tests.support.reader import BANK, FERRY
from tests.support.stand_ins.anthropic import Messages

WRITTEN = "The Marigold ran aground in fog with 212 passengers."


@pytest.fixture
def api(app, me, store):
    store("Wire", [FERRY.report()])
    with app.db.write() as session:
        chats.change(session, me.chat, next_brief_at=utc_now() + timedelta(hours=1))
    with closing(Messages("ollama")) as api:
        api.lines["summary"] = f"{WRITTEN} [1]\nLifeboats brought every passenger ashore. [2]"
        given = {name.removeprefix("DAYBRIEF_").lower(): value for name, value in api.environment.items()}
        patient = {"briefing_wait_seconds": 600, "local_timeout_seconds": 600}
        app.settings = Settings(**dict(app.settings) | given | patient)
        yield api


def test_a_rehearsed_briefing_needs_no_call_when_it_is_due(api, app, me, clock):
    scheduled.rehearse(app, [me.chat.platform], {})
    assert not api.calls
    clock.shift(timedelta(minutes=55))
    scheduled.rehearse(app, [me.chat.platform], {})
    calls = len(api.calls)
    clock.shift(timedelta(minutes=5))
    assert WRITTEN in scheduled.briefing(app, me.chat).text()
    assert len(api.calls) == calls > 0


def test_a_model_that_hangs_does_not_hold_up_a_due_briefing(api, app, me, clock, store, monkeypatch):
    monkeypatch.setattr(scheduled, "GRACE_SECONDS", 0.2)
    api.failure = "hang"
    store("Herald", [BANK.report()])
    clock.shift(timedelta(hours=1))
    assert FERRY.text.splitlines()[0] in scheduled.briefing(app, me.chat).text()
