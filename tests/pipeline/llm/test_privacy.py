import time
from dataclasses import replace

import pytest

from config.model_settings import ModelSettings
from pipeline.answers.generative import compose
from pipeline.briefing.editor.review import review
from pipeline.llm.routing import choose
from storage.queries.ingest import subscriptions
from storage.tables.row import utc_now

BOTH = {"cloud_api_key": "k", "local_url": "models.example:1"}


@pytest.mark.parametrize(
    ("settings", "summaries", "answers", "private"),
    [
        ({}, None, None, None),
        ({"cloud_api_key": " "}, None, None, None),
        ({"cloud_api_key": "k"}, "cloud", "cloud", None),
        ({"local_url": "models.example:1"}, "local", "local", "local"),
        (BOTH, "local", "cloud", "local"),
        (BOTH | {"route_summaries": "cloud", "route_answers": "builtin"}, "cloud", None, None),
        ({"cloud_api_key": "k", "route_answers": "local"}, "cloud", None, None),
    ],
)
def test_routing(settings, summaries, answers, private):
    settings = ModelSettings(**settings)
    chosen = (
        choose(settings, "summaries"),
        choose(settings, "answers"),
        choose(settings, "answers", private=True),
    )
    assert [model and model.place for model in chosen] == [summaries, answers, private]


@pytest.mark.parametrize(
    "typed", ["box:11434", "http://box:11434/", " http://box:11434/v1 ", "box:11434/v1/messages"]
)
def test_a_server_address_is_taken_as_people_type_it(typed):
    assert ModelSettings(local_url=typed).local_url == "http://box:11434"


@pytest.mark.parametrize("with_local", [False, True])
def test_a_local_only_feed_reaches_the_cloud_in_no_task(bench, with_local):
    routes = {f"route_{task}": "cloud" for task in ("summaries", "answers", "labels")}
    cloud = bench.serve(**routes, route_judge="builtin", cloud_better_model="claude-sonnet-5-5")
    local = bench.serve("ollama") if with_local else None
    secret, ferry, chips = (
        bench.entry("vault", local_only=True, starred=True),
        bench.entry("ferry"),
        bench.entry("chips"),
    )
    mixed = replace(ferry, reports=ferry.reports + secret.reports)
    bench.chat.interests = "banks"

    review(bench.app.llm, bench.app.similarity, bench.chat, [secret, mixed, chips], 3, time.monotonic() + 60)
    bench.write(secret, mixed, chips, language="zh")
    compose(bench.app.llm, bench.chat, "Who merges?", bench.answer(secret, ferry))
    compose(bench.app.llm, bench.chat, "Who was hurt?", bench.answer(ferry, secret))
    compose(bench.app.llm, bench.chat, "Why?", bench.answer(ferry), quote=secret.sentences[0])

    assert "Port Maren" in cloud.received
    assert not any(word in cloud.received for word in ("Halden", "Osprey", "lender", "board"))
    if local:
        tasks = {call.task for call in local.calls if "Halden" in call.text}
        assert tasks == {"labels", "interests", "headlines", "sentences", "overview", "summary", "answer"}
    else:
        assert {call.task for call in cloud.calls} >= {"overview", "summary", "answer"}


def test_a_quote_from_a_removed_local_only_feed_stays_out_of_the_cloud(bench):
    cloud = bench.serve()
    secret, ferry = bench.entry("vault", local_only=True), bench.entry("ferry")
    with bench.app.db.write() as session:
        [subscription] = subscriptions.of_feed(session, secret.lead.feed_id)
        subscriptions.remove(session, subscription, utc_now())
    compose(bench.app.llm, bench.chat, "Why?", bench.answer(ferry), quote=secret.sentences[0])
    compose(bench.app.llm, bench.chat, "Who was hurt?", bench.answer(ferry))
    assert "Port Maren" in cloud.received and "Halden" not in cloud.received


def test_a_failing_local_server_does_not_send_its_work_to_the_cloud(bench):
    cloud, local = bench.serve(), bench.serve("ollama")
    local.failure = "disconnect"
    bench.write(bench.entry("ferry"))
    assert local.calls
    assert not cloud.calls


def test_a_local_call_uses_no_proxy_and_carries_no_cloud_key(bench, web, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-elsewhere")
    monkeypatch.setenv("http_proxy", web.base)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    bench.serve()
    local = bench.serve("llama.cpp")
    bench.write(bench.entry("ferry"))
    assert "sk-ant" not in str(local.calls[0].headers)
