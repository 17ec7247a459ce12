from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest

from pipeline import priority


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(priority, "LONGEST_SECONDS", 3600)
    monkeypatch.setattr(priority, "KEPT_SECONDS", 0)
    return priority.CommandPriority()


def test_intake_waits_until_a_command_is_done(patient):
    with ThreadPoolExecutor() as threads, patient.for_a_command():
        intake = threads.submit(patient.give_way)
        assert not wait([intake], timeout=0.2).done
    assert intake.done()


def test_a_command_that_fetches_does_not_wait_for_itself(patient):
    with ThreadPoolExecutor() as threads, patient.for_a_command():
        patient.give_way()
        threads.submit(patient.give_way).result(timeout=60)


def test_endless_commands_cannot_stop_intake(patient, monkeypatch):
    monkeypatch.setattr(priority, "ROUND_SECONDS", 0.2)
    monkeypatch.setattr(priority, "KEPT_SECONDS", 0.1)
    with ThreadPoolExecutor() as threads, patient.for_a_command():
        threads.submit(patient.give_way).result(timeout=60)


def test_short_gaps_between_commands_do_not_put_off_intakes_turn(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda _: pytest.fail("Intake was held in its own part of the round")
    monkeypatch.setattr(priority, "time", clock)
    turns = priority.CommandPriority()
    for _ in range(7):
        turns.for_a_message()
        clock.now += 0.6
    turns.for_a_message()
    turns.give_way()
