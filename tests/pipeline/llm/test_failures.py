import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from config.strings import say
from pipeline.answers.generative import compose
from pipeline.app import App
from pipeline.llm.call_queue import background
from pipeline.llm.status import check_models, status_lines
from tests.support.stand_ins.anthropic import FAILURES

TOLD = {
    "bad_key": "key",
    "no_model": "missing",
    "invalid": "rejected",
    "rate_limit": "busy",
    "server_error": "busy",
    "overloaded": "busy",
    "refusal": "refusal",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "hang": "timeout",
    "drip": "timeout",
    "disconnect": "unreachable",
}


def until(condition):
    while not condition():
        time.sleep(0.01)


def harbours(bench, count):
    text = "Harbour {0} reopened on Monday after the storm. Crews had cleared {0} wrecks from the channel."
    return [bench.entry(f"Harbour {n} reopens", text.format(n)) for n in range(2, count + 2)]


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("flavour", ["cloud", "ollama"])
def test_on_any_failure_the_built_in_result_goes_out_and_the_owner_is_told_once(bench, flavour, failure):
    patience = 0.5 if TOLD.get(failure) == "timeout" else 60
    bench.serve(flavour, cloud_timeout_seconds=patience, local_timeout_seconds=patience).failure = failure
    entries = (bench.entry("ferry"), bench.entry("vault"))
    built = bench.answer(entries[0])

    briefing = bench.write(*entries)
    assert (briefing.entries, briefing.overview) == (entries, ())
    assert compose(bench.app.llm, bench.chat, "Who was hurt?", built) == built
    assert bench.told() == [key := f"models.{TOLD.get(failure, 'malformed')}"]
    for language in ("en", "zh"):
        assert (
            say(language, key, model="", place="")[-8:]
            in status_lines(bench.app.db, bench.app.settings, language)[-1]
        )


def test_a_passing_overload_is_retried(bench):
    api = bench.serve()
    api.next_failures = ["overloaded"]
    bench.write(bench.entry("ferry"))
    assert len(api.calls) == 2
    assert not bench.told()


def test_one_timeout_spares_the_briefing_the_others(bench):
    api = bench.serve("ollama", local_timeout_seconds=1)
    api.failure = "hang"
    bench.write(*harbours(bench, 5))
    assert len(api.calls) <= 1


def test_a_briefing_does_not_wait_past_its_deadline(bench):
    bench.serve("ollama", local_timeout_seconds=10_000, briefing_wait_seconds=0.3).failure = "hang"
    entries = tuple(harbours(bench, 3))
    assert bench.write(*entries).entries == entries
    assert bench.told() == ["models.late"]


def test_shutting_down_ends_a_call(bench):
    api = bench.serve("ollama", local_timeout_seconds=10_000, briefing_wait_seconds=10_000)
    api.failure = "hang"
    entry = bench.entry("ferry")
    threading.Thread(target=lambda: (until(lambda: api.calls), bench.app.stopping.set())).start()
    assert bench.write(entry).entries == (entry,)
    assert not bench.told()


def test_an_unusable_reply_is_not_paid_for_twice(bench):
    api = bench.serve()
    api.failure = "babble"
    entry = bench.entry("ferry")
    assert bench.write(entry) == bench.write(entry)
    assert len(api.calls) == 1


def test_local_calls_go_one_at_a_time_with_people_first(bench):
    api = bench.serve("llama.cpp")
    api.gate.clear()
    entries, built = harbours(bench, 3), bench.answer(bench.entry("ferry"))
    waiting = bench.app.llm._queues["local"]._waiting

    def scheduled(entry):
        with background():
            bench.write(entry)

    with ThreadPoolExecutor(4) as pool:
        work = [pool.submit(scheduled, entry) for entry in entries]
        until(lambda: api.calls and len(waiting) == 2)
        work.append(pool.submit(compose, bench.app.llm, bench.chat, "Who was hurt?", built))
        until(lambda: len(waiting) == 3)
        api.gate.set()
    assert [call.task for call in api.calls] == ["summary", "answer", "summary", "summary"]
    assert api.most_at_once == 1


def test_chats_that_are_due_together_wait_for_one_call(bench):
    api = bench.serve()
    entry = bench.entry("ferry")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(bench.write, [entry] * 6))
    assert len(api.calls) == 1


@pytest.mark.parametrize(("model", "budget"), [("claude-sonnet-5-5", 0.05), ("claude-fable-5-2", 0.3)])
def test_the_budget_holds_for_two_processes_at_once_and_for_an_unknown_price(bench, model, budget):
    api = bench.serve(cloud_model=model, daily_budget_usd=budget)
    entries = harbours(bench, 40)
    with App(bench.app.settings) as other, ThreadPoolExecutor(8) as pool:
        benches = [bench, type(bench)(other)]
        list(pool.map(lambda n: benches[n % 2].write(entries[n]), range(40)))
    assert 0 < api.billed_usd <= budget
    assert len(api.calls) < 40
    assert sorted(bench.told()) == ["models.budget", *["models.unknown_price"] * ("fable" in model)]


def test_status_shows_what_was_billed_and_the_budget_returns_the_next_day(bench):
    api = bench.serve(cloud_model="claude-sonnet-5-5", daily_budget_usd=0.03)
    entries = harbours(bench, 8)
    for entry in entries:
        bench.write(entry)
    calls = len(api.calls)
    assert 0 < calls < 8
    assert f"${api.billed_usd:.4f} of $0.03" in status_lines(bench.app.db, bench.app.settings, "en")[0]
    with time_machine.travel(datetime.now(UTC) + timedelta(days=1)):
        bench.write(entries[-1])
    assert len(api.calls) == calls + 1


@pytest.mark.parametrize(("failure", "charged"), [("hang", True), ("disconnect", True), ("bad_key", False)])
def test_a_call_whose_outcome_is_unknown_counts_against_the_budget(bench, failure, charged):
    bench.serve(cloud_timeout_seconds=0.5 if failure == "hang" else 60).failure = failure
    bench.write(bench.entry("ferry"))
    assert ("$0.0000 of" not in status_lines(bench.app.db, bench.app.settings, "en")[0]) == charged


def test_a_budget_of_nothing_stops_the_cloud_but_not_the_local_model(bench):
    cloud, local = bench.serve(daily_budget_usd=0), bench.serve("ollama")
    entry = bench.entry("ferry")
    compose(bench.app.llm, bench.chat, "Who was hurt?", bench.answer(entry))
    bench.write(entry)
    assert (len(cloud.calls), len(local.calls)) == (0, 1)


def test_each_model_is_checked_for_free(bench):
    cloud = bench.serve(cloud_better_model="claude-mistyped")
    bench.serve("ollama", local_better_model="not-pulled")
    problems = {c.model: c.problem and c.problem.problem for c in check_models(bench.app.settings)}
    assert problems == {
        "small": None,
        "not-pulled": "missing",
        "claude-haiku-5-5": None,
        "claude-mistyped": "missing",
    }
    assert not cloud.calls
    bench.set(cloud_api_key="wrong")
    assert "cloud_api_key" in str(check_models(bench.app.settings)[-1].problem)
