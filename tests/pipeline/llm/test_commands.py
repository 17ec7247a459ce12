"""The whole product, through its command line, with a model set up."""

from contextlib import closing

import pytest

from tests.pipeline.llm.conftest import STORIES
from tests.support.stand_ins.anthropic import Messages
from tests.support.stand_ins.sites import Post

SUMMARY = "A ferry carrying 212 passengers ran aground near Port Maren on Tuesday."


@pytest.fixture
def api(monkeypatch, daybrief, web):
    with closing(Messages()) as api:
        for name, value in api.environment.items():
            monkeypatch.setenv(name, value)
        public = web.feed("Courier", [Post(*STORIES["ferry"]), Post(*STORIES["chips"])])
        paid = web.feed("Insider", [Post(*STORIES["vault"])]).replace("://", "://reader:pw@")
        daybrief("add", public, paid)
        daybrief("fetch")
        yield api
        assert not api.violations
        assert "Halden" not in api.received.replace("Who does Halden", "")


def test_a_day_with_a_cloud_model(api, daybrief):
    assert not api.calls
    api.lines["summary"] = f"{SUMMARY} [1]\nFourteen people were hurt. [2]"
    api.lines["headlines"] = "1: Lanxin releases a new chip"
    daybrief("filter", "interests", "ships")

    shown = daybrief("brief", "--dry-run")
    assert all(text in shown for text in (SUMMARY, "Lanxin releases a new chip", "secret talks"))
    assert {"labels", "interests", "headlines", "overview", "summary"} <= {call.task for call in api.calls}
    calls = len(api.calls)
    daybrief("fetch")
    assert SUMMARY in daybrief("brief")
    assert len(api.calls) == calls
    assert "Lanxin releases a new chip" in daybrief("recap")

    api.lines["answer"] = lambda call: next(
        f"Fourteen people were injured. [{n}]"
        for n, text in enumerate(call.passages, 1)
        if "14 people" in text
    )
    answer = daybrief.json("ask", "How many people were hurt on the ferry?")
    assert "Fourteen people were injured." in answer["text"]
    assert answer["citations"][0]["quote"] in STORIES["ferry"][1]
    assert "Osprey" in daybrief.json("ask", "Who does Halden Bank merge with?")["text"]

    api.lines["answer"] = "NOT FOUND\nBACKGROUND: A ship is aground when its hull rests on the seabed."
    explained = daybrief("ask", "What does this mean?", "--quote", "ran aground off Port Maren")
    assert explained.index("not from your sources") < explained.index("rests on the seabed")
    assert f"${api.billed_usd:.2f} this month" in daybrief("status")


def test_a_bad_key_costs_no_briefing(api, daybrief, monkeypatch):
    monkeypatch.setenv("DAYBRIEF_CLOUD_API_KEY", "wrong")
    assert len(daybrief.json("brief")["stories"]) == 3
    assert "cloud_api_key" in daybrief("status")
